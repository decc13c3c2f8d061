import numpy as np
import pytest

from fastent.radio.pulse_timing import checked_period
from tests.waves import fsk, held, noise

LENGTH = 2**14
WAVES = {
    "OOK": lambda slot: held([0, 1], slot) + 0j,
    "FSK": lambda slot: fsk(slot, 0.15 * slot),
}


def checked(name, slot, period):
    samples = (WAVES[name](slot) + 0.1 * noise())[:LENGTH]
    return checked_period(samples, period, has_tones=name == "FSK")


@pytest.mark.parametrize("name", WAVES)
@pytest.mark.parametrize("slot", [20, 150, 600])
@pytest.mark.parametrize("harmonic", [3 / 4, 1, 4 / 3, 2, 3])
def test_a_harmonic_of_the_clock_gives_way_to_the_slot(name, slot, harmonic):
    assert checked(name, slot, slot / harmonic) == pytest.approx(slot, rel=0.005)


@pytest.mark.parametrize("name", WAVES)
def test_symbols_too_few_for_a_line_are_timed_by_their_runs(name):
    assert checked(name, 600, np.nan) == pytest.approx(600, rel=0.005)


def test_pulse_widths_tell_the_slot_where_all_bits_are_alike():
    samples = np.repeat(np.tile([1, 0, 0, 0], 50), 60) + 0j
    assert checked_period(samples, 80, has_tones=False) == pytest.approx(60, rel=0.005)


def test_short_pulses_with_long_gaps_keep_their_slot():
    gaps = np.random.default_rng(0).choice([3, 7], 60)
    slots = np.concatenate([np.r_[1, np.zeros(gap)] for gap in gaps])
    assert checked_period(np.repeat(slots, 40) + 0j, 40, has_tones=False) == 40


@pytest.mark.parametrize("has_tones", [False, True])
@pytest.mark.parametrize("samples", [noise(length=LENGTH), np.ones(LENGTH, complex)])
def test_what_has_no_runs_changes_nothing(samples, has_tones):
    assert np.isnan(checked_period(samples, np.nan, has_tones=has_tones))
    assert checked_period(samples, 12.5, has_tones=has_tones) == 12.5
