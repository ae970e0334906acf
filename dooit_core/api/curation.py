"""The workspace's measurements after curation, and the record of what was done to them."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from dooit_core.api.measurements import all_measurements
from dooit_core.caching import until_next_write
from dooit_core.errors import InputError
from dooit_core.measurements.curation.actions import Action, Verb, curated, usable
from dooit_core.workspace import curation as log
from dooit_core.workspace.store import Workspace

_AUDIT_COLUMNS = ["action", "taken_at", "undone_at", "decision", "finding", "reason"]


def curated_measurements(workspace: Workspace) -> pd.DataFrame:
    """Every row after the standing actions, with a `status`: used, corrected, excluded, suspect or bound."""
    return _curated(workspace.home, workspace.revision()).copy(deep=False)


def usable_measurements(workspace: Workspace) -> pd.DataFrame:
    """What training and prediction use: corrected values, and no excluded, suspect or bound rows."""
    return _usable(workspace.home, workspace.revision()).copy(deep=False)


def exclude_rows(workspace: Workspace, row_ids: Sequence[str], reason: str) -> int:
    """Returns the action's number, for `undo_actions`."""
    return _record(workspace, Action(Verb.EXCLUDE, list(row_ids), reason))


def include_rows(workspace: Workspace, row_ids: Sequence[str], reason: str) -> int:
    """Uses rows that were excluded, or that came marked as suspect."""
    return _record(workspace, Action(Verb.INCLUDE, list(row_ids), reason))


def logged_actions(workspace: Workspace, numbers: Collection[int]) -> list[log.Entry]:
    return [entry for entry in log.entries(workspace) if entry.id in numbers]


def undo_actions(workspace: Workspace, numbers: Collection[int]) -> None:
    log.undo(workspace, numbers)


def action_log(workspace: Workspace) -> pd.DataFrame:
    """One line per action, undone ones too."""
    lines = [(*_heading(entry), len(entry.action.row_ids)) for entry in log.entries(workspace)]
    return pd.DataFrame(lines, columns=[*_AUDIT_COLUMNS, "rows"])


def audit_trail(workspace: Workspace) -> pd.DataFrame:
    """One line per action and row, with the row as it was read and any numbers that the action gave it."""
    lines = [
        (*_heading(entry), row_id, _new_values(entry.action, place))
        for entry in log.entries(workspace)
        for place, row_id in enumerate(entry.action.row_ids)
    ]
    trail = pd.DataFrame(lines, columns=[*_AUDIT_COLUMNS, "row_id", "new_values"]).astype({"row_id": "str"})
    described = r"^(row_id|solute|solvent_\d+|fraction_\d+|temperature_K|log10_x|source)$"
    return trail.merge(all_measurements(workspace).filter(regex=described), how="left", on="row_id")


def curated_set(workspace: Workspace) -> pd.DataFrame:
    """The usable rows for export, each with its `status` and the value as it was read."""
    table = curated_measurements(workspace)
    as_read = all_measurements(workspace).set_index("row_id")["log10_x"]
    return usable(table.assign(curation=table["status"], log10_x_as_read=table["row_id"].map(as_read)))


def _record(workspace: Workspace, action: Action) -> int:
    if not action.row_ids:
        raise InputError("No rows were given.")
    if unknown := set(action.row_ids).difference(curated_measurements(workspace)["row_id"].to_list()):
        raise InputError(f"The workspace has no row '{min(unknown)}'.")
    return log.record(workspace, [action])[0]


def _heading(entry: log.Entry) -> tuple[int, str, str, str, str, str]:
    action = entry.action
    return entry.id, entry.taken_at, entry.undone_at or "", action.verb.value, action.finding, action.reason


def _new_values(action: Action, place: int) -> str:
    numbers = ((column, values[place]) for column, values in action.values.items())
    return "; ".join(f"{column} = {number:.6g}" for column, number in numbers if np.isfinite(number))


@until_next_write(maxsize=2)
def _curated(home: Path, _revision: str) -> pd.DataFrame:
    workspace = Workspace(home)
    return curated(all_measurements(workspace), log.standing_actions(workspace))


@until_next_write(maxsize=2)
def _usable(home: Path, revision: str) -> pd.DataFrame:
    return usable(_curated(home, revision))
