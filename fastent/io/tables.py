"""Tables written a block of rows at a time, as CSV, Parquet or .npz."""

import itertools
import json
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import orjson
from numpy.lib import format as npy

from fastent._version import __version__
from fastent.core.errors import import_extra
from fastent.io.atomic import atomic_write

FORMAT_VERSION = 1
# Arrays by name, of one length. Every block of a table has the same names and types.
Columns = dict[str, np.ndarray]
_Write = Callable[[Any], None]

_BINARY_ROWS = 2**15
_BINARY_VALUES = 2**22
_HEADER = re.compile(
    rb"(?:^|[,\xbf\xfe])source,((channel|frame),)?(start,|label,probability,)"
    rb".*(power_db|probability|bandwidth|frames)\b",
    re.I | re.M,
)
# A spreadsheet may have saved it again, with other separators and with quotes.
_AS_COMMAS = bytes.maketrans(b";\t", b",,")
_FORMULA = re.compile(r"\s*[=@]|[\t\r]|(?![-+](\d+(\.\d+)?)?\Z)\s*[-+]")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_MAY_NEED_CARE = (*'=@",;\t\r\n', "\0-", "\0+", "\0 ")


class CsvRows(NamedTuple):
    """A block that is already text."""

    header: bytes
    text: bytes
    length: int

    @classmethod
    def of(cls, block: Columns) -> "CsvRows":
        header = b",".join(_csv_texts(list(block))) + b"\n"
        if not count_rows(block):
            return cls(header, b"", 0)
        cells = []
        for _, neighbours in itertools.groupby(block.values(), key=lambda column: column.dtype):
            columns = list(neighbours)
            if _is_text(columns[0]):
                cells += [_csv_texts(column.tolist()) for column in columns]
            else:
                cells.append(_csv_numbers(np.array(columns).T.copy()))
        count = len(cells[0])
        pieces = ([b","] * (2 * len(cells) - 1) + [b"\n"]) * count
        for position, column_cells in enumerate(cells):
            pieces[2 * position :: 2 * len(cells)] = column_cells
        return cls(header, b"".join(pieces), count)


Block = Columns | CsvRows


def check_table_path(path: Path | None) -> None:
    """Refuse, before any work, a table that could not be written."""
    suffix = ".csv" if path is None else path.suffix.lower()
    if suffix not in (".csv", ".parquet", ".npz"):
        raise ValueError(f"{path}: a table's name must end in .csv, .parquet or .npz")
    if suffix == ".parquet":
        import_extra("pyarrow.parquet", "parquet")


def write_table(
    blocks: Iterable[Block],
    output: Path | IO[bytes],
    *,
    matrices: Mapping[str, Sequence[str]] | None = None,
    metadata: Mapping[str, Any] | None = None,
    **placing: Any,
) -> int:
    """Write `blocks` in the format of a path's extension, or as CSV to an open file.

    An existing file stays as it is until the last block is written; `placing` is as for
    `atomic_write`. An .npz file has an array for each column, except those that make up its
    `matrices`. Returns the number of rows.
    """
    path = output if isinstance(output, Path) else None
    check_table_path(path)
    about = {"format_version": FORMAT_VERSION, "fastent_version": __version__, **(metadata or {})}
    suffix = ".csv" if path is None else path.suffix.lower()
    count = 0
    with ExitStack() as stack:
        file: Any = output if path is None else stack.enter_context(atomic_write(path, **placing))
        if suffix == ".csv":
            write = _csv_writer(file)
        else:
            blocks = _merged(blocks)
            writer = _parquet_writer if suffix == ".parquet" else _npz_writer
            write = stack.enter_context(writer(file, about, matrices or {}))
        # Each block is written while the next is made.
        thread = stack.enter_context(ThreadPoolExecutor(1))
        writing = None
        for block in _with_rows(blocks):
            count += count_rows(block)
            if writing:
                writing.result()
            writing = thread.submit(write, block)
        if writing:
            writing.result()
    return count


def _with_rows(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks that have rows or, if none has, one that shows the columns."""
    empty = None
    has_rows = False
    for block in blocks:
        if count_rows(block):
            has_rows = True
            yield block
        else:
            empty = block
    if empty and not has_rows:
        yield empty


def count_rows(block: Block) -> int:
    if isinstance(block, CsvRows):
        return block.length
    return len(next(iter(block.values()), np.empty(0)))


def join_columns(blocks: Sequence[Columns]) -> Columns:
    """The rows of several blocks, as one."""
    if len(blocks) == 1:
        return dict(blocks[0])
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def is_feature_table(path: Path) -> bool:
    """Whether `path` is a table that one of our commands wrote."""
    with path.open("rb") as file:
        start = file.read(1024)
        if start.startswith(b"PAR1"):  # its metadata ends the file
            file.seek(-8, os.SEEK_END)
            size = int.from_bytes(file.read(4), "little")
            file.seek(max(0, file.tell() - 4 - size))
            return b'{"format_version": ' in file.read(size)
    if start.startswith(b"PK"):
        # Our first member is the metadata; its name follows a header of 30 bytes.
        return start.startswith(b"fastent.npy", 30)
    return _HEADER.search(start.translate(_AS_COMMAS, b'" \0')) is not None


def _merged(blocks: Iterable[Any]) -> Iterator[Columns]:
    """Small blocks joined, since each costs the binary writers time and space."""
    waiting: list[Columns] = []
    count = 0
    for block in blocks:
        waiting.append(block)
        count += count_rows(block)
        if count >= min(_BINARY_ROWS, _BINARY_VALUES // max(1, len(block))):
            yield join_columns(waiting)
            waiting = []
            count = 0
    if waiting:
        yield join_columns(waiting)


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
    if np.isfinite(matrix).all():
        return rows.split(b"],[")
    lines = rows.replace(b"null", b"nan").split(b"],[")
    for row in np.flatnonzero(np.isinf(matrix).any(axis=1)):
        lines[row] = ",".join(map(repr, matrix[row].tolist())).encode()
    return lines


def _csv_texts(texts: list[str]) -> list[bytes]:
    """Most columns need no care, which one search of them all shows."""
    if texts[0] is texts[-1] and texts.count(texts[0]) == len(texts):
        return [_csv_cell(texts[0])] * len(texts)
    joined = "\0" + "\0".join(texts)
    if not any(mark in joined for mark in _MAY_NEED_CARE) and joined.count("\0") == len(texts):
        return joined[1:].encode(errors="backslashreplace").split(b"\0")
    encoded = {text: _csv_cell(text) for text in set(texts)}
    return [encoded[text] for text in texts]


def _csv_writer(file: IO[bytes]) -> _Write:
    has_header = False

    def write(block: Block) -> None:
        nonlocal has_header
        rows = block if isinstance(block, CsvRows) else CsvRows.of(block)
        if not has_header:
            file.write(rows.header)
            has_header = True
        file.write(rows.text)
        file.flush()

    return write


@contextmanager
def _parquet_writer(
    file: IO[bytes], about: Mapping[str, Any], matrices: object
) -> Iterator[_Write]:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    writer = None

    def write(block: Columns) -> None:
        nonlocal writer
        empty = {
            n: arrow.array([], "string") for n, c in block.items() if _is_text(c) and not len(c)
        }
        table = arrow.table(block | empty, metadata={"fastent": json.dumps(about, default=str)})
        if writer is None:
            texts = [name for name, column in block.items() if _is_text(column)]
            writer = parquet.ParquetWriter(file, table.schema, use_dictionary=texts)
        writer.write_table(table)

    try:
        yield write
    finally:
        if writer is not None:
            writer.close()


class _Spool:
    """One array of an .npz file. A zip takes them one at a time, so each waits in its own file."""

    def __init__(self, file: IO[bytes], first: np.ndarray) -> None:
        self.file, self.rows, self.row_shape = file, 0, first.shape[1:]
        self.is_text = _is_text(first)
        self.dtype = np.dtype("U1") if self.is_text else first.dtype

    def append(self, block: np.ndarray) -> None:
        self.rows += len(block)
        if self.is_text:  # its width is known only at the end
            texts = block.tolist()
            self.dtype = np.promote_types(self.dtype, f"U{max(map(len, texts), default=1)}")
            self.file.write(orjson.dumps(texts) + b"\n")
        else:
            self.file.write(block.astype(self.dtype, copy=False).tobytes())

    def copy_to(self, member: IO[bytes]) -> None:
        shape = (self.rows, *self.row_shape)
        header = {"descr": self.dtype.str, "fortran_order": False, "shape": shape}
        npy.write_array_header_1_0(member, header)
        self.file.seek(0)
        if self.is_text:
            for line in self.file:
                member.write(np.array(orjson.loads(line), self.dtype).tobytes())
        else:
            shutil.copyfileobj(self.file, member)


@contextmanager
def _npz_writer(
    file: IO[bytes], about: Mapping[str, Any], matrices: Mapping[str, Sequence[str]]
) -> Iterator[_Write]:
    spools: dict[str, _Spool] = {}

    def write(block: Columns) -> None:
        for matrix, names in matrices.items():
            block[matrix] = np.column_stack([block.pop(name) for name in names])
        for name, column in block.items():
            if name not in spools:
                waiting = tempfile.TemporaryFile(dir=Path(file.name).parent)  # noqa: SIM115
                spools[name] = _Spool(stack.enter_context(waiting), column)
            spools[name].append(column)

    with ExitStack() as stack:
        yield write
        archive = stack.enter_context(zipfile.ZipFile(file, "w", compresslevel=1))
        texts = {"fastent": json.dumps(about, default=str), "names": matrices.get("values", ())}
        texts |= {f"{matrix}_names": matrices[matrix] for matrix in matrices.keys() - {"values"}}
        for name, value in texts.items():
            with archive.open(f"{name}.npy", "w") as member:
                npy.write_array(member, np.array(value, str))
        for name, spool in spools.items():
            archive.compression = zipfile.ZIP_DEFLATED if spool.is_text else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                spool.copy_to(member)
