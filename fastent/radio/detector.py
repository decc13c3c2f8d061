"""The detector: where in time and frequency a spectrogram holds more than noise.

Cells of many shapes are tested, so that a short wide burst and a long narrow one are found alike.
The strongest is grown, in time and frequency by turns, into a patch. The patch and its splatter
are then taken out of the spectrogram, and the next strongest is grown. Splatter therefore neither
joins two signals nor counts as one.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from fastent.kernels.radio import search
from fastent.radio.floor import FALSE_ALARM, Floor, broadband_gain
from fastent.radio.growth import (
    BAND_DEPTH,
    TIME_DEPTH,
    grow,
    lobe,
    mean_spectrum,
    on_frames,
    skirts,
    take_out,
)
from fastent.radio.patches import Kind, Patch, Patience, band_of, runs_of
from fastent.radio.spectrogram import Spectrogram, exceeded, looks

_CELL_FRAMES, _CELL_BINS = (1, 4, 16, 64, 256), (1, 4, 16, 64)
# No mean counts below this level, however sure it is: the floor is not known so well. A single
# bin has its neighbours to show that the floor has not moved.
_LEAST_LEVEL, _LEAST_LINE_LEVEL = 1.6, 1.35
_ROUNDS = 3
_GAIN_MARGIN, _TOWERING = 1.2, 40
# Steady signals are apart if the level between them falls to less than this share of the lower.
_VALLEY = 1 / 6
_TINY = 1e-300


def find_patches(spectrogram: Spectrogram, floor: Floor, patience: Patience) -> list[Patch]:
    """Steady patches, then bursts from the strongest down, then broadband patches."""
    found: list[Patch] = []

    def add(
        kind: Kind, first: int, band: tuple[int, int], active: np.ndarray, powers: np.ndarray
    ) -> None:
        for start, stop in runs_of(active, patience(band[1] - band[0])):
            on = active[start:stop]
            power = max(float(powers[start:stop][on].mean()), _TINY)
            found.append(Patch(first + start, first + stop, *band, on, power, kind))

    for band in _steady_bands(floor):
        noise = band_of(floor.noise, *band).sum()
        profile = band_of(spectrogram.power, *band).sum(axis=1) / noise
        level = float(band_of(floor.background, *band).sum() / noise)
        active = _steady_frames(profile, level, band[1] - band[0])
        # Bursts that cross it are no part of its power.
        add("steady", 0, band, active, np.full(len(active), (level - 1) * noise))
    gain = broadband_gain(spectrogram, floor)
    for burst in _bursts(spectrogram, floor, gain, patience):
        add("burst", *burst)
    add("broadband", 0, (0, spectrogram.bins), gain > _LEAST_LEVEL, (gain - 1) * floor.noise.sum())
    return found


def _bursts(
    spectrogram: Spectrogram, floor: Floor, gain: np.ndarray, patience: Patience
) -> Iterator[tuple[int, tuple[int, int], np.ndarray, np.ndarray]]:
    """Each one's first frame and band; and for each frame, whether it is on, and its power."""
    weights = 1 / floor.background
    is_raised = gain > 1
    if not (is_raised.any() or len(_best_cells(spectrogram.power, weights, floor))):
        return  # as in most of a long capture
    levels = spectrogram.power * weights
    raised = levels[is_raised]
    gains = gain[is_raised, None]
    # What towers over the gain may well be its cause, and keeps its level.
    levels[is_raised] = np.where(
        raised > _TOWERING * gains, raised, raised / (_GAIN_MARGIN * gains)
    )
    is_covered = floor.background > 2 * floor.noise
    for seed in _seeds(levels, floor):
        first, low, high, active = grow(levels, seed, patience, is_covered)
        take_out(levels, first, low, high, active)
        frames = slice(first, first + len(active))
        band = _trimmed(spectrogram.power[frames], floor, low, high, active)
        under = band_of(floor.background, *band).sum() * gain[frames]
        powers = band_of(spectrogram.power[frames], *band).sum(axis=1) - under
        # A receiver settles after a strong burst, and that tail is no part of it.
        least = 4 * TIME_DEPTH * np.quantile(powers[active], 0.75)
        yield first, band, active & ((powers > least) | (least < under)), powers


def _trimmed(
    power: np.ndarray, floor: Floor, low: int, high: int, active: np.ndarray
) -> tuple[int, int]:
    """The band without its skirts, which a burst keeps if it was found under another's splatter."""
    levels = mean_spectrum(band_of(power, low, high), 0, active) / band_of(
        floor.background, low, high
    )
    kept = np.flatnonzero(levels >= BAND_DEPTH / 3 * levels.max())
    return low + int(kept[0]), low + int(kept[-1]) + 1


@functools.cache
def _thresholds() -> np.ndarray:
    """For cells of 4**i frames by 4**j bins, so that noise passes each shape as often."""
    sure = [
        [exceeded(FALSE_ALARM * frames * bins / 4, looks(frames, bins)) for bins in _CELL_BINS]
        for frames in _CELL_FRAMES
    ]
    return np.maximum(
        sure, [_LEAST_LEVEL if bins > 1 else _LEAST_LINE_LEVEL for bins in _CELL_BINS]
    )


def _best_cells(cells: np.ndarray, weights: np.ndarray, floor: Floor) -> np.ndarray:
    return passing_cells(cells, weights, _thresholds() * (1 + 1.5 / math.sqrt(floor.frames)))


def passing_cells(cells: np.ndarray, weights: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Rows as `search.mark_seeds` gives them, the strongest first."""
    tiles = [-(-side // search.TILE) for side in cells.shape]
    best = np.zeros((*tiles, 6), np.float32)
    search.mark_seeds(cells, weights, thresholds, best)
    seeds = best[best[..., 0] > 0]
    return seeds[np.argsort(-seeds[:, 0], kind="stable")]


def _seeds(levels: np.ndarray, floor: Floor) -> Iterator[tuple[int, int, int, int]]:
    """The first frame, first bin, frames and bins of cells that noise does not explain.

    The strongest come first. Each is checked against `levels` as the caller has left them.
    """
    for _ in range(_ROUNDS):
        seeds = _best_cells(levels, np.ones(levels.shape[1], np.float32), floor)
        if not len(seeds):
            return
        index = -1
        while (index := search.next_seed(levels, seeds, index + 1)) < len(seeds):
            frame, low, frames, bins = seeds[index, 1:5].astype(int).tolist()
            yield frame, low, frames, bins
            cell = levels[frame : frame + frames, low : low + bins]
            np.minimum(cell, 1, out=cell)


def _steady_bands(floor: Floor) -> Iterator[tuple[int, int]]:
    spectrum = floor.background / floor.noise
    while spectrum.max() > floor.steady_level:
        low = int(np.argmax(spectrum))
        band = low, low + 1
        for _ in range(3):
            band = lobe(spectrum, *band, floor.frames)
        band = _up_to_valleys(spectrum, low, *band)
        yield band
        spectrum /= 1 + 2 * skirts(spectrum, *band)
        spectrum[np.r_[low, np.arange(*band) % len(spectrum)]] = 1


def _up_to_valleys(spectrum: np.ndarray, peak: int, low: int, high: int) -> tuple[int, int]:
    """The part of a band around its peak, without the neighbouring channels."""
    levels = band_of(spectrum, low, high)
    behind = np.maximum.accumulate(levels)
    ahead = np.maximum.accumulate(levels[::-1])[::-1]
    is_valley = levels < _VALLEY * np.minimum(behind, ahead)
    is_valley &= levels <= ndimage.minimum_filter1d(levels, 3)
    valleys = low + np.flatnonzero(is_valley)
    peak = low + (peak - low) % len(spectrum)
    return int(max([low, *valleys[valleys < peak] + 1])), int(min([high, *valleys[valleys > peak]]))


def _steady_frames(profile: np.ndarray, level: float, width: int) -> np.ndarray:
    """Where a steady signal is on. It may be off for a few frames, and be background still."""
    # Outside the spectrogram it is taken to be on.
    padded = np.pad(profile, 1, constant_values=1e6 * level)
    return on_frames(padded, 0, level, 0, width, len(padded))[1][1:-1]
