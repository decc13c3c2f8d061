"""Which windows of a recording hold something, by the detector that the scanner uses.

A classifier that is given noise with a label learns the receiver, and one that is denied a weak or
continuous signal learns nothing. So a window is dropped only when bursts were found elsewhere in
the recording, and nothing was found in it, in time or in frequency.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastent.core.framing import as_samples
from fastent.radio.detector import find_patches
from fastent.radio.floor import FALSE_ALARM, Floor
from fastent.radio.patches import Patch, band_of
from fastent.radio.rows import squared
from fastent.radio.spectrogram import (
    MIN_BINS,
    Spectrogram,
    as_complex,
    exceeded,
    working_gain,
)

_BATCH_SAMPLES = 2**20
_MOST_BINS = 1024
_PROBE_WINDOWS = 8
_PROBE_LENGTH = 2**14
# The mean square of a window's power over its squared mean: 2 for noise, more for a click.
_NOISE_PEAKINESS, _CLICK_PEAKINESS = 2.0, 12.0
# A converter that only toggles its last bits gives no more values than this.
_FEW_VALUES = 6
# Receivers leave bare carriers, and humps up to this level with up to this share of the noise.
_HUMP_LEVEL, _FAINT_SHARE = 5.0, 0.25
_OVER_A_SPUR, _OVER_A_NOISY_SPUR = 2.0, 3000.0
_OVER_A_CLICK, _OVER_SPLATTER = 10.0, 100.0
_SPUR_BINS, _CLICK_FRAMES = 4, 2
_CARRIER_SHARE = 0.75
# From this level on, a carrier that seems to pause does.
_SURE_LEVEL = 15.0


@dataclass(frozen=True)
class Activity:
    """What the windows of one recording hold.

    Attributes
    ----------
    keep : ndarray of bool, shape (windows,)
        All windows with samples in them, unless the recording has both bursts and bare noise.
    is_noise : bool
        Whether nothing at all was found. A signal far below the noise, or one that is Gaussian
        and fills the band, looks the same.
    """

    keep: NDArray[np.bool_]
    is_noise: bool


def find_bursts(windows: ArrayLike) -> NDArray[np.bool_]:
    """Which windows of one recording hold more than its noise, in time or in frequency.

    A continuous signal keeps all its windows, however weak or wide it is and whatever clicks or
    bursts lie on it. So does a recording in which nothing is found.

    Parameters
    ----------
    windows : array of shape (windows, samples)
        Real or complex, in the order of time. They may overlap.

    Returns
    -------
    ndarray of bool, shape (windows,)
    """
    frames = as_samples(windows)
    if frames.ndim != 2 or not frames.size:
        raise ValueError(f"windows must have shape (windows, samples); got {frames.shape}")
    return find_activity([frames]).keep


def find_activity(blocks: Iterable[NDArray]) -> Activity:
    """As `find_bursts`, for windows that come in `blocks` of shape (windows, samples).

    They are read once, in bounded memory, and the result does not depend on the blocks' sizes.
    """
    batches: list[_Batch] = []
    gain = 1.0
    for windows in _batches(blocks):
        gain = gain if batches else working_gain(windows)
        batches.append(_Batch.of(windows, gain))
    floors = [batch.floor for batch in batches if batch.floor > 0]
    lowest = min(floors, default=0.0)
    # Within a batch, what fills both the band and the time is taken for the floor.
    is_raised = [batch.floor > 2 * lowest for batch in batches]
    strongest = max(
        batch.floor if raised else batch.burst_power
        for batch, raised in zip(batches, is_raised, strict=True)
    )
    keep = [
        batch.live & (batch.holding(strongest) | raised | (strongest == 0))
        for batch, raised in zip(batches, is_raised, strict=True)
    ]
    is_noise = bool(floors) and not any(is_raised) and all(batch.is_noise for batch in batches)
    kept = np.concatenate(keep)
    return Activity(kept if kept.any() else ~kept, is_noise)


def _batches(blocks: Iterable[NDArray]) -> Iterator[NDArray]:
    """Equal numbers of windows. The last takes the rest, so that none is too short to judge."""
    held: list[NDArray] = []
    for block in blocks:
        size = max(1, _BATCH_SAMPLES // block.shape[1])
        for first in range(0, len(block), size):
            held.append(block[first : first + size])
            if sum(map(len, held)) >= 2 * size:
                windows = np.concatenate(held)
                yield windows[:size]
                held = [windows[size:]]
    yield np.concatenate(held)


@dataclass(frozen=True)
class _Batch:
    """Powers are means over the whole band, and masks have a value for each window.

    Attributes
    ----------
    live : neither constant nor missing.
    found : holding a burst, a click or a signal that no receiver would have left.
    doubtful : things that a receiver may have left, with the power of bursts that outshine them.
    burst_power : that of the strongest burst that is more than a click, or zero.
    """

    live: NDArray[np.bool_]
    found: NDArray[np.bool_]
    doubtful: list[tuple[float, NDArray[np.bool_]]]
    floor: float = 0.0
    burst_power: float = 0.0
    is_noise: bool = True

    def holding(self, strongest: float) -> NDArray[np.bool_]:
        """The windows to keep in a recording whose strongest burst has this power."""
        stronger = [windows for needed, windows in self.doubtful if needed >= strongest]
        return np.logical_or.reduce([self.found, *stronger])

    @classmethod
    def of(cls, given: NDArray, gain: float) -> "_Batch":
        everything = np.ones(len(given), bool)
        if given.shape[1] < MIN_BINS * (1 if np.iscomplexobj(given) else 2):
            return cls(everything, everything, [], is_noise=False)
        windows = as_complex(given, gain)
        spectrogram, frames_each = _spectrogram(windows)
        live = np.logical_or.reduce(spectrogram.live.reshape(len(windows), -1), axis=1)
        if not live.any():
            return cls(live, live, [])
        floor = Floor.of(spectrogram)
        noise = float(floor.noise.mean(dtype=float))
        background = float(floor.background.mean(dtype=float))
        windows = (windows - np.complex64(spectrogram.dc)) / np.float32(math.sqrt(noise))
        with np.errstate(all="ignore"):
            powers = squared(windows)
            levels = powers.mean(axis=1)
            peakiness = ((powers / levels[:, None]) ** 2).mean(axis=1)
        is_known = live & np.isfinite(peakiness)

        found = np.zeros(len(windows), bool)
        doubtful = []
        burst_power = 0.0
        patches = find_patches(spectrogram, floor, lambda width: 8 * frames_each)
        for patch in sorted(patches, key=lambda patch: (patch.kind == "steady", -patch.power)):
            inside = np.zeros(len(windows), bool)
            owners = (patch.start + np.flatnonzero(patch.active)) // frames_each
            inside[owners] = True
            power = patch.power / spectrogram.bins
            if patch.kind != "steady" and _is_incidental(found[owners], burst_power / power):
                continue
            rest = is_known & ~found
            alone = windows[rest & inside]
            pauses = bool((rest & ~inside).any())
            if ratio := _outshone_at(patch, floor, len(spectrogram.live), alone, pauses):
                doubtful.append((ratio * power, inside))
                continue
            found |= inside
            lasting = levels[inside & (peakiness < _CLICK_PEAKINESS)]
            if len(lasting):
                # A click may have lent the patch its power.
                seen = max(float(lasting.max()) * noise - background, 1e-6 * noise)
                burst_power = max(
                    burst_power, power if patch.kind == "steady" else min(power, seen)
                )

        # The spectrogram's taper hides a window's first and last samples.
        found |= levels * noise > 2 * exceeded(FALSE_ALARM, windows.shape[1] / 4) * background
        rest = is_known & ~found
        is_even = _is_too_even(peakiness[rest], windows.shape[1], 1 - noise / background)
        if is_even and len(np.unique(given[rest][0].real)) > _FEW_VALUES:
            found |= rest
        return cls(
            live, found, doubtful, noise, burst_power, not (patches or found.any() or is_even)
        )


def _spectrogram(windows: NDArray) -> tuple[Spectrogram, int]:
    """Of frames that overlap by half and lie within one window each; and how many a window has."""
    count, length = windows.shape
    bins = int(np.clip(2 ** (length.bit_length() - 3), MIN_BINS, _MOST_BINS))
    within = np.linspace(0, length - bins, 2 * length // bins - 1).astype(np.int64)
    starts = (np.arange(count)[:, None] * length + within).ravel()
    return Spectrogram.of(windows.ravel(), starts, bins), len(within)


def _is_incidental(is_shared: NDArray[np.bool_], weaker: float) -> bool:
    """Whether a patch is a click beside bursts, or their splatter that has been followed too far.

    It is so many times `weaker` than they are, and shares a window with them in these frames.
    """
    own = int(np.count_nonzero(~is_shared))
    is_click = own <= _CLICK_FRAMES and weaker > _OVER_A_CLICK
    return is_click or (2 * own < len(is_shared) and weaker > _OVER_SPLATTER)


def _outshone_at(patch: Patch, floor: Floor, frames: int, windows: NDArray, pauses: bool) -> float:
    """How many times stronger bursts must be for a patch to count as the receiver's own.

    Zero where it never does. The patch is alone in `windows`.
    """
    level = 1 + patch.power / float(band_of(floor.noise, patch.low, patch.high).sum())
    is_faint = patch.power < _FAINT_SHARE * floor.noise.sum()
    if patch.kind == "steady":
        if not len(windows) or (is_faint and level < _HUMP_LEVEL):
            return _OVER_A_SPUR
        if pauses and level > _SURE_LEVEL:
            return 0
    # A spur that wanders is no part of the background, but it is not seen both to start and stop.
    elif not (is_faint and len(windows) and min(patch.start, frames - patch.stop) < 0.02 * frames):
        return 0
    if _is_carrier(patch, floor, windows):
        return _OVER_A_SPUR
    return _OVER_A_NOISY_SPUR if is_faint and patch.width <= _SPUR_BINS else 0


def _is_carrier(patch: Patch, floor: Floor, windows: NDArray) -> bool:
    """Whether a patch is one line, even at the resolution of a whole window."""
    probes = windows[max(0, (len(windows) - _PROBE_WINDOWS) // 2) :][
        :_PROBE_WINDOWS
    ]  # it may drift
    size = min(2 ** (probes.shape[1].bit_length() - 1), _PROBE_LENGTH)
    starts = np.arange(len(probes)) * probes.shape[1]
    fine = Spectrogram.of(probes.ravel(), starts, size, keep_dc=True).power.mean(axis=0)
    finer = size // len(floor.noise)
    excess = fine - np.repeat(floor.noise / floor.noise.mean(), finer)
    near = band_of(excess, (patch.low - 2) * finer, (patch.high + 2) * finer)
    doubt = math.sqrt(2 * len(near) / len(probes))
    return bool(np.convolve(near, np.ones(4)).max() > _CARRIER_SHARE * (near.sum() - doubt))


def _is_too_even(peakiness: NDArray, length: int, steady_share: float) -> bool:
    """Whether windows have a steadier envelope than noise with these carriers in it would.

    That is how a keyed signal shows when its spectrum is as flat as noise.
    """
    if not len(peakiness):
        return False
    expected = (_NOISE_PEAKINESS - steady_share**2) * length / (length + 1)
    doubt = 2 / math.sqrt(len(peakiness) * length)
    return bool(peakiness.mean() < expected - 0.08 - 5 * doubt)
