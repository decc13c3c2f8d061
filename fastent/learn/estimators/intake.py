"""What a recogniser remembers of the way from recordings to its frames."""

from typing import NamedTuple


class Intake(NamedTuple):
    """How a model's training frames came from recordings, and so how others must.

    gate
        Whether the windows between bursts are left out. If that is not known, they are where they
        are unlike the training frames.
    cut
        Whether frames are cut from the signals that a scan finds.
    finds_signal
        Whether the detector found a signal in every training recording.
    refuses
        Whether `fastent predict` gives no label to a frame unlike the training ones.
    """

    gate: bool | None
    cut: bool = False
    finds_signal: bool = False
    refuses: bool = True
