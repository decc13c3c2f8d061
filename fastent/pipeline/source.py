"""Any number of files, or a stream, as frames; and the table that is made of them."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from fastent.core.workers import count_threads
from fastent.io.atomic import check_output
from fastent.io.finding import PathLike
from fastent.io.options import ReadOptions
from fastent.io.reader import read_options
from fastent.io.report import Report, counted, error_line
from fastent.io.tables import Block, write_table
from fastent.pipeline.checkpoints import Checkpoints
from fastent.pipeline.cluster import Mapper, cluster_mapper
from fastent.pipeline.frames import Frames
from fastent.pipeline.framing import Framing
from fastent.pipeline.opening import open_files
from fastent.pipeline.processes import CAN_FORK
from fastent.pipeline.stream import NAME, Arrivals

Paths = PathLike | Iterable[PathLike] | IO[bytes]


@dataclass
class Source:
    """Opened inputs, and where steps are run on them.

    `signals` has all the frames of each stretch of each recording as one block. A stream's is
    empty, and its frames are the `arrivals`. `processes` is how many may share the work.
    """

    reading: ReadOptions
    report: Report
    n_jobs: int | None
    progress: bool
    processes: int = 1
    signals: list[Frames] = field(default_factory=list)
    arrivals: Iterable[Frames] = ()
    mapper: Mapper = map
    checkpoints: Checkpoints | None = None
    cleanup: ExitStack = field(default_factory=ExitStack)

    def __len__(self) -> int:
        return sum(map(len, self.signals))

    @property
    def scratch(self) -> Path | None:
        """A folder beside the output for unfinished files, which a later run clears."""
        return self.checkpoints.folder if self.checkpoints else None

    def refuse(self, check: Callable[[Frames], object]) -> None:
        """Report and leave out the signals for which `check` raises a ValueError."""
        suitable = []
        for signal in self.signals:
            try:
                check(signal)
            except ValueError as error:
                name = signal.recording.name.strip("0") and f"{signal.recording.name}: "
                self.report.fail(signal.source, name + error_line(error))
            else:
                suitable.append(signal)
        self.signals = suitable

    def drop_failed(self) -> None:
        """Leave out all the signals of the files that have failed."""
        self.signals = [one for one in self.signals if one.source not in self.report.failed]

    def write(self, blocks: Iterable[Block], output: Path | IO[bytes], **layout: Any) -> int:
        """Write a table as `write_table` does, and then raise if an input has failed.

        A table that lacks some of its rows never replaces one: it goes beside it.
        """
        written = output

        def divert(path: Path) -> Path:
            nonlocal written
            written = _beside(path) if self.report.failed and path.exists() else path
            return written

        count = write_table(blocks, output, scratch=self.scratch, divert=divert, **layout)
        outcome = f"wrote {counted(count, 'row')} to {written}" if isinstance(written, Path) else ""
        if written != output:
            outcome += f"; {output} is left as it was"
        self.report.raise_failures(outcome, count)
        return count


def _beside(path: Path) -> Path:
    marks = itertools.chain(["partial"], (f"partial-{number}" for number in itertools.count(2)))
    others = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
    return next(other for other in others if not os.path.lexists(other))


@contextmanager
def open_source(
    paths: Paths,
    framing: Framing,
    *,
    output: Path | None = None,
    adds_to_output: bool = False,
    labels: PathLike | None = None,
    streams: bool = False,
    n_jobs: int | None = -1,
    processes: bool = False,
    scheduler: str | None = None,
    progress: bool = False,
    report: Report | None = None,
    **reading: Any,
) -> Iterator[Source]:
    """Open the files and the folders' files. Those that cannot be read go to `report`.

    `output` is the file that the block will write. It may not be an input unless the block
    `adds_to_output`, and checkpoints are kept beside it until the block ends without an error.
    With `streams`, the input may be "-" or an open binary file. The other options are as for
    `fastent.extract_files`.
    """
    source = Source(read_options(**reading), report or Report(), n_jobs, progress)
    cores = count_threads(n_jobs)
    given = _paths_or_stream(list_inputs(paths), streams)
    with source.cleanup as stack:
        if output is not None:
            check_output(output, given if isinstance(given, list) and not adds_to_output else [])
            source.checkpoints = stack.enter_context(Checkpoints(output, source.report))
        if not isinstance(given, list):
            if labels is not None or scheduler is not None:
                raise ValueError("`labels=` and `scheduler=` are for files, not for a stream")
            _open_stream(source, given, framing)
            yield source
            return
        if scheduler is not None:
            source.mapper = stack.enter_context(cluster_mapper(scheduler, source.report.tell))
            if n_jobs == -1:  # a worker runs a chunk on each of its threads
                source.n_jobs = 1
        elif processes and CAN_FORK:
            source.processes = cores
        inputs = open_files(source, given, framing, labels)
        if output is not None and not adds_to_output:
            check_output(output, inputs)
        yield source


def list_inputs(paths: Paths) -> list[Any]:
    is_one = isinstance(paths, str | os.PathLike) or hasattr(paths, "read")
    return [paths] if is_one else list(paths)  # type: ignore[arg-type]


def is_stream(given: Any) -> bool:
    return hasattr(given, "read") or os.fspath(given) == NAME


def _paths_or_stream(given: list[Any], streams: bool) -> list[Path] | IO[bytes]:
    if not given:
        raise ValueError("no input was given")
    if not any(map(is_stream, given)):
        return list(map(Path, given))
    if not streams:
        raise ValueError("this reads its inputs more than once, so it takes files, not a stream")
    if len(given) > 1:
        raise ValueError(f"a stream ({NAME}) must be the only input")
    return given[0] if hasattr(given[0], "read") else _standard_input()


def _standard_input() -> IO[bytes]:
    if sys.stdin is None:
        raise ValueError("standard input is closed")
    # Python cannot exit while a thread waits in `sys.stdin` itself.
    with suppress(OSError):
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return sys.stdin.buffer


def _open_stream(source: Source, file: IO[bytes], framing: Framing) -> None:
    arrivals = Arrivals(file, source.reading, framing, source.report)
    source.cleanup.callback(arrivals.close)
    if source.checkpoints is not None:
        source.cleanup.enter_context(arrivals.ending_on_interrupt())
    source.signals = [arrivals.template]
    source.arrivals = arrivals
    source.progress = False  # its length is unknown
