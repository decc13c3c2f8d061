"""Surrogate data: random signals to compare a signal's features with."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.checks import choice, integer
from fastent.core.framing import take_rows
from fastent.core.objects import unpack
from fastent.core.signals import Signal
from fastent.core.undefined import MISSING, warn_undefined
from fastent.core.workers import Workers, spans
from fastent.features.dynamics.embedding import power_spectra
from fastent.kernels.dynamics import surrogates as kernels
from fastent.kernels.support.levels import SD

_LONGEST = 2**22
_MOST_SAMPLES = 2**28
# Samples times iterations, for a kernel that ends soon after Ctrl-C.
_WORK_PER_CALL = 10**7
_SAMPLES_PER_TASK = {"iaaft": 2**13, "phase": 2**16, "shuffle": 2**18}


def _fill(x: Signal, method: str, max_iterations: int, out: np.ndarray) -> None:
    """Turn uniform random numbers, (frames × count, length), into surrogates."""
    owners = np.arange(len(out)) // (len(out) // len(x.samples))
    amplitudes = np.empty(0) if method == "shuffle" else np.sqrt(power_spectra(x))
    values = np.sort(x.samples) if method == "iaaft" else x.samples

    def fill(span: tuple[int, int]) -> None:
        rows, whose = out[slice(*span)], owners[slice(*span)]
        if method == "phase":
            kernels.randomize_phases(amplitudes, x.levels, whose, rows)
            return
        kernels.shuffle(values, whose, rows)
        if method == "iaaft":
            at_once = max(1, _WORK_PER_CALL // rows.size)
            for done in range(0, max_iterations, at_once):
                x.workers.stop_if_cancelled()
                rounds = min(at_once, max_iterations - done)
                if kernels.adjust(values, amplitudes, x.levels, whose, rounds, rows):
                    break

    x.workers.map(fill, spans(len(out), 1 + out.size // _SAMPLES_PER_TASK[method]))


def surrogates(
    x: ArrayLike,
    count: int,
    method: str = "iaaft",
    *,
    seed: int | np.random.Generator | None = None,
    max_iterations: int = 1000,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> np.ndarray:
    """Surrogate data: random signals that share some properties of `x` and nothing else.

    If a feature of `x` lies outside those of its surrogates, the shared properties do not explain
    it (Theiler and others, 1992).

    Parameters
    ----------
    x : array_like, (..., n)
        Real frames of n samples. Each gets surrogates of its own, so relations between channels
        are lost. A frame with a missing sample gets NaN.
    count : int
        How many to make of each frame.
    method : str, default "iaaft"
        "shuffle" keeps the values. "phase" keeps the mean and the power spectrum. "iaaft" keeps the
        values exactly and the spectrum closely, by imposing each in turn until nothing changes
        (Schreiber and Schmitz, 1996). The last two take the frame as one period of a signal.
    seed : int or numpy.random.Generator, optional
        The same seed gives the same result, on any number of threads.
    max_iterations : int, default 1000
        The most rounds of "iaaft".
    axis : int, optional
        The time axis of `x`; by default the last.
    n_jobs : int or None, default -1
        Threads; -1 is every core that the process may use.

    Returns
    -------
    ndarray, (..., count, n)

    Examples
    --------
    By default, each surrogate holds the very samples of `x`, in another order.

    >>> x = np.random.RandomState(0).randn(500).cumsum()
    >>> found = surrogates(x, 19, seed=0)
    >>> found.shape, bool((np.sort(found) == np.sort(x)).all())
    ((19, 500), True)
    """
    count = integer(1)("count", count)
    method = choice(*_SAMPLES_PER_TASK)("method", method)
    max_iterations = integer(1)("max_iterations", max_iterations)
    frames = unpack(x, axis).frames
    *batch, length = frames.shape
    if frames.dtype.kind == "c":
        raise ValueError("surrogates is defined for real frames; pass abs(x) or x.real")
    if not 2 <= length <= _LONGEST:
        raise ValueError(f"surrogates takes from 2 to {_LONGEST:,} samples a frame; got {length:,}")
    if (size := frames.size * count) > _MOST_SAMPLES:
        raise ValueError(
            f"surrogates would return {size:,} samples, past the limit of {_MOST_SAMPLES:,}; "
            "ask for fewer at a time"
        )

    out = np.random.default_rng(seed).random((math.prod(batch), count, length))
    with Workers(n_jobs) as workers:
        signal = Signal(take_rows(frames, 0, len(out)), workers)
        is_whole = signal.levels[:, SD] >= 0
        whole = out if is_whole.all() else out[is_whole]
        if whole.size:
            _fill(signal.where(is_whole), method, max_iterations, whole.reshape(-1, length))
    if whole is not out:
        out[is_whole], out[~is_whole] = whole, np.nan
        warn_undefined({MISSING: out.size - whole.size})
    return out.reshape(*batch, count, length)
