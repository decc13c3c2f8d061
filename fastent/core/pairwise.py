"""A feature of pairs, as a matrix over the channels."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fastent.core.declaration import Gives, Takes
from fastent.core.mistakes import doubtful_radii, warn_of_breaks, warn_of_radii
from fastent.core.objects import unpack
from fastent.core.parsing import parse_features
from fastent.core.plan import Plan
from fastent.core.undefined import warn_undefined


def pairwise(
    x: Any,
    feature: str | Callable[..., Any] = "cross_sample_entropy",
    *,
    axis: int | None = None,
    n_jobs: int | None = -1,
    **parameters: Any,
) -> np.ndarray:
    """A feature of two signals for every pair of channels, as a matrix.

    Element (i, j) is the feature of channel i as `x` and channel j as `y`. The diagonal compares
    each channel with itself. What a feature derives from one channel is computed once.

    Parameters
    ----------
    x : array_like, (..., channels, n)
        Or an object of MNE, pandas or xarray, whose channels keep their order.
    feature : str or callable
        A feature of pairs: its function, or its name with any parameters.
    axis : int, optional
        The time axis; by default the last, or the one that the object names.
    n_jobs : int
        Threads; -1 is every core that the process may use.
    **parameters
        The feature's.

    Returns
    -------
    ndarray, (..., channels, channels)
        With one more axis if the feature has several values.

    Examples
    --------
    A slow wave is much more alike to a copy of itself than to noise.

    >>> wave = np.sin(0.05 * np.arange(2000))
    >>> noise = 0.7 * np.random.RandomState(0).randn(2000)
    >>> matrix = pairwise([wave, -wave, noise], "cross_sample_entropy")
    >>> bool(matrix[0, 1] < 0.2 < 2 < matrix[0, 2])
    True
    """
    spec, *more = parse_features(feature)
    spec = spec.with_parameters(**parameters)
    if more or spec.takes is not Takes.PAIR:
        raise ValueError(f"pairwise takes one feature of two signals; got {feature!r:.80}")
    if any(isinstance(value, np.ndarray) for value in spec.parameters.values()):
        raise ValueError("pairwise takes one value of each parameter for all frames")
    unpacked = unpack(x, axis).by_channel()
    frames = unpacked.frames
    if frames.dtype.kind == "c" and spec.rule("real_only"):
        raise ValueError(f"{spec.feature.name} is defined for real frames; pass abs(x) or x.real")
    warn_of_breaks([unpacked])
    warn_of_radii(doubtful_radii([spec]), frames)
    count = frames.shape[-2] if frames.ndim > 1 else 1
    plan = Plan(
        spec,
        length=frames.shape[-1],
        is_complex=frames.dtype.kind == "c",
        rate=unpacked.rate,
        channels=count,
        self_pairs=True,
    )
    values, undefined = plan.run(frames, n_jobs=n_jobs)
    warn_undefined(undefined)
    values = plan.by_group(values)
    first, second = np.transpose(plan.passes[Takes.PAIR].groups)
    matrix = np.empty((*values.shape[:-2], count, count, values.shape[-1]))
    matrix[..., second, first, :] = values  # all that a symmetric feature needs
    matrix[..., first, second, :] = values
    return matrix[..., 0] if spec.feature.gives is Gives.SCALAR else matrix
