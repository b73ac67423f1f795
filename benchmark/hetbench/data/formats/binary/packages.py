"""The files of the statistical packages Stata, SAS and SPSS."""

import subprocess
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from hetbench.data.formats.binary.labels import Labels, with_labels
from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import MAX_CELLS, MAX_ROWS, File, check_size, unpacked_copy

_TRIAL = f"""
import functools, sys, pyreadstat
_, function, path, encoding = sys.argv
read = functools.partial(getattr(pyreadstat, function), path, encoding=encoding or None, output_format="dict")
about = read(metadataonly=True)[1]
most_rows = min({MAX_ROWS}, {MAX_CELLS} // about.number_columns)
if (about.number_rows or 0) <= most_rows:
    read(row_limit=about.number_rows or most_rows)
"""


def read_stata(file: File) -> Frame:
    # pandas' own use of the labels refuses two values with one label, and makes categories of a labelled measurement.
    with unpacked_copy(file.path) as path, pd.read_stata(path, iterator=True, convert_categoricals=False) as reader:
        names = list(reader.variable_labels())
        check_size(file.path, reader._nobs, len(names))  # pandas has no public name for this, nor for `_lbllist`
        _check_stata_is_whole(path)
        frame = reader.read()
        label_sets = reader.value_labels()
        labels = {name: label_sets.get(used, {}) for name, used in zip(names, reader._lbllist, strict=True)}
    return _labelled(file, frame, labels)


def _check_stata_is_whole(path: Path) -> None:
    """The labels come last, and pandas does not miss them. Only the formats of Stata 13 and later mark their end."""
    with path.open("rb") as stream:
        has_tags = stream.read(11) == b"<stata_dta>"
        stream.seek(max(path.stat().st_size - 100, 0))
        if has_tags and b"</stata_dta>" not in stream.read():
            raise EOFError("it is cut short")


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
    with unpacked_copy(file.path) as path:
        if path.stat().st_size % 80:  # the file has no count of its rows, so nothing else would show it
            raise EOFError("it ends within one of its records of 80 bytes")
        return _read_stat(file, path, "read_xport")


def read_spss(file: File) -> Frame:
    """The values that the file declares to be missing are gaps."""
    with unpacked_copy(file.path) as path:
        return _read_stat(file, path, "read_sav")


def _read_stat(file: File, path: Path, function: str) -> Frame:
    import pyreadstat

    # One damaged byte can crash the library outright, so another process tries first.
    trial = [sys.executable, "-P", "-c", _TRIAL, function, str(path), file.encoding or ""]
    if subprocess.run(trial, capture_output=True).returncode not in (0, 1):  # 1 is an error that is raised here too
        raise ValueError("pyreadstat cannot load it")
    read = partial(getattr(pyreadstat, function), str(path), encoding=file.encoding)
    _, about = read(metadataonly=True)
    check_size(file.path, about.number_rows or 0, about.number_columns)
    one_too_many = min(MAX_ROWS, MAX_CELLS // max(about.number_columns, 1)) + 1  # where the file gives no count
    frame, about = read(row_limit=0 if about.number_rows else one_too_many)
    check_size(file.path, *frame.shape)
    return _labelled(file, frame, about.variable_value_labels)


def _labelled(file: File, frame: pd.DataFrame, labels: Mapping[str, Labels]) -> Frame:
    for name in frame.columns:
        if labels.get(name):
            frame[name] = with_labels(frame[name], labels[name], file.findings)
    return Frame.of(frame)
