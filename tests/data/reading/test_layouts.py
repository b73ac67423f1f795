"""Text files from UCI and R, and the options that say how a file is written."""

import bz2

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from pydantic import ValidationError

from hetbench.data.columns.notation import Notation
from hetbench.data.formats.cells import TextCells
from hetbench.data.options import DataOptions

CLEAN = "x,z,kind\n1.125,7,wild\n-2.5,8,mutant\n3.25,NA,wild\n4.125,6,mutant\n"
ROWS = CLEAN.partition("\n")[2]


def with_row_names(text, separator):
    header, *rows = text.replace(",", separator).splitlines()
    return "\n".join([header, *(f'"m{number}"{separator}{row}' for number, row in enumerate(rows))])


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.replace(",", " "), {}),
        (CLEAN.replace(",", "   ").replace("\n", " \n  "), {}),
        (CLEAN.replace(",w", "\tw").replace(",m", "\tm").replace(",k", "\tk").replace(",", "  "), {}),
        (CLEAN.replace(",", " ").replace(".", ","), {}),
        ("# made by a script\n" + CLEAN.replace(",", " ") + "# the end\n", {}),
        ("# " + CLEAN.replace(",", " "), {}),
        (with_row_names(CLEAN, " "), {}),
        (with_row_names(CLEAN, "\t"), {}),
        (with_row_names(CLEAN, ","), {}),
        (CLEAN.replace(",", "\t").replace("\t8", "\t\t8").replace("NA", "NA\t"), {}),
        (CLEAN.encode("utf-16-be"), {"encoding": "utf-16-be"}),
        (bz2.compress(CLEAN.encode()), {}),
        (CLEAN.replace(",", ":"), {"separator": ":"}),
        (CLEAN.replace(",", "\t\t"), {"separator": "space"}),
        (CLEAN.replace("wild", "野生").encode("shift_jis"), {"encoding": "shift_jis"}),
        (CLEAN.replace("NA", "-999.0"), {"missing": "-999"}),
        (ROWS, {"no_header": True, "target": 3}),
        ("|1x3 Cross validator\n" + ROWS.replace(",", ", "), {"no_header": True, "target": 3}),
    ],
    ids=range(18),
)
def test_other_layouts_give_the_same_table(read, save, content, options):
    clean = read(save(CLEAN), "kind").dataset
    assert read(save(content, "data.dat"), **{"target": "kind", **options}).dataset.checksum == clean.checksum


def test_spaces_within_values_are_not_separators(read, save):
    path = save("first name\ttime point\n" + "Ann Lee\tweek 1\nBo Chan\tweek 2\n" * 3)
    assert read(path, "time point").dataset.task.names == ("week 1", "week 2")


@pytest.mark.parametrize(
    ("content", "target"),
    [(ROWS, "wild"), ("5,0.3,1\n4,0.2,0\n6,0.1,1\n3,0.5,0\n", "1"), ("e,x,s\np,x,y\ne,b,s\np,x,s\ne,b,y\n", "e")],
)
def test_a_missing_header_is_noticed(save, refusal, content, target):
    assert "line 1: it looks like a row of data" in refusal("no-header", save(content), target)


@pytest.mark.parametrize("header", ["0,1,2", "410.5,400,kind", "7157,672,y"])
def test_numbers_can_be_names(read, save, header):
    path = save(header + "\n5,0.3,1\n4,0.2,0\n6,0.1,1\n3,0.5,0\n")
    assert read(path, header.split(",")[2]).dataset.X.shape == (4, 2)


@pytest.mark.parametrize(("decimal", "value"), [("comma", 1.234), (".", 1234)])
def test_the_decimal_mark_can_be_given(read, save, decimal, value):
    path = save("x;y\n" + "1,234;a\n2;b\n" * 2)
    assert read(path, "y", decimal=decimal).dataset.X[0, 0] == value


def test_a_number_cannot_contradict_the_given_mark(save, refusal):
    assert "'1.5' has another decimal mark than the one that was given" in refusal(
        "two-decimal-marks", save("x;y\n" + "1.5;a\n2;b\n" * 2), "y", decimal=","
    )


@pytest.mark.parametrize("codes", ['1 2 "1,2" 3', "1.234.567 1.234.568 2.000.100 3.100.200", '1 "1,2" 2 "2,3" 3 1 2 1'])
def test_codes_do_not_show_a_decimal_mark(read, table, codes):
    half = len(codes.split()) // 2
    assert read(table(code=codes, x="1.027 2.500 " * half, y="a b " * half), "y").dataset.X[0, 1] == 1.027


def test_one_point_among_codes_does_not_make_commas_thousands(save, refusal):
    assert "--decimal" in refusal(
        "ambiguous-decimal-mark", save("code;x;y\n1.2;1,027;a\n2;3;b\n3;1,100;a\n4;2;b\n"), "y"
    )


def test_a_long_quoted_cell(read, table):
    assert read(
        table(x=range(4), note=[f'"{"word, " * 30_000}"', *"abc"], y="a b a b"), "y", "note"
    ).dataset.X.shape == (4, 1)


def test_many_minus_signs_are_still_utf_8(read, table):
    values = np.random.default_rng(0).normal(size=30).round(3)
    path = table(weight=[str(value).replace("-", "−") for value in values], label="control treated " * 15)
    assert_array_equal(read(path, "label").dataset.X[:, 0], values)


def test_a_wrong_encoding_is_named(save, refusal):
    assert "Change --encoding" in refusal(
        "wrong-encoding", save(CLEAN.replace("wild", "é").encode("cp1252")), "kind", encoding="utf-8"
    )


@pytest.mark.parametrize("option", [{"separator": "ab"}, {"decimal": ";"}, {"encoding": "nope"}, {"encoding": "hex"}])
def test_faulty_options(option):
    with pytest.raises(ValidationError, match=repr(*option.values())):
        DataOptions(**option)


@pytest.mark.parametrize("written", ["{!r}", "{:.4f}", "{:.20f}", "{:.7e}"])
def test_the_parser_rounds_as_python_does(written):
    values = np.random.default_rng(0).lognormal(0, 20, 5000).tolist()
    cells = ["", *map(written.format, values), ""]
    for column in cells, cells[1:-1]:  # Without missing values, the parser takes a shortcut.
        assert_array_equal(Notation().parse(TextCells.of(column)), [float(cell or np.nan) for cell in column])
