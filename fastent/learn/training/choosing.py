"""Which frames of opened files a recogniser gets."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastent.io.recording import Recording, Stretch
from fastent.learn.estimators.folds import sample_rows
from fastent.learn.estimators.layout import Layout, has_features
from fastent.learn.training.steps import Detect, ModelFeatures
from fastent.pipeline.frames import Frames
from fastent.pipeline.run import run
from fastent.pipeline.source import Source

Place = tuple[Recording, Stretch]


def place_of(frames: Frames) -> Place:
    """What a signal has in common with its blocks, and with no other."""
    return frames.recording, frames.stretch


class Detection(NamedTuple):
    """Of the signals with several windows: which of each one's frames the gate keeps, and whether
    nothing at all was found in it."""

    kept: dict[Place, NDArray[np.bool_]]
    is_noise: dict[Place, bool]

    @classmethod
    def of(cls, source: Source) -> "Detection":
        windowed = [one for one in source.signals if len(one.windows) > 1]
        whole = [replace(one, kept=None, others=()) for one in windowed]
        masks = defaultdict(list)
        is_noise: dict[Place, bool] = {}
        for rows in run(replace(source, signals=whole), Detect()) if whole else ():
            for block, columns in rows.by_block():
                place = place_of(block)
                masks[place].append(columns["kept"])
                is_noise[place] = is_noise.get(place, True) and bool(columns["is_noise"][0])
        source.drop_failed()
        kept = {}
        for signal in windowed:
            if signal.source not in source.report.failed:
                active = np.concatenate(masks[place_of(signal)])
                kept[place_of(signal)] = (
                    active if signal.kept is None else active[signal.kept.ravel()]
                )
        return cls(kept, is_noise)

    def quiet(self, source: Source) -> list[Frames]:
        """The windows between bursts."""
        masks = ((signal, self.kept.get(place_of(signal))) for signal in source.signals)
        return [signal.keep(~mask) for signal, mask in masks if mask is not None and not mask.all()]

    def gate(self, source: Source) -> None:
        """Leave those out."""
        total = len(source)
        masks = ((signal, self.kept.get(place_of(signal))) for signal in source.signals)
        signals = [signal if mask is None else signal.keep(mask) for signal, mask in masks]
        source.signals = [signal for signal in signals if len(signal)]
        if quiet := total - len(source):
            source.report.tell(
                f"left out {quiet:,} of {total:,} windows as noise between bursts; "
                "`keep_quiet=True` keeps them"
            )


def probe(source: Source, signals: list[Frames], layout: Layout, most: int) -> NDArray:
    """The features of up to `most` frames of some signals."""
    part = replace(source, signals=signals, checkpoints=None, processes=1)
    chosen = only_frames(part, sample_rows(len(part), most))
    tables = [rows.columns["values"] for rows in run(chosen, ModelFeatures(layout))]
    table = np.concatenate([np.empty((0, len(layout.columns))), *tables])
    return table[has_features(table)]


def choose_snrs(source: Source, snr_db: Sequence[float]) -> None:
    """Leave out the frames at other SNRs, if any are given, and signals with no frame left."""
    if len(snr_db):
        known = ((signal, signal.snr) for signal in source.signals)
        source.signals = [one.keep(np.isin(snr, snr_db)) for one, snr in known if snr is not None]
    source.signals = [signal for signal in source.signals if len(signal)]


def only_frames(source: Source, rows: np.ndarray) -> Source:
    """A source of some of the frames, by their numbers, that shows no progress."""
    chosen = np.zeros(len(source), bool)
    chosen[rows] = True
    masks = np.split(chosen, np.cumsum([len(signal) for signal in source.signals])[:-1])
    signals = [signal.keep(mask) for signal, mask in zip(source.signals, masks, strict=True)]
    return replace(source, signals=[one for one in signals if len(one)], progress=False)
