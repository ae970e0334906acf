"""Fills the shared caches: the first page's while the browser loads, the others' between visitors' clicks."""

import gc
import pkgutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from dooit_core.errors import DooitError

_TIME_TO_DRAW_S, _LULL_S = 1.0, 0.05
_loading = threading.Lock()
_served = threading.Event()
_running: set[int] = set()


def start() -> None:
    # A click gives up the interpreter at each array operation, and waits this long for a screen to return it.
    sys.setswitchinterval(0.0005)
    gc.set_threshold(50_000)
    threading.Thread(target=_warm_up, daemon=True).start()


@contextmanager
def ahead_of_it() -> Iterator[None]:
    """Wraps each run of a page."""
    with _loading:  # the page would load the same things a second time
        _running.add(threading.get_ident())
    try:
        yield
    finally:
        _running.discard(threading.get_ident())
        _served.set()


def _warm_up() -> None:
    with _loading:
        _take(_load)
    _take(_screen_the_example)
    _served.wait()
    time.sleep(_TIME_TO_DRAW_S)
    for step in _later_steps():
        while _running:
            time.sleep(_LULL_S)
        _take(step)


def _take(step: Callable[[], object]) -> None:
    with suppress(DooitError):  # its page will meet it again, and show it
        step()
    # A page's matrices are small, and idle BLAS threads spin on cores that the browser needs.
    threadpool_limits(1, "blas")
    # Streamlit collects garbage after each run. Walking all that is loaded would stop everyone for 0.1 s.
    gc.freeze()


def _load() -> None:
    from dooit_core.api.catalogue import catalogue
    from dooit_core.api.models import predictor
    from dooit_core.api.screening import known_measurements
    from dooit_core.workspace.store import Workspace

    import_module("pages.parts.screen_plans")
    workspace = Workspace()
    known_measurements(workspace), catalogue(workspace), predictor(workspace)


def _screen_the_example() -> None:
    from dooit_core.api.screening import rank
    from pages.parts.screen_inputs import EXAMPLE

    rank(EXAMPLE)


def _later_steps() -> Iterator[Callable[[], object]]:
    from dooit_core.api import catalogue, data_views, diagnostics, findings, screening
    from dooit_core.figures.screening import curve_figures
    from dooit_core.screening.results import result_table
    from dooit_core.workspace.store import Workspace

    def screen_a_new_molecule() -> None:
        ranking = screening.rank("benzamide")
        result_table(ranking, ranking.top(1))
        curve_figures(ranking.screen, 0, ranking.unit)

    yield screen_a_new_molecule
    parts = pkgutil.iter_modules([str(Path(__file__).parent)])
    yield lambda: [import_module(f"pages.parts.{part.name}") for part in parts]
    yield lambda: catalogue.solvents(Workspace())
    yield lambda: diagnostics.diagnose(Workspace(), "built-in", "shipped")
    yield lambda: data_views.overview(Workspace())
    yield lambda: findings.open_findings(Workspace())
