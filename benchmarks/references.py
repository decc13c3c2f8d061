"""Definitions in vectorised NumPy and SciPy: the rivals of features that no package gets right,
and the reductions of planes that other packages return."""

import functools

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal, special


def standardize(x):
    return (x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True)


def analytic(x):
    return signal.hilbert(standardize(x))


def power(z):
    return z.real**2 + z.imag**2


def shannon(weights):
    return special.entr(weights / weights.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)


def exponential(weights):
    shares = weights / weights.sum(axis=-1, keepdims=True)
    return (shares * np.exp(1 - shares)).sum(axis=-1)


def renyi3(plane):
    cells = plane.reshape(*plane.shape[:-2], -1)
    return -0.5 * np.log2(np.vecdot(cells * cells, cells) / cells.sum(axis=-1) ** 3)


def split_sums(values, parts, axis=-1):
    return np.add.reduceat(values, np.arange(parts) * values.shape[axis] // parts, axis)


def block_entropy(plane):
    return shannon(split_sums(split_sums(plane, 8), 8, axis=0).ravel())


def periodogram(frames):
    powers = power(fft.rfft(frames - frames.mean(axis=-1, keepdims=True)))
    powers[..., 1 : (frames.shape[-1] + 1) // 2] *= 2
    return powers


def band_entropy(frames):
    return shannon(split_sums(np.abs(fft.rfft(standardize(frames))), 32)) / 5


def singular_values(frames):
    return np.linalg.svd(sliding_window_view(standardize(frames), 16, axis=-1), compute_uv=False)


def wavelet_entropy(frames):
    level = min(5, pywt.dwt_max_level(frames.shape[-1], "db4"))
    bands = pywt.wavedec(standardize(frames), "db4", mode="periodization", level=level)
    return shannon(np.stack([np.vecdot(band, band) for band in bands], axis=-1))


@functools.cache
def _lag_window(reach):
    window, lags = signal.windows.parzen(2 * reach + 1), np.arange(2 * reach + 1)
    return np.outer(window, window) * np.pad(window, reach)[lags[:, None] - lags + 2 * reach]


def bispectrum_entropy(x):
    reach, x = min(32, x.size // 4), standardize(x)
    shifted = sliding_window_view(np.pad(x, reach), x.size).copy()
    lagged = (shifted * x) @ shifted.T * _lag_window(reach)
    return shannon(np.abs(fft.fft2(lagged, (4 * reach, 4 * reach))).ravel())


def spectrogram(frames):
    size = min(max(2 ** int(np.log2(frames.shape[-1] / 4)), 16), 256)
    windows = sliding_window_view(analytic(frames), size, axis=-1)[..., :: size // 4, :]
    return power(fft.fft(windows * signal.get_window("hamming", size)))


def spwvd(x):
    half_time, half_lag = min(x.size // 20, 128), min(x.size // 8, 256)
    shifted = sliding_window_view(np.pad(analytic(x), half_lag), x.size)
    products = shifted[half_lag:] * shifted[half_lag::-1].conj()
    smoothed = signal.fftconvolve(products, np.hamming(2 * half_time + 1)[None], "same", axes=1)
    tapered = smoothed * np.hamming(2 * half_lag + 1)[half_lag:, None]
    return fft.hfft(tapered.T, min(x.size, 2048))


@functools.lru_cache(maxsize=1)
def _morlets(length):
    ratios = fft.fftfreq(length) / np.geomspace(4 / length, 0.4, 64)[:, None]
    gains = np.exp(-18 * (ratios - 1) ** 2) * (ratios > 0)
    return np.where(gains < 1e-100, 0, gains)


def scalogram(x):
    return power(fft.ifft(fft.fft(analytic(x)) * _morlets(x.size), overwrite_x=True))


@functools.lru_cache(maxsize=1)
def _gaussians(length, exponent):
    widths = np.arange(1, length // 2 + 1)[:, None] ** exponent
    gains = np.exp(-2 * np.pi**2 * (fft.fftfreq(length, 1 / length) / widths) ** 2)
    return np.where(gains < 1e-100, 0, gains)


def generalized_stockwell(x, exponent=0.9):
    voices = sliding_window_view(np.tile(fft.fft(analytic(x)), 2), x.size)[1 : x.size // 2 + 1]
    return power(fft.ifft(voices * _gaussians(x.size, exponent), overwrite_x=True))
