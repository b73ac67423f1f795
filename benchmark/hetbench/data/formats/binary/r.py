"""R's .rds and .RData files.

rdata parses them, and the tables are built here from what it parsed. Its own conversion stops at a data frame that
holds a matrix, drops a column whose name is repeated, takes dates for numbers, and may fail on a saved function.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import listed, quoted
from hetbench.data.formats.arrays import dense
from hetbench.data.formats.binary.labels import with_labels
from hetbench.data.formats.contents import Declared, Frame, RObjects, RTable
from hetbench.data.formats.files import File, check_size, decoded_each, nested_columns, refusal, unpacked_copy

_Object = Any  # an RObject of rdata
_VECTORS = ("LGL", "INT", "REAL", "STR")
_LATIN_1, _UTF_8 = 4, 8  # the bits with which R marks the encoding of a string
_R_START = re.compile(rb"(RD[XAB][23]\n)?[XAB]\r?\n")
_ZSTANDARD_START = b"\x28\xb5\x2f\xfd"
_SAVE_ALONE = "In R, save the data frame alone with saveRDS(my_table, 'table.rds'), or export it with write.csv()."
_SECONDS_IN = {"Date": 86_400, "POSIXct": 1}
_SECONDS_OF_UNIT = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}


def read_r(file: File) -> RObjects:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def expand_sequence(expand: Callable[[_Object], Any], state: _Object) -> Any:
        # R stores 1:n as its two ends, but rdata expands it.
        check_size(file.path, n_bytes=40 * int(state.value[0]))
        return expand(state)

    sequences = {
        name: partial(expand_sequence, DEFAULT_ALTREP_MAP[name]) for name in DEFAULT_ALTREP_MAP if b"seq" in name
    }
    with unpacked_copy(file.path) as path:
        content, has_checksum = path.read_bytes(), path != file.path
    if content.startswith(_ZSTANDARD_START):
        problem = "it is compressed with Zstandard, which is not supported."
        raise refusal(file.path, "unsupported-feature", problem, _SAVE_ALONE)
    try:
        parsed = parse_data(content, altrep_constructor_dict={**DEFAULT_ALTREP_MAP, **sequences})
    except (InputError, MemoryError):
        raise
    except Exception as error:
        # A compressed file has passed its checksum. In any other, only some errors point to an unknown object.
        is_unknown = isinstance(error, NotImplementedError | KeyError | RecursionError) or "RObjectType" in str(error)
        if not (_R_START.match(content) and (has_checksum or is_unknown)):
            raise
        cause = "too many objects, or too deeply nested" if isinstance(error, RecursionError) else str(error)[:100]
        problem = f"it holds an R object, such as a fitted model, that the library rdata cannot read ({cause})."
        raise refusal(file.path, "unsupported-feature", problem, _SAVE_ALONE) from error
    return _Builder(file, parsed.extra.encoding).tables(parsed.object)


def _kind(value: _Object) -> str:
    return value.info.type.name


def _entries(value: _Object | None) -> Iterator[tuple[_Object, _Object]]:
    """Yield the names and the values of a pairlist, which is how R stores attributes and the objects of a workspace."""
    while value is not None and _kind(value) == "LIST":
        symbol = value.tag.referenced_object or value.tag
        entry, value = value.value
        yield symbol.value, entry


def _pairs(attributes: _Object | None) -> dict[str, _Object]:
    """Return the attributes that R and its packages define, whose names are ASCII."""
    return {name.value.decode("ascii"): value for name, value in _entries(attributes) if name.value.isascii()}


class _Builder:
    """The converter from the objects that rdata parsed to DataFrames."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self._file = file
        # Text with no mark is in the encoding of the R session. A session in UTF-8 or ASCII holds any bytes, though.
        is_code_page = re.match(r"(?i)cp\d|iso-?8859|koi8|euc|gb|big5|shift", encoding or "")
        self._code_page = encoding if is_code_page and not file.encoding else None
        # The number of each value label, by column of the current table.
        self._codes: dict[str, dict[str, float]] = {}

    def tables(self, root: _Object) -> RObjects:
        """Return the data frames, matrices and vectors in the file, including those inside lists."""
        objects = {Path(self._file.path.stem).stem: root}
        if _kind(root) == "LIST":
            names, values = zip(*_entries(root), strict=True)
            objects = dict(zip(self._decoded(list(names)), values, strict=True))
        if len(objects) == 1:
            objects = self._members(*objects.values()) or objects
        objects = dict(self._flattened(objects))
        tables = {name: table for name, value in objects.items() if (table := self._table(name, value))}
        if not any(table.kind != "vector" for table in tables.values()):
            found = listed(f"{quoted(name)} ({self._classes(value)[0]})" for name, value in objects.items())
            problem = f"it has no data frame or matrix, but {found or 'nothing'}."
            remedy = "In R, make a data frame of it and save that with saveRDS()."
            raise refusal(self._file.path, "no-table", problem, remedy)
        return RObjects(tables)

    def _members(self, value: _Object) -> dict[str, _Object]:
        """Return the members of a plain list by name, and nothing for any other object."""
        attributes = _pairs(value.attributes)
        if _kind(value) != "VEC" or "data.frame" in self._classes(value):
            return {}
        names = self._texts(attributes.get("names")) or [""] * len(value.value)
        return {name or str(at): member for at, (name, member) in enumerate(zip(names, value.value, strict=True), 1)}

    def _flattened(self, objects: dict[str, _Object], prefix: str = "") -> Iterator[tuple[str, _Object]]:
        for name, value in objects.items():
            if self._classes(value) == ["list"] and (members := self._members(value)):
                yield from self._flattened(members, f"{prefix}{name}.")
            else:
                yield prefix + name, value

    def _table(self, name: str, value: _Object) -> RTable | None:
        if "data.frame" in self._classes(value):
            n_rows = len(self._row_names(value))
            return RTable("data frame", n_rows, partial(self._read, name, value))
        if (shape := self._shape(value)) is None:
            return None
        return RTable("matrix" if shape[1] > 1 else "vector", shape[0], partial(self._read, name, value))

    def _read(self, name: str, value: _Object) -> Frame:
        check_size(self._file.path, *self._size(value))
        findings: list[Finding] = []
        self._codes = {}
        if "data.frame" not in self._classes(value):
            contents = self._matrix(name, value, findings)
        else:
            frame, aliases = self._data_frame(value, findings)
            contents = Frame.of(frame, aliases, self._codes)
        self._file.findings.extend(findings)
        return contents

    def _matrix(self, name: str, value: _Object, findings: list[Finding]) -> Frame:
        """Convert a matrix or a vector. Unnamed columns become X1, X2 and so on, so that another file's match them."""
        frame = self._array(name, value, findings)
        if not isinstance(frame.columns, pd.RangeIndex):
            return Frame.of(frame, codes=self._codes)
        advice: list[Words] = [
            "Save the classes beside the matrix as y.",
            Text(
                "If they are saved under another name, give it with ",
                Option("target"),
                ", or give ",
                Option("samples"),
                ".",
            ),
        ]
        return Frame(frame.add_prefix("X"), Declared(by_position=True, advice=advice))

    def _size(self, value: _Object) -> tuple[int, int]:
        """Return the numbers of rows and columns, counting each column of a matrix within a data frame."""
        if "data.frame" not in self._classes(value):
            return self._shape(value) or (0, 0)
        return len(self._row_names(value)), sum(self._size(column)[1] for column in value.value)

    def _shape(self, value: _Object) -> tuple[int, int] | None:
        """Return the numbers of rows and columns of a vector or a matrix, and None for any other object."""
        attributes = _pairs(value.attributes)
        if "dgCMatrix" in self._classes(value):
            sizes = attributes["Dim"].value
        elif _kind(value) in _VECTORS:
            sizes = attributes["dim"].value if "dim" in attributes else [len(value.value)]
        else:
            return None
        n_rows, n_columns, *_ = *map(int, sizes), 1
        return (n_rows, n_columns) if len(sizes) <= 2 else None

    def _data_frame(self, value: _Object, findings: list[Finding]) -> tuple[pd.DataFrame, dict[str, list[str]]]:
        """Convert a data frame, and return it with the columns that each nested matrix or data frame became.

        Those columns are named as R prints them: NIR.900, NIR.902 and so on.
        """
        names, columns, aliases, unread = [], [], {}, []
        for name, column in zip(self._texts(_pairs(value.attributes).get("names")), value.value, strict=False):
            shape = self._shape(column)
            if shape and shape[1] == 1 and _kind(column) in _VECTORS:
                names.append(name)
                columns.append(self._values(name, column, findings))
            elif shape or "data.frame" in self._classes(column):
                part = self._array("", column, findings) if shape else self._data_frame(column, findings)[0]
                aliases[name] = [f"{name}.{own}" for own in part.columns]
                names += aliases[name]
                columns += [values.array for _, values in part.items()]
            else:
                unread.append(name)
        self._file.findings.extend(nested_columns(unread))
        frame = pd.DataFrame(dict(enumerate(columns)), index=self._row_names(value))
        return frame.set_axis(names, axis=1), aliases

    def _row_names(self, frame: _Object) -> pd.Index:
        names = _pairs(frame.attributes)["row.names"]
        if _kind(names) == "STR":
            return pd.Index(self._texts(names), object)
        if len(names.value) == 2 and np.ma.is_masked(names.value[0]):  # NA and a count stand for 1, 2, 3 and so on.
            return pd.RangeIndex(abs(int(names.value[1])))
        # Numbers may be identifiers, or only what is left of the count after some rows were picked.
        has_other_names = any(_kind(first) == "STR" or "factor" in self._classes(first) for first in frame.value[:1])
        return pd.RangeIndex(len(names.value)) if has_other_names else pd.Index(map(str, names.value), object)

    def _array(self, name: str, value: _Object, findings: list[Finding]) -> pd.DataFrame:
        """Convert a matrix, numbering its columns if they have no names, or a vector, which becomes one column."""
        attributes, (n_rows, n_columns) = _pairs(value.attributes), self._size(value)
        names = attributes.get("dimnames", attributes.get("Dimnames"))
        rows, columns, *_ = *map(self._texts, names.value if names else [attributes.get("names")]), []
        if _kind(value) == "S4":
            parts = tuple(attributes[slot].value for slot in "xip")
            frame = pd.DataFrame(dense(scipy.sparse.csc_array(parts, shape=(n_rows, n_columns))))
        elif n_columns == 1:
            frame = pd.DataFrame({0: self._values(name, value, findings)})
        else:
            frame = pd.DataFrame(np.asarray(self._values(name, value, findings)).reshape(n_columns, n_rows).T)
        if n_columns == 1:
            columns = [name]
        frame.columns = columns or pd.RangeIndex(1, n_columns + 1)
        return frame.set_axis(pd.Index(rows, object)) if rows else frame

    def _values(self, name: str, vector: _Object, findings: list[Finding]) -> Any:
        """Convert a vector according to its R class, such as factor or Date."""
        attributes, classes = _pairs(vector.attributes), self._classes(vector)
        values = self._plain_values(vector)
        if "factor" in classes:
            levels = np.array([None, *self._texts(attributes["levels"])], object)
            cells = levels[np.nan_to_num(values).astype(int)]
            return pd.Categorical(cells, list(dict.fromkeys(levels[1:])), ordered="ordered" in classes)
        if "integer64" in classes:  # These integers are stored in the bits of a double.
            whole = values.view(np.int64)
            return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
        if "difftime" in classes:
            return pd.to_timedelta(values * _SECONDS_OF_UNIT[self._texts(attributes["units"])[0]], unit="s").array
        for kind in _SECONDS_IN.keys() & classes:
            return np.where(np.isfinite(values), values * _SECONDS_IN[kind], np.nan).astype("datetime64[s]")
        # This is how haven keeps value labels.
        if "labels" in attributes and _kind(labels := attributes["labels"]) in _VECTORS:
            column = pd.Series(values, name=name)
            if "na_values" in attributes:
                column = column.mask(column.isin(self._plain_values(attributes["na_values"])))
            if "na_range" in attributes:
                column = column.mask(column.between(*attributes["na_range"].value))
            texts = self._texts(_pairs(labels.attributes).get("names"))
            label_of = dict(zip(self._plain_values(labels), texts, strict=False))
            column, self._codes[name] = with_labels(column, label_of, findings)
            return column.array
        return values

    def _plain_values(self, vector: _Object) -> Any:
        if _kind(vector) == "STR":
            return np.array(self._texts(vector), object)
        if _kind(vector) == "LGL":
            return np.array(vector.value.tolist(), object)  # A masked NA becomes None.
        return np.ma.filled(vector.value.astype(np.float64, copy=False), np.nan)

    def _classes(self, value: _Object) -> list[str]:
        plain = {"VEC": "list", "CLO": "function", "ENV": "environment"}.get(_kind(value), "vector")
        return self._texts(_pairs(value.attributes).get("class")) or [plain]

    def _texts(self, vector: _Object | None) -> list[str]:
        """Return the strings of a character vector, with NA as an empty one. Any other object gives none."""
        return self._decoded(vector.value) if vector is not None and _kind(vector) == "STR" else []

    def _decoded(self, strings: list[_Object]) -> list[str]:
        """Return R's strings as text. Each may be marked with its own encoding."""
        texts, unmarked = [], {}
        for at, string in enumerate(strings):
            content, marks = string.value or b"", string.info.gp
            encoding = "utf-8" if content.isascii() or marks & _UTF_8 else "cp1252" if marks & _LATIN_1 else None
            if encoding := encoding or self._code_page:
                texts.append(content.decode(encoding, "backslashreplace"))
            else:
                texts.append("")
                unmarked[at] = content
        for at, text in zip(unmarked, decoded_each(self._file, list(unmarked.values())), strict=True):
            texts[at] = text
        return texts
