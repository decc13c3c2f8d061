"""The level of each frame, and the frames derived from it: standardised, magnitude, frequency.

A frame of extreme gain is measured after an exact scaling by a power of two.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.lanes import (
    WIDTH,
    count_nan,
    fma,
    keep_first,
    largest,
    load,
    load_first,
    prefetch,
    splat,
    total,
    zero_nan,
)

# Columns of a `levels` array. PEAK, MEAN, SD and RANGE are those of the frame times SCALE.
# A constant frame has SD 0 and its level as MEAN. A non-finite sample makes SD NaN.
# If NaN is skipped, these are of the other samples, and MISSING counts those skipped.
SCALE, PEAK, MEAN, SD, RANGE, MISSING = range(6)
COLUMNS = 6
# Differences below this share of the peak are rounding noise.
NOISE = 1e-12
_HALF_TURN_SLACK = 1e-9
# Products of four samples stay far from overflow and underflow within this power of two.
_SAFE_EXPONENT = 100
# This is the first pass over a batch, so it asks memory for samples this far ahead.
_AHEAD = 768


@helper(reorder=True, inline=True)
def accumulate(total: float, term: float) -> float:
    """total + term, free to be reordered so that it vectorises; the code around it is not."""
    return total + term


@helper(inline=True)
def _sums(
    frames: np.ndarray, row: int, scale: float, origin: float, skips: bool | None
) -> tuple[float, float, float, float, int]:
    """The least and greatest of a row times `scale`, the sums of its offsets from `origin` and of
    their squares, and how many NaN were skipped."""
    i, stop, missing = row * frames.shape[1], (row + 1) * frames.shape[1], 0
    lows, highs = splat(np.inf), splat(-np.inf)
    offsets = squares = other_squares = splat(0.0)
    while i + 2 * WIDTH <= stop:
        prefetch(frames, i + _AHEAD)
        prefetch(frames, i + _AHEAD + WIDTH)
        a, b = load(frames, i), load(frames, i + WIDTH)
        if skips is None:
            lows, highs = min(min(a, b), lows), max(max(a, b), highs)
        else:  # slower, but a NaN in b cannot hide a
            lows, highs = min(a, min(b, lows)), max(a, max(b, highs))
        a, b = fma(a, scale, -origin), fma(b, scale, -origin)
        if skips is not None and count_nan(a + b):
            missing += count_nan(a) + count_nan(b)
            a, b = zero_nan(a), zero_nan(b)
        squares, other_squares = fma(a, a, squares), fma(b, b, other_squares)
        offsets, i = offsets + (a + b), i + 2 * WIDTH
    squares += other_squares
    lows, highs = min(lows * scale, origin), max(highs * scale, origin)
    while i < stop:
        a = load_first(frames, i, stop - i) * scale + (origin - keep_first(origin, stop - i))
        lows, highs, a = min(a, lows), max(a, highs), keep_first(a - origin, stop - i)
        if skips is not None:
            missing += count_nan(a)
            a = zero_nan(a)
        offsets, squares, i = offsets + a, fma(a, a, squares), i + WIDTH
    return -largest(-lows), largest(highs), total(offsets), total(squares), missing


@helper()
def extremes(x: np.ndarray) -> tuple[float, float]:
    """The least and greatest sample that is not NaN."""
    lows = other_lows = splat(np.inf)
    highs = other_highs = splat(-np.inf)
    whole = x.size - x.size % (2 * WIDTH)
    for i in range(0, whole, 2 * WIDTH):
        a, b = load(x, i), load(x, i + WIDTH)
        lows, other_lows = min(a, lows), min(b, other_lows)
        highs, other_highs = max(a, highs), max(b, other_highs)
    for i in range(whole, x.size):
        lows, highs = min(splat(x[i]), lows), max(splat(x[i]), highs)
    return -largest(-min(lows, other_lows)), largest(max(highs, other_highs))


@kernel()
def count_flawed(levels: np.ndarray) -> int:
    """How many frames are constant or not finite."""
    count = 0
    for row in range(levels.shape[0]):
        count += not levels[row, SD] > 0
    return count


@kernel()
def measure_levels(
    frames: np.ndarray, components: int, levels: np.ndarray, skips: bool | None
) -> int:
    """Fill `levels`, and count the frames that are constant or not finite.

    Complex frames (`components` = 2) come with those interleaved. They keep their mean, so
    MEAN is 0 and SD is the RMS. `skips` is True to pass over NaN, or None, which compiles without.
    """
    length = frames.shape[1]
    for row in range(frames.shape[0]):
        first = 0
        while skips is not None and first < length - 1 and math.isnan(frames[row, first]):
            first += 1
        # One pass is enough unless the gain is extreme or the first sample is an outlier.
        scale, mean = 1.0, frames[row, first] if components == 1 else 0.0
        spread = 0.0
        for _ in range(3):
            low, high, offsets, squares, missing = _sums(frames, row, scale, mean, skips)
            peak, size = max(high, -low), length - missing
            if 0 < peak < 2.0**-_SAFE_EXPONENT or 2.0**_SAFE_EXPONENT < peak < np.inf:
                scale = math.ldexp(1.0, min(-math.frexp(peak)[1], 1000))
                mean *= scale
                continue
            shift = offsets / size if components == 1 else 0.0
            mean, spread = mean + shift, squares - offsets * shift
            if not squares > 16 * spread:
                break
        sd = math.sqrt(spread * components / size) if squares < np.inf and peak < np.inf else np.nan
        if components == 2 and sd > 0:
            same = 2
            while same < length and frames[row, same] == frames[row, same - 2]:
                same += 1
            mean, sd = (sd, 0.0) if same == length else (0.0, sd)
        levels[row, SCALE], levels[row, PEAK] = scale, peak
        levels[row, MEAN], levels[row, SD] = mean, sd
        levels[row, RANGE] = high - low
        levels[row, MISSING] = missing // components
    return count_flawed(levels)


@kernel()
def standardize(frames: np.ndarray, levels: np.ndarray) -> np.ndarray:
    out = np.empty(frames.shape, np.float64)
    for row in range(frames.shape[0]):
        scale, mean = levels[row, SCALE], levels[row, MEAN]
        gain = 1 / levels[row, SD] if levels[row, SD] > 0 else 0.0
        for i in range(frames.shape[1]):
            out[row, i] = (frames[row, i] * scale - mean) * gain
    return out


@kernel()
def magnitudes(frames: np.ndarray, levels: np.ndarray) -> np.ndarray:
    out = np.empty(frames.shape, np.float64)
    for row in range(frames.shape[0]):
        scale = levels[row, SCALE]
        for i in range(frames.shape[1]):
            real, imag = frames[row, i].real * scale, frames[row, i].imag * scale
            out[row, i] = math.sqrt(real * real + imag * imag) / scale
    return out


@kernel()
def phase_steps(frames: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Imaginary and real parts of x[1:] * conj(x[:-1]), ready for `arctan2`.

    No turn and a half turn are made exact, so that rounding cannot pick their sign.
    """
    shape = (frames.shape[0], frames.shape[1] - 1)
    sines, cosines = np.empty(shape, np.float64), np.empty(shape, np.float64)
    for row in range(shape[0]):
        scale, missing = levels[row, SCALE], 0 * levels[row, SD]
        for i in range(shape[1]):
            a, b = frames[row, i + 1].real * scale, frames[row, i + 1].imag * scale
            c, d = frames[row, i].real * scale, frames[row, i].imag * scale
            sine, cosine = b * c - a * d, a * c + b * d
            slack = NOISE if cosine > 0 else _HALF_TURN_SLACK
            sines[row, i] = 0.0 if abs(sine) <= slack * abs(cosine) else sine
            cosines[row, i] = (0.0 if cosine == 0 else cosine) + missing
    return sines, cosines


@kernel()
def flatten(frames: np.ndarray, share: float, margin: float) -> None:
    """Make a frame constant if its range is within `share` of its maximum plus `margin`."""
    for row in range(frames.shape[0]):
        x = frames[row]
        low = high = x[0]
        for value in x:
            low, high = min(low, value), max(high, value)
            if not (high - low <= share * high + margin and abs(value) < np.inf):
                break
        else:
            for i in range(x.size):
                x[i] = high


@kernel()
def all_finite(values: np.ndarray) -> bool:
    finite = True
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            finite &= abs(values[row, column]) < np.inf
    return finite


@kernel()
def sd_times(levels: np.ndarray, factor: float) -> np.ndarray:
    out = np.empty(levels.shape[0], np.float64)
    for row in range(out.size):
        out[row] = factor * (levels[row, SD] / levels[row, SCALE])
    return out
