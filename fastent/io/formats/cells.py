"""Finding the numbers in a text table, between its titles and its closing lines."""

import contextlib
import math
import re
from array import array
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from fastent.io.formats.dialect import Dialect, find_dialect, is_content

_SAMPLE_LINES, _SAMPLE_COLUMNS = 16, 1000
_SUMMARY = re.compile(r"\W*(total|sum|mean|average|min|max)\b", re.I)
# How pandas writes a missing value in a table of one column.
_LONE_EMPTY_CELL = '""'
_EMPTY, _REAL, _COMPLEX = range(3)


@dataclass
class Grid:
    """The rows of a table.

    values, kinds
        The number in each cell, and whether it was empty, real or complex.
    lengths
        The number of cells that each row had.
    texts
        The cells of the columns that hold text.
    """

    dialect: Dialect
    preamble: list[str]
    values: np.ndarray
    kinds: np.ndarray
    lengths: np.ndarray
    line_numbers: np.ndarray
    texts: dict[int, list[str]] = field(default_factory=dict)
    footer: str = ""

    @property
    def used_width(self) -> int:
        """The number of columns, less the empty ones that a trailing separator makes."""
        return max([int(_reach(self.kinds.max(axis=0))), *(column + 1 for column in self.texts)])

    def column(self, index: int) -> np.ndarray:
        """A column down to its last filled cell."""
        values = self.values[: _reach(self.kinds[:, index]), index]
        return values if _COMPLEX in self.kinds[:, index] else values.real

    def rows(self, columns: list[int] | slice) -> tuple[np.ndarray, np.ndarray]:
        """Some columns of every row, and how far along them each row is filled."""
        values, kinds = self.values[:, columns], self.kinds[:, columns]
        return values if _COMPLEX in kinds else values.real, _reach(kinds)

    def without_first_row(self) -> "Grid":
        by_row = ("values", "kinds", "lengths", "line_numbers")
        texts = {column: cells[1:] for column, cells in self.texts.items()}
        return replace(self, texts=texts, **{name: getattr(self, name)[1:] for name in by_row})


def _reach(kinds: np.ndarray) -> np.ndarray:
    """One past the last filled cell along the last axis."""
    return ((kinds != _EMPTY) * np.arange(1, kinds.shape[-1] + 1)).max(axis=-1, initial=0)


def find_grid(lines: list[str], decimal: str | None) -> Grid:
    sample = _sample(lines)
    dialect = find_dialect(sample, lines, decimal)
    pattern = _Pattern(sample, lines[:2], dialect)
    first = _first_row(lines, pattern)
    with contextlib.suppress(ValueError):
        return _plain_grid(lines, first, dialect)
    return _any_grid(lines, first, pattern)


def _sample(lines: list[str]) -> list[str]:
    """Lines spread over the file's later part, so that titles and headers have little say."""
    step = max(1, len(lines) // _SAMPLE_LINES)
    spread = list(filter(is_content, lines[step // 2 :: step]))
    if step > 1 and len(spread) < _SAMPLE_LINES // 4:
        return _sample(list(filter(is_content, lines)))
    spread = [line for line in spread if re.search(r"\d", line)]
    return spread[len(spread) // 4 :]


class _Pattern:
    """The usual number of cells in a row, and which columns hold text."""

    def __init__(self, sample: list[str], top: list[str], dialect: Dialect) -> None:
        self.dialect = dialect
        rows = [dialect.split(line) for line in sample]
        widths = Counter(len(row) for row in reversed(rows))
        self.width = max(widths, key=widths.__getitem__, default=0)
        # A column with even a minority of numbers is a signal, whose other cells are faults.
        votes: Counter[int] = Counter()
        for row in rows:
            for column, cell in enumerate(row[: min(self.width, _SAMPLE_COLUMNS)]):
                if cell.strip():
                    votes[column] += -1 if dialect.number(cell) is None else 3
        self.text_columns = {column for column, vote in votes.items() if vote < 0}
        # Tektronix oscilloscopes list their settings to the left of the first samples.
        margin = min(votes, default=0)
        if margin and all(self._has_margin(dialect.split(line), margin) for line in top):
            self.text_columns |= set(range(margin))

    def _has_margin(self, row: list[str], margin: int) -> bool:
        """Whether a row begins with text, and holds numbers from column `margin` on."""
        rest = self.numbers([""] * margin + row[margin:])
        return bool(rest) and all(rest) and self.dialect.number(row[0]) is None

    def numbers(self, row: list[str]) -> list[bool]:
        """For each cell that should hold a number and holds more than a dash, whether it does."""
        return [
            self.dialect.number(cell) is not None
            for column, cell in enumerate(row[:_SAMPLE_COLUMNS])
            if cell.strip(" -") and column not in self.text_columns
        ]


def _first_row(lines: list[str], pattern: _Pattern) -> int:
    """Where the numbers begin. Narrower rows of numbers above a header describe the table."""
    first, below_header = None, False
    for index, line in enumerate(lines):
        if not is_content(line):
            first = index if first is None and line == _LONE_EMPTY_CELL else first
            continue
        row = pattern.dialect.split(line)
        numbers = pattern.numbers(row)
        is_full = len(row) >= pattern.width
        # A header may hold numbers, but not below another header, and it begins with none but 0.
        leads = numbers[:1] == [True] and 0 not in pattern.text_columns and row[0] not in ("", "0")
        is_faulty = len(row) == pattern.width and any(numbers) and (below_header or leads)
        if (numbers and all(numbers)) or is_faulty:
            first = index if first is None else first
            if is_full:
                break
        elif first is not None and index - first > _SAMPLE_LINES:
            break
        else:
            first = None
            below_header = is_full and not any(numbers) and len(row) > 2 and all(row[1:])
    if first is None:
        raise ValueError("no table of numbers in it")
    return first


def _plain_grid(lines: list[str], first: int, dialect: Dialect) -> Grid:
    """A table with a real number in every cell, by NumPy's much faster parser."""
    last = len(lines)
    while not lines[last - 1].strip():
        last -= 1
    body = lines[first:last]
    if dialect.decimal == ",":
        body = [line.replace(".", "?").replace(",", ".") for line in body]
    separator = None if dialect.separator == " " else dialect.separator
    values = np.loadtxt(body, delimiter=separator, comments=None, ndmin=2)
    if len(values) != len(body):
        raise ValueError("blank lines")
    kinds, lengths = np.full(values.shape, _REAL, np.uint8), np.full(len(body), values.shape[1])
    return Grid(dialect, lines[:first], values, kinds, lengths, np.arange(first, last) + 1)


def _any_grid(lines: list[str], first: int, pattern: _Pattern) -> Grid:
    dialect, header = pattern.dialect, lines[first - 1] if first else None
    kept = [
        index
        for index, line in enumerate(lines[first:], first)
        if (is_content(line) or line == _LONE_EMPTY_CELL) and line != header
    ]
    footer = ""
    while len(kept) > 1 and _is_closing(lines[kept[-1]], lines[first], pattern):
        footer = lines[kept.pop()]

    real, imaginary, found, counts = array("d"), array("d"), bytearray(), array("q")
    texts: dict[int, list[str]] = {column: [] for column in pattern.text_columns}
    for index in kept:
        row = dialect.split(lines[index].partition(" # ")[0])
        counts.append(len(row))
        for column, cells in texts.items():
            cells.append(row[column].strip() if column < len(row) else "")
        for column, cell in enumerate(row):
            is_empty = column in texts or (not cell.strip() and len(row) > 1)
            if (value := math.nan if is_empty else dialect.number(cell)) is None:
                raise not_a_number(index + 1, column + 1, cell)
            real.append(value.real)
            imaginary.append(value.imag)
            found.append(_EMPTY if is_empty else _REAL if type(value) is float else _COMPLEX)

    lengths = np.array(counts)
    width = max(int(lengths.max()), pattern.width)
    if width * len(kept) > 20 * len(found) + 2**20:
        raise ValueError(f"its rows have from {lengths.min():,} to {width:,} cells")
    present = np.arange(width) < lengths[:, None]
    values = np.full(present.shape, math.nan, complex if _COMPLEX in found else float)
    kinds = np.full(present.shape, _EMPTY, np.uint8)
    values.real[present], kinds[present] = real, np.frombuffer(found, np.uint8)
    if _COMPLEX in found:
        values.imag[present] = imaginary
    return Grid(dialect, lines[:first], values, kinds, lengths, np.array(kept) + 1, texts, footer)


def not_a_number(line: int, column: int, cell: str) -> ValueError:
    return ValueError(
        f"line {line:,}, column {column:,}: {cell.strip()!r:.40} is not a number; write NaN if "
        "the sample is missing"
    )


def _is_closing(line: str, first_row: str, pattern: _Pattern) -> bool:
    """Whether a line at the end holds words or totals in place of samples."""
    is_summary = _SUMMARY.match(line) and not _SUMMARY.match(first_row)
    return bool(is_summary) or not all(pattern.numbers(pattern.dialect.split(line)))
