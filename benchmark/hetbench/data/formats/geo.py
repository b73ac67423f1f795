"""The files of the Gene Expression Omnibus: series matrices, and data sets in SOFT."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import listed, quoted
from hetbench.data.formats.annotated import filled_lines, matrix_of_samples, split_at_tabs
from hetbench.data.formats.contents import Declared, Lines, NumberedRow, RawTable
from hetbench.data.formats.files import File, read_lines, refusal
from hetbench.data.names import clean_text

SERIES_MATRIX_START = r"!(?:Series|Sample)_"
SOFT_START = r"(?i)\^(?:database|dataset|series|platform|sample|annotation)(?: *=|\n)"

_BySample = dict[int, str]  # a value for each sample that has one, by the sample's position


def read_series_matrix(file: File) -> RawTable:
    """Read a series matrix. The characteristics of its samples become annotations."""
    content = filled_lines(read_lines(file))
    table = [(line, text) for line, text in content if not text.startswith(("!", '"!'))]
    if not table or not any("!series_matrix_table_end" in text for line, text in content if line > table[-1][0]):
        raise _cut_short(file, "!series_matrix_table_end")
    about = _about_samples(file, content)
    advice: list[Words] = []
    if len(table) == 1:
        advice = [
            "This series matrix holds no values, as is usual for sequencing.",
            Text(
                "Give the series' supplementary table with ",
                Option("transpose", True),
                ", and this file as ",
                Option("samples"),
                ".",
            ),
        ]
    rows = split_at_tabs(table)
    header = next(rows)
    n_samples = sum(map(bool, header[1][1:]))
    described = [(0, [key, *(values.get(sample, "") for sample in range(n_samples))]) for key, values in about.items()]
    declared = Declared(annotations=list(about), advice=advice)
    return matrix_of_samples(file.path, chain([header], described, rows), 1, n_samples, declared)


def _cut_short(file: File, last_line: str) -> InputError:
    problem = f"it is cut short: the line {last_line} is missing."
    return refusal(file.path, "damaged-file", problem, "Download it again.")


def _about_samples(file: File, content: Lines) -> dict[str, _BySample]:
    """Return the samples' characteristics and GEO's own fields, by name.

    If several have one name, the first characteristic keeps it and the others are renamed.
    """
    entries = _entries(content)
    characteristics = {key.casefold() for key, channel, _ in entries if channel}
    about: dict[str, _BySample] = {}
    renamed = {}
    for (key, channel, n_earlier), values in entries.items():
        name = f"{key}.{n_earlier}" if n_earlier else key
        if not channel and key.casefold() in characteristics:
            name = f"Sample_{name}"
            renamed[name] = f"GEO's field {quoted(key)} as {quoted(name)}"
        elif about.get(name, values) != values:
            name = f"{name}_{channel}"
            renamed[name] = f"{quoted(key)} of {channel} as {quoted(name)}"
        about[name] = values
    if renamed:
        message = f"Kept the descriptions whose name a characteristic has taken: {listed(renamed.values())}."
        file.findings.append(Finding.of("repeated-names", message, columns=renamed))
    return about


def _entries(content: Lines) -> dict[tuple[str, str, int], _BySample]:
    """Return the samples' values by key, channel, and the number of times that the sample had that key before.

    GEO's own fields have no channel. Values cannot be grouped by line, because GEO shifts a sample's characteristics up
    where it lacks one.
    """
    entries: dict[tuple[str, str, int], _BySample] = defaultdict(dict)
    n_seen: Counter[tuple[str, str, int]] = Counter()
    for _, (heading, *cells) in split_at_tabs((line, text) for line, text in content if "!Sample_" in text[:9]):
        field = heading.removeprefix("!Sample_")
        is_characteristic = field.startswith("characteristics")
        for sample, cell in enumerate(cells):
            key, colon, value = cell.partition(":")
            channel = field.rpartition("_")[2]
            if not (colon and is_characteristic):
                key, value, channel = field, cell, ""
            if cell:
                key = clean_text(key)
                entries[key, channel, n_seen[key, channel, sample]].setdefault(sample, value)
                n_seen[key, channel, sample] += is_characteristic  # Further lines of a field only continue it.
    return entries


def read_soft(file: File) -> RawTable:
    """Read a curated data set (GDS). Each type of subset, such as the disease state, becomes an annotation."""
    path, content = file.path, filled_lines(read_lines(file))
    marks = [text.strip().lower() for _, text in content]
    if not any(mark.startswith("^dataset") for mark in marks):
        problem = (
            "it is a GEO SOFT file of a series, a platform or a sample, and only those of data sets (GDS) are read."
        )
        raise refusal(path, "unsupported-format", problem, "Download the series matrix instead.")
    if not {"!dataset_table_begin", "!dataset_table_end"} <= set(marks):
        raise _cut_short(file, "!dataset_table_end")
    first, end = marks.index("!dataset_table_begin") + 1, marks.index("!dataset_table_end")
    about = _subsets(content[:first])
    in_a_subset = set().union(*about.values())
    rows = split_at_tabs(content[first:end])
    line, header = next(rows)
    # The "full" files describe each probe in more columns, after the samples.
    width = max(at for at, name in enumerate(header, 1) if name in in_a_subset or re.fullmatch(r"GSM\d+", name))
    header = header[:width]
    n_describing = 2 if header[1] == "IDENTIFIER" else 1
    described = [(0, [kind, *(subsets.get(name, "") for name in header[1:])]) for kind, subsets in about.items()]
    values: Iterator[NumberedRow] = ((line, cells[:width]) for line, cells in rows)
    declared = Declared(targets=list(about) if len(about) == 1 else [], annotations=list(about))
    return matrix_of_samples(
        path, chain([(line, header)], described, values), n_describing, width - n_describing, declared
    )


def _subsets(content: Lines) -> dict[str, dict[str, str]]:
    """Return, for each type of subset, the subset that each sample is in."""
    about: dict[str, dict[str, str]] = defaultdict(dict)
    for section in "\n".join(text for _, text in content).split("\n^"):
        if subset := dict(re.findall(r"(?m)^!subset_(\w+) *=(.*)", section)):
            samples = map(clean_text, subset["sample_id"].split(","))
            about[clean_text(subset["type"])].update(dict.fromkeys(samples, subset["description"]))
    return about
