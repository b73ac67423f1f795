"""Workbooks, ARFF, MATLAB and NumPy files."""

import gzip
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

from hetbench.data.formats import files

SAMPLES = Path(__file__).parents[4] / "shared" / "samples"
X = np.array([[1.234, 0], [np.nan, 2], [-0.0, 3], [4, 0]])
Y = ["b", "a", "b", "a"]
ROWS = [["p", "q", "y"], [1.234, 0, "b"], [None, 2, "a"], [0, 3, "b"], [4, 0, "a"]]
HEADER = "% note\n@RELATION r\n@attribute\tp integer\n@attribute 'q\\'s' REAL\n@attribute y {b, 'a'}\n@data\n"
DENSE = HEADER + "1.234,0,b\n?, 2, 'a'\n\n0,3,b\n4,0,a"
SPARSE = HEADER + "{0 1.234}\n{0 ?, 1 2, 2 a}\n{1 3}\n{0 4,2 a}\n"


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return write


@pytest.fixture(params=["mat", "npz"])
def arrays(request, tmp_path):
    def write(**variables):
        path = tmp_path / f"data.{request.param}"
        if request.param == "mat":
            scipy.io.savemat(path, variables, do_compression=True)
        else:
            np.savez_compressed(path, **variables)
        return path

    return write


def test_every_format_gives_one_checksum(read, save, workbook, arrays):
    paths = [
        save("p,q,y\n1.234,0,b\n,2,a\n0,3,b\n4,0,a\n"),
        workbook(data=ROWS),
        save(DENSE, "dense.arff"),
        save(gzip.compress(SPARSE.encode()), "sparse.arff.gz"),
        arrays(X=X, y=Y),
    ]
    datasets = [read(path, ["y"]).dataset for path in paths]
    assert_array_equal(datasets[0].X, X)
    assert len({dataset.checksum for dataset in datasets}) == 1


def test_the_sheet_with_the_target_is_read(read, workbook):
    reading = read(workbook(notes=[["by", "me"]], data=[["Title"], [], *ROWS]), ["y"])
    assert_array_equal(reading.dataset.X, X)
    assert "Read the sheet 'data', and not 'Sheet', 'notes'." in reading.summary


@pytest.mark.parametrize(
    ("cell", "code", "expected"),
    [
        ("=1+1", "formula-without-result", "cell A6: its formula has no saved result"),
        ("#DIV/0!", "word-among-numbers", "row 6, column 'p': '#DIV/0!' is not a number"),
        ("1,234", "ambiguous-decimal-mark", "row 6, column 'p': '1,234' may have a decimal mark"),
    ],
)
def test_faulty_cells(workbook, refusal, cell, code, expected):
    assert expected in refusal(code, workbook(data=[*ROWS, [cell, 1, "a"]]), ["y"])


def test_a_formula_gives_its_saved_result(read, workbook, tmp_path):
    path = tmp_path / "computed.xlsx"
    with zipfile.ZipFile(workbook(data=[*ROWS, ["=1+1", 1, "a"]])) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>"))
    assert read(path, ["y"]).dataset.X[-1].tolist() == [2, 1]


@pytest.mark.parametrize(("second", "is_warned_of"), [(b"0", True), (b"2", False)])
def test_formulas_are_warned_of_only_if_all_give_zero(read, workbook, tmp_path, second, is_warned_of):
    path = tmp_path / "saved.xlsx"
    with zipfile.ZipFile(workbook(data=[*ROWS, ["=1-1", "=1+1", "a"]])) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            xml = old.read(name).replace(b"<v />", b"<v></v>").replace(b"<v></v>", b"<v>0</v>", 1)
            new.writestr(name, xml.replace(b"<v></v>", b"<v>%s</v>" % second))
    assert ("uncomputed-formulas" in [finding.code for finding in read(path, "y").findings]) == is_warned_of


def test_mulan_labels_and_declared_categories(read, save, refusal):
    header = "@relation r\n@attribute zone {7,NA,3}\n@attribute 'it\\'s' {0,1}\n@attribute b {0,1}\n@data\n"
    path = save(header + "7,1,1\nNA,0,1\n3,0,0\n", "birds-train.arff")
    save("""<labels xmlns="urn:x"><label name="b"><label name="it's"/></label></labels>""", "birds.xml")
    dataset = read(path).dataset
    assert (dataset.task.names, dataset.categorical) == (("it's", "b"), (0,))
    assert dataset.X.tolist() == [[1], [2], [0]]
    save('<labels><label name="zones"/></labels>', "birds.xml")
    assert "Did you mean 'zone'?" in refusal("unknown-name", path)
    save("<labels>", "birds.xml")
    assert "birds.xml: cannot read it as XML" in refusal("damaged-file", path)


@pytest.mark.parametrize(
    ("content", "code", "expected"),
    [
        (DENSE + "\n1,2", "ragged-row", "line 12: the row does not fit the 3 attributes"),
        (DENSE + "\n1,2,c", "undeclared-value", "line 12, column 'y': 'c' is not among its declared values"),
        (DENSE + "\n1,x,a", "word-among-numbers", "line 12, column 'q's': 'x' is not a number"),
        (DENSE + "\n1,2,a,{3}", "ragged-row", "remove any row weight"),
        (SPARSE + "{3 1}", "ragged-row", "line 11: the row does not fit"),
        (DENSE.replace("REAL", "relational"), "bad-header", "line 4: cannot read"),
        ("@relation r\n", "bad-header", "no @data line"),
        (HEADER, "empty-table", "no rows"),
    ],
    ids=range(8),
)
def test_faulty_arff(save, refusal, content, code, expected):
    assert expected in refusal(code, save(content, "data.arff"), ["y"])


@pytest.mark.parametrize(
    ("name", "shape", "n_labels", "a_row", "n_categorical"),
    [
        ("emotions", (593, 72), 6, 1.868, 0),
        ("flags", (194, 19), 7, 3.392, 4),
        ("birds-train", (322, 260), 19, 1.059, 1),
        ("medical", (978, 1449), 45, 1.245, 0),
    ],
)
def test_mulan_samples(read, name, shape, n_labels, a_row, n_categorical):
    if not SAMPLES.is_dir():
        pytest.skip("the MULAN samples are not in ../shared/samples")
    dataset = read(SAMPLES / f"{name}.arff").dataset
    assert (dataset.X.shape, len(dataset.task.names), len(dataset.categorical)) == (shape, n_labels, n_categorical)
    assert dataset.y.sum(axis=1).mean() == pytest.approx(a_row, abs=1e-3)


def test_other_variable_names(read, arrays):
    path = arrays(data=X, tags=[[1, 0, 1, 1], [0, 1, 1, 0]], animal=[5, 5, 3, 3])
    dataset = read(path, ["tags"], ["data1"], "animal").dataset
    assert dataset.X.tolist() == [[0], [2], [3], [0]]
    assert dataset.y.tolist() == [[1, 0], [0, 1], [1, 1], [1, 0]]
    assert dataset.groups.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("variables", "code", "expected"),
    [
        ({"X": X, "labels": Y}, "no-target", "one variable named y or Y, and has 'X', 'labels'"),
        ({"A": X, "B": X, "y": Y}, "no-features", "one variable named x or X"),
        ({"X": X.T, "y": Y}, "mismatched-rows", "add --transpose"),
        ({"X": X * 1j, "y": Y}, "unusable-variable", "real numbers"),
        ({"X": np.ones((4, 2, 2)), "y": Y}, "unusable-variable", "shape (4, 2, 2)"),
    ],
)
def test_faulty_arrays(arrays, refusal, variables, code, expected):
    assert expected in refusal(code, arrays(**variables))


def test_matlab_sparse_features_and_cell_classes(read, tmp_path):
    variables = {"x": scipy.sparse.csc_array(X), "Y": np.array(Y, object)}
    scipy.io.savemat(tmp_path / "data.mat", variables)
    dataset = read(tmp_path / "data.mat").dataset
    assert_array_equal(dataset.X, X)
    assert (dataset.task.names, dataset.y.tolist()) == (("a", "b"), [1, 0, 1, 0])


def test_nothing_is_unpickled(tmp_path, refusal):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(tmp_path / "data.npz", X=X, y=np.array([Trap()] * 4))
    assert "'y' holds Python objects" in refusal("unusable-variable", tmp_path / "data.npz")
    assert not (tmp_path / "ran").exists()


def test_matlab_73(save, refusal):
    assert "'-v7'" in refusal("unsupported-format", save(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "data.mat"))


def test_a_matlab_file_that_crashes_scipy(tmp_path, save, refusal):
    scipy.io.savemat(tmp_path / "data.mat", {"X": X, "y": Y})
    doubles = np.array([9, X.nbytes], np.uint32).tobytes()  # the tag before the values: their type and size
    damaged = (tmp_path / "data.mat").read_bytes().replace(doubles, b"\0" + doubles[1:])
    assert "damaged" in refusal("damaged-file", save(damaged, "data.mat"))


def test_cut_files(save, workbook, arrays, refusal):
    for path in workbook(data=ROWS), arrays(X=X, y=Y):
        assert "damaged" in refusal("damaged-file", save(path.read_bytes()[:150], path.name), ["y"])


def test_small_files_that_unpack_large(workbook, arrays, refusal, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 20_000)
    for path in workbook(data=ROWS * 100), arrays(X=np.zeros((4, 1000)), y=Y):
        assert path.stat().st_size < files.MAX_BYTES
        assert "over the limit of 20,000 bytes" in refusal("too-large", path, ["y"])


def test_sparse_files_that_would_be_huge(save, refusal, tmp_path):
    scipy.io.savemat(tmp_path / "data.mat", {"X": scipy.sparse.csc_array((10**6, 10**4)), "y": Y})
    attributes = "".join(f"@attribute a{n} real\n" for n in range(1000))
    for path in tmp_path / "data.mat", save(f"@relation r\n{attributes}@data\n" + "{}\n" * 300_000, "data.arff"):
        assert "over the limit of 200,000,000 cells" in refusal("too-large", path)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "1.234\t0\tb\n?\t2\t'a'\n0\t3\tb\n4\t0\ta",
        HEADER + "1.234,0,b, % it's first\n?,2,a,\n0,3,b%third\n4,0,a,\n",
        HEADER + "{0 1.234,}\n?,2,a\n{1 3} % sparse\n4 0 A\n",
        DENSE.replace("integer", "real [0.0, 4.0]").replace("@data", "@inputs p\n@outputs y\n@data"),
    ],
    ids=["tabs", "commas and comments", "sparse and dense", "keel"],
)
def test_what_weka_allows(read, save, content):
    assert read(save(content, "data.dat")).dataset.checksum == read(save(DENSE, "data.arff"), "y").dataset.checksum


@pytest.mark.parametrize(
    ("relation", "name", "labels"),
    [
        ("'r: -C -2 -split 3'", "a.arff", ("b", "c")),
        ("'r: -C 2'", "a.arff", ("a", "b")),
        ("r", "tags-train-sparse.arff", ("a", "c")),
    ],
)
def test_where_labels_are_named(read, save, refusal, relation, name, labels):
    content = "".join(f"@attribute {name} {{0,1}}\n" for name in "abc") + "@data\n1,1,0\n0,1,1\n0,0,0\n"
    save('<labels><label name="a"/><label name="c"/></labels>', "tags.xml")
    assert read(save(f"@relation {relation}\n{content}", name)).dataset.task.names == labels
    assert "which may all be labels" in refusal("no-target", save(f"@relation r\n{content}", "other.arff"))


def test_libsvm_with_a_narrower_test_file(read, save):
    dataset = read(save("+1 1:0.5 3:2 \n-1 2:1 # note\n" * 2, "a1a"), test=save("-1 1:7\n", "a1a.t")).dataset
    assert dataset.X.tolist() == [[0.5, 0, 2], [0, 1, 0]] * 2 + [[7, 0, 0]]
    assert (dataset.feature_names, dataset.y.tolist()) == (("1", "2", "3"), [1, 0, 1, 0, 0])


def test_libsvm_with_several_labels(read, save):
    dataset = read(save("0,2 0:1\n 1:2\n2 0:3\n", "data.svm")).dataset
    assert (dataset.X.tolist(), dataset.y.tolist()) == ([[1, 0], [0, 2], [3, 0]], [[1, 1], [0, 0], [0, 1]])


def test_orange_roles(read, save):
    rows = "".join(f"m{n}\t{n % 2 + 5}\t{'?' if n == 1 else n}\t9\t{'Aa'[n // 2]}\n" for n in range(4))
    dataset = read(
        save(f"name\tlegs\tx\tskip\ty\nstring\td\tc\tc\tA a\nmeta\t\t\ti\tclass\n{rows}", "zoo.tab"), id="name"
    ).dataset
    assert_array_equal(dataset.X, [[0, 0], [1, np.nan], [0, 2], [1, 3]])
    assert (dataset.task.names, dataset.ids[0]) == (("A", "a"), "m0")


def test_arrays_with_examples_in_columns(read, arrays):
    assert_array_equal(read(arrays(X=X.T, y=Y), transpose=True).dataset.X, X)


def test_octave_text(save, refusal):
    assert "Octave's own format" in refusal(
        "unsupported-format", save("# Created by Octave 8.4.0\n# name: X\n# type: matrix\n", "data.mat")
    )


def test_a_matlab_string_beside_the_data(read, save, refusal, tmp_path):
    def element(kind, content):
        return np.uint32([kind, len(content)]).tobytes() + content + bytes(-len(content) % 8)

    def matrix(kind, *parts):
        return element(14, element(6, np.uint32([kind, 0]).tobytes()) + b"".join(parts))

    reference = matrix(13, element(5, np.int32([1, 1]).tobytes()), element(1, b""), element(6, bytes(4)))
    string = matrix(17, element(1, b"names"), element(1, b"MCOS"), element(1, b"string"), reference)
    scipy.io.savemat(tmp_path / "data.mat", {"X": X, "y": Y}, do_compression=True)
    path = save((tmp_path / "data.mat").read_bytes() + string, "data.mat")
    assert_array_equal(read(path).dataset.X, X)
    assert "'names' is a MATLAB string" in refusal("unusable-variable", path, "names")


def test_strict_ooxml(read, workbook, tmp_path):
    old_site, new_site = b"schemas.openxmlformats.org/", b"purl.oclc.org/ooxml/"
    parts = [b"spreadsheetml/2006/main", b"officeDocument/2006/relationships"]
    strict = {old_site + part: new_site + part.replace(b"2006/", b"") for part in parts}
    with zipfile.ZipFile(workbook(data=ROWS)) as old, zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            for usual, replacement in strict.items():
                content = content.replace(usual, replacement)
            new.writestr(name, content)
    assert_array_equal(read(tmp_path / "strict.xlsx", "y").dataset.X, X)


def test_a_sheet_by_name(read, workbook, refusal):
    path = workbook(first=ROWS, second=[["wave", 400.5, "y"], *ROWS[1:]])
    assert read(path, "y", sheet="Second").dataset.feature_names == ("wave", "400.5")
    assert "Did you mean 'second'?" in refusal("unknown-sheet", path, "y", sheet="secnd")


def test_a_stray_value_in_the_far_corner(tmp_path, refusal):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "y", 1
    book.save(tmp_path / "data.xlsx")
    assert "over the limit" in refusal("too-large", tmp_path / "data.xlsx", "y")
