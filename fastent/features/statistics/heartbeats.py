"""Nonlinear measures of heart-rate variability. Their frames are series of heartbeat intervals."""

from typing import Annotated

import numpy as np

from fastent.core.checks import choice, integer
from fastent.core.declaration import Columns, Rules
from fastent.core.declare import feature
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal
from fastent.features.gaps import by_templates, frame_by_frame
from fastent.features.statistics.level import Lag
from fastent.kernels.statistics import heartbeats
from fastent.kernels.support.levels import NOISE, PEAK, SCALE

_OF_THE_PLOT = Rules(
    real_only=True,
    min_length=lambda delay: delay + 2,
    skip=by_templates(lambda _: 2),
)


def _rounding(x: Signal) -> np.ndarray:
    return NOISE * x.levels[:, PEAK] / x.levels[:, SCALE]


@feature(
    **_OF_THE_PLOT
    | Rules(
        columns=("sd1", "sd2", "ratio", "area", "csi", "cvi", "modified_csi"),
        undefined="a plot without width or length",
    )
)
def poincare(x: Signal, *, delay: Lag = 1) -> Columns:
    """Poincaré plot: the spread of the points (x[i], x[i + delay]), in the samples' own units.

    `sd1` and `sd2` are the standard deviations (ddof 1) across the diagonal and along it, `ratio`
    is sd1 / sd2, and `area` is π sd1 sd2 (Brennan and others, 2001). The cardiac sympathetic index
    `csi` is sd2 / sd1, and the vagal index `cvi` is log10(16 sd1 sd2) (Toichi and others, 1997).
    `modified_csi` is 4 sd2**2 / sd1 (Jeppesen and others, 2014).

    Examples
    --------
    White noise makes a round cloud, as wide as its standard deviation.

    >>> poincare(np.random.RandomState(0).normal(800, 50, 100_000))[:3].round().tolist()
    [50.0, 50.0, 1.0]
    """
    spreads = heartbeats.spreads(x.samples, x.levels, delay)
    sd1, sd2 = np.where(spreads > _rounding(x), spreads, 0.0)
    with np.errstate(all="ignore"):
        csi, cvi = sd2 / sd1, np.log10(16 * sd1) + np.log10(sd2)
        return np.array([sd1, sd2, sd1 / sd2, np.pi * sd1 * sd2, csi, cvi, 4 * sd2 * csi]).T


@feature(
    **_OF_THE_PLOT
    | Rules(
        columns=(
            *("gi", "si", "ai", "pi"),
            *("c1d", "c1a", "sd1d", "sd1a", "c2d", "c2a", "sd2d", "sd2a"),
            *("cd", "ca", "sdnnd", "sdnna"),
        ),
        cost=lambda length: 2e-9 * length,
        constant=np.nan,
        undefined="no point off the diagonal",
    )
)
def heart_rate_asymmetry(x: Signal, *, delay: Lag = 1) -> Columns:
    """Heart-rate asymmetry: how decelerations and accelerations share the Poincaré plot.

    Decelerations are the points above the diagonal. In percent, they hold `gi` of the distances
    from it (Guzik's index), `si` of the angles from it (the slope index) and `ai` of the areas of
    the sectors (Yan and others, 2017). Porta's index `pi` is the percentage of the points off the
    diagonal that are accelerations. The other columns split the short-term (1), long-term (2) and
    total variance between decelerations (d) and accelerations (a): as shares `c`, and as standard
    deviations in the samples' units (Piskorski and Guzik, 2011). Intervals should be positive.

    Examples
    --------
    Three small rises to each large fall make a quarter of the points accelerations.

    >>> float(heart_rate_asymmetry([800, 810, 820, 830] * 10 + [800])[3])
    25.0
    """
    angles = heartbeats.slopes_off_diagonal(x.samples, delay)
    np.arctan(angles, out=angles)
    return heartbeats.asymmetries(x.samples, x.levels, angles, delay, x.ties)


@feature(
    real_only=True,
    min_length=3,
    columns=("pip", "ials", "pss", "pas"),
    constant=np.nan,
    skip=True,
    undefined="no two successive intervals that differ",
)
def heart_rate_fragmentation(x: Signal) -> Columns:
    """Heart-rate fragmentation: how often the intervals change direction (Costa and others, 2017).

    `pip` is the share of intervals that are inflection points, where the product of the differences
    before and after is not positive. A segment is a run of differences of one sign, and `ials` is
    the inverse of their mean length. `pss` is the share of the differences that are not in a
    segment of three or more, and `pas` the share in a run of four or more that alternate in sign.

    Examples
    --------
    Intervals that alternate are wholly fragmented, but for the two at the ends.

    >>> heart_rate_fragmentation([800, 820] * 10).tolist()
    [0.9, 1.0, 1.0, 1.0]
    """
    return heartbeats.fragmentations(x.samples, x.levels, x.ties)


@feature(
    real_only=True,
    min_length=3,
    columns=("0v", "1v", "2lv", "2uv"),
    cost=lambda length: 5e-9 * length,
    skip=frame_by_frame,
    undefined="no three successive intervals",
)
def symbolic_dynamics(
    x: Signal,
    *,
    classes: Annotated[int, Parameter(integer(2, 1000), "The number of symbols.")] = 4,
    spacing: Annotated[
        str,
        Parameter(
            choice("quantile", "range"),
            "Whether the classes hold equal shares of the samples, or of their range.",
        ),
    ] = "quantile",
) -> Columns:
    """Symbolic dynamics: the shares of words of three symbols, by how they vary.

    Each sample becomes the number of its class; one on an edge takes the upper class. A word has no
    variation (`0v`), one (`1v`), two like ones (`2lv`) or two unlike ones (`2uv`). Porta and others
    (2001) use six classes of the range, and Cysarz and others (2013) quantiles.

    Examples
    --------
    Intervals that alternate go up and down in every word.

    >>> symbolic_dynamics([800, 820] * 10, classes=2).tolist()
    [0.0, 0.0, 0.0, 1.0]
    """
    ordered = np.sort(x.samples[~np.isnan(x.samples)][None] if x.has_gaps else x.samples)
    shares = np.arange(1, classes) / classes
    if spacing == "range":
        low, high = ordered[:, :1], ordered[:, -1:]
    else:
        places, remainders = np.divmod(np.arange(1, classes) * (ordered.shape[1] - 1), classes)
        low, high = ordered[:, places], ordered[:, places + (remainders > 0)]
        shares = remainders / classes
    edges = low + (high - low) * shares - _rounding(x)[:, None]
    return heartbeats.word_shares(x.samples, np.ascontiguousarray(edges))
