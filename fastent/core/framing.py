"""From what users pass to arrays of frames."""

import operator
import sys
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from fastent.core.checks import integer

# Samples that lie a multiple of this many bytes apart, as in a data frame of 4,096 rows, evict each
# other from the processor's cache. They are copied a strip of samples at a time.
_CLASHING_STRIDE = 1024
_STRIP = 16


def as_samples(x: ArrayLike) -> np.ndarray:
    """`x` as a numeric array of at least one axis, with masked samples as NaN. Arrays stay as
    they are: conversion to float64 happens a chunk at a time."""
    samples: Any = x
    if type(x) is not np.ndarray:
        masked = isinstance(x, np.ma.MaskedArray) or (
            isinstance(x, list | tuple) and x and isinstance(x[0], np.ma.MaskedArray)
        )
        try:
            samples = np.ma.asarray(x) if masked else np.asarray(x)
        except ValueError as error:
            raise ValueError("frames in an array must all have the same length") from error
        if masked:
            samples = np.where(np.ma.getmaskarray(samples), np.nan, samples.data)
    if samples.dtype.kind == "O" and samples.ndim == 0:
        raise ValueError(f"expected an array or a list of series; got a {type(x).__name__}")
    if samples.dtype.kind not in "fciub":
        samples = _from_objects(samples)
    if samples.ndim == 0:
        raise ValueError("expected a frame or an array of frames; got a single number")
    return samples


def _from_objects(samples: np.ndarray) -> np.ndarray:
    problem = ValueError(
        f"samples must be numbers, in frames of one length; got an array of {samples.dtype}"
    )
    if samples.dtype.kind != "O":
        raise problem
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    samples = np.frompyfunc(lambda value: np.nan if value is missing else value, 1, 1)(samples)
    try:
        converted = np.asarray(samples).astype(np.complex128)
    except (TypeError, ValueError) as error:
        raise problem from error
    is_complex = any(isinstance(value, complex | np.complexfloating) for value in np.ravel(samples))
    return converted if is_complex else converted.real


def check_axis(name: str, axis: Any, shape: tuple[int, ...]) -> int:
    """`axis` counted from the front. As in NumPy, it may be a tuple of one."""
    axis = axis[0] if isinstance(axis, tuple) and len(axis) == 1 else axis
    if not hasattr(axis, "__index__") or not -len(shape) <= axis < len(shape):
        raise ValueError(
            f"{name} must be an integer from {-len(shape)} to {len(shape) - 1} for an array of "
            f"shape {shape}; got {axis!r}"
        )
    return operator.index(axis) % len(shape)


def merge_iq(x: np.ndarray, iq_axis: int) -> np.ndarray:
    """The complex array whose real and imaginary parts lie along `iq_axis` of `x`."""
    iq_axis = check_axis("iq_axis", iq_axis, x.shape)
    if x.dtype.kind == "c":
        raise ValueError("iq_axis is for real arrays of I and Q; this one is complex already")
    if x.shape[iq_axis] != 2 or x.ndim < 2:
        raise ValueError(
            f"iq_axis must be an axis of length 2 beside the time axis; got axis {iq_axis} of "
            f"shape {x.shape}"
        )
    pairs = np.moveaxis(x, iq_axis, -1)
    single = x.dtype.kind == "f" and x.itemsize <= 4
    real, kind = (np.float32, np.complex64) if single else (np.float64, np.complex128)
    if pairs.dtype != real or pairs.strides[-1] != pairs.itemsize:
        pairs = np.ascontiguousarray(pairs, real)
    return pairs.view(kind)[..., 0]


def time_axis(shape: tuple[int, ...], axis: int, iq_axis: int) -> int:
    """`axis` counted from the front. Where the last axis holds I and Q, -1 means the one before."""
    iq_axis = check_axis("iq_axis", iq_axis, shape)
    axis = check_axis("axis", -2 if (axis, iq_axis) == (-1, len(shape) - 1) else axis, shape)
    if axis == iq_axis:
        raise ValueError(f"axis and iq_axis must differ; both are {axis}")
    return axis


def time_last(x: ArrayLike, axis: int | None = None, iq_axis: int | None = None) -> np.ndarray:
    """`x` with time along its last axis. Both axes are numbered as in `x`; see `time_axis`."""
    samples = as_samples(x)
    axis = -1 if axis is None else axis
    if iq_axis is None:
        if axis == -1:
            return samples
        return np.moveaxis(samples, check_axis("axis", axis, samples.shape), -1)
    merged = merge_iq(samples, iq_axis)
    axis = time_axis(samples.shape, axis, iq_axis)
    return np.moveaxis(merged, axis - (axis > iq_axis % samples.ndim), -1)


def count_windows(length: int, window: int, hop: int | None = None) -> int:
    """How many whole windows fit in `length` samples. `hop` defaults to the window."""
    window = integer(1)("window", window)
    hop = window if hop is None else integer(1)("hop", hop)
    return max(0, (length - window) // hop + 1)


def check_windows(length: int, window: int | None, hop: int | None) -> None:
    """Refuse a window that does not fit in `length` samples, and a hop without a window."""
    if window is None:
        if hop is not None:
            raise ValueError(f"hop={hop!r} needs a window")
    elif count_windows(length, window, hop) == 0:
        raise ValueError(f"window={window} is longer than the signal's {length} samples")


def split_windows(x: np.ndarray, window: int, hop: int | None = None) -> np.ndarray:
    """A view of the whole windows along the last axis: (..., n) gives (..., windows, window)."""
    check_windows(x.shape[-1], window, hop)
    return sliding_window_view(x, window, axis=-1)[..., :: hop or window, :]


def take_rows(frames: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Rows of `frames.reshape(-1, n)` in the one layout that kernels are compiled for."""
    if frames.ndim == 2:
        rows = frames[start:stop]
    elif frames.flags.c_contiguous or frames.ndim == 1:
        rows = frames.reshape(-1, frames.shape[-1])[start:stop]
    else:  # reshaping overlapping windows would copy them all
        rows = frames[np.unravel_index(np.arange(start, stop), frames.shape[:-1])]
    kind = np.complex128 if rows.dtype.kind == "c" else np.float64
    if rows.dtype == kind and rows.flags.carray:
        return rows
    if rows.strides[1] % _CLASHING_STRIDE or len(rows) < _STRIP:
        return np.array(rows, kind, order="C")
    copy = np.empty(rows.shape, kind)
    for first in range(0, rows.shape[1], _STRIP):
        copy[:, first : first + _STRIP] = rows[:, first : first + _STRIP]
    return copy
