"""Spreadsheets, through python-calamine. Each sheet is read as the text table that it shows."""

import csv
import functools
import io
from pathlib import Path
from typing import Any

from fastent.core.errors import import_extra
from fastent.io.formats.text.decoding import tidy
from fastent.io.formats.text.table import from_text
from fastent.io.options import Reading
from fastent.io.picking import from_each
from fastent.io.recording import Recording
from fastent.io.report import listing


def read_excel(reading: Reading) -> list[Recording]:
    sheets, wordy = sheet_texts(reading.path)
    if wordy:
        reading.notes.append(f"sheet {listing(wordy)} holds no table of numbers, and was left out")
    return from_each(
        {
            name: functools.partial(from_text, text, reading, f"{name}/" if len(sheets) > 1 else "")
            for name, text in sheets.items()
        }
    )


def sheet_texts(path: Path) -> tuple[dict[str, str], list[str]]:
    """The sheets with tables as tab-separated text, and the names of those with only words."""
    calamine = import_extra("python_calamine", "excel")
    sheets = {}
    wordy = []
    with calamine.CalamineWorkbook.from_path(str(path)) as book:
        worksheet = calamine.SheetTypeEnum.WorkSheet
        for name in [sheet.name for sheet in book.sheets_metadata if sheet.typ == worksheet]:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            if sum(map(_is_number, (cell for row in rows for cell in row))) > 1:
                sheets[name] = _as_text(rows)
            elif rows:
                wordy.append(name)
    return sheets, wordy


def _is_number(cell: Any) -> bool:
    """Numbers that were pasted in are often stored as text."""
    if isinstance(cell, str):
        return cell.strip("-+ ").replace(",", "").replace(".", "").isdecimal()
    return isinstance(cell, int | float)


def _as_text(rows: list[list[Any]]) -> str:
    margin = next(k for k in range(len(rows[0])) if any(row[k] != "" for row in rows))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    writer.writerows([_shown(cell) for cell in row[margin:]] for row in rows)
    return tidy(text.getvalue())


def _shown(cell: Any) -> Any:
    if isinstance(cell, str):
        return " ".join(cell.split())
    return (
        int(cell) if isinstance(cell, int | float) and abs(cell) < 2**53 and not cell % 1 else cell
    )
