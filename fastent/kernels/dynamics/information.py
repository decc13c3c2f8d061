"""The first minimum of the mutual information between a signal and its later self.

A sample is shared between the two nearest bins, in proportion. With whole samples in each bin, the
curve of a smooth signal is jagged, and its first minimum means nothing.
"""

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.entropies import add_span, shannon

# Columns of a search: the best delay so far, its information, and 1 once that is final.
DELAY, INFORMATION, FOUND = range(3)
# A minimum stands once no lower value has come within this factor of its delay.
_CONFIRMED = 1.25
_ROUNDING = 1e-9
_STRETCHES = 4


@helper(inline=True)
def _add_pair(
    cells: np.ndarray, shares: np.ndarray, i: int, delay: int, bins: int, joint: np.ndarray
) -> None:
    earlier, later = np.uint64(i), np.uint64(i + delay)
    cell, now, then = cells[earlier] * bins + cells[later], shares[earlier], shares[later]
    joint[np.uint64(cell)] += (1 - now) * (1 - then)
    joint[np.uint64(cell + 1)] += (1 - now) * then
    joint[np.uint64(cell + bins)] += now * (1 - then)
    joint[np.uint64(cell + bins + 1)] += now * then


@helper()
def _information(
    cells: np.ndarray, shares: np.ndarray, delay: int, joint: np.ndarray, margins: np.ndarray
) -> tuple[float, float]:
    """The mutual information at `delay`, and a little more than chance would give, in nats."""
    bins, pairs = margins.shape[1], cells.size - delay
    for cell in range(joint.size):
        joint[cell] = 0.0
    # Neighbours in a smooth signal share cells, and would wait for each other. Distant ones do not.
    stretch = pairs // _STRETCHES
    for i in range(stretch):
        for k in range(_STRETCHES):
            _add_pair(cells, shares, k * stretch + i, delay, bins, joint)
    for i in range(_STRETCHES * stretch, pairs):
        _add_pair(cells, shares, i, delay, bins, joint)
    occupied = 0
    for a in range(bins):
        margins[0, a], margins[1, a] = add_span(joint, a * bins, (a + 1) * bins), 0.0
        occupied += margins[0, a] > _ROUNDING * pairs
    for a in range(bins):
        for b in range(bins):
            margins[1, b] += joint[np.uint64(a * bins + b)]
    bits = shannon(margins[0]) + shannon(margins[1]) - shannon(joint)
    return bits * LN2, (occupied - 1) ** 2 / (4 * pairs)


@kernel()
def search_delays(
    frames: np.ndarray, ranges: np.ndarray, bins: int, first: int, stop: int, searches: np.ndarray
) -> None:
    """Carry each frame's search on through the delays `first` to `stop`.

    The middles of the outer bins are at the two ends in `ranges`, and samples beyond go in those.
    """
    length = frames.shape[1]
    cells, shares = np.empty(length, np.int32), np.empty(length, np.float64)
    joint, margins = np.empty(bins * bins, np.float64), np.empty((2, bins), np.float64)
    for row in range(frames.shape[0]):
        low, per_unit = ranges[row, 0], (bins - 1) / (ranges[row, 1] - ranges[row, 0])
        for i in range(length):
            position = min(max((frames[row, i] - low) * per_unit, 0.0), bins - 1.0)
            cells[i] = int(min(position, bins - 2.0))
            shares[i] = position - cells[i]
        for delay in range(first, stop):
            if searches[row, FOUND]:
                break
            information, chance = _information(cells, shares, delay, joint, margins)
            if information < searches[row, INFORMATION] - _ROUNDING:
                searches[row, DELAY], searches[row, INFORMATION] = delay, information
                searches[row, FOUND] = information <= chance
            else:
                searches[row, FOUND] = delay >= _CONFIRMED * searches[row, DELAY]
