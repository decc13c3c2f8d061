import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import fastent as fe
from fastent.core.neighbours import NeighbourIndex
from fastent.learn.selection import knn_scores


@given(
    seed=st.integers(0, 99),
    count=st.sampled_from([2, 63, 64, 65, 129, 700]),
    columns=st.integers(1, 5),
    k=st.sampled_from([1, 5, 70]),
    levels=st.sampled_from([1, 3, 2**20]),
    manhattan=st.booleans(),
)
def test_neighbours_are_the_nearest_with_ties_by_row(seed, count, columns, k, levels, manhattan):
    generator = np.random.default_rng(seed)
    table, extras = np.hsplit(
        generator.integers(levels, size=(count, columns + 3)) * 1.0, [columns]
    )
    groups = generator.integers(8, size=count)
    rows = generator.permutation(count)[: max(1, count - seed % 3)]
    index = NeighbourIndex(table, rows, groups, extras=extras, manhattan=manhattan)
    found = index.nearest(np.arange(count), k)

    for search in range(3):
        points = np.column_stack([table, extras[:, search]])
        distances = cdist(points, points, "cityblock" if manhattan else "sqeuclidean")
        distances[(groups[:, None] == groups) | ~np.isin(np.arange(count), rows)] = np.inf
        expected = np.argsort(distances, axis=1, kind="stable")[:, : min(k, len(rows))]
        expected[np.isinf(np.take_along_axis(distances, expected, axis=1))] = -1
        np.testing.assert_array_equal(found[:, search], expected)


def slow_relieff(X, y, k):
    X = (X - X.min(axis=0)) / np.ptp(X, axis=0).clip(1e-300)
    weights = np.zeros(X.shape[1])
    for row, label in enumerate(y):
        differences = abs(X - X[row])
        order = [i for i in np.argsort(differences.sum(axis=1), kind="stable") if i != row]
        for other in np.unique(y):
            if nearest := [i for i in order if y[i] == other][:k]:
                factor = -1 if other == label else np.mean(y == other) / np.mean(y != label)
                weights += factor * differences[nearest].mean(axis=0)
    return weights / len(y)


@pytest.mark.parametrize("sizes", [(40, 40), (90, 25, 4, 1)])
@pytest.mark.parametrize("tied", [False, True])
def test_relieff_is_its_definition(sizes, tied):
    generator = np.random.default_rng(0)
    y = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = generator.normal(size=(len(y), 5)) + np.outer(y, [1, 0.5, 0, 0, 0])
    X = np.column_stack([X.round().clip(0, 2) if tied else X * 1e3, np.ones(len(y))])
    weights = fe.ReliefF(n_jobs=2).fit(X, y).feature_importances_
    np.testing.assert_allclose(weights, slow_relieff(X, y, 10), atol=1e-12)


def test_relieff_agrees_with_skrebate():
    skrebate = pytest.importorskip("skrebate")
    X, y = make_classification(90, 6, n_informative=3, n_classes=3, flip_y=0, random_state=0)
    theirs = skrebate.ReliefF(n_neighbors=10).fit(X, y).feature_importances_
    np.testing.assert_allclose(fe.ReliefF().fit(X, y).feature_importances_, theirs, atol=1e-9)


def test_relieff_keeps_the_heaviest_or_those_above_a_threshold(table):
    X, y = table
    top = fe.ReliefF(n_features=4).fit(X, y)
    np.testing.assert_array_equal(top.transform(X), X[:, :4])
    assert set(fe.ReliefF(threshold=0.02).fit(X, y).selected_) == {0, 1, 2, 3}


def test_groups_stop_both_selectors_from_rewarding_near_copies(memorable):
    X, y, groups = memorable
    assert fe.SequentialSelector(2, n_neighbors=1).fit(X, y).score_ > 0.95
    assert fe.SequentialSelector(2, n_neighbors=1).fit(X, y, groups).score_ < 0.7
    assert fe.ReliefF(3).fit(X, y).feature_importances_.min() > 0.05
    assert fe.ReliefF(3).fit(X, y, groups).feature_importances_.max() < 0.03


@pytest.mark.parametrize("floating", [False, True])
def test_the_choice_is_mlxtends(floating, monkeypatch):
    rival = pytest.importorskip("mlxtend.feature_selection").SequentialFeatureSelector
    # mlxtend compares versions as text, and so takes 1.10 for older than 1.4.
    monkeypatch.setattr("mlxtend.feature_selection.utilities.sklearn_version", "1.9", raising=False)
    X, y = make_classification(200, 9, n_informative=6, n_classes=4, random_state=3)
    theirs = rival(KNeighborsClassifier(4), k_features=6, floating=floating, cv=3).fit(X, y)
    ours = fe.SequentialSelector(6, floating=floating, n_neighbors=4, cv=3, n_jobs=2).fit(X, y)
    for size, (subset, score) in ours.subsets_.items():
        assert tuple(sorted(subset)) == theirs.subsets_[size]["feature_idx"]
        assert score == pytest.approx(theirs.subsets_[size]["avg_score"])


@pytest.mark.parametrize("cv", [4, ShuffleSplit(2, train_size=0.5, test_size=0.3, random_state=0)])
def test_the_compiled_knn_scores_as_scikit_learns(cv):
    X, y = make_classification(150, 11, n_informative=5, n_classes=4, random_state=0)
    compiled = fe.SequentialSelector(3, n_neighbors=6, cv=cv).fit(X, y)
    general = fe.SequentialSelector(3, estimator=KNeighborsClassifier(6), cv=cv).fit(X, y)
    assert compiled.subsets_ == general.subsets_


def test_floating_drops_a_feature_that_two_others_replace():
    generator = np.random.default_rng(0)
    a, b = generator.normal(size=(2, 600))
    X, y = np.column_stack([a + b + 0.9 * generator.normal(size=600), a, b]), a + b > 0
    plain, floating = (fe.SequentialSelector(3, floating=f).fit(X, y) for f in (False, True))
    assert 0 in plain.subsets_[2][0]
    assert set(floating.subsets_[2][0]) == {1, 2}


def test_any_estimator_chooses_as_in_scikit_learn(table):
    theirs = SequentialFeatureSelector(GaussianNB(), n_features_to_select=3).fit(*table)
    ours = fe.SequentialSelector(3, estimator=GaussianNB()).fit(*table)
    np.testing.assert_array_equal(ours.get_support(), theirs.get_support())


def test_without_a_size_it_keeps_the_best_subset(table):
    selector = fe.SequentialSelector().fit(*table)
    assert selector.score_ == selector.scores_[-1] == max(s for _, s in selector.subsets_.values())
    assert {0, 1, 2, 3} <= set(selector.selected_)


@pytest.mark.parametrize("selector", [fe.SequentialSelector, fe.ReliefF])
def test_impossible_sizes_are_refused(table, selector):
    with pytest.raises(ValueError, match="there are 8 feature"):
        selector(n_features=9).fit(*table)
    with pytest.raises(ValueError, match="n_neighbors"):
        selector(n_neighbors=0).fit(*table)


@pytest.mark.parametrize("cv", [3, ShuffleSplit(2, random_state=0)])
def test_passing_over_equal_rows_changes_no_score(monkeypatch, cv):
    generator = np.random.default_rng(0)
    X, y = generator.integers(4, size=(300, 3)), generator.integers(3, size=300)
    found = fe.SequentialSelector(3, floating=True, cv=cv).fit(X, y).subsets_
    monkeypatch.setattr(knn_scores, "_first_of_equals", lambda table, rows, fold_of, k: rows)
    assert fe.SequentialSelector(3, floating=True, cv=cv).fit(X, y).subsets_ == found
