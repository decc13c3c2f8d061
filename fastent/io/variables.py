"""From a file's named arrays to recordings: which are signals, and which describe them."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fastent.io import choices
from fastent.io.recording import Array, Recording, Request, from_array, split_columns
from fastent.io.report import listing
from fastent.io.stored import whole

RATE_NAME = re.compile(
    r"(f_?s|sr|sfreq|(s|samp(le|ling)?[ _]?)?rate|samp(le|ling)?[ _]?freq(uency)?)(_hz)?", re.I
)
_DESCRIBES = re.compile(f"{choices.LABEL_NAME.pattern}|{choices.SNR_NAME.pattern}", re.I)
# An array needs this many samples along an axis for that axis to pass for time unasked.
_SHORT = 16
_PEEK = 2**14


def arrange(
    variables: Mapping[str, Array], request: Request, *, matlab: bool = False
) -> list[Recording]:
    """The recordings among `variables`, whose names are paths such as ``data/x``."""
    numeric = {name: array for name, array in variables.items() if array.dtype.kind in "fciub"}
    arrays = {name: array for name, array in numeric.items() if math.prod(array.shape) > 1}
    rates = {
        name.rpartition("/")[0]: float(whole(array).real.item())
        for name, array in numeric.items()
        if math.prod(array.shape) == 1 and RATE_NAME.fullmatch(_leaf(name))
    }
    clocks = [name for name, array in arrays.items() if len(arrays) > 1 and _is_clock(name, array)]
    for name in clocks:
        if rate := choices.rate_from_times(_leaf(name), _peek(arrays[name])):
            rates.setdefault(name.rpartition("/")[0], rate)

    candidates = {name: array for name, array in variables.items() if _DESCRIBES.match(_leaf(name))}
    companions = {name: _companions(name, array, candidates) for name, array in arrays.items()}
    if keys := request.options.key:
        if list(variables) == [""]:
            raise ValueError("--key picks variables or columns, and it holds one unnamed array")
        names = [list(arrays)[i] for i in choices.pick(list(arrays), keys)]
    else:
        # Beside labelled frames, everything else is taken to describe them.
        names = [name for name in arrays if companions[name][0] is not None] or list(arrays)
        described = {other for name in names for other in companions[name]}
        names = [name for name in names if name not in described and name not in clocks]
        if left_out := [name for name in arrays if name not in names and name not in described]:
            request.notes.append(f"not read as signals: {listing(left_out)}; see --key")
    if not names:
        held = f"; it holds {listing(list(variables))}" if any(variables) else ""
        raise ValueError(f"no array of numbers in it{held}")

    in_pairs = len(names) == 2 and all(_is_vector(arrays[name]) for name in names)
    recordings = []
    for name in names:
        labels, snr = (None if other is None else variables[other] for other in companions[name])
        if in_pairs:
            found = [from_array(name, arrays[name], int(np.argmax(arrays[name].shape)))]
        elif labels is not None:
            found = [_labelled(name, arrays[name], labels, snr, request)]
        else:
            found = _unlabelled(name, arrays[name], request, matlab)
        recordings += [replace(one, rate=_nearest(rates, name)) for one in found]
    return choices.pair_channels(recordings, request) if in_pairs else recordings


def _leaf(name: str) -> str:
    return name.rpartition("/")[2]


def _is_vector(array: Array) -> bool:
    return math.prod(array.shape) == max(array.shape, default=1)


def _peek(array: Array) -> np.ndarray:
    return array[tuple(slice(0, min(size, _PEEK)) for size in array.shape)].ravel()


def _is_clock(name: str, array: Array) -> bool:
    leaf = _leaf(name)
    named = choices.TIME_NAME.fullmatch(leaf) or choices.COUNTER_NAME.fullmatch(leaf)
    return bool(named) and _is_vector(array) and choices.is_time(leaf, _peek(array), leads=False)


def _nearest(rates: Mapping[str, float], name: str) -> float | None:
    """The rate given for a variable itself, or else for the innermost group around it."""
    while name and name not in rates:
        name = name.rpartition("/")[0]
    return rates.get(name)


def _companions(
    name: str, array: Array, candidates: Mapping[str, Array]
) -> tuple[str | None, str | None]:
    """The variables with a label and an SNR for each frame of `array`: X_test has y_test."""
    group, _, leaf = name.rpartition("/")
    suffix = leaf[leaf.rfind("_") :] if "_" in leaf else ""
    counts = {array.shape[0], array.shape[-1]}
    if _is_vector(array):
        counts &= {1}

    def find(pattern: re.Pattern[str], fits: Callable[[Array], bool]) -> str | None:
        for other, values in candidates.items():
            folder, _, stem = other.rpartition("/")
            named = pattern.fullmatch(stem) or pattern.fullmatch(stem.removesuffix(suffix))
            if named and other != name and folder == group and counts and fits(values):
                return other
        return None

    def are_labels(values: Array) -> bool:
        if _is_vector(values):
            fitting = math.prod(values.shape) in counts and values.shape != (1, 1)
            return fitting and (values.dtype.kind in "OSU" or choices.are_whole(_peek(values)))
        if len(values.shape) != 2 or values.shape[0] != array.shape[0]:
            return False
        head = values[slice(0, min(values.shape[0], 64)), slice(0, values.shape[1])]
        return bool(np.isin(head, (0, 1)).all() and (head.sum(axis=1) == 1).all())

    def are_levels(values: Array) -> bool:
        return _is_vector(values) and math.prod(values.shape) in {1, *counts}

    labels = find(choices.LABEL_NAME, are_labels)
    return labels, labels and find(choices.SNR_NAME, are_levels)


def _labelled(
    name: str, array: Array, labels: Array, snr: Array | None, request: Request
) -> Recording:
    names = _label_names(labels, request)
    shape, axis, iq_axis = array.shape, request.options.axis, request.options.iq_axis
    frame_axis = 0 if shape[0] == len(names) and axis != 0 else len(shape) - 1
    others = [k for k in range(len(shape)) if k != frame_axis]
    pairs = [k for k in others if shape[k] == 2 and len(shape) == 3 and array.dtype.kind != "c"]
    if pairs and iq_axis is None:
        (time,) = set(others) - {pairs[0]}
        either = f"--iq-axis {pairs[0]} reads I and Q, --axis {time} two channels"
        if axis is not None:
            request.notes.append(f"{name} was read as two real channels; {either}")
        elif snr is not None:
            iq_axis = pairs[0]
            request.notes.append(f"{name} has RadioML's layout and was read as I/Q; {either}")
        else:
            raise ValueError(f"{name} of shape {shape} can be read two ways: {either}")
    if axis is None:
        axis = max(_without(iq_axis, others, len(shape)), default=-1)
    recording = from_array(name, array, axis, iq_axis)
    leading = recording.shape[:-1] or (1,)
    if len(names) not in (1, leading[0 if frame_axis == 0 else -1]):
        raise ValueError(f"its {len(names):,} labels do not fit {name} with --axis {axis}")

    def for_each_row(values: np.ndarray) -> np.ndarray:
        rows = values.reshape(-1, *[1] * (len(leading) - 1)) if frame_axis == 0 else values
        return np.broadcast_to(rows, leading).ravel()

    levels = None if snr is None else for_each_row(whole(snr).ravel().astype(float))
    return replace(recording, labels=for_each_row(names), snr=levels)


def _without(iq_axis: int | None, axes: list[int], count: int) -> list[int]:
    return [k for k in axes if iq_axis is None or k != iq_axis % count]


def _label_names(labels: Array, request: Request) -> np.ndarray:
    """Labels as text, from names, numbers or one-hot rows."""
    if _is_vector(labels):
        values = whole(labels).ravel()
    else:
        count, width = labels.shape
        blocks = (slice(start, min(start + _PEEK, count)) for start in range(0, count, _PEEK))
        values = np.concatenate([labels[rows, slice(0, width)].argmax(axis=1) for rows in blocks])
    distinct, codes = np.unique(values, return_inverse=True)
    classes = request.options.classes
    if values.dtype.kind in "OSU" or (values.dtype == bool and not classes):
        names = [v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in distinct]
    elif not classes:
        names = [choices.number_label(value) for value in distinct.tolist()]
    elif np.isin(distinct, range(len(classes))).all():
        names = [classes[int(value)] for value in distinct]
    else:
        raise ValueError(
            f"--classes names classes 0 to {len(classes) - 1}, but its labels run from "
            f"{distinct[0]} to {distinct[-1]}"
        )
    return np.array([name.strip() for name in names], object)[codes]


def _unlabelled(name: str, array: Array, request: Request, matlab: bool) -> list[Recording]:
    shape, axis, iq_axis = array.shape, request.options.axis, request.options.iq_axis
    title = name or "the array"
    if _is_vector(array):
        return [from_array(name, array, int(np.argmax(shape)), iq_axis)]
    free = _without(iq_axis, [k for k, size in enumerate(shape) if size > 1], len(shape))
    if axis is None:
        choose = _matlab_axis if matlab else _numpy_axis
        axis = choose(title, shape, free, request) if free[1:] else free[0]
    pairs = [k for k in free if shape[k] == 2 and k != axis % len(shape)]
    if pairs and iq_axis is None and array.dtype.kind != "c":
        request.notes.append(
            f"{title} was read as two real channels; --iq-axis {pairs[-1]} reads I and Q"
        )
    if matlab and len(shape) == 2 and axis == 0 and iq_axis is None:
        first, *rest = split_columns(array, [f"{name}[{k}]" for k in range(shape[1])], None)
        if choices.is_time("", first.read(samples=slice(_PEEK))[0], leads=True):
            request.notes.append(f"column 0 of {title} only rises, so it was taken for time")
            return rest
    return [from_array(name, array, axis, iq_axis)]


def _matlab_axis(title: str, shape: tuple[int, ...], free: list[int], request: Request) -> int:
    if len(shape) == 2:
        return choices.table_axis(title, shape[0], shape[1], request)
    if sum(shape[k] >= choices.LONG for k in free) > 1:
        raise ValueError(f"{title} has shape {shape}: say with --axis which axis is time")
    axis = max(free, key=shape.__getitem__)
    request.notes.append(f"time was taken along axis {axis} of {title}; see --axis")
    return axis


def _numpy_axis(title: str, shape: tuple[int, ...], free: list[int], request: Request) -> int:
    """The last axis that could be time. A short one beside a far longer one may be channels."""
    axis = max((k for k in free if shape[k] >= _SHORT), default=free[-1])
    if axis != free[-1] or (shape[axis] < 128 and max(shape) >= 16 * shape[axis]):
        request.notes.append(f"time was taken along axis {axis} of {title} {shape}; see --axis")
    return axis
