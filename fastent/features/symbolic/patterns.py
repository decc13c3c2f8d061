"""Entropies of the patterns of a signal that is turned into symbols."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np

from fastent.core.checks import (
    ascending,
    flag,
    integer,
    number,
)
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.registry import FEATURES
from fastent.core.signals import Signal
from fastent.kernels.support.elementary import LN2
from fastent.kernels.symbolic import patterns

_class_edges = functools.lru_cache(maxsize=64)(patterns.class_edges)


@functools.lru_cache(maxsize=64)
def _slopes(angles: Sequence[float]) -> np.ndarray:
    return patterns.slopes_of(np.array(angles))


def pool_patterns(name: str) -> Callable[..., np.ndarray]:
    """The rule `pool` of the feature `name`, which counts patterns of samples `delay` apart.

    Patterns that many times as wide run through the interleaved offsets as through each of them.
    """

    def pool(x: Signal, *, offsets: int, delay: int, **parameters: Any) -> np.ndarray:
        merged = x.samples.reshape(-1, offsets, x.length).transpose(0, 2, 1).copy()
        levels = x.levels[::offsets].copy()
        whole = Signal(merged.reshape(len(levels), -1), x.workers, ties=x.ties, levels=levels)
        whole.has_gaps = x.has_gaps
        return FEATURES[name].compute(whole, delay=delay * offsets, **parameters)

    return pool


@feature(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 1,
    skip=True,
    cost=lambda m, angles, length: 1e-9 * length * (m + len(angles)),
    constant=0.0,
)
def slope_entropy(
    x: Signal,
    *,
    m: Annotated[int, Parameter(integer(2, 1000), "The number of samples in a pattern.")] = 2,
    delay: Delay = 1,
    angles: Annotated[
        Sequence[float],
        Parameter(
            ascending(number(0, 90)), "The angles, in degrees, that part the slopes.", "ArrayLike"
        ),
    ] = (5, 45),
    standardize: Annotated[
        bool,
        Parameter(
            flag, "Whether slopes are in standard deviations a sample, or the signal's units."
        ),
    ] = True,
) -> Scalar:
    """Slope entropy: how varied the patterns of a signal's slopes are, in bits.

    Each difference becomes 0, ±1, ±2, ... by how many of the `angles` its slope exceeds, and
    patterns are m - 1 such symbols in a row (Cuesta-Frau, 2019). A constant frame gives 0.

    Examples
    --------
    Two slopes that are equally common make one bit.

    >>> slope_entropy([0, 1, 0, 1, 0])
    1.0
    """
    return patterns.slope_entropies(x.samples, x.levels, _slopes(angles), m, delay, standardize)


@feature(
    real_only=True,
    min_length=lambda order, delay: (order - 1) * delay + 1,
    cost=lambda order, length: 3e-10 * length * order**2,
    constant=0.0,
    anchored=True,
    pool=pool_patterns("permutation_entropy"),
    skip=True,
    undefined="only flat templates to weigh",
)
def permutation_entropy(
    x: Signal,
    *,
    order: Annotated[int, Parameter(integer(2, 100), "The number of samples in a template.")] = 3,
    delay: Delay = 1,
    normalize: Annotated[bool, Parameter(flag, "Divide by log2(order!).")] = False,
    weighted: Annotated[
        bool, Parameter(flag, "Count each template by its variance (Fadlallah and others, 2013).")
    ] = False,
) -> Scalar:
    """Permutation entropy: how varied the orders of neighbouring samples are, in bits.

    It is the Shannon entropy of the templates' ordinal patterns (Bandt and Pompe, 2002). Of two
    equal samples, the earlier ranks lower, so a constant frame gives 0.

    Examples
    --------
    Four rises and two falls make 0.918 bits.

    >>> round(permutation_entropy([4, 7, 9, 10, 6, 11, 3], order=2), 4)
    0.9183
    """
    bits = patterns.permutation_entropies(x.samples, x.levels, x.ties, order, delay, weighted)
    return np.minimum(bits / math.log2(math.factorial(order)), 1.0) if normalize else bits


@feature(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 1,
    cost=lambda m, classes, length: 5e-10 * length * (m + classes),
    constant=0.0,
    anchored=True,
    pool=pool_patterns("dispersion_entropy"),
    skip=True,
)
def dispersion_entropy(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    classes: Annotated[int, Parameter(integer(2, 1000), "The number of amplitude classes.")] = 3,
    normalize: Annotated[bool, Parameter(flag, "Divide by ln(classes**m).")] = False,
) -> Scalar:
    """Dispersion entropy: how varied the patterns of amplitude classes are, in nats.

    The `classes` are equally likely under a normal distribution with the frame's mean and standard
    deviation, and a pattern is m of them, `delay` apart (Rostaghi and Azami, 2016). A sample on an
    edge takes the upper class. A constant frame gives 0.

    Examples
    --------
    Two of the four patterns occur, which is half of the largest entropy.

    >>> dispersion_entropy([0, 1, 0, 1, 0], classes=2, normalize=True)
    0.5
    """
    bits = patterns.dispersion_entropies(x.samples, x.levels, _class_edges(classes), m, delay)
    return bits / (m * math.log2(classes)) if normalize else bits * LN2
