"""Waveforms of no listed class, from which the ready model learns to answer `unknown`."""

from functools import partial

import numpy as np

from fastent.radio.rows import phasor
from fastent.simulate.waveforms import analogue, digital
from fastent.simulate.waveforms.parts import (
    Room,
    Transmitter,
    Waveform,
    chance,
    keyed,
    log_uniform,
    message,
    pick,
    speech,
    wander,
    white_noise,
)


def _ring(count: int) -> np.ndarray:
    return phasor(np.arange(count) / count)


# Waveforms with a steady envelope, and with one that varies.
_STEADY: tuple[Transmitter, ...] = (analogue.fm, analogue.chirp, partial(digital.fsk, tones=2))
_VARYING: tuple[Transmitter, ...] = (analogue.am, partial(digital.linear, points=_ring(2)))


def many_tone_fsk(rng: np.random.Generator, room: Room) -> Waveform:
    return digital.fsk(rng, room, pick(rng, (3, 5, 7, 8, 8, 8, 16, 32)))


def many_level_ask(rng: np.random.Generator, room: Room) -> Waveform:
    levels = np.arange(pick(rng, (4, 4, 4, 8)))
    return digital.linear(rng, room, levels + pick(rng, (0, 0, 1, -levels.mean(), -levels.mean())))


def other_constellation(rng: np.random.Generator, room: Room) -> Waveform:
    """16PSK, rings of points as in APSK, or points at random."""
    rings = np.r_[_ring(4), rng.uniform(2.5, 3.2) * _ring(12)]
    if chance(rng, 0.4):
        rings = np.r_[rings, rng.uniform(4.3, 5.3) * _ring(16)]
    scattered = white_noise(rng, int(rng.integers(3, 8)))
    return digital.linear(rng, room, pick(rng, (_ring(16), rings, rings, scattered)))


def staggered_psk(rng: np.random.Generator, room: Room) -> Waveform:
    """Offset QPSK, or π/4-QPSK."""
    pulse, width = digital.linear_pulse(rng)
    clock = room.clock(width, rng)
    first, second = rng.choice([-1.0, 1.0], (2, clock.units + 1))
    if chance(rng, 0.5):
        turned = (first + 1j * second) * phasor(np.arange(len(first)) / 8)
        return Waveform(keyed(turned, pulse, clock))
    late = clock._replace(time=clock.time + 0.5)
    return Waveform(keyed(first, pulse, clock) + 1j * keyed(second, pulse, late))


def suppressed_carrier(rng: np.random.Generator, room: Room) -> Waveform:
    """One sideband of speech, or both sidebands of any message."""
    if chance(rng, 0.5):
        sound = speech(rng, room.clock(1.3, rng), syllables=True)
        return Waveform(sound if chance(rng, 0.5) else sound.conj())
    return Waveform(message(rng, room.clock(2.5, rng)) + 0j)


def comb(rng: np.random.Generator, room: Room) -> Waveform:
    """Several steady tones."""
    clock = room.clock(1.1, rng)
    count = int(log_uniform(rng, 2, 20))
    pitches = np.linspace(-0.5, 0.5, count)
    if chance(rng, 0.5):
        pitches += rng.uniform(-0.5, 0.5, count) / count
    levels = 1 - pick(rng, (0, 0.6)) * rng.random(count)
    tones = (phasor(pitch * clock.time + rng.random()) for pitch in pitches)
    return Waveform(np.sum([level * tone for level, tone in zip(levels, tones, strict=True)], 0))


def hopping(rng: np.random.Generator, room: Room) -> Waveform:
    """A carrier that visits many frequencies, bare or with phase keying."""
    clock = room.clock(1.2, rng)
    dwell = log_uniform(rng, 4, max(8, clock.units / 12))
    channels = rng.integers(7, 40)
    visits = rng.integers(channels, size=int(clock.units / dwell) + 1) / channels - 0.5
    if chance(rng, 0.3):
        visits = np.resize(visits[: rng.integers(8, 30)], len(visits))
    cycles = np.cumsum(visits[(clock.time / dwell).astype(int)]) * clock.step
    if chance(rng, 0.3):
        cycles += rng.integers(2, size=clock.units)[(clock.time / channels).astype(int)] / 2
    return Waveform(phasor(cycles))


def noise_pulses(rng: np.random.Generator, room: Room) -> Waveform:
    """Sparks, or noise that is keyed quickly."""
    samples = analogue.noise(rng, room).samples
    slots = rng.random(int(log_uniform(rng, 60, 1500))) < log_uniform(rng, 0.04, 0.5)
    slots[0] = True
    return Waveform(samples * slots[np.arange(len(samples)) * len(slots) // len(samples)])


def pulse_train(rng: np.random.Generator, room: Room) -> Waveform:
    """Short pulses at a steady rate, which carry no data, as from a radar."""
    clock = room.clock(rng.uniform(3, 10), rng)
    period = log_uniform(rng, 5, max(6, min(40, clock.units / 15)))
    return Waveform((clock.time % period < 1) + 0j)


def interference(rng: np.random.Generator, room: Room) -> Waveform:
    """From a power supply or a screen: a few lines that wobble, and may pulse with the mains."""
    clock = room.clock(1, rng)
    time, length = clock.time, len(clock.time)
    samples = np.zeros(length, complex)
    for _ in range(pick(rng, (1, 2, 3, 4, 6))):
        turns = clock.units * log_uniform(rng, 0.03, 0.3)
        pitch = rng.uniform(-0.3, 0.3) + log_uniform(rng, 0.02, 0.15) * wander(rng, length, turns)
        level = abs(1 + rng.uniform(0.3, 1) * wander(rng, length, turns))
        samples += rng.uniform(0.4, 1) * level * phasor(np.cumsum(pitch) * clock.step)
    if chance(rng, 0.4):
        samples *= abs(np.sin(log_uniform(rng, 0.1, 0.8) * time)) ** rng.uniform(1, 4)
    return Waveform(samples)


def keyed_two_ways(rng: np.random.Generator, room: Room) -> Waveform:
    """FSK whose symbols also carry data in their levels or phases."""
    tones = digital.fsk(rng, room, pick(rng, (2, 4)))
    numbers = (np.arange(len(tones.samples)) * tones.symbol_rate).astype(int)
    points = pick(rng, (np.array([rng.uniform(0.2, 0.5), 1]), np.linspace(0.2, 1, 4), _ring(4)))
    return Waveform(tones.samples * rng.choice(points, numbers[-1] + 1)[numbers])


def combination(rng: np.random.Generator, room: Room) -> Waveform:
    """The product of two waveforms, or two to four side by side or on top of each other."""
    is_product = chance(rng, 0.4)
    count = 2 if is_product else pick(rng, (2, 2, 3, 4))
    each = Room(room.band / count, room.samples, room.pace, room.units)
    chosen = [pick(rng, (*_STEADY, *_VARYING, digital.ook)) for _ in range(count)]
    if is_product:
        chosen = [pick(rng, _STEADY), pick(rng, _VARYING)]
    elif chance(rng, 0.4):
        chosen = chosen[:1] * count
    drawn = [transmitter(rng, each).samples for transmitter in chosen]
    length = min(map(len, drawn))
    parts = np.array([part[:length] / np.sqrt(np.mean(abs(part) ** 2)) for part in drawn])
    if is_product:
        return Waveform(parts.prod(axis=0))
    offsets = (np.arange(count) - (count - 1) / 2) * rng.uniform(0.2, 1) * each.band
    return Waveform((parts * phasor(offsets[:, None] * np.arange(length))).sum(axis=0))


#: Those with more variety come more than once.
UNLISTED: tuple[Transmitter, ...] = (
    *(many_tone_fsk, many_level_ask, other_constellation, staggered_psk) * 2,
    *(suppressed_carrier, comb, hopping, combination) * 2,
    *(many_tone_fsk, combination, noise_pulses, pulse_train),
    *(keyed_two_ways, other_constellation, interference),
)
