import numpy as np
import pytest

from fastent.kernels.radio.spectrogram import FINE_FRAMES, GROUP
from fastent.radio import carriers
from fastent.radio.finder import find_signals
from fastent.radio.spectrogram import Spectrogram
from tests.waves import LENGTH, TIME, at_snr, during, held, noise, qpsk, tone

RATE = 1e6
BURST = during(50_000, 150_000)
FAINT = 0.04  # 160 times the noise's energy, but only half of the noise in a bin


def test_the_finer_spectrogram_transforms_each_bin_along_time():
    bins = 32
    samples = noise(length=bins * (2 * FINE_FRAMES + 5)).astype(np.complex64)
    fine = Spectrogram.of(samples, np.arange(len(samples) // bins) * bins, bins, split=True).fine

    window = np.sin(np.pi * (np.arange(bins) + 0.5) / bins) ** 2
    frames = samples[: 2 * FINE_FRAMES * bins].reshape(2, -1, GROUP, bins) * window
    powers = abs(np.fft.fftshift(np.fft.fft2(frames), axes=-1)) ** 2 / GROUP / (window @ window)
    np.testing.assert_allclose(
        np.sort(fine.reshape(2, GROUP, bins), axis=1), np.sort(powers.mean(axis=1), axis=1), 1e-3
    )


@pytest.mark.parametrize("drift", [0, 6], ids=["steady", "drifting"])
@pytest.mark.parametrize("offset", [0.1234, -0.3711])
def test_a_carrier_under_the_noise_of_a_bin_is_found_and_measured(offset, drift):
    sweep = np.exp(1j * np.pi * drift * (TIME / 100_000 - 1) ** 2)
    samples = noise() + FAINT * BURST * tone(offset) * sweep
    (signal,) = find_signals(samples, RATE)
    assert (signal.start, signal.stop) == pytest.approx((50_000, 150_000), abs=8000)
    assert signal.offset == pytest.approx(offset, abs=2e-5)
    assert signal.bandwidth * RATE == 1500
    assert signal.snr == pytest.approx(10 * np.log10(FAINT**2 / 0.0015), abs=1.5)


def test_hints_from_noise_come_to_nothing(monkeypatch):
    monkeypatch.setattr(carriers, "_FALSE_HINTS", {1: 1e-3, 4: 1e-3})
    assert [find_signals(noise(seed), RATE) for seed in range(4)] == [[]] * 4


@pytest.mark.parametrize(
    ("other", "offset"),
    [
        (at_snr(qpsk(40) * BURST * tone(-0.2), 35), 0.3),
        (0.5 * BURST * tone(-0.3), 0.3),
        (at_snr((held([0, 1], 100) + 1e-9) * BURST * tone(0.2), 10), 0.3),
    ],
    ids=["spur", "image", "harmonic of a clock"],
)
def test_a_faint_line_that_another_signal_explains_has_no_row(other, offset):
    (signal,) = find_signals(noise() + other + FAINT * BURST * tone(offset), RATE)
    assert abs(signal.offset - offset) > 0.05


def test_a_faint_line_that_never_ends_is_the_receivers():
    assert find_signals(noise() + 0.025 * tone(0.2), RATE) == []


@pytest.mark.parametrize("rate", [250e3, 2.4e6])
def test_a_carriers_snr_does_not_depend_on_the_sampling_rate(rate):
    (signal,) = find_signals(noise() + np.sqrt(100 * 1500 / rate) * tone(0.2), rate)
    assert (signal.start, signal.stop) == (0, LENGTH)
    assert signal.snr == pytest.approx(20, abs=0.7)
