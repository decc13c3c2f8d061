"""Four time-frequency transforms, from the kernels that their entropies use."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from fastent.core.checks import (
    ascending,
    number,
    refuse,
)
from fastent.core.declaration import Grid, Layout
from fastent.core.parameters import Band, Parameter, Rate
from fastent.core.signals import Signal
from fastent.features.spectral.spectra import analytic
from fastent.features.time_frequency import plane_grids as grids
from fastent.features.time_frequency.planes import (
    Periodic,
    continued,
    filtered,
    plane_feature,
    plane_layout,
    rows_in_band,
    swept,
)
from fastent.kernels.support import fft
from fastent.kernels.time_frequency import filter_bank, short_time, wigner


def _stockwell_layout(
    width: float,
    exponent: float,
    rate: float | None,
    band: tuple[float, float] | None,
    length: int,
    is_complex: bool,
) -> Layout:
    centres = grids.stockwell_filters(length, is_complex, width, exponent)[:, filter_bank.CENTRE]
    return plane_layout(np.arange(length), centres / length, rate, band, np.complex128)


@plane_feature(_stockwell_layout, lambda length: length, max_length=grids.LONGEST_STOCKWELL)
def stockwell(
    x: Signal,
    *,
    width: grids.Width = 1.0,
    exponent: grids.Exponent = 1.0,
    rate: Rate | None = None,
    band: Band | None = None,
) -> Grid:
    """S-transform: the complex plane of Stockwell and others (1996), or a generalised one.

    Voice k is the inverse FFT over j of Z[j + k] * exp(-2 * (π * j / w)**2), where Z is the FFT of
    a complex frame, or of the analytic signal of a real one less its mean. The voices are 1 to
    N // 2, after the negative ones for a complex frame. It is periodic by this definition: the end
    of the frame wraps round to its start.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.

    Examples
    --------
    >>> plane = stockwell(np.cos(2 * np.pi * 50 * np.arange(200) / 1000), rate=1000)
    >>> float(plane.frequencies[abs(plane.values[:, 100]).argmax()])
    50.0
    """
    filters = grids.stockwell_filters(x.length, x.is_complex, width, exponent)
    kept = rows_in_band(filters[:, filter_bank.CENTRE] / x.length, rate, band)
    return filtered(x, filters[kept], x.length, np.complex128)


def _wavelet_frequencies(
    scales: int,
    frequencies: Sequence[float] | None,
    rate: float | None,
    band: tuple[float, float] | None,
    length: int,
    is_complex: bool,
) -> np.ndarray:
    """Rising, in cycles a sample."""
    unit, lowest = rate or 1.0, 4 / length
    if frequencies is not None:
        centres = np.array(frequencies) / unit
        if band is not None:
            raise ValueError("scalogram takes frequencies or band, not both")
        if not ((abs(centres) <= 0.5) & (centres != 0 if is_complex else centres > 0)).all():
            expected = f"{'not zero' if is_complex else 'above zero'} and within {unit / 2:g}"
            raise refuse(
                "frequencies", expected + ("" if rate else " (give `rate=` for Hz)"), frequencies
            )
        return centres
    low, high = (-0.4, 0.4) if band is None else np.clip(np.divide(band, unit), -0.5, 0.5)
    sides = [(-1, -high, -low)] if is_complex else []
    centres = [
        sign
        * np.geomspace(
            inner if inner > 0 else min(lowest, outer / 2) if band else lowest, outer, scales
        )
        for sign, inner, outer in [*sides, (1, low, high)]
        if outer > max(inner, 0)
    ]
    if not centres or (band is not None and rate is None and max(map(abs, band)) > 0.5):
        hint = "Hz" if rate else "cycles a sample (give `rate=` for Hz)"
        raise ValueError(f"band={band} does not fit the frequencies up to {unit / 2:g} {hint}")
    return np.sort(np.concatenate(centres))


def _scalogram_layout(
    scales: int,
    frequencies: Sequence[float] | None,
    rate: float | None,
    band: tuple[float, float] | None,
    length: int,
    is_complex: bool,
) -> Layout:
    centres = _wavelet_frequencies(scales, frequencies, rate, band, length, is_complex)
    return plane_layout(np.arange(length), centres, rate, None)


@plane_feature(_scalogram_layout, lambda length: 128, exclusive=("scales", "frequencies"))
def scalogram(
    x: Signal,
    *,
    scales: grids.Scales = 64,
    frequencies: Annotated[
        Sequence[float],
        Parameter(
            ascending(number()),
            "The centres, rising: in Hz given a `rate`, else in cycles a sample.",
            "ArrayLike",
        ),
    ]
    | None = None,
    rate: Rate | None = None,
    band: Annotated[
        tuple[float, float],
        Parameter(
            ascending(number(), 2),
            "The lowest and the highest centre, in the same unit.",
            "ArrayLike",
        ),
    ]
    | None = None,
    periodic: Periodic = False,
) -> Grid:
    """Scalogram: the squared magnitude of the Morlet wavelet transform.

    The filter at centre c is exp(-18 * (f / c - 1)**2) on c's side of zero. There are `scales`
    centres in geometric steps across the `band`, or by default from 4 / N to 0.4 cycles a sample.
    A complex frame has as many again among the negative frequencies.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.

    Examples
    --------
    >>> rhythm = np.sin(2 * np.pi * 10 * np.arange(1000) / 250)
    >>> plane = scalogram(rhythm, frequencies=[6, 8, 10, 12], rate=250)
    >>> float(plane.frequencies[plane.values[:, 500].argmax()])
    10.0
    """
    centres = _wavelet_frequencies(scales, frequencies, rate, band, x.length, x.is_complex)
    whole = continued(x, periodic)
    return filtered(
        whole, grids.morlets_at(centres * whole.length, whole.length), x.length, np.float64
    )


def _spectrogram_axes(
    length: int, segment: int | None, step: int | None
) -> tuple[np.ndarray, np.ndarray]:
    window, step = grids.stft_window(length, segment, step)
    starts = np.arange(0, length - window.size + 1, step)
    return starts + window.size / 2, np.fft.fftfreq(window.size)


@plane_feature(
    lambda segment, step, rate, band, length: plane_layout(
        *_spectrogram_axes(length, segment, step), rate, band
    ),
    lambda length: 4,
    min_length=lambda segment: max(segment or 0, grids.SHORTEST),
)
def spectrogram(
    x: Signal,
    *,
    segment: grids.Segment | None = None,
    step: grids.Step | None = None,
    rate: Rate | None = None,
    band: Band | None = None,
    periodic: Periodic = False,
) -> Grid:
    """Spectrogram: the squared magnitude of the short-time Fourier transform.

    Periodic Hamming windows of `segment` samples start `step` apart, with no padding, and a
    column's time is the middle of its window. A real frame is made analytic, so its negative
    frequencies hold only leakage.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.

    Examples
    --------
    A tone of 125 Hz is strongest at that frequency.

    >>> plane = spectrogram(np.sin(2 * np.pi * 125 * np.arange(300) / 1000), rate=1000)
    >>> float(plane.frequencies[plane.values[:, 7].argmax()])
    125.0
    """
    signals = analytic(continued(x, periodic or x.is_complex))  # no window reaches past the frame
    axes = _spectrogram_axes(x.length, segment, step)
    window, hop = grids.stft_window(x.length, segment, step)
    return swept(
        x,
        lambda span, out: short_time.sweep(signals, window, hop, span, 1.0, out),
        axes,
        rate,
        band,
    )


def _wigner_axes(length: int, is_complex: bool) -> tuple[np.ndarray, np.ndarray]:
    size = grids.WignerGrid.of(length).size
    return np.arange(length), np.fft.fftfreq(size) if is_complex else np.arange(size) / (2 * size)


@plane_feature(
    lambda rate, band, length, is_complex: plane_layout(
        *_wigner_axes(length, is_complex), rate, band
    ),
    lambda length: min(length, 2048),
)
def spwvd(
    x: Signal, *, rate: Rate | None = None, band: Band | None = None, periodic: Periodic = True
) -> Grid:
    """Smoothed pseudo Wigner-Ville distribution, which may be negative.

    It has min(N, 2048) frequencies: from 0 to 1/2 for a real frame, which is made analytic, and
    from -1/2 for a complex one, which is upsampled so that nothing aliases. The Hamming windows
    reach min(N // 20, 128) in time and min(N // 8, 256) in lag.

    Returns
    -------
    Plane
        Its `values` are (..., frequency, time), and its axes in Hz and seconds given a `rate`.

    Examples
    --------
    >>> plane = spwvd(np.exp(-2j * np.pi * 0.125 * np.arange(128)))
    >>> float(plane.frequencies[plane.values[:, 64].argmax()])
    -0.125
    """
    axes = _wigner_axes(x.length, x.is_complex)
    grid, step = grids.WignerGrid.of(x.length), 2 if x.is_complex else 1
    signals = grids.wigner_signals(continued(x, periodic))[:, : step * x.length].copy()
    twiddles = fft.twiddles(grid.size)
    return swept(
        x,
        lambda span, out: wigner.sweep(signals, step, span, *grid, 1.0, twiddles, out),
        axes,
        rate,
        band,
    )
