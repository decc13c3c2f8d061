"""Pairs, wide tables, mixed rates and the order of rows."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastent as fe
from fastent.cli import main
from fastent.io.tables import is_feature_table
from fastent.pipeline import frames, ordering

NOISE = np.random.default_rng(0).normal(size=(3, 600))


@pytest.fixture(autouse=True)
def files(own_folder):
    np.savez("x.npz", Fz=NOISE[0], Cz=NOISE[1], Pz=NOISE[2], fs=100)


@pytest.fixture
def night():
    """A minute of EEG and EMG at 100 Hz, with breathing at 1 Hz between them."""
    edfio = pytest.importorskip("edfio")
    random = np.random.default_rng(1)
    rates = {"EEG": 100, "Resp": 1, "EMG": 100}
    signals = [edfio.EdfSignal(random.normal(size=60 * r), r, label=n) for n, r in rates.items()]
    edfio.Edf(signals).write("night.edf")
    return {one.name: one.samples for one in fe.read("night.edf")}


def test_a_pair_feature_has_a_row_for_each_pair(extract, small_chunks):
    table = extract("x.npz", "hjorth_mobility,cross_sample_entropy", window=200)
    assert list(table["channel"]) == ["Fz", "Cz", "Pz", "Fz|Cz", "Fz|Pz", "Cz|Pz"] * 3
    assert_array_equal(table["time"], np.repeat([0, 2, 4], 6))
    last = NOISE[:, 400:]
    assert table["cross_sample_entropy"][-1] == fe.cross_sample_entropy(last[1], last[2])
    assert_array_equal(table["hjorth_mobility"][-6:], [*fe.hjorth_mobility(last), *[np.nan] * 3])


def test_the_rows_of_a_bare_matrix_are_paired_and_one_channel_is_refused(extract, said):
    np.save("matrix.npy", NOISE)
    np.save("one.npy", NOISE[0])
    assert list(extract("matrix.npy", "cross_sample_entropy")["channel"][3:]) == [
        "0|1",
        "0|2",
        "1|2",
    ]
    assert "3 rows, on the axis before time, were taken for channels" in said[-1]
    with pytest.raises(fe.FailedInputsError, match="at least two channels"):
        extract("one.npy", "cross_sample_entropy")


def test_a_time_is_that_many_samples_of_each_channel(extract, night, said):
    table = extract("night.edf", "hjorth_mobility,higuchi_fd", window="10s", hop="5000ms")
    assert list(table["channel"]) == [name for name in night for _ in range(11)]
    assert_array_equal(table["time"], np.tile(np.arange(0, 55, 5), 3))
    expected = fe.extract(night["Resp"], "hjorth_mobility", window=10, hop=5).values[:, 0]
    assert_array_equal(table["hjorth_mobility"][11:22], expected)
    assert list(np.isnan(table["higuchi_fd"])) == list(table["channel"] == "Resp")
    assert any(
        "Resp (1 Hz) will go without a feature: higuchi_fd needs at least" in line for line in said
    )


def test_a_channel_that_gives_no_row_is_named(extract, night, said):
    assert set(extract("night.edf", window=3000)["channel"]) == {"EEG", "EMG"}
    assert any("left out Resp (1 Hz)" in line for line in said)
    extract("night.edf", window=20)
    assert any("not the same time in each" in line for line in said)


def test_a_feature_that_suits_no_channel_fails(extract, night):
    with pytest.raises(fe.FailedInputsError, match="higuchi_fd needs"):
        extract("night.edf", "higuchi_fd:kmax=900", window="10s")


def test_a_time_needs_a_rate(extract):
    np.save("bare.npy", NOISE[0])
    with pytest.raises(fe.FailedInputsError, match="rate"):
        extract("bare.npy", window="1s")
    assert len(extract("bare.npy", window="1s", rate=200)["start"]) == 3


def test_a_wide_table_at_mixed_rates_is_the_long_one_turned(extract, night, small_chunks):
    long = extract("night.edf", window="5s")
    wide = extract("night.edf", window="5s", wide=True)
    assert list(wide)[:3] == ["source", "start", "time"]
    assert len(wide) == 3 + 2 * 3
    assert_array_equal(wide["time"], np.arange(0, 60, 5))
    for channel in night:
        for name in ("power_db", "hjorth_mobility"):
            assert_array_equal(wide[f"{channel}_{name}"], long[name][long["channel"] == channel])
    with pytest.raises(fe.FailedInputsError, match="no windows in common"):
        extract("night.edf", window=20, wide=True)


def test_wide_epochs_and_files_of_other_channels(extract):
    np.savez("epochs.npz", X=NOISE.reshape(3, 2, 300), y=["a", "b", "a"])
    table = extract(["epochs.npz", "x.npz"], wide=True, axis=-1)
    assert list(table["frame"][:3]) == ["X[0]", "X[1]", "X[2]"]
    assert list(table["label"]) == ["a", "b", "a", ""]
    assert_array_equal(table["1_hjorth_mobility"], [*fe.hjorth_mobility(NOISE[:, 300:]), np.nan])


@pytest.mark.parametrize("name", ["t.csv", "t.npz", "t.parquet"])
def test_the_command_writes_a_wide_table(name):
    pytest.importorskip("pyarrow")
    arguments = "extract x.npz --wide --window 2s -f hjorth_mobility -o"
    assert main([*arguments.split(), name]) == 0
    assert is_feature_table(Path(name))
    assert not is_feature_table(Path("x.npz"))
    if name == "t.npz":
        with np.load(name) as stored:
            assert list(stored["names"]) == [f"{c}_hjorth_mobility" for c in ("Fz", "Cz", "Pz")]
            assert_array_equal(stored["values"].T, fe.hjorth_mobility(NOISE.reshape(3, 3, 200)))
            assert stored["power_db"].shape == (3, 3)
            assert stored["power_db_names"][0] == "Fz_power_db"


@pytest.mark.parametrize("at_once", [3, 25])
@pytest.mark.parametrize("channels", [3, 12])
def test_channels_are_decoded_together_and_still_come_in_order(
    extract, small_chunks, monkeypatch, channels, at_once
):
    soundfile = pytest.importorskip("soundfile")
    monkeypatch.setattr(ordering, "_IN_MEMORY_BYTES", 100)
    monkeypatch.setattr(ordering, "BLOCK_FRAMES", at_once)
    x = np.random.default_rng(2).normal(0, 0.1, (channels, 500))
    soundfile.write("x.wav", x.T, 1000, "DOUBLE")
    reads = []
    read = frames.Frames.read
    monkeypatch.setattr(frames.Frames, "read", lambda block: reads.append(block) or read(block))
    table = extract(["x.wav", "x.npz"], window=50)
    assert len(reads[0].rows) == min(channels, 8)
    expected = [fe.extract(one, "hjorth_mobility", window=50).values.ravel() for one in (x, NOISE)]
    assert_allclose(table["hjorth_mobility"], np.concatenate(expected), rtol=1e-12)
    assert_array_equal(table["start"][: 10 * channels], np.tile(np.arange(0, 500, 50), channels))
    assert list(table["channel"][-13:]) == ["Cz"] + ["Pz"] * 12
