"""Files and studies of any size, made from what ships. They are for timing, and mean nothing."""

import shutil
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from dooit_core.chemistry.units import MG_PER_G, Solutions
from dooit_core.learning.studies.folder import Study
from dooit_core.measurements.table import queries_of, shipped_measurements
from dooit_core.spreadsheets import csv_bytes, xlsx_bytes
from dooit_core.workspace.store import Workspace
from dooit_core.workspace.studies import SHIPPED, new_folder

USUAL_ROWS, USUAL_TRIALS = 10_000, 30_000
LARGE_STUDY = "Many trials"
# None of these is in the shipped measurements.
DRUGS = ("ritonavir", "imatinib", "lidocaine", "fenofibrate", "apixaban", "nifedipine")
TEAM_DRUGS = (
    *("ketoconazole", "loratadine", "glipizide", "meloxicam", "warfarin"),
    *("diazepam", "furosemide", "simvastatin", "tadalafil", "efavirenz"),
)
_SOLVENTS = ("ethanol", "acetone", "propylene glycol", "PEG 400", "DMSO", "2-propanol", "acetonitrile")
_RINGS = ("c1ccc(F)cc1", "c1ccncc1", "C1CCOCC1", "c1ccc(OC)c(Cl)c1", "c1ccsc1")
_LINKS = ("C(=O)N", "S(=O)(=O)N", "NC(=O)N", "OCC(O)CN")
NEW_SOLUTES = tuple(
    f"{one}{link}{chain}{other}"
    for chain, one, link, other in product(("C", "CC", "CCC", "C(C)"), _RINGS, _LINKS, _RINGS)
)


@dataclass(frozen=True)
class Job:
    """The inputs at `scale` times the usual size."""

    folder: Path
    scale: int

    @classmethod
    def written(cls, folder: Path, scale: int) -> "Job":
        job, rows = cls(folder, scale), scale * USUAL_ROWS
        folder.mkdir()
        lab = lab_table(rows)
        job.lab_file("csv").write_bytes(csv_bytes(lab))
        job.lab_file("xlsx").write_bytes(xlsx_bytes({"Data": lab}))
        job.few_solutes.write_bytes(csv_bytes(_queries(rows, DRUGS)))
        job.many_solutes.write_bytes(csv_bytes(_queries(rows, NEW_SOLUTES[: rows // 1000])))
        _write_study(job.study, scale * USUAL_TRIALS)
        return job

    @property
    def is_usual(self) -> bool:
        return self.scale == 1

    def lab_file(self, kind: str) -> Path:
        return self.folder / f"lab.{kind}"

    @property
    def few_solutes(self) -> Path:
        return self.folder / "few.csv"

    @property
    def many_solutes(self) -> Path:
        return self.folder / "many.csv"

    @property
    def study(self) -> Path:
        return self.folder / "study"

    def new_workspace(self, name: str) -> Workspace:
        """It holds the study, and no measurements of its own."""
        workspace = Workspace(self.folder / name)
        with new_folder(workspace) as (draft, _):
            shutil.copytree(self.study, draft, dirs_exist_ok=True)
        return workspace


def lab_table(rows: int) -> pd.DataFrame:
    """In °C, mass percent and mg/g: the shipped cosolvent series, over and over, each time of new solutes."""
    random = np.random.default_rng(0)
    shipped = shipped_measurements().query("kind == 'cosolvent' and suspect == ''")
    repeat, place = np.divmod(np.arange(rows), len(shipped))
    table, (drug, drugs) = shipped.iloc[place], pd.factorize(shipped["solute"])
    solute = repeat * len(drugs) + drug[place]
    log10_x = table["log10_x"] - random.uniform(0.2, 1.5, len(NEW_SOLUTES))[solute]
    queries = queries_of(table)
    mg_per_g = Solutions(queries).from_log10_x(log10_x + random.normal(0, 0.005, rows), MG_PER_G)
    lab = table.filter(regex="^solvent_[12]").copy()
    lab.insert(0, "solute_smiles", np.array(NEW_SOLUTES)[solute])
    lab["Solvent 1 (wt%)"] = (100 * queries.mixtures.mass_fractions[:, 0]).round(1)
    lab["T (°C)"] = (queries.temperature_K - 273.15).round(2)
    lab["solubility_mg_per_g"] = [float(f"{value:.5g}") for value in mg_per_g]
    return lab


def _queries(rows: int, solutes: tuple[str, ...]) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    share = random.uniform(0.05, 0.95, rows).round(3)
    return pd.DataFrame(
        {
            "solute": random.choice(solutes, rows),
            "solvent_1": random.choice(_SOLVENTS, rows),
            "fraction_1": share,
            "solvent_2": "water",
            "fraction_2": 1 - share,
            "temperature_K": random.uniform(283, 323, rows).round(1),
        }
    )


def _write_study(folder: Path, count: int) -> None:
    """A shipped study, whose rounds are filled up with slightly worse copies of their trials."""
    study = Study(shutil.copytree(SHIPPED / "des-aicc", folder))
    trials, rounds = study.table("trials"), ["split", "fold", "run", "step"]
    copies = trials.sample(count - len(trials), replace=True, random_state=0)
    worse = np.random.default_rng(0).uniform(1.01, 1.2, (len(copies), 2))
    copies[["cv_mae", "complexity"]] *= worse
    trials = pd.concat([trials, copies]).sort_values(rounds, kind="stable", ignore_index=True)
    study.write_table("trials", trials.assign(trial=trials.groupby(rounds).cumcount()))
    study.write_about(replace(study.about, name=LARGE_STUDY))
