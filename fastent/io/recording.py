"""What a reader returns: channels that belong together, with all that describes them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

# From a run of frames, the `index` of some channels and a run of the file's samples, to an array
# of (frames, channels, samples).
Fetch = Callable[[slice, Sequence[int], slice], np.ndarray]


class Stretch(NamedTuple):
    """Samples `start` to `stop`, with no gap or retune among them.

    `time` is that of the first, in seconds from the file's start, and `frequency` is the
    receiver's centre in Hz. Either is None where it is not known.
    """

    start: int
    stop: int
    time: float | None = None
    frequency: float | None = None


class Annotation(NamedTuple):
    """A labelled span, in seconds from the file's start, or in samples where there is no rate."""

    onset: float
    duration: float
    label: str


@dataclass(frozen=True)
class Channel:
    """A signal's description. Its recording's `fetch` knows it by `index`."""

    name: str
    length: int
    rate: float | None = None
    is_complex: bool = False
    index: int = 0
    stretches: tuple[Stretch, ...] = ()

    @property
    def likeness(self) -> tuple[object, ...]:
        """What channels must share to be read as one array."""
        return self.rate, self.length, self.is_complex, self.stretches


@dataclass(frozen=True, eq=False)
class Recording:
    """Channels that were recorded together, or an array of frames. Samples are read on demand.

    `shape`, `rate`, `stretches` and the samples are those that all its channels share. Where
    channels differ in rate or length, `aligned` gives the groups that agree.

    name
        The channel, column or variable; empty where the file holds one unnamed array.
    channels
        Each has a `name`, `length` and `rate`.
    frame_shape
        The axes that count frames or epochs, each of which has every channel.
    is_array
        Whether the channels are only positions along an axis of one stored array.
    labels, snr
        One for each frame, or None.
    annotations
        Each has an `onset`, `duration` and `label`.
    labelled_by_annotations
        Whether the file gives them as the labels of its samples.
    label_runs
        Those labels by stored samples, which still tells them apart where a clock starts again.
    start
        Where a segment begins in its file, in samples.
    source, files
        The file's name, and every file that the recording depends on.
    """

    name: str
    channels: tuple[Channel, ...]
    fetch: Fetch = field(repr=False)
    frame_shape: tuple[int, ...] = ()
    is_array: bool = False
    labels: np.ndarray | None = field(default=None, repr=False)
    snr: np.ndarray | None = field(default=None, repr=False)
    annotations: tuple[Annotation, ...] = field(default=(), repr=False)
    labelled_by_annotations: bool = False
    label_runs: tuple[Annotation, ...] = field(default=(), repr=False)
    start: int = 0
    source: str = ""
    files: tuple[Path, ...] = field(default=(), repr=False)

    def _shared(self, quality: str) -> Any:
        value = getattr(self.channels[0], quality)
        if any(getattr(channel, quality) != value for channel in self.channels[1:]):
            raise ValueError(f"its channels differ in {quality}; aligned() gives those that agree")
        return value

    @property
    def length(self) -> int:
        return self._shared("length")

    @property
    def rate(self) -> float | None:
        """Samples a second, or None."""
        return self._shared("rate")

    @property
    def is_complex(self) -> bool:
        return self._shared("is_complex")

    @property
    def stretches(self) -> tuple[Stretch, ...]:
        """The runs of samples between its gaps and retunes; one if it has neither."""
        rate = self.rate
        return self._shared("stretches") or (Stretch(0, self.length, rate and self.start / rate),)

    @property
    def channel_names(self) -> list[str]:
        return [channel.name for channel in self.channels]

    @property
    def frame_count(self) -> int:
        return math.prod(self.frame_shape)

    @property
    def row_count(self) -> int:
        """The number of signals: each channel of each frame."""
        return self.frame_count * len(self.channels)

    @property
    def shape(self) -> tuple[int, ...]:
        """(frames..., channels, samples), without the axis of a single channel."""
        channel_axis = (len(self.channels),) if len(self.channels) > 1 else ()
        return (*self.frame_shape, *channel_axis, self.length)

    @property
    def samples(self) -> np.ndarray:
        """All of it, in memory."""
        return self.read_frames().reshape(self.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.samples, dtype, copy=copy)

    def read_frames(self, frames: slice = slice(None), samples: slice = slice(None)) -> np.ndarray:
        """A run of frames and of samples, as (frames, channels, samples), decoded once."""
        frame_run = _run(self.frame_count, frames)
        sample_run = _run(self.length, samples)
        if not frame_run or not sample_run:
            shape = (len(frame_run), len(self.channels), len(sample_run))
            return np.empty(shape, complex if self.is_complex else float)
        return self.fetch(
            slice(frame_run.start, frame_run.stop),
            [channel.index for channel in self.channels],
            slice(self.start + sample_run.start, self.start + sample_run.stop),
        )

    def read(self, rows: slice = slice(None), samples: slice = slice(None)) -> np.ndarray:
        """A run of rows and of samples, as (rows, samples). Only that part of the file is read."""
        row_run = _run(self.row_count, rows)
        width = len(self.channels)
        frame, skipped = divmod(row_run.start, width)
        wanted = range(skipped, skipped + len(row_run))
        if 0 < len(wanted) < width and wanted.stop <= width:
            return self.select(wanted).read_frames(slice(frame, frame + 1), samples)[0]
        block = self.read_frames(slice(frame, -(-row_run.stop // width)), samples)
        return block.reshape(len(block) * width, block.shape[-1])[wanted.start : wanted.stop]

    def row_names(self, rows: range) -> list[str]:
        """What tables call these rows: the channel, with its indices in an array of several."""
        names = self.channel_names
        if not self.frame_shape and not self.is_array:
            return [names[row] or "0" for row in rows]
        if len(self.frame_shape) == len(names) == 1 and not self.is_array:
            return [f"{names[0]}[{row}]" for row in rows] if names[0] else list(map(str, rows))
        indices = np.transpose(np.unravel_index(np.asarray(rows), (*self.frame_shape, len(names))))
        found = []
        for *frame, position in indices.tolist():
            where = "".join(f"[{index}]" for index in frame)
            if not self.is_array:
                found.append(names[position] + where)
            elif self.name or where:
                found.append(f"{self.name}{where}[{names[position]}]")
            else:
                found.append(names[position])
        return found

    def select(self, positions: Iterable[int]) -> "Recording":
        """Only some of its channels."""
        return replace(self, channels=tuple(self.channels[position] for position in positions))

    def aligned(self) -> list["Recording"]:
        """Its channels, in groups of one rate, length and kind."""
        groups: dict[object, list[int]] = {}
        for position, one in enumerate(self.channels):
            groups.setdefault(one.likeness, []).append(position)
        return [self] if len(groups) == 1 else [self.select(group) for group in groups.values()]

    def split(self) -> list["Recording"]:
        """A recording for each channel. An array stays whole, with each of its rows a frame."""
        if not self.is_array:
            return [replace(self, name=one.name, channels=(one,)) for one in self.channels]
        width = len(self.channels)
        whole = replace(self, start=0) if self.start else self
        rows = replace(
            self,
            channels=(replace(self.channels[0], name=self.name, index=0),),
            fetch=lambda frames, _, samples: whole.read(frames, samples)[:, None],
            frame_shape=self.shape[:-1],
            is_array=False,
            labels=None if self.labels is None else self.labels.repeat(width),
            snr=None if self.snr is None else self.snr.repeat(width),
        )
        return [rows]

    def frames_as_channels(self) -> "Recording":
        """An array of one channel, with the last axis of its frames taken for channels."""
        if len(self.channels) > 1 or not self.frame_shape:
            return self
        (only,) = self.channels
        width = self.frame_shape[-1]
        if any(_varies(values, width) for values in (self.labels, self.snr)):
            raise ValueError("its rows have labels of their own, so they are not channels")
        return replace(
            self,
            channels=tuple(replace(only, name=str(k), index=k) for k in range(width)),
            fetch=_FramesAsChannels(self.fetch, only.index, width),
            frame_shape=self.frame_shape[:-1],
            is_array=True,
            labels=None if self.labels is None else self.labels[::width],
            snr=None if self.snr is None else self.snr[::width],
        )

    def segment(self, start: int, stop: int) -> "Recording":
        """Samples `start` to `stop` of its channels."""
        channels = tuple(
            replace(one, length=stop - start, stretches=_within(one, start, stop))
            for one in self.channels
        )
        return replace(self, channels=channels, start=self.start + start)

    def labelled(self, label: str) -> "Recording":
        return replace(self, labels=np.full(self.frame_count, label, object))

    def renamed(self, names: Iterable[str]) -> "Recording":
        pairs = zip(self.channels, names, strict=True)
        return replace(self, channels=tuple(replace(one, name=name) for one, name in pairs))

    def with_channels(self, **changes: Any) -> "Recording":
        """With the same change to every channel, such as ``rate=250``."""
        return replace(self, channels=tuple(replace(one, **changes) for one in self.channels))


def _run(size: int, part: slice) -> range:
    run = range(size)[part]
    if run.step != 1:
        raise ValueError("read takes slices without a step")
    return run


def _varies(values: np.ndarray | None, width: int) -> bool:
    return values is not None and bool((values[::width] != values.reshape(-1, width).T).any())


def _within(channel: Channel, start: int, stop: int) -> tuple[Stretch, ...]:
    """A channel's stretches, cut to a segment and counted from its start."""
    found = []
    for stretch in channel.stretches:
        first = max(stretch.start, start)
        last = min(stretch.stop, stop)
        time = stretch.time
        if time is not None:
            time += (first - stretch.start) / (channel.rate or 1)
        if first < last:
            found.append(Stretch(first - start, last - start, time, stretch.frequency))
    return tuple(found)


@dataclass(frozen=True)
class _FramesAsChannels:
    """A `Fetch` that can be pickled if the one inside it can."""

    inner: Fetch
    channel: int
    width: int

    def __call__(self, frames: slice, indices: Sequence[int], samples: slice) -> np.ndarray:
        rows = slice(frames.start * self.width, frames.stop * self.width)
        block = self.inner(rows, [self.channel], samples)
        return block.reshape(-1, self.width, block.shape[-1])[:, indices]
