import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

import fastent as fe
from fastent.cli import main
from fastent.io.file_names import told_frequencies
from tests.scanning.conftest import RATE
from tests.waves import noise

sigmf = pytest.importorskip("sigmf")
OWN = {"core:sample_start": 100_500, "core:label": "mine", "core:comment": "Bär"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capfd):
    def run(*arguments, status=0):
        assert main(["scan", *map(str, arguments)]) == status, capfd.readouterr().err
        return capfd.readouterr()

    return run


def write_cu8(name, samples):
    Path(name).parent.mkdir(exist_ok=True)
    np.floor(samples.view(np.float32) * 128 + 128).astype(np.uint8).tofile(name)


def write_sigmf(capture):
    """Retuned between the two signals, and numbered from 500."""
    capture.tofile("a.sigmf-data")
    about = {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:sample_rate": RATE}
    meta = {
        "global": about | {"core:offset": 500, "core:author": "me"},
        "captures": [
            {"core:sample_start": 500, "core:frequency": 100e6},
            {"core:sample_start": 200_500, "core:frequency": 200e6},
        ],
        "annotations": [OWN],
    }
    Path("a.sigmf-meta").write_text(json.dumps(meta))
    return meta


def validated(name):
    sigmf.fromfile(name).validate()
    return json.loads(Path(name).read_text())


def centres(meta):
    ours = [entry for entry in meta["annotations"] if "core:generator" in entry]
    return [(entry["core:freq_lower_edge"] + entry["core:freq_upper_edge"]) / 2 for entry in ours]


def test_rows_go_to_standard_output(run, capture):
    write_cu8("a_125k.cu8", capture)
    write_cu8("idle_125k.cu8", (noise() / 20).astype(np.complex64))
    rows = list(csv.DictReader(io.StringIO(run("a_125k.cu8", "idle_125k.cu8").out)))
    assert [(row["source"], row["label"]) for row in rows] == [
        ("a_125k.cu8", "QPSK"),
        ("a_125k.cu8", "2FSK"),
    ]
    out, err = run("idle_125k.cu8")
    assert out.splitlines() == [",".join(rows[0])]
    assert "no signal was found" in err


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("g001_433.92M_250k.cu8", {433.92e6}),
        ("01_868M_250k.cu8", {868e6}),
        ("gqrx_20240101_120000_145800000_250000_fc.raw", {145.8e6}),
        ("SDRSharp_20170312_060959Z_137650kHz_IQ.wav", {137.65e6}),
        ("SDRSharp_20150804_204012Z_0Hz_IQ.wav", set()),
        ("rx-20200101_120000-433_92MHz-250KSps-1MHz.complex", {433.92e6}),
        ("l1_1,57542GHz.cs8", {1.57542e9}),
        ("band_10m_0.25M_200kHz.cu8", set()),
        ("take_433_92MHz.cu8", {92e6, 433.92e6}),
        ("315M_and_433M.cu8", {315e6, 433e6}),
    ],
)
def test_the_centres_that_a_name_may_give(name, expected):
    assert told_frequencies(Path(name), 250e3) == expected


@pytest.mark.parametrize(
    ("name", "options", "centre", "note"),
    [
        ("g1_433.92M_125k.cu8", [], 433.92e6, "433,920,000 Hz was taken from its name"),
        ("g1_433.92M_125k.cu8", ["--frequency", "868.3M"], 868.3e6, None),
        ("315M_433M_125k.cu8", [], np.nan, "two ways"),
    ],
)
def test_a_centre_in_the_name_is_a_noted_guess(run, capture, name, options, centre, note):
    write_cu8(name, capture[:100_000])
    out, err = run(name, *options)
    (row,) = csv.DictReader(io.StringIO(out))
    assert float(row["frequency"]) == pytest.approx(centre + 25e3, abs=200, nan_ok=True)
    assert note in err if note else "centre" not in err
    run(name, *options, "-o", "out.sigmf-meta")
    assert centres(validated("out.sigmf-meta")) == pytest.approx(
        [np.nan_to_num(centre) + 25e3], abs=200
    )


def test_a_retuned_recording_has_true_frequencies(run, capture):
    write_sigmf(capture)
    rows = list(csv.DictReader(io.StringIO(run("a.sigmf-meta").out)))
    assert [float(row["frequency"]) for row in rows] == pytest.approx(
        [100.025e6, 199.96875e6], abs=200
    )
    assert [float(row["time"]) for row in rows] == pytest.approx([0.16, 1.84], abs=1e-3)


@pytest.mark.parametrize("output", ["a.sigmf-meta", "b.sigmf-meta"])
def test_annotations_are_added_to_all_that_was_there(run, capture, output):
    before = write_sigmf(capture)
    run("a.sigmf-meta", "-o", output)
    meta = validated(output)
    assert (meta["global"], meta["captures"]) == (before["global"], before["captures"])
    assert [entry["core:label"] for entry in meta["annotations"]] == ["QPSK", "mine", "2FSK"]
    assert meta["annotations"][1] == OWN
    assert meta["annotations"][0]["core:sample_start"] == pytest.approx(20_500, abs=50)
    assert centres(meta) == pytest.approx([100.025e6, 199.96875e6], abs=200)

    meta["annotations"][0]["core:label"] = "corrected"
    Path(output).write_text(json.dumps(meta))
    assert "annotated already" in run("a.sigmf-meta", "-o", output).err
    assert validated(output) == meta
    assert Path("a.sigmf-data").read_bytes() == capture.tobytes()


@pytest.mark.parametrize("kind", ["raw", "raw without links", "wav"])
def test_other_captures_get_metadata_and_data_that_viewers_open(run, capture, kind, monkeypatch):
    name, options = "raw/a.cu8", ["--rate", RATE]
    write_cu8(name, capture)
    if kind == "wav":
        name, options = "a.wav", ["--iq-axis", 1]
        soundfile.write(name, capture.view(np.float32).reshape(-1, 2), int(RATE))
    elif kind != "raw":
        monkeypatch.setattr(Path, "symlink_to", lambda *given: open("missing/link"))  # noqa: SIM115
    stored = Path(name).read_bytes()
    for _ in range(2):
        run(name, *options, "--frequency", 433e6, "-o", "out.sigmf-meta")
    assert centres(validated("out.sigmf-meta")) == pytest.approx([433.025e6, 432.96875e6], abs=200)
    assert Path("out.sigmf-data").is_symlink() == (kind == "raw")
    assert Path(name).read_bytes() == stored
    (whole,) = fe.read("out.sigmf-meta", annotations=False)
    np.testing.assert_allclose(whole.samples, capture, atol=0.006)


def test_another_recording_is_never_written_to(run, capture):
    write_sigmf(capture)
    write_cu8("other.cu8", capture)
    Path("lone.sigmf-data").write_bytes(b"precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for arguments, message in [
        ("other.cu8 --rate 1e5 -o a.sigmf-meta", "belongs to other samples"),
        ("other.cu8 --rate 1e5 -o lone.sigmf-meta", "belongs to other samples"),
        ("other.cu8 -o new.sigmf-meta", "--rate"),
        ("other.cu8 a.sigmf-meta --rate 1e5 -o new.sigmf-meta", "one capture"),
        ("other.cu8 a.sigmf-meta -o new.png", "one file"),
        ("a.sigmf-meta -o a.sigmf-data", "must end in"),
        ("- --format cu8 -o new.sigmf-meta", "not a stream"),
    ]:
        assert message in run(*arguments.split(), status=1).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_picture_has_a_named_box_on_each_signal(run, capture):
    pytest.importorskip("matplotlib")
    from fastent.plots.scans import plot_scan

    write_cu8("$a^$.cu8", capture)
    assert "wrote 2 signals" in run("$a^$.cu8", "--rate", RATE, "-o", "a.png").err
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")

    (recording,) = fe.read("$a^$.cu8", rate=RATE)
    axes = plot_scan(recording, fe.scan(recording), 433e6).axes[0]
    first, second = (text.get_text() for text in axes.texts)
    assert (first[:4], second) == ("2FSK", "QPSK  20 dB  6.25 kBd")
    assert axes.patches[1].get_center() == pytest.approx((0.32, 433.025), abs=1e-3)
    levels = axes.images[0].get_array()
    brightest = np.argmax(levels[:, int(0.05 * levels.shape[1])]) / len(levels) - 0.5
    assert brightest == pytest.approx(0.2, abs=0.03)
