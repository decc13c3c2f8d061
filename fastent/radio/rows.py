"""Small operations on arrays that hold one signal a row."""

import numpy as np


def squared(values: np.ndarray) -> np.ndarray:
    return values.real**2 + values.imag**2


def wrap(cycles: np.ndarray) -> np.ndarray:
    """To the range −1/2 to 1/2."""
    return cycles - np.rint(cycles)


def at(values: np.ndarray, index: np.ndarray) -> np.ndarray:
    """One element of each row."""
    return values[np.arange(len(values)), index]


def phasor(cycles: np.ndarray) -> np.ndarray:
    """exp(2πi · cycles) in single precision, which is several times faster."""
    angle = (cycles - np.rint(cycles)).astype(np.float32) * np.float32(2 * np.pi)
    out = np.empty(angle.shape, np.complex64)
    out.real = np.cos(angle)
    out.imag = np.sin(angle)
    return out
