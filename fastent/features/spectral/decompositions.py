"""Entropies of a frame's singular values, wavelet levels and bispectrum."""

import functools
import math
from typing import Annotated, Any

import numpy as np

from fastent.core.checks import (
    flag,
    integer,
)
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.errors import UnknownNameError
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.signals import Signal, shared
from fastent.core.workers import Workers, spans
from fastent.kernels.spectral import singular
from fastent.kernels.spectral.bispectrum import bispectrum_entropies
from fastent.kernels.spectral.wavelets import level_energies
from fastent.kernels.support import entropies, fft
from fastent.kernels.support.levels import SCALE, all_finite

Standardize = Annotated[bool, Parameter(flag, "Without it, a real frame keeps its mean.")]
_PRODUCTS_PER_STEP = 10**9


def _triangle(frame: np.ndarray, m: int, delay: int, workers: Workers) -> np.ndarray:
    triangle, reach = np.zeros((m, m), frame.dtype), (m - 1) * delay
    for start, stop in spans(frame.size - reach, 1 + frame.size * m * m // _PRODUCTS_PER_STEP):
        workers.stop_if_cancelled()
        singular.add_templates(triangle, frame[start : stop + reach], delay)
    return triangle


@shared
def _singular_values(x: Signal, m: int, delay: int, standardize: bool) -> np.ndarray:
    frames = x.standardized if standardize else x.samples * x.levels[:, SCALE, None]
    values, templates = singular.singular_values(frames, m, delay), x.length - (m - 1) * delay
    for row in () if all_finite(values) else np.flatnonzero(np.isnan(values[:, 0])):
        singular.fill_from_triangle(_triangle(frames[row], m, delay, x.workers), values[row])
    # With fewer templates than m, the smallest are zero but for rounding.
    return values if templates >= m else np.sort(values)[:, -templates:].copy()


_SVD = Rules(
    min_length=lambda m, delay: (m - 1) * delay + 2,
    cost=lambda m, length: 1e-10 * m * (length + 200 * m + 3 * m**2),
    constant=np.nan,
)


@feature(**_SVD)
def svd_entropy(
    x: Signal,
    *,
    m: Embedding = 16,
    delay: Delay = 1,
    standardize: Standardize = True,
    normalize: Annotated[bool, Parameter(flag, "Divide by log2(m).")] = False,
) -> Scalar:
    """SVD entropy: the Shannon entropy of the singular spectrum, in bits.

    The singular values are those of the matrix of all templates of m samples, `delay` apart
    (Roberts and others, 1999). It is NaN for a constant frame.

    Examples
    --------
    A complex tone has one singular value.

    >>> round(svd_entropy(np.exp(0.3j * np.arange(100))), 6)
    0.0
    """
    bits = entropies.shannon_rows(_singular_values(x, m, delay, standardize))
    return bits / math.log2(max(m, 2)) if normalize else bits


@feature(**_SVD)
def svd_exp_entropy(
    x: Signal, *, m: Embedding = 16, delay: Delay = 1, standardize: Standardize = True
) -> Scalar:
    """Exponential SVD entropy: from 1 for a complex tone toward e for noise.

    It is the sum of p * exp(1 - p) over the shares p of the singular values of `svd_entropy`.

    Examples
    --------
    A complex tone has one singular value, and 1 * exp(1 - 1) is 1.

    >>> round(svd_exp_entropy(np.exp(0.3j * np.arange(100))), 6)
    1.0
    """
    return entropies.exponential_rows(_singular_values(x, m, delay, standardize))


def _check_wavelet(name: str, value: Any) -> Any:
    import pywt

    if isinstance(value, pywt.Wavelet):
        return value
    known = pywt.wavelist(kind="discrete")
    if not isinstance(value, str) or value.lower() not in known:
        raise UnknownNameError("discrete wavelet", value, known)
    return value.lower()


@functools.lru_cache(maxsize=32)
def _filters(wavelet: Any) -> np.ndarray:
    import pywt

    bank = pywt.Wavelet(wavelet) if isinstance(wavelet, str) else wavelet
    return np.array([bank.dec_lo[::-1], bank.dec_hi[::-1]])


@feature(
    min_length=lambda wavelet, level: (_filters(wavelet).shape[1] - 1) << (level or 1),
    cost=lambda length: 2e-9 * length,
    constant=np.nan,
)
def wavelet_entropy(
    x: Signal,
    *,
    wavelet: Annotated[
        Any, Parameter(_check_wavelet, "Any discrete wavelet of PyWavelets, or its name.")
    ] = "db4",
    level: Annotated[
        int, Parameter(integer(1, 40), "The number of levels; by default 5, or as many as fit.")
    ]
    | None = None,
) -> Scalar:
    """Wavelet entropy: the Shannon entropy of the energies of the wavelet levels, in bits.

    The levels are the approximation and the details of ``pywt.wavedec(mode="periodization")`` of
    the standardised frame (Rosso and others, 2001). It is NaN for a constant frame.

    Examples
    --------
    The fastest tone lies wholly in the first level.

    >>> round(wavelet_entropy([1, -1] * 32, wavelet="haar"), 9)
    0.0
    """
    filters = _filters(wavelet)
    level = level or min(5, (x.length // (filters.shape[1] - 1)).bit_length() - 1)
    energies = level_energies(x.standardized.view(np.float64), x.components, filters, level)
    return entropies.shannon_rows(energies)


@functools.lru_cache(maxsize=32)
def _parzen(max_lag: int) -> np.ndarray:
    """The Parzen window of 2 * max_lag + 1 points, from its middle on."""
    u = np.arange(max_lag + 1) / (max_lag + 0.5)
    return np.where(np.arange(max_lag + 1) <= max_lag / 2, 1 - 6 * u**2 * (1 - u), 2 * (1 - u) ** 3)


@feature(
    min_length=lambda max_lag: max(4, (max_lag or 0) + 1),
    cost=lambda max_lag, length: 3e-11 * (max_lag or 32) ** 2 * (length + 1500),
    constant=np.nan,
    undefined="no third-order correlation above rounding noise",
)
def bispectrum_entropy(
    x: Signal,
    *,
    max_lag: Annotated[int, Parameter(integer(1, 512), "L; by default min(32, N // 4).")]
    | None = None,
) -> Scalar:
    """Bispectrum entropy: the Shannon entropy of the magnitudes of the bispectrum, in bits.

    With the mean removed, c(a, b) is the mean of conj(x[t]) x[t + a] x[t + b] for lags up to L.
    The bispectrum is the 4L by 4L FFT of c, tapered by Parzen windows in a, b and a - b. It is NaN
    for a constant frame.

    Examples
    --------
    An impulse has a flat bispectrum, so its 32 by 32 cells make 10 bits.

    >>> round(bispectrum_entropy(np.eye(999)[500], max_lag=8), 2)
    10.0
    """
    taper = _parzen(max_lag or min(32, x.length // 4))
    floats, twiddles = x.standardized.view(np.float64), fft.twiddles(4 * (taper.size - 1))
    return bispectrum_entropies(floats, x.components, taper, twiddles)
