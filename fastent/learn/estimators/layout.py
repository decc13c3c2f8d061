"""The frames that a recogniser takes, and the features that it computes of them."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastent.core.objects import Unpacked
from fastent.core.parsing import learn_parameters
from fastent.core.plan import Plan
from fastent.core.specs import Spec
from fastent.io.report import error_line, listing
from fastent.learn.estimators.epochs import are_numbered, numbered

_SAMPLES_AT_ONCE = 2**20


def has_features(table: NDArray) -> NDArray[np.bool_]:
    return ~np.isnan(table).all(axis=1)


def _is_usable(frames: NDArray, specs: Sequence[Spec]) -> NDArray[np.bool_]:
    """Whether each frame has a channel that varies, and is complete unless a feature skips gaps."""
    judge = _varies_between_gaps if any(spec.skips for spec in specs) else _is_whole_and_varies
    found = list(map(judge, np.array_split(frames, 1 + frames.size // _SAMPLES_AT_ONCE)))
    return np.logical_or.reduce(np.concatenate(found).reshape(len(frames), -1), axis=1)


def _is_whole_and_varies(frames: NDArray) -> NDArray[np.bool_]:
    return np.isfinite(frames).all(axis=-1) & (frames != frames[..., :1]).any(axis=-1)


def _varies_between_gaps(frames: NDArray) -> NDArray[np.bool_]:
    known = np.isfinite(frames)
    first = np.take_along_axis(frames, known.argmax(axis=-1, keepdims=True), axis=-1)
    return (known & (frames != first)).any(axis=-1)


class Bank(NamedTuple):
    """Those of a frame's channels that have one rate, length and kind."""

    channels: tuple[str, ...]
    length: int
    is_complex: bool
    rate: float | None = None
    specs: tuple[Spec, ...] = ()

    @classmethod
    def of(cls, epochs: Unpacked) -> "Bank":
        frames = epochs.frames
        names = epochs.channels or numbered(frames.shape[1] if frames.ndim == 3 else 1)
        return cls(tuple(names), frames.shape[-1], frames.dtype.kind == "c", epochs.rate)

    def plan(self, specs: Sequence[Spec]) -> Plan:
        count = len(self.channels) if len(self.channels) > 1 else None
        return Plan(
            specs, length=self.length, is_complex=self.is_complex, rate=self.rate, channels=count
        )


@dataclass(frozen=True)
class Layout:
    """A frame's banks of channels. Its row of features has those of each bank in turn."""

    banks: tuple[Bank, ...]

    @classmethod
    def of(
        cls, banks: Sequence[Bank], specs: Sequence[Spec], note: Callable[[str], object]
    ) -> "Layout":
        """Each bank gets the features that suit it. One that suits no bank is an error."""
        suited: list[list[Spec]] = [[] for _ in banks]
        for spec in specs:
            misfits = []
            for bank, own in zip(banks, suited, strict=True):
                try:
                    bank.plan([spec])
                except ValueError as error:
                    misfits.append((bank, error))
                else:
                    own.append(spec)
            if len(misfits) == len(banks):
                raise misfits[0][1]
            for bank, cause in misfits:
                note(f"{listing(bank.channels)} will go without a feature: {error_line(cause)}")
        pairs = zip(banks, suited, strict=True)
        return cls(tuple(bank._replace(specs=tuple(own)) for bank, own in pairs if own))

    def __getstate__(self) -> dict[str, Any]:
        return {"banks": self.banks}

    @functools.cached_property
    def plans(self) -> list[Plan]:
        return [bank.plan(bank.specs) for bank in self.banks]

    @property
    def channels(self) -> list[str]:
        return [name for bank in self.banks for name in bank.channels]

    @property
    def is_wide(self) -> bool:
        """Whether a frame has several channels."""
        return len(self.channels) > 1

    @property
    def can_learn(self) -> bool:
        specs = (spec for bank in self.banks for spec in bank.specs)
        return any(spec.feature.rules["learn"] and not spec.given for spec in specs)

    @property
    def columns(self) -> list[str]:
        pairs = zip(self.banks, self.plans, strict=True)
        return [name for bank, plan in pairs for name in self._columns(bank, plan)]

    def _columns(self, bank: Bank, plan: Plan) -> list[str]:
        if not self.is_wide:
            return plan.names
        prefix = "channel" if are_numbered(self.channels) else ""
        return plan.wide_names([prefix + name for name in bank.channels])

    def features_of(self, columns: Sequence[str]) -> list[str]:
        """The features that give these columns. A feature may give several."""
        owners = {}
        for bank, plan in zip(self.banks, self.plans, strict=True):
            specs = {name: spec for spec in bank.specs for name in bank.plan([spec]).names}
            # A column ends with its feature's name, which may end with that of another.
            endings = sorted(specs, key=len, reverse=True)
            for column in self._columns(bank, plan):
                owners[column] = specs[next(filter(column.endswith, endings))]
        return list(dict.fromkeys(str(owners[column]) for column in columns))

    def taught(self, frames: Sequence[NDArray]) -> "Layout":
        """With the parameters that its features learn from these frames of each bank."""
        banks = []
        for bank, own in zip(self.banks, frames, strict=True):
            specs = learn_parameters(bank.specs, own.reshape(-1, bank.length))
            banks.append(bank._replace(specs=tuple(specs)))
        return Layout(tuple(banks))

    def table(
        self,
        frames: Sequence[NDArray],
        n_jobs: int | None,
        advance: Callable[[int], object] | None = None,
    ) -> NDArray:
        """A row for each frame, which is NaN if none of its channels is usable."""
        parts: list[NDArray] = []
        for plan, own in zip(self.plans, frames, strict=True):
            shaped = own if plan.channels else own.reshape(len(own), plan.length)
            parts.append(plan.run(shaped, n_jobs=n_jobs, advance=None if parts else advance)[0])
        table = np.hstack(parts) if parts[1:] else parts[0]
        usable = [_is_usable(own, bank.specs) for bank, own in zip(self.banks, frames, strict=True)]
        table[~np.any(usable, axis=0)] = np.nan
        return table
