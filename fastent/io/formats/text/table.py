"""From a text's grid and header to named channels, or to a frame a row."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fastent.io.assembly import from_array
from fastent.io.axes import table_axis
from fastent.io.clocks import is_clock, timed
from fastent.io.columns import Column, Roles, find_roles, from_table, text_column
from fastent.io.formats.text.cells import Layout, find_table
from fastent.io.formats.text.decoding import load_text
from fastent.io.formats.text.grid import Grid, Texts, not_a_number, reach
from fastent.io.formats.text.header import Header, find_header, stated_rates
from fastent.io.formats.text.leading_rows import check_leading_rows
from fastent.io.labels import LABEL_NAME, SNR_NAME, label_names
from fastent.io.lazy_arrays import Array, LazyArray
from fastent.io.options import Reading
from fastent.io.recording import Recording
from fastent.io.report import listing

BLANK_ROWS = "blank or comment lines between its samples were passed over; NaN marks a missing one"


def read_text(reading: Reading) -> list[Recording]:
    return from_text(load_text(reading), reading)


def from_text(text: str, reading: Reading, prefix: str = "") -> list[Recording]:
    """The recordings in a table, whose channels' names get a `prefix`."""
    layout, grid = find_table(text, reading.options.decimal, reading.options.skip_rows or 0)
    header = find_header(layout, grid, reading)
    if layout.footer:
        reading.notes.append(f"the lines from {layout.footer!r:.40} on are not part of the table")
    stated = stated_rates(layout, grid, reading)
    if has_signals_in_rows(grid, header.names, reading):
        return from_rows(grid, header.names, stated, reading, prefix)
    columns, roles = table_columns(layout, grid, header, reading, prefix)
    return [from_table(columns, roles, stated, reading)]


def has_signals_in_rows(grid: Grid, names: list[str], reading: Reading) -> bool:
    rows, columns = grid.values.shape
    axis = reading.options.axis
    if axis is not None and not -2 <= axis < 2:
        raise ValueError(f"`axis=` must be 0 (a signal a column) or 1 (a signal a row); got {axis}")
    if columns == 1 or (rows == 1 and not names):
        return columns > 1
    if axis is None:
        axis = 0 if names else table_axis("the table", rows, columns, reading)
    return axis % 2 == 1


def table_columns(
    layout: Layout, grid: Grid, header: Header, reading: Reading, prefix: str = ""
) -> tuple[list[Column], Roles]:
    width = grid.values.shape[1]
    if needs_full_rows(layout, header):
        check_widths(grid, max([0, *(k + 1 for k in range(width) if not grid.empty[:, k].all())]))
    names = header.names or [""] * width
    units = header.units or [""] * width
    if reading.options.skip_rows is None:
        check_leading_rows(layout, grid, reading)
    if grid.missing_rows and _first_column_is_time(grid, names[0]):
        _drop_empty_rows(grid)
    if grid.blank_rows:
        reading.notes.append(BLANK_ROWS)
    if grid.missing_rows:
        reading.notes.append("its runs of rows with only empty cells were read as missing samples")
    columns = [
        text_column(name, grid.texts[k], grid.texts_beside(k))
        if k in grid.texts
        else Column(name, _double(grid.column(k)) if k < width else np.empty(0), units[k])
        for k, name in enumerate(names)
    ]
    return columns, find_roles(columns, reading, prefix)


def needs_full_rows(layout: Layout, header: Header) -> bool:
    """Whether nothing says which cell a short row lacks."""
    return not header.names or layout.dialect.separator == " "


def check_widths(grid: Grid, needed: int, usual: int = 0) -> None:
    """Refuse rows of fewer than `needed` cells."""
    if min(grid.widths) < needed:
        usual = usual or grid.widths.most_common(1)[0][0]
        odd = max(grid.widths, key=lambda width: abs(width - usual))
        raise ValueError(
            f"line {grid.first_of_width[odd]:,} has {odd:,} cells where others have {usual:,}, so "
            "its columns are in doubt; `axis=1` reads a signal a row"
        )


def _first_column_is_time(grid: Grid, name: str) -> bool:
    return 0 in grid.texts or is_clock(name, grid.column(0), leads=True)


def _drop_empty_rows(grid: Grid) -> None:
    """A row that lacks even its time is no sample."""
    kept = np.count_nonzero(~grid.empty, axis=1) > 0
    for cells in grid.texts.values():
        kept |= np.fromiter(map(bool, cells), bool)
    grid.texts = {k: Texts(itertools.compress(cells, kept)) for k, cells in grid.texts.items()}
    grid.values = grid.values[kept]
    grid.empty = grid.empty[kept]
    grid.missing_rows = False
    grid.blank_rows = True


def _double(values: np.ndarray) -> Array:
    """A long table is kept in single precision where that is exact, and read as double."""
    if values.dtype != np.float32:
        return values
    return LazyArray(values.shape, np.dtype(float), lambda region: values[region].astype(float))


def from_rows(
    grid: Grid, names: list[str], stated: Mapping[str, float], reading: Reading, prefix: str = ""
) -> list[Recording]:
    """A signal a row. Columns of text, or headed as labels or SNR, describe the rows."""
    if reading.options.key:
        raise ValueError("`key=` picks columns, and each row of it is a signal")
    kept, labels, snr = _row_parts(grid, names, reading)
    values = grid.values[:, kept]
    if not grid.complex_columns.intersection(np.arange(grid.values.shape[1])[kept].tolist()):
        values = values.real
    lengths = reach(grid.empty[:, kept])
    if np.ptp(lengths) == 0:
        name = prefix.rstrip("/") or ("" if len(values) > 1 else "0")
        frames = from_array(name, _double(values[:, : lengths[0]]), 1, reading.options.iq_axis)
        return [timed(replace(frames, labels=labels, snr=snr), None, stated, reading)]
    reading.notes.append("its rows differ in length, and were read up to their ends")
    rate = reading.inferred_rate(stated)
    return [
        replace(
            from_array(f"{prefix}{row}", _double(values[row, :length]), 0).with_channels(rate=rate),
            labels=None if labels is None else labels[row : row + 1],
            snr=None if snr is None else snr[row : row + 1],
        )
        for row, length in enumerate(lengths)
    ]


def _row_parts(
    grid: Grid, names: list[str], reading: Reading
) -> tuple[list[int] | slice, np.ndarray | None, np.ndarray | None]:
    """The columns that hold the rows' samples, and the rows' labels and SNR."""
    if not names and not grid.texts:
        return slice(None), None, None
    if not names:
        _check_row_texts(grid, reading)
    labels = snr = None
    kept = []
    left_out = []
    for column in range(grid.values.shape[1]):
        name = names[column] if names else ""
        numbers = grid.values[:, column].real.astype(float)
        if LABEL_NAME.fullmatch(name) or (column in grid.texts and not names):
            cells = np.array(list(grid.texts[column]), object) if column in grid.texts else numbers
            labels = label_names(cells, reading)
        elif name.lower() != "z" and SNR_NAME.fullmatch(name):
            snr = numbers
        elif column in grid.texts or (
            names and not column and (not name or is_clock(name, numbers))
        ):
            left_out.append(name or str(column))
        else:
            kept.append(column)
    if left_out:
        reading.notes.append(f"column {listing(left_out)} holds text or counts, and was left out")
    return kept, labels, snr


def _check_row_texts(grid: Grid, reading: Reading) -> None:
    """Without a header, text labels a row only from its ends. Elsewhere it hides a sample."""
    numeric = np.flatnonzero(~grid.empty.all(axis=0))
    for column, cells in sorted(grid.texts.items()):
        if (numeric < column).any() and (numeric > column).any():
            raise not_a_number(grid.line_numbers[0], column + 1, cells.first)
    first = listing([f"{cells.first!r:.20}" for cells in grid.texts.values()])
    reading.notes.append(f"text such as {first} was taken to label its row, not for a sample")
