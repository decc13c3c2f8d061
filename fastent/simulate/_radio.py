"""Frames of the signals that a software-defined radio meets."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from fastent.core.checks import integer, number
from fastent.radio.constellations import CONSTELLATIONS
from fastent.radio.rows import phasor
from fastent.simulate._frames import (
    Range,
    Seed,
    Simulation,
    allocate,
    check_range,
    check_snrs,
    choose_classes,
)
from fastent.simulate.channel import (
    Band,
    Floor,
    digitise,
    occupied_band,
    propagate,
    unit_power,
)
from fastent.simulate.waveforms import analogue, digital
from fastent.simulate.waveforms.parts import Room, Transmitter, log_uniform

TRANSMITTERS: dict[str, Transmitter] = {
    "CW": analogue.cw,
    "OOK": digital.ook,
    "2FSK": partial(digital.fsk, tones=2),
    "4FSK": partial(digital.fsk, tones=4),
    "BPSK": partial(digital.linear, points=CONSTELLATIONS["BPSK"]),
    "QPSK": partial(digital.linear, points=CONSTELLATIONS["QPSK"]),
    "8PSK": partial(digital.linear, points=CONSTELLATIONS["8PSK"]),
    "QAM": digital.qam,
    "OFDM": digital.ofdm,
    "AM": analogue.am,
    "FM": analogue.fm,
    "chirp": analogue.chirp,
    "noise": analogue.noise,
}
RADIO_CLASSES = tuple(TRANSMITTERS)
#: Single precision has room for no more, so a higher SNR counts as this one.
HIGHEST_SNR = 120.0

check_impairments = partial(number(0, 1), "impairments")


class Arrival(NamedTuple):
    """A signal at the antenna: unit power, around zero frequency, without noise."""

    samples: np.ndarray
    band: Band
    symbol_rate: float

    def placed(
        self, rng: np.random.Generator, offset: float, snr_db: float, floor: Floor
    ) -> np.ndarray:
        """With the middle of its band at `offset`, and `snr_db` over the floor in that band."""
        power = 10 ** (min(snr_db, HIGHEST_SNR) / 10) * self.band.width * floor.density(offset)
        cycles = (offset - self.band.centre) * np.arange(len(self.samples)) + rng.random()
        return self.samples * phasor(cycles) * np.float32(math.sqrt(power))


def transmit(
    rng: np.random.Generator, transmitter: Transmitter, room: Room, severity: float
) -> Arrival:
    waveform = transmitter(rng, room)
    samples = propagate(rng, waveform.samples, severity)
    return Arrival(samples, occupied_band(samples), waveform.symbol_rate)


@dataclass(frozen=True, eq=False)
class RadioSimulation(Simulation):
    """A `Simulation` with three more float arrays of shape (count,), in cycles a sample.

    Attributes
    ----------
    offset, bandwidth : the middle and the width of the band with 99% of each signal's power
    symbol_rate : NaN for the classes that have no symbols
    """

    offset: np.ndarray
    bandwidth: np.ndarray
    symbol_rate: np.ndarray


def radio(
    frames_per_class: int = 100,
    snr_db: float | Sequence[float] = 15.0,
    *,
    seed: Seed = None,
    classes: Sequence[str] | None = None,
    length: int = 2000,
    carrier: Range = (-0.2, 0.2),
    bandwidth: Range = (0.1, 0.4),
    impairments: float = 0.3,
) -> RadioSimulation:
    """Simulate I/Q frames of thirteen kinds of radio signal, as a real receiver gives them.

    Each frame draws its own pulse shape, index, line code, data, channel and receiver. One signal
    fills each frame; `scene` makes a capture with several.

    Parameters
    ----------
    frames_per_class : frames of each class at each SNR.
    snr_db : one value or several: the signal's mean power over that of the noise in its own band.
    seed : seed or NumPy generator; None gives new frames each time.
    classes : some of `RADIO_CLASSES`; all by default.
    length : samples in a frame.
    carrier : the middle of the band, in cycles a sample: one value or (low, high).
    bandwidth : about how wide the signals are, in cycles a sample. The result has the true widths.
    impairments : from 0, white noise alone, to 1. Drift, phase noise, echoes, fading, a sloping
        floor, a DC spike and I/Q imbalance grow with it; above 0.5 come clipping and 8-bit samples.

    Examples
    --------
    >>> made = radio(frames_per_class=2, snr_db=[8, 15], classes=["OOK", "QPSK"], seed=0)
    >>> made.frames.shape
    (8, 2000)
    """
    names = choose_classes(classes, RADIO_CLASSES)
    count = integer(1, sys.maxsize)("frames_per_class", frames_per_class)
    snrs = check_snrs(snr_db)
    length = integer(128, sys.maxsize)("length", length)
    carriers = check_range("carrier", carrier, -0.5, 0.5)
    widths = check_range("bandwidth", bandwidth, 0, 1)
    severity = check_impairments(impairments)
    rng = np.random.default_rng(seed)

    frames = allocate(len(snrs) * len(names) * count, length, complex)
    labels = np.tile(np.repeat(names, count), len(snrs))
    levels = np.repeat(snrs, len(names) * count)
    offsets = rng.uniform(*carriers, len(frames))
    bandwidths, symbol_rates = np.empty((2, len(frames)))
    for row, label in enumerate(labels):
        room = Room(log_uniform(rng, *widths), length)
        arrival = transmit(rng, TRANSMITTERS[label], room, severity)
        floor = Floor.draw(rng, severity)
        received = arrival.placed(rng, offsets[row], levels[row], floor) + floor.noise(rng, length)
        frames[row] = unit_power(digitise(rng, received, severity))
        bandwidths[row] = arrival.band.width
        symbol_rates[row] = arrival.symbol_rate
    return RadioSimulation(frames, labels, levels, None, offsets, bandwidths, symbol_rates)
