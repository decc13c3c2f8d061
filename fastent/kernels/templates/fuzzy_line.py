"""The similarity sum of `fuzzy` for templates of length 2, which are points on a line.

At power 1, the sum over the points below one follows from that of the point before it. At power
2, the Gaussian is a Fourier series, and a cosine's sum over all pairs is the squared magnitude of
a sum over the points. The series is also that of `fuzzy_series`.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2, cos_sin, exp2
from fastent.kernels.support.lanes import (
    WIDTH,
    fma,
    keep_first,
    load,
    new_floats,
    splat,
    store,
    total,
)
from fastent.kernels.support.sorting import sort
from fastent.kernels.templates.fuzzy import centred_templates


@helper(inline=True)
def cutoff(power: float, steepness: float) -> float:
    """Similarities and series terms below exp(-cutoff) are dropped.

    Standardised templates have a mean similarity of 0.3 / steepness or more at power 2, so the
    cutoff follows that. At power 1 there is no series, and a far cutoff costs nothing.
    """
    return 28 + math.log(max(steepness / 20, 1.0)) if power == 2 else 60.0


@kernel()
def log_if_accurate(similarity: float, count: int, power: float, steepness: float) -> float:
    """The error is at most about exp(-cutoff) a pair. NaN unless the sum is far above that."""
    error = math.exp(-cutoff(power, steepness)) * count * count / 2
    return math.log2(similarity) if similarity > 1.5e9 * error else np.nan


@helper()
def series_of(points: np.ndarray, power: float, steepness: float) -> tuple[float, float, float]:
    """The middle of `points`; the period and the number of terms of a series that spans them."""
    low = high = points[0]
    for point in points:
        low, high = min(low, point), max(high, point)
    least = cutoff(power, steepness)
    reach = math.sqrt(least / (steepness * LN2))
    period = high - low + reach
    return (low + high) / 2, period, period / reach * least / math.pi + 1


@helper(inline=True)
def series_weight(term: int, period: float, steepness: float) -> float:
    """The factor of cos(2π * term * distance / period)."""
    width = math.pi / (steepness * LN2 * period * period)
    return (2 if term else 1) * math.sqrt(width) * exp2(-math.pi / LN2 * width * term * term)


@helper()
def _gaussian_sum(padded: np.ndarray, count: int, steepness: float) -> float:
    middle, period, terms = series_of(padded[:count], 2.0, steepness)
    if not terms < count:  # comparing all pairs is less work
        return np.nan
    waves = new_floats(4 * (count + WIDTH))
    for i in range(0, count, WIDTH):
        cosine, sine = cos_sin((load(padded, i) - middle) / period)
        store(waves, 4 * i, cosine)
        store(waves, 4 * i + WIDTH, sine)
        store(waves, 4 * i + 2 * WIDTH, keep_first(1.0, count - i))
        store(waves, 4 * i + 3 * WIDTH, 0.0)
    result = 0.0
    for term in range(int(terms)):
        reals, imags = splat(0.0), splat(0.0)
        for at in range(0, 4 * count, 4 * WIDTH):
            cosine, sine = load(waves, at), load(waves, at + WIDTH)
            real, imag = load(waves, at + 2 * WIDTH), load(waves, at + 3 * WIDTH)
            reals, imags = reals + real, imags + imag
            store(waves, at + 2 * WIDTH, real * cosine - imag * sine)
            store(waves, at + 3 * WIDTH, fma(real, sine, imag * cosine))
        pairs = (total(reals) ** 2 + total(imags) ** 2 - count) / 2
        result += series_weight(term, period, steepness) * pairs
    return result


@helper()
def _exponential_sum(points: np.ndarray, steepness: float) -> float:
    ordered, result, below = sort(points)[0], 0.0, 0.0
    for i in range(points.size - 1):
        below = (below + 1) * exp2((ordered[i] - ordered[i + 1]) * steepness)
        result += below
    return result


@kernel()
def new_sums(
    frames: np.ndarray, counts: np.ndarray, m: int, delay: int, power: float, steepness: np.ndarray
) -> np.ndarray:
    """Each frame's log sums at lengths m and m + 1: that of length 2 where it can, else NaN."""
    out = np.empty((frames.shape[0], 2), np.float64)
    for row in range(frames.shape[0]):
        count = counts[row]
        out[row, 0] = out[row, 1] = np.nan
        if m <= 2 and (power == 1 or power == 2):
            points = centred_templates(frames[row], 2, delay, count)[0]
            if power == 1:
                similarity = _exponential_sum(points[:count], steepness[row])
            else:
                similarity = _gaussian_sum(points, count, steepness[row])
            out[row, 2 - m] = log_if_accurate(similarity, count, power, steepness[row])
    return out
