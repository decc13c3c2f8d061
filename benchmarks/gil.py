"""The share of CPU time that holds the GIL, which only one thread can do at a time.

    python -m benchmarks.gil [FEATURES ...] [--lines]

py-spy samples a process that runs each job for a fixed time on one thread, and keeps the samples
that hold the GIL. A loop of pure Python, which always holds it, gives the count that is 100%.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import fastent as fe
from benchmarks.timing import publish, table, verdict

TARGET = 3  # percent
SETS = [
    "radar7",
    "entropy16",
    "modulation",
    "eeg",
    "vibration",
    "cumulants",
    "spectral_entropy",
    "hjorth_mobility",
]
# Samples in a frame, and whether they are complex.
SHAPES = [(128, False), (2048, False), (1024, True)]
_SAMPLES_A_SECOND = 1000
_MOST_SAMPLES = 2**26
_RATE = 250


def _repeat(call, name, duration):
    """Under a function of this name, by which the profile's samples are told apart."""

    def loop():
        start = time.perf_counter()
        while time.perf_counter() < start + duration:
            call()
        return time.perf_counter() - start

    loop.__code__ = loop.__code__.replace(co_name=name, co_qualname=name)
    return loop()


def _batch(noise, features, length, is_complex, duration):
    """Frames for a quarter of the `duration`, with the kernels loaded."""
    frames = (noise.view(complex) if is_complex else noise).reshape(-1, length)
    count = 32
    for _ in range(3):
        start = time.perf_counter()
        fe.extract(frames[:count], features, rate=_RATE, n_jobs=1)
        count = min(max(32, int(count * duration / 4 / (time.perf_counter() - start))), 200 * count)
    return frames[:count]


def work(jobs, duration):
    """What the profiler watches. Returns how long each job took, and then the Python loop."""
    warnings.simplefilter("ignore", fe.UndefinedFeatureWarning)
    noise = np.resize(np.random.default_rng(0).normal(size=2**20), _MOST_SAMPLES)
    times = []
    for number, (features, length, is_complex) in enumerate(jobs):
        frames = _batch(noise, features, length, is_complex, duration)
        call = lambda: fe.extract(frames, features, rate=_RATE, n_jobs=1)  # noqa: B023, E731
        times.append(_repeat(call, f"job{number}", duration))
    return [*times, _repeat(lambda: sum(range(1000)), f"job{len(jobs)}", duration)]


def measure(jobs, duration):
    """For each job, the share of the time that each line of Python held the GIL."""
    with tempfile.TemporaryDirectory() as folder:
        profile, result = Path(folder, "profile"), Path(folder, "times")
        code = (
            "import pathlib, benchmarks.gil as gil; "
            f"pathlib.Path({str(result)!r}).write_text(str(gil.work({jobs}, {duration})))"
        )
        options = f"--gil --nonblocking --format raw --rate {_SAMPLES_A_SECOND}".split()
        command = ["py-spy", "record", *options, "-o", profile, "--", sys.executable, "-c", code]
        # py-spy may call it an error that the process ended; a missing result is one.
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        stacks, times = profile.read_text().splitlines(), json.loads(result.read_text())
    rates = [Counter() for _ in times]
    for stack, _, count in (line.rpartition(" ") for line in stacks):
        calls = stack.split(";")
        for number, seconds in enumerate(times):
            if any(call.startswith(f"job{number} ") for call in calls):
                rates[number][calls[-1]] += int(count) / seconds
    whole = rates.pop().total()
    return [Counter({line: rate / whole for line, rate in lines.items()}) for lines in rates]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help="by default, those of docs/benchmarks.md")
    parser.add_argument("--seconds", type=float, default=1.5, help="for each job")
    parser.add_argument("--lines", action="store_true", help="show the lines that hold it most")
    arguments = parser.parse_args()
    jobs = [(features, *shape) for features in arguments.features or SETS for shape in SHAPES]
    rows = {}
    for job, lines in zip(jobs, measure(jobs, arguments.seconds), strict=True):
        share = lines.total()
        rows.setdefault(job[0], [f"`{job[0]}`"]).append(f"{share:.1%}")
        verdict(f"% of {job} that holds the GIL", 100 * share, TARGET, at_most=True)
        for line, part in lines.most_common(25 if arguments.lines else 0):
            print(f"  {part:6.2%} {line}")
    if not arguments.features:
        shapes = [f"{n:,} {'complex' if is_complex else 'real'}" for n, is_complex in SHAPES]
        publish("gil", table(["Features", *shapes], rows.values()))


if __name__ == "__main__":
    main()
