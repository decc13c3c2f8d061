"""Labelled files as a recogniser's training set."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastent.core.durations import Extent, parse_extent
from fastent.core.parsing import parse_features
from fastent.io.report import listing
from fastent.learn.estimators.classifiers import as_classifier
from fastent.learn.estimators.epochs import same_rate
from fastent.learn.estimators.familiarity import NOISE_FRAMES
from fastent.learn.estimators.fingerprints import fingerprints, unrelated_rows
from fastent.learn.estimators.folds import sample_rows
from fastent.learn.estimators.groups import (
    Indices,
    count_groups,
    cut_lone_groups,
    equal_weights,
    even_rows,
)
from fastent.learn.estimators.intake import Intake
from fastent.learn.estimators.layout import Bank, Layout
from fastent.learn.estimators.recognizer import ModulationRecognizer
from fastent.learn.estimators.scaling import Scaling
from fastent.learn.training.channels import ExampleFraming, agree_on_channels, banks_of
from fastent.learn.training.choosing import Detection, choose_snrs, only_frames, probe
from fastent.learn.training.examples import (
    NOTHING_DONE,
    Examples,
    check_labelled,
    origins_of,
    read_examples,
    read_table,
)
from fastent.learn.training.group_names import BY_FILE, check_group
from fastent.learn.training.grouping import Grouping, group_frames
from fastent.learn.training.steps import CutFeatures, ModelFeatures, Samples
from fastent.pipeline.frames import Frames
from fastent.pipeline.run import run
from fastent.pipeline.source import Paths, Source, open_source
from fastent.scanning.trained import FRAME_LENGTH

# Feature parameters are learned from about this many samples of the training frames.
_LEARNING_SAMPLES = 2**22
_PROBE_FRAMES = 32
# Two sets of learned parameters are alike if they move the features by less, in deviations.
_ALIKE = 0.05
# With fewer groups of a class, a classifier's own folds would each see too few to learn it.
_ENOUGH_GROUPS = 5


@dataclass(frozen=True)
class TrainingSet:
    """Examples with their groups. Its methods take the numbers of some of its rows."""

    examples: Examples
    grouping: Grouping
    lesson: "_Lesson | None" = None

    @property
    def all_rows(self) -> Indices:
        return np.arange(len(self.examples.labels))

    def weights(self, rows: Indices) -> NDArray | None:
        return equal_weights(self.grouping.recordings[rows])

    def inner_groups(self, rows: Indices) -> Indices | None:
        """For the folds within a classifier, whose scores are not reported."""
        labels = self.examples.labels[rows]
        groups = self.grouping.groups[rows]
        if count_groups(labels, groups).min() < _ENOUGH_GROUPS:
            origins = self.examples.origins.take(rows)
            groups = np.where(
                origins.is_window, self.grouping.recordings[rows], -1 - origins.pieces
            )
        groups = np.unique(groups, return_inverse=True)[1]
        if groups.max() + 1 == len(rows) and self.weights(rows) is None:
            return None
        return cut_lone_groups(labels, groups)

    def fit(
        self, model: ModulationRecognizer, table: NDArray, rows: Indices
    ) -> ModulationRecognizer:
        return model.fit_table(
            table[rows],
            self.examples.labels[rows],
            self.inner_groups(rows),
            self.weights(rows),
            self.examples.prints[rows],
        )

    def table_learned_on(self, rows: Indices) -> NDArray:
        """The features of all the examples, with their parameters learned from these alone."""
        if self.lesson is None:
            return self.examples.table
        return self.lesson.table_learned_on(self.examples, rows)


@dataclass(frozen=True)
class _Lesson:
    """Some of a source's frames, by their `numbers`, from which features learn parameters."""

    source: Source
    untaught: Layout
    numbers: Indices
    frames: list[NDArray]
    layout: Layout

    @classmethod
    def of(cls, source: Source, untaught: Layout) -> "_Lesson":
        origins = origins_of(source.signals)
        even = even_rows(np.where(origins.is_window, origins.files, origins.pieces))
        span = sum(bank.length * len(bank.channels) for bank in untaught.banks)
        numbers = even[sample_rows(len(even), 1 + _LEARNING_SAMPLES // span)]
        parts = [rows.columns.values() for rows in run(only_frames(source, numbers), Samples())]
        source.report.raise_failures(NOTHING_DONE)
        frames = [np.concatenate(own) for own in zip(*parts, strict=True)]
        # Repeated samples would make a chance peak look like a line that frames share.
        unrelated = unrelated_rows(fingerprints(frames[0]))
        frames = [own[unrelated] for own in frames]
        return cls(source, untaught, numbers[unrelated], frames, untaught.taught(frames))

    def table_learned_on(self, examples: Examples, rows: Indices) -> NDArray:
        """The frames are read again only if other parameters would change their features."""
        allowed = np.isin(self.numbers, examples.numbers[rows])
        if allowed.all():
            return examples.table
        layout = self.untaught.taught([own[allowed] for own in self.frames])
        if layout == self.layout:
            return examples.table
        probes = [own[sample_rows(len(own), _PROBE_FRAMES)] for own in self.frames]
        scaling = Scaling.of(examples.table)
        scores = [
            scaling.apply(one.table(probes, self.source.n_jobs)) for one in (layout, self.layout)
        ]
        if abs(scores[0] - scores[1]).mean() < _ALIKE:
            return examples.table
        again = replace(self.source, checkpoints=None)
        return read_table(again, ModelFeatures(layout, with_prints=True))[0][examples.numbers]


@contextmanager
def training_set(
    model: ModulationRecognizer,
    paths: Paths,
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    keep_quiet: bool | None = None,
    snr_db: Sequence[float] = (),
    per_channel: bool = False,
    wide: bool = False,
    cut: bool = False,
    group: str = BY_FILE,
    **options: Any,
) -> Iterator[TrainingSet]:
    """Check all that is quick to check, settle the model's features, then extract them.

    `options` are those of `open_source`. Checkpoints last until the block has ended.
    """
    specs = parse_features(model.features)
    as_classifier(model.classifier)
    group = check_group(group)
    if wide and (per_channel or cut):
        raise ValueError("`wide=True` joins channels, which `per_channel=True` and `cut=True` part")
    together = not (per_channel or cut)
    framing = ExampleFraming(
        None if cut else window,
        None if cut else hop,
        together=together,
        all_rates=together,
        rows_as_channels=wide,
        only_labelled=True,
        any_length=cut,
    )
    cut_bank = _cut_bank(window, hop, options.get("labels")) if cut else None
    with open_source(paths, framing, single_precision=cut, **options) as source:
        choose_snrs(source, snr_db)
        check_labelled(source)
        model.set_params(n_jobs=options.get("n_jobs", -1))
        lesson = None
        if cut_bank:
            model.use_layout(Layout.of([cut_bank], specs, source.report.tell))
            model.intake_ = Intake(gate=False, cut=True)
        else:
            lesson = _settle(model, source, keep_quiet)
        step = (CutFeatures if cut else ModelFeatures)(model.layout_, with_prints=True)
        examples = read_examples(source, step)
        grouping = group_frames(
            examples.origins, examples.labels, examples.prints, group, source.report.tell
        )
        yield TrainingSet(examples, grouping, lesson)


def _cut_bank(window: Extent | None, hop: Extent | None, labels: object) -> Bank:
    length = FRAME_LENGTH if window is None else parse_extent("window", window)
    if hop is not None or labels is not None or not isinstance(length, int):
        raise ValueError(
            "`cut=True` finds the signals itself and gives each its own rate, so it takes neither "
            "`hop=` nor `labels=`, and `window=` only in samples"
        )
    return Bank(("0",), length, is_complex=True)


def _settle(model: ModulationRecognizer, source: Source, keep_quiet: bool | None) -> _Lesson | None:
    """Give `source` only the frames to train on, and `model` their layout."""
    source.signals = agree_on_channels(source.signals, source.report)
    banks = _shared_banks(source.signals)
    specs = parse_features(model.features)
    layout = Layout.of(banks, specs, lambda note: source.report.tell(f"note: {note}"))
    source.signals = [_only_banks(signal, banks, layout) for signal in source.signals]
    gate = banks[0].is_complex if keep_quiet is None else not keep_quiet
    finds_signal, quiet = _gate(source) if gate else (False, [])
    lesson = _Lesson.of(source, layout) if layout.can_learn else None
    model.set_params(rate=layout.banks[0].rate).use_layout(lesson.layout if lesson else layout)
    model.intake_ = Intake(gate, finds_signal=finds_signal)
    if quiet:  # a receiver's own noise is not white
        model.noise_ = model.noise_.with_rows(probe(source, quiet, model.layout_, NOISE_FRAMES))
    return lesson


def _gate(source: Source) -> tuple[bool, list[Frames]]:
    """Whether every recording showed a signal, and the windows that were left out."""
    detection = Detection.of(source)
    quiet = detection.quiet(source)
    detection.gate(source)
    check_labelled(source)
    is_noise = detection.is_noise
    empty = list(dict.fromkeys(place[0].source for place, found in is_noise.items() if found))
    if empty and not all(is_noise.values()):
        source.report.tell(
            f"note: {listing(empty, 3)}: no signal stands out of the noise; it is trained on whole"
        )
    return bool(is_noise) and not empty, quiet


def _shared_banks(signals: list[Frames]) -> list[Bank]:
    """The frames' length, kind and rate, which must be the same in all files."""
    first = max(signals, key=lambda signal: signal.rate is not None)
    banks = banks_of(first)
    for signal in signals:
        own = banks_of(signal)
        if list(map(_kind, own)) != list(map(_kind, banks)) or not all(
            same_rate(one.rate, other.rate) for one, other in zip(own, banks, strict=True)
        ):
            hint = ""
            if not same_rate(signal.rate, first.rate):
                hint = "; for radio captures, `cut=True` takes any rates"
            elif signal.length != first.length:
                hint = "; `window=` cuts frames of one length"
            raise ValueError(
                f"a model takes one kind of frame, but {first.source} has {_describe(banks)} "
                f"and {signal.source} has {_describe(own)}{hint}"
            )
    return banks


def _only_banks(signal: Frames, banks: list[Bank], layout: Layout) -> Frames:
    """Without the channels that no feature suits."""
    if len(banks) == len(layout.banks):
        return signal
    pairs = zip(signal.groups, banks, strict=True)
    first, *rest = (own for own, bank in pairs if bank.channels[0] in layout.channels)
    return replace(first, others=tuple(rest))


def _kind(bank: Bank) -> str:
    channels = f" in {len(bank.channels):,} channels" if len(bank.channels) > 1 else ""
    kind = "complex" if bank.is_complex else "real"
    return f"{kind} frames of {bank.length:,} samples{channels}"


def _describe(banks: list[Bank]) -> str:
    return ", ".join(_kind(one) + (f" at {one.rate:.10g} Hz" if one.rate else "") for one in banks)
