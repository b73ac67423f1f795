"""ARFF as Weka, MEKA, MULAN and KEEL write it.

liac-arff splits the rows but is not shown the header: it truncates fractions in integer attributes, leaves escapes in
names, and stops at dates and at a tab after `@attribute`.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from xml.etree import ElementTree

import arff
import numpy as np

from hetbench.core.errors import unknown_name
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import quoted
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import Declared, DefaultTarget, Lines, RawTable
from hetbench.data.formats.files import File, check_size, read_lines, refusal
from hetbench.data.names import clean_text

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(
    rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*?\S.*?)\}}|\b(numeric|real|integer|string|date)\b.*?)\s*(?:%.*)?"
)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s][^,\t]*")
_LABEL_COUNT = re.compile(r"(?<=[\s:])-C\s+(-?[1-9]\d*)(?![\w.])")
_JAVA_CLASS = re.compile(r"[a-z]\.[A-Z]|weka\.")
_LARGEST_XML = 20_000_000

AttributeType = str | list[str]  # the name of a type, or the values of a nominal attribute


def read_arff(file: File) -> RawTable:
    path = file.path
    numbered = enumerate(map(str.strip, read_lines(file)), 1)
    content = [(line, text) for line, text in numbered if text and not text.startswith("%")]
    names, kinds, rows = _header(path, content)
    check_size(path, len(rows), len(names))
    cells = text_columns(path, _values(path, rows, kinds), len(names))
    for at, kind in enumerate(kinds):
        if isinstance(kind, list):
            cells[at] = _as_declared(path, names[at], cells[at], kind, rows)
    kind_of = dict(zip(names, kinds, strict=True))
    # Attributes of 0 and 1 are read as numbers, since they need no encoding.
    flags = {name for name, kind in kind_of.items() if set(kind) == {"0", "1"}}
    nominal = {name for name, kind in kind_of.items() if isinstance(kind, list)} - flags
    numeric = {name for name, kind in kind_of.items() if kind in ("numeric", "real", "integer")}
    return RawTable(
        names,
        cells,
        Declared(nominal=nominal, numeric=numeric),
        lines=np.array([line for line, _ in rows]),
        line_word="line",
        default_target=partial(_default_target, path, content[0][1], names, flags),
    )


def _as_declared(path: Path, name: str, cells: TextCells, declared: list[str], rows: Lines) -> TextCells:
    """Return a nominal column with its declared spellings, and refuse a value that is not declared.

    A value in another case is taken for the declared one, if only one fits.
    """
    texts = cells.texts()
    meant = {}
    allowed = {"", *declared}
    for stray in [text for text in dict.fromkeys(texts) if text not in allowed]:
        alike = [value for value in declared if value.casefold() == stray.casefold()]
        if len(alike) != 1:
            line, _ = rows[texts.index(stray)]
            problem = f"{quoted(stray)} is not among its declared values."
            place = f", line {line}, column {quoted(name)}"
            raise refusal(path, "undeclared-value", problem, "Correct it, or declare it.", place=place)
        meant[stray] = alike[0]
    return TextCells.of([meant.get(text, text) for text in texts]) if meant else cells


def _unquoted(text: str) -> str:
    return clean_text(re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text)


def _header(path: Path, content: Lines) -> tuple[list[str], list[AttributeType], Lines]:
    """Return the names and the types of the attributes, and the lines of data that follow them."""
    names: list[str] = []
    kinds: list[AttributeType] = []
    for at, (line, text) in enumerate(content):
        if match := _ATTRIBUTE.fullmatch(text):
            names.append(_unquoted(match[1]))
            kinds.append([_unquoted(value) for value in _VALUE.findall(match[2])] if match[2] else match[3].lower())
        elif names and re.fullmatch(r"(?i)@data\s*(%.*)?", text):
            return names, kinds, content[at + 1 :]
        elif not text.lower().startswith(("@relation", "@input", "@output")):
            remedy = "Expected @attribute, a name, and numeric, string, date or {values}; then @data."
            raise refusal(path, "bad-header", f"cannot read {quoted(text)}.", remedy, place=f", line {line}")
    raise refusal(path, "bad-header", "it has no @data line.", "Check that it is a whole ARFF file.")


def _simplified(row: str, width: int) -> str:
    """Return a row without what only Weka allows: a comment, tabs or spaces for commas, and a final comma."""
    if "%" in row:
        row = re.sub(rf"({_QUOTED})|%.*", lambda match: match[1] or "", row).rstrip()
    if row.startswith("{"):
        return re.sub(r",?\s*\}[\s,]*$", "}", row) if row.endswith((",", ",}", " }")) else row
    if "\t" in row or "," not in row:
        row = re.sub(rf"({_QUOTED})|\s*,\s*|\s+", lambda match: match[1] or ",", row)
    return row[:-1] if row.endswith(",") and re.sub(_QUOTED, "", row).count(",") == width else row


def _values(path: Path, rows: Lines, kinds: list[AttributeType]) -> Iterator[list[str]]:
    """Yield the cells of each row, whether it is dense or sparse."""
    header = ["@relation r", *(f"@attribute a{at} string" for at in range(len(kinds))), "@data"]
    # One decoder for each kind of row: the dense one would give an omitted nominal value as 0, not as the first value.
    sparse_rows = (_simplified(text, len(kinds)) for _, text in rows if text[0] == "{")
    dense_rows = (_simplified(text, len(kinds)) for _, text in rows if text[0] != "{")
    sparse = arff.load(chain(header, sparse_rows), return_type=arff.LOD_GEN)["data"]
    dense = arff.load(chain(header, dense_rows), return_type=arff.DENSE_GEN)["data"]
    omitted = [kind[0] if isinstance(kind, list) else "0" for kind in kinds]
    for line, text in rows:
        row = omitted.copy()
        try:
            given = next(sparse).items() if text[0] == "{" else enumerate(next(dense))
            for at, value in given:
                row[at] = value or ""
        except (arff.ArffException, ValueError) as error:
            problem = f"the row does not fit the {len(kinds):,} attributes."
            remedy = "Check its number of values and its quotes, and remove any row weight."
            raise refusal(path, "ragged-row", problem, remedy, place=f", line {line}") from error
        yield row


def _default_target(path: Path, relation: str, names: list[str], flags: set[str]) -> DefaultTarget:
    """Return the labels that a MULAN file or MEKA's option -C names, or else the last attribute."""
    advice = ["It ends in several {0,1} attributes, which may all be labels."]

    def taken(targets: list[str], message: str) -> DefaultTarget:
        findings = [Finding.of("default-target", message, columns=targets)]
        return DefaultTarget(targets, findings, () if targets else advice)

    if xml := _mulan_file(path):
        return taken(_mulan_labels(xml, path, names), f"Took the labels from {xml.name}.")
    for option in _LABEL_COUNT.finditer(relation):
        n_labels = int(option[1])
        labels = names[:n_labels] if n_labels > 0 else names[n_labels:]
        if _is_mekas(relation[: option.start()], flags.issuperset(labels)):
            return taken(labels, f"Took the labels from -C {n_labels}.")
    if flags.issuperset(names[-2:]):
        return DefaultTarget(advice=advice)
    return taken(names[-1:], "Took the last attribute for the target.")


def _is_mekas(before: str, labels_are_flags: bool) -> bool:
    """Return whether a -C after this text is MEKA's. Its options follow a colon, and Weka's follow a Java class."""
    _, colon, since_colon = before.rpartition(":")
    if _JAVA_CLASS.search(since_colon):
        return False
    return labels_are_flags or bool(colon and re.match(r"\s*(-|$)", since_colon))


def _mulan_file(path: Path) -> Path | None:
    """Return the MULAN file of labels beside an ARFF file: birds-train.xml or birds.xml for birds-train.arff."""
    cuts = [mark.start() for mark in re.finditer(r"[-_.]", path.name) if mark.start()]
    candidates = [path.with_name(f"{path.name[:cut]}.xml") for cut in reversed(cuts)]
    return next(filter(Path.is_file, candidates), None)


def _mulan_labels(xml: Path, path: Path, names: list[str]) -> list[str]:
    name_them = Text("To do without it, name the labels with ", Option("target"), ".")
    if xml.stat().st_size > _LARGEST_XML:
        raise refusal(xml, "too-large", f"it is over the limit of {_LARGEST_XML:,} bytes.", name_them)
    try:
        labels = {clean_text(label.get("name", "")) for label in ElementTree.parse(xml).iterfind(".//{*}label")}
    except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
        raise refusal(xml, "damaged-file", f"cannot read it as XML ({error}).", "Repair it.", name_them) from error
    if absent := sorted(labels - set(names)):
        message = unknown_name("attribute", absent[0], names).message.prefixed(f"it does not fit {path.name}. ")
        raise refusal(xml, message.code, message.cause, *message.remedies)
    return [name for name in names if name in labels]
