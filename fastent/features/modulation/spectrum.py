"""The shape of the band, and the sidebands of its strongest line."""

from itertools import pairwise

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from fastent.features.call import evaluate
from fastent.features.modulation.baseband import Baseband
from fastent.features.modulation.family import Columns, family
from fastent.features.modulation.rows import TINY, line_spectrum, phasors, refine_peak, squared
from fastent.features.registry import Values

_RING_EDGES = np.array([0, 1, 2, 3, 4, 6, 8, 10, 12, 16]) / 64
_PEAK_RANKS = (1, 2, 4, 8, 16)
_SIDEBANDS = 7


def _band_shape(signal: Baseband) -> Columns:
    distance = abs(signal.frequencies) + 1e-9  # some bins lie on an edge
    values = {
        "evidence": np.log1p(signal.band.evidence),
        "width": np.log(signal.band.width),
        "floor": np.log(signal.floor),
        "flatness": np.log(signal.power + TINY).mean(axis=1),
        "peakiness": np.log((signal.power**2).mean(axis=1)),
    }
    for ring, (inner, outer) in enumerate(pairwise(_RING_EDGES)):
        values[f"ring{ring}"] = np.log(signal.mean_power((inner <= distance) & (distance < outer)))

    lines = line_spectrum(signal.samples, 2 * signal.length)
    is_peak = (lines > np.roll(lines, 1, axis=1)) & (lines > np.roll(lines, -1, axis=1))
    peaks = np.sort(lines * is_peak, axis=1)
    return values | {f"peak{rank}": np.log1p(peaks[:, -rank]) for rank in _PEAK_RANKS}


@family(
    _band_shape,
    [
        *("evidence", "width", "floor", "flatness", "peakiness"),
        *(f"ring{ring}" for ring in range(len(_RING_EDGES) - 1)),
        *(f"peak{rank}" for rank in _PEAK_RANKS),
    ],
    seconds_per_sample=1e-7,
)
def band_shape(
    x: ArrayLike, *, carrier: float | None = None, axis: int = -1, n_jobs: int | None = -1
) -> Values:
    """Width and shape of the occupied band, and its strongest lines.

    The last axis of the result holds logarithms of: the evidence that there is a band; its width;
    the noise floor; the spectrum's flatness and peakiness; the power in nine rings around the
    carrier; and the 1st, 2nd, 4th, 8th and 16th highest peaks.

    `carrier`, in cycles a sample, is a prior: a frame that contradicts it uses its own estimate.
    """
    return evaluate("band_shape", locals())


def _sidebands(signal: Baseband) -> Columns:
    size = 4 * signal.length
    lines = line_spectrum(signal.samples, size)
    frequency = refine_peak(lines, lines.argmax(axis=1)) / size
    locked = signal.samples * phasors(-frequency, signal.length)
    line = locked.mean(axis=1)
    locked *= np.exp(-1j * np.angle(line))[:, None]
    values = {"line": np.log(squared(line)), "rest": np.log(1 + TINY - squared(line))}

    # A cosine transform, because slow drifts do not leak across it as across an FFT.
    power = scipy.fft.dct(np.stack([locked.real, locked.imag]), norm="ortho") ** 2 + TINY
    edges = [1, 3, *np.rint(np.geomspace(6, signal.length, _SIDEBANDS - 1)).astype(int)]
    for band, (low, high) in enumerate(pairwise(edges)):
        amplitude, phase = power[..., low:high].mean(axis=2)
        values[f"level{band}"] = np.log((amplitude + phase) / signal.floor)
        values[f"balance{band}"] = np.log(amplitude / phase)
    return values


@family(
    _sidebands,
    ["line", "rest", *(f"{kind}{k}" for kind in ("level", "balance") for k in range(_SIDEBANDS))],
    seconds_per_sample=3e-8,
)
def sidebands(
    x: ArrayLike, *, carrier: float | None = None, axis: int = -1, n_jobs: int | None = -1
) -> Values:
    """Amplitude against phase modulation of the strongest spectral line.

    The last axis of the result holds logarithms of: the line's share of the power, and the rest;
    then, for seven bands ever further from the line, their level over the noise floor, and the
    ratio of the power in phase with the line (AM) to that in quadrature (FM and PM).

    `carrier` is as for `band_shape`.
    """
    return evaluate("sidebands", locals())
