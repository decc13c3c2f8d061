"""What the ready model is told about a cut-out."""

import functools
import math

import numpy as np

from fastent.core.plan import Plan
from fastent.features.modulation import cutouts
from fastent.radio.cutouts import Cutout

# A cut-out keeps room beside the signal's band. Symbol clocks show there, but to the other
# features it is only noise, which this filter takes away.
_WIDE = (
    cutouts.band_profile,
    cutouts.symbol_clock,
    cutouts.symbol_constellation,
    cutouts.symbol_tones,
)
_NARROW = (
    cutouts.envelope_shape,
    cutouts.frequency_shape,
    cutouts.carrier_lines,
    cutouts.cyclic_prefix,
)
# A low-pass filter at 0.16 cycles a sample. Importing scipy.signal for it would slow the start.
_NARROWING = np.sinc(0.32 * np.arange(-15, 16)) * np.hamming(31)
_NARROWING /= _NARROWING.sum()
# Noise seldom gives more: for a cyclic prefix's cycle and its peak, and for the sidebands of AM.
_NOISE_CYCLE, _NOISE_PROMINENCE, _NOISE_BALANCE = 4.35, 2.4, 0.7
_SNR_LIMITS = (-5, 30)  # past these, the waveform's own faults matter more than noise does


@functools.lru_cache(maxsize=256)
def _plans(length: int) -> tuple[Plan, ...]:
    return tuple(Plan(features, length=length, is_complex=True) for features in (_WIDE, _NARROW))


@functools.cache
def evidence_columns() -> tuple[str, ...]:
    return (*(name for plan in _plans(cutouts.MIN_LENGTH) for name in plan.names), "length", "snr")


def gather_evidence(cutout: Cutout) -> np.ndarray:
    """One row of `evidence_columns`. It has NaN if the samples are few, silent or not finite."""
    length = len(cutout.samples)
    if length < cutouts.MIN_LENGTH:
        return np.full(len(evidence_columns()), np.nan)
    length -= length % 2 ** (length.bit_length() - 5)  # so that few plans serve all lengths
    wide = cutout.samples[:length].astype(complex)
    narrow = np.empty_like(wide)
    narrow.real = np.convolve(wide.real, _NARROWING, "same")
    narrow.imag = np.convolve(wide.imag, _NARROWING, "same")
    values = [
        plan.run(samples, n_jobs=1)[0]
        for plan, samples in zip(_plans(length), (wide, narrow), strict=True)
    ]
    # Over the noise in a fixed band, so that an error in the bandwidth cancels.
    snr = np.clip(cutout.snr + 10 * math.log10(4 * cutout.bandwidth), *_SNR_LIMITS)
    return np.r_[*values, math.log(length), snr]


def prefix_period(evidence: np.ndarray) -> float:
    """That of an OFDM symbol in samples, or NaN if noise would show as much of one."""
    is_clear = _highest(evidence, "cyclic_prefix_cycle") > _NOISE_CYCLE
    return math.exp(_highest(evidence, "cyclic_prefix_period")) if is_clear else math.nan


def shows_prefix(evidence: np.ndarray) -> bool:
    is_prominent = _highest(evidence, "cyclic_prefix_prominence") > _NOISE_PROMINENCE
    return is_prominent or math.isfinite(prefix_period(evidence))


def shows_sidebands(evidence: np.ndarray) -> bool:
    return _highest(evidence, "carrier_lines_balance") > _NOISE_BALANCE


def _highest(evidence: np.ndarray, start: str) -> float:
    """Of the columns whose names start so."""
    return float(evidence[np.char.startswith(evidence_columns(), start)].max())
