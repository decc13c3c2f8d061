"""The lines above a text table: its names, its units and its rate."""

import re
from typing import NamedTuple

import numpy as np

from fastent.io.clocks import TIME_NAME, is_clock
from fastent.io.formats.text.cells import Layout
from fastent.io.formats.text.dialect import COMMENT_MARKS, Dialect, is_content
from fastent.io.formats.text.grid import JUDGED_ROWS, Grid
from fastent.io.labels import LABEL_NAME, are_whole
from fastent.io.options import Reading

_HEADER_LINES = 8
_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_RATE = re.compile(
    r"\b(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|fs)\b(?P<gap>\W{1,9}?)"
    r"(?:(?P<before>[kmg]?)hz(?P<second_gap>\W{1,9}?))?"
    r"(?P<number>\d+(?:[.,]\d+|[' ]\d{3}(?!\d))*(?:e\+?\d+)?)(?![\d.]|,\d)"
    r"[\s,;]?(?P<after>[kmg]?)(?:hz|sa?/s|sps|\W*$)",
    re.I,
)
_THOUSANDS_OR_NOT = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[mµμunk]?(s|v|hz|pa|sec|seconds?|volts?)|[mµμun]a|db[mv]?|m/s\S*|mmhg|bpm"
    r"|(°|deg|rad)\S*|%|a\.u\.|k?g|(?-i:k?[NW])|[ckmµμn]?m|min|rpm|lux|-?",
    re.I,
)
# Numbers, with a word or a mark before or after them.
_WORDY_ROW = re.compile(
    r"(?:[^\W\d]+[.:=]?\s|[^\W\d]+[:=]|[~<>≈*'])?\s*([-+.\d](?:[-+.,;|\s\deE]*\d)?)\s?[^\d\s]*"
)


class Header(NamedTuple):
    """A name and a unit for each column, or for none."""

    names: list[str]
    units: list[str]


def find_header(layout: Layout, grid: Grid, reading: Reading) -> Header:
    """The header above the grid, or pandas's column numbers, which are then taken out of it."""
    if reading.options.skip_rows is None:
        _check_line_above(layout, grid, reading)
    rows = _rows_of_names(layout, grid, reading)
    if rows:
        names, units = _names_and_units(rows, grid)
        width = max(len(names), grid.values.shape[1])
        return Header(*(cells + [""] * (width - len(cells)) for cells in (names, units)))
    if _starts_with_column_numbers(grid):
        reading.notes.append("its first row numbers the columns, so it was taken for a header")
        names = ["" if np.isnan(cell) else f"{cell.real:.0f}" for cell in grid.values[0]]
        for column, cells in grid.texts.items():
            names[column] = cells.first
        grid.drop_first_row()
        return Header(names, [""] * len(names))
    if layout.first_row in ("0", "0,1") and not are_whole(grid.values[:JUDGED_ROWS]):
        reading.notes.append(
            "its first row was read as samples; `skip_rows=1` passes over pandas's column numbers"
        )
    return Header([], [])


def _check_line_above(layout: Layout, grid: Grid, reading: Reading) -> None:
    """Refuse a would-be header that is a likely row of samples but for a word or a mark."""
    line = layout.preamble[-1].strip(' \t",;') if layout.preamble else ""
    match = _WORDY_ROW.fullmatch(line[:200])
    if not match or not is_content(line) or _RATE.search(line[:200]):
        return
    cells = layout.dialect.split(match[1])
    values = [layout.dialect.number(cell) for cell in cells]
    judged = grid.values[:JUDGED_ROWS]
    known = judged.real[np.isfinite(judged)]
    if len(cells) != grid.used_width or not len(known):
        return
    if any(value is None or abs(value - known.mean()) > 2 * np.ptp(known) for value in values):
        return
    is_whole = all(cell.strip(" -").isdigit() for cell in cells)
    if is_whole != are_whole(known):
        return
    count = len(layout.preamble)
    where = f"line {count:,}, {line!r:.40},"
    if not is_whole and not re.search("[:=]", line):  # Channel 1 and Gain: 2.5 are likelier names
        raise ValueError(
            f"{where} can be a header or samples: leave only numbers, or pass `skip_rows={count}`"
        )
    reading.notes.append(f"{where} was taken for a header, not for samples")


def _rows_of_names(layout: Layout, grid: Grid, reading: Reading) -> list[list[str]]:
    """Upwards from the numbers, the lines with a cell for each column."""
    if not layout.preamble:
        return []
    dialect = layout.dialect
    used = grid.used_width
    width = grid.values.shape[1]
    rows: list[list[str]] = []
    for line in reversed(layout.preamble[-_HEADER_LINES:]):
        line = line.strip(" ")
        is_comment = line.startswith(COMMENT_MARKS) and not line.startswith(("#,", "#;", "#\t"))
        cells = _cells(line.lstrip("".join(COMMENT_MARKS)) if is_comment else line, dialect, used)
        is_skipped = bool(reading.options.skip_rows) and all(layout.pattern.numbers(cells))
        if is_skipped or not re.search(r"\w", "".join(cells)) or _RATE.search(line[:200]):
            continue
        # A writer may name columns that it never fills, but a title has words to spare too.
        may_exceed = not is_comment and dialect.separator != " " and used > 1 and len(rows) < 2
        if used <= len(cells) and (len(cells) <= width or may_exceed):
            if not (is_comment and used == 1):
                rows.append(cells)
        elif rows or not is_comment:
            halved = 2 * len(cells) == used > 2 and dialect.separator == ","
            if halved and not rows and not reading.options.decimal and are_whole(grid.values):
                raise ValueError(
                    f"its header has {len(cells)} names and its rows {used} cells; if commas are "
                    "also its decimal marks, save it with semicolons, or else pass `decimal='.'`"
                )
            break
    return rows


def _cells(line: str, dialect: Dialect, used: int) -> list[str]:
    if dialect.separator != " " or '"' in line:
        cells = [cell.strip() for cell in dialect.split(line)]
    else:  # names may hold single spaces, and a unit in brackets belongs to the one before it
        cells = re.split(r"\t| {2,}", line.strip())
        if len(cells) != used:
            cells = re.findall(r"'[^']*'(?!\S)|\S+(?:\s+[(\[]\S*)*", line)
        if len(cells) != used:
            cells = line.split() if line.lstrip().startswith(("(", "[")) else cells
    cells = [re.sub(r"^'(.*)'$", r"\1", cell) for cell in cells]
    if len(cells) >= used and any(map(_UNIT.fullmatch, filter(None, cells))):
        return cells[:used] + list(filter(None, cells[used:]))
    while cells and not cells[-1]:
        cells.pop()
    lacks_row_names = '"' in line and len(cells) == used - 1 > 1  # as R writes
    return ["", *cells] if lacks_row_names else cells


def _names_and_units(rows: list[list[str]], grid: Grid) -> Header:
    """The lowest row names the columns, unless it only describes those above it."""
    top = 0
    while top + 1 < len(rows) and _describes(rows[top], rows[top + 1 :], grid):
        top += 1
    units = max(rows[:top], key=lambda row: sum(map(bool, map(_UNIT.fullmatch, row))), default=[])
    return Header(rows[top], [unit.strip("-") for unit in units[: len(rows[top])]])


def _describes(row: list[str], above: list[list[str]], grid: Grid) -> bool:
    """Whether a row holds units or the like: they are known, or repeat, or stand below Time."""
    if all(map(_UNIT.fullmatch, row)):
        return len(row) > 1 or ":" not in above[0][0]
    if any(map(TIME_NAME.fullmatch, row)) or any(cell[:1].isdigit() for cell in above[0]):
        return False
    if len(set(row)) < len(row):
        return any(len(set(names)) == len(names) for names in above)
    return bool(TIME_NAME.fullmatch(above[0][0])) and is_clock("", grid.column(0), leads=True)


def _starts_with_column_numbers(grid: Grid) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and their index with an empty cell."""
    if len(grid.values) < 2 or grid.values.shape[1] < 2:
        return False
    head = np.delete(grid.values[0], list(grid.texts))
    has_index = len(head) > 1 and np.isnan(head[0])
    numbers = head[1:] if has_index else head
    if not np.array_equal(numbers, np.arange(len(numbers))):
        return False
    # Whole numbers may begin so by chance, and 0, 1 is also the start of a cosine against time.
    has_label = any(LABEL_NAME.fullmatch(cells.first) for cells in grid.texts.values())
    is_unlike = has_label or not are_whole(grid.values[:JUDGED_ROWS])
    return has_index or (len(head) > 2 and is_unlike)


def stated_rates(layout: Layout, grid: Grid, reading: Reading) -> dict[str, float]:
    """The rates that the lines above the table state, by their line."""
    dialect = layout.dialect
    marks = dict.fromkeys([dialect.decimal, ".", ","])
    rates = {}
    for number, line in enumerate(layout.preamble, 1):
        if not (match := _RATE.search(line[:200])):
            continue
        gap = match["gap"] + (match["second_gap"] or "")
        is_in_cells = dialect.separator in gap and not gap.endswith('"')
        written = set(match["number"].split(dialect.separator if is_in_cells else "\n"))
        for cell in sorted(written):
            if _THOUSANDS_OR_NOT.fullmatch(cell) and _hides_its_mark(layout, grid, reading):
                raise ValueError(
                    f"the rate {cell} on line {number:,} can be read two ways; pass `rate=`, or "
                    "the decimal mark as `decimal=`"
                )
            values = (Dialect("\t", mark).number(cell) for mark in marks)
            if value := next(filter(None, values), None):
                where = f"line {number:,}" + (f" ({cell})" if len(written) > 1 else "")
                rates[where] = value.real * _PREFIXES[(match["before"] or match["after"]).lower()]
    return rates


def _hides_its_mark(layout: Layout, grid: Grid, reading: Reading) -> bool:
    """Whole numbers between semicolons come from places with either decimal mark."""
    if reading.options.decimal or reading.options.rate or layout.dialect != Dialect(";", "."):
        return False
    return are_whole(grid.values[:JUDGED_ROWS])
