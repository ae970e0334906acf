"""The sheets of an OpenDocument workbook (.ods), as the user sees them.

Calamine gives neither their merged cells nor their percentages, and would lay out a repeated row a million
times before its size could be checked. Finding those takes the same walk that reads the values.
"""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, parse

from dooit_core.measurements.reading.grid import Grid, as_percentage, check_shape, grid_of

_TABLE, _OFFICE, _STYLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{part}:1.0}}" for part in ("table", "office", "style", "text")
)
_VALUES = {"float": "value", "currency": "value", "date": "date-value"}
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}


class OpenDocument:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        with archive.open("content.xml") as content:
            root = parse(content).getroot()
        hidden = {
            style.get(f"{_STYLE}name")
            for style in root.iter(f"{_STYLE}style")
            if style.find(f"{_STYLE}table-properties[@{_TABLE}display='false']") is not None
        }
        self._tables = {
            table.get(f"{_TABLE}name", ""): table
            for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
            if table.get(f"{_TABLE}style-name") not in hidden
        }
        if not self._tables:
            raise ValueError("a document of another kind")
        self.sheets = tuple(self._tables)

    def grid(self, name: str) -> Grid:
        return grid_of(_records(self._tables[name]))


def _records(table: Element) -> Iterator[tuple[int, list[str]]]:
    line = 1
    merged: dict[int, str] = {}  # by column, the text of the latest merged cell that reaches it
    for row in table.iter(f"{_TABLE}table-row"):
        cells: list[str] = []
        start, rows = 0, _count(row, "rows-repeated")
        for cell in row:
            end, text = start + _count(cell, "columns-repeated"), _text(cell)
            covered, across = cell.tag == f"{_TABLE}covered-table-cell", _count(cell, "columns-spanned")
            if text or covered:
                check_shape(line + rows - 1, end)
                cells += [""] * (start - len(cells))
                cells += [merged.get(place, "") if covered else text for place in range(start, end)]
            if across > 1 or _count(cell, "rows-spanned") > 1:
                check_shape(1, start + across)
                merged |= dict.fromkeys(range(start, start + across), text)
            start = end
        if cells:
            yield from ((number, cells) for number in range(line, line + rows))
        line += rows


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)


def _text(cell: Element) -> str:
    kind = cell.get(f"{_OFFICE}value-type", "")
    if kind == "percentage":
        return as_percentage(float(cell.attrib[f"{_OFFICE}value"]))
    if kind in _VALUES:
        return cell.attrib[f"{_OFFICE}{_VALUES[kind]}"]
    for element in cell.iter():
        if element.tag in _SPACES:
            element.text = " "
    return "\n".join("".join(paragraph.itertext()) for paragraph in cell.iterfind(f"{_TEXT}p"))
