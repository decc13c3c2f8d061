import random

import pytest

import fastent as fe
from fastent.io.annotations import annotations_for, read_annotations
from fastent.io.options import ReadOptions

STAGES = ((0, 30.5, "W"), (30.5, 60, "Stage 1"))


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "labels.csv").write_text(content)
        return read_annotations(tmp_path / "labels.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "onset,duration,label\n0,30.5,W\n30.5,60,Stage 1\n",
        "Night 3\n\nStage;Start (s);End (s)\nW;0;30,5\n\nStage 1;30,5;90,5\n;;\n",
        "onset\tduration\tvalue\ttrial_type\n30.5\t60\t7\tStage 1\n0\t30.5\t7\tW\n",
        "# MNE-Annotations\n# onset, duration, description\n0.0,30.5,W\n30.5,60.0,Stage 1\n",
        ",onset_ms,duration_ms,label\n0,0,30500,W\n1,30500,60000,Stage 1\n",
        "onset duration label\n0 30.5 W\n30.5 60 Stage 1\n",
        "onset,duration,label\n(s),ms,-\n0,30500,W\n30.5,60000,Stage 1\n",
        'onset,duration,label\n0,30.5,W\n30.5,60,"Stage\n1"\n',
    ],
)
def test_a_table_as_people_save_it(read, content):
    assert read(content) == STAGES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0\t5\ta\n5\t9\tb\n9\t12\tc\n", "durations or ends"),
        ("5\t9\ta\n", "durations or ends"),
        ("onset,duration,label\n0,soon,W\n", "line 2: 'soon' is not a number"),
        ("start,end,label\n9,5,W\n", "line 2 ends before it begins"),
        ("start_sample,end_sample,label\n0,5,W\n", "must be in seconds"),
        ("onset,duration,label\n0,30,5,W\n", "line 2 has 4 cells"),
        ("onset,duration,label\n0,30,W\nThe end of it\n", "line 3 has 1 cell;"),
        ("onset,duration,label\n0,inf,W\n", "line 2 has no end"),
        ("onset,label\n0,W\n", "give it a header"),
        ("onset,duration,label\n", "no annotations"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_without_a_header_the_second_column_must_be_plainly_durations(read):
    assert read("0,30,W\n60,30,N1\n") == ((0, 30, "W"), (60, 30, "N1"))


@pytest.mark.parametrize(("row", "onset"), [("1,500;30;W", 1.5), ("1.500;30.5;W", 1.5)])
def test_the_recordings_decimal_mark_only_settles_a_doubt(tmp_path, row, onset):
    (tmp_path / "labels.csv").write_text(f"onset;duration;label\n{row}\n")
    paths = tmp_path / "night.csv", tmp_path / "labels.csv"
    assert annotations_for(*paths, print, ReadOptions(decimal=","))[0].onset == onset


def test_fuzzed_tables_give_sound_spans_or_our_own_error(read):
    draw = random.Random(0)
    pieces = [*',;\t |"\n\r#-+.:e(019', "nan", "inf", "1e999", "2j", "end", "onset", "ms", "\n\n"]
    seeds = [
        "onset,duration,label\n0,30.5,W\n30.5,60,N1\n",
        "start\tend\tstage\n0\t9\tR\n",
        "0 9 W",
    ]
    refusals = []
    for _ in range(600):
        content = list(draw.choice(seeds))
        for _ in range(draw.randint(1, 3)):
            at = draw.randint(0, len(content))
            content[at : at + draw.randint(0, 2)] = [draw.choice(pieces)]
        try:
            found = read("".join(content))
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert all(abs(one.onset) < 1e999 and 0 <= one.duration < 1e999 for one in found)
    assert 60 < len(refusals) < 540
    assert not [message for message in refusals if "damaged" in message]  # an accidental error


def test_thousands_follow_the_decimal_mark(read):
    assert read("onset;duration;label\n1.200;0,5;start\n") == ((1200, 0.5, "start"),)


@pytest.mark.parametrize(
    ("start", "onset"),
    [
        ("01.01.2423.59.00", 0),
        ("02.01.2400.01.00", 120),
        ("01.01.2423.58.00", -60),
        ("01.01.8500.00.00", 0),
    ],
)
def test_a_hypnogram_counts_from_its_own_start(tmp_path, start, onset):
    edfio = pytest.importorskip("edfio")
    data = edfio.Edf([], annotations=[edfio.EdfAnnotation(0, 30, "W")]).to_bytes()
    for name, stated in [("night.edf", "01.01.2423.59.00"), ("stages.edf", start)]:
        (tmp_path / name).write_bytes(data[:168] + stated.encode() + data[184:])
    notes = []
    paths = tmp_path / "night.edf", tmp_path / "stages.edf"
    assert annotations_for(*paths, notes.append, ReadOptions()) == ((onset, 30, "W"),)
    assert bool(notes) == (start != "01.01.2423.59.00")


def test_a_hypnogram_is_labels_and_no_recording(tmp_path):
    edfio = pytest.importorskip("edfio")
    edfio.Edf([], annotations=[edfio.EdfAnnotation(*one) for one in STAGES]).write(
        tmp_path / "h.edf"
    )
    assert read_annotations(tmp_path / "h.edf") == STAGES
    for path in (tmp_path, tmp_path / "h.edf"):
        with pytest.raises(ValueError, match="`labels=`"):
            fe.read(path)
