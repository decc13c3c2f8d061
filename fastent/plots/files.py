"""The picture of one signal of a file."""

import re
from pathlib import Path
from typing import Any

from fastent.core.durations import Extent, to_samples
from fastent.pipeline.frames import Frames
from fastent.pipeline.framing import Framing
from fastent.pipeline.source import Source, open_source
from fastent.plots import check_picture_path, save_figure
from fastent.plots.recording import MAX_SAMPLES, plot_recording


def plot_file(
    path: Path,
    output: Path,
    features: str,
    *,
    signal: int = 0,
    start: Extent | None = None,
    samples: Extent | None = None,
    window: Extent | None = None,
    hop: Extent | None = None,
    frequency: float | None = None,
    **options: Any,
) -> None:
    """Draw `samples` from `start` of a channel, frame or segment. `options` go to `open_source`."""
    check_picture_path(output)
    with open_source(path, Framing(any_length=True), output=output, **options) as source:
        source.report.raise_failures()
        frame = _find_signal(source, signal, path)
    is_zero = not start or re.fullmatch(r"[0.]+ *[^\W\d]*", str(start))
    start = 0 if is_zero else to_samples("start", start or 0, frame.rate)
    samples = None if samples is None else to_samples("stretch", samples, frame.rate)
    if start >= frame.length:
        raise ValueError(f"`start=` must be below the signal's {frame.length:,} samples")
    count = min(samples or MAX_SAMPLES, frame.length - start)
    if count > MAX_SAMPLES:
        raise ValueError(f"`samples=` may be {MAX_SAMPLES:,} at most; got {samples:,}")
    if samples is None and start + count < frame.length:
        source.report.tell(
            f"note: showing {MAX_SAMPLES:,} of {frame.length:,} samples; `start=` moves on"
        )
    title = [frame.source]
    if len(source) > 1:
        title.append(f"channel {frame.channel[0]}")
        source.report.tell(
            f"note: showing signal {signal} of 0 to {len(source) - 1:,}; `signal=` or `key=` "
            "picks another"
        )
    if frame.label is not None:
        title.append(frame.label[0])

    first = frame.stretch.start + start
    row = frame.rows.start
    figure = plot_recording(
        frame.recording.read(slice(row, row + 1), slice(first, first + count))[0],
        features,
        window=window,
        hop=hop,
        rate=frame.rate,
        frequency=frame.stretch.frequency if frequency is None else frequency,
        start=int(frame.start[0]) + start,
        title="  ·  ".join(filter(None, title)),
        n_jobs=source.n_jobs,
    )
    save_figure(figure, output)


def _find_signal(source: Source, number: int, path: Path) -> Frames:
    for frames in source.signals:
        if number < len(frames):
            return frames.cut(slice(number, number + 1))
        number -= len(frames)
    raise ValueError(f"`signal=` must be below {len(source):,}, the number of signals in {path}")
