"""Whether a row of features is like those that a recogniser was trained on.

There are two tests. The first takes a row's difference from its nearest rows of a class, in units
of how that class's rows differ from their own neighbours, and keeps the nearest class. The second
is a logistic regression against noise, which frames at a low SNR lie too near for the first.

Each limit comes from the scores of training rows that were held out by group. An exponential tail
is fitted to the highest, with allowance for how few they are, so a small or varied training set
refuses less, not more.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from fastent.learn.estimators.folds import make_folds
from fastent.learn.estimators.groups import Indices, count_groups, cut_lone_groups
from fastent.learn.estimators.logistic import logistic_regression

# The shares of frames like the training ones that the two tests aim to refuse.
_FALSE_STRANGERS, _FALSE_NOISE = 3e-4, 1.5e-3
_NEIGHBOURS = 5
_MOST_ROWS = 3000
_FEWEST_ROWS = 5
# Past this many columns their correlations are left out.
_MOST_CORRELATED = 256
_POOLED_SHARE = 0.1
_LEAST_VARIANCE = 1e-4
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class _Class:
    rows: NDArray
    whitening: NDArray

    def distances(self, rows: NDArray) -> NDArray:
        """The logarithm of each row's mean whitened difference from its neighbours."""
        differences = _from_neighbours(rows, self.rows)
        is_matrix = self.whitening.ndim == 2
        whitened = differences @ self.whitening if is_matrix else differences * self.whitening
        return np.log(abs(whitened).mean(axis=1) + 1e-3)


@dataclass(frozen=True)
class Novelty:
    """Both tests, for standardised rows. With too few training rows, every row passes."""

    classes: list[_Class]
    typical: NDArray
    limit: float
    noise_test: Any = None
    noise_limit: float = np.inf

    @classmethod
    def of(
        cls, scores: NDArray, codes: Indices, groups: Indices | None, noise: NDArray | None
    ) -> "Novelty":
        """From the training rows, their classes and groups, and rows of noise."""
        if np.bincount(codes).min() < _FEWEST_ROWS:
            return cls([], np.zeros(0), np.inf)
        rows = _some_of_each_class(codes, groups)
        scores, codes = scores[rows], codes[rows]
        groups = None if groups is None else groups[rows]
        folds = make_folds(5, codes, cut_lone_groups(codes, groups), seed=0)
        distances = np.empty((len(codes), codes.max() + 1))
        noisiness = np.empty(len(codes))
        for train, test in folds:
            classes = _fit_classes(scores[train], codes[train])
            distances[test] = np.transpose([one.distances(scores[test]) for one in classes])
            if noise is not None:
                noisiness[test] = _noise_test(scores[train], noise).decision_function(scores[test])

        typical = np.array([np.median(own[codes == k]) for k, own in enumerate(distances.T)])
        strangeness = (distances - typical).min(axis=1)
        limit = float(np.log(_tail_limit(np.exp(strangeness), _FALSE_STRANGERS)))
        if groups is not None:
            limit += _margin_between_groups(strangeness, codes, groups)
        if noise is None:
            return cls(_fit_classes(scores, codes), typical, limit)
        noise_limit = max(0.0, _tail_limit(noisiness, _FALSE_NOISE))
        return cls(
            _fit_classes(scores, codes), typical, limit, _noise_test(scores, noise), noise_limit
        )

    def is_familiar(self, scores: NDArray) -> NDArray[np.bool_]:
        passed = np.ones(len(scores), bool)
        for start in range(0, len(scores) if self.classes else 0, _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            distances = np.transpose([one.distances(scores[part]) for one in self.classes])
            passed[part] = (distances - self.typical).min(axis=1) <= self.limit
            if self.noise_test is not None:
                passed[part] &= self.noise_test.decision_function(scores[part]) <= self.noise_limit
        return passed

    def is_nearer_noise(self, scores: NDArray) -> NDArray[np.bool_]:
        """Than the training rows. Some of those are too, so only many such rows prove anything."""
        if self.noise_test is None or not len(scores):
            return np.zeros(len(scores), bool)
        return self.noise_test.decision_function(scores) > 0


def _some_of_each_class(codes: Indices, groups: Indices | None) -> Indices:
    """Rows that are spread evenly over the groups."""
    most = max(_MOST_ROWS // (codes.max() + 1), 10 * _FEWEST_ROWS)
    priority = np.random.RandomState(0).random(len(codes))
    if groups is not None:
        priority *= np.bincount(groups)[groups]
    order = np.argsort(priority)
    chosen = [order[codes[order] == code][:most] for code in range(codes.max() + 1)]
    return np.sort(np.concatenate(chosen))


def _from_neighbours(rows: NDArray, known: NDArray, *, are_known: bool = False) -> NDArray:
    """Each row less the mean of its nearest known rows, other than itself."""
    distances = (known * known).sum(axis=1) - 2 * rows @ known.T
    count = min(_NEIGHBOURS, len(known))
    if are_known and len(known) > 1:
        np.fill_diagonal(distances, np.inf)
        count = min(count, len(known) - 1)
    nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
    return rows - sum(known[column] for column in nearest.T) / count


def _fit_classes(scores: NDArray, codes: Indices) -> list[_Class]:
    members = [scores[codes == code] for code in range(codes.max() + 1)]
    differences = [_from_neighbours(own, own, are_known=True) for own in members]
    pooled = _covariance(np.vstack(differences))
    return [
        _Class(rows, _whitening(_covariance(own) + _POOLED_SHARE * pooled, len(rows)))
        for rows, own in zip(members, differences, strict=True)
    ]


def _covariance(differences: NDArray) -> NDArray:
    if differences.shape[1] > _MOST_CORRELATED:
        return (differences**2).mean(axis=0)
    return differences.T @ differences / len(differences)


def _whitening(covariance: NDArray, rows: int) -> NDArray:
    """The inverse square root, with the correlations shrunk as far as the rows are few."""
    if covariance.ndim == 1:
        return (covariance + _LEAST_VARIANCE) ** -0.5
    shrinkage = max(0.1, len(covariance) / (len(covariance) + rows))
    diagonal = np.diag(shrinkage * np.diag(covariance) + _LEAST_VARIANCE)
    values, vectors = np.linalg.eigh((1 - shrinkage) * covariance + diagonal)
    return vectors / np.sqrt(values) @ vectors.T


def _noise_test(scores: NDArray, noise: NDArray) -> Any:
    is_noise = np.arange(len(scores) + len(noise)) >= len(scores)
    test = logistic_regression(C=1.0, class_weight="balanced", max_iter=2000, tol=1e-3)
    # Noise may lie a million deviations away, where no solver converges.
    return test.fit(np.vstack([scores, noise.clip(-30, 30)]), is_noise)


def _tail_limit(scores: NDArray, share: float) -> float:
    """What this share of further scores is expected to exceed."""
    count = int(np.clip(len(scores) // 10, _FEWEST_ROWS, 50))
    base, *highest = np.sort(scores)[-count - 1 :]
    excess = np.sum(np.subtract(highest, base))
    return float(base + excess * ((count / len(scores) / share) ** (1 / count) - 1))


def _margin_between_groups(scores: NDArray, codes: Indices, groups: Indices) -> float:
    """Frames of one recording vary together, so few recordings understate the tail."""
    if count_groups(codes, groups).min() < 2:
        return np.inf  # nothing says how far a class's next recording may lie
    members = np.unique(groups, return_inverse=True)[1]
    means = np.bincount(members, scores) / np.bincount(members)
    allowance = stats.t.isf(0.005, len(means) - 1) * np.sqrt(1 + 1 / len(means))
    return float(means.std(ddof=1) * (allowance - stats.norm.isf(0.005)))
