"""Separators, decimal marks and missing cells."""

import random

import numpy as np
import pytest

from tests.io.text.tables import NAN, NOISE, A, B, assert_channels, rows, table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "content",
    [
        "u,v\n" + table(),
        "u, v\n" + table(", "),
        "u;v\r\n" + table(";", ",", "\r\n"),
        "u\tv\r" + table("\t", ",", "\r"),
        "u|v\n" + table("|"),
        "   u     v\n" + table(" ", cell="{:15.7e}"),
        "u v\n" + table(" ", ","),
        "# u v\n" + table(" "),
        '"u","v"\n' + table(",", ",", cell='"{}"'),
        "\ufeffu,v\n" + table(),
        "sep=;\nu;v\n" + table(";"),
        "Bench test 3,\n,\nu,v\n" + table() + ",\n,\n\n",
        "Points,5\nGain,2.5\nu,v\n" + table(),
        "% made today, at 10\n\nu,v\n(mV),(V)\n" + table(),
        "u,v,\n" + table(end=",\n"),
        "u,v\n" + table(end="\n\n"),
        "u,v\n-,-\n" + table(),
        "u,v\n" + table().replace("-2", "\uff0d\uff12"),
        "day,u,v\n" + "".join(f"1 Mar 2024,{row}\n" for row in table().split()) + "Total,1,2\n",
        "u,v\n" + table(end="\n# pause\n"),
        "u,v\n" + table() + "End of data\n",
        "u,v\n" + table() + "Total,12\n",
        "u,v\n" + table().replace("-", "\u2212"),
        "u v\n" + table(" ", cell="{:e}").replace("e", "D"),
    ],
)
def test_a_table_as_people_save_it(read, content):
    assert_channels(read(content), {"u": A, "v": B})


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("1.5 2.5 3.5", [1.5, 2.5, 3.5]),
        ("1,2,3,4,", [1, 2, 3, 4]),
        ("1,5;2,5;3", [1.5, 2.5, 3]),
        ("1,05\n2,5\n-3,25\n", [1.05, 2.5, -3.25]),
        ("36,5\n37\n36,8\n", [36.5, 37, 36.8]),
        ('"1,234.5"\n"987.25"\n', [1234.5, 987.25]),
        ("1.234,5\n987,05\n", [1234.5, 987.05]),
        ('1\n""\n3\nNA\n5\nnan\n', [1, NAN, 3, NAN, 5, NAN]),
        ("#DIV/0!\n2\n#N/A\n", [NAN, 2, NAN]),
        ("1+2j\n(3-4j)\n5\n-1e-1+2.5i\n", [1 + 2j, 3 - 4j, 5, -0.1 + 2.5j]),
        ("1,5+2,25i\n-3,5-0,5i\n", [1.5 + 2.25j, -3.5 - 0.5j]),
        ("[1.5, 2.5, 3.5]\n", [1.5, 2.5, 3.5]),
        ("1.0 + 2.0i   3.0 - 4.0i  5.0 + 0.0i\n", [1 + 2j, 3 - 4j, 5]),
    ],
)
def test_one_signal(read, content, values):
    assert_channels(read(content), {"0": values})


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_an_empty_cell_is_missing_and_shifts_nothing(read, separator):
    content = "a,b,c\n,2,3\n4,,6\n7,8,\n1,2,3\n".replace(",", separator)
    assert_channels(read(content), {"a": [NAN, 4, 7, 1], "b": [2, NAN, 8, 2], "c": [3, 6, NAN, 3]})


def test_a_comma_that_could_be_either_mark(read):
    content = "12,5\n13,7\n11,2\n"
    with pytest.raises(ValueError, match=r"12,5 can be one number or two.*`decimal="):
        read(content)
    assert_channels(read(content, decimal=","), {"0": [12.5, 13.7, 11.2]})
    assert_channels(read(content, decimal="."), {"0": [12, 13, 11], "1": [5, 7, 2]})
    assert_channels(read("u,v\n" + content), {"u": [12, 13, 11], "v": [5, 7, 2]})


def test_runs_of_empty_rows_are_missing_samples(read):
    (found,) = read("a,b\n" + ",\n" * 50 + table() + ",\n,\n" + table(), together=True)
    np.testing.assert_array_equal(found.samples[0], [NAN] * 50 + A + [NAN] * 2 + A)
    timed = rows("{t},{}").replace("\n", "\n,\n,\n", 1)
    assert_channels(read("time,a\n" + timed), {"a": NOISE[:, 0]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\n2\nabc\n" + "4\n" * 50, "line 3, column 1: 'abc' is not a number"),
        ("u,v\n1.5,oops\n" + table() * 9, "line 2, column 2: 'oops' is not a number"),
        ("a,b,c\nabout 1,2,3\n" + "4,5,6\n" * 9, "line 2, column 1"),
        ("a,b\n" + "1.5,(2)\n2.5,3\n" * 9, "line 2, column 2"),
        ("1 2 3\n4 6\n7 8 9\n1 1 1\n", "line 2 has 2 cells where others have 3"),
        ("u,v\n" + table(",", ","), "2 names and its rows 4 cells"),
        ("u;v\n987;1,012\n1,100;950\n", "can be read two ways"),
        ("u,v\n" + table() + "1,234.5,6\n" + table(), "line 7 has 3 cells where others have 2"),
        ("day,b,c\nMon,about 1,2\n" + "Tue,5,6\n" * 9, "line 2, column 2"),
        ("1.5,2.5,oops,3.5,4.5,5.5", "line 1, column 3: 'oops' is not a number"),
        ("about 1.5,2.5\n" + table() * 9, "can be a header or samples"),
        ("about 1.5 2.5\n" + table(" ") * 9, "can be a header or samples"),
        ("just words\n", "no table of numbers"),
        ("12345\0\1\2", "not text"),
        ("", "empty"),
        ("1," * 5000 + "\n1.5,1" * 5000, "rows have from"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_fuzzed_tables_give_samples_or_our_own_error(read):
    generator = random.Random(0)
    pieces = [*',;\t |"\n\r#%-+.eij()019', "nan", "inf", "1e999", "time", "label", "fs=", "\n\n"]
    seeds = ["t,u\n" + table(), table(";", ","), table(" "), "1+2j,3\n4,5i\n", "1\n2\n3\n", ""]
    refusals = []
    for _ in range(1500):
        content = list(generator.choice(seeds))
        for _ in range(generator.randint(1, 12)):
            at = generator.randint(0, len(content))
            content[at : at + generator.randint(0, 3)] = [generator.choice(pieces)]
        try:
            recordings = read("".join(content), axis=generator.choice([None, 0, 1]))
            assert all(one.samples.shape == one.shape for one in recordings)
        except ValueError as error:
            refusals.append(str(error))
    assert 150 < len(refusals) < 1350
    assert not [message for message in refusals if "damaged" in message]  # an accidental error


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f"])
def test_thousands_in_spaces_with_a_decimal_comma(read, space):
    content = "".join(f"{k % 3};1{space}5{k:02},25\n" for k in range(9))
    assert list(read("u;v\n" + content)[1].samples) == [1500.25 + k for k in range(9)]


@pytest.mark.parametrize("form", ["{!r}", "{:.3f}", "{:.18e}", "{:+.5g}", "{:.0f}", "{:08.2f}"])
@pytest.mark.parametrize(("separator", "decimal"), [",.", " .", ";,", "\t."])
def test_every_digit_counts_whichever_parser_reads_it(read, form, separator, decimal):
    values = np.random.default_rng(0).normal(size=(600, 3)) * [1e-7, 100, 1e19]
    texts = [list(map(form.format, row)) for row in values.tolist()]
    content = "\n".join(map(separator.join, texts)).replace(".", decimal)
    np.testing.assert_array_equal(read(content), np.array(texts, float).T)


@pytest.mark.parametrize("cell", ["true", "null", "[1]", "1 2", "1-2"])
def test_what_only_json_allows_is_no_number(read, cell):
    content = "u,v\n" + table() * 200 + f"1.5,{cell}\n" + table() * 2
    if cell == "null":
        assert np.isnan(read(content)[1].samples[1000])
    else:
        with pytest.raises(ValueError, match="line 1,002, column 2"):
            read(content)
