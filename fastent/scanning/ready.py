"""The ready model: the label, probability and symbol rate of a cut-out signal."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fastent.radio.cutouts import Cutout
from fastent.radio.pulse_timing import checked_period
from fastent.radio.symbol_rate import symbol_rate
from fastent.scanning.evidence import evidence_columns, gather_evidence, prefix_period
from fastent.scanning.network import Committee, Opinion

UNKNOWN = "unknown"
MODEL_FILE = Path(__file__).with_name("ready.npz")
#: The labels whose symbol rates come from their edges.
KEYED = ("OOK", "2FSK", "4FSK", "BPSK", "QPSK", "8PSK", "QAM")

# Of a signal that is unlike its label's examples, any doubt among the members counts so many times
# more; and even if they have none, the label is wrong so often.
_DOUBTS_GROW, _STRANGE_AND_WRONG = 7, 0.25
# A suspected spur gets one of these labels, if its first one turns out to be less likely than this.
_OF_SPURS, _HOPELESS = ("CW", UNKNOWN), 0.1


class Verdict(NamedTuple):
    """`symbol_rate` is in symbols a sample of the cut-out, or NaN."""

    label: str
    probability: float
    symbol_rate: float


@functools.cache
def ready_model() -> Committee:
    model = Committee.load(MODEL_FILE)
    if model.columns != evidence_columns():
        raise RuntimeError(
            f"{MODEL_FILE} was trained on other features; run python -m fastent.scanning.rebuild"
        )
    return model


def _label(opinion: Opinion, labels: Sequence[str], suspicion: float) -> tuple[str, float]:
    """The likeliest label and its probability."""
    chances = opinion.labels[0]
    label = labels[chances.argmax()]
    probability = float(chances.max())
    if label != UNKNOWN:
        strangeness = 1 - float(opinion.familiarity[0])
        probability **= 1 + _DOUBTS_GROW * strangeness
        probability *= 1 - _STRANGE_AND_WRONG * strangeness
    if label in _OF_SPURS or suspicion == 1:
        return label, probability
    probability /= probability + suspicion * (1 - probability)
    if probability >= _HOPELESS:
        return label, probability
    weighted = chances * np.where(np.isin(labels, _OF_SPURS), suspicion, 1)
    label = max(_OF_SPURS, key=lambda each: chances[labels.index(each)])
    return label, float(weighted[labels.index(label)] / weighted.sum())


def judge(cutout: Cutout, model: Committee) -> Verdict:
    evidence = gather_evidence(cutout)
    if not np.isfinite(evidence).all():
        return Verdict(UNKNOWN, 0.0, math.nan)
    opinion = model.consider(evidence[None])
    label, probability = _label(opinion, model.labels, cutout.suspicion)
    rate = math.nan
    if label in KEYED:
        rate = symbol_rate(cutout.samples, opinion.periods[0], has_four_tones=label == "4FSK")
    if label in ("OOK", "2FSK"):
        rate = 1 / checked_period(cutout.samples, 1 / rate, has_tones=label == "2FSK")
    if label == "OFDM":
        rate = 1 / prefix_period(evidence)
    return Verdict(label, probability, rate)


def classify(cutouts: Sequence[Cutout]) -> list[Verdict]:
    """A verdict on each, which does not depend on the others."""
    return [judge(cutout, ready_model()) for cutout in cutouts]
