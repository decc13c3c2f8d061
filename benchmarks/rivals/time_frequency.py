"""Rivals of the time-frequency features."""

import functools

import numpy as np

from benchmarks import references as numpy
from benchmarks.rivals.base import Rival, each


def _stockwell_power(st, x):
    return numpy.power(st.st(x - x.mean())[1:])


@functools.cache
def _fcwt_plan(fcwt, length):
    wavelet = fcwt.Morlet(3 / np.pi)  # must outlive the objects that point to it
    scales = fcwt.Scales(wavelet, fcwt.FCWT_LOGSCALES, length, 4.0, 0.4 * length, 64)
    return wavelet, scales, fcwt.FCWT(wavelet, 1, False, False)


def _fcwt(fcwt, x):
    _, scales, transform = _fcwt_plan(fcwt, x.size)
    plane = np.zeros((64, x.size), np.complex64)
    transform.cwt(numpy.standardize(x).astype(np.float32) / x.size, scales, plane)
    return numpy.renyi3(numpy.power(plane))


def _stockwell_rivals(name, reduce):
    """The stockwell package's only other window is not ours, so its standard transform stands in
    for the generalised one in the timings: the work is the same."""
    timed, targets = each(lambda st, x: reduce(_stockwell_power(st, x))), {128: 6, 2048: 70}

    def generalized(frames):
        return [reduce(numpy.generalized_stockwell(x)) for x in frames]

    yield Rival(f"stockwell_{name}", "stockwell", timed, targets)
    yield Rival(f"gst_{name}", "stockwell", timed, targets, check=generalized)


RIVALS = [
    Rival("stft_renyi_entropy", "NumPy", lambda _, frames: numpy.renyi3(numpy.spectrogram(frames))),
    Rival(
        "spwvd_renyi_entropy",
        "NumPy",
        each(lambda _, x: numpy.renyi3(numpy.spwvd(x))),
        {128: 6, 2048: 20},
    ),
    # fCWT works in float32, pads the frame and spaces its scales a little differently.
    Rival("cwt_renyi_entropy", "fCWT", each(_fcwt), {128: 1.5, 2048: 2}, tolerance=0.02),
    Rival("cwt_renyi_entropy", "NumPy", each(lambda _, x: numpy.renyi3(numpy.scalogram(x)))),
    *_stockwell_rivals("renyi_entropy", numpy.renyi3),
    *_stockwell_rivals("energy_entropy", numpy.block_entropy),
]
