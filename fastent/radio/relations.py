"""Whether two patches are parts of one signal, or one is only the other's ghost.

The tones of an FSK signal take turns, so their envelopes are opposed. An image, a harmonic of
clipping and splatter come and go with their cause, so their envelopes follow its own.
"""

import enum
import math
from dataclasses import dataclass

import numpy as np

from fastent.radio.envelopes import LIKELY, SURE, envelopes_agree
from fastent.radio.patches import Patch, Patience, band_of
from fastent.radio.survey import Survey

# Patches that are keyed themselves may pause so much longer, as packets that are repeated do.
REPEAT_PATIENCE = 4
_KEYED = 0.95  # the most of its frames in which a keyed patch is on
_PULSE_CELLS = 100
SURE_FRAMES = 6
_DENSER = 5
# Spectral lines of one signal lie this close, in cycles a sample, if its ends are seen; and if not.
_LINES_APART, _ENDLESS_LINES_APART = 0.05, 0.006
# Differences of power, in dB. Parts of one signal are within the first two. From the others on,
# a patch may be an overloaded receiver's work, an image, a tail, a key click, or a spur.
_EQUAL, _COMPARABLE = 6, 10
_HARMONIC, _IMAGE, _TAIL, _CLICK, _SPUR = 8, 12, 15, 20, 30


class Relation(enum.Enum):
    PART = enum.auto()
    GHOST = enum.auto()


@dataclass(frozen=True)
class Pair:
    weak: Patch
    strong: Patch
    leaders: tuple[Patch, Patch]
    survey: Survey
    patience: Patience

    @property
    def below(self) -> float:
        """How much weaker the one is, in dB."""
        return 10 * math.log10(self.strong.power / self.weak.power)

    @property
    def apart(self) -> float:
        return abs(self.weak.centre - self.strong.centre)

    @property
    def narrower(self) -> int:
        return min(self.weak.width, self.strong.width)

    @property
    def wider(self) -> int:
        return max(self.weak.width, self.strong.width)

    @property
    def common_bins(self) -> int:
        return min(self.weak.high, self.strong.high) - max(self.weak.low, self.strong.low)

    @property
    def pause(self) -> int:
        return -self.weak.overlap(self.strong)

    @property
    def during(self) -> float:
        """The share of the weak patch's time that is also the strong one's."""
        return (2 - self.pause) / self.weak.frames

    @property
    def coincide(self) -> bool:
        slack = 3 + 0.04 * self.strong.frames
        ends = (self.weak.start - self.strong.start, self.weak.stop - self.strong.stop)
        return max(map(abs, ends)) <= slack

    @property
    def has_ends(self) -> bool:
        """Whether the strong patch is seen to start or stop. If not, coinciding means nothing."""
        return self.strong.frames < 0.9 * self.survey.frames

    @property
    def is_keyed(self) -> bool:
        return bool(min(self.weak.active.mean(), self.strong.active.mean()) < _KEYED)

    @property
    def share_a_band(self) -> bool:
        return self.wider <= 3 * self.narrower + 2 and 2 * self.common_bins >= self.narrower

    @property
    def same_band(self) -> bool:
        return 1.5 * self.common_bins + 2 >= self.wider

    def relation(self) -> Relation | None:
        is_beside = self.pause < 0 and (
            self.during >= 0.5 or (self.below < _COMPARABLE and -3 * self.pause > self.weak.frames)
        )
        if found := self._within() or self._after():
            return found
        if self.during >= 0.8 and self._is_ghost():
            return Relation.GHOST
        return self._side_by_side() if is_beside else None

    def _within(self) -> Relation | None:
        """For patches that share time and band."""
        weak, strong = self.weak, self.strong
        if self.during >= 0.7 and 2 * self.common_bins >= weak.width:
            if self._stands_on_it():
                return None
            return Relation.PART if self.below < _COMPARABLE else Relation.GHOST
        if (
            self.during >= 0.7
            and self.common_bins >= -1
            and 5 * weak.frames < strong.frames
            and weak.width <= 3 * strong.width
        ):
            return Relation.PART if self.below < _EQUAL else Relation.GHOST  # an excursion
        if self.coincide and 2 * self.common_bins >= strong.width:
            return Relation.PART if self.below < 20 else Relation.GHOST  # a carrier's sidebands
        if (
            weak.kind == "steady"
            and 2 * self.common_bins >= self.wider
            and self.pause < 0
            and not weak.is_line
        ):
            return Relation.PART  # it fades deeply
        if weak.kind == "steady" and self.below > _SPUR and self.common_bins > 0 > self.pause:
            return Relation.GHOST  # what the transmitter, or the receiver's offset, leaves
        if "steady" in (weak.kind, strong.kind) and self.share_a_band and self.pause < 0:
            is_spur = weak.kind == "steady" and self.below > (_EQUAL if weak.is_line else 20)
            return None if is_spur else Relation.PART  # it fades
        return None

    def _stands_on_it(self) -> bool:
        """Whether the weak patch is a narrow signal of its own, within the strong one's band."""
        weak, strong, survey = self.weak, self.strong, self.survey
        is_denser = weak.power / weak.width > _DENSER * strong.power / strong.width
        is_solid = weak.on_frames >= max(SURE_FRAMES, weak.frames / 2)
        is_carrier = self.coincide and self.below < _COMPARABLE
        is_swept = strong.kind == "burst" and self.below <= _EQUAL / 2
        if not (is_denser and is_solid) or self.share_a_band or is_carrier or is_swept:
            return False
        # The strong one may have a line of its own there, which only swells for a while.
        frames = np.r_[strong.start : weak.start, weak.stop : strong.stop]
        usual = band_of(survey.spectrogram.power, weak.low, weak.high)[frames].sum()
        return bool(_DENSER * usual <= weak.power * len(frames))

    def _after(self) -> Relation | None:
        """For bursts of which one follows the other."""
        weak, strong = self.weak, self.strong
        if "steady" in (weak.kind, strong.kind):
            return None
        shorter = min(weak.frames, strong.frames)
        meet = (
            -3 - shorter / 4
            <= self.pause
            <= 2 + (self.common_bins < self.narrower / 2) * shorter / 4
        )
        if meet and self.below < _EQUAL and self.common_bins >= -1 - self.narrower / 4:
            return Relation.PART  # a sweep goes on, or a carrier begins to be modulated
        if (
            meet
            and self.below > _TAIL
            and weak.frames < strong.frames
            and 2 * self.common_bins >= self.narrower
        ):
            return Relation.GHOST  # the transmitter, or the receiver, settles
        return self.as_pulses()

    def as_pulses(self, patience: int = 1) -> Relation | None:
        """For like bursts in one band, with a pause between them."""
        weak, strong = self.weak, self.strong
        if weak.kind != strong.kind or self.pause > patience * self.patience(self.narrower):
            return None
        area = min(weak.frames, strong.frames) * self.narrower
        # A packet that is whole by itself needs closer likeness than pulses do.
        if self.is_keyed or area < _PULSE_CELLS:
            is_like = self.share_a_band and self.below < _COMPARABLE
        else:
            is_like = self.same_band and self.below < _EQUAL
        return Relation.PART if is_like else None

    def as_repeats(self) -> Relation | None:
        """For keyed packets that are sent again and again, and what then turns out to be theirs."""
        found = (self.is_keyed and self.as_pulses(REPEAT_PATIENCE)) or self._within()
        return found or (Relation.GHOST if self.during >= 0.8 and self._is_ghost() else None)

    def _is_ghost(self) -> bool:
        weak, strong, survey = self.weak, self.strong, self.survey
        from_mirror = abs(math.remainder(weak.centre + strong.centre, survey.bins))
        if self.below > _IMAGE and from_mirror <= strong.width / 2 + 2:
            return self.coincide or weak.frames < 8 or self.below > _SPUR  # unequal I and Q
        if self.below > _SPUR and self.coincide and self.has_ends:
            return True
        if self.below > _CLICK and weak.frames <= 2:
            return True
        shared = strong.active[max(0, weak.start - strong.start - 1) : weak.stop - strong.start + 1]
        if weak.on_frames <= 3 and strong.active.mean() < 0.5 and shared.any():
            return True  # it came with some of the strong one's pulses
        is_transient = self.has_ends or weak.kind == "burst"
        is_slight = 10 * math.log10(strong.energy / weak.energy) > _HARMONIC
        if is_slight and is_transient and survey.is_clipped(strong):
            return True
        return self.below > _EQUAL and self.apart >= 1 and self._is_splatter()

    def _is_splatter(self) -> bool:
        """That lies on both sides alike, and falls away at least as fast as side lobes do."""
        weak, strong, survey = self.weak, self.strong, self.survey
        most = strong.power * weak.width * max(strong.width, survey.bins / 32) / self.apart**2
        turn = round(2 * strong.centre) + 1
        band = turn - weak.high, turn - weak.low
        rows = survey.spectrogram.power[weak.start : weak.stop]
        opposite = band_of(rows, *band).sum(axis=1)[weak.active].mean()
        opposite -= band_of(survey.floor.noise, *band).sum()
        return bool(weak.power < most and opposite / 3 < weak.power < 3 * opposite)

    def _side_by_side(self) -> Relation | None:
        weak, strong = self.weak, self.strong
        if self.coincide and all(part.is_line for part in self.leaders) and self.below < 25:
            limit = _LINES_APART if self.has_ends else _ENDLESS_LINES_APART
            if -self.common_bins <= limit * self.survey.bins:
                return Relation.PART
        if weak.kind == "steady" and weak.is_line and self.below > _TAIL:
            return None
        score = envelopes_agree(weak, strong, self.leaders, self.survey)
        if score > SURE and self.during >= 0.8:
            return Relation.GHOST
        is_twin = (
            self.coincide and self.has_ends and self.below < 8 and self.apart < 12 * self.wider
        )
        is_opposed = score < -(LIKELY if is_twin else SURE)
        return Relation.PART if is_opposed and self.below < _TAIL else None
