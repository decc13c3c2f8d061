"""Bayesian tuning: a Gaussian process and expected improvement (the radar paper's Algorithm 3)."""

import contextlib
import math
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bayes_opt import BayesianOptimization
from bayes_opt.acquisition import ExpectedImprovement
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.utils import check_X_y

from fastent.core.checks import integer
from fastent.core.progress import progress_bar
from fastent.core.workers import Workers
from fastent.learn.estimators.classifiers import as_classifier
from fastent.learn.estimators.folds import (
    encode_groups,
    encode_labels,
    fold_accuracy,
    make_folds,
    seeded,
)
from fastent.learn.estimators.logistic import STRENGTH
from fastent.learn.estimators.scaling import Scaling
from fastent.learn.estimators.stacking import EnhancedStackingClassifier

# A tuple is a range, of integers if its ends are, searched on a log scale if it is positive.
# A list holds choices.
Space = Mapping[str, tuple[float, float] | list[Any]]

_FOREST: Space = {
    "n_estimators": (10, 100),
    "criterion": ["gini", "entropy"],
    "min_samples_leaf": (1, 20),
    "min_samples_split": (2, 20),
    "max_features": ["sqrt", "log2"],
}
_BOOSTING: Space = {"n_estimators": (10, 100), "learning_rate": (0.01, 1.0)}
SPACES: dict[str, Space] = {
    "RandomForestClassifier": _FOREST,
    "ExtraTreesClassifier": _FOREST,
    "KNeighborsClassifier": {
        "n_neighbors": (1, 50),
        "weights": ["uniform", "distance"],
        "p": [1, 2],
    },
    "LogisticRegression": {STRENGTH: (0.001, 1000.0)},
    "LogPoolClassifier": {"feature_penalty": (10.0, 100_000.0)},
    "SVC": {"C": (0.1, 1000.0), "gamma": (1e-4, 1.0)},
    "GradientBoostingClassifier": {**_BOOSTING, "max_depth": (2, 12)},
    "XGBoostClassifier": {**_BOOSTING, "max_depth": (2, 16)},
    "AdaBoostClassifier": _BOOSTING,
    "DecisionTreeClassifier": {"max_depth": (1, 16)},
}
_RANDOM_TRIALS = 4
_META = "final_estimator"


class Trial(NamedTuple):
    """One setting of one learner, and its cross-validated accuracy."""

    learner: str
    parameters: dict[str, Any]
    score: float


class Tuning(NamedTuple):
    """The outcome of `tune`.

    classifier
        An unfitted clone with the best parameters.
    parameters
        Those that changed, as `set_params` takes them.
    score
        The best accuracy of the last search. It guided that search, so it is optimistic.
    trials
        Every trial. A learner's first has its original parameters.
    """

    classifier: Any
    parameters: dict[str, Any]
    score: float
    trials: list[Trial]


def tune(
    classifier: Any,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    *,
    space: Space | None = None,
    trials: int = 20,
    cv: Any = 3,
    n_jobs: int | None = None,
    random_state: int = 0,
    progress: bool = False,
) -> Tuning:
    """Bayesian tuning: search for the parameters with the best cross-validated accuracy.

    A stacking classifier has each base learner tuned alone, then its meta-learner on their
    out-of-fold probabilities. Features are standardised on each training fold, as a
    `ModulationRecognizer` would. A learner keeps its parameters unless others beat them.

    Parameters
    ----------
    classifier : str or estimator
        A name that `make_classifier` knows, or any scikit-learn classifier.
    X, y : array-like
        A feature table of (rows, features), and the label of each row.
    groups : array-like, optional
        Rows with the same value stay in one fold.
    space : dict, optional
        Each parameter's range ``(low, high)`` or list of choices, named as `set_params` takes
        it. By default, the usual ranges of the learners that fastent names.
    trials : int
        Settings to try for each learner, beside its original ones.
    cv : int or splitter
        The folds on which each setting is scored.
    n_jobs : int, optional
        Threads over the folds; -1 for all cores.
    random_state : int
        Seeds the folds, the search and the learners.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    Tuning

    Examples
    --------
    Among these 90 rows, the small class is outvoted by 50 neighbours but not by 3.

    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = np.r_[0:75, 100:115][:, None], np.arange(90) >= 75
    >>> found = tune(KNeighborsClassifier(50), X, y, space={"n_neighbors": [3, 50]}, trials=4)
    >>> found.parameters, found.score
    ({'n_neighbors': 3}, 1.0)
    """
    integer(1)("trials", trials)
    table, labels = check_X_y(X, y, dtype=np.float64, ensure_all_finite=False)
    codes, members = encode_labels(labels)[1], encode_groups(groups, len(labels))
    folds = make_folds(cv, labels, members, random_state)
    tuned = clone(as_classifier(classifier))
    stages = _stages(tuned, space)
    history: list[Trial] = []
    chosen: dict[str, Any] = {}

    def run_trial(name: str, learner: Any, inputs: NDArray, parameters: dict[str, Any]) -> float:
        candidate = seeded(learner, random_state).set_params(**parameters)

        def accuracy(fold: tuple[NDArray, NDArray]) -> float:
            # The meta-learner gets its table as the stack made it.
            scores = inputs if name == _META else Scaling.of(inputs[fold[0]]).apply(inputs)
            return fold_accuracy(candidate, scores, codes, members, fold)

        history.append(Trial(name, parameters, float(np.mean(workers.map(accuracy, folds)))))
        advance(1)
        return history[-1].score

    bar = progress_bar(len(stages) * (trials + 1), enabled=progress, description="Tuning")
    with Workers(n_jobs) as workers, bar as advance, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a poor trial only scores poorly
        for name, (learner, ranges) in stages.items():
            inputs = table
            if name == _META:
                stack = seeded(tuned, random_state).set_params(n_jobs=n_jobs)
                inputs = stack.fit_base_learners(Scaling.of(table).apply(table), codes, members)
            objective = partial(run_trial, name, learner, inputs)
            _search(objective, ranges, learner.get_params(), trials, random_state)
            best = max(history[-trials - 1 :], key=lambda trial: trial.score)
            chosen |= {f"{name}__{k}" if name else k: v for k, v in best.parameters.items()}
            tuned.set_params(**chosen)
    return Tuning(tuned, chosen, best.score, history)


def _stages(classifier: Any, space: Space | None) -> dict[str, tuple[Any, Space]]:
    """Each learner that has something to tune, with its ranges, in the order of tuning."""
    learners = {"": classifier}
    if isinstance(classifier, EnhancedStackingClassifier):
        learners = {**classifier.learners(), _META: classifier.meta_learner()}
    stages: dict[str, tuple[Any, Space]] = {}
    unused = set(space or ())
    for name, learner in learners.items():
        prefix = f"{name}__" if name else ""
        if space is None:
            ranges = _usual_space(learner)
        else:
            ranges = {k: space[prefix + k] for k in learner.get_params() if prefix + k in space}
            unused -= {prefix + key for key in ranges}
        if ranges:
            stages[name] = learner, ranges
    if unused:
        raise ValueError(f"no learner has the parameter {min(unused)!r}")
    if not stages:
        raise ValueError(f"{type(classifier).__name__} has no usual parameters to tune")
    return stages


def _usual_space(learner: Any) -> dict[str, Any]:
    """The ranges of a learner and of any that it wraps."""
    space = dict(SPACES.get(type(learner).__name__, {}))
    for name, inner in learner.get_params().items():
        space |= {f"{name}__{k}": v for k, v in SPACES.get(type(inner).__name__, {}).items()}
    return space


def _search(
    objective: Callable[[dict[str, Any]], float],
    space: Space,
    current: Mapping[str, Any],
    trials: int,
    seed: int,
) -> None:
    """Call `objective` with no change of parameters, then with `trials` settings."""
    optimizer = BayesianOptimization(
        None,
        dict.fromkeys(space, (0.0, 1.0)),
        ExpectedImprovement(xi=0.001),
        random_state=seed,
        verbose=0,
        allow_duplicate_points=True,
    )
    # Scores are smooth but noisy; an unbounded length scale would shrink to fit the noise.
    smooth = ConstantKernel(1, (0.1, 100)) * Matern(0.5, (0.1, 5), nu=2.5)
    optimizer.set_gp_params(kernel=smooth + WhiteKernel(0.01, (1e-6, 0.5)), n_restarts_optimizer=0)
    score = objective({})
    with contextlib.suppress(TypeError, ValueError):  # a start outside the space informs nothing
        optimizer.register({k: _position(space[k], current[k]) for k in space}, score)
    generator = np.random.default_rng(seed)
    for trial in range(trials):
        if trial < min(_RANDOM_TRIALS, (trials + 1) // 2):
            point: Any = {key: generator.random() for key in space}
        else:
            point = optimizer.suggest()
        optimizer.register(point, objective({k: _value(space[k], point[k]) for k in space}))


def _value(limits: tuple[float, float] | list[Any], position: float) -> Any:
    """The parameter at `position`, from 0 to 1, along its range or list."""
    if isinstance(limits, list):
        return limits[min(int(position * len(limits)), len(limits) - 1)]
    low, high = limits
    value = low * (high / low) ** position if low > 0 else low + (high - low) * position
    return round(value) if isinstance(low + high, int) else float(f"{value:.3g}")


def _position(limits: tuple[float, float] | list[Any], value: Any) -> float:
    """The inverse of `_value`."""
    if isinstance(limits, list):
        return (limits.index(value) + 0.5) / len(limits)
    low, high = limits
    if not low <= value <= high or low == high:
        raise ValueError(f"{value} is outside {limits}")
    return math.log(value / low, high / low) if low > 0 else (value - low) / (high - low)
