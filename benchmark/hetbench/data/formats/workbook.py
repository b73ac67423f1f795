"""Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import cache, partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import number_text
from hetbench.data.formats.contents import Sheet, TextGrid, Workbook
from hetbench.data.formats.delimited import read_delimited
from hetbench.data.formats.files import File, check_archive, check_size, refusal

_CELL = re.compile(rb' r="([A-Z]+)(\d+)"([^>]*)(?<!/)>(.*?)</[\w:]*c>', re.DOTALL)
_FORMULA = re.compile(rb"[<:]f[ >/]")


def read_workbook(file: File) -> Workbook | TextGrid:
    path = file.path
    with path.open("rb") as stream:
        if path.suffix.lower() == ".xls" and stream.read(2) not in (b"\xd0\xcf", b"PK"):
            return read_delimited(file)  # Instruments give text files this suffix, so that Excel opens them.
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
    members = _xml_members(path)

    @cache
    def rows(title: str) -> list[list[Any]]:
        if title in members:
            _check_extent(path, members[title])
        return book.get_sheet_by_name(title).to_python(skip_empty_area=False)

    def check_formulas(title: str) -> list[Finding]:
        return _check_formulas(path, members[title], rows(title)) if title in members else []

    sheets = {}
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            is_visible = sheet.visible == SheetVisibleEnum.Visible
            sheets[sheet.name] = Sheet(is_visible, partial(rows, sheet.name), partial(check_formulas, sheet.name))
    return Workbook(sheets)


def shown_text(value: Any) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _xml_members(path: Path) -> dict[str, str]:
    """Return where each sheet's XML is stored in an .xlsx archive, or nothing for another format.

    The XML is needed because calamine does not tell formulas or errors from other cells.
    """
    if not zipfile.is_zipfile(path):
        return {}
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    member = {link.get("Id"): "xl/" + link.attrib["Target"].removeprefix("/").removeprefix("xl/") for link in links}
    return {sheet.attrib["name"]: member[id] for sheet in sheets for key, id in sheet.items() if key.endswith("}id")}


def _sheet_xml(path: Path, member: str) -> bytes:
    with zipfile.ZipFile(path) as archive:
        return archive.read(member)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_extent(path: Path, member: str) -> None:
    """Refuse a sheet with a value in a far corner, since calamine would fill the whole rectangle in memory."""
    xml = _sheet_xml(path, member)
    with_value = rb'"[^>]*(?<!/)>'
    far_right = re.findall(rb' r="([A-Z]{3})\d+' + with_value, xml)
    far_down_and_right = re.findall(rb' r="([A-Z]{2})\d{5}', xml)
    if far_right or far_down_and_right:
        n_rows = max(map(int, re.findall(rb' r="[A-Z]+(\d{4,})' + with_value, xml)), default=0)
        check_size(path, n_rows, max(map(_column_number, {*far_right, *far_down_and_right})))


def _check_formulas(path: Path, member: str, rows: list[list[Any]]) -> list[Finding]:
    """Keep uncomputed formulas and errors such as #DIV/0! from passing for missing values, as calamine gives them.

    Errors are written into `rows`. A program that writes formulas without computing them saves either no results, which
    is refused, or 0 for every one, which gets a warning.
    """
    xml = _sheet_xml(path, member)
    if not _FORMULA.search(xml) and b' t="e"' not in xml:
        return []
    results, columns = set(), {}
    for letters, row, attributes, content in _CELL.findall(xml):
        saved = re.search(rb"[<:]v>([^<]+)", content)
        result, at = saved[1] if saved else b"", _column_number(letters) - 1
        if b't="e"' in attributes and result:
            if int(row) <= len(rows) and at < len(rows[0]):
                rows[int(row) - 1][at] = result.decode()
        elif _FORMULA.search(content):
            if not result and b't="str"' not in attributes:
                raise refusal(
                    path,
                    "formula-without-result",
                    "its formula has no saved result.",
                    "Open the workbook in a spreadsheet and save it.",
                    place=f", cell {letters.decode()}{row.decode()}",
                )
            results.add(result)
            columns[letters.decode()] = at
    if results != {b"0"}:
        return []
    headings = {letters: _heading(rows, at) for letters, at in columns.items()}
    which = listed(f"{letters} ({quoted(heading)})" for letters, heading in headings.items())
    problem = f"Every formula in column {which} gives 0, so they were probably never computed."
    remedies = (
        "Recalculate the workbook in a spreadsheet and save it.",
        Text("To leave the column out, use ", Option("drop"), "."),
    )
    return [Finding.of("uncomputed-formulas", problem, *remedies, columns=headings.values())]


def _heading(rows: list[list[Any]], at: int) -> str:
    return next((shown_text(row[at]) for row in rows if row[at] != ""), "")
