"""The level and shape of a frame's samples, each in one pass. NaN is left out."""

import math

import numpy as np

from fastent.kernels.support.compile import kernel
from fastent.kernels.support.lanes import (
    WIDTH,
    count_nan,
    fma,
    keep_first,
    largest,
    load_first,
    splat,
    total,
    zero_nan,
)
from fastent.kernels.support.levels import MEAN, MISSING, SCALE, SD

# Rows of `shapes`, of the standardised frame z: the means of z**3, z**4 and |z|, and the peak.
THIRD, FOURTH, ABSOLUTE, HIGHEST = range(4)


@kernel()
def shapes(frames: np.ndarray, levels: np.ndarray) -> np.ndarray:
    out, size = np.empty((4, frames.shape[0]), np.float64), frames.shape[1]
    for row in range(frames.shape[0]):
        scale, mean, gain = levels[row, SCALE], levels[row, MEAN], 1 / levels[row, SD]
        thirds = fourths = absolutes = peaks = splat(0.0)
        stop = (row + 1) * size
        for i in range(row * size, stop, WIDTH):
            z = keep_first(fma(load_first(frames, i, stop - i), scale, -mean) * gain, stop - i)
            z = zero_nan(z)
            square = z * z
            thirds, fourths = fma(square, z, thirds), fma(square, square, fourths)
            absolutes, peaks = absolutes + abs(z), max(peaks, abs(z))
        present = size - levels[row, MISSING]
        out[THIRD, row] = total(thirds) / present
        out[FOURTH, row] = total(fourths) / present
        out[ABSOLUTE, row] = total(absolutes) / present
        out[HIGHEST, row] = largest(peaks)
    return out


@kernel(reorder=True)
def mean_roots(frames: np.ndarray, levels: np.ndarray, ties: float) -> np.ndarray:
    """The mean of sqrt(|z|). A root would magnify the rounding of a sample at the mean."""
    out = np.empty(frames.shape[0], np.float64)
    for row in range(out.size):
        scale, mean, roots = levels[row, SCALE], levels[row, MEAN], 0.0
        slack = ties * (abs(mean) + levels[row, SD])
        for i in range(frames.shape[1]):
            distance = abs(frames[row, i] * scale - mean)
            roots += math.sqrt(distance if distance > slack else 0.0)
        out[row] = roots / ((frames.shape[1] - levels[row, MISSING]) * math.sqrt(levels[row, SD]))
    return out


@kernel()
def steps(frames: np.ndarray, levels: np.ndarray, delay: int) -> np.ndarray:
    """The mean and the RMS of the absolute differences of samples `delay` apart, as rows."""
    out, size = np.empty((2, frames.shape[0]), np.float64), frames.shape[1]
    for row in range(frames.shape[0]):
        scale, stop = levels[row, SCALE], (row + 1) * size - delay
        absolutes = squares = splat(0.0)
        pairs, has_gaps = size - delay, levels[row, MISSING] > 0
        for i in range(row * size, stop, WIDTH):
            earlier = load_first(frames, i, stop - i) * -scale
            step = fma(load_first(frames, i + delay, stop - i), scale, earlier)
            if has_gaps:
                pairs -= count_nan(step)
                step = zero_nan(step)
            absolutes, squares = absolutes + abs(step), fma(step, step, squares)
        out[0, row] = total(absolutes) / pairs / scale
        out[1, row] = math.sqrt(total(squares) / pairs) / scale
    return out
