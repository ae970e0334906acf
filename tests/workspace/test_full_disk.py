"""On a disk that is really full, each write ends with the old state or the new one, and a message.

Every job is tried with no room, then with more and more, so that it runs out at each of its steps.
"""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import dooit_core
from dooit_core.api import studies
from dooit_core.errors import DooitError
from dooit_core.learning.studies.settings import Settings
from dooit_core.measurements.table import shipped_measurements
from dooit_core.workspace import backup
from dooit_core.workspace.store import Workspace

PAGE = 4096


@pytest.fixture
def disk(tmp_path, monkeypatch):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs permission to mount a tmpfs")
    monkeypatch.setenv("DOOIT_HOME", str(folder / "home"))
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def growing_room(disk, step=3):
    """Fills the disk but for 0, `step`, 2 × `step`, … pages."""
    for pages in range(0, 300, step):
        (disk / "filler").write_bytes(b"")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - pages * PAGE))
        yield pages
    raise AssertionError("it never fitted")


def files(disk):
    return {path: path.read_bytes() for path in disk.rglob("*") if path.is_file() and path.name != "filler"}


def until_it_fits(dooit, disk, *words):
    before = files(disk)
    for pages in growing_room(disk):
        result = dooit(*words)
        if result.exit_code == 0:
            assert pages > 0
            return
        assert result.exit_code == 2
        assert "No space left" in result.stderr or "disk is full" in result.stderr
        assert files(disk) == before


@pytest.fixture
def lab_file(disk, tmp_path):
    """Of 600 rows. The workspace on the disk has three others."""
    rows = {"solute": "naproxen", "solvent_1": "ethanol", "log10_x": np.linspace(-3, -1, 600)}
    dooit_core.import_measurements(pd.DataFrame(rows | {"temperature_K": 290}).head(3))
    pd.DataFrame(rows | {"temperature_K": 300}).to_csv(tmp_path / "lab.csv", index=False)
    return tmp_path / "lab.csv"


def test_an_import(dooit, disk, lab_file):
    until_it_fits(dooit, disk, "import", lab_file)
    assert len(dooit_core.export()) == 603


def test_a_first_use(dooit, disk):
    next(growing_room(disk))
    assert "disk is full" in dooit("export").stderr
    (disk / "filler").unlink()
    assert dooit("export").exit_code == 0


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_output_over_an_earlier_file(dooit, disk, lab_file, name):
    (disk / name).write_text("earlier")
    until_it_fits(dooit, disk, "check", lab_file, "-o", disk / name)
    assert len(dooit_core.check(disk / name)) == 600


def test_a_backup_over_an_earlier_one(dooit, disk, lab_file, tmp_path):
    dooit("backup", disk / "backup.zip")
    dooit("import", lab_file)
    until_it_fits(dooit, disk, "backup", disk / "backup.zip")
    assert len(dooit_core.export(workspace=backup.restore(disk / "backup.zip", tmp_path / "copy"))) == 603


@pytest.mark.parametrize("over", [False, True], ids=["into a new folder", "over the workspace"])
def test_a_restore(dooit, disk, lab_file, tmp_path, over):
    other = Workspace(tmp_path / "other")
    dooit_core.import_measurements(lab_file, workspace=other)
    (other.home / "studies" / "00001-a").mkdir(parents=True)
    (other.home / "studies" / "00001-a" / "study.json").write_text("{}")
    backup.back_up(other, tmp_path / "backup.zip")
    home = disk / ("home" if over else "new")
    until_it_fits(dooit, disk, "restore", tmp_path / "backup.zip", "--into", home, *["--replace"] * over)
    assert backup.contents(Workspace(home)) == backup.contents(other)
    assert len(dooit_core.export(workspace=Workspace(home))) == 600


def test_a_study_resumes_to_the_same_result(disk, tmp_path):
    table = shipped_measurements().query("kind == 'des'").sample(80, random_state=0).reset_index(drop=True)
    table = table.assign(hint=table["log10_x"].round(), clue=table["log10_x"].round(1) % 1)
    settings = Settings(
        "aicc", descriptor_set="", columns=("hint", "clue", "temperature_K"), runs=2, trials=3
    )
    workspace = Workspace()
    for pages in growing_room(disk, step=1):
        try:
            resumed = studies.train(workspace, table, settings, disk / "study", workers=1)
            break
        except DooitError as error:
            assert "No space left" in str(error), pages
    assert pages > 0
    whole = studies.train(workspace, table, settings, tmp_path / "study", workers=1)
    assert resumed.summary["test_mae"] == whole.summary["test_mae"]
