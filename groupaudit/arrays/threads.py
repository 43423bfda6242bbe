"""Spread work over cores. Arrow and NumPy release the GIL, so threads are enough.

Calls nest: each column is coded in parallel with the others, and its hashing is parallel too. If callers only waited
for a shared executor, its threads could all end up waiting for each other. So a caller works through its own items,
and the executor's threads just help when they are free. A caller only ever waits for items that are already running.
"""

import os
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_CORES = 8


_ALL_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
CORES = min(_ALL_CORES or 1, _MAX_CORES)

STRIDE = 2**16
"""The number of rows to handle at a time, so that temporary arrays stay in the cache and reuse their memory."""
SHORT_STRIDE = STRIDE // 2
"""The same for text, which takes more room."""
LONG_STRIDE = 4 * STRIDE
"""The same where each call has much overhead."""


@cache
def _executor() -> "Executor":
    """Give the executor that all calls share. It has a thread for each core but the caller's."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=CORES - 1, thread_name_prefix="groupaudit")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)  # a forked process lacks its parent's threads


def parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Give `work(item)` for each item, in order. If any fail, raise the failure of the earliest item.

    >>> parallel(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    unstarted = deque(enumerate(partial(work, item) for item in items))
    results: dict[int, Result] = {}
    failures: dict[int, Exception] = {}

    def run_tasks() -> None:
        """Run tasks until none is left. Several threads can take them at once, since a deque pops atomically."""
        with suppress(IndexError):
            while True:
                index, task = unstarted.popleft()
                try:
                    results[index] = task()
                except Exception as error:
                    failures[index] = error
                    unstarted.clear()  # They all come after this one.

    helpers = []
    try:
        with suppress(RuntimeError):  # Once Python has begun to exit the executor refuses, and the caller works alone.
            for _ in range(min(CORES, len(items)) - 1):
                helpers.append(_executor().submit(run_tasks))
        run_tasks()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        if failures:
            raise failures[min(failures)]
        return [results[index] for index in range(len(items))]
    finally:
        # Drop the tasks that Ctrl-C left, and let go of the results: a helper may linger in the executor's queue.
        unstarted.clear()
        results.clear()


def strides(size: int, step: int = STRIDE) -> list[slice]:
    """Cut the positions up to `size` into slices of at most `step`.

    >>> strides(5, step=3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]
