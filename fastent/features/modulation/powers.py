"""Spectral lines in powers of the filtered signal."""

import functools

import numpy as np

from fastent.core.declaration import Columns
from fastent.core.signals import Signal
from fastent.features.modulation.family import (
    Carrier,
    Measures,
    family,
    measure_segments,
)
from fastent.kernels.modulation.lines import carrier_evidence
from fastent.radio.baseband import Baseband, moving_averages

# Spans of the moving averages that come before each power. Noise outside the signal's band
# would otherwise be multiplied into the line.
_LINE_SPANS = {1: (1,), 2: (2, 3, 5, 8, 16), 4: (3, 8)}
_FILTERS = [(order, span) for order, spans in _LINE_SPANS.items() for span in spans]
_POWER_LINES = [f"z{order}_span{span}" for order, span in _FILTERS]
# The prior probability that a given carrier is exactly right.
_TRUST = 0.95


@functools.lru_cache(maxsize=8)
def _filter_bank(length: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each filter's response, its order, and the mean line that noise then gives."""
    orders, spans = map(np.array, zip(*_FILTERS, strict=True))
    responses = moving_averages(spans, length)
    # Filtered noise has few independent samples, and its powers have a few more.
    return responses, orders, np.mean(responses**4, axis=1) / np.where(orders == 4, 1.5, 1)


def _power_lines(signal: Baseband) -> Measures:
    doubt = np.hypot(signal.band.doubt, 0.05 * signal.band.width)
    bank = _filter_bank(signal.length)
    exact, anywhere = carrier_evidence(signal.spectrum, signal.offset, doubt, *bank)
    given = np.logaddexp(exact + np.log(_TRUST), anywhere + np.log(1 - _TRUST))
    values = np.arcsinh(np.where(signal.tuned, given, anywhere) / 2)
    return dict(zip(_POWER_LINES, values, strict=True))


@family(_POWER_LINES, seconds_per_sample=7e-8)
def power_lines(x: Signal, *, carrier: Carrier | None = None) -> Columns:
    """Power lines: the evidence for a spectral line at the carrier in z, z² and z⁴.

    AM and ASK have the first, BPSK and PAM the second, QPSK and QAM the third. The last axis of
    the result holds asinh(L / 2) for each power after moving averages of several spans, where L
    is the log likelihood ratio averaged over the carriers that the frame allows.

    Examples
    --------
    Squaring BPSK leaves a bare carrier, and squaring QPSK does not.

    >>> symbols = 1j ** np.random.RandomState(0).randint(4, size=128)
    >>> bpsk, qpsk = power_lines([(symbols**2).repeat(8), symbols.repeat(8)])
    >>> bool(bpsk[1] > qpsk[1] + 2)
    True
    """
    return measure_segments(x, carrier, _power_lines, _POWER_LINES)
