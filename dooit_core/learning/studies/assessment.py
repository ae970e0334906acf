"""Fits each holdout's chosen model on its training rows, and only then shows it the test rows."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from dooit_core.arrays import Bools, Floats, Ints
from dooit_core.learning.studies.folder import Study
from dooit_core.learning.studies.recipes import Recipe, Scaler, blended
from dooit_core.learning.studies.settings import Budget
from dooit_core.learning.studies.splits import Problem
from dooit_core.learning.studies.tournament import learning_curve
from dooit_core.learning.studies.workers import Spread

_PAIRS_PER_BLOCK = 1_000_000


def assess(study: Study, spread: Spread) -> None:
    """Writes the predictions, and the learning curve of the protocol's own split."""
    tasks: dict[tuple[str, str, int], Callable[[], pd.DataFrame]] = {}
    for holdout in study.own_holdouts:
        training, budget = study.problem.take(~holdout.test), study.settings.budget(holdout.split)
        tasks["curve", *holdout.key] = partial(_curve, study.model[holdout.key], training, budget)
    for holdout in study.holdouts:
        tasks["test", *holdout.key] = partial(_tested, study.model[holdout.key], study.problem, holdout.test)
    results = dict(sorted(spread(tasks), key=lambda item: item[0]))

    curves = pd.concat(table for key, table in results.items() if key[0] == "curve")
    study.write_table("curve", curves.groupby("share", as_index=False).mean())
    predictions = pd.concat(
        table.assign(split=split, fold=fold)
        for (kind, split, fold), table in results.items()
        if kind == "test"
    )
    is_own = predictions["split"] == study.settings.own_split
    study.write_table("predictions", predictions[predictions["tested"] | is_own])


def nearest_distance(training: Floats, values: Floats) -> Floats:
    """To the nearest training row, as the root mean square over standardised descriptors."""
    scaler = Scaler.of(training)
    known, asked = scaler(training), scaler(values)
    return np.asarray(np.sqrt(((asked - known[nearest_rows(known, asked)]) ** 2).mean(axis=1)))


def nearest_rows(known: Floats, asked: Floats) -> Ints:
    lengths = (known**2).sum(axis=1)
    blocks = np.array_split(asked, 1 + len(asked) * len(known) // _PAIRS_PER_BLOCK)
    return np.concatenate([(lengths - 2 * block @ known.T).argmin(axis=1) for block in blocks])


def _tested(recipes: Sequence[Recipe], problem: Problem, test: Bools) -> pd.DataFrame:
    training = problem.take(~test)
    predicted, spread = blended([recipe.fit(training) for recipe in recipes], problem.values, problem.names)
    distance = np.zeros(len(test))
    distance[test] = nearest_distance(training.values, problem.values[test])
    numbers = {"predicted": predicted, "spread": spread, "distance": distance}
    singles = {name: values.astype(np.float32) for name, values in numbers.items()}
    return pd.DataFrame({"row": np.arange(len(test)), "tested": test, **singles})


def _curve(recipes: Sequence[Recipe], training: Problem, budget: Budget) -> pd.DataFrame:
    folds = training.folds(budget.folds, recipes[0].seed)
    return learning_curve(recipes, training, folds, np.linspace(0.5, 1.0, max(3, budget.curve_points)))
