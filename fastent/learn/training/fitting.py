"""Training, selecting and tuning on labelled files.

Each function's `options` are those of `training_set`.
"""

import copy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastent.io.report import counted
from fastent.io.tables import Columns, check_table_path
from fastent.learn.estimators.classifiers import make_classifier
from fastent.learn.estimators.folds import TooFewToSplitError, make_folds, most_folds, seeded, take
from fastent.learn.estimators.groups import Indices, count_groups, weighted_rows
from fastent.learn.estimators.recognizer import ModulationRecognizer
from fastent.learn.estimators.scaling import Scaling
from fastent.learn.model_files.archive import save_model
from fastent.learn.selection.relieff import ReliefF
from fastent.learn.selection.sequential import SequentialSelector
from fastent.learn.selection.tuning import Tuning, tune
from fastent.learn.training.held_out import HeldOut, Procedure, hold_out, lone_classes
from fastent.learn.training.training_set import TrainingSet, training_set
from fastent.pipeline.source import Paths


class Training(NamedTuple):
    """A trained model, each class's recordings, those with one group, and its score if any."""

    model: ModulationRecognizer
    recordings: Indices
    lone_classes: list[str]
    held_out: HeldOut | None


class Selection(NamedTuple):
    """The chosen columns with their scores, the features that give them, and those scores."""

    table: Columns
    features: list[str]
    held_out: HeldOut | None


def train_on_files(
    paths: Paths,
    output: Path,
    features: str,
    classifier: str,
    *,
    validate: bool = True,
    seed: int = 0,
    **options: Any,
) -> Training:
    """Train a recogniser, save it, and estimate its accuracy."""
    model = ModulationRecognizer(features, classifier, random_state=seed)
    with training_set(model, paths, output=output, **options) as data:
        save_model(data.fit(model, data.examples.table, data.all_rows), output)

        def train(table: NDArray, rows: Indices) -> list[Any]:
            return [(data.fit(copy.copy(model), table, rows), slice(None))]

        held_out = _hold_out_if_able(data, train) if validate else None
    recordings = count_groups(data.examples.labels, data.grouping.recordings)
    recordings[np.isin(model.classes_, data.grouping.stretched)] = 1
    return Training(model, recordings, lone_classes(data), held_out)


def select_on_files(
    paths: Paths,
    output: Path | None,
    features: str,
    method: str,
    *,
    count: int | None = None,
    neighbors: int = 10,
    classifier: str | None = None,
    seed: int = 0,
    **options: Any,
) -> Selection:
    """Choose features by "sfs", "sffs" or "relieff", for a table that is to go to `output`.

    The accuracy beside the nth is that of n features which were chosen without the tested groups.
    """
    check_table_path(output)
    if classifier and method == "relieff":
        raise ValueError("ReliefF uses no classifier; leave out `classifier=`")
    scorer = make_classifier(classifier or "knn")
    if not classifier:
        scorer.set_params(n_neighbors=neighbors)
    model = ModulationRecognizer(features, scorer, random_state=seed)

    def search(table: NDArray, rows: Indices, size: int | None) -> ReliefF | SequentialSelector:
        scores, labels, groups = _search_input(data, Scaling.of(table[rows]).apply(table), rows)
        selector: ReliefF | SequentialSelector
        if method == "relieff":
            selector = ReliefF(neighbors, n_features=size, n_jobs=model.n_jobs)
        else:
            selector = SequentialSelector(
                size,
                floating=method == "sffs",
                n_neighbors=neighbors,
                cv=make_folds(5, labels, groups, seed),
                estimator=classifier and seeded(scorer, seed),
                n_jobs=model.n_jobs,
                progress=options.get("progress", False),
            )
        return selector.fit(scores, labels, groups)

    def search_and_train(table: NDArray, rows: Indices) -> list[Any]:
        order = search(table, rows, len(chosen)).selected_
        subsets = [order[:size] for size in range(1, len(order) + 1)]
        return [(data.fit(copy.copy(model), table[:, own], rows), own) for own in subsets]

    with training_set(model, paths, output=output, **options) as data:
        most_folds(data.examples.labels, data.grouping.groups)
        if (count or 0) > (width := len(model.feature_names_)):
            raise ValueError(f"`count={count}` is more than the {counted(width, 'column')}")
        selector = search(data.examples.table, data.all_rows, count)
        chosen = selector.selected_
        if not len(chosen):
            raise ValueError("no feature tells these classes apart")
        held_out = None
        if isinstance(selector, ReliefF):
            scores = {"weight": selector.feature_importances_[chosen]}
        elif held_out := _hold_out_if_able(data, search_and_train):
            scores = {"accuracy": np.array([one.accuracy for one in held_out.scores])}
        else:
            scores = {"accuracy": np.full(len(chosen), np.nan)}
    names = np.array(model.feature_names_)[chosen]
    return Selection({"feature": names, **scores}, model.layout_.features_of(list(names)), held_out)


def tune_on_files(
    paths: Paths,
    output: Path | None,
    features: str,
    classifier: str,
    *,
    trials: int = 20,
    validate: bool = True,
    seed: int = 0,
    **options: Any,
) -> tuple[Tuning, HeldOut | None]:
    """Tune a classifier and, if there is an `output`, save a recogniser trained with it.

    To `validate`, the search runs again without a third of the groups, which are then tested.
    """
    model = ModulationRecognizer(features, classifier, random_state=seed)

    def search(table: NDArray, rows: Indices) -> Tuning:
        return tune(
            classifier,
            *_search_input(data, table, rows),
            trials=trials,
            n_jobs=model.n_jobs,
            random_state=seed,
            progress=options.get("progress", False),
        )

    def trained(tuning: Tuning, table: NDArray, rows: Indices) -> ModulationRecognizer:
        return data.fit(copy.copy(model).set_params(classifier=tuning.classifier), table, rows)

    def search_and_train(table: NDArray, rows: Indices) -> list[Any]:
        return [(trained(search(table, rows), table, rows), slice(None))]

    with training_set(model, paths, output=output, **options) as data:
        most_folds(data.examples.labels, data.grouping.groups)
        result = search(data.examples.table, data.all_rows)
        if output is not None:
            save_model(trained(result, data.examples.table, data.all_rows), output)
        held_out = _hold_out_if_able(data, search_and_train, 3, 1) if validate else None
    return result, held_out


def _search_input(
    data: TrainingSet, table: NDArray, rows: Indices
) -> tuple[NDArray, NDArray, Indices | None]:
    """Some rows with their labels and groups, each as often as its weight asks."""
    labels = data.examples.labels[rows]
    groups = data.inner_groups(rows)
    repeated = weighted_rows(data.weights(rows), np.unique(labels, return_inverse=True)[1], groups)
    return table[rows[repeated]], labels[repeated], take(groups, repeated)


def _hold_out_if_able(data: TrainingSet, procedure: Procedure, *folds: int) -> HeldOut | None:
    try:
        return hold_out(data, procedure, *folds)
    except TooFewToSplitError:
        return None
