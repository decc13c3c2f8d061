"""The step that computes features."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fastent.core.plan import Plan
from fastent.core.specs import Spec
from fastent.core.workers import Workers
from fastent.pipeline.frames import Frames
from fastent.pipeline.steps import Part, Step, attempt_each

Specs = tuple[Spec, ...]
Kind = tuple[int, bool, float | None, int | None]
# Rows of values, and counts of the non-finite by cause.
Computed = tuple[np.ndarray, Counter[str]]


@functools.lru_cache(maxsize=2**12)
def cached_plan(
    specs: Specs, length: int, is_complex: bool, rate: float | None, channels: int | None = None
) -> Plan:
    return Plan(specs, length=length, is_complex=is_complex, rate=rate, channels=channels)


def kind_of(frames: Frames) -> Kind:
    """All that a plan depends on, in the order that `cached_plan` takes it."""
    return frames.length, frames.is_complex, frames.rate, frames.channel_count


@dataclass(frozen=True)
class FeatureStep(Step):
    """Gives `values`, with a column for each of `names`: NaN where frames have no such column.

    A frame of several channels gives one row if `wide`, and otherwise one for each channel, for
    each pair and for all of them, as far as the features take those.
    """

    title = "Extracting"
    specs: Specs
    names: tuple[str, ...] = ()
    wide: bool = False

    def plan(self, frames: Frames) -> Plan:
        return cached_plan(self.specs, *kind_of(frames))

    def columns(self, frames: Frames) -> Sequence[str]:
        """The names of what `values` gives for one group of channels."""
        if self.wide:
            return self.plan(frames).wide_names(frames.channel_names)
        return self.plan(frames).names

    def values(self, plan: Plan, samples: np.ndarray, n_jobs: int | None) -> Computed:
        values, undefined = plan.run(samples, n_jobs=n_jobs)
        if plan.channels is not None and not self.wide:
            values = plan.by_group(values).reshape(-1, len(plan.names))
        return values, undefined

    def row_names(self, frames: Frames) -> list[str]:
        """What each of the rows of one frame is of, where it has several."""
        if frames.together and not self.wide:
            return self.plan(frames).group_names(frames.channel_names)
        return [""]

    def seconds(self, frames: Frames) -> float:
        return sum(self.plan(group).seconds_per_frame for group in frames.groups)

    def size(self, frames: Frames) -> int:
        return len(self.names) * len(self.row_names(frames))

    def part(self, blocks: list[Frames], n_jobs: int | None) -> Part:
        """Frames of one kind, from any file, run together."""
        read, failures = attempt_each(lambda block: [one.read() for one in block.groups], blocks)
        counts = [0] * len(blocks)
        batches = defaultdict(list)
        for index, arrays in read.items():
            block = blocks[index]
            counts[index] = len(block) * len(self.row_names(block))
            for group, samples in zip(block.groups, arrays, strict=True):
                channels = group.channel_names if self.wide else ()
                batches[kind_of(group), samples.dtype, *channels].append((index, group, samples))
        owners = np.arange(len(blocks)).repeat(counts)
        table = np.full((len(owners), len(self.names)), np.nan)
        positions = {name: position for position, name in enumerate(self.names)}

        with Workers(n_jobs) as workers:
            # Many batches share the threads between them; a few each use all.
            spread = len(batches) >= 2 * workers.count

            def fill(batch: Iterable[tuple[int, Frames, np.ndarray]]) -> Counter[str]:
                indices, groups, arrays = zip(*batch, strict=True)
                samples = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
                values, causes = self.values(self.plan(groups[0]), samples, 1 if spread else n_jobs)
                rows = np.flatnonzero(np.isin(owners, indices))
                columns = [positions[name] for name in self.columns(groups[0])]
                table[rows[:, None], columns] = values
                return causes

            each = list(batches.values())
            found = workers.map(fill, each) if spread else map(fill, each)
            return Part({"values": table}, counts, failures, dict(sum(found, Counter())))
