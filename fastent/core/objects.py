"""What users pass, unpacked: arrays and lists, and the objects of pandas, xarray and MNE.

Those libraries are never imported here. An object of theirs shows that the user has done so.
"""

import re
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fastent.core import indexes
from fastent.core.framing import check_axis, time_last
from fastent.core.undefined import warn_caller

_TIME_DIMENSIONS = ("time", "times", "t", "sample", "samples")
_CHANNEL_DIMENSION = re.compile(r"(ch|chan|channel|electrode|sensor|lead)(_?name)?s?", re.I)
_RATE_ATTRIBUTES = ("rate", "sfreq", "fs", "sampling_rate", "sample_rate")


@dataclass(slots=True)
class Unpacked:
    """Frames with time last, and what the object that held them says of them.

    channels
        Names for the `channel_axis`.
    channel_axis
        It is the one before time, unless an xarray names another. It counts from the end.
    times
        Each sample's, in seconds or as dates.
    breaks
        The samples that follow a gap.
    """

    frames: np.ndarray
    rate: float | None = None
    channels: list[str] | None = None
    times: np.ndarray | None = None
    breaks: tuple[int, ...] = ()
    channel_axis: int = -2

    def by_channel(self) -> "Unpacked":
        """With the channels just before time, for whatever takes several of them."""
        if self.channel_axis == -2:
            return self
        frames = np.moveaxis(self.frames, self.channel_axis, -2)
        return replace(self, frames=frames, channel_axis=-2)


def _is(x: object, module: str, kind: str) -> bool:
    return isinstance(x, getattr(sys.modules.get(module), kind, ()))


def _describes_itself(x: object) -> bool:
    return hasattr(x, "ch_names") or hasattr(x, "dims") or hasattr(x, "stretches") or _is_pandas(x)


def _is_pandas(x: object) -> bool:
    return _is(x, "pandas", "Series") or _is(x, "pandas", "DataFrame")


def unpack(
    x: Any, axis: int | None = None, iq_axis: int | None = None, *, rows_are_frames: bool = False
) -> Unpacked:
    """An `axis` that is given always wins. Otherwise time is last, unless the object says so.

    With `rows_are_frames`, as scikit-learn has it, only a DataFrame that plainly has channels for
    columns is read along its rows.
    """
    if type(x) is np.ndarray or not _describes_itself(x):
        return Unpacked(time_last(x, axis, iq_axis))
    if _is(x, "pandas", "DataFrame"):
        found = _from_table(x, axis, rows_are_frames)
    elif _is(x, "pandas", "Series"):
        found = _with_clock(Unpacked(time_last(_numbers(x), axis)), indexes.clock_of(x.index))
    elif _is(x, "xarray", "Dataset"):
        return unpack(x.to_dataarray("channel"), axis, iq_axis)
    elif _is(x, "xarray", "DataArray"):
        return _from_xarray(x, axis, iq_axis)
    elif hasattr(x, "ch_names") or hasattr(x, "stretches"):
        found = _from_mne(x) if hasattr(x, "ch_names") else _from_recording(x)
        last = found.frames.ndim - 1
        if axis is not None and check_axis("axis", axis, found.frames.shape) != last:
            return Unpacked(time_last(found.frames, axis, iq_axis))
    else:
        return Unpacked(time_last(x, axis, iq_axis))
    if iq_axis is None:
        return found
    iq_axis = 0 if _is(x, "pandas", "DataFrame") else iq_axis  # the only axis beside time
    return replace(found, frames=time_last(found.frames, None, iq_axis), channels=None)


def unpack_series(x: Any, axis: int | None, iq_axis: int | None = None) -> list[Unpacked] | None:
    """The items of a list that cannot be one array: of different lengths, or described objects.

    The axes are counted as if the list were an array.
    """
    is_array = type(x) is np.ndarray or _is(x, "pandas", "Series")
    if not (x.dtype == object and x.ndim == 1 if is_array else isinstance(x, list | tuple)):
        return None
    first = next(iter(x), None)
    if not (_describes_itself(first) or _is_sequence(first)):
        return None
    if not any(map(_describes_itself, x)):
        if not all(map(_is_sequence, x)):
            raise ValueError("a list of series must not hold single numbers among them")
        if not is_array and len({getattr(item, "shape", None) or len(item) for item in x}) == 1:
            return None
    if axis == 0 and all(_is(item, "pandas", "Series") for item in x):
        return None  # as an array has it
    if 0 in (axis, iq_axis):
        raise ValueError("axis 0 is the list of series itself; the first axis of each is `axis=1`")
    inner = [k - 1 if isinstance(k, int | np.integer) and k > 0 else k for k in (axis, iq_axis)]
    items = [unpack(item, *inner) for item in x]
    for number, item in enumerate(items):
        if item.frames.shape[:-1] != items[0].frames.shape[:-1]:
            raise ValueError(
                f"series may differ only in length, but series 0 has shape {items[0].frames.shape} "
                f"and series {number} {item.frames.shape} with time last; see `axis=`"
            )
        if item.channels != items[0].channels:
            raise ValueError(
                f"series 0 has the channels {items[0].channels!s:.200} and series {number} "
                f"{item.channels!s:.200}; they must be the same"
            )
    return items


def _is_sequence(item: object) -> bool:
    return isinstance(item, list | tuple | range) or getattr(item, "ndim", 0) > 0


def _numbers(x: Any) -> np.ndarray:
    """Of a Series or DataFrame, with NaN for what pandas calls missing."""
    kinds = list(x.dtypes) if x.ndim == 2 else [x.dtype]
    is_nullable = any(not isinstance(kind, np.dtype) for kind in kinds)
    if is_nullable and all(kind.kind in "fiub" for kind in kinds):
        return x.to_numpy(float, na_value=np.nan)
    return x.to_numpy()


def _with_clock(found: Unpacked, clock: indexes.Clock | None) -> Unpacked:
    if clock is None:
        return found
    return replace(found, rate=found.rate or clock.rate, times=clock.times, breaks=clock.breaks)


def _from_table(table: Any, axis: int | None, rows_are_frames: bool) -> Unpacked:
    if axis is None or check_axis("axis", axis, table.shape) == 0:
        column = indexes.clock_column(table)
        if column is not None and (axis is None or table[column].dtype.kind in "Mm"):
            warn_caller(f"the column {column!r} was taken for time, and not for a channel")
            table = table.set_index(column)
        axis = indexes.time_axis_of(table, rows_are_frames) if axis is None else 0
    if texts := [str(name) for name, kind in table.dtypes.items() if kind.kind not in "fciubO"]:
        raise ValueError(f"the columns {', '.join(texts):.200} hold no samples; drop them")
    try:
        frames = time_last(_numbers(table), axis)
    except ValueError as error:
        texts = [str(name) for name, kind in table.dtypes.items() if kind.kind == "O"]
        raise ValueError(f"{error}; see the columns {', '.join(texts):.200}") from error
    if axis != 0:
        return _with_clock(Unpacked(frames), indexes.clock_of(table.columns))
    names = ["_".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in table.columns]
    return _with_clock(Unpacked(frames, channels=names), indexes.clock_of(table.index))


def _from_xarray(array: Any, axis: int | None, iq_axis: int | None) -> Unpacked:
    dimensions = list(array.dims)
    if axis is None:
        named = [k for k, name in enumerate(dimensions) if str(name).lower() in _TIME_DIMENSIONS]
        dated = [k for k, name in enumerate(dimensions) if array[name].dtype.kind in "Mm"]
        timed = sorted(named, key=lambda k: _TIME_DIMENSIONS.index(dimensions[k].lower())) or dated
        axis = timed[0] if timed else -1
    frames = time_last(array.to_numpy(), axis, iq_axis)
    if iq_axis is not None:
        axis = -2 if axis == -1 and iq_axis % array.ndim == array.ndim - 1 else axis
    time = dimensions[axis]
    others = [name for name in dimensions if name != time]
    if iq_axis is not None:
        others.remove(dimensions[iq_axis])
    names, channel_axis = None, -2
    if others:
        channel = next((d for d in others if _CHANNEL_DIMENSION.fullmatch(str(d))), others[-1])
        channel_axis = others.index(channel) - frames.ndim
        if channel in array.coords:
            names = [str(name) for name in array[channel].to_numpy()]
    rate = next((float(array.attrs[key]) for key in _RATE_ATTRIBUTES if key in array.attrs), None)
    clock = None
    if time in array.coords:
        label = f"{time} {array[time].attrs.get('units', '')}".strip()
        clock = indexes.clock_of(array.get_index(time).rename(label))
    return _with_clock(Unpacked(frames, rate, names, channel_axis=channel_axis), clock)


def _from_mne(x: Any) -> Unpacked:
    """Raw, Epochs or Evoked, with all its channels."""
    found = Unpacked(x.get_data(), float(x.info["sfreq"]), list(x.ch_names), x.times)
    if hasattr(x, "first_time"):  # MNE marks where it has joined recordings
        marks = x.annotations
        joins = [
            onset
            for onset, text in zip(marks.onset, marks.description, strict=True)
            if "boundary" in text
        ]
        samples = x.time_as_index(np.subtract(joins, x.first_time), use_rounding=True)
        found.breaks = tuple(sorted({int(k) for k in samples if 0 < k < x.n_times}))
    return found


def _from_recording(recording: Any) -> Unpacked:
    frames, names = recording.samples, recording.channel_names
    breaks = tuple(stretch.start for stretch in recording.stretches[1:])
    is_named = len(names) > 1 and frames.shape[-2] == len(names)
    return Unpacked(frames, recording.rate, names if is_named else None, breaks=breaks)
