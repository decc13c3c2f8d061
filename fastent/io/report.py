"""Errors and notes about files, as lines for the user."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fastent.core.undefined import warn_caller

_NOTE_LINES = 100
_LINES_OF_A_KIND = 3
_NUMBER = re.compile(r"\d[\d,.]*")


def listing(names: Sequence[str], limit: int = 8) -> str:
    """Names for a message: a few in full, and a count of the rest."""
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(name[:200] for name in names[:limit]) + rest


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def error_line(error: BaseException) -> str:
    """An error's cause, on one line."""
    if isinstance(error, OSError) and error.strerror:
        where = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str | Path) else ""
        return where + error.strerror
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    return " ".join(str(error).split())


class FailedInputsError(ValueError):
    """Some inputs could not be read.

    `failed` has the cause for each, `outcome` says what was done all the same, and `result` is
    what the call would have returned.
    """

    def __init__(self, failed: dict[str, str], outcome: str = "", result: object = None) -> None:
        super().__init__(failed, outcome, result)
        self.failed = failed
        self.outcome = outcome
        self.result = result

    def __str__(self) -> str:
        causes = [f"{source}: {cause}" for source, cause in self.failed.items()]
        more = [f"{len(causes) - 3:,} more files failed"] if len(causes) > 3 else []
        return "; ".join(filter(None, [*causes[:3], *more, self.outcome]))


def _warn(line: str) -> None:
    warn_caller(line.removeprefix("note: ").removeprefix("warning: "))


@dataclass
class Report:
    """What the user must hear of a run. `tell` gets each line; by default it is a warning."""

    tell: Callable[[str], object] = _warn
    failed: dict[str, str] = field(default_factory=dict)
    _notes: dict[str, dict[str, None]] = field(default_factory=dict)

    def fail(self, source: str, cause: str) -> None:
        """Name a file that could not be read to its end, once."""
        if source not in self.failed:
            self.failed[source] = cause.removeprefix(f"{source}: ")
            self.tell(f"error: {source}: {self.failed[source]}")

    def raise_failures(self, outcome: str = "", result: object = None) -> None:
        if self.failed:
            raise FailedInputsError(self.failed, outcome, result)

    def note(self, source: str, note: str) -> None:
        self._notes.setdefault(note, {})[source] = None

    def flush(self) -> None:
        """Tell the waiting notes, with one line for all the files that share one. Of those that
        differ only in their numbers a few are told, so that they do not bury the others."""
        kinds = defaultdict(list)
        for note, sources in self._notes.items():
            line = f"{listing(list(sources), 2)}: {note}" if any(sources) else note
            kinds[_NUMBER.sub("", note)].append(line)
        lines = []
        for alike in kinds.values():
            lines += alike[:_LINES_OF_A_KIND]
            if rest := alike[_LINES_OF_A_KIND:]:
                lines.append(
                    rest[-1] + (f" (and {len(rest) - 1:,} more like it)" if rest[1:] else "")
                )
        for line in lines[:_NOTE_LINES]:
            self.tell(f"note: {line}")
        if rest := lines[_NOTE_LINES:]:
            self.tell(f"note: {len(rest):,} more notes, the last of them: {rest[-1]}")
        self._notes.clear()
