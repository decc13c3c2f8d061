"""Files of every format version open."""

import json
import warnings
from pathlib import Path

import numpy as np
import pytest
import sklearn

import fastent as fe
from fastent.learn.estimators.fingerprints import fingerprints
from tests.learn.conftest import bursty, rows, save
from tests.learn.model_files.archives import STATE, rezip, unzip, with_manifest

pytestmark = pytest.mark.filterwarnings("error::fastent.ModelRefitWarning")


def load_frozen(name):
    """These files are never to be written again. Another scikit-learn may have to refit them."""
    with warnings.catch_warnings(action="ignore", category=fe.ModelRefitWarning):
        return fe.load_model(Path(__file__).with_name(name))


@pytest.mark.parametrize("name", ["version_1.fastent", "version_1_modulation.fastent"])
def test_classes_that_have_moved_need_no_refit(name):
    path = Path(__file__).with_name(name)
    members = unzip(path.read_bytes())
    assert b'"fastent.learn.stacking"' in unzip(members[STATE])["schema.json"]
    if json.loads(members["manifest.json"])["written_by"]["scikit-learn"] != sklearn.__version__:
        pytest.skip("another scikit-learn may have to refit it")
    assert isinstance(fe.load_model(path).classifier_, fe.EnhancedStackingClassifier)


def test_a_version_1_file_opens():
    """It tells a tone from a square wave and from noise."""
    time = np.arange(128)
    frames = [np.sin(0.3 * time), np.sign(np.sin(0.3 * time + 0.1)), np.zeros(128)]
    noise = np.random.RandomState(0).normal(size=(3, 128))
    model = load_frozen("version_1.fastent")
    assert (model.window_, model.rate_) == (128, 1000.0)
    assert list(model.predict(frames + 0.05 * noise)) == ["tone", "square", "noise"]


def keyed_frames():
    """Three frames each of OOK, BPSK and FSK, from NumPy's frozen generator."""
    generator, time = np.random.RandomState(0), np.arange(512)
    bits = generator.randint(2, size=(3, 3, 32)).repeat(16, axis=2)
    phase = np.pi / 2 * time + generator.uniform(0, 2 * np.pi, (3, 1))
    shift = np.pi / 8 * np.cumsum(bits[2] - 0.5, axis=1)
    clean = [bits[0] * np.cos(phase), np.cos(phase + np.pi * bits[1]), np.cos(phase + shift)]
    return np.vstack(clean) + 0.2 * generator.normal(size=(9, 512))


def test_a_version_1_file_of_the_default_features_opens_and_they_keep_their_values():
    model, frames = load_frozen("version_1_modulation.fastent"), keyed_frames()
    np.testing.assert_allclose(model.extract(frames), model.training_table_, rtol=1e-3, atol=1e-3)
    assert list(model.predict(frames)) == list(np.repeat(["OOK", "BPSK", "FSK"], 3))


@pytest.mark.parametrize(
    ("name", "labels", "probabilities"),
    [
        (
            "version_1.fastent",
            ["noise"] * 6,
            [0.970762, 0.959611, 0.970039, 0.983292, 0.980894, 0.980919],
        ),
        (
            "version_1_modulation.fastent",
            ["OOK", "BPSK", *["FSK"] * 4],
            [0.999859, 0.999859, 0.999867, 0.839902, 0.844424, 0.851664],
        ),
    ],
)
def test_a_version_1_file_gives_the_answers_that_it_gave(run, name, labels, probabilities):
    """Even for noise and for each channel of a table, and after it is saved again."""
    model = load_frozen(name)
    frames = np.vstack([keyed_frames()[::3], np.random.RandomState(1).normal(size=(3, 512))])
    frames = frames[:, : model.window_]
    np.savetxt("six.csv", frames.T, delimiter=",", header="a,b,c,d,e,f", comments="")
    fe.save_model(model, "again")
    path = Path(__file__).with_name(name)
    written_by = json.loads(unzip(path.read_bytes())["manifest.json"])["written_by"]
    tolerance = 1e-5 if written_by["scikit-learn"] == sklearn.__version__ else 0.2
    for stored in (path, "again"):
        with warnings.catch_warnings(action="ignore", category=fe.ModelRefitWarning):
            found = rows(run("predict", stored, "six.csv")[0])
        assert [row["label"] for row in found] == labels == list(model.predict(frames))
        answers = [float(row["probability"]) for row in found]
        np.testing.assert_allclose(answers, probabilities, atol=tolerance)


def as_version_1(path, **changes):
    members = unzip(Path(path).read_bytes())
    (bank,) = json.loads(members["manifest.json"])["banks"]
    del members["noise.npy"], members["prints.npy"]
    Path(path).write_bytes(rezip(with_manifest(members, format_version=1, **bank | changes)))


@pytest.mark.parametrize(("flag", "kept"), [("--keep-quiet", 80), ("--drop-quiet", 24)])
def test_a_version_1_model_of_real_frames_is_gated_as_its_training_rows_were(run, flag, kept):
    for seed, label in enumerate(["2ASK", "2FSK"] * 2):
        save(f"data/{label}/{seed}", bursty(seed, label, np.real))
    run("train", "data", "--window", 256, "-o", "m", "-f", "radar7", "--no-validate", flag)
    as_version_1("m")
    assert len(rows(run("predict", "m", "data")[0])) == kept


def test_a_stored_model_keeps_the_few_box_sizes_of_its_short_frames(signals, path):
    frames = signals[0].frames[:, :64]
    model = fe.ModulationRecognizer("detrended_fluctuation:scales=few", "bayes")
    fe.save_model(model.fit(frames, signals[0].labels), path)
    as_version_1(path, features={"detrended_fluctuation": {}})
    np.testing.assert_array_equal(fe.load_model(path).extract(frames), model.training_table_)


def two_rates(seed):
    """Forty epochs, of which every other has a tone in its slow channel."""
    generator = np.random.RandomState(seed)
    tone = np.outer(np.arange(40) % 2, 3 * np.sin(0.4 * np.arange(64)))
    return {
        "fast": generator.normal(size=(40, 128)),
        "slow": tone + generator.normal(size=(40, 64)),
    }


def test_a_version_2_file_opens_whole():
    model, epochs = load_frozen("version_2.fastent"), two_rates(1)
    assert (model.channels_, model.rate_) == (["fast", "slow"], 128)
    assert model.intake_ == (False, False, False, True)
    assert list(model.predict(epochs)) == ["rest", "tone"] * 20
    assert model.is_familiar(epochs).all()
    assert not model.is_familiar({name: x.cumsum(axis=1) for name, x in epochs.items()}).any()
    np.testing.assert_array_equal(model.training_prints_, fingerprints(two_rates(0)["fast"]))
    np.testing.assert_allclose(model.training_weights_, [1 / 2] * 8 + [1 / 4] * 32)
