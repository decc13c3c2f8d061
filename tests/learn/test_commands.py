import shutil

import numpy as np
import pytest

import fastent as fe
from fastent.cli.training import parse_snrs
from fastent.learn.estimators.logistic import STRENGTH
from fastent.learn.training.steps import ModelFeatures
from fastent.plots.report import draw_importance
from tests.learn.conftest import bursty, rows

FAST = ["--features", "radar7", "--classifier", "paper_stacking"]


@pytest.fixture
def files(run, model, signals):
    """train.npz, test.npz and radar.fastent."""
    for name, data in zip(["train", "test"], signals, strict=True):
        np.savez(name, X=data.frames, y=data.labels, snr=data.snr_db, rate=data.rate)
    fe.save_model(model, "radar.fastent")


def write_capture(path, label, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    bursty(seed, label, np.asarray).astype(np.complex64).tofile(path)


@pytest.fixture
def captures(tmp_path):
    for seed, label in enumerate(["2ASK", "2FSK"] * 3):
        write_capture(tmp_path / "captures" / label / f"{seed}.cf32", label, seed)
    return tmp_path / "captures"


def test_simulate_writes_what_the_library_gives(run):
    run(
        "simulate",
        "radar",
        "-o",
        "a.npz",
        "-n",
        2,
        "--snr",
        "-5..0..5",
        "--seed",
        3,
        "--length",
        64,
    )
    expected, stored = fe.simulate.radar(2, [-5, 0], seed=3, length=64), np.load("a.npz")
    np.testing.assert_array_equal(stored["X"], expected.frames)
    np.testing.assert_array_equal(stored["y"], expected.labels)
    np.testing.assert_array_equal(stored["snr"], expected.snr_db)
    assert stored["rate"] == 100e6

    options = [
        "--iq",
        "--classes",
        "bpsk,qpsk",
        "--carrier",
        "-0.1..0.1",
        "--pulse",
        "raised_cosine",
    ]
    run("simulate", "digital", "-o", "a.npz", "-n", 1, *options)
    assert np.load("a.npz")["X"].dtype == complex
    assert "disk" in run("simulate", "radar", "-o", "a.npz", "-n", 10**13, status=1)[1]


def test_snr_lists():
    assert parse_snrs("−10, 0..2,5..4..-0.5") == [-10, 0, 1, 2, 5, 4.5, 4]
    for text in ["", "x", "1..", "5..1", "0..1..0", "0..1e9", "0..inf", "1..2..3..4"]:
        with pytest.raises(ValueError, match="--snr"):
            parse_snrs(text)


def test_train_and_predict_are_the_library(run, files, model, signals):
    assert "held out" in run("train", "train.npz", "-o", "new.fastent", *FAST)[1]
    found = rows(run("predict", "new.fastent", "test.npz")[0])
    assert [row["label"] for row in found] == list(model.predict(signals[1].frames))
    probabilities = [float(row["probability"]) for row in found]
    np.testing.assert_allclose(probabilities, model.predict_proba(signals[1].frames).max(axis=1))
    assert found[1]["channel"] == "X[1]"


def test_training_goes_on_from_its_checkpoints(run, files, monkeypatch, tmp_path):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    command = ["train", "train.npz", "-o", "m", "--no-validate", *FAST]
    with monkeypatch.context() as patch:
        patch.setattr(fe.ModulationRecognizer, "fit_table", interrupt)
        run(*command, status=130)
    monkeypatch.setattr(ModelFeatures, "part", interrupt)
    assert "resuming" in run(*command)[1]
    np.testing.assert_array_equal(
        fe.load_model("m").training_table_, fe.load_model("radar.fastent").training_table_
    )
    assert not list(tmp_path.glob(".m*"))


def test_predict_gives_no_label_to_a_flat_frame(run, files, signals):
    np.save("some.npy", [np.zeros(256), signals[1].frames[0]])
    np.save("flat.npy", np.zeros(256))
    out, err = run("predict", "radar.fastent", "some.npy")
    assert [row["label"] for row in rows(out)] == ["", "BPSK"]
    assert "1 frame got no label" in err
    assert "no sampling rate is stated" in err
    verdicts = rows(run("predict", "radar.fastent", "some.npy", "flat.npy", "--per-file")[0])
    assert [(row["label"], row["frames"]) for row in verdicts] == [("BPSK", "1"), ("", "0")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rate": 1e6}, "sampling rate of 100000000 Hz"),
        ({"X": np.ones((60, 200))}, "fewer than the model's 256"),
        ({"X": np.ones((60, 512))}, "--window 256 cuts them"),
        ({"X": np.ones((60, 256), complex)}, "got complex"),
    ],
)
def test_an_unsuitable_file_is_named_and_the_others_are_finished(run, files, change, message):
    np.savez("other.npz", **dict(np.load("test.npz")) | change)
    out, err = run("predict", "radar.fastent", "other.npz", "test.npz", status=1)
    assert message in err
    assert {row["source"] for row in rows(out)} == {"test.npz"}
    assert run("evaluate", "radar.fastent", "other.npz", "test.npz", status=1)[0] == ""


def test_evaluate_prints_the_scores_and_notices_training_frames(run, files, model, signals):
    out, err = run("evaluate", "radar.fastent", "test.npz")
    assert f"accuracy {model.score(signals[1].frames, signals[1].labels):.4f}" in " ".join(
        out.split()
    )
    assert all(word in out for word in ["macro precision", "macro recall", "macro F1", "SNR"])
    assert "warning" not in err
    assert "trained on 90 of these" in run("evaluate", "radar.fastent", "train.npz")[1]


def test_a_report_ranks_no_features_when_none_matters():
    axes = pytest.importorskip("matplotlib.figure").Figure().add_subplot()
    draw_importance(axes, ["a", "b"], np.zeros(2), "Importance")
    assert not axes.patches
    assert axes.texts[0].get_text() == "No feature matters on its own"


def test_a_report_keeps_labels_as_text(run, signals, tmp_path):
    pytest.importorskip("matplotlib")
    np.savez("odd", X=signals[0].frames, y=np.repeat(["<script>", r"$\nope$", "_x"], 30))
    run("train", "odd.npz", "-o", "m", "--no-validate", *FAST)
    run("evaluate", "m", "odd.npz", "-o", "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "data:image/png;base64," in page


def test_captures_are_gated_grouped_and_judged_by_file(run, captures, tmp_path):
    err = run("train", captures, "--window", 256, "--rate", 1e3, "-o", "m", *FAST)[1]
    assert "left out 84 of 120 windows" in err
    np.testing.assert_array_equal(np.bincount(fe.load_model("m").training_groups_), [6] * 6)

    write_capture(tmp_path / "new.cf32", "2FSK", seed=9)
    found = rows(run("predict", "m", "new.cf32")[0])
    assert list(found[0]) == ["source", "start", "label", "probability"]
    assert [int(row["start"]) for row in found] == list(range(1280, 2816, 256))
    [verdict] = rows(run("predict", "m", "new.cf32", "--per-file")[0])
    assert (verdict["label"], verdict["frames"]) == ("2FSK", "6")
    assert len(rows(run("predict", "m", "new.cf32", "--keep-quiet")[0])) == 20


def test_rows_cut_into_windows_are_groups(run, files):
    run("train", "train.npz", "--window", 128, "--keep-quiet", "-o", "m", "--no-validate", *FAST)
    np.testing.assert_array_equal(fe.load_model("m").training_groups_, np.arange(180) // 2)


def test_one_recording_a_class_trains_but_claims_no_accuracy(run, captures):
    for path in sorted(captures.glob("2ASK/*"))[1:]:
        path.unlink()
    err = run("train", captures, "--window", 256, "-o", "m", *FAST)[1]
    assert "only one recording of 2ASK" in err
    assert "held out" not in err
    assert "only 1 group" in run("select", captures, "--window", 256, "-f", "radar7", status=1)[1]


def test_training_refuses_what_would_spoil_a_model(run, files, captures, tmp_path):
    np.savez("slow.npz", **dict(np.load("test.npz")) | {"rate": 1e6})
    np.savez("one.npz", **dict(np.load("test.npz")) | {"y": ["a"] * 60})
    np.savez("gap.npz", **dict(np.load("test.npz")) | {"y": [0, 1, np.nan] * 20})
    np.save("bare.npy", np.load("test.npz")["X"])
    (tmp_path / "empty.npz").touch()
    for arguments, message in [
        (["train.npz", "slow.npz"], "at 1000000 Hz"),
        (["train.npz", captures], "--window cuts"),
        (["bare.npy"], "has no labels"),
        (["gap.npz"], "the label of frame X[2] is missing"),
        (["one.npz"], "at least two classes"),
        (["train.npz", "empty.npz"], "nothing was done"),
        (["train.npz", "--snr", 3], "no frame is left"),
        (["train.npz", "-c", "stack"], "did you mean 'stacking'"),
        (["train.npz", "-o", "train.npz"], "is an input"),
    ]:
        assert message in run("train", "-o", "m", *FAST, *arguments, status=1)[1]
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("method", ["sfs", "sffs", "relieff"])
def test_select_names_features_that_train_takes(run, captures, method):
    out, err = run("select", captures, "--window", 256, "-f", "radar7", "-n", 2, "--method", method)
    run("train", captures, "--window", 256, "-o", "m", "-c", "knn", "-f", err.split()[-1])
    chosen = {row["feature"] for row in rows(out)}
    assert len(chosen) == 2
    assert chosen <= set(fe.load_model("m").feature_names_)


def test_tune_saves_the_tuned_model(run, files):
    out, err = run("tune", "train.npz", "-f", "radar7", "-c", "logistic", "--trials", 4, "-o", "m")
    tuned = getattr(fe.load_model("m").classifier_, STRENGTH)
    assert "held out of a second search" in err
    assert ("unchanged" if tuned == 1 else f"{STRENGTH}={tuned}") in out


def test_the_demo_does_the_whole_job(run):
    out = run("demo")[0]
    assert "frames a second" in out
    assert float(out.split("accuracy")[1].split()[0]) > 0.4


@pytest.mark.parametrize("device", ["danfoss", "ec3k", "dsc", "fineoffset"])
def test_ook_against_fsk_on_an_unseen_device(run, data_dir, tmp_path, device):
    bursts = data_dir / "bursts"
    shutil.copytree(bursts, "seen", ignore=shutil.ignore_patterns(f"{device}*"))
    run("train", "seen", "--window", 2048, "-o", "m", "--no-validate")
    unseen = sorted(bursts.glob(f"*/{device}*"))
    verdicts = rows(run("predict", "m", *unseen, "--per-file")[0])
    assert [row["label"] for row in verdicts] == [path.parent.name for path in unseen]
