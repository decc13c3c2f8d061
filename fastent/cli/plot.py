"""`fastent plot`."""

from pathlib import Path
from typing import Annotated

import typer

from fastent.cli.console import tell
from fastent.cli.options import (
    Features,
    InputOptions,
    Jobs,
    RunOptions,
    extent_option,
    source_options,
    with_option_groups,
)
from fastent.cli.scan import Frequency


@with_option_groups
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
    start: Annotated[
        str | None, extent_option("Samples to pass over, or a time such as 90s.")
    ] = None,
    samples: Annotated[
        str | None, extent_option("Samples to show, or a time; by default all.")
    ] = None,
    frequency: Frequency = None,
    jobs: Jobs = -1,
) -> None:
    """Draw a recording's waveform, spectrum, time-frequency planes and features along time.

    For I/Q, the envelope and the instantaneous frequency are drawn too.
    """
    from fastent.plots.files import plot_file

    output = output or Path(f"{path.stem}-plot.png")
    options = source_options(inputs, RunOptions(jobs))
    options["frequency"] = frequency
    plot_file(path, output, features, signal=signal, start=start, samples=samples, **options)
    tell(f"wrote {output}")
