"""One signal on its own: tuned to zero, filtered, and resampled to its own bandwidth.

What is computed from a cut-out depends on neither the receiver's tuning nor its sampling rate.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy.fft

from fastent.radio.tuning import zoom

SAMPLES_A_HERTZ = 4
MIN_LENGTH = 512
MAX_LENGTH = 2**14
# The filter is flat up to the first and zero from the second, in cycles a sample of the cut-out.
PASSBAND = 0.1875
STOPBAND = 0.25
# Beside a neighbour it may close this far: the passband then still holds the signal's band.
_NARROWEST = 0.7
_PADDING = 32  # samples of the cut-out, so that the filter does not wrap its end to its start


@dataclass(frozen=True)
class Cutout:
    """A signal at about four samples a hertz of its band.

    Attributes
    ----------
    samples : ndarray of complex64
    rate : float
        Its samples to one sample of the capture.
    bandwidth : float
        The band that it was cut for, in cycles a sample of its own. It is below a quarter only
        where the signal would have had fewer than `MIN_LENGTH` samples.
    snr : float
        The signal's mean power over that of the noise in that band, in dB.
    suspicion : float
        How many times likelier than usual it is that any modulation is the receiver's own work.
    """

    samples: np.ndarray
    rate: float
    bandwidth: float
    snr: float
    suspicion: float = 1.0


def longest_input(bandwidth: float) -> int:
    """How many samples of the capture fill a cut-out."""
    return math.ceil(MAX_LENGTH / (SAMPLES_A_HERTZ * bandwidth))


def cut_out(
    samples: np.ndarray, offset: float, bandwidth: float, snr: float, room: float = math.inf
) -> Cutout:
    """The band around `offset`, in cycles a sample, from the start of complex `samples`.

    `room` is the distance from `offset` to the nearest other signal, which is kept out.
    """
    samples = samples[: longest_input(bandwidth)].astype(np.complex64, copy=False)
    wanted = max(SAMPLES_A_HERTZ * bandwidth, MIN_LENGTH / len(samples))
    near, decimation = zoom(samples, offset, 2 * STOPBAND * wanted)
    ratio = wanted * decimation
    size = scipy.fft.next_fast_len(len(near) + math.ceil(_PADDING / ratio))
    new_size = scipy.fft.next_fast_len(math.ceil(size * ratio))
    spectrum = scipy.fft.fft(near, size, norm="forward")

    highest = min((size - 1) // 2, int(STOPBAND * new_size))
    bins = np.arange(-highest, highest + 1)
    opening = np.clip(room / wanted / STOPBAND, _NARROWEST, 1)
    slope = np.clip((abs(bins) / new_size / opening - PASSBAND) / (STOPBAND - PASSBAND), 0, 1)
    kept = np.zeros(new_size, np.complex64)
    kept[bins] = spectrum[bins] * np.cos(np.pi / 2 * slope) ** 2
    rate = new_size / size / decimation
    length = min(MAX_LENGTH, math.ceil(len(samples) * rate))
    return Cutout(scipy.fft.ifft(kept, norm="forward")[:length], rate, bandwidth / rate, snr)
