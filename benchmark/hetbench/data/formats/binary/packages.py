"""The files of the statistical packages Stata, SAS and SPSS."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from hetbench.data.formats.binary.labels import Labels, with_labels
from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import MAX_CELLS, MAX_ROWS, File, check_size, unpacked_copy


def read_stata(file: File) -> Frame:
    # pandas' own use of the labels refuses two values with one label, and makes categories of a labelled measurement.
    with unpacked_copy(file.path) as path, pd.read_stata(path, iterator=True, convert_categoricals=False) as reader:
        names = list(reader.variable_labels())
        check_size(file.path, reader._nobs, len(names))  # pandas has no public name for this, nor for `_lbllist`
        frame = reader.read()
        label_sets = reader.value_labels()
        labels = {name: label_sets.get(used, {}) for name, used in zip(names, reader._lbllist, strict=True)}
    return _labelled(file, frame, labels)


def read_sas(file: File) -> Frame:
    with unpacked_copy(file.path) as path:
        with pd.read_sas(path, format="sas7bdat", iterator=True) as reader:
            check_size(file.path, reader.row_count, reader.column_count)
            own_encoding = "latin-1" if reader.inferred_encoding.startswith("unknown") else reader.inferred_encoding
        frame = pd.read_sas(path, format="sas7bdat", encoding=file.encoding or own_encoding)
    if len(frame) != reader.row_count:
        raise EOFError(f"it has {len(frame):,} of its {reader.row_count:,} rows")
    return Frame.of(frame)


def read_sas_transport(file: File) -> Frame:
    """Not by pandas, which lacks version 8 and reads 0 as 5e-79."""
    import pyreadstat

    return _read_stat(file, pyreadstat.read_xport)


def read_spss(file: File) -> Frame:
    """The values that the file declares to be missing are gaps."""
    import pyreadstat

    return _read_stat(file, pyreadstat.read_sav)


def _read_stat(file: File, read: Any) -> Frame:
    with unpacked_copy(file.path) as path:
        _, about = read(str(path), metadataonly=True, encoding=file.encoding)
        check_size(file.path, about.number_rows or 0, about.number_columns)
        one_too_many = min(MAX_ROWS, MAX_CELLS // max(about.number_columns, 1)) + 1  # where the file gives no count
        frame, about = read(str(path), row_limit=0 if about.number_rows else one_too_many, encoding=file.encoding)
    check_size(file.path, *frame.shape)
    return _labelled(file, frame, about.variable_value_labels)


def _labelled(file: File, frame: pd.DataFrame, labels: Mapping[str, Labels]) -> Frame:
    for name in frame.columns:
        if labels.get(name):
            frame[name] = with_labels(frame[name], labels[name], file.findings)
    return Frame.of(frame)
