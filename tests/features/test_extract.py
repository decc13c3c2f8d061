import contextlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import RandomState

import fastent as fe
from fastent.core.parsing import parse_features
from fastent.core.plan import Plan
from fastent.core.registry import FEATURES
from fastent.features.sets import FEATURE_SETS
from fastent.features.statistics.power import power_db
from fastent.kernels.templates import matches
from tests.declared import OURS
from tests.signals import assert_close, make

REFERENCE_FRAMES = {
    "noise": RandomState(0).randn(300),
    "tone in noise": np.cos(0.3 * np.arange(2003)) + RandomState(1).randn(2003),
    "complex tone in noise": np.exp(-0.7j * np.arange(128))
    + RandomState(2).randn(128)
    + 1j * RandomState(3).randn(128),
}
EPOCHS = np.random.default_rng(0).normal(size=(4, 3, 200))


@pytest.mark.parametrize("frame", REFERENCE_FRAMES)
def test_frozen_reference_values(frame):
    expected = json.loads(Path(__file__).with_name("reference_values.json").read_text())[frame]
    table = fe.extract(REFERENCE_FRAMES[frame], ["radar7", "entropy16"])
    assert table.names == list(expected)
    assert_close(table.values, list(expected.values()))


def test_every_feature_is_public_and_documented():
    for name in OURS:
        feature = FEATURES[name]
        assert name in fe.__all__
        assert getattr(fe, name).__doc__.startswith(feature.summary)
        assert all(parameter.help for parameter in feature.parameters.values())
    assert [len(parse_features(name)) for name in ("entropy16", "sfs7", "relieff6")] == [16, 7, 6]


def test_leading_axes_are_kept():
    table = fe.extract(EPOCHS, ["radar7", "Sample_Entropy: m=1 : r=0.15", "fuzzy_entropy"])
    assert table.names == [*FEATURE_SETS["radar7"], "sample_entropy:m=1:r=0.15"]
    assert np.asarray(table).shape == (4, 3, 8)
    assert table["sample_entropy:m=1:r=0.15"][2, 1] == fe.sample_entropy(EPOCHS[2, 1], m=1, r=0.15)
    assert table.parameters["higuchi_fd"] == {"kmax": 10}
    np.testing.assert_array_equal(fe.higuchi_fd(EPOCHS.T, axis=0), table["higuchi_fd"].T)
    assert isinstance(fe.higuchi_fd(EPOCHS[0, 0]), float)
    with pytest.raises(KeyError, match="did you mean 'higuchi_fd'"):
        table["higuchi"]


def test_an_empty_batch():
    assert fe.extract(EPOCHS[:0], "radar7").shape == (0, 3, 7)
    assert fe.multiscale_entropy(EPOCHS[:, :0], scales=2).shape == (4, 0, 2)


def test_windows():
    table = fe.extract(EPOCHS, "katz_fd", window=64, hop=50)
    assert table.starts.tolist() == [0, 50, 100]
    assert table.values[3, 1, 2, 0] == fe.katz_fd(EPOCHS[3, 1, 100:164])
    assert fe.extract(EPOCHS[0, 0], "katz_fd", window=64).starts.tolist() == [0, 64, 128]


def test_pandas_is_indexed_by_the_leading_axes():
    pytest.importorskip("pandas")
    table = fe.extract(EPOCHS, "katz_fd,zero_crossings", window=100)
    frame = table.to_pandas()
    assert frame.index.names == ["axis_0", "axis_1", "start"]
    assert frame.loc[(3, 1, 100), "katz_fd"] == table.values[3, 1, 1, 0]
    assert fe.extract(EPOCHS[0, 0], "katz_fd").to_pandas().shape == (1, 1)


@pytest.mark.parametrize(("iq_axis", "axis"), [(1, -1), (-1, -1), (0, 2), (2, 1), (1, 0)])
@pytest.mark.parametrize("dtype", [np.int16, np.float32, float])
def test_iq_axis(iq_axis, axis, dtype):
    pairs = (100 * EPOCHS[:, :2]).astype(dtype)
    expected = fe.extract(pairs[:, 0] + 1j * pairs[:, 1], "radar7").values
    moved = np.moveaxis(pairs, [1, 2], [iq_axis, -2 if iq_axis == axis else axis])
    assert_close(fe.extract(moved, "radar7", iq_axis=iq_axis, axis=axis).values, expected)


def test_columns_of_scales_and_views():
    names = fe.extract(make("tone", 300, is_complex=True), "multiscale_entropy:scales=(1,3)").names
    stems = [
        f"multiscale_entropy_{view}_{s}" for view in ("magnitude", "frequency") for s in (1, 3)
    ]
    assert names == [f"{stem}:scales=(1,3)" for stem in stems]


def test_the_rate_reaches_features_with_a_band():
    table = fe.extract(EPOCHS, "spectral_entropy:band=(8,30),katz_fd", rate=100)
    assert_close(table.values[..., 0], fe.spectral_entropy(EPOCHS, band=(0.08, 0.3)))


def test_a_tolerance_for_each_frame_follows_its_frame():
    batch = np.random.default_rng(0).normal(size=(30, 20, 150))
    tolerances = np.linspace(0.5, 1, 600).reshape(30, 20)
    batch[0, 1], batch[5, 5, 0], tolerances[5, 5] = 1, np.nan, np.nan
    for function, name in (fe.sample_entropy, "tolerance"), (fe.fuzzy_entropy, "q"):
        with pytest.warns(fe.UndefinedFeatureWarning, match="1 feature value is"):
            values = function(batch, n_jobs=3, **{name: tolerances})
        with pytest.raises(ValueError, match="may be NaN only"):
            function(batch[4], **{name: tolerances[5]})
        for index in (0, 2), (29, 19):
            assert values[index] == function(batch[index], **{name: tolerances[index]})


def test_cross_entropies_broadcast():
    values = fe.cross_fuzzy_entropy(EPOCHS[0, 0], EPOCHS[..., :150])
    assert values[2, 1] == fe.cross_fuzzy_entropy(EPOCHS[0, 0], EPOCHS[2, 1, :150])
    assert fe.cross_sample_entropy(np.ones(50), np.ones(60)) == 0


@pytest.mark.parametrize(
    ("module", "kernel", "features"),
    [
        (matches, "summarize_frames", "sample_entropy,approximate_entropy"),
    ],
)
def test_shared_work_is_done_once(monkeypatch, module, kernel, features):
    calls, original = [], getattr(module, kernel)
    monkeypatch.setattr(module, kernel, lambda *given: calls.append(1) or original(*given))
    fe.extract(EPOCHS[0, 0], features)
    assert len(calls) == 1


def test_progress_only_when_asked(capsys):
    fe.extract(EPOCHS)
    assert capsys.readouterr() == ("", "")
    fe.extract(EPOCHS, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "100%" in err


def test_plans_and_functions_pickle():
    plan = Plan("radar7", length=200, is_complex=False)
    assert_close(pickle.loads(pickle.dumps(plan)).run(EPOCHS)[0], plan.run(EPOCHS)[0])
    assert pickle.loads(pickle.dumps(fe.sample_entropy)) is fe.sample_entropy


def test_power_db():
    frames = np.array([[3, -3], [2, 2], [0, 0], [1, np.nan], [0, 1e200]])
    assert_close(power_db(frames), 10 * np.log10([9, 4, 1, np.nan, 0.5]) + [0, 0, -np.inf, 0, 4000])
    assert_close(power_db(frames[:2] * (0.6 + 0.8j)), power_db(frames[:2]))


PIECES = [*FEATURES, *FEATURE_SETS, *":::===,,()[] -.e01239", "m", "r", "band", "scales", "None"]
PIECES += ["9" * 30, "1e999", "(" * 300, "-" * 3000, "\0", "true", "é", "order", "segment"]
VALUES = st.sampled_from(["0", "1", "-1", "2.5", "9" * 12, "1e308", "1e-308", "()", "(1,2)", "x"])
SETTINGS = st.sampled_from(
    [f"{name}:{key}=" for name, feature in FEATURES.items() for key in feature.defaults]
)


@pytest.mark.filterwarnings("ignore::fastent.UndefinedFeatureWarning")
@pytest.mark.filterwarnings("ignore:r of")
@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
    | st.builds(str.__add__, SETTINGS, VALUES)
)
def test_any_specification_gives_a_table_or_a_clear_error(text):
    with contextlib.suppress(ValueError):
        table = fe.extract(EPOCHS[0, 0], text)
        assert table.shape == (len(table.names),)


def test_as_names_the_columns():
    x = np.random.default_rng(0).normal(size=300)
    table = fe.extract(x, "sample_entropy:m=3:r=0.5:as=SampEn,multiscale_entropy:scales=2:as=mse")
    assert table.names == ["SampEn", "mse_1", "mse_2"]
    assert table["SampEn"] == fe.sample_entropy(x, m=3, r=0.5)
    assert fe.extract(x, list(table.parameters)).names == table.names
    assert fe.extract(x + 1j * x[::-1], "mean:as=level").names == [
        "level_magnitude",
        "level_frequency",
    ]


@pytest.mark.parametrize(
    ("features", "words"),
    [("mean,std:as=mean", "two columns"), ("std:as=", "letters"), ("std:as==A1", "letters")],
)
def test_a_bad_name_for_columns_is_refused(features, words):
    with pytest.raises(ValueError, match=words):
        fe.extract(np.arange(9), features)


@pytest.mark.parametrize("dtype", [np.float64, np.int16, np.complex64])
@pytest.mark.parametrize("count", [500, 512])
def test_frames_stored_by_column_give_the_values_of_frames_stored_by_row(count, dtype):
    frames = (100 * make("noise", count * 70)).reshape(count, 70).astype(dtype)
    by_row, by_column = (
        fe.extract(x, "rms,line_length", n_jobs=1).values for x in (frames, frames.copy("F"))
    )
    np.testing.assert_array_equal(by_column, by_row)
