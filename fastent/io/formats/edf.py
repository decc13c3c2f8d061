"""EDF and BDF, in physical units.

After the header come records of a fixed duration, each with a run of samples from every channel.
The header is read here because EDF libraries load all of a BDF file at once.
"""

import itertools
from collections.abc import Callable

import numpy as np

from fastent.io.choices import pick_channels
from fastent.io.recording import Array, Recording, Region, Request
from fastent.io.stored import check_size, stored_array

_BLOCK = 256
# Each field is given for all channels in turn.
_FIELD_WIDTHS = {
    "label": 16,
    "transducer": 80,
    "unit": 8,
    "physical_min": 8,
    "physical_max": 8,
    "digital_min": 8,
    "digital_max": 8,
    "filter": 80,
    "samples": 8,
}


def read_edf(request: Request) -> list[Recording]:
    size = request.path.stat().st_size
    with request.path.open("rb") as file:
        header = file.read(_BLOCK).decode("latin-1")
        if not header.startswith(("0", "\xffBIOSEMI")) or not header[252:].strip().isdecimal():
            raise ValueError("it does not begin with an EDF or BDF header")
        count = int(header[252:])
        offset = _BLOCK * (count + 1)
        check_size(size, offset)
        fields = {
            field: [file.read(width).decode("latin-1").strip(" \0") for _ in range(count)]
            for field, width in _FIELD_WIDTHS.items()
        }
    width = 2 if header[0] == "0" else 3
    edges = [0, *itertools.accumulate(map(int, fields["samples"]))]
    records, duration = int(header[236:244]), float(header[244:252])
    if records < 0:  # the recorder did not come back to fill it in
        records = (size - offset) // (edges[-1] * width)
    check_size(size, offset + records * edges[-1] * width)
    if header[193:197] == "DF+D":
        request.notes.append("its records may have gaps between them; they were joined end to end")
    data = stored_array(request.path, offset, (records, edges[-1], width), np.dtype(np.uint8))

    channels = []
    for index, label in enumerate(fields["label"]):
        columns = range(edges[index], edges[index + 1])
        if label.endswith("DF Annotations") or not columns:
            continue
        low, high, least, most = (
            float(fields[field][index].replace(",", "."))
            for field in ("physical_min", "physical_max", "digital_min", "digital_max")
        )
        gain = (high - low) / (most - least) if most != least and high != low else 1.0
        fetch = _channel(data, columns, gain, low - gain * least)
        rate = len(columns) / duration if duration else None
        channels.append(
            Recording(label or str(index), (records * len(columns),), False, fetch, rate)
        )
    return pick_channels(channels, request)


def _channel(
    data: Array, columns: range, gain: float, zero: float
) -> Callable[[Region], np.ndarray]:
    def fetch(region: Region) -> np.ndarray:
        (samples,), width = region, data.shape[2]
        first, skipped = divmod(samples.start, len(columns))
        records = slice(first, -(-samples.stop // len(columns)))
        stored = data[records, slice(columns.start, columns.stop), slice(0, width)]
        # Little-endian bytes go to the top of an int32, and a shift brings the sign down.
        padded = np.zeros((stored.size // width, 4), np.uint8)
        padded[:, -width:] = stored.reshape(-1, width)
        digital = padded.view("<i4")[skipped:, 0] >> 8 * (4 - width)
        return digital[: samples.stop - samples.start] * gain + zero

    return fetch
