"""`fastent select`."""

import shlex
from enum import StrEnum
from typing import Annotated

import typer

from fastent.cli import console, training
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


class Method(StrEnum):
    SFS = "sfs"
    SFFS = "sffs"
    RELIEFF = "relieff"


@with_option_groups
def select(
    paths: Paths,
    inputs: InputOptions,
    examples: training.ExampleOptions,
    running: RunOptions,
    features: Features = "entropy16",
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="Forward, floating forward, or ReliefF.")
    ] = Method.SFS,
    count: Annotated[
        int | None,
        typer.Option(
            "--count", "-n", metavar="N", min=1, help="How many; by default, as many as help."
        ),
    ] = None,
    neighbors: Annotated[int, typer.Option(metavar="K", min=1, help="Nearest neighbours.")] = 10,
    classifier: Annotated[
        str | None,
        typer.Option("--classifier", "-c", metavar="NAME", help="Scores subsets in place of KNN."),
    ] = None,
    output: TableOutput = None,
    seed: training.Seed = 0,
) -> None:
    """Choose the features that best tell the classes of labelled data apart.

    Each chosen feature is listed with its ReliefF weight, or with the accuracy of that many
    features on recordings that were held out of the search.
    """
    from fastent.io.tables import write_table
    from fastent.learn.training.fitting import select_on_files

    options = source_options(inputs, running) | examples.for_library()
    options |= {"count": count, "neighbors": neighbors, "classifier": classifier, "seed": seed}
    chosen = select_on_files(paths, output, features, method, **options)
    write_table([chosen.table], or_standard_output(output))
    if method != Method.RELIEFF:
        training.tell_held_out(chosen.held_out, "the search")
    console.tell(f"to train on them: --features {shlex.quote(','.join(chosen.features))}")
