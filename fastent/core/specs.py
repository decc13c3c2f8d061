"""A feature with its parameters, which gives the values of some signals."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fastent.core.declaration import Feature, Gives, Takes
from fastent.core.errors import UnknownNameError
from fastent.core.signals import Channels, Signal
from fastent.kernels.support.levels import MISSING, SD


class Spec:
    """A feature with checked parameters. `str` spells it as ``sample_entropy:m=3``.

    given
        The parameters that were spelled out.
    parameters
        All of them, with those of a wrapped feature.
    alias
        The name that its columns have in place of the feature's name and parameters, if any.
    base
        The wrapped feature, if there is one.
    skips
        Whether it passes over missing samples.
    """

    def __init__(
        self, feature: Feature, given: Mapping[str, Any] | None = None, alias: str = ""
    ) -> None:
        self.feature = feature
        self.alias = alias
        self.given = dict(given or {})
        self.base: Spec | None = None
        self.takes = feature.takes
        self._arguments = {name: self._checked(name) for name in feature.parameters}
        self.skips = self._arguments.pop("missing", None) == "skip"
        others = {name: v for name, v in self.given.items() if name not in feature.parameters}
        if feature.rules["wraps"]:
            wrapped = feature.apply_rule("wraps", self._arguments)
            self.base = Spec(wrapped, {name: v for name, v in others.items() if v is not None})
            self.takes, self.skips = self.base.takes, self.base.skips
            self._arguments["base"] = self.base
        elif others:
            raise UnknownNameError(f"{feature.name} parameter", min(others), feature.parameters)
        self._is_direct = feature.is_ours and self.takes is not Takes.ALL
        rivals = [name for name in feature.rules["exclusive"] if self.given.get(name) is not None]
        if len(rivals) > 1:
            raise ValueError(f"{feature.name} takes {rivals[0]} or {rivals[1]}, not both")

    def _checked(self, name: str) -> Any:
        default = self.feature.defaults[name]
        value = self.given.get(name, default)
        if value is None and default is None:
            return None
        return self.feature.parameters[name].check(f"{name} of {self.feature.name}", value)

    @property
    def parameters(self) -> dict[str, Any]:
        known = self._arguments | {"missing": "skip" if self.skips else "nan"}
        own = {name: known[name] for name in self.feature.parameters}
        return own if self.base is None else own | self.base.parameters

    @functools.cached_property
    def suffix(self) -> str:
        return "".join(f":{name}={value}".replace(" ", "") for name, value in self.given.items())

    def __str__(self) -> str:
        return self.feature.name + self.suffix + (f":as={self.alias}" if self.alias else "")

    def __repr__(self) -> str:
        return f"Spec({str(self)!r})"

    @property
    def _identity(self) -> tuple:
        return self.feature, self.suffix, self.alias, self.skips

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def with_parameters(self, **more: Any) -> "Spec":
        return Spec(self.feature, self.given | more, self.alias)

    def skipping(self, *, named: bool = True) -> "Spec":
        """With ``missing="skip"``, if it can do that and was not told otherwise.

        Unless `named`, the names of its columns do not say so.
        """
        if "missing" not in self.parameters or "missing" in self.given:
            return self
        spec = self.with_parameters(missing="skip")
        if not named:
            spec.suffix = self.suffix
        return spec

    def slowed(self, factor: int) -> "Spec":
        """For frames with `factor` times fewer samples a second."""
        for name in self.feature.rates:
            if rate := self._arguments[name]:
                return self.with_parameters(**{name: rate / factor})
        return self

    def at_rate(self, rate: float | None) -> "Spec":
        """With the frames' sampling rate, where it takes one and was given none."""
        spec = copy.copy(self)
        spec._arguments = {
            name: rate if value is None and name in self.feature.rates else value
            for name, value in self._arguments.items()
        }
        if self.base is not None:
            spec.base = spec._arguments["base"] = self.base.at_rate(rate)
        return spec

    def rule(self, name: str, length: int = 0, is_complex: bool = False, channels: int = 1) -> Any:
        """The value of one of the feature's rules, for frames of this length and kind."""
        facts = {"length": length, "is_complex": is_complex, "channels": channels}
        return self.feature.apply_rule(name, self._arguments | facts)

    def check_frames(self, length: int, is_complex: bool, channels: int, lost: int = 0) -> None:
        """Refuse frames that do not suit. They had `lost` more samples as the user gave them."""
        facts = length, is_complex, channels
        if length < (shortest := self.rule("min_length", *facts)):
            names = ", ".join(self.feature.parameters_of_rule("min_length"))
            why = f", unless you change {names}" if names else ""
            raise ValueError(
                f"{self.feature.name} needs at least {shortest + lost:,} samples a frame{why}; "
                f"got {length + lost:,}"
            )
        if length > (longest := self.rule("max_length", *facts)):
            raise ValueError(
                f"{self.feature.name} takes at most {longest:,} samples a frame with these "
                f"parameters; got {length + lost:,}. Cut the signal into frames with `window=`"
            )
        self.rule("fits", *facts)

    def shape(self, length: int, is_complex: bool, channels: int) -> tuple[int, ...]:
        """That of one frame's values."""
        if self.feature.gives is Gives.SCALAR:
            return ()
        if self.feature.gives is Gives.GRID:
            return self.rule("layout", length, is_complex, channels).shape
        return (len(self.rule("columns", length, is_complex, channels)),)

    def evaluate(self, signals: Sequence[Signal], offsets: int = 1) -> np.ndarray:
        """The values of each frame: NaN if it lacks a sample, and by the rule if it is constant.

        Each run of `offsets` frames is pooled by the rule `pool`, and gets one value throughout.
        """
        for signal in signals:
            if signal.is_flawed or signal.has_gaps:
                break
        else:
            if offsets == 1 and self._is_direct:
                return self.feature.function(*signals, **self._arguments)
            return self.compute(signals, offsets)
        if self.skips:
            signals = [signal.gapped() for signal in signals]
        skip: Any = self.feature.rules["skip"]
        one_by_one = self.skips and callable(skip)
        if not (one_by_one or any(signal.is_flawed for signal in signals)):
            return self.compute(signals, offsets)

        facts = signals[0].length, signals[0].is_complex, len(signals)
        sd, constant = least_sd(signals), self.rule("constant", *facts)
        is_grid = self.feature.gives is Gives.GRID
        dtype = self.rule("layout", *facts).dtype if is_grid else np.float64
        values = np.full((len(sd), *self.shape(*facts)), np.nan, dtype)
        usable = sd >= 0
        if constant is not None:
            values[sd == 0] = constant
            usable = sd > 0
        if one_by_one:
            is_gapped = usable & lack_samples(signals)
            usable &= ~is_gapped
            for first in np.flatnonzero(is_gapped)[::offsets]:
                signals[0].workers.stop_if_cancelled()
                run = slice(first, first + offsets)
                values[run] = skip(self, [x.run(run) for x in signals])
        if usable.any():
            values[usable] = self.compute([signal.where(usable) for signal in signals], offsets)
        return values

    def compute(self, signals: Sequence[Signal], offsets: int = 1, **changes: Any) -> np.ndarray:
        """What the feature's function gives, with any parameters changed and none checked."""
        arguments = self._arguments | changes if changes else self._arguments
        inputs = [Channels(signals)] if self.takes is Takes.ALL else signals
        if offsets > 1 and (pool := self.feature.rules["pool"]):
            return pool(*inputs, offsets=offsets, **arguments).repeat(offsets, axis=0)
        values = self.feature.compute(*inputs, **arguments)
        if not self.feature.is_ours:
            x = signals[0]
            expected = (len(x.samples), *self.shape(x.length, x.is_complex, len(signals)))
            if values.shape != expected:
                raise ValueError(
                    f"{self.feature.name} must give {self.feature.gives.value} for each frame, "
                    f"which makes an array of shape {expected} here; got {values.shape}"
                )
        return values


def least_sd(signals: Sequence[Signal]) -> np.ndarray:
    """For each frame: NaN if any signal lacks a sample, or else 0 if any is constant."""
    return np.min([signal.levels[:, SD] for signal in signals], axis=0)


def lack_samples(signals: Sequence[Signal]) -> np.ndarray:
    """For each frame, whether any signal has samples that are skipped."""
    return np.any([signal.levels[:, MISSING] for signal in signals], axis=0)
