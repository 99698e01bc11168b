"""Bounds on work that may not end by itself: a deadline for a download, and limits for a child process."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from tokenarena import config

T = TypeVar("T")
# Told what is being done, and the fraction done if that is known.
Progress = Callable[[str, float | None], None]


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or TimeoutError. A pool's thread would hold up the program's exit, so this is a daemon."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


def release_freed_memory() -> None:
    """glibc keeps what a thread has freed for that thread, so without this a process stays as large as it ever was."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def restrict(megabytes: int, niceness: int = 5) -> None:
    """Make this child process yield to the server, stay within its memory, and end when its parent does."""
    if sys.platform == "win32":
        return
    import resource

    os.nice(niceness)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * config.MEGABYTE,) * 2)
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
