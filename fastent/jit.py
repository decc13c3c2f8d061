"""Entropies of one frame, to call inside your own Numba code.

Each takes a one-dimensional real array of any dtype and layout, and returns the float that the
public function of its name does, on one thread and without a warning. A bad parameter or a frame
that is too short raises ValueError.

Examples
--------
>>> import numba, numpy as np
>>> from fastent.jit import sample_entropy
>>> @numba.njit
... def change(x):
...     return sample_entropy(x[x.size // 2 :]) - sample_entropy(x[: x.size // 2])
>>> round(change(np.r_[np.zeros(300), np.random.RandomState(0).randn(300)]), 6)
2.318458
"""

import math

import numpy as np

from fastent.kernels.spectral import singular, spectra
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.entropies import shannon
from fastent.kernels.support.levels import COLUMNS, SD, measure_levels, sd_times, standardize
from fastent.kernels.support.sorting import sort
from fastent.kernels.symbolic import patterns
from fastent.kernels.templates import boxes, fuzzy, fuzzy_line, fuzzy_series, matches

__all__ = [
    "approximate_entropy",
    "dispersion_entropy",
    "fuzzy_entropy",
    "permutation_entropy",
    "sample_entropy",
    "slope_entropy",
    "spectral_entropy",
    "svd_entropy",
]


@helper()
def _as_batch(x: np.ndarray, shortest: int, valid: bool) -> tuple[np.ndarray, np.ndarray]:
    """One row of float64, and its levels."""
    if not valid:
        raise ValueError("a parameter is out of range")
    if x.ndim != 1 or x.size < shortest:
        raise ValueError("the frame must be one-dimensional and long enough for these parameters")
    frames, levels = np.empty((1, x.size), np.float64), np.empty((1, COLUMNS), np.float64)
    for i in range(x.size):
        frames[0, i] = x[i]
    measure_levels(frames, 1, levels, None)
    return frames, levels


@helper()
def _count(x: np.ndarray, m: int, delay: int, tolerance: float) -> np.ndarray:
    if x.size <= matches.UNSORTED_UP_TO:
        return matches.count_matches(x, x, m, delay, tolerance, True)
    if x.size < boxes.SHORTEST:
        return matches.count_matches(x, x, m, delay, tolerance, None)
    (ordered, order), reach = sort(x), matches.new_reach(x.size, m * delay)
    ranks, counts = np.empty((max(m, 2), x.size), np.int32), np.empty((2, x.size), np.int32)
    matches.fill_reach(reach, ordered, order, ordered, tolerance, 0, x.size)
    boxes.gather_ranks(ranks, reach, order, m, delay, (0, x.size))
    boxes.count_boxes(counts, ranks, reach, order, m, delay)
    return counts


@helper()
def _matching(x: np.ndarray, m: int, delay: int, r: float, tolerance: float, column: int) -> float:
    frames, levels = _as_batch(
        x, m * delay + 2, m > 0 and delay > 0 and r >= 0 and not tolerance < 0
    )
    if not levels[0, SD] > 0:
        return levels[0, SD]
    radius = sd_times(levels, float(r))[0] if math.isnan(tolerance) else tolerance
    tail, out = _count(frames[0, x.size - m * delay :], m, delay, radius), np.empty(4, np.float64)
    counts = _count(frames[0], m, delay, radius)
    matches.summarize_whole(counts, tail, m, delay, out)
    return out[column]


@kernel()
def sample_entropy(
    x: np.ndarray, m: int = 2, delay: int = 1, r: float = 0.2, tolerance: float = np.nan
) -> float:
    """`tolerance`, unless it is NaN, replaces `r`."""
    return _matching(x, m, delay, r, float(tolerance), matches.SAMPLE)


@kernel()
def approximate_entropy(
    x: np.ndarray, m: int = 2, delay: int = 1, r: float = 0.2, tolerance: float = np.nan
) -> float:
    """`tolerance`, unless it is NaN, replaces `r`."""
    return _matching(x, m, delay, r, float(tolerance), matches.APPROXIMATE)


@kernel()
def fuzzy_entropy(
    x: np.ndarray, m: int = 2, delay: int = 1, power: float = 2.0, r: float = 0.2
) -> float:
    frames, levels = _as_batch(x, m * delay + 2, m > 0 and delay > 0 and power > 0 and r > 0)
    if not levels[0, SD] > 0:
        return levels[0, SD]
    frames, steepness = standardize(frames, levels), np.full(1, 1 / (r * LN2))
    counts = np.full(1, x.size - m * delay)
    sums = fuzzy_line.new_sums(frames, counts, m, delay, float(power), steepness)
    fuzzy_series.fill_sums(frames, counts, m, delay, float(power), steepness, sums)
    fuzzy.fill_sums(frames, counts, None, counts, m, delay, float(power), steepness, sums)
    return fuzzy.entropy_of(sums)[0]


@kernel()
def slope_entropy(x: np.ndarray, m: int = 2, low: float = 5.0, high: float = 45.0) -> float:
    """`low` and `high` are the two angles."""
    frames, levels = _as_batch(x, m, m > 1 and 0 <= low < high <= 90)
    if not levels[0, SD] > 0:
        return levels[0, SD]
    slopes = patterns.slopes_of(np.array([float(low), float(high)]))
    return patterns.slope_entropies(frames, levels, slopes, m, 1, True)[0]


@kernel()
def permutation_entropy(
    x: np.ndarray, order: int = 3, delay: int = 1, weighted: bool = False
) -> float:
    frames, levels = _as_batch(x, (order - 1) * delay + 1, order > 1 and delay > 0)
    if not levels[0, SD] > 0:
        return levels[0, SD]
    return patterns.permutation_entropies(frames, levels, 0.0, order, delay, weighted)[0]


@kernel()
def dispersion_entropy(x: np.ndarray, m: int = 2, delay: int = 1, classes: int = 3) -> float:
    frames, levels = _as_batch(x, (m - 1) * delay + 1, m > 0 and delay > 0 and classes > 1)
    if not levels[0, SD] > 0:
        return levels[0, SD]
    edges = patterns.class_edges(classes)
    return LN2 * patterns.dispersion_entropies(frames, levels, edges, m, delay)[0]


@kernel()
def spectral_entropy(x: np.ndarray) -> float:
    frames, levels = _as_batch(x, 2, True)
    if not levels[0, SD] > 0:
        return np.nan
    spectrum = spectra.standardized_spectra(frames, levels)
    return shannon(spectra.periodograms(spectrum, x.size, True)[0])


@kernel()
def svd_entropy(x: np.ndarray, m: int = 16, delay: int = 1) -> float:
    frames, levels = _as_batch(x, (m - 1) * delay + 2, m > 0 and delay > 0)
    if not levels[0, SD] > 0:
        return np.nan
    frames = standardize(frames, levels)
    values = singular.singular_values(frames, m, delay)[0]
    if math.isnan(values[0]):
        triangle = np.zeros((m, m), np.float64)
        singular.add_templates(triangle, frames[0], delay)
        singular.fill_from_triangle(triangle, values)
    return shannon(values)
