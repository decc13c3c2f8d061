"""Any name of a file or of a channel is understood, or gets a plain error."""

import math
import random
from pathlib import Path

from fastent.io.file_names import told_format, told_rate
from fastent.io.options import Reading, ReadOptions
from fastent.io.picking import UnknownKeyError, pick


def test_a_rate_from_any_name_is_positive_and_named_in_a_note():
    draw = random.Random(0)
    pieces = [*"__-.,0024kM", "250", "9" * 60, "sps", "Msps", "hz", "cf32", "gqrx_", "٣", "²"]
    rates = 0
    for _ in range(5000):
        path = Path("".join(["x_", *draw.choices(pieces, k=draw.randint(0, 6)), ".cu8"]))
        reading = Reading(path, told_format(path), ReadOptions())
        assert reading.format == "cu8"
        if (rate := told_rate(reading)) is not None:
            assert 0 < rate < math.inf
            assert "taken from its name" in reading.notes[0]
            rates += 1
    assert rates > 50


def test_any_key_picks_each_channel_once_or_is_refused():
    draw = random.Random(0)
    names = ["EEG Fz", "X[s]", "a/b", "T7#2", "1", "I (V)"]
    pieces = [*"**??[]!-/\\{}#( 01²٣", "eeg", "b", "9" * 30]
    picked = []
    for _ in range(3000):
        keys = ["".join(draw.choices(pieces, k=draw.randint(1, 3))) for _ in range(2)]
        try:
            picked.append(pick(names, keys))
        except UnknownKeyError:
            continue
    assert len(picked) > 30
    assert all(some and len(some) == len({*some} & {*range(len(names))}) for some in picked)
