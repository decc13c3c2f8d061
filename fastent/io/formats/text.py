"""Text tables: from the numbers that `cells` finds to named channels, or to a frame a row."""

import json
import re
from dataclasses import replace

import numpy as np

from fastent.io import choices
from fastent.io.formats.cells import Grid, find_grid
from fastent.io.formats.dialect import COMMENT_MARKS
from fastent.io.recording import Recording, Request, from_array
from fastent.io.report import listing

MAX_BYTES = 2**29
_PREFIXES = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_RATE = re.compile(
    r"\b(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|fs)\b\W{1,9}?(?:([kmg]?)hz\W{1,9}?)?"
    r"(\d+(?:[.,]\d+)?(?:e\+?\d+)?)(?![\d.]|,\d)[\s,;]?([kmg]?)(?:hz|sa?/s|sps|\W*$)",
    re.I,
)
_UNIT = re.compile(r"[(\[].*[)\]]|[mµμunk]?(s|v|a|g|hz|pa)|seconds?|sec|volts?|db|-?", re.I)
# MATLAB displays 1 + 2i with spaces, which are not separators.
_SPACED_COMPLEX = re.compile(r"(?<=[\d.]) ([-+]) (?=[\d.,]+(?:[eE][-+]?\d+)?[ij]\b)")


def read_text(request: Request) -> list[Recording]:
    if (size := request.path.stat().st_size) > MAX_BYTES:
        raise ValueError(
            f"a text file may have {MAX_BYTES:,} bytes, and it has {size:,}; binary formats "
            "such as .npy have no limit"
        )
    grid = find_grid(_lines(request.path.read_bytes()), request.options.decimal)
    names = _header(grid)
    if names is None and _starts_with_column_numbers(grid):
        request.notes.append("its first row numbers the columns, so it was taken for a header")
        names = ["" if np.isnan(cell) else f"{cell.real:.0f}" for cell in grid.values[0]]
        grid = grid.without_first_row()
    if grid.footer:
        request.notes.append(f"the lines from {grid.footer!r:.40} on are not part of the table")

    rows, columns = grid.values.shape
    axis = request.options.axis
    if axis is None:
        has_names = names is not None or rows == 1 == columns
        axis = 0 if has_names else choices.table_axis("the table", rows, columns, request)
    elif not -2 <= axis < 2:
        raise ValueError(f"--axis must be 0 (a signal a column) or 1 (a signal a row); got {axis}")
    if 1 in (rows, columns) and names is None:
        axis = int(rows == 1)
    recordings = (_rows if axis and columns > 1 else _columns)(grid, names, request)
    if not recordings:
        raise ValueError("no column of it is a signal; --key picks one by name or position")
    rate = _stated_rate(grid)
    return [replace(one, rate=rate) for one in recordings] if rate else recordings


def _lines(data: bytes) -> list[str]:
    text = data.decode(json.detect_encoding(data), errors="replace").rstrip("\x1a")
    if "\0" in text:
        raise ValueError("it is not text; name its format with --format")
    text = text.replace("\u2212", "-").replace("\ufeff", "")
    if " + " in text or " - " in text:
        text = _SPACED_COMPLEX.sub(r"\1", text)
    return text.splitlines()


def _header(grid: Grid) -> list[str] | None:
    """The last line above the numbers with a name for each column, passing over one of units."""
    used = grid.used_width
    found = None
    for line in reversed(grid.preamble[-8:]):
        bare = line.strip(" ")
        commented = bare.startswith(COMMENT_MARKS) and not bare.startswith(("#,", "#;", "#\t"))
        bare = bare.lstrip("".join(COMMENT_MARKS)) if commented else bare
        if grid.dialect.separator == " ":
            bare = re.sub(r" (?=[(\[])", "\xa0", bare)  # a unit belongs to the name before it
            cells = re.split(r"\t| {2,}", bare.strip())
            cells = cells if len(cells) == used else bare.split(" ")
            cells = [cell.replace("\xa0", " ").strip('"') for cell in cells if cell]
        else:
            cells = grid.dialect.split(bare)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if not any(re.search(r"\w", cell) for cell in cells):
            continue
        if len(cells) == used - 1 > 1 and '"' in line:  # R gives its row names no header
            cells.insert(0, "")
        if not used <= len(cells) <= grid.values.shape[1] or (commented and used == 1):
            if found is None and 2 * len(cells) == used > 2 and grid.dialect.separator == ",":
                raise ValueError(
                    f"its header has {len(cells)} names and its rows {used} cells; if commas are "
                    "both separators and decimal marks, save it with semicolons or tabs"
                )
            if commented and found is None:
                continue
            break
        found = cells + [""] * (grid.values.shape[1] - len(cells))
        if not all(_UNIT.fullmatch(cell) for cell in cells) or "g" in cells or "a" in cells:
            break
    return found


def _starts_with_column_numbers(grid: Grid) -> bool:
    """pandas heads unnamed columns 0, 1, 2, and their index with an empty cell."""
    head, width = grid.values[0], grid.values.shape[1]
    if width > 1 and np.isnan(head[0]):
        head = head[1:]
    elif (
        width == 1
        or np.array_equal(grid.values, grid.values.real.round(), equal_nan=True)
        or width == 2
    ):
        return False
    return len(grid.values) > 1 and np.array_equal(head, np.arange(len(head)))


def _stated_rate(grid: Grid) -> float | None:
    for line in grid.preamble:
        if match := _RATE.search(line[:200]):
            rate = float(match[2].replace(",", "."))
            return rate * _PREFIXES[(match[1] or match[3]).lower()]
    return None


def _columns(grid: Grid, names: list[str] | None, request: Request) -> list[Recording]:
    if grid.dialect.separator == " " and np.ptp(grid.lengths):
        row = int(grid.lengths.argmin())
        raise ValueError(
            f"line {grid.line_numbers[row]:,} has {grid.lengths[row]:,} of {grid.lengths.max():,} "
            "cells, and spaces do not show which are missing; --axis 1 reads a signal a row"
        )
    if skipped := int(np.count_nonzero(np.diff(grid.line_numbers) > 1)):
        request.notes.append(
            f"blank or comment lines between its samples were passed over ({skipped:,} gaps); "
            "NaN marks a missing sample"
        )
    width = grid.values.shape[1]
    titles = [name or str(column) for column, name in enumerate(names or [""] * width)]
    samples = {column: values for column in range(width) if len(values := grid.column(column))}
    rate, signals = None, []
    for position, (column, values) in enumerate(samples.items()):
        name = names[column] if names else ""
        leads = position == 0 and len(samples) > 1
        if choices.is_time(name, values, leads=leads) and len(samples) > 1:
            rate = rate or choices.rate_from_times(name, values)
            if not name or not (choices.TIME_NAME.fullmatch(name) or rate):
                request.notes.append(
                    f"column {titles[column]} only rises, so it was taken for time or an index; "
                    "--key reads it"
                )
        elif name.lower() in ("label", "class") and len(samples) > 1:
            request.notes.append(f"column {name} is not a signal; --axis 1 reads a frame a row")
        else:
            signals.append(column)
    if request.options.key:
        request.notes[:] = [note for note in request.notes if not note.startswith("column ")]
        signals = choices.pick(titles, request.options.key)
        if empty := [titles[column] for column in signals if column not in samples]:
            raise ValueError(f"column {empty[0]} holds no numbers")
    elif words := [titles[c] for c in grid.texts if not choices.TIME_NAME.fullmatch(titles[c])]:
        request.notes.append(f"columns of text were left out: {listing(words)}")
    if len({len(samples[column]) for column in signals}) > 1:
        request.notes.append("its columns end on different rows, and were read up to their ends")
    channels = [replace(from_array(titles[c], samples[c], 0), rate=rate) for c in signals]
    return choices.pair_channels(channels, request)


def _rows(grid: Grid, names: list[str] | None, request: Request) -> list[Recording]:
    """A signal a row. Columns of text, or headed as labels or SNR, describe the rows."""
    labels = snr = None
    kept = []
    for column in range(grid.values.shape[1] if names or grid.texts else 0):
        name = names[column] if names else ""
        if choices.LABEL_NAME.fullmatch(name) or (column in grid.texts and names is None):
            numbers = (f"{value:.15g}" for value in grid.values[:, column].real)
            labels = np.array(grid.texts.get(column) or list(numbers), object)
        elif name.lower() != "z" and choices.SNR_NAME.fullmatch(name):
            snr = grid.values[:, column].real
        elif column not in grid.texts and not (
            names and column == 0 and choices.is_time(name, grid.column(0), leads=not name)
        ):
            kept.append(column)
    values, lengths = grid.rows(kept if names or grid.texts else slice(None))
    if np.ptp(lengths) == 0:
        frames = from_array(
            "" if len(values) > 1 else "0", values[:, : lengths[0]], 1, request.options.iq_axis
        )
        if request.options.key:
            raise ValueError("--key picks columns, and each row of it is a signal")
        return [replace(frames, labels=labels, snr=snr)]
    request.notes.append("its rows differ in length, and were read up to their ends")
    return [
        replace(
            from_array(str(row), values[row, :length], 0),
            labels=None if labels is None else labels[row : row + 1],
            snr=None if snr is None else snr[row : row + 1],
        )
        for row, length in enumerate(lengths)
    ]
