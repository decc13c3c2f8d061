"""Signals too long for the obvious definitions."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import fastent as fe
from fastent.core.registry import FEATURES
from fastent.core.specs import Spec
from tests import naive
from tests.all_pairs import by_all_pairs
from tests.declared import SINGLE, required, specs
from tests.signals import KINDS, assert_close, make


@pytest.mark.parametrize("kind", KINDS)
def test_nested_strips_count_exactly(kind):
    x = make(kind, 40_000 if kind in ("tied", "heavy") else 70_000)
    tolerance = 1.0 if kind == "tied" else 0.2 * x.std()
    trees = [KDTree(naive.templates(x, length)[: x.size - 2]) for length in (2, 3)]
    pairs = [tree.count_neighbors(tree, tolerance, p=np.inf) - tree.n for tree in trees]
    for n_jobs in 1, 3:
        found = fe.sample_entropy(x, tolerance=tolerance, n_jobs=n_jobs)
        assert_close(found, naive.log_ratio(*pairs), 1e-14)


@pytest.mark.parametrize("kind", [*KINDS, "spikes", "ramp"])
@pytest.mark.parametrize("power", [1.0, 2.0])
def test_the_fuzzy_series_stays_right(kind, power):
    special = {"spikes": (make("noise", 25_000) > 3) * 1.0, "ramp": np.arange(25_000.0)}
    x = special[kind] if kind in special else make(kind, 25_000)
    found = fe.fuzzy_entropy(x, power=power, n_jobs=3)
    assert_close(found, by_all_pairs(x, 2, power, 0.2), 1e-10)
    assert found == fe.fuzzy_entropy(x, power=power, n_jobs=1)


def test_heartbeat_intervals(data_dir):
    x = np.loadtxt(data_dir / "series/rr_long.txt")
    assert_close(fe.fuzzy_entropy(x), by_all_pairs(x, 2, 2.0, 0.2))


@pytest.mark.parametrize("name", SINGLE)
def test_every_feature_takes_a_long_frame(name):
    is_quick = Spec(FEATURES[name], required(name)).rule("cost", 110_000) < 1
    length = 110_000 if is_quick else 21_000
    x = make("tone", length) + make("noise", length)
    table = fe.extract(x, specs(name), n_jobs=3)
    assert np.isfinite(table.values).all()
    np.testing.assert_array_equal(table.values, fe.extract(x, specs(name), n_jobs=1).values)
