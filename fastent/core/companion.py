"""A second process that shares the first compilation of a set of features.

Numba compiles one function at a time in a process. While ours works through the features from the
first, a companion starts from the last, and leaves its kernels in the cache on disk. There is only
one, because each takes a few hundred megabytes.
"""

import contextlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from numba.core import event

_COMPILE = "import sys, fastent.core.warmup as warmup; warmup.work_on(sys.argv[1])"


@contextlib.contextmanager
def compiling_process(order: dict[str, Any]) -> Iterator[subprocess.Popen | None]:
    """One that carries out an `order` of `warmup.work_on` until the block ends, if one can start.

    It is a plain subprocess, because `multiprocessing` would run the caller's script again.
    """
    command = [sys.executable, "-P", "-c", _COMPILE, json.dumps(order)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    silent: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with contextlib.ExitStack() as stack:
        process = None
        # In a frozen or embedding application, the executable is that application.
        if Path(sys.executable or "").name.lower().startswith("python"):
            with contextlib.suppress(OSError):
                process = stack.enter_context(subprocess.Popen(command, env=environment, **silent))
                stack.callback(process.kill)
        yield process


class _OnCompiling(event.Listener):
    def __init__(self, order: dict[str, Any], stack: contextlib.ExitStack) -> None:
        self._orders, self._stack = [order], stack

    def on_start(self, started: Any) -> None:
        if self._orders and started.data["dispatcher"].__module__.startswith("fastent."):
            self._stack.enter_context(compiling_process(self._orders.pop()))

    def on_end(self, ended: Any) -> None:
        pass


@contextlib.contextmanager
def companion_if_cold(order: dict[str, Any]) -> Iterator[None]:
    """Start a `compiling_process` as soon as a kernel is not found in the cache."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(event.install_listener("numba:compile", _OnCompiling(order, stack)))
        yield
