"""Tables as CSV or XLSX bytes, in which text stays text."""

import io
import math
from collections.abc import Callable, Mapping
from datetime import date
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dooit_core.errors import InputError

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

# A spreadsheet runs a CSV cell that starts like this as a formula; a leading apostrophe prevents it.
# Apostrophes that the text already has in front are guarded too, so that reading back is exact.
_FORMULA_START = r"'*[=+\-@\t\r]"
_PLAIN_NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
_ROWS_AT_ONCE = 5000


def csv_bytes(table: pd.DataFrame, *, byte_order_mark: bool = False) -> bytes:
    """Excel needs the byte-order mark to read UTF-8; programs reading a pipe are better off without."""
    texts = table.select_dtypes(include=["str", "object", "category"])
    guarded = table.assign(**{str(column): _guarded(texts[column]) for column in texts})
    guarded.columns = pd.Index(_guarded(table.columns.to_series()))
    text = guarded.to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8-sig" if byte_order_mark else "utf-8")


def unguarded(cells: pd.Series) -> pd.Series:
    """Text cells read from a CSV, as they were before `csv_bytes` wrote them."""
    return cells.mask(cells.str.match("'" + _FORMULA_START), cells.str.slice(1))


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(buffer, options) as book:
        for name, table in sheets.items():
            _fill(book.add_worksheet(name), table)
    return buffer.getvalue()


def _fill(sheet: "Worksheet", table: pd.DataFrame) -> None:
    """By type, since XlsxWriter's own `write` would turn "=…" into a formula and an address into a link."""
    if len(table) >= sheet.xls_rowmax or table.shape[1] > sheet.xls_colmax:
        raise InputError("This table is too large for an Excel sheet. Export it as CSV.")
    sheet.freeze_panes(1, 0)
    for place, (heading, cells) in enumerate(table.items()):
        width = max(len(str(cell)) for cell in [heading, *cells.head(100).to_list()])
        sheet.set_column(place, place, min(width + 2, 70))
        sheet.write_string(0, place, str(heading))

    def write_any(row: int, place: int, cell: object) -> None:
        if isinstance(cell, bool | np.bool_):
            sheet.write_boolean(row, place, cell)
        elif isinstance(cell, Real) and math.isfinite(cell):
            sheet.write_number(row, place, cell)
        elif isinstance(cell, date):
            sheet.write_datetime(row, place, cell)
        else:
            sheet.write_string(row, place, str(cell))

    def writer_for(cells: pd.Series) -> Callable[..., object]:
        if cells.dtype.kind in "iuf" and not np.isinf(cells).any():
            return sheet.write_number
        return sheet.write_string if isinstance(cells.dtype, pd.StringDtype) else write_any

    # Several times faster than `to_excel`, which makes and styles an object for each cell, empty or not.
    writers = [writer_for(cells) for _, cells in table.items()]
    for start in range(0, len(table), _ROWS_AT_ONCE):
        block = table.iloc[start : start + _ROWS_AT_ONCE]
        values = block.astype(object).to_numpy(na_value="")
        rows, places = np.nonzero(values != "")
        for row, place, cell in zip(
            (rows + start + 1).tolist(), places.tolist(), values[rows, places], strict=True
        ):
            writers[place](row, place, cell)


def _guarded(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    runs = text.str.match(_FORMULA_START, na=False) & ~text.str.fullmatch(_PLAIN_NUMBER, na=False)
    return text.mask(runs, "'" + text)
