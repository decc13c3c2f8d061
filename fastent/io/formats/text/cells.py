"""Finding the numbers in a text table, between its titles and its closing lines.

The text is parsed a block of lines at a time, since Python's strings take many times its size.
"""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator

from fastent.io.formats.text.dialect import LONE_EMPTY_CELL, Pattern, find_dialect, is_content
from fastent.io.formats.text.grid import Grid, parse, parse_as_json, stack

_BLOCK_CHARACTERS = 2**18
_HEAD_CHARACTERS = 2**11
_SAMPLE_LINES = 16
_LINE_END = re.compile(r"\r\n?|\n")
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d]{3}")
_SUMMARY = re.compile(r"\W*(total|sum|mean|average|min|max)\b", re.I)


class Layout:
    """Where a text's table begins and ends, and how its rows are written."""

    def __init__(self, text: str, decimal: str | None, skipped: int = 0) -> None:
        self._text = text
        self._edges = [0]
        while len(text) - self._edges[-1] > 2 * _BLOCK_CHARACTERS and (
            end := _LINE_END.search(text, self._edges[-1] + _BLOCK_CHARACTERS)
        ):
            self._edges.append(end.end())
        self._edges.append(len(text))
        self._top = text[: self._edges[1]].splitlines()
        count = len(self._edges) - 1
        lines = self._top[skipped:]
        for index in sorted({count // 2, count - 1} - {0}):
            lines += self._block(index)
        sample = _sample(lines)
        self.dialect = find_dialect(sample, lines, decimal)
        self.pattern = Pattern(sample, lines[:2], self.dialect)
        first = skipped + _first_row(itertools.islice(self._lines(), skipped, None), self.pattern)
        *self.preamble, self.first_row = itertools.islice(self._lines(), first + 1)
        self.footer = ""

    def _block(self, index: int) -> list[str]:
        if not index:
            return self._top
        return self._text[self._edges[index] : self._edges[index + 1]].splitlines()

    def _lines(self) -> Iterator[str]:
        return itertools.chain.from_iterable(map(self._block, range(len(self._edges) - 1)))

    def grid(self) -> Grid:
        """All of the table."""
        if len(self._edges) == 2:
            body = self._top[len(self.preamble) :]
            return self.parse(body[: self.body_end(body)], len(self.preamble) + 1)
        most_rows = max(self._text.count("\n"), self._text.count("\r")) + 1
        return stack(self._parts(), most_rows, len(self._text))

    def _parts(self) -> Iterator[Grid]:
        passed = len(self.preamble)
        number = passed + 1
        waiting: list[str] = []
        for index in range(len(self._edges) - 1):
            lines = self._block(index)
            waiting += lines[passed:]
            passed = max(0, passed - len(lines))
            if end := self.body_end(waiting):
                yield self.parse(waiting[:end], number)
                number += end
                del waiting[:end]

    def body_end(self, lines: list[str]) -> int:
        """Where the last row of samples ends. Words or totals after it are the `footer`."""
        self.footer = ""
        for end in range(len(lines), 0, -1):
            line = lines[end - 1]
            if line == LONE_EMPTY_CELL or line == self.first_row:
                return end
            if is_content(line):
                is_summary = _SUMMARY.match(line) and not _SUMMARY.match(self.first_row)
                if not is_summary and self.pattern.has_samples(line):
                    return end
                self.footer = line
        return 0

    def parse(self, lines: list[str], number: int) -> Grid:
        """Some lines of the table, of which the first is line `number` of the text."""
        if not lines:
            raise ValueError("no table of numbers in it")
        return parse(lines, number, self.pattern, self.preamble[-1:])


def find_table(text: str, decimal: str | None, skipped: int = 0) -> tuple[Layout, Grid]:
    """A text's layout and all of its table."""
    if 2 * _HEAD_CHARACTERS < len(text) <= 2 * _BLOCK_CHARACTERS:
        with contextlib.suppress(ValueError):
            return _plain_table(text, decimal, skipped)
    layout = Layout(text, decimal, skipped)
    return layout, layout.grid()


def _plain_table(text: str, decimal: str | None, skipped: int) -> tuple[Layout, Grid]:
    """A small file is seldom more than its first lines show, and then needs no list of lines."""
    head = text[:_HEAD_CHARACTERS].rpartition("\n")[0]
    layout = Layout(head, decimal, skipped)
    body = text.split("\n", len(layout.preamble))[-1].rstrip("\r\n")
    may_be_decimals = "," in layout.first_row and "." not in layout.first_row
    if body.startswith(layout.first_row) and not (may_be_decimals and layout.pattern.width < 3):
        values = parse_as_json(body, layout.dialect)
        if values is not None and values.shape[1] == len(layout.pattern.numeric_columns):
            return layout, Grid.of(values, len(layout.preamble) + 1)
    raise ValueError("it needs a closer look")


def _sample(lines: list[str]) -> list[str]:
    """Lines spread over the file's later part, so that titles and headers have little say."""
    step = max(1, len(lines) // _SAMPLE_LINES)
    spread = list(filter(is_content, lines[step // 2 :: step]))
    if step > 1 and len(spread) < _SAMPLE_LINES // 4:
        return _sample(list(filter(is_content, lines)))
    spread = list(filter(_DIGIT.search, spread))
    # Beside a few long rows, a title is still too large a share.
    longest = max(map(len, spread), default=0)
    spread = [one for one in spread if 8 * len(one) > longest or not _WORD.search(one)]
    return spread[len(spread) // 4 :]


def _first_row(lines: Iterable[str], pattern: Pattern) -> int:
    """Where the numbers begin. Narrower rows of numbers above a header describe the table."""
    first = None
    below_header = False
    empty_rows = 0
    for index, line in enumerate(lines):
        if not is_content(line):
            first = index if first is None and line == LONE_EMPTY_CELL else first
            empty_rows = empty_rows + 1 if pattern.is_empty_row(line) else 0
            continue
        row = pattern.dialect.split(line)
        numbers = pattern.numbers(row)
        is_full = len(row) >= pattern.width
        # A header may hold numbers, but not below another header, and it begins with none but 0.
        leads = numbers[:1] == [True] and 0 not in pattern.text_columns and row[0] not in ("", "0")
        is_faulty = len(row) == pattern.width and any(numbers) and (below_header or leads)
        if (numbers and all(numbers)) or is_faulty:
            first = index - (empty_rows if empty_rows > 1 else 0) if first is None else first
            if is_full:
                break
        elif is_full and pattern.is_stamped(row):  # a row without its numbers, or else a title
            first = index if first is None else first
        elif first is not None and index - first > _SAMPLE_LINES:
            break
        else:
            first = None
            below_header = is_full and not any(numbers) and len(row) > 2 and all(row[1:])
        empty_rows = 0
    if first is None:
        raise ValueError("no table of numbers in it")
    return first
