"""Spread work over cores. Arrow and NumPy release the GIL, so threads are enough."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

CORES = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
STRIDE = 1 << 16
"""Rows to handle at a time, so that temporaries stay in the cache and reuse their memory."""

_spare_cores = threading.Semaphore(CORES - 1)


def parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `work` over `items`. Calls may nest: each one enlists cores only as they fall idle."""
    results: list[Any] = [None] * len(items)
    failures: dict[int, Exception] = {}
    pending = list(range(len(items)))[::-1]
    helpers: list[threading.Thread] = []

    def drain(*, helping: bool) -> None:
        while not failures:
            try:
                index = pending.pop()
            except IndexError:
                break
            if not helping and pending and _spare_cores.acquire(blocking=False):
                helpers.append(threading.Thread(target=drain, kwargs={"helping": True}, daemon=True))
                helpers[-1].start()
            try:
                results[index] = work(items[index])
            except Exception as error:
                failures[index] = error
        if helping:
            _spare_cores.release()

    try:
        drain(helping=False)
    finally:
        pending.clear()
    if helpers:
        _spare_cores.release()  # this core is idle while it waits
        try:
            for helper in helpers:
                helper.join()
        finally:
            _spare_cores.acquire()
    if failures:
        raise failures[min(failures)]
    return results


def strides(size: int, step: int = STRIDE) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]
