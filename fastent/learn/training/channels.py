"""Which of a recording's channels make one example, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fastent.io.recording import Recording
from fastent.io.report import Report, listing
from fastent.learn.estimators.epochs import are_numbered, match_channels
from fastent.learn.estimators.layout import Bank
from fastent.pipeline.frames import Frames
from fastent.pipeline.framing import Framing, Note, with_rows_as_channels


@dataclass(frozen=True)
class ExampleFraming(Framing):
    """As `Framing`. If `together`, the axis before time of an array of epochs is its channels.

    With a model's `channels`, it takes those of each recording, in that order. A model of one
    channel takes each channel in turn of a recording that has none of that name.
    """

    channels: tuple[str, ...] = ()

    def cut(self, recordings: list[Recording], note: Note) -> list[Frames]:
        return super().cut([self._arranged(one, note) for one in recordings], note)

    def _arranged(self, recording: Recording, note: Note) -> Recording:
        is_wide = len(self.channels) > 1
        if self.together and len(recording.channels) == 1:
            rows = recording.frame_shape[-1:]
            if len(recording.frame_shape) > 1 or (is_wide and rows == (len(self.channels),)):
                recording = with_rows_as_channels(recording, note)
        names = [name or "0" for name in recording.channel_names]
        if is_wide or (len(names) > 1 and _has_named_channel(names, self.channels)):
            if are_numbered(names) != are_numbered(self.channels) and len(names) > 1:
                note("its channels were taken in their order, as only one side has names for them")
            return recording.select(match_channels(self.channels, names, note))
        if self.channels and len(names) > 1 and not recording.is_array:
            note(f"the model takes one channel, so each of {listing(names)} is judged; see `key=`")
        return recording


def _has_named_channel(names: Sequence[str], wanted: Sequence[str]) -> bool:
    return not are_numbered(wanted) and wanted[0].casefold() in map(str.casefold, names)


def banks_of(signal: Frames) -> list[Bank]:
    """What one of its frames holds."""
    return [
        Bank(
            tuple(one.channel_names) if one.together else ("0",),
            one.length,
            one.is_complex,
            one.rate,
        )
        for one in signal.groups
    ]


def agree_on_channels(signals: list[Frames], report: Report) -> list[Frames]:
    """The signals with the channels that all have, in one order; or else each channel alone."""
    first_of = {_names(signal): signal for signal in reversed(signals)}
    if all(len(names) == 1 for names in first_of):
        if len(first_of) == 1:
            return signals
        return [_apart(signal) for signal in signals]  # so the model remembers no name
    folded = [set(map(str.casefold, names)) for names in first_of]
    shared = set.intersection(*folded)
    wanted = [name for name in _names(signals[0]) if name.casefold() in shared]
    if not wanted or (len(first_of) > 1 and any(map(are_numbered, first_of))):
        (some, one), (others, other) = list(first_of.items())[:2]
        report.tell(
            f"note: {one.source} has the channels {listing(some)} and {other.source} has "
            f"{listing(others)}, so each channel is an example of its own; see `key=`"
        )
        return [_apart(bank) for signal in signals for bank in signal.groups]
    if len(first_of) == 1:
        return signals
    agreed = [_with_channels(signal, wanted, report) for signal in signals]
    report.flush()
    return agreed


def _names(signal: Frames) -> tuple[str, ...]:
    return tuple(name for bank in banks_of(signal) for name in bank.channels)


def _apart(frames: Frames) -> Frames:
    """Each channel of one bank as a row of its own."""
    width = frames.channel_count or 1
    spread = {
        name: values.repeat(width, axis=0)
        for name in ("row_labels", "row_snr", "kept")
        if (values := getattr(frames, name)) is not None
    }
    return replace(
        frames, together=False, others=(), rows=range(len(frames.rows) * width), **spread
    )


def _with_channels(signal: Frames, wanted: list[str], report: Report) -> Frames:
    places = [(bank, k) for bank in signal.groups for k in range(len(bank.channel_names))]
    chosen: dict[Frames, list[int]] = {}
    for position in match_channels(wanted, _names(signal), lambda _: None):
        bank, within = places[position]
        chosen.setdefault(bank, []).append(within)
    if len(places) > len(wanted):
        taken = set(map(str.casefold, wanted))
        others = [name for name in _names(signal) if name.casefold() not in taken]
        report.note(signal.source, f"left out {listing(others)}, which other recordings lack")
    first, *rest = (
        replace(bank, recording=bank.recording.select(positions), others=())
        for bank, positions in chosen.items()
    )
    return replace(first, others=tuple(rest))
