import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from dooit_core.caching import until_next_write


def test_whoever_asks_for_work_under_way_waits_for_it():
    calls, both_inside = [], threading.Barrier(2)

    @until_next_write(maxsize=2)
    def work(key):
        calls.append(key)
        with suppress(threading.BrokenBarrierError):
            both_inside.wait(0.3)
        return object()

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(work, "aa")
    assert calls == ["a"]
    assert first is second
