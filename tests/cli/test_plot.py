from pathlib import Path

import numpy as np
import pytest

import fastent as fe
from fastent.cli import main
from fastent.plots.recording import plot_recording

pytest.importorskip("matplotlib")

RANDOM = np.random.default_rng(0)
TONE = np.exp(-2j * np.pi * 0.2 * np.arange(6000)) + 0.1 * RANDOM.normal(size=6000)


def test_the_picture_shows_the_signal():
    figure = plot_recording(TONE, "hjorth_mobility", window=200, hop=100, rate=1e4, start=1000)
    waveform, envelope, _, _, spectrum, _, frequency, *planes, feature = figure.axes
    assert np.mean(envelope.lines[0].get_ydata()) == pytest.approx(1, abs=0.01)
    assert np.mean(frequency.lines[0].get_ydata()) == pytest.approx(-2, abs=0.01)
    assert waveform.get_xlim() == pytest.approx((100, 700))  # ms
    levels, frequencies = spectrum.lines[0].get_data()
    assert frequencies[levels.argmax()] == pytest.approx(-2, abs=0.1)  # kHz
    assert len(planes) == 3
    times, values = feature.lines[0].get_data()
    assert times[:2] == pytest.approx([110, 120])
    assert list(values) == list(
        fe.extract(TONE, "hjorth_mobility", window=200, hop=100).values[:, 0]
    )


def test_frequencies_are_absolute_where_the_centre_is_known():
    figure = plot_recording(TONE[:1000], "hjorth_mobility", rate=1e6, frequency=433e6)
    _, _, frequency, spectrogram, *_ = figure.axes
    assert np.mean(frequency.lines[0].get_ydata()) == pytest.approx(432.8, abs=0.001)
    assert spectrogram.get_ylim() == pytest.approx((432.5, 433.5), abs=0.02)
    assert spectrogram.get_ylabel() == "Frequency (MHz)"


def test_a_real_signal_has_no_envelope():
    assert len(plot_recording(TONE.real, "hjorth_mobility").axes) == 7


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("$x^$.npy", [TONE.real, np.zeros(6000), TONE.imag])
    command = ["plot", "$x^$.npy", "--features", "hjorth_mobility"]
    assert main([*command, "--signal", "2", "--samples", "100"]) == 0
    assert Path("$x^$-plot.png").read_bytes().startswith(b"\x89PNG")
    for arguments, message in [
        ("--signal 1", "constant"),
        ("--signal 3", "below 3"),
        ("--start 6000", "6,000 samples"),
        ("--start 60s --rate 100", "6,000 samples"),
        ("--window 2s", "needs the sampling rate; give it with --rate"),
        ("-o x.bmp", "must end in .png"),
    ]:
        assert main(command + arguments.split()) == 1
        assert message in capsys.readouterr().err


def test_times_give_the_picture_of_their_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", TONE.real)
    command = "plot x.npy -f hjorth_mobility --rate 100 --start {} --samples {} --window {} -o {}"
    assert main(command.format("2s", "5s", "500ms", "a.png").split()) == 0
    assert main(command.format(200, 500, 50, "b.png").split()) == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert main(command.format("0.0min", 500, 50, "c.png").split()) == 0
