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

from hetbench.core.errors import unknown
from hetbench.core.findings import Finding
from hetbench.core.text import quoted
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import Columns, Declared, UsualTarget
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

Lines = list[tuple[int, str]]
Kind = str | list[str]  # the name of a type, or the values of a nominal attribute


def read_arff(file: File) -> Columns:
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
    flags = {name for name, kind in kind_of.items() if set(kind) == {"0", "1"}}  # these need no encoding
    nominal = {name for name, kind in kind_of.items() if isinstance(kind, list)} - flags
    numeric = {name for name, kind in kind_of.items() if kind in ("numeric", "real", "integer")}
    return Columns(
        names,
        cells,
        Declared(nominal=nominal, numeric=numeric),
        lines=np.array([line for line, _ in rows]),
        line_word="line",
        usual_target=partial(_usual_target, path, content[0][1], names, flags),
    )


def _as_declared(path: Path, name: str, cells: TextCells, declared: list[str], rows: Lines) -> TextCells:
    """A value in another case is taken for the declared one, if only one fits."""
    texts = cells.texts()
    meant = {}
    allowed = {"", *declared}
    for stray in [text for text in dict.fromkeys(texts) if text not in allowed]:
        alike = [value for value in declared if value.casefold() == stray.casefold()]
        if len(alike) != 1:
            line, _ = rows[texts.index(stray)]
            problem = f"{quoted(stray)} is not among its declared values. Correct it, or declare it."
            raise refusal(path, problem, f", line {line}, column {quoted(name)}")
        meant[stray] = alike[0]
    return TextCells.of([meant.get(text, text) for text in texts]) if meant else cells


def _unquoted(text: str) -> str:
    return clean_text(re.sub(r"\\(.)", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text)


def _header(path: Path, content: Lines) -> tuple[list[str], list[Kind], Lines]:
    names: list[str] = []
    kinds: list[Kind] = []
    for at, (line, text) in enumerate(content):
        if match := _ATTRIBUTE.fullmatch(text):
            names.append(_unquoted(match[1]))
            kinds.append([_unquoted(value) for value in _VALUE.findall(match[2])] if match[2] else match[3].lower())
        elif names and re.fullmatch(r"(?i)@data\s*(%.*)?", text):
            return names, kinds, content[at + 1 :]
        elif not text.lower().startswith(("@relation", "@input", "@output")):
            problem = "Expected @attribute, a name, and numeric, string, date or {values}; then @data."
            raise refusal(path, f"cannot read {quoted(text)}. {problem}", f", line {line}")
    raise refusal(path, "it has no @data line. Check that it is a whole ARFF file.")


def _simplified(row: str, width: int) -> str:
    """Without what Weka allows and liac-arff does not: a comment, tabs or spaces for commas, and a final comma."""
    if "%" in row:
        row = re.sub(rf"({_QUOTED})|%.*", lambda match: match[1] or "", row).rstrip()
    if row.startswith("{"):
        return re.sub(r",?\s*\}[\s,]*$", "}", row) if row.endswith((",", ",}", " }")) else row
    if "\t" in row or "," not in row:
        row = re.sub(rf"({_QUOTED})|\s*,\s*|\s+", lambda match: match[1] or ",", row)
    return row[:-1] if row.endswith(",") and re.sub(_QUOTED, "", row).count(",") == width else row


def _values(path: Path, rows: Lines, kinds: list[Kind]) -> Iterator[list[str]]:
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
            problem = f"the row does not fit the {len(kinds):,} attributes. Check its number of values and its quotes"
            raise refusal(path, f"{problem}, and remove any row weight.", f", line {line}") from error
        yield row


def _usual_target(path: Path, relation: str, names: list[str], flags: set[str]) -> UsualTarget:
    def taken(targets: list[str], message: str) -> UsualTarget:
        findings = [Finding.of("usual-target", message, columns=targets)]
        return UsualTarget(targets, findings, "" if targets else advice)

    advice = "It ends in several {0,1} attributes, which may all be labels."
    if xml := _mulan_file(path):
        return taken(_mulan_labels(xml, path, names), f"Took the labels from {xml.name}.")
    for option in _LABEL_COUNT.finditer(relation):
        n_labels = int(option[1])
        labels = names[:n_labels] if n_labels > 0 else names[n_labels:]
        if _is_mekas(relation[: option.start()], flags.issuperset(labels)):
            return taken(labels, f"Took the labels from -C {n_labels}.")
    if flags.issuperset(names[-2:]):
        return UsualTarget(advice=advice)
    return taken(names[-1:], "Took the last attribute for the target.")


def _is_mekas(before: str, names_flags: bool) -> bool:
    """Whether a -C after this text is MEKA's, whose options follow a colon. Weka's follow the name of a Java class."""
    _, colon, since_colon = before.rpartition(":")
    if _JAVA_CLASS.search(since_colon):
        return False
    return names_flags or bool(colon and re.match(r"\s*(-|$)", since_colon))


def _mulan_file(path: Path) -> Path | None:
    """For birds-train.arff, it is birds-train.xml or birds.xml."""
    cuts = [mark.start() for mark in re.finditer(r"[-_.]", path.name) if mark.start()]
    candidates = [path.with_name(f"{path.name[:cut]}.xml") for cut in reversed(cuts)]
    return next(filter(Path.is_file, candidates), None)


def _mulan_labels(xml: Path, path: Path, names: list[str]) -> list[str]:
    if xml.stat().st_size > _LARGEST_XML:
        raise refusal(xml, f"it is over the limit of {_LARGEST_XML:,} bytes. Name the labels with --target.")
    try:
        labels = {clean_text(label.get("name", "")) for label in ElementTree.parse(xml).iterfind(".//{*}label")}
    except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
        raise refusal(xml, f"cannot read it as XML ({error}). Repair it, or name the labels with --target.") from error
    if absent := sorted(labels - set(names)):
        raise refusal(xml, f"it does not fit {path.name}. {unknown('attribute', absent[0], names)}")
    return [name for name in names if name in labels]
