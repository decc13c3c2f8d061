"""The pipeline's steps that a recogniser needs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fastent.io.tables import Columns
from fastent.learn.estimators import fingerprints
from fastent.learn.estimators.layout import Layout
from fastent.pipeline.frames import Frames
from fastent.pipeline.steps import BlockStep, Part, Step, attempt_each
from fastent.radio.bursts import find_activity
from fastent.scanning.trained import CutExamples


@dataclass(frozen=True)
class Detect(BlockStep):
    """Gives a row's windows `kept`, if any channel holds something, and the row's `is_noise`."""

    title = "Finding bursts"

    def split(self, frames: Frames, most: int) -> Iterable[Frames]:
        return (frames.cut(slice(row, row + 1)) for row in range(len(frames.rows)))

    def rows(self, frames: Frames, n_jobs: int | None) -> Columns:
        channels = [frames]
        if frames.together:
            each = (frames.recording.select([k]) for k in range(len(frames.channel_names)))
            channels = [replace(frames, recording=one, together=False) for one in each]
        found = [find_activity(block.read() for block in one.split()) for one in channels]
        is_noise = all(one.is_noise for one in found)
        # A channel with nothing in it keeps all its windows, which says nothing about the others.
        kept = np.any([one.keep for one in found if is_noise or not one.is_noise], axis=0)
        return {"kept": kept, "is_noise": np.full(len(kept), is_noise)}


@dataclass(frozen=True)
class Samples(BlockStep):
    """Gives the frames themselves, in a column for each bank of channels."""

    title = "Sampling"
    has_checkpoints = False

    def rows(self, frames: Frames, n_jobs: int | None) -> Columns:
        return {f"bank{number}": bank.read() for number, bank in enumerate(frames.groups)}


@dataclass(frozen=True)
class ModelFeatures(Step):
    """Gives `values`, as `ModulationRecognizer.extract` does, and the frames' `prints` if asked."""

    title = "Extracting"
    layout: Layout
    with_prints: bool = False

    def seconds(self, frames: Frames) -> float:
        return sum(plan.seconds_per_frame for plan in self.layout.plans)

    def size(self, frames: Frames) -> int:
        return sum(plan.width for plan in self.layout.plans)

    def read(self, block: Frames, n_jobs: int | None) -> list[NDArray]:
        """The frames of each bank."""
        return [bank.read() for bank in block.groups]

    def part(self, blocks: list[Frames], n_jobs: int | None) -> Part:
        """The frames of all the blocks run together."""
        read, failures = attempt_each(lambda block: self.read(block, n_jobs), blocks)
        counts = [len(read[index][0]) if index in read else 0 for index in range(len(blocks))]
        values = np.empty((0, self.size(blocks[0])))
        prints = np.empty((0, fingerprints.WIDTH), np.uint64)
        if any(counts):
            banks = zip(*read.values(), strict=True)
            frames = [np.concatenate(own) if own[1:] else own[0] for own in banks]
            values = self.layout.table(frames, n_jobs)
            prints = fingerprints.fingerprints(frames[0]) if self.with_prints else prints
        columns = {"values": values, "prints": prints} if self.with_prints else {"values": values}
        return Part(columns, counts, failures, {})


@dataclass(frozen=True)
class CutFeatures(ModelFeatures):
    """The same for the signals that a scan cuts out of whole recordings."""

    title = CutExamples.title

    def split(self, frames: Frames, most: int) -> Iterable[Frames]:
        return frames.split(1)

    def read(self, block: Frames, n_jobs: int | None) -> list[NDArray]:
        return [CutExamples(self.layout.banks[0].length).rows(block, n_jobs)["samples"]]
