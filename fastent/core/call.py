"""The body of every feature's public function."""

import functools
import math
from typing import Any

import numpy as np

from fastent.core.declaration import Feature, Gives, Takes
from fastent.core.framing import time_last
from fastent.core.mistakes import doubtful_radii, warn_of_breaks, warn_of_radii
from fastent.core.objects import Unpacked, unpack, unpack_series
from fastent.core.plan import Plan
from fastent.core.registry import FEATURES
from fastent.core.series import Run, run_series
from fastent.core.signatures import public_signature
from fastent.core.specs import Spec
from fastent.core.undefined import warn_undefined
from fastent.core.workers import Workers

MAX_GRID_CELLS = 2**27


def call_feature(
    feature: Feature, signals: tuple, axis: int | None, n_jobs: int | None, given: dict[str, Any]
) -> Any:
    """A float for one frame of a scalar feature, and an array otherwise."""
    if len(signals) != 1 or feature.takes is Takes.PAIR or "y" in given:
        signals = _bind_signals(feature, signals, given)
    if convert := feature.rules["convert"]:
        signals = tuple(convert(x, given) for x in signals)
    if len(signals) == 1 and type(x := signals[0]) is np.ndarray and x.dtype != object:
        frames, second, rate = time_last(x, axis), None, None  # the short way, for small calls
    elif any(series := [unpack_series(x, axis) for x in signals]):
        return _call_on_series(feature, signals, series, axis, n_jobs, given)
    else:
        unpacked = _arranged(feature, [unpack(x, axis) for x in signals])
        warn_of_breaks(unpacked)
        frames, second = _broadcast(*(one.frames for one in unpacked))
        rate = unpacked[0].rate
    call = _prepare(feature, frames, second, rate, given)
    if call.doubtful:
        warn_of_radii(call.doubtful, frames)
    if call.is_one_value and math.isfinite(value := call.only_pass.quick_value(frames, n_jobs)):
        return value
    values, undefined = call.run(frames, second, n_jobs)
    if undefined:
        warn_undefined(undefined)
    return call.finish(values)


def _arranged(feature: Feature, inputs: list[Unpacked]) -> list[Unpacked]:
    return [one.by_channel() for one in inputs] if feature.takes is Takes.ALL else inputs


def _prepare(
    feature: Feature,
    frames: np.ndarray,
    second: np.ndarray | None,
    rate: float | None,
    given: dict[str, Any],
) -> "_Call":
    kind = frames.shape, None if second is None else second.shape[-1], frames.dtype.kind == "c"
    make: Any = _Call if feature.gives is Gives.GRID else _remembered_call  # whose axes are large
    try:
        return make(feature, FEATURES.revision, *kind, rate, **given)
    except TypeError:  # a list or an array cannot be a key
        return _Call(feature, FEATURES.revision, *kind, rate, **given)


def _call_on_series(
    feature: Feature,
    signals: tuple,
    series: list[list[Unpacked] | None],
    axis: int | None,
    n_jobs: int | None,
    given: dict[str, Any],
) -> Any:
    """An array with the values of each series; or a list, if those are grids."""
    count = max(len(items) for items in series if items)
    lists = [
        items or _as_list(unpack(x, axis), count) for x, items in zip(signals, series, strict=True)
    ]
    lists = [_arranged(feature, items) for items in lists]
    if len({len(items) for items in lists}) > 1:
        raise ValueError(f"x and y must hold as many series; got {[len(one) for one in lists]}")
    warn_of_breaks([item for items in lists for item in items])
    parameters = Spec(feature, given).parameters
    varying = {name: v for name, v in parameters.items() if isinstance(v, np.ndarray)}
    if any(len(values) != count for values in varying.values()):
        raise ValueError(f"{min(varying)} must be one number, or one for each of {count} series")
    calls = {}

    def prepare(places: list[int]) -> Run:
        firsts = [items[places[0]] for items in lists]
        like = (np.broadcast_to(one.frames, (len(places), *one.frames.shape)) for one in firsts)
        own = given | {name: values[places] for name, values in varying.items()}
        call = calls[places[0]] = _prepare(feature, *_broadcast(*like), firsts[0].rate, own)
        return lambda frames, workers: call.run(*_broadcast(*frames), workers)

    batches = run_series(lists, prepare, n_jobs)
    warn_of_radii(calls[0].doubtful, lists[0][0].frames)
    if feature.gives is Gives.GRID:
        grids = {
            k: calls[p[0]].finish(row)
            for p, rows in batches
            for k, row in zip(p, rows, strict=True)
        }
        return [grids[place] for place in range(count)]
    if len({call.points for call in calls.values()}) > 1:
        raise ValueError(
            f"the points of {feature.name} depend on the length of a series; give them as a "
            "parameter, or use extract"
        )
    values = np.empty((count, *batches[0].values.shape[1:]))
    for places, rows in batches:
        values[places] = rows
    return values


def _as_list(x: Unpacked, count: int) -> list[Unpacked]:
    """The other signal beside a list of series: one for each of them, or one for all."""
    return [x] * count if x.frames.ndim == 1 else [Unpacked(row, x.rate) for row in x.frames]


def _bind_signals(feature: Feature, signals: tuple, given: dict[str, Any]) -> tuple:
    """The signals, whether they came by position or by name."""
    named = {name: given.pop(name) for name in "xy" if name in given}
    if not named and len(signals) == 2 and feature.takes is Takes.PAIR:
        return signals
    try:
        bound = public_signature(feature).bind(*signals, **named).args
    except TypeError as error:
        raise TypeError(f"{feature.name}(): {error}; its parameters go by name") from None
    return bound[:1] if bound[-1] is None else bound


def _broadcast(x: np.ndarray, y: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray | None]:
    """Both signals with one batch of frames, and both complex if either is."""
    if y is None:
        return x, y
    if (x.dtype.kind == "c") != (y.dtype.kind == "c"):
        x, y = x + 0j, y + 0j
    if x.shape[:-1] == y.shape[:-1]:
        return x, y
    try:
        batch = np.broadcast_shapes(x.shape[:-1], y.shape[:-1])
    except ValueError:
        raise ValueError(
            f"x and y must hold the same batch of frames; got {x.shape[:-1]} and {y.shape[:-1]}"
        ) from None
    return np.broadcast_to(x, (*batch, x.shape[-1])), np.broadcast_to(y, (*batch, y.shape[-1]))


class _Call:
    """One feature's plan for input of one shape and kind."""

    def __init__(
        self,
        feature: Feature,
        revision: int,
        shape: tuple[int, ...],
        second_length: int | None,
        is_complex: bool,
        rate: float | None,
        /,
        **given: Any,
    ) -> None:
        spec = Spec(feature, given)
        self.doubtful = doubtful_radii([spec])
        if is_complex and spec.rule("real_only"):
            raise ValueError(
                f"{feature.name} is defined for real frames; pass abs(x) or x.real, or use "
                "extract, which computes it on the magnitude and on the frequency of complex frames"
            )
        if spec.base and (spec.takes is Takes.PAIR) != (second_length is not None):
            raise ValueError(f"{feature.name} of {spec.base.feature.name} takes {spec.takes.value}")
        channels = shape[-2] if spec.takes is Takes.ALL and len(shape) > 1 else None
        batch = shape[:-1] if channels is None else shape[:-2]
        self.plan = Plan(
            _for_each_frame(spec, batch),
            length=shape[-1],
            is_complex=is_complex,
            rate=rate,
            channels=channels,
            second_length=second_length,
        )
        (spec,) = self.plan.specs
        (self.only_pass,) = self.plan.passes.values()
        facts = shape[-1], is_complex, len(self.only_pass.groups[0])
        self._shape = (*batch, *spec.shape(*facts))
        self.points = () if (points := spec.rule("columns", *facts)) is None else tuple(points)
        self._is_whole = feature.rules["whole"]
        is_plain = second_length is None and feature.is_ours and not self._is_whole
        self.is_one_value = is_plain and len(shape) == 1 and not self._shape
        self._layout = spec.rule("layout", *facts)
        if feature.gives is Gives.GRID and math.prod(self._shape) > MAX_GRID_CELLS:
            raise ValueError(
                f"{feature.name} would return {math.prod(self._shape):,} cells, past the limit of "
                f"{MAX_GRID_CELLS:,}; ask for fewer rows, or take a shorter window of the signal"
            )
        self.plan.check_size(math.prod(batch))

    def run(
        self, frames: np.ndarray, second: np.ndarray | None, n_jobs: int | Workers | None
    ) -> tuple[np.ndarray, dict[str, int]]:
        undefined: dict[str, int]
        if second is None and self.plan.channels is None:  # the short way again
            values, undefined = self.only_pass.run([frames], n_jobs)
        else:
            values, undefined = self.plan.run(frames, second, n_jobs=n_jobs)
        return values.reshape(self._shape), undefined

    def finish(self, values: np.ndarray) -> Any:
        if self._layout is not None:
            return self._layout.finish(values)
        if self._shape:
            return values
        value = values.item()
        return int(value) if self._is_whole and math.isfinite(value) else value


_remembered_call = functools.lru_cache(maxsize=4096, typed=True)(_Call)


def _for_each_frame(spec: Spec, batch: tuple[int, ...]) -> Spec:
    """With each parameter that has a value for each frame laid out as the frames will be."""
    for name, value in spec.parameters.items():
        if isinstance(value, np.ndarray):
            try:
                spread = np.broadcast_to(value, batch).ravel()
            except ValueError:
                raise ValueError(
                    f"{name} must be one number or one for each frame, shape {batch}; "
                    f"got {value.shape}"
                ) from None
            spec = spec.with_parameters(**{name: spread})
    return spec
