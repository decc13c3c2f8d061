"""`fastent train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fastent.cli import console, training
from fastent.cli.options import (
    Features,
    InputOptions,
    Paths,
    RunOptions,
    source_options,
    with_option_groups,
)
from fastent.io.report import counted, listing

if TYPE_CHECKING:
    from fastent.learn.training.fitting import Training


@with_option_groups
def train(
    paths: Paths,
    inputs: InputOptions,
    examples: training.ExampleOptions,
    running: RunOptions,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
    ],
    features: Features = "modulation",
    classifier: training.Classifier = "stacking",
    validate: training.Validate = True,
    seed: training.Seed = 0,
) -> None:
    """Train a recogniser on labelled frames or recordings, and save it.

    Labels come from subfolder names, from the files, or from --labels. A window's channels are
    one example. A recording, with any copies of it, stays on one side of every split.
    """
    from fastent.core.parsing import parse_features
    from fastent.learn.training.fitting import train_on_files

    options = source_options(inputs, running) | examples.for_library() | {"seed": seed}
    trained = train_on_files(paths, output, features, classifier, validate=validate, **options)
    model = trained.model
    channels = f" in {listing(model.channels_)}" if model.layout_.is_wide else ""
    console.tell(
        f"wrote {output}: {len(model.classes_)} classes ({listing(list(model.classes_), 12)}) from "
        f"{len(model.training_table_):,} frames of {model.window_:,} samples{channels}"
    )
    learned = [spec for spec in model.features_ if spec not in map(str, parse_features(features))]
    settled = f"; learned {listing(learned)}" if learned else ""
    console.tell(f"features: {features} ({len(model.feature_names_):,} columns){settled}")
    _tell_classes(trained)
    if lone := trained.lone_classes:
        unit = "recording" if examples.group in ("file", "frame") else "group"
        console.tell(
            f"warning: only one {unit} of {listing(lone)}: the model may have learned that "
            f"{unit} and not its class, and cannot be tested on it"
        )
    if validate and (trained.held_out or not lone):
        training.tell_held_out(trained.held_out)


def _tell_classes(trained: "Training") -> None:
    model = trained.model
    recalls = trained.held_out.scores[0].recalls() if trained.held_out else {}
    for code, name in enumerate(model.classes_):
        frames = counted((model.training_codes_ == code).sum(), "frame")
        recall = f", recall {recalls[name]:.1%}" if name in recalls else ""
        console.tell(
            f"  {name}: {frames}, {counted(trained.recordings[code], 'recording')}{recall}"
        )
