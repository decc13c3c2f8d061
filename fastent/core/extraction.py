"""Many features of many frames at once."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fastent.core.checks import positive
from fastent.core.durations import Extent, window_samples
from fastent.core.framing import check_windows, count_windows, split_windows
from fastent.core.mistakes import doubtful_radii, warn_of_breaks, warn_of_radii
from fastent.core.objects import Unpacked, unpack, unpack_series
from fastent.core.parameters import MISSING_SAMPLES
from fastent.core.parsing import Features, parse_features, takes_channels
from fastent.core.passes import Advance
from fastent.core.plan import Plan
from fastent.core.progress import progress_bar
from fastent.core.registry import FEATURES
from fastent.core.series import Run, run_series
from fastent.core.specs import Spec
from fastent.core.table import FeatureTable
from fastent.core.undefined import warn_undefined
from fastent.core.workers import Workers


class Choice:
    """The features that a caller has named, with what every call asks of them worked out once."""

    def __init__(self, specs: Sequence[Spec], missing: str) -> None:
        skips = MISSING_SAMPLES.check("missing", missing) == "skip"
        self.specs = [spec.skipping(named=False) if skips else spec for spec in specs]
        self.doubtful = doubtful_radii(specs)
        self.takes_channels = takes_channels(specs)

    def plan(
        self,
        shape: tuple[int, ...],
        dtype: np.dtype,
        window: int | None,
        hop: int | None,
        rate: float | None,
    ) -> Plan:
        """That of `tabulate` for signals of this shape, with time last."""
        check_windows(shape[-1], window, hop)
        channels = shape[-2] if self.takes_channels and len(shape) > 1 else None
        return _remembered_plan(self, window or shape[-1], dtype.kind == "c", rate, channels)


@functools.lru_cache(maxsize=2048)
def _remembered_plan(
    choice: Choice, length: int, is_complex: bool, rate: float | None, channels: int | None
) -> Plan:
    return Plan(choice.specs, length=length, is_complex=is_complex, rate=rate, channels=channels)


@functools.lru_cache(maxsize=256)
def _remembered_choice(features: Features, missing: str, revision: int) -> Choice:
    return Choice(parse_features(features), missing)


def choose(features: Features, missing: str = "nan") -> Choice:
    many = isinstance(features, Iterable) and not isinstance(features, str)
    key: Any = tuple(features) if many else features  # type: ignore[arg-type]
    try:
        return _remembered_choice(key, missing, FEATURES.revision)
    except TypeError:  # what cannot be a key is no feature, which parsing says
        return Choice(parse_features(key), missing)


def extract(
    x: Any,
    features: Features = "radar7",
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    axis: int | None = None,
    iq_axis: int | None = None,
    rate: float | None = None,
    missing: str = "nan",
    n_jobs: int | None = -1,
    progress: bool = False,
) -> FeatureTable:
    """A table of features, with the work that they share done once.

    Parameters
    ----------
    x : array_like, (..., n)
        Real or complex frames. A feature of real frames gives complex ones two columns,
        ``NAME_magnitude`` and ``NAME_frequency``. It may also be a list of series of different
        lengths, or an object of MNE, pandas or xarray, whose rate, channel names and times go
        into the table.
    features : str or list
        Sets, names, and names with parameters: ``["radar7", "sample_entropy:m=3:r=0.15"]``.
        Add ``:as=NAME`` to name a feature's column yourself.
        A feature of pairs, or of all channels, takes the axis before time for the channels.
    window, hop : int or str, optional
        Cut each signal into whole frames of `window` samples, `hop` apart (by default, `window`).
        Given a rate, they may be times such as ``"30s"`` or ``"500ms"``.
    axis : int
        The time axis; by default the last, or the one that the object names.
    iq_axis : int, optional
        An axis of length 2 that holds I and Q.
    rate : float, optional
        The sampling rate, in place of the object's. Bands in Hz and windows in seconds need one.
    missing : {"nan", "skip"}
        With "skip", each feature that can leaves out the templates that touch a missing sample.
        The others give NaN for such a frame, as all do by default.
    n_jobs : int
        Threads; -1 is every core that the process may use.
    progress : bool
        Show a bar on standard error.

    Returns
    -------
    FeatureTable, (..., features) or (..., windows, features)
        With features of pairs, the channels' axis holds the pairs, which `channels` names. It
        holds each channel first if other features take one signal. With features of all channels
        alone, that axis is gone.

    Examples
    --------
    Two channels, each in two windows, give two features each.

    >>> x = [[1, 3, 1, 3, 5, 5, 5, 5], [0, 0, 0, 0, -2, 2, -2, 2]]
    >>> table = extract(x, "mean,std", window=4)
    >>> table.shape
    (2, 2, 2)
    >>> table["std"]
    array([[1., 0.],
           [0., 2.]])
    """
    series = unpack_series(x, axis, iq_axis)
    inputs = series or [unpack(x, axis, iq_axis)]
    if rate is not None:
        inputs = [replace(one, rate=positive("rate", rate)) for one in inputs]
    choice = choose(features, missing)
    if choice.takes_channels:
        inputs = [one.by_channel() for one in inputs]
    first = inputs[0]
    if window is None:
        warn_of_breaks(inputs)
    elif any(one.rate != first.rate for one in inputs):
        raise ValueError(
            "series of different sampling rates have no windows in common; see `rate=`"
        )
    window, hop = window_samples(window, hop, first.rate)
    warn_of_radii(choice.doubtful, first.frames)
    counts = [count_windows(one.frames.shape[-1], window, hop) for one in inputs] if window else []

    def run(advance: Advance | None) -> tuple[Plan, list[str], np.ndarray]:
        if series:
            return _of_series(inputs, choice, window, hop, n_jobs, advance)
        plan = choice.plan(first.frames.shape, first.frames.dtype, window, hop, first.rate)
        values, undefined = tabulate(plan, first.frames, window, hop, n_jobs, advance, first.breaks)
        warn_undefined(undefined)
        return plan, list(plan.names), values

    if progress:
        rows = math.prod(first.frames.shape[: -2 if choice.takes_channels else -1])
        with progress_bar(rows * (sum(counts) or len(inputs))) as advance:
            plan, names, values = run(advance)
    else:
        plan, names, values = run(None)

    channels = first.channels
    if plan.joins_all_channels:
        values, channels = values.squeeze(-2 if window is None else -3), None
    elif plan.channels is not None:
        channels = plan.group_names(channels or [str(k) for k in range(plan.channels)])
    dimensions = first.frames.ndim + bool(series)  # a list is one more axis
    place = dimensions + first.channel_axis if channels else None
    table = FeatureTable(
        values, names, plan.parameters, channels=channels, channel_axis=place, rate=first.rate
    )
    if window is None:
        return table
    starts = np.arange(max(counts)) * (hop or window)
    if series:
        return replace(table, starts=starts, window_counts=np.array(counts))
    return replace(table, starts=starts, clock=None if first.times is None else first.times[starts])


def _of_series(
    inputs: list[Unpacked],
    choice: Choice,
    window: int | None,
    hop: int | None,
    n_jobs: int | None,
    advance: Advance | None,
) -> tuple[Plan, list[str], np.ndarray]:
    """The first series' plan, and the columns and values of all. What a series lacks is NaN."""
    plans = {}

    def prepare(places: list[int]) -> Run:
        one = inputs[places[0]]
        plan = plans[places[0]] = choice.plan(
            one.frames.shape, one.frames.dtype, window, hop, one.rate
        )
        return lambda frames, workers: tabulate(
            plan, frames[0], window, hop, workers, advance, one.breaks
        )

    batches = run_series([inputs], prepare, n_jobs)
    widest_first = sorted(plans.values(), key=lambda plan: -len(plan.names))
    names = list(dict.fromkeys(name for plan in widest_first for name in plan.names))
    inner = max(batch.values.shape[1:-1] for batch in batches)
    widest_first[0].check_size(len(inputs) * math.prod(inner))
    values = np.full((len(inputs), *inner, len(names)), np.nan)
    for places, rows in batches:
        if (own := plans[places[0]].names) != names:
            spread = np.full((*rows.shape[:-1], len(names)), np.nan)
            spread[..., [names.index(name) for name in own]] = rows
            rows = spread
        where: Any = (places, *map(slice, rows.shape[1:]))
        values[where] = rows
    return plans[0], names, values


def tabulate(
    plan: Plan,
    signals: np.ndarray,
    window: int | None,
    hop: int | None,
    n_jobs: int | Workers | None,
    advance: Advance | None = None,
    breaks: Sequence[int] = (),
) -> tuple[np.ndarray, Counter[str]]:
    """Values (..., features) or (..., windows, features), and the non-finite ones by cause.

    The plan's groups replace its channels. A window across one of the `breaks` is NaN.
    """
    frames = signals if window is None else split_windows(signals, window, hop)
    is_swapped = plan.channels is not None and window is not None
    values, undefined = plan.run(
        frames.swapaxes(-2, -3) if is_swapped else frames, n_jobs=n_jobs, advance=advance
    )
    if plan.channels is not None:
        values = plan.by_group(values)
    if is_swapped:
        values = values.swapaxes(-2, -3)
    if window is not None and breaks:
        starts = np.arange(values.shape[-2]) * (hop or window)
        crosses = np.searchsorted(breaks, starts, "right") < np.searchsorted(
            breaks, starts + window
        )
        undefined["windows across a gap in time"] += int(np.isfinite(values[..., crosses, :]).sum())
        values[..., crosses, :] = np.nan
        undefined = +undefined
    return values, undefined
