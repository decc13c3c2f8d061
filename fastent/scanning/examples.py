"""Simulated signals, cut out as a scan cuts them, with the errors that its boxes have."""

import math
from typing import NamedTuple

import numpy as np

from fastent.radio.cutouts import Cutout, cut_out, longest_input
from fastent.radio.finder import find_signals
from fastent.radio.occupancy import occupancy
from fastent.radio.rows import phasor, squared
from fastent.scanning.evidence import gather_evidence, shows_prefix, shows_sidebands
from fastent.scanning.ready import KEYED, UNKNOWN
from fastent.simulate._radio import TRANSMITTERS, Arrival, transmit
from fastent.simulate.channel import (
    Band,
    Floor,
    digitise,
    in_packets,
    occupied_band,
    power_spectrum,
    to_8_bits,
    unit_power,
)
from fastent.simulate.waveforms.analogue import unsteady_carrier
from fastent.simulate.waveforms.parts import Room, chance, log_uniform, pick
from fastent.simulate.waveforms.unlisted import UNLISTED, interference

LABELS = (*TRANSMITTERS, UNKNOWN)
# The classes with the most variety get the most examples.
_WEIGHTS = {"OOK": 2.0, "2FSK": 2.4, "4FSK": 1.4, "FM": 1.2, "noise": 1.4, UNKNOWN: 3.8}
_SHARES = np.array([_WEIGHTS.get(label, 1.0) for label in LABELS])
_SHARES /= _SHARES.sum()
# Remote controls, sensors and pagers: short, strong, and from cheap transmitters.
_TELEMETRY = ("OOK", "2FSK", "4FSK")
_FEWEST_UNITS = {"OOK": 24, "2FSK": 24, "4FSK": 50, "CW": 24, "FM": 40, "noise": 24}
_IN_PACKETS = {"OOK": 0.35, "2FSK": 0.25, "4FSK": 0.25}
# The detector costs several times all the rest, so it makes only this share of the boxes.
_DETECTED, _HARSH_DETECTED = 0.04, 0.2
_LONGEST = 16_000
# What is weak and has fewer symbols than this is seldom a packet, and mostly interference.
_FEW_SYMBOLS = 80
# Examples without these would teach the model to take noise for OFDM, and a carrier for AM.
_MARKS = {"OFDM": shows_prefix, "AM": shows_sidebands}


class Example(NamedTuple):
    """`symbol_period` is in samples of the cut-out, and NaN unless the label is keyed."""

    cutout: Cutout
    label: str
    symbol_period: float


def _crowd(rng: np.random.Generator, severity: float) -> Arrival:
    """Messages of many OOK senders, with pulses as short as one sample, as of transponders."""
    pace = rng.uniform(0.3, 1)
    parts = []
    for _ in range(int(log_uniform(rng, 3, 25))):
        room = Room(math.inf, _LONGEST, pace / 3, log_uniform(rng, 20, 300))
        fine = transmit(rng, TRANSMITTERS["OOK"], room, severity).samples
        pulses = fine[: len(fine) // 3 * 3].reshape(-1, 3).mean(axis=1) / abs(fine).max()
        carrier = phasor(rng.random() + rng.normal(0, 0.015) * np.arange(len(pulses)))
        parts += [rng.lognormal(0, 0.4) * pulses * carrier, np.zeros(rng.integers(10, 200))]
    samples = unit_power(np.concatenate(parts[:-1]))
    return Arrival(samples, occupied_band(samples), pace)


def _arrival(rng: np.random.Generator, label: str, band: float, severity: float) -> Arrival:
    if label == "OOK" and chance(rng, 0.08):
        return _crowd(rng, severity)
    if label == "OOK" and chance(rng, 0.2):  # a button held down, on a steady oscillator
        room = Room(max(band, 0.4), 2 * _LONGEST, units=log_uniform(rng, 300, 2000))
        return transmit(rng, TRANSMITTERS[label], room, severity * pick(rng, (0, 0.02, 0.1)))
    if label == UNKNOWN and chance(rng, 0.1):  # narrow, so that little of it is seen
        room = Room(band, _LONGEST, units=log_uniform(rng, 24, 400))
        return transmit(rng, interference, room, severity)
    is_short = label != "OFDM" and chance(rng, 0.4 if label in _TELEMETRY else 0.2)
    units = log_uniform(rng, 300, 1000 if chance(rng, 0.75) else 4000)
    if is_short:
        units = log_uniform(rng, _FEWEST_UNITS.get(label, 100), 400)
    if label == "OFDM":
        units *= 2.5
    transmitter = pick(rng, UNLISTED) if label == UNKNOWN else TRANSMITTERS[label]
    if label == "CW" and chance(rng, 0.5):
        transmitter = unsteady_carrier
    arrival = transmit(rng, transmitter, Room(band, _LONGEST, units=units), severity)
    if label == "CW":  # a scan cuts it out at a width that does not depend on its own
        return arrival._replace(band=Band(arrival.band.centre, band))
    if label != "CW" and chance(rng, _IN_PACKETS.get(label, 0.05)):
        return arrival._replace(samples=in_packets(rng, arrival.samples)[:_LONGEST])
    return arrival


def _detected(capture: np.ndarray, signal: slice, truth: Band) -> Cutout | None:
    """The cut-out of the row that holds most of the signal, if one does."""
    offset, width = truth
    for found in sorted(find_signals(capture), key=lambda found: -found.snr):
        overlap = min(found.stop, signal.stop) - max(found.start, signal.start)
        is_in_band = abs(found.offset - offset) < width / 4 and found.bandwidth > width / 8
        if 2 * overlap > signal.stop - signal.start and is_in_band:
            return found.cutout
    return None


def _boxed(
    rng: np.random.Generator,
    samples: np.ndarray,
    truth: Band,
    floor: Floor,
    misjudged: float,
    is_whole: bool,
) -> Cutout | None:
    """The band is measured as a scan measures it, from near the truth, and then spoilt.

    If `is_whole`, it starts as the true one, with even those parts that are under the noise.
    """
    offset, width = truth
    power = power_spectrum(samples)
    power = np.roll(power, -round(offset * len(power)))
    merged = max(1, int(len(power) * min(width / 24, 1 / 128)))
    starts = np.arange(0, len(power) - merged + 1, merged)
    frequencies = (starts + (merged - 1) / 2 - len(power) // 2) / len(power)
    powers = np.add.reduceat(power[: starts[-1] + merged], starts, dtype=float) / len(power)
    noise = floor.density(frequencies + offset) * merged / len(power)
    found = occupancy(frequencies, powers, noise, np.zeros(len(noise), bool), width, merged)
    if found is None:
        return None
    error = pick(rng, (0.3, 1, 1, 2))
    cut = width if is_whole else found.main_width
    cut *= misjudged * math.exp(error * rng.normal(0.03, 0.08))
    cut = float(np.clip(cut, 16 / len(samples), 1))
    centre = offset + found.band(0.9)[0] + error * rng.normal(0, 0.02) * cut
    snr = 10 * math.log10(found.power / (floor.density(offset) * cut)) + error * rng.normal(0, 0.4)
    energies, span = np.cumsum(squared(samples), dtype=float), longest_input(cut)
    first = np.argmax(energies[span:] - energies[:-span]) if span < len(samples) else 0
    room = rng.uniform(0.6, 1) * cut if chance(rng, 0.15) else math.inf
    return cut_out(samples[first:], centre, cut, snr, room)


def _misjudgement(rng: np.random.Generator, label: str, is_slow: bool) -> float:
    """Splatter, an image or a spur widens a box, and a receiver's own filter narrows it."""
    if chance(rng, 0.5 if is_slow else 0.12):
        return log_uniform(rng, 1, 20 if is_slow else 3)
    if label == "OOK":  # pulses may be as short as the receiver can resolve
        return rng.uniform(0.25, 1) if chance(rng, 0.25) else 1
    return rng.uniform(0.55, 1) if chance(rng, 0.08) else 1


def _add_spur(rng: np.random.Generator, capture: np.ndarray, band: Band, snr: float) -> None:
    """One of the receiver's own lines, in or near the signal's band."""
    level = math.sqrt(10 ** (snr / 10) * band.width) * log_uniform(rng, 0.02, 0.2)
    capture += level * phasor(rng.normal(band.centre, band.width / 2) * np.arange(len(capture)))


def _attempt(rng: np.random.Generator, label: str) -> Example | None:
    is_harsh = chance(rng, 0.5 if label in _TELEMETRY else 0.25)
    severity = rng.uniform(0.5, 1) if is_harsh else max(0, rng.uniform(-0.15, 0.5))
    snr = log_uniform(rng, 12, 55) if chance(rng, 0.55 if is_harsh else 0.2) else rng.uniform(1, 18)
    is_detected = chance(rng, _HARSH_DETECTED if is_harsh and label in _TELEMETRY else _DETECTED)
    is_detected &= label != "CW"
    share = log_uniform(rng, 0.18, 0.45) if chance(rng, 0.9) else rng.uniform(0.45, 0.9)
    is_slow = chance(rng, 0.3 if label in ("OOK", "2FSK") else 0.02)
    if is_slow or is_detected:
        share /= rng.uniform(2, 5)
    arrival = _arrival(rng, label, share, severity)
    length, width = len(arrival.samples), arrival.band.width
    if label in _TELEMETRY and length * arrival.symbol_rate < _FEW_SYMBOLS:
        snr = max(snr, rng.uniform(13, 30))
    if label == "CW":
        snr -= rng.uniform(0, 5)

    slack = log_uniform(rng, 0.001, 0.03 if chance(rng, 0.85) else 0.4) * length
    before, after = (rng.random(2) * slack).astype(int).tolist()
    if is_detected:
        before = after = max(length // 3, 6000)
    floor = Floor.draw(rng, severity)
    band = Band(rng.uniform(-1, 1) ** 3 * max(0, 0.45 - width / 2), width)
    capture = floor.noise(rng, before + length + after)
    signal = slice(before, before + length)
    capture[signal] += arrival.placed(rng, band.centre, snr, floor)
    if chance(rng, 0.08):
        _add_spur(rng, capture, band, snr)
    digitise(rng, capture, severity, has_spike=is_detected)
    is_overdriven = is_harsh and chance(rng, 0.4 if label in _TELEMETRY else 0.04)
    if is_overdriven:
        to_8_bits(capture, log_uniform(rng, 1.5, 30))

    if is_detected:
        cutout = _detected(capture, signal, band)
    else:
        is_whole = label in ("AM", "CW") or chance(rng, 0.2)
        cutout = _boxed(rng, capture, band, floor, _misjudgement(rng, label, is_slow), is_whole)
    if cutout is None or (label in _MARKS and not _MARKS[label](gather_evidence(cutout))):
        return None
    return Example(cutout, label, cutout.rate / arrival.symbol_rate if label in KEYED else math.nan)


def draw_example(rng: np.random.Generator) -> Example:
    label = LABELS[rng.choice(len(LABELS), p=_SHARES)]
    while (example := _attempt(rng, label)) is None:
        pass
    return example
