"""How often `is_familiar` refuses frames like the training ones, noise, and an untrained class."""

import copy

import numpy as np

import fastent as fe
from benchmarks.modulation.trials import DIGITAL_SNRS
from benchmarks.timing import table

# The task, its training and test frames of each class at each SNR, and those SNRs.
SETTINGS = {
    "Radar, 0 dB": (fe.simulate.radar, (200, 300), 0),
    "Radar, −10 to 0 dB": (fe.simulate.radar, (70, 100), (-10, -5, 0)),
    "Digital, 10 dB": (fe.simulate.digital, (200, 300), 10),
    "Digital, −10 to 15 dB": (fe.simulate.digital, (10, 12), DIGITAL_SNRS),
}
FEW = 15


def _refused(model, rows, values):
    """For each row of `values`, by a model that is trained on only these rows."""
    labels = model.classes_[model.training_codes_[rows]]
    smaller = copy.copy(model).set_params(classifier="bayes")
    return ~smaller.fit_table(model.training_table_[rows], labels).table_is_familiar(values)


def _cells(trial, noise, rows):
    model, test = trial.model, trial.test
    refused = _refused(model, rows, np.vstack([test.values, noise]))
    strangers = [
        _refused(model, rows[model.training_codes_[rows] != code], test.values[test.labels == name])
        for code, name in enumerate(model.classes_)
    ]
    return [
        f"{100 * refused[: -len(noise)].mean():.2f}",
        f"{100 * refused[-len(noise) :].mean():.0f}",
        f"{100 * np.mean(strangers):.0f}",
    ]


def unfamiliar(runs):
    lines = []
    for name, (task, counts, snr_db) in SETTINGS.items():
        trial = runs.trial(task, counts, snr_db)
        model = trial.model
        shape = (10 if runs.quick else 200, model.window_)
        noise = model.extract(np.random.default_rng(runs.seed).normal(size=shape))
        rows = np.arange(len(model.training_codes_))
        lines.append([name, *_cells(trial, noise, rows)])
        if np.ndim(snr_db) == 0:
            few = rows[rows % (len(rows) // len(model.classes_)) < FEW]
            lines.append([f"The same, from {FEW} frames a class", *_cells(trial, noise, few)])
    return table(["Refused", "Like the training frames", "Noise", "An untrained class"], lines)
