"""Parquet and Feather."""

from typing import Any

from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import File, check_size, note_unread, unpacked_copy

_ROWS_AT_ONCE = 10_000


def read_arrow(file: File) -> Frame:
    import pyarrow
    import pyarrow.dataset
    import pyarrow.feather

    with unpacked_copy(file.path) as path:
        with path.open("rb") as stream:
            kind = stream.read(4)
        if kind == b"FEA1":  # the first version of Feather, which is never compressed
            dataset = pyarrow.dataset.dataset(pyarrow.feather.read_table(path, memory_map=False))
        else:
            dataset = pyarrow.dataset.dataset(path, format="feather" if kind == b"ARRO" else "parquet")
        fields = dataset.schema
        check_size(file.path, dataset.count_rows(), len(fields))
        nested = [field.name for field in fields if pyarrow.types.is_nested(field.type)]
        note_unread(file, nested)
        plain = [name for name in fields.names if name not in nested] if nested else None
        scanner = dataset.scanner(columns=plain, batch_size=_ROWS_AT_ONCE, batch_readahead=1)
        batches, n_bytes = [], 0
        for batch in scanner.to_batches():  # the file does not say how large its text is once it is unpacked
            n_bytes += batch.nbytes
            check_size(file.path, n_bytes=n_bytes)
            batches.append(batch)
    table = pyarrow.Table.from_batches(batches, scanner.projected_schema).replace_schema_metadata(fields.metadata)
    table.validate(full=True)  # damaged offsets would otherwise be followed out of bounds
    frame = table.to_pandas(integer_object_nulls=_has_long_integers(table))
    # Parquet gives categories back as such only if they are text, but pandas notes what the others were.
    noted = (fields.pandas_metadata or {}).get("columns", [])
    categories = {column["name"] for column in noted if column["pandas_type"] == "categorical"}
    return Frame.of(frame.astype({name: "category" for name in frame.columns if str(name) in categories}))


def _has_long_integers(table: Any) -> bool:
    """Beside a gap they would become floats, which merge long identifiers."""
    import pyarrow.compute

    with_gaps = [column for column in table.columns if column.null_count and str(column.type).endswith("int64")]
    return any((pyarrow.compute.max(column).as_py() or 0) >= 2**53 for column in with_gaps)
