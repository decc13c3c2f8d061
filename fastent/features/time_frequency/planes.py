"""A time-frequency plane with its axes, and the two ways of filling one: by rows, or by columns."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, Unpack

import numpy as np

from fastent.core.checks import (
    flag,
)
from fastent.core.declaration import Layout, Rules
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal
from fastent.core.workers import spans
from fastent.features.spectral.spectra import analytic_spectrum, in_band
from fastent.features.time_frequency import plane_grids as grids
from fastent.kernels.time_frequency import filter_bank

_CELLS_PER_TASK = 2**20


class Plane(NamedTuple):
    """A time-frequency plane.

    Attributes
    ----------
    values : ndarray, (..., frequency, time)
        In the signal's units, or their square. NaN for a frame that is constant or not finite.
    times : ndarray
        In seconds given a rate, else in samples.
    frequencies : ndarray
        Rising; in Hz given a rate, else in cycles a sample.
    """

    values: np.ndarray
    times: np.ndarray
    frequencies: np.ndarray


Periodic = Annotated[
    bool,
    Parameter(
        flag,
        "Whether the end of the frame wraps round to its start, as in the plane that the Rényi "
        "entropy reduces. Otherwise a real frame is mirrored at its ends, and a complex one "
        "continues at its mean.",
    ),
]


def continued(x: Signal, periodic: bool) -> Signal:
    """The frames, then as much again to keep their end from their start, in their own units."""
    if periodic:
        return x
    if not x.is_complex:
        return x.derived(np.hstack([x.samples, x.samples[:, ::-1]]), anchored=True)
    means = np.broadcast_to(x.samples.mean(axis=1, keepdims=True), x.samples.shape)
    return x.derived(np.hstack([x.samples, means]), anchored=True)


def rows_in_band(
    frequencies: np.ndarray, rate: float | None, band: tuple[float, float] | None
) -> np.ndarray:
    """The positions of the frequencies that are kept, in rising order."""
    rising = np.argsort(frequencies)
    return rising[in_band(frequencies[rising], band, rate)]


def plane_layout(
    times: np.ndarray,
    frequencies: np.ndarray,
    rate: float | None,
    band: tuple[float, float] | None,
    dtype: type = np.float64,
) -> Layout:
    kept, unit = frequencies[rows_in_band(frequencies, rate, band)], rate or 1.0
    return Layout((kept.size, times.size), dtype, lambda v: Plane(v, times / unit, kept * unit))


def filtered(x: Signal, filters: np.ndarray, length: int, dtype: type) -> np.ndarray:
    """The first `length` samples through each filter: complex amplitudes, or else their powers."""
    spectra = analytic_spectrum(x) * x.sd_times(1 / x.length)[:, None]
    planes: np.ndarray = np.empty((len(spectra), len(filters), length), dtype)

    def fill(span: tuple[int, int]) -> None:
        for spectrum, plane in zip(spectra, planes[:, slice(*span)], strict=True):
            is_direct = dtype is np.complex128
            rows = plane if is_direct else np.empty((len(plane), x.length), np.complex128)
            filter_bank.fill_plane(spectrum, filters[slice(*span)], rows)
            if not is_direct:
                plane[...] = rows.real[:, :length] ** 2 + rows.imag[:, :length] ** 2

    x.workers.map(fill, spans(len(filters), 1 + planes[0].size // _CELLS_PER_TASK))
    return planes


def swept(
    x: Signal,
    sweep: Callable[[tuple[int, int], np.ndarray], object],
    axes: tuple[np.ndarray, np.ndarray],
    rate: float | None,
    band: tuple[float, float] | None,
) -> np.ndarray:
    """The powers that `sweep` gives standardised frames for a span of times, at their own gain."""
    times, frequencies = axes
    kept, gain = rows_in_band(frequencies, rate, band), x.sd[:, None, None] ** 2
    planes = np.empty((len(x.samples), kept.size, times.size))

    def fill(span: tuple[int, int]) -> None:
        columns = np.empty((len(planes), span[1] - span[0], frequencies.size))
        sweep(span, columns)
        part = columns.take(kept, axis=2).transpose(0, 2, 1)
        np.multiply(part, gain, out=planes[..., slice(*span)])

    x.workers.map(fill, spans(times.size, 1 + times.size * frequencies.size // _CELLS_PER_TASK))
    return planes


def plane_feature(
    lay_out: Callable[..., Layout], rows: Callable[[int], int], **more: Unpack[Rules]
) -> Any:
    """Declare a plane, which has about `rows` frequencies for frames of a length."""
    rules = Rules(
        min_length=grids.SHORTEST,
        max_length=grids.LONGEST_PLANE,
        cost=lambda length: 2e-8 * length * rows(length),
        constant=np.nan,
        layout=lay_out,
    )
    rules.update(more)
    return feature(**rules)
