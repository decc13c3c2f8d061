"""Labels over time: which file holds a recording's, and which label each window gets."""

import fnmatch
import functools
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastent.io.recording import Annotation
from fastent.io.report import error_line, listing

# Between two characters that are not both digits or both letters.
_WORD_EDGE = re.compile(r"(?<=.)(?!(?<=\d)\d|(?<=[^\W\d_])[^\W\d_])", re.S)


class WindowLabels(NamedTuple):
    """Windows from number `edges[k]` up to the next edge have `labels[k]`, which may be empty.

    `crossing` counts those that are left empty though a label touches them, and `outside` the
    other empty ones.
    """

    edges: np.ndarray
    labels: np.ndarray
    crossing: int
    outside: int

    def of(self, windows: np.ndarray) -> np.ndarray:
        return self.labels[np.searchsorted(self.edges, windows, side="right") - 1]


class Timeline:
    """The spans of each label, with those that meet joined."""

    def __init__(self, annotations: Sequence[Annotation], per_second: float) -> None:
        lasting = sorted(one for one in annotations if one.duration > 0 and one.label)
        self._names, codes = np.unique([one.label for one in lasting], return_inverse=True)
        onsets = np.array([one.onset for one in lasting], float)
        self._firsts = onsets * per_second
        self._stops = (onsets + [one.duration for one in lasting]) * per_second
        self._codes = codes
        self._reach = np.maximum.accumulate(self._stops)

    def label_windows(self, origin: float, count: int, length: int, hop: int) -> WindowLabels:
        """For `count` windows from sample `origin`: the label that covers each, if just one."""
        firsts, stops, codes = self._joined(origin, (count - 1) * hop + length)
        covered = np.clip([-(-firsts // hop), (stops - length) // hop + 1], 0, count)
        touched = np.clip([(firsts - length) // hop + 1, -(-stops // hop)], 0, count)
        covered[1] = covered.max(axis=0)
        edges = np.unique([0, count, *covered.ravel(), *touched.ravel()]).astype(np.int64)

        def total(spans: np.ndarray, weights: np.ndarray | int) -> np.ndarray:
            """Between each two edges, the sum of the weights of the spans that lie there."""
            changes = np.zeros(len(edges), np.int64)
            np.add.at(changes, np.searchsorted(edges, spans[0]), weights)
            np.subtract.at(changes, np.searchsorted(edges, spans[1]), weights)
            return changes.cumsum()[:-1]

        is_labelled = total(covered, 1) == 1
        is_touched = total(touched, 1) > 0
        labels = np.full(len(edges) - 1, "", object)
        labels[is_labelled] = self._names[total(covered, codes)[is_labelled]]
        sizes = np.diff(edges)
        crossing = int(sizes[is_touched & ~is_labelled].sum())
        return WindowLabels(edges[:-1], labels, crossing, int(sizes[~is_touched].sum()))

    def _joined(self, origin: float, samples: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first sample, the stop and the label's code of each span within `samples`."""
        # A file may have as many stretches as labels, so each looks only at those near it.
        near = slice(self._reach.searchsorted(origin), self._firsts.searchsorted(origin + samples))
        spans = np.clip([self._firsts[near] - origin, self._stops[near] - origin], 0, samples)
        firsts, stops = np.floor(spans + 0.5).astype(np.int64)
        inside = np.flatnonzero(firsts < stops)
        order = inside[np.lexsort([firsts[inside], self._codes[near][inside]])]
        codes = self._codes[near][order]
        # Each label is moved to a line of its own, so that one pass joins the spans of all.
        shift = codes * (samples + 1)
        reach = np.maximum.accumulate(stops[order] + shift)
        is_new = firsts[order] + shift > np.append(-1, reach)[:-1]
        is_last = np.roll(is_new, -1)
        return firsts[order][is_new], (reach - shift)[is_last], codes[is_new]


def alike_labels(labels: Iterable[str]) -> str:
    """For a message, those that differ only in case, spaces or a full stop, as typing slips do."""
    spellings = defaultdict(list)
    for label in sorted(labels):
        plain = unicodedata.normalize("NFKC", label).casefold()
        spellings[re.sub(r"[\s_]|\.$", "", plain)].append(repr(label))
    return listing([" and ".join(some) for some in spellings.values() if len(some) > 1])


class LabelFiles:
    """The label files that `labels` names: one file, a folder of them, or a pattern.

    In a pattern, the first `*` stands for the start of a recording's name, in whole words or
    numbers. A pattern without a folder is looked for beside each recording.
    """

    def __init__(self, labels: str | os.PathLike[str]) -> None:
        text = os.fspath(labels)
        path = Path(text)
        self._only = path if path.is_file() else None
        if path.is_dir():
            path /= "*.*"
        elif self._only is None and "*" not in path.name:
            raise ValueError(
                f"there is no label file {text}; `labels=` takes a file, a folder, a pattern such "
                "as '*_hypnogram.edf', or 'own'"
            )
        self._pattern = path.name
        self._folder = path.parent if os.path.dirname(text) or Path(text).is_dir() else None
        if self._folder and not self._folder.is_dir():
            raise ValueError(f"there is no folder {self._folder} of label files")
        self._index = functools.cache(self._list)

    def _list(self, folder: Path) -> dict[str, list[Path]]:
        """A folder's label files, under each text that the pattern's `*` could stand for."""
        head, _, tail = self._pattern.lower().partition("*")
        ending = re.compile(fnmatch.translate(tail))
        found = defaultdict(list)
        for path in sorted(folder.iterdir()):
            name = path.name.lower()
            if name.startswith(head) and not name.startswith(".") and path.is_file():
                for end in range(len(head) + 1, len(name) + 1):
                    if ending.match(name, end):
                        found[name[len(head) : end]].append(path)
        return found

    def is_one(self, path: Path) -> bool:
        """Whether an input is a label file, and so no recording."""
        if self._only is not None:
            return path.name == self._only.name and path.resolve() == self._only.resolve()
        if not fnmatch.fnmatchcase(path.name.lower(), self._pattern.lower()):
            return False
        return self._folder is None or path.parent.resolve() == self._folder.resolve()

    def of(self, recording: Path) -> Path:
        """The label file of a recording, which must have one to itself if there are several."""
        if self._only is not None:
            return self._only
        name = recording.name.lower()
        index = self._index(self._folder or recording.parent)
        starts = (name[: edge.start()] for edge in _WORD_EDGE.finditer(name))
        matches = [index[start] for start in starts if start in index]
        if not matches:
            raise ValueError(f"no label file {self._pattern} begins as its name does")
        if len(matches[-1]) > 1:
            raise ValueError(f"its labels could be in {listing(list(map(str, matches[-1])))}")
        return matches[-1][0]

    def pair(self, recordings: Sequence[Path]) -> dict[Path, Path | str]:
        """For each recording its label file, or why it has none."""
        paired: dict[Path, Path | str] = {}
        claims = defaultdict(list)
        for recording in recordings:
            try:
                paired[recording] = self.of(recording)
            except (OSError, ValueError) as error:
                paired[recording] = error_line(error)
            else:
                claims[paired[recording]].append(recording)
        for label_file, owners in claims.items():
            if len(owners) > 1:
                cause = (
                    f"{label_file} would label {listing(list(map(str, owners)), 3)}; a pattern "
                    "such as `labels='*_hypnogram.edf'` pairs each recording with its own"
                )
                paired |= dict.fromkeys(owners, cause)
        return paired
