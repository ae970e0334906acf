"""The built-in model beside COSMOtherm, on the rows for which that program's predictions are public."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchmarks.accuracy.scoring import spearman
from dooit_core.chemistry.queries import Predictor
from dooit_core.learning.builtin.training.data import FOLDS, Corpus, solute_folds
from dooit_core.measurements.corpus import read_corpus
from dooit_core.measurements.table import queries_of
from dooit_core.physics.rebuild.solubility_rows import REFERENCE_FILE


def beside_cosmotherm(corpus: Corpus, models: Sequence[Predictor]) -> pd.DataFrame:
    """Each solute is predicted by a fit without it. Both programs are given its melting point."""
    table = read_corpus(REFERENCE_FILE)
    fold = table["skeleton"].map(dict(zip(corpus.rows.skeleton, solute_folds(corpus.rows), strict=True)))
    # The crystal model learned these solutes' values in water.
    seen = (
        fold.isna() & table["skeleton"].isin(corpus.aqueous["skeleton"]) & (table["solvent_1_smiles"] == "O")
    )
    table = table.assign(fold=fold.fillna(FOLDS), solute=table["skeleton"], truth=table["log10_x"])[~seen]
    built_in = pd.concat(
        pd.Series(models[int(own["fold"].iloc[0])].predict(queries_of(own)).log10_x, own.index)
        for _, own in table.groupby("fold")
    )

    def scored(mean: "pd.Series[float]") -> dict[str, float]:
        misses = table["truth"] - mean
        centred = misses - misses.groupby(table["solute"]).transform("mean")
        errors = {"RMSE": np.sqrt((misses**2).mean()), "Centred RMSE": np.sqrt((centred**2).mean())}
        return errors | {"Spearman": spearman(table.assign(mean=mean)), "Rows": len(table)}

    return pd.DataFrame({"COSMOtherm": scored(table["cosmotherm_log10_x"]), "Built-in": scored(built_in)}).T
