"""Hjorth's parameters and zero crossings."""

import math

import numpy as np

from fastent.kernels.support.bits import low_bits, popcount
from fastent.kernels.support.compile import kernel
from fastent.kernels.support.lanes import (
    WIDTH,
    at_most,
    load,
    load_first,
)
from fastent.kernels.support.levels import MEAN, NOISE, PEAK, SCALE, accumulate


@kernel()
def hjorth(parts: np.ndarray, components: int, levels: np.ndarray) -> np.ndarray:
    """Activity, mobility and complexity as rows. `parts` interleaves `components` real series."""
    out, size = np.empty((3, parts.shape[0]), np.float64), parts.shape[1] // components
    x = np.empty(size, np.float64)
    for row in range(parts.shape[0]):
        scale, signal, first, second = levels[row, SCALE], 0.0, 0.0, 0.0
        for component in range(components):
            mean = 0.0
            if components == 1:
                for i in range(size):
                    x[i] = parts[row, i] * scale
                mean = levels[row, MEAN]
            else:
                for i in range(size):
                    x[i] = parts[row, 2 * i + component] * scale
                    mean = accumulate(mean, x[i])
                mean /= size
            # Differences add up to that between their ends.
            first_mean = (x[size - 1] - x[0]) / (size - 1)
            second_mean = ((x[size - 1] - x[size - 2]) - (x[1] - x[0])) / max(size - 2, 1)
            for i in range(size - 2):
                signal = accumulate(signal, (x[i] - mean) ** 2)
                first = accumulate(first, (x[i + 1] - x[i] - first_mean) ** 2)
                bend = (x[i + 2] - x[i + 1]) - (x[i + 1] - x[i])
                second = accumulate(second, (bend - second_mean) ** 2)
            signal += (x[size - 2] - mean) ** 2 + (x[size - 1] - mean) ** 2
            first += (x[size - 1] - x[size - 2] - first_mean) ** 2
        signal, first, second = signal / size, first / (size - 1), second / (size - 2)
        out[0, row] = signal / scale / scale
        out[1, row] = math.sqrt(first / signal)
        resolved = math.sqrt(first) > NOISE * levels[row, PEAK]
        out[2, row] = math.sqrt(second * signal) / first if resolved else np.nan
    return out


@kernel()
def zero_crossings(frames: np.ndarray) -> np.ndarray:
    out = np.empty(frames.shape[0], np.float64)
    for row in range(out.size):
        start, stop = row * frames.shape[1], (row + 1) * frames.shape[1]
        count, last = 0, int(frames[row, 0] >= 0)
        whole = stop - frames.shape[1] % WIDTH
        for i in range(start, whole, WIDTH):
            signs = at_most(0.0, load(frames, i))
            count += popcount((signs ^ (signs << 1 | last)) & (1 << WIDTH) - 1)
            last = signs >> WIDTH - 1
        signs = at_most(0.0, load_first(frames, whole, stop - whole))
        count += popcount(low_bits(signs ^ (signs << 1 | last), stop - whole))
        out[row] = count
    return out
