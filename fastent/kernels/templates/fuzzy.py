"""Sums of fuzzy similarities 2**(-steepness * distance**power) over all pairs of templates.

Sums are returned as binary logarithms, so that they can be smaller than any float.

One pass serves both lengths. The extra sample only shifts a template's mean, so the largest and
least difference between two templates of length m also give their distance at length m + 1.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2, exp2, log2, rough_exp2
from fastent.kernels.support.lanes import (
    WIDTH,
    Lanes,
    fma,
    keep_first,
    largest,
    load,
    load_each,
    new_floats,
    splat,
    total,
)
from fastent.kernels.support.levels import NOISE

# Coordinates compared with all others before moving on, so that they stay in the fastest cache.
_TILE = 3072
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


@kernel()
def paired_templates(x: np.ndarray, m: int, delay: int, both: bool) -> np.ndarray:
    """As `centred_templates` at length m; one more row has their last coordinate at m + 1.

    Unless `both` lengths are wanted, all rows are those of m + 1. At least WIDTH spare columns
    follow.
    """
    count = x.size - m * delay
    padded, last = (count // WIDTH + 2) * WIDTH, np.uint64(m * delay)
    out = new_floats((m + 1) * padded).reshape(m + 1, padded)
    for i in range(padded):
        out[m, i] = 0.0
    for k in range(m):
        lag = np.uint64(k * delay)
        for i in range(count):
            out[m, i] += x[np.uint64(i) + lag] - x[i]
    for k in range(m):
        lag = np.uint64(k * delay)
        for i in range(count):
            out[k, i] = (x[np.uint64(i) + lag] - x[i]) - out[m, i] / m
        for i in range(count, padded):
            out[k, i] = 0.0
    for i in range(count):
        out[m, i] = ((x[np.uint64(i) + last] - x[i]) * m - out[m, i]) / (m + 1)
    for k in range(0 if both else m):
        for i in range(count):
            out[k, i] -= out[m, i] / m
    return out


@helper(inline=True)
def _both_lengths(high: Lanes, low: Lanes, last: Lanes, share: float) -> tuple[Lanes, Lanes]:
    """The distances, from the extreme differences at length m and the last one at m + 1."""
    shifted = max(fma(last, -share, high), fma(last, share, -low))
    return max(high, -low), max(shifted, abs(last))


@helper(inline=True)
def _differences(others: Lanes, rows: np.ndarray, at: int) -> tuple:
    """Of one coordinate, from four templates in turn."""
    a, b, c, d = (
        load_each(rows, at),
        load_each(rows, at + 1),
        load_each(rows, at + 2),
        load_each(rows, at + 3),
    )
    return others - a, others - b, others - c, others - d


@helper(inline=True)
def _distances(
    rows: np.ndarray, i: int, columns: np.ndarray, j: int, share: float, both: bool
) -> tuple:
    """Of four templates from i on, each to those from j on: at length m if `both`, and at m + 1."""
    high = low = _differences(load(columns, j), rows, i)
    last = j + (columns.shape[0] - 1) * columns.shape[1]
    i, j = i + rows.shape[1], j + columns.shape[1]
    if not both:  # half as many running extremes, which then fit the registers of AVX2
        far = abs(high[0]), abs(high[1]), abs(high[2]), abs(high[3])
        while j <= last:
            a, b, c, d = _differences(load(columns, j), rows, i)
            far = max(far[0], abs(a)), max(far[1], abs(b)), max(far[2], abs(c)), max(far[3], abs(d))
            i, j = i + rows.shape[1], j + columns.shape[1]
        return far, far
    while j < last:  # as a range, it would be unrolled, which costs more than it saves
        a, b, c, d = _differences(load(columns, j), rows, i)
        high = max(high[0], a), max(high[1], b), max(high[2], c), max(high[3], d)
        low = min(low[0], a), min(low[1], b), min(low[2], c), min(low[3], d)
        i, j = i + rows.shape[1], j + columns.shape[1]
    a, b, c, d = _differences(load(columns, j), rows, i)
    a, b = _both_lengths(high[0], low[0], a, share), _both_lengths(high[1], low[1], b, share)
    c, d = _both_lengths(high[2], low[2], c, share), _both_lengths(high[3], low[3], d, share)
    return (a[0], b[0], c[0], d[0]), (a[1], b[1], c[1], d[1])


@helper()
def _raised(distance: Lanes, power: float) -> Lanes:
    # A power below 1 would magnify the rounding error between equal templates.
    differ = max(min((distance - NOISE) * 2.0**900, 1.0), 0.0)
    return exp2(min(log2(distance) * power, 1000.0)) * differ


@helper(inline=True)
def _exponents(distances: tuple, power: float) -> tuple:
    a, b, c, d = distances
    if power == 2:
        return a * a, b * b, c * c, d * d
    if power == 1:
        return distances
    return _raised(a, power), _raised(b, power), _raised(c, power), _raised(d, power)


@helper(inline=True)
def _terms(distances: tuple, shape: tuple, counts: tuple, is_whole: bool) -> Lanes:
    """The similarities of the first `counts` lanes of four distances, added up."""
    power, steepness, farthest, shift = shape
    a, b, c, d = _exponents(distances, power)
    if shift:
        a, b = max(a - shift, 0.0), max(b - shift, 0.0)
        c, d = max(c - shift, 0.0), max(d - shift, 0.0)
    a, scale_a = rough_exp2(min(a, farthest), -steepness)
    b, scale_b = rough_exp2(min(b, farthest), -steepness)
    c, scale_c = rough_exp2(min(c, farthest), -steepness)
    d, scale_d = rough_exp2(min(d, farthest), -steepness)
    if not is_whole:
        a, b = keep_first(a, counts[0]), keep_first(b, counts[1])
        c, d = keep_first(c, counts[2]), keep_first(d, counts[3])
    return fma(a, scale_a, fma(b, scale_b, fma(c, scale_c, d * scale_d)))


@helper(inline=True)
def _end(i: int, stop: int, last: int, same: bool) -> int:
    """Where the columns end that pair with template i."""
    return (i if same else last) if i < stop else 0


@helper()
def _sums(
    rows: np.ndarray, columns: np.ndarray, block: tuple, shapes: tuple, both: bool
) -> tuple[float, float]:
    start, stop, first, last = block
    same, share = rows is columns, 1 / (rows.shape[0] - 1)
    short_result = long_result = 0.0
    step = (_TILE // (rows.shape[0] * WIDTH) + 1) * WIDTH
    for tile in range(first, last, step):
        short, long = splat(0.0), splat(0.0)
        for i in range(max(start, tile) if same else start, stop, 4):
            ends = (
                _end(i, stop, last, same),
                _end(i + 1, stop, last, same),
                _end(i + 2, stop, last, same),
                _end(i + 3, stop, last, same),
            )
            whole = min(ends[0], ends[3]) - WIDTH
            for j in range(tile, min(tile + step, i + 3 if same else last), WIDTH):
                counts = ends[0] - j, ends[1] - j, ends[2] - j, ends[3] - j
                shorter, longer = _distances(rows, i, columns, j, share, both)
                long += _terms(longer, shapes[1], counts, j <= whole)
                if both:
                    short += _terms(shorter, shapes[0], counts, j <= whole)
        short_result += total(short)
        long_result += total(long)
    return short_result, long_result


@helper()
def _least_exponents(
    rows: np.ndarray, columns: np.ndarray, block: tuple, power: float, both: bool
) -> tuple[float, float]:
    start, stop, first, last = block
    short, long, share = splat(np.inf), splat(np.inf), 1 / (rows.shape[0] - 1)
    for i in range(start, stop):
        end = i if rows is columns else last
        for j in range(first, end, WIDTH):
            shorter, longer = _distances(rows, i, columns, j, share, both)
            a, b = _exponents(shorter, power)[0], _exponents(longer, power)[0]
            absent = (1.0 - keep_first(1.0, end - j)) * 2.0**1023
            short, long = min(short, a + absent), min(long, b + absent)
    return -largest(-short), -largest(-long)


@kernel()
def log_similarity(
    rows: np.ndarray,
    columns: np.ndarray,
    block: tuple[int, int, int, int],
    power: float,
    steepness: float,
    both: bool,
) -> tuple[float, float]:
    """The log sums at lengths m, if `both`, and m + 1, of two `paired_templates`.

    `block` has the start and stop of the rows, then of the columns. If the two are one array, a
    template pairs only with the earlier ones.
    """
    farthest, short_shift, long_shift = 1000 / steepness, 0.0, 0.0
    for _ in range(2):
        shapes = (power, steepness, farthest, short_shift), (power, steepness, farthest, long_shift)
        short, long = _sums(rows, columns, block, shapes, both)
        if long > _UNDERFLOW and (short > _UNDERFLOW or not both):
            break
        # Factor out the largest terms.
        short_shift, long_shift = _least_exponents(rows, columns, block, power, both)
    return math.log2(short) - short_shift * steepness, math.log2(long) - long_shift * steepness


@kernel()
def fill_sums(
    frames: np.ndarray,
    counts: np.ndarray,
    others: np.ndarray | None,
    other_counts: np.ndarray,
    m: int,
    delay: int,
    power: float,
    steepness: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill those of each frame's log sums at lengths m and m + 1 that are still NaN.

    They compare the first `counts` templates of a frame with each other, or else with the first
    `other_counts` of that of `others`.
    """
    for row in range(frames.shape[0]):
        count, other_count = counts[row], other_counts[row]
        pairs = count * (count - 1) // 2 if others is None else count * other_count
        if m == 1:  # templates of one sample are all alike
            out[row, 0] = math.log2(pairs)
        both = math.isnan(out[row, 0])
        if both or math.isnan(out[row, 1]):
            rows = columns = paired_templates(frames[row, : m * delay + count], m, delay, both)
            if others is not None:
                columns = paired_templates(others[row, : m * delay + other_count], m, delay, both)
            block = (0, count, 0, other_count)
            short, out[row, 1] = log_similarity(rows, columns, block, power, steepness[row], both)
            if both:
                out[row, 0] = short


@kernel()
def entropy_of(log_sums: np.ndarray) -> np.ndarray:
    """In nats; NaN for a frame without a pair."""
    out = np.empty(log_sums.shape[0], np.float64)
    for row in range(out.size):
        out[row] = (log_sums[row, 0] - log_sums[row, 1]) * LN2
    return out
