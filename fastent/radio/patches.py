"""A patch of a spectrogram: the frames and bins in which something was found."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

#: A carrier covers no more bins than this.
LINE_BINS = 5

#: The longest pause inside a patch, in frames, given its width in bins.
Patience = Callable[[int], int]
Kind = Literal["burst", "steady", "broadband"]


@dataclass(frozen=True, eq=False)
class Patch:
    """Frames `start` to `stop` and bins `low` to `high`, both half open.

    Attributes
    ----------
    low, high : they may lie beyond the row, whose ends meet.
    active : for each of its frames, whether the signal was on.
    power : the sum over its bins of the mean power above the floor, while it was on.
    kind : a "steady" patch is part of the background, and a "broadband" one raises all bins.
    """

    start: int
    stop: int
    low: int
    high: int
    active: np.ndarray
    power: float
    kind: Kind

    @property
    def frames(self) -> int:
        return self.stop - self.start

    @functools.cached_property
    def on_frames(self) -> int:
        return int(self.active.sum())

    @property
    def width(self) -> int:
        return self.high - self.low

    @property
    def is_line(self) -> bool:
        """Whether it is no wider than a carrier."""
        return self.width <= LINE_BINS

    @property
    def centre(self) -> float:
        return (self.low + self.high - 1) / 2

    @property
    def energy(self) -> float:
        return self.power * self.on_frames

    def pauses_in(self, frames: range) -> bool:
        """Whether it is off in any of these frames."""
        part = self.active[max(0, frames.start - self.start) : max(0, frames.stop - self.start)]
        return int(part.sum()) < len(frames)

    def overlap(self, other: "Patch") -> int:
        """Frames in common or, if negative, between them."""
        return min(self.stop, other.stop) - max(self.start, other.start)


def band_of(cells: np.ndarray, low: int, high: int) -> np.ndarray:
    """Bins `low` to `high` of a spectrum or spectrogram, around its ends if need be."""
    if low >= 0 and high <= cells.shape[-1]:
        return cells[..., low:high]
    return cells.take(np.arange(low, high), axis=-1, mode="wrap")


def runs_of(active: np.ndarray, gap: int) -> list[tuple[int, int]]:
    """The start and stop of each run of True, where pauses of up to `gap` do not end one."""
    places = np.flatnonzero(active)
    breaks = np.flatnonzero(np.diff(places) > gap + 1)
    starts = [*places[:1], *places[breaks + 1]]
    lasts = [*places[breaks], *places[-1:]]
    return [(int(start), int(last) + 1) for start, last in zip(starts, lasts, strict=True)]
