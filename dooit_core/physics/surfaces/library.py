"""Where a compound's surface comes from."""

import hashlib
import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar, cast

from rdkit import rdBase
from threadpoolctl import threadpool_limits

from dooit_core.chemistry.compound import Compound
from dooit_core.errors import UNREADABLE
from dooit_core.physics.surfaces.compute import fast_surface
from dooit_core.physics.surfaces.surface import Surface, read_surfaces, write_surfaces
from dooit_core.processes import exit_with
from dooit_core.resources import MODELS

# Raised whenever the same SMILES would get another fast surface, so that no cache outlives its method.
SURFACE_VERSION = 2
SHIPPED_FILE = MODELS / "physics" / "surfaces.npz"

# RDKit's force field holds the interpreter's lock, so further threads would only wait.
_MOST_THREADS = 3
# A process takes 50 MB, and as long to start as six surfaces take to make.
_MOST_PROCESSES, _ITEMS_PER_PROCESS = 6, 16

_maker: ContextVar[Callable[[str], Surface]] = ContextVar("what this thread calls in place of fast_surface")
SurfaceSource = Callable[[Compound], Surface]
Item = TypeVar("Item")
Result = TypeVar("Result")


def fast_surfaces(cache_folder: Path | None = None) -> SurfaceSource:
    """Shipped surfaces first, then the cache; any other is computed and added to the cache."""
    return lambda compound: shipped().get(compound.smiles) or _cached(compound.smiles, cache_folder)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For work that makes a surface per item. Threads that have many to make hand them to processes."""
    threads = min(_MOST_THREADS, os.cpu_count() or 1, len(items) // 2)
    if threads < 2:
        return [work(item) for item in items]
    # Logs are blocked once for all, or the first thread to finish would unblock them for the rest.
    with (
        threadpool_limits(1, "blas"),
        rdBase.BlockLogs(),
        _in_processes(len(items) // _ITEMS_PER_PROCESS) as (maker, processes),
        ThreadPoolExecutor(max(threads, processes), initializer=_maker.set, initargs=(maker,)) as pool,
    ):
        return list(pool.map(work, items))


@contextmanager
def _in_processes(wanted: int) -> Iterator[tuple[Callable[[str], Surface], int]]:
    """`fast_surface`, and the number of processes behind it. None starts until it is called."""
    from joblib.externals import loky

    count = min(wanted, _MOST_PROCESSES, loky.cpu_count())
    if count < 2 or multiprocessing.current_process().daemon:  # a daemon may not have children
        yield fast_surface, 0
        return
    with loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),)) as pool:

        def made(smiles: str) -> Surface:
            with suppress(loky.BrokenProcessPool):  # a worker was killed, as when memory runs short
                return cast(Surface, pool.submit(fast_surface, smiles).result())
            return fast_surface(smiles)

        yield made, count


def _start_worker(parent: int) -> None:
    exit_with(parent)
    threadpool_limits(1, "blas")


def file_name(key: str) -> str:
    return f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"


@cache
def shipped() -> dict[str, Surface]:
    return read_surfaces(SHIPPED_FILE)


@lru_cache(maxsize=2048)
def _cached(smiles: str, folder: Path | None) -> Surface:
    if folder is None:
        return _maker.get(fast_surface)(smiles)
    path = folder / f"fast-{SURFACE_VERSION}" / file_name(smiles)
    # A cache that is damaged or cannot be written costs only time.
    with suppress(*UNREADABLE):
        return read_surfaces(path)[smiles]
    surface = _maker.get(fast_surface)(smiles)
    with suppress(OSError):
        write_surfaces(path, {smiles: surface})
    return surface
