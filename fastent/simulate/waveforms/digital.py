"""On-off, frequency and phase keying, and OFDM."""

import numpy as np
import scipy.fft
import scipy.signal

from fastent.radio.constellations import CONSTELLATIONS, square_grid
from fastent.radio.rows import phasor
from fastent.simulate.waveforms.parts import (
    Clock,
    Room,
    Waveform,
    chance,
    data,
    gaussian,
    keyed,
    log_uniform,
    manchester,
    pick,
    raised_cosine,
    sampled,
    wander,
)

_QAMS = [CONSTELLATIONS[name] for name in ("16QAM",) * 4 + ("32QAM", "64QAM", "64QAM")]
_OFDM_SIZES = (16, 32, 64, 64, 64, 64, 128, 128, 256, 256, 512, 1024)
_OFDM_OVERSAMPLING = 8


def _slots(rng: np.random.Generator, count: int) -> np.ndarray:
    """A 0 or a 1 for each time slot, under one of the usual line codes."""
    code = pick(rng, ("plain", "plain", "Manchester", "width", "width", "position", "position"))
    bits = data(rng, 2, count, structure=0.6 if code == "plain" else 0)
    if code == "plain":
        return bits
    bits = (rng.random(count) < rng.uniform(0.25, 0.75)).astype(int)
    if chance(rng, 0.4):
        bits[: int(log_uniform(rng, 4, 32))] = 1
    if code == "Manchester":
        return manchester(bits)[:count]
    if code == "width":
        long = pick(rng, (2, 2, 3, 3, 4))
        on = np.where(bits, long, 1)
        off = long + 1 - on if chance(rng, 0.7) else np.full(count, rng.integers(1, 4))
    else:
        on = np.ones(count, int)
        off = np.where(bits, *pick(rng, ((1, 2), (1, 3), (2, 4), (1, 5), (3, 7), (4, 8), (8, 16))))
    return np.repeat(np.tile([1, 0], count), np.column_stack([on, off]).ravel())[:count]


def _packets(rng: np.random.Generator, slots: np.ndarray) -> np.ndarray:
    """Perhaps the first slots over and over, with a long pulse and a pause between repeats."""
    if chance(rng, 0.55):
        return slots
    lead = np.ones(pick(rng, (0, 0, int(rng.integers(2, 20)))), int)
    pause = np.zeros(int(log_uniform(rng, 3, 40)), int)
    return np.resize(np.r_[lead, slots[: int(log_uniform(rng, 40, 400))], pause], len(slots))


def _switched(
    rng: np.random.Generator, slots: np.ndarray, clock: Clock, rise: float, swing: float
) -> np.ndarray:
    """An oscillator that is switched on and off, with the faults of cheap ones.

    One that runs freely, with no crystal, swings over so many cycles a slot during a pulse.
    """
    edges = np.flatnonzero(np.diff(slots, prepend=0, append=0)).astype(float)
    if chance(rng, 0.4):
        edges[1::2] += rng.uniform(-0.2, 0.2)
        edges += rng.uniform(0, 0.05) * rng.uniform(-1, 1, len(edges))
    passed = np.searchsorted(edges, clock.time)
    age = clock.time - np.r_[0, edges][passed]
    on = passed % 2
    level = on.astype(float)
    if chance(rng, 0.2):  # the level sags or builds up during a pulse
        level *= 1 + rng.uniform(-0.5, 0.4) * np.exp(-age / log_uniform(rng, 0.3, 3))
    memory = np.exp(-clock.step / rise)
    level = scipy.signal.lfilter([1 - memory], [1, -memory], level)
    cycles = np.zeros(len(level))
    if chance(rng, 0.35):  # it is pulled off its frequency as it starts
        pull = pick(rng, (-1, 1)) * log_uniform(rng, 0.1, 5)
        cycles += np.cumsum(on * np.exp(-age / log_uniform(rng, 0.05, 2))) * pull * clock.step
    if swing:
        settling = np.exp(-age / log_uniform(rng, 0.3, 4)) * pick(rng, (-1, 1))
        strays = rng.normal(0, rng.uniform(0, 0.3), len(edges) + 1)[(passed + 1) // 2]
        cycles += np.cumsum(on * (settling + strays)) * swing * clock.step
    if swing or chance(rng, 0.35):  # and starts at any phase
        cycles += rng.random(len(edges) + 1)[(passed + 1) // 2]
    if chance(rng, 0.2):
        turns = clock.units * log_uniform(rng, 0.05, 2)
        cycles += np.cumsum(wander(rng, len(level), turns)) * log_uniform(rng, 0.03, 1) * clock.step
    return level * phasor(cycles)


def ook(rng: np.random.Generator, room: Room) -> Waveform:
    """Its symbol is the time slot: the shortest pulse or gap."""
    rise = log_uniform(rng, 0.004, 0.35)
    shaped = chance(rng, 0.15)
    swing = log_uniform(rng, 1, 10) if not shaped and chance(rng, 0.15) else 0
    clock = room.clock(2.5 if shaped else min(12, 3 + 0.3 / rise) + swing, rng)
    slots = _packets(rng, _slots(rng, clock.units))
    slots[0] = 1
    if shaped:
        pulse = pick(
            rng, (raised_cosine(rng.uniform(0.2, 1), root=True), gaussian(rng.uniform(0.4, 1.5)))
        )
        samples = keyed(slots.astype(float), pulse, clock) + 0j
    else:
        samples = _switched(rng, slots, clock, rise, swing)
    if chance(rng, 0.2):  # some carrier leaks between the pulses
        samples += log_uniform(rng, 0.02, 0.25 if chance(rng, 0.8) else 1)
    return Waveform(samples, clock.step)


def fsk(rng: np.random.Generator, room: Room, tones: int) -> Waveform:
    """The index is the spacing of the tones over the symbol rate."""
    narrow = (0.5, 0.5, 1.0, rng.uniform(0.25, 1)) if tones == 2 else (0.27, 0.33, 0.5, 1.0)
    index = pick(rng, narrow) if chance(rng, 0.4) else log_uniform(rng, 0.25, 10)
    if tones == 2 and chance(rng, 0.09):
        index = log_uniform(rng, 10, 70)
    clock = room.clock(index * (tones - 1) + 1.5, rng)
    if tones == 2 and chance(rng, 0.1):
        symbols = _slots(rng, clock.units)
    else:
        symbols = data(rng, tones, clock.units, structure=1 if tones == 2 else 0.6)
    levels = symbols - (tones - 1) / 2
    if chance(rng, 0.15):  # a bare carrier comes first, at the centre or on a tone
        lead = int(len(levels) * log_uniform(rng, 0.02, 0.35 if tones == 2 else 0.1))
        levels[:lead] = pick(rng, (0, levels.min(), levels.max()))

    pulse = None
    if chance(rng, 0.3 if tones > 2 and index < 1 else 0.05):
        pulse = raised_cosine(rng.uniform(0.2, 0.6), root=chance(rng, 0.7))
    elif chance(rng, 0.55):
        pulse = gaussian(pick(rng, (0.3, 0.5, 0.5, 1.0, log_uniform(rng, 0.3, 2))))
    track = keyed(levels, pulse, clock)
    rings = chance(rng, 0.12)
    if rings:  # a synthesiser takes time to settle
        pole = np.exp(-log_uniform(rng, 3, 15) * clock.step * (1 + 1j * rng.uniform(0, 2.5)))
        feedback = np.poly([pole, pole.conjugate()]).real
        track = scipy.signal.lfilter([feedback.sum()], feedback, track)
    cycles = np.cumsum(track) * index * clock.step
    if pulse is None and not rings and index >= 1 and chance(rng, 0.15):  # an oscillator a tone
        tone = np.rint(track + (tones - 1) / 2).astype(int) % tones
        cycles = track * index * clock.time + rng.random(tones)[tone]
    tilt = rng.uniform(-0.35, 0.35) if chance(rng, 0.2) else 0
    return Waveform(phasor(cycles) * np.exp(tilt * track / (tones - 1) * 2), clock.step)


def linear_pulse(rng: np.random.Generator) -> tuple[np.ndarray | None, float]:
    """A pulse for phase and amplitude keying, and about the width that it gives."""
    if chance(rng, 0.2):
        return None, rng.uniform(3, 12)
    if chance(rng, 0.08):
        return gaussian(log_uniform(rng, 0.6, 3)), 3
    roll_off = rng.uniform(0.15, 0.55) if chance(rng, 0.85) else rng.uniform(0.1, 1)
    return raised_cosine(roll_off, root=chance(rng, 0.85)), 1 + roll_off


def linear(rng: np.random.Generator, room: Room, points: np.ndarray) -> Waveform:
    pulse, width = linear_pulse(rng)
    clock = room.clock(width, rng)
    symbols = data(rng, len(points), clock.units, structure=0.25)
    return Waveform(keyed(points[symbols] + 0j, pulse, clock), clock.step)


def qam(rng: np.random.Generator, room: Room) -> Waveform:
    return linear(rng, room, square_grid(16) if chance(rng, 0.08) else pick(rng, _QAMS))


def ofdm(rng: np.random.Generator, room: Room) -> Waveform:
    """Its unit of time is one sample of its FFT, and its symbol includes the cyclic prefix."""
    used = rng.uniform(0.55, 0.95)
    clock = room.clock(used, rng)
    sizes = [size for size in _OFDM_SIZES if 5 * size <= clock.units]
    size = pick(rng, sizes or [16])
    prefix = max(2, size // pick(rng, (4, 4, 4, 8, 8, 16)))
    count = clock.units // (size + prefix) + 2
    carriers = np.arange(-int(used * size / 2), int(used * size / 2) + 1)
    points = pick(rng, (square_grid(2), square_grid(2), square_grid(4), np.array([-1, 1])))
    values = rng.choice(points, (count, len(carriers))) / np.std(points) + 0j
    if chance(rng, 0.3):
        values[:, rng.integers(4) :: rng.integers(6, 16)] = rng.uniform(1, 1.4)  # pilots
    if chance(rng, 0.7):
        values[:, carriers == 0] = 0
    spectra = np.zeros((count, size * _OFDM_OVERSAMPLING), np.complex64)
    spectra[:, carriers] = values
    bodies = scipy.fft.ifft(spectra)
    on_grid = np.hstack([bodies[:, -prefix * _OFDM_OVERSAMPLING :], bodies]).ravel()
    return Waveform(sampled(on_grid, clock, _OFDM_OVERSAMPLING), clock.step / (size + prefix))
