"""Each command from a cold start."""

import os
import sys
import time
from collections.abc import Iterator
from statistics import median
from subprocess import DEVNULL, PIPE, Popen

from benchmarks.interfaces.inputs import DRUGS, Job
from benchmarks.interfaces.table import CLICK_S, PREDICTIONS_S, Figure
from benchmarks.timing import peak_megabytes

_TIMES_THE_BARE_IMPORT = 4


def figures(job: Job) -> Iterator[Figure]:
    environment, peaks = os.environ | {"DOOIT_HOME": str(job.new_workspace("command").home)}, []

    def python(*words: object) -> float:
        start, command = time.perf_counter(), [sys.executable, *map(str, words)]
        with (
            Popen(command, env=environment, text=True, stdout=DEVNULL, stderr=PIPE) as process,
            peak_megabytes(process.pid) as peak,
        ):
            _, messages = process.communicate()
        if process.returncode:
            raise RuntimeError(f"{command} failed: {messages}")
        peaks.append(peak())
        return time.perf_counter() - start

    def dooit(*words: object) -> float:
        return python("-m", "dooit_core", *words)

    bare = median(python("-c", "import pandas, lightgbm, rdkit.Chem") for _ in range(3))
    screen_aim, workbook = round(_TIMES_THE_BARE_IMPORT * bare, 1), job.folder / "out.xlsx"
    if job.is_usual:
        yield Figure("Bare import of pandas, LightGBM and RDKit", bare)
        yield Figure("`dooit --help`", median(dooit("--help") for _ in range(3)), CLICK_S)
    yield Figure("Predict, six new solutes", dooit("predict", job.few_solutes), PREDICTIONS_S)
    yield Figure("Predict, a new solute per 1,000 rows", dooit("predict", job.many_solutes), PREDICTIONS_S)
    yield Figure("Import CSV", dooit("import", job.lab_file("csv")))
    yield Figure("Curate", dooit("curate", job.lab_file("csv")))
    yield Figure("Export CSV", dooit("export"))
    yield Figure("Export XLSX", dooit("export", "-o", workbook))
    yield Figure("Screen a new molecule, to CSV", dooit("screen", DRUGS[0]), screen_aim)
    if job.is_usual:
        yield Figure("The same, to XLSX", dooit("screen", DRUGS[0], "-o", workbook), screen_aim)
        yield Figure("The same, by COSMO-RS", dooit("screen", DRUGS[0], "--model", "cosmo-rs"), screen_aim)
    yield Figure("Open the study and screen with it", dooit("screen", "dapsone", "--model", job.study))
    yield Figure("Peak memory", max(peaks), unit="MB")
