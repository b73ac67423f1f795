"""Choosing the sheet of a workbook that holds the table."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import number_text
from hetbench.data.formats.contents import NumberedRow, Sheet, TextGrid, Workbook
from hetbench.data.formats.files import refusal
from hetbench.data.formats.workbook import shown_text
from hetbench.data.layout.grid import ROWS_SAMPLED, filled_rows, header_position
from hetbench.data.names import clean_text, matches, mentioned
from hetbench.data.options import DataOptions

CHOOSE_A_SHEET = Text("Choose one with ", Option("sheet"), ".")


class SeveralSheetsError(InputError):
    """Several sheets of a workbook, or tables of an R file, could each hold the new rows."""

    titles: list[str]

    @classmethod
    def among(cls, path: Path, kind: str, titles: list[str]) -> Self:
        problem = f"{path}: the {kind} {listed(map(quoted, titles))} could each be the new rows."
        error = cls("ambiguous-table", problem, CHOOSE_A_SHEET)
        error.titles = titles
        return error


def unknown_sheet(path: Path, typed: str, titles: Iterable[str]) -> InputError:
    """Return the error for a sheet, or a table of an R file, that the file does not have."""
    message = unknown_name("sheet", typed, titles).message
    return refusal(path, "unknown-sheet", message.cause, *message.remedies)


class _Header(NamedTuple):
    line: int
    names: list[str]


def chosen_sheet(path: Path, book: Workbook, options: DataOptions) -> TextGrid:
    """Return the rows of the sheet that holds the table.

    That is the sheet that the user named, or else the first that names the target. If the table is transposed, it is
    the largest.
    """
    sheets = book.sheets

    @cache
    def header(title: str) -> _Header:
        return _header(sheets[title], options)

    def suitability(title: str) -> tuple[bool, int]:
        names = header(title).names
        if len(names) < 2:
            return False, 0
        if options.transpose:
            return True, len(sheets[title].rows()) * len(names)
        return True, bool(mentioned(options.target, names))

    findings: list[Finding] = []
    if options.sheet is None:
        visible = [title for title, sheet in sheets.items() if sheet.is_visible] or list(sheets)
        title = _with_new_rows(path, sheets, visible, options) or max(visible, key=suitability)
        for other in visible:
            if other != title and not options.transpose and _lists_samples(sheets[title], header(other).names):
                findings.append(_sample_sheet_warning(path, title, other))
    elif found := matches(options.sheet, sheets):
        title = found[0]
    else:
        raise unknown_sheet(path, options.sheet, sheets)

    rows = sheets[title].rows()
    findings += sheets[title].check_formulas()
    unread = listed(quoted(other) for other in sheets if other != title)
    and_not = f", and not {unread}" if unread else ""
    findings.append(Finding.of("sheet", f"Read the sheet {quoted(title)}{and_not}."))
    header_line = None if options.no_header else header(title).line
    return TextGrid(_as_text(rows, header_line), len(rows), separator="", line_word="row", findings=findings)


def _with_new_rows(path: Path, sheets: Mapping[str, Sheet], titles: list[str], options: DataOptions) -> str | None:
    """Return the only sheet that has the run's features, if new rows are being read.

    Several are refused, because a workbook often holds the training rows too.
    """
    if not options.features_sought:
        return None

    def n_features(sheet: Sheet) -> int:
        if options.transpose:
            return options.n_features_among(shown_text(cell) for row in sheet.rows() for cell in row[:10])
        names = _header(sheet, options).names
        return int(bool(names)) if options.no_header else options.n_features_among(names)

    n_found = {title: n_features(sheets[title]) for title in titles}
    fitting = [title for title in titles if 2 * n_found[title] > max(n_found.values())]
    if len(fitting) > 1:
        raise SeveralSheetsError.among(path, "sheets", fitting)
    return fitting[0] if fitting else None


def _header(sheet: Sheet, options: DataOptions) -> _Header:
    rows = ((line, list(map(shown_text, row))) for line, row in enumerate(sheet.rows(), 1))
    sample = list(islice(filled_rows(rows), ROWS_SAMPLED))
    if not sample:
        return _Header(0, [])
    line, names = sample[header_position(sample, options)]
    return _Header(line, [name for name in map(clean_text, names) if name])


def _as_text(rows: list[list[Any]], header_line: int | None) -> Iterator[NumberedRow]:
    for line, row in enumerate(rows, 1):
        as_text = shown_text if line == header_line else _text_with_no_mark
        yield line, list(map(as_text, row))


def _text_with_no_mark(value: Any) -> str:
    """Return a cell as text, writing a number without a decimal mark: 1.234 becomes 1234e-3.

    The number is then unambiguous, and cannot sway the decimal mark of numbers that the sheet stores as text.
    """
    if not isinstance(value, float):
        return str(value)
    digits, _, exponent = number_text(value).partition("e")
    whole, _, fraction = digits.partition(".")
    return f"{whole}{fraction}e{int(exponent or 0) - len(fraction)}" if fraction or exponent else whole


def _lists_samples(sheet: Sheet, samples: list[str]) -> bool:
    """Return whether one of the sheet's first columns consists mostly of these names."""
    rows, names = sheet.rows(), set(samples)
    columns = islice(zip(*rows[: 10 * len(samples)], strict=True), 20)
    return any(len(names.intersection(map(shown_text, column))) >= max(4, len(rows) / 2) for column in columns)


def _sample_sheet_warning(path: Path, title: str, other: str) -> Finding:
    problem = f"The sheet {quoted(title)} looks like a sample sheet: its rows are the columns of {quoted(other)}."
    options = Text(Option("sheet", other), " ", Option("transpose", True), " ", Option("samples", path.name))
    return Finding.of("sample-sheet-as-data", problem, Text("To take the features from there, add ", options, "."))
