"""The Hurst exponent, from the rescaled range."""

import functools
import math
from typing import Annotated

import numpy as np

from fastent.core.checks import ascending, flag, integer
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal
from fastent.features.fractal.boxes import Sizes, as_sizes, at_least, by_size, longest_frame
from fastent.kernels.fractal.scaling import log_rescaled_ranges, slopes

_DEFAULT_SIZES = 15
_SHORTEST = 64
# Beyond this size, the published formula takes the limit of its ratio of gamma functions.
_LARGEST_EXACT = 340
_LARGEST_SIZE = 100_000

Scales = Annotated[
    tuple[int, ...],
    Parameter(
        at_least(2, ascending(integer(3, _LARGEST_SIZE)), most=1000),
        "The box sizes, in samples.",
        "ArrayLike",
    ),
]
Corrected = Annotated[
    bool, Parameter(flag, "Whether to take out the bias that white noise has at these sizes.")
]


def _expected_rescaled_range(size: int) -> float:
    """That of white noise, by Anis and Lloyd, with Peters's factor for small boxes."""
    gammas = math.sqrt(2 / size)
    if size <= _LARGEST_EXACT:
        gammas = math.gamma((size - 1) / 2) / math.gamma(size / 2)
    steps = np.arange(1, size)
    return (size - 0.5) / size * gammas / math.sqrt(math.pi) * np.sqrt((size - steps) / steps).sum()


@functools.lru_cache(maxsize=64)
def _sizes_and_expected(scales: tuple[int, ...] | None, length: int) -> tuple[Sizes, np.ndarray]:
    if scales is None:
        exponents = 3 / 8 + np.arange(_DEFAULT_SIZES) / (4 * _DEFAULT_SIZES)
        scales = tuple(np.unique(np.rint(length**exponents)).astype(int).tolist())
    return as_sizes(scales), np.log2([[_expected_rescaled_range(size)] for size in scales])


@feature(
    real_only=True,
    min_length=lambda scales: _SHORTEST if scales is None else scales[-1],
    max_length=longest_frame,
    cost=lambda scales, length: 1e-9 * length * (len(scales) if scales else _DEFAULT_SIZES),
    constant=np.nan,
)
def hurst_exponent(
    x: Signal, *, scales: Scales | None = None, corrected: Corrected = True
) -> Scalar:
    """Hurst exponent by the rescaled range (R/S): 0.5 for white noise, more for a long memory.

    In each box, R is the range of the running sum about the box's mean and S the sample standard
    deviation. The exponent is 0.5 plus the slope on log size of the log of their mean ratio over
    that of white noise (Anis and Lloyd, 1976, as Weron, 2002, gives it). The default sizes are 15
    from N**(3/8) towards N**(5/8). Constant boxes are left out, and a constant frame gives NaN.
    It cannot pass 1 by much, so give it the steps of a signal that wanders.

    Examples
    --------
    White noise has no memory.

    >>> round(hurst_exponent(np.random.RandomState(0).randn(20_000)), 1)
    0.5
    """
    sizes, expected = _sizes_and_expected(scales, x.length)
    logs = by_size(x, sizes, functools.partial(log_rescaled_ranges, x.samples, x.levels))
    if not corrected:
        return slopes(sizes.logs, logs)[:, 0]
    return slopes(sizes.logs, logs - expected)[:, 0] + 0.5
