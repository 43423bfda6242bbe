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
_SECONDS_BEFORE_FIRST_LINE = 5
_MOST_SECONDS_BETWEEN_LINES = 30


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """Say on stderr what the block is doing, if it takes more than a moment. `doing` stands in for an unnamed step."""
    done = threading.Event()
    start = time.monotonic()

    def describe() -> str:
        step = current_step()
        text = visible(step.doing) if step else doing
        if step and step.total:
            text += f": {step.done:,} of {step.total:,}"
        return f"{text} ({time.monotonic() - start:.0f} s so far)"

    def log() -> None:
        pause = _SECONDS_BEFORE_FIRST_LINE
        while not done.wait(pause):
            with suppress(OSError):
                print(f"groupaudit: {describe()}", file=sys.stderr, flush=True)
            pause = min(2 * pause, _MOST_SECONDS_BETWEEN_LINES)

    def spin() -> None:
        if done.wait(_SECONDS_BEFORE_SPINNER):
            return
        from rich.console import Console
        from rich.text import Text

        with suppress(OSError), Console(stderr=True).status("", spinner="line") as status:  # the terminal may close
            while not done.wait(_SECONDS_BETWEEN_SPINNER_UPDATES):
                status.update(Text(describe()))

    thread = threading.Thread(target=spin if sys.stderr.isatty() else log, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
