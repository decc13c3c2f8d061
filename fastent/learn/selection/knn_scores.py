"""The cross-validated accuracy of a KNN on many subsets of a table's columns."""

from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from fastent.core.neighbours import MOST_EXTRAS, NeighbourIndex, in_tasks, spatial_order
from fastent.core.workers import Workers
from fastent.kernels.support.neighbours import count_votes
from fastent.learn.estimators.folds import Fold, Indices

Subset = tuple[int, ...]


def knn_scores(
    table: NDArray,
    codes: Indices,
    folds: list[Fold],
    subsets: list[Subset],
    k: int,
    workers: Workers,
) -> list[float]:
    """Each subset's mean accuracy. Neighbouring subsets that differ in their last column alone
    are scored in one search."""
    batches: list[list[Subset]] = []
    for shared, members in groupby(subsets, key=lambda subset: subset[:-1]):
        alike, size = list(members), MOST_EXTRAS if shared else 1
        batches += [alike[start : start + size] for start in range(0, len(alike), size)]
    fold_of = _fold_numbers(folds, len(codes))

    def score(batch: list[Subset]) -> NDArray:
        part = table.take(batch[0] if len(batch) == 1 else batch[0][:-1], axis=1)
        extras = None if len(batch) == 1 else table.take([subset[-1] for subset in batch], axis=1)

        def hits(index: NeighbourIndex, rows: Indices) -> NDArray:
            found = workers.map(lambda task: _vote(index, task, codes, k), in_tasks(rows, part, k))
            return np.concatenate(found) == codes[rows, None]

        def index_of(rows: Indices) -> NeighbourIndex:
            candidates = _first_of_equals(part, rows, fold_of, k) if extras is None else rows
            return NeighbourIndex(part, candidates, fold_of, extras=extras)

        if fold_of is None:
            tests = (hits(index_of(train), test) for train, test in folds)
        else:  # one index serves all the folds
            rows = np.arange(len(codes))
            index = index_of(rows)
            rows = index.rows if len(index.rows) == len(rows) else spatial_order(part, rows)
            right = np.empty((len(codes), len(batch)), bool)
            right[rows] = hits(index, rows)
            tests = (right[test] for _, test in folds)
        accuracies = np.column_stack([test.mean(axis=0) for test in tests])
        return accuracies.mean(axis=1)

    return [float(value) for values in workers.map(score, batches) for value in values]


def _first_of_equals(table: NDArray, rows: Indices, fold_of: Indices | None, k: int) -> Indices:
    """Of equal rows in one fold, only the first k can be neighbours. A feature with few values
    has thousands, which every search would otherwise visit."""
    keys = table[rows] if fold_of is None else np.column_stack([table[rows], fold_of[rows]])
    order = np.lexsort([rows, *keys.T])
    is_surplus = np.zeros(len(rows), bool)
    is_surplus[order[k:]] = (keys[order[k:]] == keys[order[:-k]]).all(axis=1)
    return rows[~is_surplus]


def _fold_numbers(folds: list[Fold], count: int) -> Indices | None:
    """The fold that tests each row, if every row is tested once against all the other folds."""
    numbers = np.full(count, -1)
    for number, (train, test) in enumerate(folds):
        if (np.bincount(np.concatenate([train, test]), minlength=count) != 1).any():
            return None
        numbers[test] = number
    return numbers if sum(len(test) for _, test in folds) == count and numbers.min() >= 0 else None


def _vote(index: NeighbourIndex, rows: Indices, codes: Indices, k: int) -> Indices:
    """The commonest class among each row's neighbours, the lowest of equals: (rows, searches)."""
    winners = np.empty((len(rows), index.searches), np.intp)
    count_votes(index.nearest(rows, k).reshape(winners.size, -1), codes, winners.ravel())
    return winners
