"""Entropies of a signal whose range is cut into classes."""

import math
from typing import Annotated

import numpy as np

from fastent.core.checks import flag, integer
from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Embedding, Parameter
from fastent.core.signals import Signal
from fastent.features.symbolic.patterns import pool_patterns
from fastent.features.symbolic.words import (
    LONGEST,
    Classes,
    WordSize,
    count_present,
    equal_classes,
    gapped_frames,
    longest_for_words,
    ordered,
    ranked,
    slacks,
    summarize_words,
)
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.levels import NOISE
from fastent.kernels.symbolic import words
from fastent.kernels.symbolic.words import BITS, SINGLES

_CLASSES = Rules(
    real_only=True,
    max_length=LONGEST,
    cost=lambda length: 3e-9 * length,
    constant=0.0,
    anchored=True,
    skip=True,
    undefined="no whole template",
)


@feature(**_CLASSES)
def histogram_entropy(
    x: Signal,
    *,
    bins: Annotated[
        int,
        Parameter(
            integer(2, 1_000_000),
            "The number of equal parts of the frame's range. By default, each value is a bin.",
        ),
    ]
    | None = None,
    normalize: Annotated[
        bool, Parameter(flag, "Divide by log2(bins), or by log2(N) without `bins`.")
    ] = False,
) -> Scalar:
    """Shannon entropy: how evenly the samples fill a histogram, whatever their order, in bits.

    Without `bins` it counts the distinct values (Shannon, 1948), which suits symbols and quantised
    data such as beat intervals. Give `bins` for any other signal: if no two samples are equal, the
    result is just log2(N). A sample on an edge takes the upper bin. A constant frame gives 0.

    Examples
    --------
    Shares of a half, a quarter and a quarter make 1.5 bits, and a ramp fills 8 bins evenly.

    >>> histogram_entropy([800, 810, 800, 790])
    1.5
    >>> histogram_entropy(np.arange(64), bins=8)
    3.0
    """
    if bins is None:
        bits = words.distinct_entropies(ordered(x), slacks(x, NOISE))
    else:
        bits = summarize_words(x, equal_classes(x, bins), bins)[:, BITS]
    return (
        np.minimum(bits / np.log2(bins or np.maximum(count_present(x), 2)), 1.0)
        if normalize
        else bits
    )


@feature(
    **_CLASSES
    | Rules(
        min_length=lambda m, delay: (m - 1) * delay + 1,
        max_length=longest_for_words,
        cost=lambda m, length: 2e-9 * length * m,
    )
)
def conditional_entropy(
    x: Signal,
    *,
    m: WordSize = 2,
    delay: Delay = 1,
    classes: Classes = 6,
    normalize: Annotated[bool, Parameter(flag, "Divide by the entropy of the samples.")] = False,
) -> Scalar:
    """Corrected conditional entropy: what a sample adds to the m - 1 before it, in nats.

    The range is cut into equal `classes`. It is H(m) - H(m - 1) + s * H(1): the entropies of the
    words of m classes, of those words without their last class, and of the samples, where s is the
    share of words that occur only once (Porta and others, 1998). That term keeps too few words
    from passing for regularity. A constant frame gives 0.

    Examples
    --------
    Each throw of a die is news, ln 6 or 1.79 nats, but counting from 1 to 6 is none.

    >>> round(conditional_entropy(np.random.RandomState(0).randint(6, size=9000)), 2)
    1.79
    >>> round(conditional_entropy([1, 2, 3, 4, 5, 6] * 20), 9)
    0.0
    """
    symbols, count = equal_classes(x, classes), x.length - (m - 1) * delay
    whole = summarize_words(x, symbols, classes, m, delay)
    past = words.summarize_words(
        symbols, classes, (m - 1, delay), count, gapped_frames(x), (m, delay)
    )
    single = summarize_words(x, symbols, classes)[:, BITS]
    bits = np.maximum(whole[:, BITS] - past[:, BITS], 0.0) + whole[:, SINGLES] * single
    return bits / np.where(single > 0, single, 1.0) if normalize else bits * LN2


@feature(
    **_CLASSES
    | Rules(
        min_length=lambda delay: delay + 1,
        pool=pool_patterns("gridded_entropy"),
    )
)
def gridded_entropy(
    x: Signal,
    *,
    classes: Classes = 3,
    delay: Delay = 1,
    normalize: Annotated[bool, Parameter(flag, "Divide by ln(classes**2).")] = False,
) -> Scalar:
    """Gridded distribution entropy: how evenly the Poincaré plot fills a grid, in nats.

    The plot has each sample against the one `delay` later, and the grid cuts the frame's range
    into equal `classes` along both axes (Yan and others, 2019). A constant frame gives 0.

    Examples
    --------
    A cycle of three levels visits three of the nine cells.

    >>> round(gridded_entropy([0, 1, 2] * 10 + [0], normalize=True), 9)
    0.5
    """
    bits = summarize_words(x, equal_classes(x, classes), classes, 2, delay)[:, BITS]
    return bits / (2 * math.log2(classes)) if normalize else bits * LN2


@feature(
    **_CLASSES
    | Rules(
        min_length=lambda m, delay: (2 * m - 1) * delay + 1,
        max_length=lambda m, classes: longest_for_words(m + classes // 2 + 1),
        cost=lambda m, classes, length: 2e-9 * length * (m + classes),
        pool=pool_patterns("symbolic_entropy"),
    )
)
def symbolic_entropy(
    x: Signal,
    *,
    m: Embedding = 2,
    delay: Delay = 1,
    classes: Annotated[int, Parameter(integer(2, 100), "The number of amplitude classes.")] = 3,
    normalize: Annotated[bool, Parameter(flag, "Divide by ln(classes**(m + 1)).")] = True,
) -> Scalar:
    """Symbolic dynamic entropy: how varied the words of classes and their sequels are, in nats.

    The `classes` hold equal shares of the samples. With P(w) the share of each word of m classes,
    and P(c | w) that of each class c that opens the word after it, it is -Σ P(w) ln P(w) -
    Σ P(w) ln(P(w) P(c | w)) (Li and others, 2017). The second sum has a term for each transition
    that occurs, so the value passes 1 even when normalised. A constant frame gives 0.

    Examples
    --------
    White noise tends to classes + m / (m + 1), which is 3.67 for 3 classes and m = 2.

    >>> round(symbolic_entropy(np.random.RandomState(0).randn(20_000)), 2)
    3.67
    """
    symbols, slack = np.zeros(x.samples.shape), slacks(x, x.ties)
    for k in range(1, classes):
        edges = ranked(x, (k * count_present(x) - 1) // classes) - slack
        symbols += x.samples >= edges[:, None]
    nats = words.transition_entropies(symbols, classes, m, delay, gapped_frames(x))
    return nats / ((m + 1) * math.log(classes)) if normalize else nats


@feature(**_CLASSES | Rules(min_length=lambda segment: segment, undefined="no whole segment"))
def entropy_of_entropy(
    x: Signal,
    *,
    segment: Annotated[int, Parameter(integer(2), "The number of samples in a segment.")] = 10,
    classes: Classes = 10,
) -> Scalar:
    """Entropy of entropy: how much the entropy varies from one segment to the next, in nats.

    The frame's range is cut into equal `classes`, and each whole segment gets the Shannon entropy
    of its samples' classes. The result is the Shannon entropy of those values (Hsu and others,
    2017). A constant frame gives 0.

    Examples
    --------
    Half of the segments are flat and half are not, which makes ln 2.

    >>> round(entropy_of_entropy([0, 0, 0, 0, 0, 1, 0, 1] * 5, segment=4), 4)
    0.6931
    """
    entropies = words.segment_entropies(
        equal_classes(x, classes), classes, segment, gapped_frames(x)
    )
    entropies.sort()
    return words.distinct_entropies(entropies, np.full(len(entropies), NOISE)) * LN2
