"""Where a frame's power lies: band powers, and the centre and shape of the spectrum."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Annotated, Any

import numpy as np

from fastent.core.checks import (
    ascending,
    choice,
    flag,
    integer,
    number,
    refuse,
)
from fastent.core.declaration import Columns, Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Band, Parameter, Rate
from fastent.core.signals import Signal, shared
from fastent.features.spectral.spectra import cosine_window, in_band, welch
from fastent.kernels.spectral import descriptors
from fastent.kernels.support.levels import NOISE

EEG_BANDS = {
    "delta": (0.5, 4),
    "theta": (4, 8),
    "alpha": (8, 13),
    "beta": (13, 30),
    "gamma": (30, 100),
}
_SEGMENT = 256
_MOST_BANDS = 1000

Segment = Annotated[
    int,
    Parameter(integer(2), "The samples in Welch's windows; by default 256, or a shorter frame."),
]
_NamedBand = tuple[str, float, float]


def _check_bands(name: str, value: Any) -> str | int | tuple[_NamedBand, ...]:
    if isinstance(value, str):
        return choice("eeg")(name, value)
    if isinstance(value, Integral):
        return integer(1, _MOST_BANDS)(name, value)
    if isinstance(value, Mapping):
        named = ((key, ascending(number(), 2)(name, band)) for key, band in value.items())
        return tuple((str(key), low, high) for key, (low, high) in named)
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or not 0 < len(items) <= _MOST_BANDS:
        raise refuse(name, "'eeg', a number of bands, their edges, or (low, high) pairs", value)
    if len(items) > 1 and not isinstance(items[0], list | tuple):
        items = itertools.pairwise(ascending(number())(name, items))
    pairs = (ascending(number(), 2)(name, item) for item in items)
    return tuple(dict.fromkeys((f"{low:g}_{high:g}", low, high) for low, high in pairs))


def _named_bands(bands: Any, rate: float | None, is_complex: bool) -> Sequence[_NamedBand]:
    if isinstance(bands, int):
        edges = np.linspace(-0.5 if is_complex else 0, 0.5, bands + 1) * (rate or 1)
        return [(str(k), low, high) for k, (low, high) in enumerate(itertools.pairwise(edges))]
    if bands != "eeg":
        return bands
    if rate is None:
        raise ValueError("the EEG bands of band_power are in Hz, so they need `rate=`")
    return [(name, low, high) for name, (low, high) in EEG_BANDS.items()]


def _frequencies(size: int, is_complex: bool) -> np.ndarray:
    """In rising order, as `_powers` has them."""
    return np.fft.fftshift(np.fft.fftfreq(size)) if is_complex else np.fft.rfftfreq(size)


@shared
def _powers(x: Signal, size: int) -> np.ndarray:
    return np.fft.fftshift(welch(x, size), axes=1) if x.is_complex else welch(x, size)


@functools.lru_cache(maxsize=256)
def _band_bins(
    bands: Any, segment: int | None, rate: float | None, length: int, is_complex: bool
) -> tuple[int, np.ndarray]:
    """The size of the windows; and the first bin and the end of each band, and then of all."""
    named, unit = _named_bands(bands, rate, is_complex), rate or 1
    lowest = min(abs(edge) for band in named for edge in band[1:] if abs(edge) > NOISE * unit)
    size = segment or min(length, max(_SEGMENT, round(min(2 * unit / lowest, length))))
    hertz = _frequencies(size, is_complex) * unit
    edges = np.array([band[1:] for band in named], float)
    edges[edges[:, 1] >= unit / 2 * (1 - NOISE), 1] = np.inf  # the last bin belongs to a band too
    bounds = np.searchsorted(hertz, edges - NOISE * unit)
    for (name, low, high), (start, stop) in zip(named, bounds, strict=True):
        if low >= unit / 2 or (rate is None and max(-low, high) > 0.5):
            raise ValueError(
                f"the band {name} ({low:g} to {high:g}) lies past {unit / 2:g}, half the sampling "
                f"rate; {'choose other `bands=`' if rate else 'give `rate=` for Hz'}"
            )
        if start == stop:
            raise ValueError(
                f"the band {name} ({low:g} to {high:g}) holds none of the frequencies, which are "
                f"{unit / size:g} apart; use longer frames or a longer `segment=`"
            )
    return size, np.vstack([bounds, [0, hertz.size]])


_WELCH = Rules(
    min_length=lambda segment: segment or 4, cost=lambda length: 3e-9 * length, constant=np.nan
)


@feature(
    **_WELCH
    | Rules(
        fits=_band_bins,
        columns=lambda bands, rate, is_complex: [
            one[0] for one in _named_bands(bands, rate, is_complex)
        ],
        constant=lambda relative, decibels: np.nan if relative else -np.inf if decibels else 0.0,
    )
)
def band_power(
    x: Signal,
    *,
    bands: Annotated[
        Any,
        Parameter(
            _check_bands,
            "The rising edges of the bands, or a (low, high) pair for each, or a dict of those by "
            "name; in Hz given a `rate`, else in cycles a sample. A number gives so many equal "
            'bands. "eeg" is delta, theta, alpha, beta and gamma, with edges at 0.5, 4, 8, 13, 30 '
            "and 100 Hz.",
        ),
    ] = "eeg",
    rate: Rate | None = None,
    relative: Annotated[
        bool,
        Parameter(
            flag, "Whether it is a share of all the power, or in the signal's units squared."
        ),
    ] = True,
    decibels: Annotated[
        bool, Parameter(flag, "Give 10 log10 of it, which suits linear models.")
    ] = False,
    segment: Annotated[
        int,
        Parameter(
            integer(2),
            "The samples in Welch's windows. By default they hold two periods of the lowest edge "
            "above zero and at least 256 samples, or all of a shorter frame.",
        ),
    ]
    | None = None,
) -> Columns:
    """Band power: the power in each frequency band, such as the EEG's, by Welch's method.

    The spectrum is the mean periodogram of half-overlapping Hann windows, each of which loses its
    mean if it is real (Welch, 1967). A band holds the bins from its low edge up to, but without,
    its high one; one that reaches half the sampling rate ends with the last bin.

    Examples
    --------
    A rhythm of 10 Hz lies in the alpha band, and its power is half its amplitude squared.

    >>> rhythm = 4 * np.sin(2 * np.pi * 10 * np.arange(3000) / 100)
    >>> band_power(rhythm, rate=100, relative=False).round(6).tolist()
    [0.0, 0.0, 8.0, 0.0, 0.0]
    """
    size, bounds = _band_bins(bands, segment, rate, x.length, x.is_complex)
    sums = descriptors.band_sums(_powers(x, size), bounds)
    # All bins together hold about length**2; what is left may be only its rounding error.
    sums *= sums[:, -1:] > (NOISE * x.length) ** 2
    with np.errstate(all="ignore"):
        if relative:
            powers = sums[:, :-1] / sums[:, -1:]
        else:
            windows = (x.length - size) // (size - size // 2) + 1
            whole = windows * size * np.sum(cosine_window(size, 0.5) ** 2)
            powers = sums[:, :-1] * (x.sd**2 * (1 if x.is_complex else 2) / whole)[:, None]
        if not decibels:
            return powers
        return 10 * np.log10(powers * (sums[:, :-1] > NOISE**2 * sums[:, -1:]))


@functools.lru_cache(maxsize=256)
def _bins_in_band(
    segment: int | None,
    band: tuple[float, float] | None,
    rate: float | None,
    length: int,
    is_complex: bool,
) -> tuple[int, slice, np.ndarray]:
    """The size of the windows, the bins in the band, and their frequencies."""
    size = segment or min(length, _SEGMENT)
    frequencies = _frequencies(size, is_complex)
    kept = np.flatnonzero(in_band(frequencies, band, rate))
    return size, slice(kept[0], kept[-1] + 1), frequencies[kept] * (rate or 1)


@shared
def _spectrum(
    x: Signal, segment: int | None, band: tuple[float, float] | None, rate: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """The powers in the band, or zeros if they are only rounding noise; and their frequencies."""
    size, kept, frequencies = _bins_in_band(segment, band, rate, x.length, x.is_complex)
    powers = np.ascontiguousarray(_powers(x, size)[:, kept])
    is_noise = (
        descriptors.band_sums(powers, np.array([[0, powers.shape[1]]])) <= (NOISE * x.length) ** 2
    )
    return np.where(is_noise, 0.0, powers) if is_noise.any() else powers, frequencies


_OF_A_BAND = _WELCH | Rules(fits=_bins_in_band)


@feature(**_OF_A_BAND)
def spectral_centroid(
    x: Signal, *, band: Band | None = None, rate: Rate | None = None, segment: Segment | None = None
) -> Scalar:
    """Spectral centroid: the mean frequency, weighted by power.

    It is in Hz given a rate, else in cycles a sample. The spectrum is Welch's, as in `band_power`.

    Examples
    --------
    A tone's centroid is its frequency.

    >>> round(spectral_centroid(np.sin(2 * np.pi * 50 * np.arange(2000) / 400), rate=400), 6)
    50.0
    """
    return descriptors.centroids(*_spectrum(x, segment, band, rate))


@feature(**_OF_A_BAND)
def spectral_edge(
    x: Signal,
    *,
    share: Annotated[
        float, Parameter(number(0, 1, above=True), "The share of the power; 0.5 gives the median.")
    ] = 0.95,
    band: Band | None = None,
    rate: Rate | None = None,
    segment: Segment | None = None,
) -> Scalar:
    """Spectral edge frequency: the first frequency by which a share of the power is reached.

    It is in Hz given a rate, else in cycles a sample. The spectrum is Welch's, as in `band_power`.

    Examples
    --------
    White noise has 95% of its power below 95% of half the sampling rate.

    >>> round(spectral_edge(np.random.RandomState(0).randn(50_000), rate=200))
    95
    """
    return descriptors.edges(*_spectrum(x, segment, band, rate), share)


@feature(**_OF_A_BAND)
def spectral_flatness(
    x: Signal, *, band: Band | None = None, rate: Rate | None = None, segment: Segment | None = None
) -> Scalar:
    """Spectral flatness, or Wiener entropy: the geometric mean of the powers over their mean.

    It is 1 for a flat spectrum, and 0 where a bin is empty (Gray and Markel, 1974). The spectrum is
    Welch's, as in `band_power`.

    Examples
    --------
    White noise has a flat spectrum.

    >>> round(spectral_flatness(np.random.RandomState(0).randn(50_000)), 1)
    1.0
    """
    powers, frequencies = _spectrum(x, segment, band, rate)
    weights = np.full(frequencies.size, 1 / frequencies.size)
    return np.exp2(descriptors.log_sums(powers, weights, -np.inf))


@functools.lru_cache(maxsize=256)
def _slope_weights(
    segment: int | None,
    band: tuple[float, float] | None,
    rate: float | None,
    length: int,
    is_complex: bool,
) -> np.ndarray:
    """The weights with which log2 of the powers add up to the slope of their line."""
    frequencies = abs(_bins_in_band(segment, band, rate, length, is_complex)[2])
    is_fitted = (frequencies > 0) & (frequencies < (rate or 1) / 2 * (1 - NOISE))
    if np.unique(frequencies[is_fitted]).size < 2:
        raise ValueError("spectral_slope needs two frequencies; widen `band=` or `segment=`")
    logs, weights = np.log2(frequencies[is_fitted]), np.zeros(frequencies.size)
    weights[is_fitted] = (logs - logs.mean()) / (logs.var() * logs.size)
    return weights


@feature(
    **_WELCH
    | Rules(min_length=lambda segment: segment or 5, fits=_slope_weights, undefined="an empty bin")
)
def spectral_slope(
    x: Signal, *, band: Band | None = None, rate: Rate | None = None, segment: Segment | None = None
) -> Scalar:
    """Spectral slope: the exponent of the power law that fits the spectrum, such as -1 for 1/f.

    It is the least-squares slope of log power on log abs(frequency), without the bins at zero and
    at half the sampling rate. The spectrum is Welch's, as in `band_power`.

    Examples
    --------
    The power of a random walk falls as the square of the frequency.

    >>> round(spectral_slope(np.random.RandomState(0).randn(50_000).cumsum(), band=(0.01, 0.1)), 1)
    -2.0
    """
    weights = _slope_weights(segment, band, rate, x.length, x.is_complex)
    return descriptors.log_sums(_spectrum(x, segment, band, rate)[0], weights, np.nan)
