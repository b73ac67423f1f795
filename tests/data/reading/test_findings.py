"""Findings say which columns and rows they concern, under a code that the table of codes lists."""

import re

import pandas as pd

from hetbench.core.findings import LEVEL_OF_CODE
from hetbench.data import formats
from hetbench.data.formats.contents import Declared, RawTable
from support import ROOT, new_rows


def concerned(findings, code):
    (finding,) = (finding for finding in findings if finding.code == code)
    return finding.level, finding.columns, finding.rows


def test_the_table_has_exactly_the_codes_in_use():
    files = (ROOT / "benchmark" / "hetbench").rglob("*.py")
    source = "".join(file.read_text("utf-8") for file in files if file.name != "findings.py")
    assert set(re.findall(r'(?:Finding\.of|\.report)\(\s*"([a-z-]+)"', source)) <= LEVEL_OF_CODE.keys()
    assert [code for code in LEVEL_OF_CODE if f'"{code}"' not in source] == []


def test_rows_keep_their_numbers_when_earlier_ones_are_left_out(read, table):
    findings = read(table(x="1 2 3 4 5 6", when=["2020-01-05"] * 6, y="a ? b a odd b"), "y").findings
    assert concerned(findings, "many-rows-without-target") == ("warning", ("y",), (2,))
    assert concerned(findings, "lone-classes") == ("note", ("y",), (5,))
    assert concerned(findings, "date-columns") == ("warning", ("when",), ())


def test_new_rows_with_an_unseen_category_are_named(read, table):
    schema = read(table(site="p q p q", kind="u u v v", x="1 2 3 4", y="a b b a"), "y").schema
    new = new_rows(table(site="p r q q", kind="u u u w", x="1 2 3 4"), schema)
    assert concerned(new.findings, "unseen-categories") == ("warning", ("site", "kind"), (2, 4))


def test_a_format_is_one_function_over_a_library(read, save, monkeypatch):
    def read_records(file):
        return RawTable.from_frame(pd.read_json(file.path), Declared(targets=["y"], nominal={"ward"}))

    monkeypatch.setattr(formats, "FORMATS", [formats.Format(read_records, ".records")])
    frame = pd.DataFrame({"x": [1.5, 2, 3, 4], "ward": [7, 7, 9, 9], "y": list("abab")})
    dataset = read(save(frame.to_json(orient="records"), "data.records")).dataset
    assert dataset.X.tolist() == [[1.5, 0], [2, 0], [3, 1], [4, 1]]
    assert (dataset.categorical, dataset.task.names) == ((1,), ("a", "b"))
