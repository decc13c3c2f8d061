import math
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastent as fe
from fastent.cli import main
from fastent.io.recording import Annotation
from fastent.io.report import Report
from fastent.pipeline.frames import column_of
from fastent.pipeline.framing import Framing
from fastent.pipeline.labels import LabelFiles, Timeline
from fastent.pipeline.source import open_source

NOISE = np.random.default_rng(0).normal(size=600)
STAGES = "onset,duration,label\n0,1,W\n1,1.5,W\n2.5,2.5,N1\n"
EXPECTED = ["W", "W", "", "N1", "N1", ""]
spans = st.tuples(
    st.integers(-9, 70), st.sampled_from([*range(30), math.inf]), st.sampled_from("abc")
)


@settings(max_examples=300)
@given(st.lists(spans, max_size=8), st.integers(0, 9), st.integers(1, 9), st.integers(1, 9))
def test_a_window_gets_the_one_label_that_covers_all_its_samples(spans, origin, length, hop):
    def labels_of(sample):
        return {name for onset, size, name in spans if onset <= sample < onset + size}

    windows = [[labels_of(origin + k * hop + n) for n in range(length)] for k in range(10)]
    covering = [set.intersection(*window) for window in windows]
    expected = [min(names) if len(names) == 1 else "" for names in covering]
    tenths = [Annotation(onset / 10, size / 10, name) for onset, size, name in spans]
    found = Timeline(tenths, 10).label_windows(origin, 10, length, hop)
    assert list(found.of(np.arange(10))) == expected
    assert found.outside == sum(not any(window) for window in windows)
    assert found.crossing + found.outside == expected.count("")


def test_a_label_file(extract, said, small_chunks):
    np.savez("x.npz", a=NOISE, b=NOISE, fs=100)
    Path("stages.csv").write_text(STAGES)
    assert list(extract(".", window="1s", labels="stages.csv")["label"]) == EXPECTED * 2
    assert list(extract("x.npz", window="1s", labels="stages.csv", wide=True)["label"]) == EXPECTED
    assert any("of 6 windows, 1 cross a boundary of the labels and 1 lie" in one for one in said)

    framing = Framing(100, only_labelled=True)
    with open_source("x.npz", framing, labels="stages.csv", report=Report(print)) as source:
        assert list(column_of(source.signals, "start")) == [0, 100, 300, 400] * 2
        assert source.signals[0].read().shape == (8, 100)


def test_a_recordings_own_annotations(extract):
    edfio = pytest.importorskip("edfio")
    notes = [(0, 2.5, "W"), (2.5, 2.5, "N1"), (3, None, "click")]
    annotations = [edfio.EdfAnnotation(*note) for note in notes]
    edfio.Edf([edfio.EdfSignal(NOISE, 100)], annotations=annotations).write("x.edf")
    assert "label" not in extract("x.edf", window="1s")
    assert list(extract("x.edf", window="1s", labels="own")["label"]) == EXPECTED


def test_a_label_for_each_sample(extract):
    labels = np.repeat(["W", "N1"], [250, 350])
    Path("x.csv").write_text("eeg,label\n" + "".join(map("{},{}\n".format, NOISE, labels)))
    assert list(extract("x.csv", window=100)["label"]) == ["W", "W", "", "N1", "N1", "N1"]


def test_each_recording_of_a_folder_is_paired_with_its_own(extract):
    os.mkdir("study")
    for name in ("s1", "s10", "s2"):
        np.savez(f"study/{name}_eeg.npz", x=NOISE, fs=100)
    for name in ("s1", "s10"):
        Path(f"study/{name}_stages.csv").write_text(f"onset,duration,label\n0,6,{name}\n")
    with pytest.raises(fe.FailedInputsError, match=r"s2_eeg\.npz: no label file") as raised:
        extract("study", labels="*_stages.csv")
    assert list(raised.value.result["label"]) == ["s10", "s1"]


@pytest.mark.parametrize(
    ("pattern", "label_files", "recording", "found"),
    [
        (
            "*?-Hypnogram.edf",
            "SC4001EC-Hypnogram.edf SC4002EC-Hypnogram.edf",
            "SC4002E0-PSG.edf",
            1,
        ),
        ("*_events.tsv", "sub-1_events.tsv sub-1_run-2_events.tsv", "sub-1_run-2_eeg.edf", 1),
        ("*.atr", "10.atr 100.atr", "100.hea", 1),
        (".", "a.csv B.CSV", "b.wav", 1),
        ("y_*.csv", "y_a.csv y_b.csv", "b.wav", 1),
        ("*.csv", "s1.csv", "s10.edf", "no label file"),
        ("*.csv", "ann.csv", "anna.edf", "no label file"),
        (".", "a.csv a.txt", "a.wav", "could be in"),
    ],
)
def test_pairing_by_name(pattern, label_files, recording, found):
    paths = list(map(Path, label_files.split()))
    for path in paths:
        path.touch()
    [paired] = LabelFiles(pattern).pair([Path(recording)]).values()
    assert paired == paths[found] if isinstance(found, int) else found in paired


@settings(max_examples=150)
@given(st.text("*?[]!./a1-\\\0é", max_size=6), st.text("sm.1e-+ 0ihn_", max_size=6))
def test_any_text_is_understood_or_a_value_error(pattern, window):
    Path("a1.csv").touch()
    try:
        paired = LabelFiles("./" + pattern.replace("..", "")).pair([Path("a1.edf")])
    except ValueError:
        pass
    else:
        assert all(isinstance(one, str) or one.is_file() for one in paired.values())
    try:
        length, hop = Framing(window, window).in_samples(1000.0)
    except ValueError:
        return
    assert length == hop >= 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.npz --labels absent.csv", "no label file absent.csv; --labels takes"),
        ("x.npz --labels own", "no annotation with a duration"),
        ("x.npz bare.npy --labels stages.csv", "pairs each recording with its own"),
        ("bare.npy --labels stages.csv", "pass --rate"),
        ("x.npz --labels stages.csv -o stages.csv", "is an input"),
        ("x.npz --labels absent/*.csv", "absent"),
        ("x.npz --window 3x", "window"),
    ],
)
def test_a_mistake_is_named(capsys, arguments, message):
    np.savez("x.npz", x=NOISE, fs=100)
    np.save("bare.npy", NOISE)
    Path("stages.csv").write_text(STAGES)
    assert main(["extract", "-f", "hjorth_mobility", *arguments.split()]) == 1
    assert message in capsys.readouterr().err
    assert Path("stages.csv").read_text() == STAGES


def test_labels_that_are_spelled_alike_are_named(extract, said):
    np.savez("x.npz", x=NOISE, fs=100)
    Path("stages.csv").write_text("onset,duration,label\n0,2,Wake\n2,2,N1\n4,2,wake.\n")
    extract("x.npz", window="1s", labels="stages.csv")
    assert any("kept apart: 'Wake' and 'wake.'" in line for line in said)


@pytest.mark.parametrize("clock", ["time (s)", "time (ticks)"])
@pytest.mark.parametrize("window", [None, 100])
def test_trials_whose_clock_starts_again_keep_their_own_labels(extract, clock, window):
    rows = (f"{k % 200 / 100},{x},{'ABA'[k // 200]}\n" for k, x in enumerate(NOISE))
    Path("x.csv").write_text(f"{clock},eeg,label\n" + "".join(rows))
    assert "".join(extract("x.csv", window=window)["label"]) == ("AABBAA" if window else "ABA")
