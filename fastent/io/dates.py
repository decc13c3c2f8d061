"""Dates and times of day, as people and spreadsheets write them, in seconds."""

import contextlib
import itertools
import math
import re
from array import array
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import NamedTuple

import numpy as np

_DAY = 86400
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"(?:[a-z]{3,9},? )??(\d{1,4}|[a-z]{3,9})[-./ ]+(\d\d?|[a-z]{3,9})[-./, ]+(\d{1,4})", re.I
)
_HALF_OF_DAY = re.compile(r"([ap])\.? ?m\.?", re.I)
_TIME = re.compile(
    rf"([^:]*[^\d:])?(\d{{1,9}}):(\d\d?)(?::(\d\d))?([.,:]\d+)?\s?(?:{_HALF_OF_DAY.pattern})?", re.I
)
_SHORT_TIME = re.compile(r"([01]?\d|2[0-3]):\d\d|")
_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


class Moments(NamedTuple):
    """Seconds since the first, and how they were read if there is another way."""

    seconds: np.ndarray
    doubt: str = ""


def read_moments(cells: Collection[str], beside: Sequence[Collection[str]] = ()) -> Moments | None:
    """None unless the cells are dates or times of day. An empty one is NaN.

    Times of day take their dates, and AM or PM, from the columns `beside` them.
    """
    first = next(filter(None, cells), "")
    if not any(map(str.isdigit, first)):
        return None
    with contextlib.suppress(ValueError, TypeError):
        origin = datetime.fromisoformat(first)
        since = ((datetime.fromisoformat(cell) - origin).total_seconds() for cell in cells)
        return Moments(np.fromiter(since, float, len(cells)))
    parts = [cells]
    if (match := _TIME.fullmatch(first)) and not match[1]:
        parts = [*_like(_DATE, beside), cells, *_like(_HALF_OF_DAY, beside)]
    with contextlib.suppress(ValueError):
        if len(parts) == 1 and all(map(_SHORT_TIME.fullmatch, cells)):
            return _from_short_times(cells, first)
        return _from_stamps(map(" ".join, zip(*parts, strict=True)))
    return None


def is_moment(cell: str) -> bool:
    """Whether a cell has the form of a date, of a time of day, or of both."""
    match = _TIME.fullmatch(cell)
    day = (match[1] or "").rstrip(" ,T") if match else cell
    return bool(_DATE.fullmatch(day) if day else match)


def _like(pattern: re.Pattern[str], columns: Sequence[Collection[str]]) -> list[Collection[str]]:
    return [one for one in columns if pattern.fullmatch(next(iter(one)))][:1]


def _from_short_times(cells: Collection[str], first: str) -> Moments:
    """09:59 is a time of day, unless the clock begins near zero, as a stopwatch does."""
    is_stopwatch = int(first.partition(":")[0]) == 0
    seconds = _from_stamps(cell and f"{cell}:00" for cell in cells).seconds
    units = "minutes and seconds" if is_stopwatch else "hours and minutes"
    return Moments(seconds / 60 if is_stopwatch else seconds, f"{first} was read as {units}")


def _from_stamps(stamps: Iterable[str]) -> Moments:
    parsed = array("d")
    # Each date, by the row in which it takes the place of another.
    dates: dict[int, str] = {}
    current = ""
    for row, stamp in enumerate(stamps):
        day, time = _split(stamp.strip())
        parsed.append(time)
        if day and day != current:
            dates[row] = current = day
    times = np.frombuffer(parsed)
    known = np.isfinite(times)
    midnights = np.zeros(len(times), bool)
    midnights[np.flatnonzero(known)[1:]] = np.diff(times[known]) < -23 * 3600

    changes = list(dates)[1:]
    steps = midnights.astype(float)
    days, doubt = _day_numbers(list(dates.values()))
    if days is not None:
        steps[changes] = np.diff(days)
    elif not (":" in stamp and midnights[changes].all()):
        raise ValueError("its dates cannot be followed")
    seconds = times + _DAY * steps.cumsum()
    return Moments(seconds - seconds[known][0], doubt)


def _split(stamp: str) -> tuple[str, float]:
    """The date, if there is one, and the seconds since midnight."""
    if not stamp:
        return "", math.nan
    if not (match := _TIME.fullmatch(stamp)):
        if not _DATE.fullmatch(stamp):
            raise ValueError(f"{stamp} is no date or time")
        return stamp, 0
    day, hours, minutes, seconds, fraction, half = match.groups("")
    day = day.rstrip(" ,T")
    if day and not day[-1].isdigit():
        raise ValueError(f"{day} is no date")
    if not seconds and (fraction or not (day or half)):
        seconds = minutes
        minutes = hours
        hours = "0"
    hour = int(hours) % 12 + (12 if half in "pP" else 0) if half else int(hours)
    return day, 3600 * hour + 60 * int(minutes) + float(f"{seconds or 0}.{fraction[1:]}")


def _day_numbers(dates: list[str]) -> tuple[np.ndarray | None, str]:
    """01/02/2024 may be either of two days. The order that leaves the shortest gaps is taken."""
    readings = {}
    for order in _ORDERS:
        with contextlib.suppress(ValueError):
            days = np.fromiter(map(_day_number, dates, itertools.repeat(order)), int)
            readings[order] = days - days[:1]
    if not readings:
        return None, ""
    rising = {order: days for order, days in readings.items() if (np.diff(days) >= 0).all()}
    readings = rising or readings
    best = min(readings, key=lambda order: abs(np.diff(readings[order])).max(initial=0))
    if all(np.array_equal(days, readings[best]) for days in readings.values()):
        return readings[best], ""
    return readings[best], f"{dates[0]} was read as {_ORDERS[best]}, which leaves the shortest gaps"


def _day_number(text: str, order: str) -> int:
    if not (match := _DATE.fullmatch(text)):
        raise ValueError(f"{text} is no date")
    day, month, year = (match[1 + order.index(part)] for part in "dmy")
    if len(year) not in (2, 4):
        raise ValueError(f"{year} is no year")
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
    number = int(month) if month.isdigit() else 1 + _MONTHS.index(month[:3].lower())
    return date(century + int(year), number, int(day)).toordinal()
