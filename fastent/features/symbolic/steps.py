"""Entropies of how a signal steps and turns."""

import math
from typing import Annotated

import numpy as np

from fastent.core.checks import flag, integer
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Parameter
from fastent.core.signals import Signal
from fastent.features.symbolic.patterns import pool_patterns
from fastent.features.symbolic.words import (
    LONGEST,
    WordSize,
    gapped_frames,
    longest_for_words,
    slacks,
)
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.entropies import shannon_rows
from fastent.kernels.symbolic import turns, words


@feature(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 2,
    max_length=longest_for_words,
    cost=lambda m, length: 2e-9 * length * m,
    constant=0.0,
    anchored=True,
    skip=True,
    undefined="no whole template",
)
def increment_entropy(
    x: Signal,
    *,
    m: Annotated[int, Parameter(integer(2, 1000), "The number of steps in a word.")] = 2,
    delay: Annotated[int, Parameter(integer(1), "How many samples apart a word's steps are.")] = 1,
    resolution: Annotated[int, Parameter(integer(1, 1000), "The largest size of a step.")] = 4,
    normalize: Annotated[bool, Parameter(flag, "Divide by m - 1.")] = False,
) -> Scalar:
    """Increment entropy: how varied the signs and sizes of successive steps are, in bits.

    A step v becomes sign(v) * min(R, floor(abs(v) * R / s)), where R is the `resolution` and s is
    the standard deviation (ddof 1) of the m steps of its word (Liu and others, 2016). A word of
    equal steps is all zeros, so a constant frame gives 0.

    Examples
    --------
    A zigzag has two words, up-down and down-up, which makes one bit.

    >>> increment_entropy([0, 1, 0, 1, 0, 1])
    1.0
    """
    symbols = words.grade_steps(x.standardized, x.levels, m, delay, resolution)
    base, count = 2 * resolution + 1, symbols.shape[1] // m
    gapped, template = gapped_frames(x), (m + 1, 1)
    if x.has_gaps and delay > 1:  # the samples of a word are not evenly spaced, but its steps are
        gapped, template = np.diff(x.standardized), (m, delay)
    summary = words.summarize_words(symbols, base, (m, count), count, gapped, template)
    return summary[:, words.BITS] / (m - 1 if normalize else 1)


@feature(
    real_only=True,
    min_length=6,
    max_length=LONGEST,
    cost=lambda length: 3e-9 * length,
    anchored=True,
    undefined="fewer than two peaks or two troughs",
)
def attention_entropy(x: Signal) -> Scalar:
    """Attention entropy: how varied the intervals between peaks and troughs are, in bits.

    It is the mean of the Shannon entropies of four kinds of interval: peak to peak, trough to
    trough, peak to trough and trough to peak (Yang and others, 2020). A flat peak lies at its
    middle. A frame with fewer than two peaks or two troughs gives NaN.

    Examples
    --------
    Peaks that come evenly give 0, whatever their heights.

    >>> attention_entropy([0, 5, 1, 9, 2, 3, 0, 7, 4])
    0.0
    """
    return turns.attention_entropies(x.samples, slacks(x, x.ties))


@feature(
    real_only=True,
    min_length=lambda delay: 2 * delay + 1,
    max_length=LONGEST,
    cost=lambda length: 3e-9 * length,
    anchored=True,
    pool=pool_patterns("phase_entropy"),
    skip=True,
    undefined="no point with an angle",
)
def phase_entropy(
    x: Signal,
    *,
    sectors: Annotated[int, Parameter(integer(2, 1000), "The number of equal sectors.")] = 4,
    delay: Delay = 1,
    normalize: Annotated[bool, Parameter(flag, "Divide by ln(sectors).")] = True,
) -> Scalar:
    """Phase entropy: how the second-order difference plot spreads round its origin, in nats.

    The plot has each step against the one before it. Each sector weighs as the sum of its points'
    angles, from 0 up to 2π (Rohila and Sharma, 2019). A point on an edge takes the later sector.
    A constant frame gives NaN.

    Examples
    --------
    A zigzag's points lie at 3π / 4 and 7π / 4, so two sectors share the weight as 3 to 7.

    >>> round(phase_entropy([0, 1, 0, 1, 0, 1], normalize=False), 4)
    0.6109
    """
    bits = shannon_rows(turns.sector_angles(x.samples, x.levels, delay, sectors))
    return np.minimum(bits / math.log2(sectors), 1.0) if normalize else bits * LN2


@feature(
    real_only=True,
    min_length=lambda m, delay: (m - 1) * delay + 2,
    max_length=lambda m: longest_for_words(m // 4 + 1),
    cost=lambda m, length: 5e-10 * length * (m + 4),
    anchored=True,
    skip=True,
    undefined="no two templates in a row that are off the mean",
)
def diversity_entropy(
    x: Signal,
    *,
    m: WordSize = 2,
    delay: Delay = 1,
    bins: Annotated[
        int, Parameter(integer(2, 1000), "The number of equal parts of the range from -1 to 1.")
    ] = 5,
    normalize: Annotated[bool, Parameter(flag, "Divide by ln(bins).")] = True,
) -> Scalar:
    """Diversity entropy: how varied the cosines between each template and the next are, in nats.

    Templates are vectors from the frame's mean, and their cosine similarities are counted in
    `bins` (Wang and others, 2021). A template at the mean has no direction and is left out, so a
    constant frame gives NaN.

    Examples
    --------
    A slow tone's templates hardly turn, and those of noise turn every way.

    >>> tone, noise = np.sin(np.arange(5000) / 200), np.random.RandomState(0).randn(5000)
    >>> diversity_entropy([tone, noise]).round(1)
    array([0., 1.])
    """
    bits = shannon_rows(turns.count_cosines(x.samples, x.levels, m, delay, bins))
    return np.minimum(bits / math.log2(bins), 1.0) if normalize else bits * LN2
