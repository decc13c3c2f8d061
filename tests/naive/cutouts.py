"""The features of cut-out radio signals, from their definitions, in NumPy."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tests.naive.basics import analytic, standardize, twin

FLOOR = 1e-6


def _turns(values):
    angles = np.angle(values)
    return np.where(angles < 1e-9 - np.pi, -angles, angles) / (2 * np.pi)


def _products(z, lag=1):
    return z[lag:] * z[:-lag].conj()


def _centred(x):
    z = standardize(analytic(x))
    return z * np.exp(-2j * np.pi * _turns(_products(z).mean() + FLOOR**2) * np.arange(len(z)))


def _means(values, span):
    return sliding_window_view(values, span)[:: max(1, span // 2)].mean(axis=1)


def _power_of_two(least):
    return 1 << (int(least) - 1).bit_length()


def _histogram(values, weights, step, bins):
    place = np.minimum(abs(values) / step, bins - 1)
    shares = np.maximum(1 - abs(place - np.arange(bins)[:, None]), 0) @ weights
    return np.log(shares / (weights.sum() + FLOOR) + 0.003)


def _amplitudes(powers, step, bins):
    amplitudes = np.sqrt(powers)
    variance = 1 - amplitudes.sum() ** 2 / (len(powers) * powers.sum() + FLOOR)
    level = np.sqrt((powers @ powers + FLOOR) / (powers.sum() + FLOOR))
    shares = _histogram(amplitudes, np.ones(len(powers)), step * level, bins)
    return np.r_[np.log(variance + 1e-4), shares]


def _levels(values, weights):
    shares = weights / (weights.sum() + FLOOR)
    away = values - shares @ values
    spread = np.sqrt(shares @ away**2 + 1e-8)
    u = away / spread
    combs = abs(np.exp(1.2j * np.arange(1, 14)[:, None] * u) @ shares)
    cubes = u * u * u
    return np.r_[
        np.log(spread), np.arcsinh(abs(shares @ cubes)), np.log1p(shares @ (cubes * u)), combs
    ]


@twin()
def envelope_shape(x):
    a = abs(_centred(x))
    lags = np.minimum(2 ** np.arange(9), len(a) // 2)
    return np.r_[
        *(_amplitudes(_means(a**2, span), 0.25, 8) for span in (1, 4, 16, 64)),
        [np.log(np.mean((a[lag:] - a[:-lag]) ** 2) + 1e-5) for lag in lags],
    ]


@twin()
def frequency_shape(x):
    products = _products(_centred(x))
    values = []
    for span in (2, 6, 16, 48):
        means = _means(products, span)
        values += [abs(means).mean(), *_levels(_turns(means), abs(means))]
    means = _means(products, 6)
    track, weights = _turns(means) / np.exp(values[18]), abs(means)
    for lag in np.minimum(2 ** np.arange(8), len(track) // 2):
        change, shares = track[lag:] - track[:-lag], np.minimum(weights[lag:], weights[:-lag])
        shares /= shares.sum() + FLOOR
        values += [
            np.log(shares @ abs(change) + 1e-3),
            np.log(shares @ change**2 + FLOOR) / 2,
            abs(shares @ (change / (abs(change) + 0.05))),
        ]
    return np.array(values)


def _periodograms(z, size):
    return abs(np.fft.fft(np.pad(z, (0, -len(z) % size)).reshape(-1, size))) ** 2 / size


def _spectrum(z):
    return _periodograms(z, _power_of_two(len(z)))[0]


def _pairs(spectra):
    return spectra + np.roll(spectra, -1, axis=-1)


def _log_share(part, whole):
    return np.log(part / (whole + FLOOR) + 1e-4)


def _line_share(z, size):
    spectra = _periodograms(z, min(size, _power_of_two(len(z))))
    return _log_share(_pairs(spectra).max(axis=1).sum(), spectra.sum())


def _doubled(z):
    return z * z / np.maximum(abs(z), 1e-150)


@twin()
def band_profile(x):
    spectrum = _spectrum(_centred(x))
    frequencies = np.fft.fftfreq(len(spectrum))
    bands = (spectrum.reshape(min(n, len(spectrum)), -1).sum(axis=1) for n in (32, 128, 512, 2048))
    return np.r_[
        _histogram(frequencies, spectrum, 1 / 64, 13),
        [np.log(np.mean((band / band.mean()) ** 2)) for band in bands],
        _levels(frequencies, spectrum),
    ]


@twin()
def carrier_lines(x):
    z = _centred(x)
    values = []
    for raised in (z, _doubled(z), _doubled(_doubled(z))):
        values += [_line_share(raised, size) for size in (32, 128, 512)]
        spectrum = _spectrum(raised)
        pairs, reach, whole = _pairs(spectrum), len(spectrum) // 64, spectrum.sum()
        peak = np.argmax(pairs >= pairs.max() * (1 - 1e-9))
        spectrum[np.arange(peak - reach, peak + reach + 2) % len(spectrum)] = 0
        values += [_log_share(pairs.max(), whole), _log_share(_pairs(spectrum).max(), whole)]
    for lag in (8, 32, 96):
        products = _products(z, lag)
        line = _pairs(_spectrum(products - products.mean())).max()
        values.append(_log_share(line, np.sum(abs(products) ** 2)))
    size = _power_of_two(2 * len(z))
    frequency = _first_highest(_periodograms(z, size)[0]) / size
    tuned = z * np.exp(-2j * np.pi * frequency * np.arange(len(z)))
    for span in (2, 8):
        values += [_balance(_means(tuned, span), 2 * longer // span) for longer in (64, 512)]
    return np.array(values)


def _balance(means, count):
    along = across = whole = 0
    for part in np.split(means, range(count, len(means), count)):
        carrier = part.mean()
        away = (part - carrier) * carrier.conjugate() / np.sqrt(abs(carrier) ** 2 + FLOOR)
        along += np.sum(away.real**2)
        across += np.sum(away.imag**2)
        whole += np.sum(abs(part - carrier) ** 2)
    return np.arcsinh((along - across) / (whole + FLOOR * len(means)) * np.sqrt(len(means)) / 4)


def _refined(spectrum, peak):
    left, middle, right = np.sqrt(spectrum[peak - 1 : peak + 2])
    return peak + np.clip((right - left) / (2 * max(2 * middle - left - right, FLOOR)), -0.5, 0.5)


def _first_highest(values):
    """Rounding decides no tie."""
    return np.argmax(values >= values.max() * (1 - 1e-9) - FLOOR)


def _prefix_cycle(z, lag):
    stride = lag // 16
    products = _means(_products(z, lag), 2 * stride)
    size = _power_of_two(4 * len(products))
    spectrum = _periodograms(products, size)[0]
    first, last = (int(size * stride / (lag * factor)) for factor in (1.36, 1.025))
    harmonics = np.arange(first - 1, last + 2)[:, None] * np.arange(-5, 6)
    combs = spectrum[harmonics].sum(axis=1) * size / (spectrum.sum() + FLOOR)
    peak = 1 + _first_highest(combs[1:-1])
    return combs[peak], size * stride / (first - 1 + _refined(combs, peak))


@twin()
def cyclic_prefix(x):
    z = _centred(x)
    lags = np.arange(24, len(z) // 4 + 1)
    sums = np.fft.ifft(abs(np.fft.fft(z, _power_of_two(len(z) + lags[-1]))) ** 2)[lags]
    strengths = abs(sums) ** 2 / (len(z) - lags)
    peak, background = _first_highest(strengths), strengths.mean() + FLOOR
    correlation = np.sqrt(strengths[peak] / (len(z) - lags[peak]) + FLOOR)
    values = np.log([correlation, (strengths[peak] + FLOOR) / background, background, lags[peak]])

    found = []
    for _ in range(12):
        lag = lags[_first_highest(strengths)]
        found.append(_prefix_cycle(z, lag))
        strengths[abs(lags - lag) <= 3] = 0
    cycles, periods = np.transpose(found)
    best = _first_highest(cycles)
    return np.r_[values, np.log1p([cycles[0], cycles.mean(), cycles[best]]), np.log(periods[best])]


def _edges(track, span):
    sums = np.r_[0, np.cumsum(track)]
    steps = (sums[2 * span :] - 2 * sums[span:-span] + sums[: -2 * span])[:: max(1, span // 2)]
    energy = abs(steps / span) ** 2
    return energy - energy.mean()


def _edge_lines(track):
    """Period, clearance and share, for each quarter of an octave."""
    lines = np.zeros((32, 3))
    lines[:, 0] = 2 * 2 ** ((np.arange(32) + 0.5) / 4)
    for octave in range(8):
        span, stride = 2**octave, max(1, 2**octave // 2)
        if 16 * span > len(track):
            break
        energy = _edges(track, span)
        count, size = len(energy), _power_of_two(len(energy) * 3 // 2)
        spectrum = abs(np.fft.rfft(energy, size)) ** 2
        near, far = 2 * size // count + 1, 26 * size // count
        ring = (abs(np.arange(-far, far + 1)) >= near).astype(float)
        counted = np.arange(len(spectrum)) > 0
        around, bins = (np.convolve(v, ring)[far:-far] for v in (spectrum * counted, counted))
        clearance = spectrum / (around / bins + FLOOR**2 * count)
        for part in range(4):
            fastest, slowest = size * stride / (2 * span) / 2 ** (np.array([part, part + 1]) / 4)
            first = int(max(slowest, 8 * size / count)) + 1
            cell = clearance[first : min(int(fastest), size // 2 - near) + 1]
            if cell.size and cell.max() > 1:
                peak = first + cell.argmax()
                share = spectrum[peak] / spectrum.sum() * size / count
                lines[4 * octave + part] = (
                    size * stride / _refined(spectrum, peak),
                    cell.max(),
                    share,
                )
    return lines


def _scores(lines):
    return np.log(lines[:, 2] + FLOOR) + np.minimum(lines[:, 1] - 15, 0)


@twin()
def symbol_clock(x):
    z = _centred(x)
    values = []
    for track in (z, abs(z), _products(z).imag):
        lines = _edge_lines(track)
        period, clearance, share = lines[_scores(lines).argmax()]
        values += [np.log(period), np.log1p(clearance), np.log(share + FLOOR)]
        values += [*np.log1p(lines[:, 1].reshape(8, 4).max(axis=1))]
        values += [*np.maximum(_scores(lines).reshape(8, 4).max(axis=1), -12)]
    return np.array(values)


def _symbol_middles(track, block):
    lines = _edge_lines(track)
    period = lines[_scores(lines).argmax(), 0]
    span = max(1, _power_of_two(int(period / 2) + 1) // 2)
    energy = _edges(track, span)
    times = np.arange(len(energy)) * max(1, span // 2) + span - 0.5
    turned = energy * np.exp(2j * np.pi * times / period)
    count = int(len(track) / period) - 1
    blocks = max(1, count // block)
    lines = np.add.reduceat(turned, np.arange(blocks) * len(energy) // blocks) + FLOOR
    shifts = np.repeat(_turns(-lines) + 1, np.diff(np.arange(blocks + 1) * count // blocks))
    return (np.arange(count) + shifts) * period, period


@twin()
def symbol_constellation(x):
    z = _centred(x)
    middles, period = _symbol_middles(z, len(z))
    times, width = (middles[:, None] + [0, period / 2]).reshape(-1, 1), 0.85 * period
    near = np.ceil(times - 2 * width).astype(int) + np.arange(int(4 * width) + 1)
    u = abs(near - times) / width
    keys = np.where(u < 1, (1.25 * u - 2.25) * u * u + 1, -0.75 * (u - 1) * (u - 2) ** 2)
    halves = np.sum(keys * (u < 2) * (near >= 0) * (near < len(z)) * z[near % len(z)], axis=1)
    windows = sliding_window_view(np.pad(halves, 6), 13)[::2]
    symbols = halves[::2] * np.sqrt(len(middles) / (np.sum(abs(halves[::2]) ** 2) + FLOOR))

    values = [*_amplitudes(abs(symbols) ** 2, 0.15, 11)]
    for _ in range(4):
        gradient = (symbols / np.sqrt(abs(symbols) ** 2 + 0.01) - symbols) @ windows.conj()
        change = windows @ gradient
        symbols = symbols + change * np.sum(abs(gradient) ** 2) / (np.sum(abs(change) ** 2) + FLOOR)
    values += [*_amplitudes(abs(symbols) ** 2, 0.15, 11)]
    symbols = symbols * abs(symbols)
    for _ in range(3):
        symbols = _doubled(symbols)
        step = _products(symbols).mean() * len(symbols) / (np.sum(abs(symbols) ** 2) + FLOOR)
        values += [*(_line_share(symbols, size) for size in (32, 128, 1024)), step.real, abs(step)]
    return np.array(values)


@twin()
def symbol_tones(x):
    products = _products(_centred(x))
    middles, period = _symbol_middles(products.imag, 96)
    sums = np.r_[0, np.cumsum(products)]
    ends = np.interp(middles + period * np.c_[[-0.4, 0.4]], np.arange(len(sums)) - 0.5, sums)
    tones, weights = _turns(ends[1] - ends[0]), abs(ends[1] - ends[0])
    sharp = np.convolve(tones, [-0.2, 1, -0.2], "valid")
    return np.r_[
        _levels(tones, weights), _levels(sharp, sliding_window_view(weights, 3).min(axis=1))
    ]
