"""The level of each frame, and the frames derived from it: standardised, magnitude, frequency.

A frame is measured after an exact scaling by a power of two, so that no gain overflows a square.
"""

import math

import numpy as np

from fastent.kernels.compile import helper, kernel

# Columns of a `levels` array. PEAK, MEAN and SD are those of the frame times SCALE.
# A constant frame has SD 0 and its magnitude as MEAN. A non-finite sample makes SD NaN.
SCALE, PEAK, MEAN, SD = range(4)
# Differences below this share of the peak are rounding noise.
NOISE = 1e-12
_HALF_TURN_SLACK = 1e-9
_SIGN_OFF = 2**63 - 1


@helper(reorder=True, inline=True)
def accumulate(total: float, term: float) -> float:
    """total + term, free to be reordered so that it vectorises; the code around it is not."""
    return total + term


@helper(inline=True)
def measure(x: np.ndarray, channels: int) -> tuple[float, float, float, float]:
    """SCALE, PEAK, MEAN and SD of a real frame, or of the interleaved parts of a complex one.

    A complex frame (`channels` = 2) keeps its mean: MEAN is 0 and SD is the RMS.
    """
    largest = 0
    for i in range(x.size):  # as integers, NaN and inf are the largest floats
        largest = max(largest, np.float64(x[i]).view(np.int64) & _SIGN_OFF)
    exponent = largest >> 52
    if exponent == 2047:
        return 1.0, np.nan, np.nan, np.nan
    scale = np.int64(max(2045 - exponent, 1) << 52).view(np.float64)
    peak = np.int64(largest).view(np.float64) * scale
    same = channels
    while same < x.size and x[same] == x[same - channels]:
        same += 1
    if same >= x.size:
        return scale, peak, math.hypot(x[0] * scale, x[channels - 1] * scale * (channels - 1)), 0.0
    mean = squares = 0.0
    if channels == 1:
        for i in range(x.size):
            mean = accumulate(mean, x[i] * scale)
        mean /= x.size
    for i in range(x.size):
        deviation = x[i] * scale - mean
        squares = accumulate(squares, deviation * deviation)
    return scale, peak, mean, math.sqrt(squares * channels / x.size)


@kernel()
def survey(frames: np.ndarray, channels: int, levels: np.ndarray) -> int:
    """Fill `levels`, and count the frames that are constant or not finite."""
    unusable = 0
    for row in range(frames.shape[0]):
        measured = measure(frames[row], channels)
        for column in range(4):
            levels[row, column] = measured[column]
        unusable += not measured[SD] > 0
    return unusable


@kernel()
def standardize(frames: np.ndarray, levels: np.ndarray) -> np.ndarray:
    out = np.empty(frames.shape, np.float64)
    for row in range(frames.shape[0]):
        scale, mean, gain = levels[row, SCALE], levels[row, MEAN], 1 / levels[row, SD]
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
