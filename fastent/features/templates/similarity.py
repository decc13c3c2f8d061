"""Adding up the graded similarities of templates, in frames of any length."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np

from fastent.core.workers import Workers, spans
from fastent.features.templates.counting import sort_in_parts, threads_for
from fastent.kernels.support.gaps import restack
from fastent.kernels.support.lanes import WIDTH
from fastent.kernels.support.levels import all_finite
from fastent.kernels.templates import fuzzy, fuzzy_line, fuzzy_series
from fastent.kernels.templates.fuzzy_series import START, STOP

# Longer frames are split into tasks, for the threads and for Ctrl-C.
_SPLIT_FROM = 8000
_COORDINATE_PAIRS_PER_TASK = 2e7
_STRIPE_BITS = 15
_SHARES_OF_TERMS = 8
# The pairs that are left out add less than 2**-_BITS_KEPT of a sum.
_BITS_KEPT = 37


def _sum_of_tasks(tasks: Sequence[Callable[[], float]], workers: Workers) -> float:
    return math.fsum(workers.map(lambda task: task(), tasks))


def _large_slab_sum(
    axes: fuzzy_series.Axes,
    axis: int,
    slab: np.ndarray,
    shape: tuple[float, float],
    workers: Workers,
) -> float:
    """The top of the tree has the pairs in different stripes. Each stripe is a sweep of its own."""
    start, stop, sign = slab
    values, places = fuzzy_series.in_sweep_order(axes, axis, start, stop)
    ends = axes[0][axis, [start, stop - 1]]

    def within_stripes() -> float:
        striped = fuzzy_series.in_stripes(values, places, _STRIPE_BITS)
        cuts = range(2**_STRIPE_BITS, values.size, 2**_STRIPE_BITS)
        stripes = zip(*(np.split(each, cuts) for each in striped), strict=True)
        tasks = [functools.partial(fuzzy_series.sweep_sum, v, p, *shape) for v, p in stripes]
        return _sum_of_tasks(tasks, workers)

    across = functools.partial(fuzzy_series.tree_sum, values, places, _STRIPE_BITS, ends)
    tasks = [
        functools.partial(across, (k, _SHARES_OF_TERMS), *shape) for k in range(_SHARES_OF_TERMS)
    ]
    return sign * _sum_of_tasks([within_stripes, *tasks], workers)


def _by_series(templates: np.ndarray, shape: tuple[float, float], workers: Workers) -> float:
    """The log sum at one length; NaN if the series cannot give it. `shape` is power, steepness."""
    count = templates.shape[1] - WIDTH
    fuzzy_series.snap_templates(templates)
    axes, threads = fuzzy_series.new_axes(count, len(templates)), threads_for(count, workers)

    def rank(axis: int) -> np.ndarray:
        parts = -(-threads // len(templates))
        ordered, order = sort_in_parts(templates[axis, :count], workers, parts)
        workers.map(
            lambda span: fuzzy_series.rank_axis(ordered, order, axis, span, axes),
            spans(count, parts),
        )
        return fuzzy_series.cut_slabs(axes[0][axis], *shape)

    tasks: list[Callable[[], float]] = []
    for axis, slabs in enumerate(workers.map(rank, range(len(templates)))):
        if not slabs.size:
            return math.nan
        sizes = slabs[:, STOP] - slabs[:, START]
        is_large = sizes > 2 << _STRIPE_BITS
        for slab in slabs[is_large]:
            tasks.append(functools.partial(_large_slab_sum, axes, axis, slab, shape, workers))
        cuts = np.flatnonzero(np.diff(sizes[~is_large].cumsum() >> _STRIPE_BITS)) + 1
        for some in np.split(slabs[~is_large], cuts):
            tasks.append(functools.partial(fuzzy_series.slab_sums, axes, axis, some, *shape))
    return fuzzy_line.log_if_accurate(_sum_of_tasks(tasks, workers), count, *shape)


def _by_slope(x: np.ndarray, m: int, delay: int, both: bool) -> tuple[np.ndarray, np.ndarray]:
    """`paired_templates` in the order of half their first step, and those halves.

    At either length, two templates are at least as far apart as these are.
    """
    templates, count = fuzzy.paired_templates(x, m, delay, both), x.size - m * delay
    halves = (x[delay : delay + count] - x[:count]) / 2
    order = halves.argsort(kind="stable")
    templates[:, :count] = templates.take(order, axis=1)
    return templates, halves[order]


def _by_pairs(
    x: np.ndarray,
    other: np.ndarray | None,
    m: int,
    delay: int,
    shape: tuple[float, float],
    both: bool,
    workers: Workers,
) -> np.ndarray:
    """As `fuzzy.log_similarity`, leaving out the pairs that are too far apart to count."""
    rows, keys = _by_slope(x, m, delay, both)
    columns, other_keys = (rows, keys) if other is None else _by_slope(other, m, delay, both)
    size = int(np.clip(_COORDINATE_PAIRS_PER_TASK / columns.size, 64, 512))
    starts = np.arange(0, keys.size, size)
    stops = np.minimum(starts + size, keys.size)

    def down_to(bits: float) -> np.ndarray:
        """Over the pairs that may be more similar than 2**-bits, and a neighbour at each end."""
        reach = 2 ** min(math.log2(bits / shape[1]) / shape[0], 1000)
        firsts = np.maximum(other_keys.searchsorted(keys[starts] - reach) - 1, 0)
        lasts = np.minimum(
            other_keys.searchsorted(keys[stops - 1] + reach, "right") + 1, other_keys.size
        )
        blocks = np.column_stack([starts, stops, firsts, lasts]).tolist()
        parts = workers.map(
            lambda block: fuzzy.log_similarity(rows, columns, tuple(block), *shape, both), blocks
        )
        return np.logaddexp2.reduce(parts)

    enough = math.log2(keys.size * other_keys.size) + _BITS_KEPT
    sums = down_to(enough + 10)
    least = sums.min() if both else sums[1]
    return sums if least > -10 else down_to(enough - least)


def _of_long_frame(
    x: np.ndarray,
    other: np.ndarray | None,
    m: int,
    delay: int,
    shape: tuple[float, float],
    workers: Workers,
) -> list[float]:
    count = x.size - m * delay

    def without_pairs(length: int) -> float:
        if length == 1:  # templates of one sample are all alike
            return math.log2(math.comb(count, 2) if other is None else count * (other.size - delay))
        if other is None and fuzzy_series.series_pays(length, count, *shape):
            return _by_series(fuzzy.centred_templates(x, length, delay, count), shape, workers)
        return math.nan

    short, long = workers.map(without_pairs, [m, m + 1])
    if math.isnan(short):
        return list(_by_pairs(x, other, m, delay, shape, True, workers))
    if math.isnan(long):
        long = _by_pairs(x, other, m, delay, shape, False, workers)[1]
    return [short, long]


def _templates_of(
    frames: np.ndarray, has_gaps: bool, m: int, delay: int, spacing: int
) -> tuple[np.ndarray, np.ndarray]:
    """Frames, and how many of their first templates count. Those with gaps get a new delay."""
    if has_gaps:
        return restack(frames, m + 1, delay, spacing)
    counts = np.empty(len(frames), np.int64)
    counts.fill(frames.shape[1] - m * delay)
    return frames, counts


def log_similarities(
    frames: np.ndarray,
    others: np.ndarray | None,
    has_gaps: bool,
    m: int,
    delay: int,
    power: float,
    steepness: np.ndarray,
    workers: Workers,
) -> np.ndarray:
    """Each frame's binary log sums at lengths m and m + 1, as `fuzzy.fill_sums` defines them."""
    length = frames.shape[1] + (0 if others is None else others.shape[1])
    spacing = max(frames.shape[1], 0 if others is None else others.shape[1]) - m * delay
    frames, counts = _templates_of(frames, has_gaps, m, delay, spacing)
    other_counts = counts
    if others is not None:
        others, other_counts = _templates_of(others, has_gaps, m, delay, spacing)
    delay = spacing if has_gaps else delay

    if length * math.isqrt(m // 4 + 1) >= _SPLIT_FROM:
        out = np.full((len(frames), 2), -np.inf)
        for row in np.flatnonzero(counts > 1 if others is None else counts * other_counts):
            x = frames[row, : m * delay + counts[row]]
            other = None if others is None else others[row, : m * delay + other_counts[row]]
            out[row] = _of_long_frame(x, other, m, delay, (power, steepness[row]), workers)
        return out
    if others is not None or m > 2:
        out = np.full((len(frames), 2), np.nan)
    else:
        out = fuzzy_line.new_sums(frames, counts, m, delay, power, steepness)
    # Asking first also keeps the method that is not needed from being compiled.
    if others is None and length > fuzzy_series.SHORTEST and m <= 2:
        fuzzy_series.fill_sums(frames, counts, m, delay, power, steepness, out)
        if all_finite(out):
            return out
    fuzzy.fill_sums(frames, counts, others, other_counts, m, delay, power, steepness, out)
    return out
