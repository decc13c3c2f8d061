"""Long signals, hard cases, two cores, small calls and start-up. Needs an idle machine.

python -m benchmarks.scaling [STEP ...]    # the functions listed at the end; by default all
"""

import functools
import os
import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np

import fastent as fe
from benchmarks.corners import template_rivals
from benchmarks.timing import duration, figure, keep_freed_memory, publish, seconds, table, verdict
from tests.declared import SINGLE, required
from tests.signals import KINDS, make

# In kilobytes, on Linux. `ru_maxrss` would start at the parent's size.
PEAK_MEMORY = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def time_of(features, x, n_jobs=1, budget=0.1):
    return seconds(lambda: fe.extract(x, features, n_jobs=n_jobs), budget)


# Features, two lengths, and the most that the time may grow between them.
GROWTH = [
    ("sample_entropy", 100_000, 10**6, 30),
    ("fuzzy_entropy", 20_000, 200_000, 20),
    ("fuzzy_entropy:power=1:r=0.03", 16_000, 160_000, 20),
    ("fuzzy_entropy:r=0.0005", 16_000, 160_000, 20),
    ("stockwell_renyi_entropy", 2**14, 2**18, 30),
    ("stockwell_energy_entropy", 2**14, 2**18, 30),
]


def growth():
    rows = []
    for features, shorter, longer, target in GROWTH:
        kinds = ["noise"] if features.startswith("stockwell") else KINDS  # which all take as long
        times = {
            k: [time_of(features, make(k, n), 1, 0.03) for n in (shorter, longer)] for k in kinds
        }
        ratios = [long / short for short, long in times.values()]
        verdict(f"growth of {features}", max(ratios), target, at_most=True)
        noise = " → ".join(map(duration, times["noise"]))
        spread = " to ".join(dict.fromkeys(f"{ratio:.0f}×" for ratio in (min(ratios), max(ratios))))
        rows.append([f"`{features}`", f"{shorter:,} → {longer:,}", noise, spread])
    publish("growth", table(["Feature", "Samples", "Time for noise", "Growth"], rows))


def hard_cases():
    keep_freed_memory()
    cauchy, noise = (make(kind, 4 * 3000).reshape(4, -1) for kind in ("heavy", "noise"))
    spiked = noise + 1e4 * np.eye(1, 3000, 1000)
    cases = [("sample", 4, "3,000 Cauchy samples", cauchy)]
    cases += [("sample", 4, "3,000 of noise with a huge spike", spiked)]
    cases += [("fuzzy", m, "2,048 of noise", noise[:1, :2048]) for m in (3, 4, 5)]
    rows = []
    for name, m, signal, frames in cases:
        rival = next(each for each in template_rivals(m, 1) if each.spec.startswith(name))
        calls = [functools.partial(call, frames) for call in (rival.ours, rival)]
        ours, theirs = np.min([[seconds(call, 0.03) for call in calls] for _ in range(3)], axis=0)
        verdict(f"{rival.spec} of {signal}", theirs / ours, 30)
        lead = f"**{figure(theirs / ours)}×** {rival.package}"
        rows.append([f"`{name}_entropy:m={m}`", signal, duration(ours / len(frames)), lead])
    publish("hard", table(["Feature", "Frame", "Time", "Lead"], rows))


def two_cores():
    jobs = [("radar7", 500, 2048), ("radar7", 30_000, 128), ("entropy16", 64, 2048)]
    jobs += [("sample_entropy", 1, 10**6), ("sample_entropy", 1, 10**5)]
    jobs += [("fuzzy_entropy", 1, 10**6), ("stockwell_renyi_entropy", 1, 10**6)]
    jobs += [("entropy16", 1, 110_000)]
    rows = []
    for features, count, length in jobs:
        x = make("noise", count * length).reshape(count, length)
        one, two = (time_of(features, x, n_jobs, 0.3) for n_jobs in (1, 2))
        verdict(f"two cores on {features}, {count:,} × {length:,}", one / two, 1.8)
        rows.append(
            [f"`{features}`", f"{count:,} × {length:,}", duration(one), f"{one / two:.2f}×"]
        )
    print(table(["Features", "Frames", "One core", "Two cores"], rows))


def time_in_kernels(call):
    """Record the kernels that `call` runs, and time them alone."""
    calls, kernel = [], type(fe.jit.sample_entropy)
    modules = [m for name, m in sys.modules.items() if name.startswith("fastent.")]
    found = [(m, k, v) for m in modules for k, v in vars(m).items() if isinstance(v, kernel)]

    def record(original, *arguments):
        calls.append(functools.partial(original, *arguments))
        return original(*arguments)

    for module, name, original in found:
        setattr(module, name, functools.partial(record, original))
    call()
    for module, name, original in found:
        setattr(module, name, original)
    return seconds(lambda: [each() for _ in range(20) for each in calls], 0.05) / 20


def small_calls():
    x, extra = make("noise", 128), {}
    for name in SINGLE:
        call = functools.partial(getattr(fe, name), x, **required(name))
        whole = seconds(lambda call=call: [call() for _ in range(20)], 0.05) / 20
        extra[name] = whole - time_in_kernels(call)
    median = np.median([*extra.values()])
    verdict("median µs outside the kernels", 1e6 * median, 10, at_most=True)
    print("The most:", *(f"{n} {duration(extra[n])}" for n in sorted(extra, key=extra.get)[-10:]))
    print(
        f"A call on one frame of 128 samples spends a median of {duration(median)} outside its "
        "kernels.",
    )


def process(code, **environment):
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment)
    return time.perf_counter() - start, output


def start_up():
    first = "import numpy, {0}; {0}.sample_entropy(numpy.random.normal(size=300))".format
    ours, theirs = (
        min(process(first(name))[0] for _ in range(2)) for name in ("fastent", "antropy")
    )
    verdict("lead in a fresh process", theirs / ours, 4)
    rows = [["Import and a sample entropy", f"{duration(ours)}, {figure(theirs / ours)}× antropy"]]
    long = "import fastent, numpy; x = numpy.random.default_rng(0).normal(size=110_000)"
    wall, kilobytes = process(f"{long}; fastent.extract(x, 'entropy16,radar7'); {PEAK_MEMORY}")
    verdict("MB for 110,000 samples", int(kilobytes) / 1024, 500, at_most=True)
    measured = f"{duration(wall)}, {int(kilobytes) / 1024:.0f} MB for the process"
    rows.append(["Import, and `entropy16` and `radar7` of 110,000 samples", measured])
    print(table(["A fresh process", "Measured"], rows))


def compilation():
    first = "import numpy, fastent; fastent.extract(numpy.random.normal(size=2048), {!r})".format
    cases = [
        ("A first `sample_entropy`", first("sample_entropy"), 4),
        ("A first `radar7`", first("radar7"), 15),
        ("A first `entropy16`", first("entropy16"), 12),
        ("`fe.warmup()`, for every feature", "import fastent; fastent.warmup(n_jobs=2)", 60),
    ]
    rows = []
    for name, code, target in cases:
        with tempfile.TemporaryDirectory() as empty:
            cold, _ = process(code, NUMBA_CACHE_DIR=empty)
        verdict(f"seconds for {name}", cold, target, at_most=True)
        rows.append([name, duration(cold)])
    publish("compilation", table(["With an empty cache", "The whole process"], rows))


if __name__ == "__main__":
    warnings.simplefilter("ignore", fe.UndefinedFeatureWarning)
    for step in growth, hard_cases, two_cores, small_calls, start_up, compilation:
        if step.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            step()
