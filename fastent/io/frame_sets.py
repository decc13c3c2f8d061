"""Labelled frames written to an .npz file, of which one part at a time is in memory."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Protocol
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from fastent.io.atomic import atomic_write


class LabelledFrames(Protocol):
    @property
    def frames(self) -> np.ndarray: ...
    @property
    def labels(self) -> np.ndarray: ...
    @property
    def snr_db(self) -> np.ndarray: ...
    @property
    def rate(self) -> float | None: ...


def write_frames(
    path: Path,
    parts: Iterable[LabelledFrames],
    count: int,
    like: LabelledFrames,
    advance: Callable[[int], object],
) -> None:
    """Arrays X, y, snr and rate, from `parts` that have `count` frames such as those of `like`."""
    if (size := count * like.frames[0].nbytes) > shutil.disk_usage(path.resolve().parent).free:
        raise ValueError(f"{count:,} frames take {size / 1e9:,.1f} GB, more than the disk has free")
    labels = []
    snrs = []
    with atomic_write(path) as file, ZipFile(file, "w") as archive:
        with archive.open("X.npy", "w", force_zip64=True) as member:
            header = npy.header_data_from_array_1_0(like.frames)
            npy.write_array_header_1_0(member, header | {"shape": (count, like.frames.shape[1])})
            for part in parts:
                member.write(part.frames.data)
                labels.append(part.labels)
                snrs.append(part.snr_db)
                advance(len(part.labels))
        rest = {"y": np.concatenate(labels), "snr": np.concatenate(snrs), "rate": like.rate}
        for name, values in rest.items():
            if values is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, values)
