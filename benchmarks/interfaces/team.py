"""Ten visitors screen ten new drugs at the same instant, while a study runs.

Light clients show the server's share. Ten Chromiums add their own, since they run on the server's cores.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle
from statistics import median

import psutil

from benchmarks.interfaces import dashboard
from benchmarks.interfaces.inputs import DRUGS, TEAM_DRUGS, Job
from benchmarks.interfaces.light_client import LightVisitor, light_visitor
from benchmarks.interfaces.table import APP_MB, CLICK_S, Figure
from benchmarks.timing import peak_megabytes, seconds

_STUDY_UNDER_WAY_S, _BETWEEN_CLICKS_S = 4, 0.1


def light_figures(job: Job) -> Iterator[Figure]:
    with (
        dashboard.served(job.new_workspace("team")) as (url, server),
        peak_megabytes(server.pid) as peak,
        ExitStack() as stack,
    ):
        filterer, *visitors = (stack.enter_context(light_visitor(url)) for _ in range(1 + len(TEAM_DRUGS)))
        for visitor in (filterer, *visitors):
            visitor.run()
        filterer.screen(DRUGS[2])
        with _study_running(job, "team"), ThreadPoolExecutor(len(visitors)) as pool:
            before = sum(server.cpu_times()[:2])
            screens = [pool.submit(_own_screen, *pair) for pair in zip(visitors, TEAM_DRUGS, strict=True)]
            clicks, presets = [], cycle(("all", "low-impact", "pharma"))
            while not all(screen.done() for screen in screens):
                time.sleep(_BETWEEN_CLICKS_S)
                clicks.append(seconds(partial(filterer.choose, "Greenness", next(presets))))
            used = sum(server.cpu_times()[:2]) - before
        yield from _waits("light clients", [screen.result() for screen in screens])
        yield Figure("An eleventh changes filters meanwhile, median", median(clicks), CLICK_S)
        yield Figure("An eleventh changes filters meanwhile, slowest", max(clicks), CLICK_S)
        yield Figure("The server's CPU time for all eleven", used)
        yield Figure("Peak memory of the server", peak(), APP_MB, "MB")


def browser_figures(job: Job) -> Iterator[Figure]:
    with dashboard.chromium() as browser, dashboard.served(job.new_workspace("browsers")) as (url, server):
        pages = [dashboard.new_page(browser) for _ in TEAM_DRUGS]
        for page, drug in zip(pages, TEAM_DRUGS, strict=True):
            dashboard.open_first_page(page, url)
            page.get_by_label("Drug", exact=True).fill(drug)
        with _study_running(job, "browsers"):
            for page in pages:
                dashboard.settle(page)
                dashboard.watch(page)
            before = sum(server.cpu_times()[:2])
            for page in pages:
                page.keyboard.press("Enter")
            times = [dashboard.watched_seconds(page) for page in pages]
            used = sum(server.cpu_times()[:2]) - before
        for page, drug in zip(pages, TEAM_DRUGS, strict=True):
            page.get_by_text(f"{drug} · ").wait_for()
    yield from _waits("Chromiums on the server's cores", times)
    yield Figure("The server's CPU time for those ten", used)


def _waits(who: str, times: list[float]) -> Iterator[Figure]:
    yield Figure(f"Ten {who} screen at once, median", median(times))
    yield Figure(f"Ten {who} screen at once, slowest", max(times))


def _own_screen(visitor: LightVisitor, drug: str) -> float:
    taken = seconds(partial(visitor.screen, drug))
    if visitor.mentions(TEAM_DRUGS) != [drug]:
        raise RuntimeError(f"The visitor who asked for {drug} was not sent that drug alone.")
    return taken


@contextmanager
def _study_running(job: Job, name: str) -> Iterator[None]:
    options = ["--kind=des", "--protocol=aicc", "--workers=1", "-o", job.folder / f"{name} study"]
    command = [sys.executable, "-m", "dooit_core", "train", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as study:
        try:
            # As a study that is started on the page runs.
            psutil.Process(study.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
            time.sleep(_STUDY_UNDER_WAY_S)
            yield
            if study.poll() is not None:
                raise RuntimeError("The study ended before the visitors did.")
        finally:
            study.kill()
