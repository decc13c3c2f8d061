"""Leaving out the templates that touch a missing sample, which is NaN."""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.lanes import WIDTH, count_nan, load

#: Stands for the code or the count of such a template.
LEFT_OUT = -1
_RUN = 4 * WIDTH


@helper(inline=True)
def _may_lack_samples(x: np.ndarray, first: int) -> bool:
    """Of the run that starts at `first`."""
    half = load(x, first) + load(x, first + WIDTH)
    return count_nan(half + (load(x, first + 2 * WIDTH) + load(x, first + 3 * WIDTH))) > 0


@kernel()
def leave_out(values: np.ndarray, x: np.ndarray, size: int, delay: int) -> None:
    """Mark the `values` of the templates of `size` samples of x that are not whole."""
    for first in range(0, x.size, _RUN):
        if first + _RUN > x.size or _may_lack_samples(x, first):
            for missing in range(first, min(first + _RUN, x.size)):
                if math.isnan(x[missing]):
                    for k in range(size):
                        if 0 <= missing - k * delay < values.size:
                            values[missing - k * delay] = LEFT_OUT


@helper()
def mark_whole(x: np.ndarray, size: int, delay: int) -> tuple[np.ndarray, int]:
    """For each template, 0 if it is whole, or else LEFT_OUT; and how many are whole."""
    marks = np.empty(x.size - (size - 1) * delay, np.int32)
    for i in range(marks.size):
        marks[i] = 0
    leave_out(marks, x, size, delay)
    count = 0
    for i in range(marks.size):
        count += marks[i] == 0
    return marks, count


@kernel()
def restack(
    frames: np.ndarray, size: int, delay: int, spacing: int
) -> tuple[np.ndarray, np.ndarray]:
    """Frames that start with the whole templates of these at a delay of `spacing`; their numbers.

    The templates' first samples come first, then their second, and so on. Zeros fill the rest.
    """
    out = np.empty((frames.shape[0], size * spacing), np.float64)
    counts = np.empty(frames.shape[0], np.int64)
    for row in range(frames.shape[0]):
        marks, counts[row] = mark_whole(frames[row], size, delay)
        for k in range(size):
            source, target = frames[row, k * delay :], out[row, k * spacing :]
            filled = 0
            for i in range(marks.size):
                target[np.uint64(filled)] = source[i]
                filled += marks[i] == 0
            for i in range(filled, spacing):
                target[i] = 0.0
    return out, counts
