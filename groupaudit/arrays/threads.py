"""Spread work over cores. Arrow and NumPy release the GIL, so threads are enough.

Calls nest: each column is coded in parallel with the others, and its hashing is parallel too. If callers only waited
for a shared executor, its threads could all end up waiting for each other. So a caller works through its own items,
and the executor's threads just help when they are free. A caller only ever waits for items that are already running.
"""

import operator
import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Result = TypeVar("Result")
OtherResult = TypeVar("OtherResult")

_MAX_CORES = 8


def _available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


CORES = min(_available_cores(), _MAX_CORES)

STRIDE = 2**16
"""The number of rows to handle at a time, so that temporary arrays stay in the cache and reuse their memory."""


@cache
def _executor() -> "Executor":
    """Give the executor that all calls share. It has a thread for each core but the caller's."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=CORES - 1, thread_name_prefix="groupaudit")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)  # a forked process lacks its parent's threads


class _Job(Generic[Result]):
    """The tasks of one call of `parallel`. Several threads can take them at once, since a deque pops atomically."""

    def __init__(self, tasks: Iterable[Callable[[], Result]]) -> None:
        self._unstarted = deque(enumerate(tasks))
        self._results: dict[int, Result] = {}
        self._failures: dict[int, Exception] = {}

    def run_tasks(self) -> None:
        """Run tasks until none is left. A failure drops the rest, which all come after it."""
        while True:
            try:
                index, task = self._unstarted.popleft()
            except IndexError:
                return
            try:
                self._results[index] = task()
            except Exception as error:
                self._failures[index] = error
                self._unstarted.clear()

    def results(self) -> list[Result]:
        """Give the results in order, or raise the earliest failure."""
        if self._failures:
            raise self._failures[min(self._failures)]
        return [self._results[index] for index in range(len(self._results))]

    def close(self) -> None:
        """Drop the tasks that Ctrl-C left, and let go of the results: a job may linger in the executor's queue."""
        self._unstarted.clear()
        self._results.clear()


def parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Give `work(item)` for each item, in order. If any fail, raise the failure of the earliest item.

    >>> parallel(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    job = _Job(partial(work, item) for item in items)
    try:
        helpers = _ask_for_help(job, helper_count=min(CORES, len(items)) - 1)
        job.run_tasks()
        started_helpers = [helper for helper in helpers if not helper.cancel()]
        for helper in started_helpers:
            helper.result()
        return job.results()
    finally:
        job.close()


def _ask_for_help(job: _Job[Any], helper_count: int) -> list["Future[None]"]:
    """Queue helpers for a job. Once Python has begun to exit the executor refuses, and the caller works alone."""
    helpers = []
    with suppress(RuntimeError):
        for _ in range(helper_count):
            helpers.append(_executor().submit(job.run_tasks))
    return helpers


def both(first: Callable[[], Result], second: Callable[[], OtherResult]) -> tuple[Result, OtherResult]:
    """Call two functions side by side, and give both results."""
    functions: list[Callable[[], Any]] = [first, second]
    first_result, second_result = parallel(operator.call, functions)
    return first_result, second_result


def strides(size: int, step: int = STRIDE) -> list[slice]:
    """Cut the positions up to `size` into slices of at most `step`.

    >>> strides(5, step=3)
    [slice(0, 3, None), slice(3, 5, None)]
    """
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


class Stretch(NamedTuple):
    """Some neighbouring rows of a column, which all lie in one of its chunks."""

    chunk: int
    in_chunk: slice
    """The rows, counted from the start of their chunk."""
    in_column: slice
    """The same rows, counted from the start of the column."""


def stretches(chunk_lengths: Iterable[int], step: int) -> list[Stretch]:
    """Cut a column with chunks of these lengths into stretches of at most `step` rows."""
    found = []
    chunk_start = 0
    for chunk, length in enumerate(chunk_lengths):
        for in_chunk in strides(length, step):
            in_column = slice(chunk_start + in_chunk.start, chunk_start + in_chunk.stop)
            found.append(Stretch(chunk=chunk, in_chunk=in_chunk, in_column=in_column))
        chunk_start += length
    return found
