"""The files of the statistical packages Stata, SAS and SPSS, which pyreadstat reads.

pandas reads some of them too, but it keeps the rows that were deleted in SAS and takes no encoding for Stata.
"""

import codecs
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hetbench.core.messages import Option, Text
from hetbench.data.formats.binary.labels import with_labels
from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import (
    MAX_CELLS,
    MAX_ROWS,
    File,
    check_size,
    decoded_each,
    refusal,
    unpacked_copy,
    unsupported,
)

# This script reads a file in another process, to find out whether it crashes pyreadstat.
_TRIAL = f"""
import functools, sys, pyreadstat
_, function, path, encoding = sys.argv
read = functools.partial(getattr(pyreadstat, function), path, encoding=encoding or None, output_format="dict")
about = read(metadataonly=True)[1]
most_rows = min({MAX_ROWS}, {MAX_CELLS} // about.number_columns)
if (about.number_rows or 0) <= most_rows:
    read(row_limit=about.number_rows or most_rows)
"""
_BYTE_FOR_BYTE = "iso-8859-1"  # Each byte becomes the character of that number, so the bytes can be had back.
_ICONV_NAMES = {"mac-roman": "macintosh", "mac-cyrillic": "maccyrillic", "utf-8-sig": "utf-8"}
# pyreadstat knows only the commonest of SAS's formats for dates, and leaves the other dates as numbers.
_SAS_DAYS = re.compile(
    r"(DATE|DAY|DOWNAME|JULDAY|JULIAN|MINGUO|NENGO|YEAR|[BE]8601DA|(DDMM|MMDD|MMYY|MON|QTR|WEEK|WORDDAT|YY)[A-Z]*)[\d.]*"
)
_SAS_SECONDS = re.compile(r"(DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|[BE]8601(D[NTXZ]|LX))[\d.]*")
_STATA_PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2, "y": 1}


def read_stata(file: File) -> Frame:
    with unpacked_copy(file.path) as path:
        with path.open("rb") as stream:
            release = re.match(rb"<stata_dta><header><release>(\d+)", stream.read(40))  # Stata 13 and later
            stream.seek(max(path.stat().st_size - 100, 0))
            if release and b"</stata_dta>" not in stream.read():  # The labels come last, and would not be missed.
                raise EOFError("it is cut short")
        is_utf_8 = release is not None and int(release[1]) >= 118
        frame, about = _read(file, path, "read_dta", declares_encoding=is_utf_8)
    for name, shown_as in about.original_variable_types.items():
        if period := re.match(r"%-?t([wmqhy])", shown_as or ""):
            frame[name] = _stata_dates(frame[name], period[1])
        elif about.readstat_variable_types[name] == "float":  # Otherwise 0.1 would be read as 0.100000001.
            frame[name] = frame[name].astype(np.float32) if frame[name].dtype.kind == "f" else frame[name]
    return _as_table(file, frame, about)


def read_sas(file: File) -> Frame:
    with unpacked_copy(file.path) as path:
        frame, about = _read(file, path, "read_sas7bdat", declares_encoding=True)
    return _as_table(file, _with_sas_dates(frame, about), about)


def read_sas_transport(file: File) -> Frame:
    with unpacked_copy(file.path) as path:
        if path.stat().st_size % 80:  # The file has no count of its rows, so nothing else would show it.
            raise EOFError("it ends within one of its records of 80 bytes")
        frame, about = _read(file, path, "read_xport", declares_encoding=False)
    return _as_table(file, _with_sas_dates(frame, about), about)


def read_spss(file: File) -> Frame:
    """Read an SPSS file, in which the values that are declared to be missing become missing."""
    with unpacked_copy(file.path) as path:
        return _as_table(file, *_read(file, path, "read_sav", declares_encoding=True))


def _read(file: File, path: Path, function: str, declares_encoding: bool) -> tuple[pd.DataFrame, Any]:
    """Return the table and pyreadstat's description of it."""
    if file.encoding:
        name = codecs.lookup(file.encoding).name  # pyreadstat takes iconv's names, so latin-1 would be unknown to it.
        return _load(file, path, function, _ICONV_NAMES.get(name, name.replace("_", "-")))
    if declares_encoding:
        return _load(file, path, function, None)
    frame, about = _load(file, path, function, _BYTE_FOR_BYTE)
    _decode_texts(file, frame, about)
    return frame, about


def _load(file: File, path: Path, function: str, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    # One damaged byte can crash the library outright, so another process tries first.
    trial = [sys.executable, "-P", "-c", _TRIAL, function, str(path.absolute()), encoding or ""]
    if subprocess.run(trial, capture_output=True).returncode not in (0, 1):  # 1 is an error that is raised here too.
        raise ValueError("pyreadstat cannot load it")
    read = partial(getattr(pyreadstat, function), str(path.absolute()), encoding=encoding)
    try:
        _, about = read(metadataonly=True)
        check_size(file.path, about.number_rows or 0, about.number_columns)
        # This limit applies if the file has no row count.
        one_too_many = min(MAX_ROWS, MAX_CELLS // max(about.number_columns, 1)) + 1
        frame, about = read(row_limit=0 if about.number_rows else one_too_many)
    except UnicodeDecodeError as error:
        problem = "it has text that is not UTF-8 where pyreadstat takes no other encoding, as in Stata's type strL."
        remedy = "Convert it to UTF-8 (in Stata, with 'unicode translate'), or export it as CSV."
        raise refusal(file.path, "wrong-encoding", problem, remedy) from error
    except pyreadstat.ReadstatError as error:
        # The library has one type of error, so only its words tell a damaged file from one that it does not know.
        if "character set" in str(error) and file.encoding:
            problem = f"pyreadstat, which reads it, does not know the encoding {file.encoding}."
            remedies = (
                "Export the table as CSV.",
                Text("If another encoding fits, give it with ", Option("encoding"), "."),
            )
            raise refusal(file.path, "wrong-encoding", problem, *remedies) from error
        if "encoding" in str(error):
            raise UnicodeError(str(error)) from error
        if re.search("character set|compression|version", str(error)):
            raise unsupported(file.path, "pyreadstat", error, "export the table as CSV") from error
        raise
    check_size(file.path, *frame.shape)
    return frame, about


def _decode_texts(file: File, frame: pd.DataFrame, about: Any) -> None:
    """Decode the cells and the value labels of a table that was read byte for byte."""
    # pyreadstat has already decoded Stata's long strings, which it reports with no width, as UTF-8.
    columns = [name for name, kind in about.readstat_variable_types.items() if kind == "string"]
    columns = [name for name in columns if about.variable_storage_width[name]]
    label_sets = about.variable_value_labels.values()
    texts = [text for name in columns for text in frame[name].dropna().unique()]
    texts += [text for labels in label_sets for text in labels.values()]
    texts = [text for text in texts if not text.isascii()]
    text_of = dict(zip(texts, decoded_each(file, [text.encode(_BYTE_FOR_BYTE) for text in texts]), strict=True))
    for name in columns if text_of else ():
        frame[name] = frame[name].map(lambda text: text_of.get(text, text))
    about.variable_value_labels = {
        name: {code: text_of.get(text, text) for code, text in labels.items()}
        for name, labels in about.variable_value_labels.items()
    }


def _with_sas_dates(frame: pd.DataFrame, about: Any) -> pd.DataFrame:
    """Turn the columns that SAS shows as dates, and stores as days or seconds since 1960, into dates."""
    for name, shown_as in about.original_variable_types.items():
        for formats, seconds_in_unit in (_SAS_DAYS, 86_400), (_SAS_SECONDS, 1):
            if formats.fullmatch(shown_as or "") and frame[name].dtype.kind == "f":
                since_1960 = (frame[name].to_numpy() * seconds_in_unit).astype("timedelta64[s]")
                frame[name] = np.datetime64("1960-01-01") + since_1960
    return frame


def _stata_dates(counts: pd.Series, unit: str) -> Any:
    """Return the first day of each week, month, quarter, half or year. pyreadstat leaves these dates as numbers."""
    since_1960 = counts.to_numpy(float) - (1960 if unit == "y" else 0)
    years, period = np.divmod(since_1960, _STATA_PERIODS_A_YEAR[unit])
    months, days = (0, 7 * period) if unit == "w" else (period * 12 / _STATA_PERIODS_A_YEAR[unit], 0 * period)
    first_of_month = np.datetime64("1960-01") + (12 * years + months).astype("timedelta64[M]")
    return (first_of_month + days.astype("timedelta64[D]")).astype("datetime64[s]")


def _as_table(file: File, frame: pd.DataFrame, about: Any) -> Frame:
    """Return the table with its value labels applied."""
    codes = {}
    for name, labels in about.variable_value_labels.items():
        frame[name], codes[name] = with_labels(frame[name], labels, file.findings)
    return Frame.of(frame, codes=codes)
