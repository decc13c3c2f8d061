"""Options that several commands share."""

import functools
import inspect
import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from pathlib import Path
from typing import IO, Annotated, Any, get_args

import typer

from fastent.cli.console import tell
from fastent.io.report import Report

_HERTZ = re.compile(r"(\S+?) ?([kKMG]?)(?i:hz|sps|s/s)?")
_PREFIXES = {"": 1, "K": 10**3, "M": 10**6, "G": 10**9}
# Lists with commas. One that is given twice is joined, so that its first part is not lost.
_LISTS = ("features", "classes", "snr")

Paths = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE_OR_FOLDER",
        readable=False,
        help="Recordings, or folders of them. Subfolder names are labels.",
    ),
]
Features = Annotated[
    str,
    typer.Option(
        "--features",
        "-f",
        metavar="LIST",
        help="Sets and features, as in radar7,sample_entropy:m=3. Add :as=NAME to name a column, "
        "or :missing=skip to pass over gaps. See `fastent features`.",
    ),
]
TableOutput = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="TABLE",
        help="A .csv, .parquet or .npz file. Without it, CSV goes to standard output.",
    ),
]
Jobs = Annotated[int, typer.Option("--jobs", "-j", metavar="N", help="Cores to use; -1 is all.")]


def _option(metavar: str, text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, **settings)


def _samples_or_time(text: str | None) -> int | str | None:
    try:
        return text and int(text)
    except ValueError:
        return text


def extent_option(text: str) -> Any:
    return _option("N", text, callback=_samples_or_time)


def hertz_option(text: str) -> Any:
    return _option("HZ", text, parser=_hertz)


def _hertz(text: str) -> float:
    """As radio tools take it: 250k, 2.4M or 100 Hz. A small m could be milli or mega."""
    match = _HERTZ.fullmatch(text.strip())
    with suppress(ValueError):
        if match:
            return float(Decimal(repr(float(match[1]))) * _PREFIXES[match[2].upper()])
    raise typer.BadParameter(f"it takes hertz such as 173.61, 250k or 2.4M; got {text!r}")


@dataclass(frozen=True)
class InputOptions:
    """How to read files and cut them into frames."""

    window: Annotated[
        str | None,
        extent_option(
            "A frame's samples, or its time, as in 30s. Without it, each signal is one frame."
        ),
    ] = None
    hop: Annotated[
        str | None, extent_option("The step between windows; by default the window.")
    ] = None
    labels: Annotated[
        str | None,
        _option(
            "FILE",
            "Labels over time: a file; 'own' for the recording's; or a folder or a pattern such "
            "as '*_hypnogram.edf', where * is the start of each recording's name.",
        ),
    ] = None
    key: Annotated[
        list[str] | None,
        _option("NAME", "Variables, columns or channels, by name or position from 0.", "--key"),
    ] = None
    axis: Annotated[
        int | None, _option("K", "The time axis. In a table, 0 makes each column a signal.")
    ] = None
    iq_axis: Annotated[
        int | None, _option("K", "The axis that holds I and Q; 1 for two columns or stereo.")
    ] = None
    format: Annotated[
        str | None, _option("TYPE", "Where the name does not tell: cu8, cs8, cs16, cf32, text...")
    ] = None
    rate: Annotated[
        float | None, hertz_option("The sampling rate, in place of the header's or the name's.")
    ] = None
    decimal: Annotated[
        str | None, _option("MARK", "'.' or ',', for a text table that could have either.")
    ] = None
    encoding: Annotated[
        str | None, _option("NAME", "The code page of a text file, such as cp1251.")
    ] = None
    skip_rows: Annotated[
        int | None, _option("N", "Lines of a text table to pass over before its samples.")
    ] = None
    classes: Annotated[
        str | None, _option("LIST", "Names for labels stored as numbers from 0 or one-hot rows.")
    ] = None
    annotations: Annotated[
        bool, typer.Option(help="Read a SigMF recording's annotated segments, or all of it.")
    ] = True


@dataclass(frozen=True)
class RunOptions:
    """Where the work is done, and what is shown of it."""

    jobs: Jobs = -1
    scheduler: Annotated[
        str | None, _option("ADDRESS", "Spread the work over this Dask scheduler's workers.")
    ] = None
    progress: Annotated[
        bool | None, typer.Option(help="Show a progress bar; by default, on a terminal.")
    ] = None


def source_options(
    inputs: InputOptions, running: RunOptions, output: object = None
) -> dict[str, Any]:
    """The keyword arguments of a library function that reads files and writes `output`."""
    # Dask logs a lost scheduler with a traceback, beside the error that it raises.
    logging.getLogger("distributed.client").disabled = running.scheduler is not None
    progress = running.progress
    if progress is None:
        tears_table = output is not None and not isinstance(output, Path) and sys.stdout.isatty()
        progress = sys.stderr.isatty() and not tears_table
    where = {"n_jobs": running.jobs, "processes": True, "scheduler": running.scheduler}
    return vars(inputs) | where | {"progress": progress, "report": Report(tell)}


def or_standard_output(output: Path | None) -> Path | IO[bytes]:
    if output is not None:
        return output
    sys.stdout.flush()
    sys.stdout.buffer.write(b"")  # a closed one fails now, not after the work
    return sys.stdout.buffer


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show each of a command's dataclass parameters to Typer as one option for each field, and
    let its lists be given in parts."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        one.name: one.annotation for one in own if is_dataclass(one.annotation)
    }
    parameters = [one.replace(kind=keyword) for one in own if one.name not in groups] + [
        inspect.Parameter(field.name, keyword, default=field.default, annotation=field.type)
        for group in groups.values()
        for field in fields(group)
    ]
    parameters = [_repeatable(one) if one.name in _LISTS else one for one in parameters]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        given |= {name: ",".join(given[name]) for name in _LISTS if given.get(name)}
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def _repeatable(parameter: inspect.Parameter) -> inspect.Parameter:
    option = get_args(parameter.annotation)[1]
    default = None if parameter.default is None else [parameter.default]
    return parameter.replace(annotation=Annotated[list[str] | None, option], default=default)
