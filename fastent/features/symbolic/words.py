"""What the entropies of symbols share: their limits, their ties, and the counting of words."""

from typing import Annotated

import numpy as np

from fastent.core.checks import integer
from fastent.core.parameters import Parameter
from fastent.core.signals import Signal, shared
from fastent.kernels.support.levels import PEAK, SCALE
from fastent.kernels.symbolic import words

# A frame is one task, so these keep it short enough for Ctrl-C.
LONGEST = 10_000_000
_MOST_SYMBOLS = 20_000_000
_NO_FRAMES = np.empty((0, 0))

WordSize = Annotated[int, Parameter(integer(2, 1000), "The number of samples in a template.")]
Classes = Annotated[int, Parameter(integer(2, 1000), "The number of amplitude classes.")]


def longest_for_words(m: int) -> int:
    return min(LONGEST, _MOST_SYMBOLS // m)


def slacks(x: Signal, share: float) -> np.ndarray:
    """A share of each frame's peak."""
    return share * x.levels[:, PEAK] / x.levels[:, SCALE]


@shared
def ordered(x: Signal) -> np.ndarray:
    """Each frame's samples in rising order, and then any that are missing."""
    return np.sort(x.samples)


@shared
def equal_classes(x: Signal, classes: int) -> np.ndarray:
    return words.equal_classes(x.samples, x.levels, classes)


def gapped_frames(x: Signal) -> np.ndarray:
    """The `gapped` of `kernels.symbolic.words`."""
    return x.samples if x.has_gaps else _NO_FRAMES


def summarize_words(
    x: Signal, symbols: np.ndarray, base: int, size: int = 1, delay: int = 1
) -> np.ndarray:
    """As the kernel of that name, for all the words of a symbol a sample."""
    count, word = x.length - (size - 1) * delay, (size, delay)
    return words.summarize_words(symbols, base, word, count, gapped_frames(x), word)


@shared
def count_present(x: Signal) -> np.ndarray | int:
    """How many samples of each frame are not missing."""
    return x.length - np.count_nonzero(np.isnan(x.samples), axis=1) if x.has_gaps else x.length


def ranked(x: Signal, ranks: np.ndarray | int) -> np.ndarray:
    """Each frame's sample of a rank, which is the same for all or given for each."""
    values = ordered(x)
    return values[:, ranks] if isinstance(ranks, int) else values[np.arange(len(values)), ranks]
