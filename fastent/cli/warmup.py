"""`fastent warmup`."""

import time
from typing import Annotated

import typer

from fastent.cli.console import tell
from fastent.cli.options import Jobs


def warmup(
    features: Annotated[
        str | None,
        typer.Argument(
            help="Sets and features, as in eeg,recurrence. By default all, and the scanner."
        ),
    ] = None,
    jobs: Jobs = -1,
) -> None:
    """Compile the kernels now, so that no later run waits for that.

    They are kept on disk, for this kind of processor. Run it when building a container image.
    Without it, kernels compile on first use, and a large set of features starts a second process
    to share that work, unless --jobs is 1.
    """
    import fastent

    start = time.perf_counter()
    fastent.warmup(features, n_jobs=jobs)
    if features is None:
        scene = fastent.simulate.scene(6, 0.3, seed=0)
        for samples in (scene.samples, scene.samples.astype("complex64")):
            fastent.scan(samples, rate=scene.rate, n_jobs=jobs)
    tell(f"The kernels are ready, after {time.perf_counter() - start:.0f} s.")
