"""`fastent extract` as a Python call."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from fastent.core.durations import Extent
from fastent.core.parsing import parse_features, takes_channels
from fastent.io.finding import PathLike
from fastent.io.tables import check_table_path, join_columns
from fastent.pipeline.feature_table import TableOfFeatures
from fastent.pipeline.framing import Framing
from fastent.pipeline.source import Paths, is_stream, list_inputs, open_source


def extract_files(
    paths: Paths,
    features: str | Iterable[str] = "radar7",
    output: PathLike | IO[bytes] | None = None,
    *,
    window: Extent | None = None,
    hop: Extent | None = None,
    labels: PathLike | None = None,
    wide: bool = False,
    **options: Any,
) -> Any:
    """The feature table of files and folders of any size, as `fastent extract` makes it.

    It has a row for each frame of each channel, and of each pair of channels if a feature takes
    pairs. An interrupted call with an `output` file goes on from its finished chunks when it is
    made again.

    Parameters
    ----------
    paths : path, list of paths, or binary file
        Recordings, patterns, or folders whose subfolder names are labels. "-" or an open file is
        a stream of raw samples or text, and needs `format`.
    features : str or list of str
        As for `fastent.extract`.
    output : path or binary file, optional
        A .csv, .parquet or .npz file to write, or an open file for CSV.
    window, hop : int or str, optional
        The length of a frame and the step between two: samples, or a time such as "30s" at each
        channel's own rate. Without a window, each signal is one frame.
    labels : path or str, optional
        Labels over time: a file of annotations; "own" for the recording's; or a folder or a
        pattern such as "*_hypnogram.edf", in which `*` is the start of each recording's name.
    wide : bool
        One row a window, with a column for each channel and feature.
    **options
        Those of `fastent.read`; `n_jobs`; `progress=True` for a bar; `processes=True` to allow
        forking, as the command does; and `scheduler`, the address of a Dask scheduler.

    Returns
    -------
    dict or int
        The columns by name, which `pandas.DataFrame` takes; with an `output`, the number of rows.

    Raises
    ------
    FailedInputsError
        After the others are finished, if some files could not be read. Its `result` is what
        would have been returned. Notes arrive as warnings.

    Examples
    --------
    At 2 Hz, these four samples make two windows of a second.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "x.txt").write_text("1 3 10 20")
    ...     table = extract_files(folder, "mean", window="1s", rate=2)
    >>> table["time"].tolist(), table["mean"].tolist()
    ([0.0, 1.0], [2.0, 15.0])
    """
    specs = tuple(parse_features(features))
    target = Path(output) if isinstance(output, str | os.PathLike) else output
    path = target if isinstance(target, Path) else None
    check_table_path(path)
    inputs = list_inputs(paths)
    across = wide or takes_channels(specs)
    # The rows of a stream come a window at a time, however its samples happen to arrive.
    together = across or any(map(is_stream, inputs))
    framing = Framing(window, hop, together=together, all_rates=wide, rows_as_channels=across)
    with open_source(
        inputs, framing, output=path, labels=labels, streams=True, **options
    ) as source:
        table = TableOfFeatures(source, specs, wide)
        if not source.signals:
            source.report.raise_failures()
        if target is None:
            columns = join_columns(list(table.blocks()))  # type: ignore[arg-type]
            source.report.raise_failures(result=columns)
            return columns
        reading = {name: None if v == () else v for name, v in vars(source.reading).items()}
        framed = {"window": window, "hop": hop, "labels": labels, "wide": wide}
        metadata = {
            "parameters": {str(spec): spec.parameters for spec in specs},
            "options": framed | reading,
        }
        matrices = {"values": table.features} | ({"power_db": table.powers} if wide else {})
        blocks = table.blocks(as_csv=path is None or path.suffix.lower() == ".csv")
        return source.write(blocks, target, matrices=matrices, metadata=metadata)
