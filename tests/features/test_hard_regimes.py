"""Parameters and signals at which a kernel changes its method."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial import KDTree

import fastent as fe
from fastent import jit
from fastent.features.templates import similarity
from fastent.kernels.symbolic import lempel_ziv
from tests import naive
from tests.all_pairs import by_all_pairs
from tests.signals import KINDS, assert_close, make


def spiked(length):
    x = make("noise", length)
    x[length // 3] = 40 * length**0.5
    return x


@pytest.mark.parametrize("m", [1, 2, 4])
@pytest.mark.parametrize("x", [make("heavy", 1300), spiked(1025), make("tied", 2100)], ids=len)
def test_templates_that_mostly_match(x, m):
    options = {"m": m, "delay": 1 + m // 4, "tolerance": 3.0 if x.size == 2100 else 0.2 * x.std()}
    for name in "sample_entropy", "approximate_entropy":
        assert_close(getattr(fe, name)(x, **options), getattr(naive, name)(x, **options), 1e-12)
    expected = naive.cross_approximate_entropy(x, x[:700] + 0.5, **options)
    assert_close(fe.cross_approximate_entropy(x, x[:700] + 0.5, **options), expected, 1e-12)


def test_a_long_frame_whose_templates_mostly_match():
    x, tolerance = make("heavy", 11_000), 15.0
    trees = [KDTree(naive.templates(x, length)[: x.size - 3]) for length in (3, 4)]
    pairs = [tree.count_neighbors(tree, tolerance, p=np.inf) - tree.n for tree in trees]
    assert_close(fe.sample_entropy(x, m=3, tolerance=tolerance), naive.log_ratio(*pairs), 1e-14)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("power", "r"), [(1.0, 0.03), (1.0, 1e-3), (2.0, 5e-4), (2.0, 2e-6)])
def test_a_narrow_similarity_keeps_the_series(monkeypatch, kind, power, r):
    x = make(kind, 12_000)
    monkeypatch.delattr(similarity, "_by_pairs")
    assert_close(fe.fuzzy_entropy(x, power=power, r=r), by_all_pairs(x, 2, power, r), 3e-10)


@pytest.mark.parametrize("kind", ["noise", "tied", "heavy"])
@pytest.mark.parametrize(
    ("m", "power", "r"),
    [(1, 3.0, 1e-6), (2, 2.0, 1e-8), (4, 2.0, 1e-3), (5, 1.0, 1e-5), (3, 0.5, 0.01)],
)
def test_pairs_that_are_too_far_apart_are_left_out(kind, m, power, r):
    x = make(kind, 8200)
    assert_close(fe.fuzzy_entropy(x, m=m, power=power, r=r), by_all_pairs(x, m, power, r))


@pytest.mark.parametrize("kind", ["noise", "tied", "heavy"])
@pytest.mark.parametrize("power", [1.0, 2.0])
def test_a_slab_that_is_cut_into_stripes(monkeypatch, kind, power):
    x = make(kind, 9000)
    monkeypatch.setattr(similarity, "_STRIPE_BITS", 9)
    found = fe.fuzzy_entropy(x, power=power, n_jobs=7)
    assert_close(found, by_all_pairs(x, 2, power, 0.2), 1e-10)
    assert found == fe.fuzzy_entropy(x, power=power, n_jobs=1)


TIME = np.arange(1031)
NEARLY_LOW_RANK = {
    "damped": np.exp(-600 * TIME / 1031) * np.cos(0.3 * TIME),
    "growing": np.exp(0.1 * TIME + 0.3j * TIME),
    "tone": np.cos(0.3 * TIME),
    "cubic": TIME**3.0,
    "pulse": np.exp(-(((TIME - 300) / 40) ** 2)),
    **{
        f"noise at {level}": np.exp(0.3j * TIME) + level * make("noise", 1031)
        for level in (1e-8, 1e-7, 1e-6)
    },
}


@pytest.mark.parametrize("kind", NEARLY_LOW_RANK)
@pytest.mark.parametrize(("m", "delay"), [(3, 1), (16, 1), (40, 25), (100, 1)])
def test_singular_values_near_rounding_noise(kind, m, delay):
    x = NEARLY_LOW_RANK[kind]
    matrix = sliding_window_view(naive.standardize(x), (m - 1) * delay + 1)[:, ::delay]
    expected = naive.shannon(np.linalg.svd(matrix, compute_uv=False))
    assert abs(fe.svd_entropy(x, m=m, delay=delay) - expected) < 5e-6


def test_the_compiled_svd_entropy_near_rounding_noise():
    x = NEARLY_LOW_RANK["damped"]
    assert_close(jit.svd_entropy(x, 100), fe.svd_entropy(x, m=100))


@given(st.lists(st.tuples(st.text("01", min_size=1, max_size=40), st.integers(1, 70)), min_size=1))
def test_comparing_bits_finds_the_phrases_of_the_automaton(runs):
    """Repeats longer than a window are rare in the signals that other tests use."""
    bits = np.array([[bit == "1" for motif, times in runs for bit in motif * times]])
    assert lempel_ziv.count_bit_phrases(bits) == lempel_ziv.count_phrases(bits.astype(np.int32))
