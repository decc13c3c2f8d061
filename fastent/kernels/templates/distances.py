"""Kernels of the entropies that compare templates by more than one tolerance on their distance."""

import math

import numpy as np

from fastent.kernels.dynamics.blocks import CHEBYSHEV, HIGH, LOW, TILE, bound_tiles, measure_tile
from fastent.kernels.support.bits import low_bits, popcount
from fastent.kernels.support.compile import kernel
from fastent.kernels.support.lanes import (
    WIDTH,
    at_most,
    fma,
    largest,
    load,
    load_each,
    new_floats,
    splat,
)


@kernel()
def extreme_distances(points: np.ndarray, corners: np.ndarray, part: int, parts: int) -> np.ndarray:
    """The least and greatest Chebyshev distance of each frame's templates, in one of `parts`.

    The boxes give the greatest. Only tiles that may beat the least so far are measured.
    """
    out, blocks = np.empty((points.shape[0], 2), np.float64), points.shape[1]
    tile, bounds = new_floats(TILE), np.empty((2, corners.shape[3]), np.float64)
    for row in range(points.shape[0]):
        own, least, greatest = points[row], np.inf, 0.0
        for block in range(part, blocks, parts):
            bound_tiles(corners[row], block, corners[row], CHEBYSHEV, bounds)
            for other in range(block, blocks):
                greatest = max(greatest, bounds[HIGH, other])
                if bounds[LOW, other] < least:
                    measure_tile(own, block, own, other, CHEBYSHEV, int(other == block), tile)
                    lows = splat(least)
                    for cell in range(0, TILE, WIDTH):
                        lows = min(load(tile, cell), lows)
                    least = -largest(-lows)
        out[row, 0], out[row, 1] = least, greatest
    return out


@kernel()
def bin_distances(
    points: np.ndarray,
    corners: np.ndarray,
    origins: np.ndarray,
    widths: np.ndarray,
    bins: int,
    part: int,
    parts: int,
) -> np.ndarray:
    """A histogram of each frame's Chebyshev distances, in both orders, in one of `parts`.

    Its equal bins start at the frame's origin, and the last has no end.
    """
    out, blocks = np.empty((points.shape[0], bins), np.int64), points.shape[1]
    tile, bounds = new_floats(TILE), np.empty((2, corners.shape[3]), np.float64)
    # Neighbouring cells count in different columns, so that none waits for the one before it.
    places, counts = np.empty(TILE, np.uint32), np.empty((bins + 1, 4), np.int64)
    for row in range(points.shape[0]):
        own, origin, gain, top = points[row], origins[row], 1 / widths[row], bins - 1.0
        for k in range(bins + 1):
            counts[k, 0] = counts[k, 1] = counts[k, 2] = counts[k, 3] = 0
        for block in range(part, blocks, parts):
            bound_tiles(corners[row], block, corners[row], CHEBYSHEV, bounds)
            for other in range(block, blocks):
                first = np.floor((bounds[LOW, other] - origin) * gain)
                last = np.floor((bounds[HIGH, other] - origin) * gain)
                if block < other < blocks - 1 and first == last:
                    counts[int(min(first, top)), 0] += 2 * TILE
                    continue
                measure_tile(own, block, own, other, CHEBYSHEV, int(other == block), tile)
                for cell in range(TILE):
                    place = (tile[cell] - origin) * gain
                    places[cell] = np.int32(place if place < top else top + math.isnan(place))
                weight = 1 if other == block else 2
                for cell in range(0, TILE, 4):
                    for column in range(4):
                        counts[places[np.uint64(cell + column)], column] += weight
        for k in range(bins):
            out[row, k] = counts[k, 0] + counts[k, 1] + counts[k, 2] + counts[k, 3]
    return out


@kernel()
def count_range_matches(
    frames: np.ndarray, slacks: np.ndarray, m: int, delay: int, r: float, part: int, parts: int
) -> np.ndarray:
    """The pairs within range distance r at lengths m and m + 1, in one of `parts`.

    That distance is (high - low) / (high + low), of the absolute differences of two templates.
    Equal templates have none, and do not match.
    """
    out, count = np.empty((frames.shape[0], 2), np.int64), frames.shape[1] - m * delay
    x, last = np.empty(frames.shape[1] + WIDTH, np.float64), m * delay
    shrink = (1 - r) / (1 + r)
    for row in range(frames.shape[0]):
        for i in range(x.size):
            x[i] = frames[row, i] if i < frames.shape[1] else 0.0
        slack = slacks[row]
        short = long = 0
        for i in range(part, count, parts):
            first, second, final = x[i], x[i + delay], x[i + last]
            for j in range(0, i, WIDTH):
                a, b = abs(load(x, j) - first), abs(load(x, j + delay) - second)
                high, low, lag = max(a, b), min(a, b), 2 * delay
                while lag < last:
                    gap = abs(load(x, j + lag) - x[np.uint64(i + lag)])
                    high, low, lag = max(high, gap), min(low, gap), lag + delay
                near = at_most(fma(high, shrink, -slack), low) & at_most(slack, high)
                near = near if j + WIDTH <= i else low_bits(near, i - j)
                gap = abs(load(x, j + last) - final)
                short += popcount(near)
                long += popcount(near & at_most(fma(max(high, gap), shrink, -slack), min(low, gap)))
        out[row, 0], out[row, 1] = short, long
    return out


@kernel()
def directions(
    frames: np.ndarray, slacks: np.ndarray, m: int, delay: int
) -> tuple[np.ndarray, np.ndarray]:
    """Templates at unit length, all their first coordinates first, and how many have a length.

    The others, which are zero or hold NaN, are put far from each other, beyond 2.
    """
    rows, count = frames.shape[0], frames.shape[1] - (m - 1) * delay
    out, lengths = np.empty((rows, m * count), np.float64), np.empty(count, np.float64)
    directed = np.empty(rows, np.int64)
    for row in range(rows):
        slack, found = slacks[row], 0
        for k in range(m):
            for i in range(count):
                lengths[i] = (lengths[i] if k else 0.0) + frames[row, np.uint64(i + k * delay)] ** 2
        for i in range(count):
            lengths[i] = math.sqrt(lengths[i])
            found += lengths[i] > slack
        for k in range(m):
            for i in range(count):
                share = frames[row, np.uint64(i + k * delay)] / lengths[i]
                out[row, np.uint64(i + k * count)] = share if lengths[i] > slack else 4.0 * (i + 1)
        directed[row] = found
    return out, directed


@kernel()
def count_on_circle(angles: np.ndarray, sizes: np.ndarray, arcs: np.ndarray) -> np.ndarray:
    """The pairs within each row's arc, among its first `sizes` angles, which rise from -π to π."""
    out = np.empty(sizes.size, np.float64)
    for row in range(out.size):
        x, size, arc = angles[row], sizes[row], arcs[row]
        # Each angle has two runs of the earlier ones in reach: the last, and across ±π the first.
        near = across = pairs = 0
        for i in range(size):
            while x[i] - x[np.uint64(near)] > arc:
                near += 1
            while across < near and x[i] - x[np.uint64(across)] >= 2 * math.pi - arc:
                across += 1
            pairs += i - near + across
        out[row] = pairs
    return out


@kernel()
def count_close_pairs(templates: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """The pairs among each frame's (size, templates) within its Chebyshev radius, by trying all."""
    frames, size, count = templates.shape
    out, padded = np.empty(frames, np.int64), (count // WIDTH + 5) * WIDTH
    points = new_floats(size * padded)
    for row in range(frames):
        for k in range(size):
            for i in range(padded):
                points[k * padded + i] = templates[row, k, i] if i < count else np.inf
        found, radius = 0, radii[row]
        for i in range(count):
            for j in range(i + 1, count, 4 * WIDTH):
                a = b = c = d = splat(0.0)
                at = 0
                while at < points.size:
                    own = load_each(points, at + i)
                    a = max(a, abs(load(points, at + j) - own))
                    b = max(b, abs(load(points, at + j + WIDTH) - own))
                    c = max(c, abs(load(points, at + j + 2 * WIDTH) - own))
                    d = max(d, abs(load(points, at + j + 3 * WIDTH) - own))
                    at += padded
                found += popcount(at_most(a, radius)) + popcount(at_most(b, radius))
                found += popcount(at_most(c, radius)) + popcount(at_most(d, radius))
        out[row] = found
    return out
