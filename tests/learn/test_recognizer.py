import pickle

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fastent as fe
from fastent.learn.estimators.scaling import Scaling
from fastent.learn.training import evaluation, explanation


def test_the_extractor_is_extract_with_a_column_for_each_channel():
    epochs = np.random.default_rng(0).normal(size=(5, 3, 64))
    extractor = fe.FeatureExtractor("hjorth_mobility,petrosian_fd").fit(epochs)
    names = list(extractor.get_feature_names_out())
    column = extractor.transform(epochs)[:, names.index("channel2_petrosian_fd")]
    np.testing.assert_array_equal(column, fe.petrosian_fd(epochs[:, 2]))
    with pytest.raises(ValueError, match="3 channel"):
        extractor.transform(epochs[:, :2])


def test_the_extractor_takes_iq_and_gives_data_frames():
    pytest.importorskip("pandas")
    pairs = np.random.default_rng(0).normal(size=(4, 2, 128))
    frame = fe.FeatureExtractor(iq_axis=1).set_output(transform="pandas").fit_transform(pairs)
    expected = fe.extract(pairs[:, 0] + 1j * pairs[:, 1], "radar7")
    assert list(frame.columns) == list(expected.names)
    np.testing.assert_array_equal(frame, expected.values)


def test_the_extractor_works_in_a_search(signals):
    pipeline = make_pipeline(fe.FeatureExtractor(), StandardScaler(), LogisticRegression())
    grid = {"featureextractor__features": ["petrosian_fd", "radar7"]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(signals[0].frames, signals[0].labels)
    assert search.best_params_ == {"featureextractor__features": "radar7"}


def test_it_recognises_whatever_the_gain_and_the_batch(model, signals):
    frames, labels = signals[1].frames, signals[1].labels
    probabilities = model.predict_proba(frames)
    assert model.score(frames, labels) > 0.85
    np.testing.assert_allclose(model.predict_proba(1e6 * frames), probabilities, atol=1e-6)
    np.testing.assert_allclose(model.predict_proba(frames[3:4]), probabilities[3:4], atol=1e-12)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(frames), probabilities
    )


def test_iq_frames_may_be_complex_or_pairs():
    data = fe.simulate.digital(10, 20, seed=0, length=128, iq=True, classes=["2ASK", "2FSK"])
    pairs = np.stack([data.frames.real, data.frames.imag], axis=1)
    model = fe.ModulationRecognizer("radar7", "knn", iq_axis=1).fit(pairs, data.labels)
    assert model.score(pairs, data.labels) == model.score(data.frames, data.labels) == 1
    with pytest.raises(ValueError, match="iq_axis"):
        fe.ModulationRecognizer().fit(pairs, data.labels)


def test_constant_and_incomplete_frames_get_no_label(model, signals):
    frames = np.ma.array(signals[1].frames[:5], copy=True)
    frames[0], frames[1, 7], frames[2, 7], frames[3, 7] = 0.1, np.nan, np.inf, np.ma.masked
    with pytest.warns(fe.UndefinedFeatureWarning, match="4 frame"):
        assert model.predict(frames).tolist() == [None] * 4 + ["BPSK"]
    with pytest.warns(fe.UndefinedFeatureWarning):
        assert model.score(frames, ["BPSK"] * 5) == 0.2
    assert fe.evaluate(model, frames, ["BPSK"] * 5).unlabelled == 4


def test_constant_frames_are_not_trained_on(signals):
    frames, labels = signals[0].frames.copy(), np.arange(90) // 30
    frames[:3] = 0
    with pytest.warns(fe.UndefinedFeatureWarning, match="3 frame.* left out"):
        model = fe.ModulationRecognizer("radar7", "bayes").fit(frames, labels, np.arange(90) // 5)
    assert len(model.training_table_) == len(model.training_groups_) == 87
    with pytest.warns(fe.UndefinedFeatureWarning):
        np.testing.assert_array_equal(model.predict(frames[[0, 40]]), [np.nan, 1])


def test_features_that_skip_gaps_keep_the_frames_that_have_some(tmp_path):
    frames, labels = np.random.default_rng(0).normal(size=(20, 200)), np.arange(20) % 2
    frames[labels == 1] *= 9
    frames[2:, 0] = frames[2:, 70] = np.nan
    model = fe.ModulationRecognizer("std:missing=skip,katz_fd", "logistic").fit(frames, labels)
    np.testing.assert_allclose(model.training_table_[:, 0], np.nanstd(frames, axis=1))
    fe.save_model(model, tmp_path / "m")
    frames[2, 1:70] = frames[2, 71:] = 5
    frames[3] = np.nan
    with pytest.warns(fe.UndefinedFeatureWarning, match="2 frame.* got no label"):
        predicted = fe.load_model(tmp_path / "m").predict(frames)
    np.testing.assert_array_equal(predicted, [0, 1, np.nan, np.nan, *labels[4:]])


def test_a_class_too_small_to_stack_is_named(signals):
    with pytest.raises(ValueError, match="class 'SineFM' has only 1 sample"):
        fe.ModulationRecognizer("radar7").fit(signals[0].frames[:61], signals[0].labels[:61])


def test_undefined_values_do_not_cost_the_label(signals):
    train, test = signals
    features = "radar7,sample_entropy:r=0.01"
    model = fe.ModulationRecognizer(features, "logistic").fit(train.frames, train.labels)
    assert not np.isfinite(model.training_table_).all()
    assert model.score(test.frames, test.labels) > 0.85


def test_scaling_fills_from_the_finite_training_values():
    scaling = Scaling.of(
        np.array([[1, np.nan, 0.1], [2, np.nan, 0.1], [6, np.inf, 0.1], [np.inf] * 3])
    )
    scores = scaling.apply(np.array([[np.nan] * 3, [np.inf] * 3, [-np.inf] * 3]))
    np.testing.assert_allclose(scores[:, 0], (np.array([2, 6, 1]) - 3) / np.std([1, 2, 6]))
    np.testing.assert_allclose(scores[:, 1:], 0, atol=1e-15)


def test_other_frames_are_refused(model, signals):
    frames = signals[1].frames
    assert len(model.predict(frames, rate=100e6)) == len(frames)
    for other, rate, message in [
        (frames[:, :200], None, "must be 256 samples"),
        (frames + 0j, None, "real frames; got complex"),
        (frames, 50e6, "100000000 Hz; got 50000000 Hz"),
        (frames[0], None, r"frame\[None\]"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(other, rate=rate)


def test_scores_are_scikit_learns(model):
    test = fe.simulate.radar(8, [0, 20], seed=2, length=256, classes=["BPSK", "NAM", "NFM"])
    result, predicted = (
        fe.evaluate(model, test.frames, test.labels, test.snr_db),
        model.predict(test.frames),
    )
    scores = metrics.precision_recall_fscore_support(
        test.labels, predicted, average="macro", zero_division=0
    )
    hits = predicted == test.labels
    assert list(result.summary().values()) == pytest.approx([hits.mean(), *scores[:3]])
    assert result.classes == ["BPSK", "NAM", "SineFM", "NFM"]
    assert result.by_snr() == {0: hits[:24].mean(), 20: hits[24:].mean()}
    confusion = metrics.confusion_matrix(test.labels, predicted, labels=result.classes)
    np.testing.assert_array_equal(result.confusion, confusion)
    area = metrics.roc_auc_score(test.labels == "NAM", model.predict_proba(test.frames)[:, 1])
    assert result.roc_curves()["NAM"][2] == pytest.approx(area)


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.9, 0.1]] * 2 + [[0.4, 0.6]] * 2)
    result = evaluation.Evaluation.of([1, 2], ["1", "2", "2", "2"], probabilities)
    assert result.calibration_error == pytest.approx((abs(0.9 - 0.5) + abs(0.6 - 1)) / 2)
    with pytest.raises(ValueError, match="none of the labels"):
        evaluation.Evaluation.of([1, 2], list("abab"), probabilities)


def test_both_importances_find_the_informative_columns(table):
    model = fe.ModulationRecognizer(classifier="knn").fit_table(*table)
    permuted = explanation.permutation_importance(model, table[0], model.training_codes_)
    for importance in (permuted, explanation.gini_importance(model)):
        assert importance[:4].min() > importance[4:].max()
