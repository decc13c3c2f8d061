"""Dispersion and permutation entropy of several channels."""

import math
from typing import Annotated, Any

import numpy as np

from fastent.core.checks import flag
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.registry import FEATURES
from fastent.core.signals import Channels, Signal
from fastent.features.multichannel.composites import composites, standardized_peaks
from fastent.features.symbolic.words import Classes, WordSize, longest_for_words
from fastent.kernels.support.levels import COLUMNS, MEAN, MISSING, NOISE, PEAK

Joint = Annotated[
    bool,
    Parameter(
        flag,
        "Whether a pattern spans all channels. If not, each channel's own patterns are counted "
        "together, which suits many channels or short frames.",
    ),
]
Normalize = Annotated[bool, Parameter(flag, "Divide by the log of the number of patterns.")]

_PATTERNS = Rules(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 1,
    anchored=True,
    skip=True,
    undefined="no template that is whole in all channels",
)


def _as_one_signal(
    x: Channels, offsets: int, m: int, delay: int, joint: bool
) -> tuple[Signal, int, int]:
    """A frame for each run of `offsets`, and the size and delay that give it their templates."""
    templates = composites(x, m, delay)
    has_gaps = any(one.has_gaps for one in x)
    if has_gaps:  # a template must be whole in all channels
        templates = np.where(np.isnan(templates).any((1, 2), keepdims=True), np.nan, templates)
    runs = templates.reshape(-1, offsets, *templates.shape[1:])
    frames = runs.transpose((0, 2, 3, 1, 4) if joint else (0, 3, 2, 1, 4)).reshape(len(runs), -1)
    levels = np.ones((len(frames), COLUMNS))
    levels[:, MEAN] = 0.0
    levels[:, MISSING] = has_gaps
    levels[:, PEAK] = standardized_peaks(x)[::offsets]
    size = m * len(x) if joint else m
    whole = Signal(np.ascontiguousarray(frames), x[0].workers, ties=NOISE, levels=levels)
    return whole, size, whole.length // size


def _dispersion(
    x: Channels, *, offsets: int, m: int, delay: int, joint: bool, **rest: Any
) -> np.ndarray:
    whole, size, delay = _as_one_signal(x, offsets, m, delay, joint)
    return FEATURES["dispersion_entropy"].compute(whole, m=size, delay=delay, **rest)


def _permutation(
    x: Channels, *, offsets: int, m: int, delay: int, joint: bool, normalize: bool
) -> np.ndarray:
    whole, size, delay = _as_one_signal(x, offsets, m, delay, joint)
    compute = FEATURES["permutation_entropy"].compute
    return compute(whole, order=size, delay=delay, normalize=normalize)


def _comparisons(m: int, joint: bool, channels: int) -> int:
    return math.comb(m * channels, 2) if joint else channels * math.comb(m, 2)


@feature(
    **_PATTERNS
    | Rules(
        max_length=lambda m, classes, channels: longest_for_words(
            m * channels * (1 + classes // 50)
        ),
        cost=lambda m, classes, channels, length: 5e-10 * length * m * channels * (classes + 2),
        pool=_dispersion,
    )
)
def multivariate_dispersion_entropy(
    x: Channels,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    classes: Classes = 3,
    joint: Joint = True,
    normalize: Normalize = False,
) -> Scalar:
    """Multivariate dispersion entropy: dispersion entropy of all channels at once, in nats.

    It takes (..., channels, n). Each channel is cut into `classes` as for `dispersion_entropy`,
    and a pattern has m classes of every channel. That is mvDE II of Azami and others (2019), and
    ``joint=False`` is their mvDE I. The value cannot pass ln N, so the classes**(m * channels)
    patterns should be fewer than the samples.

    Examples
    --------
    Two independent channels hold twice as much as one. A copy adds nothing.

    >>> x, y = np.random.RandomState(0).randn(2, 20_000)
    >>> multivariate_dispersion_entropy(np.array([[x, y], [x, x]]), normalize=True).round(2)
    array([1. , 0.5])
    """
    return _dispersion(
        x, offsets=1, m=m, delay=delay, joint=joint, classes=classes, normalize=normalize
    )


@feature(
    **_PATTERNS
    | Rules(
        max_length=lambda m, joint, channels: longest_for_words(
            max(m * channels, _comparisons(m, joint, channels) // 40)
        ),
        cost=lambda m, joint, channels, length: 1e-9 * length * _comparisons(m, joint, channels),
        pool=_permutation,
    )
)
def multivariate_permutation_entropy(
    x: Channels,
    *,
    m: WordSize = 2,
    delay: Delay = 1,
    joint: Joint = True,
    normalize: Normalize = False,
) -> Scalar:
    """Multivariate permutation entropy: permutation entropy of all channels at once, in bits.

    It takes (..., channels, n). A pattern is the order of m samples of every standardised channel,
    all ranked together, as in EntropyHub (Flood and Grimm, 2021). The value cannot pass log2 N, so
    the (m * channels)! patterns should be fewer than the samples. ``joint=False`` gives the pooled
    form of Morabito and others (2012). Of two equal samples, that of the earlier channel, or else
    the earlier one, ranks lower.

    Examples
    --------
    In two channels of white noise, all 24 orders of four samples are alike, and log2 24 is 4.6.

    >>> round(multivariate_permutation_entropy(np.random.RandomState(0).randn(2, 9000)), 1)
    4.6
    """
    return _permutation(x, offsets=1, m=m, delay=delay, joint=joint, normalize=normalize)
