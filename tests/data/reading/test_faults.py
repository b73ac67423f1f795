"""Files that a release misread or refused, and others of the same kinds."""

import gzip
import json

import numpy as np
import pytest

from support import ROOT, hetbench

FAULTS = ROOT / "tests" / "faults"
SAMPLES = [f"S{number}" for number in range(1, 21)]
CLASSES = ["well", "ill"] * 10


def classes_of(reading):
    return [reading.dataset.task.names[code] for code in reading.dataset.y]


def said(reading, code):
    return " ".join(str(finding) for finding in reading.findings if finding.code == code)


def text_of(name):
    return (FAULTS / name).read_text("utf-8")


@pytest.mark.parametrize(
    "spellings",
    [
        "AA_male|Aa_male|aa_male|AA_female|Aa_female|aa_female",
        "Aa male|aa male|other",
        "wild type (Rr)|wild type (rr)|other",
        "AaBb-treated|Aabb-treated|other",
        "genoAA|genoAa|other",
        "AaMale|aaMale|other",
        "allele A/a|allele A/A|other",
        "vowel hid|vowel hId|other",
        "dose 5 mM|dose 5 MM|other",
    ],
)
def test_a_code_within_a_longer_name_is_not_merged(read, table, refusal, spellings):
    names = spellings.split("|")
    path = table(x=range(2 * len(names)), y=names * 2)
    assert "--spellings keep" in refusal("ambiguous-spellings", path, "y")
    assert classes_of(read(path, "y", spellings="keep")) == names * 2
    as_feature = read(table(c=names * 4, y=["a", "b"] * 2 * len(names)), "y")
    assert len(set(as_feature.dataset.X[:, 0])) == len(names)


@pytest.mark.parametrize(
    "spellings",
    ["Type A|type a", "AA_male|AA_Male", "In remission|in remission", "Lost to care|LOST TO CARE", "Llama|llama"],
)
def test_a_matter_of_style_is_still_merged(read, table, spellings):
    assert len(read(table(x=range(6), y=[*spellings.split("|"), "other"] * 2), "y").dataset.task.names) == 2


@pytest.mark.parametrize("key", ["status", "Status"])
def test_a_characteristic_wins_over_a_field(read, save, key):
    path = save(text_of("geo.txt").replace('"status:', f'"{key}:'), "geo.txt")
    reading = read(path, "status")
    assert classes_of(reading)[:4] == ["DF", "DHF", "DF", "DHF"]
    assert "GEO's field 'status' as 'Sample_status'" in said(reading, "repeated-names")
    assert read(path, "type").dataset.task.names == ("normal", "tumor")
    assert read(path, "Sample_status").dataset.task.names[0].startswith("Public on")


def test_no_channel_or_line_hides_another(read, save):
    def line(channel, *values):
        return f"!Sample_characteristics_{channel}\t" + "\t".join(value and f"dose: {value}" for value in values)

    about = [line("ch1", "a", "a", "b", "b", ""), line("ch1", "c", "d", "c", "d", ""), line("ch2", *"efffe")]
    path = save("\n".join([*about, "ID_REF\tA\tB\tC\tD\tE", "p\t1\t2\t3\t4\t5", "!series_matrix_table_end"]))
    found = {target: "".join(classes_of(read(path, target))) for target in ("dose", "dose.1", "dose_ch2")}
    assert found == {"dose": "aabb", "dose.1": "cdcd", "dose_ch2": "efffe"}


@pytest.mark.parametrize(
    ("name", "content", "as_misread", "target"),
    [
        ("cmap.gct", text_of("cmap.gct"), ("-666", "-665"), "dx"),
        ("data.csv", "x,y\n" + "1,Aa_male\n2,aa_male\n3,Aa_female\n4,aa_female\n" * 5, ("aa_", "Aa_"), "y"),
    ],
    ids=["read otherwise", "refused"],
)
def test_an_older_run_of_a_misread_file(save, in_tmp, tmp_path, name, content, as_misread, target):
    path = save(content.replace(*as_misread), name)
    hetbench(f"run --target {target} --no-safeguards --methods dummy --reps 1 --out run --data", str(path))
    described = tmp_path / "run" / "run.json"
    described.write_text(json.dumps(json.loads(described.read_bytes()) | {"format_version": 2}), "utf-8")
    save(content, name)
    hetbench("show run")
    assert "The data of " in hetbench("predict run --method dummy", str(path), code=2).stderr


def test_a_weka_filter_is_not_meka(read):
    assert read(FAULTS / "svmrfe.arff").schema.roles.targets == ["class"]


@pytest.mark.parametrize(
    ("relation", "targets"),
    [
        ("d-weka.filters.unsupervised.instance.RemoveWithValues -S 0.0 -C 1 -L 2", ["class"]),
        ("run: weka.classifiers.functions.SMO -C 2", ["class"]),
        ("tuned: -C 1.5", ["class"]),
        ("svm -C 3", ["class"]),
        ("tags: -C 2", ["a", "b"]),
        ("tags -C 2", ["a", "b"]),
        ("tags: -split-number 2 -C 2", ["a", "b"]),
        ("tags: -C 2-weka.filters.unsupervised.attribute.MathExpression -C 1", ["a", "b"]),
        ("tags-weka.filters.unsupervised.attribute.Copy -C 1: -C 2", ["a", "b"]),
    ],
)
def test_whose_option_it_is(read, save, relation, targets):
    header = "@attribute a {0,1}\n@attribute b {0,1}\n@attribute x real\n@attribute class {u,v}"
    path = save(f"@relation '{relation}'\n{header}\n@data\n0,0,1,u\n1,1,2,u\n0,1,3,v\n1,0,4,v\n", "data.arff")
    assert read(path).schema.roles.targets == targets


def test_the_missing_value_of_gct_is_no_class(read):
    reading = read(FAULTS / "cmap.gct", "dx")
    assert reading.dataset.task.names == ("ill", "well")
    assert len(reading.dataset.y) == 40 - text_of("cmap.gct").count("-666") + 1  # one is above the symbols
    assert said(reading, "declared-missing")


@pytest.mark.parametrize(("other", "expected"), [("-2", np.nan), ("-512", -666)])
def test_the_missing_value_of_gct_among_values(read, save, other, expected):
    path = save(f"#1.3\n1\t4\t0\t1\nid\tA\tB\tC\tD\ndx\tu\tu\tv\tv\ng\t-666.0\t{other}\t3\t4\n", "data.gct")
    np.testing.assert_equal(read(path, "dx").dataset.X[0, 0], expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\t", ","),
        ("\t", ";"),
        ("class", '"class"'),
        ("class\t\t\t", "class"),
        ("class\t\t\t", "\t\t\t"),
        ("\n", "\r\n"),
    ],
)
def test_orange_with_nothing_but_categories(read, save, old, new):
    path = save(text_of("allcat.tab").replace(old, new), "allcat.tab")
    reading = read(path, "survived" if new == "\t\t\t" else ())
    assert (reading.schema.roles.targets, reading.dataset.task.names) == (["survived"], ("no", "yes"))
    assert len(reading.dataset.y) == len(text_of("allcat.tab").splitlines()) - 3
    assert not said(reading, "lone-classes")


def test_what_orange_declares_does_not_hold_once_it_is_transposed(refusal):
    assert "no target was given" in refusal("no-target", FAULTS / "allcat.tab", transpose=True)


def test_phrases_above_a_blank_row_are_not_orange(read, save):
    path = save("who\ty\nAnn Lee\tvery ill\n\t\nBo Wu\tvery ill\nCy Ode\twell\nDi Fry\twell\n")
    assert len(read(path, "y").dataset.y) == 4


@pytest.mark.parametrize(
    "header", ["town,y", "@relation r\n@attribute town string\n@attribute y {a,b}\n@data"], ids=["csv", "arff"]
)
def test_an_assumed_encoding_is_noted(read, save, header):
    text = f"{header}\n" + "Łódź,a\nOpole,b\n" * 2
    path = save(text.encode("cp1250"))
    assert "Windows-1252 was assumed, which gives '£ódŸ'" in said(read(path, "y"), "assumed-encoding")
    assert not said(read(path, "y", encoding="cp1250"), "assumed-encoding")
    assert not said(read(save(text), "y"), "assumed-encoding")


@pytest.mark.parametrize("separator", "\t,")
def test_rows_that_lack_their_empty_cells(read, save, separator):
    path = save(text_of("short-rows.tsv").replace("\t", separator))
    reading = read(path, transpose=True, samples=FAULTS / "samples.csv")
    assert reading.dataset.X.shape == (20, 6)
    assert reading.dataset.X[-1].tolist() == [18, 22, 28, 22, 21, 24]
    assert "4 rows that end early: lines 2, 3, 5, 6" in said(reading, "short-rows")


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (["1,2,a", "3,b", "5,6,a", "7,b"], 3),  # the classes have moved up
        (["a,p,1", "b,2", "a,q,3", "b,4"], 3),  # so have the numbers
        (["1,2,3"] * 30 + ["1,2"] * 2, 32),  # too few for a habit, and nothing would show a shift
        (["1,2,", "1,2,", "1,2,", "1,2", "1,2"], 5),  # the other rows do have their empty cells
        (["1,2", "3,4", "5,6"], 2),  # the header may have a comma too many
    ],
)
def test_rows_that_may_have_lost_a_cell_are_refused(save, refusal, rows, line):
    assert f"line {line}: it has 2 cells" in refusal("ragged-row", save("\n".join(["y,u,v", *rows])), "y")


def test_a_prefix_on_every_sample(read):
    reading = read(FAULTS / "lfq.tsv", transpose=True, samples=FAULTS / "samples.csv")
    assert (classes_of(reading), reading.dataset.X[:3, 0].tolist()) == (CLASSES, [9, 13, 22])
    assert "'LFQ intensity …'" in said(reading, "affixed-samples")


@pytest.mark.parametrize(
    ("in_data", "in_sheet", "header"),
    [("{}.bam", "{}", True), ("out/{}_R1.bam", "{}", True), ("{}", "{}.CEL", True), ("run_{}", "{}", False)],
)
def test_other_affixes(read, table, save, in_data, in_sheet, header):
    data = table(sample=map(in_data.format, SAMPLES), x=range(20))
    rows = [f"{in_sheet.format(name)},{kind}" for name, kind in zip(SAMPLES, CLASSES, strict=True)]
    sheet = save("\n".join(["sample,class"] * header + rows[::-1]), "sheet.csv")
    assert classes_of(read(data, samples=sheet)) == CLASSES


def test_two_prefixes_that_fit_are_named(table, refusal):
    data = table(sample=[f"{kind} {name}" for kind in ("iBAQ", "LFQ") for name in SAMPLES], x=range(40))
    assert "2 ways: 'iBAQ …', 'LFQ …'" in refusal(
        "ambiguous-sample-names", data, samples=table("sheet.csv", sample=SAMPLES, y=CLASSES)
    )


def test_a_count_of_the_rows_does_not_name_the_samples(table, refusal):
    sheet = table(
        "sheet.csv", n=range(1, 21), sample=[f"mouse {letter}" for letter in "abcdefghijklmnopqrst"], y=CLASSES
    )
    assert "no column has the names" in refusal(
        "unmatched-samples", table(sample=SAMPLES, x=range(20)), "y", samples=sheet
    )


@pytest.mark.parametrize(("corner", "heading"), [("", ""), ("sample\t", "dx\t"), ("\t", "dx\t"), ("", "dx\t")])
def test_a_sample_sheet_with_its_samples_in_a_row(read, save, corner, heading):
    names, labels = text_of("labels-in-a-row.tsv").splitlines()
    sheet = save(f"{corner}{names}\n{heading}{labels}\n", "labels.tsv")
    reading = read(FAULTS / "otus.tsv", transpose=True, samples=sheet)
    assert (classes_of(reading), list(reading.dataset.ids)) == (CLASSES, SAMPLES)


@pytest.mark.parametrize("is_full", [False, True])
def test_a_geo_data_set(read, save, is_full):
    text = text_of("gds.soft")
    if is_full:
        text = "^DATABASE = Geo\n" + text.replace("\tS6\n", "\tS6\tGene title\n").replace("4.8\n", "4.8\ta kinase\n")
    reading = read(save(gzip.compress(text.encode()), "gds.soft.gz"))
    assert classes_of(reading) == CLASSES[:6]
    assert (reading.dataset.feature_names, reading.dataset.X[-1].tolist()) == (("p1", "p2"), [4.8, 1.8])


def test_other_soft_files_are_named(save, refusal):
    assert "Download the series matrix" in refusal(
        "unsupported-format", save("^DATABASE = GeoMiame\n^SERIES = GSE1\n", "family.soft")
    )
    assert "cut short" in refusal("damaged-file", save(text_of("gds.soft")[:-30], "gds.soft"))
