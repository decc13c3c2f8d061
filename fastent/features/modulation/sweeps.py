"""Frequency sweeps: trains of linear chirps, and sinusoidal FM."""

import numpy as np

from fastent.core.declaration import Columns
from fastent.core.signals import Signal
from fastent.features.modulation.family import (
    Carrier,
    Measures,
    family,
    measure_segments,
)
from fastent.kernels.modulation.compression import GUESS_WIDTH, find_trains, plan_searches
from fastent.kernels.modulation.folding import fold_trains
from fastent.kernels.modulation.profiles import TRAIN_MEASURES, describe_trains
from fastent.kernels.modulation.tracks import sine_tracks, spectrograms
from fastent.radio.baseband import Baseband
from fastent.radio.rows import wrap

_GUESS_CENTRES = np.arange(10) / 10


def _chirp_trains(signal: Baseband) -> Measures:
    band, length = signal.band, signal.length
    near = abs(wrap(signal.frequencies - _GUESS_CENTRES[:, None])) < GUESS_WIDTH / 2
    guesses = _GUESS_CENTRES.take((-signal.mean_powers(near)).argsort(axis=0))
    searches = plan_searches(
        signal.offset, band.width, band.evidence, signal.tuned, guesses, length
    )
    trains = find_trains(signal.spectrum, searches, min(max(length // 160, 2), 6))
    values = describe_trains(trains, *fold_trains(signal.samples, trains), length)
    return dict(zip(TRAIN_MEASURES, values, strict=True))


@family(TRAIN_MEASURES, seconds_per_sample=4e-7)
def chirp_trains(x: Signal, *, carrier: Carrier | None = None) -> Columns:
    """Chirp trains: the strongest train of linear sweeps that a bank of matched filters finds.

    The last axis of the result holds: the train's log energy, and its presence, which is 1 for a
    clear train and about half that in noise; the logarithms of its chirp rate, period and
    time-bandwidth product; and, each times the presence, its direction, duty, depth of amplitude
    modulation, and how much better a pulse fits than a steady sweep, a swelling sweep than a
    steady one, and a swelling sweep than a pulse.

    Examples
    --------
    A train of rising sweeps has the direction 1, and its conjugate falls.

    >>> rising = np.exp(1j * np.pi * (np.arange(1024) % 256 - 128) ** 2 / 1024)
    >>> chirp_trains([rising, rising.conj()])[:, 5].round()
    array([ 1., -1.])
    """
    return measure_segments(x, carrier, _chirp_trains, TRAIN_MEASURES)


def _frequency_tracks(signal: Baseband) -> Measures:
    size = 2 * round(signal.length**0.5 / 2)
    planes, (square, steady_square, ridge, scale) = spectrograms(signal.samples, size)
    times = planes.shape[1]
    sums = sine_tracks(planes)
    by_rate = sums.max(axis=2) / (scale * times)[:, None]
    top = by_rate.max(axis=1)
    return {
        "sparsity": np.log(square),
        "agility": np.log(square / steady_square),
        "sine": np.log(top),
        "sine_score": ((top - 1) * times**0.5).clip(5, 12),
        "sine_share": top / ridge,
        "sine_contrast": np.log(top / by_rate.mean(axis=1)),
        "sine_deviation": sums.max(axis=1).argmax(axis=1) / sums.shape[2],
    }


_FREQUENCY_TRACKS = [
    "sparsity",
    "agility",
    "sine",
    "sine_score",
    "sine_share",
    "sine_contrast",
    "sine_deviation",
]


@family(_FREQUENCY_TRACKS, seconds_per_sample=1e-7)
def frequency_tracks(x: Signal, *, carrier: Carrier | None = None) -> Columns:
    """Frequency tracks: how the frequency moves in a spectrogram, and its best sinusoidal track.

    The last axis of the result holds: the spectrogram's sparsity (minus its Rényi entropy of
    order 2), and the part of that due to change over time; then, for the best track, its log
    power, its score over noise, its share of the ridge, its lead over tracks of other rates, and
    its deviation.

    Examples
    --------
    The best sinusoidal track holds most of the ridge of a siren, but not of noise.

    >>> siren = np.exp(40j * np.sin(2 * np.pi * np.arange(1024) / 256))
    >>> noise = np.random.RandomState(0).randn(2048).view(complex)
    >>> frequency_tracks([siren, noise])[:, 4] > 0.7
    array([ True, False])
    """
    return measure_segments(x, carrier, _frequency_tracks, _FREQUENCY_TRACKS)
