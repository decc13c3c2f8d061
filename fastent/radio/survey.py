"""A block of samples with its spectrogram and floor: all that finding and measuring look at."""

import math
from dataclasses import dataclass

import numpy as np

from fastent.radio.floor import Floor, between_pulses
from fastent.radio.patches import Patch, band_of
from fastent.radio.spectrogram import Samples, Spectrogram

_CLIPPED_SHARE = 0.005
_CLIPPING_SAMPLES = 2**15


@dataclass(frozen=True, eq=False)
class Survey:
    """Frame t of the spectrogram is the `bins` samples from t * `bins` on."""

    samples: Samples
    rate: float
    spectrogram: Spectrogram
    floor: Floor

    @classmethod
    def of(cls, samples: Samples, rate: float, bins: int) -> "Survey | None":
        """Of complex64 samples; None if all of them are constant or missing."""
        starts = np.arange(len(samples) // bins) * bins
        spectrogram = Spectrogram.of(samples, starts, bins, split=True)
        if not spectrogram.live.any():
            return None
        return cls(samples, rate, spectrogram, Floor.of(between_pulses(spectrogram)))

    @property
    def bins(self) -> int:
        return self.spectrogram.bins

    @property
    def frames(self) -> int:
        return len(self.spectrogram.live)

    def samples_of(self, start: int, stop: int) -> np.ndarray:
        """Less the receiver's offset, and with zeros for what is missing."""
        samples = self.samples[start:stop] - np.complex64(self.spectrogram.dc)
        if stop > self.frames * self.bins or not self.spectrogram.live.all():
            samples[~np.isfinite(samples)] = 0
        return samples

    def snr(self, power: float, offset: float, bandwidth: float) -> float:
        """Of this power over the floor in this band, in dB."""
        low = math.floor((offset - bandwidth / 2 + 0.5) * self.bins)
        density = band_of(self.floor.noise, low, low + math.ceil(bandwidth * self.bins) + 1).mean()
        return 10 * math.log10(power / (float(density) * bandwidth))

    def is_clipped(self, patch: Patch) -> bool:
        """Whether the converter sat at its limit for some of this patch."""
        middle = (patch.start + patch.stop) * self.bins // 2
        reach = min(patch.frames * self.bins, _CLIPPING_SAMPLES) // 2
        parts = abs(
            np.ascontiguousarray(self.samples[middle - reach : middle + reach]).view(np.float32)
        )
        limit = parts.max()
        # A signal that only reaches its peak has many more samples just below it, unless the
        # converter's steps are too coarse to tell.
        at_limit = np.count_nonzero(parts == limit)
        near_limit = np.count_nonzero(parts >= 0.97 * limit) - at_limit
        is_coarse = near_limit == 0
        return bool(at_limit > max(_CLIPPED_SHARE * len(parts), near_limit / 2)) and not is_coarse
