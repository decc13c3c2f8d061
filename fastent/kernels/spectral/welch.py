"""Welch's spectrum, a few windows at a time so that they stay in cache."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from fastent.kernels.spectral.spectra import (
    complex_spectra,
    periodograms,
    real_spectra,
    rows_in_cache,
)
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.levels import MEAN, SCALE, SD, accumulate


def _spectra(rows: np.ndarray) -> np.ndarray:
    """The FFT of each row; one-sided if they are real. Only compiled code has it."""
    raise NotImplementedError


@overload(_spectra, strict=False)
def _spectra_by_type(rows: Any) -> Callable[[np.ndarray], np.ndarray]:
    if isinstance(rows.dtype, types.Complex):
        return lambda rows: complex_spectra(rows, True)
    return lambda rows: real_spectra(rows)


@helper(inline=True)
def _taper(
    frames: np.ndarray,
    levels: np.ndarray,
    row: int,
    start: int,
    window: np.ndarray,
    is_real: bool,
    pieces: np.ndarray,
    piece: int,
) -> None:
    """Fill a row of `pieces` with a window of a standardised frame. A real one loses its mean."""
    scale, mean, sd = levels[row, SCALE], levels[row, MEAN], levels[row, SD]
    gain, total = 1 / sd if sd > 0 else 0.0, 0.0
    for i in range(window.size):
        sample = (frames[row, np.uint64(start + i)] * scale - mean) * gain
        pieces[piece, i] = sample
        total = accumulate(total, sample.real)
    own_mean = total / window.size if is_real else 0.0
    for i in range(window.size):
        pieces[piece, i] = (pieces[piece, i] - own_mean) * window[i]


@kernel()
def welch_powers(
    frames: np.ndarray, levels: np.ndarray, window: np.ndarray, hop: int, is_real: bool
) -> np.ndarray:
    """The sum of the `periodograms` of each standardised frame's whole windows."""
    size, count = window.size, (frames.shape[1] - window.size) // hop + 1
    out = np.empty((len(frames), size // 2 + 1 if is_real else size), np.float64)
    pieces = np.empty((rows_in_cache(size), size), frames.dtype)
    for first in range(0, len(frames) * count, len(pieces)):
        taken = min(len(pieces), len(frames) * count - first)
        for piece in range(taken):
            row, place = divmod(first + piece, count)
            _taper(frames, levels, row, place * hop, window, is_real, pieces, piece)
        powers = periodograms(_spectra(pieces[:taken]), size, is_real)
        for piece in range(taken):
            row, place = divmod(first + piece, count)
            for k in range(out.shape[1]):
                out[row, k] = out[row, k] + powers[piece, k] if place else powers[piece, k]
    return out
