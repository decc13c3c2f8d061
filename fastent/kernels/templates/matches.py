"""Exact counts of matching templates, for sample and approximate entropy.

One sort turns the tolerance into integers: a sample matches exactly those whose rank lies in its
*reach*, an interval found with the definition's own subtraction, so that ties fall the same way.
A template is then a box of ranks. Templates in the order of their first sample make that side of
the box a slice, and the other sides are tested for 64 templates at a time.

Very short frames skip the sort. Long ones continue in `boxes`, and those in which many templates
match in `rank_sets`.
"""

import math

import numpy as np

from fastent.kernels.support.bits import WORD, low_bits, popcount, within
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2, log2
from fastent.kernels.support.gaps import LEFT_OUT
from fastent.kernels.support.lanes import WIDTH, at_most, load, load_first
from fastent.kernels.support.sorting import sort
from fastent.kernels.templates.rank_sets import count_in_boxes, sets_pay

# Rows of a `reach` array, which has a column for each sample, and m * delay more past the end.
RANK, LOW, HIGH = range(3)
# Rows of a `counts` array: the matches of each template at lengths m and m + 1.
SHORT, LONG = range(2)
# Columns of a summary. The pairs are the B and A of sample entropy.
SHORT_PAIRS, LONG_PAIRS, SAMPLE, APPROXIMATE = range(4)

UNSORTED_UP_TO = 256


@helper()
def _count_unsorted(
    queries: np.ndarray, points: np.ndarray, m: int, delay: int, tolerance: float
) -> np.ndarray:
    """Compare all samples once, as bits; templates match where shifted rows of bits all do."""
    size, words = queries.size, (points.size + WORD - 1) // WORD
    close = np.empty((words + 1 + m * delay // WORD + 1, size), np.uint64)
    close_bytes = close.reshape(-1).view(np.uint8)
    for byte in range(8 * size * (words - 1), close_bytes.size):
        close_bytes[byte] = 0
    for first in range(0, points.size, WIDTH):
        block = load_first(points, first, points.size - first)
        present = low_bits(255, min(points.size - first, WIDTH))
        byte = first // WORD * size * 8 + first // WIDTH % 8
        for i in range(size):
            bits = at_most(abs(block - queries[i]), tolerance)
            close_bytes[np.uint64(byte + 8 * i)] = bits & present

    counts, alive = np.empty((2, size), np.int32), np.empty(size, np.uint64)
    for i in range(size):
        counts[SHORT, i] = counts[LONG, i] = 0
    for word in range(words):
        for k in range(m + 1):
            lag = k * delay
            lower, upper = word + lag // WORD, word + lag // WORD + 1
            down, up = np.uint64(lag % WORD), np.uint64(WORD - 1 - lag % WORD)
            for i in range(size - lag):
                later = np.uint64(i + lag)
                shifted = close[lower, later] >> down | close[upper, later] << np.uint64(1) << up
                alive[i] = alive[i] & shifted if k else shifted
            if k >= m - 1:
                for i in range(size - lag):
                    counts[k - (m - 1), i] += popcount(alive[i])
    return counts


@kernel()
def new_reach(size: int, span: int) -> np.ndarray:
    """Samples past the end have ranks of their own and reach nothing, so they never match."""
    reach = np.empty((3, size + span), np.int32)
    for index in range(size, size + span):
        reach[RANK, index], reach[LOW, index], reach[HIGH, index] = index, 0, 0
    return reach


@helper(inline=True)
def _advance(points: np.ndarray, value: float, tolerance: float, low: int, high: int) -> tuple:
    """Move a reach up to that of a larger value. `points` are sorted, and end in infinities."""
    while True:
        block_low, block_high = load(points, low), load(points, high)
        up_low = WIDTH - popcount(at_most(value - block_low, tolerance))
        up_high = popcount(at_most(block_high - value, tolerance))
        low, high = low + up_low, high + up_high
        if (up_low | up_high) < WIDTH:
            return low, high


@kernel()
def fill_reach(
    reach: np.ndarray,
    ordered: np.ndarray,
    order: np.ndarray,
    points: np.ndarray,
    tolerance: float,
    start: int,
    stop: int,
) -> None:
    """The rank of each of the sorted samples `start` to `stop`, and its reach among `points`."""
    tolerance = min(tolerance, 1.7976931348623157e308)
    # Each step waits for the one before it, so two halves advance side by side.
    half = (stop - start + 1) // 2
    low = high = far_low = far_high = 0
    for near in range(start, start + half):
        far = min(near + half, stop - 1)
        low, high = _advance(points, ordered[np.uint64(near)], tolerance, low, high)
        far_low, far_high = _advance(points, ordered[np.uint64(far)], tolerance, far_low, far_high)
        index = order[np.uint64(near)]
        reach[RANK, index], reach[LOW, index], reach[HIGH, index] = near, low, high
        index = order[np.uint64(far)]
        reach[RANK, index], reach[LOW, index], reach[HIGH, index] = far, far_low, far_high


@helper(inline=True)
def scan(ranks: np.ndarray, box: np.ndarray, column: int, sides: int) -> tuple[int, int]:
    """How many templates lie in a box at lengths m and m + 1.

    Column `column` of `box` holds the low and high end of each side in turn. The first side is a
    slice of templates; `ranks[k]` has their ranks along side k + 1, and 64 spare columns.
    """
    stride, at = ranks.shape[1], np.uint64(column)
    start, stop = np.int64(box[0, at]), np.int64(box[1, at])
    short = long = 0
    while start < stop:
        inside = -1 if stop - start >= WORD else low_bits(-1, stop - start)
        for side in range(1, sides - 1):
            low, high = box[2 * side, at], box[2 * side + 1, at]
            inside &= within(ranks, (side - 1) * stride + start, low, high)
        short += popcount(inside)
        low, high = box[2 * sides - 2, at], box[2 * sides - 1, at]
        long += popcount(inside & within(ranks, (sides - 2) * stride + start, low, high))
        start += WORD
    return short, long


@helper()
def _count_sorted(
    queries: np.ndarray, points: np.ndarray, m: int, delay: int, tolerance: float
) -> np.ndarray:
    size = queries.size
    ordered, order = sort(queries)
    reach = new_reach(size, m * delay)
    point_values, point_order, point_reach = ordered, order, reach
    if points is not queries:
        point_values, point_order = sort(points)
        point_reach = new_reach(points.size, m * delay)
        for rank in range(points.size):
            point_reach[RANK, point_order[rank]] = rank
    fill_reach(reach, ordered, order, point_values, tolerance, 0, size)

    ranks = np.empty((m, points.size + WORD), np.uint16)
    box = np.empty((2 * m + 2, size), np.uint16)
    for k in range(m + 1):
        lag = np.uint32(k * delay)
        for q in range(size):
            index = order[q] + lag
            box[2 * k, q], box[2 * k + 1, q] = reach[LOW, index], reach[HIGH, index]
        for p in range(points.size if k else 0):
            ranks[k - 1, p] = point_reach[RANK, point_order[p] + lag]

    counts = np.empty((2, size), np.int32)
    if sets_pay(box, points.size):
        in_order = np.empty((2, size), np.int32)
        for q in range(size):
            in_order[SHORT, q] = in_order[LONG, q] = 0
        count_in_boxes(ranks, box, points.size + m * delay, in_order, 0)
        for q in range(size):
            counts[SHORT, order[q]], counts[LONG, order[q]] = in_order[SHORT, q], in_order[LONG, q]
        return counts
    for q in range(size):
        # With the usual m spelled out, the loop over sides unrolls.
        found = scan(ranks, box, q, 3) if m == 2 else scan(ranks, box, q, m + 1)
        counts[SHORT, order[q]], counts[LONG, order[q]] = found
    return counts


def skips_sort(size: int) -> bool | None:
    """The `unsorted` for so many points. As None is a type, only the method in use is compiled."""
    return size <= UNSORTED_UP_TO or None


@kernel()
def count_matches(
    queries: np.ndarray,
    points: np.ndarray,
    m: int,
    delay: int,
    tolerance: float,
    unsorted: bool | None,
) -> np.ndarray:
    """`counts` of the templates of `queries` among those of `points`, up to 32,767 samples each."""
    if unsorted is None:
        return _count_sorted(queries, points, m, delay, tolerance)
    return _count_unsorted(queries, points, m, delay, tolerance)


@helper(reorder=True)
def _tally(counts: np.ndarray, templates: int) -> tuple[float, float]:
    """The sum of the counts, and the mean logarithm of the share of `templates` that each is.

    A template with no match, which only another signal's can be, adds nothing to that mean.
    """
    matches = logarithms = kept = 0.0
    for i in range(counts.size):
        kept += counts[i] != LEFT_OUT
        matches += max(counts[i], 0)
        logarithms += log2(counts[i] / templates if counts[i] > 0 else 1.0)
    return matches, logarithms * LN2 / kept if templates else np.nan


@kernel()
def summarize(
    counts: np.ndarray, templates: tuple, m: int, delay: int, surplus: float, out: np.ndarray
) -> None:
    """Fill the summary `out` from the counts among so many short and long `templates`.

    For a signal against itself, sample entropy leaves out self-matches, and the short templates
    that have no long one, which take part in `surplus` matches. For two signals, pass NaN.
    """
    longer = counts.shape[1] - m * delay
    short, short_mean = _tally(counts[SHORT, : longer + delay], templates[SHORT])
    long, long_mean = _tally(counts[LONG, :longer], templates[LONG])
    if not math.isnan(surplus):
        short, long = (short - surplus - templates[LONG]) / 2, (long - templates[LONG]) / 2
    out[SHORT_PAIRS], out[LONG_PAIRS] = short, long
    out[SAMPLE], out[APPROXIMATE] = math.log(short / long), short_mean - long_mean


@kernel()
def summarize_whole(
    counts: np.ndarray, tail_counts: np.ndarray, m: int, delay: int, out: np.ndarray
) -> None:
    """`summarize` a frame without gaps. `tail_counts` are those of its last m * delay samples."""
    longer, surplus = counts.shape[1] - m * delay, 0.0
    for i in range(delay):
        surplus += 2.0 * counts[SHORT, longer + i] - tail_counts[SHORT, i]
    summarize(counts, (longer + delay, longer), m, delay, surplus, out)


@kernel()
def summarize_frames(
    frames: np.ndarray, m: int, delay: int, tolerances: np.ndarray, unsorted: bool | None
) -> np.ndarray:
    """A summary of each frame against itself."""
    out, tail_counts = np.empty((frames.shape[0], 4), np.float64), np.empty((2, 1), np.int32)
    tail_counts[SHORT, 0] = 1
    for row in range(frames.shape[0]):
        x, tolerance = frames[row], tolerances[row]
        if delay > 1:
            tail = x[x.size - m * delay :]
            tail_counts = count_matches(tail, tail, m, delay, tolerance, unsorted)
        summarize_whole(
            count_matches(x, x, m, delay, tolerance, unsorted), tail_counts, m, delay, out[row]
        )
    return out


@kernel()
def summarize_pairs(
    queries: np.ndarray,
    points: np.ndarray,
    m: int,
    delay: int,
    tolerances: np.ndarray,
    unsorted: bool | None,
) -> np.ndarray:
    """A summary of each frame of `queries` against that of `points`."""
    out, longer = np.empty((queries.shape[0], 4), np.float64), points.shape[1] - m * delay
    for row in range(queries.shape[0]):
        counts = count_matches(queries[row], points[row], m, delay, tolerances[row], unsorted)
        summarize(counts, (longer + delay, longer), m, delay, np.nan, out[row])
    return out
