"""One signal at a glance: waveform, spectrum, time-frequency planes and features along time."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from fastent.core.durations import Extent, window_samples
from fastent.core.extraction import extract
from fastent.core.framing import as_samples
from fastent.core.table import FeatureTable
from fastent.features.time_frequency import planes, transforms
from fastent.plots import new_figure
from fastent.plots.modulation import draw_envelope, draw_frequency
from fastent.plots.scales import Scale

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MIN_SAMPLES, MAX_SAMPLES = 32, 2**22
MAX_PANELS = 32
# The finer planes cost length squared, so they show the strongest stretch of this many samples.
_DETAIL = 1024
_COLUMNS, _ROWS = 1200, 256
_COLOURS = ("#1f5fa8", "#e07b1a")
_VIEW_COLOURS = {"": "0.2", "magnitude": _COLOURS[0], "frequency": _COLOURS[1]}
# With the decibels that each shows. Below its first 20, the SPWVD is mostly interference.
_FINE_PLANES: list[tuple[str, Callable[..., planes.Plane], int]] = [
    ("S-transform", transforms.stockwell, 40),
    ("SPWVD", transforms.spwvd, 20),
    ("Scalogram", transforms.scalogram, 40),
]


def plot_recording(
    x: ArrayLike,
    features: str | Iterable[str] = "radar7",
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    rate: float | None = None,
    frequency: float | None = None,
    start: int = 0,
    title: str = "",
    n_jobs: int | None = -1,
) -> "Figure":
    """A Matplotlib figure of one real or complex signal, which began at sample `start`.

    The features are those of `fastent.extract` with `window` and `hop`, which by default suit the
    signal's length. Missing samples are gaps, and count as the mean in the planes. Complex samples
    also show their envelope and instantaneous frequency, about the receiver's `frequency` if given.
    """
    x = as_samples(x)
    if x.ndim != 1 or not MIN_SAMPLES <= len(x) <= MAX_SAMPLES:
        raise ValueError(
            f"a picture shows one signal of {MIN_SAMPLES} to {MAX_SAMPLES:,} samples; "
            f"got shape {x.shape}"
        )
    x = x.astype(np.result_type(x, float))
    known = np.isfinite(x)
    if not known.any() or (x[known] == x[known][0]).all():
        raise ValueError("the signal is constant or missing, so there is nothing to draw")
    whole = np.where(known, x, x[known].mean())
    whole /= np.abs(whole).max()
    window, hop = window_samples(window, hop, rate)
    window = window or min(len(x), int(np.clip(2 ** (len(x).bit_length() - 6), 64, 2048)))
    hop = hop or max(1, window // 4, min(window, len(x) // _COLUMNS))
    table = extract(x, features, window=window, hop=hop, rate=rate, n_jobs=n_jobs)
    panels = _feature_panels(table)

    is_complex = x.dtype.kind == "c"
    has_detail = len(x) > _DETAIL
    upper = [1.5, 2.4, 2.2]
    if is_complex:
        upper = [1.5, 1.0, 1.3, 2.4, 1.3, 2.2] if has_detail else [1.5, 1.0, 1.3, 2.4, 2.2]
    heights = [*upper, *[0.62] * len(panels)]
    figure = new_figure(12, sum(heights) + 1.6)
    figure.suptitle(title, parse_math=False)
    grid = figure.add_gridspec(len(heights), 2, height_ratios=heights, width_ratios=[6, 1])
    scale = Scale.of(start, len(x), rate, frequency)
    band = None if is_complex else (0, 0.5)
    lines = iter(range(1, len(upper)))

    waveform = figure.add_subplot(grid[0, 0], xlim=tuple(scale.time([0, len(x)])))
    _draw_waveform(waveform, np.where(known, x, np.nan), scale)
    if is_complex:
        for draw, name, samples in _modulation_panels(x, whole):
            axes = figure.add_subplot(grid[next(lines), 0], sharex=waveform)
            draw(axes, samples, scale, name)
            axes.tick_params(labelbottom=False)
    line = next(lines)
    overview = figure.add_subplot(grid[line, 0], sharex=waveform, xlabel=scale.time_label)
    segment = int(np.clip(2 ** (len(x).bit_length() // 2 + 1), 16, 1024))
    step = max(1, segment // (8 if len(x) < 2**18 else 2))
    plane = transforms.spectrogram(whole, segment=segment, step=step, band=band, n_jobs=n_jobs)
    _draw_plane(overview, plane, scale, "Spectrogram", 60)
    overview.set_ylabel(scale.frequency_label)
    _draw_spectrum(figure.add_subplot(grid[line, 1], sharey=overview), plane, scale)

    detail = _strongest(whole)
    near = scale._replace(start=start + detail.start)
    if has_detail:
        waveform.axvspan(*scale.time([detail.start, detail.stop]), color="gold", alpha=0.45, lw=0)
    if has_detail and is_complex:
        pair: Any = grid[next(lines), :].subgridspec(1, 2).subplots(sharex=True)
        for axes, (draw, name, samples) in zip(pair, _modulation_panels(x, whole), strict=True):
            draw(axes, samples[detail], near, f"{name} of the shaded part")
            axes.margins(x=0)
    row: Any = grid[next(lines), :].subgridspec(1, 3).subplots(sharex=True, sharey=True)
    row[0].set_ylabel(scale.frequency_label)
    for axes, (name, transform, depth) in zip(row, _FINE_PLANES, strict=True):
        name += " of the shaded part" if has_detail else ""
        plane = transform(whole[detail], n_jobs=n_jobs)
        _draw_plane(axes, plane, near, name, depth)
        axes.locator_params(axis="x", nbins=5)

    times = scale.time(np.arange(len(table)) * hop + window / 2)
    for index, (name, columns) in enumerate(panels.items()):
        axes = figure.add_subplot(grid[len(upper) + index, 0], sharex=waveform)
        _draw_feature(axes, times, name, {view: table[column] for view, column in columns.items()})
        axes.tick_params(labelbottom=index == len(panels) - 1)
        if index == 0:
            axes.set_title(f"Features of {window:,} samples, every {hop:,}", loc="left", size=10)
            top = axes
        if len(columns) > 1:
            top.legend(
                handles=axes.lines,
                loc="lower right",
                bbox_to_anchor=(1, 0.95),
                ncols=2,
                frameon=False,
            )
    axes.set_xlabel(scale.time_label)
    return figure


def _modulation_panels(
    x: np.ndarray, whole: np.ndarray
) -> list[tuple[Callable[..., None], str, np.ndarray]]:
    """What draws each, its title, and the samples that it is drawn from."""
    return [(draw_envelope, "Envelope", x), (draw_frequency, "Instantaneous frequency", whole)]


def _feature_panels(table: FeatureTable) -> dict[str, dict[str, str]]:
    """The columns of each panel by view: a feature's magnitude and frequency share one."""
    panels: dict[str, dict[str, str]] = {}
    for column in table.names:
        name, colon, parameters = column.partition(":")
        view = next((f"_{view}" for view in _VIEW_COLOURS if name.endswith(f"_{view}")), "")
        panels.setdefault(name.removesuffix(view) + colon + parameters, {})[view[1:]] = column
    if len(panels) > MAX_PANELS:
        raise ValueError(f"a picture has room for {MAX_PANELS} features; got {len(panels)}")
    return panels


def _strongest(x: np.ndarray) -> slice:
    if len(x) <= _DETAIL:
        return slice(0, len(x))
    energy = np.cumsum(np.abs(x) ** 2)
    first = int(np.argmax(energy[_DETAIL:] - energy[:-_DETAIL])) + 1
    return slice(first, first + _DETAIL)


def _edges(count: int, most: int) -> np.ndarray:
    return np.arange(0, count, -(-count // most))


def _draw_waveform(axes: "Axes", x: np.ndarray, scale: Scale) -> None:
    """A long signal is drawn as each column's least and greatest value, so no peak is lost."""
    parts = {"I": x.real, "Q": x.imag} if x.dtype.kind == "c" else {"": x}
    edges = _edges(len(x), _COLUMNS)
    for (label, part), colour in zip(parts.items(), _COLOURS, strict=False):
        style: Any = {
            "color": colour,
            "label": label,
            "linewidth": 0.7,
            "alpha": 1 - 0.3 * bool(label),
        }
        if len(x) <= 4 * _COLUMNS:
            axes.plot(scale.time(np.arange(len(x))), part, **style)
        else:
            limits = np.fmin.reduceat(part, edges), np.fmax.reduceat(part, edges)
            axes.fill_between(scale.time(edges), *limits, **style)
    if len(parts) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False).set_in_layout(False)
    axes.set_title("Waveform", loc="left", size=10)
    axes.tick_params(labelbottom=False)


def _decibels(power: np.ndarray) -> np.ndarray:
    """Relative to the peak."""
    return 10 * np.log10(np.maximum(power / power.max(), 1e-15))


def _pooled(values: np.ndarray, most: int) -> np.ndarray:
    """Means of neighbours along the last axis. Dropping cells to fit the pixels would alias."""
    edges = _edges(values.shape[-1], most)
    return np.add.reduceat(values, edges, axis=-1) / np.diff(edges, append=values.shape[-1])


def _draw_plane(axes: "Axes", plane: planes.Plane, scale: Scale, title: str, depth: int) -> None:
    power = np.abs(plane.values) ** 2 if plane.values.dtype.kind == "c" else plane.values
    axes.pcolormesh(
        scale.time(_pooled(plane.times, _COLUMNS)),
        scale.frequency(_pooled(plane.frequencies, _ROWS)),
        _decibels(_pooled(_pooled(power, _COLUMNS).T, _ROWS).T),
        vmin=-depth,
        vmax=0,
        cmap="magma",
        rasterized=True,
    )
    axes.set_title(f"{title}, top {depth} dB", loc="left", size=10)
    axes.set_facecolor("0.85")
    axes.ticklabel_format(useOffset=False)


def _draw_spectrum(axes: "Axes", spectrogram: planes.Plane, scale: Scale) -> None:
    levels = _decibels(spectrogram.values.mean(axis=1))
    axes.plot(levels, scale.frequency(spectrogram.frequencies), color=_COLOURS[0], linewidth=0.8)
    axes.margins(y=0)
    axes.set_title("Spectrum", loc="left", size=10)
    axes.set_xlabel("dB from the peak")
    axes.tick_params(labelleft=False)
    axes.grid(alpha=0.3)


def _draw_feature(axes: "Axes", times: np.ndarray, name: str, views: dict[str, np.ndarray]) -> None:
    marker = "." if len(times) < 50 else ""
    for view, values in views.items():
        colour = _VIEW_COLOURS[view]
        axes.plot(times, values, color=colour, linewidth=0.9, marker=marker, label=f"of the {view}")
    axes.text(1.01, 0.5, name, transform=axes.transAxes, va="center", size=9).set_in_layout(False)
    axes.tick_params(axis="y", labelsize=8)
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(axis="x", alpha=0.3)
