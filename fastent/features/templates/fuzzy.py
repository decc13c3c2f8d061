"""Fuzzy entropy, which adds up graded similarities of templates."""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.checks import (
    number,
    per_frame,
    positive,
)
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.signals import Signal
from fastent.features.templates.matching import MOST_COORDINATES, template_length
from fastent.features.templates.similarity import log_similarities
from fastent.kernels.support.elementary import LN2
from fastent.kernels.templates.fuzzy import entropy_of

Power = Annotated[float, Parameter(number(0, 100, above=True), "The exponent of the distance.")]
RelativeWidth = Annotated[
    float, Parameter(positive, "Sets q to ``r * sd**power``, so that gain does not matter.")
]
Width = Annotated[
    ArrayLike,
    Parameter(
        per_frame(positive),
        "The width of the similarity, in the signal's units to that power, for all frames or for "
        "each. It replaces `r`.",
        "ArrayLike",
    ),
]


def steepness_of(
    x: Signal, sd: np.ndarray | None, power: float, r: float, q: ArrayLike | None
) -> np.ndarray:
    """s of the similarity 2**(-s * d**power), where d is in units of `sd`, or of that of x."""
    if q is None:
        return x.per_frame(min(1 / (r * LN2), 1e300))
    with np.errstate(divide="ignore"):
        log_q = np.log2(x.per_frame(q)) - power * np.log2(x.sd if sd is None else sd)
    return np.exp2(np.clip(-log_q, -990, 990)) / LN2


def _log_sums(
    x: Signal, m: int, delay: int, power: float, r: float, q: ArrayLike | None
) -> np.ndarray:
    steepness = steepness_of(x, None, power, r, q)
    return log_similarities(x.standardized, None, x.has_gaps, m, delay, power, steepness, x.workers)


def _pool_sums(x: Signal, *, offsets: int, **parameters: Any) -> np.ndarray:
    sums = _log_sums(x, **parameters).reshape(-1, offsets, 2)
    return entropy_of(np.logaddexp2.reduce(sums, axis=1))


def longest_quadratic(m: int) -> int:
    return min(2_000_000, MOST_COORDINATES // m)


def quadratic_cost(m: int, length: int) -> float:
    return 1e-10 * (m + 2) * length * (length + 100)


def _is_subquadratic(m: int, power: float) -> bool:
    return m <= 2 and power in (1, 2)


def _cost(m: int, power: float, length: int) -> float:
    return min(quadratic_cost(m, length), 2e-7 * length if _is_subquadratic(m, power) else math.inf)


FUZZY = Rules(
    exclusive=("r", "q"),
    real_only=True,
    min_length=template_length,
    anchored=True,
    skip=True,
    undefined="no similar templates (raise r)",
)


@feature(
    **FUZZY
    | Rules(
        max_length=lambda m, power: (
            20_000_000 if _is_subquadratic(m, power) else longest_quadratic(m)
        ),
        cost=_cost,
        constant=0.0,
        pool=_pool_sums,
    )
)
def fuzzy_entropy(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    power: Power = 2,
    r: RelativeWidth = 0.2,
    q: Width | None = None,
) -> Scalar:
    """Fuzzy entropy: sample entropy with a graded similarity in place of a match, in nats.

    It is ln S(m) - ln S(m + 1). S adds up exp(-d**power / q) over the pairs among the first
    N - m * delay templates, each minus its own mean, at Chebyshev distance d (Chen and others,
    2007). A constant frame gives 0. For m up to 2 at power 1 or 2 it takes O(N log N) time.

    Examples
    --------
    All templates of a straight line are alike once they have lost their means.

    >>> round(fuzzy_entropy(np.arange(100)), 9) + 0
    0.0
    """
    return entropy_of(_log_sums(x, m, delay, power, r, q))
