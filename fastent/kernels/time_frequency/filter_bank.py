"""Planes whose rows are a signal through Gaussian band-pass filters: S-transforms and scalograms.

A row is the inverse FFT of the spectrum times a Gaussian. Rows are made a few at a time, and
reduced while they are in cache. A narrow filter gives a smooth row, so a shorter FFT samples it
finely enough to give the same sums.
"""

import numpy as np

from fastent.kernels.spectral.spectra import power
from fastent.kernels.support import fft
from fastent.kernels.support.compile import helper, kernel
from fastent.kernels.support.elementary import exp2
from fastent.kernels.support.entropies import add_span
from fastent.kernels.support.lanes import WIDTH, aligned, new_floats
from fastent.kernels.time_frequency.renyi import add_cells, new_sums

# Columns of `filters`: 2**(-STEEPNESS * (bin - CENTRE)**2) from bin FIRST up to STOP. A plane has
# the bin ORIGIN moved to zero. Filters to be reduced have three more columns: the row is sampled
# at SIZE times, counts as WEIGHT rows, and belongs to a BLOCK of frequencies.
CENTRE, STEEPNESS, FIRST, ORIGIN, STOP, SIZE, WEIGHT, BLOCK = range(8)

_CELLS_AT_ONCE = 2048


@helper(inline=True)
def _fill_gains(filters: np.ndarray, row: int, gains: np.ndarray, at: int) -> int:
    """Write a filter's gains from `at` on, and return where they end."""
    count = int(filters[row, STOP] - filters[row, FIRST])
    offset = filters[row, FIRST] - filters[row, CENTRE]
    steepness = filters[row, STEEPNESS]
    for j in range(count):
        gains[np.uint64(at + j)] = exp2(-steepness * (offset + j) * (offset + j))
    return at + count


@helper(inline=True)
def _filter(
    spectrum: np.ndarray, first: int, gains: np.ndarray, span: tuple, out: np.ndarray, at: int
) -> None:
    """Fill `out`, from `at` on, with `gains[span]` times the bins from `first` on, which wrap."""
    done, stop = span
    while first < 0:
        first += spectrum.size
    while done < stop:
        count = min(stop - done, spectrum.size - first)
        for j in range(count):
            value, gain = spectrum[np.uint64(first + j)], gains[np.uint64(done + j)]
            out[np.uint64(at + j)] = complex(value.real * gain, value.imag * gain)
        done += count
        at += count
        first = 0


@kernel()
def fill_plane(spectrum: np.ndarray, filters: np.ndarray, plane: np.ndarray) -> None:
    """The complex rows of one frame, N times too large."""
    length, flat = spectrum.size, plane.reshape(-1)
    gains = np.empty(length, np.float64)
    step = max(fft.rows_at_once(length), 4)
    for start in range(0, filters.shape[0], step):
        for row in range(start, min(start + step, filters.shape[0])):
            for t in range(length):
                plane[row, t] = 0.0
            count = _fill_gains(filters, row, gains, 0)
            first, origin = int(filters[row, FIRST]), int(filters[row, ORIGIN])
            below = origin - first
            _filter(spectrum, origin, gains, (below, count), flat, row * length)
            _filter(spectrum, first, gains, (0, below), flat, (row + 1) * length - below)
        rows = plane[start : start + step]
        fft.backward(rows, rows)


@helper(inline=True)
def _add_blocks(energy: np.ndarray, length: int, out: np.ndarray) -> None:
    """Add the first `length` values of `energy`, split into equal parts, to `out`."""
    low = 0
    for block in range(out.size):
        high = (block + 1) * length // out.size
        out[block] += max(add_span(energy, low, high), 0.0)
        low = high


@helper()
def _bank_energy(
    scrambled: np.ndarray,
    size: int,
    block_ends: bool,
    energy: np.ndarray,
    coarse: np.ndarray,
    out: np.ndarray,
) -> None:
    """Empty the energy along time of rows of one `size` into the totals `out` of their block.

    That of short rows waits in the spectrum `coarse`, to be resampled once when the block ends.
    """
    length = energy.size
    runs = fft.fold(scrambled, size, out.size) if size == length else 0
    if runs:
        _add_blocks(scrambled, runs, out)
    else:
        fft.unscramble(scrambled, size, energy[0])
        if size == length:
            _add_blocks(energy, length, out)
    for t in range(size):
        scrambled[t] = 0.0
    if size < length:
        narrow = np.empty((1, size // 2 + 1), np.complex128)
        fft.forward_real(energy[0, :size].reshape(1, size), narrow)
        for k in range(size // 2):
            coarse[0, k] += narrow[0, k] * (1 / size)
    if block_ends and coarse[0, 0].real > 0:
        fft.backward_real(coarse, energy)
        _add_blocks(energy, length, out)
        for k in range(coarse.size):
            coarse[0, k] = 0.0


def reduce_planes(
    spectra: np.ndarray, filters: np.ndarray, order: float, blocks: int
) -> tuple[np.ndarray, np.ndarray]:
    """The Rényi sums of each frame's squared magnitudes or, given `blocks`, their totals.

    The totals are by block of frequencies, from that of the first filter on, and block of time.
    """
    # NumPy asks for huge pages, which spare a long frame most of its page faults.
    length = spectra.shape[1]
    room = np.empty(2 * fft.most_points_at_once(length) + WIDTH)
    along_time = np.zeros((3, length + 2 if blocks else 2))
    return _reduce_planes(spectra, filters, order, blocks, fft.twiddles(length), room, along_time)


@kernel()
def _reduce_planes(
    spectra: np.ndarray,
    filters: np.ndarray,
    order: float,
    blocks: int,
    twiddles: np.ndarray,
    room: np.ndarray,
    along_time: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    frames, length = spectra.shape
    count, lowest = filters.shape[0], int(filters[0, BLOCK])
    sums = new_sums(frames)
    totals = np.zeros((frames, int(filters[count - 1, BLOCK]) - lowest + 1, blocks), np.float64)

    bins = 0
    for row in range(count):
        bins += int(filters[row, STOP] - filters[row, FIRST])
    gains, starts = np.empty(bins, np.float64), np.empty(count + 1, np.int64)
    starts[0] = 0
    for row in range(count):
        starts[row + 1] = _fill_gains(filters, row, gains, starts[row])

    flat, cells = aligned(room).view(np.complex128), new_floats(_CELLS_AT_ONCE)
    timed = along_time.shape[1] - 2
    scrambled, energy = along_time[0, :timed], along_time[1, :timed].reshape(1, timed)
    coarse = along_time[2, : timed // 2 * 2 + 2].view(np.complex128).reshape(1, timed // 2 + 1)
    for frame in range(frames):
        spectrum, frame_sums = spectra[frame], sums[frame]
        start = 0
        while start < count:
            size, stop = int(filters[start, SIZE]), start
            most = min(start + fft.rows_at_once(size), count)
            while stop < most and filters[stop, SIZE] == size:
                span, at = (starts[stop], starts[stop + 1]), (stop - start) * size
                _filter(spectrum, int(filters[stop, FIRST]), gains, span, flat, at)
                for t in range(at + span[1] - span[0], at + size):
                    flat[np.uint64(t)] = 0.0
                stop += 1
            fft.scrambled(flat[: (stop - start) * size].reshape(stop - start, size), twiddles)

            for row in range(start, stop):
                at, weight = (row - start) * size, filters[row, WEIGHT]
                if blocks:
                    for t in range(size):
                        scrambled[t] += weight * power(flat[np.uint64(at + t)])
                    block_ends = row == count - 1 or filters[row + 1, BLOCK] != filters[row, BLOCK]
                    if block_ends or filters[row + 1, SIZE] != size:
                        out = totals[frame, int(filters[row, BLOCK]) - lowest]
                        _bank_energy(scrambled, size, block_ends, energy, coarse, out)
                else:
                    for first in range(at, at + size, _CELLS_AT_ONCE):
                        some = min(_CELLS_AT_ONCE, at + size - first)
                        for t in range(some):
                            cells[t] = power(flat[np.uint64(first + t)])
                        add_cells(frame_sums, cells[:some], weight * length / size, order)
            start = stop
    return sums, totals
