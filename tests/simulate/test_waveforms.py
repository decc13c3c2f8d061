"""Each class, demodulated from clean complex baseband frames."""

import numpy as np
import pytest

from fastent import simulate


def clean(task, name, count=20, **options):
    return task(count, np.inf, seed=0, classes=[name], iq=True, **options).frames


def sweeping(name, **options):
    """A bandwidth of 0.16 cycles per sample, and a period of 500 samples."""
    return clean(simulate.radar, name, bandwidth=16e6, modulation_rate=200e3, **options)


def frequency(frames):
    return np.angle(frames[..., 1:] * frames[..., :-1].conj()) / (2 * np.pi)


@pytest.mark.parametrize("name", ["SawFM", "SineFM", "BPSK", "NFM"])
def test_constant_envelope(name):
    np.testing.assert_allclose(abs(clean(simulate.radar, name)), 1)


@pytest.mark.parametrize("name", ["SawFM", "AMFS"])
def test_sawtooth_rises_through_the_band_with_continuous_phase(name):
    track = frequency(sweeping(name))
    np.testing.assert_allclose(np.median(np.diff(track), axis=1), 0.16 / 500)
    np.testing.assert_allclose(track[:, 500:], track[:, :-500], atol=1e-9)
    assert 0.0795 < abs(track).max() <= 0.08


def test_sine_fm():
    lines = abs(np.fft.rfft(frequency(sweeping("SineFM"))[:, :1500])) / 750
    np.testing.assert_allclose(lines[:, 3], 0.08, rtol=1e-4)
    assert np.delete(lines, 3, axis=1).max() < 1e-9


def test_pulses_sweep_the_whole_band():
    for frame in sweeping("LFMP", duty=0.3):
        on = abs(frame) > 0
        assert on.mean() == pytest.approx(0.3)
        track = frequency(frame)[on[1:] & on[:-1]]
        assert np.median(np.diff(track)) == pytest.approx(0.16 / 150)
        assert (track.min(), track.max()) == pytest.approx((-0.08, 0.08), abs=0.002)


def test_amfs_swells_at_the_sweep_rate_with_a_phase_of_its_own():
    frames = sweeping("AMFS", count=100, depth=0.6)
    lines = np.fft.rfft(abs(frames))
    np.testing.assert_allclose(2 * abs(lines[:, 4] / lines[:, 0]), 0.6)
    relative = lines[:, 4] * np.fft.fft(frequency(frames), 2000)[:, 4].conj()
    assert abs(np.mean(relative / abs(relative))) < 0.25


def test_bpsk_flips_at_symbol_edges():
    for frame in clean(simulate.radar, "BPSK", symbol_width=70e-9):
        np.testing.assert_allclose(frame**2, frame[0] ** 2)
        flips = np.flatnonzero(abs(np.diff(frame)) > 1)
        assert len(set(flips % 7)) == 1
        assert 110 < len(flips) < 175


def assert_lowpass_noise(values, sd):
    assert values.std() == pytest.approx(sd, rel=0.03)
    assert np.mean(values**4) / values.var() ** 2 == pytest.approx(3, abs=0.15)
    power = np.mean(abs(np.fft.rfft(values * np.hanning(values.shape[1]))) ** 2, axis=0)
    assert power[140:155].mean() == pytest.approx(power[5:20].mean(), rel=0.3)
    assert power[165:].max() < 1e-4 * power.max()


def test_noise_am():
    frames = sweeping("NAM", depth=0.7)
    amplitude = frames / frames.mean(axis=1, keepdims=True)
    assert abs(amplitude.imag).max() < 1e-9
    assert_lowpass_noise(amplitude.real - 1, 0.7)


def test_noise_fm():
    assert_lowpass_noise(frequency(sweeping("NFM")), 0.16 / 2.355)


def test_each_frame_draws_its_own_parameters():
    spans = np.ptp(frequency(clean(simulate.radar, "SineFM", 200)), axis=1)
    np.testing.assert_allclose(np.quantile(spans, [0, 0.5, 1]), [0.1, 0.15, 0.2], atol=0.01)


@pytest.mark.parametrize(
    ("name", "points", "energies"),
    [
        ("2ASK", 2, [0, 1]),
        ("4ASK", 4, [0, 1, 4, 9]),
        ("BPSK", 2, [1]),
        ("QPSK", 4, [2]),
        ("16QAM", 16, [2, 10, 18]),
        ("32QAM", 32, [2, 10, 18, 26, 34]),
    ],
)
@pytest.mark.parametrize("pulse", ["rectangular", "raised_cosine"])
def test_constellations(name, points, energies, pulse):
    symbols = clean(simulate.digital, name, 1, length=16000, pulse=pulse)[0, 8::16]
    symbols *= np.sqrt(energies[-1]) / abs(symbols).max()
    assert len(np.unique(symbols.round(6))) == points
    np.testing.assert_array_equal(np.unique((abs(symbols) ** 2).round(6)), energies)


def test_raised_cosine_is_confined_to_its_band():
    frames = clean(simulate.digital, "QPSK", pulse="raised_cosine")
    power = np.mean(abs(np.fft.fft(frames * np.hanning(2000))) ** 2, axis=0)
    assert power[abs(np.fft.fftfreq(2000)) > 0.77 / 16].sum() < 1e-5 * power.sum()


@pytest.mark.parametrize("tones", [2, 4, 8])
def test_fsk_tones_are_a_symbol_rate_apart(tones):
    track = frequency(clean(simulate.digital, f"{tones}FSK")) * 16
    np.testing.assert_array_equal(np.unique(track.round(6)), np.arange(tones) - (tones - 1) / 2)


@pytest.mark.parametrize("random_timing", [False, True])
def test_symbol_timing(random_timing):
    frames = clean(simulate.digital, "QPSK", 200, random_timing=random_timing)
    edges = (np.nonzero(abs(np.diff(frames)) > 0.1)[1] + 1) % 16
    assert set(edges) == (set(range(16)) if random_timing else {0})
