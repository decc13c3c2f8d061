"""Tables from RadioML, and from over-the-air captures."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

import fastent as fe
from benchmarks.modulation.trials import Labelled, Trial, score
from benchmarks.timing import table

WINDOW = 2048
# In RadioML 2016.04C, WBFM of silence is a bare carrier, just as AM of silence is.
TWINS = ("AM-DSB", "WBFM")


def _subset(data, rows):
    return Labelled(data.values[rows], data.labels[rows])


def _carrier_phase(frames):
    phase = np.angle(frames.mean(axis=1))
    return np.column_stack([np.cos(phase), np.sin(phase)])


def read_radioml(folder):
    """Frames by SNR, from files that hold X (frames, 2, samples), y and snr."""
    sets = {}
    for path in folder.glob("*.npz"):
        with np.load(path) as file:
            frames = file["X"][:, 0] + 1j * file["X"][:, 1]
            sets[int(np.ravel(file["snr"])[0])] = Labelled(frames, file["y"])
    if not sets:
        raise SystemExit(f"{folder} holds no .npz file")
    return dict(sorted(sets.items()))


def _folds(data):
    return StratifiedKFold(5, shuffle=True, random_state=0).split(*data[:2])


def first_fold(data):
    return Trial.of(*(_subset(data, rows) for rows in next(_folds(data))))


def _radioml_scores(data):
    """Hits by row of the table, over five folds."""
    hits, rng = {}, np.random.default_rng(0)
    for rows in _folds(data):
        train, test = (_subset(data, part) for part in rows)
        trial = Trial.of(train, test)
        train_table = np.hstack([trial.model.training_table_, _carrier_phase(train.values)])
        leaky = trial.refitted(
            train_table, np.hstack([trial.test.values, _carrier_phase(test.values)])
        )
        turned = test.values * np.exp(2j * np.pi * rng.random((len(test.values), 1)))
        turned_table = np.hstack([trial.test.values, _carrier_phase(turned)])
        guesses = trial.model.classes_[trial.result.predicted]
        fold = {
            "`modulation`": trial.hits,
            "The same, with AM-DSB and WBFM as one class": trial.hits
            | (np.isin(guesses, TWINS) & np.isin(test.labels, TWINS)),
            "With the carrier's phase as a feature": leaky.hits,
            "That model, on frames turned by random phases": Trial(
                leaky.model, test._replace(values=turned_table)
            ).hits,
            "`radar7`": Trial.of(train, test, "radar7").hits,
        }
        for name, values in fold.items():
            hits.setdefault(name, []).extend(values)
    return hits


def radioml(sets):
    columns = [_radioml_scores(data) for data in sets.values()]
    rows = [[name, *(score(column[name]) for column in columns)] for name in columns[0]]
    return table(["RadioML", *(f"{snr} dB".replace("-", "−") for snr in sets)], rows)


def _read_bursts(folder):
    """The loud windows of LABEL/DEVICE_*.cu8, and the file that each comes from."""
    windows, labels, files = [], [], []
    for path in sorted(folder.glob("*/*.cu8")):
        parts = np.fromfile(path, np.uint8) - 127.5
        cut = parts[: len(parts) // (2 * WINDOW) * 2 * WINDOW].view(complex).reshape(-1, WINDOW)
        windows.append(cut[fe.find_bursts(cut)])
        labels += [path.parent.name] * len(windows[-1])
        files += [path.name] * len(windows[-1])
    if not windows:
        raise SystemExit(f"{folder} holds no LABEL/DEVICE_*.cu8")
    return Labelled(np.concatenate(windows), np.array(labels)), np.array(files)


def _verdicts(trial, files):
    """Counts of right windows, and of files whose mean probabilities are right."""
    truth, probabilities = trial.result.truth, trial.result.probabilities
    right = [
        probabilities[files == name].mean(axis=0).argmax() == truth[files == name][0]
        for name in np.unique(files)
    ]
    return [f"{sum(hits)} of {len(hits)}" for hits in (trial.hits, right)]


def bursts(folder):
    data, files = _read_bursts(folder)
    devices = np.array([name.partition("_")[0] for name in files])
    names, file_numbers = np.unique(files, return_inverse=True)
    offsets = np.random.default_rng(0).uniform(-0.3, 0.3, len(names))[file_numbers, None]
    shifted = data._replace(values=data.values * np.exp(2j * np.pi * offsets * np.arange(WINDOW)))
    rows = []
    for device in np.unique(devices):
        unseen = devices == device
        trial = Trial.of(_subset(data, ~unseen), _subset(data, unseen), groups=files[~unseen])
        retuned = trial.retested(_subset(shifted, unseen))
        cells = [cell for each in (trial, retuned) for cell in _verdicts(each, files[unseen])]
        rows.append([f"{device} ({data.labels[unseen][0]})", *cells])
    return table(
        ["Device left out", "Windows", "Files", "Windows, retuned", "Files, retuned"], rows
    )
