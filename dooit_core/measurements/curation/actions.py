"""What a user decides about rows, and the table that results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd


class Verb(StrEnum):
    EXCLUDE = "exclude"
    INCLUDE = "include"  # overrides an earlier exclusion or a `suspect` mark
    CORRECT = "correct"  # also lifts a `suspect` mark
    KEEP = "keep"  # closes the finding, and lifts a `suspect` mark that a later release adds


class Status(StrEnum):
    USED = "used"
    CORRECTED = "corrected"
    EXCLUDED = "excluded"
    SUSPECT = "suspect"
    BOUND = "bound"


USABLE = (Status.USED.value, Status.CORRECTED.value)
_NO_MARK = ("", "-", "0", "0.0", "n", "no", "false", "none", "ok")


@dataclass(frozen=True)
class Action:
    """`values` maps a column to each row's new number: applying an action twice is the same as once."""

    verb: Verb
    row_ids: Sequence[str]
    reason: str
    finding: str = ""
    values: Mapping[str, Sequence[float]] = field(default_factory=dict)


def curated(raw: pd.DataFrame, actions: Sequence[Action]) -> pd.DataFrame:
    """Every row with its `status`, after the actions in order. Rows that are no longer there are skipped."""
    suspect, bound = marked(raw, "suspect"), marked(raw, "bound")
    excluded, corrected = np.zeros(len(raw), dtype=bool), np.zeros(len(raw), dtype=bool)
    changed = {column for action in actions for column in action.values if column in raw}
    columns = {column: raw[column].to_numpy(dtype=float, copy=True) for column in changed}
    places = pd.Index(raw["row_id"]).get_indexer(
        pd.Index([i for a in actions for i in a.row_ids], dtype="str")
    )
    ends = np.cumsum([len(action.row_ids) for action in actions])
    for action, named in zip(actions, np.split(places, ends.astype(int)), strict=False):
        rows = named[named >= 0]
        if action.verb in (Verb.EXCLUDE, Verb.INCLUDE):
            excluded[rows] = action.verb is Verb.EXCLUDE
        if action.verb is not Verb.EXCLUDE:
            suspect[rows] = False
        for column in changed.intersection(action.values):
            columns[column][rows] = np.asarray(action.values[column])[named >= 0]
            corrected[rows] = True
    order = [Status.EXCLUDED, Status.BOUND, Status.SUSPECT, Status.CORRECTED, Status.USED]
    first = np.argmax([excluded, bound, suspect, corrected, np.ones(len(raw), dtype=bool)], axis=0)
    table = raw.rename(columns={"status": "status_as_imported"})
    return table.assign(**columns, status=pd.array([s.value for s in order], dtype="str").take(first))


def usable(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of a curated table that may be trained on."""
    return (
        table[table["status"].isin(USABLE)].drop(columns="status").assign(suspect="").reset_index(drop=True)
    )


def marked(table: pd.DataFrame, column: str) -> np.ndarray:
    """Whether each row has a mark in an optional column; "no" and the like are none."""
    if column not in table:
        return np.zeros(len(table), dtype=bool)
    return ~table[column].astype("str").fillna("").str.lower().isin(_NO_MARK).to_numpy(dtype=bool)
