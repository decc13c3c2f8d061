"""Finding the numbers in a text table: its separator, its decimal mark and its first row.

`csv` splits the lines. Its Sniffer is no help with numbers, where a comma can be either mark, so
each separator is tried on a sample of lines and the one that leaves the most in numbers wins.
"""

import contextlib
import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from typing import Any

import numpy as np

COMMENT_MARKS = ("#", "%", "//", "; ", "!")
_SEPARATORS = ("\t", ";", "|", ",", " ")
_MISSING = {"", "na", "n/a", "#n/a", "#nv", "null", "none", "-", "--", "?", "."}
_SAMPLE_LINES, _SAMPLE_WIDTH = 16, 1000
_NUMERIC = re.compile(r"\s*\(?[-+]?[\d.,]*\d[\d.,]*([-+\deEdDij.,]*)\)?\s*")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' \xa0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' \xa0\u202f]\d{3})+(,\d*)?"),
}
_COMMA_PAIR = re.compile(
    r"([-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+(?=,)))(?:,(\d+(?:[eE][-+]?\d+)?))?"
)
_EITHER_MARK = "pass --decimal , if the comma is a decimal mark, or --decimal . if it is not"


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        for line in lines:
            if self.separator == " ":
                line = line.replace("\t", " ").strip()
            if '"' in line:
                yield next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            else:
                yield line.split(None if self.separator == " " else self.separator)

    def number(self, cell: str) -> float | complex | None:
        """The value of a cell: NaN if it is missing, None if it is text."""
        cell = cell.strip()
        if cell.lower() in _MISSING:
            return math.nan
        if _GROUPED[self.decimal].fullmatch(cell):
            cell = re.sub(rf"[^-+\d{self.decimal}]", "", cell)
        elif "_" in cell or (self.decimal == "," and "." in cell):
            return None
        cell = cell.replace(self.decimal, ".")
        with contextlib.suppress(ValueError):
            return float(cell)
        with contextlib.suppress(ValueError):
            if _NUMERIC.fullmatch(cell):  # Fortran writes 1.5D+03, and MATLAB 1+2i
                cell = cell.lower().replace("d", "e").replace("i", "j")
                return complex(cell) if "j" in cell else float(cell)
        return None


@dataclass
class Grid:
    """The numeric part of a table. `lengths` has the number of cells that each row really had."""

    dialect: Dialect
    preamble: list[str]
    values: np.ndarray
    line_numbers: np.ndarray
    # These stay unset for a table that has a number in every cell.
    filled: np.ndarray | None = None
    lengths: np.ndarray | None = None
    texts: dict[int, list[str]] = field(default_factory=dict)
    complex_columns: np.ndarray | None = None
    footer: str = ""

    @property
    def used_width(self) -> int:
        """The number of columns, less the empty ones that a trailing separator makes."""
        if self.filled is None:
            return self.values.shape[1]
        return max([int(_reach(self.filled.any(axis=0))), *(c + 1 for c in self.texts)])

    def column(self, index: int) -> np.ndarray:
        """A column down to its last filled cell."""
        values = self.values[:, index]
        if self.filled is None or self.complex_columns is None:
            return values
        values = values[: _reach(self.filled[:, index])]
        return values if self.complex_columns[index] else values.real

    def rows(self, columns: list[int] | slice) -> tuple[np.ndarray, np.ndarray]:
        """Some columns of every row, and how far along them each row is filled."""
        values = self.values[:, columns]
        if self.filled is None or self.complex_columns is None:
            return values, np.full(len(values), values.shape[1])
        is_complex = self.complex_columns[columns].any()
        return values if is_complex else values.real, _reach(self.filled[:, columns])

    def without_first_row(self) -> "Grid":
        rows = {
            name: getattr(self, name) for name in ("values", "line_numbers", "filled", "lengths")
        }
        texts = {column: cells[1:] for column, cells in self.texts.items()}
        return replace(self, texts=texts, **{k: v[1:] for k, v in rows.items() if v is not None})


def _reach(filled: Any) -> np.ndarray:
    """One past the last true value along the last axis."""
    return (filled * np.arange(1, filled.shape[-1] + 1)).max(axis=-1, initial=0)


def find_grid(lines: list[str], decimal: str | None) -> Grid:
    sample = _sample(lines)
    dialect = _find_dialect(sample, lines, decimal)
    width, numeric = _pattern(sample, dialect)
    first = _first_row(lines, dialect, width, numeric)
    with contextlib.suppress(ValueError):
        return _plain_grid(lines, first, dialect)
    return _any_grid(lines, first, dialect, numeric)


def _is_content(line: str) -> bool:
    line = line.strip(' \t,;|"') and line.strip().lstrip('"')
    return bool(line) and (not line.startswith(COMMENT_MARKS) or line.startswith(("#N/A", "#NV")))


def _sample(lines: list[str]) -> list[str]:
    """Lines spread over the file's later part, so that titles and headers have little say."""
    step = max(1, len(lines) // _SAMPLE_LINES)
    spread = [line for line in lines[step // 2 :: step] if _is_content(line)]
    if step > 1 and len(spread) < _SAMPLE_LINES // 4:
        return _sample([line for line in lines if _is_content(line)])
    spread = [line for line in spread if re.search(r"\d", line)]
    return spread[len(spread) // 4 :]


def _find_dialect(sample: list[str], lines: list[str], decimal: str | None) -> Dialect:
    sample = [line[:_SAMPLE_WIDTH] for line in sample]

    def digits_in_numbers(separator: str) -> int:
        score = 0
        for row in Dialect(separator, ".").split(sample):
            for cell in row:
                digits = sum(map(str.isdigit, cell))
                is_mixed = any(mark in cell.strip() for mark in _SEPARATORS[:-1])
                score += digits if _NUMERIC.fullmatch(cell) else -digits * is_mixed
        return score

    text = "\n".join(sample)
    found = [mark for mark in _SEPARATORS if mark in text and mark != decimal]
    # Where no separator occurs, any one leaves a single column.
    separator = max(found, key=digits_in_numbers) if len(found) > 1 else [*found, "\t"][0]
    if (
        decimal is None
        and separator == ","
        and all(_COMMA_PAIR.fullmatch(x.strip()) for x in sample)
    ):
        return Dialect(",", ".") if _are_two_columns(lines) else Dialect("\t", ",")
    if decimal is None and "," in text:
        cells = [cell.strip() for row in Dialect(separator, ".").split(sample) for cell in row]
        decimal = _find_decimal([cell for cell in cells if _NUMERIC.fullmatch(cell)])
    return Dialect(separator, decimal or ".")


def _find_decimal(cells: list[str]) -> str:
    with_comma = [cell for cell in cells if "," in cell]
    if not with_comma:
        return "."
    if not all(_GROUPED["."].fullmatch(cell) for cell in with_comma):
        return ","
    if any("." in cell or cell.count(",") > 1 for cell in cells):
        return "."
    raise ValueError(f"{with_comma[0]} can be read two ways: {_EITHER_MARK}")


def _are_two_columns(lines: list[str]) -> bool:
    """Whether lines such as ``12,5`` are two integers, and not one number with a decimal comma."""
    lines = [line.strip() for line in lines[:10_000] if _is_content(line)]
    matches = [_COMMA_PAIR.fullmatch(line) for line in lines]
    first = next((index for index, match in enumerate(matches) if match), 0)
    pairs = [match for match in matches if match]
    fractions = [match[2] or "" for match in pairs]
    if any(re.fullmatch(r"[-+]?\d+,-\d+", line) for line in lines):
        return True
    if any(re.match(r"0\d|\d+[eE]|$", part) for part in fractions) or any(
        p[1] == "-0" for p in pairs
    ):
        return False
    if first and lines[first - 1].count(",") == 1:
        return True
    if len(pairs) >= 8 and set(np.diff([float(match[1].replace(".", "")) for match in pairs])) == {
        1
    }:
        return True
    # One decimal fraction in ten begins with a zero, unless there is a single decimal place.
    if sum(len(part) > 1 for part in fractions) >= 100:
        return True
    if first and len(lines[first - 1].split()) == 1:
        return False
    example = pairs[0][0] if pairs else "12,5"
    raise ValueError(f"lines such as {example} can be one number or two: {_EITHER_MARK}")


def _pattern(sample: list[str], dialect: Dialect) -> tuple[int, list[bool]]:
    """The usual number of cells in a row, and which columns mostly hold numbers."""
    rows = list(dialect.split(sample))
    votes = [0] * min(max(map(len, rows), default=0), _SAMPLE_WIDTH)
    for row in rows:
        for column, cell in enumerate(row[:_SAMPLE_WIDTH]):
            if cell.strip():
                votes[column] += -1 if dialect.number(cell) is None else 1
    widths = Counter(len(row) for row in reversed(rows))
    return max(widths, key=widths.__getitem__, default=0), [vote >= 0 for vote in votes]


def _holds_numbers(row: list[str], dialect: Dialect, numeric: list[bool]) -> bool:
    cells = [cell for cell, wanted in zip(row, numeric, strict=False) if wanted and cell.strip()]
    return bool(cells) and all(dialect.number(cell) is not None for cell in cells)


def _first_row(lines: list[str], dialect: Dialect, width: int, numeric: list[bool]) -> int:
    """Where the numbers begin. Narrower rows of numbers above a header describe the table."""
    first = None
    for index, (line, row) in enumerate(zip(lines, dialect.split(lines), strict=True)):
        if not _is_content(line):
            if first is None and line.strip() == '""':
                first = index
            continue
        # A header may begin with a column's number, 0; any other number begins a row with a fault.
        is_faulty = len(row) == width and _NUMERIC.fullmatch(row[0]) and row[0].strip() != "0"
        if not _holds_numbers(row, dialect, numeric) and not (
            is_faulty and numeric[0] and width > 1
        ):
            if first is not None and index - first > _SAMPLE_LINES:
                break
            first = None
        elif len(row) >= width:
            return index if first is None else first
        elif first is None:
            first = index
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
    return Grid(dialect, lines[:first], values, np.arange(first, last) + 1)


def _any_grid(lines: list[str], first: int, dialect: Dialect, numeric: list[bool]) -> Grid:
    header = lines[first - 1] if first else None
    kept = [
        index
        for index in range(first, len(lines))
        if (_is_content(lines[index]) or lines[index].strip() == '""') and lines[index] != header
    ]
    footer = ""
    while len(kept) > 1 and lines[kept[-1]].strip() != '""':
        if _holds_numbers(next(dialect.split([lines[kept[-1]]])), dialect, numeric):
            break
        footer = lines[kept.pop()]
    rows = list(dialect.split(lines[index].partition(" #")[0] for index in kept))
    lengths = np.array([len(row) for row in rows])
    width = int(lengths.max())
    if width * len(rows) > 20 * lengths.sum() + 2**20:
        raise ValueError(f"its rows have from {lengths.min():,} to {width:,} cells")

    values = np.full((len(rows), width), complex(math.nan))
    filled, complex_columns = np.zeros(values.shape, bool), np.zeros(width, bool)
    texts = {column: [""] * len(rows) for column, wanted in enumerate(numeric) if not wanted}
    for index, row in enumerate(rows):
        for column, cell in enumerate(row):
            if column in texts:
                texts[column][index] = cell.strip()
            elif (value := dialect.number(cell)) is None:
                raise ValueError(
                    f"line {kept[index] + 1:,}, column {column + 1:,}: {cell.strip()!r:.40} is not "
                    "a number; leave the cell empty if the sample is missing"
                )
            elif cell.strip() or len(row) == 1:
                values[index, column], filled[index, column] = value, True
                if isinstance(value, complex):
                    complex_columns[column] = True
    line_numbers = np.array(kept) + 1
    return Grid(
        dialect,
        lines[:first],
        values,
        line_numbers,
        filled,
        lengths,
        texts,
        complex_columns,
        footer,
    )
