"""Sample and approximate entropy, which count the templates that match."""

from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.checks import integer
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Parameter, Radius, Tolerance
from fastent.core.signals import Signal, shared
from fastent.features.templates.counting import summarize_frames
from fastent.kernels.templates import matches

# All templates of a frame are held at once.
MOST_COORDINATES = 50_000_000
TemplateSize = Annotated[
    int,
    Parameter(integer(0, 1000), "The number of samples in a template. At 0, all templates match."),
]


def template_length(m: int, delay: int) -> int:
    """The shortest frame with two templates of m + 1 samples."""
    return m * delay + 2


@shared
def _summary(x: Signal, m: int, delay: int, r: float, tolerance: ArrayLike | None) -> np.ndarray:
    tolerances = x.sd_times(r) if tolerance is None else x.per_frame(tolerance)
    return summarize_frames(x, None, m, delay, tolerances)


def _pool_pairs(
    x: Signal, *, offsets: int, m: int, delay: int, r: float, tolerance: ArrayLike | None
) -> np.ndarray:
    pairs = _summary(x, m, delay, r, tolerance).reshape(-1, offsets, 4).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(pairs[:, matches.SHORT_PAIRS] / pairs[:, matches.LONG_PAIRS])


MATCHING = Rules(
    exclusive=("r", "tolerance"),
    real_only=True,
    min_length=template_length,
    max_length=lambda m: min(20_000_000, MOST_COORDINATES // max(m, 1)),
    cost=lambda m, length: 1e-8 * length * max(m, 1) * (1 + min(length, 1e5) / 2e4),
    anchored=True,
    skip=True,
    undefined="no matching templates (raise r, or use longer frames)",
)


@feature(**MATCHING | Rules(constant=0.0, pool=_pool_pairs))
def sample_entropy(
    x: Signal,
    *,
    m: TemplateSize = 2,
    delay: Delay = 1,
    r: Radius = 0.2,
    tolerance: Tolerance | None = None,
) -> Scalar:
    """Sample entropy: how seldom templates that match go on matching for one more sample, in nats.

    It is -ln(A / B), where B and A count the pairs among the first N - m * delay templates that
    match at lengths m and m + 1 (Richman and Moorman, 2000). Samples match when
    ``abs(a - b) <= r * sd``. No longer match gives +inf, no match at all NaN, a constant frame 0.

    Examples
    --------
    A signal that repeats is fully predictable. White noise tends to -ln erf(r / 2), or 2.185.

    >>> sample_entropy([1, 2, 3] * 20)
    0.0
    >>> round(sample_entropy(np.random.RandomState(0).randn(5000)), 1)
    2.2
    """
    return _summary(x, m, delay, r, tolerance)[:, matches.SAMPLE]


@feature(**MATCHING | Rules(constant=0.0))
def approximate_entropy(
    x: Signal,
    *,
    m: TemplateSize = 2,
    delay: Delay = 1,
    r: Radius = 0.2,
    tolerance: Tolerance | None = None,
) -> Scalar:
    """Approximate entropy: the drop in the log share of matches as templates grow, in nats.

    It is Φ(m) - Φ(m + 1), where Φ(k) is the mean over all templates of length k of the natural
    logarithm of the share that match, itself included (Pincus, 1991). It keeps its sign, and is 0
    for a constant frame.

    Examples
    --------
    Each toss of a fair coin brings ln 2, or 0.69 nats.

    >>> round(approximate_entropy(np.random.RandomState(0).randint(2, size=2000)), 2)
    0.69
    """
    return _summary(x, m, delay, r, tolerance)[:, matches.APPROXIMATE]
