"""The measurements that the user has added, kept import by import.

An import keeps all of its rows, also those that an earlier one holds, and a row is in the workspace for as
long as any standing import holds it. So undoing one import never takes away part of another.
"""

import io
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from dooit_core.errors import InputError
from dooit_core.measurements.table import joined
from dooit_core.workspace.store import Workspace, timestamp

_SOLUTE = ["solute", "solute_smiles"]


@dataclass(frozen=True)
class Import:
    id: int
    file_name: str
    imported_at: str
    undone_at: str | None
    rows_read: int
    rows_added: int


def add_import(workspace: Workspace, file_name: str, table: pd.DataFrame) -> int:
    """Stores a table that has `row_id`, and counts its new rows. With none, nothing is recorded."""
    content = table.to_parquet(index=False)
    with workspace.writing() as database:
        added = len(set(table["row_id"]) - _row_ids(database))
        if added:
            database.execute(
                "INSERT INTO imports (file_name, imported_at, rows_read, rows_added, measurements)"
                " VALUES (?, ?, ?, ?, ?)",
                (file_name, timestamp(), len(table), added, content),
            )
    return added


def set_undone(workspace: Workspace, import_id: int, undone: bool) -> int:
    """Undoes or restores an import, and counts the rows that leave or return."""
    with workspace.writing() as database:
        found = database.execute("SELECT undone_at FROM imports WHERE id = ?", (str(import_id),)).fetchone()
        if found is None:
            raise InputError(f"There is no import {import_id}. `dooit imports` lists them.")
        if (found[0] is not None) == undone:
            raise InputError(f"Import {import_id} is {'already' if undone else 'not'} undone.")
        before = len(_row_ids(database))
        when = timestamp() if undone else None
        database.execute("UPDATE imports SET undone_at = ? WHERE id = ?", (when, import_id))
        return abs(len(_row_ids(database)) - before)


def list_imports(workspace: Workspace) -> list[Import]:
    query = "SELECT id, file_name, imported_at, undone_at, rows_read, rows_added FROM imports ORDER BY id"
    with workspace.reading() as database:
        return [Import(*row) for row in database.execute(query)]


def imported_row_ids(workspace: Workspace) -> set[str]:
    with workspace.reading() as database:
        return _row_ids(database)


def imported_solutes(workspace: Workspace) -> set[tuple[str, str]]:
    with workspace.reading() as database:
        return solutes_of(_tables(database, _SOLUTE))


def solutes_of(tables: Collection[pd.DataFrame]) -> set[tuple[str, str]]:
    """Each solute's name with the SMILES beside it."""
    distinct = (table[_SOLUTE].drop_duplicates().to_numpy() for table in tables)
    return {(name, smiles) for pairs in distinct for name, smiles in pairs if smiles}


def imported_rows(workspace: Workspace) -> pd.DataFrame:
    """Each row once, in the order imported. Without imports, a table without columns."""
    with workspace.reading() as database:
        tables = _tables(database)
    return stacked(tables).drop_duplicates("row_id", ignore_index=True) if tables else pd.DataFrame()


def stacked(tables: Collection[pd.DataFrame]) -> pd.DataFrame:
    """Like `joined`; a carried column that holds numbers in one table and text in another becomes text."""
    texts = {column for table in tables for column in table.select_dtypes(exclude="number")}
    return joined(*(table.astype(dict.fromkeys(texts.intersection(table), "str")) for table in tables))


def _row_ids(database: sqlite3.Connection) -> set[str]:
    return set().union(*(table["row_id"].to_list() for table in _tables(database, ["row_id"])))


def _tables(database: sqlite3.Connection, columns: list[str] | None = None) -> list[pd.DataFrame]:
    query = "SELECT measurements FROM imports WHERE undone_at IS NULL ORDER BY id"
    return [pd.read_parquet(io.BytesIO(content), columns=columns) for (content,) in database.execute(query)]
