"""The spectrum of the envelope, in which the knocks of a damaged bearing or gear show as lines."""

import numpy as np

from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.signals import Signal, shared
from fastent.features.spectral.spectra import analytic, periodogram
from fastent.kernels.statistics import shape
from fastent.kernels.support import entropies
from fastent.kernels.support.levels import NOISE, magnitudes

_ENVELOPE = Rules(
    min_length=8,
    cost=lambda length: 8e-9 * length,
    constant=np.nan,
    undefined="a steady envelope",
)
# An envelope that varies by less than this share of the signal is steady, even in single precision.
_STEADY = 1e-6


@shared
def _envelope_powers(x: Signal) -> np.ndarray:
    """The periodogram of the envelope without its first bin; NaN if the envelope is steady."""
    envelope = x.derived(magnitudes(analytic(x), np.ones_like(x.levels)))
    return periodogram(envelope)[:, 1:] * np.where(envelope.sd > _STEADY, 1.0, np.nan)[:, None]


@feature(**_ENVELOPE)
def envelope_spectrum_entropy(x: Signal) -> Scalar:
    """Envelope spectrum entropy: the Shannon entropy of the envelope's power spectrum, in bits.

    The envelope is the magnitude of a complex frame, or of the analytic signal of a real one, and
    it loses its mean. Knocks that come at one rate make it low.

    Examples
    --------
    A carrier whose amplitude follows one slow tone has one line.

    >>> turns = 2 * np.pi * np.arange(1000) / 1000
    >>> round(envelope_spectrum_entropy((2 + np.cos(5 * turns)) * np.cos(200 * turns)), 6)
    0.0
    """
    return entropies.shannon_rows(_envelope_powers(x))


@feature(**_ENVELOPE)
def envelope_spectrum_kurtosis(x: Signal) -> Scalar:
    """Envelope spectrum kurtosis: the excess kurtosis of the magnitudes of the envelope's spectrum.

    The magnitudes are the roots of the powers of `envelope_spectrum_entropy`, without the bin at
    zero. Knocks that come at one rate make it high.

    Examples
    --------
    One line among K bins makes about K - 5, and here K is 500.

    >>> turns = 2 * np.pi * np.arange(1000) / 1000
    >>> round(envelope_spectrum_kurtosis((2 + np.cos(5 * turns)) * np.cos(200 * turns)))
    495
    """
    lines = x.derived(np.sqrt(_envelope_powers(x)))
    fourth = shape.shapes(lines.samples, lines.levels)[shape.FOURTH]
    return np.where(lines.sd > NOISE * x.length, fourth - 3, np.nan)
