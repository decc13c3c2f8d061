"""How a text table separates its cells and writes its numbers.

`csv.Sniffer` is no help with numbers, where a comma can be a separator or a decimal mark. Each
separator is tried on a sample of lines, and the one that leaves the most digits in numbers wins.
"""

import csv
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from fastent.io.dates import is_moment

COMMENT_MARKS = ("#", "%", "//", "; ", "!")
_SEPARATORS = "\t;|, "
_SPREADSHEET_ERRORS = ("#N/A", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?")
_MISSING = {"", "NA", "N/A", "NULL", "NONE", "-", "--", "?", ".", *_SPREADSHEET_ERRORS}
_SAMPLE_WIDTH = 400
_SAMPLE_COLUMNS = 1000
# How pandas writes a missing value in a table of one column.
LONE_EMPTY_CELL = '""'
_DIGITS = re.compile(r"\d+")
_NUMBER_LIKE = re.compile(r"\(?[-+.,]*\d[-+\d.,eEdDij]*\)?")
# Digits in groups of three, for each decimal mark.
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
_COMMA_PAIR = re.compile(
    r"([-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+(?=,)))(?:,(\d+(?:[eE][-+]?\d+)?))?"
)
_COMMA_COMPLEX = re.compile(r"\(?[-+]?\d+,\d+([eE][-+]?\d+)?[-+]\d+,\d+([eE][-+]?\d+)?[ij]\)?")
_EITHER_MARK = "pass `decimal=','` if the comma is a decimal mark, or `decimal='.'` if it is not"


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str

    def split(self, line: str) -> list[str]:
        if '"' not in line:
            return line.split(None if self.separator == " " else self.separator)
        if self.separator == " ":
            line = line.replace("\t", " ").strip()
        return next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))

    def number(self, cell: str) -> float | complex | None:
        """The value of a cell: NaN if it is missing, None if it is text."""
        if "_" not in cell and (self.decimal == "." or "." not in cell):
            try:
                return float(cell.replace(self.decimal, "."))
            except ValueError:
                pass
        cell = unicodedata.normalize("NFKC", cell).strip()
        if cell.upper() in _MISSING:
            return math.nan
        if _GROUPED[self.decimal].fullmatch(cell):
            cell = re.sub(rf"[^-+\d{self.decimal}]", "", cell)
        if not _NUMBER_LIKE.fullmatch(cell) or (self.decimal == "," and "." in cell):
            return None
        # Fortran writes 1.5D+03, and MATLAB 1+2i.
        cell = cell.lower().replace(self.decimal, ".").replace("d", "e").replace("i", "j")
        try:
            return complex(cell) if "j" in cell else float(cell)
        except ValueError:
            return None


class Pattern:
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
        self.numeric_columns = set(votes) - self.text_columns
        self._stamps = {
            (column, _DIGITS.sub("0", row[column].strip()))
            for column in self.text_columns
            for row in rows
            if column < len(row) and len(_DIGITS.findall(row[column])) > 1
        }
        # Some instruments list their settings to the left of the first samples.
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

    def is_stamped(self, row: list[str]) -> bool:
        """Whether a row has text of the form that the rows' dates or times have."""
        forms = (_DIGITS.sub("0", cell.strip()) for cell in row[:_SAMPLE_COLUMNS])
        return bool(self._stamps) and not self._stamps.isdisjoint(enumerate(forms))

    def is_empty_row(self, line: str) -> bool:
        """Whether a line has all of a row's separators, and nothing between them."""
        separator = self.dialect.separator
        return 1 < self.width == line.count(separator) + 1 and not line.strip(f'{separator} "')

    def has_samples(self, line: str) -> bool:
        """Whether a line could be a row. Its remarks, in columns without numbers, do not count."""
        cells = self.dialect.split(line.partition(" # ")[0])
        kept = [cell if k in self.numeric_columns else "" for k, cell in enumerate(cells)]
        is_full = len(cells) >= self.width
        numbers = self.numbers(kept if is_full and any(kept) else cells)
        return all(numbers) and bool(numbers or not self.text_columns or self.is_stamped(cells))


def is_content(line: str) -> bool:
    """Whether a line is neither a comment nor a row of empty cells."""
    if not line.strip(_SEPARATORS + '"'):
        return False
    line = line.lstrip(' \t"')
    return not line.startswith(COMMENT_MARKS) or line.startswith(_SPREADSHEET_ERRORS)


def find_dialect(sample: list[str], lines: list[str], decimal: str | None) -> Dialect:
    sample = [line[:_SAMPLE_WIDTH].strip(" ") for line in sample]
    text = "\n".join(sample)
    # Where no separator occurs, any one leaves a single column.
    found = [mark for mark in _SEPARATORS if mark in text and mark != decimal] or ["\t"]
    separator = max(found, key=lambda mark: _score(sample, mark)) if found[1:] else found[0]
    if decimal is None and separator == "," and all(map(_COMMA_PAIR.fullmatch, sample)):
        return Dialect(",", ".") if _are_two_columns(lines) else Dialect("\t", ",")
    if decimal is None and separator == "," and any(map(_COMMA_COMPLEX.fullmatch, sample)):
        return Dialect("\t", ",")
    if decimal is None and "," in text:
        cells = [cell.strip() for line in sample for cell in Dialect(separator, ".").split(line)]
        cells = [unicodedata.normalize("NFKC", cell) for cell in cells]
        decimal = find_decimal(list(filter(_is_like_a_number, cells)))
    return Dialect(separator, decimal or ".")


def _is_like_a_number(cell: str) -> bool:
    return any(form.fullmatch(cell) for form in (_NUMBER_LIKE, *_GROUPED.values()))


def _score(sample: list[str], separator: str) -> int:
    """Digits in numbers and dates, less those in cells that another separator would split."""
    point, comma = Dialect(separator, "."), Dialect(separator, ",")
    score = 0
    for cell in (cell.strip() for line in sample for cell in point.split(line)):
        digits = sum(map(str.isdigit, cell))
        if point.number(cell) is not None or comma.number(cell) is not None or is_moment(cell):
            score += digits
        elif any(mark in cell for mark in _SEPARATORS.rstrip(" ")):
            score -= digits
    return score


def find_decimal(cells: list[str]) -> str:
    with_comma = [cell for cell in cells if "," in cell]
    if not all(map(_GROUPED["."].fullmatch, with_comma)):
        return ","
    if not with_comma or any("." in cell or cell.count(",") > 1 for cell in cells):
        return "."
    raise ValueError(f"{with_comma[0]} can be read two ways: {_EITHER_MARK}")


def _are_two_columns(lines: list[str]) -> bool:
    """Whether lines such as ``12,5`` are two integers, and not one number with a decimal comma."""
    lines = [line.strip() for line in lines[:10_000] if is_content(line)]
    matches = list(map(_COMMA_PAIR.fullmatch, lines))
    first = next((index for index, match in enumerate(matches) if match), 0)
    header = lines[first - 1] if first else ""
    pairs = [(match[1], match[2] or "") for match in matches if match]
    if any(re.fullmatch(r"[-+]?\d+,-\d+", line) for line in lines):
        return True
    if any(left == "-0" or re.match(r"0\d|\d+[eE]|$", right) for left, right in pairs):
        return False
    steps = np.diff([float(left.replace(".", "")) for left, _ in pairs])
    if header.count(",") == 1 or (len(steps) >= 8 and (steps == 1).all()):
        return True
    # One decimal fraction in ten begins with a zero, unless there is a single decimal place.
    if sum(len(right) > 1 for _, right in pairs) >= 100:
        return True
    if re.fullmatch(r"[^\s,]+( ?[(\[].*[)\]])?", header):
        return False
    example = ",".join(pairs[0]) if pairs else "12,5"
    raise ValueError(f"lines such as {example} can be one number or two: {_EITHER_MARK}")
