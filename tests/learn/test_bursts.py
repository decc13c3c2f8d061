import numpy as np
import pytest

import fastent as fe


def noise(count, length=1024, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 2 * length)).view(complex) / np.sqrt(2)


def keyed(count, length=1024):
    return fe.simulate.digital(count, 100, seed=0, length=length, iq=True, classes=["2FSK"]).frames


@pytest.mark.parametrize("length", [128, 2048])
@pytest.mark.parametrize("active", [1, 20, 95, 99])
@pytest.mark.parametrize("part", [np.real, np.asarray], ids=["real", "complex"])
def test_bursts_are_found_however_many_there_are(length, active, part):
    truth = np.random.default_rng(1).permutation(100) < active
    windows = part(noise(100, length) + 6 * truth[:, None] * keyed(100, length))
    for gain, offset in [(1, 0), (1e-9, 0), (1, 500)]:
        np.testing.assert_array_equal(fe.find_bursts(gain * windows + offset), truth)


def test_weak_bursts_count_beside_strong_ones():
    amplitude = np.repeat([0, 1.5, 0, 100], 10)
    found = fe.find_bursts(noise(40) + amplitude[:, None] * keyed(40))
    np.testing.assert_array_equal(found, amplitude > 0)


@pytest.mark.parametrize("length", [64, 1024])
@pytest.mark.parametrize("amplitude", [0, 0.3, 10])
def test_a_steady_recording_keeps_all_its_windows(length, amplitude):
    assert fe.find_bursts(noise(500, length) + amplitude * keyed(500, length)).all()


@pytest.mark.parametrize("name", ["4ASK", "16QAM", "BPSK"])
@pytest.mark.parametrize("snr", [5, 30])
def test_keyed_amplitudes_are_not_bursts(name, snr):
    recording = fe.simulate.digital(1, snr, seed=0, length=2**17, classes=[name]).frames
    assert fe.find_bursts(recording.reshape(-1, 256)).all()


def test_bursts_with_the_spectrum_of_the_noise_are_found():
    truth = np.arange(12) >= 8
    np.testing.assert_array_equal(fe.find_bursts(noise(12) * (1 + 9 * truth[:, None])), truth)


def test_a_fading_signal_keeps_all_its_windows():
    assert fe.find_bursts(noise(60) + np.geomspace(5, 50, 60)[:, None] * keyed(60)).all()


@pytest.mark.parametrize("floor", ["spur", "last bit", "silence", "dropout", "missing"])
def test_odd_floors_are_still_floors(floor):
    truth = np.arange(60) >= 50
    windows = noise(60)
    if floor == "spur":
        windows += 3 * np.exp(0.7j * np.arange(1024))
    elif floor == "last bit":
        windows = np.sign(windows.view(float)).view(complex) / 2
    elif floor == "silence":
        windows[:] = 0
    else:
        windows[0] *= 0.01 if floor == "dropout" else np.nan
    windows[truth] += 30 * keyed(10)
    np.testing.assert_array_equal(fe.find_bursts(windows)[1:], truth[1:])


def test_a_carrier_at_zero_frequency_is_a_burst():
    truth = np.arange(30) >= 24
    np.testing.assert_array_equal(fe.find_bursts(noise(30) + 10 * truth[:, None]), truth)
