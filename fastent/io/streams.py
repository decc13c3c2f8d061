"""Raw samples or text from a stream that cannot be sought in, such as standard input."""

import codecs
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from fastent.core.framing import merge_iq
from fastent.io.clocks import Clock
from fastent.io.columns import Roles, clock_of, from_table
from fastent.io.dates import read_moments
from fastent.io.formats.raw import SAMPLE_TYPE, SampleType, sample_type
from fastent.io.formats.text.cells import Layout
from fastent.io.formats.text.decoding import find_encoding, tidy
from fastent.io.formats.text.grid import Grid
from fastent.io.formats.text.header import find_header, stated_rates
from fastent.io.formats.text.table import (
    BLANK_ROWS,
    check_widths,
    from_text,
    needs_full_rows,
    table_columns,
)
from fastent.io.options import Reading, ReadOptions
from fastent.io.reader import at_rate, blame_file
from fastent.io.recording import Recording

BLOCK_BYTES = 2**20
# A table's layout is judged on its first lines: this many with numbers, or all that have come.
_HEAD_LINES = 24
MAX_WAITING = 2**26
_BROKEN = "its clock has a gap or a restart, which only a file may have"


class Stream(NamedTuple):
    """`blocks` yields arrays of (channels, samples) as they arrive, and may add to `notes`."""

    channel_names: list[str]
    rate: float | None
    is_complex: bool
    notes: list[str]
    blocks: Iterator[np.ndarray]


def open_stream(file: IO[bytes], options: ReadOptions) -> Stream:
    """Raw samples of `options.format`, or else a text table, for whose first lines this waits."""
    kind = options.format or "text"
    # read1 returns what has come, where read would wait for a full block.
    read = getattr(file, "read1", file.read)
    chunks = iter(lambda: read(BLOCK_BYTES), b"")
    if kind == "text":
        with blame_file(kind):
            return _text_stream(chunks, Reading(Path("-"), kind, options))
    if not SAMPLE_TYPE.fullmatch(kind):
        raise ValueError(f"a stream can be raw samples or text; {kind} must be read from a file")
    samples = sample_type(kind, options)
    return Stream(["0"], options.rate, samples.parts == 2, [], _raw_blocks(chunks, samples))


def _raw_blocks(chunks: Iterator[bytes], kind: SampleType) -> Iterator[np.ndarray]:
    waiting = b""
    for chunk in chunks:
        data = waiting + chunk
        count = len(data) // kind.size
        waiting = data[count * kind.size :]
        if count:
            stored = np.frombuffer(data, kind.component, count * kind.parts)
            yield kind.decode(stored.reshape(1, count, kind.parts))
    if waiting:
        raise ValueError(f"truncated, or not {kind.name}: it ends in the middle of a sample")


def _whole_lines(chunks: Iterator[bytes], encoding: str | None) -> Iterator[str]:
    """Text, in pieces that end with a line."""
    first = b""
    for chunk in chunks:
        first += chunk
        if first.count(b"\n") > _HEAD_LINES or len(first) >= BLOCK_BYTES:
            break
    # A chunk may end inside a character, but no line does, except in UTF-16.
    judged = first[: len(first) // 4 * 4] if b"\0" in first else first.rpartition(b"\n")[0]
    decoder = codecs.getincrementaldecoder(encoding or find_encoding(judged or first))()
    waiting = ""
    for chunk in itertools.chain([first], chunks):
        waiting += decoder.decode(chunk)
        end = max(waiting.rfind("\n"), waiting.rfind("\r", 0, -1)) + 1
        if end:
            yield waiting[:end]
            waiting = waiting[end:]
        _check_waiting(len(waiting))
    yield waiting + decoder.decode(b"", final=True)


def _check_waiting(characters: int) -> None:
    if characters > MAX_WAITING:
        raise ValueError(f"no row of samples has ended in {MAX_WAITING:,} characters")


def _may_be_a_row(line: str) -> bool:
    return line[:1].isdigit() or line.rstrip(' \t",;|)ij')[-1:].isdigit()


def _text_stream(chunks: Iterator[bytes], reading: Reading) -> Stream:
    options = reading.options
    if options.axis in (1, -1):
        raise ValueError("a stream's signals are its columns, so `axis=1` needs a file")
    pieces = _whole_lines(chunks, options.encoding)
    head = ""
    numbered = -(options.skip_rows or 0)
    for piece in pieces:
        head += piece
        numbered += sum(map(_may_be_a_row, piece.splitlines()))
        _check_waiting(len(head))
        if numbered >= _HEAD_LINES:
            break
    else:
        recording, *more = from_text(tidy(head), reading)
        if more or recording.frame_shape:
            raise ValueError("a stream's signals are its columns; pass `axis=0`, or a file")
        _check_unbroken(recording)
        return _stream(recording, reading, iter([recording.read()]))

    head = tidy(head)
    layout = Layout(head, options.decimal, options.skip_rows or 0)
    grid = layout.grid()
    header = find_header(layout, grid, reading)
    columns, roles = table_columns(layout, grid, header, reading)
    recording = from_table(columns, roles, stated_rates(layout, grid, reading), reading)
    _check_unbroken(recording)
    if roles.labels is not None:
        reading.notes[-1] = f"column {roles.titles[roles.labels]} was left out of the stream"
    clock = clock_of(roles.signals[0], columns[roles.signals[0]], roles)
    lines = head.splitlines()
    end = layout.body_end(lines)
    later = _later_grids(pieces, layout, lines[end:], end + 1, reading)
    needed = grid.used_width if needs_full_rows(layout, header) else 0
    blocks = _text_blocks(itertools.chain([grid], later), roles, clock, recording, needed)
    return _stream(recording, reading, blocks)


def _stream(recording: Recording, reading: Reading, blocks: Iterator[np.ndarray]) -> Stream:
    rate = at_rate(recording, reading.options.rate).channels[0].rate
    reading.notes[:] = dict.fromkeys(reading.notes)
    is_complex = any(channel.is_complex for channel in recording.channels)
    return Stream(recording.channel_names, rate, is_complex, reading.notes, blocks)


def _check_unbroken(recording: Recording) -> None:
    if any(len(channel.stretches) > 1 for channel in recording.channels):
        raise ValueError(_BROKEN)


def _later_grids(
    pieces: Iterator[str], layout: Layout, waiting: list[str], number: int, reading: Reading
) -> Iterator[Grid]:
    """Lines that may be closing words wait until a row of samples follows them."""
    while True:
        with blame_file("text"):
            piece = next(pieces, None)
        if piece is None:
            break
        waiting += tidy(piece).splitlines()
        if end := layout.body_end(waiting):
            grid = layout.parse(waiting[:end], number)
            if grid.blank_rows and BLANK_ROWS not in reading.notes:
                reading.notes.append(BLANK_ROWS)
            yield grid
            number += end
            del waiting[:end]
        _check_waiting(sum(len(line) + 64 for line in waiting))
    if layout.footer:
        reading.notes.append(f"the lines from {layout.footer!r:.40} on are not part of the table")


def _text_blocks(
    grids: Iterator[Grid], roles: Roles, clock: Clock | None, first: Recording, needed: int
) -> Iterator[np.ndarray]:
    """The signals' samples. Each row must have the `needed` number of cells."""
    position = next((k for k, one in roles.clocks.items() if one is clock), None)
    is_complex = any(channel.is_complex for channel in first.channels)
    last: Grid | None = None
    for grid in grids:
        if not grid.empty[:, len(roles.titles) :].all():
            raise ValueError(f"line {grid.first_of_width[max(grid.widths)]:,} has too many cells")
        lacks_signals = grid.values.shape[1] <= max(roles.signals)
        usual = max(needed, max(roles.signals) + 1)
        check_widths(grid, usual if lacks_signals else needed, usual)
        block = grid.values[:, roles.signals].T
        if len(block) > len(first.channels):
            block = merge_iq(block, 0)[None]
        if block.dtype.kind == "c" and not is_complex:
            raise ValueError("its first rows are real, and later ones complex")
        block = block.astype(complex if is_complex else float, copy=False)
        if clock and clock.rate and position is not None:
            times = _times(position, last, grid)
            if len(breaks := clock.breaks_in(times)):
                yield block[:, : breaks[0] + len(block.T) - len(times)]
                raise ValueError(_BROKEN)
        last = grid
        yield block


def _times(column: int, last: Grid | None, grid: Grid) -> np.ndarray:
    """A clock's values in a grid, after its final one in the `last`. Empty if they are no times."""
    if column not in grid.texts:
        return np.r_[last.values[-1:, column].real if last else [], grid.values[:, column].real]
    cells = {
        k: [*(list(last.texts[k])[-1:] if last else []), *grid.texts[k]]
        for k in (column, column - 1, column + 1)
        if k in grid.texts and (last is None or k in last.texts)
    }
    moments = read_moments(cells.pop(column), list(cells.values()))
    return moments.seconds if moments else np.empty(0)
