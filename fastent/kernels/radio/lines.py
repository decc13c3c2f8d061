"""Spectra of a signal, of its powers and of its lag products, and the lines in them."""

import math

import numpy as np

from fastent.kernels.radio.tracks import (
    FLOOR,
    LEVEL_STATISTICS,
    describe_levels,
    histogram,
    lag_products,
    mean,
    power,
    running_sums,
    spin,
    total,
    window_means,
)
from fastent.kernels.support import fft
from fastent.kernels.support.compile import helper, kernel

RINGS, RESOLUTIONS = 13, (32, 128, 512, 2048)
ORDERS, SEGMENTS, SWEEP_LAGS = (1, 2, 4), (32, 128, 512), (8, 32, 96)
#: The carrier is the mean over each of so many samples, and its sidebands over each of so many.
CARRIER_SPANS, SIDEBAND_SPANS = (64, 512), (2, 8)
SHORTEST_REPEAT = 24
#: An OFDM symbol is longer than its FFT by a factor between these.
LEAST_PREFIX, MOST_PREFIX = 1.025, 1.36
#: So many peaks of the autocorrelation are searched for a cycle with so many harmonics.
CANDIDATES, HARMONICS = 12, 5


@helper()
def power_of_two(least: int) -> int:
    size = 1
    while size < least:
        size *= 2
    return size


@helper()
def periodograms(z: np.ndarray, size: int) -> np.ndarray:
    """Of consecutive segments of `size` samples, the last of them padded with zeros."""
    count = (z.size + size - 1) // size
    flat, out = np.empty(count * size, np.complex128), np.empty(count * size, np.float64)
    for i in range(z.size):
        flat[i] = z[i]
    for i in range(z.size, flat.size):
        flat[i] = 0
    segments = flat.reshape(count, size)
    fft.forward(segments, segments)
    for i in range(flat.size):
        out[i] = power(flat[i]) * (1 / size)
    return out


@helper()
def _highest_pair(spectrum: np.ndarray) -> float:
    """The most power in two neighbouring bins, which hold most of a line wherever it falls."""
    # Non-negative floats sort as their bits do, and an integer maximum vectorises.
    best, later = np.float64(spectrum[0] + spectrum[-1]).view(np.int64), spectrum[1:]
    for i in range(later.size):
        best = max(best, np.float64(spectrum[i] + later[i]).view(np.int64))
    return np.int64(best).view(np.float64)


@helper()
def line_share(z: np.ndarray, size: int) -> float:
    """The log share of the power that lies in the strongest line of each segment."""
    size = min(size, power_of_two(z.size))
    spectra, lines = periodograms(z, size), 0.0
    for start in range(0, spectra.size, size):
        lines += _highest_pair(spectra[start : start + size])
    return math.log(lines / (total(spectra) + FLOOR) + 100 * FLOOR)


@helper()
def _two_lines(z: np.ndarray, out: np.ndarray) -> None:
    """Log shares of the strongest line, and of the strongest that is over 1/64 cycle from it."""
    size = power_of_two(z.size)
    spectrum = periodograms(z, size)
    whole, best = total(spectrum) + FLOOR, _highest_pair(spectrum)
    out[0] = math.log(best / whole + 100 * FLOOR)
    peak = 0
    while spectrum[peak] + spectrum[(peak + 1) & (size - 1)] < best * (1 - 1e-9):
        peak += 1
    for i in range(peak - size // 64, peak + size // 64 + 2):
        spectrum[i & (size - 1)] = 0.0
    out[1] = math.log(_highest_pair(spectrum) / whole + 100 * FLOOR)


@helper()
def double_phase(z: np.ndarray) -> np.ndarray:
    """With the same magnitudes."""
    out = np.empty(z.size, np.complex128)
    for i in range(z.size):
        out[i] = z[i] * z[i] * (1 / math.sqrt(power(z[i]) + 1e-300))
    return out


@helper()
def _on_its_line(z: np.ndarray) -> np.ndarray:
    """Turned so that its strongest line lies at zero, which its mean frequency only nearly does."""
    size = power_of_two(2 * z.size)
    frequency = _first_highest(periodograms(z, size)) / size
    out = np.empty(z.size, np.complex128)
    for i in range(z.size):
        out[i] = z[i] * spin(-frequency * i)
    return out


@helper(reorder=True)
def _sideband_balance(means: np.ndarray, count: int) -> float:
    """How far the samples stray along their carrier, less how far across it, as a z-score.

    Each `count` of them has its own carrier. Noise strays both ways alike, however strong it is.
    """
    balance = whole = 0.0
    for start in range(0, means.size, count):
        part = means[start : start + count]
        carrier = mean(part)
        squares = 0j
        for i in range(part.size):
            squares += (part[i] - carrier) * (part[i] - carrier)
            whole += power(part[i] - carrier)
        balance += (squares * (carrier * carrier).conjugate()).real / (power(carrier) + FLOOR)
    return math.asinh(balance / (whole + FLOOR * means.size) * math.sqrt(means.size) / 4)


@kernel()
def carrier_lines(rows: np.ndarray) -> np.ndarray:
    each = len(SEGMENTS) + 2
    lines = each * len(ORDERS) + len(SWEEP_LAGS)
    out = np.empty((rows.shape[0], lines + len(CARRIER_SPANS) * len(SIDEBAND_SPANS)), np.float64)
    for row in range(rows.shape[0]):
        raised = rows[row]
        for k in range(len(ORDERS)):
            if k:
                raised = double_phase(raised)
            for j in range(len(SEGMENTS)):
                out[row, k * each + j] = line_share(raised, SEGMENTS[j])
            _two_lines(raised, out[row, (k + 1) * each - 2 :])
        for k in range(len(SWEEP_LAGS)):
            products = lag_products(rows[row], SWEEP_LAGS[k])
            steady = mean(products)
            for i in range(products.size):
                products[i] -= steady
            spectrum = periodograms(products, power_of_two(products.size))
            whole = total(spectrum) + products.size * power(steady) + FLOOR
            share = _highest_pair(spectrum) / whole
            out[row, each * len(ORDERS) + k] = math.log(share + 100 * FLOOR)
        sums = running_sums(_on_its_line(rows[row]))
        for k in range(len(SIDEBAND_SPANS)):
            means = window_means(sums, SIDEBAND_SPANS[k])
            for j in range(len(CARRIER_SPANS)):
                count = 2 * CARRIER_SPANS[j] // SIDEBAND_SPANS[k]
                out[row, lines + k * len(CARRIER_SPANS) + j] = _sideband_balance(means, count)
    return out


@kernel(reorder=True)
def band_profile(rows: np.ndarray) -> np.ndarray:
    size = power_of_two(rows.shape[1])
    out = np.empty((rows.shape[0], RINGS + len(RESOLUTIONS) + LEVEL_STATISTICS), np.float64)
    frequencies = np.empty(size, np.float64)
    for i in range(size):
        frequencies[i] = (i if 2 * i < size else i - size) / size
    for row in range(rows.shape[0]):
        spectrum = periodograms(rows[row], size)
        histogram(frequencies, spectrum, 1 / 64, out[row, :RINGS])
        sums = running_sums(spectrum)
        for k in range(len(RESOLUTIONS)):
            bins, squares = max(1, size // RESOLUTIONS[k]), 0.0
            for start in range(0, size, bins):
                squares += (sums[start + bins] - sums[start]) ** 2
            out[row, RINGS + k] = math.log(squares * (size // bins) / sums[size] ** 2)
        describe_levels(frequencies, spectrum, out[row, RINGS + len(RESOLUTIONS) :])
    return out


@helper()
def peak_offset(spectrum: np.ndarray, peak: int) -> float:
    """From `peak` to the vertex of a parabola through the magnitudes around it, in bins."""
    left, right = math.sqrt(spectrum[peak - 1]), math.sqrt(spectrum[peak + 1])
    curvature = max(2 * math.sqrt(spectrum[peak]) - left - right, FLOOR)
    return max(-0.5, min(0.5, (right - left) / (2 * curvature)))


@helper()
def _first_highest(values: np.ndarray) -> int:
    """Rounding decides no tie."""
    highest = 0.0
    for i in range(values.size):
        highest = max(highest, values[i])
    peak = 0
    while values[peak] < highest * (1 - 1e-9) - FLOOR:
        peak += 1
    return peak


@helper()
def _prefix_cycle(z: np.ndarray, lag: int) -> tuple[float, float]:
    """How strongly the correlation at `lag` comes and goes with an OFDM symbol, and that period.

    It is there only during the prefix, so most of its power is in the harmonics of the cycle.
    """
    stride = lag // 16
    products = window_means(running_sums(lag_products(z, lag)), 2 * stride)
    size = power_of_two(4 * products.size)
    spectrum = periodograms(products, size)
    first = int(size * stride / (lag * MOST_PREFIX)) - 1
    combs = np.empty(int(size * stride / (lag * LEAST_PREFIX)) + 2 - first, np.float64)
    scale = size / (total(spectrum) + FLOOR)
    for i in range(combs.size):
        comb = spectrum[0]
        for harmonic in range(1, HARMONICS + 1):
            comb += spectrum[harmonic * (first + i)] + spectrum[size - harmonic * (first + i)]
        combs[i] = comb * scale
    peak = 1 + _first_highest(combs[1:-1])
    return combs[peak], size * stride / (first + peak + peak_offset(combs, peak))


@kernel()
def cyclic_prefix(rows: np.ndarray) -> np.ndarray:
    length = rows.shape[1]
    size = power_of_two(length + length // 4)
    out = np.empty((rows.shape[0], 8), np.float64)
    as_complex = np.empty(size, np.complex128)
    cycles, periods = np.empty(CANDIDATES, np.float64), np.empty(CANDIDATES, np.float64)
    for row in range(rows.shape[0]):
        spectrum = periodograms(rows[row], size)
        for i in range(size):
            as_complex[i] = spectrum[i]
        # The spectrum is real, so its own periodogram is the squared autocorrelation.
        strengths = periodograms(as_complex, size)[SHORTEST_REPEAT : length // 4 + 1]
        for i in range(strengths.size):
            strengths[i] *= size / (length - SHORTEST_REPEAT - i)
        peak, background = _first_highest(strengths), total(strengths) / strengths.size + FLOOR
        out[row, 0] = math.log(strengths[peak] / (length - SHORTEST_REPEAT - peak) + FLOOR) / 2
        out[row, 1] = math.log((strengths[peak] + FLOOR) / background)
        out[row, 2] = math.log(background)
        out[row, 3] = math.log(SHORTEST_REPEAT + peak)

        for k in range(CANDIDATES):
            peak = _first_highest(strengths)
            cycles[k], periods[k] = _prefix_cycle(rows[row], SHORTEST_REPEAT + peak)
            for i in range(max(0, peak - 3), min(peak + 4, strengths.size)):
                strengths[i] = 0.0
        best = _first_highest(cycles)
        out[row, 4] = math.log1p(cycles[0])
        out[row, 5] = math.log1p(total(cycles) / CANDIDATES)
        out[row, 6] = math.log1p(cycles[best])
        out[row, 7] = math.log(periods[best])
    return out
