"""From the detector's patches to one for each signal.

The detector splits wherever it can, and patches are joined only on the evidence of `relations`.
"""

import bisect
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from fastent.radio.patches import Patch, Patience, band_of
from fastent.radio.relations import REPEAT_PATIENCE, SURE_FRAMES, Pair, Relation
from fastent.radio.survey import Survey

# An overloaded receiver may spread this many times a burst's power over its band.
_OVERLOAD = 6
_SPATTER_FRAMES, _SPATTER = 8, 30  # the second is a ratio of powers
# Tones that are this share of the band apart across its edge, or less, may have folded there.
_ACROSS_EDGE = 0.35


def group(patches: Sequence[Patch], survey: Survey, patience: Patience) -> list[Patch]:
    """One patch for each signal, the strongest first."""
    # For a patch that was joined from several: the part that stands for it.
    leaders: dict[Patch, Patch] = {}

    def merged(patches: Iterable[Patch], judge: Callable[[Pair], Relation | None]) -> list[Patch]:
        @functools.cache
        def relation(weak: Patch, strong: Patch) -> Relation | None:
            if -weak.overlap(strong) > REPEAT_PATIENCE * patience(min(weak.width, strong.width)):
                return None
            parts = leaders.get(weak, weak), leaders.get(strong, strong)
            return judge(Pair(_beside(weak, strong, survey.bins), strong, parts, survey, patience))

        waiting = sorted(patches, key=_strength)
        signals: list[Patch] = []
        while waiting:
            patch = waiting.pop()
            for signal in signals:
                weak, strong = (
                    (patch, signal) if _strength(patch) < _strength(signal) else (signal, patch)
                )
                if found := relation(weak, strong):
                    signals.remove(signal)
                    if found is Relation.PULSE:
                        weak = replace(weak, low=strong.low, high=strong.high)
                    kept = strong if found is Relation.GHOST else _joined(strong, weak, survey.bins)
                    if kept is not strong:
                        parts = (leaders.get(each, each) for each in (strong, weak))
                        leaders[kept] = max(parts, key=lambda part: part.energy)
                    waiting.append(kept)  # it may now reach another signal
                    break
            else:
                bisect.insort(signals, patch, key=lambda each: -_strength(each))
        return signals

    loudest = _loudest(patches, survey.frames)
    real = (
        patch
        for patch in patches
        if not (_is_side_effect(patch, patches, survey) or _is_spatter(patch, loudest, survey))
    )
    # Pulses first, then tones and ghosts. Only then is it known which packets are keyed.
    return functools.reduce(merged, [Pair.as_pulses, Pair.relation, Pair.as_repeats], list(real))


def _loudest(patches: Sequence[Patch], frames: int) -> np.ndarray:
    """For each frame, the power of the strongest burst that is on."""
    loudest = np.zeros(frames)
    for patch in patches:
        if patch.kind == "burst":
            during = loudest[patch.start : patch.stop]
            np.maximum(during, patch.power * patch.active, out=during)
    return loudest


def _is_spatter(patch: Patch, loudest: np.ndarray, survey: Survey) -> bool:
    """Whether a burst has nothing in the pauses of far stronger ones, which made it, then."""
    frames = slice(patch.start, patch.stop)
    is_loud = loudest[frames] > _SPATTER * patch.power
    if patch.kind != "burst" or not is_loud.any():
        return False
    if patch.on_frames <= min(_SPATTER_FRAMES, patch.frames / 4) and is_loud[patch.active].all():
        return True
    is_alone = patch.active & ~ndimage.maximum_filter1d(is_loud, 3)
    if 4 * is_alone.sum() < patch.on_frames:
        return False
    alone = band_of(survey.spectrogram.power[frames], patch.low, patch.high)[is_alone]
    excess = alone.mean(axis=0) - band_of(survey.floor.background, patch.low, patch.high)
    return bool(4 * excess.sum() < patch.power)


def _is_side_effect(patch: Patch, patches: Sequence[Patch], survey: Survey) -> bool:
    """Whether a broadband patch is a burst's splatter, or the receiver's answer to it."""
    if patch.kind != "broadband":
        return False
    bursts = [
        other
        for other in patches
        if other.overlap(patch) > 0
        and 4 * other.width < survey.bins
        and (other.kind == "burst" or other.power > _OVERLOAD * patch.power)
    ]
    cause = max(bursts, key=lambda other: other.power, default=None)
    if cause is None or _OVERLOAD * cause.power < patch.power:
        return False
    outlasts = cause.kind == "burst" and cause.frames > 2 * patch.frames
    return cause.power > patch.power or outlasts or survey.is_clipped(patch)


def _strength(patch: Patch) -> float:
    """Its power, or less if it is so brief that one loud moment has set that."""
    return patch.power * min(patch.on_frames / SURE_FRAMES, 1)


def _beside(patch: Patch, other: Patch, bins: int) -> Patch:
    """`patch`, numbered so that it lies beside `other`: across the band's edge if that is near."""
    apart = other.centre - patch.centre
    shift = bins * round(apart / bins) if abs(apart) > (1 - _ACROSS_EDGE) * bins else 0
    return replace(patch, low=patch.low + shift, high=patch.high + shift) if shift else patch


def _joined(strong: Patch, weak: Patch, bins: int) -> Patch:
    weak = _beside(weak, strong, bins)
    start = min(strong.start, weak.start)
    active = np.zeros(max(strong.stop, weak.stop) - start, bool)
    for part in (strong, weak):
        active[part.start - start : part.stop - start] |= part.active
    low = min(strong.low, weak.low)
    high = min(max(strong.high, weak.high), low + bins)
    power = max(strong.power, (strong.energy + weak.energy) / int(active.sum()))
    kind = max(strong, weak, key=lambda part: part.frames).kind
    return Patch(start, start + len(active), low, high, active, power, kind)
