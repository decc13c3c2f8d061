"""For features that leave out what touches a missing sample one frame at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fastent.core.signals import Signal
from fastent.core.specs import Spec
from fastent.kernels.support.gaps import restack

Skip = Callable[[Spec, Sequence[Signal]], Any]


def of_whole_templates(
    x: Signal, size: int, delay: int, measure: Callable[[Signal, int], np.ndarray], empty: Any
) -> np.ndarray:
    """`measure` of frames and a delay, where it depends on their templates in whatever order.

    A frame with fewer than two whole templates gets `empty`.
    """
    if not x.has_gaps:
        return measure(x, delay)
    stacked, counts = restack(x.samples, size, delay, x.length)
    values = []
    for frame, count in zip(stacked.reshape(-1, size, x.length), counts.tolist(), strict=True):
        values.append(measure(x.merged(frame[:, :count].ravel()), count)[0] if count > 1 else empty)
    return np.array(values)


def by_templates(size: Callable[[dict[str, Any]], int]) -> Skip:
    """The rule `skip` of a feature of the templates of `size` samples, `delay` apart."""

    def skip(spec: Spec, signals: Sequence[Signal]) -> Any:
        def measure(x: Signal, delay: int) -> np.ndarray:
            return spec.compute([x], delay=delay)

        shape = size(spec.parameters), spec.parameters["delay"]
        return of_whole_templates(signals[0], *shape, measure, np.nan)[0]

    return skip


def frame_by_frame(spec: Spec, signals: Sequence[Signal]) -> Any:
    """The rule `skip` of a feature whose function passes over NaN, but only in a lone frame."""
    return spec.compute(signals, len(signals[0].samples))[0]
