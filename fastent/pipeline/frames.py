"""Frames that are still on disk: where each lies, what is known of it, and how to read it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fastent.core.framing import split_windows
from fastent.io.reader import blame_file
from fastent.io.recording import Recording, Stretch
from fastent.pipeline.labels import WindowLabels

BLOCK_SAMPLES = 2**21
BLOCK_FRAMES = 2**15


@dataclass(frozen=True, eq=False)
class Frames:
    """Some `windows` of some `rows` of one unbroken stretch of a recording, in that order.

    A row is one channel of one of the recording's frames or, if `together`, all its channels.
    `others` are the same windows of its channels at other rates. `kept` leaves some of the frames
    out. The object is small and can be pickled: any process that sees the same files can `read` it.

    `channel`, `start`, `time`, `label` and `snr` have a value for each frame; the last three are
    None where they are not known.
    """

    recording: Recording
    stretch: Stretch
    rows: range
    windows: range
    length: int
    hop: int
    together: bool = False
    row_labels: np.ndarray | None = None
    row_snr: np.ndarray | None = None
    window_labels: WindowLabels | None = None
    kept: np.ndarray | None = None
    others: tuple["Frames", ...] = ()

    def __len__(self) -> int:
        if self.kept is not None:
            return int(np.count_nonzero(self.kept))
        return len(self.rows) * len(self.windows)

    @property
    def source(self) -> str:
        return self.recording.source

    @property
    def rate(self) -> float | None:
        return self.recording.channels[0].rate

    @property
    def is_complex(self) -> bool:
        return self.recording.channels[0].is_complex

    @property
    def channel_count(self) -> int | None:
        """The channels in a frame, if they are `together`."""
        return len(self.recording.channels) if self.together else None

    @property
    def channel_names(self) -> list[str]:
        return [channel.name or "0" for channel in self.recording.channels]

    @property
    def groups(self) -> tuple["Frames", ...]:
        """Its channels of each rate. `read`, `rate`, `length` and `start` are the first's."""
        return (self, *self.others)

    @property
    def span(self) -> int:
        """The samples that one more frame adds to a read."""
        own = max(self.length, self.hop) * (self.channel_count or 1)
        return own + sum(other.span for other in self.others) if self.others else own

    @property
    def origin(self) -> float:
        """When its stretch begins, in samples from the file's start, with the gaps counted."""
        if self.rate is None or self.stretch.time is None:
            return self.recording.start + self.stretch.start
        samples = self.stretch.time * self.rate
        return round(samples) if abs(samples - round(samples)) < 1e-4 else samples

    @property
    def is_labelled(self) -> bool:
        return self.row_labels is not None or self.window_labels is not None

    @property
    def windowed(self) -> bool:
        """Whether the frames are windows of a longer signal, and so not independent."""
        return self.length < self.recording.channels[0].length

    @property
    def channel(self) -> np.ndarray:
        """The name of each frame's row."""
        if self.together:
            names = self._whole_rows().row_names(self.rows)
        else:
            names = self.recording.row_names(self.rows)
        return self.each_frame(np.array(names, object))

    def _whole_rows(self) -> Recording:
        only = replace(self.recording.channels[0], name=self.recording.name)
        return replace(self.recording, channels=(only,), is_array=False)

    @property
    def start(self) -> np.ndarray:
        return self.recording.start + self.stretch.start + self._offsets()

    @property
    def time(self) -> np.ndarray | None:
        return None if self.rate is None else (self.origin + self._offsets()) / self.rate

    @property
    def label(self) -> np.ndarray | None:
        if self.window_labels is not None:
            return self.window_labels.of(self._offsets() // self.hop)
        return None if self.row_labels is None else self.each_frame(self.row_labels)

    @property
    def snr(self) -> np.ndarray | None:
        return None if self.row_snr is None else self.each_frame(self.row_snr)

    def each_frame(self, row_values: np.ndarray) -> np.ndarray:
        """A value for each frame, from one for each row."""
        return self._only_kept(row_values.repeat(len(self.windows)))

    def _offsets(self) -> np.ndarray:
        windows = np.arange(len(self.rows) * len(self.windows)) % len(self.windows)
        return self._only_kept((windows + self.windows.start) * self.hop)

    def _only_kept(self, values: np.ndarray) -> np.ndarray:
        return values if self.kept is None else values[self.kept.ravel()]

    def read(self) -> np.ndarray:
        """The samples, as (frames, length), or (frames, channels, length) if `together`."""
        first = self.stretch.start + self.windows[0] * self.hop
        span = slice(first, first + (len(self.windows) - 1) * self.hop + self.length)
        read = self.recording.read_frames if self.together else self.recording.read
        with blame_file("what its name says"):
            block = read(slice(self.rows.start, self.rows.stop), span)
        if len(self.windows) > 1:
            windows = np.moveaxis(split_windows(block, self.length, self.hop), -2, 1)
            block = windows.reshape(-1, *windows.shape[2:])
        return self._only_kept(block)

    def keep(self, chosen: np.ndarray) -> "Frames":
        """Only the frames for which `chosen`, which has a Boolean for each, is true."""
        if chosen.all():
            return self
        kept = np.zeros((len(self.rows), len(self.windows)), bool)
        kept.flat[self._only_kept(np.arange(kept.size))] = chosen
        return replace(self, kept=kept, others=tuple(other.keep(chosen) for other in self.others))

    def cut(self, rows: slice, windows: slice = slice(None)) -> "Frames":
        """A run of its rows and of its windows, by position."""
        return replace(
            self,
            rows=self.rows[rows],
            windows=self.windows[windows],
            row_labels=None if self.row_labels is None else self.row_labels[rows],
            row_snr=None if self.row_snr is None else self.row_snr[rows],
            kept=None if self.kept is None else self.kept[rows, windows],
            others=tuple(other.cut(rows, windows) for other in self.others),
        )

    def split(self, most: int = BLOCK_FRAMES, least_rows: int = 1) -> Iterator["Frames"]:
        """Blocks of at most `most` frames, each small enough to read at once, and none empty.

        A block holds whole rows, or else a run of the windows of `least_rows`, if it can.
        """
        most = max(1, min(most, BLOCK_FRAMES, BLOCK_SAMPLES // self.span))
        if self.kept is None and len(self) <= most:
            yield self
            return
        row_step = max(most // len(self.windows), min(least_rows, len(self.rows), most))
        step = most // row_step
        for first_row in range(0, len(self.rows), row_step):
            for first in range(0, len(self.windows), step):
                block = self.cut(slice(first_row, first_row + row_step), slice(first, first + step))
                if len(block):
                    yield block


def column_of(blocks: list[Frames], name: str, unknown: object = np.nan) -> np.ndarray:
    """An attribute of `Frames`, for each frame of `blocks`."""
    found = ((getattr(block, name), len(block)) for block in blocks)
    blank = np.array(unknown, object if isinstance(unknown, str) else None)
    return np.concatenate([_spread(blank if one is None else one, count) for one, count in found])


def _spread(value: np.ndarray | str, count: int) -> np.ndarray:
    if isinstance(value, str):
        return np.array([value], object).repeat(count)  # np.full would copy the text each time
    return value if value.ndim else np.full(count, value)
