"""The Lempel-Ziv (1976) phrase count, in linear time for long series.

A phrase grows for as long as it has occurred before. A suffix automaton knows where each substring
first ends, so one walk through it finds all the phrases. For a short series of bits it is faster
to compare 32 of them at once with all the earlier places.
"""

import math

import numpy as np

from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.sorting import sort

MOST_SYMBOLS = 1024
MOST_BITS_COMPARED = 2**15
_WINDOW = 32
_ALL_DIFFER = np.uint32(2**_WINDOW - 1)
# Columns of a state, and of an edge. A state's edges form a linked list; 0 ends it.
_LENGTH, _SUFFIX, _FIRST_END, _EDGES = range(4)
_SYMBOL, _TARGET, _NEXT = range(3)


@helper(inline=True)
def _find(states: np.ndarray, edges: np.ndarray, state: int, symbol: int) -> int:
    edge = states[state, _EDGES]
    while edge and edges[edge, _SYMBOL] != symbol:
        edge = edges[edge, _NEXT]
    return edge


@helper()
def _automaton(symbols: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """State 1 is the empty string, and 0 is none."""
    states = np.empty((2 * symbols.size + 2, 4), np.int32)
    edges = np.empty((3 * symbols.size + 2, 3), np.int32)

    def add_state(state: int, length: int, suffix: int, first_end: int) -> None:
        states[state, _LENGTH], states[state, _SUFFIX] = length, suffix
        states[state, _FIRST_END], states[state, _EDGES] = first_end, 0

    def add_edge(edge: int, state: int, symbol: int, target: int) -> int:
        edges[edge, _SYMBOL], edges[edge, _TARGET] = symbol, target
        edges[edge, _NEXT], states[state, _EDGES] = states[state, _EDGES], edge
        return edge + 1

    add_state(1, 0, 0, 0)
    last, free_state, free_edge = 1, 2, 1
    for position in range(symbols.size):
        symbol, state, last = symbols[position], last, free_state
        add_state(last, position + 1, 1, position)
        free_state += 1
        while state and not _find(states, edges, state, symbol):
            free_edge = add_edge(free_edge, state, symbol, last)
            state = states[state, _SUFFIX]
        if not state:
            continue
        target = edges[_find(states, edges, state, symbol), _TARGET]
        states[last, _SUFFIX] = target
        if states[target, _LENGTH] > states[state, _LENGTH] + 1:
            clone, length = free_state, states[state, _LENGTH] + 1
            add_state(clone, length, states[target, _SUFFIX], states[target, _FIRST_END])
            free_state += 1
            edge = states[target, _EDGES]
            while edge:
                free_edge = add_edge(free_edge, clone, edges[edge, _SYMBOL], edges[edge, _TARGET])
                edge = edges[edge, _NEXT]
            while state:
                edge = _find(states, edges, state, symbol)
                if edges[edge, _TARGET] != target:
                    break
                edges[edge, _TARGET], state = clone, states[state, _SUFFIX]
            states[target, _SUFFIX] = states[last, _SUFFIX] = clone
    return states, edges


@helper()
def _count_phrases(symbols: np.ndarray) -> int:
    states, edges = _automaton(symbols)
    phrases, state = 0, 1
    for position in range(symbols.size):
        phrases += state == 1
        state = edges[_find(states, edges, state, symbols[position]), _TARGET]
        if states[state, _FIRST_END] == position:
            state = 1
    return phrases


@kernel()
def count_phrases(symbols: np.ndarray) -> np.ndarray:
    out = np.empty(symbols.shape[0], np.float64)
    for row in range(out.size):
        out[row] = _count_phrases(symbols[row])
    return out


@helper()
def _longest_repeat(windows: np.ndarray, start: int, size: int, failed: np.ndarray) -> int:
    """How many of the bits from `start` on also follow an earlier place."""
    own, least = windows[start], _ALL_DIFFER
    for j in range(start):
        least = min(least, np.uint32(windows[j] ^ own))
    matched = 0
    if least == 0:
        for j in range(start):
            failed[j] = _ALL_DIFFER if windows[j] != own else np.uint32(0)
    while least == 0 and start + matched + _WINDOW < size:
        matched += _WINDOW
        own, least, later = windows[start + matched], _ALL_DIFFER, windows[matched:]
        for j in range(start):
            differences = np.uint32(failed[j] | (later[j] ^ own))
            least = min(least, differences)
            failed[j] = _ALL_DIFFER if differences else np.uint32(0)
    # The first bit is the highest, so the least difference has the most leading bits alike.
    return matched + _WINDOW - math.frexp(float(least))[1]


@kernel()
def count_bit_phrases(bits: np.ndarray) -> np.ndarray:
    """As `count_phrases`, for zeros and ones."""
    out, size = np.empty(bits.shape[0], np.float64), bits.shape[1]
    windows, failed = np.empty(size, np.uint32), np.empty(size, np.uint32)
    for row in range(out.size):
        window = 0
        for i in range(size - 1, -1, -1):
            window = window >> 1 | bits[row, np.uint64(i)] * 2 ** (_WINDOW - 1)
            windows[np.uint64(i)] = window
        phrases = start = 0
        while start < size:
            start += _longest_repeat(windows, start, size, failed) + 1
            phrases += 1
        out[row] = phrases
    return out


@kernel()
def split_at(frames: np.ndarray, medians: np.ndarray, slacks: np.ndarray) -> np.ndarray:
    """Which samples are above their frame's median or, if none is, at it."""
    out = np.empty(frames.shape, np.bool_)
    for row in range(frames.shape[0]):
        median, slack, above = medians[row], slacks[row], 0
        for i in range(frames.shape[1]):
            out[row, i] = frames[row, i] - median > slack
            above += out[row, i]
        for i in range(0 if above else frames.shape[1]):
            out[row, i] = median - frames[row, i] <= slack
    return out


@kernel()
def number_values(frames: np.ndarray, slacks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's rank among its frame's distinct values, and how many those are.

    A frame with more than MOST_SYMBOLS gets zeros.
    """
    symbols, alphabets = np.empty(frames.shape, np.int32), np.empty(frames.shape[0], np.int64)
    for row in range(frames.shape[0]):
        (ordered, order), alphabet = sort(frames[row]), 0
        for i in range(order.size):
            symbols[row, order[i]] = alphabet
            alphabet += ordered[i + 1] - ordered[i] > slacks[row]
        alphabets[row] = alphabet
        for i in range(order.size if alphabet > MOST_SYMBOLS else 0):
            symbols[row, i] = 0
    return symbols, alphabets
