"""The decorator that makes a computation a feature with a public function."""

import functools
from collections.abc import Callable
from typing import Any, Unpack

from fastent.core.call import call_feature
from fastent.core.declaration import Feature, Gives, Rules
from fastent.core.registry import FEATURES
from fastent.core.signatures import public_docstring, public_signature


def feature(
    function: Callable[..., Any] | None = None,
    /,
    *,
    replace: bool = False,
    listed: bool = True,
    **rules: Unpack[Rules],
) -> Any:
    """Declare a function as a feature, for `extract`, the transformer and Dask.

    The function gets a frame `x` as a NumPy array, and returns its value. It may be compiled by
    Numba. If `x` is annotated as `Signal`, it gets many frames at once and returns a value for
    each. A second argument `y` makes it a feature of pairs, and an `x` annotated as `Channels` one
    of all channels. It never sees a frame with a missing sample, which gets NaN.

    Each further argument needs a default, and an annotation that says how to check it: `int`,
    `float`, `bool`, `str`, or ``Annotated[TYPE, Parameter(check, help)]``.

    Each rule from `real_only` to `symmetric` is a value, or a function that names any of the
    feature's parameters, `length`, `is_complex` and `channels`: ``min_length=lambda m: m + 2``.

    Parameters
    ----------
    replace : bool
        Whether it may take the place of your earlier feature of that name, as in a notebook.
    listed : bool
        Whether it can be asked for by name.
    real_only : bool
        Whether it refuses complex frames. `extract` then gives it their magnitude and frequency.
    min_length, max_length : int
        The limits of a frame, in samples.
    fits : callable
        Raises a ValueError for parameters that do not suit the frames, before any work.
    cost : float
        The rough seconds for a frame, which only size the chunks of work.
    columns : sequence
        The names of its values, or the points of its curve, if it has several for a frame.
    layout : callable
        The `Layout` of a grid of values, which is then no column of a table.
    constant : float, optional
        Its value where a frame is constant. By default, it is computed as for any frame.
    symmetric : bool
        Whether a feature of pairs gives the same value in either order.
    undefined : str or None
        Why a value may not be finite, for the warning. None gives no warning.
    exclusive : tuple of str
        Parameters that replace each other.
    anchored : bool
        Whether, in `multiscale_entropy`, it takes the mean and standard deviation of the original
        frame at every scale.
    whole : bool
        Whether its values are whole numbers, so that one frame gives an int.
    skip : True or callable
        Gives the feature the parameter `missing`. True says that the function itself passes over
        NaN in any of its frames. A callable takes the specification and the signals of one frame
        that has NaN in it, and returns the frame's values. Several frames are pooled.
    pool : callable
        Like the function, with one more keyword `offsets`. It gives one value for each run of so
        many frames, from their pooled counts, for the refined multiscale entropy.
    wraps : callable
        A rule that gives another feature. That gets the keywords that are not this one's, and the
        function gets its specification as `base`.
    learn : callable
        Finds parameters in training frames, for a recogniser.
    convert : callable
        Makes samples of what a caller passed as `x`. It also gets the keywords, to change.

    Returns
    -------
    callable
        The public function, which takes arrays of any shape, and also `axis` and `n_jobs`.

    Raises
    ------
    TypeError
        If the name is taken, or a parameter would go unchecked.

    Examples
    --------
    >>> import numpy as np
    >>> @feature(real_only=True, listed=False)
    ... def midrange(x):
    ...     return (x.min() + x.max()) / 2
    >>> midrange([[1, 2, 5], [4, 4, 4]])
    array([3., 4.])
    """

    def decorate(function: Callable[..., Any]) -> Any:
        declared = Feature(function, rules)
        if listed and declared.gives is not Gives.GRID:
            FEATURES.add(declared, replace=replace)

        def public(*signals: Any, axis: Any = None, n_jobs: Any = -1, **given: Any) -> Any:
            return call_feature(declared, signals, axis, n_jobs, given)

        functools.update_wrapper(public, getattr(function, "py_func", function))
        public.__doc__ = public_docstring(declared)
        public.__annotations__ = {}
        vars(public).update(feature=declared, __signature__=public_signature(declared))
        return public

    return decorate if function is None else decorate(function)
