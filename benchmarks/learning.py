"""Time selection against its rivals, and a recogniser's fit, predict, save and load.

    python -m benchmarks.learning [selection] [recognizer]

Times are CPU seconds on one thread.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

import fastent as fe


def timed(function: Callable[..., Any], *arguments: Any, repeats: int = 1) -> tuple[float, Any]:
    """The shortest time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function(*arguments)
        times.append(time.process_time() - start)
    return min(times), result


def table(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Sixteen columns and nine equal classes, like the entropy paper's table."""
    return make_classification(
        rows, 16, n_informative=8, n_classes=9, n_clusters_per_class=1, flip_y=0, random_state=0
    )


def selection() -> None:
    from mlxtend.feature_selection import SequentialFeatureSelector
    from skrebate import ReliefF

    fe.ReliefF().fit(*table(900))
    print("| Job | Ours (s) | Rival (s) | Ratio | Same result |\n| --- | --- | --- | --- | --- |")
    X, y = table(10_000)
    for name, floating in [("SFS", False), ("SFFS", True)]:
        ours, mine = timed(fe.SequentialSelector(7, floating=floating).fit, X, y, repeats=3)
        rival = SequentialFeatureSelector(KNeighborsClassifier(5), 7, floating=floating, cv=5)
        theirs, other = timed(rival.fit, X, y)
        same = sorted(mine.selected_) == list(other.k_feature_idx_)
        job = f"{name}, 7 of 16, 10,000 rows; mlxtend"
        print(f"| {job} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.0f}× | {same} |", flush=True)

    X, y = table(2007)
    ours, mine = timed(fe.ReliefF().fit, X, y, repeats=3)
    theirs, other = timed(ReliefF(n_neighbors=10).fit, X, y)
    same = np.allclose(mine.feature_importances_, other.feature_importances_, atol=1e-9)
    job = "ReliefF, 2,007 rows; skrebate"
    print(f"| {job} | {ours:.3f} | {theirs:.1f} | {theirs / ours:.0f}× | {same} |")

    X, y = table(46_800)
    tracemalloc.start()
    ours, _ = timed(fe.ReliefF().fit, X, y)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"| ReliefF, 46,800 rows, allocating {peak:.0f} MB | {ours:.1f} | | | |\n")


def recognizer() -> None:
    train, test = (fe.simulate.radar(count, -10, seed=count) for count in (800, 200))
    print(
        "| Model | Fit (s) | Predict one (ms) | Predict many (ms a frame) | Load (s) | File (MB) |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    models = {
        "Default": fe.ModulationRecognizer(),
        "`radar7`, `paper_stacking`": fe.ModulationRecognizer("radar7", "paper_stacking"),
    }
    for name, model in models.items():
        model.fit(train.frames[::40], train.labels[::40])
        fit, _ = timed(model.fit, train.frames, train.labels)
        one, _ = timed(model.predict, test.frames[:1], repeats=20)
        many = timed(model.predict, test.frames)[0] / len(test.frames)
        with tempfile.TemporaryDirectory() as folder:
            fe.save_model(model, path := Path(folder, "model"))
            load, size = timed(fe.load_model, path, repeats=3)[0], path.stat().st_size / 1e6
        print(
            f"| {name} | {fit:.1f} | {1e3 * one:.1f} | {1e3 * many:.2f} | {load:.2f} | {size:.1f} |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        for job in sys.argv[1:] or ["selection", "recognizer"]:
            {"selection": selection, "recognizer": recognizer}[job]()
