"""Signals as symbols, and the statistics of their words.

Symbols are whole numbers held as floats. A missing sample gets any symbol, because the words that
touch it are left out. For that, kernels take the `gapped` frames, which are none if all are whole.
"""

import math

import numpy as np

from fastent.kernels.support.compile import kernel
from fastent.kernels.support.elementary import LN2
from fastent.kernels.support.entropies import add_span, shannon
from fastent.kernels.support.gaps import LEFT_OUT, leave_out
from fastent.kernels.support.lanes import WIDTH, count_nan, load_first
from fastent.kernels.support.levels import NOISE, PEAK, SCALE, SD, extremes
from fastent.kernels.symbolic.patterns import code_words, histogram

# Columns of a summary of words: their Shannon entropy in bits, the share of them that occur once,
# and the chance that two are alike.
BITS, SINGLES, COLLISIONS = range(3)


@kernel()
def equal_classes(frames: np.ndarray, levels: np.ndarray, classes: int) -> np.ndarray:
    """Each sample's class, of so many equal parts of its frame's range. An edge is in the upper."""
    out, top = np.empty(frames.shape, np.float64), classes - 1.0
    for row in range(frames.shape[0]):
        scale, slack = levels[row, SCALE], NOISE * levels[row, PEAK]
        low, high = extremes(frames[row])
        low, high = low * scale, high * scale
        gain = classes / (high - low) if high - low > slack else 0.0
        for i in range(frames.shape[1]):
            place = np.floor((frames[row, i] * scale - low + slack) * gain)
            out[row, i] = place if place < top else top
    return out


@kernel()
def count_swaps(frames: np.ndarray, slacks: np.ndarray, size: int, delay: int) -> np.ndarray:
    """The swaps that bubble sort takes for each template, which are its pairs out of order.

    They are those of the template without its first sample, and the samples below that one.
    """
    length, span = frames.shape[1], (size - 1) * delay
    out = np.empty((frames.shape[0], length - span), np.float64)
    below, swaps = np.empty(length, np.float64), np.empty(length, np.float64)
    for row in range(frames.shape[0]):
        x, slack = frames[row], slacks[row]
        for i in range(length):
            swaps[i] = below[i] = 0.0
        # A template's swaps are kept at its last sample, where the next longer one ends too.
        for lag in range(delay, span + 1, delay):
            for i in range(length - lag):
                below[i] += x[i] - x[np.uint64(i + lag)] > slack
                swaps[np.uint64(i + lag)] += below[i]
        for i in range(length - span):
            out[row, i] = swaps[np.uint64(i + span)]
    return out


@kernel()
def grade_steps(
    frames: np.ndarray, levels: np.ndarray, m: int, delay: int, resolution: int
) -> np.ndarray:
    """Words of m steps of standardised frames: all their first symbols, then their second, ...

    A symbol is `resolution` plus the step's signed size, against the spread of its word's steps.
    """
    count = frames.shape[1] - 1 - (m - 1) * delay
    out = np.empty((frames.shape[0], m * count), np.float64)
    steps = np.empty(frames.shape[1] - 1, np.float64)
    means, gains = np.empty(count, np.float64), np.empty(count, np.float64)
    for row in range(frames.shape[0]):
        slack = NOISE * levels[row, PEAK] / levels[row, SD]
        for i in range(steps.size):
            steps[i] = frames[row, i + 1] - frames[row, i]
        for i in range(count):
            means[i] = gains[i] = 0.0
        for k in range(m):
            for i in range(count):
                means[i] += steps[np.uint64(i + k * delay)]
        for k in range(m):
            for i in range(count):
                gains[i] += (steps[np.uint64(i + k * delay)] - means[i] * (1 / m)) ** 2
        for i in range(count):
            spread = math.sqrt(gains[i] * (1 / (m - 1))) - slack
            gains[i] = resolution / spread if spread > 0 else 0.0
        for k in range(m):
            for i in range(count):
                step = steps[np.uint64(i + k * delay)]
                size = np.floor((abs(step) + slack) * gains[i])
                size = size if size < resolution else resolution
                out[row, np.uint64(i + k * count)] = resolution + (size if step > 0 else -size)
    return out


@kernel()
def summarize_words(
    symbols: np.ndarray, base: int, word: tuple, count: int, gapped: np.ndarray, template: tuple
) -> np.ndarray:
    """A summary of each row's first `count` words, which stand for the templates of its frame.

    `word` and `template` are each a size and a delay.
    """
    out, codes = np.empty((symbols.shape[0], 3), np.float64), np.empty(count, np.float64)
    for row in range(symbols.shape[0]):
        possible = code_words(symbols[row], base, word[0], word[1], codes)
        if gapped.size:
            leave_out(codes, gapped[row], template[0], template[1])
        counts = histogram(codes, possible, codes[:0])
        words = singles = squares = 0
        for k in range(counts.size):
            found = int(counts[k])
            words += found
            singles += found == 1
            squares += found * found
        out[row, BITS] = shannon(counts)
        out[row, SINGLES] = singles / words
        out[row, COLLISIONS] = squares / (words * words)
    return out


@kernel()
def transition_entropies(
    symbols: np.ndarray, base: int, m: int, delay: int, gapped: np.ndarray
) -> np.ndarray:
    """Symbolic dynamic entropy, in nats. A transition counts if both of its words are whole."""
    out, count = np.empty(symbols.shape[0], np.float64), symbols.shape[1] - (m - 1) * delay
    codes, pairs = np.empty(count, np.float64), np.empty(count - m * delay, np.float64)
    for row in range(out.size):
        possible = code_words(symbols[row], base, m, delay, codes)
        if gapped.size:
            leave_out(codes, gapped[row], m, delay)
        states = histogram(codes, possible, codes[:0])
        leaving = np.empty(states.size, np.float64)
        for state in range(states.size):
            leaving[state] = 0.0
        for i in range(pairs.size):
            following = np.uint64(i + m * delay)
            if min(codes[i], codes[following]) == LEFT_OUT:
                pairs[i] = LEFT_OUT
            else:
                pairs[i] = codes[i] * base + symbols[row, following]
                leaving[np.uint32(np.int32(codes[i]))] += 1.0
        transitions = histogram(pairs, float(states.size * base), codes[:0])
        words, nats = add_span(states, 0, states.size), shannon(states) * LN2
        for i in range(pairs.size):
            pair = np.uint32(np.int32(pairs[i]))
            if pairs[i] != LEFT_OUT and transitions[pair]:
                state = int(codes[i])
                share = states[state] / words
                nats -= share * math.log(share * transitions[pair] / leaving[state])
                transitions[pair] = 0.0  # each kind of transition is taken once
        out[row] = nats if add_span(leaving, 0, leaving.size) else np.nan
    return out


@kernel()
def segment_entropies(
    symbols: np.ndarray, base: int, segment: int, gapped: np.ndarray
) -> np.ndarray:
    """The Shannon entropy, in nats, of the symbols of each segment; NaN if it has a gap."""
    out = np.empty((symbols.shape[0], symbols.shape[1] // segment), np.float64)
    terms, counts = np.empty(segment + 1, np.float64), np.empty(base, np.uint32)
    for count in range(segment + 1):
        terms[count] = count / segment * math.log(segment / count) if count else 0.0
    for symbol in range(base):
        counts[symbol] = 0
    for row in range(out.shape[0]):
        for k in range(out.shape[1]):
            start, nats = np.uint64(k * segment), 0.0
            for i in range(start, start + np.uint64(segment)):
                counts[np.uint32(np.int32(symbols[row, i]))] += 1
            for i in range(start, start + np.uint64(segment)):
                found = np.uint32(np.int32(symbols[row, i]))
                nats += terms[counts[found]]
                counts[found] = 0
            out[row, k] = nats
            at = row * symbols.shape[1] + k * segment
            for i in range(0, segment if gapped.size else 0, WIDTH):
                if count_nan(load_first(gapped, at + i, segment - i)):
                    out[row, k] = np.nan
    return out


@kernel()
def distinct_entropies(ordered: np.ndarray, slacks: np.ndarray) -> np.ndarray:
    """The Shannon entropy, in bits, of the values of sorted rows, which may end in NaN.

    A value within its row's slack of the one before it counts as the same.
    """
    out, counts = np.empty(ordered.shape[0], np.float64), np.empty(ordered.shape[1], np.float64)
    for row in range(out.size):
        x, slack, size = ordered[row], slacks[row], ordered.shape[1]
        while size and math.isnan(x[size - 1]):
            size -= 1
        gaps = last = run = 0
        for i in range(size - 1):
            gaps += x[i] + slack < x[i + 1]
        if gaps == size - 1:  # all differ, which this quicker loop shows
            out[row] = math.log2(size)
            continue
        for i in range(size):
            is_new = i > 0 and x[np.uint64(i - 1)] + slack < x[i]
            last += is_new
            run = 1 if is_new else run + 1
            counts[np.uint64(last)] = run
        out[row] = shannon(counts[: last + 1]) if size else np.nan
    return out
