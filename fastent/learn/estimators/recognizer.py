"""Frames in, labels and probabilities out."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fastent.core.errors import UndefinedFeatureWarning
from fastent.core.parsing import Features, parse_features
from fastent.core.progress import progress_bar
from fastent.core.undefined import warn_caller
from fastent.core.workers import Workers
from fastent.learn.estimators.classifiers import as_classifier
from fastent.learn.estimators.epochs import check_fits_plan, match_channels, same_rate, unpack_banks
from fastent.learn.estimators.familiarity import Familiarity, Noise
from fastent.learn.estimators.fingerprints import Prints, fingerprints
from fastent.learn.estimators.folds import (
    encode_groups,
    encode_labels,
    fit_clone,
    most_folds,
    seeded,
    take,
)
from fastent.learn.estimators.groups import equal_weights, even_rows, weighted_rows
from fastent.learn.estimators.intake import Intake
from fastent.learn.estimators.layout import Bank, Layout, has_features
from fastent.learn.estimators.scaling import Scaling
from fastent.learn.estimators.stacking import EnhancedStackingClassifier, class_probabilities
from fastent.learn.estimators.transformer import CarriesFeatures

DEFAULT_FEATURES = "modulation"
_ROWS_AT_ONCE = 4096


def _warn_unusable(unusable: NDArray[np.bool_], consequence: str) -> None:
    if count := np.count_nonzero(unusable):
        message = f"{count:,} frame(s) {consequence}: they are constant or have missing samples"
        warnings.warn(message, UndefinedFeatureWarning, stacklevel=3)


class ModulationRecognizer(CarriesFeatures, ClassifierMixin, BaseEstimator):
    """Modulation recogniser: a classifier of real or complex frames, by their features.

    A constant frame is left out of training and gets no label. So is one with missing samples,
    unless a feature has ``missing=skip``. Any other undefined feature value is filled in from the
    training data.

    Epochs of shape (epochs, channels, samples) get a column for each channel and feature. The
    objects of MNE, pandas and xarray bring their rate and their channels' names, by which the
    channels are found again. Channels of several rates come as a dict of (epochs, samples) by name.

    Parameters
    ----------
    features : str or list of str
        As for `fastent.extract`.
    classifier : str or estimator
        A name that `make_classifier` knows, or any scikit-learn classifier.
    rate : float, optional
        The sampling rate of the training frames, or of their first channel, which the model
        remembers.
    channels : list of str, optional
        Names for the channels of a plain array.
    iq_axis : int, optional
        An axis of length 2 that holds I and Q, as in RadioML's (frames, 2, samples).
    n_jobs : int, optional
        Threads; -1 for all cores.
    random_state : int or RandomState, optional
        Seeds the classifier.
    progress : bool
        Whether extraction shows a progress bar.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    window_ : int
        Samples in a frame.
    rate_ : float or None
        The sampling rate, if it is known.
    channels_ : list of str
        The channels of a frame. Those without names are numbered.
    features_ : list of str
        The features, with any parameters learned from the training frames.
    feature_names_ : list of str
        The columns of the feature table.
    classifier_ : estimator
        Fitted on standardised features and indices into `classes_`.
    training_table_, training_codes_, training_groups_ : ndarray
        The training features, and each row's class and group (or None) as indices.

    Examples
    --------
    Trained on 15 frames of each of seven classes, it names new frames of them.

    >>> import fastent as fe
    >>> train, test = (fe.simulate.radar(count, snr_db=10, seed=count) for count in (15, 2))
    >>> model = fe.ModulationRecognizer(random_state=0).fit(train.frames, train.labels)
    >>> model.score(test.frames, test.labels)
    1.0
    """

    def __init__(
        self,
        features: Features = DEFAULT_FEATURES,
        classifier: Any = "stacking",
        *,
        rate: float | None = None,
        channels: Sequence[str] | None = None,
        iq_axis: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        progress: bool = False,
    ) -> None:
        self.features = features
        self.classifier = classifier
        self.rate = rate
        self.channels = channels
        self.iq_axis = iq_axis
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Train on frames of shape (frames, samples) or (epochs, channels, samples).

        Frames with the same value in `groups`, such as the windows of one recording, stay on one
        side of every split, and all groups weigh the same.
        """
        layout, frames = self._layout_of(X)
        labels = validate_data(self, y=y)
        check_consistent_length(frames[0], labels, groups)
        encode_labels(labels)
        members = encode_groups(groups, len(labels))
        if layout.can_learn:
            rows = slice(None) if members is None else even_rows(members)
            layout = layout.taught([own[rows] for own in frames])
        table = self.use_layout(layout)._table(frames)
        usable = has_features(table)
        _warn_unusable(~usable, "were left out of training")
        if not usable.any():
            raise ValueError("every training frame is constant or has missing samples")
        members = take(members, usable)
        prints = fingerprints(frames[0])[usable]
        return self.fit_table(
            table[usable], labels[usable], members, equal_weights(members), prints
        )

    def predict_proba(self, X: ArrayLike, *, rate: float | None = None) -> NDArray:
        """Shape (frames, classes), in the order of `classes_`; NaN for a frame with no label.

        A `rate` that differs from the training frames' is an error.
        """
        probabilities = self.table_probabilities(self.extract(X, rate=rate))
        _warn_unusable(np.isnan(probabilities[:, 0]), "got no label")
        return probabilities

    def predict(self, X: ArrayLike, *, rate: float | None = None) -> NDArray:
        """The most probable class of each frame. No label is None, or NaN among numeric labels."""
        return self.most_probable(self.predict_proba(X, rate=rate))

    def is_familiar(self, X: ArrayLike, *, rate: float | None = None) -> NDArray[np.bool_]:
        """Whether each frame is like the training frames, so that its label can be trusted.

        Noise alone, or a class that was never trained on, mostly is not. On average, under one in
        200 frames like the training ones is taken for unfamiliar.
        """
        return self.table_is_familiar(self.extract(X, rate=rate))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy, in which a frame with no label counts as wrong."""
        predicted, labels = self.predict(X), validate_data(self, y=y, reset=False)
        check_consistent_length(predicted, labels)
        return float(np.average(predicted == labels, weights=sample_weight))  # type: ignore[arg-type]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classifier_")

    # The steps of `fit` and `predict`, for frames that come a part at a time.

    def fit_features(self, X: ArrayLike) -> Self:
        """Settle the frames' layout and the features' parameters, from training frames."""
        layout, frames = self._layout_of(X)
        return self.use_layout(layout.taught(frames))

    def use_layout(self, layout: Layout) -> Self:
        """As `fit_features`, with nothing learned."""
        self.__dict__.pop("classifier_", None)  # it knew other features
        first = layout.banks[0]
        self.layout_ = layout
        self.features_ = list(dict.fromkeys(str(s) for bank in layout.banks for s in bank.specs))
        self.feature_names_ = layout.columns
        self.channels_ = layout.channels
        self.window_ = self.n_features_in_ = first.length
        self.rate_ = None if first.rate is None else float(first.rate)
        self.intake_ = Intake(gate=first.is_complex)
        self.noise_ = Noise(layout, self.n_jobs)
        return self

    def check_banks(self, banks: Sequence[Bank]) -> None:
        """Refuse frames of another length, kind or rate. `banks` has one for each channel."""
        own = zip(self.layout_.banks, self.layout_.plans, strict=True)
        wanted = [(bank, plan) for bank, plan in own for _ in bank.channels]
        for found, (bank, plan) in zip(banks, wanted, strict=True):
            if not same_rate(found.rate, bank.rate):
                raise ValueError(
                    f"the model was trained at a sampling rate of {bank.rate:.10g} Hz; "
                    f"got {found.rate:.10g} Hz"
                )
            check_fits_plan(self, plan, found.length, found.is_complex)

    def extract(
        self,
        X: ArrayLike,
        *,
        rate: float | None = None,
        advance: Callable[[int], object] | None = None,
    ) -> NDArray:
        """The feature table of frames, with a row of NaN for each that is to get no label."""
        check_is_fitted(self, "layout_")
        return self._table(self._frames_of(X, rate), advance)

    def fit_table(
        self,
        table: NDArray,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        weights: NDArray | None = None,
        prints: Prints | None = None,
    ) -> Self:
        """Train the classifier on a table from `extract`. `weights` count only with `groups`."""
        kept = has_features(table)
        if not kept.any():
            raise ValueError("every training frame is constant or has missing samples")
        labels = np.asarray(y)[kept]
        self.classes_, codes = encode_labels(labels)
        members = take(encode_groups(groups, len(table)), kept)
        self.use_table(table[kept], codes, members, take(weights, kept), take(prints, kept))

        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        classifier = seeded(as_classifier(self.classifier), seed)
        if "cv" in classifier.get_params():  # checked here, where the classes still have names
            most_folds(labels, members)
        is_stack = isinstance(classifier, EnhancedStackingClassifier)
        if is_stack:
            classifier.set_params(n_jobs=self.n_jobs)
        rows = weighted_rows(self.training_weights_, codes, members)
        scores = self.scaling_.apply(self.training_table_[rows])
        self.classifier_ = fit_clone(classifier, scores, codes[rows], take(members, rows))
        if is_stack:
            self.classifier_.set_params(n_jobs=None)  # predictions are threaded by rows
        return self

    def use_table(
        self,
        table: NDArray,
        codes: NDArray,
        groups: NDArray | None,
        weights: NDArray | None,
        prints: Prints | None,
    ) -> None:
        """Keep the training rows, and all that is known of each."""
        self.training_table_ = table
        self.training_codes_ = codes
        self.training_groups_ = groups
        self.training_weights_ = weights
        self.training_prints_ = prints
        self.scaling_ = Scaling.of(table)
        noise = getattr(self, "noise_", None)  # a table may come without its frames' layout
        self.familiarity_ = Familiarity(table, codes, groups, self.scaling_, noise)

    def table_probabilities(self, table: NDArray) -> NDArray:
        """As `predict_proba`, for a table from `extract`."""
        check_is_fitted(self, "classifier_")
        probabilities = np.full((len(table), len(self.classes_)), np.nan)
        kept = np.flatnonzero(has_features(table))

        def classify(start: int) -> None:
            rows = kept[start : start + _ROWS_AT_ONCE]
            scores = self.scaling_.apply(table[rows])
            probabilities[rows] = class_probabilities(self.classifier_, scores, len(self.classes_))

        with Workers(self.n_jobs) as workers:
            workers.map(classify, range(0, len(kept), _ROWS_AT_ONCE))
        return probabilities

    def table_is_familiar(self, table: NDArray) -> NDArray[np.bool_]:
        """As `is_familiar`, for a table from `extract`."""
        check_is_fitted(self, "classifier_")
        return self.familiarity_.is_familiar(table)

    def most_probable(self, probabilities: NDArray) -> NDArray:
        """The label of each row of probabilities, as `predict` gives it."""
        labels = self.classes_[probabilities.argmax(axis=1)]
        missing = np.isnan(probabilities[:, 0])
        blank = np.array(np.nan if labels.dtype.kind in "iuf" else None)
        return np.where(missing, blank, labels) if missing.any() else labels

    def _layout_of(self, X: ArrayLike) -> tuple[Layout, list[NDArray]]:
        """That of training frames, with nothing learned yet; and the frames of each bank."""
        as_classifier(self.classifier)
        found = unpack_banks(X, self.iq_axis, self.rate, self.channels)
        frames = found[0].frames
        is_bare = frames.dtype.kind != "c" and found[0].channels is None
        if is_bare and frames.ndim == 3 and 2 in frames.shape[1:]:
            raise ValueError(
                f"frames of shape {frames.shape} may hold I and Q or two channels: give "
                "iq_axis, or name the channels of (epochs, channels, samples) with channels"
            )
        banks = list(map(Bank.of, found))
        layout = Layout.of(banks, parse_features(self.features), warn_caller)
        by_channels = {bank.channels: one.frames for bank, one in zip(banks, found, strict=True)}
        return layout, [by_channels[bank.channels] for bank in layout.banks]

    def _frames_of(self, X: ArrayLike, rate: float | None) -> list[NDArray]:
        """The frames of each of its banks, with the channels in their order."""
        found = unpack_banks(X, self.iq_axis, rate, None)
        banks = list(map(Bank.of, found))
        names = [name for bank in banks for name in bank.channels]
        places = [(k, at) for k, bank in enumerate(banks) for at in range(len(bank.channels))]
        if len(names) > 1 or self.layout_.is_wide:
            places = [places[k] for k in match_channels(self.channels_, names, warn_caller)]
        self.check_banks([banks[k] for k, _ in places])
        frames = []
        for bank in self.layout_.banks:
            sources, positions = zip(*places[: len(bank.channels)], strict=True)
            del places[: len(positions)]
            own = found[sources[0]].frames
            is_in_order = own.ndim == 2 or positions == tuple(range(own.shape[1]))
            frames.append(own if is_in_order else own[:, positions])
        return frames

    def _table(
        self, frames: list[NDArray], advance: Callable[[int], object] | None = None
    ) -> NDArray:
        with progress_bar(len(frames[0]), enabled=self.progress) as bar:
            return self.layout_.table(frames, self.n_jobs, bar if self.progress else advance)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
