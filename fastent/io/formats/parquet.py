"""Parquet tables, through pyarrow, a row group at a time."""

import functools
import itertools
import json
from pathlib import Path
from typing import Any

import numpy as np

from fastent.core.errors import import_extra
from fastent.io.columns import Column, date_column, find_roles, from_table, text_column
from fastent.io.formats.text.grid import Grid, Texts
from fastent.io.formats.text.table import from_rows
from fastent.io.lazy_arrays import LazyArray, Region, whole
from fastent.io.options import Reading
from fastent.io.recording import Recording

_KEPT_GROUPS = 4


class _Table:
    """A file that is open only while a part of a column is decoded."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._parquet = import_extra("pyarrow.parquet", "parquet")
        with path.open("rb") as raw:
            file = self._parquet.ParquetFile(raw)
        self.metadata = file.metadata
        self.schema = file.schema_arrow
        sizes = (file.metadata.row_group(k).num_rows for k in range(file.num_row_groups))
        self.edges = [0, *itertools.accumulate(sizes)]

    def decode(self, name: str, groups: range) -> np.ndarray:
        with self._path.open("rb") as raw:
            file = self._parquet.ParquetFile(raw, metadata=self.metadata)
            return file.read_row_groups(groups, [name], use_threads=False)[0].to_numpy()

    def everything(self, name: str) -> np.ndarray:
        return self.decode(name, range(len(self.edges) - 1))

    def lazy(self, name: str, dtype: np.dtype) -> LazyArray:
        def fetch(region: Region) -> np.ndarray:
            (rows,) = region
            first = int(np.searchsorted(self.edges, rows.start, side="right")) - 1
            parts = [np.empty(0, dtype)]
            for group in range(first, int(np.searchsorted(self.edges, rows.stop))):
                decoded = _decoded(self, group)
                if name not in decoded:
                    decoded[name] = self.decode(name, range(group, group + 1))
                start = self.edges[group]
                part = decoded[name][max(0, rows.start - start) : rows.stop - start]
                parts.append(part.astype(float) if part.dtype == object else part)
            return np.concatenate(parts)

        return LazyArray((self.edges[-1],), dtype, fetch)


@functools.lru_cache(_KEPT_GROUPS)
def _decoded(table: _Table, group: int) -> dict[str, np.ndarray]:
    """The columns of a row group that were decoded lately, for the next block to use."""
    return {}


def read_parquet(reading: Reading) -> list[Recording]:
    table = _Table(reading.path)
    columns = [one for field in table.schema if (one := _column(table, field, reading))]
    if len(columns) < len(table.schema) and all(one.is_text for one in columns):
        raise ValueError("its cells hold lists or records; each must hold one number")
    # pandas writes its index last, and elsewhere a table's index comes first.
    about = json.loads((table.schema.metadata or {}).get(b"pandas", "{}"))
    columns.sort(key=lambda one: one.name not in about.get("index_columns", ()))
    columns = [one._replace(name="") if "__index_level" in one.name else one for one in columns]
    if reading.options.axis not in (1, -1):
        return [from_table(columns, find_roles(columns, reading), {}, reading)]

    values = np.full((table.edges[-1], len(columns)), np.nan)
    texts = {}
    for position, column in enumerate(columns):
        if column.is_text or column.is_date:
            texts[position] = Texts(map(str, whole(column.values)))
        else:
            values[:, position] = whole(column.values)
    grid = Grid(values, np.zeros(values.shape, bool), texts)
    return from_rows(grid, [column.name for column in columns], {}, reading)


def _column(table: _Table, field: Any, reading: Reading) -> Column | None:
    types = import_extra("pyarrow.types", "parquet")
    name = field.name
    if types.is_nested(field.type):
        reading.notes.append(f"column {name} holds lists or records, and was left out")
        return None
    if types.is_timestamp(field.type) or types.is_duration(field.type):
        return date_column(name, table.everything(name))
    if types.is_integer(field.type):
        return Column(name, table.lazy(name, np.dtype(np.int64)))
    if any(test(field.type) for test in (types.is_floating, types.is_decimal, types.is_boolean)):
        return Column(name, table.lazy(name, np.dtype(float)))
    return text_column(name, ["" if cell is None else str(cell) for cell in table.everything(name)])
