"""Tables written a block of rows at a time, as CSV, Parquet or .npz."""

import itertools
import json
import re
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson
from numpy.lib import format as npy
from numpy.typing import ArrayLike

from fastent._version import __version__
from fastent.engine.errors import import_extra
from fastent.io.atomic import atomic_write

FORMAT_VERSION = 1
# Columns by name, of one length. Every block of a table has the same names and types.
Block = Mapping[str, ArrayLike]
_Columns = dict[str, np.ndarray]

_CSV_ROWS, _BINARY_ROWS = 2**10, 2**15
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|(?![-+]\d+(\.\d+)?\Z)\s*[-+]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def check_table_path(path: Path | None) -> None:
    """Refuse, before any work, a table that could not be written."""
    suffix = ".csv" if path is None else path.suffix.lower()
    if suffix not in (".csv", ".parquet", ".npz"):
        raise ValueError(f"{path}: a table's name must end in .csv, .parquet or .npz")
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet")


def write_table(
    blocks: Iterable[Block],
    path: Path | None = None,
    *,
    features: Sequence[str] = (),
    metadata: Mapping[str, Any] | None = None,
    scratch: Path | None = None,
) -> None:
    """Write `blocks` to `path` in the format of its extension, or as CSV to standard output.

    An existing file stays as it is until the last block is written. An .npz file has an array
    for each column, except that the `features` make up its matrix `values`.
    """
    check_table_path(path)
    if path is None:
        sys.stdout.flush()
        _write_csv(_merged(blocks, _CSV_ROWS), sys.stdout.buffer)
        return
    about = {"format_version": FORMAT_VERSION, "fastent_version": __version__, **(metadata or {})}
    with atomic_write(path, scratch) as file:
        if path.suffix.lower() == ".csv":
            _write_csv(_merged(blocks, _CSV_ROWS), file)
        elif path.suffix.lower() == ".parquet":
            _write_parquet(_merged(blocks, _BINARY_ROWS), file, json.dumps(about))
        else:
            _write_npz(_merged(blocks, _BINARY_ROWS), file, json.dumps(about), features)


def is_feature_table(path: Path) -> bool:
    """Whether `path` is a table that `fastent extract` wrote."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return {"fastent.npy", "power_db.npy"} <= set(archive.namelist())
    with path.open("rb") as file:
        return re.match(rb"source,channel,start,[\w,]*power_db,", file.read(100)) is not None


def _merged(blocks: Iterable[Block], rows: int) -> Iterator[_Columns]:
    """Small blocks joined until they have `rows`, since each costs the writers some time."""
    waiting: list[Block] = []
    count = 0
    for block in itertools.chain(blocks, [None]):
        if block is not None:
            waiting.append(block)
            count += np.size(next(iter(block.values())))
        if waiting and (count >= rows or block is None):
            yield {name: np.concatenate([one[name] for one in waiting]) for name in waiting[0]}
            waiting, count = [], 0


def _is_text(column: np.ndarray) -> bool:
    return column.dtype.kind in "OU"


def _csv_cell(text: str) -> bytes:
    """`text` so that a spreadsheet shows it and does not run it."""
    if _FORMULA.match(text):
        text = "'" + text
    if _NEEDS_QUOTES.search(text):
        text = '"' + text.replace('"', '""') + '"'
    return text.encode(errors="backslashreplace")


def _csv_numbers(matrix: np.ndarray) -> list[bytes]:
    """Rows of shortest exact decimals. orjson prints them ten times faster than `repr`."""
    rows = orjson.dumps(matrix, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2]
    lines = rows.replace(b"null", b"nan").split(b"],[")
    for row in np.flatnonzero(np.isinf(matrix).any(axis=1)):
        lines[row] = ",".join(map(repr, matrix[row].tolist())).encode()
    return lines


def _write_csv(blocks: Iterable[_Columns], file: IO[bytes]) -> None:
    for index, block in enumerate(blocks):
        if index == 0:
            file.write(b",".join(map(_csv_cell, block)) + b"\n")
        cells: list[Iterable[bytes]] = []
        for _, neighbours in itertools.groupby(block.values(), key=lambda column: column.dtype):
            columns = list(neighbours)
            if not _is_text(columns[0]):
                cells.append(_csv_numbers(np.column_stack(columns)))
                continue
            for texts in (column.tolist() for column in columns):
                encoded = {text: _csv_cell(str(text)) for text in set(texts)}
                cells.append(map(encoded.__getitem__, texts))
        file.write(b"\n".join(map(b",".join, zip(*cells, strict=False))) + b"\n")
        file.flush()


def _write_parquet(blocks: Iterable[_Columns], file: IO[bytes], about: str) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    with ExitStack() as stack:
        writer = None
        for block in blocks:
            table = arrow.table(block, metadata={"fastent": about})
            if writer is None:
                texts = [name for name, column in block.items() if _is_text(column)]
                writer = parquet.ParquetWriter(file, table.schema, use_dictionary=texts)
                stack.enter_context(writer)
            writer.write_table(table)


def _write_npz(
    blocks: Iterable[_Columns], file: IO[bytes], about: str, features: Sequence[str]
) -> None:
    """A zip takes one array at a time, so each waits in a file of its own until the last row."""
    with ExitStack() as stack:
        waiting: dict[str, IO[bytes]] = {}
        sizes: list[int] = []
        dtypes: dict[str, np.dtype] = {}
        for block in blocks:
            if features:
                block["values"] = np.column_stack([block.pop(name) for name in features])
            sizes.append(len(next(iter(block.values()))))
            for name, column in block.items():
                if name not in waiting:
                    folder = Path(file.name).parent
                    waiting[name] = stack.enter_context(tempfile.TemporaryFile(dir=folder))
                if _is_text(column):
                    texts = column.tolist()
                    waiting[name].write(orjson.dumps(texts) + b"\n")
                    dtype = np.dtype(f"U{max(1, *map(len, texts))}")
                else:
                    waiting[name].write(column.tobytes())
                    dtype = column.dtype
                dtypes[name] = np.promote_types(dtypes.get(name, dtype), dtype)

        archive = stack.enter_context(zipfile.ZipFile(file, "w", compresslevel=1))
        for name, array in {"fastent": np.array(about), "names": np.array(features, str)}.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, array)
        for name, spool in waiting.items():
            dtype = dtypes[name]
            shape = (sum(sizes), len(features)) if features and name == "values" else (sum(sizes),)
            archive.compression = zipfile.ZIP_DEFLATED if dtype.kind == "U" else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
                npy.write_array_header_1_0(member, header)
                spool.seek(0)
                if dtype.kind == "U":
                    member.writelines(
                        np.array(orjson.loads(line), dtype).tobytes() for line in spool
                    )
                else:
                    shutil.copyfileobj(spool, member)
