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

    def step() -> None:
        try:
            index = pending.pop()
        except IndexError:
            return
        try:
            results[index] = work(items[index])
        except Exception as error:
            failures[index] = error
            pending.clear()

    def assist() -> None:
        while pending:
            step()
        _spare_cores.release()

    try:
        while pending:
            while len(pending) > len(helpers) + 1 and _spare_cores.acquire(blocking=False):
                helpers.append(threading.Thread(target=assist, daemon=True))
                helpers[-1].start()
            step()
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


def both(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    results: list[Any] = parallel(lambda work: work(), [first, second])
    return results[0], results[1]


def strides(size: int, step: int = STRIDE) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]
