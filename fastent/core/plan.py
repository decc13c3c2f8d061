"""The one driver of features: from frames to rows of values."""

import functools
import itertools
import math
import threading
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from fastent.core.checks import positive
from fastent.core.companion import companion_if_cold
from fastent.core.declaration import Takes
from fastent.core.parsing import Features, parse_features
from fastent.core.passes import Advance, Pass
from fastent.core.specs import Spec
from fastent.core.workers import Workers, count_threads

MAX_TABLE_VALUES = 2**32
MAX_PAIRED_CHANNELS = 1024
# With fewer modules of features, compiling ends before another process could help.
_MODULES_WORTH_SHARING = 3


class Plan:
    """Features checked against the length and kind of the frames that they will get.

    With `channels`, frames are (..., channels, length), and each gives one wide row. A feature of
    one signal then has columns for each channel, and a pair feature for each pair: in both
    orders, unless all pair features are symmetric, and with `self_pairs` also for each channel
    with itself. With `second_length`, the frames come as two arrays, for pair features alone.

    specs
        The features, at the frames' rate.
    passes
        One for each kind of input that the features take.
    seconds_per_frame
        A rough cost on one core.
    """

    def __init__(
        self,
        features: Features,
        *,
        length: int,
        is_complex: bool,
        rate: float | None = None,
        channels: int | None = None,
        self_pairs: bool = False,
        second_length: int | None = None,
    ) -> None:
        self.length = length
        self.is_complex = is_complex
        self.channels = channels
        rate = None if rate is None else positive("rate", rate)
        specs = [features] if isinstance(features, Spec) else parse_features(features)
        self.specs = [spec.at_rate(rate) for spec in specs]
        self._rate = rate
        self._may_share_compiling = len({s.feature.module for s in specs}) >= _MODULES_WORTH_SHARING
        self.passes: dict[Takes, Pass] = {}
        if second_length is not None:
            self.passes[Takes.PAIR] = Pass(
                self.specs, [(0, 1)], (length, second_length), is_complex
            )
        for takes in Takes if second_length is None else ():
            if alike := [spec for spec in self.specs if spec.takes is takes]:
                self.passes[takes] = Pass(
                    alike, self._inputs_of(alike, self_pairs), [length], is_complex
                )
        self.joins_all_channels = list(self.passes) == [Takes.ALL]
        self.group_count = sum(len(groups) for groups, _ in self._blocks)
        self.width = sum(len(groups) * one.width for groups, one in self._blocks)
        self.seconds_per_frame = sum(
            one.seconds * len(groups) / len(one.groups) for groups, one in self._blocks
        )
        if any(spec.alias for spec in specs):
            [(name, count)] = Counter(self.names).most_common(1)
            if count > 1:
                raise ValueError(f"two columns would be named {name!r}; choose another with as=")

    def _inputs_of(self, specs: list[Spec], self_pairs: bool) -> list[tuple[int, ...]]:
        takes, channels = specs[0].takes, range(self.channels or 0)
        if takes is Takes.ONE:
            return [(0,)]  # to these, channels are only more frames
        if len(channels) < 2:
            raise ValueError(
                f"{specs[0].feature.name} takes {takes.value}, so it needs at least two channels, "
                f"as in an array of shape (..., channels, samples); got {len(channels) or 1}"
            )
        if len(channels) > MAX_PAIRED_CHANNELS:
            raise ValueError(
                f"{specs[0].feature.name} takes at most {MAX_PAIRED_CHANNELS:,} channels; got "
                f"{len(channels):,}. The channels are the axis before time"
            )
        if takes is Takes.ALL:
            return [tuple(channels)]
        is_symmetric = all(spec.rule("symmetric") for spec in specs)
        return [
            (first, second)
            for first, second in itertools.product(channels, repeat=2)
            if (self_pairs if first == second else first < second or not is_symmetric)
        ]

    @functools.cached_property
    def _blocks(self) -> list[tuple[Sequence[tuple[int, ...]], Pass]]:
        """The parts of a wide row: each pass, with the channels that each of its turns is of."""
        each_channel = [(channel,) for channel in range(self.channels or 1)]
        return [
            (each_channel if takes is Takes.ONE else one.groups, one)
            for takes, one in self.passes.items()
        ]

    @functools.cached_property
    def names(self) -> list[str]:
        """The features' columns, each once whatever the channels."""
        return [name for one in self.passes.values() for name in one.names]

    @property
    def parameters(self) -> dict[str, dict[str, Any]]:
        """Every parameter of every feature, by specification."""
        return {name: parameters.copy() for name, parameters in self._parameters.items()}

    @functools.cached_property
    def _parameters(self) -> dict[str, dict[str, Any]]:
        return {str(spec): spec.parameters for spec in self.specs}

    def _labels(self, channel_names: Sequence[str], joint: str) -> list[list[str]]:
        return [
            [""]
            if takes is Takes.ALL
            else [joint.join(channel_names[k] for k in g) for g in groups]
            for takes, (groups, _) in zip(self.passes, self._blocks, strict=True)
        ]

    def wide_names(self, channel_names: Sequence[str]) -> list[str]:
        """The columns that `run` returns, as in ``Fz_Cz_cross_sample_entropy``."""
        return [
            f"{label}_{name}" if label else name
            for labels, one in zip(
                self._labels(channel_names, "_"), self.passes.values(), strict=True
            )
            for label in labels
            for name in one.names
        ]

    def group_names(self, channel_names: Sequence[str]) -> list[str]:
        """The groups of `by_group`: each channel, each pair as ``Fz|Cz``, and ``all``."""
        return [label or "all" for labels in self._labels(channel_names, "|") for label in labels]

    def by_group(self, values: np.ndarray) -> np.ndarray:
        """Wide rows as (..., groups, names), with NaN in groups that a feature does not take."""
        batch = values.shape[:-1]
        shape = (*batch, self.group_count, len(self.names))
        if len(self._blocks) == 1:
            return values.reshape(shape)
        grouped = np.full(shape, np.nan)
        row = column = 0
        for groups, one in self._blocks:
            block, values = np.split(values, [len(groups) * one.width], axis=-1)
            place = grouped[..., row : row + len(groups), column : column + one.width]
            place[...] = block.reshape(place.shape)
            row += len(groups)
            column += one.width
        return grouped

    def run(
        self,
        frames: np.ndarray,
        second: np.ndarray | None = None,
        *,
        n_jobs: int | Workers | None = -1,
        advance: Advance | None = None,
    ) -> tuple[np.ndarray, Counter[str]]:
        """A row of values for each frame, (..., width), and counts of the non-finite by cause.

        `advance` is told the number of frames in each finished chunk.
        """
        if self._may_share_compiling:
            self._may_share_compiling = False
            if (n_jobs.count if isinstance(n_jobs, Workers) else count_threads(n_jobs)) > 1:
                with companion_if_cold(self._last_first()):
                    return self.run(frames, second, n_jobs=n_jobs, advance=advance)
        shape = (self.length,) if self.channels is None else (self.channels, self.length)
        if frames.shape[-len(shape) :] != shape or (frames.dtype.kind == "c") != self.is_complex:
            raise ValueError(
                f"expected {'complex' if self.is_complex else 'real'} frames of shape {shape}; "
                f"got {frames.dtype} frames of shape {frames.shape[-len(shape) :]}"
            )
        batch = frames.shape[: -len(shape)]
        self.check_size(math.prod(batch))
        if self.channels is None and second is None:
            values, causes = self.passes[Takes.ONE].run([frames], n_jobs, advance)
            return values.reshape(*batch, self.width), Counter(causes)
        blocks: list[np.ndarray] = []
        undefined: Counter[str] = Counter()
        slowest = max(self.passes.values(), key=lambda one: one.seconds)
        for (takes, one), (groups, _) in zip(self.passes.items(), self._blocks, strict=True):
            inputs, told = [frames], advance if one is slowest else None
            if second is not None:
                inputs.append(second)
            elif takes is not Takes.ONE:
                inputs = list(np.moveaxis(frames, -2, 0))
            elif told is not None and len(groups) > 1:
                told = _in_units_of(len(groups), told)
            values, causes = one.run(inputs, n_jobs, told)
            blocks.append(values.reshape(*batch, len(groups) * one.width))
            undefined.update(causes)
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=-1), undefined

    def _last_first(self) -> dict[str, Any]:
        """The arguments of a small plan that compiles the same kernels in the other order."""
        return {
            "features": [str(spec) for spec in self.specs[::-1] if spec.feature.is_ours],
            "length": int(self.length),
            "is_complex": bool(self.is_complex),
            "rate": self._rate,
            "channels": self.channels and 2,
        }

    def check_size(self, count: int) -> None:
        if count * self.width > MAX_TABLE_VALUES:
            raise ValueError(
                f"a table of {count:,} frames by {self.width:,} columns is past the limit of "
                f"{MAX_TABLE_VALUES:,} values; use a larger hop, or extract a part at a time"
            )


def _in_units_of(size: int, advance: Advance) -> Advance:
    """Tell `advance` of each whole `size` frames."""
    lock, left = threading.Lock(), 0

    def told(count: int) -> None:
        nonlocal left
        with lock:
            whole, left = divmod(left + count, size)
        advance(whole)

    return told
