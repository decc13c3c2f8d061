"""Spectra of standardised frames, and of their analytic signals."""

import math

import numpy as np

from fastent.kernels.support import fft
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.entropies import add_span, shannon
from fastent.kernels.support.lanes import WIDTH, fma, load, load_complex, reverse, store_complex
from fastent.kernels.support.levels import MEAN, SCALE, SD, standardize

_LONGEST_IN_FOURS = 4096


@helper(inline=True)
def rows_in_cache(length: int) -> int:
    """The FFT takes rows four at a time."""
    return max(4, 4096 // length // 4 * 4)


@kernel()
def real_spectra(frames: np.ndarray) -> np.ndarray:
    out = np.empty((frames.shape[0], frames.shape[1] // 2 + 1), np.complex128)
    fft.forward_real(frames, out)
    return out


@kernel()
def standardized_spectra(frames: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """`real_spectra` of the standardised frames, a few at a time so that they stay in cache."""
    out = np.empty((frames.shape[0], frames.shape[1] // 2 + 1), np.complex128)
    step = rows_in_cache(frames.shape[1])
    for first in range(0, frames.shape[0], step):
        rows = standardize(frames[first : first + step], levels[first : first + step])
        fft.forward_real(rows, out[first : first + step])
    return out


@kernel()
def halved_spectra(
    frames: np.ndarray, levels: np.ndarray, twiddles: np.ndarray, waves: np.ndarray
) -> np.ndarray:
    """As `standardized_spectra`, from a `fft.scrambled` of half the length.

    Even and odd samples are the real and imaginary parts. `waves` has rows of the cosines and
    sines of 2πk / N, for k below N / 4.
    """
    half = frames.shape[1] // 2
    out = np.empty((frames.shape[0], half + 1), np.complex128)
    points, bins = fft.new_points(half), fft.new_points(half + 1)
    parts, rows = points.view(np.float64), points.reshape(1, half)
    for row in range(frames.shape[0]):
        scale, mean, gain = levels[row, SCALE], levels[row, MEAN], 0.5 / levels[row, SD]
        for i in range(2 * half):
            parts[i] = (frames[row, i] * scale - mean) * gain
        fft.scrambled(rows, twiddles)
        fft.unscramble(points, half, bins)
        bins[half] = bins[0]
        for k in range(0, half // 2, WIDTH):
            mirror = half - k - (WIDTH - 1)
            a, b = load_complex(bins, k)
            c, d = load_complex(bins, mirror)
            c, d = reverse(c), reverse(d)
            cosine, sine = load(waves, k), load(waves, half // 2 + k)
            odd_real = fma(b + d, cosine, (a - c) * sine)
            odd_imag = fma(b + d, sine, (c - a) * cosine)
            store_complex(out, row * (half + 1) + k, (a + c) + odd_real, (d - b) - odd_imag)
            real, imag = reverse((a + c) - odd_real), reverse((b - d) - odd_imag)
            store_complex(out, row * (half + 1) + mirror, real, imag)
        out[row, half // 2] = complex(2 * bins[half // 2].real, -2 * bins[half // 2].imag)
    return out


@helper()
def _either_way(rows: np.ndarray, out: np.ndarray, forward: bool) -> None:
    if forward:
        fft.forward(rows, out)
    else:
        fft.backward(rows, out)


@kernel()
def complex_spectra(frames: np.ndarray, forward: bool) -> np.ndarray:
    """Unscaled in both directions.

    The FFT takes rows four at a time and rounds those left over differently. So that no row
    depends on its batch, short frames are padded to fours and long ones go alone.
    """
    count, size = frames.shape
    if size > _LONGEST_IN_FOURS:
        out = np.empty((count, size), np.complex128)
        for row in range(count):
            _either_way(frames[row : row + 1], out[row : row + 1], forward)
        return out
    out, whole = np.empty(((count + 3) // 4 * 4, size), np.complex128), count // 4 * 4
    if whole:
        _either_way(frames[:whole], out[:whole], forward)
    if whole < count:
        for row in range(whole, whole + 4):
            for i in range(size):
                out[row, i] = frames[min(row, count - 1), i]
        _either_way(out[whole:], out[whole:], forward)
    return out[:count]


@kernel()
def analytic_spectra(one_sided: np.ndarray, size: int) -> np.ndarray:
    """All `size` bins of the analytic signals of real frames."""
    out = np.empty((one_sided.shape[0], size), np.complex128)
    for row in range(out.shape[0]):
        for k in range(one_sided.shape[1]):
            gain = 1.0 if k == 0 or 2 * k == size else 2.0
            out[row, k] = complex(one_sided[row, k].real * gain, one_sided[row, k].imag * gain)
        for k in range(one_sided.shape[1], size):
            out[row, np.uint64(k)] = 0.0
    return out


@kernel()
def analytic_signals(one_sided: np.ndarray, twiddles: np.ndarray) -> np.ndarray:
    """From the spectra of real frames whose length suits `fft.scrambled`."""
    half = one_sided.shape[1] - 1
    out, points = np.empty((one_sided.shape[0], 2 * half), np.complex128), fft.new_points(2 * half)
    bins, parts, gain = one_sided.view(np.float64), points.view(np.float64), 1 / half
    for row in range(out.shape[0]):
        for i in range(2 * half + 2):
            parts[i] = bins[row, i] * gain
        for i in range(2 * half - 2):
            parts[np.uint64(2 * half + 2 + i)] = 0.0
        for i in range(2):  # the ends stand for one bin each
            parts[i] /= 2
            parts[2 * half + i] /= 2
        fft.scrambled(points.reshape(1, 2 * half), twiddles)
        fft.unscramble(points, 2 * half, out[row])
    return out


@helper(inline=True)
def power(value: complex) -> float:
    return value.real * value.real + value.imag * value.imag


@kernel()
def periodograms(spectra: np.ndarray, size: int, one_sided: bool) -> np.ndarray:
    """Of frames of `size` samples; `one_sided` doubles the bins that stand for two."""
    out = np.empty((spectra.shape[0], spectra.shape[1]), np.float64)
    for row in range(out.shape[0]):
        for k in range(out.shape[1]):
            out[row, k] = power(spectra[row, k])
        if one_sided:
            out[row, 0] /= 2
            out[row, out.shape[1] - 1] /= 2 - size % 2
    return out


@kernel()
def band_entropies(spectra: np.ndarray, shift: int, bands: int) -> np.ndarray:
    """The magnitudes are rolled by `shift` before they are split into `bands`."""
    out, size = np.empty(spectra.shape[0], np.float64), spectra.shape[1]
    magnitudes, sums = np.empty(size, np.float64), np.empty(bands, np.float64)
    edges = np.empty(bands + 1, np.int64)
    for band in range(bands + 1):
        edges[band] = band * size // bands
    for row in range(out.size):
        for k in range(size - shift):
            magnitudes[np.uint64(k + shift)] = math.sqrt(power(spectra[row, k]))
        for k in range(shift):
            magnitudes[k] = math.sqrt(power(spectra[row, np.uint64(size - shift + k)]))
        for band in range(bands):
            sums[band] = add_span(magnitudes, edges[band], edges[band + 1])
        out[row] = shannon(sums) / math.log2(bands)
    return out
