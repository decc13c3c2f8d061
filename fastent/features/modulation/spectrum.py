"""The shape of the occupied band."""

import numpy as np

from fastent.core.declaration import Columns
from fastent.core.signals import Signal
from fastent.features.modulation.family import (
    Carrier,
    Measures,
    family,
    measure_segments,
)
from fastent.kernels.modulation.rows import TINY, line_spectrum
from fastent.radio.baseband import Baseband
from fastent.radio.rows import squared

_RING_EDGES = np.array([0, 1, 2, 3, 4, 6, 8, 10, 12, 16]) / 64
_RINGS = [f"ring{ring}" for ring in range(len(_RING_EDGES) - 1)]
_PEAK_RANKS = (1, 2, 4, 8, 16)


def _band_shape(signal: Baseband) -> Measures:
    power = squared(signal.spectrum)
    values = {
        "evidence": np.log1p(signal.band.evidence),
        "width": np.log(signal.band.width),
        "floor": np.log(signal.floor),
        "flatness": np.log(power + TINY).mean(axis=1),
        "peakiness": np.log((power**2).mean(axis=1)),
    }
    distance = abs(signal.frequencies) + 1e-9  # some bins lie on an edge
    in_ring = (_RING_EDGES[:-1, None] <= distance) & (distance < _RING_EDGES[1:, None])
    values.update(zip(_RINGS, np.log(signal.mean_powers(in_ring)), strict=True))

    lines = line_spectrum(signal.samples, 2 * signal.length)
    around = np.concatenate([lines[:, -1:], lines, lines[:, :1]], axis=1)
    peaks = np.sort(lines * (lines > np.maximum(around[:, :-2], around[:, 2:])), axis=1)
    return values | {f"peak{rank}": np.log1p(peaks[:, -rank]) for rank in _PEAK_RANKS}


_BAND_SHAPE = [
    *("evidence", "width", "floor", "flatness", "peakiness"),
    *_RINGS,
    *(f"peak{rank}" for rank in _PEAK_RANKS),
]


@family(_BAND_SHAPE, seconds_per_sample=4e-8)
def band_shape(x: Signal, *, carrier: Carrier | None = None) -> Columns:
    """Band shape: the width and shape of the occupied band, and its strongest lines.

    The last axis of the result holds logarithms of: the evidence that there is a band; its width;
    the noise floor; the spectrum's flatness and peakiness; the power in nine rings around the
    carrier; and the 1st, 2nd, 4th, 8th and 16th highest peaks.

    Examples
    --------
    Symbols twice as long take half the band, so the ring at the carrier has about twice the power.

    >>> symbols = 1j ** np.random.RandomState(0).randint(4, size=512)
    >>> narrow, wide = band_shape([symbols[:256].repeat(16), symbols.repeat(8)])
    >>> round(np.exp(narrow[5] - wide[5]))
    2
    """
    return measure_segments(x, carrier, _band_shape, _BAND_SHAPE)
