"""Whatever is read gives a sound result or an InputError."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dooit_core.chemistry.names import Directory
from dooit_core.errors import InputError
from dooit_core.measurements.reading.cells import measurement
from dooit_core.measurements.reading.compounds import Compounds
from dooit_core.measurements.reading.headings import meanings
from dooit_core.measurements.reading.reader import read_table
from dooit_core.measurements.reading.recipes import Recipes
from dooit_core.measurements.reading.unit_names import unit_named
from dooit_core.measurements.reading.workbook import Workbook
from dooit_core.measurements.traces import read_trace
from dooit_core.spreadsheets import xlsx_bytes

TABLES = [
    "solute,solvent_1,solvent_2,fraction_1,fraction_basis,temperature_K,log10_x\n"
    "caffeine,ethanol,water,0.3,mass,298.15,-2\ncaffeine,DMSO,,,,310,-1.7",
    "Drug,Solvent,T (°C),Solubility (mg/mL),SD,Density (g/mL),pH\n"
    "caffeine,ChCl:urea 1:2,25,21,0.3,1.1,\ncaffeine,PBS,37,<LOQ,,,7.4",
    "API,HBA,HBD,Molar ratio,Water (wt%),T/K,10^3 x\n"
    "caffeine,ChCl,urea,1:2,20,298,9\ncaffeine,ChCl,glycerol,1:1,0,298,7",
    "Solubility (mg/g) of caffeine in ethanol + water,,\nw1,25 °C,37 °C\n0,21,35\n0.5,60,80",
]
HEADINGS = "solute|SMILES|CAS|solvent|solvent_3|cosolvent|DES|ratio|w2|x1|x|ln x|unit|T|Rep 1|bound|0.2|Water"
CELLS = (
    "|-|0|1|-1|100|1e308|1e-320|1,234|0:0|1:2:3|50%|<0|>1|5 ± 9|nan|inf|water|TEG|olive oil|O.CCO|[Na+]|C1CC("
    '|ethanol + water|mass|mg/mL|mean|=1+1|<b>|{}|"|²|٣'
)
WORDS = (
    "ethanol|water|ChCl|urea|PEG 400|olive oil|1,2-propanediol|reline|1:2|0:0|40:60|1:2:3|0|20|0.3|100|%|wt%"
    "|v/v|by mass|mol%|x =|w=|in|with|+|:|/|-|,|(|)|[|]|٣"
)
anything = st.sampled_from(f"{HEADINGS}|{CELLS}".split("|")) | st.text(max_size=6)


@st.composite
def damaged_tables(draw, tables=TABLES):
    rows = [line.split(",") for line in draw(st.sampled_from(tables)).splitlines()]
    for _ in range(draw(st.integers(1, 3))):
        row = rows[draw(st.integers(0, len(rows) - 1))]
        place = draw(st.integers(0, len(row)))
        row[place : place + draw(st.sampled_from([1, 1, 1, 0, 9]))] = [draw(anything)]
    text = io.StringIO()
    csv.writer(text, delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    return text.getvalue().encode()


@pytest.fixture(scope="module")
def directory():
    return Directory()


@settings(max_examples=100)
@given(st.one_of(damaged_tables(), damaged_tables(), st.binary(max_size=40)), st.booleans())
def test_any_file_gives_a_table_or_an_input_error(directory, content, queries):
    with suppress(InputError):
        reading = read_table(content, directory, queries=queries)
        table = reading.checked(skip_bad_rows=True)[reading.failures == ""]
        assert np.allclose(table.filter(regex=r"^fraction_\d+$").sum(axis=1), 1)
        assert table["temperature_K"].between(170, 500).all()
        assert queries or ((table["log10_x"] < 0) | (table.get("bound", "") != "")).all()


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS.split("|")), min_size=1, max_size=8), st.sampled_from([" ", ""]))
def test_any_recipe_gives_fractions_or_an_input_error(directory, words, gap):
    try:
        fractions = Recipes(Compounds(directory, {})).parse(gap.join(words)).fractions
    except InputError:
        return
    assert not fractions or (min(fractions) >= 0 and sum(fractions) == pytest.approx(1))


def joined(pieces):
    return st.lists(st.sampled_from(pieces.split("|")), min_size=1, max_size=7).map("".join)


@settings(max_examples=300)
@given(joined("1|0|999|.|,|'| |e|-|+|±|(|)|×10|^|⁻³|<|LOQ|%|mg/mL|٣|½"), st.sampled_from(["", ",", "."]))
def test_any_cell_gives_a_number_or_nothing(cell, thousands):
    value, sd, bound, _ = measurement(cell, thousands)
    assert bound in ("", "<", ">")
    assert not sd < 0
    assert np.isnan(value) or any(map(str.isnumeric, cell))


@settings(max_examples=300)
@given(joined("solubility|log|ln|10|^3|999|-|x|w|1|mg|g|100|/|mL|mol|%|(|)| |T|°C|=|SD|in|water|ratio|:|²|٣"))
def test_any_heading_has_a_meaning_and_any_unit_reads_back(heading):
    assert meanings(heading)
    if named := unit_named(heading):
        assert unit_named(named.label).unit == named.unit


@cache
def saved_workbook(suffix):
    if suffix == "xlsx":
        return xlsx_bytes({"Data": pd.read_csv(io.StringIO(TABLES[1]))})
    return (Path(__file__).parent / "saved" / f"libreoffice.{suffix}").read_bytes()


@st.composite
def damaged_workbooks(draw):
    """A ZIP's checksum would catch a changed byte, so there a value in the XML is changed instead."""
    suffix, random = draw(st.sampled_from(["xls", "xlsx", "ods"])), draw(st.randoms(use_true_random=True))
    content = bytearray(saved_workbook(suffix))
    if suffix == "xls":
        for _ in range(4):
            content[random.randrange(8, len(content))] = random.randrange(256)
        return bytes(content)
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(packed, "w") as damaged:
        for name in whole.namelist():
            part = whole.read(name)
            if re.search(r"content|sheet1|workbook\.xml$", name) and random.random() < 0.7:
                found = random.choice(list(re.finditer(rb'(?<==")[^"]{0,12}(?=")|(?<=>)[^<]+', part)))
                value = random.choice(
                    [b"", b"-1", b"0", b"3", b"1e999", b"99999999999", b"XFD1048576", b"A0", b"<"]
                )
                part = part[: found.start()] + value + part[found.end() :]
            damaged.writestr(name, part)
    return packed.getvalue()


@settings(max_examples=90)
@given(damaged_workbooks())
def test_any_workbook_gives_cells_or_an_input_error(content):
    with suppress(InputError):
        workbook = Workbook(content)
        for grid in map(workbook.grid, workbook.sheets):
            assert len(grid.cells) == len(set(grid.lines))


@given(damaged_tables(["Time,Temp (°C),Heat flow\n" + "".join(f"{n},{20 + n},0.{n}\n" for n in range(11))]))
def test_any_trace_gives_points_or_an_input_error(content):
    with suppress(InputError):
        trace = read_trace(content, "trace")
        assert np.isfinite([trace.x, trace.signal]).all()
