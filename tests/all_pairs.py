"""Fuzzy entropy of frames that are too long for its slow definition."""

import numpy as np

from fastent.kernels.templates import fuzzy
from tests import naive


def by_all_pairs(x, m, power, r):
    """From the direct kernel, which other tests hold to the definition."""
    sums, steepness = np.full((1, 2), np.nan), np.array([1 / (r * np.log(2))])
    counts = np.array([x.size - m])
    fuzzy.fill_sums(naive.standardize(x)[None], counts, None, counts, m, 1, power, steepness, sums)
    return (sums[0, 0] - sums[0, 1]) * np.log(2)
