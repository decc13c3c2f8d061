import io
import os
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastent as fe
from fastent.scanning.blocks import ScanBlock
from tests.scanning.conftest import RATE
from tests.waves import TIME, at_snr, fsk, held, noise, qpsk, tone

COLUMNS = "source start samples time duration offset frequency bandwidth snr label probability"


def assert_same(rows, expected):
    for name in set(expected) - {"source"}:
        np.testing.assert_array_equal(rows[name], expected[name], name)


def test_every_column(capture):
    rows = fe.scan(capture, rate=RATE, frequency=433e6)
    assert list(rows) == [*COLUMNS.split(), "symbol_rate"]
    assert list(rows["label"]) == ["QPSK", "2FSK"]
    assert rows["start"] == pytest.approx([20_000, 230_000], abs=50)
    assert rows["samples"] == pytest.approx([40_000, 300_000], abs=100)
    assert rows["time"] == pytest.approx(rows["start"] / RATE)
    assert rows["duration"] == pytest.approx(rows["samples"] / RATE)
    assert rows["offset"] == pytest.approx([0.2 * RATE, -0.25 * RATE], abs=200)
    assert rows["frequency"] - 433e6 == pytest.approx(rows["offset"])
    assert rows["bandwidth"][0] == pytest.approx(1.17 * RATE / 20, rel=0.1)
    assert rows["snr"] == pytest.approx([20, 20], abs=1.5)
    assert rows["symbol_rate"] == pytest.approx([RATE / 20, RATE / 40], rel=0.002)
    assert (rows["probability"] > 0.9).all()


def test_without_a_rate_frequencies_are_in_cycles_a_sample(capture):
    rows = fe.scan(capture[:150_000])
    assert [*rows["offset"], *rows["symbol_rate"]] == pytest.approx([0.2, 0.05], abs=1e-3)
    assert np.isnan([rows["time"], rows["duration"], rows["frequency"]]).all()


@settings(max_examples=15)
@given(st.integers(100_000, 200_000), st.sampled_from([5000, 30_000, 90_000]))
def test_a_signal_is_one_row_wherever_the_blocks_end(start, length):
    samples = noise(length=340_000)
    samples[start : start + length] += at_snr(fsk(20, 4), 15)[:length]
    rows = fe.scan(samples, rate=RATE, n_jobs=1)
    assert rows["start"] == pytest.approx([start], abs=50)
    assert rows["samples"] == pytest.approx([length], abs=100)
    assert rows["snr"] == pytest.approx([15], abs=1.5)


def test_a_sweep_over_several_blocks_has_its_whole_band():
    time = np.arange(500_000)
    rows = fe.scan(
        noise(length=len(time)) + np.exp(2j * np.pi * (0.1 + 1e-7 * time) * time), rate=RATE
    )
    assert rows["offset"] / RATE == pytest.approx([0.15], abs=0.005)
    assert rows["bandwidth"] / RATE == pytest.approx([0.1], abs=0.01)


def test_an_idle_capture_gives_empty_columns():
    assert {len(column) for column in fe.scan(noise(), rate=RATE).values()} == {0}


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (np.ones((1000, 2)), {}, "I and Q as complex"),
        (np.ones(100), {}, "256 samples or more"),
        (np.ones(1000), {"rate": 0}, "rate"),
        (np.ones(1000), {"frequency": 1e6}, "needs the sampling rate"),
        (np.ones(1000), {"rate": 1, "frequency": np.nan}, "number of hertz"),
        (np.ones(1000), {"model": "file.fastent"}, "load_model"),
        ("capture.cu8", {}, "scan_files"),
    ],
)
def test_mistakes_are_named(samples, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        fe.scan(samples, **options)


def test_arrays_files_streams_and_threads_agree(capture, tmp_path):
    capture.tofile(tmp_path / "a.cf32")
    expected = fe.scan(capture, rate=RATE, n_jobs=1)
    assert_same(fe.scan_files(tmp_path / "a.cf32", rate=RATE, n_jobs=2), expected)
    assert_same(fe.scan_files(io.BytesIO(capture.tobytes()), format="cf32", rate=RATE), expected)
    assert_same(fe.scan(fe.read(tmp_path / "a.cf32", rate=RATE)[0]), expected)


def test_a_pipe_gives_a_row_before_it_ends(capture):
    reading, writing = os.pipe()
    has_row = threading.Event()
    in_time = []

    class Output(io.BytesIO):
        def write(self, text):
            if b"QPSK" in text:
                has_row.set()
            return super().write(text)

    def feed():
        with open(writing, "wb") as pipe:
            pipe.write(capture[:200_000].tobytes())
            pipe.flush()
            in_time.append(has_row.wait(60))

    feeder = threading.Thread(target=feed)
    feeder.start()
    with open(reading, "rb") as pipe:
        assert fe.scan_files(pipe, Output(), format="cf32", rate=RATE) == 1
    feeder.join()
    assert in_time == [True]


def test_channels_are_scanned_apart_and_named(tmp_path):
    signal = (at_snr(qpsk(40), 25) * np.exp(0.4j * np.pi * np.arange(200_000))).real
    np.savez(tmp_path / "a.npz", idle=noise().real, busy=noise(1).real + signal)
    rows = fe.scan_files(tmp_path / "a.npz", rate=48e3)
    assert (list(rows["channel"]), list(rows["label"])) == (["busy"], ["QPSK"])
    assert [*rows["offset"], *rows["symbol_rate"]] == pytest.approx([9600, 1200], rel=0.01)


def test_an_interrupted_scan_goes_on(capture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    capture.tofile("a.cf32")
    monkeypatch.setattr(ScanBlock, "seconds", lambda step, frames: 30.0)  # a block to a chunk
    scan_block = ScanBlock.rows
    starts = []

    def rows(step, frames, n_jobs):
        starts.append(int(frames.start[0]))
        if len(starts) == 3:
            raise KeyboardInterrupt
        return scan_block(step, frames, n_jobs)

    monkeypatch.setattr(ScanBlock, "rows", rows)
    with pytest.warns(UserWarning, match="interrupted"), pytest.raises(KeyboardInterrupt):
        fe.scan_files("a.cf32", "a.npz", rate=RATE, n_jobs=1)
    with pytest.warns(UserWarning, match="resum"):
        assert fe.scan_files("a.cf32", "a.npz", rate=RATE, n_jobs=1) == 2
    assert [start // 2**17 for start in starts] == [0, 1, 2, 2, 3, 4]
    assert_same(np.load("a.npz"), fe.scan(capture, rate=RATE))


def test_a_cluster_gives_the_same_rows(capture, tmp_path):
    distributed = pytest.importorskip("distributed")
    capture.tofile(tmp_path / "a.cf32")
    with distributed.LocalCluster(1, processes=False, dashboard_address=None) as cluster:
        rows = fe.scan_files(tmp_path / "a.cf32", rate=RATE, scheduler=cluster.scheduler_address)
    assert_same(rows, fe.scan(capture, rate=RATE))


def test_the_strongest_signal_of_real_captures_is_in_the_right_family(data_dir):
    from benchmarks.scan.captures import labelled_captures

    wrong = []
    for path, label, rate in labelled_captures(data_dir):
        rows = fe.scan_files(path, rate=rate or int(path.stem.split("_")[-1][:-1]) * 1e3)
        if rows["label"][np.argmax(rows["snr"])][-3:] != label[-3:]:
            wrong.append(path.name)
    assert len(wrong) <= 2, wrong


def test_a_line_that_a_loud_burst_keys_is_not_named_with_confidence():
    pulses = held([0, 1], 150)
    spur = 0.5 * tone(-0.3) * (1 - 0.9 * pulses)  # as when the receiver's gain gives way
    rows = fe.scan(noise() + spur + 30 * pulses * (TIME > 3000) * tone(0.2), rate=250e3)
    sure = (rows["probability"] >= 0.5) & ~np.isin(rows["label"], ["CW", "unknown"])
    assert rows["offset"][sure] == pytest.approx([50e3], abs=500)
