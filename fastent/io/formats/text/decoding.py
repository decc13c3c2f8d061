"""From a file's bytes to text that has a row on each line."""

import math
import re
import unicodedata

import charset_normalizer

from fastent.io.options import Reading

MAX_BYTES = 2**29
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
# One list, as Python prints it or MATLAB's mat2str writes it.
_BRACKETED = re.compile(r"\s*\[([^\[\];]*)\][\s;]*")
# MATLAB displays 1 + 2i with spaces, which are not separators.
_SPACED_COMPLEX = re.compile(r"(?<=[\d.]) ([-+]) (?=[\d.,]+(?:[eE][-+]?\d+)?[ij]\b)")
# A line that ends inside a quoted cell, and the rest of its row.
_BROKEN_ROW = re.compile(
    r'^(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+(?<![^\n,;\t|"])"[^"]{1,2000}+"(?![^\r\n,;\t|"])'
    r'(?:[^"\n]*+"[^"]{0,2000}+")*+',
    re.M,
)
_ROW_OF_NUMBERS = re.compile(r"\n[-+]?[\d.][^\s,;|]*[,;\t|]")


def load_text(reading: Reading) -> str:
    if (size := reading.path.stat().st_size) > MAX_BYTES:
        raise ValueError(
            f"a text file may have {MAX_BYTES:,} bytes, and it has {size:,}; binary formats "
            "such as .npy have no limit"
        )
    data = reading.path.read_bytes()
    return tidy(data.decode(reading.options.encoding or find_encoding(data)))


def find_encoding(data: bytes) -> str:
    """A table is no prose: its units must not count against it, nor outweigh valid UTF-8."""
    start = data[:256]
    found = charset_normalizer.from_bytes(
        data,
        cp_isolation=_WIDE if 8 * start.count(0) > len(start) else _NARROW,
        threshold=math.inf,
        steps=1,
        chunk_size=64,
        preemptive_behaviour=False,
    )
    if not found:
        raise ValueError(
            "it is not text in UTF-8, UTF-16 or Windows-1252; name its code page with `encoding=`, "
            "or its format with `format=`"
        )
    return min(found, key=lambda match: match.encoding != "utf_8").encoding


def tidy(text: str) -> str:
    if "\0" in text:
        raise ValueError("it is not text; name its format with `format=`")
    text = text.rstrip("\x1a").replace("\u2212", "-").replace("\ufeff", "")
    text = unicodedata.normalize("NFC", text)
    if match := _BRACKETED.fullmatch(text):
        text = match[1]
    if " " in text and (" + " in text or " - " in text):
        text = _SPACED_COMPLEX.sub(r"\1", text)
    if '"' in text:
        end = text.rfind('"') + 1  # most tables quote only their header
        text = _BROKEN_ROW.sub(_on_one_line, text[:end]) + text[end:]
    return text


def _on_one_line(row: re.Match[str]) -> str:
    """Rows of numbers between two ditto marks stay rows."""
    return row[0] if _ROW_OF_NUMBERS.search(row[0]) else " ".join(row[0].splitlines())
