"""Cutting a file's recordings into frames."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fastent.core.durations import Extent, parse_extent, to_samples
from fastent.core.framing import count_windows
from fastent.io.recording import Recording, Stretch
from fastent.io.report import listing
from fastent.pipeline.frames import Frames
from fastent.pipeline.labels import Timeline

MAX_FRAME_SAMPLES = 2**25
_MOST_CHANNELS = 2**16

Note = Callable[[str], object]


@dataclass(frozen=True)
class Framing:
    """How recordings become frames. No frame crosses a gap or a retune.

    window, hop
        The length of a frame and the step between two, in samples or as a time such as "30s".
        Without a window, each signal is one frame.
    together
        Whether a frame holds all the channels of one rate, or one.
    all_rates
        Whether it then holds those of the other rates too, as its `groups`.
    rows_as_channels
        Whether the rows of an array of one channel are then its channels, unless their labels
        differ.
    only_labelled
        Whether windows that no one label covers are left out.
    tail
        Whether what is left after the last whole window is a shorter frame, or is left out.
    any_length
        For callers that will not read a whole signal as one frame.
    whose
        Who wants that window, if it is not the user, as in "the model's".
    """

    window: Extent | None = None
    hop: Extent | None = None
    together: bool = False
    all_rates: bool = False
    rows_as_channels: bool = False
    only_labelled: bool = False
    tail: bool = False
    any_length: bool = False
    whose: str = ""

    def __post_init__(self) -> None:
        if self.window is None and self.hop is not None:
            raise ValueError("`hop=` is the step between windows, so it needs `window=`")
        if self.hop is not None:
            parse_extent("hop", self.hop)
        if self.window is not None and isinstance(size := parse_extent("window", self.window), int):
            _check_window(size)

    def in_samples(self, rate: float | None) -> tuple[int, int]:
        """The window and the hop at a rate; zeros if there is no window."""
        if self.window is None:
            return 0, 0
        window = _check_window(to_samples("window", self.window, rate))
        return window, window if self.hop is None else to_samples("hop", self.hop, rate)

    def cut(self, recordings: list[Recording], note: Note) -> list[Frames]:
        """All the frames of one file. A ValueError says why it has none."""
        grouped = [list(self._groups(recording, note)) for recording in recordings]
        is_in_samples = isinstance(self.window, int) and not self.whose
        causes = {}
        signals = []
        trailing = set()
        for groups in grouped:
            cuts = []
            for group in groups:
                try:
                    cuts.append(self._stretches(group))
                except ValueError as error:
                    causes[group] = str(error)
            if self.all_rates and len(cuts) > 1:
                cuts = [self._line_up(cuts, note)]
            elif is_in_samples and len({one.rate for one in groups}) > 1:
                note(
                    f"its channels differ in rate, so {self.window:,} samples are not the same "
                    "time in each; a window such as `window='30s'` is"
                )
            for frames in itertools.chain.from_iterable(cuts):
                left = max(0, frames.stretch.stop - frames.stretch.start - _covered(frames))
                signals += [frames] if frames.windows else []
                if left and self.tail:
                    signals.append(_tail(frames))
                else:
                    trailing.add(left)
        if not signals:
            raise ValueError(causes[max(causes, key=lambda group: group.length)])
        for group, cause in causes.items():
            note(f"left out {name_channels(group)}: {cause}")
        if any(trailing):
            size = f"{'up to ' if len(trailing) > 1 else ''}{max(trailing):,}"
            note(f"a trailing part of length {size}, less than a window, was left out")
        return self._labelled(signals, note)

    def _groups(self, recording: Recording, note: Note) -> Iterator[Recording]:
        """Channels of one rate and length."""
        if len(recording.channels) == 1:
            yield with_rows_as_channels(recording, note) if self.rows_as_channels else recording
        elif self.together:
            yield from recording.aligned()
        else:  # only neighbours, so that rows come in the file's order
            alike = [channel.likeness for channel in recording.channels]
            for _, positions in itertools.groupby(range(len(alike)), alike.__getitem__):
                yield recording.select(positions)

    def _stretches(self, recording: Recording) -> list[Frames]:
        """The windows of each stretch. A ValueError says why there are none."""
        rate = recording.rate
        window, hop = self.in_samples(rate)
        stretches = recording.stretches
        longest = max(stretch.stop - stretch.start for stretch in stretches)
        if not window and longest > MAX_FRAME_SAMPLES and not self.any_length:
            raise ValueError(f"{longest:,} samples are too many for a frame; pass `window=`")
        if longest < window and not self.tail:
            wanted = f"{self.whose} {window}" if self.whose else f"`window={self.window!r}`"
            between = " between its breaks" if len(stretches) > 1 else ""
            hint = "; is `axis=` right?" if recording.row_count > window else ""
            raise ValueError(f"it has {longest:,} samples{between}, fewer than {wanted}{hint}")
        timeline = None
        if recording.label_runs:
            timeline = Timeline(recording.label_runs, 1)
        elif recording.labelled_by_annotations:
            timeline = Timeline(recording.annotations, rate or 1)
        return [self._windows(recording, one, window, hop, timeline) for one in stretches]

    def _windows(
        self,
        recording: Recording,
        stretch: Stretch,
        window: int,
        hop: int,
        timeline: Timeline | None,
    ) -> Frames:
        samples = stretch.stop - stretch.start
        length = window or samples
        hop = min(hop or length, samples)
        width = 1 if self.together else len(recording.channels)
        labels = recording.labels
        snr = recording.snr
        by_samples = bool(recording.label_runs)
        if labels is not None or snr is not None or recording.annotations:
            recording = replace(recording, labels=None, snr=None, annotations=(), label_runs=())
        frames = Frames(
            recording,
            stretch,
            range(recording.frame_count * width),
            range(count_windows(samples, length, hop)),
            length,
            hop,
            self.together,
            None if labels is None or timeline else labels.repeat(width),
            None if snr is None else snr.repeat(width),
        )
        if timeline is None or not frames.windows:
            return frames
        origin = recording.start + stretch.start if by_samples else frames.origin
        found = timeline.label_windows(origin, len(frames.windows), length, hop)
        return replace(frames, window_labels=found)

    def _line_up(self, cuts: list[list[Frames]], note: Note) -> list[Frames]:
        """Each stretch of the first channels, with that of the others beside it."""
        if len(set(map(len, cuts))) > 1:
            raise ValueError("its channels have different breaks; pick some with `key=`")
        lined_up = []
        for groups in zip(*cuts, strict=True):
            count = min(len(frames.windows) for frames in groups)
            if self.window is not None and not all(_in_step(groups[0], one) for one in groups):
                rates = listing([f"{one.rate or math.nan:.10g}" for one in groups])
                raise ValueError(
                    f"its channels, at {rates} Hz, have no windows in common; give the window and "
                    "hop as times that are whole samples in each, as in `window='30s'`"
                )
            if any(len(frames.windows) > count for frames in groups):
                note(f"its channels differ in length, so only {count:,} windows have them all")
            first, *others = (frames.cut(slice(None), slice(count)) for frames in groups)
            lined_up.append(replace(first, others=tuple(others)))
        return lined_up

    def _labelled(self, signals: list[Frames], note: Note) -> list[Frames]:
        """Say which windows no label covers and, if asked, leave them out."""
        timed = [(one, one.window_labels) for one in signals if one.window_labels is not None]
        if not timed:
            return signals
        crossing = sum(len(one.rows) * labels.crossing for one, labels in timed)
        outside = sum(len(one.rows) * labels.outside for one, labels in timed)
        if crossing or outside:
            fate = "were left out" if self.only_labelled else "have an empty label"
            note(
                f"of {sum(map(len, signals)):,} windows, {crossing:,} cross a boundary of the "
                f"labels and {outside:,} lie outside them; those {fate}"
            )
        if self.only_labelled:
            return [
                one.keep(np.asarray(one.label) != "") if one.window_labels else one
                for one in signals
            ]
        return signals


def _check_window(samples: int) -> int:
    if samples > MAX_FRAME_SAMPLES:
        raise ValueError(f"window must be at most {MAX_FRAME_SAMPLES:,} samples; got {samples:,}")
    return samples


def name_channels(recording: Recording) -> str:
    """For a message, as in "Resp, EMG (1 Hz)"."""
    names = listing([name or recording.name or "0" for name in recording.channel_names])
    return f"{names} ({recording.rate:.10g} Hz)" if recording.rate else names


def with_rows_as_channels(recording: Recording, note: Note) -> Recording:
    """An array with its axis before time for channels, unless those rows have their own labels."""
    if recording.frame_shape and recording.frame_shape[-1] > _MOST_CHANNELS:
        raise ValueError(
            f"its {recording.frame_shape[-1]:,} rows are more than the {_MOST_CHANNELS:,} that can "
            "be taken for channels; is `axis=` right?"
        )
    try:
        turned = recording.frames_as_channels()
    except ValueError:
        return recording
    if len(turned.channels) > 1:
        note(f"its {len(turned.channels):,} rows, on the axis before time, were taken for channels")
    return turned


def _in_step(first: Frames, second: Frames) -> bool:
    """Whether the windows of two groups of channels begin and end at the same times."""
    ratio = (second.rate or 1) / (first.rate or 1)
    has_steps = min(len(first.windows), len(second.windows)) > 1
    return math.isclose(first.length * ratio, second.length) and (
        math.isclose(first.hop * ratio, second.hop) or not has_steps
    )


def _covered(frames: Frames) -> int:
    """How many samples of their stretch the windows, and the steps between them, account for."""
    count = len(frames.windows)
    return count and (count - 1) * frames.hop + max(frames.length, frames.hop)


def _tail(frames: Frames) -> Frames:
    """The window after the last whole one, cut short by the end of the stretch."""
    count = len(frames.windows)
    length = frames.stretch.stop - frames.stretch.start - count * frames.hop
    return replace(frames, windows=range(count, count + 1), length=length, window_labels=None)
