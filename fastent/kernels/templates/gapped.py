"""The counts of `matches` for frames with missing samples.

A missing sample is moved so far away that it matches no other. The templates that touch one then
add nothing to the counts of the whole ones, and their own counts are left out.
"""

import math

import numpy as np

from fastent.kernels.support.compile import kernel
from fastent.kernels.support.gaps import LEFT_OUT, leave_out, mark_whole
from fastent.kernels.support.levels import extremes
from fastent.kernels.templates.matches import LONG, SHORT, count_matches, summarize


@kernel()
def fill_gaps(x: np.ndarray, other: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """x with its gaps far from the samples of both frames, and a tolerance that keeps them so."""
    low, high = extremes(x)
    if other is not x:
        other_low, other_high = extremes(other)
        low, high = min(low, other_low), max(high, other_high)
    if not low <= high:  # all are missing
        low = high = 0.0
    tolerance = min(tolerance, high - low)
    far = high + 2 * tolerance + max(high - low, abs(high) * 2.0**-40, 2.0**-1000)
    filled = np.empty(x.size, np.float64)
    for i in range(x.size):
        filled[i] = far if math.isnan(x[i]) else x[i]
    return filled, tolerance


@kernel()
def keep_whole(
    counts: np.ndarray, queries: np.ndarray, points: np.ndarray, m: int, delay: int
) -> tuple[int, int]:
    """Leave out the queries that touch a gap. Returns how many templates of `points` are whole."""
    leave_out(counts[SHORT], queries, m, delay)
    leave_out(counts[LONG], queries, m + 1, delay)
    return mark_whole(points, m, delay)[1], mark_whole(points, m + 1, delay)[1]


@kernel()
def stack_ends(counts: np.ndarray, x: np.ndarray, m: int, delay: int) -> tuple[np.ndarray, float]:
    """The short templates that have no long one, as a frame at a delay of their number.

    Also returns the sum of their counts. No two of them share a sample, so x is no shorter.
    """
    longer = x.size - m * delay
    starts, found, matches = np.empty(longer + delay, np.int32), 0, 0.0
    for i in range(longer + delay):
        if (i >= longer or counts[LONG, i] == LEFT_OUT) and counts[SHORT, i] != LEFT_OUT:
            starts[found] = i
            found += 1
            matches += counts[SHORT, i]
    ends = np.empty(m * found, np.float64)
    for k in range(m):
        for i in range(found):
            ends[k * found + i] = x[starts[i] + k * delay]
    return ends, matches


@kernel()
def summarize_frames(
    queries: np.ndarray,
    points: np.ndarray,
    same: bool,
    m: int,
    delay: int,
    tolerances: np.ndarray,
    unsorted: bool | None,
) -> np.ndarray:
    """As `matches.summarize_frames` if the two are the `same`, or else `summarize_pairs`."""
    out = np.empty((queries.shape[0], 4), np.float64)
    for row in range(queries.shape[0]):
        x = queries[row]
        other = x if same else points[row]
        filled, tolerance = fill_gaps(x, other, tolerances[row])
        filled_other = filled if same else fill_gaps(other, x, tolerance)[0]
        counts = count_matches(filled, filled_other, m, delay, tolerance, unsorted)
        templates, surplus = keep_whole(counts, x, other, m, delay), 0.0
        if same and templates[SHORT]:
            ends, matches = stack_ends(counts, x, m, delay)
            surplus = 2 * matches
            among_ends = count_matches(ends, ends, m, ends.size // m, tolerance, unsorted)
            for i in range(ends.size // m):
                surplus -= among_ends[SHORT, i]
        summarize(counts, templates, m, delay, surplus if same else np.nan, out[row])
    return out
