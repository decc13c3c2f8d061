"""The gate, the check for unfamiliar frames, and examples that are cut as a scan cuts them."""

from pathlib import Path

import numpy as np
import pytest

import fastent as fe
from tests.learn.conftest import accuracy, bursty, noise, rows, save

CLASSES = ["2ASK", "BPSK", "4FSK"]
FEATURES = "band_shape,power_lines"


def frames(count, snr_db, seed, classes=CLASSES, length=512):
    return fe.simulate.digital(count, snr_db, seed=seed, length=length, iq=True, classes=classes)


@pytest.fixture(scope="module")
def model():
    train = frames(100, 5, 0)
    return fe.ModulationRecognizer(FEATURES, "logistic").fit(train.frames, train.labels)


@pytest.fixture
def saved(run, model):
    fe.save_model(model, "m")


def test_familiar_frames_pass_and_others_do_not(model):
    assert model.is_familiar(frames(400, 5, 1).frames).mean() >= 0.995
    assert not model.is_familiar(noise(50)).any()
    assert model.is_familiar(frames(50, 5, 2, ["QPSK", "2FSK"]).frames).mean() < 0.1
    assert set(model.predict(noise(5))) <= set(CLASSES)


def test_noise_that_was_trained_on_is_familiar():
    train = frames(40, 5, 0, ["BPSK"])
    X, y = np.vstack([train.frames, noise(40)]), np.repeat(["BPSK", "none"], 40)
    model = fe.ModulationRecognizer(FEATURES, "logistic").fit(X, y)
    assert model.is_familiar(noise(1000, 1)).mean() >= 0.995


def test_a_loud_signal_is_not_taken_for_noise_by_features_of_its_level():
    tones = np.sin(np.outer(np.repeat([0.3, 0.5], 20), np.arange(512))) / 9 + noise(40).real / 99
    lone = np.repeat([0, 1], 20)
    model = fe.ModulationRecognizer("std,hjorth_mobility", "bayes").fit(tones, lone, lone)
    assert model.is_familiar(15 * tones).all()


def test_a_click_costs_a_continuous_signal_no_window(run, saved):
    for label in CLASSES:
        capture = frames(60, 5, 3, [label]).frames.ravel()
        capture[7000] += 300
        save(f"new/{label}", capture)
    verdicts = rows(run("predict", "m", "new", "--per-file")[0])
    assert [(row["label"], row["frames"]) for row in verdicts] == [
        (label, "60") for label in sorted(CLASSES)
    ]


def test_predict_gives_noise_and_strangers_no_label_and_says_why(run, saved):
    save("noise", noise(30).ravel())
    save("stranger", frames(30, 5, 4, ["2FSK"]).frames.ravel())
    out, err = run("predict", "m", "noise.npy", "stranger.npy")
    assert [row["label"] for row in rows(out)] == [""] * 60
    assert "noise.npy: no label, as nothing but noise was found" in err
    assert "stranger.npy: 30 frames got no label, being unlike the training frames" in err
    verdicts = rows(run("predict", "m", "noise.npy", "stranger.npy", "--per-file")[0])
    assert [(row["label"], row["frames"]) for row in verdicts] == [("", "30")] * 2
    assert all(row["label"] for row in rows(run("predict", "m", "noise.npy", "--always-label")[0]))


@pytest.mark.parametrize(
    ("part", "flags", "kept"),
    [
        (np.real, [], 20),
        (np.real, ["--drop-quiet"], 6),
        (np.asarray, [], 6),
        (np.asarray, ["--keep-quiet"], 20),
    ],
)
def test_only_iq_is_gated_unasked_and_the_model_remembers(run, part, flags, kept):
    for seed, label in enumerate(["2ASK", "2FSK"] * 2):
        save(f"data/{label}/{seed}", bursty(seed, label, part))
    fast = ["-f", "petrosian_fd", "-c", "bayes", "--no-validate"]
    run("train", "data", "--window", 256, "-o", "m", *fast, *flags)
    assert len(fe.load_model("m").training_table_) == 4 * kept
    assert len(rows(run("predict", "m", "data")[0])) == 4 * kept
    assert run("evaluate", "m", "data")[0].split()[1] == str(4 * kept)
    assert len(rows(run("predict", "m", "data", "--keep-quiet")[0])) == 80
    assert len(rows(run("predict", "m", "data", "--drop-quiet")[0])) == 24


def test_the_receivers_own_noise_gets_no_label(run):
    def capture(seed, label=None):
        """A spur keeps it from being noise alone."""
        spur = 0.6 * np.exp(-1j * np.arange(5120))
        return spur + (bursty(seed, label, np.asarray) if label else noise(10, seed).ravel())

    for seed, label in enumerate(["2ASK", "2FSK"] * 2):
        save(f"data/{label}/{seed}", capture(seed, label))
    run("train", "data", "--window", 256, "-o", "m", "-f", FEATURES, "--no-validate")
    assert len(fe.load_model("m").noise_.table) == 128 + 56
    save("new/idle", capture(8))
    save("new/keyed", capture(9, "2FSK"))
    assert [row["label"] for row in rows(run("predict", "m", "new", "--per-file")[0])] == [
        "",
        "2FSK",
    ]


def test_each_stretch_of_a_recording_with_gaps_is_gated(run):
    time = np.arange(10240) / 1000 + 3600 * (np.arange(10240) >= 5120)
    for seed, label in enumerate(["2ASK", "2FSK"]):
        samples = np.r_[bursty(seed, label, np.real), bursty(seed + 2, label, np.real)]
        Path("data", label).mkdir(parents=True)
        table = np.c_[time, samples, noise(20, seed + 9).real.ravel()]
        np.savetxt(f"data/{label}/a.csv", table, "%.4f", ",", header="time,a,b", comments="")
    err = run("train", "data", "--window", 256, "-o", "m", "-f", "petrosian_fd", "--drop-quiet")[1]
    assert "left out 56 of 80 windows" in err


def write_scene(name, label, seed, rate):
    """One burst of 10 kBd, somewhere in the band."""
    rng = np.random.default_rng(seed)
    period = rate // 10_000
    options = {"samples_per_symbol": period, "carrier": rng.uniform(-0.25, 0.25), "iq": True}
    burst = fe.simulate.digital(1, 99, seed=seed, length=600 * period, classes=[label], **options)
    samples = rng.normal(size=2 * 2400 * period).view(complex)
    samples[900 * period : 1500 * period] += 3 * burst.frames[0]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    samples.astype(np.complex64).tofile(f"{name}_{rate // 1000}k.cf32")


def test_cut_examples_of_mixed_rates_train_a_model_for_scans(run):
    for seed in range(12):
        label = ["BPSK", "4FSK"][seed % 2]
        write_scene(f"data/{label}/capture{seed}", label, seed, [250_000, 400_000][seed // 2 % 2])
    fast = ["-f", FEATURES, "-c", "logistic", "-o", "m"]
    assert "--cut takes any rates" in run("train", "data", "--window", 512, *fast, status=1)[1]
    assert accuracy(run("train", "data", "--cut", *fast)[1]) > 95

    write_scene("new/4FSK/other", "4FSK", 99, 1_000_000)
    assert [row["label"] for row in rows(run("scan", "new", "--model", "m")[0])] == ["4FSK"]
    assert "whole recordings 1 right 1" in " ".join(run("evaluate", "m", "new")[0].split())
    assert "fastent scan --model" in run("predict", "m", "new", status=1)[1]


def test_every_window_of_a_bearing_is_trained_on_and_a_new_load_is_recognised(run, data_dir):
    pattern = ["--window", 2048, "-f", "vibration", "--group", "load{}"]
    err = run("train", data_dir / "bearing_faults", *pattern, "-o", "m")[1]
    assert "on 360 frames of groups held out" in err
    assert accuracy(err) > 95


def test_seizures_are_recognised_in_segments_that_were_held_out(run, data_dir):
    err = run(
        "train", data_dir / "eeg", "--rate", 173.61, "--window", "5s", "-f", "eeg", "-o", "m"
    )[1]
    assert accuracy(err, "balanced accuracy") > 88
