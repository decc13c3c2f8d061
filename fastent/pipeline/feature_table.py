"""The table of `fastent extract`: which features each signal gets, and the columns beside them."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from fastent.core.plan import Plan
from fastent.features.statistics.power import POWER_DB
from fastent.io.recording import Channel
from fastent.io.report import error_line
from fastent.io.tables import Block, Columns, CsvRows
from fastent.pipeline.features import FeatureStep, Kind, Specs, cached_plan, kind_of
from fastent.pipeline.frames import Frames, column_of
from fastent.pipeline.framing import name_channels
from fastent.pipeline.ordering import Reordering, is_interleaved, rows_to_read_together
from fastent.pipeline.run import run_and_prepare
from fastent.pipeline.source import Source
from fastent.pipeline.steps import Rows

MAX_COLUMNS = 2**18
_PLACES = ("source", "channel", "frame", "start", "time", "label", "snr")


@dataclass(frozen=True)
class _TableStep(FeatureStep):
    """Gives each signal its power, and those of the features that it suits."""

    def plan(self, frames: Frames) -> Plan:
        return self._fit(kind_of(frames))[0]

    def misfits(self, frames: Frames) -> dict[str, str]:
        """Why each of the other features does not suit."""
        return self._fit(kind_of(frames))[1]

    @functools.cached_property
    def _fit(self) -> Callable[[Kind], tuple[Plan, dict[str, str]]]:
        """Kept here, since a cache that is keyed by the specs is slow for many small files."""
        return functools.cache(functools.partial(_fit, self.specs))

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_fit"}

    def split(self, frames: Frames, most: int) -> Iterable[Frames]:
        return frames.split(most, rows_to_read_together(frames))


def _fit(specs: Specs, kind: Kind) -> tuple[Plan, dict[str, str]]:
    try:
        return cached_plan((POWER_DB, *specs), *kind), {}
    except ValueError:
        misfits = {}
        for spec in specs:
            try:
                cached_plan((spec,), *kind)
            except ValueError as error:
                misfits[str(spec)] = error_line(error)
    return cached_plan(
        (POWER_DB, *(one for one in specs if str(one) not in misfits)), *kind
    ), misfits


class TableOfFeatures:
    """A column that only some inputs have is empty or NaN for the others.

    `powers` and `features` name the columns of numbers, in order.
    """

    def __init__(self, source: Source, specs: Specs, wide: bool) -> None:
        self._source = source
        step = _TableStep(specs, wide=wide)
        _refuse_misfits(source, step)
        layouts = {
            (kind_of(group), *(group.channel_names if wide else ())): group
            for signal in source.signals
            for group in signal.groups
        }
        names: dict[str, None] = {}
        for group in layouts.values():
            if max(len(names), step.plan(group).width if wide else 0) > MAX_COLUMNS:
                raise ValueError(f"a table may have {MAX_COLUMNS:,} columns; leave out `wide=True`")
            _check_names(step.plan(group))
            columns = step.columns(group)
            if repeated := [name for name, count in Counter(columns).items() if count > 1]:
                raise ValueError(f"{group.source}: two columns would be named {repeated[0]}")
            names |= dict.fromkeys(columns)
        self.powers = [name for name in names if name.endswith(str(POWER_DB))]
        self.features = [name for name in names if not name.endswith(str(POWER_DB))]
        self._step = replace(step, names=(*self.powers, *self.features))
        self._places = _places(source.signals, wide)

    def blocks(self, as_csv: bool = False) -> Iterator[Block]:
        def prepare(rows: Rows) -> CsvRows | None:
            is_final = as_csv and not any(map(is_interleaved, rows.blocks))
            return CsvRows.of(self._columns(rows)) if is_final else None

        is_empty = True
        with closing(Reordering(self._source.scratch)) as reordering:
            for rows, prepared in run_and_prepare(self._source, self._step, prepare):
                is_empty = False
                if prepared is None and any(map(is_interleaved, rows.blocks)):
                    yield from map(self._columns, reordering.add(rows))
                else:
                    yield from map(self._columns, reordering.flush())
                    yield prepared or self._columns(rows)
            yield from map(self._columns, reordering.flush())
        if is_empty:
            self._source.report.raise_failures("no frame could be read, so no table was written")

    def _columns(self, rows: Rows) -> Columns:
        blocks, counts, computed = rows
        columns = {
            name: column_of(blocks, "channel" if name == "frame" else name, unknown)
            for name, unknown in self._places.items()
        }
        if blocks[0].together and not self._step.wide:
            sizes = list(map(len, blocks))
            repeats = np.repeat(np.floor_divide(counts, sizes), sizes)
            columns = {name: column.repeat(repeats) for name, column in columns.items()}
            columns["channel"] = np.concatenate(list(map(self._group_names, blocks)))
        return columns | dict(zip(self._step.names, computed["values"].T, strict=True))

    def _group_names(self, block: Frames) -> np.ndarray:
        """The channel or pair of each row, named as a channel of that recording would be."""
        groups = tuple(Channel(name, 0) for name in self._step.row_names(block))
        rows = range(block.rows.start * len(groups), block.rows.stop * len(groups))
        names = replace(block.recording, channels=groups).row_names(rows)
        return (
            np.array(names, object).reshape(-1, len(groups)).repeat(len(block.windows), 0).ravel()
        )


def _check_names(plan: Plan) -> None:
    for name in plan.names:
        if name in _PLACES or (name != str(POWER_DB) and name.endswith(str(POWER_DB))):
            raise ValueError(
                f"a feature cannot be called {name}, as a column of the table itself is; give it "
                "another name with :as=NAME"
            )


def _refuse_misfits(source: Source, step: _TableStep) -> None:
    """A signal that a feature does not suit fails, unless only its rate is to blame: where the
    feature suits the file's channels of another rate, the column is left empty, with a note."""
    groups_of: dict[str, list[Frames]] = defaultdict(list)
    for signal in source.signals:
        groups_of[signal.source] += signal.groups

    @functools.cache
    def suited_rates(name: str, spec: str) -> set[float | None]:
        return {group.rate for group in groups_of[name] if spec not in step.misfits(group)}

    def check(signal: Frames) -> None:
        for group in signal.groups:
            misfits = step.misfits(group)
            for spec, cause in misfits.items():
                if not suited_rates(signal.source, spec) - {group.rate}:
                    raise ValueError(cause)
            for cause in misfits.values():
                channels = name_channels(group.recording)
                source.report.note(signal.source, f"{channels} will go without a feature: {cause}")

    source.refuse(check)
    source.report.flush()


def _places(signals: list[Frames], wide: bool) -> dict[str, object]:
    """The columns that say which frame a row is of, with their values where it is unknown."""
    places: dict[str, object] = {"source": ""}
    named = {(signal.source, signal.recording.name) for signal in signals}
    has_several = len(named) > len({name for name, _ in named})
    if not wide:
        places["channel"] = ""
    elif has_several or any(signal.recording.frame_shape for signal in signals):
        places["frame"] = ""
    places["start"] = 0
    if any(signal.rate is not None for signal in signals):
        places["time"] = np.nan
    if any(signal.is_labelled for signal in signals):
        places["label"] = ""
    if any(signal.row_snr is not None for signal in signals):
        places["snr"] = np.nan
    return places
