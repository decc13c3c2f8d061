"""The detector's spectrogram, in single precision and a few frames at a time."""

import numpy as np

from fastent.kernels.support import fft
from fastent.kernels.support.compile import helper, kernel

#: So many frames are transformed at once, and may be transformed again along time.
GROUP = 16
#: The frames in a row of the finer spectrogram, which is the mean of two groups.
FINE_FRAMES = 2 * GROUP
_COSINES = np.cos(2 * np.pi * np.arange(GROUP // 2) / GROUP).astype(np.float32)
_SINES = np.sin(2 * np.pi * np.arange(GROUP // 2) / GROUP).astype(np.float32)


@helper(reorder=True)
def _add_split_powers(spectra: np.ndarray, planes: np.ndarray, out: np.ndarray) -> None:
    """Add half the periodogram of each column of `GROUP` spectra to `out`, in no order of rows.

    This is a radix-2 FFT of all columns at once. Each row of `planes` gets a spectrum's real parts
    and then its imaginary ones, and no loop touches over three arrays: so all of them vectorise.
    """
    size = planes.shape[1] // 2
    for row in range(GROUP):
        spectrum = spectra[row]
        reals = planes[row]
        imags = planes[row, size:]
        for k in range(size):
            reals[k] = spectrum[2 * k]
            imags[k] = spectrum[2 * k + 1]
    span = GROUP // 2
    while span:
        for pair in range(GROUP // 2):
            # Were the row the loop's own index, LLVM would find that all rows may overlap.
            row = pair // span * 2 * span + pair % span
            upper = planes[row]
            lower = planes[row + span]
            for k in range(len(upper)):
                first = upper[k]
                second = lower[k]
                upper[k] = first + second
                lower[k] = first - second
            turn = pair % span * (GROUP // 2 // span)
            cosine = _COSINES[turn]
            sine = _SINES[turn]
            imags = lower[size:]
            for k in range(size if turn else 0):
                real = lower[k]
                imag = imags[k]
                lower[k] = real * cosine + imag * sine
                imags[k] = imag * cosine - real * sine
        span //= 2
    for row in range(GROUP):
        reals = planes[row]
        imags = planes[row, size:]
        sums = out[row * size :]
        for k in range(size):
            sums[k] += (reals[k] * reals[k] + imags[k] * imags[k]) * np.float32(1 / FINE_FRAMES)


@kernel(reorder=True)
def frame_powers(
    parts: np.ndarray,
    starts: np.ndarray,
    window: np.ndarray,
    out: np.ndarray,
    middle: np.ndarray,
    fine: np.ndarray,
) -> np.ndarray:
    """Fill row t of `out` with the periodogram of the frame that begins at sample starts[t].

    `parts` and `window` have real and imaginary parts in turn. Row t of `middle` gets the three
    middle bins of the spectrum itself. Returns which frames are live. The others are constant or
    not finite, and their rows are zero. The finer spectrogram is added to as many rows as
    `fine` has.
    """
    size = out.shape[1]
    spectra = np.empty((GROUP, size), np.complex64)
    values = spectra.view(np.float32)
    planes = np.empty((GROUP, 2 * size), np.float32)
    live = np.empty(len(starts), np.bool_)
    for first in range(0, len(starts), GROUP):
        count = min(GROUP, len(starts) - first)
        for row in range(count):
            frame = parts[2 * starts[first + row] :]
            tapered = values[row]
            for k in range(2 * size):
                tapered[k] = frame[k] * window[k]
            same = 0
            while same < 2 * size - 2 and frame[same] == frame[same + 2]:
                same += 1
            live[first + row] = same < 2 * size - 2
        fft.forward(spectra[:count], spectra[:count])
        for row in range(count):
            spectrum = values[row]
            power = out[first + row]
            for k in range(size):
                real = spectrum[2 * k]
                imag = spectrum[2 * k + 1]
                power[k] = real * real + imag * imag
            for k in range(3):
                middle[first + row, k] = spectra[row, size // 2 - 1 + k]
            if not (live[first + row] and power[0] < np.inf):
                live[first + row] = False
                for k in range(size):
                    power[k] = 0
                    spectrum[2 * k] = 0
                    spectrum[2 * k + 1] = 0
        if first // FINE_FRAMES < len(fine):
            _add_split_powers(values, planes, fine[first // FINE_FRAMES])
    return live


@kernel(reorder=True)
def pooled(cells: np.ndarray, frames: int, bins: int) -> np.ndarray:
    """The means of tiles of `frames` by `bins`. Frames that fill no tile are left out."""
    size = cells.shape[1]
    out = np.empty((len(cells) // frames, size // bins), np.float32)
    scale = np.float32(1 / (frames * bins))
    for tile in range(len(out)):
        means = out[tile]
        for k in range(len(means)):
            means[k] = 0
        for frame in range(tile * frames, (tile + 1) * frames):
            row = cells[frame]
            if bins == 1:  # spelled out, so that it vectorises
                for k in range(size):
                    means[k] += row[k] * scale
                continue
            for k in range(len(means)):
                band = row[k * bins :]
                total = np.float32(0)
                for j in range(bins):
                    total += band[j]
                means[k] += total * scale
    return out
