"""Entropies of two signals: how the templates of one recur in the other."""

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Radius, Tolerance
from fastent.core.signals import Signal, shared
from fastent.features.templates.counting import summarize_frames
from fastent.features.templates.fuzzy import (
    FUZZY,
    Power,
    RelativeWidth,
    Width,
    longest_quadratic,
    quadratic_cost,
    steepness_of,
)
from fastent.features.templates.matching import MATCHING
from fastent.features.templates.similarity import log_similarities
from fastent.kernels.support.levels import MEAN, SCALE
from fastent.kernels.templates import matches
from fastent.kernels.templates.fuzzy import entropy_of


def pooled_sd(x: Signal, y: Signal) -> np.ndarray:
    totals = x.present + y.present - 1
    return np.hypot(*(one.sd * np.sqrt((one.present - 1) / totals) for one in (x, y)))


def _level(x: Signal) -> np.ndarray:
    return x.levels[:, MEAN] / x.levels[:, SCALE]


@shared
def _summary(
    x: Signal, y: Signal, m: int, delay: int, r: float, tolerance: ArrayLike | None
) -> np.ndarray:
    tolerances = r * pooled_sd(x, y) if tolerance is None else x.per_frame(tolerance)
    summary = summarize_frames(y, x, m, delay, tolerances)
    if x.is_flawed and y.is_flawed:
        summary[(x.sd == 0) & (y.sd == 0) & (_level(x) == _level(y))] = 0.0
    return summary


@feature(**MATCHING | Rules(symmetric=True))
def cross_sample_entropy(
    x: Signal,
    y: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    r: Radius = 0.2,
    tolerance: Tolerance | None = None,
) -> Scalar:
    """Cross-sample entropy: sample entropy over a template of `x` and one of `y`, in nats.

    It is -ln(A / B), where B counts the matches among all templates of length m, and A among all
    of length m + 1 (Richman and Moorman, 2000). The signals are compared as they are, so
    standardise each if their units differ. `r` counts pooled standard deviations, the root of
    ((Nx - 1) var x + (Ny - 1) var y) / (Nx + Ny - 1). Two equal constants give 0.

    Examples
    --------
    Two independent white noises tend to the sample entropy of one, 2.185.

    >>> x, y = np.random.RandomState(0).randn(2, 3000)
    >>> round(cross_sample_entropy(x, y), 1)
    2.2
    """
    return _summary(x, y, m, delay, r, tolerance)[:, matches.SAMPLE]


@feature(**MATCHING)
def cross_approximate_entropy(
    x: Signal,
    y: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    r: Radius = 0.2,
    tolerance: Tolerance | None = None,
) -> Scalar:
    """Cross-approximate entropy: how poorly `x` predicts the templates of `y`, in nats.

    Φ(k) is the mean over the templates of `y` of the log share of those of `x` that match; one
    with no match adds 0 (Pincus and Singer, 1996). It is not symmetric. `r` counts the pooled
    standard deviations of `cross_sample_entropy`.

    Examples
    --------
    A fair coin brings ln 2, or 0.69 nats, whichever other fair coin it is compared with.

    >>> x, y = np.random.RandomState(0).randint(2, size=(2, 2000))
    >>> round(cross_approximate_entropy(x, y), 2)
    0.69
    """
    return _summary(x, y, m, delay, r, tolerance)[:, matches.APPROXIMATE]


@feature(
    **FUZZY
    | Rules(
        max_length=longest_quadratic,
        cost=lambda m, length: 2 * quadratic_cost(m, length),
        symmetric=True,
    )
)
def cross_fuzzy_entropy(
    x: Signal,
    y: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    power: Power = 2,
    r: RelativeWidth = 0.2,
    q: Width | None = None,
) -> Scalar:
    """Cross-fuzzy entropy: fuzzy entropy over a template of `x` and one of `y`, in nats.

    Each signal gives its first N - m * delay templates (Xie and others, 2010). The sd that sets q
    is the pooled one of `cross_sample_entropy`.

    Examples
    --------
    Templates lose their means, so two parallel lines are wholly alike.

    >>> round(cross_fuzzy_entropy(np.arange(50), np.arange(50) + 100), 9) + 0
    0.0
    """
    sd = pooled_sd(x, y)
    sd[sd == 0] = 1.0  # all templates of two constants are zero, in any unit
    frames, others = (one.standardized * (one.sd / sd)[:, None] for one in (y, x))
    steepness = steepness_of(x, sd, power, r, q)
    has_gaps = x.has_gaps or y.has_gaps
    sums = log_similarities(frames, others, has_gaps, m, delay, power, steepness, x.workers)
    return entropy_of(sums)
