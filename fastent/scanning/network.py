"""A committee of small neural networks in NumPy, as plain arrays.

From a row of evidence, each member gives two distributions: over the labels, and over the cells
of symbol periods. Members disagree on signals unlike any that they were trained on, so the mean
of their probabilities is less sure there than any one of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

#: Weights of (inputs, outputs) and biases, in turn, for each layer of one member.
Layers = Sequence[np.ndarray]

_INPUT_LIMIT = 6  # standard deviations
# Familiarity is a half at this distance, and 0.99 at three quarters of it. The examples are harsher
# than most signals are, so it is less than the 1 within which they lie.
_STRANGE, _SHARPNESS = 0.82, 15


def standardise(evidence: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.clip((evidence - centre) / scale, -_INPUT_LIMIT, _INPUT_LIMIT).astype(np.float32)


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def activations(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs, the hidden layers, and the logits."""
    values = [inputs]
    for weights, biases in zip(layers[::2], layers[1::2], strict=True):
        if len(values) > 1:
            np.maximum(values[-1], 0, out=values[-1])
        values.append(values[-1] @ weights + biases)
    return values


def deviations(hidden: np.ndarray, middle: np.ndarray) -> np.ndarray:
    """From a label's `middle`. What is only longer than it is a clear case, not a strange one."""
    excess = np.linalg.norm(hidden, axis=-1, keepdims=True) / np.linalg.norm(middle)
    return hidden / np.maximum(excess, 1) - middle


class Opinion(NamedTuple):
    """For each row: probabilities of the labels and of the periods, and how usual it is.

    `familiarity` falls from 1 to 0 as a row gets less like the examples of its likeliest label.
    """

    labels: np.ndarray
    periods: np.ndarray
    familiarity: np.ndarray


@dataclass(frozen=True, eq=False)
class Committee:
    """`columns` names its inputs, and `temperature` calibrates its probabilities of `labels`.

    For each label, `middles` and `whiteners` take the first member's last hidden layer to where
    nearly all examples of that label lie within a distance of 1.
    """

    labels: tuple[str, ...]
    columns: tuple[str, ...]
    centre: np.ndarray
    scale: np.ndarray
    members: tuple[Layers, ...]
    middles: np.ndarray
    whiteners: np.ndarray
    temperature: float = 1.0

    def consider(self, evidence: np.ndarray) -> Opinion:
        """`evidence` is (rows, columns)."""
        inputs = standardise(evidence, self.centre, self.scale)
        values = [activations(member, inputs) for member in self.members]
        logits = np.array([each[-1] for each in values], float)
        for_labels, for_periods = np.split(logits, [len(self.labels)], axis=-1)
        labels = softmax(for_labels / self.temperature).mean(axis=0)
        distances = np.array(
            [
                np.linalg.norm(deviations(hidden, self.middles[label]) @ self.whiteners[label])
                for hidden, label in zip(values[0][-2], labels.argmax(axis=1), strict=True)
            ],
            float,
        )
        familiarity = 1 / (1 + (distances / _STRANGE) ** _SHARPNESS)
        return Opinion(labels, softmax(for_periods).mean(axis=0), familiarity)

    def save(self, file: IO[bytes]) -> None:
        stacked = (np.array(part, np.float16) for part in zip(*self.members, strict=True))
        np.savez_compressed(
            file,
            *stacked,
            labels=self.labels,
            columns=self.columns,
            centre=self.centre,
            scale=self.scale,
            middles=self.middles,
            whiteners=self.whiteners.astype(np.float16),
            temperature=self.temperature,
        )

    @classmethod
    def load(cls, path: Path) -> "Committee":
        with np.load(path) as arrays:
            parts = [arrays[name].astype(np.float32) for name in arrays if name.startswith("arr_")]
            return cls(
                labels=tuple(arrays["labels"].tolist()),
                columns=tuple(arrays["columns"].tolist()),
                centre=arrays["centre"],
                scale=arrays["scale"],
                members=tuple(zip(*parts, strict=True)),
                middles=arrays["middles"],
                whiteners=arrays["whiteners"].astype(np.float32),
                temperature=float(arrays["temperature"]),
            )
