import pytest
from sklearn.utils.estimator_checks import check_estimator

import fastent as fe

TWO_SAMPLES = "its rows are too short for the feature"
FRAME_FAILURES = {
    "check_complex_data": "complex frames are welcome",
    "check_fit2d_1feature": "no feature takes frames of one sample",
}


@pytest.mark.parametrize(
    "estimator",
    [fe.EnhancedStackingClassifier(), fe.SequentialSelector(floating=True), fe.ReliefF()],
    ids=repr,
)
def test_estimators_of_tables_pass_every_check(estimator):
    assert all(one["status"] != "failed" for one in check_estimator(estimator, on_skip=None))


def test_xgboost_passes_every_check():
    pytest.importorskip("xgboost")
    results = check_estimator(fe.make_classifier("xgboost"), on_skip=None)
    assert all(one["status"] != "failed" for one in results)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # tiny rows give constant features
@pytest.mark.parametrize(
    ("estimator", "failures"),
    [
        (fe.FeatureExtractor("spectral_entropy"), {}),
        (
            fe.ModulationRecognizer("spectral_entropy", "bayes"),
            dict.fromkeys(["check_classifiers_train", "check_classifiers_classes"], TWO_SAMPLES),
        ),
    ],
    ids=["extractor", "recognizer"],
)
def test_estimators_of_frames_pass_the_checks_that_suit_frames(estimator, failures):
    expected = FRAME_FAILURES | failures
    results = check_estimator(
        estimator, expected_failed_checks=expected, on_skip=None, on_fail=None
    )
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
