"""A capture as overlapping blocks of about a second, each of which is scanned on its own."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fastent.io.reader import blame_file
from fastent.io.recording import Recording
from fastent.io.tables import Columns
from fastent.pipeline.frames import Frames
from fastent.pipeline.framing import Framing
from fastent.pipeline.steps import BlockStep
from fastent.radio.cutouts import Cutout
from fastent.radio.finder import MIN_SAMPLES, USUAL_RATE, find_signals, usual_bins
from fastent.scanning.ready import Verdict, classify

#: A verdict on each cut-out. It must pickle, and its `repr` must tell it from others.
Labeller = Callable[[Sequence[Cutout]], list[Verdict]]

_SHORTEST_HOP, _LONGEST_HOP = 2**17, 2**21
_OVERLAP_FRAMES = 256
_SAMPLE_SECONDS = 5e-8  # with a few signals in each block


def block_shape(rate: float | None) -> tuple[int, int]:
    """The samples in a block, and from one block to the next."""
    hop = int(np.clip(2 ** round(math.log2(rate or USUAL_RATE)), _SHORTEST_HOP, _LONGEST_HOP))
    return hop + _OVERLAP_FRAMES * usual_bins(rate), hop


@dataclass(frozen=True)
class Blocks(Framing):
    """Frames that are the scanner's blocks."""

    tail: bool = True

    def in_samples(self, rate: float | None) -> tuple[int, int]:
        return block_shape(rate)


@dataclass(frozen=True)
class BlockSamples:
    """A run of one row of a recording, read as it is asked for.

    Most of a capture is looked at once, and a piece that stays in the cache costs half as much.
    """

    recording: Recording
    row: int
    span: range

    @classmethod
    def of(cls, frames: Frames) -> "BlockSamples":
        first = frames.stretch.start + frames.windows.start * frames.hop
        return cls(frames.recording, frames.rows.start, range(first, first + frames.length))

    def __len__(self) -> int:
        return len(self.span)

    def __getitem__(self, run: slice) -> np.ndarray:
        part = self.span[run]
        with blame_file("what its name says"):
            return self.recording.read(slice(self.row, self.row + 1), slice(part.start, part.stop))[
                0
            ]


def check_length(frames: Frames) -> None:
    length = frames.recording.length
    if length < MIN_SAMPLES and len(frames):
        hint = "; is `axis=` right?" if frames.recording.row_count > length else ""
        raise ValueError(f"it has {length:,} samples, and a scan needs {MIN_SAMPLES}{hint}")


@dataclass(frozen=True)
class ReadyLabeller:
    def __call__(self, cutouts: Sequence[Cutout]) -> list[Verdict]:
        return classify(cutouts)


@dataclass(frozen=True)
class ScanBlock(BlockStep):
    """Gives a row for each signal of a block, in its samples and in cycles a sample."""

    title = "Scanning"
    reads_blocks_singly = True
    labeller: Labeller

    def seconds(self, frames: Frames) -> float:
        return frames.length * _SAMPLE_SECONDS

    def split(self, frames: Frames, most: int) -> Iterable[Frames]:
        return frames.split(1)

    def rows(self, frames: Frames, n_jobs: int | None) -> Columns:
        signals = find_signals(BlockSamples.of(frames), frames.rate)
        verdicts = self.labeller([signal.cutout for signal in signals]) if signals else []
        rates = [signal.cutout.rate for signal in signals]
        return {
            "start": np.array([signal.start for signal in signals], np.int64),
            "stop": np.array([signal.stop for signal in signals], np.int64),
            "offset": np.array([signal.offset for signal in signals], float),
            "bandwidth": np.array([signal.bandwidth for signal in signals], float),
            "snr": np.array([signal.snr for signal in signals], float),
            "label": np.array([verdict.label for verdict in verdicts], str),
            "probability": np.array([verdict.probability for verdict in verdicts], float),
            "symbol_rate": np.array([verdict.symbol_rate for verdict in verdicts]) * rates,
        }
