"""Which of the spectral lines in a signal's edges is its symbol clock.

Lines are arrays of (..., cells, 3), as `kernels.radio.timing.edge_lines` describes.
"""

import math

import numpy as np

from fastent.kernels.radio import levels, timing, tracks
from fastent.kernels.radio.timing import CELLS, CELLS_PER_OCTAVE, CLEARANCE, PERIOD, SHARE

TRACKS = {"phase": timing.PHASE, "amplitude": timing.AMPLITUDE, "frequency": timing.FREQUENCY}

# Noise seldom gives a line of this clearance at any period.
_CLEAR = 15.0
# Near one period, it seldom gives this much more than the log of the number of symbols.
_CLEAR_MARGIN = 7.0
_LEAST_PLAUSIBLE = 0.01
_FAINT = 3.0  # a clearance that is worth a look at the symbols
# Of `levels.symbol_tones`, the combs that fit four tones. At a wrong clock they stay below the
# first number, plus the second over the root of the number of symbols.
_FOUR_TONES = [8, tracks.LEVEL_STATISTICS + 8]
_BLURRED, _CHANCE = 0.35, 3.0


def line_scores(lines: np.ndarray) -> np.ndarray:
    """A line's log share, less what it lacks to be clear: a harmonic is clear, but weaker."""
    return np.log(lines[..., SHARE] + tracks.FLOOR) + np.minimum(lines[..., CLEARANCE] - _CLEAR, 0)


def strongest_lines(lines: np.ndarray) -> np.ndarray:
    """The best line of each row."""
    return lines[np.arange(len(lines)), line_scores(lines).argmax(axis=1)]


def period_cell(period: np.ndarray) -> np.ndarray:
    """Where periods in samples lie among the cells, whose middles are the whole numbers."""
    return np.log2(period / 2) * CELLS_PER_OCTAVE - 0.5


def symbol_rate(
    samples: np.ndarray, expected: np.ndarray, *, has_four_tones: bool = False
) -> float:
    """In symbols a sample, or NaN, for complex `samples`.

    Line codes and repeated data put lines at fractions and multiples of the symbol rate, which
    may be stronger than its own. `expected`, a probability for each cell, decides among them.
    """
    centred = tracks.centre_rows(samples[None].astype(complex))
    lines = np.concatenate([timing.track_lines(centred, track)[0] for track in TRACKS.values()])
    plausible = np.interp(period_cell(lines[:, PERIOD]), np.arange(CELLS), expected)
    is_clear = lines[:, CLEARANCE] > _CLEAR_MARGIN + np.log(len(samples) / lines[:, PERIOD])
    is_plausible = plausible > _LEAST_PLAUSIBLE
    usable = is_clear & is_plausible
    if not usable.any():
        faint = lines[is_plausible & (lines[:, CLEARANCE] > _FAINT), PERIOD]
        return 1 / _sharpest_tones(centred, faint) if has_four_tones and len(faint) else math.nan
    lines = lines[usable]
    scores = 1.5 * np.log(plausible[usable]) + line_scores(lines)
    return float(1 / lines[scores.argmax(), PERIOD])


def _sharpest_tones(centred: np.ndarray, periods: np.ndarray) -> float:
    """The period at which the symbols fall on four tones, or NaN.

    Tightly shaped tones, as of DMR and P25, have hardly a line. But their eye is open.
    """
    tones = levels.symbol_tones(np.repeat(centred, len(periods), axis=0), periods)
    margins = tones[:, _FOUR_TONES].max(axis=1) - _CHANCE * np.sqrt(periods / centred.size)
    return float(periods[margins.argmax()]) if margins.max() > _BLURRED else math.nan
