"""Entropies of a time-frequency plane that the user brings."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.declaration import Rules, Scalar
from fastent.core.declare import feature
from fastent.core.framing import as_samples
from fastent.core.signals import Signal
from fastent.features.time_frequency.plane_entropies import Blocks, Order
from fastent.features.time_frequency.planes import Plane
from fastent.kernels.support import entropies
from fastent.kernels.time_frequency import renyi

_OF_CELLS = Rules(undefined="a plane without energy")


def _as_planes(plane: Plane | ArrayLike) -> np.ndarray:
    planes = as_samples(plane.values if isinstance(plane, Plane) else plane)
    if planes.ndim < 2 or 0 in planes.shape[-2:]:
        raise ValueError(f"a plane has shape (..., frequency, time); got {planes.shape}")
    return planes


def _flat(planes: np.ndarray) -> np.ndarray:
    """Each plane as one frame."""
    return planes.reshape(*planes.shape[:-2], math.prod(planes.shape[-2:]))


def _cells(x: Signal) -> np.ndarray:
    """Real, and scaled so that the largest of each plane is one."""
    magnitudes = np.abs(x.samples)
    peaks = magnitudes.max(axis=1, keepdims=True)
    peaks[peaks == 0] = 1.0
    return (magnitudes / peaks) ** 2 if x.is_complex else x.samples / peaks


@feature(listed=False, **_OF_CELLS)
def plane_renyi(x: Signal, *, order: Order = 3) -> Scalar:
    return np.array([renyi.of_cells(cells, order) for cells in _cells(x)])


@feature(listed=False, **_OF_CELLS)
def plane_energy(x: Signal, *, rows: int = 1, blocks: Blocks = 8) -> Scalar:
    energies = np.abs(_cells(x)).reshape(len(x.samples), rows, -1)
    if min(shape := energies.shape[1:]) < blocks:
        raise ValueError(f"blocks={blocks} needs as many rows and columns; got {shape}")
    for axis, size in enumerate(shape, 1):
        energies = np.add.reduceat(energies, np.arange(blocks) * size // blocks, axis)
    return entropies.shannon_rows(energies.reshape(len(energies), -1))


def renyi_entropy(plane: Plane | ArrayLike, *, order: float = 3) -> Any:
    """Rényi entropy of a plane (..., frequency, time), in bits; Shannon's at order 1.

    A complex plane counts by its squared magnitude, and a real one as it is. Negative cells keep
    their sign at odd integer orders from 3, and lose it at the others.

    Examples
    --------
    32 equal cells make 5 bits.

    >>> renyi_entropy(np.ones((4, 8)))
    5.0
    """
    return plane_renyi(_flat(_as_planes(plane)), order=order)


def energy_entropy(plane: Plane | ArrayLike, *, blocks: int = 8) -> Any:
    """Energy entropy of a plane: how evenly its `blocks` by `blocks` parts are filled, in bits.

    A complex plane counts by its squared magnitude, and a real one by its magnitude.

    Examples
    --------
    Four equal parts make 2 bits.

    >>> energy_entropy(np.ones((4, 8)), blocks=2)
    2.0
    """
    planes = _as_planes(plane)
    return plane_energy(_flat(planes), rows=planes.shape[-2], blocks=blocks)
