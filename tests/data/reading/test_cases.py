"""The files of tests/cases, through the command line. cases.csv gives each one's command and the right reading."""

import csv
import shlex

import pytest

from support import ROOT, hetbench

FOLDER = ROOT / "tests" / "cases"
CASES = {case["file"]: case for case in csv.DictReader((FOLDER / "cases.csv").read_text("utf-8").splitlines())}
SAID = {
    "case-classes.csv": "AA (15), Aa (15), aa (15)",
    "case-classes.arff": "hId (15), hid (15), hod (15)",
    "class-named-na.csv": "NA (15)",
    "train-test.mat": "20 of them the fixed test set",
    "single-row-class.csv": "Left out 1 row (line 42), as a class with 1 training row",
    "missing-target.csv": "Left out 2 rows of 42 with no target: lines 10, 25.",
    "duplicate-names.csv": "'f1' as 'f1.1'",
    "below-limit.csv": "'f1' (5 rows, such as '<LOD' as 0.25)",
}
WARNED = {
    "few-groups.csv": "--hold-out",
    "comma-in-text.csv": "Read '1,2' in 'site' as 1.2",
    "uncomputed-formulas.xlsx": "Every formula in column D ('ratio') gives 0, so they were probably never computed",
}


@pytest.fixture
def dry_run(monkeypatch):
    monkeypatch.chdir(FOLDER)

    def said(arguments, code=0):
        return hetbench("run --dry-run --no-safeguards --methods dummy", *shlex.split(arguments), code=code).stderr

    return said


@pytest.mark.parametrize("file", sorted(CASES.keys() - {"huge-value.csv"}))
def test_a_case_is_read_rightly(dry_run, file):
    case = CASES[file]
    said = dry_run(case["arguments"])
    size, classes = said.splitlines()[1:3]
    assert size.split()[:2] == [case["rows"], "rows" + "," * ("fixed" not in size)]
    assert f" {case['features']} features" in size
    assert classes.count("(") == int(case["classes"])
    assert SAID.get(file, "") in said
    assert WARNED[file] in said if file in WARNED else "Warning" not in said


@pytest.mark.parametrize(
    ("file", "code", "expected"),
    [
        ("case-classes.csv", 2, ["--spellings keep"]),
        ("headerless-text.data", 2, ["--no-header"]),
        ("genes-in-rows.csv", 2, ["--transpose", "--samples"]),
        ("two-sheets.xlsx", 0, ["sample sheet", "--sheet matrix --transpose --samples two-sheets.xlsx"]),
        ("ticket.csv", 2, ["--categorical ticket"]),
        ("class-named-na.csv", 2, ["--missing ''", "--missing NA"]),
        ("huge-value.csv", 2, ["line 13, column 'f3': 3e+45"]),
    ],
)
def test_without_its_option_a_case_names_it(dry_run, file, code, expected):
    said = dry_run(f"--data {file} --target label", code)
    assert [text for text in expected if text not in said] == []


def test_a_stray_comma_changes_no_other_column(read):
    assert read(FOLDER / "comma-in-text.csv", "label").dataset.X[0].tolist() == [3, 1.027, 50, 4]


def test_samples_are_matched_by_name(read):
    dataset = read(
        FOLDER / "genes-in-rows.csv", "label", transpose=True, samples=FOLDER / "genes-in-rows-samples.csv"
    ).dataset
    sheet = dict(csv.reader((FOLDER / "genes-in-rows-samples.csv").read_text("utf-8").splitlines()))
    assert [dataset.task.names[code] for code in dataset.y] == [sheet[name] for name in dataset.ids]
    assert (dataset.ids[1], dataset.feature_names[0], dataset.X[1, 0]) == ("S02", "gene1", 4.03)
