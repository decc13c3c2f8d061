"""Lists of series, lengths of time, and the objects of pandas, xarray and MNE."""

import contextlib
import functools
import itertools
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import fastent as fe
from fastent.core.durations import to_samples
from tests.declared import OURS, required, signals_for
from tests.signals import assert_close, make

pd = pytest.importorskip("pandas")
NAMES = ["Fz", "Cz", "Oz"]
X = np.random.default_rng(0).normal(size=(3, 1000))
SECONDS = np.arange(1000) / 250
ALPHA = "spectral_entropy:band=(8,30)"
EXPECTED = fe.extract(X, ALPHA, window=500, hop=125, rate=250).values
SERIES = [make("tone", length, length) for length in (700, 650, 700, 901)]


@pytest.mark.filterwarnings("ignore::fastent.UndefinedFeatureWarning")
@pytest.mark.parametrize("name", OURS)
def test_every_feature_takes_series_of_different_lengths(name):
    function = functools.partial(getattr(fe, name), **required(name))
    arguments = [signals_for(name, x) for x in SERIES[:3]]
    expected = [function(*signals) for signals in arguments]
    if len({np.shape(values) for values in expected}) == 1:
        assert_array_equal(function(*zip(*arguments, strict=True), n_jobs=3), expected)
    else:
        with pytest.raises(ValueError, match="depend on the length"):
            function(*zip(*arguments, strict=True))


def test_series_in_extract():
    mixed = [*SERIES, SERIES[0] + 1j * SERIES[2]]
    table = fe.extract(mixed, "petrosian_fd,hjorth_mobility", n_jobs=2)
    assert_array_equal(table["hjorth_mobility"], [fe.hjorth_mobility(x) for x in mixed])
    assert_array_equal(table["petrosian_fd"], [*map(fe.petrosian_fd, SERIES), np.nan])

    table = fe.extract(pd.Series(SERIES), "petrosian_fd", window=300)
    assert table.window_counts.tolist() == [2, 2, 2, 3]
    assert table.to_pandas().index[-4:].tolist() == [(2, 300), (3, 0), (3, 300), (3, 600)]
    assert table.values[3, 2, 0] == fe.petrosian_fd(SERIES[3][600:900])


def test_series_with_parameters_partners_axes_and_planes():
    found = fe.sample_entropy(SERIES, tolerance=[0.1, 0.2, 0.3, 0.4])
    assert found[2] == fe.sample_entropy(SERIES[2], tolerance=0.3)
    assert fe.cross_fuzzy_entropy(SERIES, X[0])[1] == fe.cross_fuzzy_entropy(SERIES[1], X[0])
    assert_array_equal(fe.katz_fd([X.T, X.T[:500]], axis=1)[1], fe.katz_fd(X[:, :500]))
    assert_array_equal(fe.spectrogram(SERIES)[3].values, fe.spectrogram(SERIES[3]).values)
    assert_array_equal(fe.katz_fd(pd.Series(list(X))), fe.katz_fd(X))
    assert_array_equal(fe.katz_fd(X, axis=(1,)), fe.katz_fd(X))
    with pytest.raises(ValueError, match="differ only in length"):
        fe.katz_fd([X.T, X.T[:500]])


@pytest.mark.parametrize(
    ("text", "samples"),
    [
        ("30s", 7500),
        (" 500 MS", 125),
        ("1.5min", 22_500),
        ("2048", 2048),
        (timedelta(seconds=2), 500),
    ],
)
def test_lengths_of_time(text, samples):
    assert to_samples("window", text, 250) == samples


@pytest.mark.parametrize(
    ("window", "rate", "message"),
    [
        ("2s", None, "`rate=`"),
        ("1ms", 250, "less than a sample"),
        ("5m", 250, "such as 30s"),
        ("0s", 1, "zero"),
    ],
)
def test_bad_lengths_of_time(window, rate, message):
    with pytest.raises(ValueError, match=message):
        fe.extract(X, window=window, rate=rate)


@given(st.lists(st.sampled_from([*"0159.e-+ ,٣", "s", "ms", "min", "9" * 20, "inf"]), max_size=6))
def test_any_text_is_a_count_of_samples_or_a_clear_error(pieces):
    with contextlib.suppress(ValueError):
        assert 1 <= to_samples("window", "".join(pieces), 250) <= 2**40


def raw():
    mne = pytest.importorskip("mne")
    return mne.io.RawArray(X, mne.create_info(NAMES, 250, "eeg"), verbose=False)


def data_array():
    coordinates = {"time": ("time", 1000 * SECONDS, {"units": "ms"}), "electrode": NAMES}
    return pytest.importorskip("xarray").DataArray(X.T, coordinates, ["time", "electrode"])


@pytest.mark.parametrize(
    "make_object",
    [
        raw,
        data_array,
        lambda: data_array().to_dataset("electrode"),
        lambda: pd.DataFrame(X.T, pd.to_timedelta(SECONDS, "s"), NAMES),
        lambda: pd.DataFrame(X.T, pd.Index(SECONDS, name="Time (s)"), NAMES).convert_dtypes(),
    ],
)
def test_rate_names_and_times_reach_the_table(make_object):
    table = fe.extract(make_object(), ALPHA, window="2s", hop="500ms")
    assert_array_equal(table.values, EXPECTED)
    assert (table.rate, table.channels) == (250, NAMES)
    assert_close(table.times, np.arange(5) / 2)
    assert table.to_pandas().index[6] == ("Cz", 125, 0.5)
    assert_array_equal(
        fe.spectral_entropy(make_object(), band=(8, 30)),
        fe.spectral_entropy(X, band=(8, 30), rate=250),
    )
    assert fe.extract(make_object(), "cross_sample_entropy").channels[0] == "Fz|Cz"


@pytest.mark.parametrize("order", [*itertools.permutations(["trial", "channel", "time"])])
def test_channels_are_found_in_any_dimension_of_an_xarray(order):
    plain = make("noise", 4 * 3 * 200).reshape(4, 3, 200)
    coordinates = {"trial": [7, 8, 9, 10], "channel": list("uvw"), "time": np.arange(200) / 100}
    array = pytest.importorskip("xarray").DataArray(plain, coordinates).transpose(*order)
    for x in array, array.to_dataset("channel"):
        rows = fe.extract(x, "std", window="1s").to_pandas()
        assert_close(rows.xs("v", level="channel")["std"], plain[:, 1].reshape(8, -1).std(axis=1))
        assert fe.extract(x, "cross_fuzzy_entropy").channels == ["u|v", "u|w", "v|w"]
        for call in (
            fe.multivariate_fuzzy_entropy,
            lambda x: fe.multivariate_fuzzy_entropy([x, x]),
            lambda x: fe.pairwise(x, "cross_fuzzy_entropy"),
            lambda x: fe.FeatureExtractor("std").fit_transform(x),
        ):
            assert_close(call(x), call(plain))
    assert fe.std(array).shape == array.std("time").shape


@pytest.mark.parametrize("x", [{"a": X[0]}, {"a": X[0]}.values(), iter(X)])
def test_other_collections_are_refused_by_name(x):
    with pytest.raises(ValueError, match=f"list of series; got a {type(x).__name__}"):
        fe.std(x)


def test_dates_and_a_column_of_times():
    dates = pd.date_range("2020-03-01", periods=1000, freq="4ms", tz="UTC")
    table = pd.DataFrame(X.T, columns=NAMES).assign(when=dates)
    with pytest.warns(UserWarning, match="'when' was taken for time"):
        found = fe.extract(table, ALPHA, window="2s", hop=125)
    assert_array_equal(found.values, EXPECTED)
    assert found.times[1] == dates[125]
    with pytest.raises(ValueError, match="not in the order of their times"):
        fe.katz_fd(table.set_index("when").sample(frac=1, random_state=0))
    with pytest.raises(ValueError, match="see the columns stage"):
        fe.katz_fd(table.set_index("when").assign(stage="wake"))


def test_no_window_crosses_a_gap():
    gapped = pd.Series(X[0], pd.to_timedelta(SECONDS + 60 * (SECONDS >= 2.4), "s"))
    joined = pytest.importorskip("mne").concatenate_raws([raw().crop(0, 2.396), raw().crop(2.4)])
    for x in gapped, joined:
        with pytest.warns(fe.UndefinedFeatureWarning, match="across a gap"):
            table = fe.extract(x, "katz_fd", window="1s")
        assert np.isnan(table["katz_fd"].ravel()[:4]).tolist() == [False, False, True, False]
        with pytest.warns(UserWarning, match="joined across 1 gap"):
            fe.katz_fd(x)


def test_heartbeats_have_times_but_no_rate():
    intervals = 0.8 + 0.05 * np.sin(0.02 * np.arange(1000))
    table = fe.extract(
        pd.Series(intervals, pd.to_timedelta(intervals.cumsum(), "s")), "katz_fd", window=500
    )
    assert table.rate is None
    assert_close(table.times, intervals.cumsum()[::500], 1e-8)


@pytest.mark.parametrize(
    ("shape", "columns", "axis"),
    [
        ((2000, 64), lambda k: f"{'FCPO'[k % 4]}{k}", 0),
        ((2000, 64), "ch{}".format, 0),
        ((2000, 3), "x{}".format, 0),
        ((2000, 1), int, 0),
        ((2000, 64), int, 1),
        ((3, 200), "t{}".format, 1),
        ((2000, 64), "X{}".format, None),
        ((2000, 8), int, None),
        ((40, 64), lambda k: f"{'FCPO'[k % 4]}{k}", None),
    ],
)
def test_which_way_a_table_runs(shape, columns, axis):
    values = np.random.default_rng(0).normal(size=shape)
    table = pd.DataFrame(values, columns=[columns(k) for k in range(shape[1])])
    assert_array_equal(fe.hjorth_activity(table, axis=0), fe.hjorth_activity(values, axis=0))
    if axis is None:
        with pytest.raises(ValueError, match="`axis=0`"):
            fe.hjorth_activity(table)
    else:
        assert_array_equal(fe.hjorth_activity(table), fe.hjorth_activity(values, axis=axis))


def test_what_pandas_calls_missing_and_its_labels():
    table = pd.DataFrame(np.int64(100 * X.T), columns=NAMES).astype("Int64")
    table.iloc[5, 1] = pd.NA
    for x in table, table.to_numpy().T:
        with pytest.warns(fe.UndefinedFeatureWarning, match="1 from frames with NaN"):
            assert np.isnan(fe.katz_fd(x)).tolist() == [False, True, False]
    for dtype in object, "string", "category":
        stages = pd.Series(list("abcabcabd"), dtype=dtype)
        assert fe.lempel_ziv_complexity(stages, symbols=True, normalize=False) == 4


def test_epochs_in_a_pipeline():
    mne = pytest.importorskip("mne")
    data, labels = np.random.default_rng(0).normal(size=(12, 3, 250)), np.arange(12) % 2
    data[labels == 1, 2] += 3 * np.sin(2 * np.pi * 10 * SECONDS[:250])
    epochs = mne.EpochsArray(data, mne.create_info(NAMES, 250, "eeg"), verbose=False)
    extractor = fe.FeatureExtractor(ALPHA).fit(epochs)
    assert extractor.get_feature_names_out()[2] == f"Oz_{ALPHA}"
    expected = fe.extract(data, ALPHA, rate=250)[ALPHA]
    assert_array_equal(extractor.transform(epochs.copy().reorder_channels(NAMES[::-1])), expected)
    with pytest.raises(ValueError, match=r"lacks the model's channel.* Oz"):
        extractor.transform(epochs.copy().pick(NAMES[:2]))
    assert_array_equal(
        cross_val_predict(make_pipeline(extractor, GaussianNB()), epochs, labels, cv=2), labels
    )


def test_a_matrix_of_pairs():
    for name in "cross_sample_entropy", "cross_approximate_entropy":
        expected = getattr(fe, name)(X[:, None], X[None], m=1)
        assert_array_equal(fe.pairwise(X, name, m=1), expected)
    assert fe.pairwise(raw(), "multiscale_entropy:entropy=cross_sample:scales=2").shape == (3, 3, 2)
    with pytest.raises(ValueError, match="two signals"):
        fe.pairwise(X, "sample_entropy")


@pytest.mark.parametrize("sd", [0.045, 45])
def test_a_tolerance_given_as_r_is_named(sd):
    intervals = sd * (18 + X[0])
    for call, name in (fe.sample_entropy, "tolerance"), (fe.fuzzy_entropy, "q"):
        with pytest.warns(UserWarning, match=f"`{name}=`"):
            call(intervals, m=1, r=0.2 * intervals.std(ddof=1))


def test_other_packages_names_lead_to_ours():
    for theirs, ours in {
        "perm_entropy": "permutation",
        "SampEn": "sample",
        "dfa": "detrended",
    }.items():
        with pytest.raises(AttributeError, match=f"calls that {ours}"):
            getattr(fe, theirs)
        with pytest.raises(ValueError, match=f"calls it '{ours}"):
            fe.extract(X, theirs)
