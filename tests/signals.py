"""Seeded signals of the kinds that break entropy code."""

import numpy as np

KINDS = {
    "noise": lambda rng, n: rng.normal(size=n),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "tone": lambda rng, n: np.sin(rng.uniform(0.05, 3) * np.arange(n)) + 0.01 * rng.normal(size=n),
    "tied": lambda rng, n: rng.permutation(np.r_[0, 1, rng.integers(-3, 5, size=n)][:n]) * 1.0,
    "heavy": lambda rng, n: rng.standard_cauchy(size=n),
}


def make(kind, length, seed=0, *, is_complex=False):
    rng = np.random.default_rng(seed)
    x = KINDS[kind](rng, length)
    return x + 1j * KINDS[kind](rng, length) if is_complex else x


def assert_close(actual, expected, tolerance=1e-9):
    """Absolute, or relative above 1."""
    np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance)
