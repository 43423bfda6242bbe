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


class _Job:
    def __init__(self, work: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self._work, self._items = work, items
        self.results: list[Any] = [None] * len(items)
        self.failures: dict[int, BaseException] = {}
        self.pending = list(range(len(items)))[::-1]
        self.running = 0

    def step(self) -> None:
        with _changed:
            if not self.pending:
                return
            index, self.running = self.pending.pop(), self.running + 1
        try:
            self.results[index] = self._work(self._items[index])
        except Exception as error:
            self.failures[index] = error
        finally:
            with _changed:
                self.running -= 1
                if self.failures:
                    self.pending.clear()
                if not self.pending and not self.running:
                    _changed.notify_all()


_changed = threading.Condition()
_jobs: list[_Job] = []
_idle_cores = CORES - 1


def parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `work` over `items`. Calls may nest: a core that falls idle joins whichever has items left."""
    if len(items) < 2:
        return list(map(work, items))
    _jobs.append(job := _Job(work, items))
    try:
        while job.pending:
            _enlist(waiting=len(job.pending) - 1)
            job.step()
        if job.running:
            _enlist(waiting=sum(len(each.pending) for each in _jobs), freed=1)
            with _changed:
                _changed.wait_for(lambda: not job.running)
            _enlist(waiting=0, freed=-1)
    finally:
        with _changed:
            job.pending.clear()
            _jobs.remove(job)
    if job.failures:
        raise job.failures[min(job.failures)]
    return job.results


def _enlist(waiting: int, freed: int = 0) -> None:
    global _idle_cores
    with _changed:
        _idle_cores += freed
        for _ in range(min(waiting, _idle_cores)):
            _idle_cores -= 1
            threading.Thread(target=_assist, daemon=True).start()


def _assist() -> None:
    while _idle_cores >= 0 and (job := next((each for each in tuple(_jobs) if each.pending), None)):
        job.step()
    _enlist(waiting=0, freed=1)


def both(first: Callable[[], T], second: Callable[[], R]) -> tuple[T, R]:
    results: list[Any] = parallel(lambda work: work(), [first, second])
    return results[0], results[1]


def strides(size: int, step: int = STRIDE) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]
