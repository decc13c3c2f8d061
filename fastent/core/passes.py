"""One pass of a plan over its frames: chunks on threads, and each feature of each chunk."""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fastent.core.declaration import Gives
from fastent.core.framing import take_rows
from fastent.core.signals import VIEWS, Signal
from fastent.core.specs import Spec, lack_samples, least_sd
from fastent.core.undefined import CONSTANT, MISSING
from fastent.core.workers import INLINE, Workers, check_jobs, reveal_interrupt, spans, workers_for
from fastent.kernels.support.levels import NOISE, all_finite

#: Is told how many frames are finished.
Advance = Callable[[int], object]

# A chunk is small enough to stay in cache and to notice Ctrl-C. But Python's share of the work
# holds the GIL, so a chunk of many or of cheap features grows until that share is small.
_CHUNK_SAMPLES = 2**19
_MANY_STEPS = 8
_CHUNK_SECONDS = 0.1
_LEAST_CHUNK_SECONDS = 0.003
_MOST_CHUNK_SAMPLES = 3 * 2**20
# A user's feature may be far slower than it says.
_FOREIGN_CHUNK_SAMPLES = 2**16
# Starting threads costs more than they save on a shorter job.
_INLINE_SECONDS = 0.001
_SINGLE_PRECISION_NOISE = 1e-6


@functools.cache
def keep_freed_memory() -> None:
    """glibc gives each chunk's intermediates back to the system, with the GIL held, and the next
    chunk has to fault them in again. It stops once it has seen a larger block freed."""
    np.empty(31 * 2**20, np.uint8)


class _Step(NamedTuple):
    spec: Spec
    view: str | None
    #: The length and kind of the frames as it sees them, and the number of signals.
    facts: tuple[int, bool, int]
    columns: slice


class Pass:
    """Features that take the same signals, checked against their frames.

    groups
        The inputs that go together, by position. Each group gets all the columns.
    seconds
        The rough cost of one frame of all groups.
    """

    def __init__(
        self,
        specs: Sequence[Spec],
        groups: Sequence[tuple[int, ...]],
        lengths: Sequence[int],
        is_complex: bool,
    ) -> None:
        self.groups = groups
        self.width = 0
        self.seconds = 0.0
        self.dtype: type = np.float64
        self._length = max(lengths)
        self._steps: list[_Step] = []
        # It spares frames with gaps being measured twice.
        self._all_skip = not is_complex and all(spec.skips for spec in specs)
        for spec in specs:
            for view in VIEWS if is_complex and spec.rule("real_only") else [None]:
                self._add(spec, view, lengths, is_complex and view is None)

    def _add(self, spec: Spec, view: str | None, lengths: Sequence[int], is_complex: bool) -> None:
        lost = 1 if view == "frequency" else 0  # a difference is one sample shorter
        channels = len(self.groups[0])
        for length in lengths:
            spec.check_frames(length - lost, is_complex, channels, lost)
        seconds = spec.rule("cost", self._length - lost, is_complex, channels) * len(self.groups)
        self.seconds += 2 * seconds if is_complex else seconds
        facts = lengths[0] - lost, is_complex, channels
        if spec.feature.gives is Gives.GRID:
            self.dtype = spec.rule("layout", *facts).dtype
        start = self.width
        self.width += math.prod(spec.shape(*facts))
        self._steps.append(_Step(spec, view, facts, slice(start, self.width)))

    @functools.cached_property
    def names(self) -> list[str]:
        names = []
        for spec, view, facts, _ in self._steps:
            name, suffix = (spec.alias, "") if spec.alias else (spec.feature.name, spec.suffix)
            stem = f"{name}_{view}" if view else name
            labels = spec.rule("columns", *facts)
            stems = [stem] if labels is None else [f"{stem}_{label}" for label in labels]
            names += [stem + suffix for stem in stems]
        return names

    def run(
        self,
        inputs: Sequence[np.ndarray],
        n_jobs: int | Workers | None,
        advance: Advance | None = None,
    ) -> tuple[np.ndarray, dict[str, int]]:
        """Values (frames, groups × columns) of inputs of one batch; the non-finite by cause."""
        count = inputs[0].size // inputs[0].shape[-1]
        if count and count * self.seconds < _INLINE_SECONDS and advance is None:
            check_jobs(n_jobs)
            try:
                return self._of_chunk(inputs, 0, count, INLINE)
            except SystemError as error:
                reveal_interrupt(error)
                raise

        keep_freed_memory()
        with workers_for(n_jobs) as workers:
            size = self._chunk_size(count, workers.count)
            if size == count and advance is None:  # spares a copy of what may be a large grid
                return self._of_chunk(inputs, 0, count, workers)
            values = np.empty((count, len(self.groups) * self.width), self.dtype)

            def fill(start: int) -> dict[str, int]:
                stop = min(start + size, count)
                values[start:stop], undefined = self._of_chunk(inputs, start, stop, workers)
                if advance is not None:
                    advance(stop - start)
                return undefined

            total: Counter[str] = Counter()
            for undefined in workers.map(fill, range(0, count, size)):
                total.update(undefined)
        return values, total

    def quick_value(self, frame: np.ndarray, n_jobs: int | None) -> float:
        """Of a lone scalar feature of one frame; NaN if `run` has to say why, or to use threads."""
        if self.seconds >= _INLINE_SECONDS:
            return math.nan
        if n_jobs != -1:
            check_jobs(n_jobs)
        try:
            return self._steps[0].spec.evaluate((Signal(take_rows(frame, 0, 1)),)).item()
        except SystemError as error:
            reveal_interrupt(error)
            raise

    def _chunk_size(self, count: int, threads: int) -> int:
        """Frames in a chunk, such that every thread gets the same number of chunks."""
        by_time = _CHUNK_SECONDS * len(self.groups) // self.seconds
        samples = self._length * len(self.groups[0])
        usual = _CHUNK_SAMPLES if len(self._steps) < _MANY_STEPS else 2 * _CHUNK_SAMPLES
        by_size = max(usual // samples, _LEAST_CHUNK_SECONDS // self.seconds)
        is_ours = all((step.spec.base or step.spec).feature.is_ours for step in self._steps)
        by_size = min(
            by_size, (_MOST_CHUNK_SAMPLES if is_ours else _FOREIGN_CHUNK_SAMPLES) // samples
        )
        rounds = max(1, math.ceil(count / max(1, min(by_size, by_time)) / threads))
        return max(1, math.ceil(count / (rounds * threads)))

    def _of_chunk(
        self, inputs: Sequence[np.ndarray], start: int, stop: int, workers: Workers
    ) -> tuple[np.ndarray, dict[str, int]]:
        signals = [
            Signal(take_rows(frames, start, stop), workers, start, skips=self._all_skip)
            for frames in inputs
        ]
        flatness = _SINGLE_PRECISION_NOISE if inputs[0].itemsize == 8 else NOISE
        if len(self.groups) == 1:
            return self._of_group(signals, flatness)

        def of_groups(span: tuple[int, int]) -> list[tuple[np.ndarray, dict[str, int]]]:
            groups = self.groups[slice(*span)]
            return [self._of_group([signals[k] for k in group], flatness) for group in groups]

        parts = workers.map(of_groups, spans(len(self.groups), 4 * workers.count))
        values, causes = zip(*(result for part in parts for result in part), strict=True)
        return np.hstack(values), sum(map(Counter, filter(None, causes)), Counter())

    def _of_group(
        self, signals: list[Signal], flatness: float
    ) -> tuple[np.ndarray, dict[str, int]]:
        count = len(signals[0].samples)
        parts = []
        for spec, view, _, _ in self._steps:
            signals[0].workers.stop_if_cancelled()
            seen = _seen(signals, view, flatness) if view else signals
            parts.append(spec.evaluate(seen).reshape(count, -1))
        if len(parts) == 1:
            values: np.ndarray = np.ascontiguousarray(parts[0], self.dtype)
        else:
            values = np.empty((count, self.width))
            np.concatenate(parts, axis=1, out=values)
        if all_finite(values if self.dtype is np.float64 else values.view(np.float64)):
            return values, {}
        return values, self._causes(values, signals, flatness)

    def _causes(self, values: np.ndarray, signals: list[Signal], flatness: float) -> Counter[str]:
        causes: Counter[str] = Counter()
        for spec, view, _, columns in self._steps:
            if cause := spec.rule("undefined"):
                counts = (~np.isfinite(values[:, columns])).sum(axis=1)
                sd = least_sd(_seen(signals, view, flatness) if view else signals)
                sd[lack_samples(signals)] = np.nan
                causes[MISSING] += int(counts[np.isnan(sd)].sum())
                causes[CONSTANT] += int(counts[sd == 0].sum())
                causes[f"{spec.feature.name} finding {cause}"] += int(counts[sd > 0].sum())
        return +causes


def _seen(signals: list[Signal], view: str, flatness: float) -> list[Signal]:
    return [signal.view(view, flatness) for signal in signals]
