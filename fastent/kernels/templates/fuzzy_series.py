"""The similarity sums of `fuzzy` in O(N log N), for templates of length 2 and 3 at power 1 or 2.

Minus its mean, a template of length 3 is (a, b, c) with a + b + c = 0. The distance between two is
|Δa| exactly when Δb and Δc share a sign. So the sum over pairs is three sums, one an *axis*, of a
function of one coordinate over the pairs that the other two coordinates order alike. A template of
length 2 is one number, and is one such axis with all pairs in order.

That function splits into a product of a term for each template: exactly at power 1, and as a
Fourier series at power 2. Sweeping the templates in one order, a binary tree over the other order
holds running sums of those terms. Pairs in one leaf of the tree are summed directly.

The series grows with the range of the coordinate, so that is cut into overlapping slabs: far
apart, templates add nothing. Ties are broken by index, reversed for c, which keeps a + b + c = 0.
"""

import math
from typing import TypeAlias

import numpy as np

from fastent.kernels.support.bits import WORD, mark_ranks, members_below
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import LN2, ROUNDER, cos_sin, exp2
from fastent.kernels.support.lanes import (
    WIDTH,
    fma,
    keep_first,
    load,
    new_floats,
    splat,
    store,
    total,
)
from fastent.kernels.support.sorting import sort
from fastent.kernels.templates.fuzzy import centred_templates
from fastent.kernels.templates.fuzzy_line import cutoff, log_if_accurate, series_of, series_weight

# A slab's width, in reaches, and the most reaches that the coordinates may span.
_SLAB, _MOST_REACHES = 4, 2**14
# With no more templates than this, `fuzzy` is always faster.
SHORTEST = 224
_LEAF_BITS = 4
_LEAF = 1 << _LEAF_BITS
# A steeper Gaussian has so small a sum that the series' rounding would show in it.
_STEEPEST = 1e6
# Columns of slabs.
START, STOP, SIGN = range(3)
#: With a row an axis: the coordinates in order, each template's rank, and each rank's template.
Axes: TypeAlias = tuple[np.ndarray, np.ndarray, np.ndarray]


@kernel()
def series_pays(length: int, count: int, power: float, steepness: float) -> bool:
    if power == 2:
        return 2 <= length <= 3 and count > 560 and steepness < _STEEPEST
    return 2 <= length <= 3 and power == 1 and count > SHORTEST


@kernel()
def snap_templates(templates: np.ndarray) -> None:
    """Round templates of length 3 to a grid on which a + b + c = 0 holds exactly; negate c."""
    if templates.shape[0] == 3:
        largest = 0.0
        for i in range(templates.shape[1]):
            largest = max(largest, abs(templates[0, i]), abs(templates[1, i]))
        rounder = ROUNDER * math.ldexp(1.0, math.frexp(largest)[1] - 50)
        for i in range(templates.shape[1]):
            for k in range(2):
                templates[k, i] = (templates[k, i] + rounder) - rounder
            templates[2, i] = templates[0, i] + templates[1, i]


@kernel()
def rank_axis(
    ordered: np.ndarray, order: np.ndarray, axis: int, span: tuple[int, int], axes: Axes
) -> None:
    """Fill row `axis` of `axes` for the `span` of what `sort` gave for that coordinate."""
    along, ranks, orders = axes
    count = ranks.shape[1]
    for position in range(span[0], span[1]):
        rank = np.uint64(count - 1 - position if axis == 2 else position)
        along[axis, rank] = -ordered[position] if axis == 2 else ordered[position]
        ranks[axis, order[position]], orders[axis, rank] = rank, order[position]


@helper()
def _leaf_sum(values: np.ndarray, places: np.ndarray, power: float, steepness: float) -> float:
    """Over the pairs in one leaf whose `places` rise with their position."""
    # A place that is not yet filled is too far away to count.
    seen = new_floats(values.size + _LEAF)
    for i in range(seen.size):
        seen[i] = np.inf
    sums = splat(0.0)
    for i in range(values.size):
        place, value = places[i], values[i]
        for first in range(0, _LEAF, WIDTH):
            distance = abs(load(seen, (place & -_LEAF) + first) - value)
            terms = exp2((distance * distance if power == 2 else distance) * -steepness)
            sums += keep_first(terms, (place & (_LEAF - 1)) - first)
        seen[np.uint64(place)] = value
    return total(sums)


@kernel()
def tree_sum(
    values: np.ndarray,
    places: np.ndarray,
    leaf_bits: int,
    ends: np.ndarray,
    part: tuple[int, int],
    power: float,
    steepness: float,
) -> float:
    """Over the pairs in different leaves whose `places` rise with their position.

    The extremes of `values` are among `ends`. `part` is (k, n), for the k-th of n shares of the
    series' terms.
    """
    middle, period, terms = series_of(ends, power, steepness)
    terms = terms if power == 2 else 1.0
    depth = 0
    while 1 << (leaf_bits + depth) < values.size:
        depth += 1
    # A node holds the sums over the earlier templates in its lower half.
    tree, scratch = new_floats(2 * WIDTH << depth), np.empty(WIDTH, np.float64)
    choice = np.empty(3, np.float64)
    choice[0], choice[1], choice[2] = 0.0, 1.0, 0.0
    result = 0.0
    for first in range(part[0] * WIDTH, int(terms) if depth else 0, part[1] * WIDTH):
        for node in range(0, tree.size, WIDTH):
            store(tree, node, 0.0)
        for lane in range(WIDTH):
            scratch[lane] = (first + lane) / period
        frequencies, sums = load(scratch, 0), splat(0.0)
        for i in range(values.size):
            if power == 2:
                cosine, sine = cos_sin(frequencies * (values[i] - middle))
                asked_cosine, asked_sine = cosine, sine
            else:  # earlier templates have the larger coordinate
                cosine, sine = exp2(splat((middle - values[i]) * steepness)), splat(0.0)
                asked_cosine, asked_sine = 1.0 / cosine, sine
            node = (places[i] >> leaf_bits) + (1 << depth)
            cosines, sines = splat(0.0), splat(0.0)
            while node > 1:
                upper = np.uint64(node & 1)
                node >>= 1
                at, asks, adds = 2 * WIDTH * node, choice[upper], choice[upper + np.uint64(1)]
                node_cosine, node_sine = load(tree, at), load(tree, at + WIDTH)
                cosines, sines = fma(node_cosine, asks, cosines), fma(node_sine, asks, sines)
                store(tree, at, fma(cosine, adds, node_cosine))
                store(tree, at + WIDTH, fma(sine, adds, node_sine))
            sums += fma(cosines, asked_cosine, sines * asked_sine)
        store(scratch, 0, sums)
        if power != 2:
            return scratch[0]
        for lane in range(WIDTH):
            result += series_weight(first + lane, period, steepness) * scratch[lane]
    return result


@kernel()
def sweep_sum(values: np.ndarray, places: np.ndarray, power: float, steepness: float) -> float:
    """Over all the pairs whose `places` rise with their position."""
    apart = tree_sum(values, places, _LEAF_BITS, values, (0, 1), power, steepness)
    return _leaf_sum(values, places, power, steepness) + apart


@kernel()
def in_sweep_order(axes: Axes, axis: int, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
    """A slab's coordinates along `axis` in the order of the next axis, and their places in the
    order of the last. On a line, both orders are the reverse of its own."""
    along, ranks, orders = axes
    size, count = stop - start, ranks.shape[1]
    local, marks = np.empty((2, size), np.int32), np.empty((count // WORD + 1, 2), np.int64)
    for k in range(2):
        if ranks.shape[0] == 1:
            for i in range(size):
                local[k, i] = size - 1 - i
            continue
        other = (axis + 1 + k) % 3
        for i in range(size):
            local[k, i] = ranks[other, orders[axis, np.uint64(start + i)]]
        if size < count:
            mark_ranks(local[k], marks)
            for i in range(size):
                local[k, i] = members_below(marks, local[k, i])
    values, places = np.empty(size, np.float64), np.empty(size, np.int32)
    for i in range(size):
        position = np.uint32(local[0, i])
        values[position], places[position] = along[axis, np.uint64(start + i)], local[1, i]
    return values, places


@kernel()
def in_stripes(values: np.ndarray, places: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Stripes of 2**`bits` places one after the other, each still in sweep order."""
    striped_values, striped_places = (
        np.empty(values.size, np.float64),
        np.empty(values.size, np.int32),
    )
    filled = np.empty((values.size >> bits) + 1, np.uint32)
    for stripe in range(filled.size):
        filled[stripe] = stripe << bits
    for i in range(values.size):
        own = np.uint32(places[i] >> bits)
        striped_values[filled[own]] = values[i]
        striped_places[filled[own]] = places[i] & ((1 << bits) - 1)
        filled[own] += 1
    return striped_values, striped_places


@kernel()
def cut_slabs(along: np.ndarray, power: float, steepness: float) -> np.ndarray:
    """Rows of START, STOP and SIGN among sorted coordinates; none if the series cannot take them.

    Each slab takes the next one's edge with it, less the pairs inside that edge.
    """
    count, reach = along.size, (cutoff(power, steepness) / (steepness * LN2)) ** (1 / power)
    if not (along[count - 1] - along[0] < _MOST_REACHES * reach and reach < 1e100):
        return np.empty((0, 3), np.int64)
    # The median lies mid-slab, which keeps the bulk of the templates out of the edges.
    width = _SLAB * reach
    origin = along[count // 2] - width / 2
    slabs = np.empty((2 * int((along[count - 1] - along[0]) / width) + 8, 3), np.int64)
    start = made = 0
    while start < count:
        end = origin + (np.floor((along[start] - origin) / width) + 1) * width
        edge = start + 1
        while edge < count and along[edge] < end:
            edge += 1
        stop = edge
        while stop < count and along[stop] <= along[edge - 1] + reach:
            stop += 1
        slabs[made, START], slabs[made, STOP], slabs[made, SIGN] = start, stop, 1
        slabs[made + 1, START], slabs[made + 1, STOP], slabs[made + 1, SIGN] = edge, stop, -1
        made += 2
        start = edge
    return slabs[:made]


@kernel()
def slab_sums(axes: Axes, axis: int, slabs: np.ndarray, power: float, steepness: float) -> float:
    """The sum over the pairs in `slabs` whose distance is along `axis`."""
    result = 0.0
    for slab in range(slabs.shape[0]):
        start, stop = slabs[slab, START], slabs[slab, STOP]
        if stop - start > 1:
            values, places = in_sweep_order(axes, axis, start, stop)
            result += slabs[slab, SIGN] * sweep_sum(values, places, power, steepness)
    return result


@kernel()
def new_axes(count: int, axes: int) -> Axes:
    shape = (axes, count)
    return np.empty(shape, np.float64), np.empty(shape, np.int32), np.empty(shape, np.uint32)


@kernel()
def fill_sums(
    frames: np.ndarray,
    counts: np.ndarray,
    m: int,
    delay: int,
    power: float,
    steepness: np.ndarray,
    out: np.ndarray,
) -> None:
    """As `fuzzy.fill_sums`, for the sums that a series gives faster."""
    for row in range(frames.shape[0]):
        count = counts[row]
        for k in range(2):
            if not (math.isnan(out[row, k]) and series_pays(m + k, count, power, steepness[row])):
                continue
            templates = centred_templates(frames[row], m + k, delay, count)
            snap_templates(templates)
            axes, similarity = new_axes(count, templates.shape[0]), 0.0
            for axis in range(templates.shape[0]):
                ordered, order = sort(templates[axis, :count])
                rank_axis(ordered, order, axis, (0, count), axes)
            for axis in range(templates.shape[0]):
                slabs = cut_slabs(axes[0][axis], power, steepness[row])
                similarity += (
                    slab_sums(axes, axis, slabs, power, steepness[row]) if slabs.size else np.nan
                )
            out[row, k] = log_if_accurate(similarity, count, power, steepness[row])
