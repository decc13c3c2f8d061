"""A saved recogniser's answers on files, and its scores on labelled ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fastent.core.durations import Extent, to_samples
from fastent.io.atomic import check_output
from fastent.io.report import counted, listing
from fastent.io.tables import Columns, check_table_path
from fastent.learn.estimators.fingerprints import share_samples
from fastent.learn.estimators.layout import has_features
from fastent.learn.estimators.recognizer import ModulationRecognizer
from fastent.learn.model_files.archive import load_model
from fastent.learn.training.channels import ExampleFraming, banks_of
from fastent.learn.training.choosing import Detection, Place, choose_snrs, place_of, probe
from fastent.learn.training.evaluation import Evaluation
from fastent.learn.training.examples import Examples, read_examples
from fastent.learn.training.explanation import Explanation
from fastent.learn.training.grouping import find_recordings
from fastent.learn.training.steps import CutFeatures, ModelFeatures
from fastent.pipeline.frames import Frames, column_of
from fastent.pipeline.run import run
from fastent.pipeline.source import Paths, Source, open_source
from fastent.pipeline.steps import Rows

# Rows of an array that are less than this many windows long are frames, not recordings.
_RECORDING_WINDOWS = 10
_PROBE_WINDOWS, _NOISE_WINDOWS = 16, 14


def predict_on_files(
    model_file: Path,
    paths: Paths,
    output: Path | IO[bytes],
    *,
    per_file: bool = False,
    always_label: bool = False,
    keep_quiet: bool | None = None,
    **options: Any,
) -> None:
    """Write the verdict on each frame, or on each file. `options` are those of `_model_source`."""
    path = output if isinstance(output, Path) else None
    check_table_path(path)
    model = _load(model_file, path, options)
    if model.intake_.cut:
        raise ValueError(
            f"{model_file} was trained on signals as a scan cuts them out, so `fastent scan "
            "--model` applies it"
        )
    refuses = model.intake_.refuses and not always_label
    with _model_source(model, paths, output=path, **options) as source:
        is_noise = _gate(
            model, source, keep_quiet, seeks_noise=refuses and not model.layout_.is_wide
        )
        noise = _noise_alone(model, source, is_noise) if refuses else set()
        if source.signals:
            rows = _classify(model, source, noise, refuses=refuses, checks=not always_label)
            source.write(
                (_file_verdicts if per_file else _frame_verdicts)(model, source, rows), output
            )
    source.report.raise_failures()


def evaluate_on_files(
    model_file: Path,
    paths: Paths,
    output: Path | None,
    *,
    keep_quiet: bool | None = None,
    snr_db: Sequence[float] = (),
    **options: Any,
) -> tuple[Evaluation, Explanation | None]:
    """The model's scores and, for a report that is to go to `output`, what explains them."""
    model = _load(model_file, output, options)
    cut = model.intake_.cut
    with _model_source(model, paths, output=output, only_labelled=True, **options) as source:
        if not cut:
            _gate(model, source, keep_quiet)
        choose_snrs(source, snr_db)
        step = (CutFeatures if cut else ModelFeatures)(model.layout_, with_prints=True)
        examples = read_examples(source, step)
    tell = source.report.tell
    result = _score(model, examples)
    seen = _from_training(model, examples)
    if seen.all():
        tell(
            f"warning: the model was trained on {len(seen):,} of these frames, so it scores "
            "too well"
        )
    elif seen.any():
        tell(
            f"left out {seen.sum():,} of {len(seen):,} frames, whose recordings the model was "
            f"trained on; with them its accuracy would seem {result.accuracy:.1%}"
        )
        examples = examples.take(~seen)
        result = _score(model, examples)
    if strangers := result.classes[len(model.classes_) :]:
        tell(f"warning: the model does not know {', '.join(strangers):.200}; they count as wrong")
    if model.intake_.refuses and (count := (~model.table_is_familiar(examples.table)).sum()):
        tell(
            f"note: {count:,} of these frames are unlike the training ones; they are scored here, "
            "but get no label in a prediction"
        )
    return result, Explanation.of(model, examples.table, result) if output else None


def _score(model: ModulationRecognizer, examples: Examples) -> Evaluation:
    origins = examples.origins
    recordings = find_recordings(origins, examples.labels)
    files = origins.files[np.unique(recordings, return_index=True)[1]]
    # Only a recording that is a whole file has a name to be listed by.
    is_whole = np.bincount(files)[files] == 1
    names = {k: origins.sources[files[k]] for k in np.flatnonzero(is_whole).tolist()}
    probabilities = model.table_probabilities(examples.table)
    result = Evaluation.of(
        model.classes_, examples.labels, probabilities, examples.snr_db, recordings
    )
    return replace(result, recording_names=names)


def _from_training(model: ModulationRecognizer, examples: Examples) -> NDArray[np.bool_]:
    """Whether each frame's signal has samples in common with a training frame."""
    if model.training_prints_ is None:
        known = {row.tobytes() for row in model.training_table_}
        seen = np.array([row.tobytes() in known for row in examples.table])
    else:
        seen = share_samples(examples.prints, model.training_prints_)
    pieces = examples.origins.pieces
    return np.isin(pieces, pieces[seen])


def _load(model_file: Path, output: Path | None, options: dict[str, Any]) -> ModulationRecognizer:
    model = load_model(model_file).set_params(n_jobs=options.get("n_jobs", -1), iq_axis=None)
    if output is not None:
        check_output(output, [model_file])
    return model


@contextmanager
def _model_source(
    model: ModulationRecognizer,
    paths: Paths,
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    only_labelled: bool = False,
    **options: Any,
) -> Iterator[Source]:
    """The inputs in the model's windows and channels. Those that do not suit it are reported.

    `options` are those of `open_source`.
    """
    length = model.window_
    if window is not None and to_samples("window", window, model.rate_) != length:
        raise ValueError(f"the model takes windows of {length:,} samples; got `window={window!r}`")
    if model.intake_.cut:
        whole = ExampleFraming(any_length=True)
        with open_source(paths, whole, single_precision=True, **options) as source:
            yield source
        return

    def check(signal: Frames) -> None:
        model.check_banks([bank for bank in banks_of(signal) for _ in bank.channels])
        whole = signal.recording.length
        is_frames = signal.recording.frame_count > 1 or signal.recording.is_array
        if window is None and is_frames and length < whole < _RECORDING_WINDOWS * length:
            raise ValueError(
                f"its frames have {whole:,} samples and the model's have {length:,}; "
                f"`window={length}` cuts them"
            )

    is_wide = model.layout_.is_wide
    framing = ExampleFraming(
        *_window_and_hop(model, hop),
        together=is_wide,
        all_rates=is_wide,
        only_labelled=only_labelled,
        whose="the model's",
        channels=tuple(model.channels_),
    )
    with open_source(paths, framing, **options) as source:
        source.refuse(check)
        source.drop_failed()
        unknown = list(dict.fromkeys(one.source for one in source.signals if one.rate is None))
        if unknown and model.rate_ is not None:
            source.report.tell(
                f"note: {listing(unknown, 2)}: no sampling rate is stated, so it was taken for "
                f"the model's {model.rate_:.10g} Hz; see `rate=`"
            )
        yield source


def _window_and_hop(
    model: ModulationRecognizer, hop: Extent | None
) -> tuple[Extent | None, Extent | None]:
    """In samples or, for channels of several lengths, as times."""
    rate = model.rate_
    step = None if hop is None else to_samples("hop", hop, rate) if rate else hop
    if len(model.layout_.banks) == 1:
        return model.window_, step
    if rate is None:  # it was trained on whole signals
        return None, step
    return f"{model.window_ / rate:.15g}s", step and f"{int(step) / rate:.15g}s"  # type: ignore[arg-type]


def _gate(
    model: ModulationRecognizer, source: Source, keep_quiet: bool | None, seeks_noise: bool = False
) -> dict[Place, bool]:
    """Gate as asked, or as in training. Gives whether each signal is noise alone, if it looked."""
    gate = model.intake_.gate if keep_quiet is None else not keep_quiet
    source.signals = [signal for signal in source.signals if len(signal)]
    if gate is False and not seeks_noise:
        return {}
    detection = Detection.of(source)
    if gate is None:
        for quiet in detection.quiet(source):
            if _seems_familiar(model, source, quiet):
                del detection.kept[place_of(quiet)]
    if gate is not False:
        detection.gate(source)
    return detection.is_noise


def _noise_alone(
    model: ModulationRecognizer, source: Source, is_noise: dict[Place, bool]
) -> set[Place]:
    """The signals that hold only noise, where the training ones held more."""

    def holds_only_noise(signal: Frames) -> bool:
        is_empty = is_noise[place_of(signal)]
        if not model.intake_.finds_signal:
            return is_empty and not _seems_familiar(model, source, signal)
        if is_empty or signal.kept is not None:
            return is_empty
        # It has no bursts, and what the detector found may be a receiver's spurs.
        table = probe(source, [signal], model.layout_, _PROBE_WINDOWS)
        return bool(model.familiarity_.is_nearer_noise(table).sum() >= _NOISE_WINDOWS)

    signals = [one for one in source.signals if place_of(one) in is_noise and holds_only_noise(one)]
    if signals:
        source.report.tell(
            f"{listing(list(dict.fromkeys(one.source for one in signals)), 3)}: no label, as "
            "nothing but noise was found; `always_label=True` gives the nearest class"
        )
    return set(map(place_of, signals))


def _seems_familiar(model: ModulationRecognizer, source: Source, signal: Frames) -> bool:
    table = probe(source, [signal], model.layout_, _PROBE_WINDOWS)
    return not len(table) or bool(model.table_is_familiar(table).mean() >= 0.5)


def _classify(
    model: ModulationRecognizer, source: Source, noise: set[Place], *, refuses: bool, checks: bool
) -> Iterator[Rows]:
    """Gives `probabilities`, which are NaN for no label, and whether each frame is `usable`."""
    unusable = 0
    strange: Counter[str] = Counter()
    for rows in run(source, ModelFeatures(model.layout_)):
        table = rows.columns["values"]
        usable = has_features(table)
        unusable += int((~usable).sum())
        is_noise = np.repeat([place_of(block) in noise for block in rows.blocks], rows.counts)
        is_strange = usable & ~is_noise & checks
        if checks:
            is_strange &= ~model.table_is_familiar(table)
        strange.update(column_of(rows.blocks, "source")[is_strange])
        probabilities = model.table_probabilities(table)
        if refuses:
            probabilities[is_strange | is_noise] = np.nan
        yield rows._replace(columns={"probabilities": probabilities, "usable": usable})
    if unusable:
        source.report.tell(
            f"{counted(unusable, 'frame')} got no label, being constant or incomplete"
        )
    if strange:
        files = listing([name for name, _ in strange.most_common()], 3)
        cause = "unlike the training frames, as noise or a class that was not trained on would be"
        frames = counted(strange.total(), "frame")
        source.report.tell(
            f"{files}: {frames} got no label, being {cause}; "
            "`always_label=True` gives the nearest class"
            if refuses
            else f"warning: {files}: {frames} got a label, though {cause}. A model that is "
            "trained again gives those no label"
        )


def _frame_verdicts(
    model: ModulationRecognizer, source: Source, classified: Iterator[Rows]
) -> Iterator[Columns]:
    """A row for each frame. It has a `channel` if some file holds several signals."""
    names = {(one.source, one.recording.name, *one.channel_names) for one in source.signals}
    several = len({one.source for one in source.signals}) < len(names)
    several |= any(len(one.rows) > 1 for one in source.signals)
    places = ["source", "channel", "start"] if several else ["source", "start"]
    for blocks, _, columns in classified:
        verdict = _verdict(model, columns["probabilities"])
        yield {name: column_of(blocks, name) for name in places} | verdict


def _file_verdicts(
    model: ModulationRecognizer, source: Source, classified: Iterator[Rows]
) -> Iterator[Columns]:
    """A row for each file that was read to its end, from its frames' mean probabilities.

    A file gets no label if most of its frames were refused one.
    """
    totals: dict[str, NDArray] = {}
    usable: Counter[str] = Counter()
    for rows in classified:
        for block, columns in rows.by_block():
            total = np.nansum(columns["probabilities"], axis=0)
            totals[block.source] = totals.get(block.source, 0) + total
            usable[block.source] += int(columns["usable"].sum())
    sources = [name for name in totals if name not in source.report.failed]
    sums = np.reshape([totals[name] for name in sources], (-1, len(model.classes_)))
    frames = np.array([usable[name] for name in sources], int)
    labelled = sums.sum(axis=1)
    has_label = 2 * labelled.round() >= frames.clip(1)
    verdict = _verdict(model, sums / np.where(has_label, labelled, np.nan)[:, None])
    yield {"source": np.array(sources, object), **verdict, "frames": frames}


def _verdict(model: ModulationRecognizer, probabilities: NDArray) -> Columns:
    labels = model.classes_.astype(str)[probabilities.argmax(axis=1)]
    probability = probabilities.max(axis=1)
    return {"label": np.where(np.isnan(probability), "", labels), "probability": probability}
