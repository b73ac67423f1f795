"""Delimited text with lines of its own above the table: GCT, GEO series matrices, Orange tables and .cls files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap
from pathlib import Path

from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import Columns, Declared, Grid, NumberedRow
from hetbench.data.formats.delimited import read_delimited
from hetbench.data.formats.files import File, check_size, read_lines, refusal
from hetbench.data.names import clean_text

_ORANGE_TYPE = r"(?:continuous|discrete|string|text|time|[cdst]|[^\t,\n]+ [^\t,\n]+)?"
_ORANGE_ROLE = r"(?:(?:class|meta|ignore|weight|[cmiw]|\w+=[^\s,]+) ?)*"
ORANGE_START = (
    rf".*\n(?=(?:.*[\t,])?(?:continuous|discrete|[cd])[\t,\n])(?:{_ORANGE_TYPE}[\t,])+{_ORANGE_TYPE}\n"
    rf"(?=(?:.*[\t,])?[\t,\n])(?:{_ORANGE_ROLE}[\t,])*{_ORANGE_ROLE}\n"
)


def read_gct(file: File) -> Columns:
    """Version 1.2, or 1.3 with its rows that describe the samples."""
    path, lines = file.path, read_lines(file)
    sizes = [int(size) for size in re.findall(r"\d+", "".join(lines[1:2]))]
    if not re.match(r"\W*#1\.[23]", lines[0]) or len(sizes) not in (2, 4):
        problem = "a GCT file starts with #1.2 or #1.3, then a line with its size."
        raise refusal(path, f"{problem} Check the first two lines.")
    n_features, n_samples, n_about_features, n_about_samples = [*sizes, 1, 0][:4]
    check_size(path, n_samples, n_features)
    content = _filled_lines(lines)[2:]
    n_found = len(content) - 1 - n_about_samples
    if n_found != n_features:
        problem = f"line 2 promises {n_features:,} features, but there are {n_found:,}."
        raise refusal(path, f"{problem} Correct that line, or copy the file again.")
    about = [clean_text(cells[0]) for _, cells in _split(content[1 : 1 + n_about_samples])]
    return _matrix(path, _split(content), 1 + n_about_features, n_samples, Declared(annotations=about))


def read_series_matrix(file: File) -> Columns:
    content = _filled_lines(read_lines(file))
    table = [(line, text) for line, text in content if not text.startswith(("!", '"!'))]
    if not table or not any("!series_matrix_table_end" in text for line, text in content if line > table[-1][0]):
        raise refusal(file.path, "it is cut short: the line !series_matrix_table_end is missing. Download it again.")
    about = _about_samples(content)
    rows = _split(table)
    header = next(rows)
    n_samples = sum(map(bool, header[1][1:]))
    described = [(0, [key, *(values.get(sample, "") for sample in range(n_samples))]) for key, values in about.items()]
    advice = ""
    if len(table) == 1:
        remedy = "Give the series' supplementary table with --transpose, and this file as --samples."
        advice = f"This series matrix holds no values, as is usual for sequencing. {remedy}"
    declared = Declared(annotations=list(about), advice=advice)
    return _matrix(file.path, chain([header], described, rows), 1, n_samples, declared)


def _about_samples(content: list[tuple[int, str]]) -> dict[str, dict[int, str]]:
    """The `key: value` entries of !Sample_characteristics lines, and the other !Sample_ lines, by key and sample."""
    about: dict[str, dict[int, str]] = {}
    for _, (field, *cells) in _split((line, text) for line, text in content if "!Sample_" in text[:9]):
        for sample, cell in enumerate(cells):
            # By key and not by line, as GEO shifts a sample's entries up where it lacks one.
            key, colon, value = cell.partition(":")
            if not (colon and field.startswith("!Sample_characteristics")):
                key, value = field.removeprefix("!Sample_"), cell
            if cell:
                about.setdefault(clean_text(key), {}).setdefault(sample, value)
    return about


def _filled_lines(lines: list[str]) -> list[tuple[int, str]]:
    return [(line, text) for line, text in enumerate(lines, 1) if text.strip()]


def _split(lines: Iterable[tuple[int, str]]) -> Iterator[NumberedRow]:
    """At every tab. These formats do not escape a quote within a value, so the rules of CSV would not do."""
    return ((line, [cell.strip(' "') for cell in text.split("\t")]) for line, text in lines)


def _matrix(path: Path, rows: Iterator[NumberedRow], n_describing: int, n_samples: int, declared: Declared) -> Columns:
    width = n_describing + n_samples

    def checked(line: int, cells: list[str]) -> list[str]:
        if len(cells) < width or any(cells[width:]):
            problem = f"it has {len(cells):,} cells, where {n_samples:,} samples need {width:,}. Correct the file."
            raise refusal(path, problem, f", line {line}")
        return cells[:width]

    header = list(map(clean_text, checked(*next(rows))))
    return Columns(header, text_columns(path, starmap(checked, rows), width), declared, n_describing=n_describing)


def read_orange(file: File) -> Grid:
    """A line of names, a line of types and a line of roles."""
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
    return Grid(chain([header], body), grid.n_lines, declared=Declared(targets, annotations=about, nominal=nominal))


def read_cls(file: File) -> Columns:
    """The classes of the samples, in their order: a line of counts, a line of names, then a label for each sample."""
    path, lines = file.path, list(filter(str.strip, read_lines(file)))
    if len(lines) < 3 or not re.fullmatch(r"\W*\d+\s+\d+(\s+1)?\s*", lines[0]) or not lines[1].startswith("#"):
        raise refusal(path, "a .cls file of classes has three lines, such as '4 2 1', '# ill well' and '0 0 1 1'.")
    names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
    seen = list(dict.fromkeys(labels))
    findings = []
    if not set(seen) <= set(names):
        if len(seen) > len(names):
            raise refusal(path, f"it has {len(seen):,} different labels, but names {len(names):,} classes.")
        positions = list(map(str, range(len(names))))
        name_of = dict(zip(positions if set(seen) <= set(positions) else seen, names, strict=False))
        if list(name_of) != seen:  # GenePattern counts from 0, where GSEA goes by first appearance
            meaning = listed(f"{label} as {quoted(name)}" for label, name in name_of.items())
            message = f"Read {meaning} in {path.name}. GSEA would name them in order of appearance instead."
            findings.append(Finding.of("numbered-classes", message, ["class"]))
        labels = [name_of[label] for label in labels]
    declared = Declared(targets=["class"], nominal={"class"}, in_sample_order=True)
    return Columns(["class"], [TextCells.of(labels)], declared, findings)
