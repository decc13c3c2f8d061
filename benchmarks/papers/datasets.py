"""Feature tables of simulated frames, cached on disk one SNR at a time."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import fastent as fe
from fastent.io.atomic import atomic_write
from fastent.simulate import Simulation

Simulator = Callable[..., Simulation]
Extractor = Callable[[np.ndarray], tuple[np.ndarray, Sequence[str]]]


@dataclass(frozen=True)
class Table:
    values: np.ndarray
    names: list[str]
    labels: np.ndarray
    snr_db: np.ndarray

    def columns(self, names: Sequence[str]) -> "Table":
        values = self.values[:, [self.names.index(name) for name in names]]
        return Table(values, list(names), self.labels, self.snr_db)

    def rows(self, rows: np.ndarray) -> "Table":
        return Table(self.values[rows], self.names, self.labels[rows], self.snr_db[rows])

    def first_of_each_class(self, count: int) -> "Table":
        runs = [np.flatnonzero(self.labels == label)[:count] for label in np.unique(self.labels)]
        return self.rows(np.sort(np.concatenate(runs)))


def extractor(features: str) -> Extractor:
    def extract(frames: np.ndarray) -> tuple[np.ndarray, Sequence[str]]:
        table = fe.extract(frames, features)
        return table.values, table.names

    return extract


def simulated_table(
    simulator: Simulator,
    extract: Extractor,
    frames_per_class: int,
    snrs_db: Sequence[int],
    seed: int,
    cache: Path,
) -> Table:
    """A cached part is used only if a few probe frames still give the values stored with it."""
    parts = []
    for snr in snrs_db:
        seeds = [seed, snr + 1000]
        probe, names = extract(simulator(1, snr, seed=np.random.default_rng(seeds)).frames)
        key = hashlib.sha256(repr((list(names), frames_per_class, seeds)).encode()).hexdigest()
        path = cache / f"{simulator.__name__}_{snr}dB_{key[:12]}.npz"
        part = dict(np.load(path)) if path.exists() else None
        if part is None or not np.allclose(part["probe"], probe, rtol=1e-6, equal_nan=True):
            data = simulator(frames_per_class, snr, seed=np.random.default_rng(seeds))
            part = {"probe": probe, "values": extract(data.frames)[0], "labels": data.labels}
            cache.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as file:
                np.savez(file, **part)
        parts.append((part["values"], part["labels"], np.full(len(part["labels"]), snr)))
    values, labels, snr_db = map(np.concatenate, zip(*parts, strict=True))
    return Table(values, list(names), labels, snr_db)
