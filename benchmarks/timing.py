"""Measure the time and the peak memory of whole processes."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GROUPAUDIT = [sys.executable, "-m", "groupaudit"]
DATA = Path(tempfile.gettempdir()) / "groupaudit-benchmarks"
"""The folder in which generated inputs are kept from one run to the next."""

VERDICT_EXIT_CODES = (0, 1)

# A child inherits its parent's peak memory, so a small process of its own starts the command and measures it.
_MEASURING_SCRIPT = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
seconds = time.perf_counter() - start
megabytes = usage.ru_maxrss / 1024
print(seconds, megabytes, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def once(command):
    """Run a command and measure it. Stop if it writes an error or reaches no verdict."""
    words = [str(word) for word in command]
    finished = subprocess.run(
        [sys.executable, "-c", _MEASURING_SCRIPT, *words], capture_output=True, text=True, check=True
    )
    *messages, figures = finished.stderr.splitlines()
    errors = [message for message in messages if not message.endswith("so far)")]
    seconds, megabytes, exit_code = figures.split()
    if errors or int(exit_code) not in VERDICT_EXIT_CODES:
        raise SystemExit(f"{' '.join(words)} exited {exit_code}: {' '.join(errors)}")
    return Timing(seconds=float(seconds), megabytes=float(megabytes), output=finished.stdout)


def medians(commands, runs):
    """Give each command's median timing. They take turns, so that a slow spell of the machine falls on them all."""
    timings_of_commands = [[] for _ in commands]
    for _ in range(runs):
        for command, timings in zip(commands, timings_of_commands, strict=True):
            timings.append(once(command))
    return [_median(timings) for timings in timings_of_commands]


def _median(timings):
    return Timing(
        seconds=statistics.median(timing.seconds for timing in timings),
        megabytes=statistics.median(timing.megabytes for timing in timings),
        output=timings[0].output,
    )


def print_row(cells):
    """Print a row of a Markdown table."""
    print("|", " | ".join(cells), "|", flush=True)
