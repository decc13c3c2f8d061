"""`missing="skip"` leaves out just the templates that touch a missing sample."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.spatial import KDTree

import fastent as fe
from fastent.core.declaration import Takes
from fastent.core.registry import FEATURES
from tests import naive
from tests.declared import OURS, signals_for
from tests.signals import KINDS, assert_close, make

pytestmark = pytest.mark.filterwarnings("ignore::fastent.UndefinedFeatureWarning")
SKIPPING = [name for name in OURS if "missing" in FEATURES[name].parameters]


@st.composite
def gapped(draw):
    x = make(
        draw(st.sampled_from(list(KINDS))), draw(st.integers(150, 400)), draw(st.integers(0, 99))
    )
    for start in draw(st.lists(st.integers(0, len(x) - 1), min_size=1, max_size=6)):
        x[start : start + draw(st.integers(1, 8))] = np.nan
    return x


def whole(x, size, delay=1):
    rows = naive.templates(x, size, delay)
    return rows[~np.isnan(rows).any(axis=1)]


def entropy_of(patterns):
    return naive.shannon(list(Counter(map(tuple, patterns)).values()))


@given(gapped(), st.integers(2, 4), st.integers(1, 3))
def test_patterns(x, m, delay):
    rows, options = (
        (whole(x, m, delay) - np.nanmean(x)) / np.nanstd(x),
        {"delay": delay, "missing": "skip"},
    )
    assert_close(
        fe.permutation_entropy(x, order=m, **options), entropy_of(rows.argsort(kind="stable"))
    )
    assert_close(
        fe.dispersion_entropy(x, m=m, classes=2, **options), np.log(2) * entropy_of(rows >= -1e-12)
    )
    steps = np.diff(rows)
    assert_close(
        fe.slope_entropy(x, m=m, angles=[45], **options),
        entropy_of(np.sign(steps) * (abs(steps) > 1)),
    )


@pytest.mark.filterwarnings("ignore:.*in divide")
@given(gapped())
def test_statistics_of_heartbeats(x):
    for name in "poincare", "heart_rate_asymmetry", "heart_rate_fragmentation", "symbolic_dynamics":
        assert_close(getattr(fe, name)(x, missing="skip"), getattr(naive, name)(x))
    assert_close(fe.rmssd(x, missing="skip"), np.sqrt(np.nanmean(np.diff(x) ** 2)))
    for name in "mean", "std", "rms", "peak_to_peak", "kurtosis", "clearance_factor":
        assert_close(getattr(fe, name)(x, missing="skip"), getattr(naive, name)(x[~np.isnan(x)]))


@pytest.mark.parametrize("method", ["plain", "composite", "refined"])
@given(gapped())
def test_multiscale_patterns(method, x):
    offsets = 1 if method == "plain" else 3
    count = (len(x) - offsets + 1) // 3
    means = [x[k : k + 3 * count].reshape(-1, 3).mean(axis=1) for k in range(offsets)]
    patterns = [whole(series, 3).round(10).argsort(kind="stable") for series in means]
    expected = (
        entropy_of(np.vstack(patterns))
        if method == "refined"
        else np.mean([*map(entropy_of, patterns)])
    )
    found = fe.multiscale_entropy(
        x, scales=[3], entropy="permutation", method=method, missing="skip"
    )
    assert_close(found, [expected])


@pytest.mark.parametrize("name", SKIPPING)
def test_a_gap_at_the_end_is_a_shorter_frame(name):
    function, signals = getattr(fe, name), signals_for(name, make("tone", 300))
    padded = [np.concatenate([x, np.full((*x.shape[:-1], 9), np.inf)], axis=-1) for x in signals]
    assert np.isnan(function(*padded)).all()
    assert_close(function(*padded, missing="skip"), function(*signals))


@pytest.mark.parametrize("name", SKIPPING)
def test_too_little_is_left(name):
    function = getattr(fe, name)
    batch = np.array([make("tone", 300), np.full(300, np.nan), *np.full((2, 300), 2.0)])
    batch[2, 1:], batch[3, 7] = np.nan, np.nan
    signals = [np.array(rows) for rows in zip(*(signals_for(name, x) for x in batch), strict=True)]
    values = function(*signals, missing="skip")
    assert_array_equal(values[0], function(*(x[0] for x in signals)))
    assert np.isnan(values[1]).all()


@pytest.mark.parametrize("name", SKIPPING)
def test_values_do_not_depend_on_the_gaps_of_other_frames(name):
    batch = np.array([make("noise", 300, seed) for seed in range(5)])
    batch[0, :20] = batch[2, 40::37] = batch[3, 250:] = np.nan
    batch[3, 9] = -np.inf
    function, frames = getattr(fe, name), [signals_for(name, x) for x in batch]
    values = function(*map(np.array, zip(*frames, strict=True)), missing="skip")
    assert_array_equal(values, [function(*signals, missing="skip") for signals in frames])
    assert_array_equal(values[1], function(*frames[1]))


@pytest.mark.parametrize("name", [name for name in SKIPPING if FEATURES[name].takes is Takes.PAIR])
def test_either_signal_may_have_the_gap(name):
    x, y = make("noise", 300, 1), make("noise", 200, 2)
    function, padded = getattr(fe, name), np.r_[y, [np.nan] * 7]
    assert_close(function(x, padded, missing="skip"), function(x, y))
    assert_close(function(padded, x, missing="skip"), function(y, x))


def test_complex_frames_lack_a_sample_if_either_part_is_missing():
    x = make("noise", 50, 1) + 1j * make("noise", 50, 2) + 3
    gapped = np.r_[complex(np.nan, 9), x, complex(9, np.inf)]
    assert_close(fe.std(gapped, ddof=1, missing="skip"), x.std(ddof=1))
    assert_close(fe.rms(gapped, missing="skip"), np.sqrt(np.mean(abs(x) ** 2)))


def test_extract_skips_where_it_can():
    x = make("tone", 300)
    x[100] = np.nan
    expected = [fe.slope_entropy(x, missing="skip"), np.nan]
    table = fe.extract(x, "slope_entropy,higuchi_fd", missing="skip")
    assert table.names == ["slope_entropy", "higuchi_fd"]
    assert_array_equal(table.values, expected)
    assert np.isnan(fe.extract(x, "slope_entropy,higuchi_fd").values).all()
    assert fe.extract(x, "radar7:missing=skip")["slope_entropy:missing=skip"] == expected[0]


def pairs(a, b, tolerance):
    return naive.match_counts(a, b, tolerance) if a.shape[1] else np.full(len(a), len(b))


def centred_similarity(a, b, q):
    a, b = (rows - rows.mean(axis=1, keepdims=True) for rows in (a, b))
    return sum(np.exp(-(row**2) / q).sum() for row in naive.distances(a, b))


@given(gapped(), st.integers(0, 3), st.integers(1, 3), st.booleans())
def test_templates(x, m, delay, has_gaps):
    x = x if has_gaps else np.nan_to_num(x, nan=0.5)
    tolerance, options = 0.3 * np.nanstd(x), {"m": m, "delay": delay, "r": 0.3, "missing": "skip"}
    long = whole(x, m + 1, delay)
    matches = [pairs(rows, rows, tolerance).sum() - len(long) for rows in (long[:, :-1], long)]
    assert_close(fe.sample_entropy(x, **options), naive.log_ratio(*matches))
    short = whole(x, m, delay) if m else long[:, :0]
    phis = [np.log(pairs(rows, rows, tolerance) / len(rows)).mean() for rows in (short, long)]
    assert_close(fe.approximate_entropy(x, **options), np.subtract(*phis))
    if m:
        q = 0.3 * np.nanvar(x)
        sums = [centred_similarity(rows, rows, q) - len(long) for rows in (long[:, :-1], long)]
        assert_close(fe.fuzzy_entropy(x, **options), naive.log_ratio(*sums))


@given(gapped(), gapped(), st.integers(1, 2))
def test_templates_of_two_signals(x, y, delay):
    x, y = x / np.nanstd(x), y / np.nanstd(y)
    options = {"delay": delay, "missing": "skip"}
    matches = [pairs(whole(y, k, delay), whole(x, k, delay), 0.5).sum() for k in (2, 3)]
    assert_close(fe.cross_sample_entropy(x, y, tolerance=0.5, **options), naive.log_ratio(*matches))
    sums = [
        centred_similarity(whole(x, 3, delay)[:, :k], whole(y, 3, delay)[:, :k], 0.5)
        for k in (2, 3)
    ]
    assert_close(fe.cross_fuzzy_entropy(x, y, q=0.5, **options), naive.log_ratio(*sums))


def test_refined_multiscale_pools_the_counts_of_whole_templates():
    x = make("noise", 401)
    x[[50, 51, 300]] = np.nan
    rows = [whole(x[k : k + 400].reshape(-1, 2).mean(axis=1), 3) for k in range(2)]
    options = {"scales": [2], "method": "refined", "missing": "skip"}
    matches = [
        sum(pairs(one[:, :k], one[:, :k], 0.2 * np.nanstd(x)).sum() - len(one) for one in rows)
        for k in (2, 3)
    ]
    assert_close(fe.multiscale_entropy(x, **options), [naive.log_ratio(*matches)])
    sums = [
        sum(
            centred_similarity(one[:, :k], one[:, :k], 0.2 * np.nanvar(x)) - len(one)
            for one in rows
        )
        for k in (2, 3)
    ]
    assert_close(fe.multiscale_entropy(x, entropy="fuzzy", **options), [naive.log_ratio(*sums)])


def test_a_long_frame_with_gaps():
    x = make("tied", 12_000)
    x[::500] = np.nan
    trees = [KDTree(whole(x, 3)[:, :k]) for k in (2, 3)]
    matches = [tree.count_neighbors(tree, 1, p=np.inf) - tree.n for tree in trees]
    assert_close(fe.sample_entropy(x, tolerance=1, missing="skip"), naive.log_ratio(*matches))
