"""From a patch of the spectrogram to a measured signal and its cut-out, by way of the samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from fastent.radio.course import Course
from fastent.radio.cutouts import Cutout, cut_out, longest_input
from fastent.radio.occupancy import Occupancy, central_band, occupancy
from fastent.radio.patches import Patch, band_of
from fastent.radio.rows import squared
from fastent.radio.spectrogram import MIN_BINS, Spectrogram, frequency_of
from fastent.radio.survey import Survey
from fastent.radio.tuning import TRUE_SHARE, tune, zoom

#: A bare carrier has no width of its own, and is given this share of one of the detector's bins.
LEAST_BINS = 0.5
# The spectrum is measured on as many samples as fill a cut-out, and no fewer than this.
_USUAL_STRETCH = 2**18
# The centre is that of the band with this share of the power, which noise moves less than 99%.
_CENTRAL_SHARE = 0.92
_BARE_BINS = 1.5  # what measures no wider may be a bare carrier
# The DC spike is judged in bins of a spectrogram with at least this many.
_DC_BINS = 256
_DC_SKIRTS = 6  # times the band with half the power; a flat band has two
_FIRST_VIEW = 12  # times the width that was detected
# A line may be a carrier, whose sidebands are too faint to be detected and this many bins wide.
_LINE_VIEW_BINS = 200
_CORE_BINS = 32  # of the finer spectrum, across the width that was detected
_LEAST_SNR = {"burst": -3.0, "steady": 0.0, "broadband": 1.5}
# A click has a shorter duration times bandwidth than this, and a band wider than the second.
_CLICK_AREA, _CLICK_WIDTH = 48, 0.2


@dataclass(frozen=True)
class Signal:
    """Samples `start` to `stop` of a capture, with frequencies in cycles a sample.

    Attributes
    ----------
    offset, bandwidth : the centre and width of the band with 99% of its power.
    snr : its mean power over that of the noise in that band, in dB.
    """

    start: int
    stop: int
    offset: float
    bandwidth: float
    snr: float
    cutout: Cutout


def measure(patch: Patch, others: Sequence[Patch], survey: Survey, has_dc: bool) -> Signal | None:
    """The signal in `patch`; None for a click, the receiver's DC spike, or next to nothing."""
    bins = survey.bins
    course = Course.of(patch, others, survey)
    first, last = course.best_stretch(max(longest_input(patch.width / bins), _USUAL_STRETCH))
    if last - first < 2 * MIN_BINS:
        return None
    beside = [other for other in others if other.start * bins < last and other.stop * bins > first]
    found = _occupancy(survey.samples_of(first, last), patch, beside, survey)
    if found is None:
        return None
    shift = found.band(_CENTRAL_SHARE)[0]
    offset = math.remainder(frequency_of(patch.centre, bins) + shift, 1)
    bandwidth = max(found.bandwidth, LEAST_BINS / bins)
    detected = min(max(patch.width - 4, 0) / bins, bandwidth)
    width = max(found.main_width, detected, LEAST_BINS / bins)
    if bandwidth > 2 * width and survey.is_clipped(patch):
        bandwidth = 2 * width  # what an overloaded receiver spreads further was never sent

    def snr(power: float, band: float) -> float:
        low = math.floor((offset - band / 2 + 0.5) * bins)
        density = band_of(survey.floor.noise, low, low + math.ceil(band * bins) + 1).mean()
        return 10 * math.log10(power / (float(density) * band))

    main_snr = snr(found.power, width)
    is_click = bandwidth > _CLICK_WIDTH and (course.stop - course.start) * bandwidth < _CLICK_AREA
    is_faint = main_snr < _LEAST_SNR[patch.kind]
    if is_click or is_faint:
        return None
    # The stretch that was measured may be stronger than the whole.
    power = found.power / course.prominence(first, last)
    rooms = [
        abs(math.remainder(frequency_of(other.centre, bins) - offset, 1)) - other.width / bins / 2
        for other in beside
        if other.power > patch.power / 100 and other.kind != "broadband"
    ]
    samples = survey.samples_of(*course.best_stretch(longest_input(width)))
    cutout = cut_out(samples, offset, width, main_snr, min(rooms, default=math.inf))
    if has_dc and _is_dc_spike(patch, found, cutout, survey):
        return None
    if last - first < course.stop - course.start and bandwidth < 0.8 * (patch.width - 4) / bins:
        offset, bandwidth = _whole_band(patch, survey)  # a slow sweep shows only part of it at once
    return Signal(course.start, course.stop, offset, bandwidth, snr(power, bandwidth), cutout)


def _whole_band(patch: Patch, survey: Survey) -> tuple[float, float]:
    """The centre and bandwidth from the spectrogram, over all of the patch's time."""
    cells = band_of(survey.spectrogram.power[patch.start : patch.stop], patch.low, patch.high)
    excess = cells.mean(axis=0, dtype=float) - band_of(survey.floor.noise, patch.low, patch.high)
    centre, width = central_band(
        np.arange(patch.low, patch.high), np.maximum(excess, 1e-9 * patch.power), 0.01
    )
    return math.remainder(frequency_of(centre, survey.bins), 1), width / survey.bins


def _is_dc_spike(patch: Patch, found: Occupancy, cutout: Cutout, survey: Survey) -> bool:
    """What is left of it where it wanders: a line at zero, or noise that rises towards zero."""
    is_endless = (
        min(patch.start, survey.frames - patch.stop) == 0 and 5 * patch.frames > survey.frames
    )
    shift, width = found.band(0.5)
    unit = 1 / max(survey.bins, _DC_BINS)
    away = abs(frequency_of(patch.centre, survey.bins) + shift)
    if not (patch.kind == "steady" or is_endless) or away > 0.15 * unit + width / 4:
        return False
    if width < max(0.6 * unit, 2 * (found.frequencies[1] - found.frequencies[0])):
        return True
    powers = squared(cutout.samples.astype(complex))
    is_gaussian = np.mean(powers**2) > 1.85 * np.mean(powers) ** 2
    return bool(is_gaussian and found.bandwidth > _DC_SKIRTS * width)


def _occupancy(
    samples: np.ndarray, patch: Patch, others: Sequence[Patch], survey: Survey
) -> Occupancy | None:
    """From a finer spectrum around the patch, which is widened while the skirts go on."""
    bins, floor = survey.bins, survey.floor
    core = min((patch.width + 2) / bins, 1)
    is_taken = np.zeros(bins, bool)
    if patch.kind == "burst":
        is_taken = ndimage.maximum_filter1d(floor.background > 2 * floor.noise, 3, mode="wrap")
    for other in others:
        if other.kind != "broadband":
            margin = other.width // 4 + 1
            is_taken[np.arange(other.low - margin, other.high + margin) % bins] = True

    def of(near: np.ndarray, decimation: int, share: float = 1) -> Occupancy | None:
        """`near` has this share of the noise, and of the independent looks at it."""
        wanted = min(_CORE_BINS / (core * decimation), len(near) / 2)
        size = max(MIN_BINS, 2 ** math.floor(math.log2(wanted)))
        starts = np.linspace(0, len(near) - size, 2 * len(near) // size - 1).astype(np.int64)
        powers = (
            Spectrogram.of(near, starts, size, keep_dc=True).power.mean(axis=0, dtype=float) / size
        )
        frequencies = (np.arange(size) / size - 0.5) / decimation
        is_true = abs(frequencies) <= (TRUE_SHARE / 2 if decimation > 1 else 0.5) / decimation
        positions = patch.centre + frequencies[is_true] * bins
        noise = np.interp(positions, np.arange(bins), floor.noise, period=bins)
        is_foreign = is_taken[np.rint(positions).astype(int) % bins]
        if share < 1:
            noise = (noise + noise[::-1]) / 2
            is_foreign |= is_foreign[::-1]
        noise *= share / (size * decimation)
        frames = 0.95 * len(starts) * share
        return occupancy(frequencies[is_true], powers[is_true], noise, is_foreign, core, frames)

    view = max(_FIRST_VIEW * core, 2 * MIN_BINS / len(samples))
    view = max(view, _LINE_VIEW_BINS / bins) if patch.is_line else view
    while True:
        near, decimation = zoom(samples, frequency_of(patch.centre, bins), min(view, 1))
        found = of(near, decimation)
        if found is None or decimation == 1 or not found.is_cut_off:
            break
        view *= 5
    if found is None or not patch.is_line or found.bandwidth * bins > _BARE_BINS:
        return found
    # Faint sidebands of AM are in phase with its carrier, where there is half the noise.
    shift = found.band(0.5)[0]
    in_phase = of(
        _in_phase(near, shift * decimation, found.bandwidth * decimation), decimation, 0.5
    )
    if in_phase is None or in_phase.bandwidth < 2 * found.bandwidth:
        return found
    return replace(in_phase, frequencies=in_phase.frequencies + shift)


def _in_phase(samples: np.ndarray, offset: float, width: float) -> np.ndarray:
    """The part that is in phase with the carrier at `offset`, which may wander within `width`."""
    tuned = tune(samples, offset, 1)
    span = max(3, round(2 / max(width, 8 / len(samples))))
    carrier = ndimage.uniform_filter1d(tuned.view(np.float32).reshape(-1, 2), span, axis=0)
    directions = carrier / np.maximum(np.hypot(*carrier.T), np.finfo(np.float32).tiny)[:, None]
    return (tuned.real * directions[:, 0] + tuned.imag * directions[:, 1]).astype(np.complex64)
