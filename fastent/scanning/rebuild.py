"""Train the ready model afresh: ``python -m fastent.scanning.rebuild``."""

import argparse
from pathlib import Path

import numpy as np

from fastent.io.atomic import atomic_write
from fastent.scanning.evidence import evidence_columns, gather_evidence
from fastent.scanning.examples import LABELS, draw_example
from fastent.scanning.fitting import Table, fit_committee
from fastent.scanning.network import Committee
from fastent.scanning.ready import MODEL_FILE

_EXAMPLES, _FEWEST_EXAMPLES = 90_000, 500
_MEMBERS, _EPOCHS = 4, 26


def simulate_table(numbers: range, seed: int) -> Table:
    """Each example depends on the seed and its own number alone."""
    evidence = np.empty((len(numbers), len(evidence_columns())), np.float32)
    labels, periods = np.empty(len(numbers), int), np.empty(len(numbers))
    for row, number in enumerate(numbers):
        example = draw_example(np.random.default_rng([seed, number]))
        evidence[row] = gather_evidence(example.cutout)
        labels[row] = LABELS.index(example.label)
        periods[row] = example.symbol_period
    return Table(evidence, labels, periods)


def train(table: Table, seed: int) -> Committee:
    columns = evidence_columns()
    return fit_committee(table, LABELS, columns, members=_MEMBERS, epochs=_EPOCHS, seed=seed)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Train the ready model on simulated signals.")
    parser.add_argument("--examples", type=int, default=_EXAMPLES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=MODEL_FILE)
    options = parser.parse_args(arguments)
    if options.examples < _FEWEST_EXAMPLES:
        parser.error(f"--examples must be at least {_FEWEST_EXAMPLES}")
    with atomic_write(options.output) as file:
        table = simulate_table(range(options.examples), options.seed)
        train(table, options.seed).save(file)
    print(f"wrote {options.output}")


if __name__ == "__main__":
    main()
