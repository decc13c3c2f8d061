"""Rényi and energy entropies of time-frequency planes, which are reduced as they are made."""

import functools
import math
from typing import Annotated

import numpy as np

from fastent.core.checks import (
    integer,
    number,
)
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal
from fastent.core.workers import spans
from fastent.features.spectral.spectra import analytic, analytic_spectrum
from fastent.features.time_frequency import banks
from fastent.features.time_frequency import plane_grids as grids
from fastent.features.time_frequency.banks import Reduction
from fastent.features.time_frequency.quadrature import Windows
from fastent.kernels.support import entropies, fft
from fastent.kernels.support.levels import NOISE
from fastent.kernels.time_frequency import filter_bank, renyi, short_time, wigner

Order = Annotated[float, Parameter(number(0, 1e6), "The order of the Rényi entropy.")]
Blocks = Annotated[int, Parameter(integer(1, 1024), "The number of parts of each axis.")]
_COLUMNS_PER_PART = 4096
_CELLS_PER_PART = 2**17
# Rows of so many points in all are under way at once, which bounds memory on many cores.
_POINTS_AT_ONCE = 2**26
_NO_PLANES = np.empty((0, 0, 0))


def _of_parts(sums: list[np.ndarray], order: float, floor: float) -> np.ndarray:
    stacked = sums[0].reshape(-1, 1, 3) if len(sums) == 1 else np.stack(sums, axis=1)
    return renyi.entropies(stacked, order, floor)


@feature(
    min_length=lambda segment: segment or grids.SHORTEST,
    cost=lambda length: 1.5e-8 * length,
    constant=np.nan,
)
def stft_renyi_entropy(
    x: Signal,
    *,
    order: Order = 3,
    segment: grids.Segment | None = None,
    step: grids.Step | None = None,
) -> Scalar:
    """STFT Rényi entropy: how widely the `spectrogram` spreads its power, in bits.

    For the shares p of a plane's cells it is log2(sum of p**order) / (1 - order), and Shannon's
    at order 1. It gains a bit when the number of well-separated components doubles (Baraniuk and
    others, 2001), and is NaN for a constant frame.

    Examples
    --------
    An impulse is one component, so two that lie far apart have about one bit more.

    >>> one, two = np.eye(512)[128], np.eye(512)[[128, 384]].sum(axis=0)
    >>> round(stft_renyi_entropy(two) - stft_renyi_entropy(one))
    1
    """
    window, step = grids.stft_window(x.length, segment, step)
    signals, count = analytic(x), (x.length - window.size) // step + 1
    sums = x.workers.map(
        lambda span: short_time.sweep(signals, window, step, span, order, _NO_PLANES),
        spans(count, 1 + count * window.size // _CELLS_PER_PART),
    )
    return _of_parts(sums, order, NOISE**2 * x.length)


@functools.lru_cache(maxsize=64)
def _wigner_size(grid: grids.WignerGrid, order: float) -> int:
    """Frequencies enough for the sums. An odd power of a column has `order` times its lags."""
    if order % 2 != 1 or order == 1:
        return grid.size
    sizes = (factor << shift for factor in (64, 192) for shift in range(6))
    return min([grid.size, *(size for size in sizes if size > order * grid.half_lag)])


@feature(
    min_length=grids.SHORTEST,
    max_length=grids.LONGEST_PLANE,
    cost=lambda length: 4e-10 * length * min(length, 2048),
    constant=np.nan,
    undefined="cross terms that outweigh the signal",
)
def spwvd_renyi_entropy(x: Signal, *, order: Order = 3) -> Scalar:
    """SPWVD Rényi entropy: how spread the smoothed pseudo Wigner-Ville distribution is, in bits.

    The plane, `spwvd`, keeps its sign at odd integer orders from 3, so that cross terms cancel;
    other orders take its magnitude. See `stft_renyi_entropy`.

    Examples
    --------
    An impulse is one component, so two that lie far apart have about one bit more.

    >>> one, two = np.eye(512)[128], np.eye(512)[[128, 384]].sum(axis=0)
    >>> round(spwvd_renyi_entropy(two) - spwvd_renyi_entropy(one))
    1
    """
    signals, grid = grids.wigner_signals(x), grids.WignerGrid.of(x.length)
    size, step = _wigner_size(grid, order), 2 if x.is_complex else 1
    twiddles = fft.twiddles(size)
    sums = x.workers.map(
        lambda span: wigner.sweep(
            signals, step, span, *grid[:2], size, order, twiddles, _NO_PLANES
        ),
        spans(x.length, 1 + x.length // _COLUMNS_PER_PART),
    )
    # The plane has more frequencies than were summed, and both sums grow in proportion.
    return _of_parts(sums, order, 0.0) + math.log2(grid.size / size)


def _of_bank(x: Signal, bank: list[np.ndarray], wanted: Reduction) -> np.ndarray:
    """The entropy of each frame's plane of these filters."""
    spectra = analytic_spectrum(x)
    results, at_once = [], _POINTS_AT_ONCE // x.length
    for first in range(0, len(bank), at_once):
        results += x.workers.map(
            lambda filters: filter_bank.reduce_planes(spectra, filters, *wanted),
            bank[first : first + at_once],
        )
    if not wanted.blocks:
        return _of_parts([sums for sums, _ in results], wanted.order, NOISE**2 * x.length**3)
    energies = np.zeros((len(spectra), wanted.blocks, wanted.blocks))
    for filters, (_, totals) in zip(bank, results, strict=True):
        lowest = int(filters[0, filter_bank.BLOCK])
        energies[:, lowest : lowest + totals.shape[1]] += totals
    return entropies.shannon_rows(energies.reshape(len(spectra), -1))


@feature(
    min_length=grids.SHORTEST,
    max_length=grids.LONGEST_PLANE,
    cost=lambda scales, length: 6e-10 * scales * length,
    constant=np.nan,
)
def cwt_renyi_entropy(x: Signal, *, order: Order = 3, scales: grids.Scales = 64) -> Scalar:
    """CWT Rényi entropy: how widely the Morlet `scalogram` spreads its power, in bits.

    See `stft_renyi_entropy`.

    Examples
    --------
    An impulse is one component, so two that lie far apart have about one bit more.

    >>> one, two = np.eye(512)[128], np.eye(512)[[128, 384]].sum(axis=0)
    >>> round(cwt_renyi_entropy(two) - cwt_renyi_entropy(one))
    1
    """
    return _of_bank(x, banks.morlet_bank(x.length, x.is_complex, scales, order), Reduction(order))


def _of_stockwell(x: Signal, windows: Windows, wanted: Reduction) -> np.ndarray:
    def with_carrier(some: Signal, carrier: float) -> np.ndarray:
        bank = banks.stockwell_bank(x.length, x.is_complex, windows, wanted, carrier)
        return _of_bank(some, bank, wanted)

    if not x.is_complex:
        return with_carrier(x, 1.0)
    carriers = banks.carriers(analytic_spectrum(x))
    values = np.empty(carriers.size)
    for carrier in set(carriers.tolist()):
        alike = carriers == carrier
        values[alike] = with_carrier(x.where(alike), carrier)
    return values


def _shortest_stockwell(is_complex: bool, blocks: int = 1) -> int:
    return max(grids.SHORTEST, blocks + 1 if is_complex else 2 * blocks)


def _stockwell_fits(
    length: int,
    is_complex: bool,
    order: float = 1.0,
    blocks: int = 0,
    width: float = 1.0,
    exponent: float = 1.0,
) -> None:
    shape = Windows(width, exponent), Reduction(order, blocks)
    if length > grids.LONGEST_STOCKWELL and not banks.is_fast(length, is_complex, *shape):
        raise ValueError(
            f"an S-transform entropy takes at most {grids.LONGEST_STOCKWELL:,} samples a frame "
            "unless `order` is a whole number from 2 and, for complex frames, no voice's width "
            f"is above half the length; got {length:,}. Cut the signal into frames with `window=`"
        )


def _stockwell_cost(
    length: int,
    is_complex: bool,
    order: float = 1.0,
    blocks: int = 0,
    width: float = 1.0,
    exponent: float = 1.0,
) -> float:
    shape = Windows(width, exponent), Reduction(order, blocks)
    rows = 60 + 3 * blocks if banks.is_fast(length, is_complex, *shape) else length
    return 1.2e-9 * length * min(rows, length / 2)


_STOCKWELL = Rules(
    min_length=_shortest_stockwell,
    max_length=grids.LONGEST_PLANE,
    fits=_stockwell_fits,
    cost=_stockwell_cost,
    constant=np.nan,
)


@feature(**_STOCKWELL)
def stockwell_renyi_entropy(x: Signal, *, order: Order = 3) -> Scalar:
    """S-transform Rényi entropy: how widely the `stockwell` transform spreads its power, in bits.

    See `stft_renyi_entropy`. At a whole order from 2 it takes O(N log N) time.

    Examples
    --------
    An impulse is one component, so two that lie far apart have about one bit more.

    >>> one, two = np.eye(512)[128], np.eye(512)[[128, 384]].sum(axis=0)
    >>> round(stockwell_renyi_entropy(two) - stockwell_renyi_entropy(one))
    1
    """
    return _of_stockwell(x, Windows(), Reduction(order))


@feature(**_STOCKWELL)
def gst_renyi_entropy(
    x: Signal, *, order: Order = 3, width: grids.Width = 1.0, exponent: grids.Exponent = 0.9
) -> Scalar:
    """Generalised S-transform Rényi entropy, in bits.

    It is `stockwell_renyi_entropy` with voices of another width.

    Examples
    --------
    An impulse is one component, so two that lie far apart have about one bit more.

    >>> one, two = np.eye(512)[128], np.eye(512)[[128, 384]].sum(axis=0)
    >>> round(gst_renyi_entropy(two) - gst_renyi_entropy(one))
    1
    """
    return _of_stockwell(x, Windows(width, exponent), Reduction(order))


@feature(**_STOCKWELL)
def stockwell_energy_entropy(x: Signal, *, blocks: Blocks = 8) -> Scalar:
    """S-transform energy entropy: the Shannon entropy of the energies of its blocks, in bits.

    The voices and the time axis of `stockwell` are each split into `blocks` parts. It is NaN for a
    constant frame.

    Examples
    --------
    A steady, slow tone fills the 8 time blocks of the lowest voices evenly, which makes 3 bits.

    >>> round(stockwell_energy_entropy(np.cos(2 * np.pi * np.arange(512) / 64)), 3)
    3.0
    """
    return _of_stockwell(x, Windows(), Reduction(blocks=blocks))


@feature(**_STOCKWELL)
def gst_energy_entropy(
    x: Signal, *, blocks: Blocks = 8, width: grids.Width = 1.0, exponent: grids.Exponent = 0.9
) -> Scalar:
    """Generalised S-transform energy entropy, in bits.

    It is `stockwell_energy_entropy` with voices of another width.

    Examples
    --------
    A steady, slow tone fills the 8 time blocks of the lowest voices evenly, which makes 3 bits.

    >>> round(gst_energy_entropy(np.cos(2 * np.pi * np.arange(512) / 64)), 3)
    3.0
    """
    return _of_stockwell(x, Windows(width, exponent), Reduction(blocks=blocks))
