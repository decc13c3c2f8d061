"""Scores of a recogniser, on frames and on whole recordings."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics
from sklearn.utils import check_consistent_length

from fastent.learn.estimators.folds import encode_groups, take
from fastent.learn.estimators.groups import Indices
from fastent.learn.estimators.recognizer import ModulationRecognizer

_CALIBRATION_BINS = 15
# Past this many distinct SNRs, as when each frame has its own, they are pooled in ranges.
_MOST_SNRS = 40


class Verdict(NamedTuple):
    """On a whole recording: the class of highest mean probability over its frames."""

    recording: str
    label: str
    predicted: str
    probability: float
    frames: int


@dataclass(frozen=True)
class Evaluation:
    """Predictions beside the truth, for the frames that got a label.

    classes
        The model's classes, then any others among the true labels, which are never predicted.
    truth
        Each frame's index into `classes`.
    probabilities
        Shape (frames, classes).
    snr_db
        Each frame's SNR, or None.
    unlabelled
        How many frames were left out, being constant or incomplete.
    recordings
        Each frame's recording as a number, or None.
    recording_names
        Those that are also scored whole, by their numbers.
    """

    classes: list[str]
    truth: Indices
    probabilities: NDArray
    snr_db: NDArray | None = None
    unlabelled: int = 0
    recordings: Indices | None = None
    recording_names: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        classes: ArrayLike,
        labels: ArrayLike,
        probabilities: NDArray,
        snr_db: ArrayLike | None = None,
        recordings: Indices | None = None,
    ) -> "Evaluation":
        """From true `labels` and the `probabilities` of `classes`, which are NaN for no label."""
        check_consistent_length(labels, probabilities, snr_db)
        kept = ~np.isnan(probabilities[:, 0])
        if not kept.any():
            raise ValueError("every frame is constant or has missing samples")
        present, codes = np.unique(np.asarray(labels)[kept], return_inverse=True)
        known, found = _as_text(classes), _as_text(present)
        names = known + [name for name in found if name not in known]
        if len(names) == len(known) + len(found):
            raise ValueError(
                f"the model knows {known!s:.200} and none of the labels {found!s:.200}"
            )
        return cls(
            names,
            np.array([names.index(name) for name in found])[codes],
            np.pad(probabilities[kept], ((0, 0), (0, len(names) - len(known)))),
            None if snr_db is None else np.asarray(snr_db, dtype=float)[kept],
            int(np.count_nonzero(~kept)),
            take(recordings, kept),
        )

    @property
    def predicted(self) -> Indices:
        """Each frame's most probable class, as an index into `classes`."""
        return self.probabilities.argmax(axis=1)

    @property
    def accuracy(self) -> float:
        """The share of the frames that are right."""
        return float(np.mean(self.predicted == self.truth))

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the `recalls`, which neither a large class nor a long recording can sway."""
        return float(np.mean(list(self.recalls().values())))

    def recalls(self) -> dict[str, float]:
        """The share of each class's frames that are right, with its recordings weighing alike."""
        hits = self.predicted == self.truth
        recordings = np.arange(len(hits)) if self.recordings is None else self.recordings
        found = {}
        for code in np.unique(self.truth):
            own = recordings[self.truth == code]
            weights = 1 / np.bincount(own)[own]
            found[self.classes[code]] = float(np.average(hits[self.truth == code], weights=weights))
        return found

    def by_recording(self) -> list[Verdict]:
        """The verdict on each named recording whose frames have one label."""
        if self.recordings is None or not self.recording_names:
            return []
        order = np.argsort(self.recordings, kind="stable")
        numbers, starts = np.unique(self.recordings[order], return_index=True)
        verdicts = []
        for number, rows in zip(numbers.tolist(), np.split(order, starts[1:]), strict=True):
            if number in self.recording_names and not np.ptp(self.truth[rows]):
                means = self.probabilities[rows].mean(axis=0)
                classes = self.classes[self.truth[rows[0]]], self.classes[means.argmax()]
                name = self.recording_names[number]
                verdicts.append(Verdict(name, *classes, float(means.max()), len(rows)))
        return verdicts

    @property
    def calibration_error(self) -> float:
        """Expected calibration error: the mean gap between confidence and accuracy, in 15 bins."""
        confidence = self.probabilities.max(axis=1)
        bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
        gaps = np.bincount(bins, confidence - (self.predicted == self.truth))
        return float(abs(gaps).sum() / len(bins))

    @property
    def confusion(self) -> NDArray:
        """Counts, with true classes down and predicted ones across."""
        count = len(self.classes)
        cells = np.bincount(self.truth * count + self.predicted, minlength=count * count)
        return cells.reshape(count, count)

    def summary(self) -> dict[str, float]:
        """Accuracy, and precision, recall and F1 averaged over the classes that occur."""
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            self.truth, self.predicted, average="macro", zero_division=0
        )
        return {"accuracy": self.accuracy, "precision": precision, "recall": recall, "f1": f1}

    def by_class(self) -> dict[str, tuple[float, float, float, int]]:
        """Each class's precision, recall, F1 and number of frames."""
        columns = metrics.precision_recall_fscore_support(
            self.truth,
            self.predicted,
            labels=range(len(self.classes)),
            average=None,
            zero_division=0,
        )
        rows = zip(self.classes, *columns, strict=True)
        return {name: (p, r, f1, int(count)) for name, p, r, f1, count in rows}

    def by_snr(self) -> dict[float, float]:
        """Accuracy at each SNR that is known."""
        if self.snr_db is None:
            return {}
        known = np.isfinite(self.snr_db)
        snr, hits = self.snr_db[known], (self.predicted == self.truth)[known]
        if len(np.unique(snr)) > _MOST_SNRS:
            step = np.ceil(np.ptp(snr) / _MOST_SNRS)
            snr = np.round(snr / step) * step + 0.0
        return {float(level): float(hits[snr == level].mean()) for level in np.unique(snr)}

    def tables(self) -> list[list[list[str]]]:
        """The scores as text, each table's header first: overall, by class, by SNR, of whole
        recordings, and those that are wrong."""
        totals = self.summary() | {
            "balanced accuracy": self.balanced_accuracy,
            "calibration error": self.calibration_error,
        }
        overall = [["frames", str(len(self.truth))]]
        for name, value in totals.items():
            macro = name in ("precision", "recall", "f1")
            overall.append([f"macro {name}".replace("f1", "F1") if macro else name, f"{value:.4f}"])
        by_class = [["class", "precision", "recall", "F1", "frames"]]
        for name, (*scores, count) in self.by_class().items():
            by_class.append([name, *(f"{score:.4f}" for score in scores), str(count)])
        tables = [overall, by_class]
        if by_snr := [[f"{level:g}", f"{value:.4f}"] for level, value in self.by_snr().items()]:
            tables.append([["SNR (dB)", "accuracy"], *by_snr])
        verdicts = self.by_recording()
        wrong = [
            [one.recording, one.label, one.predicted, f"{one.probability:.4f}", str(one.frames)]
            for one in verdicts
            if one.predicted != one.label
        ]
        if verdicts:
            right = len(verdicts) - len(wrong)
            share = ["share right", f"{right / len(verdicts):.4f}"]
            tables.append([["whole recordings", str(len(verdicts))], ["right", str(right)], share])
        if wrong:
            tables.append(
                [["wrong recording", "label", "predicted", "probability", "frames"], *wrong]
            )
        return tables

    def roc_curves(self) -> dict[str, tuple[NDArray, NDArray, float]]:
        """False and true positive rates of each class against the rest, and the area under them."""
        curves = {}
        for code, name in enumerate(self.classes):
            positive = self.truth == code
            if positive.any() and not positive.all():
                false, true, _ = metrics.roc_curve(positive, self.probabilities[:, code])
                curves[name] = false, true, float(metrics.auc(false, true))
        return curves


def _as_text(labels: ArrayLike) -> list[str]:
    """Labels as text, so that 3, 3.0 and a folder named "3" are one class."""
    values = np.asarray(labels).tolist()
    return [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in values]


def evaluate(
    model: ModulationRecognizer,
    X: ArrayLike,
    y: ArrayLike,
    snr_db: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
) -> Evaluation:
    """Score a fitted recogniser on labelled frames.

    Parameters
    ----------
    model : ModulationRecognizer
        Fitted on other frames.
    X, y : array-like
        The frames, as for its `predict`, and their true labels.
    snr_db : array-like, optional
        Each frame's SNR, for the accuracy at each.
    groups : array-like, optional
        Each frame's recording, so that whole recordings are scored too.

    Returns
    -------
    Evaluation

    Examples
    --------
    One of these four frames is labelled as quiet though it is loud.

    >>> frames = np.outer([1, 2, 8, 9], [1, -1, 1, -1])
    >>> model = ModulationRecognizer("rms", "bayes").fit(frames, ["quiet", "quiet", "loud", "loud"])
    >>> result = evaluate(model, frames, ["quiet", "quiet", "quiet", "loud"])
    >>> result.accuracy, result.confusion.tolist()
    (0.75, [[1, 0], [1, 2]])
    """
    probabilities = model.table_probabilities(model.extract(X))
    recordings = encode_groups(groups, len(probabilities))
    result = Evaluation.of(model.classes_, y, probabilities, snr_db, recordings)
    names = [] if groups is None else np.unique(groups).tolist()
    return replace(result, recording_names=dict(enumerate(map(str, names))))
