"""From a patch of the spectrogram to a measured signal and its cut-out, by way of the samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from fastent.radio.course import Course
from fastent.radio.cutouts import Cutout, cut_out, longest_input
from fastent.radio.occupancy import Occupancy, central_band, occupancy
from fastent.radio.patches import LINE_BINS, Patch, band_of
from fastent.radio.rows import squared
from fastent.radio.spectrogram import MIN_BINS, Spectrogram, frequency_of
from fastent.radio.survey import Survey
from fastent.radio.tuning import TRUE_SHARE, tune, zoom

# No band is measured as narrower than this share of one of the detector's bins.
_LEAST_BINS = 0.5
# A bare carrier has no width of its own. It is given so many hertz, so that its SNR does not depend
# on the sampling rate, but no more than this share of a low rate.
_CARRIER_HERTZ, _WIDEST_CARRIER = 1500, 1 / 128
# Switched on and off, it has 99% of its power within this many cycles over its duration.
_GATED_CYCLES = 20.6
_NEAR = 0.05  # cycles a sample beyond a clipped patch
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
# A line that neither starts nor stops is mostly a spur of the receiver's, which hums and wobbles.
# It also seems to be keyed by a burst that is so many times louder.
_SPUR, _SHAKEN_SPUR, _LOUDER = 15, 100, 30
_CORE_BINS = 32  # of the finer spectrum, across the width that was detected
_LEAST_SNR = {"burst": -3.0, "steady": 0.0, "broadband": 1.5}
# A click has a shorter duration times bandwidth than this, and a band wider than the second.
_CLICK_AREA, _CLICK_WIDTH = 48, 0.2


@dataclass(frozen=True, eq=False)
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
    stretch = survey.samples_of(first, last)
    is_clipped = survey.is_clipped(patch)
    # What an overloaded receiver spreads further was never sent.
    near = patch.width / bins / 2 + max(patch.width / bins / 4, _NEAR)
    found = _occupancy(stretch, patch, beside, survey, near if is_clipped else math.inf)
    if found is not None and patch.is_line and _is_faint(found, patch, survey):
        # The skirts of a neighbour may have been taken for its sidebands.
        found = _occupancy(stretch, patch, beside, survey, LINE_BINS / bins)
    if found is None:
        return None
    shift = found.band(_CENTRAL_SHARE)[0]
    offset = math.remainder(frequency_of(patch.centre, bins) + shift, 1)
    bandwidth = max(found.bandwidth, _LEAST_BINS / bins)
    detected = min(max(patch.width - 4, 0) / bins, bandwidth)
    width = max(found.main_width, detected, _LEAST_BINS / bins)
    if is_clipped:
        bandwidth = min(bandwidth, 2 * width, 2 * near)
    main_snr = survey.snr(found.power, offset, width)
    is_click = bandwidth > _CLICK_WIDTH and (course.stop - course.start) * bandwidth < _CLICK_AREA
    if is_click or _is_faint(found, patch, survey, width):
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
    if patch.kind == "steady" and patch.is_line:
        is_shaken = any(
            other.power > _LOUDER * patch.power and other.kind == "burst" for other in beside
        )
        cutout = replace(cutout, suspicion=_SHAKEN_SPUR if is_shaken else _SPUR)
    if last - first < course.stop - course.start and bandwidth < 0.8 * (patch.width - 4) / bins:
        offset, bandwidth = _whole_band(patch, survey)  # a slow sweep shows only part of it at once
    if found.is_one_line:
        bandwidth = max(bandwidth, carrier_bandwidth(course.stop - course.start, survey))
    snr = survey.snr(power, offset, bandwidth)
    return Signal(course.start, course.stop, offset, bandwidth, snr, cutout)


def carrier_bandwidth(samples: int, survey: Survey) -> float:
    """What a bare carrier that lasts so long is given."""
    least = min(_CARRIER_HERTZ / survey.rate, _WIDEST_CARRIER)
    return min(max(least, _GATED_CYCLES / samples), 1)


def _is_faint(found: Occupancy, patch: Patch, survey: Survey, width: float = 0) -> bool:
    """Whether there is next to nothing in `width`, which is by default its main band."""
    offset = frequency_of(patch.centre, survey.bins)
    width = max(width or found.main_width, _LEAST_BINS / survey.bins)
    return survey.snr(found.power, offset, width) < _LEAST_SNR[patch.kind]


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
    samples: np.ndarray, patch: Patch, others: Sequence[Patch], survey: Survey, reach: float
) -> Occupancy | None:
    """From a finer spectrum around the patch, widened while the skirts go on, up to `reach`."""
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
        is_true &= abs(frequencies) <= max(reach, 4 / (size * decimation))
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
    view = max(view, min(_LINE_VIEW_BINS / bins, 2 * reach)) if patch.is_line else view
    while True:
        near, decimation = zoom(samples, frequency_of(patch.centre, bins), min(view, 1))
        found = of(near, decimation)
        if found is None or decimation == 1 or view > 2 * reach or not found.is_cut_off:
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
