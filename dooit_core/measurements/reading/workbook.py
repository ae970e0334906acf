"""The sheets of a workbook, as the user sees them."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol

from dooit_core.errors import InputError
from dooit_core.measurements.reading.grid import Grid, as_percentage, check_shape, grid_of
from dooit_core.measurements.reading.open_document import OpenDocument

MAX_UNPACKED_BYTES = 300 * 2**20

_ZIP_START, _XLS_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}
_FILLED_FAR_RIGHT = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>')
_UNCALCULATED = re.compile(rb'<c r="([A-Z]+\d+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_START, _XLS_START))


class Workbook:
    def __init__(self, content: bytes) -> None:
        with _reporting_damage():
            self._book = _zipped(content) if content.startswith(_ZIP_START) else _Xls(content)
        self.sheets = self._book.sheets

    def grid(self, name: str) -> Grid:
        with _reporting_damage():
            return self._book.grid(name)


def _zipped(content: bytes) -> "OpenDocument | _Xlsx":
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB. "
            "Save the sheet as CSV, or split it."
        )
    return OpenDocument(archive) if "content.xml" in archive.namelist() else _Xlsx(content, archive)


class _Xlsx:
    """Calamine reads the values. It knows no number formats and lays a sheet out as one dense block, so
    the sheet's XML is looked at too: for its extent before it is loaded, and for its percentages.
    """

    def __init__(self, content: bytes, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._paths = self._sheet_paths()
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        self.sheets = tuple(
            sheet.name
            for sheet in self._book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        )

    def grid(self, name: str) -> Grid:
        percentages, uncalculated = self._scan(name)
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [[cell if type(cell) is str else _text(cell) for cell in row] for row in values]
        for row, column in percentages:
            if isinstance(value := values[row][column], int | float):
                rows[row][column] = as_percentage(value)
        for row, column in uncalculated:
            if row >= len(rows) or column >= len(rows[row]):
                raise InputError("The workbook has formulas without results. Open it in Excel and save it.")
            rows[row][column] = "#formula without a saved result"
        return _merged(rows, sheet.merged_cell_ranges)

    def _scan(self, name: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
        """Checks the sheet's extent, and finds its percentages and its formulas that have no result."""
        xml = self._archive.read(self._paths[name])
        last = re.compile(rb'<c r="[A-Z]+(\d+)').match(xml, max(xml.rfind(b"<c ", 0, xml.rfind(b"</c>")), 0))
        rows = int(last[1]) if last else xml.count(b"<row")
        check_shape(rows, 1)
        far_right = {letters.decode() for letters in set(_FILLED_FAR_RIGHT.findall(xml))}
        check_shape(rows, max((xl_cell_to_rowcol(f"{letters}1")[1] + 1 for letters in far_right), default=26))

        styles = "|".join(map(str, self._percent_styles())).encode()
        percent_cell = (
            rb'<c r="([A-Z]+\d+)"[^>]*? s="(?:%s)"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>[^<]' % styles
        )
        percentages = re.findall(percent_cell, xml) if styles else []
        uncalculated = _UNCALCULATED.findall(xml) if b"<f>" in xml else []
        return _places(percentages), _places(uncalculated)

    def _sheet_paths(self) -> dict[str, str]:
        targets = {link.get("Id"): link.get("Target", "") for link in self._part("_rels/workbook.xml.rels")}
        paths = {}
        for sheet in self._part("workbook.xml").iterfind("{*}sheets/{*}sheet"):
            target = targets[next((value for key, value in sheet.items() if key.endswith("}id")), "")]
            paths[sheet.get("name", "")] = target[1:] if target.startswith("/") else f"xl/{target}"
        return paths

    def _percent_styles(self) -> list[int]:
        if "xl/styles.xml" not in self._archive.namelist():
            return []
        styles = self._part("styles.xml")
        formats = _BUILT_IN_PERCENT_FORMATS | {
            custom.get("numFmtId", "")
            for custom in styles.iterfind("{*}numFmts/{*}numFmt")
            if _shows_percent(custom.get("formatCode", ""))
        }
        cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
        return [place for place, style in enumerate(cell_styles) if style.get("numFmtId") in formats]

    def _part(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(f"xl/{path}"))


class _Xls:
    """Read by xlrd, which gives the number formats of this older kind of file."""

    def __init__(self, content: bytes) -> None:
        import olefile
        import xlrd

        # xlrd's own reader of the container never ends if damage has made a loop of its sectors.
        with olefile.OleFileIO(io.BytesIO(content)) as container:
            stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
        self._book = xlrd.open_workbook(file_contents=stream, formatting_info=True, logfile=io.StringIO())
        self.sheets = tuple(sheet.name for sheet in self._book.sheets() if not sheet.visibility)

    def grid(self, name: str) -> Grid:
        sheet = self._book.sheet_by_name(name)
        ranges = [((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells]
        return _merged([list(map(self._shown, row)) for row in sheet.get_rows()], ranges)

    def _shown(self, cell: Any) -> str:
        import xlrd

        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
            return _text(moment.time() if cell.value < 1 else moment)
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = self._book.format_map[self._book.xf_list[cell.xf_index].format_key].format_str
            if _shows_percent(number_format or ""):
                return as_percentage(cell.value)
        return _text(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)


def _merged(rows: list[list[str]], ranges: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> Grid:
    for (top, left), (bottom, right) in ranges:
        for cells in rows[top : bottom + 1]:
            cells[left : right + 1] = [rows[top][left] for _ in cells[left : right + 1]]
    return grid_of((line, cells) for line, cells in enumerate(rows, 1) if cells)


def _shows_percent(number_format: str) -> bool:
    """A quoted or escaped sign is only a label, which does not scale the number."""
    return "%" in re.sub(r'"[^"]*"|\\.', "", number_format)


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    # The libraries fail on damaged bytes in every way, calamine even by a panic, which is no Exception.
    except BaseException as error:
        raise InputError(
            "The file cannot be opened as a workbook: it is damaged, protected by a password or of another "
            "kind. Save it again as XLSX or CSV."
        ) from error


def _places(references: list[bytes]) -> list[tuple[int, int]]:
    return [xl_cell_to_rowcol(reference.decode()) for reference in references]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ").removesuffix(" 00:00:00")
    return str(getattr(cell, "value", cell))  # an error cell holds its text, such as #DIV/0!, as its value
