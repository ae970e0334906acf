"""What every worker process needs."""

import os
import threading
from contextlib import suppress

import psutil


def exit_with(parent: int) -> None:
    """A worker must not go on computing, or waiting, for a process that was killed."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
