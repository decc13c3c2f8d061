"""Patterns of symbols: slope, dispersion and permutation entropy, and statistical complexity.

Each pattern becomes one integer code, a digit a symbol. Codes are counted in a table, after
renumbering through a hash if too many are possible. A pattern that touches a missing sample gets
any code at first, and is then left out.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.entropies import add_span, shannon
from fastent.kernels.support.gaps import LEFT_OUT, leave_out
from fastent.kernels.support.levels import MEAN, MISSING, NOISE, PEAK, SCALE, SD

# Codes are held as floats, which vectorise well and are exact up to here.
_LARGEST_CODE = 2.0**52
_COMPARED_UP_TO = 9
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@helper()
def _renumber(codes: np.ndarray) -> float:
    """Replace codes by 0, 1, 2, ... as they first appear, and return how many there are."""
    bits, distinct = 1, 0
    while 1 << bits < 2 * codes.size:
        bits += 1
    numbers, seen = np.empty(1 << bits, np.int32), np.empty(codes.size, np.float64)
    for i in range(numbers.size):
        numbers[i] = -1
    for i in range(codes.size):
        if codes[i] == LEFT_OUT:
            continue
        slot = np.int64(np.uint64(codes[i]) * _GOLDEN_RATIO >> np.uint64(64 - bits))
        while numbers[slot] >= 0 and seen[numbers[slot]] != codes[i]:
            slot = (slot + 1) & (numbers.size - 1)
        if numbers[slot] < 0:
            numbers[slot], seen[distinct] = distinct, codes[i]
            distinct += 1
        codes[i] = numbers[slot]
    return float(distinct)


@helper()
def _make_room(codes: np.ndarray, possible: float, base: int) -> float:
    """How many codes are possible once a digit in `base` is appended."""
    return base * (possible if possible * base < _LARGEST_CODE else _renumber(codes))


@helper(reorder=True)
def histogram(codes: np.ndarray, possible: float, weights: np.ndarray) -> np.ndarray:
    """The total weight of each code, which it may renumber. Empty `weights` count each once."""
    if possible > 4 * codes.size + 64:
        possible = _renumber(codes)
    if possible <= _COMPARED_UP_TO and weights.size == 0:
        totals = np.empty(int(possible), np.float64)
        for code in range(totals.size):
            count = 0
            for i in range(codes.size):
                count += codes[i] == code
            totals[code] = count
        return totals
    # The first place is for the codes that are left out.
    totals = np.empty(int(possible) + 1, np.float64)
    for place in range(totals.size):
        totals[place] = 0.0
    for i in range(codes.size):
        totals[np.uint32(np.int32(codes[i]) - LEFT_OUT)] += weights[i] if weights.size else 1.0
    return totals[1:]


@helper()
def code_words(symbols: np.ndarray, base: int, length: int, delay: int, codes: np.ndarray) -> float:
    """Fill `codes` with the first words of `length` symbols, and return how many are possible."""
    possible = 1.0
    for k in range(length):
        possible, lag = _make_room(codes, possible, base), np.uint64(k * delay)
        for i in range(codes.size):
            codes[i] = (codes[i] * base if k else 0.0) + symbols[np.uint64(i) + lag]
    return possible


@kernel()
def slopes_of(angles: np.ndarray) -> np.ndarray:
    """Of angles in degrees. In floating point, tan(45°) would fall just short of 1."""
    out = np.empty(angles.size, np.float64)
    for k in range(angles.size):
        out[k] = 1.0 if angles[k] == 45 else math.tan(math.radians(angles[k]))
    return out


@helper()
def _grade_slopes(
    x: np.ndarray, scale: float, unit: float, slopes: np.ndarray, delay: int, symbols: np.ndarray
) -> None:
    """A step of x * scale is classed by its sign and by how many `slopes` * unit it exceeds."""
    for k in range(slopes.size):
        threshold = slopes[k] * unit
        for i in range(symbols.size):
            step = x[np.uint64(i + delay)] * scale - x[i] * scale
            grade = 2.0 if step > threshold else 0.0 if step < -threshold else 1.0
            symbols[i] = symbols[i] + grade if k else grade


@kernel()
def slope_entropies(
    frames: np.ndarray,
    levels: np.ndarray,
    slopes: np.ndarray,
    m: int,
    delay: int,
    standardize: bool,
) -> np.ndarray:
    out, symbols = np.empty(len(frames), np.float64), np.empty(frames.shape[1] - delay, np.float64)
    codes = symbols if m == 2 else np.empty(frames.shape[1] - (m - 1) * delay, np.float64)
    base, unweighted = 2 * slopes.size + 1, codes[:0]
    for row in range(out.size):
        # The slack keeps a step that equals a threshold from crossing it at another gain.
        scale, unit = (
            (levels[row, SCALE], levels[row, SD] * (1 + NOISE)) if standardize else (1.0, 1.0)
        )
        _grade_slopes(frames[row], scale, unit, slopes, delay, symbols)
        possible = float(base) if m == 2 else code_words(symbols, base, m - 1, delay, codes)
        if levels[row, MISSING]:
            leave_out(codes, frames[row], m, delay)
        out[row] = shannon(histogram(codes, possible, unweighted))
    return out


@kernel()
def class_edges(classes: int) -> np.ndarray:
    """The points that cut a standard normal distribution into equal shares, by Newton's method."""
    out = np.empty(classes - 1, np.float64)
    for k in range(1, classes):
        edge = 0.0
        for _ in range(16):
            excess = math.erfc(-edge / math.sqrt(2)) / 2 - k / classes
            edge -= excess * math.sqrt(2 * math.pi) * math.exp(edge * edge / 2)
        out[k - 1] = edge
    return out


@kernel()
def dispersion_entropies(
    frames: np.ndarray, levels: np.ndarray, edges: np.ndarray, m: int, delay: int
) -> np.ndarray:
    """In bits. `edges` part the classes, in standard deviations from the mean."""
    out, symbols = np.empty(frames.shape[0], np.float64), np.empty(frames.shape[1], np.float64)
    codes = np.empty(frames.shape[1] - (m - 1) * delay, np.float64)
    unweighted = codes[:0]
    for row in range(out.size):
        scale, slack = levels[row, SCALE], NOISE * levels[row, PEAK]
        for k in range(edges.size):
            edge = levels[row, MEAN] + edges[k] * levels[row, SD] - slack
            for i in range(symbols.size):
                symbols[i] = (symbols[i] if k else 0.0) + (frames[row, i] * scale >= edge)
        possible = code_words(symbols, edges.size + 1, m, delay, codes)
        if levels[row, MISSING]:
            leave_out(codes, frames[row], m, delay)
        out[row] = shannon(histogram(codes, possible, unweighted))
    return out


@helper()
def _variances(x: np.ndarray, scale: float, order: int, delay: int, out: np.ndarray) -> None:
    """Of each template of x * scale, times order**2: the squared differences of its pairs."""
    for i in range(out.size):
        out[i] = 0.0
    for k in range(order):
        for later in range(k + 1, order):
            first, second = x[k * delay :], x[later * delay :]
            for i in range(out.size):
                out[i] += (second[i] * scale - first[i] * scale) ** 2


@helper(inline=True)
def _code_orders(
    frames: np.ndarray,
    levels: np.ndarray,
    row: int,
    ties: float,
    order: int,
    delay: int,
    codes: np.ndarray,
) -> float:
    """As `code_words`. Digit k of a code counts the later samples that are below sample k."""
    possible, slack = 1.0, ties * levels[row, PEAK] / levels[row, SCALE]
    for k in range(order - 1):
        possible = _make_room(codes, possible, order - k)
        for i in range(codes.size):
            codes[i] = codes[i] * (order - k) if k else 0.0
        for later in range(k + 1, order):
            first, second = np.uint64(k * delay), np.uint64(later * delay)
            for i in range(codes.size):
                at = np.uint64(i)
                codes[i] += frames[row, at + first] - frames[row, at + second] > slack
    if levels[row, MISSING]:
        leave_out(codes, frames[row], order, delay)
    return possible


@kernel()
def permutation_entropies(
    frames: np.ndarray, levels: np.ndarray, ties: float, order: int, delay: int, weighted: bool
) -> np.ndarray:
    """In bits."""
    out, count = np.empty(frames.shape[0], np.float64), frames.shape[1] - (order - 1) * delay
    codes, weights = np.empty(count, np.float64), np.empty(count * weighted, np.float64)
    for row in range(out.size):
        possible = _code_orders(frames, levels, row, ties, order, delay, codes)
        if weighted:
            _variances(frames[row], levels[row, SCALE], order, delay, weights)
        out[row] = shannon(histogram(codes, possible, weights))
    return out


@helper()
def _divergence(share: float, even: float) -> float:
    """A pattern's part of twice the Jensen-Shannon divergence, less ln 2 times its `even` share."""
    both = share + even
    return share * math.log(2 * share / both) + even * math.log(even / both)


@kernel()
def ordinal_complexities(
    frames: np.ndarray, levels: np.ndarray, ties: float, order: int, delay: int, orders: float
) -> np.ndarray:
    """The normalised entropy times the normalised divergence from all `orders` being alike."""
    out = np.empty(frames.shape[0], np.float64)
    codes = np.empty(frames.shape[1] - (order - 1) * delay, np.float64)
    largest = LN2 + _divergence(1.0, 1 / orders)
    for row in range(out.size):
        possible = _code_orders(frames, levels, row, ties, order, delay, codes)
        counts = histogram(codes, possible, codes[:0])
        divergence, templates = LN2, add_span(counts, 0, counts.size)
        for count in counts:
            if count:
                divergence += _divergence(count / templates, 1 / orders)
        out[row] = shannon(counts) / math.log2(orders) * max(divergence, 0.0) / largest
    return out
