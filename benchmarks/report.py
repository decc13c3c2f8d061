"""Turn a run of test_features.py into the tables and charts of docs/benchmarks.md.

python -m benchmarks.report timings.json
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from benchmarks.rivals import RIVALS, SET_TARGETS, SHARE_A_TRANSFORM
from benchmarks.timing import DOCS, duration, figure, publish, table
from fastent.features.sets import FEATURE_SETS
from fastent.plots import new_figure, save_figure

# Table 1 of the entropy paper, in the order of `entropy16`.
PAPER_SECONDS = [0.199, 0.210, 0.205, 0.204, 0.558, 2.414, 683.003, 396.102, 428.461]
PAPER_SECONDS += [162.988, 156.508, 166.227, 10.224, 9.986, 7.043, 6.974]
PACKAGES = ["numba", "numpy", "scipy", "antropy", "EntropyHub", "neurokit2", "stockwell", "fcwt"]


class Race(NamedTuple):
    ours: float
    theirs: float
    package: str
    target: float

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        missed = ", missed" if self.ratio < self.target else ""
        return f"{duration(self.ours)}, **{figure(self.ratio)}×** ({self.target:g}{missed})"


def read_times(run):
    times = {}
    for result in run["benchmarks"]:
        info = result["extra_info"]
        key = info["spec"], info["package"], info["length"]
        times[key] = min(times.get(key, 1e9), result["stats"]["min"] / info["frames"])
    return times


def races_of(times):
    """Each feature and set against its fastest rival, by length."""
    races = {}
    for rival in RIVALS:
        for length, target in rival.targets.items():
            ours, theirs = (times[rival.spec, who, length] for who in ("fastent", rival.package))
            by_length = races.setdefault(rival.spec, {})
            if length not in by_length or theirs < by_length[length].theirs:
                by_length[length] = Race(ours, theirs, rival.package, target)
    for name, targets in SET_TARGETS.items():
        members, races[name] = set(FEATURE_SETS[name]) - SHARE_A_TRANSFORM, {}
        for length, target in targets.items():
            theirs = sum(races[member][length].theirs for member in members)
            races[name][length] = Race(times[name, "fastent", length], theirs, "added up", target)
    return races


def draw(races):
    names = [*SET_TARGETS, *dict.fromkeys(FEATURE_SETS["entropy16"] + FEATURE_SETS["radar7"])]
    rows = sorted(((races[name][2048], name) for name in names), key=lambda row: row[0].ratio)
    picture = new_figure(8, 6.5)
    axes = picture.add_subplot()
    bars = axes.barh([name for _, name in rows], [race.ratio - 1 for race, _ in rows], left=1)
    labels = [f" {figure(race.ratio)}× {race.package}, {duration(race.ours)}" for race, _ in rows]
    axes.bar_label(bars, labels, fontsize=8)
    axes.set(
        xscale="log", xlim=(1, 10 * rows[-1][0].ratio), xlabel="Times faster than the fastest rival"
    )
    axes.set_title("A frame of 2,048 samples on one core", loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(y=0.01)
    save_figure(picture, DOCS / "images/speed.png")


def main(path):
    run = json.loads(Path(path).read_text())
    times, machine = read_times(run), run["machine_info"]
    races = races_of(times)
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    vectors = "AVX-512" if "avx512f" in machine["cpu"].get("flags", []) else "no AVX-512"
    processor, python = machine["cpu"]["brand_raw"], machine["python_version"]
    publish("machine", f"Measured on {processor} ({vectors}) with Python {python}, {versions}.")

    rows = []
    for spec, by_length in races.items():
        packages = " / ".join(dict.fromkeys(race.package for race in by_length.values()))
        rows.append(
            [f"`{spec}`", packages, *(str(by_length.get(n, "")) for n in (128, 2048, 100_000))]
        )
    publish("features", table(["Feature", "Fastest rival", "N = 128", "2,048", "100,000"], rows))

    rows = []
    for name, paper in zip(FEATURE_SETS["entropy16"], PAPER_SECONDS, strict=True):
        race = races[name][2048]
        cells = duration(race.ours), duration(race.theirs), f"{figure(race.ratio)}×", f"{paper:.3f}"
        rows.append([f"`{name}`", *cells])
    publish("paper", table(["Feature", "fastent", "Rival", "Ratio", "The paper (s)"], rows))

    names = "stockwell_renyi_entropy", "bare FFTs"
    rows = [
        [f"{n:,}", *(duration(times[name, "fastent", n]) for name in names)] for n in (128, 2048)
    ]
    publish("floor", table(["N", "S-transform entropy", "N / 2 bare FFTs of N points"], rows))
    draw(races)


if __name__ == "__main__":
    main(sys.argv[1])
