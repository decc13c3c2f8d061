"""The table of a scan: a row for each signal, in seconds, hertz and baud."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from fastent.io.tables import Columns
from fastent.pipeline.frames import Frames
from fastent.pipeline.run import run
from fastent.pipeline.source import Source
from fastent.scanning.blocks import Labeller, ScanBlock, block_shape
from fastent.scanning.stitching import Sighting, Stitcher

_TYPES = {
    "source": object,
    "channel": object,
    "start": np.int64,
    "samples": np.int64,
    "time": float,
    "duration": float,
    "offset": float,
    "frequency": float,
    "bandwidth": float,
    "snr": float,
    "label": object,
    "probability": float,
    "symbol_rate": float,
}
# Frequencies keep this many digits of the bandwidth, which is more than is known of them.
_DIGITS = 4


def scan_source(
    source: Source, labeller: Labeller, centres: Mapping[str, float]
) -> Iterator[Columns]:
    """Blocks of the table, of which the first is empty. `centres` override the sources' own.

    A file's signals come in the order of their starts. A stream's come as they end.
    """
    is_live = not len(source)
    names = [name for name in _TYPES if name != "channel" or _has_channels(source)]

    def columns(rows: list[dict[str, object]]) -> Columns:
        return {name: np.array([row[name] for row in rows], _TYPES[name]) for name in names}

    yield columns([])
    tracks: dict[tuple[str, str], _Track] = {}
    for rows in run(source, ScanBlock(labeller)):
        ended = []
        for block, found in rows.by_block():
            key = (block.source, block.channel[0])
            span = range(int(block.start[0]), int(block.start[0]) + block.length)
            if key in tracks and not tracks[key].stitcher.continues_with(span):
                ended += tracks.pop(key).finish()
            if key not in tracks:
                stitcher = Stitcher(block_shape(block.rate)[1])
                tracks[key] = _Track(block, centres.get(block.source), stitcher)
            ended += tracks[key].add(span, found, is_live)
            if not is_live and span.stop == block.recording.start + block.stretch.stop:
                ended += tracks.pop(key).finish()
        if ended:
            yield columns(ended)
    if ended := [row for track in tracks.values() for row in track.finish()]:
        yield columns(ended)


def _has_channels(source: Source) -> bool:
    """Whether some file holds several signals."""
    rows: dict[str, set[tuple[str, ...]]] = {}
    for frames in source.signals:
        rows.setdefault(frames.source, set()).add(tuple(frames.recording.channel_names))
    is_many = any(frames.recording.row_count > 1 for frames in source.signals)
    return is_many or any(len(names) > 1 for names in rows.values())


@dataclass
class _Track:
    """One stretch of one channel, from its `first` block on."""

    first: Frames
    frequency: float | None
    stitcher: Stitcher
    ended: list[Sighting] = field(default_factory=list)

    def add(self, span: range, found: Columns, is_live: bool) -> list[dict[str, object]]:
        placed = found | {name: found[name] + span.start for name in ("start", "stop")}
        cells = zip(*(column.tolist() for column in placed.values()), strict=True)
        sightings = [Sighting(**dict(zip(placed, row, strict=True))) for row in cells]
        self.ended += self.stitcher.add(span, sightings)
        horizon = math.inf if is_live else self.stitcher.horizon
        due = [one for one in self.ended if one.start < horizon]
        self.ended = [one for one in self.ended if one.start >= horizon]
        return self._rows(due)

    def finish(self) -> list[dict[str, object]]:
        return self._rows(self.ended + self.stitcher.finish())

    def _rows(self, sightings: Iterable[Sighting]) -> list[dict[str, object]]:
        return [
            self._row(one) for one in sorted(sightings, key=lambda one: (one.start, one.offset))
        ]

    def _row(self, one: Sighting) -> dict[str, object]:
        first = self.first
        scale = first.rate or 1
        seconds = 1 / first.rate if first.rate else math.nan
        began = math.nan if first.time is None else float(first.time[0])
        centre = first.stretch.frequency if self.frequency is None else self.frequency
        places = _DIGITS - 1 - math.floor(math.log10(one.bandwidth * scale))
        offset = round(one.offset * scale, places)
        return {
            "source": first.source,
            "channel": first.channel[0],
            "start": one.start,
            "samples": one.length,
            "time": round(began + (one.start - int(first.start[0])) * seconds, 9),
            "duration": round(one.length * seconds, 9),
            "offset": offset,
            "frequency": centre + offset if centre is not None and first.rate else math.nan,
            "bandwidth": round(one.bandwidth * scale, places),
            "snr": round(one.snr, 1),
            "label": one.label,
            "probability": round(one.probability, 3),
            "symbol_rate": float(f"{one.symbol_rate * scale:.5g}"),
        }
