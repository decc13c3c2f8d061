"""Both papers' scripts, in their quick mode."""

import numpy as np
import pytest

import fastent as fe

pytest.importorskip("matplotlib")

from benchmarks.papers import datasets, entropy, radar


def outputs(folder):
    figures = sorted(int(path.stem.partition("_")[2]) for path in folder.glob("figure_*.png"))
    return figures, (folder / "results.md").read_text(encoding="utf-8")


def test_the_radar_paper(tmp_path):
    data = fe.simulate.digital(10, [-6, 6], seed=0, length=128, iq=True, classes=["BPSK", "2FSK"])
    pairs = np.stack([data.frames.real, data.frames.imag], axis=1)
    np.savez(tmp_path / "radioml.npz", X=pairs, y=data.labels, snr=data.snr_db)
    radar.main(["--quick", "--output", str(tmp_path), "--radioml", str(tmp_path / "radioml.npz")])
    figures, text = outputs(tmp_path / "radar")
    assert figures == [4, 5, 6, 7, 8, 9, 11, 13, 14, 15]
    assert all(title in text for title in ["Table 6", "Table 7", "Table 8", "Table 9", "a leak"])


def test_the_entropy_paper(tmp_path):
    pytest.importorskip("xgboost")
    entropy.main(["--quick", "--output", str(tmp_path)])
    figures, text = outputs(tmp_path / "entropy")
    assert figures == [2, 3, 4, 5]
    assert all(title in text for title in ["Tables 2 and 4", "Table 3", "Table 5"])


def test_cached_features_are_used_until_the_features_change(tmp_path):
    sizes = []

    def table(offset):
        def extract(frames):
            sizes.append(len(frames))
            return frames[:, :1] + offset, ["first"]

        return datasets.simulated_table(fe.simulate.radar, extract, 3, [0], 0, tmp_path).values

    first = table(0)
    np.testing.assert_array_equal(table(0), first)
    np.testing.assert_array_equal(table(1), first + 1)
    assert sizes == [7, 21, 7, 7, 21]
