"""A second signal generator, which shares no code and few conventions with `fastent.simulate`.

It follows the textbook recipes: whole samples a symbol, FIR pulse filters, then resampling. The
ready model is never trained on it.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy import signal

RATE = 2.4e6


class Burst(NamedTuple):
    """At `each` samples a symbol, or a unit of bandwidth."""

    samples: np.ndarray
    each: int


def _rrc(roll_off, each, span):
    t = np.arange(-span * each, span * each + 1) / each + 1e-7
    top = np.sin(np.pi * t * (1 - roll_off)) + 4 * roll_off * t * np.cos(np.pi * t * (1 + roll_off))
    return top / (np.pi * t * (1 - (4 * roll_off * t) ** 2))


def _linear(rng, symbols):
    if rng.random() < 0.25:
        return Burst(np.repeat(symbols, 12) + 0j, 12)
    pulse = _rrc(rng.choice([0.2, 0.25, 0.35, 0.5]), 4, rng.choice([4, 6, 10]))
    return Burst(signal.upfirdn(pulse, symbols + 0j, 4)[len(pulse) // 2 :][: 4 * len(symbols)], 4)


def _psk(rng, count, order):
    return _linear(rng, np.exp(2j * np.pi * rng.integers(order, size=count) / order))


def _qam(rng, count):
    side = rng.choice([4, 8])
    i, q = 2 * rng.integers(side, size=(2, count)) - side + 1
    return _linear(rng, i + 1j * q)


def _fsk(rng, count, order):
    index = rng.choice([0.35, 0.5, 0.7, 1, 1.5, 2, 4, 6])
    each = int(8 + 3 * index * order)
    levels = rng.integers(order, size=count)
    if rng.random() < 0.5:
        levels[:32] = np.tile([0, order - 1], 16)
    track = np.repeat(levels - (order - 1) / 2, each)
    if rng.random() < 0.5:
        sd = each * np.sqrt(np.log(2)) / (2 * np.pi * rng.choice([0.3, 0.5, 0.8]))
        window = signal.windows.gaussian(3 * each, sd)
        track = signal.oaconvolve(track, window / window.sum(), "same")
    return Burst(np.exp(2j * np.pi * index * np.cumsum(track) / each), each)


def _ook(rng, count):
    codes = [("0", "1"), ("01", "10"), ("100", "110"), ("1000", "1110"), ("100", "10000")]
    code = codes[rng.integers(len(codes))]
    chips = [int(chip) for bit in rng.integers(2, size=count) for chip in code[bit]][:count]
    edge = np.hanning(rng.choice([3, 5, 9]))
    return Burst(np.convolve(np.repeat(chips, 16), edge, "same") + 0j, 16)


def _audio(rng, count, each):
    time = np.arange(count * each) / each
    if rng.random() < 0.4:
        tones = rng.uniform(0.1, 0.5, (rng.integers(1, 5), 1))
        sound = np.cos(2 * np.pi * (tones * time + rng.random(tones.shape))).sum(axis=0)
    else:
        sections = signal.butter(5, [0.05, 0.5], "bandpass", fs=each, output="sos")
        sound = signal.sosfilt(sections, rng.normal(size=len(time)))
    return sound / abs(sound).max()


def _am(rng, count):
    return Burst(1 + rng.uniform(0.6, 1) * _audio(rng, count, 4) + 0j, 4)


def _fm(rng, count):
    return Burst(
        np.exp(2j * np.pi * rng.uniform(0.7, 4) * np.cumsum(_audio(rng, count, 24)) / 24), 24
    )


def _ofdm(rng, count):
    size = rng.choice([64, 128, 256])
    grid = np.exp(0.5j * np.pi * rng.integers(4, size=(max(12, 3 * count // size), size)))
    grid[:, abs(np.fft.fftfreq(size)) > 0.41] = 0
    bodies = np.fft.ifft(grid)
    stream = np.hstack([bodies[:, -size // rng.choice([4, 8]) :], bodies]).ravel()
    return Burst(signal.resample_poly(stream, 2, 1), 2)


def _chirp(rng, count):
    period = 4 * count // rng.choice([1, 2, 4, 8, 16])
    time = np.arange(4 * count) % period
    return Burst(np.exp(1j * np.pi * rng.choice([-1, 1]) * (time**2 / period - time) / 4), 4)


def _noise(rng, count):
    white = rng.normal(size=8 * count).view(complex)
    return Burst(signal.lfilter(signal.firwin(rng.choice([33, 129]), 0.25), 1, white), 4)


LISTED = {
    "CW": lambda rng, count: Burst(np.ones(2 * count, complex), 2),
    "OOK": _ook,
    "2FSK": lambda rng, count: _fsk(rng, count, 2),
    "4FSK": lambda rng, count: _fsk(rng, count, 4),
    "BPSK": lambda rng, count: _psk(rng, count, 2),
    "QPSK": lambda rng, count: _psk(rng, count, 4),
    "8PSK": lambda rng, count: _psk(rng, count, 8),
    "QAM": _qam,
    "OFDM": _ofdm,
    "AM": _am,
    "FM": _fm,
    "chirp": _chirp,
    "noise": _noise,
}


def _tones(rng, count):
    pitches = rng.uniform(-0.12, 0.12, (rng.integers(3, 9), 1))
    cycles = pitches * np.arange(4 * count) + rng.random(pitches.shape)
    return Burst(np.exp(2j * np.pi * cycles).sum(axis=0), 4)


def _hops(rng, count):
    track = np.repeat(rng.uniform(-0.12, 0.12, 25), 4 * count // 25)
    return Burst(np.exp(2j * np.pi * np.cumsum(track)), 4)


def _costas(rng, count):
    steps = np.resize([2, 4, 8, 5, 10, 9, 7, 3, 6, 1], count // 10)
    return Burst(np.exp(2j * np.pi * np.cumsum(np.repeat(steps - 5.5, 40)) / 40), 4)


def _star(rng, count):
    ring = rng.integers(2, size=count)
    return _linear(rng, (1 + ring) * np.exp(2j * np.pi * rng.integers(8, size=count) / 8))


def _keyed_tones(rng, count):
    """Three on-off keyed carriers side by side."""
    gates = np.repeat(rng.integers(2, size=(3, count)), 24, axis=1)
    carriers = np.exp(2j * np.pi * np.array([[-0.09], [0], [0.09]]) * np.arange(24 * count))
    return Burst((gates * carriers).sum(axis=0), 24)


def _swelling_fm(rng, count):
    return Burst(_fm(rng, count).samples * (1 + 2 * _audio(rng, count, 24)), 24)


def _impulses(rng, count):
    spikes = (rng.random(4 * count) < 0.02) * rng.normal(size=8 * count).view(complex)
    return Burst(signal.lfilter(signal.firwin(33, 0.25), 1, spikes), 4)


#: Of no listed class, but like something that the model was taught to call unknown.
TAUGHT = {
    "8FSK": lambda rng, count: _fsk(rng, count, 8),
    "4ASK": lambda rng, count: _linear(rng, rng.integers(4, size=count)),
    "4PAM": lambda rng, count: _linear(rng, rng.integers(4, size=count) - 1.5),
    "DSB": lambda rng, count: Burst(_audio(rng, count, 4) + 0j, 4),
    "tones": _tones,
    "hops": _hops,
    "Costas": _costas,
    "keyed tones": _keyed_tones,
    "AM on FM": _swelling_fm,
    "impulses": _impulses,
}


def _barker(rng, count):
    """Radar pulses with the 13-chip code."""
    code = [1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1]
    return _linear(rng, np.resize(np.pad(code, (0, rng.integers(13, 40))), count))


def _chaos(rng, count):
    """Amplitudes and phases from the logistic map."""
    values = [rng.random()]
    while len(values) < count:
        values.append(3.99 * values[-1] * (1 - values[-1]))
    return _linear(rng, np.array(values) * np.exp(2j * np.pi * np.array(values)))


def _ringing(rng, count):
    """Damped oscillations at random times and pitches."""
    age = np.arange(4 * count) % 160
    pitches = np.repeat(rng.uniform(-0.1, 0.1, count), 160)[: 4 * count]
    return Burst(np.exp(-age / 40 + 2j * np.pi * pitches * age), 4)


def _tone_pairs(rng, count):
    """Two of eight tones at a time, as in telephone dialling."""
    keys = np.repeat(rng.integers(4, size=(2, count // 8)) + np.array([[-4], [1]]), 96, axis=1)
    return Burst(np.exp(2j * np.pi * np.cumsum(keys, axis=1) / 40).sum(axis=0), 12)


def _frank(rng, count):
    """Radar pulses with a polyphase code."""
    order = rng.integers(5, 9)
    code = np.exp(2j * np.pi * np.outer(range(order), range(order)).ravel() / order)
    return _linear(rng, np.resize(np.pad(code, (0, len(code))), count))


def _hexagon(rng, count):
    points = np.append(np.exp(2j * np.pi * np.arange(6) / 6), 0)
    return _linear(rng, rng.choice(points, count))


def _walsh(rng, count):
    """Three users who share a band by orthogonal codes."""
    codes = np.array([[1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
    return _linear(rng, (rng.choice([-1, 1], (count // 4, 3)) @ codes).ravel())


def _tone_bursts(rng, count):
    """Each symbol is one of twelve tones, in one of four time slots."""
    gates = np.eye(4)[rng.integers(4, size=count // 4)].ravel()
    track = np.repeat(rng.integers(12, size=len(gates)) - 5.5, 36)
    return Burst(np.repeat(gates, 36) * np.exp(2j * np.pi * np.cumsum(track) / 36), 36)


#: Of no kind that the model's training has.
UNSEEN = {
    "6FSK": lambda rng, count: _fsk(rng, count, 6),
    "3PSK": lambda rng, count: _psk(rng, count, 3),
    "ternary": lambda rng, count: _linear(rng, rng.integers(3, size=count) - 1.0),
    "star": _star,
    "Barker": _barker,
    "chaos": _chaos,
    "ringing": _ringing,
    "tone pairs": _tone_pairs,
    "5PSK": lambda rng, count: _psk(rng, count, 5),
    "duobinary": lambda rng, count: _linear(rng, np.convolve(rng.choice([-1, 1], count), [1, 1])),
    "Frank": _frank,
    "hexagon": _hexagon,
    "Walsh": _walsh,
    "tone bursts": _tone_bursts,
}


class Truth(NamedTuple):
    start: int
    samples: int
    offset: float
    bandwidth: float
    symbol_rate: float


def transmission(rng, make, snr_db):
    """Samples around 0 Hz, to be added to unit noise; their bandwidth; and their symbol rate.

    It has 400 to 1,200 symbols at 5 to 100 kBd, drifts, and half of the time has an echo.
    """
    burst = make(rng, int(rng.uniform(400, 1200)))
    baud = min(5e3 * 20 ** rng.random(), 0.9 * RATE / burst.each)
    ratio = Fraction(RATE / baud / burst.each).limit_denominator(7)
    baud = RATE / float(ratio) / burst.each
    x = burst.samples.astype(np.complex64)
    if rng.random() < 0.5:
        delay = max(1, int(burst.each * rng.uniform(0.2, 1.5)))
        x[delay:] += rng.uniform(0.05, 0.25) * np.exp(2j * np.pi * rng.random()) * x[:-delay]
    progress = np.linspace(-0.5, 0.5, len(x))
    x *= np.exp(1j * np.pi * rng.uniform(-3, 3) * progress**2)

    power = np.cumsum(np.fft.fftshift(abs(np.fft.fft(x * signal.windows.tukey(len(x), 0.02))) ** 2))
    low, high = np.searchsorted(power, [0.005 * power[-1], 0.995 * power[-1]]) / len(x) - 0.5
    width = max((high - low) * burst.each * baud, 0.1 * baud)
    x = signal.resample_poly(x, ratio.numerator, ratio.denominator)
    x *= np.sqrt(10 ** (snr_db / 10) * width / RATE / np.mean(abs(x) ** 2))
    return x, width, baud


def white_noise(rng, length):
    return rng.standard_normal(2 * length, np.float32).view(np.complex64) * 0.5**0.5


def capture(rng, make, snr_db):
    """One signal, with I/Q imbalance and a DC spike, and its truth."""
    x, width, baud = transmission(rng, make, snr_db)
    offset = rng.uniform(-1, 1) * max(0, 0.42 * RATE - width / 2)
    start = 40_000 + len(x) // 4
    samples = white_noise(rng, 2 * start + len(x))
    samples[start : start + len(x)] += x * np.exp(2j * np.pi * offset / RATE * np.arange(len(x)))
    samples += 0.02 * samples.conj() + 0.4
    return samples, Truth(start, len(x), offset, width, baud)
