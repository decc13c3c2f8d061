"""The spectra and analytic signals that features share."""

import functools

import numpy as np

from fastent.core.signals import Signal, shared
from fastent.kernels.spectral import spectra
from fastent.kernels.spectral.welch import welch_powers
from fastent.kernels.support import fft
from fastent.kernels.support.levels import NOISE

# Where `halved_spectra` and `analytic_signals` are the faster way.
_HALVED_LENGTHS = {factor << shift for factor in (512, 768) for shift in range(8)}
_SCRAMBLED_LENGTHS = {64, 128, 192, 256, 384, *_HALVED_LENGTHS}


@functools.lru_cache(maxsize=8)
def _halving_tables(length: int) -> tuple[np.ndarray, np.ndarray]:
    angles = 2 * np.pi / length * np.arange(length // 4)
    return fft.twiddles(length // 2), np.array([np.cos(angles), np.sin(angles)])


@shared
def spectrum(x: Signal) -> np.ndarray:
    """The FFT of the standardised frames: N // 2 + 1 bins if they are real, and N if complex."""
    if x.is_complex:
        return spectra.complex_spectra(x.standardized, True)
    if x.length in _HALVED_LENGTHS:
        return spectra.halved_spectra(x.samples, x.levels, *_halving_tables(x.length))
    return spectra.standardized_spectra(x.samples, x.levels)


@shared
def analytic_spectrum(x: Signal) -> np.ndarray:
    """All N bins of the FFT of `analytic`."""
    if x.is_complex:
        return spectrum(x)
    return spectra.analytic_spectra(spectrum(x), x.length)


@shared
def analytic(x: Signal) -> np.ndarray:
    """The analytic signals of standardised real frames; complex frames, standardised."""
    if x.is_complex:
        return x.standardized
    if x.length in _SCRAMBLED_LENGTHS:
        return spectra.analytic_signals(spectrum(x), fft.twiddles(x.length))
    signals = spectra.complex_spectra(analytic_spectrum(x), False)
    parts = signals.view(np.float64)
    parts *= 1 / x.length
    return signals


def in_band(
    frequencies: np.ndarray, band: tuple[float, float] | None, rate: float | None
) -> np.ndarray:
    """Which of `frequencies`, in cycles a sample, lie in a band in Hz, its ends included."""
    if band is None:
        return np.ones(frequencies.size, bool)
    hertz, slack = frequencies * (rate or 1), NOISE * (rate or 1)
    inside = (hertz >= band[0] - slack) & (hertz <= band[1] + slack)
    if not inside.any() or (rate is None and max(map(abs, band)) > 0.5):
        unit = "Hz" if rate else "cycles a sample (give `rate=` for Hz)"
        raise ValueError(
            f"band={band} does not fit the {frequencies.size:,} frequencies from {hertz.min():g} "
            f"to {hertz.max():g} {unit}"
        )
    return inside


@functools.lru_cache(maxsize=16)
def cosine_window(size: int, level: float) -> np.ndarray:
    """A periodic window: Hann's at a `level` of 0.5, and Hamming's at 0.54."""
    return level - (1 - level) * np.cos(2 * np.pi / size * np.arange(size))


@shared
def periodogram(x: Signal) -> np.ndarray:
    return spectra.periodograms(spectrum(x), x.length, not x.is_complex)


@shared
def welch(x: Signal, segment: int) -> np.ndarray:
    hann, hop = cosine_window(segment, 0.5), segment - segment // 2
    return welch_powers(x.samples, x.levels, hann, hop, not x.is_complex)
