"""Excel workbooks."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from hetbench.data.readers.grid import ROWS_SAMPLED, Row, filled, grid_table, header_position
from hetbench.data.readers.names import mentions
from hetbench.data.readers.table import Table, check_archive, check_size, listed, quoted, refusal, tidy


def read_workbook(path: Path, target: Sequence[str]) -> Table:
    check_archive(path)
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which do not bear on the values

        @cache
        def book(results: bool) -> Any:
            file = stack.enter_context(path.open("rb"))
            return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)

        def cells(title: str, results: bool) -> Iterator[Any]:
            book(results)[title].reset_dimensions()  # some programs declare too small a range
            return book(results)[title].iter_rows()

        def rows(title: str) -> Iterator[Row]:
            # openpyxl gives formulas or their results, and a result that was never computed looks like an empty cell.
            results = None
            for line, row in enumerate(cells(title, False), 1):
                check_size(path, line, len(row))
                if formulas := [at for at, cell in enumerate(row) if cell.data_type == "f"]:
                    results = results or enumerate(cells(title, True), 1)
                    row = next(computed for number, computed in results if number == line)
                for cell in (row[at] for at in formulas):
                    if cell.value is None and cell.data_type == "n":
                        problem = "its formula has no saved result. Open the workbook in a spreadsheet and save it."
                        raise refusal(path, problem, f", cell {cell.coordinate}")
                yield line, [_text(cell.value) for cell in row]

        def suitability(title: str) -> tuple[bool, bool]:
            sample = list(islice(filled(rows(title)), ROWS_SAMPLED))
            header = set(map(tidy, sample[header_position(sample, target)][1])) if sample else set()
            return len(header) > 1 and mentions(target, header), len(header) > 1

        sheets = book(False).worksheets
        titles = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
        title = max(titles, key=suitability) if len(titles) > 1 else titles[0]
        table = grid_table(path, rows(title), target, is_sheet=True)
    others = listed(quoted(sheet.title) for sheet in sheets if sheet.title != title)
    table.notes.insert(0, f"Read the sheet {quoted(title)}{f', and not {others}' if others else ''}.")
    table.expects_point = False
    return table


def _text(value: Any) -> str:
    if isinstance(value, float):
        # 1.234 becomes 1234e-3: it is then neither in doubt itself, nor a clue to numbers that were stored as text.
        sign, digits, exponent = Decimal(repr(value)).as_tuple()
        return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    return "" if value is None else str(value)
