"""Spread work over cores. Arrow and NumPy release the GIL, so threads are enough.

Calls nest: each column is coded in parallel with the others, and its hashing is parallel too. The aim is to keep every
core busy, but no more items under way than there are cores, since each holds large arrays. So:

- A caller works through its own items. It only ever waits for items that are running, so nesting cannot deadlock.
- For each spare core a helper thread starts, which takes items from any call, and ends when there are none.
- A caller that has to wait lends its core to a helper meanwhile. The standard executor cannot do that.
"""

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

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


class _Job:
    """One call of `parallel`. Its `unstarted` and `running` change only under the pool's lock."""

    def __init__(self, work: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self.work = work
        self.items = items
        self.unstarted = deque(range(len(items)))
        self.running = 0
        self.results: list[Any] = [None] * len(items)
        self.failures: dict[int, Exception] = {}


class _Pool:
    """The jobs that are under way, and the cores that are free to help with them."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Start with no jobs. A forked process must do so again, since its parent's other threads are not in it."""
        self._lock = threading.Condition()
        self._jobs: list[_Job] = []
        self._spare_cores = CORES - 1  # the caller has one

    def run(self, job: _Job) -> None:
        """Return once every item of a job has finished, or has been dropped because another failed."""
        with self._lock:
            self._jobs.append(job)
        try:
            while job.unstarted:
                self._start_helpers(wanted=len(job.unstarted) - 1)
                self._run_next_item(job)
            if job.running:
                self._wait_for_helpers(job)
        finally:  # after Ctrl-C too, the helpers must take no more of its items
            with self._lock:
                job.unstarted.clear()
                self._jobs.remove(job)

    def _run_next_item(self, job: _Job) -> None:
        with self._lock:
            if not job.unstarted:
                return
            index = job.unstarted.popleft()
            job.running += 1
        try:
            job.results[index] = job.work(job.items[index])
        except Exception as error:
            job.failures[index] = error
        finally:
            with self._lock:
                job.running -= 1
                if job.failures:
                    job.unstarted.clear()  # items start in order, so no earlier failure is lost
                if not job.unstarted and not job.running:
                    self._lock.notify_all()

    def _wait_for_helpers(self, job: _Job) -> None:
        """Wait until a job's running items finish, and lend this core out meanwhile."""
        with self._lock:
            self._spare_cores += 1
            try:
                self._start_helpers(wanted=sum(len(other.unstarted) for other in self._jobs))
                self._lock.wait_for(lambda: not job.running)
            finally:
                self._spare_cores -= 1  # if that leaves it below 0, a helper stops after its present item

    def _start_helpers(self, wanted: int) -> None:
        with self._lock:
            for _ in range(min(wanted, self._spare_cores)):
                self._spare_cores -= 1
                threading.Thread(target=self._help, daemon=True).start()

    def _help(self) -> None:
        """Run items of the oldest job that has any, until none has or the core is wanted back."""
        while True:
            with self._lock:
                job = next((job for job in self._jobs if job.unstarted), None)
                if job is None or self._spare_cores < 0:
                    self._spare_cores += 1
                    return
            self._run_next_item(job)


_POOL = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_POOL.reset)


def parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Give `work(item)` for each item, in order. If any fail, raise the failure of the earliest item.

    >>> parallel(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if len(items) < 2:
        return [work(item) for item in items]
    job = _Job(work, items)
    _POOL.run(job)
    if job.failures:
        raise job.failures[min(job.failures)]
    return job.results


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
