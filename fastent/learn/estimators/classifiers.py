"""Classifiers by name, with the papers' settings as presets."""

from collections.abc import Callable
from typing import Any

from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from fastent.core.errors import UnknownNameError, import_extra
from fastent.learn.estimators.boosting import XGBoostClassifier
from fastent.learn.estimators.logistic import logistic_regression
from fastent.learn.estimators.pooling import LogPoolClassifier
from fastent.learn.estimators.stacking import EnhancedStackingClassifier

# The entropy paper's neighbour count and tree depths, for all its features and for each subset.
PRESETS = {
    "all": {"knn": 7, "adaboost": 12, "gbdt": 9, "xgboost": 12},
    "sfs": {"knn": 12, "adaboost": 12, "gbdt": 9, "xgboost": 15},
    "relieff": {"knn": 5, "adaboost": 11, "gbdt": 9, "xgboost": 16},
}
_BOOSTING: dict[str, Any] = {"n_estimators": 10, "learning_rate": 0.1}


def _modulation_stack() -> EnhancedStackingClassifier:
    learners = [
        ("logistic", logistic_regression(C=0.1, max_iter=1000)),
        ("forest", ExtraTreesClassifier(40, min_samples_leaf=0.003, max_features=0.35)),
    ]
    return EnhancedStackingClassifier(learners, LogPoolClassifier((0.3, 1.5)))


CLASSIFIERS: dict[str, Callable[[dict[str, int]], Any]] = {
    "stacking": lambda _: _modulation_stack(),
    "paper_stacking": lambda _: EnhancedStackingClassifier(),
    "knn": lambda preset: KNeighborsClassifier(preset["knn"]),
    "svm": lambda _: CalibratedClassifierCV(SVC(), cv=3, ensemble=False),
    "adaboost": lambda preset: AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=preset["adaboost"]), **_BOOSTING
    ),
    "gbdt": lambda preset: GradientBoostingClassifier(max_depth=preset["gbdt"], **_BOOSTING),
    "xgboost": lambda preset: XGBoostClassifier(max_depth=preset["xgboost"], **_BOOSTING),
    "forest": lambda _: RandomForestClassifier(),
    "logistic": lambda _: logistic_regression(max_iter=1000),
    "bayes": lambda _: GaussianNB(),
}


def make_classifier(name: str) -> Any:
    """A new, unfitted scikit-learn classifier.

    Parameters
    ----------
    name : str
        ``stacking`` (the learners that suit the ``modulation`` features) or ``paper_stacking``
        (the radar paper's); the entropy paper's ``knn``, ``svm``, ``adaboost``, ``gbdt`` or
        ``xgboost``; or a plain ``forest``, ``logistic`` or ``bayes``. The entropy paper has other
        settings for its feature subsets: ``knn:sfs``, ``xgboost:relieff`` and so on.

    Examples
    --------
    >>> make_classifier("knn:sfs")
    KNeighborsClassifier(n_neighbors=12)
    """
    kind, _, preset = name.strip().lower().replace("-", "_").partition(":")
    if kind not in CLASSIFIERS:
        raise UnknownNameError("classifier", name, CLASSIFIERS)
    if preset and preset not in PRESETS:
        raise UnknownNameError("preset", preset, PRESETS)
    if kind == "xgboost":
        import_extra("xgboost", "xgboost")  # now, and not after a long extraction
    return CLASSIFIERS[kind](PRESETS[preset or "all"])


def as_classifier(classifier: Any) -> Any:
    """The classifier that a name stands for, or the estimator itself."""
    if isinstance(classifier, str):
        return make_classifier(classifier)
    if not hasattr(classifier, "fit"):
        raise ValueError(f"classifier must be a name or an estimator; got {classifier!r:.100}")
    return classifier
