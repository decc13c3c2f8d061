"""`fastent.scan` and `fastent.scan_files`."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from numpy.typing import ArrayLike

from fastent.core.checks import positive
from fastent.core.framing import as_samples
from fastent.core.workers import check_jobs
from fastent.io.file_names import told_frequencies
from fastent.io.options import ReadOptions
from fastent.io.reader import PathLike, at_rate
from fastent.io.recording import Channel, Recording
from fastent.io.report import Report
from fastent.io.tables import Columns, check_table_path, join_columns
from fastent.pipeline.files import InMemory
from fastent.pipeline.source import Paths, Source, open_source
from fastent.radio.finder import MIN_SAMPLES
from fastent.scanning.annotations import SUFFIX, Annotator
from fastent.scanning.blocks import Blocks, Labeller, ReadyLabeller, check_length
from fastent.scanning.table import scan_source
from fastent.scanning.trained import TrainedLabeller


def scan(
    samples: ArrayLike | Recording,
    *,
    rate: float | None = None,
    frequency: float | None = None,
    model: Any = None,
    n_jobs: int | None = -1,
) -> Columns:
    """Find, measure and name every signal in a capture.

    Each signal is found in time and frequency, tuned to, filtered and resampled to its own
    bandwidth, so its label depends on neither the tuning nor the sampling rate.

    Parameters
    ----------
    samples : 1-D array, complex or real, or a `Recording`
    rate : float, optional
        Samples a second. Without it, frequencies are in cycles a sample and times are NaN.
    frequency : float, optional
        The capture's centre in Hz, which gives the column of that name.
    model : ModulationRecognizer, optional
        One from ``fastent train --cut``, in place of the ready model.

    Returns
    -------
    dict
        Columns by name, which `pandas.DataFrame` takes, with a row for each signal: `source`,
        `start`, `samples`, `time`, `duration`, `offset`, `frequency`, `bandwidth` (of 99% of its
        power), `snr` (dB in that band), `label`, `probability` and `symbol_rate`.

    Examples
    --------
    >>> import fastent
    >>> scene = fastent.simulate.scene(1, 0.2, classes=["QPSK"], snr_db=20, seed=0)
    >>> scan(scene.samples, rate=scene.rate)["label"].tolist()
    ['QPSK']
    """
    check_jobs(n_jobs)
    _check_frequency(frequency)
    rate = None if rate is None else positive("rate", rate)
    recording = samples if isinstance(samples, Recording) else _recording_of(samples)
    if rate is not None:
        recording = at_rate(recording, rate)
    source = Source(ReadOptions(), Report(lambda line: None), n_jobs, progress=False)
    source.signals = Blocks().cut([recording], lambda note: None)
    for frames in source.signals:
        check_length(frames)
    centres = {} if frequency is None else _centres(source, frequency)
    with source.cleanup:
        table = join_columns(list(scan_source(source, _labeller(model), centres)))
    source.report.raise_failures(result=table)
    return table


def _recording_of(samples: ArrayLike) -> Recording:
    if isinstance(samples, str | os.PathLike):
        raise TypeError("scan takes samples; scan_files takes a path")
    array = as_samples(samples)
    if array.ndim != 1 or len(array) < MIN_SAMPLES:
        raise ValueError(
            f"a capture is one signal of {MIN_SAMPLES} samples or more, with I and Q as complex "
            f"numbers; got shape {array.shape}"
        )
    channel = Channel("", len(array), None, array.dtype.kind == "c")
    return Recording("", (channel,), InMemory(array[None, None], [0], 0, "samples"))


def scan_files(
    paths: Paths,
    output: PathLike | IO[bytes] | None = None,
    *,
    frequency: float | None = None,
    model: Any = None,
    **options: Any,
) -> Any:
    """As `scan`, for files and folders of any size or for a stream, as `fastent scan` does it.

    With an `output` file, an interrupted call goes on where it stopped when it is made again.

    Parameters
    ----------
    paths : path, list of paths, or open binary file
    output : path or binary file, optional
        A .csv, .parquet or .npz table, an open file for CSV, or the .sigmf-meta file to which
        one capture's signals are added as annotations.
    frequency, model
        As for `scan`. Without `frequency`, it is taken from a header or else from the file's name.
    **options
        As for `extract_files`.

    Returns
    -------
    dict or int
        The columns by name; with an `output`, the number of signals.
    """
    target = Path(output) if isinstance(output, str | os.PathLike) else output
    path = target if isinstance(target, Path) else None
    if path is not None and path.suffix.lower() == SUFFIX:
        # The capture's own metadata is the one input that may be written to.
        with open_scan(
            paths, frequency, model, output=path, adds_to_output=True, **options
        ) as opened:
            source, table, centres = opened
            source.report.raise_failures()
            # A guess must not change what the edges of the annotations that are there mean.
            centre = frequency if path.exists() else centres.get(source.signals[0].source)
            annotator = Annotator.of(source, path, centre)
            rows = join_columns(list(table))
            source.report.raise_failures(f"{path} is left as it was")
            return annotator.write(rows)
    check_table_path(path)
    with open_scan(paths, frequency, model, output=path, streams=True, **options) as opened:
        source, table, _ = opened
        if target is not None:
            return source.write(table, target)
        rows = join_columns(list(table))
        source.report.raise_failures(result=rows)
        return rows


class Scan(NamedTuple):
    """The opened inputs, and their table, which is made as it is read.

    `centres` has the frequency of each source for which the caller or the file's name gave one.
    """

    source: Source
    table: Iterator[Columns]
    centres: dict[str, float]


@contextmanager
def open_scan(paths: Paths, frequency: float | None, model: Any, **options: Any) -> Iterator[Scan]:
    _check_frequency(frequency)
    labeller = _labeller(model)
    reading: dict[str, Any] = options | {"annotations": False, "single_precision": True}
    with open_source(paths, Blocks(), **reading) as source:
        source.refuse(check_length)
        if not source.signals:
            source.report.raise_failures()
        centres = _centres(source, frequency)
        for frames in source.signals:
            if frames.rate is None:
                note = "its rate is unknown, so frequencies are in cycles a sample; see `rate=`"
                source.report.note(frames.source, note)
        source.report.flush()
        yield Scan(source, scan_source(source, labeller, centres), centres)


def _labeller(model: Any) -> Labeller:
    return ReadyLabeller() if model is None else TrainedLabeller.of(model)


def _check_frequency(frequency: float | None) -> None:
    if frequency is not None and not math.isfinite(frequency):
        raise ValueError(f"`frequency=` must be a number of hertz; got {frequency}")


def _centres(source: Source, frequency: float | None) -> dict[str, float]:
    """By source: the given frequency, or else the one in the name of I/Q that has none."""
    if frequency is not None:
        if any(frames.rate is None for frames in source.signals):
            raise ValueError(
                "`frequency=` is in hertz, so it needs the sampling rate; pass `rate=`"
            )
        return {frames.source: frequency for frames in source.signals}
    centres = {}
    for frames in source.signals:
        recording = frames.recording
        is_tuned = any(stretch.frequency is not None for stretch in recording.stretches)
        if is_tuned or not (frames.rate and recording.is_complex and recording.files):
            continue
        told = told_frequencies(recording.files[0], frames.rate)
        if len(told) == 1:
            (centres[frames.source],) = told
            note = f"a centre of {centres[frames.source]:,.12g} Hz was taken from its name"
            source.report.note(frames.source, f"{note}; see `frequency=`")
        elif told:
            note = "the centre in its name can be read two ways, so none was; see `frequency=`"
            source.report.note(frames.source, note)
    return centres
