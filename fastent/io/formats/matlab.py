"""MATLAB files. Up to version 7 they load whole; version 7.3 is HDF5, and streams."""

from collections.abc import Iterator

import h5py
import numpy as np

from fastent.io.formats.hdf5 import UNREADABLE_IN_MATLAB, read_hdf5
from fastent.io.named_arrays import arrange
from fastent.io.options import Reading
from fastent.io.recording import Recording


def read_matlab(reading: Reading) -> list[Recording]:
    if h5py.is_hdf5(reading.path):
        return read_hdf5(reading, matlab=True)

    from scipy.io import loadmat  # slow to import

    contents = loadmat(reading.path, appendmat=False, spmatrix=False)
    found = (_flatten(name, value, reading) for name, value in contents.items() if name[:2] != "__")
    return arrange({name: array for pairs in found for name, array in pairs}, reading, matlab=True)


def _flatten(name: str, value: object, reading: Reading) -> Iterator[tuple[str, np.ndarray]]:
    """The arrays inside structs and cells, named by their paths."""
    if type(value) is not np.ndarray:
        if value is not None:
            reading.notes.append(f"{name} {UNREADABLE_IN_MATLAB}")
    elif value.dtype.names:
        for index, record in enumerate(value.ravel("F")):
            stem = name if value.size == 1 else f"{name}/{index}"
            for field in value.dtype.names:
                yield from _flatten(f"{stem}/{field}", record[field], reading)
    elif value.dtype != object:
        yield name, value
    elif all(getattr(cell, "shape", 0) == (1,) and cell.dtype.kind == "U" for cell in value.flat):
        yield name, np.array([cell[0] for cell in value.ravel("F")], str)
    else:
        for index, cell in enumerate(value.ravel("F")):
            yield from _flatten(f"{name}/{index}", cell, reading)
