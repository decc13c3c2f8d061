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

    If `planes` is not empty, it gets those windows too, as (frames, time, frequency).
    """
    sums, size, windows = new_sums(signals.shape[0]), window.size, span[1] - span[0]
    # Always a multiple of four rows, so that the FFT rounds alike wherever a frame falls.
    batch = min(max(2048 // size, 1), signals.shape[0] * windows + 3) // 4 * 4 or 4
    rows, cells = np.zeros((batch, size), np.complex128), np.empty(size, np.float64)
    spectra = np.empty((batch, size), np.complex128)
    for first in range(0, signals.shape[0] * windows, batch):
        count = min(batch, signals.shape[0] * windows - first)
        frame, time = divmod(first, windows)
        for row in range(count):
            for i in range(size):
                value = signals[frame, np.uint64((span[0] + time) * step + i)]
                rows[row, i] = complex(value.real * window[i], value.imag * window[i])
            frame, time = (frame + 1, 0) if time + 1 == windows else (frame, time + 1)
        fft.forward(rows, spectra)
        frame, time = divmod(first, windows)
        for row in range(count):
            for k in range(size):
                cells[k] = power(spectra[row, k])
            for k in range(size if planes.size else 0):
                planes[frame, time, k] = cells[k]
            add_cells(sums[frame], cells, 1.0, order)
            frame, time = (frame + 1, 0) if time + 1 == windows else (frame, time + 1)
    return sums
