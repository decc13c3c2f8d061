"""First rows that hold a count, a date or a rate, where a table's samples should begin."""

import numpy as np

from fastent.io.formats.text.cells import Layout
from fastent.io.formats.text.grid import HEAD_ROWS, JUDGED_ROWS, Grid
from fastent.io.labels import are_whole
from fastent.io.options import Reading

# A leading value is no sample if it lies this many times the range of the rest outside it.
_FAR = 10
_FEWEST_REST = 12
# Most tables are settled by this many rows, which is quicker.
_NEXT_ROWS = 64


def check_leading_rows(layout: Layout, grid: Grid, reading: Reading) -> None:
    """Refuse first rows that are very likely a header, and name one that may be."""
    count = min(len(grid.line_numbers) - 1, len(grid.values) - _FEWEST_REST, HEAD_ROWS)
    if count < 1 or len(grid.texts) == grid.values.shape[1]:
        return
    values = grid.values.real
    with np.errstate(invalid="ignore", over="ignore"):
        if far := _far_rows(values, count):
            row, example = far
            _refuse(grid, row, f"numbers such as {example:.12g}, far outside all the rest")
        if not grid.texts and layout.dialect.decimal not in layout.first_row:
            _check_whole_first_row(grid, reading)


def _refuse(grid: Grid, row: int, what: str) -> None:
    first = grid.line_numbers[0]
    last = grid.line_numbers[row]
    lines = f"line {first:,} holds" if first == last else f"lines {first:,} to {last:,} hold"
    raise ValueError(
        f"{lines} {what}: pass `skip_rows={last}` if they are a header, or `skip_rows=0` if they "
        "are samples"
    )


def _far_rows(values: np.ndarray, count: int) -> tuple[int, float] | None:
    """The last of the first `count` rows that belongs to a header, and a value that shows it."""
    head = values[:count].astype(float)
    head[np.isinf(head)] = np.nan
    rest = values[count:]
    for judged in (rest[:_NEXT_ROWS], rest):
        low = np.fmin.reduce(judged, dtype=float)
        high = np.fmax.reduce(judged, dtype=float)
        if not (np.maximum(low - head, head - high) > _FAR * (high - low)).any():
            return None
    # A signal that dies away is as far from its tail, but not from its next samples.
    for row in reversed(range(count)):
        outside = np.maximum(low - head[row], head[row] - high)
        far = (outside > _FAR * (high - low)) & (high > low)
        if far.any():
            break
        low = np.fmin(low, head[row])
        high = np.fmax(high, head[row])
    else:
        return None
    example = float(head[row][far][0])
    has_fractions = not are_whole(rest[:JUDGED_ROWS])
    for cells in head[row + 1 :, np.isfinite(low)]:  # the next, such as a rate, need not be far out
        is_odd = (has_fractions and are_whole(cells)) or (len(cells) > 1 and not np.ptp(cells))
        if not (is_odd and cells.all()):
            break
        row += 1
    return row, example


def _check_whole_first_row(grid: Grid, reading: Reading) -> None:
    """A count or a rate may lie among the samples. Its value or its form can still betray it."""
    first = grid.values[0].real
    rest = grid.values[1:].real
    line = grid.line_numbers[0]
    if len(rest) in first.tolist():
        steps = abs(np.diff(grid.values[:, first.tolist().index(len(rest))].real))
        what = f"{len(rest)}, which is the number of rows below it"
        if steps[0] > np.fmax.reduce(steps[1:]):
            _refuse(grid, 0, what)
    elif any(cell % 1 for cell in rest[0].tolist()) and are_whole(first) and (first > 1).all():
        if (rest[:JUDGED_ROWS] % 1 == 0).mean() > 0.05:
            return
        what = "only whole numbers, unlike the rest"
    else:
        return
    reading.notes.append(
        f"line {line:,} holds {what}, and was read as samples; `skip_rows={line}` passes over it"
    )
