"""Measures of the order in which neighbouring samples rank, beside permutation entropy."""

import math
from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Parameter
from fastent.core.signals import Signal
from fastent.features.symbolic.patterns import pool_patterns
from fastent.features.symbolic.words import (
    WordSize,
    gapped_frames,
    longest_for_words,
    slacks,
)
from fastent.kernels.symbolic import patterns, words


@feature(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 1,
    max_length=lambda m: longest_for_words(max(m, m * m // 20)),
    cost=lambda m, length: 3e-10 * length * m**2,
    constant=0.0,
    anchored=True,
    pool=pool_patterns("statistical_complexity"),
    skip=True,
    undefined="no whole template",
)
def statistical_complexity(
    x: Signal,
    *,
    m: Annotated[int, Parameter(integer(2, 100), "The number of samples in a template.")] = 3,
    delay: Delay = 1,
) -> Scalar:
    """Statistical complexity (Jensen-Shannon): structure that is neither order nor noise, 0 to 1.

    It is the normalised permutation entropy times the Jensen-Shannon divergence of the ordinal
    patterns from an even spread, as a share of its largest value (Rosso and others, 2007). With
    ``permutation_entropy(x, order=m, normalize=True)`` it makes the complexity-entropy plane. Of
    two equal samples, the earlier ranks lower, so a constant frame gives 0.

    Examples
    --------
    A ramp and noise both have none. The chaotic logistic map, which never falls twice, has some.

    >>> chaos = [0.4]
    >>> for _ in range(4999):
    ...     chaos.append(4 * chaos[-1] * (1 - chaos[-1]))
    >>> noise = np.random.RandomState(0).randn(5000)
    >>> statistical_complexity([np.arange(5000), noise, chaos]).round(1)
    array([0. , 0. , 0.2])
    """
    orders = float(math.factorial(m))
    return patterns.ordinal_complexities(x.samples, x.levels, x.ties, m, delay, orders)


def _swap_collisions(x: Signal, size: int, delay: int) -> np.ndarray:
    """The chance that two templates take the same number of swaps to sort."""
    swaps = words.count_swaps(x.samples, slacks(x, x.ties), size, delay)
    base, count = math.comb(size, 2) + 1, swaps.shape[1]
    summary = words.summarize_words(swaps, base, (1, 1), count, gapped_frames(x), (size, delay))
    return summary[:, words.COLLISIONS]


@feature(
    real_only=True,
    min_length=lambda m, delay: m * delay + 1,
    max_length=lambda m: longest_for_words(m // 4 + 1),
    cost=lambda m, length: 5e-10 * length * (m + 6),
    constant=0.0,
    anchored=True,
    skip=True,
    undefined="no whole template",
)
def bubble_entropy(x: Signal, *, m: WordSize = 2, delay: Delay = 1) -> Scalar:
    """Bubble entropy: how the work of sorting templates spreads as they grow. It has no unit.

    With H(k) the Rényi entropy of order 2 of the numbers of swaps that bubble sort takes for the
    templates of k samples, it is (H(m + 1) - H(m)) / ln((m + 1) / (m - 1)) (Manis and others,
    2017). It settles as m grows. Equal samples are not swapped, so a constant frame gives 0.

    Examples
    --------
    In white noise, three samples take 0 to 3 swaps with chances of 1, 2, 2 and 1 in 6, and two
    take 0 or 1. That makes ln(9 / 5) / ln 3, or 0.535.

    >>> round(bubble_entropy(np.random.RandomState(0).randn(50_000)), 1)
    0.5
    """
    growth = np.log(_swap_collisions(x, m, delay) / _swap_collisions(x, m + 1, delay))
    return growth / math.log((m + 1) / (m - 1))
