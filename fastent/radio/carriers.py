"""Bare carriers that are too faint for the spectrogram, found by their steady phase.

A carrier is far narrower than a bin, so a second transform along time lifts it out of the bin's
noise. That only gives hints. Each is then held against the samples: a tone with a steady drift is
fitted, and then the run of samples in which it is on, by turns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.fft

from fastent.kernels.radio.spectrogram import FINE_FRAMES, GROUP
from fastent.radio.cutouts import cut_out
from fastent.radio.detector import passing_cells
from fastent.radio.measuring import Signal, carrier_bandwidth
from fastent.radio.patches import band_of
from fastent.radio.rows import phasor, squared
from fastent.radio.spectrogram import exceeded
from fastent.radio.survey import Survey
from fastent.radio.tuning import tune

# For cells of so many rows, the chance that noise gives a hint. Each costs a look at the samples.
_FALSE_HINTS = {1: 2e-7, 4: 1e-6, 16: 2e-6}
_MOST_HINTS = 16
# A fit must have this many times the energy that noise gives one. Noise passes once in 4e15 fits.
_SURE, _LIKELY = 36, 15
_SAMPLES_A_FRAME = 4
_ROUNDS = 4
_DRIFTS = np.arange(-12, 13, 1.5)  # cycles over the run
_DRIFT_DOUBT = 0.93  # some drift always fits a little better than none
_NEIGHBOURS = 48  # cycles over the run, on each side, in which the noise is measured
_CUT_CYCLES = 64  # over its duration, so that the model sees it well above the noise
# What lasts for this share of a block is one of the faint lines of which every receiver has many.
_ENDLESS = 0.8
_LOUD = 1.5  # times the noise of the whole band
# A row that holds little more than this many bins' noise is better measured as a carrier.
# What holds more than the second was plain in the spectrogram, and has been judged there.
_WEAK_BINS, _PLAIN_BINS = 3, 8
_SKIRTS = 6  # bandwidths, within which a keyed signal has lines


@dataclass(frozen=True)
class _Hint:
    start: int
    stop: int
    offset: float


def with_faint_carriers(signals: Sequence[Signal], survey: Survey) -> list[Signal]:
    """The signals and the carriers that they lack. A carrier replaces a poorer row for itself."""
    weak = [signal for signal in signals if _power(signal) < _WEAK_BINS / survey.bins]
    plain = [signal for signal in signals if signal not in weak]
    carriers = _carriers(plain, survey)
    for row in weak.copy():
        same = [one for one in carriers if _meet(one, row, row.bandwidth / 2 + 1 / survey.bins)]
        if 2 * sum(map(_energy, same)) > _energy(row):
            weak.remove(row)
        else:
            carriers = [one for one in carriers if one not in same]
    return [*plain, *weak, *carriers]


def _carriers(others: Sequence[Signal], survey: Survey) -> list[Signal]:
    carriers: list[Signal] = []
    tried: list[_Hint] = []
    for hint in _hints(survey, others):
        if len(tried) == _MOST_HINTS:
            break
        known: list[_Hint | Signal] = [*tried, *carriers]
        if any(_meet(hint, other, 2 / survey.bins) for other in known):
            continue
        tried.append(hint)
        found = _fitted(hint, survey)
        if found is None or any(_is_ghost(found, other, survey) for other in others):
            continue
        # A carrier that wanders is fitted in pieces.
        pause = (found.stop - found.start) // 2 + FINE_FRAMES * survey.bins
        pieces = [one for one in carriers if _meet(found, one, 1 / survey.bins, pause)]
        carriers = [one for one in carriers if one not in pieces] + [_joined([found, *pieces])]
    return [one for one in carriers if one.stop - one.start < _ENDLESS * len(survey.samples)]


def _joined(pieces: Sequence[Signal]) -> Signal:
    start = min(piece.start for piece in pieces)
    stop = max(piece.stop for piece in pieces)
    return replace(max(pieces, key=_energy), start=start, stop=stop)


def _power(signal: Signal) -> float:
    """Over that of the noise in a band of one cycle a sample."""
    return 10 ** (signal.snr / 10) * signal.bandwidth


def _energy(signal: Signal) -> float:
    return _power(signal) * (signal.stop - signal.start)


def _meet(a: _Hint | Signal, b: _Hint | Signal, reach: float, pause: int = 0) -> bool:
    is_near = abs(math.remainder(a.offset - b.offset, 1)) < reach
    return is_near and a.start < b.stop + pause and b.start < a.stop + pause


def _is_ghost(carrier: Signal, other: Signal, survey: Survey) -> bool:
    """Whether it is a line in another signal's skirts, or the receiver's answer to that signal."""
    # A loud burst makes lines of its own, and cuts the receiver's into pieces.
    is_loud = _power(other) > _LOUD
    is_burst = other.stop - other.start < len(survey.samples)
    if is_loud and is_burst and _meet(carrier, other, 1, FINE_FRAMES * survey.bins):
        return True
    length = carrier.stop - carrier.start
    if 2 * (min(carrier.stop, other.stop) - max(carrier.start, other.start)) < length:
        return False
    ends = abs(carrier.start - other.start) + abs(carrier.stop - other.stop)
    is_image = abs(math.remainder(carrier.offset + other.offset, 1)) < 2 / survey.bins
    is_beside = _meet(carrier, other, (1.5 if is_loud else 0.6) * other.bandwidth + 2 / survey.bins)
    is_harmonic = 2 * ends < length and _meet(carrier, other, _SKIRTS * other.bandwidth)
    return is_beside or is_image or is_harmonic


def _hints(survey: Survey, signals: Sequence[Signal]) -> list[_Hint]:
    """Where the finer spectrogram has a line, outside the signals. The strongest come first."""
    fine, floor, bins = survey.spectrogram.fine, survey.floor, survey.bins
    weights = np.where(floor.background > floor.steady_level * floor.noise, 0, 1 / floor.noise)
    weights[bins // 2 - 2 : bins // 2 + 3] = 0  # the DC spike
    thresholds = [
        [exceeded(chance, rows * FINE_FRAMES / GROUP)] for rows, chance in _FALSE_HINTS.items()
    ]
    cells = passing_cells(fine, np.tile(weights, GROUP).astype(np.float32), np.array(thresholds))
    if not len(cells):
        return []
    first, column, rows = cells[:, 1:4].astype(int).T
    starts = first * FINE_FRAMES * bins
    stops = (first + rows) * FINE_FRAMES * bins
    offsets = column % bins / bins - 0.5
    # A line that is there in every quarter of the block need not be fitted to be found endless.
    quarters = [part[:, column].mean(axis=0) for part in np.array_split(fine, min(4, len(fine)))]
    is_free = np.min(quarters, axis=0) * weights[column % bins] < (2 + cells[:, 0]) / 3
    for signal in signals:
        apart = abs((offsets - signal.offset + 0.5) % 1 - 0.5)
        is_near = apart < signal.bandwidth / 2 + 2 / bins
        is_free &= ~(is_near & (starts < signal.stop) & (stops > signal.start))
    hints = []
    for index in np.flatnonzero(is_free)[: 8 * _MOST_HINTS]:
        # Splatter and clicks raise all the parts of a bin alike.
        parts = fine[first[index] :][: rows[index], column[index] % bins :: bins].mean(axis=0)
        if parts.max() > 0.6 * cells[index, 5] * np.median(parts):
            hints.append(_Hint(int(starts[index]), int(stops[index]), float(offsets[index])))
    return hints


def _fitted(hint: _Hint, survey: Survey) -> Signal | None:
    bins, count = survey.bins, len(survey.samples)
    step = bins // _SAMPLES_A_FRAME
    start, stop, offset = hint.start, hint.stop, hint.offset
    # Most hints are noise, which their own samples show. Then the run may treble each time.
    for growth in range(_ROUNDS):
        margin = stop - start if growth else 0
        first, last = max(0, start - margin), min(count, stop + margin)
        near = survey.samples_of(first, last)
        tuned = tune(near, offset, 2 / bins, transition=2 / bins, decimation=step)
        run = slice((start - first) // step, -((first - stop) // step))
        reach = (0.1 if growth else 1) / _SAMPLES_A_FRAME
        # A tone that was fitted to part of a carrier soon falls out of step with the rest.
        spans = {(a, b) for a in (0, run.start) for b in (run.stop, len(tuned))}
        tones = (_Tone.of(tuned, slice(*span), reach) for span in sorted(spans))
        tone = max(tones, key=lambda tone: tone.clearance)
        if tone.clearance < _LIKELY:
            return None
        tone = _Tone.of(tuned, tone.run(tuned), reach)
        run = tone.run(tuned)
        start = first + run.start * step
        stop = min(first + run.stop * step, count)
        offset += tone.frequency / step
        slack = (stop - start) // 2
        if growth and max(0, start - slack) >= first and min(count, stop + slack) <= last:
            break
    power = abs(tone.amplitude) ** 2
    if tone.clearance < _SURE or survey.snr(power, offset, _PLAIN_BINS / bins) > 0:
        return None
    offset = math.remainder(offset, 1)
    width = _CUT_CYCLES / (stop - start)
    cutout = cut_out(
        survey.samples_of(start, stop), offset, width, survey.snr(power, offset, width)
    )
    bandwidth = carrier_bandwidth(stop - start, survey)
    return Signal(start, stop, offset, bandwidth, survey.snr(power, offset, bandwidth), cutout)


@dataclass(frozen=True)
class _Tone:
    """Its `frequency` and `amplitude` are at sample `middle`, and `drift` is a sample.

    `clearance` is its energy over that of a tone fitted to the noise beside it.
    """

    middle: float
    frequency: float
    drift: float
    amplitude: complex
    clearance: float

    @classmethod
    def of(cls, samples: np.ndarray, run: slice, reach: float) -> "_Tone":
        """The strongest in a run of the samples, within `reach` of zero."""
        part = samples[run]
        times = np.arange(len(part)) - (len(part) - 1) / 2
        drifts = _DRIFTS / len(part) ** 2
        straightened = part * phasor(-np.outer(drifts, times**2 / 2))
        size = scipy.fft.next_fast_len(4 * len(part))
        powers = squared(scipy.fft.fft(straightened, size))
        frequencies = scipy.fft.fftfreq(size)
        merits = powers * (abs(frequencies) <= reach) * np.where(drifts, _DRIFT_DOUBT, 1)[:, None]
        row, peak = divmod(int(np.argmax(merits)), size)
        around = min(4 * _NEIGHBOURS, size // 4)
        noise = np.median(band_of(powers[row], peak - around, peak + around)) / math.log(2)
        amplitude = np.mean(straightened[row] * phasor(-frequencies[peak] * times))
        clearance = powers[row, peak] / noise if noise else 0
        middle = run.start + (len(part) - 1) / 2
        return cls(middle, frequencies[peak], drifts[row], complex(amplitude), float(clearance))

    def run(self, samples: np.ndarray) -> slice:
        """The run of samples that is likeliest to hold it, where the rest hold only noise."""
        times = np.arange(len(samples)) - self.middle
        cycles = self.frequency * times + self.drift * times**2 / 2
        tone = self.amplitude * phasor(cycles)
        evidence = (samples * tone.conj()).real - abs(self.amplitude) ** 2 / 2
        sums = np.concatenate([[0], np.cumsum(evidence)])
        stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
        start = int(np.argmin(sums[: stop + 1]))
        return slice(start, stop) if stop - start > _SAMPLES_A_FRAME else slice(0, len(samples))
