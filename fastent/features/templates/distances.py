"""Entropies of the distances and angles between all pairs of templates."""

import math
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.checks import choice, flag, integer, number
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter, Radius, Tolerance
from fastent.core.signals import Signal
from fastent.core.workers import Workers
from fastent.features.dynamics.embedding import (
    Blocks,
    arrange,
    count_pairs,
    count_tasks,
    count_templates,
    longest_frame,
    noise_of,
    scaled,
)
from fastent.features.gaps import by_templates, frame_by_frame, of_whole_templates
from fastent.features.symbolic.words import WordSize, count_present, ranked
from fastent.features.templates.matching import template_length
from fastent.kernels.support.entropies import shannon_rows
from fastent.kernels.support.levels import MEAN, SCALE, SD
from fastent.kernels.templates import distances

# With more bins than this, finding each distance's bin is faster than counting below each edge.
_MOST_RADII = 48

_PAIRS = Rules(
    real_only=True,
    min_length=lambda m, delay: template_length(m - 1, delay),
    max_length=longest_frame,
    cost=lambda m, length: 5e-8 * length * m + 3e-11 * length**2 * m,
    anchored=True,
    skip=frame_by_frame,
)
_GROWING = _PAIRS | Rules(min_length=template_length, max_length=lambda m: longest_frame(m + 1))


def _pairs_within(
    frames: np.ndarray, size: int, delay: int, radii: np.ndarray, workers: Workers
) -> np.ndarray:
    """How many pairs of each frame's templates lie within its Euclidean radius."""
    blocks = arrange(frames, size, delay)
    return count_pairs(blocks, blocks, radii.reshape(-1, 1), "euclidean", 1, workers)[:, 0] / 2


def _distance_histograms(x: Signal, blocks: Blocks, count: int, bins: int) -> np.ndarray:
    """Of the pairs of `count` templates, in both orders."""
    parts = count_tasks(len(x.samples) * count**2 * 2e-11 * (blocks[0].shape[2] + 15))

    def in_parts(kernel: Callable[..., np.ndarray], *arguments: Any) -> np.ndarray:
        return np.array(
            x.workers.map(lambda k: kernel(*blocks, *arguments, k, parts), range(parts))
        )

    extremes, noise = in_parts(distances.extreme_distances), noise_of(x)
    least, greatest = extremes[..., 0].min(axis=0), extremes[..., 1].max(axis=0)
    # Distances that differ only by rounding all go in the first bin.
    origins, widths = least - noise, np.maximum((greatest - least) / bins, 4 * noise)
    if bins > _MOST_RADII:
        return in_parts(distances.bin_distances, origins, widths, bins).sum(axis=0)
    edges = origins[:, None] + widths[:, None] * np.arange(1, bins)
    below = np.zeros((len(edges), bins + 1), np.int64)
    below[:, 1:-1] = count_pairs(blocks, blocks, edges, "chebyshev", 1, x.workers)
    below[:, -1] = count * (count - 1)
    return below[:, 1:] - below[:, :-1]


@feature(
    **_PAIRS
    | Rules(
        constant=0.0,
        skip=by_templates(lambda parameters: parameters["m"]),
        undefined="fewer than two whole templates",
    )
)
def distribution_entropy(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    bins: Annotated[
        int,
        Parameter(
            integer(2, 10_000),
            "The number of equal bins. By default it is 1 + log2 of the number of pairs, rounded "
            "up (Sturges). Fix it to compare frames of different lengths; the paper has 512.",
        ),
    ]
    | None = None,
    normalize: Annotated[bool, Parameter(flag, "Divide by log2(bins).")] = True,
) -> Scalar:
    """Distribution entropy: how varied the distances between all templates are, in bits.

    The Chebyshev distances are counted in `bins` from the least to the greatest (Li and others,
    2015). It needs no tolerance, and is defined for very short frames. A distance on an edge takes
    the upper bin. A constant frame gives 0.

    Examples
    --------
    Of the six pairs of these samples, three are 1 apart, two are 2 and one is 3.

    >>> round(distribution_entropy([0, 1, 2, 3], m=1, bins=3, normalize=False), 4)
    1.4591
    """
    blocks, count = arrange(scaled(x), m, delay), count_templates(x.length, m, delay)
    bins = bins or max(2, 1 + (math.comb(count, 2) - 1).bit_length())
    bits = shannon_rows(_distance_histograms(x, blocks, count, bins).astype(float))
    return bits / math.log2(bins) if normalize else bits


def _range_entropy(x: Signal, *, offsets: int, m: int, delay: int, r: float) -> np.ndarray:
    def count_matches(one: Signal, delay: int) -> np.ndarray:
        parts = count_tasks(len(one.samples) * (one.length - m * delay) ** 2 * 5e-11 * m)
        arguments = scaled(one), noise_of(one), m, delay, r
        found = one.workers.map(
            lambda part: distances.count_range_matches(*arguments, part, parts), range(parts)
        )
        return sum(found[1:], found[0])

    matches = of_whole_templates(x, m + 1, delay, count_matches, (0, 0))
    short, long = matches.reshape(-1, offsets, 2).sum(axis=1).T
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(short / long)


@feature(
    **_GROWING
    | Rules(
        constant=np.nan,
        pool=_range_entropy,
        undefined="no matching templates (raise r, or use longer frames)",
    )
)
def range_entropy(
    x: Signal,
    *,
    m: WordSize = 2,
    delay: Delay = 1,
    r: Annotated[float, Parameter(number(0, 1), "The tolerance of the range distance.")] = 0.2,
) -> Scalar:
    """Range entropy (RangeEn B): sample entropy with a distance that ignores amplitude, in nats.

    The distance is (max - min) / (max + min) of the absolute differences of two templates, so it
    lies between 0 and 1 (Omidvarnia and others, 2018). Equal templates have no such distance and
    do not match. No longer match gives +inf, and no match at all or a constant frame NaN.

    Examples
    --------
    Two templates of a straight line differ by the same amount throughout, so they always match.

    >>> range_entropy(np.arange(100))
    0.0
    """
    return _range_entropy(x, offsets=1, m=m, delay=delay, r=r)


def _medians(x: Signal) -> np.ndarray:
    """In the units of `scaled`."""
    present, scale = count_present(x), x.levels[:, SCALE]
    return (ranked(x, (present - 1) // 2) * scale + ranked(x, present // 2) * scale) / 2


@feature(**_PAIRS | Rules(constant=np.nan, undefined="fewer than two templates off the centre"))
def cosine_entropy(
    x: Signal,
    *,
    m: WordSize = 2,
    delay: Delay = 1,
    r: Annotated[float, Parameter(number(0, 1), "The tolerance, as a share of 180°.")] = 0.1,
    center: Annotated[
        str,
        Parameter(
            choice("mean", "median"), 'The level that templates point from: "mean" or "median".'
        ),
    ] = "mean",
) -> Scalar:
    """Cosine similarity entropy: how unsure it is whether two templates point alike, in bits.

    It is -B log2 B - (1 - B) log2(1 - B), where B is the share of the pairs of templates whose
    angle is at most r * π (Chanwimalueang and Mandic, 2017). A template at the `center` has no
    direction and is left out, so a constant frame gives NaN.

    Examples
    --------
    Templates of white noise point every way, so B is r, and 0.1 makes 0.47 bits.

    >>> round(cosine_entropy(np.random.RandomState(0).randn(3000)), 2)
    0.47
    """
    centres = x.levels[:, MEAN] if center == "mean" else _medians(x)
    noise, count = noise_of(x), count_templates(x.length, m, delay)
    units, directed = distances.directions(scaled(x) - centres[:, None], noise, m, delay)
    slacks = noise / x.levels[:, SD]
    if m == 2:  # directions lie on a circle, where one sort finds the pairs
        across, up = units[:, :count], units[:, count:]
        angles = np.arctan2(up, across)
        angles[across > 2] = np.inf
        angles.sort()
        pairs = distances.count_on_circle(angles, directed, r * math.pi + slacks)
    else:
        chords = 2 * math.sin(r * math.pi / 2) + slacks
        pairs = _pairs_within(units, m, count, chords, x.workers)
    return shannon_rows(np.column_stack([pairs, directed * (directed - 1) / 2 - pairs]))


@feature(
    **_GROWING
    | Rules(
        exclusive=("r", "tolerance"),
        constant=0.0,
        undefined="no close templates (raise r, or use longer frames)",
    )
)
def kolmogorov_entropy(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    r: Radius = 0.2,
    tolerance: Tolerance | None = None,
) -> Scalar:
    """Kolmogorov entropy (K2): how fast close templates part, in nats a sample.

    It is ln(C(m) / C(m + 1)) / delay, where C(k) is the share of the pairs of templates of k
    samples within a Euclidean distance of r * sd (Grassberger and Procaccia, 1983). For small r
    and large m it is a lower bound of the Kolmogorov-Sinai entropy. No close pair of longer
    templates gives +inf, none at all NaN, and a constant frame 0.

    Examples
    --------
    Each toss of a fair coin halves the share of equal templates, which makes ln 2.

    >>> round(kolmogorov_entropy(np.random.RandomState(0).randint(2, size=2000)), 2)
    0.69
    """
    with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
        short, long = (_correlation_sums(x, size, delay, r, tolerance) for size in (m, m + 1))
        return np.log(short / long) / delay


def _correlation_sums(
    x: Signal, size: int, delay: int, r: float, tolerance: ArrayLike | None
) -> np.ndarray:
    def measure(one: Signal, delay: int) -> np.ndarray:
        radii = r * one.levels[:, SD]
        if tolerance is not None:
            radii = one.per_frame(tolerance) * one.levels[:, SCALE]
        radii += noise_of(one)
        pairs = _pairs_within(scaled(one), size, delay, radii, one.workers)
        return pairs / math.comb(count_templates(one.length, size, delay), 2)

    return of_whole_templates(x, size, delay, measure, np.nan)
