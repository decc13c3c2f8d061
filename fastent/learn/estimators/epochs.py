"""What users pass to an estimator, as frames; and whether those suit what it was fitted on."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from fastent.core.objects import Unpacked, unpack, unpack_series
from fastent.core.plan import Plan
from fastent.io.report import listing

# Receivers report one nominal rate with small differences.
_RATE_TOLERANCE = 1e-4


def unpack_epochs(X: Any, axis: int | None = None, iq_axis: int | None = None) -> Unpacked:
    """`X` with one epoch a row and time last.

    It refuses what scikit-learn refuses, except complex and missing samples. One recording with
    named channels, such as an MNE `Raw`, is one epoch.
    """
    lenient: dict[str, Any] = {"ensure_all_finite": False, "allow_nd": True}
    series = unpack_series(X, axis, iq_axis)
    if series:
        series = [one.by_channel() for one in series]
        if len({(one.frames.shape, one.rate) for one in series}) > 1:
            raise ValueError(
                "epochs must have one length and rate; `extract` takes series that differ"
            )
        # Splitting MNE's Epochs into folds gives a list with one epoch in each.
        join = np.concatenate if hasattr(next(iter(X)), "events") else np.stack
        return replace(series[0], frames=join([one.frames for one in series]))
    if issparse(X) or getattr(X, "dtype", None) == np.dtype(object):
        X = check_array(X, **lenient)
    epochs = unpack(X, axis, iq_axis, rows_are_frames=True).by_channel()
    if epochs.frames.ndim == 2 and epochs.channels is not None:
        if axis is None and not hasattr(X, "dims"):
            return replace(epochs, frames=epochs.frames[None])
        epochs.channels = None  # they name the rows
    if epochs.frames.ndim == 1:
        raise ValueError(
            f"expected one frame a row; got shape {epochs.frames.shape}. Reshape your data with "
            "frame[None] if it is one frame"
        )
    if epochs.frames.size == 0:
        check_array(epochs.frames.real, **lenient)
    return epochs


def unpack_banks(
    X: Any, iq_axis: int | None, rate: float | None, channels: Sequence[str] | None
) -> list[Unpacked]:
    """What users pass, as frames of (frames, samples) or (frames, channels, samples).

    `rate` and `channels` take the place of the object's own. A dict has each channel's frames,
    which span one time, and `rate` is then that of the first.
    """
    if isinstance(X, Mapping) and not issparse(X):
        return _from_mapping(X, iq_axis, rate)
    epochs = unpack_epochs(X)
    if iq_axis is not None and epochs.frames.dtype.kind != "c":
        epochs = unpack_epochs(X, iq_axis=iq_axis)
    shape = epochs.frames.shape
    if len(shape) > 3:
        raise ValueError(
            f"frames must have shape (frames, samples) or (frames, channels, samples); got "
            f"{shape}. If an axis holds I and Q, name it with iq_axis"
        )
    names = epochs.channels if channels is None else list(map(str, channels))
    count = shape[1] if len(shape) == 3 else 1
    if names is not None and not len(set(names)) == len(names) == count:
        raise ValueError(f"frames of shape {shape} need {count} distinct names for their channels")
    return [replace(epochs, rate=epochs.rate if rate is None else rate, channels=names)]


def _from_mapping(X: Mapping[Any, Any], iq_axis: int | None, rate: float | None) -> list[Unpacked]:
    arrays = {
        str(name): unpack_banks(own, iq_axis, None, None)[0].frames for name, own in X.items()
    }
    if len({own.shape[:-1] for own in arrays.values()}) != 1 or any(
        own.ndim != 2 for own in arrays.values()
    ):
        raise ValueError("a dict must give each channel as many frames, as (frames, samples)")
    alike: dict[tuple[int, bool], list[str]] = {}
    for name, own in arrays.items():
        alike.setdefault((own.shape[1], own.dtype.kind == "c"), []).append(name)
    first_length = next(iter(alike))[0]
    return [
        Unpacked(
            np.stack([arrays[name] for name in names], axis=1),
            rate and rate * length / first_length,
            names,
        )
        for (length, _), names in alike.items()
    ]


def same_rate(first: float | None, second: float | None) -> bool:
    """False only if both rates are known and differ."""
    return first is None or second is None or math.isclose(first, second, rel_tol=_RATE_TOLERANCE)


def numbered(count: int) -> tuple[str, ...]:
    """The names of channels that have none."""
    return tuple(map(str, range(count)))


def are_numbered(names: Sequence[str]) -> bool:
    return tuple(names) == numbered(len(names))


def match_channels(
    wanted: Sequence[str], found: Sequence[str], note: Callable[[str], object]
) -> list[int]:
    """The position in `found` of each wanted channel: by name, or in order if a side has none."""
    if are_numbered(wanted) or are_numbered(found):
        if len(found) != len(wanted):
            raise ValueError(
                f"the model takes {len(wanted):,} channel(s), {listing(wanted)}; got {len(found):,}"
            )
        return list(range(len(found)))
    return channels_by_name(wanted, found, note)


def channels_by_name(
    wanted: Sequence[str], found: Sequence[str], note: Callable[[str], object]
) -> list[int]:
    """The position in `found` of each wanted channel, in whatever letter case."""
    loosely = {name.strip().casefold(): position for position, name in enumerate(found)}
    exactly = {name: position for position, name in enumerate(found)}
    positions = {name: exactly.get(name, loosely.get(name.strip().casefold())) for name in wanted}
    if lacking := [name for name, position in positions.items() if position is None]:
        raise ValueError(f"it lacks the model's channel(s) {listing(lacking)}")
    if others := [name for k, name in enumerate(found) if k not in positions.values()]:
        note(f"left out {listing(others)}, which the model does not take")
    return [position for position in positions.values() if position is not None]


def check_fits_plan(estimator: BaseEstimator, plan: Plan, length: int, is_complex: bool) -> None:
    """Refuse frames unlike those that `estimator` was fitted on."""
    name = type(estimator).__name__
    if is_complex != plan.is_complex:
        kinds = ("complex (I/Q)", "real") if plan.is_complex else ("real", "complex (I/Q)")
        raise ValueError(f"the model was fitted on {kinds[0]} frames; got {kinds[1]} ones")
    if length != plan.length:
        raise ValueError(
            f"the frame length must be {plan.length} samples, as in training: X has {length} "
            f"features, but {name} is expecting {plan.length} features as input"
        )
