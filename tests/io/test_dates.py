import io
import random
from datetime import datetime, timedelta

import numpy as np
import pytest

import fastent as fe
from fastent.io.dates import read_moments
from fastent.io.reader import read_options
from fastent.io.streams import open_stream
from tests.io.writers import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# A sample a minute, through noon and midnight, with a pause of three days less an hour.
MINUTES = np.r_[0:800, 5060:5100]
FORMS = [
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%m/%d/%y %I:%M %p",
    "%d.%m.%Y %H:%M",
    "%Y/%m/%d %H:%M:%S.%f",
    "%d-%b-%Y %H:%M:%S",
    "%a %B %d, %Y %I:%M%p",
    "%Y-%m-%d;%H:%M:%S",
    "%H:%M;%d/%m/%Y",
    "%m/%d/%Y;%I:%M:%S;%p",
]


def table(form, minutes=MINUTES):
    start = datetime(2024, 3, 1, 11, 50)
    stamps = [f"{start + timedelta(minutes=int(k)):{form}}" for k in minutes]
    rows = (f"{stamp};{x:.3f}\n" for stamp, x in zip(stamps, noise(len(stamps)), strict=True))
    return "".join(f"when{k};" for k in range(form.count(";") + 1)) + "a\n" + "".join(rows)


@pytest.mark.parametrize("form", FORMS)
def test_any_form_gives_the_rate_and_the_gap(tmp_path, form):
    (tmp_path / "x.csv").write_text(table(form))
    (found,) = fe.read(tmp_path / "x.csv")
    assert found.rate == pytest.approx(1 / 60)
    assert found.stretches == ((0, 800, 0, None), (800, 840, pytest.approx(5060 * 60), None))


@pytest.mark.parametrize("form", FORMS)
def test_a_stream_is_followed_through_midnight_up_to_its_gap(monkeypatch, form):
    monkeypatch.setattr("fastent.io.streams.BLOCK_BYTES", 1000)
    blocks = []
    with pytest.raises(ValueError, match="has a gap"):
        blocks.extend(open_stream(io.BytesIO(table(form).encode()), read_options()).blocks)
    assert np.hstack(blocks).shape == (1, 800)


@pytest.mark.parametrize(
    ("cells", "seconds", "doubt"),
    [
        (["01/02/2024", "02/02/2024"], 86400, "day, month, year"),
        (["01/02/2024", "01/03/2024"], 86400, "month, day, year"),
        (["01/02/2024", "13/02/2024"], 12 * 86400, ""),
        (["31.12.99", "01.01.00"], 86400, ""),
        (["01/02/2024 10:00", "01/02/2024 10:01"], 60, ""),
        (["12:59:59 AM", "1:00:01 a.m."], 2, ""),
        (["11:59 PM", "12:00 AM"], 60, ""),
        (["23:59", "00:01"], 120, "hours and minutes"),
        (["0:59", "1:01"], 2, "minutes and seconds"),
        (["59:58,5", "1:00:00"], 1.5, ""),
        (["072 23:59:59", "073 00:00:01"], 2, ""),
        (["", "2024-03-01 10:00", "", "2024-03-01 10:02"], 120, ""),
    ],
)
def test_what_can_be_read_two_ways_is_named(cells, seconds, doubt):
    found = read_moments(cells)
    assert found.seconds[-1] == seconds
    assert doubt in found.doubt
    assert bool(doubt) == bool(found.doubt)


def test_the_doubt_reaches_the_user(tmp_path):
    (tmp_path / "x.csv").write_text(table(FORMS[0]))
    with pytest.warns(UserWarning, match="01/03/2024 was read as day, month, year"):
        fe.read(tmp_path / "x.csv")


@pytest.mark.parametrize(
    "cells",
    [["N1", "N2"], ["1.2.3", "1.2.4"], ["31/02/2024"], ["lead 1:2"], ["072 10:00", "075 10:00"]],
)
def test_other_text_is_no_clock(cells):
    assert read_moments(cells) is None


def test_fuzzed_cells_are_seconds_or_nothing():
    draw = random.Random(0)
    pieces = ["1", "09", "31", "2024", "9" * 400, *":::/.-, T", "pm", "Mar", "²"]
    found = [
        read_moments(["".join(draw.choices(pieces, k=draw.randint(0, 7))) for _ in range(count)])
        for count in [1, 1, 2] * 3000
    ]
    read = [one.seconds for one in found if one]
    assert len(read) > 20
    assert all(np.isfinite(seconds).any() and not np.isinf(seconds).any() for seconds in read)
