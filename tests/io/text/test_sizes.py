"""Long tables: their limit, their blocks and their memory."""

import random
import tracemalloc

import numpy as np
import pytest

from fastent.io.formats.text import cells, decoding
from tests.io.text.tables import NOISE, assert_channels, rows, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_one_long_line(read):
    values = np.random.default_rng(0).normal(size=50_000)
    assert_channels(read(",".join(map(str, values))), {"0": values})


def test_size_limit(read, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 10)
    with pytest.raises(ValueError, match="may have 10 bytes"):
        read(table())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_table_of_many_blocks_is_that_of_one(read, monkeypatch, end):
    body = (
        rows("{k}.5,{n},") * 3 + rows("1,{},") + ",7,\n\n" + rows("2,{},") + "3,,late\n4\nThe end\n"
    )
    content = ("# a long title\n" * 99 + "a,b,c\n" + body).replace("\n", end)
    expected = read(content)
    monkeypatch.setattr(cells, "_BLOCK_CHARACTERS", 500)
    assert [(one.name, one.length) for one in expected] == [("a", 1003), ("b", 1001)]
    assert_channels(read(content), {one.name: one.samples for one in expected})
    with pytest.raises(ValueError, match="line 701, column 2: 'x' is not"):
        read(content.replace(f"{end}1,{NOISE[0, 0]},", f"{end}1,x,"))


def test_short_lines_take_little_memory(read):
    content = "1\n7\n" * 2_000_000
    tracemalloc.start()
    (found,) = read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.read(samples=slice(-2, None)).tolist() == [[1, 7]]
    assert peak < 7 * len(content)


def test_judging_a_table_by_its_first_lines_changes_nothing(read, monkeypatch):
    def outcome(content):
        try:
            return [(one.name, one.rate, one.samples.tobytes()) for one in read(content)]
        except ValueError as error:
            return str(error)

    draw = random.Random(0)
    heads = ["", "u,v\n", "u v\n", "Title\n\nu;v\n", "200\n", "# fs=5\n", "1,2\n" * 9]
    forms = ["{}", "{},{}", "{} {}", "{k},{n}", "{n};{k},5", "{t},{}\r", "{n}"]
    faults = ["", "", "", "\n", "x", ",", "3,05\n", "1,2,3\n", "\nThe end\n"]
    for _ in range(150):
        body = rows(draw.choice(forms)) * 2
        at = draw.choice([len(body), body.index("\n", draw.randrange(len(body))) + 1])
        content = draw.choice(heads) + body[:at] + draw.choice(faults) + body[at:]
        monkeypatch.setattr(cells, "_HEAD_CHARACTERS", 2**20)
        expected = outcome(content)
        monkeypatch.setattr(cells, "_HEAD_CHARACTERS", 400)
        assert outcome(content) == expected
