"""Sums of fuzzy similarities 2**(-steepness * distance**power) over all pairs of templates.

Sums are returned as binary logarithms, so that they can be smaller than any float.
"""

import math

import numpy as np

from fastent.kernels.compile import helper, kernel
from fastent.kernels.elementary import exp2, log2
from fastent.kernels.lanes import WIDTH, Lanes, keep_first, load, splat, store, total

# Templates compared with all others before moving on, so that they stay in the fastest cache.
_TILE = 1024
# Below this, terms that `exp2` cut off could show in a sum.
_UNDERFLOW = 2.0**-900


@kernel()
def centred_templates(x: np.ndarray, length: int, delay: int, count: int) -> np.ndarray:
    """The first `count` templates, each minus its mean, as columns; WIDTH spare columns follow.

    Up to length 2, the first coordinate says it all and is the only one.
    """
    out = np.empty((length if length > 2 else 1, count + WIDTH), np.float64)
    last = out[out.shape[0] - 1]
    for i in range(count):
        last[i] = 0.0
    for k in range(length):
        lag = np.uint64(k * delay)
        for i in range(count):
            last[i] += x[np.uint64(i) + lag] - x[i]
    for k in range(out.shape[0]):
        lag = np.uint64(k * delay)
        for i in range(count):
            out[k, i] = (x[np.uint64(i) + lag] - x[i]) - last[i] / length
        for i in range(count, count + WIDTH):
            out[k, i] = 0.0
    return out


@helper(inline=True)
def _exponents(
    rows: np.ndarray, i: int, columns: np.ndarray, j: int, size: int, power: float
) -> Lanes:
    """distance**power of template i from templates j, j + 1, ..., which have `size` coordinates."""
    at = np.uint64(i)
    distance = abs(load(columns, j) - rows[0, at])
    for k in range(1, size):
        distance = max(distance, abs(load(columns, k * columns.shape[1] + j) - rows[k, at]))
    if power == 1:
        return distance
    if power == 2:
        return distance * distance
    # exp2 and log2 stop at 2**-1000, but equal templates must stay at zero.
    return exp2(min(log2(distance) * power, 1000.0)) * min(distance * 2.0**1000, 1.0)


@helper(inline=True)
def _sum_rows(
    rows: np.ndarray,
    columns: np.ndarray,
    span: tuple[int, int],
    size: int,
    power: float,
    steepness: float,
    shift: float,
) -> float:
    count, same, result = columns.shape[1] - WIDTH, rows is columns, 0.0
    for tile in range(0, min(count, span[1]) if same else count, _TILE):
        sums = splat(0.0)
        for i in range(max(span[0], tile) if same else span[0], span[1]):
            stop, j = min(tile + _TILE, i if same else count), tile
            while j + WIDTH < stop:
                sums += exp2((shift - _exponents(rows, i, columns, j, size, power)) * steepness)
                j += WIDTH
            terms = exp2((shift - _exponents(rows, i, columns, j, size, power)) * steepness)
            sums += keep_first(terms, stop - j)
        result += total(sums)
    return result


@helper()
def _smallest_exponent(
    rows: np.ndarray, columns: np.ndarray, span: tuple[int, int], power: float
) -> float:
    smallest, lanes = np.inf, np.empty(WIDTH, np.float64)
    for i in range(span[0], span[1]):
        stop = i if rows is columns else columns.shape[1] - WIDTH
        for j in range(0, stop, WIDTH):
            store(lanes, 0, _exponents(rows, i, columns, j, rows.shape[0], power))
            for lane in range(min(WIDTH, stop - j)):
                smallest = min(smallest, lanes[lane])
    return smallest


@kernel()
def log_similarity(
    rows: np.ndarray, columns: np.ndarray, span: tuple[int, int], power: float, steepness: float
) -> float:
    """Of the templates `rows[:, span]` with all `columns`, or the earlier if those are `rows`."""
    size, shift = rows.shape[0], 0.0
    while True:
        # Spelled-out constants give the usual cases loops of their own.
        if power == 2 and size == 1:
            result = _sum_rows(rows, columns, span, np.int64(1), 2.0, steepness, shift)
        elif power == 2 and size == 3:
            result = _sum_rows(rows, columns, span, np.int64(3), 2.0, steepness, shift)
        elif power == 2:
            result = _sum_rows(rows, columns, span, size, 2.0, steepness, shift)
        elif power == 1:
            result = _sum_rows(rows, columns, span, size, 1.0, steepness, shift)
        else:
            result = _sum_rows(rows, columns, span, size, power, steepness, shift)
        if result > _UNDERFLOW or shift > 0:
            return math.log2(result) - shift * steepness
        shift = _smallest_exponent(rows, columns, span, power)
        if not 0 < shift < np.inf:
            return -np.inf


@kernel()
def fill_sums(
    frames: np.ndarray,
    split: int,
    m: int,
    delay: int,
    power: float,
    steepness: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill those of each frame's log sums at lengths m and m + 1 that are still NaN.

    Given a `split`, they compare the frame's parts on either side of it.
    """
    count = frames.shape[1] - split - m * delay
    for row in range(frames.shape[0]):
        for k in range(2):
            if m + k == 1:  # templates of one sample are all alike
                pairs = count * (split - delay) if split else count * (count - 1) // 2
                out[row, k] = math.log2(pairs)
            elif math.isnan(out[row, k]):
                rows = columns = centred_templates(frames[row, split:], m + k, delay, count)
                if split:
                    columns = centred_templates(frames[row], m + k, delay, split - m * delay)
                span = np.int64(0), count
                out[row, k] = log_similarity(rows, columns, span, power, steepness[row])
