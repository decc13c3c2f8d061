"""A recogniser's refusal of noise, and of frames unlike those that it was trained on.

Many recognisers are never asked, so the work is put off until one is. `novelty` has the tests.
"""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastent.learn.estimators.groups import Indices
from fastent.learn.estimators.layout import Layout, has_features
from fastent.learn.estimators.novelty import Novelty
from fastent.learn.estimators.scaling import Scaling

NOISE_FRAMES = 128
_MOST_NOISE_SAMPLES = 2**22


@dataclass(frozen=True, eq=False)
class Noise:
    """The features of noise: those that are `known`, or else those of white noise."""

    layout: Layout
    n_jobs: int | None = None
    known: NDArray | None = None

    @functools.cached_property
    def table(self) -> NDArray:
        if self.known is not None:
            return self.known
        bank = self.layout.banks[0]
        count = min(NOISE_FRAMES, _MOST_NOISE_SAMPLES // bank.length)
        if count and not self.layout.is_wide:
            frames = _white_noise(bank.length, bank.is_complex, count)
            table = self.layout.table([frames], self.n_jobs)
            louder = self.layout.table([64 * frames[:1]], self.n_jobs)
            # Where the features depend on the level, noise of one level stands for no other.
            if np.allclose(louder, table[:1], rtol=1e-3, atol=1e-3, equal_nan=True):
                return table
        return np.empty((0, len(self.layout.columns)))

    def with_rows(self, rows: NDArray) -> "Noise":
        return Noise(self.layout, known=np.vstack([self.table, rows]))


def _white_noise(length: int, is_complex: bool, count: int) -> NDArray:
    """Frames that are the same in every release of NumPy."""
    parts = np.random.RandomState(0).normal(size=(count, length, 2))
    return parts.view(complex)[..., 0] / np.sqrt(2) if is_complex else parts[..., 0]


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Judges rows of features by the training rows, with their classes and groups, and by noise."""

    table: NDArray
    codes: Indices
    groups: Indices | None
    scaling: Scaling
    noise: Noise | None

    @functools.cached_property
    def _novelty(self) -> Novelty:
        noise = self.scaling.apply(self.noise.table if self.noise else self.table[:0])
        scores = self.scaling.apply(self.table)
        return Novelty.of(scores, self.codes, self.groups, noise if len(noise) else None)

    def is_familiar(self, table: NDArray) -> NDArray[np.bool_]:
        return has_features(table) & self._novelty.is_familiar(self.scaling.apply(table))

    def is_nearer_noise(self, table: NDArray) -> NDArray[np.bool_]:
        """Whether each row is more like noise than like the training rows."""
        return self._novelty.is_nearer_noise(self.scaling.apply(table))
