"""Simulated scenes, whose truth is known, and noise alone."""

from collections import defaultdict

import numpy as np

import fastent as fe
from benchmarks.scan import second_scenes
from benchmarks.timing import table

SNRS = (15, 8, 3)
SCENES, SIGNALS, SECONDS = 25, 13, 1.2
# No scene of these seeds was looked at while the scanner was made.
FIRST_SEED = 60_000
NOISE_CAPTURES, NOISE_SAMPLES = 30, 10**7


def pairs(scene, rows):
    """Each true signal with the number of its row, or None; and how many rows are left over.

    A row matches if it shares half of their joint time and its centre is in the signal's band.
    """
    stops = rows["start"] + rows["samples"]
    is_free = np.ones(len(stops), bool)
    found = []
    for signal in scene.signals:
        stop = signal.start + signal.samples
        shared = np.minimum(stops, stop) - np.maximum(rows["start"], signal.start)
        joint = np.maximum(stops, stop) - np.minimum(rows["start"], signal.start)
        is_near = abs(rows["offset"] - signal.offset) <= signal.bandwidth / 2
        scores = np.append(np.where(is_near & is_free, shared / joint, 0), 0.5)
        best = int(np.argmax(scores))
        found.append((signal, best if best < len(stops) else None))
        is_free[best : best + 1] = False
    return found, int(is_free.sum())


def own_scene(seconds, snr_db, seed):
    return fe.simulate.scene(SIGNALS, seconds, snr_db=snr_db, seed=seed)


def outcomes(make, snr):
    """Lists of Booleans by title, and the spare rows for each signal."""
    results = defaultdict(list)
    spare = 0
    for number in range(SCENES):
        scene = make(SECONDS, snr, FIRST_SEED + 100 * snr + number)
        rows = fe.scan(scene.samples, rate=scene.rate, n_jobs=1)
        found, left = pairs(scene, rows)
        spare += left
        for signal, index in found:
            results["found"].append(index is not None)
            if index is None:
                continue
            row = {name: column[index] for name, column in rows.items()}
            results["centre"].append(abs(row["offset"] - signal.offset) <= signal.bandwidth / 10)
            results["snr"].append(abs(row["snr"] - signal.snr) <= 2)
            if signal.label != "CW":
                results["modulated"].append(results["snr"][-1])
            results["label"].append(row["label"] == signal.label)
            if np.isfinite(signal.symbol_rate):
                results["rate"].append(abs(row["symbol_rate"] / signal.symbol_rate - 1) <= 0.02)
    return results, spare / (SCENES * SIGNALS)


def accuracy(name, make):
    measured = [outcomes(make, snr) for snr in SNRS]
    titles = {
        "found": "Signals found",
        "centre": "Of those found: centre within a tenth of the bandwidth",
        "snr": "SNR within 2 dB",
        "modulated": "The same, without bare carriers",
        "label": "Label right",
        "rate": "Symbol rate within 2%",
    }
    rows = [
        [title, *(f"{np.mean(results[key]):.1%}" for results, _ in measured)]
        for key, title in titles.items()
    ]
    rows.insert(1, ["Spare rows for 100 signals", *(f"{100 * spare:.1f}" for _, spare in measured)])
    return table([f"{name}, at an SNR of", *(f"{snr} dB" for snr in SNRS)], rows)


def own_accuracy():
    return accuracy("`fe.simulate.scene`", own_scene)


def second_accuracy():
    return accuracy("The second generator", second_scenes.scene)


def false_rows():
    rate = 2.4e6
    count = 0
    for seed in range(FIRST_SEED, FIRST_SEED + NOISE_CAPTURES):
        idle = fe.simulate.scene(0, NOISE_SAMPLES / rate, seed=seed, impairments=seed % 2 or 0.3)
        count += len(fe.scan(idle.samples, rate=rate, n_jobs=1)["start"])
    total = NOISE_CAPTURES * NOISE_SAMPLES
    return f"Rows from {total:,} samples of noise with a DC spike and a sloping floor: {count}."
