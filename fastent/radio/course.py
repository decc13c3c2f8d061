"""A signal along time: where it starts and stops, and which stretch shows it best."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from fastent.radio.patches import Patch, band_of
from fastent.radio.rows import squared
from fastent.radio.spectrogram import frequency_of
from fastent.radio.survey import Survey
from fastent.radio.tuning import reach, tune

_LONGEST_STRETCH = 2**20
# Above this level, a burst's splatter may hide others anywhere in the band.
_SPLATTERING = 300
_EDGE_FRAMES = 3  # how far from a patch's end the signal's is looked for


@dataclass(frozen=True)
class Course:
    """A patch along time: its first and last samples, and two values for each of its frames.

    `merits` say how well a frame shows the modulation, and are negative where it is hidden.
    """

    patch: Patch
    bins: int
    start: int
    stop: int
    energies: np.ndarray
    merits: np.ndarray

    @classmethod
    def of(cls, patch: Patch, others: Sequence[Patch], survey: Survey) -> "Course":
        cells = band_of(survey.spectrogram.power[patch.start : patch.stop], patch.low, patch.high)
        noise = band_of(survey.floor.noise, patch.low, patch.high).sum()
        energies = cells.sum(axis=1, dtype=float) - noise
        # A lead-in has the most energy and the least to tell, so the later middle is preferred.
        merits = np.maximum(ndimage.maximum_filter1d(energies, 9), 0.1 * patch.power) ** 0.25
        merits *= 1 - 0.3 * abs(np.linspace(0, 1, patch.frames) - 0.55)
        is_hidden = _hidden(patch, others, survey)
        if is_hidden.mean() < (0.95 if patch.kind == "steady" else 0.5):
            merits[is_hidden] = -merits.sum()
        return cls(patch, survey.bins, *_edges(patch, survey), energies, merits)

    def best_stretch(self, samples: int) -> tuple[int, int]:
        """The first sample, and the one after the last, of the best run of about this length."""
        hidden = np.concatenate([[-1], np.flatnonzero(self.merits < 0), [len(self.merits)]])
        wanted = math.ceil(min(samples, _LONGEST_STRETCH) / self.bins)
        length = min(wanted, int(np.diff(hidden).max()) - 1)
        sums = np.concatenate([[0], np.cumsum(self.merits)])
        first = self.patch.start + int(np.argmax(sums[length:] - sums[:-length]))
        start = max(self.start, first * self.bins) if first > self.patch.start else self.start
        stop = min(self.stop, (first + length) * self.bins)
        return start, self.stop if first + length == self.patch.stop else stop

    def prominence(self, first: int, last: int) -> float:
        """The mean power of these samples over that of the whole signal, where it is not hidden."""
        if last - first >= self.stop - self.start:
            return 1.0
        frames = slice(
            max(0, first // self.bins - self.patch.start), -(-last // self.bins) - self.patch.start
        )
        least = 1e-3 * self.patch.power
        return float(
            max(self.energies[frames].mean(), least)
            / max(self.energies[self.merits >= 0].mean(), least)
        )


def _hidden(patch: Patch, others: Sequence[Patch], survey: Survey) -> np.ndarray:
    """Which of a patch's frames a stronger burst may drown."""
    is_hidden = np.zeros(survey.frames, bool)
    for other in others:
        if other.kind == "steady" or other.power < patch.power:
            continue
        is_near = abs(math.remainder(other.centre - patch.centre, survey.bins)) < 4 * other.width
        is_loud = (
            other.power > _SPLATTERING * band_of(survey.floor.noise, other.low, other.high).sum()
        )
        is_far_stronger = other.power > 10 * patch.power
        if (
            (is_near or is_far_stronger)
            if patch.kind == "steady"
            else (is_loud and is_far_stronger)
        ):
            is_hidden[max(0, other.start - 1) : other.stop + 1] = True
    return is_hidden[patch.start : patch.stop]


def _edges(patch: Patch, survey: Survey) -> tuple[int, int]:
    """The first sample of a signal and the one after its last, where its envelope changes."""
    bins, count = survey.bins, len(survey.samples)
    centre = frequency_of(patch.centre, bins)
    width = min((patch.width + 2) / bins, 1)
    step = max(1, int(0.5 / width))
    densities = survey.floor.noise if patch.kind == "steady" else survey.floor.background
    noise = float(band_of(densities, patch.low, patch.high).mean()) * min(2 * width, 1)
    level = 1 + patch.power / bins / noise
    threshold = noise * max(math.log(level) * level / max(level - 1, 1e-9), level / 8)
    margin = -(-reach(width, width) // step) * step

    def excess(first: int, last: int) -> np.ndarray:
        before = min(margin, first // step * step)
        near = survey.samples_of(first - before, last + margin)
        tuned = tune(near, centre, width, transition=width, decimation=step)
        return squared(tuned[before // step :][: -(-(last - first) // step)]) - threshold

    inward = min(_EDGE_FRAMES * bins, patch.frames * bins * 3 // 4 + bins // 4)
    start, stop = patch.start * bins, patch.stop * bins
    if patch.start > 0 or patch.kind != "steady":
        first = max(0, start - _EDGE_FRAMES * bins)
        sums = np.cumsum(excess(first, start + inward)[::-1])[::-1]
        start = first + int(np.argmax(sums)) * step
    if patch.stop < survey.frames or patch.kind != "steady":
        first = stop - inward
        sums = np.cumsum(excess(first, min(count, stop + _EDGE_FRAMES * bins)))
        stop = first + (int(np.argmax(sums)) + 1) * step
    else:
        stop = count
    # The filter fades what touches an end.
    start = 0 if start <= margin // 2 else start
    stop = count if stop >= count - margin // 2 else stop
    return (start, stop) if start < stop else (patch.start * bins, patch.stop * bins)
