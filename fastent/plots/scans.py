"""A capture's spectrogram, with a labelled box around each signal that a scan found."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from fastent.io.recording import Recording
from fastent.io.tables import Columns, join_columns
from fastent.pipeline.frames import BLOCK_SAMPLES
from fastent.pipeline.source import Paths
from fastent.plots import check_picture_path, new_figure, save_figure
from fastent.plots.scales import Scale, with_prefix
from fastent.radio.spectrogram import MIN_BINS, Spectrogram, as_complex
from fastent.scanning.scans import open_scan

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COLUMNS, _ROWS = 1400, 512
_DEPTH_DB = 45
_MOST_LABELS = 40
_COLOUR = "#5ff0ff"


def plot_scan_file(
    paths: Paths, output: Path, *, frequency: float | None = None, model: Any = None, **options: Any
) -> int:
    """Scan one capture, draw it, and return the number of its signals."""
    check_picture_path(output)
    with open_scan(paths, frequency, model, output=output, **options) as (source, table, centres):
        source.report.raise_failures()
        recording = source.signals[0].recording
        names = {(frames.source, *frames.recording.channel_names) for frames in source.signals}
        if len(names) > 1 or recording.row_count > 1:
            raise ValueError(
                "a picture shows one signal of one file; pick it with `key=`, or pair I and Q "
                "with `iq_axis=`"
            )
        rows = join_columns(list(table))
        source.report.raise_failures()
        save_figure(plot_scan(recording, rows, centres.get(recording.source)), output)
    return len(rows["start"])


def plot_scan(recording: Recording, rows: Columns, frequency: float | None = None) -> "Figure":
    """Of a recording with one signal, and the table of its scan."""
    tunings = {stretch.frequency for stretch in recording.stretches}
    if frequency is None and len(tunings) == 1:
        (frequency,) = tunings
    scale = Scale.of(0, recording.length, recording.rate, frequency)
    levels = 10 * np.log10(np.maximum(_waterfall(recording), np.finfo(np.float32).tiny))
    floor = float(np.median(levels))
    figure = new_figure(13, 7)
    axes = figure.add_subplot()
    band = scale.frequency([-0.5 if recording.is_complex else 0, 0.5])
    span = scale.time([0, recording.length])
    image = axes.imshow(
        (levels - floor).T,
        origin="lower",
        aspect="auto",
        extent=(span[0], span[1], band[0], band[1]),
        vmin=-3,
        vmax=float(np.clip(levels.max() - floor, 15, _DEPTH_DB)),
        cmap="magma",
        interpolation="antialiased",
    )
    figure.colorbar(image, label="dB above the median", pad=0.01, aspect=40)
    count = len(rows["start"])
    title = f"{recording.source}  ·  {count:,} signal{'' if count == 1 else 's'}"
    title += f", the {_MOST_LABELS} strongest named" if count > _MOST_LABELS else ""
    axes.set_title(title, loc="left", parse_math=False)
    is_broken = len(recording.stretches) > 1
    axes.set_xlabel(scale.time_label + (", without any gaps" if is_broken else ""))
    axes.set_ylabel(scale.frequency_label)
    axes.ticklabel_format(useOffset=False)
    for stretch in recording.stretches if is_broken else ():
        where = float(scale.time(stretch.start))
        axes.axvline(where, color="white", linewidth=0.8, linestyle=":")
        if len(tunings) > 1 and stretch.frequency is not None:
            text = f" tuned to {with_prefix(stretch.frequency, 'Hz', 7)}"
            axes.text(
                where, 0.01, text, transform=axes.get_xaxis_transform(), color="white", size=8
            )
    axes.set(xlim=tuple(span), ylim=tuple(band))
    _draw_boxes(axes, rows, scale, recording.rate)
    return figure


def _waterfall(recording: Recording) -> np.ndarray:
    """(columns, bins): mean powers over all the samples, which are read in blocks."""
    per_sample = 1 if recording.is_complex else 2
    length = recording.length // per_sample
    bins = int(np.clip(2 ** round(math.log2(length) / 2), MIN_BINS, _ROWS))
    hop = max(1, min(bins, length // _COLUMNS))
    frames = (length - bins) // hop + 1
    columns = min(_COLUMNS, frames)
    sums = np.zeros((columns, bins))
    counts = np.zeros(columns)
    at_once = BLOCK_SAMPLES // bins
    for first in range(0, frames, at_once):
        numbers = np.arange(first, min(first + at_once, frames))
        span = slice(first * hop * per_sample, (numbers[-1] * hop + bins) * per_sample)
        samples = as_complex(recording.read(slice(0, 1), span)[0])
        power = Spectrogram.of(samples, (numbers - first) * hop, bins).power
        owners, starts, sizes = np.unique(numbers * columns // frames, True, return_counts=True)
        sums[owners] += np.add.reduceat(power, starts, axis=0)
        counts[owners] += sizes
    return sums / counts[:, None]


def _draw_boxes(axes: "Axes", rows: Columns, scale: Scale, rate: float | None) -> None:
    """The strongest are named first, each where its name covers no other."""
    from matplotlib.patches import Rectangle

    figure: Any = axes.figure
    figure.draw_without_rendering()  # which fixes the layout, and so where names would fall
    figure.set_layout_engine("none")
    taken: list[Any] = []
    strongest = np.argsort(-rows["snr"] - 10 * np.log10(rows["bandwidth"]))
    for rank, index in enumerate(strongest):
        row = {name: column[index] for name, column in rows.items()}
        left, right = scale.time([row["start"], row["start"] + row["samples"]])
        # A box is drawn a little wide, so that it does not hide a narrow signal.
        half = row["bandwidth"] / (rate or 1) / 2 + 0.005
        low, high = scale.frequency(row["offset"] / (rate or 1) + np.array([-half, half]))
        box = Rectangle((left, low), right - left, high - low, fill=False, ec=_COLOUR, lw=0.9)
        axes.add_patch(box)
        if rank < _MOST_LABELS:
            _name(axes, _caption(row, rate), box, taken)


def _caption(row: dict[str, Any], rate: float | None) -> str:
    name = row["label"] + ("" if row["probability"] >= 0.5 or row["label"] == "unknown" else "?")
    facts = [name, f"{row['snr']:.0f} dB"]
    if rate and math.isfinite(row["symbol_rate"]):
        facts.append(with_prefix(row["symbol_rate"], "Bd", 3))
    return "  ".join(facts)


def _name(axes: "Axes", caption: str, box: Any, taken: list[Any]) -> None:
    """Put the caption at the first corner of its box where there is room, if there is one."""
    for y, vertical, rise in ((1, "bottom", 3), (0, "top", -3), (1, "top", -3), (0.5, "center", 0)):
        for x, horizontal in ((0, "left"), (1, "right")):
            left, bottom = box.get_xy()
            place = np.clip(bottom + y * box.get_height(), *axes.get_ylim())
            text = axes.annotate(
                caption,
                (left + x * box.get_width(), float(place)),
                xytext=(0, rise),
                textcoords="offset points",
                ha=horizontal,
                va=vertical,
                size=8.5,
                color=_COLOUR,
                parse_math=False,
                bbox={"facecolor": "black", "alpha": 0.7, "pad": 1.2, "linewidth": 0},
            )
            extent = text.get_window_extent().padded(2)
            is_inside = axes.bbox.padded(3).count_contains(extent.corners()) == 4
            if is_inside and not extent.count_overlaps(taken):
                taken.append(extent)
                return
            text.remove()
