"""Mixed moments and cumulants of complex frames.

Entry [a, b] of a table is of a copies of the signal and b of its conjugate.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.lanes import (
    WIDTH,
    fma,
    load,
    load_complex,
    new_floats,
    splat,
    store,
    total,
)

HIGHEST = 8
_BINOMIAL = np.array([[math.comb(n, k) for k in range(HIGHEST + 1)] for n in range(HIGHEST + 1)])


@helper(inline=True)
def _add_powers(z: np.ndarray, start: int, stop: int, highest: int, sums: np.ndarray) -> None:
    """Add z**turns * abs(z)**(2 * b) to `sums`, for each number of turns and then each b."""
    for t in range(start, stop, WIDTH):
        x, y = load_complex(z, t)
        squared, real, imag, at = fma(x, x, y * y), splat(1.0), splat(0.0), 0
        for turns in range(highest + 1):
            weight = splat(1.0)
            for _ in range((highest - turns) // 2 + 1):
                store(sums, at, fma(real, weight, load(sums, at)))
                store(sums, at + WIDTH, fma(imag, weight, load(sums, at + WIDTH)))
                weight *= squared
                at += 2 * WIDTH
            real, imag = real * x - imag * y, fma(real, y, imag * x)


@kernel()
def moments(frames: np.ndarray, highest: int) -> np.ndarray:
    """At unit power, up to an order of 4 or HIGHEST. Higher entries are not set."""
    out = np.empty((frames.shape[0], highest + 1, highest + 1), np.complex128)
    size, whole = frames.shape[1], frames.shape[1] // WIDTH * WIDTH
    sums, rest = new_floats((highest // 2 + 1) ** 2 * 2 * WIDTH), np.zeros(WIDTH, np.complex128)
    scales = np.empty(highest + 1, np.float64)
    for row in range(frames.shape[0]):
        for at in range(0, sums.size, WIDTH):
            store(sums, at, 0.0)
        if highest == 4:  # with the order spelled out, the loops unroll
            _add_powers(frames, row * size, row * size + whole, 4, sums)
        else:
            _add_powers(frames, row * size, row * size + whole, HIGHEST, sums)
        for t in range(size - whole):
            rest[t] = frames[row, whole + t]
        _add_powers(rest, 0, size - whole, highest, sums)

        scales[0], gain = 1 / size, math.sqrt(size / total(load(sums, 2 * WIDTH)))
        for order in range(highest):
            scales[order + 1] = scales[order] * gain
        at = 0
        for turns in range(highest + 1):
            for b in range((highest - turns) // 2 + 1):
                real = total(load(sums, at)) * scales[turns + 2 * b]
                imag = total(load(sums, at + WIDTH)) * scales[turns + 2 * b]
                out[row, b, b + turns] = complex(real, -imag)
                out[row, b + turns, b] = complex(real, imag)
                at += 2 * WIDTH
        out[row, 0, 0] = 1.0
    return out


@kernel()
def cumulants(tables: np.ndarray) -> np.ndarray:
    """A moment is the sum, over the groups that its first factor can join, of the group's
    cumulant times the moment of the rest."""
    out = np.empty(tables.shape, np.complex128)
    for row in range(tables.shape[0]):
        for order in range(1, tables.shape[1]):
            for b in range(order // 2 + 1):
                a, value = order - b, tables[row, order - b, b]
                for i in range(1, a + 1):
                    for j in range(b + (i < a)):
                        ways = _BINOMIAL[a - 1, i - 1] * _BINOMIAL[b, j]
                        value -= ways * out[row, i, j] * tables[row, a - i, b - j]
                out[row, b, a], out[row, a, b] = value.conjugate(), value
    return out
