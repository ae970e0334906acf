"""Reading a lab file, beside a plain loop over its rows."""

import io
import math
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
from rdkit import Chem
from rdkit.Chem import Descriptors

from benchmarks.interfaces.inputs import lab_table
from benchmarks.timing import seconds, show
from dooit_core.api.measurements import read
from dooit_core.errors import InputError
from dooit_core.measurements.reading.grid import MAX_ROWS
from dooit_core.spreadsheets import csv_bytes, xlsx_bytes
from dooit_core.workspace.store import Workspace

PLAIN_ROWS = 2000  # the loop's time is in proportion to its rows, so it is scaled up from these


def plain_reading(content: bytes) -> list[float]:
    """A script for this one layout, which parses each row's structures as it comes to them."""
    log10_x = []
    for _, row in pd.read_csv(io.BytesIO(content)).iterrows():
        solute, first, second = (
            Descriptors.MolWt(Chem.MolFromSmiles(row[f"{role}_smiles"]))
            for role in ("solute", "solvent_1", "solvent_2")
        )
        share, mg = row["Solvent 1 (wt%)"] / 100, row["solubility_mg_per_g"]
        solvent_moles = (1000 - mg) * (share / first + (1 - share) / second)
        log10_x.append(math.log10(mg / solute / (mg / solute + solvent_moles)))
    return log10_x


def speed() -> None:
    workspace, sample = Workspace(), csv_bytes(lab_table(PLAIN_ROWS))
    gap = np.abs(read(workspace, sample).checked()["log10_x"].to_numpy() - plain_reading(sample)).max()
    plain_per_row, lines = seconds(partial(plain_reading, sample)) / PLAIN_ROWS, []
    for rows in (10_000, 100_000):
        table = lab_table(rows)
        for kind, content in (("CSV", csv_bytes(table)), ("XLSX", xlsx_bytes({"Data": table}))):
            ours = seconds(partial(read, workspace, content))
            lines.append((f"{rows:,} rows, {kind}", f"{ours:.2f}", f"{rows * plain_per_row / ours:.1f}"))
    show(("Reading", "Seconds", "Times faster than a plain CSV loop"), *lines)

    def refuse(too_long: bytes) -> None:
        with suppress(InputError):
            read(workspace, too_long)
            raise RuntimeError("The file was not refused.")

    refusal = seconds(partial(refuse, b"solute,solvent,T,x\n" + b"caffeine,water,25,0.002\n" * 2 * MAX_ROWS))
    print(f"The loop is timed on {PLAIN_ROWS:,} rows, where its log10 x differs by {gap:.0e} at most.")
    print(f"{2 * MAX_ROWS:,} rows are refused in {refusal:.2f} s.\n")
