"""The files of Parquet, Feather, Stata, SAS, SPSS, R and AnnData. Their libraries are imported late, being slow."""

import gzip
import lzma
import struct
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from hetbench.data.formats import files
from hetbench.data.layout import read_table
from hetbench.data.options import DataOptions
from support import ROOT, hetbench, refused

SHARED = ROOT.parent / "shared"
FAULTS = ROOT / "tests" / "faults"
WARDS = {1: "east", 2: "north", 3: "west"}
KINDS = {0: "ill", 1: "well"}


def patients(first=0):
    """Return a table whose categories are coded as numbers, as the statistical packages store them."""
    rows = np.arange(first, first + 12)
    dose = np.where(rows % 12 == 3, np.nan, rows / 4)
    return pd.DataFrame({"id": [f"p{row}" for row in rows], "dose": dose, "ward": rows % 3 + 1, "y": rows % 2})


def labelled(frame):
    frame = frame.copy()
    for name, labels in labels_of(frame).items():
        frame[name] = frame[name].map(labels).astype("category")
    return frame


def labels_of(frame):
    return {name: labels for name, labels in {"ward": WARDS, "y": KINDS}.items() if name in frame}


def write_spss(frame, path, **options):
    import pyreadstat

    pyreadstat.write_sav(frame, str(path), **{"variable_value_labels": labels_of(frame), **options})


def write_transport(frame, path):
    import pyreadstat

    pyreadstat.write_xport(labelled(frame).astype(dict.fromkeys(labels_of(frame), object)), str(path))


def write_anndata(frame, path):
    anndata = pytest.importorskip("anndata")

    features = frame.select_dtypes("number").drop(columns="y", errors="ignore")
    obs = labelled(frame).drop(columns=[*features, "id"]).set_axis(pd.Index(frame["id"].tolist(), dtype=object))
    for name, column in obs.items():  # anndata writes no text of pandas 3 unless it is told to
        obs[name] = column.cat.rename_categories(column.cat.categories.astype(object))
    data = anndata.AnnData(scipy.sparse.csr_matrix(features.to_numpy()), obs)
    data.var_names = pd.Index(features.columns, dtype=object)
    data.write_h5ad(path)


def r(values, **attributes):
    """Return the bytes that R writes for a vector of text, whole numbers, numbers or other objects."""

    def text(value):
        return struct.pack(">ii", 9 | 8 << 12, len(value.encode())) + value.encode()

    kind, pack = {str: (16, text), int: (13, struct.Struct(">i").pack), bytes: (19, bytes)}.get(
        type(values[0]), (14, struct.Struct(">d").pack)
    )
    flags = kind | ("class_" in attributes) << 8 | bool(attributes) << 9
    body = struct.pack(">ii", flags, len(values)) + b"".join(map(pack, values))
    return body + (r_pairs(**attributes) if attributes else b"")


def r_pairs(**objects):
    tags = {name: {"class_": "class", "row_names": "row.names"}.get(name, name).encode() for name in objects}
    pairs = [struct.pack(">iiii", 2 | 1 << 10, 1, 9, len(tag)) + tag + objects[name] for name, tag in tags.items()]
    return b"".join(pairs) + struct.pack(">i", 254)


def r_frame(n_rows, names=None, row_names=None, **columns):
    rows = r(row_names or [-(2**31), -n_rows])
    return r(list(columns.values()), names=r(names or list(columns)), class_=r(["data.frame"]), row_names=rows)


def r_factor(values):
    levels = sorted(set(values))
    return r([levels.index(value) + 1 for value in values], levels=r(levels), class_=r(["factor"]))


def r_file(unnamed=None, **objects):
    header = b"X\n" + struct.pack(">iii", 2, 0x40000, 0x20300)
    return gzip.compress(header + unnamed if unnamed else b"RDX2\n" + header + r_pairs(**objects))


def r_table(frame):
    columns = labelled(frame).items()
    return r_frame(len(frame), **{name: (r_factor if c.dtype == "category" else r)(c.tolist()) for name, c in columns})


WRITERS = {
    "parquet": lambda frame, path: labelled(frame).to_parquet(path),
    "feather": lambda frame, path: labelled(frame).to_feather(path),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False, value_labels=labels_of(frame)),
    "xpt": write_transport,
    "sav": write_spss,
    "rds": lambda frame, path: path.write_bytes(r_file(r_table(frame))),
    "RData": lambda frame, path: path.write_bytes(r_file(patients=r_table(frame))),
    "h5ad": write_anndata,
}


@pytest.fixture
def write(tmp_path):
    def written(suffix, frame, name="data"):
        WRITERS[suffix](frame, tmp_path / f"{name}.{suffix}")
        return tmp_path / f"{name}.{suffix}"

    return written


def real(name):
    if not (SHARED / name).is_file():
        pytest.skip(f"../shared/{name} is absent")
    return SHARED / name


def cells(path, **options):
    return {name: column.texts() for name, column in read_table(path, DataOptions(**options)).columns.items()}


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_reads_like_its_csv_in_every_place(read, write, table, in_tmp, suffix):
    is_matrix = suffix == "h5ad"  # AnnData has only numeric features, and names its rows itself.
    options = {} if is_matrix else {"id": "id"}
    train, test = write(suffix, patients()), write(suffix, patients(12), "test")
    for name, frame in ("train.csv", patients()), ("test.csv", patients(12)):
        labelled(frame).assign(**{"ward": frame["ward"]} if is_matrix else {}).to_csv(name, index=False)
    expected = read(pd.read_csv("train.csv"), "y", test=pd.read_csv("test.csv"), id="id").dataset
    found = read(train, "y", test=test, **options).dataset
    assert (found.checksum, found.ids, found.task.names) == (expected.checksum, expected.ids, ("ill", "well"))

    measured = table(sample=patients()["id"][::-1], x=range(12))
    assert read(measured, "y", samples=train).dataset.y.tolist() == [1, 0] * 6

    new = write(suffix, patients(24).drop(columns="y"), "new")
    hetbench("run --target y --methods dummy --reps 1 --out run --data", str(train), *["--id=id"] * (not is_matrix))
    hetbench("predict run --method dummy --out predicted.csv", str(new))
    predicted = pd.read_csv("predicted.csv")
    assert predicted.iloc[:, 0].tolist() == patients(24)["id"].tolist()
    assert set(predicted["predicted"]) <= {"ill", "well"}


@pytest.mark.parametrize("suffix", [*WRITERS, "sas7bdat"])
def test_a_damaged_file_gets_one_message(write, save, refusal, suffix):
    content = write(suffix, patients()).read_bytes() if suffix in WRITERS else bytes(range(256)) * 8
    for damaged in content[: len(content) // 2], b"id,y\n1,a\n":
        assert "it is damaged" in refusal("damaged-file", save(damaged, f"damaged.{suffix}"), "y")


def test_a_file_that_only_lacks_its_end(write, save, refusal, tmp_path):
    patients().to_stata(tmp_path / "data.dta", version=118, value_labels={"y": KINDS})
    for path in tmp_path / "data.dta", write("xpt", patients()):
        assert "it is damaged" in refusal("damaged-file", save(path.read_bytes()[:-30], f"cut{path.suffix}"), "y")


def test_a_crash_of_the_library_is_a_refusal(write, refusal, monkeypatch):
    monkeypatch.setattr("hetbench.data.formats.binary.packages._TRIAL", "import os; os._exit(139)")
    assert "pyreadstat cannot load it" in refusal("damaged-file", write("sav", patients()), "y")


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_size_is_checked_before_a_table_is_built(write, refusal, monkeypatch, suffix):
    path = write(suffix, patients())
    monkeypatch.setattr(files, "MAX_CELLS", 20)
    monkeypatch.setattr("hetbench.data.formats.contents.Frame.of", None)
    assert "over the limit of 20 cells" in refusal("too-large", path, "y")


@pytest.mark.parametrize(("suffix", "pack"), [("dta", gzip.compress), ("sav", lzma.compress)])
def test_a_compressed_file(write, save, refusal, monkeypatch, suffix, pack):
    plain = write(suffix, patients())
    packed = save(pack(plain.read_bytes()), f"data.{suffix}.{'gz' if pack is gzip.compress else 'xz'}")
    assert cells(packed) == cells(plain)
    monkeypatch.setattr(files, "MAX_BYTES", packed.stat().st_size)
    assert "bytes, uncompressed" in refusal("too-large", packed, "y")


def test_text_that_unpacks_to_too_much(write, refusal, monkeypatch):
    path = write("parquet", pd.DataFrame({"text": ["long " * 200] * 1000, "x": 1}))
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    assert path.stat().st_size < 100_000 and "bytes, uncompressed" in refusal("too-large", path, "x")


def test_a_sparse_matrix_of_anndata_counts_with_its_zeros(write, refusal):
    h5py = pytest.importorskip("h5py")
    path = write("h5ad", patients())
    with h5py.File(path, "a") as stored:
        stored["X"].attrs["shape"] = (100_000, 30_000)
    assert "over the limit of 200,000,000 cells" in refusal("too-large", path, "y")


def test_a_sparse_matrix_of_r_counts_with_its_zeros(save, refusal):
    def sparse(n_rows, n_columns):
        slots = {"i": r([0]), "p": r([0] + [1] * n_columns), "x": r([7.0]), "Dim": r([n_rows, n_columns])}
        return save(r_file(struct.pack(">i", 25 | 3 << 8) + r_pairs(**slots, class_=r(["dgCMatrix"]))), "m.rds")

    assert cells(sparse(2, 2)) == {"X1": ["7", "0"], "X2": ["0", "0"]}
    assert "over the limit of 200,000,000 cells" in refusal("too-large", sparse(4_000_000, 100), "y")


@pytest.mark.parametrize(
    ("suffix", "library"),
    [("parquet", "pyarrow"), ("rds", "rdata"), ("h5ad", "anndata")]
    + [(suffix, "pyreadstat") for suffix in ("sav", "dta", "sas7bdat")],
)
def test_a_missing_extra_is_named(save, refusal, monkeypatch, suffix, library):
    for module in {library, *(name for name in sys.modules if name.startswith(f"{library}."))}:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.setattr("hetbench.data.formats.sys", SimpleNamespace(version_info=(3, 14, 0)))
    message = refusal("missing-library", save("x", f"data.{suffix}"))
    assert f"needs {library}" in message and "pip install '.[formats]'" in message

    # The extra has no anndata on Python 3.15, so installing it would not help.
    monkeypatch.setattr("hetbench.data.formats.sys", SimpleNamespace(version_info=(3, 15, 0)))
    message = refusal("missing-library", save("x", f"data.{suffix}"))
    assert ("Use Python 3.14 or older" in message, "pip install" in message) == (suffix == "h5ad", suffix != "h5ad")


def test_what_parquet_declares(read, tmp_path):
    frame = patients().astype({"ward": "category"}).assign(tags=[["a"]] * 12, day=pd.Timestamp("2020-01-05"))
    frame.set_index("id").to_parquet(tmp_path / "data.parquet")
    reading = read(tmp_path / "data.parquet", "y")
    dataset = reading.dataset
    assert (dataset.feature_names, dataset.categorical, dataset.ids[1]) == (("dose", "ward"), (1,), "p1")
    assert [(f.code, f.columns) for f in reading.findings if f.level == "warning"] == [
        ("nested-columns", ("tags",)),
        ("date-columns", ("day",)),
    ]


def test_labels_on_only_some_values(read, tmp_path):
    path = tmp_path / "data.sav"
    frame = pd.DataFrame({"age": [*range(20, 31), 999], "pain": [1, 2, 3, 9] * 3, "job": [1, 2] * 6, "y": [0, 1] * 6})
    labels = {"age": {999: "refused"}, "pain": {1: "none", 3: "worst", 9: "unknown"}, "job": {1: "other", 2: "other"}}
    write_spss(frame, path, variable_value_labels=labels, missing_ranges={"pain": [9]})
    found = cells(path)
    assert (found["pain"][:4], found["job"][:2]) == (["none", "2", "worst", ""], ["other (1)", "other (2)"])
    reading = read(path, "y")
    assert reading.dataset.categorical == (1, 2)
    assert "999 is 'refused'. If such codes mark missing values, give --missing 999" in reading.warnings[0]
    assert np.isnan(read(path, "y", missing="999").dataset.X[-1, 0])


def test_obs_has_roles_but_no_features(read, write):
    path = write("h5ad", patients().assign(site=pd.Categorical(list("aabbccddeeff"))))
    assert read(path, "y").dataset.feature_names == ("dose", "ward")
    assert read(path, "y", group="site").dataset.groups.max() == 5


def test_the_columns_of_r(save):
    matrix = r([1.0, 2.0, 3.0, 4.0], dim=r([2, 2]), class_=r(["AsIs"]))
    long = struct.unpack(">2d", struct.pack(">2q", 2**53 + 1, 5))
    columns = {
        "first": r([1, -(2**31)]),
        "second": r([3.5, 4.5]),
        "m": matrix,
        "day": r([18266.0, np.nan], class_=r(["Date"])),
        "key": r(long, class_=r(["integer64"])),
        "sex": r([2.0, 1.0], labels=r([1.0, 2.0], names=r(["male", "female"])), class_=r(["haven_labelled"])),
        "nested": r([r([1]), r([2])]),
    }
    path = save(r_file(r_frame(2, ["x", "x", *list(columns)[2:]], **columns)), "data.rds")
    assert cells(path) == {
        "x": ["1", ""],
        "x.1": ["3.5", "4.5"],
        "m.1": ["1", "2"],
        "m.2": ["3", "4"],
        "day": ["2020-01-05 00:00:00", ""],
        "key": ["9007199254740993", "5"],
        "sex": ["female", "male"],
    }


def test_several_tables_in_r(read, save, refusal):
    path = save(r_file(early=r_table(patients()), late=r_table(patients(12))), "data.RData")
    assert "2 tables: 'early', 'late'. Choose one with --sheet" in refusal("ambiguous-table", path, "y")
    assert read(path, "y", id="id", sheet="late").dataset.ids[0] == "p12"
    assert "Did you mean 'late'" in refusal("unknown-sheet", path, "y", sheet="lates")
    assert "no data frame or matrix, but 'n' (vector)" in refusal("no-table", save(r_file(n=r([1, 2])), "data.RData"))


def test_new_rows_among_several_tables_in_r(save, in_tmp):
    tables = {"train": r_table(patients()), "new": r_table(patients(12).drop(columns="y"))}
    path = str(save(r_file(**tables), "data.RData"))
    hetbench("run --target y --id id --sheet train --methods dummy --reps 1 --out run --data", path)
    assert "'train', 'new' could each be" in hetbench("predict run --method dummy", path, code=2).stderr
    assert "p23" in hetbench("predict run --method dummy --sheet new", path).stdout


def test_matrices_with_no_names_match_by_position(read, save, refusal):
    def study(name, n_columns):
        objects = {name: r(np.arange(4.0 * n_columns).tolist(), dim=r([4, n_columns])), "y": r_factor(list("uvuv"))}
        return save(r_file(**objects), f"{name}.RData")

    assert read(study("train", 2), test=study("later", 2)).dataset.X[5].tolist() == [1, 5]
    assert "more columns" in refusal("wrong-columns", study("train", 2), test=study("wider", 3))


def test_a_matrix_and_its_classes_in_r(read, save):
    names = r([r(["g1", "g2"]), r(list("ABCD"))])
    genes = r([1.0, 2, 3, 4, 5, 6, 7, 8], dim=r([2, 4]), dimnames=names)
    sheet = r_frame(4, row_names=list("DCBA"), dx=r_factor(list("vvuu")), age=r([1, 2, 3, 4]))
    as_list = save(r_file(r([genes, r(list("vvuu"), names=r(list("DCBA")))], names=r(["x", "y"]))), "list.rds")
    both = save(r_file(genes=genes, sheet=sheet), "both.RData")
    for reading in read(as_list, transpose=True), read(both, "dx", sheet="genes", transpose=True, samples=both):
        dataset = reading.dataset
        assert (dataset.feature_names, dataset.X[1].tolist()) == (("g1", "g2"), [3, 4])
        assert (dataset.y.tolist(), reading.warnings) == ([0, 0, 1, 1], [])
    assert "Read 'sheet', the only one with the target" in read(both, "dx").warnings[0]


@pytest.mark.parametrize("suffix", ["dta", "sas7bdat", "sav"])
def test_iris_as_each_package_writes_it(read, suffix):
    dataset = read(real(f"samples/formats/iris.{suffix}"), "species").dataset
    assert np.bincount(dataset.y).tolist() == [50, 50, 50]
    assert dataset.X.sum(axis=0) == pytest.approx([876.5, 458.6, 563.7, 179.9], abs=1e-9)


def test_a_real_file_of_scanpy(read):
    pytest.importorskip("anndata")
    dataset = read(real("samples/formats/pbmc68k-reduced.h5ad"), "bulk_labels").dataset
    assert (dataset.X.shape, len(dataset.task.names), dataset.categorical) == ((700, 765), 10, ())


def test_a_real_file_of_pandas(read):
    assert read(real("samples/formats/titanic.parquet"), "Survived", drop="Ticket").dataset.y.sum() == 342


@pytest.mark.parametrize(
    ("file", "options", "shape", "column", "mean"),
    [
        ("gasoline.RData", {}, (60, 402), "octane", 87.1775),
        ("riboflavin.RData", {}, (71, 4089), "y", -7.15943),
        ("eyedata.rda", {}, (120, 201), "y", 8.39084),
        ("Sacramento.RData", {}, (932, 9), "price", 246662),
        ("wheat.RData", {"sheet": "wheat.X", "target": "wheat.Y.1"}, (599, 1284), "wheat.Y.1", 0),
    ],
)
def test_real_files_of_r(file, options, shape, column, mean):
    table = read_table(real(f"datasets/{file}"), DataOptions(**options))
    assert (len(table), len(table.columns)) == shape
    assert table.columns[column].values.mean() == pytest.approx(mean, rel=1e-5, abs=1e-9)


@pytest.fixture
def no_trial(monkeypatch):
    """Saves the time that pyreadstat takes to start in another process."""
    monkeypatch.setattr("hetbench.data.formats.binary.packages._TRIAL", "")


def test_rows_that_were_deleted_in_sas_stay_deleted(no_trial):
    assert len(read_table(real("samples/formats/deleted-rows.sas7bdat"), DataOptions())) == 36


@pytest.mark.parametrize("suffix", ["dta", "sav", "rds"])
def test_the_codes_of_value_labels_are_the_numbers_and_the_times(read, table, tmp_path, no_trial, suffix):
    frame = pd.DataFrame({"id": list("pqrs"), "x": [1, 2, 4, 3], "score": [3, 1, 2, 9], "wave": [2, 10, 1, 2]})
    labels = {"score": {1: "poor", 3: "good", 9: "unsure"}, "wave": {1: "start", 2: "middle", 10: "end"}}
    path = tmp_path / f"data.{suffix}"
    if suffix == "dta":
        frame.to_stata(path, write_index=False, value_labels=labels)
    elif suffix == "sav":
        write_spss(frame, path, variable_value_labels=labels)
    else:
        haven = {name: {"labels": r(list(of), names=r(list(of.values())))} for name, of in labels.items()}
        path.write_bytes(r_file(r_frame(4, **{name: r(frame[name].tolist(), **haven.get(name, {})) for name in frame})))
    options = {"task": "regression", "time": "wave", "id": "id", "missing": "9"}
    for source in {"data": path}, {"data": table(id="p q r s", z="1 2 3 4"), "samples": path}:
        dataset = read(target="score", **source, **options).dataset
        assert (dataset.y.tolist(), dataset.times.tolist()) == ([3, 1, 2], [2, 10, 1])


def test_an_ordered_factor_gives_the_order_of_time(read, save):
    visit = r([3, 1, 2, 1], levels=r(["start", "middle", "end"]), class_=r(["ordered", "factor"]))
    path = save(r_file(r_frame(4, visit=visit, x=r([1, 2, 3, 4]), y=r_factor(list("uvuv")))), "data.rds")
    assert read(path, "y", time="visit").dataset.times.tolist() == [2, 0, 1, 0]


@pytest.mark.parametrize("suffix", ["dta", "sav", "xpt", "npz", "rds"])
def test_the_encoding_is_heeded_in_binary_files(write, save, tmp_path, no_trial, suffix):
    frame = pd.DataFrame({"x": [1.0, 2.0], "word": ["QQQQQ", "other"]})
    if suffix == "npz":
        np.savez(tmp_path / "data.npz", X=np.eye(2), word=np.array(["норма".encode("cp1251"), b"other"]))
        path = tmp_path / "data.npz"
    else:
        content = write(suffix, frame).read_bytes()
        if suffix == "rds":  # without the mark of UTF-8
            content = gzip.decompress(content).replace(struct.pack(">ii", 9 | 8 << 12, 5), struct.pack(">ii", 9, 5))
        path = save(content.replace(b"QQQQQ", "норма".encode("cp1251")), f"data.{suffix}")
    assert cells(path, target="word", encoding="windows_1251")["word"] == ["норма", "other"]
    if suffix == "sav":
        with refused("wrong-encoding", "`encoding`"):
            cells(path)
    else:
        assert "assumed-encoding" in [found.code for found in read_table(path, DataOptions(target="word")).findings]


def test_the_encoding_of_value_labels(read, no_trial):
    assert read(FAULTS / "cp1251.dta", "y", encoding="cp1251").dataset.task.names == ("больно", "норма")
    assert "which gives 'íîðìà'" in " ".join(read(FAULTS / "cp1251.dta", "y").summary)


@pytest.mark.parametrize("version", [117, 118])
def test_the_types_of_stata(tmp_path, no_trial, version):
    units = ["td", "tw", "tm", "tq", "th", "ty"]
    frame = pd.DataFrame(dict.fromkeys(units, pd.to_datetime(["1955-01-01", "2021-07-02", None])))
    frame = frame.assign(single=np.float32([0.1, 2, np.nan]), brief=["é", "", "b"], text=["ü", "", "b"])
    dates = {unit: unit for unit in units}
    frame.to_stata(tmp_path / "t.dta", version=version, write_index=False, convert_dates=dates, convert_strl=["text"])
    found = cells(tmp_path / "t.dta")
    assert [found[unit][1][:10] for unit in units] == ["2021-07-02"] * 2 + ["2021-07-01"] * 3 + ["2021-01-01"]
    assert {(found[unit][0][:10], found[unit][2]) for unit in units} == {("1955-01-01", "")}
    assert (found["single"], found["brief"][0], found["text"][0]) == (["0.1", "2", ""], "é", "ü")


def test_the_rarer_date_formats_of_sas(tmp_path, no_trial):
    import pyreadstat

    frame = pd.DataFrame({"month": [21915, np.nan], "moment": [21915 * 86_400.0, 0], "weight": [21915.0, 1]})
    formats = {"month": "MONYY7.", "moment": "E8601DZ20.", "weight": "BEST12."}
    pyreadstat.write_xport(frame, str(tmp_path / "data.xpt"), variable_format=formats)
    found = cells(tmp_path / "data.xpt")
    assert [column[0][:10] for column in found.values()] == ["2020-01-01", "2020-01-01", "21915"]
    assert found["month"][1] == ""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
@pytest.mark.parametrize("suffix", ["parquet", "feather", "dta", "h5ad"])
def test_a_name_with_odd_characters(write, in_tmp, no_trial, suffix):
    path = write(suffix, patients())
    expected = cells(path)
    for name in "export-10:00", "~50%20 #1?[é]":
        path = path.rename(f"{name}.{suffix}")
        assert cells(path) == expected


def test_a_table_in_several_parts(read, refusal, tmp_path):
    import polars

    patients().to_parquet(tmp_path / "parts.parquet", partition_cols=["ward"])
    polars.from_pandas(patients()).write_parquet(tmp_path / "parts", partition_by="ward")
    for name in "parts.parquet", "parts":
        found = cells(tmp_path / name)
        assert dict(zip(found["id"], found["ward"], strict=True)) == {f"p{n}": str(n % 3 + 1) for n in range(12)}
    folder = tmp_path / "spark.parquet"
    folder.mkdir()
    (folder / "_SUCCESS").touch()
    patients().to_parquet(folder / "part-0.parquet")
    patients(12).assign(late=1).to_parquet(folder / "part-1.parquet")
    assert cells(folder)["late"] == [""] * 12 + ["1"] * 12
    (folder / "notes.csv").touch()
    assert "holds 'notes.csv'" in refusal("unsupported-format", folder, "y")
    (folder / "_delta_log").mkdir()
    assert "Delta Lake" in refusal("unsupported-format", folder, "y")
    assert "it is a folder" in refusal("not-a-file", folder.rename(tmp_path / "unrelated"), "y")


def test_a_feather_file_of_polars_with_text_and_categories(read, tmp_path):
    import polars

    columns = {
        "site": ["a text of over twelve bytes", "Zürich", None, "Zürich"],
        "ward": polars.Series(["7", None, "9", "7"], dtype=polars.Categorical),
        "y": polars.Series(["well", "ill", "ill", "well"], dtype=polars.Enum(["well", "ill"])),
    }
    polars.DataFrame(columns).write_ipc(tmp_path / "data.feather")
    assert cells(tmp_path / "data.feather") == {name: [cell or "" for cell in own] for name, own in columns.items()}
    dataset = read(tmp_path / "data.feather", "y").dataset
    assert (dataset.categorical, dataset.task.names, dataset.y.tolist()) == ((0, 1), ("ill", "well"), [1, 0, 0, 1])


def test_a_stream_of_arrow(write, tmp_path):
    import pyarrow

    table = pyarrow.Table.from_pandas(labelled(patients()))
    with pyarrow.ipc.new_stream(tmp_path / "stream.arrow", table.schema) as stream:
        stream.write_table(table, max_chunksize=5)
    assert cells(tmp_path / "stream.arrow") == cells(write("feather", patients()))


def test_intervals_are_categories(read, tmp_path):
    assert cells(FAULTS / "cut.feather")["bin"][0] == "(-1.052, 0.221]"
    frame = pd.DataFrame({"span": pd.arrays.IntervalArray.from_tuples([(0.5, 1), None], closed="left"), "x": 1})
    frame.to_parquet(tmp_path / "data.parquet")
    assert cells(tmp_path / "data.parquet")["span"] == ["[0.5, 1.0)", ""]
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "data.parquet"), frame)  # pandas is left as it was


def test_an_object_of_r_that_cannot_be_read_is_not_called_damage(save, refusal):
    raw_bytes = r_file(patients=r_table(patients()), blob=struct.pack(">ii", 24, 2) + b"ab")
    for path in FAULTS / "with_glm.RData", save(raw_bytes, "a.RData"), save(gzip.decompress(raw_bytes), "b.RData"):
        message = refusal("unsupported-feature", path, "y")
        assert "rdata cannot read" in message and "saveRDS" in message and "damaged" not in message
    assert "it is damaged" in refusal(
        "damaged-file", save(gzip.decompress(r_file(r_table(patients())))[:200], "cut.rds"), "y"
    )


def test_what_pyarrow_does_not_know_is_not_called_damage(refusal, tmp_path):
    import polars

    polars.DataFrame({"x": polars.Series([1], dtype=polars.Int128)}).write_ipc(tmp_path / "wide.feather")
    assert "pip install -U pyarrow" in refusal("unsupported-feature", tmp_path / "wide.feather", "y")


def test_what_anndata_does_not_know_is_not_called_damage(write, refusal):
    h5py = pytest.importorskip("h5py")
    with h5py.File(newer := write("h5ad", patients()), "a") as stored:
        stored["obs/y"].attrs["encoding-version"] = "99.0"
    assert "pip install -U anndata" in refusal("unsupported-feature", newer, "y")
