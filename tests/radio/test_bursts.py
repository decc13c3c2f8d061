import numpy as np
import pytest

import fastent as fe
from fastent.radio.bursts import find_activity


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
        found = fe.find_bursts(gain * windows + offset)
        assert found[truth].all()
        # Where a burst is sure in no single frame, it may seem to last a moment longer.
        assert (found & ~truth).sum() <= (length == 128)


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


def test_a_faint_click_between_bursts_keeps_no_window():
    truth = np.arange(40) >= 32
    windows = noise(40) + 30 * truth[:, None] * keyed(40)
    windows[10, 500:540] *= 4
    np.testing.assert_array_equal(fe.find_bursts(windows), truth)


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


def clicked(windows):
    windows = windows.copy()
    windows[17, 300:320] += 300 * noise(1, 20, seed=9)[0]
    return windows


@pytest.mark.parametrize("name", fe.simulate.DIGITAL_CLASSES)
@pytest.mark.parametrize("samples_per_symbol", [1.01, 2, 16, 200])
@pytest.mark.parametrize("snr", [0, 20])
def test_a_continuous_signal_with_a_click_keeps_all_its_windows(name, samples_per_symbol, snr):
    signal = fe.simulate.digital(
        60, snr, seed=0, length=1024, iq=True, classes=[name], samples_per_symbol=samples_per_symbol
    )
    assert fe.find_bursts(clicked(signal.frames)).all()


def test_a_gaussian_signal_that_fills_the_band_is_not_lost_to_a_click():
    assert fe.find_bursts(clicked(noise(60))).all()


@pytest.mark.parametrize(
    ("name", "samples_per_symbol", "snr"),
    [
        *((name, width, 0) for name in ("QPSK", "8FSK", "2ASK") for width in (16, 100)),
        ("QPSK", 1.01, 10),
        ("8FSK", 1.01, 10),
    ],
)
def test_a_continuous_signal_is_not_lost_to_a_louder_burst(name, samples_per_symbol, snr):
    windows = fe.simulate.digital(
        60,
        snr,
        seed=0,
        length=1024,
        iq=True,
        classes=[name],
        samples_per_symbol=samples_per_symbol,
        carrier=0.1,
    ).frames
    windows[20:24] += 30 * noise(4)
    assert fe.find_bursts(windows).all()


@pytest.mark.parametrize("window", [256, 2048, 5000])
@pytest.mark.parametrize("snr", [10, 18, 50])
def test_a_narrow_burst_gives_its_windows_and_no_others(window, snr):
    count, share = 1_200_000 // window, 20e3 / 2.4e6
    truth = (np.arange(count) >= count // 3) & (np.arange(count) < count // 2)
    steps = np.random.default_rng(2).choice([-1, 1], count * window // 240 + 1).repeat(240)
    burst = np.exp(2j * np.pi * np.cumsum(0.21 + steps[: count * window] * share / 4))
    burst = np.sqrt(share * 10 ** (snr / 10)) * burst.reshape(count, window) * truth[:, None]
    wrong = np.flatnonzero(fe.find_bursts(noise(count, window) + burst + 0.5) != truth)
    edges = np.flatnonzero(np.diff(truth))
    assert all(abs(edges - place).min() * window <= 1024 for place in wrong)


@pytest.mark.parametrize("shape", [(3, 4000), (60, 1024), (3000, 64), (5, 16)])
def test_noise_alone_is_known_as_such(shape):
    activity = find_activity([noise(*shape) + 2])
    assert activity.is_noise
    assert activity.keep.all()


@pytest.mark.parametrize("samples_per_symbol", [1.01, 16])
def test_a_weak_continuous_signal_is_not_noise(samples_per_symbol):
    signal = fe.simulate.digital(
        60, 0, seed=0, iq=True, classes=["QPSK"], samples_per_symbol=samples_per_symbol
    )
    assert not find_activity([signal.frames]).is_noise


def test_the_blocks_sizes_do_not_matter_and_a_burst_may_outlast_a_batch():
    truth = (np.arange(4000) >= 900) & (np.arange(4000) < 2200)
    windows = (noise(4000) * (1 + 4 * truth[:, None])).astype(np.complex64)
    for size in (7, 4000):
        blocks = (windows[first : first + size] for first in range(0, 4000, size))
        np.testing.assert_array_equal(find_activity(blocks).keep, truth)


@pytest.mark.parametrize("window", [512, 2048])
def test_real_captures_keep_their_bursts_alone(data_dir, window):
    spare = []
    for path in sorted(data_dir.glob("bursts/*/*.cu8")):
        samples = (np.fromfile(path, np.uint8) - 127.5).view(complex).reshape(-1, window)
        powers = samples.var(axis=1)
        is_loud = powers > 10 * np.quantile(powers, 0.25)
        found = fe.find_bursts(samples)
        assert found[is_loud].all(), path.name
        is_near = np.convolve(is_loud, np.ones(2 * 2048 // window + 1), "same") > 0
        spare.append(found[~is_near].mean())
    # Some also hold mains interference, or a faint carrier that wanders.
    assert np.median(spare) < 0.02
    assert np.mean(spare) < 0.15
