"""Labels as files store them: for frames, or for each sample."""

import itertools
import math
import re
from dataclasses import replace

import numpy as np

from fastent.io.lazy_arrays import Array, is_vector, peek, whole
from fastent.io.options import Reading
from fastent.io.recording import Annotation, Recording

LABEL_NAME = re.compile(r"y|labels?|class(es)?|targets?|mods?|modulations?", re.I)
SNR_NAME = re.compile(r"z|snrs?(_?db)?", re.I)
# Labels of samples last at least this long on average.
_RUN = 16
_ONE_HOT_ROWS = 2**14


def are_whole(values: np.ndarray) -> bool:
    """Whether every value is a whole number, or missing."""
    return np.array_equal(values, values.real.round(), equal_nan=True)


def label_count(values: Array) -> int | None:
    """How many labels an array holds as names, whole numbers or one-hot rows, if it does."""
    if is_vector(values):
        fits = values.dtype.kind in "OSU" or are_whole(peek(values))
        return math.prod(values.shape) if fits and values.shape != (1, 1) else None
    if len(values.shape) != 2:
        return None
    head = values[slice(0, min(values.shape[0], 64)), slice(0, values.shape[1])]
    is_one_hot = np.isin(head, (0, 1)).all() and (head.sum(axis=1) == 1).all()
    return values.shape[0] if is_one_hot else None


def label_values(labels: Array) -> np.ndarray:
    """A name or a number for each label."""
    if is_vector(labels):
        return whole(labels).ravel()
    count, width = labels.shape
    blocks = (slice(k, min(k + _ONE_HOT_ROWS, count)) for k in range(0, count, _ONE_HOT_ROWS))
    return np.concatenate([labels[rows, slice(0, width)].argmax(axis=1) for rows in blocks])


def label_names(values: np.ndarray, reading: Reading) -> np.ndarray:
    """Labels as text, which is empty where one is missing."""
    distinct, codes = np.unique(values, return_inverse=True)
    classes = reading.options.classes
    if values.dtype.kind in "OSU" or (values.dtype == bool and not classes):
        encoding = reading.options.encoding or "utf-8"
        names = [
            value.decode(encoding, "backslashreplace") if isinstance(value, bytes) else str(value)
            for value in distinct
        ]
    elif not classes:
        names = ["" if np.isnan(value) else f"{value:.15g}" for value in distinct.tolist()]
    elif np.isin(distinct, range(len(classes))).all():
        names = [classes[int(value)] for value in distinct]
    else:
        raise ValueError(
            f"`classes=` names classes 0 to {len(classes) - 1}, but its labels run from "
            f"{distinct[0]} to {distinct[-1]}"
        )
    return np.array([name.strip() for name in names], object)[codes]


def _run_starts(values: np.ndarray) -> np.ndarray:
    changes = values[1:] != values[:-1]
    if values.dtype.kind == "f":
        changes &= ~(np.isnan(values[1:]) & np.isnan(values[:-1]))
    return np.r_[0, np.flatnonzero(changes) + 1]


def come_in_runs(values: np.ndarray) -> bool:
    """Whether labels stay the same for long enough to be those of samples."""
    return len(values) >= _RUN * len(_run_starts(values))


def label_samples(
    recording: Recording, title: str, values: np.ndarray, reading: Reading
) -> Recording:
    """A recording, already timed, with each run of equal `values` as an annotation."""
    reading.notes.append(f"{title} was read as a label for each sample")
    longest = max(recording.aligned(), key=lambda group: group.length)
    rate = longest.rate or 1.0
    stretches = longest.stretches
    firsts = [stretch.start for stretch in stretches]
    starts = np.union1d(_run_starts(values), firsts)
    starts = starts[starts < len(values)]
    spans = itertools.pairwise([*starts.tolist(), len(values)])
    homes = np.searchsorted(firsts, starts, side="right") - 1
    annotations = []
    runs = []
    names = label_names(values[starts], reading)
    for (start, stop), home, name in zip(spans, homes, names, strict=True):
        stretch = stretches[home]
        origin = stretch.start / rate if stretch.time is None else stretch.time
        if name:
            onset = origin + (start - stretch.start) / rate
            annotations.append(Annotation(onset, (stop - start) / rate, name))
            runs.append(Annotation(start, stop - start, name))
    has_one_rate = len({channel.rate for channel in recording.channels}) == 1
    return replace(
        recording,
        annotations=tuple(annotations),
        labelled_by_annotations=True,
        label_runs=tuple(runs) if has_one_rate else (),
    )
