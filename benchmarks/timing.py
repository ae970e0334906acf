"""The clocks and tables that the benchmarks share."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import psutil

Work = Callable[[], object]


def seconds(work: Work) -> float:
    """On the wall clock."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def cpu_seconds(work: Work, repeats: int = 1) -> float:
    """Of this process. The best of several runs leaves out what is loaded only once."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


@contextmanager
def peak_megabytes(pid: int) -> Iterator[Callable[[], float]]:
    """The most that a process has held so far. Sampled, since the system's own mark is inherited."""
    process, held, done = psutil.Process(pid), [0], threading.Event()

    def sample() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.02):
                held.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield lambda: max(held) / 1e6
    finally:
        done.set()


def show(headings: Sequence[object], *lines: Sequence[object]) -> None:
    """Prints a Markdown table."""
    for line in (headings, ["---"] * len(headings), *lines):
        print("| " + " | ".join(map(str, line)) + " |")
    print(flush=True)
