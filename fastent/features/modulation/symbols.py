"""Statistics of matched-filter outputs at the symbol instants."""

import functools

import numpy as np
import scipy.fft

from fastent.core.declaration import Columns
from fastent.core.signals import Signal
from fastent.features.modulation.family import (
    Carrier,
    Measures,
    SymbolPeriod,
    SymbolStart,
    family,
    measure_segments,
)
from fastent.kernels.modulation import symbols as kernels
from fastent.kernels.modulation.rows import TINY, line_spectrum, phasors, refine_peak
from fastent.radio.baseband import Baseband, decimation
from fastent.radio.clock import Clock
from fastent.radio.constellations import (
    CONSTELLATIONS,
    SNR_LEVELS,
    SYMMETRIES,
    likelihood_tables,
)
from fastent.radio.rows import at, wrap

_ROLL_OFF = 0.35
# Log odds that a given carrier is exactly right.
_CARRIER_TRUST = 3.0
# Constellations that differ little get a column for their contest.
_RIVALS = (
    ("2ASK", "4ASK"),
    ("QPSK", "8PSK"),
    ("QPSK", "16QAM"),
    ("16QAM", "32QAM"),
    ("16QAM", "64QAM"),
)
_LINES = [f"line{order}" for order in kernels.ORDERS]
_ODDS = [name.lower() for name in [*CONSTELLATIONS, *map("_".join, _RIVALS)]]
_TONES = [
    f"tone_{name}{pair}"
    for name in ("power", "kurtosis", "strongest", "line")
    for pair in range(kernels.TONE_PAIRS)
]
_KINDS = list(CONSTELLATIONS)
_ORDER_OF_KIND = np.searchsorted(kernels.ORDERS, SYMMETRIES)
_OTHER_KINDS = np.array([np.delete(range(len(_KINDS)), kind) for kind in range(len(_KINDS))])
_RIVAL_KINDS = np.array([[_KINDS.index(name) for name in pair] for pair in _RIVALS]).T


@functools.cache
def _root_raised_cosine() -> np.ndarray:
    """Written as sincs, which have no removable singularity to treat."""
    time = np.linspace(-kernels.PULSE_REACH, kernels.PULSE_REACH, 2049)
    edges = sum(
        np.sinc(_ROLL_OFF * time + shift) * np.cos(np.pi * (time + shift))
        for shift in (-0.25, 0.25)
    )
    return (1 - _ROLL_OFF) * np.sinc((1 - _ROLL_OFF) * time) + _ROLL_OFF * edges


def _carrier_lines(
    signal: Baseband, raised: np.ndarray, count: np.ndarray
) -> tuple[Measures, np.ndarray]:
    """Evidence for a line in powers of the symbols, and the carrier error that each implies.

    The errors are in cycles a symbol, with a column for each constellation.
    """
    size = scipy.fft.next_fast_len(signal.length)
    lines = line_spectrum(raised.reshape(-1, raised.shape[2]), size)
    peaks = lines.argmax(axis=1)
    drifts = wrap(refine_peak(lines, peaks) / size).reshape(-1, signal.count)
    anywhere = at(lines, peaks).reshape(drifts.shape) - np.log(count)
    given = np.logaddexp(lines[:, 0].reshape(drifts.shape), anywhere - _CARRIER_TRUST)
    values = np.arcsinh(np.where(signal.tuned, given, anywhere))
    errors = drifts.T.take(_ORDER_OF_KIND, axis=1) / SYMMETRIES
    return dict(zip(_LINES, values, strict=True)), errors


def _constellation_odds(
    signal: Baseband, symbols: np.ndarray, count: np.ndarray, snr: np.ndarray, errors: np.ndarray
) -> Measures:
    levels = np.interp(10 * np.log10(snr), SNR_LEVELS, np.arange(len(SNR_LEVELS)))
    # Angles are rounded to a grid. Counted from a symbol, they do not move with the carrier phase.
    polar = abs(symbols), np.angle(symbols * symbols[:, :1].conj()) / (2 * np.pi)

    def evidence_at(errors: np.ndarray, count: np.ndarray) -> np.ndarray:
        return kernels.constellation_evidence(
            *polar, count, errors, levels, likelihood_tables(), SYMMETRIES
        )

    evidence = evidence_at(errors, count) - np.log(count)[:, None]
    given = np.logaddexp(evidence_at(0 * errors, count * signal.tuned), evidence - _CARRIER_TRUST)
    evidence = np.where(signal.tuned, given.T, evidence.T)
    others = np.logaddexp.reduce(evidence[_OTHER_KINDS], axis=1) - np.log(len(_KINDS) - 1)
    odds = np.concatenate([evidence - others, np.subtract(*evidence[_RIVAL_KINDS])])
    best = evidence.max(axis=0)
    values = dict(zip(_ODDS, np.arcsinh(odds / 2), strict=True))
    return values | {"evidence": np.arcsinh(best / 2), "fit": best / count}


def _linear_keying(signal: Baseband, clock: Clock) -> Measures:
    count = clock.count
    outputs = np.zeros((signal.count, 2, signal.length // 2 + 1), complex)
    kernels.match_pulses(
        signal.samples, clock.period, clock.first, count, _root_raised_cosine(), outputs
    )
    raised, (flat, shaped, magnitude, fourth, sixth, memory) = kernels.raise_symbols(outputs, count)
    power = np.maximum(flat, shaped)
    share = np.maximum(1 - signal.floor / power, 0.2)  # of the power that is not noise
    values, errors = _carrier_lines(signal, raised, count)
    snr = np.maximum(power / signal.floor - 1, TINY)
    return (
        values
        | _constellation_odds(signal, raised[0], count, snr, errors)
        | {
            "pulse": np.log(flat / shaped),
            "captured": np.log(power / clock.period),
            "snr": np.log(power / signal.floor),
            "memory": memory,
            "magnitude": magnitude,
            "c42": np.arcsinh((fourth - 2) / share**2),
            "c63": np.arcsinh((sixth - 9 * fourth + 12) / share**3 / 4),
        }
    )


def _frequency_keying(signal: Baseband, clock: Clock) -> Measures:
    """The clock of FSK may lock half a symbol off, so both timings are tried."""
    lowest_tone = phasors(0.5 / clock.period, signal.length)
    timings = (clock.first, clock.count), (clock.first + clock.period / 2, clock.count - 1)
    on_time, late = (
        kernels.match_tones(signal.samples, lowest_tone, clock.period, first, count)
        for first, count in timings
    )
    is_sharper = on_time[:, 1].sum(axis=1) > late[:, 1].sum(axis=1)
    power, square, strongest, line = np.where(
        is_sharper, on_time.transpose(1, 2, 0), late.transpose(1, 2, 0)
    )
    ratios = (power + TINY, (square + TINY**2) / (power + TINY) ** 2, strongest + TINY, 1 + line)
    return dict(zip(_TONES, np.log(np.concatenate(ratios)), strict=True))


def _symbol_statistics(signal: Baseband, period: float | None, middle: float | None) -> Measures:
    clock = Clock.of(signal, period, middle)
    values = {"clock": np.log1p(clock.strength), "period": np.log(clock.period * signal.band.width)}
    return values | _linear_keying(signal, clock) | _frequency_keying(signal, clock)


_SYMBOL_STATISTICS = [
    *("clock", "period", "pulse", "captured", "snr", "memory", "magnitude", "c42", "c63"),
    *_LINES,
    *("evidence", "fit"),
    *_ODDS,
    *_TONES,
]


@family(_SYMBOL_STATISTICS, seconds_per_sample=1.5e-7)
def symbol_statistics(
    x: Signal,
    *,
    carrier: Carrier | None = None,
    symbol_period: SymbolPeriod | None = None,
    symbol_start: SymbolStart | None = None,
) -> Columns:
    """Symbol statistics: cumulants, constellation odds and FSK tones at the symbol instants.

    The last axis of the result holds: the strength and period of the symbol clock; how well a
    rectangular or root-raised-cosine filter fits; noise-corrected cumulants; lines in the 1st,
    2nd, 4th and 8th power of the symbols; asinh of half the log odds of nine constellations, and
    of five close pairs; and statistics of tones 1/2, 3/2, 5/2 and 7/2 symbol rates off the carrier.

    Examples
    --------
    The odds, which are columns 15 to 23, are best for the constellation that was sent.

    >>> qpsk = 1j ** np.random.RandomState(0).randint(4, size=128)
    >>> odds = symbol_statistics(qpsk.repeat(8))[15:24]
    >>> "2ask 4ask bpsk 4pam qpsk 8psk 16qam 32qam 64qam".split()[odds.argmax()]
    'qpsk'
    """
    period = middle = None
    if symbol_period is not None:  # both in complex samples
        step = decimation(x.is_complex)
        period = symbol_period / step
        if symbol_start is not None:
            middle = (symbol_start % symbol_period + (symbol_period - 1) / 2) / step
    return measure_segments(
        x, carrier, lambda rows: _symbol_statistics(rows, period, middle), _SYMBOL_STATISTICS
    )
