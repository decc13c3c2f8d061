"""`fastent scan`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from fastent.cli.console import tell
from fastent.cli.options import (
    RunOptions,
    hertz_option,
    or_standard_output,
    source_options,
    with_option_groups,
)

Frequency = Annotated[
    float | None, hertz_option("The receiver's centre, in place of the header's or the name's.")
]
_PICTURES = (".png", ".pdf", ".svg")
_OTHERS = (".csv", ".parquet", ".npz", ".sigmf-meta")


@dataclass(frozen=True)
class CaptureOptions:
    """How to read a capture."""

    rate: Annotated[
        float | None, hertz_option("The sampling rate, in place of the header's or the name's.")
    ] = None
    format: Annotated[
        str | None,
        typer.Option(metavar="TYPE", help="Where the name does not tell: cu8, cs8, cs16, cf32..."),
    ] = None
    iq_axis: Annotated[
        int | None,
        typer.Option(metavar="K", help="The axis that holds I and Q; 1 for a stereo WAV."),
    ] = None
    key: Annotated[
        list[str] | None,
        typer.Option("--key", metavar="NAME", help="Channels or variables, by name or position."),
    ] = None
    axis: Annotated[int | None, typer.Option(metavar="K", help="The time axis.")] = None


@with_option_groups
def scan(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="CAPTURE", readable=False, help="Captures, folders of them, or - for a pipe."
        ),
    ],
    inputs: CaptureOptions,
    running: RunOptions,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table (.csv, .parquet, .npz), annotations (.sigmf-meta) or a picture (.png, "
            ".pdf, .svg). Without it, CSV goes to standard output.",
        ),
    ] = None,
    frequency: Frequency = None,
    model: Annotated[
        Path | None,
        typer.Option(
            "--model", metavar="MODEL", help="One from `train --cut`, in place of the ready model."
        ),
    ] = None,
) -> None:
    """Find every signal in a capture, and give its time, band, SNR, modulation and symbol rate.

    No training is needed. From a pipe, as in `rtl_sdr -s 2.4e6 - | fastent scan - --format cu8
    --rate 2.4e6`, each row is written when its signal has ended.
    """
    suffix = ".csv" if output is None else output.suffix.lower()
    if suffix not in _PICTURES + _OTHERS:
        raise ValueError(f"{output}: the name must end in one of {', '.join(_OTHERS + _PICTURES)}")
    target = or_standard_output(output)
    options: dict[str, Any] = source_options(inputs, running, target)  # type: ignore[arg-type]
    options["frequency"] = frequency
    if model is not None:
        from fastent.io.atomic import check_output
        from fastent.learn.model_files.archive import load_model

        if output is not None:
            check_output(output, [model])
        options["model"] = load_model(model)
    if output is not None and suffix in _PICTURES:
        from fastent.plots.scans import plot_scan_file

        count = plot_scan_file(paths, output, **options)
    else:
        from fastent.scanning.scans import scan_files

        count = scan_files(paths, target, **options)
    if output is not None:
        tell(f"wrote {count:,} signal{'' if count == 1 else 's'} to {output}")
    elif not count:
        tell("note: no signal was found")
