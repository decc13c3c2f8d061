import io
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import fastent as fe
from fastent.io.reader import read_options
from fastent.io.streams import open_stream
from tests.io.writers import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

X = noise(2, 300).round(3)
ROWS = [f"{k / 100},{a},{b}\n" for k, (a, b) in enumerate(X.T)]


class Pipe(io.BytesIO):
    """Bytes that arrive a few at a time."""

    def __init__(self, data, size):
        super().__init__(data)
        self.size = size

    def read1(self, _):
        return self.read(self.size)


def stream(data, size=37, **options):
    return open_stream(Pipe(data, size), read_options(**options))


def test_raw_samples_come_as_they_arrive():
    pipe = Pipe(np.arange(200, dtype="<i2").tobytes(), 7)
    found = open_stream(pipe, read_options(format="cs16", rate=5))
    first = next(found.blocks)
    assert (found.rate, found.is_complex, first.shape, pipe.tell()) == (5, True, (1, 1), 7)
    expected = np.arange(200).reshape(-1, 2) @ [1, 1j] / 32768
    assert_array_equal(np.hstack([first, *found.blocks]), [expected])
    with pytest.raises(ValueError, match="truncated"):
        list(stream(bytes(9), format="cf32").blocks)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("size", [37, 10**6])
@pytest.mark.parametrize("count", [10, 300])
def test_text_gives_what_its_file_would(encoding, size, count):
    data = "".join(["A title\ntime,µ,b\n", *ROWS[:count], "The end"]).encode(encoding)
    found = stream(data, size)
    assert (found.channel_names, found.rate) == (["µ", "b"], 100)
    assert_array_equal(np.hstack(list(found.blocks)), X[:, :count])
    assert "'The end'" in "".join(found.notes)
    assert_array_equal(
        np.hstack(list(stream(data, size, iq_axis=1).blocks))[0], [1, 1j] @ X[:, :count]
    )


def test_text_is_not_read_ahead():
    pipe = Pipe("".join(ROWS).encode(), 37)
    first = next(open_stream(pipe, read_options()).blocks)
    assert pipe.tell() < len("".join(ROWS[: first.shape[1] + 3])) < len("".join(ROWS[:40]))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.0,x,1\n", "line 102, column 2"),
        ("9,1,1\n", "gap"),
        ("1,1,1,1\n", "line 102 has too many"),
    ],
)
def test_a_late_fault_is_named(row, message):
    found = stream("".join(["time,a,b\n", *ROWS[:100], row, *ROWS[101:]]).encode())
    with pytest.raises(ValueError, match=message):
        list(found.blocks)


def test_a_fuzzed_stream_gives_its_files_samples_or_an_error(tmp_path):
    """A stream cannot look ahead, so it may refuse what a file allows, but never differ."""
    draw = random.Random(0)
    pieces = [*',;\t "\n\r#-e9', "nan", "\n\n", "\n,,\n", "\nEnd\n", "µ", "\ntime,a,b\n"]
    agreed = 0
    refusals = []
    for _ in range(250):
        content = list("".join([draw.choice(["time,a,b\n", "k,a,b\n", ""]), *ROWS[:80]]))
        for _ in range(draw.randint(1, 2)):
            at = draw.randint(0, len(content))
            content[at : at + draw.randint(0, 2)] = [draw.choice(pieces)]
        (tmp_path / "x.csv").write_bytes(data := "".join(content).encode())
        try:
            streamed = np.hstack(list(stream(data, draw.choice([5, 37, 400])).blocks))
            whole = fe.read(tmp_path / "x.csv")
        except ValueError as error:
            refusals.append(str(error))
            continue
        # Only its first rows tell a stream whether the first column is a clock.
        for row, channel in zip(streamed[::-1], whole[::-1], strict=False):
            assert_array_equal(row[: channel.length], channel.samples, repr(data))
            assert np.isnan(row[channel.length :]).all()
        agreed += 1
    assert agreed > 30
    assert not [message for message in refusals if "damaged" in message]  # an accidental error
