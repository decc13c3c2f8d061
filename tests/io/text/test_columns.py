"""Which columns and rows are signals, clocks and labels."""

import numpy as np
import pytest

from tests.io.text.tables import NOISE, A, B, assert_channels, rows, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_columns_may_end_on_different_rows(read):
    with pytest.warns(UserWarning, match="end on different rows"):
        assert_channels(read("a,b\n4,2\n3,1\n5,\n"), {"a": [4, 3, 5], "b": [2, 1]})


@pytest.mark.parametrize(
    ("name", "cell", "rate"),
    [
        ("Time (ms)", lambda k: 4 * k, 250),
        ("time_s", lambda k: k / 8, 8),
        ("t", lambda k: k / 100, 100),
        ("Index", lambda k: k, None),
        ("", lambda k: k, None),
        ("timestamp", lambda k: f"2024-03-01 10:00:{k:02}", 1),
        ("when", lambda k: f"10:00:{k:02}", 1),
    ],
)
def test_a_clock_is_not_a_signal(read, name, cell, rate):
    rows = "".join(f"{cell(k)},{value}\n" for k, value in enumerate(A + B))
    (recording,) = read(f"{name},u\n{rows}")
    assert (recording.name, recording.rate, list(recording.samples)) == ("u", rate, A + B)


def test_a_rising_first_column_without_a_header_is_time_unless_asked_for(read):
    rows = "".join(f"{k / 3} {value}\n" for k, value in enumerate(A + B))
    with pytest.warns(UserWarning, match="column 0 only rises"):
        assert_channels(read(rows), {"1": A + B})
    assert_channels(read(rows, key="0"), {"0": np.arange(10) / 3})


def test_signals_with_the_names_of_clocks_stay(read):
    assert_channels(read("x,T\n" + table()), {"x": A, "T": B})


def test_keys_and_iq(read):
    content = "I (V),Q (V)\n" + table()
    assert_channels(read(content, key="q"), {"Q (V)": B})
    np.testing.assert_array_equal(read(content, iq_axis=1)[0], np.add(A, np.multiply(1j, B)))
    with pytest.raises(ValueError, match=r"'w'` is not in it; it holds I \(V\), Q \(V\)"):
        read(content, key="w")


def test_a_matrix_long_both_ways_needs_an_axis(read):
    values = np.random.default_rng(0).integers(100, size=(40, 64))
    content = "\n".join(" ".join(map(str, row)) for row in values)
    with pytest.raises(ValueError, match=r"40 rows and 64 columns.*`axis=0`.*`axis=1`"):
        read(content)
    np.testing.assert_array_equal(read(content, axis=1)[0], values)
    np.testing.assert_array_equal(read(content, axis=0), values.T)


def test_frames_in_rows_with_labels_or_of_differing_length(read):
    (frames,) = read("a,b,c,label,snr\n1,2,3,AM,6\n4,5,6,FM,0\n", axis=1)
    assert frames.samples.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert (list(frames.labels), list(frames.snr)) == (["AM", "FM"], [6, 0])
    assert_channels(read("1 2 3\n4 5 6 7 8\n", axis=1), {"0": [1, 2, 3], "1": [4, 5, 6, 7, 8]})


def test_stacked_channels_are_not_read_as_one(read):
    body = "".join(f"{k // 3 / 100},{'abc'[k % 3]},{k % 7}\n" for k in range(90))
    with pytest.raises(ValueError, match="each time has 3 rows, one for each value of column lead"):
        read("time,lead,value\n" + body)


def test_remarks_in_a_spare_column(read):
    content = "a,b,note\n" + rows("{},{},").replace(",\n", ",moved\n", 2)
    assert_channels(read(content), {"a": NOISE[:, 0], "b": NOISE[:, 1]})


def test_a_column_of_labels_labels_the_samples(read):
    content = "time (s),a,label\n" + "".join(
        f"{k / 10},{k % 7},{'NW'[k < 50]}\n" for k in range(80)
    )
    assert read(content)[0].annotations == ((0, 5, "W"), (5, 3, "N"))
