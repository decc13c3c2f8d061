"""Carriers, AM, FM, sweeps and bands of noise."""

import numpy as np

from fastent.radio.rows import phasor
from fastent.simulate.waveforms.parts import (
    Room,
    Waveform,
    chance,
    coloured_noise,
    log_uniform,
    message,
    pick,
    wander,
)


def cw(rng: np.random.Generator, room: Room) -> Waveform:
    return Waveform(np.ones(len(room.clock(1, rng).time), np.complex64))


def unsteady_carrier(rng: np.random.Generator, room: Room) -> Waveform:
    """As a receiver's own lines are: with drift, hum, phase noise, steps of gain or a neighbour."""
    clock = room.clock(1, rng)
    time, length = clock.time, len(clock.time)
    cycles = np.zeros(length)
    if chance(rng, 0.5):
        cycles += rng.uniform(-4, 4) * np.linspace(-0.5, 0.5, length) ** 2
    if chance(rng, 0.4):
        cycles += rng.uniform(0, 0.03) * np.sin(log_uniform(rng, 0.1, 3) * time)
    if chance(rng, 0.5):
        cycles += log_uniform(rng, 0.02, 0.5) * wander(rng, length, log_uniform(rng, 1, 12))
    samples = phasor(cycles)
    if chance(rng, 0.4):
        gains = rng.uniform(0.6, 1, rng.integers(2, 8))
        samples *= gains[np.arange(length) * len(gains) // length]
    for _ in range(pick(rng, (0, 1, 1, 2))):
        samples += log_uniform(rng, 0.04, 0.3) * phasor(
            rng.uniform(-0.5, 0.5) * time + rng.random()
        )
    return Waveform(samples)


def am(rng: np.random.Generator, room: Room) -> Waveform:
    """Both sidebands and the carrier. The sidebands hold 1.5% to 35% of the power."""
    clock = room.clock(2.5, rng)
    sound = message(rng, clock)
    depth = max(0.125, rng.uniform(0.3, 1.1) / np.quantile(abs(sound), 0.98))
    return Waveform(np.maximum(1 + depth * sound, 0) + 0j)


def fm(rng: np.random.Generator, room: Room) -> Waveform:
    # The RMS deviation, over the highest frequency of the message.
    deviation = log_uniform(rng, 0.2, 5 if chance(rng, 0.6) else 40)
    clock = room.clock(5 * deviation + 1.5, rng)
    sound = message(rng, clock)
    if chance(rng, 0.2):  # a limiter keeps the signal in its channel
        limit = rng.uniform(2, 3.5)
        sound = limit * np.tanh(sound / limit)
    return Waveform(phasor(np.cumsum(sound) * deviation * clock.step))


def chirp(rng: np.random.Generator, room: Room) -> Waveform:
    """One sweep or many: sawtooth, triangular, pulsed, or shifted by data as in LoRa."""
    clock = room.clock(1.1, rng)
    kind = pick(rng, ("single", "sawtooth", "sawtooth", "triangle", "pulsed", "shifted"))
    longest = max(24, clock.units / 1.5)
    period = clock.units if kind == "single" else log_uniform(rng, max(16, longest / 60), longest)
    sweep, position = np.divmod(clock.time / period, 1)
    level: np.ndarray | float = 1.0
    if kind == "triangle":
        position = abs(2 * position - 1)
    elif kind == "pulsed":
        position = position / rng.uniform(max(0.15, min(0.8, 12 / period)), 0.85)
        level = (position < 1).astype(float)
        position = np.minimum(position, 1)
    elif kind == "shifted":
        shifts = rng.random(int(sweep[-1]) + 1)
        shifts[: rng.integers(9)] = 0
        position = (position + shifts[sweep.astype(int)]) % 1
    if chance(rng, 0.15):
        position = position + rng.uniform(-0.6, 0.6) * position * (1 - position)
    cycles = np.cumsum(position - 0.5) * clock.step * pick(rng, (-1, 1))
    return Waveform(level * phasor(cycles))


def noise(rng: np.random.Generator, room: Room) -> Waveform:
    order = pick(rng, (2, 3, 4, 6, 8, 16, 30, 60, 60, 200, 200, 200))
    clock = room.clock(1 + 2 / order, rng)

    def response(f: np.ndarray) -> np.ndarray:
        return (1 + np.minimum(abs(2 * f), 2 ** (20 / order)) ** (2 * order)) ** -0.5

    return Waveform(coloured_noise(rng, clock, response))
