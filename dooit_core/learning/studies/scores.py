"""Errors on rows that a model did not see, and how they compare with the baselines' on the same rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from dooit_core.arrays import Floats
from dooit_core.learning.studies.folder import Study
from dooit_core.learning.studies.settings import Split
from dooit_core.measurements.table import largest_fraction

BASELINES = {
    "cosmo_rs": "COSMO-RS",
    "refsol": "the reference-solvent baseline",
    "built_in": "the built-in model",
}
# With fewer, chance alone too often puts every group on one side.
_LEAST_GROUPS = 5
_RESAMPLES = 4000


@dataclass(frozen=True)
class Comparison:
    """`low` and `high` bound the study's MAE minus the baseline's at 95 %.

    Whole solutes are `resampled`, or where there are too few of them, whole solvent systems.
    """

    split: Split
    baseline: str
    rows: int
    solutes: int
    study_mae: float
    baseline_mae: float
    low: float
    high: float
    resampled: str

    @property
    def outcome(self) -> str:
        if not self.rows:
            return "not available"
        if np.isnan(self.low):
            return "too few to tell"
        return "better" if self.high < 0 else "worse" if self.low > 0 else "no clear difference"


def error_scores(measured: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """In log10 x. MAPE is of log x, as published; outliers are residuals beyond 3 of their SD."""
    truth = np.asarray(measured, dtype=float)
    errors = np.asarray(predicted, dtype=float) - truth
    return {
        "mae": float(np.abs(errors).mean()),
        "rmse": float(np.sqrt(np.mean(errors**2))),
        "r2": float(1 - np.mean(errors**2) / truth.var()) if np.ptp(truth) else np.nan,
        "bias": float(errors.mean()),
        "mape_percent": float(100 * np.abs(errors[truth < 0] / truth[truth < 0]).mean())
        if truth.min() < 0
        else np.nan,
        "outliers_percent": float(100 * np.mean(np.abs(errors - errors.mean()) > 3 * errors.std())),
    }


def split_scores(study: Study) -> pd.DataFrame:
    """One row per split that the data allow. `mixture_mae` leaves out the neat solvents."""
    records = {}
    for split in Split:
        if len(tested := study.tested(split)):
            errors = (tested["predicted"] - tested["log10_x"]).abs()
            records[split] = {
                "rows": len(tested),
                **error_scores(tested["log10_x"], tested["predicted"]),
                "mixture_mae": errors[largest_fraction(tested) < 1].mean(),
            }
    return pd.DataFrame.from_dict(records, orient="index")


def comparisons(study: Study) -> list[Comparison]:
    tested = {split: study.tested(split) for split in Split}
    return [compared(rows, split, name) for split, rows in tested.items() if len(rows) for name in BASELINES]


def compared(tested: pd.DataFrame, split: Split, baseline: str) -> Comparison:
    shared = tested[tested[baseline].notna()]
    errors = shared[["predicted", baseline]].sub(shared["log10_x"], axis=0).abs()
    solutes = shared["skeleton"].nunique()
    by_solute = solutes >= _LEAST_GROUPS or split is Split.SOLUTE
    groups = shared["skeleton" if by_solute else "system"]
    totals = (errors["predicted"] - errors[baseline]).groupby(groups).agg(["sum", "size"])
    low, high = bootstrap_mean(totals["sum"].to_numpy(), totals["size"].to_numpy())
    study_mae, baseline_mae = errors.mean().astype(float)
    resampled = "solutes" if by_solute else "solvent systems"
    return Comparison(split, baseline, len(shared), solutes, study_mae, baseline_mae, low, high, resampled)


def bootstrap_mean(sums: Floats, sizes: Floats) -> tuple[float, float]:
    """The 95 % interval of a mean over rows, from each group's sum and size.

    With few groups, plain percentiles hold the mean far less often, so they are moved out as Student's t is.
    """
    from scipy.special import ndtr, stdtrit

    if len(sums) < _LEAST_GROUPS:
        return np.nan, np.nan
    draws = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    tail = ndtr(stdtrit(len(sums) - 1, 0.025) * np.sqrt(len(sums) / (len(sums) - 1)))
    low, high = np.quantile(sums[draws].sum(axis=1) / sizes[draws].sum(axis=1), [tail, 1 - tail])
    return float(low), float(high)
