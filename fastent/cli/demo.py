"""`fastent demo`."""

import math
import time

from fastent.cli import console, training
from fastent.cli.evaluate import print_scores
from fastent.cli.options import Features, Jobs, with_option_groups

_SNRS_DB = (-10, -5, 0)
_SCENE_CLASSES = ("OOK", "2FSK", "4FSK", "BPSK", "QPSK", "QAM", "OFDM", "FM")


@with_option_groups
def demo(features: Features = "modulation", seed: training.Seed = 0, jobs: Jobs = -1) -> None:
    """Scan a simulated capture; then train a recogniser of radar and jamming, and test it."""
    console.tell("the first run compiles the kernels, which takes a while")
    _scan_a_scene(seed, jobs)
    _train_and_test(features, seed, jobs)


def _scan_a_scene(seed: int, jobs: int) -> None:
    from fastent import simulate
    from fastent.scanning.scans import scan

    # Much shorter OFDM has too few symbols to be told from noise.
    scene = simulate.scene(
        len(_SCENE_CLASSES), 0.8, classes=_SCENE_CLASSES, symbols=(1500, 3000), seed=seed
    )
    print(
        f"Simulated 0.8 s of radio at {scene.rate / 1e6:g} MS/s; `fastent scan` finds in it:\n",
        flush=True,
    )
    rows = scan(scene.samples, rate=scene.rate, n_jobs=jobs)
    print(
        "time (s)  offset (kHz)  bandwidth (kHz)  SNR (dB)  label    probability    baud  sent as"
    )
    for cells in zip(*rows.values(), strict=True):
        row = dict(zip(rows, cells, strict=True))
        sent = (
            signal.label
            for signal in scene.signals
            if abs(signal.offset - row["offset"]) < signal.bandwidth
            and signal.start < row["start"] + row["samples"] / 2 < signal.start + signal.samples
        )
        baud = "" if math.isnan(row["symbol_rate"]) else f"{row['symbol_rate']:,.0f}"
        print(
            f"{row['time']:8.3f}{row['offset'] / 1e3:14.1f}{row['bandwidth'] / 1e3:17.1f}"
            f"{row['snr']:10.1f}  {row['label']:9}{row['probability']:11.2f}{baud:>8}",
            f" {next(sent, '')}",
        )
    print(flush=True)


def _train_and_test(features: str, seed: int, jobs: int) -> None:
    from fastent import simulate
    from fastent.learn.estimators.recognizer import ModulationRecognizer
    from fastent.learn.training.evaluation import Evaluation

    training_set = simulate.radar(60, _SNRS_DB, seed=2 * seed)
    test_set = simulate.radar(40, _SNRS_DB, seed=2 * seed + 1)
    print(
        f"Simulated {len(training_set.frames):,} training and {len(test_set.frames):,} test frames "
        f"of {test_set.frames.shape[1]:,} samples, in {len(simulate.RADAR_CLASSES)} classes",
        flush=True,
    )
    model = ModulationRecognizer(features, rate=test_set.rate, n_jobs=jobs, random_state=seed)
    model.fit_features(training_set.frames).extract(test_set.frames[:8])

    start = time.perf_counter()
    with console.progress(len(training_set.frames) + len(test_set.frames)) as advance:
        tables = [model.extract(data.frames, advance=advance) for data in (training_set, test_set)]
    speed = sum(map(len, tables)) / (time.perf_counter() - start)
    print(
        f"Extracted {len(model.feature_names_)} features at {speed:,.0f} frames a second",
        flush=True,
    )

    start = time.perf_counter()
    model.fit_table(tables[0], training_set.labels)
    print(f"Trained the stacking classifier in {time.perf_counter() - start:.1f} s\n")
    probabilities = model.table_probabilities(tables[1])
    print_scores(Evaluation.of(model.classes_, test_set.labels, probabilities, test_set.snr_db))
