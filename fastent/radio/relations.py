"""Whether two patches are parts of one signal, or one is only the other's ghost.

The tones of an FSK signal take turns, so their envelopes are opposed. An image, a harmonic of
clipping and splatter come and go with their cause, so their envelopes follow its own.
"""

import enum
import math
from dataclasses import dataclass

import numpy as np

from fastent.radio.envelopes import LIKELY, SURE, edges_oppose, envelopes_agree
from fastent.radio.patches import Patch, Patience, band_of
from fastent.radio.survey import Survey

# Patches that are keyed themselves may pause so much longer, as packets that are repeated do.
REPEAT_PATIENCE = 4
_KEYED = 0.95  # the most of its frames in which a keyed patch is on
_PULSE_CELLS, _PULSE_FRAMES = 100, 3
_TWINS = 3.0  # standard deviations that convince of patches that start and stop together
SURE_FRAMES = 6
_DENSER = 5
# Spectral lines of one signal lie this close, in cycles a sample, if its ends are seen; and if not.
_LINES_APART, _ENDLESS_LINES_APART = 0.05, 0.006
# Differences of power, in dB. Parts of one signal are within the first two. From the others on,
# a patch may be an overloaded receiver's work, an image, a tail, a key click, or a spur.
_EQUAL, _COMPARABLE = 6, 10
_HARMONIC, _IMAGE, _TAIL, _CLICK, _SPUR = 8, 12, 15, 20, 30


class Relation(enum.Enum):
    """A `PULSE` is a part that is too brief to say anything of the band."""

    PART = enum.auto()
    PULSE = enum.auto()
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
        if self._is_stray_pulse() and self.during >= 1 and self.wider > 3 * self.strong.width:
            return Relation.PULSE
        if self._is_swept_in_turn():
            return Relation.PART
        if found := self._within() or self._after():
            return found
        if self._are_tones():
            return Relation.PART
        if self.during >= 0.8 and self._is_ghost():
            return Relation.GHOST
        return self._side_by_side() if is_beside else None

    def _is_swept_in_turn(self) -> bool:
        """Whether one level of power is now in the one band, and now in the other beside it."""
        weak, strong = self.weak, self.strong
        if self.pause >= 0 or {weak.kind, strong.kind} != {"burst"} or self.below > _EQUAL / 2:
            return False
        start, stop = max(weak.start, strong.start), min(weak.stop, strong.stop)
        first, second = (
            each.active[start - each.start : stop - each.start] for each in (weak, strong)
        )
        most = min(weak.on_frames, strong.on_frames, int((first | second).sum()))
        return 3 * int((first & second).sum()) <= most and -self.common_bins <= self.wider / 2

    def _are_tones(self) -> bool:
        """Whether the one goes off whenever the other comes on, be their packets short or many."""
        weak, strong = self.weak, self.strong
        if -2 * self.pause < min(weak.frames, strong.frames) or self.common_bins > 0:
            return False
        if {weak.kind, strong.kind} != {"burst"} or not self._may_be_tones(_HARMONIC):
            return False
        if not self._share_an_end():
            return False
        is_twin = self.coincide and self.has_ends
        return edges_oppose(weak, strong, self.leaders, self.survey) > (_TWINS if is_twin else SURE)

    def _share_an_end(self) -> bool:
        """Whether at one end of their common time, each stops or at least pauses."""
        weak, strong = self.weak, self.strong
        start, stop = max(weak.start, strong.start), min(weak.stop, strong.stop)
        slack = 3 + (stop - start) // 8
        windows = (range(start - slack, start + 1), range(stop - 1, stop + slack))
        return any(weak.pauses_in(each) and strong.pauses_in(each) for each in windows)

    def _may_be_tones(self, most_below: float) -> bool:
        """Clipping silences a spur and makes harmonics of the other tone, which are opposed too."""
        if abs(self.below) < _EQUAL:
            return True
        is_alike = self.weak.kind == self.strong.kind and self.below < most_below
        return is_alike and not self.survey.is_clipped(self.strong)

    def _within(self) -> Relation | None:
        """For patches that share time and band."""
        weak, strong = self.weak, self.strong
        if self.during >= 0.7 and 2 * self.common_bins >= weak.width:
            if self._stands_on_it():
                return None
            return Relation.PART if self.below < _COMPARABLE else Relation.GHOST
        is_inside = self.common_bins >= strong.width - 1 and 2 - self.pause >= strong.frames
        if is_inside and weak.kind == strong.kind == "burst" and self.below <= _EQUAL / 2:
            return Relation.PART  # all its power rests on one frequency for a while
        if (
            self.during >= 0.7
            and self.common_bins >= -1
            and 5 * weak.frames < strong.frames
            and weak.width <= 3 * strong.width
        ):
            return Relation.PART if self.below < _EQUAL else Relation.GHOST  # an excursion
        is_fitful = weak.kind == "burst" and weak.active.mean() < 0.5 and weak.width <= strong.width
        is_fringe = self.common_bins > 0 and self.during >= 0.7 and self.below > _EQUAL
        if strong.kind == "steady" and not strong.is_line and is_fitful and is_fringe:
            return Relation.GHOST  # the peaks of its deviation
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
        most_overlap = 3 + (shorter / 4 if self.common_bins >= -1 else 0)
        most_pause = 2 + (shorter / 4 if self.common_bins < self.narrower / 2 else 0)
        meet = -most_overlap <= self.pause <= most_pause
        if meet and self.below < _EQUAL and self.common_bins >= -1 - self.narrower / 4:
            # A sweep goes on, or a carrier begins to be modulated; or it is only a click.
            is_click = weak.frames <= _PULSE_FRAMES and weak.width > 3 * strong.width
            return Relation.PULSE if is_click else Relation.PART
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
        if not found and self._is_stray_pulse():
            return Relation.PULSE
        return found or (Relation.GHOST if self.during >= 0.8 and self._is_ghost() else None)

    def _is_stray_pulse(self) -> bool:
        """A pulse that is cut short, or falls across frames, looks wider and weaker than it is."""
        weak, strong = self.weak, self.strong
        is_train = strong.kind == "burst" and strong.active.mean() < _KEYED
        is_over_it = 2 * self.common_bins >= strong.width and self.apart <= weak.width / 2
        return bool(is_train and is_over_it and weak.frames <= _PULSE_FRAMES)

    def _is_ghost(self) -> bool:
        weak, strong, survey = self.weak, self.strong, self.survey
        from_mirror = abs(math.remainder(weak.centre + strong.centre, survey.bins))
        is_mirrored = self.below > _IMAGE and from_mirror <= strong.width / 2 + 2
        if is_mirrored and (self.coincide or weak.frames < 8 or self.below > _SPUR):
            return True  # unequal I and Q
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
        return Relation.PART if is_opposed and self._may_be_tones(_TAIL) else None
