"""Transposing a table that has one column for each sample into one that has a row for each."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.columns.cell_kinds import is_number, is_word
from hetbench.data.columns.notation import plain_values
from hetbench.data.formats.cells import TextCells, text_columns
from hetbench.data.formats.contents import RawTable
from hetbench.data.formats.files import check_size, refusal
from hetbench.data.layout.artefacts import artefact_rows, is_marker_column
from hetbench.data.names import mentioned, number_repeats
from hetbench.data.options import DataOptions


def transposed(path: Path, raw: RawTable, options: DataOptions) -> RawTable:
    """Return the table with a row for each sample, leaving out the columns that describe the features.

    If the format does not say which columns those are, they are recognised by holding mostly words.
    """
    header, findings = raw.names, list(raw.findings)
    cells = [column if isinstance(column, TextCells) else TextCells.of(column.texts()) for column in raw.cells]
    # In new rows an empty sample is kept, and the schema later tells which columns are descriptions.
    are_new = bool(options.features_sought)
    if are_new and not raw.n_describing and (at := _with_the_features(cells, options)):
        header = [header[at], *header[:at], *header[at + 1 :]]
        cells.insert(0, cells.pop(at))
    first = cells[0].texts()
    has_names = raw.n_describing > 0 or not header[0] or _are_names(first) or options.n_features_among(first[:1]) > 0
    first_sample = max(raw.n_describing, 1) if has_names else 0
    samples = [at for at in range(first_sample, len(header)) if not cells[at].are_blank() or (are_new and header[at])]
    markers = [at for at, name in enumerate(header) if is_marker_column(name, cells[at])]
    samples = [at for at in samples if at not in markers]
    if not (raw.n_describing or are_new):
        wordy = [at for at in samples if _are_mostly_words(cells[at].first_texts(20_000))]
        if 0 < len(wordy) < len(samples) / 2:
            left_out = [header[at] for at in wordy]
            message = f"Left out, as descriptions and not samples: {listed(map(quoted, left_out))}."
            findings.append(Finding.of("feature-descriptions", message, columns=left_out))
            samples = sorted(set(samples) - set(wordy))
    if not samples:
        problem = "it has no column of values."
        raise refusal(path, "no-samples", problem, "In a transposed table, each sample is one column.")
    check_size(path, len(samples), len(first))
    names = [name if has_names and name else str(number) for number, name in enumerate(first, 1)]
    how = "named by the first" if has_names else "numbered"
    findings.append(Finding.of("transposed", f"Read each column as a sample, with the features {how}."))
    distinct_names = number_repeats(names)
    declared = replace(raw.declared, artefacts={distinct_names[row] for row in artefact_rows(cells, markers)})
    ids = [header[at] for at in samples]
    rows = (cells[at].texts() for at in samples)
    if has_names and not raw.n_describing and _holds_values(header[0], names, options):
        rows = ([header[at], *cells[at].texts()] for at in samples)
        names.insert(0, header[0])
        if len(set(ids)) < len(ids) or mentioned(options.target, header[:1]) or options.n_features_among(header[:1]):
            ids = [str(at + 1) for at in samples]  # A table without a header would give the same names.
    return RawTable(
        names,
        text_columns(path, rows, len(names)),
        declared,
        findings,
        ids=np.array(ids, object),
        lines=np.array(list(map(quoted, ids))),
        line_word="sample",
        column_word="feature",
        separator=raw.separator,
        is_transposed=True,
    )


def _holds_values(corner: str, names: list[str], options: DataOptions) -> bool:
    """Return whether the first row is a row of the table, as its first cell names the target or another role."""
    if options.no_header or not corner or corner in names:
        return False
    typed = [role for role in options.roles if "*" not in role and not mentioned([role], names)]
    return bool(mentioned(typed, [corner]) or options.n_features_among([corner]))


def _with_the_features(cells: list[TextCells], options: DataOptions) -> int:
    """Return the column that names most of the run's features. Numbers are ignored, as a sample may have them."""
    n_named = [options.n_features_among(filter(is_word, column.first_texts(2000))) for column in cells]
    return n_named.index(max(n_named))


def _are_mostly_words(cells: list[str]) -> bool:
    return 2 * sum(map(is_word, cells)) > len(cells)


def _are_names(cells: list[str]) -> bool:
    """Return whether cells can be feature names: words, distinct integers such as probe IDs, or ordered numbers."""
    if _are_mostly_words(cells):
        return True
    if not all(map(is_number, cells)) or len(set(cells)) < 0.9 * len(cells):
        return False
    if all(map(str.isdigit, cells)):
        return True
    values = plain_values([cell.replace(",", ".") for cell in cells])
    ordered = np.sort(values)
    return np.array_equal(values, ordered) or np.array_equal(values, ordered[::-1])
