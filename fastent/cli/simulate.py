"""`fastent simulate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from fastent.cli import console, training
from fastent.cli.options import with_option_groups

_SAMPLES_AT_ONCE = 2**24


class Task(StrEnum):
    RADAR = "radar"
    DIGITAL = "digital"
    RADIO = "radio"


@with_option_groups
def simulate(
    task: Annotated[
        Task,
        typer.Argument(
            case_sensitive=False,
            help="Seven radar and jamming classes, nine digital ones, or thirteen as a real "
            "receiver gives them.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The .npz file to write.")
    ],
    frames_per_class: Annotated[
        int,
        typer.Option(
            "--frames-per-class", "-n", metavar="N", min=1, help="Frames of each class at each SNR."
        ),
    ] = 100,
    snr: Annotated[
        str | None,
        typer.Option(
            metavar="DB",
            help="As in -10 or -10,0 or -10..15 or 0..18..2. By default 0; for radio 15, in the "
            "signal's own band.",
        ),
    ] = None,
    length: Annotated[int, typer.Option(metavar="N", min=2, help="Samples in a frame.")] = 2000,
    classes: Annotated[str | None, typer.Option(metavar="LIST", help="Only these classes.")] = None,
    carrier: Annotated[
        str | None,
        typer.Option(
            metavar="F", help="One carrier, or LOW..HIGH: hertz for radar, else cycles a sample."
        ),
    ] = None,
    iq: Annotated[
        bool, typer.Option("--iq", help="Complex frames, as radio's always are.")
    ] = False,
    random_timing: Annotated[
        bool, typer.Option("--random-timing", help="Digital: start anywhere in a symbol.")
    ] = False,
    pulse: Annotated[
        str | None, typer.Option(metavar="SHAPE", help="Digital: rectangular or raised_cosine.")
    ] = None,
    impairments: Annotated[
        float | None,
        typer.Option(metavar="X", help="Radio: from 0, noise alone, to 1. By default 0.3."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Without it, every run differs.")
    ] = None,
) -> None:
    """Write labelled synthetic frames, as arrays X, y and snr, and the sampling rate if any."""
    import numpy as np

    from fastent import simulate as tasks
    from fastent.io.atomic import check_output
    from fastent.io.frame_sets import write_frames

    if output.suffix.lower() != ".npz":
        raise ValueError(f"{output}: the name must end in .npz")
    check_output(output)
    options: dict[str, Any] = {"length": length}
    if task is not Task.RADIO:
        options["iq"] = iq
    if impairments is not None:
        if task is not Task.RADIO:
            raise ValueError("--impairments is for the radio task")
        options["impairments"] = impairments
    if carrier is not None:
        options["carrier"] = carrier.split("..")  # the simulation reads and checks the numbers
    if random_timing or pulse:
        if task is not Task.DIGITAL:
            raise ValueError("--random-timing and --pulse are for the digital task")
        options |= {"random_timing": random_timing, "pulse": pulse or "rectangular"}
    make = getattr(tasks, task)
    if snr is None:
        snr = "15" if task is Task.RADIO else "0"
    snrs = training.parse_snrs(snr)
    trial = make(1, snrs[0], classes=classes and classes.replace(",", " ").split(), **options)
    count = len(snrs) * len(trial.labels) * frames_per_class
    generator = np.random.default_rng(seed)
    step = max(1, _SAMPLES_AT_ONCE // length)
    parts = (
        make(min(step, frames_per_class - done), level, classes=[name], seed=generator, **options)
        for level in snrs
        for name in trial.labels
        for done in range(0, frames_per_class, step)
    )
    with console.progress(count, "Simulating") as advance:
        write_frames(output, parts, count, trial, advance)
    console.tell(f"wrote {count:,} frames of {len(trial.labels)} classes to {output}")
