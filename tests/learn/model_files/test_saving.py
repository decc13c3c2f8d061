"""A saved model gives the answers that it gave."""

import copy

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import fastent as fe
from fastent.core.registry import FEATURES
from fastent.learn import recipes
from fastent.learn.estimators.classifiers import CLASSIFIERS
from fastent.learn.model_files.state import dump_state
from tests.learn.model_files.archives import STATE, rezip, trained, unzip

pytestmark = pytest.mark.filterwarnings("error::fastent.ModelRefitWarning")


@pytest.mark.parametrize(
    "classifier",
    [
        *CLASSIFIERS,
        HistGradientBoostingClassifier(max_iter=3),
        make_pipeline(fe.ReliefF(n_features=3), SVC(class_weight={0: 2.0})),
    ],
    ids=lambda classifier: str(classifier)[:14],
)
def test_a_loaded_model_answers_as_it_did_and_can_be_refitted(signals, path, classifier):
    model, frames = trained(classifier, signals), signals[1].frames
    fe.save_model(model, path)
    np.testing.assert_array_equal(
        fe.load_model(path).predict_proba(frames), model.predict_proba(frames)
    )

    path.write_bytes(rezip(unzip(path.read_bytes()) | {STATE: b"from another scikit-learn"}))
    with pytest.warns(fe.ModelRefitWarning, match="fitted again"):
        refitted = fe.load_model(path)
    np.testing.assert_allclose(
        refitted.predict_proba(frames), model.predict_proba(frames), atol=1e-9
    )


@pytest.mark.parametrize("labels", [[3, 7], [True, False], [1.0, 2.0], ["=é\n", "<b>"]])
def test_labels_keep_their_type(signals, path, labels):
    frames = signals[0].frames
    model = fe.ModulationRecognizer("radar7", "bayes").fit(frames, np.repeat(labels, 45))
    fe.save_model(model, path)
    np.testing.assert_array_equal(
        fe.load_model(path).predict(frames), model.predict(frames), strict=True
    )


def test_a_model_keeps_its_parameters_when_the_defaults_change(signals, path, monkeypatch):
    train, frames = signals[0], signals[1].frames
    model = fe.ModulationRecognizer("radar7,fuzzy_entropy:q=3", "bayes", rate=train.rate)
    fe.save_model(model.fit(train.frames, train.labels), path)
    monkeypatch.setitem(FEATURES["fuzzy_entropy"].defaults, "r", 0.3)
    monkeypatch.setitem(FEATURES["slope_entropy"].defaults, "angles", (10, 30))
    monkeypatch.setitem(FEATURES["slope_entropy"].defaults, "standardize", False)
    monkeypatch.setattr(FEATURES, "revision", -1)  # forget what was parsed
    for _ in range(2):
        loaded = fe.load_model(path)
        np.testing.assert_array_equal(loaded.extract(frames), model.extract(frames))
        fe.save_model(loaded, path)


def test_a_classifier_that_answers_differently_is_refitted(model, members, path, signals):
    changed = copy.deepcopy(model.classifier_)
    changed.final_estimator_.coef_ *= 1.01
    path.write_bytes(rezip(members | {STATE: dump_state(changed)}))
    with pytest.warns(fe.ModelRefitWarning, match="answers differently"):
        assert fe.load_model(path).score(signals[1].frames, signals[1].labels) > 0.85


def test_a_failed_save_leaves_the_old_file(members, path, signals):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="cannot hold classifier=DummyClassifier"):
        fe.save_model(trained(DummyClassifier(), signals), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("stored", [{"C": 4.0}, {"alpha": 0.25}])
def test_either_name_of_the_logistic_penalty_is_read(stored):
    built = recipes.build({"estimator": "LogisticRegression", "parameters": stored}).get_params()
    assert built.get("alpha", 0) == 0.25 or built["C"] == 4
