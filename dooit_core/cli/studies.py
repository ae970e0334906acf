"""`dooit train` and `dooit rescore`."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dooit_core.cli.measurements import reading_options
from dooit_core.cli.output import EXISTING_FILE, tell
from dooit_core.errors import InputError
from dooit_core.learning.studies.settings import BOOSTERS, Effort, Protocol, Settings

if TYPE_CHECKING:
    from dooit_core.measurements.reading.options import ReadOptions

_SECONDS_BETWEEN_REPORTS = 2
_KINDS = ("neat", "cosolvent", "des")


@click.command()
@click.argument("file", type=EXISTING_FILE, required=False)
@click.option("-o", "--output", "folder", required=True, type=click.Path(path_type=Path), metavar="DIR")
@click.option("--protocol", type=click.Choice([str(protocol) for protocol in Protocol]))
@click.option("--effort", type=click.Choice([str(effort) for effort in Effort]), help="Default: quick.")
@click.option("--seed", type=int, help="Default: 0.")
@click.option(
    "--set", "descriptor_set", metavar="NAME", help="A descriptor set, or none. Default: by protocol."
)
@click.option(
    "--descriptor",
    "own_columns",
    multiple=True,
    metavar="NAME",
    help="A column of FILE to use as a descriptor.",
)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(_KINDS), help="Only rows of these kinds.")
@click.option("--runs", type=int, help="In place of the effort's number of runs.")
@click.option("--trials", type=int, help="In place of the effort's trials per round.")
@click.option(
    "--booster", type=click.Choice(BOOSTERS, case_sensitive=False), help="For dooit2. Default: both."
)
@click.option("--equal-weights", is_flag=True, help="For the tournament: the published plain average.")
@click.option("--title", default="", help="Default: the folder's name.")
@click.option("--workers", type=click.IntRange(1, 256), help="Default: one per core, within 2 GB.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the runs over a Dask cluster.")
@reading_options
def train(
    file: Path | None,
    folder: Path,
    kinds: tuple[str, ...],
    title: str,
    workers: int | None,
    scheduler: str | None,
    options: "ReadOptions",
    own_columns: tuple[str, ...],
    **choices: Any,
) -> None:
    """Run a study on FILE, or else on the workspace's measurements; or resume the one in DIR."""
    from dooit_core.api import studies
    from dooit_core.api.measurements import read
    from dooit_core.learning.studies.folder import Study
    from dooit_core.workspace.store import Workspace

    last_report = -float("inf")

    def report(done: float, message: str) -> None:
        nonlocal last_report
        if not done or time.monotonic() - last_report > _SECONDS_BETWEEN_REPORTS:
            last_report = time.monotonic()
            tell(f"{done:4.0%} {message}" if done else message)

    choices["columns"] = own_columns
    given = {name: value for name, value in choices.items() if value not in (None, ()) and value is not False}
    if not (file or kinds or given) and Study(folder).prepared:
        study = studies.finish(folder, workers, scheduler, report)
    else:
        workspace, settings = Workspace(), _settings(folder, given)
        if file:
            reading = read(workspace, file, options=options)
            table = reading.checked()
            for note in reading.notes:
                tell(note)
        else:
            table = studies.study_rows(workspace, wanted_kinds=kinds)
        study = studies.train(
            workspace,
            table,
            settings,
            folder,
            wanted_kinds=kinds,
            name=title,
            workers=workers,
            scheduler=scheduler,
            progress=report,
        )
    tell(f"{study.summary['verdict']}\nThe study is in {folder}; card.md describes it.")


@click.command()
@click.argument(
    "folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
def rescore(folders: tuple[Path, ...]) -> None:
    """Compare the finished studies in FOLDERS with today's built-in model, and rewrite their verdicts."""
    from dooit_core.api import studies
    from dooit_core.workspace.store import Workspace

    for folder in folders:
        tell(f"{folder}\n{studies.rescore(Workspace(), folder).summary['verdict']}")


def _settings(folder: Path, given: dict[str, Any]) -> Settings:
    """What is not given comes from the study in the folder, if there is one."""
    from dooit_core.learning.studies.folder import Study

    if given.get("descriptor_set", "").lower() == "none":
        given["descriptor_set"] = ""
    if (folder / "study.json").is_file():
        return Settings(**asdict(Study(folder).settings) | given)
    if "protocol" not in given:
        raise InputError(f"Choose a --protocol: {', '.join(Protocol)}.")
    return Settings(**given)


COMMANDS = [train, rescore]
