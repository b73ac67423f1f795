"""Parquet and Feather, as one file, an Arrow stream, or a folder that holds a table in several parts."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from hetbench.core.findings import Finding
from hetbench.core.text import count, quoted
from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import File, check_size, nested_columns, refusal, unpacked_copy, unsupported

_ROWS_AT_ONCE = 10_000
_STREAM_START = b"\xff\xff\xff\xff"
_INTERVAL = "pandas.interval"  # the name under which pandas stores intervals, such as the bins of `pd.cut`


def read_arrow(file: File) -> Frame:
    import pyarrow

    try:
        with _intervals_as_records(), ExitStack() as stack:
            if file.path.is_dir():
                dataset = _folder(file)
            else:
                dataset = _one_file(file, stack.enter_context(unpacked_copy(file.path)), stack)
            table = _plain_columns(file, dataset)
        return _as_frame(_with_intervals_as_text(table))
    except (pyarrow.ArrowNotImplementedError, pyarrow.ArrowTypeError) as error:
        remedy = "save the table again with plain numbers and text, or as CSV"
        raise unsupported(file.path, "pyarrow", error, remedy) from error


def is_partitioned(folder: Path) -> bool:
    """Return whether everything in the folder is a partition, which is a folder with a name such as site=north."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "_"))]
    return bool(entries) and all(entry.is_dir() and "=" in entry.name for entry in entries)


@contextmanager
def _intervals_as_records() -> Iterator[None]:
    """Keep pandas from interpreting intervals, since it fails on a file in which they are categories."""
    import pyarrow

    interval_type = pyarrow.array(pd.arrays.IntervalArray.from_breaks([0, 1])).type  # This also registers the type.
    pyarrow.unregister_extension_type(_INTERVAL)
    try:
        yield
    finally:
        pyarrow.register_extension_type(interval_type)


def _one_file(file: File, path: Path, stack: ExitStack) -> Any:
    import pyarrow.dataset
    import pyarrow.feather

    # Given a name such as export-10:00.parquet, pyarrow would take it for a URI.
    source = stack.enter_context(pyarrow.OSFile(os.fsencode(path.absolute())))
    start = source.read(4)
    source.seek(0)
    if start == b"FEA1":  # The first version of Feather is never compressed.
        return pyarrow.dataset.dataset(pyarrow.feather.read_table(source))
    if start == _STREAM_START:
        stream = pyarrow.ipc.open_stream(source)
        return pyarrow.dataset.dataset(_within_limits(file, stream, stream.schema))
    kind = pyarrow.dataset.IpcFileFormat() if start == b"ARRO" else pyarrow.dataset.ParquetFileFormat()
    fragment = kind.make_fragment(source)
    return pyarrow.dataset.FileSystemDataset([fragment], fragment.physical_schema, kind)


def _folder(file: File) -> Any:
    """Open the parts of a table as one. The names of the partitions become columns."""
    import pyarrow.dataset
    import pyarrow.fs

    if (file.path / "_delta_log").exists():
        problem = "it is a Delta Lake table, whose files also hold the rows that were deleted."
        raise refusal(file.path, "unsupported-format", problem, "Export the table as Parquet.")
    parts = partial(
        pyarrow.dataset.dataset,
        file.path.absolute().as_posix(),
        format="feather" if file.path.suffix.lower() in (".feather", ".arrow") else "parquet",
        filesystem=pyarrow.fs.LocalFileSystem(),
    )
    dataset = parts(schema=pyarrow.schema([]))  # With a schema given, no file is opened yet.
    names = [Path(name).relative_to(file.path.absolute()) for name in dataset.files]
    if not names:
        raise refusal(file.path, "empty-table", "it is a folder with no data files in it.", "Save or copy it again.")
    if others := [name for name in names if name.suffix not in ("", ".parquet", ".pq", ".feather", ".arrow")]:
        problem = f"it is a folder that holds {quoted(str(others[0]))}, and only Parquet or Feather is read in parts."
        raise refusal(file.path, "unsupported-format", problem, "Save the table as one file.")
    file.findings.append(Finding.of("table-in-parts", f"Read {count(len(names), 'file')} as one table."))
    # pyarrow takes the columns from the first part alone, and would pass over any that only the others have.
    schemas = [fragment.physical_schema for fragment in dataset.get_fragments()]
    # polars keeps the columns of the partitions in the files as well, and pandas and Spark do not.
    keys = {folder.partition("=")[0] for folder in names[0].parent.parts if "=" in folder}
    try:
        if not keys <= set(schemas[0].names):
            dataset = parts(partitioning="hive")
            schemas.insert(0, dataset.schema)
        schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    except pyarrow.ArrowTypeError as error:
        problem = f"its files give one column different types ({error})."
        raise refusal(file.path, "wrong-columns", problem, "Save the table as one file.") from error
    return pyarrow.dataset.FileSystemDataset(list(dataset.get_fragments()), schema, dataset.format, dataset.filesystem)


def _plain_columns(file: File, dataset: Any) -> Any:
    """Read every column but those whose cells are lists or records."""
    fields = dataset.schema
    check_size(file.path, dataset.count_rows(), len(fields))
    nested = [field.name for field in fields if _is_nested(field.type) and not _holds_intervals(field)]
    file.findings.extend(nested_columns(nested))
    plain = [name for name in fields.names if name not in nested] if nested else None
    scanner = dataset.scanner(columns=plain, batch_size=_ROWS_AT_ONCE, batch_readahead=1)
    table = _within_limits(file, scanner.to_batches(), scanner.projected_schema)
    table.validate(full=True)  # Damaged offsets would otherwise be followed out of bounds.
    return table.replace_schema_metadata(fields.metadata)


def _within_limits(file: File, batches: Iterable[Any], schema: Any) -> Any:
    """Collect batches into a table, checking the size as it grows, since a file does not declare it."""
    import pyarrow

    kept, n_rows, n_bytes = [], 0, 0
    for batch in batches:
        n_rows += batch.num_rows
        n_bytes += batch.nbytes
        check_size(file.path, n_rows, len(schema), n_bytes)
        kept.append(batch)
    return pyarrow.Table.from_batches(kept, schema)


def _is_nested(kind: Any) -> bool:
    import pyarrow

    if isinstance(kind, pyarrow.BaseExtensionType):
        return _is_nested(kind.storage_type)
    return _is_nested(kind.value_type) if pyarrow.types.is_dictionary(kind) else pyarrow.types.is_nested(kind)


def _holds_intervals(field: Any) -> bool:
    return (field.metadata or {}).get(b"ARROW:extension:name") == _INTERVAL.encode()


def _with_intervals_as_text(table: Any) -> Any:
    """Write each interval as pandas prints it, such as (0.5, 2.0]."""
    import pyarrow

    noted = table.schema.pandas_metadata
    for at, field in enumerate(table.schema):
        if not _holds_intervals(field):
            continue
        closed = json.loads(field.metadata[b"ARROW:extension:metadata"])["closed"]
        column = table.column(at).combine_chunks()
        is_category = pyarrow.types.is_dictionary(field.type)
        records = (column.dictionary if is_category else column).to_pylist()
        texts = pyarrow.array([ends and str(pd.Interval(**ends, closed=closed)) for ends in records], pyarrow.string())
        if is_category:
            texts = pyarrow.DictionaryArray.from_arrays(column.indices, texts, ordered=field.type.ordered)
        table = table.set_column(at, field.name, texts)
        for described in noted["columns"] if noted else ():
            if described["field_name"] == field.name:
                described["numpy_type"] = "object"
    return table.replace_schema_metadata({"pandas": json.dumps(noted)}) if noted else table


def _as_frame(table: Any) -> Frame:
    frame = table.to_pandas(integer_object_nulls=_has_long_integers(table))
    # Parquet gives categories back as such only if they are text, but pandas notes what the others were.
    noted = (table.schema.pandas_metadata or {}).get("columns", [])
    categories = {column["name"] for column in noted if column["pandas_type"] == "categorical"}
    return Frame.of(frame.astype({name: "category" for name in frame.columns if str(name) in categories}))


def _has_long_integers(table: Any) -> bool:
    """Return whether a column has both missing values and whole numbers that would merge if they became floats."""
    import pyarrow.compute

    with_nulls = [column for column in table.columns if column.null_count and str(column.type).endswith("int64")]
    return any((pyarrow.compute.max(column).as_py() or 0) >= 2**53 for column in with_nulls)
