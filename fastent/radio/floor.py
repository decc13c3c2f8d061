"""The noise floor of a spectrogram, and what stands on it all the time.

Each bin's *background* is the lowest level at which it dwells, so bursts do not raise it. The
*floor* is the background less its peaks and plateaus, which are steady signals. It follows a
slope, a dome and the receiver's roll-off, because none of those has an edge on both sides.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.special
from scipy import ndimage

from fastent.kernels.radio.spectrogram import pooled
from fastent.radio.spectrogram import Spectrogram, exceeded, looks

#: How often noise may pass a test, for each cell that is tested.
FALSE_ALARM = 1e-10
# A background needs this share of the time, so that a dip is not taken for it.
_DWELL = 0.06
_STEADY_LEVEL = 1.8
_BANDS = 64
# Shares of the band. Anything narrower than the first may be a signal; up to the second it needs
# steep edges; and up to the third, also a level floor beside it.
_NARROW, _WIDE, _WIDEST = 0.15, 0.4, 0.72
_STEEP_DB, _GENTLE_DB = 2.5, 1.5  # within a sixteenth of the band
_LEVEL_DB, _FLAT_DB = 1.5, 0.25
# Single precision, and the window's leakage, hide what lies this far below the strongest bin.
_RANGE = 1e-8
# The least and most share of the frames that lie between the pulses of a train.
_PAUSES = (0.15, 0.92)
_NOISE_CROWD, _DEEP_PAUSE, _LULL_FRAMES = 0.8, 20, 24
_GAIN_BANDS = 16
_GAIN_RANK = 3
_GAIN_FRAMES = 17


@dataclass(frozen=True)
class Floor:
    """Powers for each bin.

    Attributes
    ----------
    noise : the floor.
    background : the floor and the steady signals. Bursts are judged against it.
    steady_level : the least ratio of the two that marks a steady signal.
    frames : how many frames went into each bin's background.
    """

    noise: np.ndarray
    background: np.ndarray
    steady_level: float
    frames: float

    @classmethod
    def of(cls, spectrogram: Spectrogram) -> "Floor":
        """Of a spectrogram with at least one live frame."""
        power = spectrogram.power if spectrogram.live.all() else spectrogram.power[spectrogram.live]
        span = int(np.clip(len(power) // 24, min(4, len(power)), 48))
        cells = pooled(power, span, 1)
        background, counts = _lowest_crowd(_calm(cells), span)
        background = np.maximum(background, max(_RANGE * cells.max(), np.finfo(np.float32).tiny))
        frames = span * float(np.median(counts))
        doubt = 1 / np.sqrt(span * counts)
        steady_level = max(_STEADY_LEVEL, 1.1 * exceeded(FALSE_ALARM * len(power), frames))

        is_steady = _steady_bins(background, steady_level, frames)
        noise = _bridged(background, is_steady)
        noise = np.where((background > steady_level * noise) & ~is_steady, background, noise)
        is_own = background > noise * (1 + 3 * doubt)
        return cls(noise, np.where(is_own, background, noise), steady_level, frames)


def between_pulses(spectrogram: Spectrogram) -> Spectrogram:
    """With only the frames in the pauses live, if a train of pulses leaves no longer quiet.

    Its spectrum would otherwise be taken for the floor.
    """
    live = spectrogram.live
    totals = pooled(spectrogram.power, 1, spectrogram.bins)[:, 0]
    count = looks(1, spectrogram.bins)
    reach = exceeded(1e-4, count) / exceeded(1 - _DWELL, count)
    lowest, middle = np.quantile(totals[live], [_DWELL, 0.5])
    is_quiet = live & (totals <= max(reach * lowest, middle / _DEEP_PAUSE))
    # Noise stays well within its reach, where the dips of a steady signal fill all of it.
    is_noise = np.mean(totals[is_quiet] <= reach**0.7 * lowest) > _NOISE_CROWD
    is_deep = middle > _DEEP_PAUSE * reach * lowest
    has_pulses = _PAUSES[0] < is_quiet[live].mean() < _PAUSES[1]
    has_lull = ndimage.minimum_filter1d(is_quiet, _LULL_FRAMES).mean() > _PAUSES[0]
    if (is_noise or is_deep) and has_pulses and not has_lull:
        return replace(spectrogram, live=is_quiet)
    return spectrogram


def _calm(cells: np.ndarray) -> np.ndarray:
    """The rows without a strong burst. One that overloads the receiver also silences its noise."""
    totals = cells.sum(axis=1)
    ordered = np.sort(totals)
    return cells[totals <= max(2 * ordered[int(_DWELL * len(cells))], ordered[len(cells) // 8])]


def _lowest_crowd(cells: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each column of means of `count` looks: the lowest level at which they gather, and how
    many do."""
    ordered = np.sort(cells, axis=0)
    sums = np.cumsum(ordered, axis=0)
    rank = int(_DWELL * len(cells))
    level = ordered[rank] / exceeded(1 - (rank + 1) / (len(cells) + 1), count)
    reach = exceeded(0.003, count)
    kept_share = scipy.special.gammainc(count + 1, count * reach) / (1 - 0.003)
    for _ in range(4):
        counts = np.maximum(np.count_nonzero(ordered <= level * reach, axis=0), 1)
        level = sums[counts - 1, np.arange(cells.shape[1])] / counts / kept_share
        level = level.astype(np.float32)
    return level, counts


def _opened(decibels: np.ndarray, share: float) -> np.ndarray:
    """The profile without the peaks that are narrower than this share of it."""
    width = max(3, round(share * len(decibels)) | 1)
    # A window may hang over the end, so that a slope that rises to the end is no peak.
    overhang = width - max(2, len(decibels) // 10)
    padded = np.pad(decibels, overhang, constant_values=np.inf)
    lowest = ndimage.minimum_filter1d(padded, width, mode="constant", cval=-np.inf)
    return ndimage.maximum_filter1d(lowest, width)[overhang : overhang + len(decibels)]


def _steady_bins(background: np.ndarray, least: float, frames: float) -> np.ndarray:
    """Which bins belong to peaks of the background that reach `least` times what is beside them."""
    count = min(_BANDS, len(background))
    width = len(background) // count
    decibels = 10 * np.log10(background.reshape(count, -1).mean(axis=1))
    lag = count // 8
    tilt = np.median(decibels[lag:] - decibels[:-lag]) / lag * np.arange(count)
    level = decibels - tilt
    base = _opened(level, _NARROW)
    lowest = np.sort(level)[: count // 5]
    scatter = 4.34 / np.sqrt(looks(frames, width))
    # Beside a floor that is quite flat, gentler edges will do.
    steep = (_STEEP_DB if np.ptp(lowest) > _FLAT_DB + 2 * scatter else _GENTLE_DB) + 4 * scatter
    for share in (_WIDE, _WIDEST) if np.ptp(lowest) < _LEVEL_DB + 2 * scatter else (_WIDE,):
        wider = _opened(level, share)
        for (run,) in ndimage.find_objects(ndimage.label(level > wider + 1 + 2 * scatter)[0]):
            around = level[max(0, run.start - 2) : run.stop + 2]
            reach = max(1, count // 16)
            steps = around[reach:] - around[:-reach]
            is_steep = len(steps) and min(steps.max(), -steps.min()) > steep
            if is_steep and np.median(level[run] - wider[run]) > _STEEP_DB:
                base[run] = wider[run]
    # On a steep roll-off, a band's bins may be as high as the next band. An opening of a
    # scattered profile lies low.
    highest = ndimage.maximum_filter1d(base + tilt, 3, mode="wrap") + scatter
    ratio = background / np.repeat(10 ** (highest / 10), width)
    runs = ndimage.label(ratio > 1.1)[0]
    return ndimage.maximum_filter1d(np.isin(runs, runs[ratio > least]), 3)


def _bridged(background: np.ndarray, is_steady: np.ndarray) -> np.ndarray:
    """The smoothed background, with straight lines in decibels under the steady signals."""
    free = np.flatnonzero(~is_steady)
    if not len(free):
        return np.full_like(background, background.min())
    width = max(5, len(background) // 32 + 1)
    logarithms = np.log(background[free])
    # The median keeps the knee of a roll-off, and drops spurs that were too weak to count.
    smooth = ndimage.uniform_filter1d(
        ndimage.median_filter(logarithms, width, mode="mirror"), width // 4 | 1, mode="nearest"
    )
    return np.exp(np.interp(np.arange(len(background)), free, smooth)).astype(np.float32)


def broadband_gain(spectrogram: Spectrogram, floor: Floor) -> np.ndarray:
    """For each frame, how far the whole band has risen, or 1 where that may be chance.

    A click, a receiver's gain control and a signal that fills the band all raise it.
    """
    bins = spectrogram.bins // _GAIN_BANDS
    count = looks(1, bins)
    levels = pooled(spectrogram.power, 1, bins) / pooled(floor.background[None], 1, bins)
    quartile = np.sort(levels, axis=1)[:, _GAIN_RANK]
    usual = exceeded(1 - (_GAIN_RANK + 1) / (_GAIN_BANDS + 1), count)
    gain = quartile / np.float32(usual)
    # Noise passes this in 13 bands of 16 once in 10**9 frames.
    sure = 1.1 * exceeded(0.12, count) / usual
    lasting = ndimage.median_filter(gain, _GAIN_FRAMES, mode="mirror")
    # And this in 9 frames of 17 about as seldom.
    likely = 1.05 * exceeded(0.58, count) / usual
    # The median runs on a little past the end of a stronger rise.
    is_slight = (ndimage.minimum_filter1d(lasting, _GAIN_FRAMES // 2 | 1) > likely) & (
        lasting < 1.5 * sure
    )
    return np.where(gain > sure, gain, np.where(is_slight, lasting, np.float32(1)))
