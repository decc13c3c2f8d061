"""Features of one radio signal that fills its frame, at about four samples a hertz of its band.

That is how `scan` cuts signals out. All are measured on z, the analytic or complex frame at unit
power, turned so that its mean frequency is zero. Logarithms are natural, and have small floors.
"""

import math
from collections.abc import Iterable

import numpy as np

from fastent.core.declaration import Columns, Rules
from fastent.core.declare import feature
from fastent.core.signals import Signal, shared
from fastent.features.spectral.spectra import analytic
from fastent.kernels.radio import levels, lines, shapes, timing, tracks
from fastent.radio.symbol_rate import TRACKS, line_scores, strongest_lines

MIN_LENGTH = 128

_LEVELS = ("spread", "skewness", "kurtosis", *(f"comb{k + 1}" for k in range(tracks.COMBS)))


def _rules(columns: Iterable[str], seconds_per_sample: float) -> Rules:
    return {
        "columns": tuple(columns),
        "min_length": MIN_LENGTH,
        "constant": math.nan,
        "cost": lambda length: seconds_per_sample * length,
    }


def _amplitude_columns(prefix: str, bins: int) -> list[str]:
    return [f"{prefix}_variance", *(f"{prefix}_level{k}" for k in range(bins))]


@shared
def _centred(x: Signal) -> np.ndarray:
    return tracks.centre_rows(analytic(x))


@shared
def _lines(x: Signal, track: int) -> np.ndarray:
    return timing.track_lines(_centred(x), track)


def _periods(x: Signal, track: int) -> np.ndarray:
    return strongest_lines(_lines(x, track))[:, timing.PERIOD].copy()


_ENVELOPE = [
    *(
        column
        for span in shapes.ENVELOPE_SPANS
        for column in _amplitude_columns(f"span{span}", shapes.ENVELOPE_LEVELS)
    ),
    *(f"change{2**k}" for k in range(shapes.ENVELOPE_LAGS)),
]


@feature(**_rules(_ENVELOPE, 1e-8))
def envelope_shape(x: Signal) -> Columns:
    """Envelope shape: the distribution of a radio signal's amplitude, and how fast it changes.

    It parts OOK (two levels), FSK and FM (one), and noise-like signals. For the RMS envelope over
    1, 4, 16 and 64 samples, the columns are its log variance and the log shares of a histogram in
    quarters of the level of its pulses. Its log mean square changes over 1 to 256 samples follow.

    Examples
    --------
    A carrier that is on for three slots of eight is at zero, or at the level of its pulses.

    >>> pulses = np.repeat([1, 0, 1, 0, 0, 0, 1, 0], 64) + 0j
    >>> np.exp(envelope_shape(pulses)[1:9]).round(1)
    array([0.6, 0. , 0. , 0. , 0.4, 0. , 0. , 0. ])
    """
    return shapes.envelope_shape(_centred(x))


_FREQUENCY = [
    *(f"span{span}_{name}" for span in shapes.FREQUENCY_SPANS for name in ("weight", *_LEVELS)),
    *(
        f"change{shapes.CHANGE_SPAN // 2 * 2**k}_{name}"
        for k in range(shapes.FREQUENCY_LAGS)
        for name in ("mean", "rms", "direction")
    ),
]


@feature(**_rules(_FREQUENCY, 2e-8))
def frequency_shape(x: Signal) -> Columns:
    """Instantaneous frequency of a radio signal: its distribution, and how fast it changes.

    It parts FSK (a few tones), FM (a smooth spread) and chirps (a steady slope). The frequency is
    the angle of the mean lag product over 2, 6, 16 and 48 samples, and the magnitude is its weight.
    Each span gives the mean weight, log spread, asinh |skewness|, log(1 + kurtosis), and 13 values
    of the standardised characteristic function: two tones make ``comb3`` high, and four ``comb6``.
    Then come the log mean and RMS of the change over 3 to 384 samples, and how one-way it is.

    Examples
    --------
    Two equally common tones have the least kurtosis that there is, which is 1.

    >>> tones = np.exp(2j * np.pi * np.cumsum(np.tile(np.repeat([-0.1, 0.1], 500), 4)))
    >>> np.expm1(frequency_shape(tones)[3]).round(1)
    np.float64(1.0)
    """
    return shapes.frequency_shape(_centred(x))


_PROFILE = [
    *(f"ring{ring}" for ring in range(lines.RINGS)),
    *(f"peakiness{bins}" for bins in lines.RESOLUTIONS),
    *_LEVELS,
]


@feature(**_rules(_PROFILE, 2e-8))
def band_profile(x: Signal) -> Columns:
    """Band profile: how a radio signal's power is spread around its mean frequency.

    The columns are the log shares of the power at 0 to 12 sixty-fourths of a cycle a sample from
    that frequency; the log mean square of the unit-mean spectrum in 32 to 2,048 bands; and the
    statistics of `frequency_shape`, with the spectrum for the distribution.

    Examples
    --------
    Two tones at ±4/64 of a cycle a sample have all their power in the fifth column.

    >>> tones = np.cos(2 * np.pi * 4 / 64 * np.arange(1024)) + 0j
    >>> np.exp(band_profile(tones)[:6]).round(1)
    array([0., 0., 0., 0., 1., 0.])
    """
    return lines.band_profile(_centred(x))


_CARRIER = [
    *(
        f"z{order}_{name}"
        for order in lines.ORDERS
        for name in (*(f"segment{size}" for size in lines.SEGMENTS), "first", "second")
    ),
    *(f"sweep{lag}" for lag in lines.SWEEP_LAGS),
    *(f"balance{a}_{b}" for a in lines.SIDEBAND_SPANS for b in lines.CARRIER_SPANS),
]


@feature(**_rules(_CARRIER, 8e-8))
def carrier_lines(x: Signal) -> Columns:
    """Carrier lines: those of a radio signal with its phase multiplied by 1, 2 and 4.

    AM and OOK have the first, BPSK the second and QPSK the third; MSK has a pair of the second.
    Each order gives the log share of the power in the strongest line of segments of 32, 128 and
    512 samples, which bear a drifting carrier, and in the two strongest of the whole frame. Then
    come the lines of the lag products at 8, 32 and 96 samples, which chirps have. The last columns
    are positive if the strongest line's sidebands are those of AM, and negative for FM: the asinh
    of a z-score, for means of 2 and 8 samples about means of 64 and 512.

    Examples
    --------
    BPSK has no carrier, but doubling its phase leaves nothing else.

    >>> bpsk = np.repeat(np.random.default_rng(0).choice([-1, 1], 512), 4) + 0j
    >>> np.exp(carrier_lines(bpsk)[[3, 8]]).round(1)
    array([0., 1.])
    """
    return lines.carrier_lines(_centred(x))


_PREFIX = (
    *("correlation", "prominence", "background", "lag"),
    *("first_cycle", "mean_cycle", "cycle", "period"),
)


@feature(**_rules(_PREFIX, 6e-8))
def cyclic_prefix(x: Signal) -> Columns:
    """Cyclic prefix of OFDM: the autocorrelation's peaks, and the symbol period.

    Lags run from 24 samples to a quarter of the frame. The columns are logarithms of: the peak's
    correlation; its power over the mean of all lags; that mean; and its lag. A prefix also
    comes and goes with each symbol. So the strength of such a cycle follows, at the highest peak,
    on average over the 12 highest, and at the best of them; then its period, the OFDM symbol's.

    Examples
    --------
    Symbols of 64 samples that begin with their last 16 repeat at a lag of 64, every 80 samples.

    >>> bodies = np.random.default_rng(0).normal(size=(50, 128)).view(complex)
    >>> np.exp(cyclic_prefix(np.hstack([bodies[:, -16:], bodies]).ravel())[[3, 7]]).round()
    array([64., 80.])
    """
    return lines.cyclic_prefix(_centred(x))


_CLOCK = [
    f"{track}_{name}"
    for track in TRACKS
    for name in (
        *("period", "clearance", "share"),
        *(f"{kind}{2 << k}" for kind in ("clearance", "score") for k in range(timing.OCTAVES)),
    )
]


@feature(**_rules(_CLOCK, 8e-8))
def symbol_clock(x: Signal) -> Columns:
    """Symbol clock: periods from the spectral lines of edges in phase, amplitude and frequency.

    For each of the three, the columns are logarithms of the strongest clear line's period in
    samples, its power over that around it, and its share of the edges' variance. The best
    clearance and score in each octave of periods, from 2 to 512 samples, follow.

    Examples
    --------
    The phase of bits that last 10 samples each can change only every 10 samples.

    >>> bits = np.random.default_rng(0).choice([-1, 1], 200)
    >>> np.exp(symbol_clock(np.repeat(bits, 10) + 0j)[0]).round(1)
    np.float64(10.0)
    """
    columns = []
    for track in TRACKS.values():
        found = _lines(x, track)
        period, clearance, share = strongest_lines(found).T
        by_octave = (len(found), timing.OCTAVES, timing.CELLS_PER_OCTAVE)
        columns += [
            np.log(period),
            np.log1p(clearance),
            np.log(share + tracks.FLOOR),
            np.log1p(found[..., timing.CLEARANCE].reshape(by_octave).max(axis=2)),
            np.maximum(line_scores(found).reshape(by_octave).max(axis=2), -12),
        ]
    return np.column_stack(columns)


_CONSTELLATION = [
    *_amplitude_columns("filtered", levels.AMPLITUDE_LEVELS),
    *_amplitude_columns("equalised", levels.AMPLITUDE_LEVELS),
    *(
        f"z{order}_{name}"
        for order in levels.SYMBOL_ORDERS
        for name in (*(f"segment{size}" for size in levels.SYMBOL_SEGMENTS), "step", "step_size")
    ),
]


@feature(**_rules(_CONSTELLATION, 8e-8))
def symbol_constellation(x: Signal) -> Columns:
    """Constellation: the amplitudes and phases of symbols, which part PSK orders and QAM.

    The symbols are taken at the phase clock of `symbol_clock`. Their amplitudes are described as in
    `envelope_shape`, before and after a blind equaliser (Godard, 1980). With their phases
    multiplied by 2, 4 and 8, they give lines as in `carrier_lines`, in segments of 32 to 1,024
    symbols, and the real part and magnitude of the correlation of neighbours.

    Examples
    --------
    All QPSK symbols are alike once their phases are multiplied by 4, and not when doubled.

    >>> qpsk = np.repeat(np.random.default_rng(0).choice([1, 1j, -1, -1j], 1000), 8)
    >>> symbol_constellation(qpsk)[[28, 33]].round(1)  # z2_step_size and z4_step_size
    array([0., 1.])
    """
    return levels.symbol_constellation(_centred(x), _periods(x, timing.PHASE))


@feature(**_rules((f"{kind}_{name}" for kind in ("plain", "sharp") for name in _LEVELS), 4e-8))
def symbol_tones(x: Signal) -> Columns:
    """FSK tones: the distribution of the frequencies of symbols, which parts 2FSK and 4FSK.

    The symbols are taken at the frequency clock of `symbol_clock`. The columns are the statistics
    of `frequency_shape`, for the tones as they are, and less a fifth of each neighbour, which
    undoes Gaussian shaping.

    Examples
    --------
    Four evenly spaced tones have a kurtosis of 41/25, where two would have 1.

    >>> steps = np.random.default_rng(0).permutation(np.tile([-3, -1, 1, 3], 200)) / 40
    >>> np.expm1(symbol_tones(np.exp(2j * np.pi * np.cumsum(np.repeat(steps, 16))))[2]).round(1)
    np.float64(1.6)
    """
    return levels.symbol_tones(_centred(x), _periods(x, timing.FREQUENCY))
