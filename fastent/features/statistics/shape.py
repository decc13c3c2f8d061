"""The shape of the distribution of a frame's samples, which is free of gain and offset."""

import numpy as np

from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.signals import Signal, shared
from fastent.kernels.statistics import shape
from fastent.kernels.support.levels import NOISE

_SHAPE = Rules(
    real_only=True,
    min_length=2,
    cost=lambda length: 3e-10 * length,
    constant=np.nan,
    skip=True,
)


@shared
def _shapes(x: Signal) -> np.ndarray:
    return shape.shapes(x.samples, x.levels)


@feature(**_SHAPE)
def skewness(x: Signal) -> Scalar:
    """Skewness: the mean of z**3, which is 0 for a symmetric distribution.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    One sample in five that stands out makes 1.5.

    >>> round(skewness([0, 0, 0, 0, 1]), 3)
    1.5
    """
    return _shapes(x)[shape.THIRD]


@feature(**_SHAPE)
def kurtosis(x: Signal) -> Scalar:
    """Excess kurtosis: the mean of z**4 less 3, which is 0 for Gaussian noise.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    A sine has -1.5.

    >>> round(kurtosis(np.sin(2 * np.pi * np.arange(1000) / 100)), 3)
    -1.5
    """
    return _shapes(x)[shape.FOURTH] - 3


@feature(**_SHAPE)
def crest_factor(x: Signal) -> Scalar:
    """Crest factor: the peak over the RMS, or the largest abs(z).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    A sine has the root of 2.

    >>> round(crest_factor(np.sin(2 * np.pi * np.arange(1000) / 100)), 3)
    1.414
    """
    return _shapes(x)[shape.HIGHEST]


@feature(**_SHAPE)
def shape_factor(x: Signal) -> Scalar:
    """Shape factor: the RMS over the mean magnitude, or 1 / mean(abs(z)).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    A sine has π / sqrt(8).

    >>> round(shape_factor(np.sin(2 * np.pi * np.arange(1000) / 100)), 3)
    1.111
    """
    return 1 / _shapes(x)[shape.ABSOLUTE]


@feature(**_SHAPE)
def impulse_factor(x: Signal) -> Scalar:
    """Impulse factor: the peak over the mean magnitude, or max(abs(z)) / mean(abs(z)).

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    A sine has π / 2.

    >>> round(impulse_factor(np.sin(2 * np.pi * np.arange(1000) / 100)), 3)
    1.571
    """
    return _shapes(x)[shape.HIGHEST] / _shapes(x)[shape.ABSOLUTE]


@feature(**_SHAPE)
def clearance_factor(x: Signal) -> Scalar:
    """Clearance factor, or margin factor: max(abs(z)) / mean(sqrt(abs(z)))**2.

    z is the frame at zero mean and unit standard deviation. It is NaN for a constant frame.

    Examples
    --------
    A square wave has the least, which is 1.

    >>> round(clearance_factor([1, -1] * 8), 3)
    1.0
    """
    return _shapes(x)[shape.HIGHEST] / shape.mean_roots(x.samples, x.levels, NOISE) ** 2
