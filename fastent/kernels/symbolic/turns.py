"""How a signal turns: the spacing of its peaks, and the angles between its steps and templates."""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.entropies import shannon
from fastent.kernels.support.lanes import fma
from fastent.kernels.support.levels import MEAN, NOISE, PEAK, SCALE

_TAN_OF_AN_EIGHTH = math.tan(math.pi / 8)
# The series of atan(t) / t in t², highest power first. It is right to 1e-14 up to tan(π / 8).
_ARCTANGENT = tuple((-1) ** k / (2 * k + 1) for k in reversed(range(16)))


@helper()
def _find_turns(x: np.ndarray, slack: float, turns: np.ndarray) -> int:
    """Fill `turns` with the places of the peaks and troughs, which alternate, and count them.

    A flat one lies at its middle.
    """
    moves = count = 0
    for i in range(x.size - 1):
        step = x[i + 1] - x[i]
        turns[np.uint64(moves)] = 2 * i + (step > 0)
        moves += abs(step) > slack
    before = turns[0]
    for k in range(1, moves):
        move = turns[np.uint64(k)]
        turns[np.uint64(count)] = ((before >> 1) + (move >> 1) + 1) >> 1
        count += (move ^ before) & 1
        before = move
    return count


@kernel()
def attention_entropies(frames: np.ndarray, slacks: np.ndarray) -> np.ndarray:
    """The mean entropy, in bits, of the four kinds of interval between peaks and troughs."""
    out = np.empty(frames.shape[0], np.float64)
    turns, counts = np.empty(frames.shape[1], np.int64), np.empty(frames.shape[1], np.float64)
    for row in range(out.size):
        count = _find_turns(frames[row], slacks[row], turns)
        longest, bits = 0, 0.0
        for k in range(count - 2):
            longest = max(longest, turns[k + 2] - turns[k])
        for kind in range(4 if count >= 4 else 0):
            first, apart = kind % 2, 1 + kind // 2
            for interval in range(longest + 1):
                counts[interval] = 0.0
            for k in range(first, count - apart, 2):
                counts[np.uint64(turns[np.uint64(k + apart)] - turns[np.uint64(k)])] += 1.0
            bits += shannon(counts[: longest + 1])
        out[row] = bits / 4 if count >= 4 else np.nan
    return out


@helper(inline=True)
def _angle(across: float, up: float) -> float:
    """Of a point, from 0 up to 2π, and 0 at the origin. Unlike `math.atan2`, it vectorises."""
    is_steep = abs(up) > abs(across)
    short, long = (abs(across), abs(up)) if is_steep else (abs(up), abs(across))
    is_wide = short > _TAN_OF_AN_EIGHTH * long
    tangent = (short - long if is_wide else short) / (short + long if is_wide else long)
    series = 0.0
    for k in range(len(_ARCTANGENT)):
        series = fma(series, tangent * tangent, _ARCTANGENT[k])
    angle = tangent * series + (math.pi / 4 if is_wide else 0.0)
    angle = math.pi / 2 - angle if is_steep else angle
    angle = math.pi - angle if across < 0 else angle
    angle = 2 * math.pi - angle if up < 0 else angle
    return angle if long > 0 else 0.0


@kernel()
def sector_angles(frames: np.ndarray, levels: np.ndarray, delay: int, sectors: int) -> np.ndarray:
    """The sums of the angles in each sector of the plot of each step against the one before.

    A point with NaN in it is left out.
    """
    out, count = np.empty((frames.shape[0], sectors), np.float64), frames.shape[1] - 2 * delay
    steps = np.empty(count + delay, np.float64)
    angles, places = np.empty(count, np.float64), np.empty(count, np.uint32)
    lag, gain, top = np.uint64(delay), sectors / (2 * math.pi), sectors - 1.0
    for row in range(frames.shape[0]):
        x, scale, slack = frames[row], levels[row, SCALE], NOISE * levels[row, PEAK]
        for i in range(steps.size):
            step = x[np.uint64(i) + lag] * scale - x[i] * scale
            steps[i] = 0.0 if abs(step) <= slack else step
        for i in range(count):
            across, up = steps[i], steps[np.uint64(i) + lag]
            angle = 0.0 if math.isnan(across + up) else _angle(across, up)
            place = (angle + slack / (abs(across) + abs(up))) * gain
            angles[i], places[i] = angle, np.int32(place if place < top else top)
        for sector in range(sectors):
            out[row, sector] = 0.0
        for i in range(count):
            out[row, places[i]] += angles[i]
    return out


@kernel()
def count_cosines(
    frames: np.ndarray, levels: np.ndarray, m: int, delay: int, bins: int
) -> np.ndarray:
    """A histogram, from -1 to 1, of the cosines between each template and the next.

    A template that lies at the frame's mean, or has NaN in it, is left out.
    """
    out, count = np.empty((frames.shape[0], bins), np.float64), frames.shape[1] - (m - 1) * delay
    centred, counts = np.empty(frames.shape[1], np.float64), np.empty(bins + 1, np.int64)
    shrinks, products = np.empty(count, np.float64), np.empty(count, np.float64)
    places, top = np.empty(count - 1, np.uint32), bins - 1.0
    for row in range(frames.shape[0]):
        scale, mean, slack = levels[row, SCALE], levels[row, MEAN], NOISE * levels[row, PEAK]
        for i in range(centred.size):
            centred[i] = frames[row, i] * scale - mean
        for k in range(m):
            lag = np.uint64(k * delay)
            for i in range(count):
                shrinks[i] = (shrinks[i] if k else 0.0) + centred[np.uint64(i) + lag] ** 2
            for i in range(count - 1):
                product = centred[np.uint64(i) + lag] * centred[np.uint64(i + 1) + lag]
                products[i] = (products[i] if k else 0.0) + product
        for i in range(count):
            shrinks[i] = 1 / math.sqrt(shrinks[i]) if shrinks[i] > slack * slack else np.nan
        for i in range(count - 1):
            this, following = shrinks[i], shrinks[i + 1]
            place = (products[i] * this * following + 1 + slack * (this + following)) * (bins / 2)
            places[i] = np.int32(place if place < top else top if place >= top else top + 1)
        for k in range(bins + 1):
            counts[k] = 0
        for i in range(count - 1):
            counts[places[i]] += 1
        for k in range(bins):
            out[row, k] = counts[k]
    return out
