"""Telling a clock from a signal, and the rate and the gaps that it gives."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fastent.core.durations import UNITS_A_SECOND
from fastent.io.lazy_arrays import Array
from fastent.io.options import Reading
from fastent.io.recording import Recording, Stretch

_SUFFIX = r"([ _]?[(\[/].*|[ _]?(in[ _])?({units}))?"
_ANY_UNIT = "|".join(UNITS_A_SECOND)
_TIME = r"(elapsed[ _]?)?(times?|time[ _]?stamps?|date[ _]?time|date|zeit)"
TIME_NAME = re.compile(_TIME + _SUFFIX.format(units=_ANY_UNIT), re.I)
# These also name signals (T for temperature, index for a finger), so their values decide.
COUNTER_NAME = re.compile(
    r"(t|x|n|no|nr|id|#|row|frame|index|idx|unnamed: 0|count(er)?|tick|seq(uence)?"
    rf"|(sample|packet)s?[ _]?(index|number|no|count(er)?)?|{_ANY_UNIT})\.?"
    + _SUFFIX.format(units=_ANY_UNIT),
    re.I,
)
_UNIT_IN_NAME = re.compile(
    rf"(?:{_TIME}|t|x)?[\W_]*(in[ _])?(?!(?<=[a-z])[sh]$)(?P<unit>{_ANY_UNIT})\W*", re.I
)

# A clock's step is judged on this many values, and the rest is searched for gaps in such blocks.
_BLOCK = 2**20
# Fewer values than this rise by chance.
_RUN = 8
_NEAR = 16


@dataclass(frozen=True, eq=False)
class Clock:
    """A column of times or counts.

    step
        From one sample to the next, or None if it is uneven.
    per_second
        Its units in a second, if it states them.
    starts, offsets
        The first sample after each gap or restart, and its time since the first of all.
    """

    name: str
    length: int
    step: float | None = None
    per_second: float | None = None
    rate: float | None = None
    starts: Sequence[int] = ()
    offsets: Sequence[float] = ()
    # The share of its steps that are not zero: a date is a poorer clock than a time beside it.
    fineness: float = 0.0
    usual_step: float = 1.0
    longest_step: float = math.inf

    def breaks_in(self, times: np.ndarray) -> np.ndarray:
        """Where more of its values follow a gap or a restart."""
        return _breaks(times, self.usual_step, self.longest_step)


def _breaks(times: np.ndarray, usual_step: float, longest_step: float) -> np.ndarray:
    """A time that was only noted late is no gap: the steps around it make up for it."""
    steps = np.diff(times)
    long = np.flatnonzero(steps > longest_step)
    if len(long):
        lag = np.cumsum(np.r_[0, np.where(steps >= 0, steps - usual_step, 0)])
        lasting = lag[np.minimum(long + _NEAR, len(steps))] - lag[np.maximum(long - _NEAR, 0)]
        long = long[lasting > (steps[long] - usual_step) / 2]
    return np.sort(np.r_[long, np.flatnonzero(steps < 0)]) + 1


def is_clock(name: str, values: Array, *, leads: bool = False) -> bool:
    """Whether a column is a clock or a counter. `leads` marks the first of several columns."""
    if values.dtype.kind == "c":
        return False
    if TIME_NAME.fullmatch(name):
        return True
    named = bool(COUNTER_NAME.fullmatch(name))
    if not (named or leads) or values.shape[0] < (2 if named else _RUN):
        return False
    head = _block(values, 0)
    head = head[np.isfinite(head)]
    steps = np.diff(head)
    if not len(steps) or not steps.any():
        return False
    falls = np.count_nonzero(steps < 0)
    if (steps > 0).all() or (falls <= len(steps) / _RUN and _counts(steps, named)):
        return True
    if not named or len(head) < _RUN:
        return False
    if not falls:  # written too coarsely to rise at each row
        return _is_straight(head)
    gaps = np.diff(np.sort(head))  # shuffled
    return bool(gaps.max() <= 2.5 * gaps.min())


def _block(values: Array, start: int) -> np.ndarray:
    """Some values and the one after them. Integers count from the first, to keep their digits."""
    block = np.asarray(values[(slice(start, min(start + _BLOCK + 1, values.shape[0])),)])
    if block.dtype.kind in "iu" and len(block):
        block = block.astype(np.int64) - values[(slice(0, 1),)].astype(np.int64)
    return block.astype(float, copy=False)


def _filled(times: np.ndarray) -> np.ndarray:
    """With the missing times on a line with the nearest that are known."""
    known = np.flatnonzero(np.isfinite(times))
    if len(known) == len(times):
        return times
    if len(known) < 2:
        return np.zeros(len(times))
    rows = np.arange(len(times))
    step = _ranked(np.diff(times[known]) / np.diff(known), 0.5)
    return np.interp(rows, known, times[known]) + step * (rows - rows.clip(known[0], known[-1]))


def _counts(steps: np.ndarray, named: bool) -> bool:
    """Whether these are the steps of a counter that skips or starts again now and then."""
    step = _ranked(steps, 0.5) if named else 1
    return bool(step > 0 and (np.abs(steps - step) <= step / 100).mean() >= 1 - 1 / _RUN)


def _ranked(values: np.ndarray, share: float) -> float:
    """A quantile that is one of the values, in a tenth of the time that NumPy's takes."""
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _is_straight(times: np.ndarray) -> bool:
    """Whether `times` lie on a line, to within one of their steps."""
    steps = np.diff(times)
    error = np.abs(times - np.linspace(times[0], times[-1], len(times))).max()
    return bool(steps.any() and error <= _ranked(steps[steps > 0], 0.5))


def read_clock(
    name: str, values: Array, unit: str = "", *, is_picked: bool = False
) -> Clock | None:
    """The step and the breaks of a column that `is_clock`. `unit` is stated apart from its name.

    One that the user picked as a signal is a clock too only if it gives a rate.
    """
    if not is_picked:
        return _measure(name, values, unit)
    with contextlib.suppress(ValueError):
        clock = _measure(name, values, unit)
        return clock if clock.rate else None
    return None


def _measure(name: str, values: Array, unit: str) -> Clock:
    length = values.shape[0]
    head = _filled(_block(values, 0))
    steps = np.diff(head)
    # 20240131 and 20240201 are no number of anything apart.
    if not steps.any() or (name.lower() == "date" and not unit):
        return Clock(name, length)
    falls = steps[steps < 0]
    if len(falls) > len(steps) / _RUN:
        raise _out_of_order(name, falls[0])

    rises = steps[steps > 0]
    usual = _ranked(rises, 0.5)
    jitter = _ranked(np.abs(rises - usual), 0.95)
    longest = 1.5 * usual + 5 * jitter if len(steps) >= _RUN else math.inf
    # A counter that falls from its highest value to its lowest has lost nothing.
    wraps = len(falls) and not TIME_NAME.fullmatch(name) and usual == 1
    starts: list[int] = []
    offsets: list[float] = []
    for first, block in _unwrapped(values, head, np.ptp(head) + 1 if wraps else 0):
        for at in _breaks(block, usual, longest).tolist():
            move = block[at] - block[at - 1]
            if move < 0 and not (block[at] < head[0] + longest and move < -_RUN / 2 * usual):
                raise _out_of_order(name, move)
            starts.append(first + at)
            offsets.append(float(block[at] - head[0]))
        if not first:
            step, doubt = _even_step(block, starts)

    stated = _UNIT_IN_NAME.fullmatch(unit) or _UNIT_IN_NAME.fullmatch(name)
    per_second = UNITS_A_SECOND.get(stated["unit"].lower()) if stated else None
    may_be_seconds = not unit and name.lower() in ("t", "time") and (step or 1) < 1
    rate = None
    if step and (per_second or may_be_seconds):
        rate = _simplest((per_second or 1) / step, doubt)
    fineness = len(rises) / len(steps)
    return Clock(
        name, length, step, per_second, rate, starts, offsets, fineness, step or usual, longest
    )


def _unwrapped(values: Array, head: np.ndarray, lap: float) -> Iterator[tuple[int, np.ndarray]]:
    """Each block with its place. A counter that starts again after a `lap` goes on rising."""
    done = 0
    for first in range(0, values.shape[0] - 1, _BLOCK):
        block = _filled(_block(values, first)) if first else head
        if lap:
            laps = done + np.cumsum(np.diff(block, prepend=block[0]) < -lap / 2)
            block = block + lap * laps
            done = laps[-1]
        yield first, block


def _out_of_order(name: str, fall: float) -> ValueError:
    return ValueError(
        f"the clock {name!r} is out of order: it goes back by {-fall:.6g}. Sort the "
        f"rows, or name it in `key=` with the other signals if it is one"
    )


def _even_step(times: np.ndarray, starts: list[int]) -> tuple[float | None, float]:
    """The mean step between the breaks, if it is steady, and its relative uncertainty."""
    steps = np.delete(np.diff(times), np.array(starts, int) - 1)
    step = float(steps.mean()) if len(steps) else 0.0
    if not 1e-300 < step < 1e300:
        return None, 0.0
    spread = float(np.ptp(steps))
    if spread > step / 2 and not _is_straight(np.cumsum(np.r_[0, steps])):
        return None, 0.0
    return step, spread * (len(starts) + 1) / steps.sum()


def _simplest(rate: float, doubt: float) -> float:
    """The roundest number that a clock written to few digits allows: 256, and not 256.02."""
    rounded = (float(f"{rate:.{digits}g}") for digits in range(1, 10))
    tolerance = min(max(doubt, 1e-8), 0.01)
    return next((one for one in rounded if math.isclose(one, rate, rel_tol=tolerance)), rate)


def best_clock(clocks: Sequence[Clock], length: int) -> Clock | None:
    """The one that says most about a signal of `length`; of equals, the first."""

    def merit(clock: Clock) -> tuple[float, ...]:
        is_even = clock.step is not None
        has_rate = clock.rate is not None
        return round(clock.fineness, 1), -(abs(clock.length - length) // _RUN), has_rate, is_even

    return max(clocks, key=merit, default=None)


def timed(
    recording: Recording, clock: Clock | None, stated: Mapping[str, float], reading: Reading
) -> Recording:
    """A recording with its clock's breaks, and the rate that is `stated` or that it gives."""
    claims = dict(stated)
    if clock and clock.rate and (clock.per_second or not claims):
        taken = "" if clock.per_second else ", as seconds"
        claims[f"the clock {clock.name!r}{taken}"] = clock.rate
    rate = reading.inferred_rate(claims)
    if clock and clock.fineness and not clock.step:
        reading.notes.append(f"the clock {clock.name!r} is uneven; the samples were read as even")
    if not clock or not clock.starts:
        return recording.with_channels(rate=rate) if rate else recording
    reading.notes.append(f"the clock {clock.name!r} has gaps or restarts, which no window crosses")
    if rate and (clock.per_second or rate == clock.rate):
        units = clock.per_second or 1
    elif clock.per_second and reading.options.rate:
        units = clock.per_second / reading.options.rate
    else:
        units = clock.usual_step * (rate or 1)
    times = [offset / units for offset in (0, *clock.offsets)]
    edges = itertools.pairwise([0, *clock.starts, max(clock.length, recording.length)])
    stretches = tuple(Stretch(*span, time) for span, time in zip(edges, times, strict=True))
    return recording.with_channels(rate=rate, stretches=stretches).segment(0, recording.length)
