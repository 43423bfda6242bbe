"""Show a terminal that work goes on."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_QUIET_SECONDS = 1


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Show a spinner during the block, if stderr is a terminal and the block takes more than a moment."""
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    thread = threading.Thread(target=_spin_until, args=(done, doing), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _spin_until(done: threading.Event, doing: str) -> None:
    if done.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    spinner = Progress(SpinnerColumn("line"), doing, TimeElapsedColumn(), console=Console(stderr=True), transient=True)
    with suppress(OSError), spinner:  # the terminal may be closed meanwhile
        spinner.add_task("")
        done.wait()
