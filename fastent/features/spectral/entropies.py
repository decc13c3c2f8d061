"""Entropies of the power spectrum."""

import math
from typing import Annotated

import numpy as np

from fastent.core.checks import choice, flag, integer
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Band, Parameter, Rate
from fastent.core.signals import Signal
from fastent.features.spectral.spectra import in_band, periodogram, spectrum, welch
from fastent.kernels.spectral import spectra
from fastent.kernels.support import entropies
from fastent.kernels.support.levels import NOISE

_WELCH_SEGMENT = 256
Method = Annotated[
    str,
    Parameter(
        choice("fft", "welch"),
        '"fft" is the periodogram, and "welch" its mean over half-overlapping Hann windows.',
    ),
]
Segment = Annotated[
    int,
    Parameter(integer(2), "The samples in Welch's windows; by default 256, or a shorter frame."),
]


def _bins_in_band(
    method: str,
    segment: int | None,
    band: tuple[float, float] | None,
    rate: float | None,
    length: int,
    is_complex: bool,
) -> np.ndarray:
    size = _size(method, segment, length)
    return in_band(np.fft.fftfreq(size) if is_complex else np.fft.rfftfreq(size), band, rate)


def _size(method: str, segment: int | None, length: int) -> int:
    if segment is not None and method != "welch":
        raise ValueError(f"segment={segment} needs method='welch'")
    return segment or (min(length, _WELCH_SEGMENT) if method == "welch" else length)


def _powers(
    x: Signal,
    method: str,
    segment: int | None,
    band: tuple[float, float] | None,
    rate: float | None,
) -> np.ndarray:
    if method == "fft" and band is None:
        return periodogram(x)
    powers = periodogram(x) if method == "fft" else welch(x, _size(method, segment, x.length))
    if band is not None:
        kept = _bins_in_band(method, segment, band, rate, x.length, x.is_complex)
        powers = np.compress(kept, powers, axis=1)
    # All bins together hold about length**2; what is left may be only its rounding error.
    return powers * (powers.sum(axis=1, keepdims=True) > (NOISE * x.length) ** 2)


def _fits(
    method: str,
    segment: int | None,
    band: tuple[float, float] | None,
    rate: float | None,
    length: int,
    is_complex: bool,
) -> None:
    _size(method, segment, length)
    if band is not None:
        _bins_in_band(method, segment, band, rate, length, is_complex)


_SPECTRAL = Rules(
    min_length=lambda segment: segment or 2,
    fits=_fits,
    cost=lambda length: 3e-9 * length,
    constant=np.nan,
)


@feature(**_SPECTRAL)
def spectral_entropy(
    x: Signal,
    *,
    method: Method = "fft",
    segment: Segment | None = None,
    band: Band | None = None,
    rate: Rate | None = None,
    normalize: Annotated[bool, Parameter(flag, "Divide by log2 of the number of bins.")] = False,
) -> Scalar:
    """Spectral entropy: the Shannon entropy of the power spectrum, in bits.

    A real frame loses its mean and has a one-sided spectrum; a complex one has all N bins. It is
    NaN for a constant frame.

    Examples
    --------
    A tone has all its power in one bin.

    >>> spectral_entropy([1, -1] * 32)
    0.0
    """
    powers = _powers(x, method, segment, band, rate)
    bits = entropies.shannon_rows(powers)
    return bits / math.log2(max(powers.shape[1], 2)) if normalize else bits


@feature(**_SPECTRAL)
def spectral_exp_entropy(
    x: Signal,
    *,
    method: Method = "fft",
    segment: Segment | None = None,
    band: Band | None = None,
    rate: Rate | None = None,
) -> Scalar:
    """Exponential spectral entropy: from 1 for a tone toward e for noise.

    It is the sum of p * exp(1 - p) over the shares p of the bins of `spectral_entropy`.

    Examples
    --------
    A tone has all its power in one bin, and 1 * exp(1 - 1) is 1.

    >>> round(spectral_exp_entropy([1, -1] * 32), 9)
    1.0
    """
    return entropies.exponential_rows(_powers(x, method, segment, band, rate))


@feature(
    min_length=lambda bands, is_complex: bands if is_complex else 2 * bands - 2,
    cost=lambda length: 3e-9 * length,
    constant=np.nan,
)
def band_entropy(
    x: Signal, *, bands: Annotated[int, Parameter(integer(2), "The number of equal bands.")] = 32
) -> Scalar:
    """Band entropy: how evenly the FFT's magnitudes spread over equal bands, from 0 to 1.

    It is the Shannon entropy of the sums over `bands` parts of the spectrum, divided by
    log2(bands), and NaN for a constant frame.

    Examples
    --------
    An impulse has a flat spectrum.

    >>> round(band_entropy([1j] + [0] * 63), 9)
    1.0
    """
    return spectra.band_entropies(spectrum(x), x.length // 2 if x.is_complex else 0, bands)
