"""`fastent plot`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fastent.cli.console import tell
from fastent.cli.options import Features, InputOptions, Jobs, with_input_options


@with_input_options
def plot(
    path: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="A recording.")],
    inputs: InputOptions,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PICTURE",
            help="A .png, .pdf or .svg; by default FILE-plot.png.",
        ),
    ] = None,
    features: Features = "radar7",
    signal: Annotated[
        int, typer.Option(metavar="K", min=0, help="Which channel, frame or segment, from 0.")
    ] = 0,
    start: Annotated[int, typer.Option(metavar="N", min=0, help="Samples to pass over.")] = 0,
    samples: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Samples to show; by default all.")
    ] = None,
    jobs: Jobs = -1,
) -> None:
    """Draw a recording's waveform, spectrum, time-frequency planes and features along time."""
    from fastent.io.atomic import check_output
    from fastent.plots import check_picture_path, save_figure
    from fastent.plots.recording import MAX_SAMPLES, plot_recording

    output = output or Path(f"{path.stem}-plot.png")
    check_picture_path(output)
    surveyed = replace(inputs, window=None, hop=None).survey([path], any_length=True)
    if surveyed.report.failed:
        raise typer.Exit(1)
    check_output(output, surveyed.paths)

    total, row = sum(map(len, surveyed.signals)), signal
    for frames in surveyed.signals:
        if row < len(frames):
            break
        row -= len(frames)
    else:
        raise ValueError(f"--signal must be below {total:,}, the number of signals in {path}")
    recording = frames.recording
    if start >= recording.length:
        raise ValueError(f"--start must be below the signal's {recording.length:,} samples")
    shown = slice(start, start + (samples or MAX_SAMPLES))
    if samples is not None and min(samples, recording.length - start) > MAX_SAMPLES:
        raise ValueError(f"--samples may be {MAX_SAMPLES:,} at most; got {samples:,}")
    if samples is None and shown.stop < recording.length:
        tell(f"note: showing {MAX_SAMPLES:,} of {recording.length:,} samples; --start moves on")
    if total > 1:
        tell(
            f"note: showing signal {signal} of 0 to {total - 1:,}; --signal or --key picks another"
        )

    title = [frames.source, f"channel {frames.channel[row]}" if total > 1 else ""]
    title += [] if frames.label is None else [frames.label[row]]
    figure = plot_recording(
        recording.read(slice(row, row + 1), shown)[0],
        features,
        window=inputs.window,
        hop=inputs.hop,
        rate=recording.rate,
        start=recording.start + start,
        title="  ·  ".join(filter(None, title)),
        n_jobs=jobs,
    )
    save_figure(figure, output)
    tell(f"wrote {output}")
