"""Sequential forward selection (SFS) and its floating form (SFFS)."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fastent.core.checks import integer
from fastent.core.neighbours import MOST_NEIGHBOURS
from fastent.core.progress import progress_bar
from fastent.core.workers import Workers
from fastent.learn.estimators.classifiers import as_classifier
from fastent.learn.estimators.folds import (
    encode_groups,
    encode_labels,
    fold_accuracy,
    make_folds,
)
from fastent.learn.selection.knn_scores import Subset, knn_scores


class Selector(SelectorMixin, BaseEstimator):
    """What both selectors share: labels are required, and `fit` leaves a mask in `support_`."""

    n_features: int | None
    support_: NDArray[np.bool_]

    def _check_input(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
        table, labels = validate_data(self, X, y, dtype=np.float64)
        if self.n_features is not None:
            integer(1)("n_features", self.n_features)
            if self.n_features > table.shape[1]:
                raise ValueError(
                    f"n_features is {self.n_features}, but there are {table.shape[1]} feature(s)"
                )
        return table, labels

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class SequentialSelector(Selector):
    """Sequential forward selection (SFS) of features, and its floating form (SFFS).

    It adds, one at a time, the feature that most raises cross-validated accuracy.
    The table is used as given: standardise it first, as for any nearest-neighbour method.

    Parameters
    ----------
    n_features : int, optional
        How many to select. By default the search stops after three additions without a gain,
        and keeps the best subset that it met.
    floating : bool
        SFFS: after each addition, drop features while that beats the best subset of that size.
    n_neighbors : int
        k of the compiled Euclidean KNN that scores subsets.
    cv : int or splitter
        Stratified folds, not shuffled, as in scikit-learn.
    estimator : classifier or str, optional
        Scores subsets in place of the compiled KNN.
    n_jobs : int, optional
        Threads over the candidate subsets; -1 for all cores.
    progress : bool
        Whether to show a progress bar.

    Attributes
    ----------
    selected_ : ndarray
        The chosen columns, in the order that they were added.
    score_ : float
        Their mean accuracy over the folds. It guided the search, so it is optimistic.
    scores_ : ndarray
        The same for the first one of them, the first two, and so on.
    subsets_ : dict
        For each size, the best subset met and its score.

    Examples
    --------
    Column 3 has twice the weight of column 1 in the class, and the others have none.

    >>> X = np.random.RandomState(0).randn(400, 5)
    >>> SequentialSelector(2).fit(X, 2 * X[:, 3] + X[:, 1] > 0).selected_.tolist()
    [3, 1]
    """

    def __init__(
        self,
        n_features: int | None = None,
        *,
        floating: bool = False,
        n_neighbors: int = 5,
        cv: Any = 5,
        estimator: Any = None,
        n_jobs: int | None = None,
        progress: bool = False,
    ) -> None:
        self.n_features = n_features
        self.floating = floating
        self.n_neighbors = n_neighbors
        self.cv = cv
        self.estimator = estimator
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Select columns of `X`. Rows with the same value in `groups` stay in one fold."""
        integer(1, MOST_NEIGHBOURS)("n_neighbors", self.n_neighbors)
        table, labels = self._check_input(X, y)
        codes = encode_labels(labels)[1]
        members = encode_groups(groups, len(codes))
        folds = make_folds(self.cv, labels, members)
        scores: dict[frozenset[int], float] = {}

        def best_of(candidates: Iterable[Subset]) -> tuple[Subset, float]:
            keys = {subset: frozenset(subset) for subset in candidates}
            new = [subset for subset, key in keys.items() if key not in scores]
            if self.estimator is None:
                found = knn_scores(table, codes, folds, new, self.n_neighbors, workers)
            else:
                found = workers.map(estimator_score, new)
            scores.update(zip(map(frozenset, new), found, strict=True))
            return max(((subset, scores[key]) for subset, key in keys.items()), key=itemgetter(1))

        def estimator_score(subset: Subset) -> float:
            estimator, part = as_classifier(self.estimator), table[:, sorted(subset)]
            return float(
                np.mean([fold_accuracy(estimator, part, codes, members, f) for f in folds])
            )

        most = self.n_features or table.shape[1]
        bar = progress_bar(most, enabled=self.progress, description="Selecting")
        with Workers(self.n_jobs) as workers, bar as advance:
            self.subsets_ = self._search(best_of, advance)
            subset, self.score_ = self.subsets_[self.n_features or _best_size(self.subsets_)]
            self.scores_ = np.array([best_of([subset[: n + 1]])[1] for n in range(len(subset))])
        self.selected_ = np.array(subset)
        self.support_ = np.isin(np.arange(table.shape[1]), subset)
        return self

    def _search(
        self,
        best_of: Callable[[Iterable[Subset]], tuple[Subset, float]],
        advance: Callable[[int], object],
    ) -> dict[int, tuple[Subset, float]]:
        columns = range(self.n_features_in_)
        records: dict[int, tuple[Subset, float]] = {}
        subset: Subset = ()
        while len(subset) < (self.n_features or len(columns)):
            subset, score = best_of((*subset, new) for new in columns if new not in subset)
            advance(len(subset) not in records)
            if len(subset) not in records or score > records[len(subset)][1]:
                records[len(subset)] = subset, score
            while self.floating and len(subset) > 2:
                smaller, smaller_score = best_of(
                    tuple(column for column in subset if column != dropped)
                    for dropped in sorted(subset[:-1], reverse=True)
                )
                if smaller_score <= max(score, records[len(smaller)][1]):
                    break
                subset, score = records[len(smaller)] = smaller, smaller_score
            if self.n_features is None and len(subset) >= _best_size(records) + 3:
                break
        return records


def _best_size(records: dict[int, tuple[Subset, float]]) -> int:
    """The smallest size with the highest score."""
    return max(records, key=lambda size: records[size][1])
