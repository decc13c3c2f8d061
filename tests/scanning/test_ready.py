"""The ready model, on cut-outs from a generator that it was not trained on, and its training."""

import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.labels import textbook
from fastent.kernels.radio.timing import CELLS
from fastent.radio.cutouts import Cutout, cut_out
from fastent.radio.symbol_rate import period_cell, symbol_rate
from fastent.scanning import fitting, network, rebuild
from fastent.scanning.examples import LABELS
from fastent.scanning.ready import KEYED, MODEL_FILE, classify, judge, ready_model
from fastent.simulate import RADIO_CLASSES


def boxed(make, seed, snr=15):
    """A cut-out at the true box, and the true symbols a sample of it."""
    samples, truth = textbook.capture(np.random.default_rng(seed), make, snr)
    inside = samples[truth.start :][: truth.samples] - samples[: truth.start].mean()
    cutout = cut_out(inside, truth.offset / textbook.RATE, truth.bandwidth / textbook.RATE, snr)
    return cutout, truth.symbol_rate / textbook.RATE / cutout.rate


@pytest.mark.parametrize("label", RADIO_CLASSES)
def test_each_class_is_named_and_timed(label):
    cutouts, rates = zip(*(boxed(textbook.LISTED[label], seed) for seed in range(3)), strict=True)
    verdicts = classify(cutouts)
    assert [verdict.label for verdict in verdicts] == [label] * 3
    assert np.median([verdict.probability for verdict in verdicts]) > 0.8
    found = [verdict.symbol_rate for verdict in verdicts]
    if label in KEYED:
        np.testing.assert_allclose(found, rates, rtol=0.02)
    else:
        assert np.isfinite(found).tolist() == [label == "OFDM"] * 3


@pytest.mark.parametrize("name", ["8FSK", "4PAM", "DSB", "hops", "3PSK", "6FSK"])
def test_other_waveforms_are_not_named_with_confidence(name):
    (verdict,) = classify([boxed((textbook.TAUGHT | textbook.UNSEEN)[name], 0)[0]])
    assert verdict.label == "unknown" or verdict.probability < 0.5


@pytest.mark.parametrize("gain", [1e-20, 1e15j])
def test_gain_changes_no_verdict(gain):
    cutout, _ = boxed(textbook.LISTED["QPSK"], 0)
    plain, scaled = classify([cutout, replace(cutout, samples=cutout.samples * gain)])
    assert scaled.label == plain.label
    assert scaled[1:] == pytest.approx(plain[1:], rel=1e-4)


@pytest.mark.parametrize("samples", [np.zeros(600), np.full(600, np.nan), np.arange(20), []])
def test_nothing_to_see_is_unknown(samples):
    (verdict,) = classify([Cutout(np.array(samples, np.complex64), 1, 0.25, 10)])
    assert verdict[:2] == ("unknown", 0)
    assert np.isnan(verdict.symbol_rate)


def test_the_expected_period_chooses_among_lines_and_invents_none():
    rng = np.random.default_rng(0)
    bits = rng.integers(2, size=200)
    noise = rng.normal(size=8000).view(complex)
    manchester = np.repeat(np.c_[bits, 1 - bits], 10) + 0.05 * noise
    for period in (10, 5):
        expected = np.exp(-((np.arange(CELLS) - period_cell(period)) ** 2))
        assert 1 / symbol_rate(manchester, expected) == pytest.approx(period, rel=1e-3)
    assert np.isnan(symbol_rate(noise, expected))


def test_four_tones_too_tightly_shaped_for_a_line_are_timed_by_their_eye():
    expected = np.exp(-((np.arange(CELLS) - period_cell(6)) ** 2) / 8)
    times = np.arange(-48, 49) / 6 + 1e-6
    pulse = np.sinc(times) * np.cos(0.25 * np.pi * times) / (1 - (0.5 * times) ** 2)
    rates = []
    for seed in range(20):
        symbols = np.random.default_rng(seed).choice([-3, -1, 1, 3], 130)
        track = np.convolve(np.kron(symbols, np.eye(6)[0]), pulse, "same")
        samples = np.exp(2j * np.pi * np.cumsum(track) * 0.135 / 6)
        rates.append([symbol_rate(samples, expected, has_four_tones=way) for way in (False, True)])
    by_lines, by_eye = np.isclose(rates, 1 / 6, rtol=0.02).sum(axis=0)
    assert by_eye > max(by_lines, 12)


def test_the_model_is_small_and_needs_no_scikit_learn():
    assert MODEL_FILE.stat().st_size < 2e6
    assert ready_model().labels == (*RADIO_CLASSES, "unknown")
    code = (
        "import sys, fastent.scanning.ready as r; r.ready_model(); exit('sklearn' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in [(4, 6), 6, (6, 5), 5]]
    inputs, labels = rng.normal(size=(3, 4)), np.eye(3)
    periods = np.array([[0.3, 0.7], [0, 0], [1, 0]])

    def loss():
        first, second = np.split(network.activations(layers, inputs)[-1], [3], axis=1)
        fits = labels * np.log(network.softmax(first)), periods * np.log(network.softmax(second))
        return -(fits[0].sum() + 0.4 * fits[1].sum()) / 3

    for part, slope in zip(layers, fitting.gradients(layers, inputs, labels, periods), strict=True):
        for index in np.ndindex(part.shape):
            before = loss()
            part[index] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(slope[index], abs=1e-4)


def test_a_committee_learns_doubts_strangers_and_survives_saving(tmp_path):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=1500)
    evidence = rng.normal(size=(1500, 3)) + np.outer(truth, [8, 0, 0])
    table = fitting.Table(evidence, truth, np.where(truth, 20.0, np.nan))
    model = fitting.fit_committee(table, ("a", "b"), ("x", "y", "z"), members=2, epochs=9, seed=0)
    file = io.BytesIO()
    model.save(file)
    (tmp_path / "model.npz").write_bytes(file.getvalue())
    rows = np.array([[0, 0, 0], [8, 0, 0], [8, 6, -6]])
    opinion = network.Committee.load(tmp_path / "model.npz").consider(rows)
    np.testing.assert_allclose(opinion.labels, model.consider(rows).labels, atol=1e-3)
    np.testing.assert_allclose(opinion.labels[:2], np.eye(2), atol=0.02)
    np.testing.assert_allclose(opinion.familiarity, [1, 1, 0], atol=0.02)
    assert opinion.periods[1].argmax() == round(period_cell(20))


def test_an_example_depends_on_its_seed_and_number_alone():
    both, second = rebuild.simulate_table(range(2), 1), rebuild.simulate_table(range(1, 2), 1)
    np.testing.assert_array_equal(both.evidence[1], second.evidence[0])


def test_the_shipped_model_suits_the_examples_that_are_made_now():
    table = rebuild.simulate_table(range(100), seed=1)
    assert (
        np.mean(ready_model().consider(table.evidence).labels.argmax(axis=1) == table.labels) > 0.8
    )


def test_one_command_rebuilds_a_model(tmp_path):
    rebuild.main(["--examples", "500", "--output", str(tmp_path / "small.npz")])
    model = network.Committee.load(tmp_path / "small.npz")
    assert model.labels == LABELS
    assert judge(boxed(textbook.LISTED["OOK"], 0)[0], model).label == "OOK"
