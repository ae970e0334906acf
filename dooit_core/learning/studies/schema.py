"""What a study's tables must hold. They may come from an archive, so nothing about them is taken on trust.

Each check raises `ValueError`, or `KeyError` for a missing column.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from pandas.api import types

from dooit_core.learning.studies.regressors import REGRESSORS
from dooit_core.learning.studies.settings import Protocol, Settings
from dooit_core.learning.studies.splits import OUTER_FOLDS, Holdout
from dooit_core.learning.studies.tuning import PARAMETER_PREFIX
from dooit_core.measurements.table import solvent_numbers

Test = Callable[[pd.Series], object]


def _text(column: pd.Series) -> object:
    return types.is_string_dtype(column) and column.notna().all()


def _number_or_gap(column: pd.Series) -> object:
    return types.is_numeric_dtype(column) and not np.isinf(column).any()


def _number(column: pd.Series) -> object:
    return types.is_numeric_dtype(column) and np.isfinite(column).all()


def _size(column: pd.Series) -> object:
    return _number(column) and (column >= 0).all()


def _count(column: pd.Series) -> object:
    return types.is_integer_dtype(column) and (column >= 0).all()


def _fold(column: pd.Series) -> object:
    """Folds are numbered without gaps, and -1 is never tested."""
    used = np.unique(column[column != -1])
    return types.is_integer_dtype(column) and used.tolist() == list(range(OUTER_FOLDS))[: len(used)]


_MEASUREMENT: Mapping[Test, str] = {_text: "solute solute_smiles solvent_1", _number: "log10_x temperature_K"}
_TABLES: dict[str, Mapping[Test, str]] = {
    "rows": {
        _text: "solute_key skeleton system source solvent kind",
        _number: "point",
        _number_or_gap: "molar_mass cosmo_rs refsol built_in",
        _fold: "random_fold system_fold solute_fold",
    },
    "descriptors": {},
    "anchors": {},
    "rounds": {
        _text: "split regressor",
        _count: "fold run step seed",
        types.is_numeric_dtype: "trial cv_mae train_mae validation_mae",
        types.is_bool_dtype: "chosen",
    },
    "trials": {_text: "split state", _count: "fold run step trial", types.is_numeric_dtype: "cv_mae"},
    "predictions": {
        _text: "split",
        _count: "fold row",
        _number: "predicted",
        _size: "spread distance",
        types.is_bool_dtype: "tested",
    },
    "curve": {_number_or_gap: "rows train_mse cv_mse"},
}
_LOOP_ROUNDS: Mapping[Test, str] = {
    _count: "count trial",
    _size: "cv_mae cv_se cv_rmse complexity",
    _number_or_gap: "score aicc cv_r2 train_mae validation_mae",
    types.is_bool_dtype: "vote",
}
_LEAGUE_ROUNDS: Mapping[Test, str] = {
    _text: "group",
    _size: "weight",
    _number_or_gap: "rank",
    # A regressor that diverges is still listed.
    types.is_numeric_dtype: "auc train_auc loss blend_mae equal_blend_mae",
}
TABLES = tuple(_TABLES)


def check_table(name: str, table: pd.DataFrame) -> None:
    _check_columns(table, _TABLES[name])
    if name in ("rows", "anchors"):
        _check_columns(table, _MEASUREMENT)
        for n in solvent_numbers(table):
            names = f"solvent_{n} solvent_{n}_smiles" + f" solvent_{n}_key" * (name == "rows")
            _check_columns(table, {_text: names, _number_or_gap: f"fraction_{n}"})
        fractions = table.filter(regex=r"^fraction_\d+$")
        is_complete = len(fractions.columns) == len(solvent_numbers(table))
        _require(is_complete and not (fractions < 0).any(axis=None) and (fractions.sum(axis=1) > 0).all())
    _require(len(table) or name == "anchors")


def check_own_columns(rows: pd.DataFrame, settings: Settings) -> None:
    _require(all(_number(rows[column]) for column in settings.columns))


def check_predictions(predictions: pd.DataFrame, holdouts: list[Holdout], settings: Settings) -> None:
    """Every holdout's test rows, and no others, are marked as tested."""
    found = dict(list(predictions.groupby(["split", "fold"])))
    _require(set(found) == {holdout.key for holdout in holdouts})
    for holdout in holdouts:
        part, is_own = found[holdout.key], holdout.split is settings.own_split
        rows = np.flatnonzero(holdout.test | is_own)
        _require(np.array_equal(part["row"], rows) and np.array_equal(part["tested"], holdout.test[rows]))


def check_rounds(rounds: pd.DataFrame, folds: int, names: tuple[str, ...], settings: Settings) -> None:
    """The rounds of the protocol's own split."""
    is_league = settings.protocol is Protocol.TOURNAMENT
    _check_columns(rounds, _LEAGUE_ROUNDS if is_league else _LOOP_ROUNDS)
    for column in ("chosen",) if is_league else ("chosen", "vote"):
        _require(set(rounds.loc[rounds[column], "fold"]) == set(range(folds)))
    _require(rounds["regressor"].isin(list(REGRESSORS)).all())
    _require(all(len(kept) and set(kept) <= set(names) for kept in rounds["descriptors"]))
    if not is_league:
        _require(rounds["importance"].map(np.isfinite).map(len).equals(rounds["descriptors"].map(len)))


def check_trials(trials: pd.DataFrame, regressor: str, settings: Settings) -> None:
    """The trials of one round that was scored."""
    _require(trials["trial"].tolist() == list(range(len(trials))))
    for name, bounds in REGRESSORS[regressor].space.items():
        _require(trials[PARAMETER_PREFIX + name].between(bounds.low, bounds.high).all())
    complete = trials[trials["state"] == "complete"]
    is_league = settings.protocol is Protocol.TOURNAMENT
    _check_columns(complete, {_size: "cv_mae loss" if is_league else "cv_mae cv_se complexity"})
    _require(len(complete))


def _check_columns(table: pd.DataFrame, tests: Mapping[Test, str]) -> None:
    _require(all(test(table[column]) for test, columns in tests.items() for column in columns.split()))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the table is not as a study writes it")
