"""Runs independent tasks on this machine's cores, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import Any

import joblib
import psutil
from threadpoolctl import ThreadpoolController

from dooit_core.errors import InputError
from dooit_core.learning.studies.regressors import NUSVR_ROW_LIMIT
from dooit_core.learning.studies.settings import Protocol, Settings

Spread = Callable[[Mapping[Any, Callable[[], Any]]], Iterator[tuple[Any, Any]]]
"""Takes tasks by key, and yields each key with its result as the tasks end."""

_SECONDS_TO_CONNECT = 10
# A worker's libraries, then the single-precision matrices of rows × rows that a NuSVR fit may hold.
_BYTES_PER_WORKER, _BYTES_PER_ROW_PAIR = 300e6, 20
_MEMORY_GOAL = 1.7e9


def default_workers(rows: int, settings: Settings) -> int:
    """One per core, as far as 2 GB in all allows."""
    uses_kernels = settings.protocol is not Protocol.DOOIT2 and rows <= NUSVR_ROW_LIMIT
    each = _BYTES_PER_WORKER + uses_kernels * _BYTES_PER_ROW_PAIR * (0.8 * rows) ** 2
    return max(1, min(joblib.cpu_count(), int(_MEMORY_GOAL / each)))


@contextmanager
def pool(workers: int, scheduler: str | None = None) -> Iterator[Spread]:
    """Tasks carry their data with them, so workers need DOO-IT but no shared folder."""
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connected(scheduler))
            options: dict[str, Any] = {"backend": "dask", "n_jobs": -1, "wait_for_workers_timeout": 30}
        else:
            options = {"backend": "loky", "n_jobs": workers, "inner_max_num_threads": 1, "max_nbytes": None}
            options |= {"initializer": _exit_with, "initargs": (os.getpid(),)}
        stack.enter_context(joblib.parallel_config(**options))

        def spread(tasks: Mapping[Any, Callable[[], Any]]) -> Iterator[tuple[Any, Any]]:
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            yield from parallel(joblib.delayed(_keyed)(key, task) for key, task in tasks.items())

        yield spread


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums split over threads round differently, and the result must not depend on the machine's cores."""
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 - only libraries that are already loaded can be limited

    return ThreadpoolController()


def _keyed(key: Any, task: Callable[[], Any]) -> tuple[Any, Any]:
    with one_thread():
        return key, task()


def _connected(scheduler: str) -> Any:
    if not find_spec("distributed"):
        raise InputError('A scheduler needs Dask. In the checkout, run: pip install ".[dask]"')
    from distributed import Client

    try:
        return Client(scheduler, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}. Check the address.") from error


def _exit_with(parent: int) -> None:
    """A worker must not go on computing for a study that was killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
