"""The cells of a text table as numbers, parsed a block of lines at a time."""

import contextlib
import itertools
import math
import struct
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import orjson

from fastent.io.formats.text.dialect import LONE_EMPTY_CELL, Dialect, Pattern, is_content

# Only the first rows are ever named by their lines.
HEAD_ROWS = 10
# How much of a table stands for all of it, where a guess is checked against its numbers.
JUDGED_ROWS = 2**16
# As Python's objects, numbers take many times their text.
_MOST_JSON = 2**21
_IN_NUMBERS = b"0123456789-+eE \r"


class Texts:
    """A column of text. Each block's cells are kept joined, in a tenth of the room of a list."""

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self._blocks: list[str] = []
        self._count = 0
        self.extend(list(cells))

    def extend(self, cells: list[str]) -> None:
        if cells:
            self._blocks.append("\0".join(cells))
            self._count += len(cells)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        return itertools.chain.from_iterable(block.split("\0") for block in self._blocks)

    def __contains__(self, cell: object) -> bool:
        return any(cell == one for one in self)

    @property
    def first(self) -> str:
        return next(iter(self))


@dataclass
class Grid:
    """The rows of a table.

    values, empty
        The number in each cell, and whether the cell held none.
    texts
        The cells of the columns that hold text.
    line_numbers
        Those of the first rows.
    widths, first_of_width
        How many rows had each number of cells, and the line of the first.
    complex_columns
        Those with a cell that was written as a complex number.
    blank_rows, missing_rows
        Whether rows without samples were passed over, and whether some were kept as missing.
    """

    values: np.ndarray
    empty: np.ndarray
    texts: dict[int, Texts] = field(default_factory=dict)
    line_numbers: list[int] = field(default_factory=list)
    widths: Counter[int] = field(default_factory=Counter)
    first_of_width: dict[int, int] = field(default_factory=dict)
    complex_columns: set[int] = field(default_factory=set)
    blank_rows: bool = False
    missing_rows: bool = False

    @classmethod
    def of(cls, values: np.ndarray, number: int) -> "Grid":
        """Full rows of real numbers, of which the first is line `number`."""
        rows, width = values.shape
        numbers = list(range(number, number + min(rows, HEAD_ROWS)))
        empty = np.zeros(values.shape, bool)
        return cls(values, empty, {}, numbers, Counter({width: rows}), {width: number})

    @property
    def used_width(self) -> int:
        """The number of columns, less the empty ones that a trailing separator makes."""
        if not self.empty[0, -1]:
            return self.empty.shape[1]
        filled = int(reach(np.asarray(self.empty.all(axis=0))))
        return max([filled, *(column + 1 for column in self.texts)])

    def column(self, index: int) -> np.ndarray:
        """A column down to its last filled cell."""
        values = self.values[: reach(self.empty[:, index]), index]
        return values if index in self.complex_columns else values.real

    def texts_beside(self, column: int) -> list[Texts]:
        return [self.texts[k] for k in (column - 1, column + 1) if k in self.texts]

    def drop_first_row(self) -> None:
        self.values = self.values[1:]
        self.empty = self.empty[1:]
        self.line_numbers = self.line_numbers[1:]
        self.texts = {column: Texts(list(cells)[1:]) for column, cells in self.texts.items()}


def reach(empty: np.ndarray) -> np.ndarray:
    """One past the last filled cell along the last axis."""
    if not empty.size or not empty[..., -1].any():
        return np.full(empty.shape[:-1], empty.shape[-1])
    return np.where(empty.all(axis=-1), 0, empty.shape[-1] - empty[..., ::-1].argmin(axis=-1))


def parse(lines: list[str], number: int, pattern: Pattern, header: list[str]) -> Grid:
    """Some lines, of which the first is line `number`. Repeats of the `header` are passed over."""
    if not pattern.text_columns:
        with contextlib.suppress(ValueError):
            grid = _plain_grid(lines, number, pattern.dialect)
            if grid.values.shape[1] >= pattern.width:
                return grid
    return _any_grid(lines, number, pattern, header)


def _plain_grid(lines: list[str], number: int, dialect: Dialect) -> Grid:
    """Lines with a real number in every cell, by parsers that are much faster than Python."""
    text = "\n".join(lines)
    if (values := parse_as_json(text, dialect)) is None:
        if dialect.decimal == ",":
            lines = text.replace(".", "?").replace(",", ".").split("\n")
        separator = None if dialect.separator == " " else dialect.separator
        values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
        if len(values) != len(lines):
            raise ValueError("blank lines")
    return Grid.of(values, number)


def parse_as_json(text: str, dialect: Dialect) -> np.ndarray | None:
    """Rows of one width whose numbers JSON allows, or None. orjson is 3 to 5 times as fast as
    NumPy, and as exact."""
    if len(text) > _MOST_JSON:
        return None
    data = text.encode()
    separator = dialect.separator.encode()
    ignored = (_IN_NUMBERS + dialect.decimal.encode()).replace(separator, b"")
    frame = data.translate(None, ignored) + b"\n"
    width = frame.index(b"\n") + 1
    if frame != (separator * (width - 1) + b"\n") * (len(frame) // width):
        return None
    as_json = bytes.maketrans(b"\n" + separator + dialect.decimal.encode(), b",,.")
    try:
        numbers = orjson.loads(b"[%b]" % data.translate(as_json))
        return np.frombuffer(bytearray(struct.pack(f"{len(frame)}d", *numbers))).reshape(-1, width)
    except (ValueError, struct.error):
        return None


def _rows(lines: list[str], pattern: Pattern, header: list[str]) -> list[int]:
    """The lines that are rows. One row of empty cells only spaces a table; more are missing."""
    is_empty = [False, *map(pattern.is_empty_row, lines), False]
    return [
        index
        for index, line in enumerate(lines)
        if (is_content(line) and line not in header)
        or line == LONE_EMPTY_CELL
        or (is_empty[index + 1] and (is_empty[index] or is_empty[index + 2]))
    ]


def _any_grid(lines: list[str], number: int, pattern: Pattern, header: list[str]) -> Grid:
    dialect = pattern.dialect
    kept = _rows(lines, pattern, header)
    rows = [dialect.split(lines[index].partition(" # ")[0]) for index in kept]
    lengths = np.array([len(row) for row in rows])
    width = max(int(lengths.max()), pattern.width)
    _check_raggedness(len(rows) * width, int(lengths.sum()), int(lengths.min()), width)

    real, imaginary, filled = array("d"), array("d"), bytearray()
    text_columns = set(pattern.text_columns)
    complex_columns = set()
    remarks: dict[int, ValueError] = {}
    for index, row in zip(kept, rows, strict=True):
        for column, cell in enumerate(row):
            is_empty = column in text_columns or (not cell.strip() and len(row) > 1)
            value = None if is_empty else dialect.number(cell)
            if value is None and not is_empty and column not in remarks:
                remarks[column] = not_a_number(number + index, column + 1, cell)
            if type(value) is complex:
                complex_columns.add(column)
            real.append(math.nan if value is None else value.real)
            imaginary.append(0.0 if value is None else value.imag)
            filled.append(value is not None)

    present = np.arange(width) < lengths[:, None]
    values = np.full(present.shape, math.nan, complex if complex_columns else float)
    values.real[present] = real
    if complex_columns:
        values.imag[present] = imaginary
    empty = np.ones(present.shape, bool)
    empty[present] = ~np.frombuffer(filled, bool)
    for column, fault in remarks.items():  # text is a remark only in a column without numbers
        if column in pattern.numeric_columns or not empty[:, column].all():
            raise fault
    texts = {
        column: Texts(row[column].strip() if column < len(row) else "" for row in rows)
        for column in sorted({*text_columns, *remarks})
    }
    found, firsts, counts = np.unique(lengths, return_index=True, return_counts=True)
    return Grid(
        values,
        empty,
        texts,
        [number + index for index in kept[:HEAD_ROWS]],
        Counter(dict(zip(found.tolist(), counts.tolist(), strict=True))),
        {int(size): number + kept[first] for size, first in zip(found, firsts, strict=True)},
        complex_columns,
        blank_rows=len(kept) < len(lines),
        missing_rows=any(pattern.is_empty_row(lines[index]) for index in kept),
    )


def _check_raggedness(padded: int, held: int, least: int, most: int) -> None:
    if padded > 20 * held + 2**20:
        raise ValueError(f"its rows have from {least:,} to {most:,} cells")


def stack(parts: Iterable[Grid], most_rows: int, characters: int) -> Grid:
    """Blocks as one grid, in single precision while that is exact. Unused pages cost nothing."""
    grid = Grid(np.empty((0, 0), np.float32), np.zeros((0, 0), bool))
    count = 0
    for part in parts:
        rows, width = part.values.shape
        grid.widths += part.widths
        with np.errstate(over="ignore"):
            is_exact = part.values.dtype == float and np.array_equal(
                part.values.astype(np.float32), part.values, equal_nan=True
            )
        kind = np.result_type(grid.values, np.float32 if is_exact else part.values)
        room, known = grid.values.shape
        if kind != grid.values.dtype or width > known or count + rows > room:
            shape = (max(most_rows, room, 2 * count + rows), max(width, known))
            _check_raggedness(most_rows * shape[1], characters, min(grid.widths), shape[1])
            values = np.empty(shape, kind)
            empty = np.zeros(shape, bool)
            values[:count, :known] = grid.values[:count]
            values[:count, known:] = math.nan
            empty[:count, known:] = True
            empty[:count, :known][grid.empty[:count]] = True
            grid.values = values
            grid.empty = empty
        block = slice(count, count + rows)
        grid.values[block, :width] = part.values
        grid.values[block, width:] = math.nan
        grid.empty[block, width:] = True
        grid.empty[block, :width][part.empty] = True
        for column in {*grid.texts, *part.texts}:
            cells = grid.texts.setdefault(column, Texts())
            cells.extend([""] * (count - len(cells)) + list(part.texts.get(column, [""] * rows)))
        grid.line_numbers = grid.line_numbers or part.line_numbers
        grid.first_of_width = part.first_of_width | grid.first_of_width
        grid.complex_columns |= part.complex_columns
        grid.blank_rows |= part.blank_rows
        grid.missing_rows |= part.missing_rows
        count += rows
    if not count:
        raise ValueError("no table of numbers in it")
    grid.values = grid.values[:count]
    grid.empty = grid.empty[:count]
    for column in grid.texts:
        if not grid.empty[:, column].all():
            cell = next(filter(None, grid.texts[column]))
            raise ValueError(
                f"column {column + 1} holds both numbers and text, such as {cell!r:.40}"
            )
    return grid


def not_a_number(line: int, column: int, cell: str) -> ValueError:
    return ValueError(
        f"line {line:,}, column {column:,}: {cell.strip()!r:.40} is not a number; write NaN if "
        "the sample is missing"
    )
