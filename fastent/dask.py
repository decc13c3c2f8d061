"""The same features and kernels, mapped over a Dask array."""

import functools
from typing import TYPE_CHECKING

import numpy as np

from fastent.core.checks import positive
from fastent.core.durations import Extent, window_samples
from fastent.core.errors import import_extra
from fastent.core.extraction import choose, tabulate
from fastent.core.framing import (
    as_samples,
    check_axis,
    count_windows,
    merge_iq,
    time_axis,
)
from fastent.core.parsing import Features
from fastent.core.plan import Plan
from fastent.core.undefined import warn_undefined
from fastent.core.workers import check_jobs

if TYPE_CHECKING:
    from dask.array import Array

__all__ = ["extract", "feature_names"]


def extract(
    x: "Array",
    features: Features = "radar7",
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    axis: int | None = None,
    iq_axis: int | None = None,
    rate: float | None = None,
    missing: str = "nan",
    n_jobs: int | None = 1,
) -> "Array":
    """`fastent.extract` as a lazy Dask array, computed by whichever scheduler is active.

    The arguments are those of `fastent.extract`, and are checked at once. `x` may be chunked in
    any way: a frame that crosses chunks is joined, and a long signal with a `window` stays in
    pieces. `n_jobs` counts the threads of one task. `feature_names` names the columns.

    Returns
    -------
    dask.array.Array, (..., features) or (..., windows, features)

    Examples
    --------
    The second window, of the numbers 4 to 7, lies across two chunks.

    >>> import dask.array as da
    >>> extract(da.arange(12, chunks=6), "mean", window=4).compute().tolist()
    [[1.5], [5.5], [9.5]]
    """
    da = import_extra("dask.array", "dask")
    check_jobs(n_jobs)
    x = _time_last(da.asarray(x), -1 if axis is None else axis, iq_axis)
    rate = None if rate is None else positive("rate", rate)
    window, hop = window_samples(window, hop, rate)
    plan = choose(features, missing).plan(x.shape, x.dtype, window, hop, rate)
    if plan.channels is not None:
        x = x.rechunk({-2: -1})
    if window is None:
        x, counts = x.rechunk({-1: -1}), []
    else:
        x, per_chunk = _whole_windows(x, window, hop)
        counts = [per_chunk]
    leading = list(x.chunks[:-1])
    if plan.channels is not None:
        leading[-1] = (plan.group_count,)
    values = x.map_blocks(
        functools.partial(_block_values, plan=plan, window=window, hop=hop, n_jobs=n_jobs),
        chunks=(*leading, *counts, (len(plan.names),)),
        new_axis=[x.ndim] if counts else None,
        meta=np.empty((0,) * (x.ndim + len(counts))),
        dtype=float,
    )
    return values.squeeze(x.ndim - 2) if plan.joins_all_channels else values


def feature_names(features: Features, length: int, *, is_complex: bool) -> list[str]:
    """The columns that `extract` gives frames of this length and kind."""
    return Plan(features, length=length, is_complex=is_complex, channels=2).names


def _time_last(x: "Array", axis: int, iq_axis: int | None) -> "Array":
    da = import_extra("dask.array", "dask")
    if np.isnan(x.shape).any():
        raise ValueError("the array's chunk sizes are unknown; call its compute_chunk_sizes()")
    as_samples(np.empty((0,) * x.ndim, x.dtype))
    if iq_axis is None:
        return da.moveaxis(x, check_axis("axis", axis, x.shape), -1)
    iq_axis = check_axis("iq_axis", iq_axis, x.shape)
    merged = merge_iq(np.zeros([min(size, 3) for size in x.shape], x.dtype), iq_axis)
    axis = time_axis(x.shape, axis, iq_axis)
    pairs = da.moveaxis(x, [axis, iq_axis], [-2, -1]).rechunk({-1: -1})
    return pairs.map_blocks(_merge_last, drop_axis=x.ndim - 1, meta=merged)


def _merge_last(block: np.ndarray) -> np.ndarray:
    return merge_iq(as_samples(block), -1)


def _whole_windows(x: "Array", window: int, hop: int | None) -> tuple["Array", tuple[int, ...]]:
    """`x` in overlapping chunks that each hold whole windows, and how many each holds."""
    count, hop = count_windows(x.shape[-1], window, hop), hop or window
    step = -(-max(window, *x.chunks[-1]) // hop)
    counts = tuple(min(step, count - first) for first in range(0, count, step))
    sizes = (*(hop * n for n in counts[:-1]), (counts[-1] - 1) * hop + window)
    x = x[..., : sum(sizes)].rechunk({-1: sizes})
    if window > hop and len(sizes) > 1:
        overlap = import_extra("dask.array.overlap", "dask").overlap
        x = overlap(x, {x.ndim - 1: (0, window - hop)}, "none")
    return x, counts


def _block_values(
    block: np.ndarray, plan: Plan, window: int | None, hop: int | None, n_jobs: int | None
) -> np.ndarray:
    values, undefined = tabulate(plan, as_samples(block), window, hop, n_jobs)
    warn_undefined(undefined)
    return values
