"""Users' text stays text."""

import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dooit_core.errors import InputError
from dooit_core.spreadsheets import csv_bytes, unguarded, xlsx_bytes

AWKWARD = ["=1+1", "{=1+1}", "@SUM(A1)", "+A1", "-A1", "'=x", "<b>", "[Na+].[Cl-]", "*a*", "http://a.example"]


def test_a_workbook_holds_text_as_text():
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"s": pd.DataFrame({"=heading": AWKWARD})})))["s"]
    cells = [cell for (cell,) in sheet]
    assert [cell.value for cell in cells] == ["=heading", *AWKWARD]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+A1", "-A1"])
def test_no_csv_cell_starts_a_formula(text):
    assert csv_bytes(pd.DataFrame({text: [text], "n": [-1.5]})).decode() == f"'{text},n\n'{text},-1.5\n"


@given(st.lists(st.text("'=+-@1.a,\"", min_size=1), min_size=1))
def test_csv_text_reads_back_unchanged(texts):
    read = pd.read_csv(io.BytesIO(csv_bytes(pd.DataFrame({"a": texts}))), dtype="str", keep_default_na=False)
    assert unguarded(read["a"]).to_list() == texts


def test_a_workbook_keeps_every_type_and_gap():
    day = datetime(2024, 5, 6, 7, 8)
    columns = {
        "text": ["007", None, "<r>a</r>"],
        "number": [0.1, float("nan"), 1e-300],
        "unbounded": [float("inf"), 0.0, None],
        "count": pd.array([None, 0, 2], dtype="Int64"),
        "flag": [True, False, True],
        "category": pd.Categorical(["=a", None, "1"]),
        "date": [day, None, day],
        "mixed": [1.5, "=1+1", None],
    }
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes({"s": pd.DataFrame(columns)})))["s"]
    assert list(sheet.values) == [
        tuple(columns),
        ("007", 0.1, "inf", None, True, "=a", day, 1.5),
        (None, None, 0, 0, False, None, None, "=1+1"),
        ("<r>a</r>", 1e-300, None, 2, True, "1", day, None),
    ]
    assert "".join(cell.data_type for cell in sheet[3] if cell.value is not None) == "nnbs"


def test_a_long_workbook_keeps_its_order_and_one_too_long_is_refused():
    table = pd.DataFrame({"n": range(5003)})
    pd.testing.assert_frame_equal(
        pd.read_excel(io.BytesIO(xlsx_bytes({"s": table})), engine="openpyxl"), table
    )
    with pytest.raises(InputError, match="as CSV"):
        xlsx_bytes({"s": pd.DataFrame({"n": range(2**20)})})
