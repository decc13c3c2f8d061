"""BrainVision, EEGLAB and FIF, through MNE. Samples are in its units: volts for EEG."""

import itertools
import re
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastent.core.errors import import_extra
from fastent.io.companions import header_text
from fastent.io.options import Reading
from fastent.io.picking import pick_channels
from fastent.io.recording import Annotation, Channel, Recording, Stretch

# How BrainVision, EEGLAB and MNE itself mark where a recording was paused, cut or joined.
_BREAK = re.compile(r"New Segment/.*|((BAD|EDGE) )?boundary|BAD_ACQ_SKIP", re.I)
# MNE changes its level of logging for the whole process during each call.
_lock = threading.Lock()


def read_brainvision(reading: Reading) -> list[Recording]:
    (recording,) = _read(reading, "io.read_raw_brainvision")
    # MNE goes by the size of the data file, and so does not see that it was cut.
    stated = re.search(r"^DataPoints=(\d+)", header_text(reading.path), re.M)
    if stated and int(stated[1]) > recording.length:
        raise ValueError(
            f"truncated: its header promises {int(stated[1]):,} samples; it has "
            f"{recording.length:,}"
        )
    return [recording]


def read_eeglab(reading: Reading) -> list[Recording]:
    try:
        return _read(reading, "io.read_raw_eeglab")
    except TypeError:  # it has several trials
        return _read(reading, "read_epochs_eeglab")


def read_fif(reading: Reading) -> list[Recording]:
    if re.search(r"[-_]epo\.", reading.path.name):
        return _read(reading, "read_epochs", preload=False)
    return _read(reading, "io.read_raw_fif")


def _read(reading: Reading, function: str, **settings: Any) -> list[Recording]:
    reader: Any = import_extra("mne", "mne")
    for name in function.split("."):
        reader = getattr(reader, name)
    with _lock:
        recording = from_mne(reader(reading.path.absolute(), verbose="error", **settings))
    if len(recording.stretches) > 1:
        reading.notes.append("it was paused or cut, and no window crosses those places")
    return [pick_channels(recording, reading)]


def from_mne(data: Any) -> Recording:
    """An MNE `Raw`, or `Epochs` labelled by their events."""
    rate = float(data.info["sfreq"])
    length = len(data.times) if hasattr(data, "events") else int(data.n_times)
    channels = tuple(Channel(name, length, rate, index=k) for k, name in enumerate(data.ch_names))
    return _epochs(data, channels) if hasattr(data, "events") else _raw(data, channels)


def _raw(raw: Any, channels: tuple[Channel, ...]) -> Recording:
    def fetch(_: slice, indices: Sequence[int], samples: slice) -> np.ndarray:
        with _lock:
            return raw.get_data(list(indices), samples.start, samples.stop, verbose="error")[None]

    marks = raw.annotations
    annotations = tuple(
        Annotation(float(onset - raw.first_time), float(duration), str(label))
        for onset, duration, label in zip(
            marks.onset, marks.duration, marks.description, strict=True
        )
    )
    rate = raw.info["sfreq"]
    length = channels[0].length
    edges = {0, length}
    for onset, duration, label in annotations:
        if _BREAK.fullmatch(label):
            # EEGLAB puts a boundary halfway between two samples.
            edges.add(int(onset * rate + 0.75))
            edges.add(int((onset + duration) * rate + 0.75) if "SKIP" in label else 0)
    spans = itertools.pairwise(sorted(edge for edge in edges if 0 <= edge <= length))
    stretches = tuple(Stretch(start, stop, start / rate) for start, stop in spans)
    recording = Recording("", channels, fetch, annotations=annotations)
    return recording.with_channels(stretches=stretches)


def _epochs(epochs: Any, channels: tuple[Channel, ...]) -> Recording:
    def fetch(frames: slice, indices: Sequence[int], samples: slice) -> np.ndarray:
        with _lock:
            return epochs.get_data(list(indices), item=frames, verbose="error")[..., samples]

    if not epochs.preload:  # until then, it is not known which are rejected
        epochs = epochs.copy()
        epochs.drop_bad(verbose="error")
    names = {code: name for name, code in epochs.event_id.items()}
    labels = np.array([names.get(code, str(code)) for code in epochs.events[:, 2]], object)
    return Recording("", channels, fetch, (len(labels),), labels=labels)
