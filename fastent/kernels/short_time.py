"""The short-time Fourier transform's squared magnitudes, a few windows at a time."""

import numpy as np

from fastent.kernels import fft
from fastent.kernels.compile import kernel
from fastent.kernels.renyi import add_cells, new_sums
from fastent.kernels.spectra import power


@kernel()
def sweep(
    signals: np.ndarray,
    window: np.ndarray,
    step: int,
    span: tuple[int, int],
    order: float,
    planes: np.ndarray,
) -> np.ndarray:
    """Each frame's Rényi sums over the windows in `span`, which start `step` apart.

    If `planes` is not empty, it gets those windows instead, as (frames, time, frequency).
    """
    sums, size = new_sums(signals.shape[0]), window.size
    batch = min(max(4, 2048 // size // 4 * 4), span[1] - span[0])
    rows, scratch = np.empty((batch, size), np.complex128), np.empty((batch, size), np.float64)
    for frame in range(signals.shape[0]):
        for first in range(span[0], span[1], batch):
            count = min(batch, span[1] - first)
            for row in range(count):
                for i in range(size):
                    value = signals[frame, np.uint64((first + row) * step + i)]
                    rows[row, i] = complex(value.real * window[i], value.imag * window[i])
            fft.forward(rows[:count], rows[:count])
            cells = planes[frame, first - span[0] :] if planes.size else scratch
            for row in range(count):
                for k in range(size):
                    cells[row, k] = power(rows[row, k])
            if not planes.size:
                add_cells(sums[frame], cells[:count].reshape(-1), 1.0, order)
    return sums
