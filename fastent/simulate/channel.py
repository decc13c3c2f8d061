"""What happens to a waveform in the transmitter, on the air and in the receiver.

`severity` runs from 0, where nothing does, to 1. Frequencies are in cycles a sample.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy.fft

from fastent.radio.rows import phasor, squared
from fastent.simulate.waveforms.parts import (
    chance,
    log_uniform,
    wander,
    white_noise,
)

#: No band is narrower than this many cycles over the signal's duration, not even a carrier's.
NARROWEST = 64
_MOST_DRIFT = 40  # cycles over the duration; much more would make a carrier a chirp


class Band(NamedTuple):
    centre: float
    width: float


def power_spectrum(samples: np.ndarray) -> np.ndarray:
    """From −1/2 to 1/2 cycles a sample, scaled so that its mean is the samples' power."""
    spectrum = scipy.fft.fft(samples, 1 << (len(samples) - 1).bit_length())
    return scipy.fft.fftshift(squared(spectrum)) / len(samples)


def occupied_band(samples: np.ndarray) -> Band:
    """The band with 99% of the power, which leaves 0.5% on either side."""
    power = power_spectrum(samples)
    total = np.cumsum(power, dtype=float)
    low, high = np.searchsorted(total, total[-1] * np.array([0.005, 0.995]))
    size = len(power)
    width = max((high - low) / size, NARROWEST / len(samples))
    return Band(((low + high) / 2 - size // 2) / size, min(width, 1))


def unit_power(samples: np.ndarray) -> np.ndarray:
    power = float(np.vdot(samples, samples).real) / len(samples)
    return (samples * (1 / math.sqrt(power or 1))).astype(np.complex64, copy=False)


def _compressed(rng: np.random.Generator, samples: np.ndarray) -> np.ndarray:
    """Through an amplifier near saturation, by Rapp's model."""
    return samples / (1 + (squared(samples) / rng.uniform(1.5, 6)) ** 2) ** 0.25


def _echoed(
    rng: np.random.Generator, samples: np.ndarray, width: float, strongest: float
) -> np.ndarray:
    out = samples.copy()
    for path in range(1, rng.integers(2, 4)):
        delay = math.ceil(log_uniform(rng, 0.1, 4) / width)
        gain = rng.uniform(0, strongest) / path * np.exp(2j * np.pi * rng.random())
        out[delay:] += np.complex64(gain) * samples[:-delay]
    return out


def _carrier_error(
    rng: np.random.Generator, length: int, width: float, severity: float
) -> np.ndarray:
    """In cycles: a steady drift, an oscillator that warms up, and phase noise."""
    progress = np.linspace(0, 1, length)
    most = min(_MOST_DRIFT, max(0.05 * width * length, 0.5 * NARROWEST * rng.random() ** 2))
    cycles = severity * most * rng.uniform(-1, 1) ** 3 * (progress - 0.5) ** 2 / 2
    if chance(rng, 0.3 * severity):
        settling = log_uniform(rng, 0.01, 0.3)
        cycles += rng.uniform(-1, 1) * most * settling * np.exp(-progress / settling)
    if chance(rng, 0.5):
        steps = int(width * length) + 2
        walk = np.cumsum(rng.standard_normal(steps)) * severity * log_uniform(rng, 3e-4, 0.012)
        cycles += np.interp(progress * (steps - 1), np.arange(steps), walk)
    return cycles


def _rough_width(samples: np.ndarray) -> float:
    """Of the flat band that has the same correlation between neighbours as these, of unit power."""
    correlation = abs(np.vdot(samples[:-1], samples[1:])) / (len(samples) - 1)
    return max(math.sqrt(6 * max(0, 1 - correlation)) / math.pi, NARROWEST / len(samples))


def propagate(rng: np.random.Generator, samples: np.ndarray, severity: float) -> np.ndarray:
    """After compression, echoes, fading and drift; of unit power."""
    samples = unit_power(samples)
    if severity == 0:
        return samples
    width = _rough_width(samples)
    if chance(rng, 0.2 * severity):
        samples = _compressed(rng, samples)
    if chance(rng, 0.5):
        samples = _echoed(rng, samples, width, 0.15 + 0.45 * severity)
    if chance(rng, 0.4):
        depth = severity * log_uniform(rng, 0.02, 0.35)
        samples = samples * np.exp(depth * wander(rng, len(samples), log_uniform(rng, 0.5, 8)))
    return unit_power(samples * phasor(_carrier_error(rng, len(samples), width, severity)))


def in_packets(rng: np.random.Generator, samples: np.ndarray) -> np.ndarray:
    """Cut into packets with silence between them: repeats, time slots, or several senders."""
    has_senders = chance(rng, 0.3)
    packets = np.array_split(samples, int(log_uniform(rng, 2, 20 if has_senders else 9)))
    levels = np.exp(rng.normal(0, rng.uniform(0.1, 0.7) if has_senders else 0, len(packets)))
    gap = np.zeros(int(len(packets[0]) * log_uniform(rng, 0.05, 2)), np.complex64)
    detuning = 0.05 * rng.random() * _rough_width(samples) if has_senders else 0
    parts = [
        (
            level
            * packet
            * phasor(rng.random() + rng.normal(0, detuning) * np.arange(len(packet))),
            gap,
        )
        for packet, level in zip(packets, levels, strict=True)
    ]
    return unit_power(np.concatenate([part for pair in parts for part in pair][:-1]))


class Floor(NamedTuple):
    """A receiver's noise: of unit density at the centre, and with `tilt` less so to one side."""

    tilt: float

    @classmethod
    def draw(cls, rng: np.random.Generator, severity: float) -> "Floor":
        return cls(severity * rng.uniform(-0.3, 0.3))

    def density(self, frequency: float | np.ndarray) -> np.ndarray:
        return 1 + 2 * self.tilt * np.sin(2 * np.pi * frequency) / (1 + self.tilt**2)

    def noise(self, rng: np.random.Generator, length: int) -> np.ndarray:
        white = white_noise(rng, length + 1)
        out = white[:-1] * np.complex64(1j * self.tilt)
        out += white[1:]
        out /= np.float32(math.hypot(1, self.tilt))
        return out


def to_8_bits(samples: np.ndarray, overdrive: float) -> None:
    """In place, with the peak at `overdrive` times full scale, though never below unit noise."""
    parts = samples.view(np.float32)
    step = max(float(abs(parts).max()) / overdrive, 1.0) / 128
    parts[:] = (np.clip(np.floor(parts / step), -128, 127) + 0.5) * step


def digitise(
    rng: np.random.Generator, samples: np.ndarray, severity: float, *, has_spike: bool = True
) -> np.ndarray:
    """In place: I/Q imbalance and a DC spike, and above half severity clipping and 8 bits.

    The noise in `samples` has about unit power.
    """
    if severity == 0:
        return samples
    gain, skew = severity * rng.uniform(-0.05, 0.05, 2)
    samples.imag = (1 + gain) * samples.imag + skew * samples.real
    if has_spike:
        samples += np.complex64(log_uniform(rng, 0.1, 1) * np.exp(2j * np.pi * rng.random()))
    if severity > 0.5 and chance(rng, 0.5):
        to_8_bits(samples, log_uniform(rng, 0.25, 2))
    return samples
