"""Opening files as recordings."""

import codecs
import importlib
import itertools
import math
import stat
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastent.core.checks import integer, positive
from fastent.io import file_names
from fastent.io.companions import companions
from fastent.io.finding import File, PathLike, find_files
from fastent.io.options import Reading, ReadOptions
from fastent.io.picking import UnknownKeyError
from fastent.io.recording import Annotation, Channel, Recording
from fastent.io.report import listing


def read(
    path: PathLike,
    *,
    key: str | Iterable[str] | None = None,
    axis: int | None = None,
    iq_axis: int | None = None,
    format: str | None = None,
    rate: float | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    skip_rows: int | None = None,
    classes: Iterable[str] | None = None,
    annotations: bool = True,
    together: bool = False,
) -> list[Recording]:
    """Read the recordings in a file, or in all the files under a folder.

    Each channel, column, variable or annotated segment is a `Recording`, with its `name`,
    `rate`, `labels` and `snr`. Its `samples` have time along the last axis. Binary files stay on
    disk until then, and ``recording.read(rows, samples)`` reads only a part.

    Parameters
    ----------
    key
        Variables, columns or channels, by name, pattern (``"*_time"``) or position from 0.
    axis
        The time axis of the arrays as stored. In a table, 0 makes each column a signal.
    iq_axis
        The axis of length two that holds I and Q. With two channels, any value pairs them.
    format
        Where the name does not tell: "cu8", "cs8", "cs16", "cf32", "text", "radioml", ...
    rate
        Samples a second, in place of what the header or the name gives.
    decimal
        "." or ",", for a text table that could have either.
    encoding
        The code page of a text table that is not UTF-8, UTF-16 or Windows-1252.
    skip_rows
        How many lines of a table hold no samples. Names and a rate may still come from them.
    classes
        Names for labels that are stored as numbers from 0, or as one-hot rows.
    annotations
        Whether a SigMF recording gives its annotated segments, or all its samples.
    together
        Keep the channels that were recorded together in one `Recording`, whose samples are
        (channels, samples), or (frames, channels, samples) for epochs.

    Returns
    -------
    list of Recording

    Raises
    ------
    ValueError
        If a file is damaged, or can be read two ways. What was decided without doubt but may
        surprise, such as leaving out a time column, is a UserWarning.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "leads.csv").write_text("II;V5\\n0,5;1\\n1,5;2\\n2,5;4")
    ...     [(one.name, one.samples.tolist()) for one in read(folder)]
    [('II', [0.5, 1.5, 2.5]), ('V5', [1.0, 2.0, 4.0])]
    """
    options = read_options(
        key=key,
        axis=axis,
        iq_axis=iq_axis,
        format=format,
        rate=rate,
        decimal=decimal,
        encoding=encoding,
        skip_rows=skip_rows,
        classes=classes,
        annotations=annotations,
    )
    files, notes = find_files([path], options)
    recordings = []
    sources: dict[str, list[str]] = {}
    for file in files:
        try:
            found, said = open_file(file, options)
        except ValueError as error:
            raise ValueError(f"{file.source}: {error}") from error
        recordings += found if together else split_channels(found)
        for note in said:
            sources.setdefault(note, []).append(file.source)
    notes += [f"{listing(names, 2)}: {note}" for note, names in sources.items()]
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return recordings


def split_channels(recordings: list[Recording]) -> list[Recording]:
    """A recording for each channel, with the segments of one channel next to each other."""
    runs = itertools.groupby(recordings, lambda one: (one.name, one.channel_names))
    split = (zip(*(one.split() for one in run), strict=True) for _, run in runs)
    return [segment for channels in split for channel in channels for segment in channel]


def read_options(**given: Any) -> ReadOptions:
    """The keyword arguments of `read`, checked."""
    options = ReadOptions(**given)
    if options.decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ','; got {options.decimal!r}")
    if options.encoding is not None:
        try:
            codecs.lookup(options.encoding)
        except LookupError:
            raise ValueError(f"unknown encoding {options.encoding!r:.40}") from None
    skipped = options.skip_rows
    return replace(
        options,
        skip_rows=None if skipped is None else integer(0)("skip_rows", skipped),
        key=_words(options.key),
        classes=_words(options.classes),
        format=None if options.format is None else file_names.check_format(options.format),
        rate=None if options.rate is None else positive("rate", options.rate),
    )


def _words(given: str | Iterable[str] | None) -> tuple[str, ...]:
    items = [] if given is None else [given] if isinstance(given, str | int) else given
    return tuple(word.strip() for item in items for word in str(item).split(",") if word.strip())


def open_file(file: File, options: ReadOptions) -> tuple[list[Recording], list[str]]:
    """A file's recordings, and its reader's notes. Any fault of the file is a ValueError."""
    path = file.path
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is not a regular file")
    if not status.st_size:
        raise ValueError("it is empty")
    kind = options.format or file_names.told_format(path)
    if kind is None and path.suffix.lower() in file_names.UNTOLD:
        raise ValueError(
            "its name does not tell its format; pass `format=` with text, or with the type of its "
            "raw samples, such as cu8, cs16 or cf32"
        )
    if kind is None:
        raise ValueError(
            "its extension is not that of a format that fastent reads; if it is one of "
            f"{', '.join(file_names.READERS)} or raw samples, say which with `format=`"
        )
    file_names.check_extra(kind)
    module, function = file_names.READERS.get(kind, file_names.RAW_READER)
    reader = getattr(importlib.import_module(f"fastent.io.formats.{module}"), function)
    reading = Reading(path, kind, options)
    with blame_file(kind):
        found = reader(reading)
        rate = options.rate
        if kind not in file_names.READERS and not rate:
            rate = file_names.told_rate(reading)
    files = (path, *filter(Path.exists, companions(path)))
    recordings = []
    for recording in found:
        if hollow := [one.name for one in recording.channels if not one.length]:
            reading.notes.append(f"no samples in {listing(hollow)}")
        if len(hollow) < len(recording.channels) and recording.frame_count:
            recording = at_rate(recording, rate)
            depends = tuple(dict.fromkeys(files + recording.files))
            recording = replace(recording, source=file.source, files=depends)
            has_own = recording.labels is not None or recording.labelled_by_annotations
            recordings.append(
                recording.labelled(file.label) if file.label and not has_own else recording
            )
    if not recordings:
        raise ValueError("it holds no samples")
    return recordings, list(dict.fromkeys(reading.notes))


def at_rate(recording: Recording, rate: float | None) -> Recording:
    """A reader's recording at `rate`, or else at its own. Times stay with their samples."""
    channels = [one for one in recording.channels if one.length]
    annotations = recording.annotations
    if (scale := _time_scale(channels[0], rate)) != 1:
        annotations = tuple(
            Annotation(onset * scale, duration * scale, label)
            for onset, duration, label in annotations
        )
    retimed = tuple(_channel_at(one, rate) for one in channels)
    if retimed == recording.channels:
        return recording
    return replace(recording, channels=retimed, annotations=annotations)


def _usable(rate: float | None) -> float | None:
    return float(rate) if rate and 0 < rate < math.inf else None


def _time_scale(channel: Channel, rate: float | None) -> float:
    """From a reader's times, which are in samples where it found no rate, to those at `rate`."""
    return (_usable(channel.rate) or 1) / rate if rate else 1


def _channel_at(channel: Channel, rate: float | None) -> Channel:
    scale = _time_scale(channel, rate)
    rate = rate or _usable(channel.rate)
    if rate == channel.rate and not channel.stretches:
        return channel
    stretches = tuple(
        one._replace(time=one.time * scale if rate and one.time is not None else None)
        for one in channel.stretches
    )
    return replace(channel, rate=rate, stretches=stretches)


@contextmanager
def blame_file(kind: str) -> Iterator[None]:
    """File libraries raise errors of every type for a damaged file; make them one."""
    try:
        yield
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        if type(error) in (ValueError, UnknownKeyError) or (
            isinstance(error, OSError) and error.filename
        ):
            raise
        if isinstance(error, UnicodeDecodeError) and kind == "text":
            raise ValueError(f"it is not {error.encoding} text; see `encoding=`") from error
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise ValueError(f"damaged, truncated or not {kind}: {cause:.200}") from error
