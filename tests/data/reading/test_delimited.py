import csv
import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from hetbench.data.formats import cells, files

CLEAN = "size,site,kind\n1.5,Zürich,wild type\n-2.25,Bern,mutant\n,Bern,wild type\n1200,,mutant\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def column(cells, separator=";"):
    return f"x{separator}kind\n" + "".join(f"{cell}{separator}{'ab'[row % 2]}\n" for row, cell in enumerate(cells))


def test_values_and_summary(read, save):
    reading = read(save(CLEAN), ["kind"])
    assert_array_equal(reading.dataset.X, [[1.5, 1], [-2.25, 0], [np.nan, 0], [1200, np.nan]])
    assert reading.dataset.y.tolist() == [1, 0, 1, 0]
    assert reading.dataset.categorical == (1,)
    assert reading.warnings == []
    assert reading.summary == [
        "4 rows, 2 features, binary.",
        "Classes of 'kind': mutant (2), wild type (2).",
        "Categories to be one-hot encoded from training rows: 'site' (2).",
        "1 missing value to be imputed with training medians: 'size' (1).",
        "1 missing value to be encoded as no category: 'site' (1).",
    ]


SAVED = {
    "semicolons": SEMICOLONS,
    "separator line": "sep=;\n" + SEMICOLONS,
    "thousands": SEMICOLONS.replace("1200", "1.200"),
    "spaced thousands": SEMICOLONS.replace("1200", "1\u202f200,0").replace("-", "−"),
    "tabs": CLEAN.replace(",", "\t"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "capital names": CLEAN.replace("kind", "KIND"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "titles": "Study 4, spring\nExported,today,\n\n" + CLEAN,
    "footnote": CLEAN + "\nSource: the lab\n",
    "blank rows": CLEAN.replace("\n", "\n,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "row names": "".join(f"{row or ''},{line}\n" for row, line in enumerate(CLEAN.splitlines())),
    "spaces": CLEAN.replace("Bern", '"Bern"').replace(",", " , "),
    "missing words": CLEAN.replace("\n,", "\nNA,").replace(",,", ",?,"),
    "spelling": CLEAN.replace("wild type", "Wild  Type", 1).replace("Bern", "BERN", 1),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_does_not_matter(read, save, way):
    clean = read(save(CLEAN), ["kind"]).dataset
    assert read(save(SAVED[way]), ["kind"]).dataset.checksum == clean.checksum


def test_summary_owns_up_to_repairs(read, save):
    summary = read(save("Study\n\n" + SAVED["spelling"]), ["kind"], ["size"]).summary
    assert summary[-3:] == [
        "Skipped titles or remarks on line 1; the header is line 3.",
        "Left out of the features: 'size'.",
        "Merged spellings: 'Wild Type' = 'wild type' in 'kind', 'BERN' = 'Bern' in 'site'.",
    ]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,234 0,125 3 4", [1.234, 0.125, 3, 4]),
        ("1,234 2.5 3 1,000,000", [1234, 2.5, 3, 1e6]),
        ("1.234 1.000,5 - 1e3", [1234, 1000.5, np.nan, 1000]),
        ("12,5% 7% NA 100%", [0.125, 0.07, np.nan, 1]),
        ("(1.5) 2 (3) 4", [-1.5, 2, -3, 4]),
        ("$1.50 -$2 $-3 $4", [1.5, -2, -3, 4]),
    ],
)
def test_numbers(read, save, cells, values):
    assert_array_equal(read(save(column(cells.split())), ["kind"]).dataset.X[:, 0], values)


def test_a_comma_separator_settles_the_point(read, save):
    assert read(save(column(["1.234"] * 4, ",")), ["kind"]).dataset.X[0, 0] == 1.234


@pytest.mark.parametrize(
    ("content", "code", "expected"),
    [
        (
            column(["1", "1,234", "3", "4"]),
            "ambiguous-decimal-mark",
            "line 3, column 'x': '1,234' may have a decimal mark",
        ),
        (
            column(["1", "2", "1.234", "4"]),
            "ambiguous-decimal-mark",
            "line 4, column 'x': '1.234' may have a decimal mark",
        ),
        (
            column(["1.5", "2", "3,5", "4"]),
            "two-decimal-marks",
            "line 4, column 'x': '3,5' has another decimal mark than '1.5'",
        ),
        (column(["1", "2", "oops", "4"]), "word-among-numbers", "line 4, column 'x': 'oops' is not a number"),
        (column(["1", "2", "1_000", "4"]), "word-among-numbers", "'1_000' is not a number"),
        (column([*range(12), *["low"] * 20]), "word-among-numbers", "line 14, column 'x': 'low' is not a number"),
        (column([f"{n} kg" for n in range(12)]), "word-among-numbers", "'0 kg' is not a number"),
        (column(["1.5", "2.5-", "3.5-", "4.5-"]), "word-among-numbers", "'2.5-' is not a number"),
        (column(["1", "2%", "3", "4"]), "mixed-units", "differ in unit"),
        (column(["1", "-Inf", "3", "4"]), "huge-value", "line 3, column 'x': the value is infinite"),
        (column(["1", "2", "3", "1e999"]), "huge-value", "line 5, column 'x': the value is infinite"),
        (CLEAN.replace("Bern,mutant", "mutant"), "ragged-row", "line 3: it has 2 cells, but the header (line 1) has 3"),
        (CLEAN.replace("-2.25", "-2,25"), "ragged-row", "line 3: it has 4 cells"),
        (CLEAN.replace("Bern,mutant", "Bern,mutant,"), "ragged-row", "line 3: it has 4 cells"),
        (CLEAN.replace("mutant", '"mutant', 1), "unclosed-quote", "line 3: a quoted value does not end"),
        (CLEAN.replace("site", ""), "unnamed-column", "column 2 has values, such as 'Zürich', but no name"),
        ("size,kind\n", "empty-table", "no rows"),
        ("size:kind\n1:a\n", "one-column", "one column only"),
        ("\n \n", "empty-table", "empty"),
        ("", "empty-table", "empty"),
        (b"PK\3\4" + b"\0abcdefg" * 9, "not-text", "binary data"),
        (CLEAN.encode("utf-16-le"), "not-text", "--encoding utf-16-le"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged-file", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals(save, refusal, content, code, expected):
    assert expected in refusal(code, save(content), ["kind"])


def test_what_is_not_a_data_file(save, refusal, tmp_path):
    assert "folder" in refusal("not-a-file", tmp_path)
    assert "no such file" in refusal("no-such-file", tmp_path / "absent.csv")
    assert ".loom files are not supported" in refusal("unsupported-format", save("x", "data.loom"))


@pytest.mark.parametrize("unit", ["rows", "columns", "cells", "bytes"])
def test_limits(save, refusal, monkeypatch, unit):
    monkeypatch.setattr(files, f"MAX_{unit.upper()}", 2000)
    shape = {"rows": (3000, 2), "columns": (2, 3000)}.get(unit, (100, 100))
    path = save(gzip.compress((b"a," * shape[1] + b"kind\n") * shape[0]), "big.csv.gz")
    assert f"over the limit of 2,000 {unit}" in refusal("too-large", path, ["kind"])


def test_rows_stay_in_order_across_batches(read, save, monkeypatch):
    monkeypatch.setattr(cells, "_CELLS_AT_ONCE", 6)
    assert read(save(column(range(120))), ["kind"]).dataset.X[:, 0].tolist() == list(range(120))


@given(
    st.lists(
        st.tuples(st.none() | st.floats(-3e38, 3e38), st.sampled_from(['a "b"', "c,d;\né"])),
        max_size=12,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_round_trip(read, tmp_path_factory, drawn, separator, mark, encoding):
    rows = [(0.5, 'a "b"'), (1.0, "c,d;\né")] * 2 + drawn
    path = tmp_path_factory.mktemp("trip") / "data.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        written = [("" if x is None else repr(x).replace(".", mark), kind) for x, kind in rows]
        csv.writer(file, delimiter=separator).writerows([("x", "kind"), *written])
    dataset = read(path, ["kind"]).dataset
    assert_array_equal(dataset.X[:, 0], [np.nan if x is None else x for x, _ in rows])
    assert [dataset.task.names[code] for code in dataset.y] == [kind.replace("\n", " ") for _, kind in rows]
