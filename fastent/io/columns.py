"""From a table's columns to a recording: which are signals, clocks and labels."""

import itertools
import re
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastent.io.assembly import from_array, join
from fastent.io.clocks import TIME_NAME, Clock, best_clock, is_clock, read_clock, timed
from fastent.io.dates import read_moments
from fastent.io.labels import are_whole, come_in_runs, label_samples
from fastent.io.lazy_arrays import Array, LazyArray, Region, peek, whole
from fastent.io.options import Reading
from fastent.io.picking import distinct, pair_channels, pick
from fastent.io.recording import Recording
from fastent.io.report import listing

# Fewer names than for arrays: a column y or target is usually a signal.
_LABEL_COLUMN = re.compile(r"labels?|class", re.I)


class Column(NamedTuple):
    """A table's column of numbers, or of text as an array of objects."""

    name: str
    values: Array
    unit: str = ""
    rate: float | None = None
    # Dates and times of day, which `values` gives in `unit`.
    is_date: bool = False
    # How they were read, if there is another way.
    doubt: str = ""

    @property
    def length(self) -> int:
        return self.values.shape[0]

    @property
    def is_text(self) -> bool:
        return self.values.dtype.kind == "O"


class Roles(NamedTuple):
    """What each column is called, and the positions of those with a part to play."""

    titles: list[str]
    signals: list[int]
    clocks: dict[int, Clock]
    labels: int | None


def text_column(
    name: str, cells: Collection[str], beside: Sequence[Collection[str]] = ()
) -> Column:
    """A column of text, which is a clock if it holds dates or times of day."""
    if moments := read_moments(cells, beside):
        return Column(name, moments.seconds, "s", is_date=True, doubt=moments.doubt)

    def fetch(region: Region) -> np.ndarray:
        wanted = itertools.islice(cells, region[0].start, region[0].stop)
        return np.fromiter(map(sys.intern, wanted), object)

    return Column(name, LazyArray((len(cells),), np.dtype(object), fetch))


def date_column(name: str, dates: np.ndarray) -> Column:
    """A clock from NumPy's dates or durations."""
    return Column(name, (dates - dates[:1]) / np.timedelta64(1, "s"), "s", is_date=True)


def find_roles(columns: Sequence[Column], reading: Reading, prefix: str = "") -> Roles:
    """Whatever is left out gets a note, unless its name says that it is time."""
    names = {one.name for one in columns}
    titles = [one.name or (f"#{k}" if str(k) in names else str(k)) for k, one in enumerate(columns)]
    titles = distinct([prefix + title for title in titles], reading)
    numeric = [k for k, one in enumerate(columns) if one.length and not one.is_text]
    picked = pick(titles, reading.options.key)
    if empty := set(picked).difference(numeric):
        raise ValueError(f"column {titles[min(empty)]} holds no numbers")

    clocks = {}
    for position in numeric if len(numeric) > 1 else ():
        one = columns[position]
        leads = position == numeric[0] and one.rate is None
        # Among named columns, a first one without a name is how pandas and R write row numbers.
        name = one.name or ("index" if not position and any(names) else "")
        if one.is_date or is_clock(name, one.values, leads=leads):
            title = one.name or titles[position]
            if clock := read_clock(title, one.values, one.unit, is_picked=position in picked):
                clocks[position] = clock
        if one.doubt:
            reading.notes.append(f"the clock's {one.doubt}")
    for clock in clocks.values():
        _check_not_stacked(clock, columns, titles)
    labels = [k for k, one in enumerate(columns) if k not in picked and _holds_labels(one)]
    in_runs = next((k for k in labels if come_in_runs(whole(columns[k].values))), None)
    signals = picked or [
        k for k in numeric if k not in clocks and k not in labels and not columns[k].is_date
    ]
    reasons: dict[str, list[str]] = {}
    for position in sorted(set(range(len(columns))) - {*signals, in_runs}) if not picked else ():
        if reason := _why_left_out(columns[position], clocks.get(position), position in labels):
            reasons.setdefault(reason, []).append(titles[position])
    reading.notes.extend(f"column {listing(some)} {why}" for why, some in reasons.items())
    return Roles(titles, signals, clocks, in_runs)


def _check_not_stacked(clock: Clock, columns: Sequence[Column], titles: list[str]) -> None:
    """Refuse a table with a row for each time and channel, which would interleave its channels."""
    period = round(1 / clock.fineness) if clock.fineness else 0
    for title, column in zip(titles, columns, strict=True) if period > 1 else ():
        head = peek(column.values)
        repeats = len(head) >= 4 * period and np.array_equal(head[period:], head[:-period])
        if repeats and len(set(head[:period].tolist())) == period:
            raise ValueError(
                f"each time has {period:,} rows, one for each value of column {title}; save it "
                "with a column for each"
            )


def _holds_labels(column: Column) -> bool:
    if not column.length or not _LABEL_COLUMN.fullmatch(column.name):
        return False
    return column.is_text or are_whole(peek(column.values))


def _why_left_out(column: Column, clock: Clock | None, holds_labels: bool) -> str | None:
    if holds_labels:
        return "holds labels that change from row to row; `axis=1` reads each row as a frame"
    if column.is_text:
        return "holds text, and was left out"
    if clock is None:
        return "is empty" if column.name and not column.length else None
    if column.is_date or TIME_NAME.fullmatch(column.name):
        return None
    return "only rises or counts, so it was taken for time; `key=` reads it"


def from_table(
    columns: Sequence[Column], roles: Roles, stated: Mapping[str, float], reading: Reading
) -> Recording:
    """A channel for each signal. `stated` are the rates that stand above the table."""
    if not roles.signals:
        raise ValueError("no column of it is a signal; `key=` picks one by name or position")
    if len({(columns[k].length, columns[k].rate) for k in roles.signals}) > len(
        {columns[k].rate for k in roles.signals}
    ):
        reading.notes.append("its columns end on different rows, and were read up to their ends")
    channels = []
    for position in roles.signals:
        column = columns[position]
        channel = from_array(roles.titles[position], column.values, 0)
        if column.rate:
            channels.append(channel.with_channels(rate=column.rate))
        else:
            channels.append(timed(channel, clock_of(position, column, roles), stated, reading))
    recording = pair_channels(join("", channels), reading)
    if roles.labels is None:
        return recording
    labels = whole(columns[roles.labels].values)
    return label_samples(recording, f"column {roles.titles[roles.labels]}", labels, reading)


def clock_of(position: int, column: Column, roles: Roles) -> Clock | None:
    """Of clocks that are as good as each other, a signal has the nearest on its left."""
    order = sorted(roles.clocks, key=lambda k: (k > position, abs(k - position)))
    return best_clock([roles.clocks[k] for k in order], column.length)
