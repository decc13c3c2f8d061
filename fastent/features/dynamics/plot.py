"""The recurrence plot itself."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.errors import UndefinedFeatureWarning
from fastent.core.framing import take_rows
from fastent.core.objects import unpack
from fastent.core.parsing import find_feature
from fastent.core.signals import Signal
from fastent.core.specs import Spec, least_sd
from fastent.core.undefined import MISSING
from fastent.core.workers import Workers
from fastent.features.dynamics.embedding import count_templates
from fastent.features.dynamics.matrices import Matrices

_MOST_CELLS = 2**30


def recurrence_plot(
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    m: int = 3,
    delay: int = 1,
    r: float | None = None,
    tolerance: ArrayLike | None = None,
    density: float | None = None,
    metric: str = "chebyshev",
    theiler: int = 0,
    axis: int | None = None,
    n_jobs: int | None = -1,
) -> np.ndarray:
    """Recurrence plot: which templates lie near which (Eckmann and others, 1987).

    It is the matrix that `recurrence` quantifies, and takes the same parameters: `r` is 0.2 unless
    it, `tolerance` or `density` is given. A frame with a missing sample has no recurrence, and
    gets a warning.

    Returns
    -------
    ndarray of bool, (..., templates of x, templates of y)
        A frame of N samples has N - (m - 1) * delay templates.

    Examples
    --------
    Of the templates (0, 1), (1, 0), (0, 1) and (1, 5), the first and the third are alike.

    >>> recurrence_plot([0, 1, 0, 1, 5], m=2).astype(int)
    array([[1, 0, 1, 0],
           [0, 1, 0, 0],
           [1, 0, 1, 0],
           [0, 0, 0, 1]])
    """
    given: dict[str, Any] = {"m": m, "delay": delay, "metric": metric, "theiler": theiler}
    given |= {"tolerance": tolerance, "density": density} | ({} if r is None else {"r": r})
    spec = Spec(find_feature("recurrence"), given)
    inputs = [unpack(one, axis).frames for one in ([x] if y is None else [x, y])]
    for frames in inputs:
        spec.check_frames(frames.shape[-1], False, len(inputs))
        if frames.dtype.kind == "c":
            raise ValueError("recurrence_plot is defined for real frames; pass abs(x) or x.real")
    batch = np.broadcast_shapes(*(frames.shape[:-1] for frames in inputs))
    inputs = [np.broadcast_to(frames, (*batch, frames.shape[-1])) for frames in inputs]
    options = {name: spec.parameters[name] for name in (*given, "r")}
    if isinstance(options["tolerance"], np.ndarray):
        options["tolerance"] = np.broadcast_to(options["tolerance"], batch).ravel()
    sides = [count_templates(inputs[k].shape[-1], options["m"], options["delay"]) for k in (0, -1)]
    if (cells := math.prod((*batch, *sides))) > _MOST_CELLS:
        raise ValueError(
            f"recurrence_plot would return {cells:,} cells, past the limit of {_MOST_CELLS:,}; "
            "take a shorter window of the signal, or use recurrence, which stores no plot"
        )

    with Workers(n_jobs) as workers:
        signals = [Signal(take_rows(frames, 0, math.prod(batch)), workers) for frames in inputs]
        is_whole = least_sd(signals) >= 0
        first, second = signals[0].where(is_whole), signals[-1].where(is_whole)
        plots = Matrices(first, None if y is None else second, **options).unpack()
    if not is_whole.all():
        message = f"{(~is_whole).sum():,} of {len(is_whole):,} plots left empty: {MISSING}"
        warnings.warn(message, UndefinedFeatureWarning, stacklevel=2)
        found, plots = plots, np.zeros((len(is_whole), *sides), bool)
        plots[is_whole] = found
    return plots.reshape(*batch, *sides)
