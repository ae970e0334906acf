"""The catalogue beside plain loops, `thermo` and `chemicals`."""

import subprocess
import sys
from functools import partial

import numpy as np
from thermo import Mixture

from benchmarks.timing import cpu_seconds, show
from dooit_core.chemistry.catalogue import shipped_catalogue
from dooit_core.chemistry.density import mixture_density
from dooit_core.chemistry.queries import ROOM_TEMPERATURE_K
from dooit_core.screening import greenness
from dooit_core.screening.candidates import Candidates
from dooit_core.screening.grid import grid
from dooit_core.screening.liquid import liquid_state

NAMES = ("ethanol", "dimethyl sulfoxide", "glycerol", "ibuprofen", "caffeine", "benzoic acid", "67-64-1")


def fresh_process_seconds(setup: str) -> float:
    script = f"import time; {setup}; [find(name) for name in {NAMES}]; print(time.process_time())"
    return float(subprocess.check_output([sys.executable, "-c", script]))


def assess(rows: Candidates) -> tuple[object, ...]:
    green = greenness.Greenness(rows)
    return liquid_state(rows, ROOM_TEMPERATURE_K), green.index(), green.refusal("pharma")


def speed() -> None:
    catalogue, best = shipped_catalogue(), partial(cpu_seconds, repeats=3)
    every = grid(catalogue)
    sample = np.linspace(0, len(every) - 1, 100).astype(np.intp)
    whole = best(lambda: assess(Candidates.of(grid(catalogue), catalogue)))
    by_row = best(
        lambda: [assess(Candidates.of(every.take(sample[[i]]), catalogue)) for i in range(len(sample))]
    )
    density = best(lambda: mixture_density(every)) / len(every)
    peer_density = best(
        lambda: [Mixture(["ethanol", "water"], ws=[w / 10, 1 - w / 10]).rho for w in range(1, 10)]
    )
    names = fresh_process_seconds(
        "from dooit_core.chemistry.names import Directory; find = Directory().resolve"
    )
    peer_names = fresh_process_seconds("from chemicals.identifiers import search_chemical as find")
    ratio = by_row / len(sample) * len(every) / whole
    show(
        ("The catalogue", "Compared with", "Times as fast"),
        (f"Assess {len(every):,} candidates ({whole:.2f} s)", "row by row", f"{ratio:,.0f}"),
        ("Density of a mixture", "`thermo.Mixture`", f"{peer_density / 9 / density:,.0f}"),
        (f"Resolve {len(NAMES)} names in a new process", "`chemicals`", f"{peer_names / names:.1f}"),
    )
