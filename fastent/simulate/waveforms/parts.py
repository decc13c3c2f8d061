"""What the waveforms are made of: a clock, data, pulses and messages.

A waveform keeps time in its own unit, which is one symbol where it has symbols.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from fastent.radio.rows import phasor

Item = TypeVar("Item")

#: Points to a unit of time at which smooth waveforms are made, before interpolation.
GRID = 16
_PULSE_REACH = 8  # symbols each side


class Waveform(NamedTuple):
    """Complex baseband samples at any level, and their symbols a sample (NaN if none)."""

    samples: np.ndarray
    symbol_rate: float = math.nan


class Clock(NamedTuple):
    """The time of each sample; the step between them; and how many whole units cover them."""

    time: np.ndarray
    step: float
    units: int


@dataclass(frozen=True)
class Room:
    """Limits on a waveform, which goes as fast and lasts as long as they all allow.

    `band` is in cycles a sample, and `pace` in the waveform's units a sample.
    """

    band: float
    samples: int
    pace: float = math.inf
    units: float = math.inf

    def clock(self, width: float, rng: np.random.Generator) -> Clock:
        """For a waveform that is `width` cycles a unit wide."""
        step = min(self.pace, self.band / width)
        length = max(2, int(min(self.samples, self.units / step)))
        time = rng.random() + step * np.arange(length)
        return Clock(time, step, int(time[-1]) + 2)


Transmitter = Callable[[np.random.Generator, Room], Waveform]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def pick(rng: np.random.Generator, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def chance(rng: np.random.Generator, probability: float) -> bool:
    return rng.random() < probability


def white_noise(rng: np.random.Generator, length: int) -> np.ndarray:
    """Complex, of unit power."""
    parts = rng.standard_normal(2 * length, np.float32)
    parts *= np.float32(0.5**0.5)
    return parts.view(np.complex64)


def wander(rng: np.random.Generator, length: int, turns: float) -> np.ndarray:
    """A slow random curve of about unit size, which changes course `turns` times."""
    knots = rng.standard_normal(int(turns) + 3)
    return np.interp(rng.random() + np.linspace(0, turns, length), np.arange(len(knots)), knots)


def sampled(on_grid: np.ndarray, clock: Clock, grid: float = GRID) -> np.ndarray:
    """A waveform known at `grid` points a unit, at the clock's times."""
    return np.interp(clock.time * grid, np.arange(len(on_grid)), on_grid)


def data(rng: np.random.Generator, order: int, count: int, structure: float) -> np.ndarray:
    """Symbols below `order`. The greater `structure` is, up to 1, the less random they may be."""
    symbols = rng.integers(order, size=count)
    if chance(rng, 0.25 * structure):
        symbols = rng.choice(order, count, p=rng.dirichlet(np.full(order, 5)))
    if chance(rng, 0.3 * structure):  # fields of zeros, as in data that nobody scrambled
        symbols[np.repeat(rng.random(count // 8 + 1), 8)[:count] < rng.uniform(0, 0.5)] = 0
    if order == 2 and chance(rng, 0.25 * structure):
        symbols = manchester(symbols)[:count]
    packet = max(48, count // int(rng.integers(2, 7))) if chance(rng, 0.25 * structure) else count
    if chance(rng, 0.6 * structure):
        longest = 0.6 if order == 2 and structure == 1 else 0.15
        preamble = min(count, int(packet * log_uniform(rng, 0.03, longest)))
        symbols[:preamble] = np.arange(preamble) % 2 * (order - 1)
    return np.resize(symbols[:packet], count)


def manchester(bits: np.ndarray) -> np.ndarray:
    return np.column_stack([bits, 1 - bits]).ravel()


def _pulse(response: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """On the grid, from its response at frequencies in cycles a symbol."""
    size = 2 * _PULSE_REACH * GRID
    spectrum = response(scipy.fft.rfftfreq(4 * size, 1 / GRID))
    return np.roll(scipy.fft.irfft(spectrum), size // 2)[:size] * GRID


def raised_cosine(roll_off: float, *, root: bool) -> np.ndarray:
    def response(frequency: np.ndarray) -> np.ndarray:
        slope = np.cos(np.pi / 2 * np.clip((frequency - 0.5) / roll_off + 0.5, 0, 1))
        return slope if root else slope**2

    return _pulse(response)


def gaussian(bandwidth: float) -> np.ndarray:
    """A rectangle after a Gaussian filter with this 3 dB bandwidth, the BT product."""
    return _pulse(lambda f: np.sinc(f) * np.exp(-math.log(2) / 2 * (f / bandwidth) ** 2))


def keyed(levels: np.ndarray, pulse: np.ndarray | None, clock: Clock) -> np.ndarray:
    """One pulse for each level, at the clock's times. None stands for rectangles."""
    if pulse is None:
        return levels[clock.time.astype(int)]
    padded = np.pad(levels, (_PULSE_REACH - 1, _PULSE_REACH))
    phases = pulse.reshape(-1, GRID)[::-1]
    return sampled((sliding_window_view(padded, len(phases)) @ phases).ravel(), clock)


def coloured_noise(
    rng: np.random.Generator, clock: Clock, response: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Complex noise of unit power, given its response from −2 to 2 cycles a unit."""
    size = scipy.fft.next_fast_len(4 * clock.units + 64)
    bins = np.arange(size) - size // 2
    spectrum = np.zeros(size * GRID // 4, np.complex64)
    spectrum[bins] = white_noise(rng, size) * response(4 * bins / size)
    on_grid = scipy.fft.ifft(spectrum)
    return sampled(on_grid / on_grid.std(), clock)


def speech(rng: np.random.Generator, clock: Clock, *, syllables: bool) -> np.ndarray:
    """An analytic signal of unit power, like sound with frequencies up to one cycle a unit."""
    lowest = pick(rng, (0.0, 0.03, 0.1))
    corner = log_uniform(rng, 0.15, 4)
    order = pick(rng, (2, 4, 8, 40))
    pitch = rng.uniform(0.03, 0.1)
    voicing = pick(rng, (0, 0, 0, 8))

    def response(f: np.ndarray) -> np.ndarray:
        harmonics = abs(np.cos(np.pi * f / pitch)) ** voicing
        return (f > lowest) * harmonics / np.sqrt((1 + (f / corner) ** 2) * (1 + f ** (2 * order)))

    sound = coloured_noise(rng, clock, response)
    if syllables:
        turns = max(4, clock.units / log_uniform(rng, 15, 400))
        sound *= 0.05 + abs(wander(rng, len(sound), turns)) ** rng.uniform(0.7, 1.5)
    return sound / sound.std()


def message(rng: np.random.Generator, clock: Clock) -> np.ndarray:
    """What an analogue transmitter carries: speech or tones, real and of unit power."""
    if chance(rng, 0.65):
        sound = speech(rng, clock, syllables=chance(rng, 0.35)).real
    else:
        pitches = [1.0, *rng.uniform(0.08, 1, pick(rng, (0, 0, 1, 2, 2, 3, 4, 7)))]
        tones = phasor(np.outer(pitches, clock.time) + rng.random((len(pitches), 1))).real
        sound = rng.uniform(0.3, 1, len(pitches)) @ tones
    return sound.astype(float) / np.sqrt(np.mean(sound**2))
