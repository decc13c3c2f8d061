"""Fractal dimensions of a waveform."""

from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal
from fastent.kernels.fractal import dimensions


@feature(real_only=True, min_length=3, constant=1.0)
def petrosian_fd(x: Signal) -> Scalar:
    """Petrosian fractal dimension: how rough a signal is, from how often it turns.

    It is log N / (log N + log(N / (N + 0.4 M))), where M counts the sign changes among the
    non-zero differences (Petrosian, 1995). A constant frame gives 1.

    Examples
    --------
    A signal that never turns has the dimension of a line.

    >>> petrosian_fd([0, 1, 4, 9])
    1.0
    """
    return dimensions.petrosian(x.samples, x.levels, x.ties)


@feature(
    real_only=True,
    min_length=lambda kmax: 2 * kmax,
    cost=lambda kmax, length: 2e-10 * kmax * (length + 100),
    constant=np.nan,
    undefined="a period of at most kmax",
)
def higuchi_fd(
    x: Signal, *, kmax: Annotated[int, Parameter(integer(2, 10_000), "The longest stride.")] = 10
) -> Scalar:
    """Higuchi fractal dimension: how fast a waveform's length grows as it is sampled more finely.

    It is the least-squares slope of ln L(k) on ln(1 / k) for k up to `kmax`. L(k) is the mean over
    the k offsets of the mean absolute step of ``x[offset::k]``, times (N - 1) / k**2 (Higuchi,
    1988). It is NaN if the frame is constant or repeats within `kmax` samples.

    Examples
    --------
    A line has dimension 1, and white noise fills the plane.

    >>> higuchi_fd([np.arange(5000), np.random.RandomState(0).randn(5000)]).round(1)
    array([1., 2.])
    """
    return dimensions.higuchi(x.samples, x.levels, kmax)


@feature(
    real_only=True,
    min_length=3,
    constant=np.nan,
    undefined="an extent of no more than one mean step",
)
def katz_fd(x: Signal) -> Scalar:
    """Katz fractal dimension: how rough a signal is, from the length and extent of its waveform.

    It is log(N - 1) / log(d / a), where a is the mean absolute step and d the largest distance
    from the first sample (Katz, 1988). It is NaN for a constant frame, and where d is no larger
    than a, as for some fast tones.

    Examples
    --------
    A line has dimension 1.

    >>> round(katz_fd(np.arange(100)), 9)
    1.0
    """
    return dimensions.katz(x.samples, x.levels)
