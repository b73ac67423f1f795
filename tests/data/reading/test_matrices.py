"""Samples in columns, sample sheets, GCT and GEO."""

import gzip

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from support import new_rows

X = [[1.5, 5], [2.25, np.nan], [3, 7], [4, 8]]
MATRIX = "gene\ts-1\ts-2\ts-3\ts-4\nTP53\t1.5\t2.25\t3\t4\nMYC\t5\t\t7\t8\n"
SHEET = "age,name,status\n3,s-4,ill\n4,s-2,ill\n5,s-1,well\n6,s-3,well\n"
GCT_12 = "#1.2\t\t\t\n2\t4\t\t\nName\tDescription\ts-1\ts-2\ts-3\ts-4\nTP53\tna\t1.5\t2.25\t3\t4\nMYC\t\t5\t\t7\t8\n"
GCT_13 = (
    "#1.3\n2\t4\t2\t2\nid\tentrez\tsymbol\ts-1\ts-2\ts-3\ts-4\n"
    "dose\tna\tna\t1\t1\t2\t2\nstatus\tna\tna\twell\till\twell\till\n"
    "TP53\t7157\tp53\t1.5\t2.25\t3\t4\nMYC\t4609\tc-Myc\t5\tNaN\t7\t8\n"
)
GEO = """!Series_title\t"A "made-up" series"
!Series_sample_id\t"s-1 s-2 s-3 s-4 "

!Sample_title\t"one"\t"two"\t"three"\t"four"
!Sample_geo_accession\t"s-1"\t"s-2"\t"s-3"\t"s-4"
!Sample_characteristics_ch1\t"age: 3"\t"status: ill"\t"age: 5"\t"age: 6"
!Sample_characteristics_ch1\t"status: well"\t""\t"status: well"\t"status: ill"
!Sample_description\t"a 3" disc"\t"b"\t"c"\t"d"
!series_matrix_table_begin
"ID_REF"\t"s-1"\t"s-2"\t"s-3"\t"s-4"
"TP53"\t1.5\t2.25\t3\t4
"MYC"\t5\tnull\t7\t8
!series_matrix_table_end
"""
COUNTS = (
    "# Program:featureCounts\nGeneid\tChr\ts-1\ts-2\ts-3\ts-4\nTP53\tchr17\t1.5\t2.25\t3\t4\nMYC\tchr8\t5\t\t7\t8\n"
)


def check(dataset):
    assert_array_equal(dataset.X, X)
    assert (dataset.feature_names, dataset.task.names) == (("TP53", "MYC"), ("ill", "well"))
    assert dataset.y.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    "matrix",
    [MATRIX, MATRIX.removeprefix("gene"), MATRIX.removeprefix("gene\t"), MATRIX.replace("s-", "S."), COUNTS, GCT_12],
    ids=range(6),
)
def test_a_matrix_and_its_sample_sheet(read, save, matrix):
    check(read(save(matrix, "matrix.txt"), "status", transpose=True, samples=save(SHEET, "sheet.csv")).dataset)


@pytest.mark.parametrize(
    ("content", "name", "transpose"),
    [
        (GCT_13, "data.gct", False),
        (GCT_13, "data.gct", True),
        (gzip.compress(GEO.encode()), "GSE1_series_matrix.txt.gz", False),
        (MATRIX + "status\twell\till\twell\till\n", "data.tsv", True),
    ],
    ids=range(4),
)
def test_a_matrix_that_holds_its_classes(read, save, content, name, transpose):
    dataset = read(save(content, name), "status", transpose=transpose).dataset
    check(dataset)
    assert dataset.ids == ("s-1", "s-2", "s-3", "s-4")


@pytest.mark.parametrize("labels", ["# ill well\n1 0 1 0", "#well ill\nwell\till\twell\till", "# well ill\n2 1 2 1"])
def test_cls_files(read, save, labels):
    check(read(save(GCT_12, "data.gct"), samples=save(f"4 2 1\n{labels}\n", "data.cls")).dataset)


def test_a_sheet_with_no_header_and_text_saved_as_xls(read, save):
    sheet = save("s-4 ill\ns-2 ill\ns-1 well\ns-3 well\n", "groups.txt")
    check(read(save(MATRIX, "counts.xls"), transpose=True, samples=sheet).dataset)


def test_dataframes_with_an_index(read, save):
    matrix, sheet = pd.read_csv(save(MATRIX), sep="\t", index_col=0), pd.read_csv(save(SHEET), index_col="name")
    check(read(matrix, "status", transpose=True, samples=sheet).dataset)
    check(read(matrix.T, "status", samples=sheet).dataset)
    check(read(matrix.T.reset_index(), "status", samples=sheet).dataset)


def test_a_series_matrix_without_values_serves_as_a_sample_sheet(read, save, refusal):
    series = save("".join(line for line in GEO.splitlines(True) if not line.startswith(('"TP', '"MY'))), "series.txt")
    assert "this file as --samples" in refusal("no-features", series, "status")
    check(read(save(MATRIX), "status", transpose=True, samples=series).dataset)


def test_unmatched_names_are_reported(read, save):
    matrix = save("gene,s-1,s-2,extra,s-3,s-4\nTP53,1.5,2.25,0,3,4\nMYC,5,,0,7,8\n")
    reading = read(matrix, "status", transpose=True, samples=save(SHEET + "7,s-9,ill\n", "sheet.csv"))
    check(reading.dataset)
    assert reading.warnings == [
        "Left out 1 sample that sheet.csv does not list: 'extra'.",
        "sheet.csv lists 1 sample with no data: 's-9'.",
    ]


def test_new_samples_need_no_sheet(read, save):
    schema = read(save(MATRIX), "status", transpose=True, samples=save(SHEET, "sheet.csv")).schema
    new = new_rows(save("gene,n1\nMYC,9\nEGFR,0\nTP53,2.125\n"), schema)
    assert (new.X.tolist(), new.ids) == ([[2.125, 9]], ("n1",))


@pytest.mark.parametrize(
    ("matrix", "sheet", "name", "code", "expected"),
    [
        (
            MATRIX,
            SHEET + "9,s-1,ill\n",
            "sheet.csv",
            "repeated-sample",
            "line 6, column 'name': the sample 's-1' is listed twice",
        ),
        (MATRIX, SHEET.replace("s-", "t"), "sheet.csv", "unmatched-samples", "no column has the names of the samples"),
        (MATRIX, "3 2 1\n# a b\n0 1 0", "a.cls", "mismatched-rows", "it has 3 labels, but data.csv has 4 samples"),
        (
            MATRIX.replace("2.25", "low"),
            SHEET,
            "sheet.csv",
            "word-among-numbers",
            "sample 's-2', feature 'TP53': 'low' is not a number",
        ),
        (
            GCT_12.replace("\n2\t4", "\n3\t4"),
            SHEET,
            "sheet.csv",
            "damaged-file",
            "line 2 promises 3 features, but there are 2",
        ),
        (GEO.partition('"MYC"')[0], SHEET, "sheet.csv", "damaged-file", "cut short"),
    ],
    ids=range(6),
)
def test_refusals(save, refusal, matrix, sheet, name, code, expected):
    assert expected in refusal(code, save(matrix), "status", transpose=True, samples=save(sheet, name))
