import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastent.radio.finder import find_signals
from tests.waves import LENGTH, TIME, at_snr, during, fsk, held, noise, occupied, qpsk, tone

RATE = 1e6
BURST = during(50_000, 130_000)


def only(samples, rate=RATE):
    (signal,) = find_signals(samples, rate)
    return signal


def quantised(samples, gain):
    parts = np.clip(np.floor(samples.view(float) * gain), -128, 127) + 0.5
    return parts.view(complex)


WAVES = {
    "narrow QPSK": lambda: qpsk(200),
    "wide QPSK": lambda: qpsk(5),
    "rectangular BPSK": lambda: held([-1, 1], 100),
    "OOK": lambda: held([0, 1], 100) + 1e-9,
    "MSK": lambda: fsk(50, 0.5),
    "2FSK with far tones": lambda: fsk(100, 10),
    "4FSK with far tones": lambda: fsk(100, 4, tones=4),
    "AM": lambda: 1 + 0.7 * np.cos(0.03 * TIME),
    "chirps": lambda: np.exp(2j * np.pi * np.cumsum(TIME % 20_000 / 20_000 - 0.5) * 0.05),
}


@pytest.mark.parametrize("name", WAVES)
@pytest.mark.parametrize("snr", [5, 35])
@pytest.mark.parametrize("is_burst", [True, False], ids=["burst", "continuous"])
def test_one_signal_is_one_row_with_its_own_measurements(name, snr, is_burst):
    on = BURST if is_burst else TIME >= 0
    clean = at_snr(WAVES[name]() * on * tone(0.13), snr)
    centre, bandwidth = occupied(clean)
    signal = only(clean + noise() + 2 - 1j)
    assert [signal.start, signal.stop] == pytest.approx(np.flatnonzero(on)[[0, -1]], abs=2500)
    assert signal.offset == pytest.approx(centre, abs=bandwidth / 10)
    if not is_burst and name in ("rectangular BPSK", "OOK", "4FSK with far tones"):
        return  # skirts that never go away cannot be told from the floor
    assert signal.snr == pytest.approx(snr, abs=2.5)
    assert 10 * np.log10(signal.bandwidth / bandwidth) == pytest.approx(0, abs=2.5)


@pytest.mark.parametrize(
    "floor_db",
    [
        None,
        lambda f: 15 * f,
        lambda f: -40 * f**2,
        lambda f: 24 * f**2,
        lambda f: 2 * np.cos(6 * np.pi * f),
        lambda f: np.where(abs(f) > 0.4, -40, 0),
        lambda f: 10 * np.log10(1 + 0.01 / (abs(f) + 1e-4)),
    ],
    ids=["flat", "slope", "dome", "bowl", "ripple", "roll-off", "flicker"],
)
def test_no_floor_is_a_signal_and_none_hides_one(floor_db):
    idle = noise(floor_db=floor_db) + 3
    assert find_signals(idle, RATE) == []
    snr = 10 + (0 if floor_db is None else floor_db(np.array(0.25)))
    assert only(idle + at_snr(qpsk(50) * BURST * tone(0.25), snr)).snr == pytest.approx(10, abs=1)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda x: quantised(x, 0.5),
        lambda x: quantised(x, 120),
        lambda x: x + 2 * tone(1e-6),
        lambda x: x + 200 * (TIME % 30_011 == 5),
        lambda x: x * np.linspace(1, 1.4, LENGTH),
        lambda x: 0 * x + 1,
        lambda x: x * np.nan,
    ],
    ids=["last bit", "clipped", "wandering DC", "clicks", "gain", "constant", "missing"],
)
def test_a_receivers_own_faults_are_no_signals(spoil):
    assert find_signals(spoil(noise()), RATE) == []


@pytest.mark.parametrize("name", ["OOK", "2FSK with far tones", "MSK"])
def test_images_and_harmonics_of_a_clipped_burst_have_no_rows(name):
    received = noise() + 100 * WAVES[name]() * BURST * tone(0.13)
    assert only(quantised(received + 0.03 * received.conj(), 3)).offset == pytest.approx(
        0.13, abs=0.005
    )


@pytest.mark.parametrize("gain", [3, 60], ids=["linear", "clipped"])
@pytest.mark.parametrize(
    "on",
    [during(50_000, 51_500), BURST & (TIME % 11_000 < 10_000), BURST & (TIME % 9000 < 1500)],
    ids=["brief", "close packets", "brief packets"],
)
@pytest.mark.parametrize(("period", "index", "offset"), [(13, 5, 0.12), (26, 14, -0.01)])
def test_far_tones_are_one_signal_however_its_packets_come(period, index, offset, on, gain):
    received = quantised(noise() + 10 * fsk(period, index) * on * tone(offset), gain)
    found = [signal.offset for signal in find_signals(received, 250e3)]
    assert found
    assert found == pytest.approx([offset] * len(found), abs=0.03)


@pytest.mark.parametrize("offset", [0.155, -0.165, 0.05])
def test_harmonics_of_clipping_move_neither_centre_nor_width(offset):
    pulses = np.convolve(held([0, 1], 250), np.ones(8) / 8, "same") * BURST
    signal = only(quantised(noise() + 100 * pulses * tone(offset), 6), 250e3)
    assert signal.offset == pytest.approx(offset, abs=0.003)
    assert signal.bandwidth < 0.1


def test_a_carrier_that_leads_a_packet_is_part_of_it():
    packets = np.where(TIME % 11_000 < 1500, 1, fsk(52, 10)) * during(22_000, 43_000)
    assert only(noise() + 20 * packets * tone(0.1), 250e3).start == pytest.approx(22_000, abs=100)


@pytest.mark.parametrize("sweeps", [2, 3, 5])
def test_a_few_quick_sweeps_are_one_row(sweeps):
    pitches = (TIME / 24_000 * sweeps % 1 - 0.5) * 0.07
    clean = np.exp(2j * np.pi * np.cumsum(pitches)) * during(48_000, 72_000) * tone(0.2)
    assert only(noise() + at_snr(clean, 15)).offset == pytest.approx(0.2, abs=0.007)


def test_a_pulse_that_the_capture_cuts_short_belongs_to_its_train():
    pulses = (TIME % 1500 < 400) & (TIME > 30_000)
    assert only((noise() + 100 * pulses * tone(0.2))[:171_280], 250e3).stop > 171_000


@pytest.mark.parametrize("other", [BURST, during(70_000, 180_000)], ids=["together", "overlapping"])
@pytest.mark.parametrize("name", ["narrow QPSK", "OOK", "MSK"])
def test_a_weak_signal_beside_a_strong_one_has_its_own_row(other, name):
    strong = at_snr(WAVES[name]() * BURST * tone(0.1), 25)
    weak = at_snr(fsk(80, 1, seed=5) * other * tone(-0.3), 8)
    found = sorted(find_signals(noise() + strong + weak, RATE), key=lambda signal: signal.offset)
    assert [signal.offset for signal in found] == pytest.approx([-0.3, 0.1], abs=0.003)
    assert found[0].snr == pytest.approx(8, abs=2)


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_that_overlap_for_a_while_are_apart(seed):
    first = at_snr(qpsk(30, seed) * during(50_000, 66_000) * tone(0.2), 15)
    second = at_snr(fsk(100, 1, 4, seed) * during(61_500, 170_000) * tone(0.144), 14)
    assert len(find_signals(noise() + first + second, RATE)) == 2


def test_neighbouring_channels_are_apart():
    offsets = 0.1 + 0.03 * np.arange(5)
    channels = zip(offsets, [20, 10, 25, 15, 20], strict=True)
    band = sum(
        at_snr(qpsk(70, seed=snr + k) * tone(offset), snr)
        for k, (offset, snr) in enumerate(channels)
    )
    found = sorted(signal.offset for signal in find_signals(noise() + band, RATE))
    assert found == pytest.approx(offsets, abs=0.002)


def test_pulses_are_one_row_and_packets_are_not():
    pulses = (TIME % 4000 < 500) & during(20_000, 180_000)
    signal = only(noise() + 5 * pulses * tone(0.2))
    assert (signal.start, signal.stop) == pytest.approx((20_000, 176_500), abs=100)
    packets = during(20_000, 50_000) | during(80_000, 110_000)
    found = find_signals(noise() + packets * fsk(20, 1) * tone(0.2) * 3, RATE)
    assert [signal.start for signal in found] == pytest.approx([20_000, 80_000], abs=100)


@pytest.mark.parametrize(
    ("steady", "offset"), [(0.2 * tone(0.102), 0.102), (2 * qpsk(3), 0)], ids=["carrier", "wide"]
)
def test_a_burst_on_a_steady_signal_is_apart_from_it(steady, offset):
    lasting, burst = find_signals(noise() + steady + 2 * fsk(50, 1) * BURST * tone(0.1), RATE)
    assert (lasting.start, lasting.stop) == (0, LENGTH)
    assert (burst.start, burst.stop) == pytest.approx((50_000, 130_000), abs=200)
    assert (lasting.offset, burst.offset) == pytest.approx((offset, 0.1), abs=0.003)


@pytest.mark.parametrize("offset", [0, 0.497, -0.5])
def test_a_signal_may_lie_on_the_dc_spike_or_across_the_bands_edge(offset):
    signal = only(noise() + 3 + at_snr(qpsk(40) * BURST, 15) * tone(offset))
    assert np.remainder(signal.offset - offset + 0.5, 1) == pytest.approx(0.5, abs=0.001)
    assert signal.bandwidth == pytest.approx(1.17 / 40, rel=0.1)


@pytest.mark.parametrize(
    "signal",
    [
        qpsk(50) * tone(0.1) * (1.65 + 1.5 * np.sin(TIME / 2e4)),
        np.exp(0.6j * np.pi * TIME**2 / LENGTH),
    ],
    ids=["fading", "sweeping"],
)
def test_a_signal_that_fades_or_sweeps_is_one_row(signal):
    found = only(noise() + signal)
    assert (found.start, found.stop) == pytest.approx((0, LENGTH), abs=1000)


@pytest.mark.parametrize("level", [2, 100])
@pytest.mark.parametrize("offset", [-0.21, 0.48])
def test_pulses_that_fill_the_capture_are_not_taken_for_the_floor(level, offset):
    slots = np.concatenate([np.r_[1, np.zeros(gap)] for gap in held([4, 8], 1)[:300]])
    pulses = np.repeat(slots, 125)[:LENGTH] * tone(offset)
    signal = only(quantised(noise() + level * pulses, 6), 250e3)
    assert signal.offset == pytest.approx(offset, abs=0.005)
    assert signal.stop - signal.start > 0.98 * LENGTH


@pytest.mark.parametrize("seed", range(3))
def test_the_peaks_of_continuous_fm_have_no_rows(seed):
    sound = noise(seed + 1, floor_db=lambda f: np.where(abs(f) < 0.002, 0, -200)).real
    wave = np.exp(2j * np.pi * np.cumsum(sound / sound.std()) * 0.015) * tone(0.1)
    assert only(noise() + at_snr(wave, 30)).offset == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("reach", [4, 6, 50], ids="{} lobes".format)
def test_skirts_under_the_noise_count_whether_or_not_a_filter_ends_them(reach):
    spectrum = np.fft.fft(held([1, 1j, -1, -1j], 100))
    clean = np.fft.ifft(spectrum * (abs(np.fft.fftfreq(LENGTH)) < reach / 100)) * BURST * tone(0.1)
    assert only(noise() + at_snr(clean, 8)).snr == pytest.approx(8, abs=2)


def test_real_samples_give_positive_frequencies_at_their_own_rate():
    signal = only((noise() + at_snr(qpsk(40) * BURST, 15) * tone(0.2)).real + 5, 48e3)
    assert (signal.start, signal.stop) == pytest.approx((50_000, 130_000), abs=100)
    assert (signal.offset, signal.bandwidth) == pytest.approx((0.2, 1.17 / 40), abs=0.002)
    assert signal.snr == pytest.approx(12, abs=0.5)  # half its power is at negative frequencies


@pytest.mark.parametrize("gain", [1e-40, 1e-5, 1e40])
def test_the_scale_does_not_matter(gain):
    samples = noise() + qpsk(40) * BURST * tone(0.2)
    assert only(gain * samples).snr == pytest.approx(only(samples).snr, abs=0.01)


def test_missing_samples_and_silence_hide_nothing():
    samples = noise() + qpsk(40) * BURST * tone(0.2)
    samples[90_000] = np.nan
    samples[150_000:170_000] = np.inf
    samples[:20_000] = 0
    assert (only(samples).start, only(samples).stop) == pytest.approx((50_000, 130_000), abs=100)


@given(st.integers(0, 2**32), st.integers(256, 20_000), st.booleans())
def test_any_samples_give_sound_rows(seed, length, is_real):
    rng = np.random.default_rng(seed)
    samples = noise(seed, length=length) * rng.choice([0, 1e-3, 1])
    for _ in range(rng.integers(6)):
        start, stop = np.sort(rng.integers(length, size=2))
        wave = [fsk(9, 2), held([0, 1], 30), noise(1), np.ones(LENGTH)][rng.integers(4)]
        samples[start:stop] += 10 ** rng.uniform(-1, 3) * (wave * tone(rng.uniform()))[start:stop]
    for signal in find_signals(samples.real if is_real else samples, rng.choice([8e3, 2e7])):
        assert 0 <= signal.start < signal.stop <= length
        assert (0 if is_real else -0.5) <= signal.offset <= 0.5
        assert 0 < signal.bandwidth <= 1
        assert np.isfinite(signal.snr)
        assert np.isfinite(signal.cutout.samples).all()
