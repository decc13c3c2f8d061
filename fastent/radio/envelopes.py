"""Whether the envelopes in two bands move together, against each other, or on their own."""

import math

import numpy as np
import scipy.fft

from fastent.radio.patches import Patch, runs_of
from fastent.radio.spectrogram import frequency_of
from fastent.radio.survey import Survey
from fastent.radio.tuning import reach, tune

#: Standard deviations of a correlation that convince: alone, and beside other evidence.
SURE, LIKELY = 4.5, 2.0
_FEWEST_VALUES, _MOST_VALUES = 32, 3000
_MOST_SAMPLES = 2**18
_PACKET_PAUSE = 6  # frames
_PLAIN_CORRELATION = 0.7
_STEP_SPANS = (1, 2, 4, 8, 16, 32)  # values of an envelope
_FEWEST_STEPS, _LEAST_CORRELATION = 12, 0.18
_NEIGHBOURS = 6  # steps that an edge may cover


def envelopes_agree(a: Patch, b: Patch, bands: tuple[Patch, Patch], survey: Survey) -> float:
    """The correlation in `bands` while `a` and `b` last, in standard deviations; 0 if unknown."""
    bins = survey.bins
    apart = abs(math.remainder(bands[0].centre - bands[1].centre, bins))
    if apart < 2:
        return 0.0
    # The filters are wide enough for the keying, which a line hides, and have nothing in common.
    keying = apart / 6 if all(band.is_line for band in bands) else 0
    width = min(max(bands[0].width + 1, bands[1].width + 1, keying), 0.6 * apart) / bins
    start, stop = _shared_run(a, b)
    # The ends are left out, since unrelated signals may well start together.
    trim = 1 + (stop - start) // 20
    stop -= trim
    start = max(start + trim, stop - math.ceil(min(_MOST_VALUES / width, _MOST_SAMPLES) / bins))
    step = max(1, int(1 / width))
    # Both filters fade in and out together, which is no likeness of the signals.
    fading = reach(width, width / 3) // step + 1
    if (stop - start) * bins < (_FEWEST_VALUES + 2 * fading) * step:
        return 0.0
    envelopes = _envelopes(survey.samples_of(start * bins, stop * bins), bands, width, bins)
    return _correlation(*envelopes[:, fading:-fading])


def edges_oppose(a: Patch, b: Patch, bands: tuple[Patch, Patch], survey: Survey) -> float:
    """How surely one band's envelope falls just as the other's rises, in standard deviations.

    Pauses have no edges, so this holds over a train of packets, and a few dozen symbols will do.
    """
    bins = survey.bins
    apart = abs(math.remainder(bands[0].centre - bands[1].centre, bins))
    if apart < 2:
        return 0.0
    width = min(max(bands[0].width + 1, bands[1].width + 1, apart / 3), 0.6 * apart) / bins
    start = max(a.start, b.start) * bins
    stop = min(min(a.stop, b.stop) * bins, start + _MOST_SAMPLES)
    envelopes = _envelopes(survey.samples_of(start, stop), bands, width, bins)
    scores = [0.0]
    for span in _STEP_SPANS:
        count = envelopes.shape[1] // span
        if count > _FEWEST_STEPS:
            steps = np.diff(envelopes[:, : count * span].reshape(2, count, span).mean(axis=2))
            # The root keeps the few edges that both share, at the ends of packets, from ruling.
            scores.append(-_agreement(*np.sign(steps) * np.sqrt(abs(steps))))
    return max(scores)


def _agreement(a: np.ndarray, b: np.ndarray) -> float:
    """The sum of the products in standard deviations, allowing for neighbours that are alike."""
    products = a * b
    if abs(products.sum()) <= _LEAST_CORRELATION * math.sqrt((a @ a) * (b @ b)):
        return 0.0  # as two unrelated clocks may give, however long they run
    likeness = sum((a[k:] @ a[:-k]) * (b[k:] @ b[:-k]) for k in range(1, _NEIGHBOURS + 1))
    inflation = max(1 + 2 * likeness / (a @ a) / (b @ b), 1)
    return float(products.sum() / math.sqrt(inflation * (products @ products)))


def _envelopes(
    samples: np.ndarray, bands: tuple[Patch, Patch], width: float, bins: int
) -> np.ndarray:
    """(2, values), of which neighbours are about independent."""
    step = max(1, int(1 / width))
    tuned = [
        tune(samples, frequency_of(band.centre, bins), width, transition=width / 3, decimation=step)
        for band in bands
    ]
    return abs(np.array(tuned)).astype(float)


def _shared_run(a: Patch, b: Patch) -> tuple[int, int]:
    """The longest packet in their common time. Between packets, both would be off together."""
    start, stop = max(a.start, b.start), min(a.stop, b.stop)
    either = a.active[start - a.start : stop - a.start] | b.active[start - b.start : stop - b.start]
    runs = runs_of(either, _PACKET_PAUSE)
    first, last = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
    return start + first, start + last


def _correlation(a: np.ndarray, b: np.ndarray) -> float:
    """At no lag, over its spread at all lags. That allows for envelopes that change slowly."""
    size = scipy.fft.prev_fast_len(len(a), real=True)
    spectra = [scipy.fft.rfft(each[:size] - each[:size].mean(dtype=float)) for each in (a, b)]
    lagged = scipy.fft.irfft(spectra[0] * spectra[1].conj(), size)
    scale = size * a[:size].std(dtype=float) * b[:size].std(dtype=float)
    if not (scale > 0 and lagged.std() > 0):
        return 0.0
    score = float(lagged[0] / lagged.std())
    # A regular code is much like itself at other lags too.
    is_plain = abs(lagged[0]) > _PLAIN_CORRELATION * scale and abs(score) > LIKELY
    return math.copysign(2 * SURE, score) if is_plain else score
