import csv
import json

import numpy as np
import pytest

import fastent as fe
from fastent.io import tables
from fastent.io.atomic import atomic_write
from fastent.io.tables import write_table

NUMBERS = np.array([0.1 + 0.2, 1e-300, -0.0, np.nan, np.inf, -np.inf, 1 / 3, 1e22])
TEXTS = np.array(["a", "longer, and later", 'q"uote', "é", "x;y", "two\nlines", "", "-6"], object)


@pytest.fixture
def blocks(monkeypatch):
    monkeypatch.setattr(tables, "_BINARY_ROWS", 1)
    columns = {"label": TEXTS, "start": np.arange(8), "f": NUMBERS, "g": NUMBERS[::-1]}
    return [{name: column[k : k + 1] for name, column in columns.items()} for k in range(8)]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_csv_keeps_every_digit_and_character(tmp_path, blocks):
    write_table(blocks, tmp_path / "t.csv")
    rows = read_csv(tmp_path / "t.csv")
    assert [row["label"] for row in rows] == list(TEXTS)
    assert [row["start"] for row in rows] == list("01234567")
    np.testing.assert_array_equal([float(row["f"]) for row in rows], NUMBERS)


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", " =1"])
def test_csv_text_is_never_a_formula(tmp_path, text):
    columns = {"source": [text] * 3, "label": [text, "plain", text]}
    write_table([{name: np.array(v, object) for name, v in columns.items()}], tmp_path / "t.csv")
    safe = "'" + text
    expected = [{"source": safe, "label": label} for label in (safe, "plain", safe)]
    assert read_csv(tmp_path / "t.csv") == expected


@pytest.mark.parametrize("text", ["-", "+", "-3", "+0.5"])
def test_csv_text_that_cannot_be_a_formula_stays_as_it_is(tmp_path, text):
    write_table([{"source": np.array([text])}], tmp_path / "t.csv")
    assert read_csv(tmp_path / "t.csv") == [{"source": text}]


def test_npz(tmp_path, blocks):
    write_table(blocks, tmp_path / "t.npz", matrices={"values": ["f", "g"]}, metadata={"m": 2})
    with np.load(tmp_path / "t.npz") as stored:
        np.testing.assert_array_equal(stored["values"].T, [NUMBERS, NUMBERS[::-1]])
        assert (list(stored["names"]), list(stored["label"])) == (["f", "g"], list(TEXTS))
        about = json.loads(str(stored["fastent"]))
    assert about == {"format_version": 1, "fastent_version": fe.__version__, "m": 2}


def test_parquet(tmp_path, blocks):
    parquet = pytest.importorskip("pyarrow.parquet")
    write_table(blocks, tmp_path / "t.parquet", metadata={"m": 2})
    table = parquet.read_table(tmp_path / "t.parquet")
    np.testing.assert_array_equal(table["f"], NUMBERS)
    assert table["label"].to_pylist() == list(TEXTS)
    assert json.loads(table.schema.metadata[b"fastent"])["m"] == 2


def test_a_table_without_rows_has_its_columns(tmp_path, blocks):
    empty = [{name: column[:0] for name, column in blocks[0].items()}]
    for name in ("t.csv", "t.npz", "t.parquet"):
        assert write_table(empty, tmp_path / name) == 0
    assert (tmp_path / "t.csv").read_text() == "label,start,f,g\n"
    assert np.load(tmp_path / "t.npz")["label"].shape == (0,)
    schema = pytest.importorskip("pyarrow.parquet").read_schema(tmp_path / "t.parquet")
    assert str(schema.field("label").type) == "string"


@pytest.mark.parametrize("name", ["t.csv", "t.npz"])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, blocks, name):
    def failing():
        yield from blocks
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(failing(), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_replacing_keeps_the_link_and_the_permissions(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), private.read_text()) == (True, "new")
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "header",
    [
        "source;channel;start;power_db",
        '"Source"\t"channel"\t"start"\t"power_db"',
        "sep=,\n,source, start, label, probability",
    ],
)
def test_our_table_is_known_after_a_spreadsheet_saved_it(tmp_path, header, encoding):
    (tmp_path / "t.csv").write_text(header + "\n", encoding)
    assert tables.is_feature_table(tmp_path / "t.csv")
