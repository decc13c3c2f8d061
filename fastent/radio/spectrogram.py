"""The spectrogram that the detector works on, and the statistics of noise in it.

Its bins run from -1/2 cycle a sample upwards, and white noise has its own power in each.
"""

import functools
import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import scipy.fft
import scipy.special
from scipy import ndimage

from fastent.kernels.radio.spectrogram import FINE_FRAMES, GROUP, frame_powers

MIN_BINS = 16
# Under a Hann window, this many neighbouring bins are worth one independent look at the noise.
_BINS_A_LOOK = 2.2
_PIECE = 2**18  # samples, which stay in the cache
_DC_RUNS = 64
_PROBES = 2048


class Samples(Protocol):
    """An array, or something that reads a run of samples when it is asked for one."""

    def __len__(self) -> int: ...

    def __getitem__(self, run: slice, /) -> np.ndarray: ...


@dataclass(frozen=True)
class Spectrogram:
    """`power` is (frames, bins). A frame that is not `live` is constant or has missing samples.

    `dc` is the constant that was taken off the samples. `fine` is empty unless it was asked for.
    It has a row for each `FINE_FRAMES`, in which each bin is split into `GROUP` narrower ones.
    Those of bin k lie at k, k + bins and so on.
    """

    power: np.ndarray
    live: np.ndarray
    dc: complex
    fine: np.ndarray

    @classmethod
    def of(
        cls,
        samples: Samples,
        starts: np.ndarray,
        bins: int,
        keep_dc: bool = False,
        split: bool = False,
    ) -> "Spectrogram":
        """Of the frames of complex64 `samples` that begin at `starts`, in rising order.

        The samples are taken a piece at a time, so they need never be in memory together.
        """
        # As one block, the allocator keeps this for the next call. Fresh pages cost more than FFTs.
        fine_rows = len(starts) // FINE_FRAMES if split else 0
        cells = np.empty((len(starts) + fine_rows * GROUP, bins), np.float32)
        power = cells[: len(starts)]
        fine = cells[len(starts) :].reshape(fine_rows, GROUP * bins)
        fine[:] = 0
        middle = np.empty((len(starts), 3), np.complex64)
        live = np.empty(len(starts), bool)
        window = _window(bins)
        for first in range(0, len(starts), step := max(FINE_FRAMES, _PIECE // bins)):
            rows = slice(first, first + step)
            places = starts[rows]
            piece = np.ascontiguousarray(samples[places[0] : places[-1] + bins]).view(np.float32)
            finer = fine[first // FINE_FRAMES : (first + step) // FINE_FRAMES]
            live[rows] = frame_powers(
                piece, places - places[0], window, power[rows], middle[rows], finer
            )
        if keep_dc or not live.any():
            return cls(power, live, 0j, fine)
        # A constant lies in three bins alone. Medians keep a burst at 0 Hz from moving it.
        response = scipy.fft.fft(window[::2].astype(float))[bins // 2 - 1 : bins // 2 + 2]
        means = middle[live, 1] / response[1]
        means = (
            means[: len(means) // (run := max(1, len(means) // _DC_RUNS)) * run]
            .reshape(-1, run)
            .mean(axis=1)
        )
        dc = complex(np.median(means.real), np.median(means.imag))
        power[live, bins // 2 - 1 : bins // 2 + 2] = abs(middle[live] - dc * response) ** 2
        return cls(power, live, dc, fine)

    @property
    def bins(self) -> int:
        return self.power.shape[1]


@functools.cache
def _window(size: int) -> np.ndarray:
    """Hann, for both parts of each sample. Its alternating signs put zero frequency mid-row."""
    hann = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    signed = hann * (-1) ** np.arange(size) / np.linalg.norm(hann)
    return np.repeat(signed, 2).astype(np.float32)


def frequency_of(position: float, bins: int) -> float:
    """Cycles a sample, where bin k lies at position k. Positions beyond the row are not wrapped."""
    return position / bins - 0.5


def looks(frames: float, bins: float = 1) -> float:
    """How many independent values of the noise a mean over so many cells is worth."""
    return frames * max(1, bins / _BINS_A_LOOK)


def exceeded(chance: float, count: float) -> float:
    """The level that a mean of `count` looks at noise exceeds with this chance."""
    return float(scipy.special.gammainccinv(count, chance)) / count


def working_gain(samples: np.ndarray) -> float:
    """1, or the power of two that keeps these samples' powers within single precision."""
    probes = abs(samples.reshape(-1)[:: 1 + samples.size // _PROBES].astype(complex))
    peak = float(probes[np.isfinite(probes)].max(initial=0))
    if peak == 0 or 1e-6 < peak < 1e6:
        return 1.0
    return 2.0 ** min(-round(math.log2(peak)), 1000)


def as_complex(samples: np.ndarray, gain: float = 1.0) -> np.ndarray:
    """Contiguous complex64 along the last axis.

    Real samples become half as many complex ones, in which frequency f lies at 2 f - 1/2.
    """
    if gain != 1:
        samples = samples * np.float64(gain)
    if np.iscomplexobj(samples):
        return np.ascontiguousarray(samples, np.complex64)
    half = samples.shape[-1] // 2
    known = np.isfinite(samples[..., : 2 * half])
    even = np.where(known, samples[..., : 2 * half], 0).astype(np.float32, copy=False)
    spectrum = scipy.fft.rfft(even, norm="forward")[..., :half]
    spectrum[..., 0] = 0
    converted = scipy.fft.ifft(spectrum, norm="forward")
    converted[..., 1::2] *= -1
    # The transform smears what is missing or silent, which must stay so for `live` to see it.
    is_silent = (even[..., ::2] == 0) & (even[..., 1::2] == 0)
    if is_silent.any():
        converted[
            ndimage.binary_opening(is_silent, np.ones((1,) * (even.ndim - 1) + (MIN_BINS,)))
        ] = 0
    converted[~(known[..., ::2] & known[..., 1::2])] = np.nan
    return converted
