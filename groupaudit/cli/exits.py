"""The ways in which a run ends. Ctrl-C, SIGTERM and SIGHUP stop the work, but not the clearing up that follows it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

EXIT_CODES = {"pass": 0, "fail": 1, "error": 2}
"""The exit code of each verdict."""

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
"""These are given by name, since Windows has no SIGHUP."""
_SIGNAL_EXIT_BASE = 128
"""By convention, a program that a signal stopped exits with this plus the signal's number."""

_received = 0
"""The first signal that came, if any has."""
_may_interrupt = False


def listen() -> None:
    """Take over the signals that stop a program, except those that the caller has switched off, as `nohup` does."""
    for number in signal.Signals:
        if number.name in _STOP_SIGNALS and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _receive)


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt in the block when a signal comes, or at its start if one has already come."""
    global _may_interrupt
    try:
        _may_interrupt = True
        _raise_if_received()
        yield
    finally:
        _may_interrupt = False
        _raise_if_received()  # a library may have swallowed the first one, or turned it into another error


def code_of_interruption() -> int:
    """Return the exit code of a run that was interrupted."""
    return _SIGNAL_EXIT_BASE + (_received or signal.SIGINT)


def _receive(number: int, frame: FrameType | None) -> None:
    global _received
    if _received:
        return
    _received = number
    if _may_interrupt:
        raise KeyboardInterrupt


def _raise_if_received() -> None:
    if _received:
        raise KeyboardInterrupt
