"""An index for the compiled neighbour search."""

import numpy as np
from numpy.typing import NDArray

from fastent.kernels.neighbours import BLOCK, find_neighbours, order_rows
from fastent.learn.folds import Indices

# Differences taken in one kernel call at worst: about a tenth of a second, so Ctrl-C is prompt.
_WORK_PER_CALL = 10**9


class NeighbourIndex:
    """Finds the nearest among some `rows` of a finite table.

    A row is never its own neighbour, nor that of another in its group.
    """

    def __init__(
        self,
        table: NDArray,
        rows: Indices,
        groups: Indices | None = None,
        *,
        manhattan: bool = False,
    ) -> None:
        table = np.require(table, np.float64, "CW")
        ordered = np.array(rows, dtype=np.intp)
        order_rows(table, ordered)
        padded = np.resize(ordered, (-(-len(ordered) // BLOCK), BLOCK))
        blocks = np.ascontiguousarray(table[padded].transpose(0, 2, 1))
        blocks[-1, :, (len(ordered) - 1) % BLOCK + 1 :] = np.nan
        lows, highs = (corner.reduce(blocks, axis=2).T.copy() for corner in (np.fmin, np.fmax))
        groups = np.arange(len(table)) if groups is None else groups
        self._arrays = table, groups, blocks, padded, lows, highs
        self._manhattan = manhattan
        self._size = len(ordered)
        self._step = max(1, _WORK_PER_CALL // blocks.size)

    def nearest(self, rows: Indices, k: int) -> Indices:
        """Up to `k` row numbers for each of `rows`, the nearest first; -1 where they run out."""
        rows = np.require(rows, np.intp, "CW")
        found = np.empty((len(rows), min(k, self._size)), np.intp)
        for start in range(0, len(rows), self._step):
            part = slice(start, start + self._step)
            find_neighbours(*self._arrays, rows[part], self._manhattan, found[part])
        return found
