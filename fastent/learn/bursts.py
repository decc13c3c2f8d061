"""Telling the bursts of a recording from the noise between them.

A classifier that is given noise with a label learns the receiver. The noise floor is the lowest
level at which windows gather; a window is kept if it stands clear of that floor.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastent.engine.framing import take_rows
from fastent.learn.transformer import check_frames

_SAMPLES_AT_ONCE = 2**17
# A floor needs this share of the windows, so that a dropout is not taken for it.
_FLOOR_SHARE = 0.02
_DRIFT_DB = 0.7
_PROBE_WINDOWS = 8
_BANDS = 16


def find_bursts(windows: ArrayLike) -> NDArray[np.bool_]:
    """Which windows of one recording hold more than its noise floor.

    A recording without quiet stretches keeps all its windows. So does one whose quietest
    stretches are themselves a modulated signal, as when it fades.

    Parameters
    ----------
    windows : array of shape (windows, samples)

    Returns
    -------
    ndarray of bool, shape (windows,)
    """
    frames = check_frames(windows)
    if frames.ndim != 2:
        raise ValueError(f"windows must have shape (windows, samples); got {frames.shape}")
    return find_bursts_in([frames], frames.__getitem__)


def find_bursts_in(
    blocks: Iterable[NDArray], window: Callable[[int], NDArray]
) -> NDArray[np.bool_]:
    """As `find_bursts`, for windows that come in `blocks`; `window` reads one again by number."""
    levels, length = _levels_db(blocks)
    keep = np.ones(len(levels), bool)
    ordered = np.sort(levels[np.isfinite(levels)])
    if len(ordered) < 2:
        return keep
    # The power of noise scatters by up to 6.1 dB / sqrt(length) from one window to the next.
    width = _DRIFT_DB + 2 * 6.1 / math.sqrt(length)
    margin = 3 * width
    crowd = np.searchsorted(ordered, ordered + width, side="right") - np.arange(len(ordered))
    floor = ordered[np.argmax(crowd >= max(2, _FLOOR_SHARE * len(ordered)))]
    if ordered[-1] < floor + margin:  # the crowd is the signal, and any gaps are few
        quiet = levels < np.median(ordered) - 2 * margin
    else:
        quiet = levels < floor + margin
    probes = np.flatnonzero(quiet & np.isfinite(levels))
    probes = probes[:: 1 + len(probes) // _PROBE_WINDOWS]
    if len(probes) and _is_modulated(np.array([window(int(number)) for number in probes])):
        return keep
    return ~quiet


def _levels_db(blocks: Iterable[NDArray]) -> tuple[NDArray, int]:
    """Each window's power about the recording's usual offset, and the windows' length."""
    means, variances = [], []
    with np.errstate(all="ignore"):
        for block in blocks:
            step = max(1, _SAMPLES_AT_ONCE // block.shape[1])
            for start in range(0, len(block), step):
                rows = take_rows(block, start, start + step)
                means.append(rows.mean(axis=1))
                variances.append((rows - rows[:, :1]).var(axis=1))
        mean, variance = np.concatenate(means), np.concatenate(variances)
        live = mean[variance > 0] if (variance > 0).any() else np.zeros(1)
        offset = np.median(live.real) + 1j * np.median(live.imag)
        power = np.where(variance == 0, 0, variance + abs(mean - offset) ** 2)
        return 10 * np.log10(power), block.shape[1]


def _is_modulated(windows: NDArray) -> bool:
    """Whether the envelope is steadier than noise's, for another reason than a spur or a
    converter that only toggles its last bit."""
    centred = windows - windows.mean(axis=1, keepdims=True)
    centred = centred / centred.std(axis=1, keepdims=True)
    is_complex = np.iscomplexobj(centred)
    if np.mean(abs(centred) ** 4) > 0.8 * (2 if is_complex else 3):
        return False
    transform = np.fft.fft if is_complex else np.fft.rfft
    power = np.mean(abs(transform(centred * np.hanning(centred.shape[1]))) ** 2, axis=0)
    bands = np.sort([band.sum() for band in np.array_split(power, _BANDS)])
    is_line = np.sort(power)[-3:].sum() > 0.5 * power.sum()
    is_white = bands[: _BANDS // 2].sum() > 0.25 * power.sum()
    return not (is_line or is_white)
