"""A workspace of each released format opens whole. The files in formats/ must never be remade."""

from pathlib import Path

import pandas as pd
import pytest

import dooit_core
from dooit_core.api import catalogue, curation, measurements, molecules
from dooit_core.physics.surfaces.surface import Origin
from dooit_core.resources import ASSETS
from dooit_core.workspace.backup import restore
from dooit_core.workspace.migrations import FORMAT_VERSION
from dooit_core.workspace.studies import finished_studies


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_workspace_opens_whole(version, home):
    workspace = restore(Path(__file__).parent / "formats" / f"{version}.zip", home)
    resolve = catalogue.directory(workspace).resolve

    imported = dooit_core.export()
    assert imported["log10_x"].to_list() == pytest.approx([-1.74419, -2.14097, -1.52036], abs=1e-5)
    assert imported["typed_solubility"].to_list() == ["48.2", "48.5", "64.4"]
    assert measurements.restore_import(workspace, 2) == 2  # it was undone

    assert (
        curation.curated_measurements(workspace).set_index("row_id").loc["shipped-1", "status"] == "excluded"
    )
    reading = measurements.read(workspace, ASSETS / "templates" / "lab-sheet.csv")
    assert measurements.remembered_mapping(workspace, reading, dooit_core.ReadOptions()).basis == "mass"
    assert resolve("fish oil").molar_mass == 900
    assert molecules.saved_fusion(workspace, resolve("edaravone")).enthalpy_kJ_mol == 29.6
    assert molecules.surface_store(workspace).source(Origin.DFT)(resolve("water")).area == pytest.approx(
        43, abs=3
    )

    study = finished_studies(workspace)[0]
    assert study.name == "Theobromine in DES"
    query = pd.DataFrame({"solute": ["theobromine"], "solvent": "ChCl:glycerol 1:1", "temperature_C": 25})
    shipped = dooit_core.predict(query)["log10_x_pred"].item()  # the built-in model has this very measurement
    assert dooit_core.predict(query, model=study.folder)["log10_x_pred"].item() == pytest.approx(
        shipped, abs=0.3
    )
