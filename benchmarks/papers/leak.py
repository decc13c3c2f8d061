"""What the radar paper's method scores when something besides the waveform marks the classes.

The marks are arbitrary round numbers, not fitted to the paper's results.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import fastent as fe
from benchmarks.papers.datasets import Simulator, Table, extractor, simulated_table
from benchmarks.papers.runs import Results, accuracy
from fastent.features.sets import FEATURE_SETS
from fastent.simulate import RADAR_CLASSES, Simulation

POWER_STEP_DB, POWER_SCATTER_DB = 1.0, 1.0
CARRIER_STEP_HZ = 2e6
GAIN_FREE = list(FEATURE_SETS["radar7"])
# Fuzzy and slope entropy as the paper defines them: with thresholds in the signal's own units.
GAIN_BOUND = ["fuzzy_entropy:q=0.2", "slope_entropy:standardize=False", *GAIN_FREE[2:]]


def extract(frames: np.ndarray) -> tuple[np.ndarray, Sequence[str]]:
    values, names = extractor(",".join(GAIN_FREE + GAIN_BOUND))(frames)
    return np.column_stack([values, frames.var(axis=1)]), [*names, "variance"]


def unmarked(count: int, snr_db: float, *, seed: np.random.Generator) -> Simulation:
    return fe.simulate.radar(count, snr_db, seed=seed)


def marked_by_power(count: int, snr_db: float, *, seed: np.random.Generator) -> Simulation:
    return _with_class_power(unmarked(count, snr_db, seed=seed), seed)


def marked_by_both(count: int, snr_db: float, *, seed: np.random.Generator) -> Simulation:
    parts = [
        fe.simulate.radar(
            count, snr_db, seed=seed, classes=[name], carrier=25e6 + CARRIER_STEP_HZ * (number - 3)
        )
        for number, name in enumerate(RADAR_CLASSES)
    ]
    fields = ("frames", "labels", "snr_db")
    joined = {field: np.concatenate([getattr(part, field) for part in parts]) for field in fields}
    return _with_class_power(replace(parts[0], **joined), seed)


def _with_class_power(data: Simulation, generator: np.random.Generator) -> Simulation:
    steps = np.array([RADAR_CLASSES.index(label) - 3 for label in data.labels])
    decibels = POWER_STEP_DB * steps + POWER_SCATTER_DB * generator.uniform(-1, 1, len(steps))
    return replace(data, frames=data.frames * 10 ** (decibels[:, None] / 20))


def experiment(results: Results, sizes: Sequence[int], snrs: list[int], cache: Path) -> None:
    def table(simulator: Simulator, snr: int, seed: int, names: list[str]) -> Table:
        return simulated_table(simulator, extract, sizes[seed], [snr], seed, cache).columns(names)

    cases = [
        ("Nothing", "The paper's, with absolute thresholds", unmarked, GAIN_BOUND),
        ("Power", "`radar7`, free of gain", marked_by_power, GAIN_FREE),
        ("Power", "The paper's, with absolute thresholds", marked_by_power, GAIN_BOUND),
        ("Power", "Its fuzzy entropy alone", marked_by_power, GAIN_BOUND[:1]),
        ("Power", "Variance alone", marked_by_power, ["variance"]),
        ("Power and carrier", "The paper's, with absolute thresholds", marked_by_both, GAIN_BOUND),
    ]
    rows = []
    for marks, features, simulator, names in cases:
        splits = ([table(simulator, snr, seed, names) for seed in (0, 1)] for snr in snrs)
        rows.append([marks, features, *(accuracy("paper_stacking", *split) for split in splits)])
    header = ["Differs by class", "Features", *(f"{snr} dB" for snr in snrs)]
    results.table("Accuracy with a leak", header, rows)
