"""The formats that are read through their own libraries, written by those libraries."""

import os
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fastent as fe
from fastent.io.annotations import read_annotations
from tests.io.writers import noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")

X = noise(3, 1000)
NAMES = ["Fz", "Cz", "Pz"]


def read_one(path, **options):
    (found,) = fe.read(path, together=True, **options)
    return found


@pytest.mark.parametrize(
    ("name", "writer", "boundary"),
    [
        ("x_raw.fif", "mne", "BAD boundary"),
        ("x.vhdr", "pybv", None),
        ("x.set", "eeglabio", "boundary"),
    ],
)
def test_mne_recordings(tmp_path, name, writer, boundary):
    mne = pytest.importorskip("mne")
    pytest.importorskip(writer)
    raw = mne.io.RawArray(
        1e-5 * X, mne.create_info(NAMES, 100, "eeg"), first_samp=500 * (writer == "mne")
    )
    raw.set_annotations(mne.Annotations([1, 4], [2, 0], ["blink", boundary or "other"]))
    (raw.save if writer == "mne" else raw.export)(tmp_path / name)
    found = read_one(tmp_path)
    assert (found.channel_names, found.rate) == (NAMES, 100)
    assert_allclose(found, 1e-5 * X, atol=1e-10)
    assert_array_equal(found.select([2, 0]).read(samples=slice(7, 90)), found.samples[[2, 0], 7:90])
    assert found.annotations[0][:2] == (1, 2)
    assert [one.stop for one in found.stretches] == ([400, 1000] if boundary else [1000])
    assert set(found.files) == set(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "writer"), [("x-epo.fif", "mne"), ("x.set", "eeglabio")])
def test_mne_epochs(tmp_path, name, writer):
    mne = pytest.importorskip("mne")
    pytest.importorskip(writer)
    data = 1e-5 * noise(4, 3, 50)
    events = np.c_[50 * np.arange(4), np.zeros(4, int), [1, 2, 2, 1]]
    info = mne.create_info(NAMES, 100, "eeg")
    epochs = mne.EpochsArray(data, info, events, event_id={"left": 1, "right": 2})
    (epochs.save if writer == "mne" else epochs.export)(tmp_path / name)
    found = read_one(tmp_path / name)
    assert_allclose(found.read_frames(slice(1, 3), slice(5, 9)), data[1:3, :, 5:9], atol=1e-10)
    assert list(found.labels) == ["left", "right", "right", "left"]
    assert found.row_names(range(2, 4)) == ["Pz[0]", "Fz[1]"]


def test_a_split_fif_is_read_once_and_its_namesake_too(tmp_path):
    mne = pytest.importorskip("mne")
    info = mne.create_info(NAMES, 1000, "eeg")
    mne.io.RawArray(np.tile(X, 100), info).save(tmp_path / "a_raw.fif", split_size="2MB")
    for name in ("b_raw.fif", "b_raw-1.fif"):
        mne.io.RawArray(X, info).save(tmp_path / name)
    assert (tmp_path / "a_raw-1.fif").exists()
    assert [one.length for one in fe.read(tmp_path, together=True)] == [100_000, 1000, 1000]


def test_the_segments_of_a_wfdb_record_are_read_once(tmp_path):
    pytest.importorskip("wfdb")
    (tmp_path / "x.hea").write_text("x/2 1 100 40\na 20\nb 20\n")
    for name, values in zip("ab", np.split(np.arange(40, dtype="<i2"), 2), strict=True):
        (tmp_path / f"{name}.hea").write_text(f"{name} 1 100 20\n{name}.dat 16 1 16 0 0 0 0 II\n")
        values.tofile(tmp_path / f"{name}.dat")
    assert_array_equal(read_one(tmp_path).read(samples=slice(15, 25)), [np.arange(15, 25)])


def test_wfdb_with_mixed_rates_and_annotations(tmp_path):
    wfdb = pytest.importorskip("wfdb")
    signals = [X[0], X[1, :500]]
    folder = str(tmp_path)
    wfdb.wrsamp(
        "x",
        50,
        ["mV"] * 2,
        NAMES[:2],
        e_p_signal=signals,
        samps_per_frame=[2, 1],
        fmt=["16"] * 2,
        write_dir=folder,
    )
    notes = ["(N", "", "(AFIB"]
    wfdb.wrann("x", "atr", np.array([0, 25, 200]), list("+V+"), aux_note=notes, write_dir=folder)
    fast, slow = fe.read(tmp_path)
    assert (fast.name, fast.rate, slow.rate) == ("Fz", 100, 50)
    assert_allclose(fast.read(samples=slice(7, 90))[0], X[0, 7:90], atol=1e-3)
    assert_allclose(fe.read(tmp_path / "x.dat")[1], signals[1], atol=1e-3)
    assert fast.annotations == ((0, 4, "N"), (0.5, 0, "V"), (4, 6, "AFIB"))
    assert read_annotations(tmp_path / "x.atr")[-1] == (4, np.inf, "AFIB")
    os.truncate(tmp_path / "x.dat", 1000)
    with pytest.raises(ValueError, match="truncated"):
        fe.read(tmp_path)


def test_tdms(tmp_path):
    nptdms = pytest.importorskip("nptdms")
    with nptdms.TdmsWriter(str(tmp_path / "x.tdms"), index_file=True) as writer:
        for half in np.split(np.vstack([X, np.arange(1000)]), 2, axis=1):
            writer.write_segment(
                [
                    nptdms.ChannelObject("fast", "a", half[0], {"wf_increment": 1 / 25600}),
                    nptdms.ChannelObject("slow", "Time", half[3], {"unit_string": "ms"}),
                    nptdms.ChannelObject("slow", "b", half[1]),
                ]
            )
    found = fe.read(tmp_path)
    assert [(one.name, one.rate) for one in found] == [("fast/a", 25600), ("slow/b", 1000)]
    assert_array_equal(found, X[:2])
    assert_array_equal(read_one(tmp_path, key="b").read(samples=slice(490, 510)), X[1:2, 490:510])
    (tmp_path / "x.tdms_index").unlink()
    os.truncate(tmp_path / "x.tdms", 20000)
    with pytest.raises(ValueError, match="truncated"):
        fe.read(tmp_path)


@pytest.mark.parametrize("name", ["x.parquet", "x.xlsx"])
def test_a_data_frame(tmp_path, name):
    pandas = pytest.importorskip("pandas")
    for module in ["pyarrow"] if name == "x.parquet" else ["openpyxl", "python_calamine"]:
        pytest.importorskip(module)

    def save(frame):
        if name == "x.parquet":
            frame.to_parquet(tmp_path / name, row_group_size=64)
        else:
            frame.to_excel(tmp_path / name)

    values = X[:, :200].round(6)
    values[1, 70] = np.nan
    times = pandas.to_datetime(np.arange(200) * 250 + 60_000 * (np.arange(200) >= 100), unit="ms")
    frame = pandas.DataFrame(values.T, times + pandas.Timedelta(days=19000), NAMES)
    save(frame.assign(who="some one", label=["a"] * 150 + ["b"] * 50))
    found = read_one(tmp_path)
    assert (found.channel_names, found.rate, found.stretches[1].time) == (NAMES, 4, 85)
    assert_array_equal(found.read(samples=slice(60, 130)), values[:, 60:130])
    assert found.annotations[-1] == (97.5, 12.5, "b")

    save(pandas.DataFrame(X[:, :40].round(6)).add_prefix("s").assign(label=list("abc")))
    frames = read_one(tmp_path, axis=1)
    assert_array_equal(frames, X[:, :40].round(6))
    assert list(frames.labels) == list("abc")


def test_each_sheet_is_a_table(tmp_path):
    pytest.importorskip("python_calamine")
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Only words"])
    for title in ("one", "two"):
        sheet = book.create_sheet(title)
        for row in [["A title"], [], ["u", title], *X[:2, :20].T.round(3).tolist()]:
            sheet.append([None, *row])
    book.save(tmp_path / "x.xlsx")
    with pytest.warns(UserWarning, match="sheet Sheet holds no table"):
        assert [one.name for one in fe.read(tmp_path)] == ["one/u", "one/one", "two/u", "two/two"]
    assert_array_equal(fe.read(tmp_path, key="two/u"), X[:1, :20].round(3))


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("x.vhdr", "mne", "mne"),
        ("x.hea", "wfdb", "wfdb"),
        ("x.tdms", "nptdms", "tdms"),
        ("x.parquet", "pyarrow.parquet", "parquet"),
        ("x.xlsx", "python_calamine", "excel"),
    ],
)
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).write_text("?")
    with pytest.raises(ImportError, match=rf"pip install .*\[{extra}\]"):
        fe.read(tmp_path / name)
    np.save(tmp_path / "x.npy", X)
    with pytest.warns(UserWarning, match=rf"passed over .*{name}: .*\[{extra}\]"):
        assert len(fe.read(tmp_path)) == 1


def test_parquet_with_a_series_in_each_cell_names_that_cause(tmp_path):
    pytest.importorskip("pyarrow")
    rows = {"label": ["a", "b"], "signal": [[1.0, 2.0], [3.0, 4.0]]}
    pytest.importorskip("pandas").DataFrame(rows).to_parquet(tmp_path / "x.parquet")
    with pytest.raises(ValueError, match="cells hold lists"):
        fe.read(tmp_path / "x.parquet")
