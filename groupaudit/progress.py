"""How far a long step has come. The work only counts here; whoever shows progress reads the count."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class SlowStep:
    doing: str
    total: int
    done: int = 0


_steps: list[SlowStep] = []
_lock = threading.Lock()


@contextmanager
def counting(doing: str, total: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that any thread may call with the number of items that it has just finished."""
    step = SlowStep(doing, total)

    def advance(items: int) -> None:
        with _lock:
            step.done += items

    _steps.append(step)
    try:
        yield advance
    finally:
        _steps.remove(step)


def current_step() -> SlowStep | None:
    """Give the step that began last, if any is under way."""
    return next(reversed(_steps.copy()), None)
