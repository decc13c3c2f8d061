"""From bytes to lines."""

import pytest

import fastent as fe
from tests.io.text.tables import NOISE, A, B, assert_channels, rows, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_encodings(read, encoding):
    assert_channels(read("Prüfung\n\nu\tv\n" + table("\t"), encoding), {"u": A, "v": B})


def test_code_pages(read):
    (found,) = read("Time (µs),EEG (µV)\n" + rows("{t},{}"), "cp1252")
    assert (found.name, found.rate) == ("EEG (µV)", 2e6)
    (frames,) = read("1,2,3,Bär\n4,5,6,Bör\n", "cp1252", axis=1)
    assert list(frames.labels) == ["Bär", "Bör"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("names", [["m/s²", "€"], ["µV", "Ü"], ["±", "°C"]])
def test_symbols_do_not_mislead_the_decoding(read, encoding, names):
    assert read(",".join(names) + "\n6.25,1.5\n", encoding, together=True)[0].channel_names == names


def test_a_named_code_page(tmp_path):
    (tmp_path / "x.csv").write_text("Пульс\n1\n2\n", "cp1251")
    assert fe.read(tmp_path / "x.csv", encoding="cp1251")[0].name == "Пульс"
    with pytest.raises(ValueError, match="not utf-8 text; see `encoding=`"):
        fe.read(tmp_path / "x.csv", encoding="utf-8")


def test_an_accent_is_the_same_however_it_was_typed(read):
    assert read("Ba\u0308r,v\n" + table(), key="B\u00e4r")[0].name == "B\u00e4r"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_cell_of_several_lines_is_one_cell(read, end):
    body = rows("{},{},").replace(",\n", ',"moved,\nthen ""slept""\n2 h"\n', 3)
    content = '"a\n(mV)","b\n(mV)",note\n' + body
    assert_channels(
        read(content.replace("\n", end)), {"a (mV)": NOISE[:, 0], "b (mV)": NOISE[:, 1]}
    )


def test_ditto_and_inch_marks_join_no_rows(read):
    assert_channels(read('A 5" pipe\nu,note\n' + rows('{},"')), {"u": NOISE[:, 0]})
