"""Each definition, written the slow and obvious way. Nothing here imports the package."""

import itertools
import math
from collections import Counter

import numpy as np
import pywt
from scipy import signal, stats


def standardize(x):
    if np.iscomplexobj(x):
        return x / np.sqrt(np.mean(abs(x) ** 2))
    return (x - x.mean()) / x.std()


def analytic(x):
    return standardize(x) if np.iscomplexobj(x) else signal.hilbert(standardize(x))


def views(x):
    """The magnitude and frequency of a complex frame."""
    steps = x[1:] * x[:-1].conj()
    angles = np.where(steps == 0, 0, np.angle(steps))
    return abs(x), np.where(angles < -np.pi + 1e-9, np.pi, angles)


def shannon(weights):
    p = np.ravel(weights) / np.sum(weights)
    return -np.sum(p[p > 0] * np.log2(p[p > 0]))


def exponential(weights):
    p = weights / weights.sum()
    return np.sum(p * np.exp(1 - p))


def renyi(plane, order):
    plane = plane if order % 2 == 1 and order > 1 else abs(plane)
    if order == 1:
        return shannon(plane)
    return np.log2(np.sum((plane / plane.sum()) ** order)) / (1 - order)


def parts(size, count):
    return [slice(k * size // count, (k + 1) * size // count) for k in range(count)]


def templates(x, length, delay=1):
    return np.array([x[k * delay : len(x) - (length - 1 - k) * delay] for k in range(length)]).T


def distances(a, b):
    """Chebyshev distances, a row at a time."""
    return (abs(b - template).max(axis=1) for template in a)


def match_counts(a, b, tolerance):
    return np.array([np.sum(row <= tolerance) for row in distances(a, b)])


def matching_pairs(x, m, delay, tolerance):
    count = len(x) - m * delay
    both = (templates(x, length, delay)[:count] for length in (m, m + 1))
    return np.array([(match_counts(t, t, tolerance).sum() - count) / 2 for t in both])


def log_ratio(short, long):
    with np.errstate(divide="ignore", invalid="ignore"):
        return -np.log(np.float64(long) / short)


def sample_entropy(x, m=2, delay=1, r=0.2, tolerance=None):
    return log_ratio(*matching_pairs(x, m, delay, r * x.std() if tolerance is None else tolerance))


def approximate_entropy(x, m=2, delay=1, r=0.2, tolerance=None):
    return cross_approximate_entropy(
        x, x, m, delay, r * x.std() if tolerance is None else tolerance
    )


def pooled_sd(x, y):
    return np.sqrt((x.var() * (len(x) - 1) + y.var() * (len(y) - 1)) / (len(x) + len(y) - 1))


def cross_sample_entropy(x, y, m=2, delay=1, tolerance=None):
    tolerance = 0.2 * pooled_sd(x, y) if tolerance is None else tolerance
    pairs = ((templates(y, k, delay), templates(x, k, delay)) for k in (m, m + 1))
    return log_ratio(*(match_counts(a, b, tolerance).sum() for a, b in pairs))


def cross_approximate_entropy(x, y, m=2, delay=1, tolerance=None):
    def phi(length):
        a, b = templates(y, length, delay), templates(x, length, delay)
        counts = match_counts(a, b, 0.2 * pooled_sd(x, y) if tolerance is None else tolerance)
        return np.log(counts[counts > 0] / len(b)).sum() / len(a)

    return phi(m) - phi(m + 1)


def log_similarities(x, y, m, delay, power, q):
    """ln S(m) and ln S(m + 1): of the pairs within x if y is None."""

    def centred(series, length):
        rows = templates(series, length, delay)[: len(series) - m * delay]
        return rows - rows.mean(axis=1, keepdims=True)

    def log_sum(length):
        a = centred(x, length)
        rows = distances(a, a if y is None else centred(y, length))
        rows = (row[i + 1 :] if y is None else row for i, row in enumerate(rows))
        exponents = (-((row * (row > 1e-12 * x.std())) ** power) / q for row in rows if row.size)
        return np.logaddexp.reduce([e.max() + np.log(np.exp(e - e.max()).sum()) for e in exponents])

    return np.array([log_sum(m), log_sum(m + 1)])


def fuzzy_entropy(x, m=2, delay=1, power=2, r=0.2, q=None):
    return np.subtract(*log_similarities(x, None, m, delay, power, q or r * x.std() ** power))


def cross_fuzzy_entropy(x, y, m=2, delay=1, power=2, q=None):
    q = q or 0.2 * pooled_sd(x, y) ** power
    return np.subtract(*log_similarities(x, y, m, delay, power, q))


def slope_entropy(x, m=2, angles=(5, 45), standardize=True):
    steps = np.diff(x) / (x.std() if standardize else 1)
    symbols = np.sign(steps) * sum(np.degrees(np.arctan(abs(steps))) > angle for angle in angles)
    return shannon(list(Counter(map(tuple, templates(symbols, m - 1))).values()))


def ordinal_counts(x, order, delay, weighted):
    counts = Counter()
    for template in templates(x, order, delay):
        counts[tuple(np.argsort(template, kind="stable"))] += template.var() if weighted else 1
    return counts


def permutation_entropy(x, order=3, delay=1, normalize=False, weighted=False):
    bits = shannon(list(ordinal_counts(x, order, delay, weighted).values()))
    return bits / math.log2(math.factorial(order)) if normalize else bits


def dispersion_counts(x, mean, sd, m, delay, classes):
    symbols = np.minimum(np.floor(stats.norm.cdf(x, mean, sd) * classes), classes - 1)
    return Counter(map(tuple, templates(symbols, m, delay)))


def dispersion_entropy(x, m=2, delay=1, classes=3, normalize=False):
    bits = shannon(list(dispersion_counts(x, x.mean(), x.std(), m, delay, classes).values()))
    return bits / math.log2(classes**m) if normalize else bits * math.log(2)


def multiscale_entropy(x, scales, entropy, method):
    def statistics(y):
        return {
            "sample": lambda: matching_pairs(y, 2, 1, 0.2 * x.std()),
            "fuzzy": lambda: np.exp(log_similarities(y, None, 2, 1, 2, 0.2 * x.var())),
            "permutation": lambda: ordinal_counts(y, 3, 1, False),
            "dispersion": lambda: dispersion_counts(y, x.mean(), x.std(), 2, 1, 3),
        }[entropy]()

    def value(found):
        if entropy in ("sample", "fuzzy"):
            return log_ratio(*found)
        return shannon(list(found.values())) * (math.log(2) if entropy == "dispersion" else 1)

    def at(scale):
        offsets = 1 if method == "plain" else scale
        count = (len(x) - offsets + 1) // scale
        series = (
            x[k : k + count * scale].reshape(count, scale).mean(axis=1) for k in range(offsets)
        )
        first, *others = map(statistics, series)
        if method == "refined":
            return value(sum(others, first))
        return np.mean([value(found) for found in (first, *others)])

    return np.array([at(scale) for scale in scales])


def lempel_ziv_complexity(x, symbols=False, normalize=True):
    if not symbols:
        x = x > np.median(x) if x.max() > np.median(x) else x == x.max()
    text = "".join(map(chr, np.unique(x, return_inverse=True)[1]))
    phrases = start = 0
    while start < len(text):
        stop = start + 1
        while stop <= len(text) and text[start:stop] in text[: stop - 1]:
            stop += 1
        phrases, start = phrases + 1, stop
    return phrases * math.log(len(x), max(2, len(set(text)))) / len(x) if normalize else phrases


def petrosian_fd(x):
    signs = [np.sign(step) for step in np.diff(x) if step != 0]
    turns, n = sum(a != b for a, b in itertools.pairwise(signs)), len(x)
    return np.log(n) / (np.log(n) + np.log(n / (n + 0.4 * turns)))


def higuchi_fd(x, kmax=10):
    strides = np.arange(1, kmax + 1)
    steps = [np.mean([abs(np.diff(x[offset::k])).mean() for offset in range(k)]) for k in strides]
    if min(steps) <= 1e-12 * abs(x).max():
        return np.nan
    return np.polyfit(-np.log(strides), np.log(np.array(steps) * (len(x) - 1) / strides**2), 1)[0]


def katz_fd(x):
    return np.log(len(x) - 1) / np.log(abs(x - x[0]).max() / abs(np.diff(x)).mean())


def detrended_fluctuation(x):
    walk = np.cumsum(x - x.mean())
    boxes = sorted({int(4 * 1.2**k) for k in range(100) if 4 * 1.2**k <= len(x) / 10})

    def fluctuation(box):
        pieces, time = walk[: len(x) // box * box].reshape(-1, box).T, np.arange(box)
        slope, level = np.polyfit(time, pieces, 1)
        return np.sqrt(np.mean((pieces - level - slope * time[:, None]) ** 2))

    return np.polyfit(np.log(boxes), np.log([fluctuation(box) for box in boxes]), 1)[0]


def zero_crossings(x, normalize=False):
    return sum((a < 0) != (b < 0) for a, b in itertools.pairwise(x)) / (len(x) if normalize else 1)


def hjorth_activity(x):
    return np.var(x)


def hjorth_mobility(x):
    return np.sqrt(np.var(np.diff(x)) / np.var(x))


def hjorth_complexity(x):
    return hjorth_mobility(np.diff(x)) / hjorth_mobility(x)


def power_spectrum(x, method="fft", segment=None, band=None, rate=1):
    is_real = not np.iscomplexobj(x)
    shape = {"window": "boxcar", "nperseg": len(x)}
    if method == "welch":
        shape = {"window": "hann", "nperseg": segment or min(256, len(x))}
    frequencies, powers = signal.welch(
        x, rate, detrend=is_real and "constant", return_onesided=is_real, **shape
    )
    low, high = band or (-np.inf, np.inf)
    return powers[(frequencies >= low - 1e-9) & (frequencies <= high + 1e-9)]


def spectral_entropy(x, normalize=False, **options):
    powers = power_spectrum(x, **options)
    return shannon(powers) / (np.log2(len(powers)) if normalize else 1)


def spectral_exp_entropy(x, **options):
    return exponential(power_spectrum(x, **options))


def band_entropy(x, bands=32):
    x = standardize(x)
    magnitudes = abs(np.fft.fftshift(np.fft.fft(x)) if np.iscomplexobj(x) else np.fft.rfft(x))
    return shannon([magnitudes[part].sum() for part in parts(len(magnitudes), bands)]) / np.log2(
        bands
    )


def singular_values(x, m=16, delay=1, **options):
    x = standardize(x) if options.get("standardize", True) else x
    return np.linalg.svd(templates(x, m, delay), compute_uv=False)


def svd_entropy(x, normalize=False, **options):
    return shannon(singular_values(x, **options)) / (
        np.log2(options.get("m", 16)) if normalize else 1
    )


def svd_exp_entropy(x, **options):
    return exponential(singular_values(x, **options))


def wavelet_entropy(x, wavelet="db4", level=None):
    level = level or min(5, pywt.dwt_max_level(len(x), wavelet))
    bands = pywt.wavedec(standardize(x), wavelet, mode="periodization", level=level)
    return shannon([np.sum(abs(band) ** 2) for band in bands])


def bispectrum_entropy(x, max_lag=None):
    reach, x = max_lag or min(32, len(x) // 4), standardize(x) - standardize(x).mean()
    padded, window = np.pad(x, reach), np.pad(signal.windows.parzen(2 * reach + 1), reach)
    lagged = np.zeros((4 * reach, 4 * reach), complex)
    for a, b in itertools.product(range(-reach, reach + 1), repeat=2):
        product = x.conj() * padded[reach + a :][: len(x)] * padded[reach + b :][: len(x)]
        lagged[a, b] = product.mean() * np.prod(window[2 * reach + np.array([a, b, a - b])])
    return shannon(abs(np.fft.fft2(lagged)))


def spectrogram(x, segment=None, step=None):
    z = analytic(x)
    segment = segment or int(np.clip(2 ** np.floor(np.log2(len(x) / 4)), 16, 256))
    window, starts = signal.get_window("hamming", segment), range(len(x) - segment + 1)
    columns = [
        np.fft.fft(z[t : t + segment] * window) for t in starts[:: step or max(segment // 4, 1)]
    ]
    return np.fft.fftshift(abs(np.array(columns).T) ** 2, axes=0)


def spwvd(x):
    n, step = len(x), 1 + np.iscomplexobj(x)
    half_time, half_lag, size = min(n // 20, 128), min(n // 8, 256), min(n, 2048)
    y = np.pad(signal.resample(analytic(x), 2 * n) if step == 2 else analytic(x), half_lag)
    centres, lagged = half_lag + step * np.arange(n), np.zeros((size, n), complex)
    for lag, weight in zip(
        range(-half_lag, half_lag + 1), np.hamming(2 * half_lag + 1), strict=True
    ):
        products = y[centres + lag] * y[centres - lag].conj()
        lagged[lag] = weight * np.convolve(products, np.hamming(2 * half_time + 1), "same")
    plane = np.fft.fft(lagged, axis=0).real
    return np.fft.fftshift(plane, axes=0) if step == 2 else plane


def scalogram(x, scales=64):
    centres, f = np.geomspace(4 / len(x), 0.4, scales), np.fft.fftfreq(len(x))
    centres = [*-centres[::-1], *centres] if np.iscomplexobj(x) else centres
    spectrum = np.fft.fft(analytic(x))
    rows = [np.fft.ifft(spectrum * np.exp(-18 * (f / c - 1) ** 2) * (f / c > 0)) for c in centres]
    return abs(np.array(rows)) ** 2


def stockwell(x, width=1.0, exponent=1.0):
    n, spectrum = len(x), np.fft.fft(analytic(x))
    voices = [k for k in range(-((n - 1) // 2), n // 2 + 1) if k > 0 or (k and np.iscomplexobj(x))]
    j = np.round(np.fft.fftfreq(n) * n)
    gains = (np.exp(-2 * np.pi**2 * j**2 / (width * abs(k) ** exponent) ** 2) for k in voices)
    return np.fft.ifft(
        [np.roll(spectrum, -k) * gain for k, gain in zip(voices, gains, strict=True)]
    )


def energy_entropy(plane, blocks):
    rows, columns = (parts(size, blocks) for size in plane.shape)
    return shannon([plane[row, column].sum() for row in rows for column in columns])


def stft_renyi_entropy(x, order=3, **options):
    return renyi(spectrogram(x, **options), order)


def spwvd_renyi_entropy(x, order=3):
    return renyi(spwvd(x), order)


def cwt_renyi_entropy(x, order=3, **options):
    return renyi(scalogram(x, **options), order)


def gst_renyi_entropy(x, order=3, width=1.0, exponent=0.9):
    return renyi(abs(stockwell(x, width, exponent)) ** 2, order)


def gst_energy_entropy(x, blocks=8, width=1.0, exponent=0.9):
    return energy_entropy(abs(stockwell(x, width, exponent)) ** 2, blocks)


def stockwell_renyi_entropy(x, order=3):
    return gst_renyi_entropy(x, order, exponent=1)


def stockwell_energy_entropy(x, blocks=8):
    return gst_energy_entropy(x, blocks, exponent=1)


def _factors(x, p, q):
    z = standardize(analytic(x))
    return [z] * (p - q) + [z.conj()] * q


def moment(x, p=4, q=2):
    return abs(np.prod(_factors(x, p, q), axis=0).mean())


def _partitions(items):
    if not items:
        yield []
        return
    for rest in _partitions(items[1:]):
        yield [[items[0]], *rest]
        for k in range(len(rest)):
            yield [*rest[:k], [items[0], *rest[k]], *rest[k + 1 :]]


def cumulant(x, p=4, q=2):
    def term(groups):
        sign = (-1) ** (len(groups) - 1) * math.factorial(len(groups) - 1)
        return sign * np.prod([np.prod(group, axis=0).mean() for group in groups])

    return abs(sum(map(term, _partitions(_factors(x, p, q)))))
