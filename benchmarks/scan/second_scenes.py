"""Scenes of the second generator's signals, which share no code with `fastent.simulate`."""

from typing import NamedTuple

import numpy as np

from benchmarks.labels import textbook
from benchmarks.labels.textbook import RATE

WITH_SYMBOLS = ("OOK", "2FSK", "4FSK", "BPSK", "QPSK", "8PSK", "QAM")
_PAUSE, _GUARD = 0.02 * RATE, 15e3  # samples and hertz between signals
_STEP = 1 / 8  # of the converter, for noise of unit power


class Signal(NamedTuple):
    label: str
    start: int
    samples: int
    offset: float
    bandwidth: float
    snr: float
    symbol_rate: float

    def meets(self, other):
        gap = max(self.start - other.start - other.samples, other.start - self.start - self.samples)
        room = abs(self.offset - other.offset) - 0.6 * (self.bandwidth + other.bandwidth)
        return gap < _PAUSE and room < _GUARD


class Scene(NamedTuple):
    samples: np.ndarray
    rate: float
    signals: list[Signal]


def scene(seconds, snr_db, seed):
    """One signal of each class, through a receiver with a slope, a DC spike and a converter."""
    rng = np.random.default_rng(seed)
    samples = textbook.white_noise(rng, int(seconds * RATE))
    signals = []
    waiting = list(textbook.LISTED)
    while waiting:
        label = waiting[-1]
        x, width, baud = textbook.transmission(rng, textbook.LISTED[label], snr_db)
        for _ in range(100):
            start = int(rng.integers(len(samples) - len(x)))
            offset = rng.uniform(-1, 1) * max(0, 0.44 * RATE - width / 2)
            symbol_rate = baud if label in WITH_SYMBOLS else np.nan
            signal = Signal(label, start, len(x), offset, width, snr_db, symbol_rate)
            if not any(map(signal.meets, signals)):
                carrier = np.exp(2j * np.pi * offset / RATE * np.arange(len(x)))
                samples[start : start + len(x)] += x * carrier
                signals.append(signal)
                waiting.pop()
                break
    # The slope is the receiver's, so it changes no signal's SNR.
    samples[1:] += (
        np.complex64(rng.uniform(0, 0.15) * np.exp(2j * np.pi * rng.random())) * samples[:-1]
    )
    samples += 0.02 * samples.conj() + np.complex64(0.3 - 0.2j)
    return Scene(np.round(samples / _STEP), RATE, signals)
