"""ReliefF feature weights."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastent.core.checks import integer
from fastent.core.neighbours import MOST_NEIGHBOURS, NeighbourIndex, in_tasks, spatial_order
from fastent.core.workers import Workers
from fastent.learn.estimators.folds import encode_groups, encode_labels
from fastent.learn.estimators.groups import Indices
from fastent.learn.selection.sequential import Selector


class ReliefF(Selector):
    """ReliefF: weighs each feature by how well it parts near rows of different classes.

    It is Kononenko's (1994), over every row. Features are scaled to their range and distance is
    Manhattan. A feature's weight is its mean difference to the nearest rows of each other class,
    weighted by that class's share, less its mean difference to the nearest of the row's own.

    Parameters
    ----------
    n_neighbors : int
        Neighbours taken from each class, or as many as it has.
    n_features : int, optional
        How many features `transform` keeps; by default those that weigh more than `threshold`.
    threshold : float
        The weight that a feature must pass, if `n_features` is not given.
    n_jobs : int, optional
        Threads; -1 for all cores.

    Attributes
    ----------
    feature_importances_ : ndarray
        The weights, between −1 and 1.
    selected_ : ndarray
        The chosen columns, the heaviest first.

    Examples
    --------
    Columns 1 and 3 give the class only together, so no test of one column would find them.

    >>> X = np.random.RandomState(0).randn(400, 5)
    >>> sorted(ReliefF(n_features=2).fit(X, X[:, 1] * X[:, 3] > 0).selected_.tolist())
    [1, 3]
    """

    def __init__(
        self,
        n_neighbors: int = 10,
        *,
        n_features: int | None = None,
        threshold: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.n_features = n_features
        self.threshold = threshold
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Weigh the columns of `X`. With `groups`, a row's neighbours come from other groups."""
        integer(1, MOST_NEIGHBOURS)("n_neighbors", self.n_neighbors)
        table, labels = self._check_input(X, y)
        classes, codes = encode_labels(labels)
        members = encode_groups(groups, len(codes))
        ranges = np.ptp(table, axis=0)
        table = np.ascontiguousarray((table - table.min(axis=0)) / np.where(ranges, ranges, 1))

        shares = np.bincount(codes) / len(codes)
        indexes = [
            NeighbourIndex(table, np.flatnonzero(codes == code), members, manhattan=True)
            for code in range(len(classes))
        ]

        def weigh(rows: Indices) -> NDArray:
            total = np.zeros(table.shape[1])
            for code, index in enumerate(indexes):
                found = index.nearest(rows, self.n_neighbors)[:, 0]
                factors = np.where(
                    codes[rows] == code, -1, shares[code] / (1 - shares[codes[rows]])
                )
                exists = found >= 0
                weights = exists * (factors / exists.sum(axis=1).clip(1))[:, None]
                differences = abs(table.take(found, axis=0) - table[rows, None])
                total += np.einsum("qn,qnf->f", weights, differences)
            return total

        # Near rows ask for the same blocks of the indexes, which then stay in cache.
        tasks = in_tasks(spatial_order(table, np.arange(len(codes))), table, self.n_neighbors)
        with Workers(self.n_jobs) as workers:
            self.feature_importances_ = np.sum(workers.map(weigh, tasks), axis=0) / len(codes)

        ranked = np.argsort(-self.feature_importances_, kind="stable")
        heavy = int(np.count_nonzero(self.feature_importances_ > self.threshold))
        self.selected_ = ranked[: self.n_features or heavy]
        self.support_ = np.isin(np.arange(len(ranked)), self.selected_)
        return self
