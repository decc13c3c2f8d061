"""Lengths of time, such as ``"30s"``, and how many samples they are."""

import re
from datetime import timedelta
from typing import TypeAlias

from fastent.core.checks import integer, refuse

#: A number of samples, or a time such as "30s", "500ms" or "1.5 min".
Extent: TypeAlias = int | str | timedelta

UNITS_A_SECOND = {
    name: count
    for count, names in [
        (1 / 3600, "h hr hour hours"),
        (1 / 60, "min mins minute minutes"),
        (1.0, "s sec secs second seconds"),
        (1e3, "ms msec msecs millis millisec millisecond milliseconds"),
        (1e6, "us µs μs usec µsec μsec micros microsecond microseconds"),
        (1e9, "ns nsec nanos nanosecond nanoseconds"),
    ]
    for name in names.split()
}
_TIME = re.compile(r"((?:\d{1,15}\.?\d{0,15}|\.\d{1,15})(?:e[-+]?\d{1,2})?) *([^\W\d]+)")


def parse_extent(name: str, value: Extent) -> int | float:
    """Samples as an int, or seconds as a float. Anything else is a ValueError."""
    if isinstance(value, timedelta):
        seconds = value / timedelta(seconds=1)
    elif isinstance(value, float):  # which may be meant as seconds
        raise refuse(name, f'a whole number of samples, or a time such as "{value:g}s"', value)
    elif not isinstance(value, str):
        return integer(1)(name, value)
    elif re.fullmatch(r"\s*[-+]?\d{1,30}\s*", value):
        return integer(1)(name, int(value))
    elif (match := _TIME.fullmatch(value.strip().lower())) and match[2] in UNITS_A_SECOND:
        seconds = float(match[1]) / UNITS_A_SECOND[match[2]]
    else:
        raise refuse(name, "a number of samples, or a time such as 30s, 500ms or 1.5min", value)
    if seconds <= 0:
        raise refuse(name, "longer than zero", value)
    return seconds


def to_samples(name: str, value: Extent, rate: float | None) -> int:
    """The nearest whole number of samples."""
    extent = parse_extent(name, value)
    if isinstance(extent, int):
        return extent
    if rate is None:
        raise ValueError(f"a {name} of {value} needs the sampling rate; give it with `rate=`")
    if extent * rate <= 0.5:
        raise ValueError(f"a {name} of {value} is less than a sample at {rate:.10g} Hz")
    return integer(1)(f"{name} in samples", round(min(extent * rate, 1e18)))


def window_samples(
    window: Extent | None, hop: Extent | None, rate: float | None
) -> tuple[int | None, int | None]:
    """Both in samples, where they are given."""
    return (
        None if window is None else to_samples("window", window, rate),
        None if hop is None else to_samples("hop", hop, rate),
    )
