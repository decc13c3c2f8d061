"""Lempel-Ziv complexity."""

import itertools
import math
from typing import Annotated, Any

import numpy as np

from fastent.core.checks import (
    choice,
    flag,
    integer,
    number,
)
from fastent.core.declaration import Scalar
from fastent.core.declare import feature
from fastent.core.parameters import Delay, Parameter
from fastent.core.signals import Signal
from fastent.features.symbolic.words import slacks
from fastent.kernels.support.levels import MEAN, NOISE, PEAK, SCALE
from fastent.kernels.symbolic import lempel_ziv


def _number_symbols(x: Any, given: dict[str, Any]) -> Any:
    """A string or an array of text as numbers."""
    if isinstance(x, str):
        given["symbols"] = True
        return np.fromiter(map(ord, x), np.int32)
    if not given.get("symbols"):
        return x
    if isinstance(x, list | tuple) and any(
        isinstance(item, list | tuple | np.ndarray) for item in x
    ):
        return [_number_symbols(item, given) for item in x]  # whose lengths may differ
    symbols = np.asarray(x)
    if symbols.dtype.kind == "O" and any(isinstance(one, str) for one in symbols.flat):
        is_text = np.vectorize(lambda one: isinstance(one, str))(symbols)  # else it is missing
        return np.where(is_text, np.unique(symbols.astype(str), return_inverse=True)[1], np.nan)
    return np.unique(symbols, return_inverse=True)[1] if symbols.dtype.kind in "SUT" else x


def _check_threshold(name: str, value: Any) -> str | float:
    return (choice("median", "mean") if isinstance(value, str) else number())(name, value)


def _above(x: Signal, threshold: Any) -> np.ndarray:
    if threshold == "median":
        middle = (x.length - 1) // 2
        medians = np.partition(x.samples, middle)[:, middle].copy()
        return lempel_ziv.split_at(x.samples, medians, slacks(x, x.ties))
    if threshold != "mean":
        return x.samples > threshold
    # The slack keeps a sample at the mean from crossing it at another gain.
    level = (x.levels[:, MEAN] + NOISE * x.levels[:, PEAK]) / x.levels[:, SCALE]
    return x.samples > level[:, None]


def _ordinal_patterns(x: Signal, order: int, delay: int) -> np.ndarray:
    """A number for each template, with a bit for each of its pairs that falls."""
    slack = slacks(x, x.ties)[:, None]
    count = x.length - (order - 1) * delay
    codes = np.zeros((len(x.samples), count), np.int32)
    columns = [x.samples[:, k * delay : k * delay + count] for k in range(order)]
    for earlier, later in itertools.combinations(columns, 2):
        codes = 2 * codes + (earlier - later > slack)
    return codes


def _fits(symbols: bool, threshold: Any, order: int | None, delay: int) -> None:
    if order is None and delay != 1:
        raise ValueError(f"delay={delay} needs an order of the ordinal patterns")
    if sum([symbols, threshold != "median", order is not None]) > 1:
        raise ValueError("lempel_ziv_complexity takes only one of symbols, threshold and order")


def _cost(symbols: bool, order: int | None, length: int) -> float:
    return length * (4e-8 if symbols or order else min(5e-9 + 1e-12 * length, 4e-8))


@feature(
    real_only=True,
    min_length=lambda order, delay: ((order or 1) - 1) * delay + 2,
    max_length=20_000_000,
    fits=_fits,
    cost=_cost,
    convert=_number_symbols,
    undefined=f"more than {lempel_ziv.MOST_SYMBOLS:,} distinct symbols",
)
def lempel_ziv_complexity(
    x: Signal,
    *,
    symbols: Annotated[
        bool, Parameter(flag, "Whether each distinct value is a symbol, as it is for a string.")
    ] = False,
    threshold: Annotated[
        Any,
        Parameter(
            _check_threshold, '"median", "mean", or a level in the signal\'s units.', "str | float"
        ),
    ] = "median",
    order: Annotated[
        int,
        Parameter(
            integer(2, 6),
            "If given, the symbols are the ordinal patterns of templates of so many samples, as in "
            "`permutation_entropy` (Bai and others, 2015).",
        ),
    ]
    | None = None,
    delay: Delay = 1,
    normalize: Annotated[
        bool,
        Parameter(
            flag, "Divide by N / log_b(N) for N symbols of b kinds, which makes noise about 1."
        ),
    ] = True,
) -> Scalar:
    """Lempel-Ziv complexity: the number of new phrases in the signal split at a threshold.

    Samples above the threshold are 1 and the others 0; if none is above the median, those at it are
    1 (Lempel and Ziv, 1976). A constant frame has two phrases.

    Examples
    --------
    The phrases are 1, 0, 01, 1110, 1100 and 0010.

    >>> lempel_ziv_complexity("1001111011000010", normalize=False)
    6.0
    """
    count = x.length
    kinds: Any = 2
    if order is not None:
        codes = _ordinal_patterns(x, order, delay)
        phrases = lempel_ziv.count_phrases(codes)
        count = codes.shape[1]
        kinds = math.factorial(order)
    elif symbols:
        codes, alphabets = lempel_ziv.number_values(x.samples, slacks(x, x.ties))
        kinds = np.maximum(alphabets, 2)
        phrases = lempel_ziv.count_phrases(codes)
        phrases[alphabets > lempel_ziv.MOST_SYMBOLS] = np.nan
    elif x.length <= lempel_ziv.MOST_BITS_COMPARED:
        phrases = lempel_ziv.count_bit_phrases(_above(x, threshold))
    else:
        phrases = lempel_ziv.count_phrases(_above(x, threshold).astype(np.int32))
    return phrases * (math.log(count) / np.log(kinds) / count) if normalize else phrases
