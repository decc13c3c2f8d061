"""What stands above and below the samples."""

import numpy as np
import pytest

from tests.io.text.tables import NAN, NOISE, A, B, assert_channels, rows, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("first", ["about 1.5", "u\nca. -2.5", "~1.5", "1.5 V", "1.5x"])
def test_a_first_sample_with_a_word_is_not_taken_for_a_header(read, first):
    with pytest.raises(ValueError, match=r"line \d, .* can be a header or samples"):
        read("\n".join(map(str, [first, *A * 9])))


@pytest.mark.parametrize(
    "header", ["Channel 1", "PM2.5", "u (0.5 V)", "fs 2.5", "Gain 1000.5", "# about 1.5"]
)
def test_the_header_of_one_column_may_hold_a_number(read, header):
    assert list(read("\n".join(map(str, [header, *A * 9])))[0].samples) == A * 9


@pytest.mark.parametrize(("header", "rows"), [("Lead 3", "1\n5\n"), ("Gain: 2.5", "1.5\n5\n")])
def test_a_header_that_might_be_a_sample_is_named(read, header, rows):
    with pytest.warns(UserWarning, match=f"line 1, '{header}', was taken for a header"):
        assert read(f"{header}\n" + rows * 20)[0].length == 40


@pytest.mark.parametrize("units", ["ms,V", "(ms),(V)", "[ms],g"])
def test_a_row_of_units_scales_the_clock(read, units):
    rows = "".join(f"{k / 2},{value}\n" for k, value in enumerate(A + B))
    assert read(f"Time,u\n{units}\n{rows}")[0].rate == 2000


def test_settings_beside_the_first_samples_hide_none(read):
    margins = ["Record Length,5.0e+01", "Sample Interval,1.0e-02", ",", "Source,CH1", *[","] * 46]
    rows = zip(margins, np.arange(50) / 100, A * 10, strict=True)
    content = "".join(f"{margin},,{time},  {value},\n" for margin, time, value in rows)
    assert_channels(read(content), {"4": A * 10})


def test_a_first_row_that_could_be_pandas_column_numbers_is_named(read):
    with pytest.warns(UserWarning, match="passes over pandas's column numbers"):
        assert_channels(read("0,1\n" + table()), {"0": [0, *A], "1": [1, *B]})


@pytest.mark.parametrize("index", [True, False])
def test_pandas_column_numbers_are_a_header(read, index):
    pandas = pytest.importorskip("pandas")
    values = np.random.default_rng(0).normal(size=(20, 3))
    recordings = read(pandas.DataFrame(values).to_csv(index=index))
    assert_channels(recordings, dict(zip("012", values.T, strict=True)))


@pytest.mark.parametrize("place", [0, 4])
@pytest.mark.parametrize("kind", [int, float])
def test_pandas_column_numbers_beside_text_labels_are_a_header(read, place, kind):
    frame = pytest.importorskip("pandas").DataFrame(np.array([A[:4], B[:4]], kind))
    frame.insert(place, "label", ["AM", "FM"])
    (frames,) = read(frame.to_csv(index=False), axis=1)
    np.testing.assert_array_equal(frames, frame.drop(columns="label"))
    assert list(frames.labels) == ["AM", "FM"]


@pytest.mark.parametrize(
    ("line", "rate"),
    [("; Sample rate: 100 MHz", 1e8), ("# fs=173.61", 173.61), ("Sampling frequency (kHz),2", 2e3)],
)
def test_rate_from_the_lines_above(read, line, rate):
    assert read(f"{line}\nu,v\n" + table())[0].rate == rate


@pytest.mark.parametrize(
    ("head", "form", "names", "rate"),
    [
        ("thumb,index,middle", "{},{},{}", ["thumb", "index", "middle"], None),
        ("Sample Index,EXG 0", "{n},{}", ["EXG 0"], None),
        ("left,right,Comment", "{},{}", ["left", "right"], None),
        ("a,a,a#2", "{},{},{}", ["a", "a#3", "a#2"], None),
        ("'Elapsed time','II','V5'\n'seconds','mV','mV'", "{t},{},{}", ["II", "V5"], 2),
        ("'Elapsed time' 'II' 'V5'\n(s) (mV) (mV)", "{t} {} {}", ["II", "V5"], 2),
        ("a,b\nlux,lux", "{},{}", ["a", "b"], None),
        ("Time,Channel A\n(ms),(V)\n", "{t},{}", ["Channel A"], 2000),
        ("ax,ay\ng,rpm", "{},{}", ["ax", "ay"], None),
        ("time,a,b\nms,mV,mV\nf8,f8,f8", "{t},{},{}", ["a", "b"], 2000),
        ("Time,a\nms,", "{t},{}", ["a"], 2000),
        ("Time,a\nticks,lux", "{t},{}", ["a"], None),
        ("Time (ticks),a", "{t},{}", ["a"], None),
        ("Time (10 ms),a", "{t},{}", ["a"], None),
        ("Time (msec),a", "{t},{}", ["a"], 2000),
        ("TimeMs,a", "{t},{}", ["a"], 2000),
        ("Sample rate: 44,100 Hz\na,b", "{},{}", ["a", "b"], 44100),
        ("Sample rate: 44 100 Hz", "{},{}", ["0", "1"], 44100),
        ("Sample rate,500,500\na,b,c", "{},{},{}", ["a", "b", "c"], 500),
        ("Sample rate: 2 kHz\nTime,a", "{t},{}", ["a"], 2000),
    ],
)
def test_names_and_rates(read, head, form, names, rate):
    (found,) = read(f"{head}\n{rows(form)}", together=True)
    assert (found.channel_names, found.rate) == (names, rate)
    np.testing.assert_array_equal(found.read(), NOISE.T[: len(names)])


def test_a_stated_rate_follows_the_decimal_mark_and_the_clock(read):
    commas = rows("{};{}").replace(".", ",")
    assert read("Sample rate: 44.100 Hz\n" + commas)[0].rate == 44100
    assert read("Sample rate: 44,100 kHz\n" + commas)[0].rate == 44100
    with pytest.raises(
        ValueError, match=r"line 1 gives a rate of 500 Hz and the clock .* 2,000 Hz"
    ):
        read("fs = 500\nTime (ms),a\n" + rows("{t},{}"))


@pytest.mark.parametrize(
    ("head", "form", "count", "names"),
    [
        ("0.5 msec/sample\nCH1\tCH2\n200\t200", "{}e-3\t{}e-3", 3, ["CH1", "CH2"]),
        ("1500000000.0\n4.0", "{}", 2, ["0"]),
        ("200", "{}", 1, ["0"]),
    ],
)
def test_numbers_in_a_header_are_not_samples(read, head, form, count, names):
    content = f"{head}\n{rows(form)}"
    with pytest.raises(ValueError, match=f"{count} hold.* far outside .*`skip_rows={count}`"):
        read(content)
    assert [(one.name, one.length) for one in read(content, skip_rows=count)] == [
        (name, 200) for name in names
    ]
    assert read(content, skip_rows=0)[0].length > 200


@pytest.mark.parametrize("values", [np.exp(-np.arange(99.0)), np.eye(99)[0], 1 / np.arange(1, 99)])
def test_a_signal_may_begin_at_its_peak(read, values):
    assert_channels(read("\n".join(map(str, values))), {"0": values})


def test_a_title_above_one_long_row(read):
    assert_channels(
        read("trial 3, channel Fz\n\n" + rows("{}").replace("\n", " ")), {"0": NOISE[:, 0]}
    )


@pytest.mark.parametrize("scale", [20, 20.5])
def test_a_count_of_the_rows_is_no_sample_though_it_lies_near_them(read, scale):
    values = (NOISE[:, 0] * 20).round() * scale / 20
    content = "200\n" + "".join(f"{value:g}\n" for value in values)
    with pytest.raises(ValueError, match=r"200, which is the number of rows .*`skip_rows=1`"):
        read(content)
    assert read(content, skip_rows=1)[0].length == 200


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("200\n" + "".join(f"{201 + k}\n" for k in range(200)), "the number of rows below it"),
        ("250\n" + "".join(f"{300 * x + 0.01:.2f}\n" for x in NOISE[:, 0]), "only whole numbers"),
    ],
)
def test_a_first_row_that_may_be_a_count_or_a_rate_is_named(read, content, note):
    with pytest.warns(UserWarning, match=f"line 1 holds .*{note}.* read as samples"):
        assert read(content)[0].length == 201


DAYS = np.datetime64("2024-01-01") + np.arange(200)
DAILY = [f"{day},{value}\n" for day, value in zip(DAYS, NOISE[:, 0], strict=True)]


@pytest.mark.parametrize("closing", ["End of data", "End of data,", "```"])
def test_closing_words_below_dates_are_no_row(read, closing):
    (found,) = read("".join(["date,u\n", *DAILY, closing]))
    assert (found.length, found.rate) == (200, pytest.approx(1 / 86400))


def test_a_first_row_with_only_its_date_is_a_missing_sample(read):
    content = "".join(["2023-06-30,Subject 4\ndate,u\n2023-12-31,\n", *DAILY])
    assert_channels(read(content), {"u": [NAN, *NOISE[:, 0]]})
    with pytest.raises(ValueError, match="line 3, column 2: 'about 1' is not a number"):
        read(content.replace("31,\n", "31,about 1\n", 1))
