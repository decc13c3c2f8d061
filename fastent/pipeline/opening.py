"""Finding the inputs and opening them all, so that mistakes show before the long work."""

import functools
import glob
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fastent.io.annotations import annotations_for
from fastent.io.finding import File, PathLike, find_files
from fastent.io.options import ReadOptions
from fastent.io.recording import Recording
from fastent.io.report import error_line
from fastent.pipeline.files import Outline, is_cheap_to_open, outline_files
from fastent.pipeline.frames import Frames
from fastent.pipeline.framing import Framing, Note
from fastent.pipeline.labels import LabelFiles, alike_labels
from fastent.pipeline.processes import Shelf, fork_map

if TYPE_CHECKING:
    from fastent.pipeline.source import Source

OWN_LABELS = "own"
_FILES_AT_ONCE = 64
_GROUPS_WORTH_PROCESSES = 4
_SHELF_BYTES = 2**27


def open_files(
    source: "Source",
    paths: Sequence[Path],
    framing: Framing,
    labels: PathLike | None,
) -> list[Path]:
    """Give `source` the frames of `paths`, and return every file that they depend on."""
    report = source.report
    label_files = None if labels in (None, OWN_LABELS) else LabelFiles(labels or "")
    files = _find(source, paths, label_files)
    paired = label_files.pair([file.path for file in files]) if label_files else {}
    inputs = [file.path for file in files] + [p for p in paired.values() if isinstance(p, Path)]
    if source.processes > 1 and not all(is_cheap_to_open(f.path, source.reading) for f in files):
        source.processes = 1

    statuses = {}
    for file, outline in zip(files, _outlines(source, files), strict=True):
        name = file.source
        note = functools.partial(report.note, name)
        for line in outline.notes:
            note(line)
        if outline.status is None:
            report.fail(name, outline.failure)
            continue
        statuses[name] = outline.status
        recordings = outline.recordings
        inputs += {path for recording in recordings for path in recording.files[1:]}
        try:
            if labels is not None:
                recordings = _with_labels(recordings, paired.get(file.path), source.reading, note)
            source.signals += framing.cut(recordings, note)
        except (OSError, ValueError) as error:
            report.fail(name, error_line(error))
    if alike := alike_labels(_labels_of(source.signals)):
        report.note("", f"labels that differ only in their spelling were kept apart: {alike}")
    if source.checkpoints is not None:
        source.checkpoints.record_inputs(statuses)
    report.flush()
    return inputs


def _labels_of(signals: list[Frames]) -> set[str]:
    found: set[str] = set()
    for signal in signals:
        labels = signal.window_labels.labels if signal.window_labels else signal.row_labels
        found.update(() if labels is None else labels.tolist())
    return found


def _find(source: "Source", paths: Sequence[Path], label_files: LabelFiles | None) -> list[File]:
    expanded = [one for path in paths for one in _expand(path)]
    files, notes = find_files(expanded, source.reading, label_files.is_one if label_files else None)
    for note in notes:
        source.report.note("", note)
    if not files:
        raise ValueError("every input is a label file, so there is no recording")
    return files


def _expand(path: Path) -> list[Path]:
    """The files that a pattern stands for, since not every shell gives them."""
    if not any(mark in str(path) for mark in "*?[") or path.exists():
        return [path]
    return list(map(Path, sorted(glob.glob(str(path))))) or [path]


def _outlines(source: "Source", files: list[File]) -> Iterator[Outline]:
    groups = [files[k : k + _FILES_AT_ONCE] for k in range(0, len(files), _FILES_AT_ONCE)]
    outline = functools.partial(outline_files, folder=Path.cwd(), options=source.reading)
    if source.processes == 1 or len(groups) < _GROUPS_WORTH_PROCESSES:
        yield from itertools.chain.from_iterable(source.mapper(outline, groups))
        return
    yield from outline([groups[0].pop(0)])  # which imports the reader for all of them
    # Small files leave their samples here, so that the process that computes need not parse them.
    shelf = Shelf(_SHELF_BYTES)
    count = min(source.processes, len(groups))
    with fork_map(functools.partial(outline, shelf=shelf), groups, count) as found:
        yield from (one.reading_from(shelf) for one in itertools.chain.from_iterable(found))


def _with_labels(
    recordings: list[Recording], label_file: Path | str | None, options: ReadOptions, note: Note
) -> list[Recording]:
    """Recordings that take their labels from a file or, without one, from their annotations."""
    if isinstance(label_file, str):
        raise ValueError(label_file)
    if any(recording.frame_shape for recording in recordings):
        raise ValueError("it holds separate frames, and `labels=` are for a continuous recording")
    if label_file is not None:
        if not all(channel.rate for recording in recordings for channel in recording.channels):
            raise ValueError("labels over time need its sampling rate; pass `rate=`")
        annotations = annotations_for(recordings[0].files[0], label_file, note, options)
        recordings = [replace(one, annotations=annotations, label_runs=()) for one in recordings]
    found = {one for recording in recordings for one in recording.annotations}
    events = sum(one.duration == 0 for one in found)
    if events == len(found):
        raise ValueError(f"{label_file or 'it'} has no annotation with a duration to label windows")
    if events:
        note(f"{events:,} annotations have no duration, so they label no window")
    return [replace(recording, labelled_by_annotations=True) for recording in recordings]
