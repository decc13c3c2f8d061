"""A damaged or foreign file is refused, and nothing in it is run."""

import copy
import json
import pickle
import warnings
from pathlib import Path
from zipfile import ZIP_DEFLATED

import numpy as np
import pytest
import skops.io
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.svm import SVC

import fastent as fe
from fastent.learn import recipes
from fastent.learn.model_files.state import load_state
from tests.learn.model_files.archives import rezip, trained, unzip, with_manifest

pytestmark = pytest.mark.filterwarnings("error::fastent.ModelRefitWarning")


def test_foreign_newer_and_absurd_files_are_refused(members, path, model):
    endless = {"estimator": "RandomForestClassifier", "parameters": {"n_estimators": 10**9}}
    for content, message in [
        (b"", "not a zip"),
        (pickle.dumps(model), "not a zip"),
        (rezip({"X.npy": b""}), "some other zip"),
        (rezip(with_manifest(members, format_version=3)), "version is 3 .* newer fastent"),
        (rezip(with_manifest(members, classes=["a", "b"])), "does not match"),
        (rezip(with_manifest(members, columns=["a"])), "features are not those"),
        (rezip(with_manifest(members, classifier=endless)), "up to 100,000"),
        (rezip(members | {"table.npy": bytes(2**25)}, ZIP_DEFLATED), "far more than its size"),
        (rezip({k: v for k, v in members.items() if k != "codes.npy"}), "lacks 'codes'"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            fe.load_model(path)


def test_a_state_cannot_name_other_types():
    for stranger in (DummyClassifier().fit, np.exp, {"path": Path}):
        with pytest.raises(ValueError, match="cannot hold"):
            load_state(skops.io.dumps(stranger))
    with pytest.raises(ValueError, match="unknown estimator"):
        recipes.build({"estimator": "Popen", "parameters": {}})


def spoil_xgboost(model):
    model.booster_json_ = model.booster_json_.replace(
        '"left_children":[1,', '"left_children":[9999,'
    )


@pytest.mark.parametrize(
    ("classifier", "spoil"),
    [
        ("adaboost", lambda m: m.estimators_[0].tree_.children_left.put(0, 10**6)),
        ("adaboost", lambda m: m.estimators_[0].tree_.children_right.put(0, 0)),
        ("adaboost", lambda m: m.estimators_[0].tree_.feature.put(0, 7)),
        ("adaboost", lambda m: setattr(m.estimators_[0], "n_features_in_", 10**6)),
        ("gbdt", lambda m: setattr(m, "estimators_", np.tile(m.estimators_, 2))),
        ("xgboost", spoil_xgboost),
        (SVC(), lambda m: setattr(m, "_dual_coef_", m._dual_coef_[:, :1])),
        (
            HistGradientBoostingClassifier(max_iter=1),
            lambda m: m._predictors[0][0].nodes["left"].fill(99),
        ),
    ],
)
def test_indices_out_of_range_never_reach_compiled_code(signals, classifier, spoil):
    fitted = trained(classifier, signals).classifier_
    spoil(fitted)
    with pytest.raises(ValueError, match=r"inconsistent|disagree"):
        load_state(skops.io.dumps(copy.copy(fitted)))


def mutate_bytes(content, generator):
    place = generator.integers(len(content))
    if generator.random() < 0.2:
        return content[:place]
    return content[:place] + generator.bytes(4) + content[place + 4 :]


def mutate_json(content, generator):
    root = json.loads(content)
    slots, pending = [], [root]
    for node in pending:
        for key in node if isinstance(node, dict) else range(len(node)):
            slots.append((node, key))
            pending += [node[key]] if isinstance(node[key], dict | list) else []
    node, key = slots[generator.integers(len(slots))]
    odd = [None, -1, 0, 10**12, 1e300, "", "x", "-1", "1000000000000", [], {}, [[1]], True]
    node[key] = odd[generator.integers(len(odd))]
    return json.dumps(root).encode()


def mutate_zip(content, generator):
    """Damage one member at any depth, with its checksum made right again."""
    members = unzip(content)
    names = [*members, *[name for name in members if name.endswith((".json", ".skops"))] * 4]
    name = generator.choice(names)
    mutate = {"json": mutate_json, "skops": mutate_zip}.get(name.split(".")[-1], mutate_bytes)
    return rezip(members | {name: mutate(members[name], generator)})


@pytest.mark.parametrize("classifier", ["paper_stacking", "svm"])
def test_a_fuzzed_file_gives_a_model_or_one_clear_line(signals, path, classifier):
    fe.save_model(trained(classifier, signals), path)
    original, generator, messages = path.read_bytes(), np.random.default_rng(0), []
    for trial in range(80):
        path.write_bytes((mutate_zip if trial % 4 else mutate_bytes)(original, generator))
        with warnings.catch_warnings(action="ignore"):
            try:
                probabilities = fe.load_model(path).predict_proba(signals[1].frames[:2])
            except ValueError as error:
                messages.append(str(error))
            else:
                np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert 10 < len(messages) < 80
    assert all(text.startswith(f"{path} cannot be read") and "\n" not in text for text in messages)
