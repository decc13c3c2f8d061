"""The command line and Dask against `fastent.extract` on the same samples in memory.

    python -m benchmarks.bulk capture --gigabytes 4
    python -m benchmarks.bulk frames | files | channels | study | cluster

The command is timed in a process of its own, after a first run on a tiny file, so without its
start-up. `extract` is timed warm, without loading its samples, on at most 2**26 of them, and
scaled to the whole. Each time is the better of two.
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
REPEATS = 2
FIRST_CALL = "import sys, fastent; fastent.extract([k * k % 101 for k in range(128)], sys.argv[1])"
TIMED = """
import sys, tempfile, time, numpy as np
from fastent.cli import main
features, *arguments = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    for length in (128, 4096):  # short and long frames have kernels of their own
        x = np.random.default_rng(0).normal(size=(2, length))
        np.savez(f"{folder}/{length}.npz", real=x, complex=x + 1j * x[::-1])
    main(["extract", folder, "-f", features, "-o", f"{folder}/t.csv"])
if "--scheduler" in arguments:
    import distributed  # which is start-up too, and takes a second
sys.argv[1:] = ["extract", *arguments, "-f", features]
start = time.perf_counter()
assert main() == 0
print(time.perf_counter() - start)
"""
RANDOM = np.random.default_rng(0)


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_memory(x: np.ndarray, features: str, window: int | None = None) -> float:
    fe.extract(x[: 4 * (window or 1)], features, window=window)
    return min(seconds(lambda: fe.extract(x, features, window=window)) for _ in range(REPEATS))


def command(
    title: str,
    baseline: float | None,
    features: str,
    *arguments: object,
    piped: object = os.devnull,
) -> float:
    """Time `fastent extract`. A small process starts it, since a child's peak counts its parent."""
    launcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    words = [sys.executable, "-c", launcher, sys.executable, "-c", TIMED, features, *arguments]
    runs = []
    for _ in range(REPEATS):
        with subprocess.Popen(["cat", str(piped)], stdout=subprocess.PIPE) as cat:
            done = subprocess.run(list(map(str, words)), stdin=cat.stdout, capture_output=True)
        if done.returncode:
            raise SystemExit(done.stderr.decode())
        runs.append(tuple(map(float, done.stdout.split())))
    taken, peak = min(runs)
    megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
    show(title, baseline or taken, taken, f"{megabytes:.0f} MB")
    return taken


def show(title: str, baseline: float, taken: float, memory: str = "") -> None:
    print(f"| {title} | {baseline:.2f} s | {taken:.2f} s | {taken / baseline:.2f} | {memory} |")


def capture(folder: Path, features: str, gigabytes: float) -> None:
    path, blocks = folder / "capture.cf32", max(1, round(gigabytes * 2**30 / (8 * BLOCK)))
    with path.open("wb") as file:
        for _ in range(blocks):
            RANDOM.standard_normal(2 * BLOCK, np.float32).tofile(file)
        os.fsync(file.fileno())
    x = np.fromfile(path, np.complex64, min(blocks, 4) * BLOCK)
    baseline = in_memory(x, features, 2048) * blocks * BLOCK / len(x)
    title = f"{gigabytes:g} GB of cf32, windows of 2,048"
    command(title, baseline, features, path, "--window", 2048, "-o", folder / "t.csv")


def frames(folder: Path, features: str, gigabytes: float) -> None:
    x = RANDOM.standard_normal((round(gigabytes * 2**30 / 512), 128), np.float32)
    np.save(folder / "frames.npy", x)
    baseline = in_memory(x, features)
    title = f"{len(x):,} frames of 128 to CSV"
    command(title, baseline, features, folder / "frames.npy", "-o", folder / "t.csv")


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
        command(title, baseline, features, folder / kind, "-o", folder / "t.csv")


def channels(folder: Path, features: str, gigabytes: float) -> None:
    """The same samples interleaved in few channels and in many; the few are the baseline."""
    import h5py
    import soundfile

    x = RANDOM.integers(-9999, 9999, round(gigabytes * 2**9) * 2**20, np.int16)
    for name, counts in {"x.wav": (4, 256), "x.h5": (2, 32)}.items():
        baseline = None
        for count in counts:
            if name == "x.wav":
                soundfile.write(folder / name, x.reshape(-1, count), 8000)
            else:
                with h5py.File(folder / name, "w") as file:
                    layout = {"chunks": (2**17 // count, count), "compression": "gzip"}
                    file.create_dataset("x", data=x.reshape(-1, count), **layout)
            arguments = [folder / name, "--window", 1024, "-o", folder / "t.csv"]
            arguments += ["--axis", 0] if name == "x.h5" else []
            baseline = command(f"{name} in {count} channels", baseline, features, *arguments)


def study(folder: Path, features: str, gigabytes: float) -> None:
    """Eight channels at 100 Hz in windows of 30 s: labelled, wide, and through a pipe."""
    x = RANDOM.standard_normal((8, 3000 * round(gigabytes * 2**25 / 3000)), np.float32)
    np.savez(folder / "night.npz", fs=100, **{f"C{k}": row for k, row in enumerate(x)})
    x.tofile(folder / "night.f32")
    stages = [f"{onset},30,N{onset % 4}" for onset in range(0, x.shape[1] // 100, 30)]
    (folder / "stages.csv").write_text("\n".join(["onset,duration,label", *stages]))
    baseline = in_memory(x.ravel(), features, 3000)
    common = ["--window", "30s", "-o", folder / "t.csv"]
    labelled = [folder / "night.npz", "--labels", folder / "stages.csv", *common]
    command("`--labels`", baseline, features, *labelled)
    command("`--labels --wide`", baseline, features, *labelled, "--wide")
    raw = ["-", "--format", "f32", "--rate", 100, *common]
    command("A pipe", baseline, features, *raw, piped=folder / "night.f32")


def cluster(folder: Path, features: str, gigabytes: float) -> None:
    import dask.array as da
    from distributed import Client

    x = RANDOM.standard_normal(round(gigabytes * 2**28), np.float32)
    np.save(folder / "long.npy", x)
    baseline = in_memory(x, features, 2048)
    lazy = fe.dask.extract(da.from_array(x, 2**21, name=False), features, window=2048)
    show("`fastent.dask.extract`, threads", baseline, seconds(lazy.compute))
    with Client(threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        np.save(folder / "short.npy", x[:2048])
        client.run(fe.extract_files, folder / "short.npy", features)
        arguments = [folder / "long.npy", "--window", 2048, "-o", folder / "t.csv"]
        command(
            "`--scheduler`", baseline, features, *arguments, "--scheduler", client.scheduler.address
        )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (capture, frames, files, channels, study, cluster)}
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
