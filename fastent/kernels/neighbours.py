"""Exact nearest neighbours for tables of up to a few dozen columns.

Rows are put in k-d tree order and cut into blocks, each stored by column with its bounding box.
A query measures its distance to every box in one vectorised pass, then scans blocks outward from
the nearest, skipping each whose box is farther than the worst neighbour held.
Of equidistant rows, the earlier one is nearer.
"""

import numpy as np
from numpy.typing import NDArray

from fastent.kernels.compile import helper, kernel

BLOCK = 64


@helper()
def _partition(keys: NDArray, rows: NDArray, middle: int) -> None:
    """Reorder both so that no key before `middle` exceeds any from there on (Hoare's selection)."""
    low, high = 0, len(keys) - 1
    while low < high:
        pivot = keys[(low + high) // 2]
        left, right = low, high
        while left <= right:
            while keys[left] < pivot:
                left += 1
            while keys[right] > pivot:
                right -= 1
            if left <= right:
                keys[left], keys[right] = keys[right], keys[left]
                rows[left], rows[right] = rows[right], rows[left]
                left += 1
                right -= 1
        if right < middle:
            low = left
        if middle < left:
            high = right


@helper()
def _widest_column(table: NDArray, rows: NDArray) -> int:
    """The column of greatest variance, judged on a sample of the rows."""
    sample = rows[:: max(1, len(rows) // 32)]
    widest, most = 0, -1.0
    for column in range(table.shape[1]):
        total, squares = 0.0, 0.0
        for row in sample:
            value = table[row, column] - table[sample[0], column]
            total += value
            squares += value * value
        spread = squares - total * total / len(sample)
        if spread > most:
            widest, most = column, spread
    return widest


@kernel()
def order_rows(table: NDArray, rows: NDArray) -> None:
    """Put `rows` in k-d tree order, splitting at BLOCK times each power of two."""
    keys = np.empty(len(rows))
    half = BLOCK
    while 2 * half < len(rows):
        half *= 2
    while half >= BLOCK:
        for start in range(0, len(rows) - half, 2 * half):
            node = rows[start : start + 2 * half]
            column = _widest_column(table, node)
            for index in range(len(node)):
                keys[index] = table[node[index], column]
            _partition(keys[: len(node)], node, half)
        half //= 2


@helper()
def _box_distances(
    lows: NDArray, highs: NDArray, query: NDArray, manhattan: bool, bounds: NDArray
) -> int:
    """Fill `bounds` with a lower bound on the distance to each block; return the nearest block."""
    for block in range(len(bounds)):
        bounds[block] = 0.0
    for column in range(len(query)):
        value = query[column]
        for block in range(len(bounds)):
            gap = max(lows[column, block] - value, value - highs[column, block], 0.0)
            bounds[block] += gap if manhattan else gap * gap
    nearest, least = 0, bounds[0]
    for block in range(len(bounds)):
        if bounds[block] < least:
            nearest, least = block, bounds[block]
    return nearest


@helper()
def _insert(distances: NDArray, rows: NDArray, distance: float, row: int) -> None:
    """Keep the nearest rows in order, dropping the last if this one comes before it."""
    place = len(rows)
    while place > 0 and (distance, row) < (distances[place - 1], rows[place - 1]):
        place -= 1
        if place + 1 < len(rows):
            distances[place + 1], rows[place + 1] = distances[place], rows[place]
    if place < len(rows):
        distances[place], rows[place] = distance, row


@kernel()
def find_neighbours(
    table: NDArray,
    groups: NDArray,
    blocks: NDArray,
    rows: NDArray,
    lows: NDArray,
    highs: NDArray,
    queries: NDArray,
    manhattan: bool,
    found: NDArray,
) -> None:
    """Fill `found` (queries, k) with the nearest rows of other groups, then -1 if they run out.

    `queries` are row numbers of `table`.
    `blocks` is (blocks, columns, BLOCK), padded with NaN; `rows` is (blocks, BLOCK); the corners
    `lows` and `highs` are (columns, blocks).
    """
    count, columns, _ = blocks.shape
    k = found.shape[1]
    bounds, distances, best = np.empty(count), np.empty(BLOCK), np.empty(k)
    nearest, close = np.empty(k, np.intp), np.empty(BLOCK, np.intp)
    steps = 1
    while steps < count:
        steps *= 2
    for number, query in enumerate(queries):
        for place in range(k):
            best[place], nearest[place] = np.inf, -1
        home = _box_distances(lows, highs, table[query], manhattan, bounds)
        for step in range(steps):
            block = home ^ step  # the sibling first, then cousins, and so on up the tree
            worst = best[k - 1]
            if block >= count or bounds[block] > worst:
                continue
            for slot in range(BLOCK):
                distances[slot] = 0.0
            for column in range(columns):
                value = table[query, column]
                for slot in range(BLOCK):
                    gap = blocks[block, column, slot] - value
                    distances[slot] += abs(gap) if manhattan else gap * gap
            within = 0
            for slot in range(BLOCK):
                within += distances[slot] <= worst
            if within == 0:
                continue
            within = 0
            for slot in range(BLOCK):  # branch-free: most slots miss, unpredictably
                close[within] = slot
                within += distances[slot] <= worst
            for index in range(within):
                distance, row = distances[close[index]], rows[block, close[index]]
                if distance <= best[k - 1] and groups[row] != groups[query]:
                    _insert(best, nearest, distance, row)
        for place in range(k):
            found[number, place] = nearest[place]
