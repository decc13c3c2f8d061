"""Look for cliffs: other lengths, parameters, signals, types and interfaces, worst first.

    python -m benchmarks.corners [rivals] [types] [interfaces] [--only REGEX]
    NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES= python -m benchmarks.corners rivals    # AVX2 only

A score of 1 is just good enough. Series in `FASTENT_TEST_DATA`, if that is set, are tried too.
"""

import argparse
import contextlib
import functools
import io
import os
import re
import tempfile
import warnings
from pathlib import Path

import dask.array
import numpy as np

import fastent as fe
from benchmarks.rivals import RIVALS, Rival, each
from benchmarks.timing import keep_freed_memory, race, seconds
from fastent.cli import main
from fastent.core.plan import Plan
from tests.declared import SINGLE, required, specs
from tests.signals import KINDS, make

LENGTHS = [64, 127, 500, 2000, 2003, 10_007, 100_000]
SIGNALS = {kind: functools.partial(make, kind) for kind in KINDS}
if folder := os.environ.get("FASTENT_TEST_DATA"):
    for name, path in ("heartbeats", "series/rr_long.txt"), ("eeg", "eeg/E_S/S001.txt"):
        SIGNALS[name] = functools.partial(np.resize, np.loadtxt(Path(folder, path)))


def per_frame(calls, length, signal="noise", convert=np.asarray):
    def frames(count):
        return convert(SIGNALS[signal](count * length).reshape(count, length))

    for call in calls:
        call(frames(1))
    return race(calls, frames, 0.004)


def suits(spec, length):
    try:
        return bool(Plan(spec, length=length, is_complex=False, channels=4))
    except ValueError:
        return False


def template_rivals(m, delay):
    def neurokit(name):
        return each(lambda nk, x: getattr(nk, name)(x, delay, m, 0.2 * x.std()))

    calls = {
        "sample_entropy": each(lambda ant, x: ant.sample_entropy(x, m)),
        "approximate_entropy": each(lambda ant, x: ant.app_entropy(x, m)),
    }
    for name in "sample", "approximate", "fuzzy":
        base = next(rival for rival in RIVALS if rival.spec == f"{name}_entropy")
        spec = f"{base.spec}:m={m}:delay={delay}"
        targets = base.targets | ({2048: 30} if name == "fuzzy" and m > 2 else {})
        if base.spec in calls and delay == 1 and m > 1:  # antropy takes no others
            yield Rival(spec, "antropy", calls[base.spec], targets)
        else:
            yield Rival(spec, "NeuroKit2", neurokit(f"entropy_{name}"), targets)


def rivals(only):
    """Our lead as a share of half the target at the nearest length."""
    cases = [(r, n, "noise") for r in RIVALS for n in LENGTHS]
    cases += [(r, 2048, signal) for r in RIVALS for signal in SIGNALS if signal != "noise"]
    for m, delay in (1, 1), (3, 1), (4, 1), (5, 1), (2, 5):
        cases += [(r, n, "noise") for r in template_rivals(m, delay) for n in (128, 2048)]
    last = {}
    for rival, length, signal in cases:
        # Most slow rivals are quadratic, and would need minutes or gigabytes.
        shorter, theirs = last.get(rival.name, (length, 0))
        if theirs * (length / shorter) ** (2 if theirs > 2e-3 else 1) > 0.5 and length > 2048:
            continue
        if not (re.search(only, rival.spec) and suits(rival.spec, length)):
            continue
        target = rival.targets[min(rival.targets, key=lambda n: abs(np.log(n / length)))]
        try:
            ours, theirs = per_frame([rival.ours, rival], length, signal)
        except Exception as error:
            print(f"{rival.name} was not raced on {length:,} of {signal}: {error!r:.80}")
            continue
        if theirs / ours < 0.7 * target:  # a busy moment of the machine may be to blame
            again = per_frame([rival.ours, rival], length, signal)
            ours, theirs = np.minimum(again, [ours, theirs])
        last[rival.name] = length, theirs
        ratio = theirs / ours
        yield (
            ratio / (target / 2),
            f"{rival.name}, {length:,} of {signal}: {ratio:.1f}× (target {target})",
        )


def own_calls(only):
    names = [name for name in SINGLE if re.search(only, name)]
    return {name: functools.partial(fe.extract, features=specs(name), n_jobs=1) for name in names}


def types(only):
    """Twice the time for float64 (8 times, for complex frames) over the time taken."""
    conversions = {
        "float32": (2, lambda x: x.astype(np.float32)),
        "int16": (2, lambda x: (1000 * x).astype(np.int16)),
        "Fortran order": (2, np.asfortranarray),
        "complex": (8, lambda x: x + 1j * x[:, ::-1]),
    }
    for name, call in own_calls(only).items():
        for length in 128, 2048:
            # Converting a frame takes longer than the cheapest features do.
            base = max(*per_frame([call], length), 1e-9 * length)
            for kind, (allowed, convert) in conversions.items():
                slowdown = per_frame([call], length, convert=convert)[0] / base
                yield allowed / slowdown, f"{name}, {length:,} of {kind}: {slowdown:.1f}× the time"


def other_ways(name, x, folder):
    """Calls that give the feature `name` of frames on one core, by interface."""
    (spec,), given, written = specs(name), Path(folder, "frames.npy"), Path(folder, "table.npz")
    np.save(given, x)
    lazy = dask.array.from_array(x, chunks=(-(-len(x) // 4), -1), name="frames")

    def command():
        written.unlink(missing_ok=True)
        with contextlib.redirect_stderr(io.StringIO()):
            arguments = [given, "--axis", "-1", "--features", spec, "--jobs", 1, "-o", written]
            assert main(["extract", *map(str, arguments)]) == 0

    return {
        "function": lambda: getattr(fe, name)(x, n_jobs=1, **required(name)),
        "transformer": functools.partial(
            fe.FeatureExtractor(spec, n_jobs=1).fit(x[:2]).transform, x
        ),
        "Dask": lambda: fe.dask.extract(lazy, spec).compute(scheduler="synchronous"),
        "command": command,
    }


def interfaces(only):
    """Twice the time of `extract`, over that of each other way.

    The command may also take as long as reading its file and writing the rows does, and Dask as
    long as scheduling its four tasks.
    """
    for name, call in own_calls(only).items():
        for length in (n for n in (64, 2003, 100_000) if suits(specs(name), n)):
            each = per_frame([call], length)[0]
            if each > 0.2:  # no interface adds anything to that
                continue
            count = min(int(0.04 / each) + 1, 2**22 // length)
            x = make("noise", count * length).reshape(count, length)
            base = seconds(functools.partial(call, x), 0)
            with tempfile.TemporaryDirectory() as folder:
                for kind, other in other_ways(name, x, folder).items():
                    slowdown = seconds(other, 0) / base
                    if slowdown > 1.5:
                        slowdown = seconds(other, 0.2) / base
                    fixed = {"command": 0.02 + 1e-9 * x.nbytes + 1e-6 * count, "Dask": 0.003}
                    line = f"{name}, {length:,} by {kind}: {slowdown:.2f}× the time"
                    yield (2 + fixed.get(kind, 0) / base) / slowdown, line


if __name__ == "__main__":
    sweeps = {sweep.__name__: sweep for sweep in (rivals, types, interfaces)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="*", default=list(sweeps))
    parser.add_argument("--only", default="", help="a pattern for the features' names")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    keep_freed_memory()
    for name in arguments.sweeps:
        results = sorted(sweeps[name](arguments.only))
        print(f"{name}: {sum(score < 1 for score, _ in results)} of {len(results)} score below 1")
        print(*(f"{score:6.2f}  {line}" for score, line in results[:60]), sep="\n", flush=True)
