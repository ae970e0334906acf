"""Commands that turn a screen into laboratory plans."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dooit_core.cli.output import output_option, tell, write_table
from dooit_core.cli.screen_options import batch_option, given, screen_options, top_option

if TYPE_CHECKING:
    import pandas as pd


@click.command("next")
@click.argument("solute")
@click.option("--count", type=int, default=5, help="Default: 5.")
@batch_option
@screen_options
@output_option
def measure_next(solute: str, count: int, output: Path | None, **options: Any) -> None:
    """Propose what to measure next, as a sheet to fill in and import."""
    from dooit_core.api import planning

    _write_plan(planning.measure_next(solute, count, **given(options)), output)
    tell("Fill in solubility_mg_per_mL, then `dooit import` the sheet. Rows left empty are skipped.")


@click.command()
@click.argument("solute")
@click.argument("mg_per_ml", type=float)
@screen_options
@output_option
def dose(solute: str, mg_per_ml: float, output: Path | None, **options: Any) -> None:
    """Find the least cosolvent in water, in % by mass, that dissolves a dose."""
    from dooit_core.api import planning

    _write_plan(planning.least_cosolvent(solute, mg_per_ml, **given(options)), output)


@click.command()
@click.argument("solute")
@click.argument("solvent")
@click.option("--by", type=click.Choice(["water", "cooling", "antisolvent"]), help="Default: water.")
@click.option("--mg-per-ml", "mg_per_mL", type=float, help="The starting concentration. Default: saturated.")
@screen_options
@output_option
def precipitate(solute: str, solvent: str, output: Path | None, **options: Any) -> None:
    """Say whether SOLUTE comes out of SOLVENT, a name or recipe, on dilution or cooling."""
    from dooit_core.api import planning

    _write_plan(planning.precipitate(solute, solvent, **given(options)), output)


@click.command()
@click.argument("solute")
@click.option("--cool-to-c", type=float, help="Default: 5.")
@screen_options
@output_option
def crystallise(solute: str, output: Path | None, **options: Any) -> None:
    """Rank solvents by the yield on cooling, from 60 °C unless --temperature-c is given."""
    from dooit_core.api import planning

    _write_plan(planning.crystallise(solute, **given(options)), output)


@click.command()
@click.argument("solutes", nargs=-1, required=True)
@top_option
@screen_options
@output_option
def compare(solutes: tuple[str, ...], output: Path | None, **options: Any) -> None:
    """Screen several SOLUTES in one table, ranked by the one that dissolves least."""
    from dooit_core.api import planning

    write_table(planning.compare(solutes, **given(options)), output)


def _write_plan(table: "pd.DataFrame", output: Path | None) -> None:
    tell(table.attrs["basis"])
    write_table(table, output)


COMMANDS = [measure_next, dose, precipitate, crystallise, compare]
