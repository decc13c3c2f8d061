"""FFTs of the rows of 2-D arrays, unscaled, for use inside kernels.

Several rows in one call are much faster than one row at a time. The entropy of a plane does not
depend on the order of its cells, so `scrambled` saves the work of putting them in order.
"""

import functools

import numpy as np
import rocket_fft

from fastent.kernels.support import butterflies
from fastent.kernels.support.butterflies import LANES, LEAF
from fastent.kernels.support.compile import helper
from fastent.kernels.support.lanes import WIDTH, load, new_floats, store

_LONGEST_SCRAMBLED = 2**20  # beyond this, the table of twiddles would pass 64 MB
_LONGEST_IN_FOURS = 2**17
_POINTS_AT_ONCE = 8192
_FIRST_HALVES, _FIRST_THIRDS, _FIRST_QUARTERS = (butterflies.split(n, True) for n in (2, 3, 4))
_HALVES, _QUARTERS = (butterflies.split(n, False) for n in (2, 4))
_ONLY_LEAF, _LEAF = butterflies.leaf(True), butterflies.leaf(False)
# The powers of four, of which LEAF is one.
_QUARTERED = 0x5555_5555_5555_5555


@helper()
def _along_rows() -> np.ndarray:
    axes = np.empty(1, np.int64)
    axes[0] = 1
    return axes


@helper()
def forward(rows: np.ndarray, out: np.ndarray) -> None:
    """Complex to complex; `out` may be `rows`."""
    rocket_fft.c2c(rows, out, _along_rows(), True, 1.0, 1)


@helper()
def backward(rows: np.ndarray, out: np.ndarray) -> None:
    """Complex to complex, without the 1/N; `out` may be `rows`."""
    rocket_fft.c2c(rows, out, _along_rows(), False, 1.0, 1)


@helper()
def forward_real(rows: np.ndarray, out: np.ndarray) -> None:
    """N real samples to N // 2 + 1 bins."""
    rocket_fft.r2c(rows, out, _along_rows(), True, 1.0, 1)


@helper()
def backward_real(rows: np.ndarray, out: np.ndarray) -> None:
    """N // 2 + 1 bins to N real samples, without the 1/N."""
    rocket_fft.c2r(rows, out, _along_rows(), False, 1.0, 1)


def _radix(size: int) -> int:
    return LANES if size == LEAF else 3 if size % 3 == 0 else 4 if size & _QUARTERED else 2


@functools.cache
def _twiddles(longest: int) -> np.ndarray:
    spare = np.zeros(8 * longest + LANES)
    table = spare[-spare.ctypes.data // 8 % LANES :][: 8 * longest]
    sizes = (factor * LEAF << shift for factor in (1, 3) for shift in range(longest.bit_length()))
    for size in (size for size in sizes if size <= longest):
        radix = _radix(size)
        turns = np.arange(size // radix).reshape(-1, 1, LANES) * np.arange(1, radix)[:, None] / size
        parts = np.stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)], axis=2)
        table[6 * size : 6 * size + parts.size] = parts.ravel()
    return table.view(np.complex128)


def twiddles(longest: int) -> np.ndarray:
    """What `scrambled` needs for rows of up to so many points. A size's start at 3 * size."""
    return _twiddles(min(1 << (max(longest, 2048) - 1).bit_length(), _LONGEST_SCRAMBLED))


@helper(inline=True)
def _is_scrambled(size: int) -> bool:
    lowest = size & -size
    return lowest >= LEAF and size <= _LONGEST_SCRAMBLED and (size == lowest or size == 3 * lowest)


@helper(inline=True)
def rows_at_once(size: int) -> int:
    """How many rows `scrambled` best takes in a call."""
    if _is_scrambled(size):
        return max(1, 1024 // size)
    return 1 if size > _LONGEST_IN_FOURS else max(4, _POINTS_AT_ONCE // size // 4 * 4)


def most_points_at_once(longest: int) -> int:
    """The most that `rows_at_once` make, of any size up to `longest`."""
    return max(_POINTS_AT_ONCE, longest, 4 * min(longest, _LONGEST_IN_FOURS))


@helper()
def new_points(count: int) -> np.ndarray:
    """An empty complex array that starts on a cache line, where `scrambled` is faster."""
    return new_floats(2 * count).view(np.complex128)


@helper()
def scrambled(rows: np.ndarray, twiddles: np.ndarray) -> None:
    """As `backward`, in place, but a row may come out in another order: see `unscramble`.

    That is about three times as fast, at sizes of 1 or 3 times a power of two from 64.
    """
    size = rows.shape[1]
    if not _is_scrambled(size):
        backward(rows, rows)
        return
    for first in range(0, rows.size, size):
        if size == LEAF:
            _ONLY_LEAF(rows, first, twiddles)
            continue
        if size & (size - 1):
            _FIRST_THIRDS(rows, first, size, twiddles)
            widest = size // 3
        elif size & _QUARTERED:
            _FIRST_QUARTERS(rows, first, size, twiddles)
            widest = size >> 2
        else:
            _FIRST_HALVES(rows, first, size, twiddles)
            widest = size >> 1
        for start in range(0, size, LEAF):  # depth first, so that short FFTs stay in cache
            part = widest
            if not part & _QUARTERED:
                if not start & (part - 1):
                    _HALVES(rows, first + start, part, twiddles)
                part >>= 1
            while part > LEAF:
                if not start & (part - 1):
                    _QUARTERS(rows, first + start, part, twiddles)
                part >>= 2
            _LEAF(rows, first + start, twiddles)


@helper()
def unscramble(values: np.ndarray, size: int, out: np.ndarray) -> None:
    """Put `size` values that are in the order of a `scrambled` row into `out`, in order."""
    if not _is_scrambled(size):
        for t in range(size):
            out[t] = values[t]
        return
    # A leaf holds every so many values. These are where the leaves start, by their first value.
    starts = np.empty(size // LEAF, np.uint32)
    starts[0] = 0
    known, part = 1, size
    while part > LEAF:
        radix = 3 if part & (part - 1) else 4 if part & _QUARTERED else 2
        part //= radix
        for leaf in range(known, known * radix):
            starts[np.uint64(leaf)] = starts[np.uint64(leaf - known)] + part
        known *= radix
    for k in range(0, LEAF, 4):  # four at a time, to use whole cache lines
        for leaf in range(known):
            for j in range(k, k + 4):
                out[np.uint64(leaf + j * known)] = values[np.uint64(starts[leaf] + j)]


@helper()
def fold(values: np.ndarray, size: int, parts: int) -> int:
    """Add up `size` values in the order of a `scrambled` row into a few equal runs, in order, from
    which so many equal `parts` can be summed. Returns how many start `values` then, or else 0."""
    if not _is_scrambled(size) or LEAF % parts:
        return 0
    for start in range(LEAF, size, LEAF):
        for k in range(0, LEAF, WIDTH):
            store(values, k, load(values, k) + load(values, start + k))
    return LEAF
