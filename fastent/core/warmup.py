"""Compiling ahead of time, on all cores.

Numba compiles one function at a time in a process, so other processes share the work. Each claims
the next module of features that is still free, and leaves its kernels in the cache on disk.
"""

import contextlib
import itertools
import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fastent.core.companion import compiling_process
from fastent.core.parsing import Features, parse_features
from fastent.core.plan import Plan
from fastent.core.registry import FEATURES
from fastent.core.specs import Spec
from fastent.core.workers import count_threads

# Frames for each of the algorithms that length chooses between, and the seconds they may take.
_SECONDS_BY_LENGTH = {200: np.inf, 1024: 2.0, 30_000: 0.4, 70_000: 0.04}
_RATE = 256.0


def warmup(features: Features | None = None, *, n_jobs: int | None = -1) -> None:
    """Compile the kernels of features, so that no later call waits for that.

    The results are kept on disk for other processes. Call it when building an image, or before
    starting workers.

    Parameters
    ----------
    features : str or sequence of str, optional
        As for `extract`. By default, every feature. ``missing=skip`` has kernels of its own, which
        are compiled where it is named.
    n_jobs : int
        Processes; -1 is one for every core that this one may use.

    Examples
    --------
    >>> warmup("hjorth_activity")
    """
    by_module: dict[str, list[Spec]] = {}
    for spec in parse_features(FEATURES if features is None else features):
        by_module.setdefault(spec.feature.module, []).append(spec)
    groups = [specs for specs in by_module.values() if specs[0].feature.is_ours]
    with tempfile.TemporaryDirectory(prefix="fastent-") as folder:
        Path(folder, "groups").write_text(json.dumps([[*map(str, specs)] for specs in groups]))
        with contextlib.ExitStack() as stack:
            others = range(min(count_threads(n_jobs), len(groups)) - 1)
            processes = [stack.enter_context(compiling_process({"folder": folder})) for _ in others]
            done = [spec for k in _claims(folder, len(groups)) for spec in compile_specs(groups[k])]
            for process in filter(None, processes):
                process.wait()
    # This loads what the others compiled, and makes up for anything that they could not store.
    compile_specs([spec for specs in by_module.values() for spec in specs if spec not in done])


def _claims(folder: str, count: int) -> Iterator[int]:
    for number in range(count):
        try:
            Path(folder, str(number)).mkdir()
        except FileExistsError:
            continue
        yield number


def work_on(text: str) -> None:
    """What a further process runs. Its order has the `folder` of a `warmup`, or else `features`
    and the other arguments of their `Plan`."""
    order = json.loads(text)
    if folder := order.get("folder"):
        groups = json.loads(Path(folder, "groups").read_text())
        for number in _claims(folder, len(groups)):
            compile_specs(parse_features(groups[number]))
        return
    order["length"] = min(order["length"], max(_SECONDS_BY_LENGTH))
    for name in order.pop("features"):
        with contextlib.suppress(ValueError):  # it needs a longer frame
            plan = Plan(name, **order)
            plan.run(_noise(plan), n_jobs=1)


def _noise(plan: Plan) -> np.ndarray:
    shape = (plan.length,) if plan.channels is None else (plan.channels, plan.length)
    real, imag = np.random.default_rng(0).normal(size=(2, *shape))
    return real + 1j * imag if plan.is_complex else real


def compile_specs(specs: Sequence[Spec]) -> list[Spec]:
    """Run features on noise of each length and kind that they take. Returns those that ran."""
    ran = {}
    for spec, length, is_complex in itertools.product(specs, _SECONDS_BY_LENGTH, (False, True)):
        try:
            plan = Plan(spec, length=length, is_complex=is_complex, rate=_RATE, channels=2)
        except ValueError:  # these frames do not suit it
            continue
        if plan.seconds_per_frame < _SECONDS_BY_LENGTH[length]:
            frames = _noise(plan)
            plan.run(frames, n_jobs=2)
            if spec.skips:
                frames[:, 1] = np.nan
                plan.run(frames, n_jobs=2)
            ran[id(spec)] = spec
    return list(ran.values())
