"""Time whole processes."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GROUPAUDIT = [sys.executable, "-m", "groupaudit"]
DATA = Path(tempfile.gettempdir()) / "groupaudit-benchmarks"

# A child inherits its parent's peak memory, so a small process of its own does the measuring.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), file=sys.stderr)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def once(command):
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True, check=True
    )
    *errors, figures = done.stderr.splitlines()
    seconds, megabytes, code = map(float, figures.split())
    if errors or code not in (0, 1):
        raise SystemExit(f"{' '.join(map(str, command))} exited {code:.0f}: {' '.join(errors)}")
    return Timing(seconds, megabytes, done.stdout)


def medians(commands, runs):
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [[once(command) for command in commands] for _ in range(runs)]
    return [
        Timing(statistics.median(t.seconds for t in own), statistics.median(t.megabytes for t in own), own[0].output)
        for own in zip(*rounds, strict=True)
    ]
