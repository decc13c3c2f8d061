"""Each template's nearest neighbour, and what becomes of the two.

A block's 32 templates search together, one in each lane, outward through the tree (see `blocks`).
Distances within rounding noise of each other count as equal: a copy of a template is no
neighbour, and of equally near ones the earliest is taken. So gain breaks no tie.
"""

import math

import numpy as np

from fastent.kernels.dynamics.blocks import (
    EUCLIDEAN,
    HIGH,
    LOW,
    TILE,
    bound_tiles,
    grow,
    measure_tile,
)
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2, log2
from fastent.kernels.support.lanes import (
    WIDTH,
    at_most,
    fma,
    largest,
    load,
    load_first,
    new_floats,
    splat,
    store,
)
from fastent.kernels.support.neighbours import BLOCK, if_less

# Rows of a block's search: the best key so far, the range that ties with it, and whose it is.
_BEST, _BELOW, _ABOVE, _START = range(0, 4 * BLOCK, BLOCK)
# Kennel's limits on a true neighbour: its next gap over its distance, and its new distance in
# standard deviations.
_MOST_GROWTH, _FARTHEST = 10.0, 2.0


@helper(inline=True)
def _may_improve(
    points: np.ndarray,
    block: int,
    corners: np.ndarray,
    other: int,
    metric: int,
    theiler: int,
    held: np.ndarray,
) -> bool:
    """Whether box `other` is nearer to any template than its best, or as near and earlier."""
    m = points.shape[1] - 1
    for part in range(0, BLOCK, WIDTH):
        least = splat(0.0)
        for k in range(m):
            values = load(points, (block * (m + 1) + k) * BLOCK + part)
            gap = max(corners[LOW, k, other] - values, values - corners[HIGH, k, other])
            least = grow(least, max(0.0, gap), metric)
        starts = load(points, (block * (m + 1) + m) * BLOCK + part)
        apart = max(starts - corners[LOW, m, other], corners[HIGH, m, other] - starts)
        nearer = at_most(least, load(held, _BELOW + part))
        as_near = at_most(least, load(held, _ABOVE + part))
        earlier = at_most(corners[LOW, m, other], load(held, _START + part))
        if (nearer | as_near & earlier) & at_most(theiler, apart):
            return True
    return False


@helper()
def _take_nearest(
    tile: np.ndarray, starts: np.ndarray, metric: int, noise: float, held: np.ndarray
) -> float:
    """Update a block's search with a tile. Returns the largest key that can still matter."""
    copy = noise * noise if metric == EUCLIDEAN else noise
    worst = 0.0
    for part in range(0, BLOCK, WIDTH):
        first = second = third = fourth = splat(np.inf)
        for at in range(part, TILE, 4 * BLOCK):
            a, b = load(tile, at), load(tile, at + BLOCK)
            c, d = load(tile, at + 2 * BLOCK), load(tile, at + 3 * BLOCK)
            first = min(if_less(copy, a, a, np.inf), first)
            second = min(if_less(copy, b, b, np.inf), second)
            third = min(if_less(copy, c, c, np.inf), third)
            fourth = min(if_less(copy, d, d, np.inf), fourth)
        nearest, above = min(min(first, second), min(third, fourth)), load(held, _ABOVE + part)
        if at_most(nearest, above):  # most tiles hold nothing new
            before = load(held, _BEST + part)
            store(held, _BEST + part, min(nearest, before))
            for slot in range(part, part + WIDTH):
                key = held[_BEST + slot]
                slack = 2 * noise * math.sqrt(key) if metric == EUCLIDEAN else noise
                held[_BELOW + slot] = key - min(slack, 1e300)
                held[_ABOVE + slot] = key + slack
            above = load(held, _ABOVE + part)
            start = if_less(above, before, np.inf, load(held, _START + part))
            for slot in range(BLOCK):
                keys = load(tile, slot * BLOCK + part)
                tied = if_less(keys, above, if_less(copy, keys, starts[slot], np.inf), np.inf)
                start = min(tied, start)
            store(held, _START + part, start)
        worst = max(worst, largest(above))
    return worst


@kernel()
def find_nearest(
    points: np.ndarray,
    corners: np.ndarray,
    noises: np.ndarray,
    theilers: np.ndarray,
    metric: int,
    part: int,
    parts: int,
    nearest: np.ndarray,
) -> None:
    """Fill this part of `nearest`, (frames, templates), with each one's neighbour, or else -1."""
    blocks, m = points.shape[1], points.shape[2] - 1
    tile, bounds = new_floats(TILE), np.empty((2, corners.shape[3]), np.float64)
    held = new_floats(_START + BLOCK)
    steps = 1
    while steps < blocks:
        steps *= 2
    for row in range(points.shape[0]):
        ours, boxes, noise = points[row], corners[row], noises[row]
        copy = noise * noise if metric == EUCLIDEAN else noise
        for block in range(part, blocks, parts):
            bound_tiles(boxes, block, boxes, metric, bounds)
            size = min(BLOCK, nearest.shape[1] - block * BLOCK)
            for at in range(held.size):
                held[at] = np.inf if at % BLOCK < size else 0.0
            worst = np.inf
            for step in range(steps):
                other = block ^ step
                if other >= blocks or bounds[LOW, other] > worst or bounds[HIGH, other] <= copy:
                    continue
                if _may_improve(ours, block, boxes, other, metric, theilers[row], held):
                    measure_tile(ours, block, ours, other, metric, theilers[row], tile)
                    worst = _take_nearest(tile, ours[other, m], metric, noise, held)
            for slot in range(size):
                start = held[_START + slot]
                nearest[row, int(ours[block, m, slot])] = start if start < np.inf else -1


@kernel()
def mean_log_distances(
    frames: np.ndarray,
    nearest: np.ndarray,
    noises: np.ndarray,
    m: int,
    delay: int,
    first: int,
    stop: int,
) -> np.ndarray:
    """The mean natural log of the distance between neighbours `first` to `stop` samples later.

    Pairs that coincide are left out.
    """
    (rows, length), means = frames.shape, np.empty(WIDTH, np.float64)
    out = np.empty((rows, stop - first), np.float64)
    for row in range(rows):
        for step in range(first, stop, WIDTH):
            sums = counts = splat(0.0)
            for i in range(nearest.shape[1]):
                j = nearest[row, i] if nearest[row, i] >= 0 else i
                squares = splat(0.0)
                for k in range(m):
                    at = row * length + step + k * delay
                    gaps = load_first(frames, at + i, stop - step) - load_first(
                        frames, at + j, stop - step
                    )
                    squares = fma(gaps, gaps, squares)
                weights = if_less(noises[row] ** 2, squares, 1.0, 0.0)
                sums = fma(weights, log2(squares), sums)
                counts += weights
            store(means, 0, sums / counts * (LN2 / 2))
            for lane in range(min(WIDTH, stop - step)):
                out[row, step - first + lane] = means[lane]
    return out


@kernel()
def judge_neighbours(
    frames: np.ndarray,
    nearest: np.ndarray,
    noises: np.ndarray,
    sds: np.ndarray,
    m: int,
    delay: int,
    metric: int,
) -> np.ndarray:
    """What one more sample does to the neighbours in each frame.

    For Euclidean ones that is Kennel's share of false neighbours, and for Chebyshev ones Cao's
    mean ratio of the new distance to the old.
    """
    out = np.empty(frames.shape[0], np.float64)
    for row in range(out.size):
        x, noise, score, count = frames[row], noises[row], 0.0, 0
        for i in range(nearest.shape[1]):
            j = nearest[row, i]
            if j < 0:
                continue
            key = 0.0
            for k in range(m):
                key = grow(key, x[np.uint64(i + k * delay)] - x[np.uint64(j + k * delay)], metric)
            gap = abs(x[np.uint64(i + m * delay)] - x[np.uint64(j + m * delay)])
            if metric == EUCLIDEAN:
                grew = gap > _MOST_GROWTH * math.sqrt(key) + noise
                score += grew | (key + gap * gap > (_FARTHEST * sds[row] + noise) ** 2)
            else:
                score += max(key, gap) / key
            count += 1
        out[row] = score / count
    return out
