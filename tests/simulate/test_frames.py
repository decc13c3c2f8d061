import tracemalloc

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from fastent import simulate

pytestmark = pytest.mark.parametrize("task", [simulate.radar, simulate.digital])


def test_every_class_at_every_snr(task):
    data = task(frames_per_class=3, snr_db=[-5, 5], seed=0)
    classes = simulate.RADAR_CLASSES if task is simulate.radar else simulate.DIGITAL_CLASSES
    assert list(zip(data.snr_db, data.labels, strict=True)) == [
        (snr, name) for snr in (-5, 5) for name in classes for _ in range(3)
    ]
    assert data.frames.shape == (6 * len(classes), 2000)
    assert data.rate == (100e6 if task is simulate.radar else None)
    np.testing.assert_allclose(data.frames.mean(axis=1), 0, atol=1e-12)
    np.testing.assert_allclose(data.frames.std(axis=1), 1)


def test_a_seed_fixes_the_frames(task):
    first, again, other = (task(2, seed=seed).frames for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("iq", [False, True])
@pytest.mark.parametrize("snr_db", [-10, 0, 15])
def test_measured_snr(task, iq, snr_db):
    clean, noisy = (task(30, snr, seed=0, iq=iq).frames for snr in (np.inf, snr_db))
    share = np.mean(noisy * clean.conj(), axis=1).real.reshape(-1, 30).mean(axis=1) ** 2
    np.testing.assert_allclose(10 * np.log10(share / (1 - share)), snr_db, atol=0.35)


@pytest.mark.parametrize("limits", [(0.25, 0.25), (0.15, 0.35)])
def test_carrier(task, limits):
    unit = task(1).rate or 1
    carrier = None if limits[0] == limits[1] else (limits[0] * unit, limits[1] * unit)
    frames = task(100, 20, seed=0, classes=["bpsk"], carrier=carrier).frames
    doubled = np.fft.ifft(np.fft.rfft(frames), 2000) ** 2
    found = abs(np.fft.fft(doubled)).argmax(axis=1) / 4000
    assert (found.min(), found.max()) == pytest.approx(limits, abs=0.01)


def test_chance_at_minus_60_db(task):
    data = task(150, -60, seed=0, length=256)
    spectrum = abs(np.fft.rfft(data.frames))[:, 1:].reshape(-1, 16, 8).mean(axis=2)
    moments = [np.mean(data.frames**order, axis=1) for order in (1, 2, 3, 4)]
    forest = RandomForestClassifier(30, random_state=0)
    accuracy = cross_val_score(forest, np.c_[spectrum, *moments], data.labels, cv=2).mean()
    assert accuracy == pytest.approx(1 / len(set(data.labels)), abs=0.035)


def test_short_frames_always_hold_some_signal(task):
    assert np.isfinite(task(50, np.inf, seed=0, length=32).frames).all()


def test_memory_is_bounded_by_the_result(task):
    tracemalloc.start()
    frames = task(2000, seed=0, classes=["BPSK"]).frames
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < frames.nbytes + 16e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames_per_class": 0}, "frames_per_class must be an integer of at least 1; got 0"),
        ({"frames_per_class": 10**15}, "do not fit in memory"),
        ({"length": 2.5}, "length must be an integer"),
        ({"snr_db": np.nan}, "snr_db must be"),
        ({"snr_db": []}, "snr_db must be"),
        ({"carrier": 1e9}, "carrier must be .* at most"),
        ({"carrier": (0.3, 0.2)}, "carrier must be"),
        ({"classes": ["BPKS"]}, "did you mean 'bpsk'"),
    ],
)
def test_bad_arguments(task, options, message):
    with pytest.raises(ValueError, match=message):
        task(**options)
