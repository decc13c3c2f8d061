"""Feature extraction as a scikit-learn transformer."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fastent.core.parsing import Features, parse_features
from fastent.core.plan import Plan
from fastent.core.registry import FEATURES
from fastent.core.undefined import warn_caller, warn_undefined
from fastent.learn.estimators.epochs import (
    channels_by_name,
    check_fits_plan,
    same_rate,
    unpack_epochs,
)


class CarriesFeatures:
    """For an estimator with `features`, which may name some that the user has declared.

    Those are pickled with it, so that a search's worker processes know the names too.
    """

    features: Features

    def __getstate__(self) -> dict[str, Any]:
        text = str(self.features).lower()
        named = [one for one in FEATURES.foreign() if one.name.lower() in text]
        return {**super().__getstate__(), "_carried": named}  # type: ignore[dict-item]

    def __setstate__(self, state: dict[str, Any]) -> None:
        state.pop("_carried", None)  # unpickling has declared them
        super().__setstate__(state)  # type: ignore[misc]


class FeatureExtractor(CarriesFeatures, TransformerMixin, BaseEstimator):
    """Feature extraction as a scikit-learn transformer. It learns only the shape of its input.

    (epochs, samples) gives (epochs, features). (epochs, channels, samples) gives one row an epoch
    too, with a column such as ``channel2_fuzzy_entropy`` for each channel and feature, and
    one such as ``channel0_channel2_cross_sample_entropy`` for each pair and feature of pairs.
    The objects of MNE, pandas and xarray bring their rate and their channels' names, by which
    `transform` finds the channels again.

    Parameters
    ----------
    features : str or list of str
        Sets, names and names with parameters.
    axis : int
        The time axis; by default the last.
    iq_axis : int, optional
        An axis of length 2 that holds I and Q.
    rate : float, optional
        The sampling rate, for parameters given in hertz, in place of the object's.
    n_jobs : int, optional
        Threads; -1 for all cores.

    Examples
    --------
    One epoch of two channels gives one row, with each channel's mean and RMS.

    >>> step = FeatureExtractor("mean,rms")
    >>> step.fit_transform([[[1, 7], [2, 2]]]).tolist()
    [[4.0, 5.0, 2.0, 2.0]]
    >>> step.get_feature_names_out().tolist()
    ['channel0_mean', 'channel0_rms', 'channel1_mean', 'channel1_rms']
    """

    def __init__(
        self,
        features: Features = "radar7",
        *,
        axis: int | None = None,
        iq_axis: int | None = None,
        rate: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.axis = axis
        self.iq_axis = iq_axis
        self.rate = rate
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Check the features against the frames' length and kind."""
        epochs = unpack_epochs(X, self.axis, self.iq_axis)
        frames = epochs.frames
        validate_data(self, frames if epochs.channels else X, skip_check_array=True)
        self.channel_names_ = epochs.channels
        self.rate_ = epochs.rate if self.rate is None else self.rate
        self.channels_ = frames.shape[1:-1]
        specs = parse_features(self.features)
        self.plan_ = Plan(
            specs,
            length=frames.shape[-1],
            is_complex=frames.dtype.kind == "c",
            rate=self.rate_,
            channels=frames.shape[-2] if self.channels_ else None,
        )
        return self

    def transform(self, X: ArrayLike) -> NDArray:
        """One row of features for each epoch."""
        check_is_fitted(self)
        epochs = unpack_epochs(X, self.axis, self.iq_axis)
        if self.rate is None and not same_rate(epochs.rate, self.rate_):
            raise ValueError(f"it was fitted at {self.rate_:.10g} Hz; got {epochs.rate:.10g} Hz")
        frames = epochs.frames
        if self.channel_names_ and epochs.channels and epochs.channels != self.channel_names_:
            order = channels_by_name(self.channel_names_, epochs.channels, warn_caller)
            frames = frames[..., order, :]
        check_fits_plan(self, self.plan_, frames.shape[-1], frames.dtype.kind == "c")
        if frames.shape[1:-1] != self.channels_:
            raise ValueError(
                f"expected {math.prod(self.channels_)} channel(s), as in training; "
                f"got frames of shape {frames.shape}"
            )
        values, undefined = self.plan_.run(frames, n_jobs=self.n_jobs)
        warn_undefined(undefined)
        return values.reshape(len(frames), -1)

    def get_feature_names_out(self, input_features: object = None) -> NDArray:
        """The names of the columns that `transform` returns."""
        check_is_fitted(self)
        if not self.channels_:
            return np.array(self.plan_.names, dtype=object)
        *outer, count = self.channels_
        channels = self.channel_names_ or [f"channel{n}" for n in range(count)]
        names = self.plan_.wide_names(channels)
        prefixes = ["".join(f"channel{n}_" for n in index) for index in np.ndindex(*outer)]
        return np.array([prefix + name for prefix in prefixes for name in names], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags
