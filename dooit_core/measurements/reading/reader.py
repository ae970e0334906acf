"""Reads a file, step by step: its cells, its layout, what its columns mean, then its rows."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dooit_core.chemistry.names import Directory
from dooit_core.errors import InputError
from dooit_core.measurements.reading.columns import Columns
from dooit_core.measurements.reading.compounds import Compounds
from dooit_core.measurements.reading.grid import MAX_BYTES, Grid, check_bytes, frame_grid, text_grid
from dooit_core.measurements.reading.layout import Layout, find_layout, heading_score
from dooit_core.measurements.reading.meanings import Rank, Role
from dooit_core.measurements.reading.options import Question, ReadOptions, UndecidedError, quoted
from dooit_core.measurements.reading.reading import Reading
from dooit_core.measurements.reading.recipes import Recipes
from dooit_core.measurements.reading.rows import read_rows
from dooit_core.measurements.reading.share_columns import settle_shares
from dooit_core.measurements.reading.titles import stated_in_titles
from dooit_core.measurements.reading.unit_names import basis_named
from dooit_core.measurements.reading.value_columns import settle_values
from dooit_core.measurements.reading.workbook import Workbook, is_workbook

Source = str | Path | bytes | pd.DataFrame

_GAPS = {
    "solute": Question("solute", "Which solute is the table about? It has no column such as 'solute'."),
    "solvent": Question("solvent", "Which solvent is the table about? It has no column such as 'solvent'."),
    "temperature": Question(
        "temperature", "At which temperature? The table has no column such as 'T (°C)'.", ("25 °C", "37 °C")
    ),
}


def read_table(
    source: Source,
    directory: Directory,
    name: str = "",
    options: ReadOptions | None = None,
    *,
    queries: bool = False,
) -> Reading:
    """Raises InputError only for a fault of the whole file; questions and bad rows are in the result."""
    options = options or ReadOptions()
    reading = Reading(name or (Path(source).name if isinstance(source, str | Path) else "the table"))
    if isinstance(source, pd.DataFrame):
        return _read_grid(reading, frame_grid(source), directory, options, queries)
    content = source if isinstance(source, bytes) else _content(Path(source))
    check_bytes(len(content))
    if not is_workbook(content):
        return _read_grid(reading, text_grid(content, heading_score), directory, options, queries)

    workbook = Workbook(content)
    grids = _sheets_with_tables(workbook, options.sheet)
    reading = replace(reading, sheets=workbook.sheets)
    if len(grids) > 1:
        question = Question(
            "sheet", "The workbook has tables on several sheets. Which one is to be read?", tuple(grids)
        )
        return replace(reading, questions=(question,))
    [(sheet, grid)] = grids.items()
    notes = (f"Read the sheet {quoted(sheet)}.",) if len(workbook.sheets) > 1 else ()
    return _read_grid(replace(reading, sheet=sheet, notes=notes), grid, directory, options, queries)


def _content(path: Path) -> bytes:
    try:
        check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _sheets_with_tables(workbook: Workbook, wanted: str) -> dict[str, Grid]:
    if wanted or not workbook.sheets:
        sheet = next(
            (sheet for sheet in workbook.sheets if sheet.strip().casefold() == wanted.strip().casefold()),
            None,
        )
        if sheet is None:
            listed = ", ".join(map(quoted, workbook.sheets))
            raise InputError(f"There is no sheet {quoted(wanted)}. The sheets are {listed}.")
        return {sheet: workbook.grid(sheet)}
    grids = {sheet: workbook.grid(sheet) for sheet in workbook.sheets}
    tables = {sheet: grid for sheet, grid in grids.items() if len(grid.lines) > 1 and grid.cells.shape[1] > 1}
    measured = {sheet: grid for sheet, grid in tables.items() if _may_hold_measurements(find_layout(grid))}
    return measured or tables or dict([next(iter(grids.items()))])


def _may_hold_measurements(layout: Layout) -> bool:
    """A sheet of notes or settings has no column of numbers."""
    shares = [
        layout.body.cells[place].head(50).str.match(r"[-−<>]? ?[\d.]").mean() for place in layout.body.cells
    ]
    named = heading_score(layout.headings)
    return named > 2 or (named > 0 and len(layout.body.lines) > 0 and max(shares) > 0.5)


def _read_grid(
    reading: Reading, grid: Grid, directory: Directory, options: ReadOptions, queries: bool
) -> Reading:
    basis = basis_named(options.basis) if options.basis else None
    if options.basis and basis is None:
        raise InputError(f"The basis {quoted(options.basis)} is not one of mole, mass and volume.")
    recipes = Recipes(Compounds(directory, options.names), basis)
    layout = find_layout(grid)
    _require_headings_and_data(layout, recipes)
    stated: dict[str, Any] = stated_in_titles(layout.titles, recipes)
    titled = {option: value for option, value in stated.items() if not getattr(options, option)}
    completed = replace(options, **titled)
    columns = Columns(layout, options, recipes, titles_solute="solute" in stated)
    settle_values(columns, completed, queries=queries)
    settle_shares(columns, completed.solvent)

    for place, value in columns.having(Role.SOLUBILITY).items():
        if value.rank > Rank.CONFIRMED and re.fullmatch(
            rf"10\S+ {re.escape(value.unit)}", titled.get("unit", "")
        ):
            choices = (f"solubility {titled['unit']}", f"solubility {value.unit}")
            columns.ask(
                place, "The title gives a multiplier that column {} lacks. Which unit is it?", choices
            )

    unstated = _unstated(columns)
    titled = {option: value for option, value in titled.items() if option in unstated}
    gaps = [_GAPS[option] for option in unstated if option in _GAPS and not getattr(completed, option)]
    if columns.having(Role.SHARE) or columns.having(Role.RATIO):  # their headings may name the solvent
        gaps = [question for question in gaps if question.option != "solvent"]
    taken = [f"Took the {option} ({value}) from above the table." for option, value in titled.items()]
    reading = replace(
        reading,
        columns=columns.settled(),
        first_cells=tuple(map(columns.first_cell, range(len(columns.headings)))),
        questions=tuple(columns.questions or gaps),
        notes=(*reading.notes, *taken),
    )
    if reading.questions:
        return reading
    try:
        return read_rows(reading, layout, replace(options, **titled), recipes, queries=queries)
    except UndecidedError as error:
        return replace(reading, questions=error.questions)


def _require_headings_and_data(layout: Layout, recipes: Recipes) -> None:
    if len(layout.header) < 2:
        raise InputError("No columns were found. Separate them by commas, semicolons or tabs.")
    if not heading_score(layout.header) and recipes.compounds.is_name(layout.header[0]):
        raise InputError(
            "The table has no headings. Add a first row such as: solute, solvent, T (°C), mg/mL."
        )
    if not len(layout.body.lines):
        raise InputError("The table has headings, but no rows of data.")


def _unstated(columns: Columns) -> list[str]:
    """What neither a column nor a heading gives, by the name of the option that can."""
    values = columns.having(Role.SOLUBILITY).values()
    roles = {meaning.role for meaning in columns.meanings}
    roles |= {given.role for value in values for given, _ in value.conditions}
    unstated = [str(role) for role in (Role.SOLUTE, Role.SOLVENT, Role.TEMPERATURE) if role not in roles]
    lacks_unit = Role.UNIT not in roles and any(value.unit in ("", "log") for value in values)
    return [*unstated, "unit"] if lacks_unit else unstated
