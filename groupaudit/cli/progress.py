"""Show that work goes on: a spinner in a terminal, and now and then a line in a log."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from groupaudit.output.document import visible
from groupaudit.progress import current_step

_SECONDS_BEFORE_SPINNER = 1
_SECONDS_BETWEEN_SPINNER_UPDATES = 0.2
_BAR_WIDTH = 20
_SECONDS_BEFORE_FIRST_LINE = 5
_MOST_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Say on stderr what the block is doing, if it takes more than a moment."""
    done = threading.Event()
    show = _spin_until if sys.stderr.isatty() else _log_until
    thread = threading.Thread(target=show, args=(done, doing), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _describe_step(doing: str, *, with_bar: bool = False) -> str:
    """Say what the command is doing now, and how far it has come. `doing` stands in where it has named no step."""
    step = current_step()
    if step is None:
        return doing
    text = visible(step.doing)
    if step.total:
        text += f": {step.done:,} of {step.total:,}"
        if with_bar:
            filled = "#" * (_BAR_WIDTH * step.done // step.total)
            text += f" [{filled:{_BAR_WIDTH}}]"
    return text


def _log_until(done: threading.Event, doing: str) -> None:
    start = time.monotonic()
    pause = _SECONDS_BEFORE_FIRST_LINE
    while not done.wait(pause):
        seconds = time.monotonic() - start
        with suppress(OSError):
            print(f"groupaudit: {_describe_step(doing)} ({seconds:.0f} s so far)", file=sys.stderr, flush=True)
        pause = min(2 * pause, _MOST_SECONDS_BETWEEN_LINES)


def _spin_until(done: threading.Event, doing: str) -> None:
    if done.wait(_SECONDS_BEFORE_SPINNER):
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn("line"), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    spinner = Progress(*columns, console=Console(stderr=True), transient=True)
    with suppress(OSError), spinner:  # the terminal may be closed meanwhile
        task = spinner.add_task(_describe_step(doing))
        while not done.wait(_SECONDS_BETWEEN_SPINNER_UPDATES):
            spinner.update(task, description=_describe_step(doing, with_bar=True))
