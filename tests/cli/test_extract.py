import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastent as fe
from fastent.cli import main
from fastent.pipeline import chunks
from fastent.pipeline.checkpoints import Checkpoints
from fastent.pipeline.features import FeatureStep
from fastent.pipeline.framing import MAX_FRAME_SAMPLES

MOBILITY = ("--features", "hjorth_mobility")
NOISE = np.random.default_rng(0).normal(size=(3, 1000))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", NOISE)


@pytest.fixture
def run(capsys):
    """The exit status, the table's columns and the messages."""

    def run(*arguments):
        status = main(["extract", *map(str, arguments)])
        out, err = capsys.readouterr()
        columns = zip(*csv.reader(io.StringIO(out)), strict=True)
        return status, {name: list(cells) for name, *cells in columns}, err

    return run


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "BLOCK_FRAMES", 4)


@pytest.mark.parametrize(("window", "hop"), [(100, 100), (128, 50), (64, 300), (1000, 1)])
def test_the_table_is_that_of_extract(run, small_chunks, window, hop):
    status, table, _ = run("x.npy", "--window", window, "--hop", hop, "--rate", 50)
    expected = fe.extract(NOISE, "radar7", window=window, hop=hop)
    assert status == 0
    assert list(table) == ["source", "channel", "start", "time", "power_db", *expected.names]
    assert table["channel"] == [channel for channel in "012" for _ in expected.starts]
    assert_array_equal(np.int64(table["start"]), np.tile(expected.starts, 3))
    assert_array_equal(np.float64(table["time"]), np.tile(expected.starts, 3) / 50)
    assert_allclose(float(table["power_db"][0]), 10 * np.log10(np.mean(NOISE[0, :window] ** 2)))
    for name in expected.names:
        assert_array_equal(np.float64(table[name]), expected[name].ravel())


def test_labels_and_snr_follow_their_frames(run, small_chunks):
    frames = NOISE.reshape(10, 300) * (1 + 1j) + 1
    np.savez("set.npz", X=frames, y=list("aabbccddee"), snr=np.arange(10))
    _, table, _ = run("set.npz", *MOBILITY)
    assert table["label"] == list("aabbccddee")
    assert_array_equal(np.float64(table["snr"]), np.arange(10))
    assert_array_equal(np.float64(table["hjorth_mobility"]), fe.hjorth_mobility(frames))


def test_a_folder_of_all_lengths_and_kinds_with_bad_files(run):
    Path("data/=a").mkdir(parents=True)
    Path("data/b").mkdir()
    for index in range(8):
        np.savetxt(f"data/=a/{index}.TXT", NOISE[0, : 50 + index])
    np.save("data/b/complex.npy", NOISE[0] + 1j * NOISE[1])
    np.save("data/b/short.npy", NOISE[0, :2])
    Path("data/b/cut.npy").write_bytes(Path("x.npy").read_bytes()[:-8])
    status, table, err = run("data", "absent.wav", "--features", "petrosian_fd")
    assert status == 1
    assert table["label"] == ["'=a"] * 8 + ["b"]
    expected = [fe.petrosian_fd(NOISE[0, : 50 + index]) for index in range(8)]
    assert_array_equal(np.float64(table["petrosian_fd"]), [*expected, np.nan])
    assert np.isnan(np.float64(table["petrosian_fd_magnitude"])).tolist() == [True] * 8 + [False]
    assert [line.split(": ")[2:4] for line in err.splitlines()] == [
        ["data/b/cut.npy", "truncated"],
        ["absent.wav", "No such file or directory"],
        ["data/b/short.npy", err.splitlines()[2].split(": ")[3]],
    ]
    assert "needs at least" in err


def test_trailing_samples_and_undefined_values_are_reported(run):
    np.save("gap.npy", np.where(np.arange(1000) == 5, np.nan, NOISE[0]))
    status, table, err = run("gap.npy", "--window", 300, *MOBILITY)
    assert (status, table["hjorth_mobility"].count("nan")) == (0, 1)
    assert "gap.npy: a trailing part of length 100" in err
    assert "1 feature value is not finite" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--features sample_entrpy", "did you mean 'sample_entropy'"),
        ("--window 0", "window must be"),
        ("--window many", "window must be"),
        ("--window 2000", "1,000 samples, fewer than --window 2000"),
        ("--hop 5", "needs --window"),
        ("--axis 7", "--axis must be"),
        ("--iq-axis 0", "axis of length 2"),
        ("--key a", "one unnamed array"),
        ("--rate -1", "rate must be"),
        ("--jobs 0", "jobs must be"),
        ("--format cu9", "unknown format"),
        ("--format wav", "not audio"),
        ("--windw 5", "--window"),
        ("-o table.xlsx", "must end in .csv"),
        ("-o absent/table.csv", "no folder absent"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, message):
    status, table, err = run("x.npy", *arguments.split())
    assert status > 0
    assert (table, len(err.splitlines())) == ({}, 1)
    assert message in err


def test_a_signal_past_the_limit_asks_for_a_window(run):
    with open("long.cu8", "wb") as file:
        file.truncate(2 * MAX_FRAME_SAMPLES + 2)
    assert "pass --window" in run("long.cu8")[2]


def test_a_run_past_the_limit_is_refused(run, small_chunks, monkeypatch):
    monkeypatch.setattr(chunks, "MAX_CHUNKS", 10)
    assert "use a larger --hop" in run("x.npy", "--window", 100, "--hop", 1)[2]


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("pyarrow.parquet", "-o t.parquet", "parquet"),
        ("distributed", "--scheduler nowhere", "dask"),
    ],
)
def test_a_missing_extra_is_named(run, monkeypatch, module, arguments, extra):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, err = run("x.npy", *arguments.split())
    assert status == 1
    assert "pip install" in err
    assert f"[{extra}]" in err


def test_an_input_is_never_overwritten(run):
    Path("data").mkdir()
    np.savetxt("data/in.csv", NOISE[0])
    os.link("data/in.csv", "same.csv")
    before = Path("data/in.csv").read_text()
    for source, output in [("data/in.csv",) * 2, ("data", "data/in.csv"), ("data", "same.csv")]:
        assert "is an input" in run(source, "-o", output, *MOBILITY)[2]
    assert Path("data/in.csv").read_text() == before


@pytest.mark.parametrize("name", ["t.csv", "t.npz"])
def test_an_earlier_table_in_the_folder_is_not_an_input(run, name):
    for note in ("", f"fastent: note: passed over {name}: a table that fastent wrote\n"):
        told = f"{note}fastent: wrote 3 rows to {name}\n"
        assert run(".", "-o", name, *MOBILITY)[::2] == (0, told)
    assert sorted(os.listdir()) == [name, "x.npy"]


def test_parameters_are_recorded(run):
    run("x.npy", "--features", "higuchi_fd", "--window", 500, "-o", "t.npz")
    with np.load("t.npz") as stored:
        about = json.loads(str(stored["fastent"]))
    assert about["parameters"] == fe.extract(NOISE, "higuchi_fd").parameters
    assert about["options"]["window"] == 500


@pytest.fixture
def interrupted(run, small_chunks, monkeypatch):
    """A run whose disk filled after four of its nine chunks; a list of chunks computed since."""
    computed, save, compute = [], Checkpoints.save, FeatureStep.part

    def save_four(store, name, part):
        if len(list(store.folder.glob("*.npz"))) == 4:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        save(store, name, part)

    Path("t.csv").write_text("old")
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoints, "save", save_four)
        status, _, err = run("x.npy", "--window", 100, "-o", "t.csv", *MOBILITY)
    assert (status, Path("t.csv").read_text()) == (1, "old")
    assert "t.csv: No space left" in err
    monkeypatch.setattr(
        FeatureStep, "part", lambda s, c, **k: computed.append(c) or compute(s, c, **k)
    )
    return computed


@pytest.mark.parametrize("change", ["nothing", "damaged part", "input", "option"])
def test_going_on_after_a_full_disk(run, interrupted, change):
    x, hop = NOISE, 100
    if change == "input":  # with its size and its time of modification kept
        before, x = os.stat("x.npy"), NOISE[::-1]
        np.save("x.npy", x)
        os.utime("x.npy", ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "option":
        hop = 99
    elif change == "damaged part":
        next(Path(".t.csv.parts").glob("*.npz")).write_bytes(b"PK")
    _, _, err = run("x.npy", "--window", 100, "--hop", hop, "-o", "t.csv", *MOBILITY)
    assert len(interrupted) == {"nothing": 5, "damaged part": 6}.get(change, 9)
    assert ("have changed" in err) == (change in ("input", "option"))
    expected = fe.extract(x, "hjorth_mobility", window=100, hop=hop)
    assert_array_equal(
        np.loadtxt("t.csv", delimiter=",", skiprows=1, usecols=4), expected.values.ravel()
    )
    assert sorted(os.listdir()) == ["t.csv", "x.npy"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_going_on_after_a_kill(run, how):
    np.save("long.npy", np.random.default_rng(1).integers(-99, 99, 400_000, np.int8))
    command = ["long.npy", "--window", "2048", "--hop", "8", *MOBILITY, "-o"]
    run(*command, "whole.csv")
    process = subprocess.Popen(
        [sys.executable, "-m", "fastent", "extract", *command, "t.csv"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not list(Path().glob(".t.csv.parts/*.npz")) and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(how)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode in (-signal.SIGKILL, 130)
    assert not Path("t.csv").exists()
    assert "resuming" in run(*command, "t.csv")[2]
    assert Path("t.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(os.listdir()) == ["long.npy", "t.csv", "whole.csv", "x.npy"]


def test_the_eeg_folder(run, data_dir):
    status, table, _ = run(data_dir / "eeg", "-f", "radar7,sample_entropy,approximate_entropy")
    assert (status, table["label"]) == (0, ["A_Z"] * 20 + ["C_N"] * 20 + ["E_S"] * 20)


def test_features_that_are_given_in_parts_are_all_computed(run):
    assert list(run("x.npy", "-f", "rms", "--features=std,mean")[1])[-3:] == ["rms", "std", "mean"]


@pytest.mark.parametrize("rate", ["2.5e5", "250k", "0.25M", "250 kHz", "250000Hz", "0.25MS/s"])
def test_a_rate_as_radio_tools_take_it(run, rate):
    assert run("x.npy", *MOBILITY, "--window", 500, "--rate", rate)[1]["time"][1] == "0.002"


@pytest.mark.parametrize("rate", ["173,61", "2m", "k", "", "fast", "1e", "nan", "0k"])
def test_a_doubtful_rate_is_refused(run, rate):
    status, _, err = run("x.npy", *MOBILITY, "--rate", rate)
    assert status
    assert "rate" in err


@pytest.mark.parametrize("name", ["source", "start", "label", "power_db", "my_power_db"])
@pytest.mark.parametrize("more", [[], ["--wide"]])
def test_no_feature_takes_the_place_of_the_tables_own_column(run, name, more):
    status, table, err = run("x.npy", "-f", f"std:as={name}", *more)
    assert (status, table) == (1, {})
    assert name in err
