"""The body of every public feature function."""

import functools
from typing import Any

import numpy as np

from fastent.engine.framing import time_last
from fastent.engine.undefined import warn_undefined
from fastent.features.plan import Plan
from fastent.features.registry import FEATURES, Values
from fastent.features.specs import Request


def evaluate(name: str, arguments: dict[str, Any]) -> Values:
    """The feature `name` of the `locals()` of its public function."""
    parameters = arguments.copy()
    frames = time_last(parameters.pop("x"), parameters.pop("axis"))
    n_jobs = parameters.pop("n_jobs")
    is_complex = frames.dtype.kind == "c"
    try:
        plan, several = _remembered_plan(name, frames.shape[-1], is_complex, **parameters)
    except TypeError:  # a list or an array cannot be a key
        plan, several = _plan(name, frames.shape[-1], is_complex, frames.shape[:-1], **parameters)
    values, undefined = plan.run_rows(frames, n_jobs)
    if undefined:
        warn_undefined(undefined)
    if several:
        return values.reshape(*frames.shape[:-1], len(plan.names))
    return values.item() if frames.ndim == 1 else values.reshape(frames.shape[:-1])


def refuse_complex(name: str) -> ValueError:
    return ValueError(
        f"{name} is defined for real frames; pass abs(x) or x.real, or use extract, which "
        "computes it on the magnitude and on the frequency of complex frames"
    )


def one_per_frame(name: str, values: np.ndarray, batch: tuple[int, ...]) -> np.ndarray:
    try:
        return np.broadcast_to(values, batch).ravel()
    except ValueError:
        raise ValueError(
            f"{name} must be one number or one for each frame, shape {batch}; got {values.shape}"
        ) from None


def _plan(
    name: str, length: int, is_complex: bool, batch: tuple[int, ...] = (), /, **parameters: Any
) -> tuple[Plan, bool]:
    """The plan of one feature, and whether that has several values a frame."""
    feature = FEATURES[name]
    if is_complex and feature.real_only:
        raise refuse_complex(name)
    options = feature.options(parameters)
    for key, value in vars(options).items():
        if isinstance(value, np.ndarray):
            setattr(options, key, one_per_frame(key, value, batch))
    plan = Plan(Request(feature, options), length=length, is_complex=is_complex)
    return plan, feature.columns is not None


_remembered_plan = functools.lru_cache(maxsize=256, typed=True)(_plan)
