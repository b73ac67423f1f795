"""Formats of delimited text that have extra lines above the table: GCT, Orange tables and .cls files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from pathlib import Path

from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import Declared, Lines, NumberedRow, RawTable, TextGrid
from hetbench.data.formats.delimited import read_delimited
from hetbench.data.formats.files import File, check_size, read_lines, refusal
from hetbench.data.names import clean_text

_ORANGE_TYPE = r"(?:continuous|discrete|string|text|time|[cdst]|[^\t,;\n][^\t,;\n ]* [^\t,;\n]+)?"
_ORANGE_ROLE = r"(?:(?:class|meta|ignore|weight|[cmiw]|\w+=[^\s,]+) ?)*"
_ORANGE_ROLES = rf"(?:{_ORANGE_ROLE}[\t,;])*{_ORANGE_ROLE}\n"
_NAMES_A_TYPE = (
    rf"(?=(?:.*[\t,;])?(?:continuous|discrete|[cd])[\t,;\n])(?:{_ORANGE_TYPE}[\t,;])+{_ORANGE_TYPE}\n"
    r"(?=(?:.*[\t,;])?[\t,;\n])"
)
# For a column of categories, Orange writes its values in place of a type. That alone looks like any other text.
_LISTS_VALUES = r"(?=.*\S \S)(?=.*[\t,;]).*\n(?=(?:.*[\t,; ])?(?:class|meta)[\s,;])"
_LISTS_THE_FIRST_VALUE = r"(?=[^\t\n]* )(?=(?:[^\t\n]* )?(?P<value>\S++)[ \t].*+\n.*+\n(?P=value)\t).*\n"
ORANGE_START = rf".*\n(?:{_NAMES_A_TYPE}|{_LISTS_VALUES}|{_LISTS_THE_FIRST_VALUE}(?=\t+\n)){_ORANGE_ROLES}"

_GCT_MISSING = re.compile(r'\t"?-666(?:\.0*)?"? *(?=\t|$)')


def read_gct(file: File) -> RawTable:
    """Read a GCT file of version 1.2, or of version 1.3, which also has rows that describe the samples."""
    path, lines = file.path, read_lines(file)
    sizes = [int(size) for size in re.findall(r"\d+", "".join(lines[1:2]))]
    if not re.match(r"\W*#1\.[23]", lines[0]) or len(sizes) not in (2, 4):
        problem = "a GCT file starts with #1.2 or #1.3, then a line with its size."
        raise refusal(path, "bad-header", problem, "Check the first two lines.")
    n_features, n_samples, n_about_features, n_about_samples = [*sizes, 1, 0][:4]
    check_size(path, n_samples, n_features)
    content = filled_lines(lines)[2:]
    n_found = len(content) - 1 - n_about_samples
    if n_found != n_features:
        problem = f"line 2 promises {n_features:,} features, but there are {n_found:,}."
        raise refusal(path, "damaged-file", problem, "Correct that line, or copy the file again.")
    if "#1.3" in lines[0]:
        content = _without_gct_markers(file, content, 1 + n_about_samples)
    about = [clean_text(cells[0]) for _, cells in split_at_tabs(content[1 : 1 + n_about_samples])]
    return matrix_of_samples(path, split_at_tabs(content), 1 + n_about_features, n_samples, Declared(annotations=about))


def _without_gct_markers(file: File, lines: Lines, n_above_values: int) -> Lines:
    """Return the lines with -666, which marks a missing value in GCT 1.3, replaced by empty cells.

    Among the measurements it stays a number if others are also in the minus hundreds.
    """
    values = (_GCT_MISSING.sub("", text) for _, text in lines[n_above_values:])
    may_be_a_measurement = any(re.search(r"\t-\d{3}", text) for text in values)
    end = n_above_values if may_be_a_measurement else len(lines)
    blanked = [(line, _GCT_MISSING.sub("\t", text)) for line, text in lines[1:end]]
    if blanked != lines[1:end]:
        file.findings.append(Finding.of("declared-missing", "Read -666 as a missing value, as GCT 1.3 has it."))
    return [lines[0], *blanked, *lines[end:]]


def filled_lines(lines: list[str]) -> Lines:
    return [(line, text) for line, text in enumerate(lines, 1) if text.strip()]


def split_at_tabs(lines: Iterable[tuple[int, str]]) -> Iterator[NumberedRow]:
    """Split each line at every tab. The rules of CSV do not apply, since these formats do not escape quotes."""
    return ((line, [cell.strip(' "') for cell in text.split("\t")]) for line, text in lines)


def matrix_of_samples(
    path: Path, rows: Iterator[NumberedRow], n_describing: int, n_samples: int, declared: Declared
) -> RawTable:
    """Return a table with a row for each feature: `n_describing` columns about it, then one for each sample."""
    width = n_describing + n_samples

    def checked(line: int, cells: list[str]) -> list[str]:
        if len(cells) < width or any(cells[width:]):
            problem = f"it has {len(cells):,} cells, where {n_samples:,} samples need {width:,}."
            raise refusal(path, "ragged-row", problem, "Correct the file.", place=f", line {line}")
        return cells[:width]

    header = list(map(clean_text, checked(*next(rows))))
    return RawTable(header, text_columns(path, starmap(checked, rows), width), declared, n_describing=n_describing)


def read_orange(file: File) -> TextGrid:
    """Read an Orange table, which starts with a line of names, a line of types and a line of roles."""
    grid = read_delimited(file)
    rows = iter(grid.rows)
    header, (_, types), (_, roles) = islice(rows, 3)
    names = list(map(clean_text, header[1]))
    kind_of = {name: kind.strip() for name, kind in zip(names, types, strict=False)}
    roles_of = {name: set(role.split()) for name, role in zip(names, roles, strict=False)}
    targets = [name for name in roles_of if roles_of[name] & {"class", "c"}]
    about = [name for name in roles_of if roles_of[name] & {"meta", "ignore", "weight", "m", "i", "w"}]
    about += [name for name, kind in kind_of.items() if kind in ("string", "text", "s")]
    nominal = {name for name, kind in kind_of.items() if kind in ("discrete", "d") or " " in kind}
    body = ((line, ["" if cell in ("?", "~") else cell for cell in cells]) for line, cells in rows)
    return TextGrid(chain([header], body), grid.n_lines, declared=Declared(targets, annotations=about, nominal=nominal))


def read_cls(file: File) -> RawTable:
    """Read a .cls file: a line of counts, a line of class names, then the label of each sample in order."""
    path, lines = file.path, list(filter(str.strip, read_lines(file)))
    if len(lines) < 3 or not re.fullmatch(r"\W*\d+\s+\d+(\s+1)?\s*", lines[0]) or not lines[1].startswith("#"):
        problem = "a .cls file of classes has three lines, such as '4 2 1', '# ill well' and '0 0 1 1'."
        raise refusal(path, "bad-header", problem)
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    seen = list(dict.fromkeys(labels))
    findings = []
    if not set(seen) <= set(names):
        if len(seen) > len(names):
            problem = f"it has {len(seen):,} different labels, but names {len(names):,} classes."
            raise refusal(path, "undeclared-value", problem, "Name every class on its second line.")
        positions = list(map(str, range(len(names))))
        name_of = dict(zip(positions if set(seen) <= set(positions) else seen, names, strict=False))
        if list(name_of) != seen:  # GenePattern counts from 0, whereas GSEA goes by first appearance.
            meaning = listed(f"{label} as {quoted(name)}" for label, name in name_of.items())
            message = f"Read {meaning} in {path.name}. GSEA would name them in order of appearance instead."
            findings.append(Finding.of("numbered-classes", message, columns=["class"]))
        labels = [name_of[label] for label in labels]
    declared = Declared(targets=["class"], nominal={"class"}, in_sample_order=True)
    return RawTable(["class"], [TextCells.of(labels)], declared, findings)
