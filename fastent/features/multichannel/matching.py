"""Sample and fuzzy entropy of several channels.

Each composite template grows by one sample in each channel in turn, and all of those longer
templates are compared with each other (the "full" method of Ahmed and Mandic, 2011).
"""

import functools
import math
from collections.abc import Callable
from typing import Annotated

import numpy as np

from fastent.core.checks import number, positive
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.signals import Channels
from fastent.core.workers import Workers, spans
from fastent.features.dynamics.embedding import count_tasks, longest_frame
from fastent.features.gaps import frame_by_frame
from fastent.features.multichannel.composites import composites, standardized_peaks
from fastent.features.templates.fuzzy import Power
from fastent.features.templates.matching import template_length
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.levels import NOISE
from fastent.kernels.support.sorting import sort
from fastent.kernels.templates import boxes, distances, fuzzy, matches

_RADIUS_PER_CHANNEL = 0.2
# Among more templates than this, sorting is faster than trying every pair.
_UNSORTED_UP_TO = 600

#: Gives the log2 of the summed similarity of the pairs of (frames, size, templates). It is also
#: told which frames of the chunk those are.
LogSums = Callable[[np.ndarray, slice], np.ndarray]

_MATCHING = Rules(
    real_only=True,
    min_length=template_length,
    max_length=lambda m, channels: longest_frame(m * channels + 1) // channels,
    cost=lambda m, channels, length: 3e-11 * m * channels**3 * length * (length + 200),
    anchored=True,
    skip=frame_by_frame,
    undefined="no matching templates (raise r, or use longer frames)",
)


@functools.lru_cache(maxsize=8)
def _grown(channels: int, m: int) -> np.ndarray:
    """Which of the m + 1 samples of all channels make up the template that grows in each."""
    places = np.arange(channels * (m + 1)).reshape(channels, m + 1)
    short = places[:, :m].ravel()
    return np.column_stack([np.sort([*short, last]) for last in places[:, m]])


def _log_means(templates: np.ndarray, rows: slice, log_sums: LogSums) -> np.ndarray:
    """The log2 of the mean similarity of the short and of the long templates, (2, frames)."""
    frames, channels, size, count = templates.shape
    if count < 2:
        return np.full((2, frames), np.nan)
    short = templates[:, :, :-1].reshape(frames, -1, count)
    long = templates.reshape(frames, -1, count).take(_grown(channels, size - 1), axis=1)
    both = np.ascontiguousarray(short), long.reshape(frames, -1, channels * count)
    return np.array([log_sums(one, rows) - math.log2(math.comb(one.shape[2], 2)) for one in both])


def _entropy(x: Channels, offsets: int, m: int, delay: int, log_sums: LogSums) -> np.ndarray:
    templates = composites(x, m + 1, delay)
    with np.errstate(divide="ignore", invalid="ignore"):
        if any(one.has_gaps for one in x):
            wholes = (one[None, ..., ~np.isnan(one).any(axis=(0, 1))] for one in templates)
            means = np.hstack([_log_means(whole, slice(1), log_sums) for whole in wholes])
        else:
            means = _log_means(templates, slice(None), log_sums)
        short, long = np.logaddexp2.reduce(means.reshape(2, -1, offsets), axis=2)
        return (short - long) * LN2


def _count_pairs(templates: np.ndarray, tolerance: float, workers: Workers) -> int:
    """Those that match among one frame's (size, templates), by the boxes of sample entropy.

    To the kernels, the templates lie end to end, and each coordinate has its own ranks.
    """
    size, count = templates.shape
    reach = matches.new_reach(templates.size, 0)
    for k in reversed(range(size)):
        ordered, order = sort(templates[k])
        starts = order * size
        matches.fill_reach(reach, ordered, starts + k, ordered, tolerance, 0, count)
    ranks = np.empty((max(size - 1, 2), count), np.int32)
    boxes.gather_ranks(ranks, reach, starts, size - 1, 1, (0, count))
    counts = np.empty((2, templates.size), np.int32)
    workers.map(
        lambda span: boxes.count_boxes(counts, ranks, reach, starts[slice(*span)], size - 1, 1),
        spans(count, count_tasks(count**2 * size * 1e-11)),
    )
    return (int(counts[matches.LONG, ::size].sum(dtype=np.int64)) - count) // 2


def _sample(x: Channels, *, offsets: int, m: int, delay: int, r: float | None) -> np.ndarray:
    radii = (_RADIUS_PER_CHANNEL * len(x) if r is None else r) + NOISE * standardized_peaks(x)

    def log_matches(templates: np.ndarray, rows: slice) -> np.ndarray:
        if templates.shape[2] <= _UNSORTED_UP_TO:
            return np.log2(distances.count_close_pairs(templates, np.minimum(radii[rows], 1e300)))
        frames = zip(templates, radii[rows], strict=True)
        return np.log2([_count_pairs(frame, radius, x[0].workers) for frame, radius in frames])

    return _entropy(x, offsets, m, delay, log_matches)


def _log_similarity(templates: np.ndarray, shape: tuple[float, float], workers: Workers) -> float:
    """Of one frame's (size, templates). `shape` is the power and the steepness."""
    size, count = templates.shape
    centred = fuzzy.paired_templates(templates.ravel(), size - 1, count, False)
    parts = workers.map(
        lambda span: fuzzy.log_similarity(centred, centred, (*span, 0, span[1]), *shape, False)[1],
        spans(count, min(count_tasks(count**2 * (size + 4) * 1e-9), count // 2)),
    )
    return functools.reduce(np.logaddexp2, parts)


def _fuzzy(x: Channels, *, offsets: int, m: int, delay: int, power: float, r: float) -> np.ndarray:
    shape = power, min(1 / (r * LN2), 1e300)

    def log_similarities(templates: np.ndarray, rows: slice) -> np.ndarray:
        return np.array([_log_similarity(frame, shape, x[0].workers) for frame in templates])

    return _entropy(x, offsets, m, delay, log_similarities)


@feature(**_MATCHING | Rules(pool=_sample))
def multivariate_sample_entropy(
    x: Channels,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    r: Annotated[
        float,
        Parameter(
            number(0),
            "The tolerance, in each channel's standard deviations. By default it is 0.2 times the "
            "number of channels, as the paper scales it by their total variation.",
        ),
    ]
    | None = None,
) -> Scalar:
    """Multivariate sample entropy: sample entropy of all channels at once, in nats.

    It takes (..., channels, n), and is -ln(A / B) (Ahmed and Mandic, 2011). B is the share of the
    pairs that match among the first N - m * delay templates of m samples of every standardised
    channel. A is that share among the templates that grow by one sample in any one channel. It can
    be negative. No longer match gives +inf, and no match at all NaN.

    Examples
    --------
    In white noise, one more sample matches with a chance of erf(r / 2), which makes 0.65 at r = 1.

    >>> round(multivariate_sample_entropy(np.random.RandomState(0).randn(2, 3000), r=1), 1)
    0.7
    """
    return _sample(x, offsets=1, m=m, delay=delay, r=r)


@feature(**_MATCHING | Rules(pool=_fuzzy))
def multivariate_fuzzy_entropy(
    x: Channels,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    power: Power = 2,
    r: Annotated[float, Parameter(positive, "The width of the similarity.")] = 0.2,
) -> Scalar:
    """Multivariate fuzzy entropy: fuzzy entropy of all channels at once, in nats.

    It takes (..., channels, n), and is `multivariate_sample_entropy` with the similarity
    exp(-d**power / r) in place of a match (Ahmed and others, 2017). Each template of the
    standardised channels loses its own mean first, and d is the Chebyshev distance.

    Examples
    --------
    Two tones are more regular than two channels of noise.

    >>> tones, noise = np.sin([np.arange(500) / 9] * 2), np.random.RandomState(0).randn(2, 500)
    >>> multivariate_fuzzy_entropy(tones) < multivariate_fuzzy_entropy(noise) / 4
    True
    """
    return _fuzzy(x, offsets=1, m=m, delay=delay, power=power, r=r)
