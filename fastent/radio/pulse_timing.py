"""The time slot of a signal with two levels or two tones, from the lengths of its runs.

Spectral lines find a clock deep in noise, but may be a harmonic of it, and need many symbols. Runs
need a clean signal, and then a dozen will do. Lengths are in samples.
"""

import math

import numpy as np
from scipy import ndimage

_SLOW_SPAN = 24  # of the smoothing, where no period is known
_FEWEST_INTERVALS, _MOST_RUNS = 10, 256
_LONGEST_INTERVAL = 12  # slots; a longer one may be a pause of any length
_TRIALS = np.geomspace(0.75, 1.3, 160)  # times the shortest run
_GOOD_FIT = 0.85
_SAME, _BETTER = 0.03, 0.25


def checked_period(samples: np.ndarray, period: float, *, has_tones: bool) -> float:
    """`period`, unless it is NaN or the runs of complex `samples` show another slot."""
    span = _SLOW_SPAN if math.isnan(period) else max(1, round(period / 3))
    edges = _edges(samples, span, has_tones)
    if len(edges) < _FEWEST_INTERVALS + 2:
        return period
    runs = np.diff(edges)[:_MOST_RUNS]
    shortest = float(np.quantile(runs, 0.1))
    # From rise to rise and from fall to fall, a receiver that stretches pulses changes nothing.
    # But those intervals may all be alike, and then only the runs tell the slot.
    intervals = runs[1:] + runs[:-1]
    intervals = intervals[intervals < _LONGEST_INTERVAL * shortest]
    runs = runs[runs < _LONGEST_INTERVAL * shortest]
    if len(intervals) < _FEWEST_INTERVALS:
        return period
    slots = np.append(shortest * _TRIALS, period)
    fits = _fits(intervals, slots)
    merits = fits + _fits(runs, slots) / 2
    best = np.argmax(merits[:-1])
    slot = float(slots[best])
    if fits[best] < _GOOD_FIT:
        return period
    if math.isnan(period):
        return slot if slot > 2 * span else math.nan
    multiple = round(slot / period) * period
    if abs(multiple / slot - 1) < _SAME:
        return multiple
    if slot > period and fits[-1] > _GOOD_FIT:
        return period  # the pulses are stretched
    return slot if merits[best] > merits[-1] + _BETTER else period


def _edges(samples: np.ndarray, span: int, has_tones: bool) -> np.ndarray:
    """Where the signal changes from the one level or tone to the other."""
    envelope = ndimage.uniform_filter1d(abs(samples), span)
    times = np.arange(len(samples))
    track = envelope
    if has_tones:
        times = np.flatnonzero(envelope[1:] >= np.quantile(envelope[1:], 0.95) / 2)
        track = np.angle(ndimage.uniform_filter1d(samples[1:] * samples[:-1].conj(), span))[times]
    low, high = np.quantile(track, [0.03, 0.97])
    # A change counts once it is nearly whole, so that ripple makes no runs.
    places = np.flatnonzero(abs(track - (low + high) / 2) > (high - low) / 6)
    changes = np.flatnonzero(np.diff(track[places] > (low + high) / 2))
    return (times[places[changes]] + times[places[changes + 1]]) / 2


def _fits(intervals: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """For each slot, 1 if all the intervals are whole multiples of it, and near 0 by chance."""
    return np.cos(2 * np.pi * intervals / slots[:, None]).mean(axis=1)
