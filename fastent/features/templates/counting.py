"""Counting the templates that match, in frames of any length."""

import itertools

import numpy as np

from fastent.core.signals import Signal
from fastent.core.workers import Workers, spans
from fastent.kernels.support.lanes import WIDTH
from fastent.kernels.support.sorting import sort, sort_range
from fastent.kernels.templates import boxes, gapped, matches
from fastent.kernels.templates.matches import SHORT

_SAMPLES_PER_THREAD = 15_000


def threads_for(size: int, workers: Workers) -> int:
    """How many threads a pass over so many samples is worth."""
    return min(workers.count, size // _SAMPLES_PER_THREAD or 1)


def sort_in_parts(x: np.ndarray, workers: Workers, parts: int) -> tuple[np.ndarray, np.ndarray]:
    """As `sort`, with a range of values for each thread."""
    if parts == 1:
        return sort(x)
    sample = np.sort(x[:: max(1, x.size // 1021)])
    pivots = [-np.inf, *sample[np.arange(1, parts) * sample.size // parts], np.inf]
    ordered, order = np.empty(x.size + WIDTH), np.empty(x.size, np.uint32)
    ordered[x.size :] = np.inf
    workers.map(lambda ends: sort_range(x, *ends, ordered, order), list(itertools.pairwise(pivots)))
    return ordered, order


def count_matches(
    queries: np.ndarray, points: np.ndarray, m: int, delay: int, tolerance: float, workers: Workers
) -> np.ndarray:
    """As `matches.count_matches`, at any length."""
    if max(queries.size, points.size) < boxes.SHORTEST:
        return matches.count_matches(queries, points, m, delay, tolerance, None)
    threads = threads_for(queries.size, workers)

    def reach_of(ordered: np.ndarray, order: np.ndarray) -> np.ndarray:
        reach = matches.new_reach(order.size, m * delay)
        workers.map(
            lambda span: matches.fill_reach(reach, ordered, order, point_values, tolerance, *span),
            spans(order.size, threads),
        )
        return reach

    point_values, point_order = sort_in_parts(points, workers, threads)
    order, reach = point_order, reach_of(point_values, point_order)
    ranks = np.empty((max(m, 2), points.size), np.int32)
    workers.map(
        lambda span: boxes.gather_ranks(ranks, reach, point_order, m, delay, span),
        spans(points.size, threads),
    )
    if queries is not points:
        ordered, order = sort_in_parts(queries, workers, threads)
        reach = reach_of(ordered, order)

    counts = np.empty((2, queries.size), np.int32)
    # Each part must end soon enough for Ctrl-C, even if every template matches every other.
    seconds = queries.size * points.size * (2e-12 * m * m if m > 2 else 4e-13)
    workers.map(
        lambda span: boxes.count_boxes(counts, ranks, reach, order[slice(*span)], m, delay),
        spans(queries.size, threads * (1 + int(seconds / threads))),
    )
    return counts


def summarize_frames(
    queries: Signal, points: Signal | None, m: int, delay: int, tolerances: np.ndarray
) -> np.ndarray:
    """A summary of each frame of `queries` against that of `points`, or else against itself."""
    same, others = points is None, points or queries
    has_gaps = queries.has_gaps or others.has_gaps
    if m and max(queries.length, others.length) < boxes.SHORTEST:
        unsorted = matches.skips_sort(others.length)
        if has_gaps:
            pair = queries.samples, others.samples
            return gapped.summarize_frames(*pair, same, m, delay, tolerances, unsorted)
        if same:
            return matches.summarize_frames(queries.samples, m, delay, tolerances, unsorted)
        return matches.summarize_pairs(
            queries.samples, others.samples, m, delay, tolerances, unsorted
        )

    out, workers = np.empty((len(tolerances), 4)), queries.workers
    size, delay = (m, delay) if m else (1, 1)
    for row, (x, tolerance) in enumerate(zip(queries.samples, tolerances, strict=True)):
        other = x if same else others.samples[row]
        if has_gaps:
            counts, templates = _count_whole(x, other, size, delay, tolerance, workers)
        else:
            counts = count_matches(x, other, size, delay, tolerance, workers)
            longer = other.size - size * delay
            templates = longer + delay, longer
        if m == 0:
            _summarize_samples(counts[SHORT], templates[SHORT], out[row])
        else:
            surplus = _surplus(counts, x, m, delay, tolerance, workers) if same else np.nan
            matches.summarize(counts, templates, m, delay, surplus, out[row])
    return out


def _count_whole(
    x: np.ndarray, other: np.ndarray, m: int, delay: int, tolerance: float, workers: Workers
) -> tuple[np.ndarray, tuple[int, int]]:
    """The counts of frames with gaps, and the numbers of templates that they are among."""
    filled, tolerance = gapped.fill_gaps(x, other, tolerance)
    filled_other = filled if other is x else gapped.fill_gaps(other, x, tolerance)[0]
    counts = count_matches(filled, filled_other, m, delay, tolerance, workers)
    return counts, gapped.keep_whole(counts, x, other, m, delay)


def _surplus(
    counts: np.ndarray, x: np.ndarray, m: int, delay: int, tolerance: float, workers: Workers
) -> float:
    """That of `matches.summarize`."""
    ends, with_all = gapped.stack_ends(counts, x, m, delay)
    if not (count := ends.size // m):
        return 0.0
    among_ends = count_matches(ends, ends, m, count, tolerance, workers)[SHORT, :count]
    return 2 * with_all - among_ends.sum(dtype=float)


def _summarize_samples(counts: np.ndarray, present: int, out: np.ndarray) -> None:
    """At m = 0, from the counts of the samples. Templates of no samples all match."""
    everything = np.where(counts > 0, np.int32(present), counts)
    matches.summarize(np.array([everything, counts]), (present, present), 0, 0, 0.0, out)
