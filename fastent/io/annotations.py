"""Files of labels over time."""

import itertools
import math
import operator
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fastent.core.durations import UNITS_A_SECOND
from fastent.io.file_names import told_format
from fastent.io.formats.edf import edf_annotations, edf_start
from fastent.io.formats.excel import sheet_texts
from fastent.io.formats.text.decoding import load_text
from fastent.io.formats.text.dialect import Dialect, find_decimal, is_content
from fastent.io.formats.wfdb_records import wfdb_annotations
from fastent.io.options import Reading, ReadOptions
from fastent.io.reader import blame_file, read_options
from fastent.io.recording import Annotation
from fastent.io.report import counted

# For each part, the names of its column, the best first. A unit may follow a name.
_NAMES = {
    "onset": ["onset", "start", "begin", "from", "time"],
    "duration": ["duration", "length", "dur"],
    "end": ["end", "stop", "offset", "to"],
    "label": [
        "label",
        "description",
        "stage",
        "trial_type",
        "class",
        "annotation",
        "event",
        "type",
    ],
}
_HEADER_HINT = "give it a header of onset, duration (or end) and label"


def read_annotations(
    path: str | os.PathLike[str], *, decimal: str | None = None, encoding: str | None = None
) -> tuple[Annotation, ...]:
    """Read labels over time, each with its `onset` and `duration` in seconds, in order.

    The file is EDF+ (such as a hypnogram), WFDB annotations (such as ``100.atr``), or a text table
    or spreadsheet with columns for the onset, the duration or end, and the label. `decimal` and
    `encoding` are as for `read`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "stages.csv").write_text("start (min),end (min),stage\\n1,3,N2")
    ...     read_annotations(Path(folder, "stages.csv"))
    (Annotation(onset=60.0, duration=120.0, label='N2'),)
    """
    path = Path(path)
    kind = told_format(path) or "WFDB annotations"
    reading = Reading(path, kind, read_options(decimal=decimal, encoding=encoding))
    try:
        with blame_file(kind):
            found = _read(reading)
        if not found:
            raise ValueError("it holds no annotations")
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return tuple(sorted(found))


def annotations_for(
    recording: Path, path: Path, note: Callable[[str], object], options: ReadOptions
) -> tuple[Annotation, ...]:
    """The labels in `path` on the clock of `recording`. An EDF+ file counts from its own start."""
    try:
        found = read_annotations(path, encoding=options.encoding)
    except ValueError:  # their decimal mark may be another, so the recording's only settles doubts
        if options.decimal is None:
            raise
        found = read_annotations(path, encoding=options.encoding, decimal=options.decimal)
    if not told_format(path) == told_format(recording) == "edf":
        return found
    theirs = edf_start(path)
    ours = edf_start(recording)
    if theirs == ours:
        return found
    if theirs is None or ours is None or abs(theirs - ours).days:
        note("its labels have an unrelated date, so they were taken to begin when it does")
        return found
    shift = (theirs - ours).total_seconds()
    note(f"by their headers, its labels begin at {shift:+,.0f} s, and were moved to match")
    return tuple(one._replace(onset=one.onset + shift) for one in found)


def _read(reading: Reading) -> tuple[Annotation, ...]:
    path = reading.path
    path.stat()  # a missing file is named as one, whatever its format
    if reading.format == "edf":
        return edf_annotations(path)
    if reading.format == "text":
        return _from_table(load_text(reading), reading)
    if reading.format == "excel":
        sheets = list(sheet_texts(path)[0].values())
        if len(sheets) != 1:
            raise ValueError(f"it has {len(sheets)} sheets of numbers; labels come from one")
        return _from_table(sheets[0], reading)
    if told_format(path) is None and path.suffix:
        return wfdb_annotations(path)
    raise ValueError("labels come from EDF+, WFDB annotations, a text table or a spreadsheet")


def _from_table(text: str, reading: Reading) -> tuple[Annotation, ...]:
    header, rows = _cells(text)
    onset, span, label = _columns(header) if header else (0, 1, 2)
    for number, cells in rows.items():
        if len(cells) <= max(onset, span, label) or any(cells[max(len(header), 3) :]):
            raise ValueError(f"line {number:,} has {counted(len(cells), 'cell')}; {_HEADER_HINT}")
    times = [cells[column] for cells in rows.values() for column in (onset, span)]
    dialect = Dialect("\t", reading.options.decimal or find_decimal(times))
    onsets = _seconds(rows, onset, header, dialect)
    spans = _seconds(rows, span, header, dialect)
    if not header and any(onsets) and all(map(operator.le, onsets, spans)):
        raise ValueError(f"its second column could be durations or ends; {_HEADER_HINT}")
    if header and _find("duration", header) is None:
        spans = list(map(operator.sub, spans, onsets))

    found = []
    for (number, cells), start, duration in zip(rows.items(), onsets, spans, strict=True):
        if not math.isfinite(start):
            raise ValueError(f"line {number:,} has no onset")
        if duration == math.inf:
            raise ValueError(f"line {number:,} has no end")
        if duration < 0:
            raise ValueError(f"line {number:,} ends before it begins")
        found.append(Annotation(start, 0.0 if math.isnan(duration) else duration, cells[label]))
    return tuple(found)


def _cells(text: str) -> tuple[list[str], dict[int, list[str]]]:
    """The header, which may be a comment or absent, and the rows below it by their lines."""
    lines = text.splitlines()
    separators = Counter(map(_separator, filter(is_content, reversed(lines))))
    if len(separators) > 1:  # titles and closing words have spaces
        del separators[" "]
    dialect = Dialect(max(separators, key=separators.__getitem__, default=" "), ".")
    header: list[str] = []
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in dialect.split(line)]
        if not header and len(cells) > 2 and _names_columns(names := _uncommented(line, dialect)):
            header = names
            rows.clear()
        elif header and not rows and (units := _units(cells, len(header))):
            header = [f"{name} {unit}".strip() for name, unit in zip(header, units, strict=True)]
        elif is_content(line):
            if dialect.separator == " " and len(header) <= 3:  # a label may have several words
                cells[2:] = [" ".join(cells[2:])] if cells[2:] else []
            rows[number] = cells
    return header, rows


def _separator(line: str) -> str:
    return next((mark for mark in "\t;,|" if line.count(mark) >= 2), " ")


def _uncommented(line: str, dialect: Dialect) -> list[str]:
    return [cell.strip() for cell in dialect.split(line.lstrip("# "))]


def _units(cells: list[str], width: int) -> list[str]:
    """A unit of time or nothing for each column, if that is what the row holds."""
    units = [cell.strip("()[]-").lower() for cell in cells] + [""] * (width - len(cells))
    fits = len(units) == width and all(not unit or unit in UNITS_A_SECOND for unit in units)
    return units if fits else []


def _names_columns(cells: list[str]) -> bool:
    """A label may be called start too, but it stands beside numbers."""
    return _find("onset", cells) is not None and not any(cell[:1].isdigit() for cell in cells)


def _find(part: str, header: list[str]) -> int | None:
    for name, (position, cell) in itertools.product(_NAMES[part], enumerate(header)):
        if re.fullmatch(rf"(sleep[ _]?)?{name}([\W_].*|time)?", cell.strip(), re.I):
            return position
    return None


def _columns(header: list[str]) -> tuple[int, int, int]:
    onset, duration, end, label = (_find(part, header) for part in _NAMES)
    span = end if duration is None else duration
    if label is None and len(header) == 3:
        label = min({0, 1, 2} - {onset, span})
    if onset is None or span is None or label is None:
        raise ValueError(f"its columns are {', '.join(header):.200}; {_HEADER_HINT}")
    return onset, span, label


def _seconds(
    rows: dict[int, list[str]], column: int, header: list[str], dialect: Dialect
) -> list[float]:
    heading = header[column] if header else ""
    unit = re.sub(r"^[a-z]+([ _]?time)?[\W_]*(in )?|\W*$", "", heading.lower())
    if unit and unit not in UNITS_A_SECOND:
        raise ValueError(f"column {heading} must be in seconds, or name a unit of time")
    found = []
    for number, cells in rows.items():
        value = dialect.number(cells[column])
        if not isinstance(value, float):
            raise ValueError(f"line {number:,}: {cells[column]!r:.40} is not a number of seconds")
        found.append(value / UNITS_A_SECOND.get(unit, 1))
    return found
