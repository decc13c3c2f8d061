"""What a run does with frames, and the rows that come of it."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import ClassVar, NamedTuple, TypeVar

from fastent.core.workers import Workers
from fastent.io.report import error_line
from fastent.io.tables import Columns, count_rows, join_columns
from fastent.pipeline.frames import Frames

Result = TypeVar("Result")


class Part(NamedTuple):
    """A step's result for a chunk of blocks.

    `columns` holds `counts[k]` rows of block k, in order. `failures` says why some blocks, which
    have no rows, could not be read. `undefined` counts non-finite values by cause.
    """

    columns: Columns
    counts: list[int]
    failures: dict[int, str]
    undefined: dict[str, int]

    def rows_of(self, blocks: list[Frames]) -> "Rows":
        read = [index for index in range(len(blocks)) if index not in self.failures]
        return Rows([blocks[k] for k in read], [self.counts[k] for k in read], self.columns)


class Rows(NamedTuple):
    """`counts[k]` rows of each of `blocks`, one after the other."""

    blocks: list[Frames]
    counts: list[int]
    columns: Columns

    def by_block(self) -> Iterator[tuple[Frames, Columns]]:
        first = 0
        for block, count in zip(self.blocks, self.counts, strict=True):
            yield block, {name: one[first : first + count] for name, one in self.columns.items()}
            first += count


def attempt_each(
    work: Callable[[Frames], Result], blocks: list[Frames], mapper: Callable[..., Iterable] = map
) -> tuple[dict[int, Result], dict[int, str]]:
    """By their places, the results of the blocks that could be read, and why the others failed."""

    def attempt(block: Frames) -> tuple[Result | None, str | None]:
        try:
            return work(block), None
        except (OSError, ValueError) as error:
            return None, error_line(error)

    outcomes = list(enumerate(mapper(attempt, blocks)))
    results = {index: result for index, (result, cause) in outcomes if cause is None}
    return results, {index: cause for index, (_, cause) in outcomes if cause is not None}


class Step(ABC):
    """Turns blocks of frames into rows, in any number.

    A step is pickled for workers, and its `repr` names its checkpoints, so that must show all
    that its rows depend on: a frozen dataclass of plain values does both.
    """

    # For the progress bar.
    title: ClassVar[str]
    has_checkpoints: ClassVar[bool] = True
    # Whether a thread holds only one block's samples at a time, however large the chunk.
    reads_blocks_singly: ClassVar[bool] = False

    def seconds(self, frames: Frames) -> float:
        """The rough cost of one of these frames on one core, by which chunks are sized."""
        return 0.0

    def size(self, frames: Frames) -> int:
        """About how many values one of these frames gives."""
        return 0

    def split(self, frames: Frames, most: int) -> Iterable[Frames]:
        """The blocks that the step is to get, of which `most` frames fill a chunk."""
        return frames.split(most)

    @abstractmethod
    def part(self, blocks: list[Frames], n_jobs: int | None) -> Part:
        """Read a chunk and give its rows, as arrays of numbers or of dtype `str`."""


class BlockStep(Step):
    """A step that takes one block at a time."""

    @abstractmethod
    def rows(self, frames: Frames, n_jobs: int | None) -> Columns:
        """Read a block and give its rows. An OSError or a ValueError is its file's failure."""

    def part(self, blocks: list[Frames], n_jobs: int | None) -> Part:
        """Many blocks share the threads between them; a few each use all."""
        with Workers(n_jobs) as workers:
            spread = len(blocks) >= workers.count
            rows = functools.partial(self.rows, n_jobs=1 if spread else n_jobs)
            done, failures = attempt_each(rows, blocks, workers.map if spread else map)
        counts = [count_rows(done.get(index, {})) for index in range(len(blocks))]
        return Part(join_columns(list(done.values())) if done else {}, counts, failures, {})
