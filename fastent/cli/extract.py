"""`fastent extract`."""

from typing import Annotated

import typer

from fastent.cli import console
from fastent.cli.options import (
    Features,
    InputOptions,
    Paths,
    RunOptions,
    TableOutput,
    or_standard_output,
    source_options,
    with_option_groups,
)
from fastent.io.report import counted


@with_option_groups
def extract(
    paths: Paths,
    inputs: InputOptions,
    running: RunOptions,
    features: Features = "radar7",
    output: TableOutput = None,
    wide: Annotated[
        bool,
        typer.Option(
            "--wide", help="One row a window, with a column for each channel and feature."
        ),
    ] = False,
) -> None:
    """Write a table of features, with a row for each frame of each channel.

    An input of - is raw samples or text on standard input, whose rows come as their windows
    complete.

    An interrupted run with -o goes on from its finished chunks when the same command is run
    again. A file that cannot be read is named, the others are finished, and the exit status is 1.
    """
    from fastent.pipeline.extraction import extract_files

    table = or_standard_output(output)
    options = source_options(inputs, running, table)
    count = extract_files(paths, features, table, wide=wide, **options)
    if output is not None:
        console.tell(f"wrote {counted(count, 'row')} to {output}")
