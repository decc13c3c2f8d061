"""Forked processes as a `map`, for work that would keep threads waiting for the GIL.

They inherit the function, its items and the loaded kernels, so only results are pickled.
"""

import gc
import mmap
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fastent.core.passes import keep_freed_memory

Item = TypeVar("Item")
Result = TypeVar("Result")

# Elsewhere a process would have to import the package again, which costs more than it saves.
CAN_FORK = sys.platform == "linux"
# Results in hand for each process: enough to pass a slow item, and few enough to bound memory.
_AHEAD = 4


class Place(NamedTuple):
    """Where an array lies on a `Shelf`."""

    offset: int
    shape: tuple[int, ...]
    dtype: str


class Shelf:
    """Memory in which forked processes leave arrays for their parent and its later children."""

    def __init__(self, size: int) -> None:
        self._memory = mmap.mmap(-1, size)
        self._used = multiprocessing.get_context("fork").Value("q", 0)

    @property
    def is_full(self) -> bool:
        return self._used.get_obj().value >= len(self._memory)

    def put(self, array: np.ndarray) -> Place | None:
        """None if there is no room."""
        with self._used.get_lock():
            place = Place(self._used.value, array.shape, array.dtype.str)
            self._used.value += -(-array.nbytes // 64) * 64
        if place.offset + array.nbytes > len(self._memory):
            return None
        self[place][...] = array
        return place

    def __getitem__(self, place: Place) -> np.ndarray:
        return np.ndarray(place.shape, place.dtype, self._memory, place.offset)


@contextmanager
def fork_map(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Iterator[Iterator[Result]]:
    """`function` of each item, in order, from `count` processes that end with the block."""
    context = multiprocessing.get_context("fork")
    keep_freed_memory()
    workers = {}
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(theirs, function, items), daemon=True)
            worker.start()
            workers[ours] = worker
            theirs.close()
        yield _in_order(list(workers), len(items))
    finally:
        for worker in workers.values():
            worker.kill()
        for connection, worker in workers.items():
            worker.join()
            connection.close()


def _in_order(connections: list[Any], total: int) -> Iterator[Any]:
    idle = connections * 2  # each has its next item waiting
    results: dict[int, tuple[Any, Exception | None]] = {}
    sent = 0
    for wanted in range(total):
        while wanted not in results:
            try:
                while idle and sent < min(total, wanted + _AHEAD * len(connections)):
                    idle.pop(0).send(sent)
                    sent += 1
                ready: list[Any] = wait(connections)
                results.update(connection.recv() for connection in ready)
            except (EOFError, OSError):
                raise ValueError(
                    "a worker process was killed, perhaps for lack of memory; try a smaller "
                    "`n_jobs=`"
                ) from None
            idle += ready
        result, error = results.pop(wanted)
        if error is not None:
            raise error
        yield result


def _serve(connection: Connection, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this
    gc.freeze()  # a search of the inherited objects would copy every page of them
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        index = connection.recv()
        try:
            connection.send((index, (function(items[index]), None)))
        except Exception as error:
            connection.send((index, (None, error)))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
