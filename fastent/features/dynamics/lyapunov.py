"""How fast neighbouring templates drift apart."""

from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.declaration import Curve, Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.signals import Signal, shared
from fastent.core.workers import spans
from fastent.features.dynamics.embedding import (
    NeighbourWindow,
    count_tasks,
    count_templates,
    find_nearest,
    longest_frame,
    noise_of,
    scaled,
    theiler_windows,
)
from fastent.kernels.dynamics.blocks import EUCLIDEAN
from fastent.kernels.dynamics.nearest import mean_log_distances
from fastent.kernels.fractal.scaling import slopes
from fastent.kernels.support.levels import SD

Steps = Annotated[
    int,
    Parameter(
        integer(2, 100_000),
        "At how many samples neighbours are compared, their own included; by default 8 * delay. "
        "The curve should still be straight at the last.",
    ),
]


def _count_steps(steps: int | None, delay: int) -> int:
    return 8 * delay if steps is None else steps


def _shortest_frame(m: int, delay: int, steps: int | None, theiler: int | None) -> int:
    """One in which every template has others outside its Theiler window."""
    lost = (m - 1) * delay + _count_steps(steps, delay) - 1
    return 2 * lost + 2 if theiler is None else lost + 2 * theiler


_RULES = Rules(
    real_only=True,
    min_length=_shortest_frame,
    max_length=longest_frame,
    cost=lambda m, delay, steps, length: 1e-9 * length * m * (40 * m + _count_steps(steps, delay)),
    constant=np.nan,
    undefined="no neighbours that differ",
)


@shared
def _curves(x: Signal, m: int, delay: int, theiler: int | None, steps: int) -> np.ndarray:
    count = count_templates(x.length, m, delay) - (steps - 1)
    nearest = find_nearest(x, count, m, delay, EUCLIDEAN, theiler_windows(x, theiler))
    arguments = scaled(x), nearest, noise_of(x), m, delay
    parts = x.workers.map(
        lambda span: mean_log_distances(*arguments, *span),
        spans(steps, count_tasks(1e-9 * nearest.size * steps * m)),
    )
    return np.hstack(parts) - np.log(x.levels[:, SD, None])


@feature(**_RULES | Rules(columns=lambda steps, delay: range(_count_steps(steps, delay))))
def divergence_curve(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    theiler: NeighbourWindow | None = None,
    steps: Steps | None = None,
) -> Curve:
    """Divergence curve: the mean log distance between nearest neighbours 0, 1, 2... samples later.

    Each template that can be followed for all `steps` is paired with the nearest other that differs
    from it, the earliest if there are several (Rosenstein and others, 1993). Distances are
    Euclidean and in standard deviations, logarithms are natural, and pairs that come to coincide
    are left out there. It is NaN for a constant frame.

    Examples
    --------
    Noise forgets its neighbours in m steps. The curve then stays at the mean log distance of two
    random templates, which for m = 2 is ln 2 less half of Euler's constant, or 0.40.

    >>> divergence_curve(np.random.RandomState(0).randn(5000))[2:5].round(1)
    array([0.4, 0.4, 0.4])
    """
    return _curves(x, m, delay, theiler, _count_steps(steps, delay))


@feature(**_RULES)
def lyapunov_exponent(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    theiler: NeighbourWindow | None = None,
    steps: Steps | None = None,
) -> Scalar:
    """Largest Lyapunov exponent: how fast nearby trajectories part, in nats a sample.

    It is the least-squares slope of `divergence_curve` (Rosenstein and others, 1993). Multiply it
    by the sampling rate for nats a second. Noise gives a positive value too, so it shows chaos only
    where that curve is straight. It is NaN for a constant frame.

    Examples
    --------
    The logistic map doubles small errors at each step, and ln 2 is 0.69.

    >>> x = [0.3]
    >>> for _ in range(3000):
    ...     x.append(4 * x[-1] * (1 - x[-1]))
    >>> round(lyapunov_exponent(x), 2)
    0.69
    """
    curves = _curves(x, m, delay, theiler, _count_steps(steps, delay))
    return slopes(np.arange(float(curves.shape[1])), curves[:, :, None])[:, 0]
