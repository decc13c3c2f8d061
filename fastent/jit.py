"""Entropies of one frame, to call inside your own Numba code.

Each takes a one-dimensional real array of any dtype and layout, and returns the float that the
public function of its name does, on one thread and without a warning. A bad parameter or a frame
that is too short raises ValueError.

Examples
--------
>>> import numba, numpy as np
>>> from fastent.jit import sample_entropy
>>> @numba.njit
... def change(x):
...     return sample_entropy(x[x.size // 2 :]) - sample_entropy(x[: x.size // 2])
>>> round(change(np.r_[np.zeros(300), np.random.RandomState(0).randn(300)]), 6)
2.318458
"""

from fastent.kernels.frame import (
    approximate_entropy,
    dispersion_entropy,
    fuzzy_entropy,
    permutation_entropy,
    sample_entropy,
    slope_entropy,
    spectral_entropy,
    svd_entropy,
)

__all__ = [
    "approximate_entropy",
    "dispersion_entropy",
    "fuzzy_entropy",
    "permutation_entropy",
    "sample_entropy",
    "slope_entropy",
    "spectral_entropy",
    "svd_entropy",
]
