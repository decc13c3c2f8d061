"""The level of a frame, in its own units."""

from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal, shared
from fastent.kernels.statistics import shape
from fastent.kernels.support.levels import MEAN, RANGE, SCALE, SD

_LEVEL = Rules(
    cost=lambda length: 2e-10 * length, skip=True, undefined="a value beyond the range of float64"
)


@feature(**_LEVEL | Rules(real_only=True))
def mean(x: Signal) -> Scalar:
    """Mean of the samples, in their own units.

    Examples
    --------
    >>> mean([5, 5, 5, 5])
    5.0
    """
    return x.levels[:, MEAN] / x.levels[:, SCALE]


@feature(**_LEVEL | Rules(min_length=lambda ddof: ddof + 1))
def std(
    x: Signal,
    *,
    ddof: Annotated[int, Parameter(integer(0, 1), "The variance is divided by N - ddof.")] = 0,
) -> Scalar:
    """Standard deviation of the samples, in their own units.

    Of heartbeat intervals, with ``ddof=1``, it is the SDNN.

    Examples
    --------
    >>> std([1, 3, 1, 3])
    1.0
    """
    sd = x.sd
    if x.is_complex:  # its level includes its mean
        sd *= (np.nanstd if x.has_gaps else np.std)(x.standardized, axis=1)
    if ddof:
        sd *= np.sqrt(x.present / np.where(x.present > ddof, x.present - ddof, np.nan))
    return sd


@feature(**_LEVEL)
def rms(x: Signal) -> Scalar:
    """Root mean square of the samples, offset included, in their own units.

    Examples
    --------
    >>> rms([1, 7])
    5.0
    """
    return np.sqrt(x.levels[:, MEAN] ** 2 + x.levels[:, SD] ** 2) / x.levels[:, SCALE]


@feature(**_LEVEL | Rules(real_only=True))
def peak_to_peak(x: Signal) -> Scalar:
    """Peak-to-peak amplitude: the largest sample less the smallest, in their own units.

    Examples
    --------
    >>> peak_to_peak([2, -1, 4])
    5.0
    """
    with np.errstate(over="ignore"):
        return x.levels[:, RANGE] / x.levels[:, SCALE]


@shared
def _steps(x: Signal, delay: int) -> np.ndarray:
    return shape.steps(x.samples, x.levels, delay)


_OF_STEPS = _LEVEL | Rules(real_only=True, min_length=lambda delay: delay + 1)
Lag = Annotated[int, Parameter(integer(1), "How many samples apart those of a pair are.")]


@feature(**_OF_STEPS)
def line_length(x: Signal, *, delay: Lag = 1) -> Scalar:
    """Line length: the mean absolute difference of successive samples, in their own units.

    Times N - 1, it is the length that Esteller and others (2001) add up.

    Examples
    --------
    >>> line_length([0, 1, 4, 2])
    2.0
    """
    return _steps(x, delay)[0]


@feature(**_OF_STEPS)
def rmssd(x: Signal, *, delay: Lag = 1) -> Scalar:
    """RMSSD: the root mean square of the differences of successive samples, in their own units.

    It is the usual measure of short-term heart-rate variability (Task Force of the ESC and NASPE,
    1996).

    Examples
    --------
    >>> rmssd([800, 801, 808])
    5.0
    """
    return _steps(x, delay)[1]
