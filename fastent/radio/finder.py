"""Finding, measuring and cutting out every signal in a block of samples."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fastent.radio.carriers import with_faint_carriers
from fastent.radio.detector import find_patches
from fastent.radio.grouping import group
from fastent.radio.measuring import Signal, measure
from fastent.radio.patches import Patience
from fastent.radio.spectrogram import MIN_BINS, Samples, as_complex, working_gain
from fastent.radio.survey import Survey

#: Times are judged as if the capture had this rate, where its own is not known.
USUAL_RATE = 1e6
MIN_SAMPLES = 16 * MIN_BINS
_HEAD = 4096  # samples, by which their kind and scale are judged
_BIN_HERTZ = 2000
_FEWEST_BINS, _MOST_BINS = 256, 1024
_FEWEST_FRAMES = 96
# A transmission may pause for so many seconds; or for so many symbols, up to the longer time.
_PAUSE, _LONGEST_PAUSE = 0.01, 0.25
_PAUSE_SYMBOLS = 100


def usual_bins(rate: float | None) -> int:
    """The spectrogram's bins, for a long capture at this rate."""
    wanted = 2 ** round(math.log2((rate or USUAL_RATE) / _BIN_HERTZ))
    return int(np.clip(wanted, _FEWEST_BINS, _MOST_BINS))


def _patience(rate: float | None, bins: int) -> Patience:
    frames_a_second = (rate or USUAL_RATE) / bins

    def patience(width: int) -> int:
        slow = min(_PAUSE_SYMBOLS / width, _LONGEST_PAUSE * frames_a_second)
        return math.ceil(max(_PAUSE * frames_a_second, slow))

    return patience


@dataclass(frozen=True)
class _AsComplex:
    """Complex samples, converted as they are read."""

    samples: Samples
    gain: float

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, run: slice) -> np.ndarray:
        return as_complex(self.samples[run], self.gain)


def find_signals(samples: Samples, rate: float | None = None) -> list[Signal]:
    """The signals in a block of real or complex samples, in the order of their starts.

    `rate` only sets the resolution and how long a transmission may pause. Frequencies are in
    cycles a sample.
    """
    if len(samples) < MIN_SAMPLES:
        return []
    head = samples[:_HEAD]
    is_complex = np.iscomplexobj(head)
    gain = working_gain(head if head.any() else samples[:])
    samples = _AsComplex(samples, gain) if is_complex else as_complex(samples[:], gain)
    if rate is not None and not is_complex:
        rate /= 2
    bins = usual_bins(rate)
    while bins > MIN_BINS and len(samples) < _FEWEST_FRAMES * bins:
        bins //= 2
    survey = Survey.of(samples, rate or USUAL_RATE, bins)
    if survey is None:
        return []
    patience = _patience(rate, bins)
    patches = group(find_patches(survey.spectrogram, survey.floor, patience), survey, patience)
    measured = (
        measure(patch, [other for other in patches if other is not patch], survey, is_complex)
        for patch in patches
    )
    signals = with_faint_carriers([each for each in measured if each], survey)
    signals = signals if is_complex else [_of_real_capture(each) for each in signals]
    return sorted(signals, key=lambda signal: (signal.start, signal.offset))


def _of_real_capture(signal: Signal) -> Signal:
    """In the samples that `as_complex` was given."""
    return replace(
        signal,
        start=2 * signal.start,
        stop=2 * signal.stop,
        offset=(signal.offset + 0.5) / 2,
        bandwidth=signal.bandwidth / 2,
        cutout=replace(signal.cutout, rate=signal.cutout.rate / 2),
    )
