"""Scan the signals of a second generator, and rewrite the tables of docs/ready-model.md."""

import argparse
from collections import Counter
from typing import NamedTuple

import numpy as np

import fastent as fe
from benchmarks.labels import textbook
from benchmarks.timing import DOCS, publish, table
from fastent.scanning.ready import KEYED, UNKNOWN

PAGE = DOCS / "ready-model.md"
SNRS = (15, 8, 3)
MISSED = "not found"


class Trial(NamedTuple):
    truth: str
    label: str
    probability: float
    rate_ratio: float


def trial(rng, name, make, snr):
    """What a scan says in its most energetic row that lies in the signal's band."""
    samples, truth = textbook.capture(rng, make, snr)
    rows = fe.scan(samples, rate=textbook.RATE, n_jobs=1)
    is_inside = abs(rows["offset"] - truth.offset) <= truth.bandwidth / 2
    energies = is_inside * 10 ** (rows["snr"] / 10) * rows["bandwidth"] * rows["samples"]
    if not energies.any():
        return Trial(name, MISSED, np.nan, np.nan)
    row = {column: values[energies.argmax()] for column, values in rows.items()}
    return Trial(name, row["label"], row["probability"], row["symbol_rate"] / truth.symbol_rate)


def trials(rng, makers, snr, count):
    return [trial(rng, name, make, snr) for name, make in makers.items() for _ in range(count)]


def share(results):
    return f"{np.mean(results):.1%}" if results else ""


def labels_table(by_snr):
    def row(title, test, kept=lambda one: True):
        return [title, *(share([test(one) for one in some if kept(one)]) for some in by_snr)]

    def is_right(one):
        return one.label == one.truth

    def is_keyed(one):
        return one.truth in KEYED

    rows = [
        row(f"`{name}`", is_right, lambda one, name=name: one.truth == name)
        for name in textbook.LISTED
    ]
    rows += [
        row("**All signals**", is_right),
        row("All that were found", is_right, lambda one: one.label != MISSED),
        row("Symbol rate within 2%", lambda one: abs(one.rate_ratio - 1) <= 0.02, is_keyed),
        row("Symbol rate given, but wrong", lambda one: abs(one.rate_ratio - 1) > 0.02, is_keyed),
    ]
    return table(["Label right, at an SNR of", *(f"{snr} dB" for snr in SNRS)], rows)


def calibration_table(listed):
    named = [one for one in listed if one.label not in (MISSED, UNKNOWN)]
    rows = []
    for low, high in [(0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1)]:
        right = [one.label == one.truth for one in named if low < one.probability <= high]
        rows.append([f"{low:g} to {high:g}", str(len(right)), share(right)])
    return table(["Probability", "Signals", "Label right"], rows)


def unlisted_table(groups):
    rows = []
    for title, some in groups.items():
        found = [one for one in some if one.label != MISSED]
        refused = [one.label == UNKNOWN or one.probability < 0.5 for one in found]
        mistakes = Counter(
            f"{one.truth} as `{one.label}`"
            for one, is_refused in zip(found, refused, strict=True)
            if not is_refused
        )
        print(title, mistakes)
        usual = ", ".join(text for text, _ in mistakes.most_common(3))
        rows.append([title, str(len(found)), share(refused), usual])
    return table(["Waveforms", "Signals", "`unknown`, or under 0.5", "Usual mistakes"], rows)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.labels", description=__doc__)
    parser.add_argument("--count", type=int, default=30, help="signals of each kind and SNR")
    parser.add_argument("--seed", type=int, default=5150)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    by_snr = [trials(rng, textbook.LISTED, snr, options.count) for snr in SNRS]
    for snr, some in zip(SNRS, by_snr, strict=True):
        print(snr, Counter(f"{one.truth} as {one.label}" for one in some if one.truth != one.label))
    publish("labels", labels_table(by_snr), PAGE)
    publish("calibration", calibration_table([one for some in by_snr for one in some]), PAGE)
    groups = {
        "Like those taught as unknown": trials(rng, textbook.TAUGHT, 15, options.count),
        "Of kinds never trained on": trials(rng, textbook.UNSEEN, 15, options.count),
    }
    publish("unlisted", unlisted_table(groups), PAGE)


if __name__ == "__main__":
    main()
