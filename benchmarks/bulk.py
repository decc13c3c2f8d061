"""The command line and Dask against `fastent.extract` on the same samples in memory.

    python -m benchmarks.bulk capture --gigabytes 4
    python -m benchmarks.bulk frames | files | cluster

The command is timed as a whole process, start-up included. `extract` is timed warm, without
loading its samples, on at most 2**26 of them, and scaled to the whole.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import fastent as fe

BLOCK = 2**24
FIRST_CALL = "import sys, fastent; fastent.extract([k * k % 101 for k in range(128)], sys.argv[1])"
RANDOM = np.random.default_rng(0)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_memory(x: np.ndarray, features: str, window: int | None = None) -> float:
    fe.extract(x[: 4 * (window or 1)], features, window=window)
    return seconds(lambda: fe.extract(x, features, window=window))


def command(title: str, baseline: float, *arguments: object) -> None:
    """Time `fastent extract`. A small process starts it, since a child's peak counts its parent."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, "-c", launcher, sys.executable, "-m", "fastent", "extract"]
    start = time.perf_counter()
    peak = int(subprocess.check_output([*words, *map(str, arguments)]))
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
    show(title, baseline, time.perf_counter() - start, f"{megabytes:.0f} MB")


def show(title: str, baseline: float, taken: float, memory: str = "") -> None:
    print(f"| {title} | {baseline:.1f} s | {taken:.1f} s | {taken / baseline:.2f} | {memory} |")


def capture(folder: Path, features: str, gigabytes: float) -> None:
    path, blocks = folder / "capture.cf32", max(1, round(gigabytes * 2**30 / (8 * BLOCK)))
    with path.open("wb") as file:
        for _ in range(blocks):
            RANDOM.standard_normal(2 * BLOCK, np.float32).tofile(file)
        os.fsync(file.fileno())
    x = np.fromfile(path, np.complex64, min(blocks, 4) * BLOCK)
    baseline = in_memory(x, features, 2048) * blocks * BLOCK / len(x)
    title = f"{gigabytes:g} GB of cf32, windows of 2,048"
    command(title, baseline, path, "--window", 2048, "-f", features, "-o", folder / "t.csv")


def frames(folder: Path, features: str, gigabytes: float) -> None:
    x = RANDOM.standard_normal((round(gigabytes * 2**30 / 512), 128), np.float32)
    np.save(folder / "frames.npy", x)
    baseline = in_memory(x, features)
    for name in ("t.csv", "t.parquet", "t.npz"):
        title = f"{len(x):,} frames of 128 to {name[1:]}"
        command(title, baseline, folder / "frames.npy", "-f", features, "-o", folder / name)


def files(folder: Path, features: str, gigabytes: float) -> None:
    x = RANDOM.normal(0, 100, (round(gigabytes * 2**15), 4096)).round()
    baseline = in_memory(x, features)
    for kind in ("npy", "txt"):
        (folder / kind).mkdir()
        for index, row in enumerate(x):
            if kind == "npy":
                np.save(folder / kind / f"{index}.npy", row)
            else:
                (folder / kind / f"{index}.txt").write_text(
                    "\n".join(map(str, row.astype(int).tolist()))
                )
        load = np.load if kind == "npy" else np.loadtxt
        loading = seconds(lambda: [load(path) for path in (folder / kind).iterdir()])  # noqa: B023
        title = f"{len(x):,} .{kind} files of 4,096 (NumPy loads them in {loading:.1f} s)"
        command(title, baseline, folder / kind, "-f", features, "-o", folder / "t.csv")


def cluster(folder: Path, features: str, gigabytes: float) -> None:
    import dask.array as da
    from distributed import Client

    x = RANDOM.standard_normal(round(gigabytes * 2**28), np.float32)
    np.save(folder / "long.npy", x)
    baseline = in_memory(x, features, 2048)
    lazy = fe.dask.extract(da.from_array(x, 2**21, name=False), features, window=2048)
    show("`fastent.dask.extract`, threads", baseline, seconds(lazy.compute))
    with Client(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        client.run(fe.extract, x[:2048], features)
        arguments = [folder / "long.npy", "--window", 2048, "-f", features, "-o", folder / "t.csv"]
        command("`--scheduler`", baseline, *arguments, "--scheduler", client.scheduler.address)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (capture, frames, files, cluster)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("--features", default="radar7")
    parser.add_argument("--gigabytes", type=float, default=0.5, help="of samples")
    given = parser.parse_args()
    start_up = seconds(lambda: subprocess.run([sys.executable, "-c", FIRST_CALL, given.features]))
    print(f"Import and a first call take {start_up:.1f} s.\n")
    print("| Job | In memory | Measured | Ratio | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        cases[given.case](Path(scratch), given.features, given.gigabytes)
