"""Time `groupaudit check` on one split saved in every shape, at two sizes.

    python benchmarks/shapes.py [SHAPE...] [--rows 100000 1000000] [--repeats 3]

The shapes are those of tests/layouts.py, so the test dependencies are needed. Times are of the whole process, and
the best of the repeats. Growth is the ratio of the two times over the ratio of the two sizes: linear is 1 or less.
"""

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import GROUPAUDIT, print_row

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from layouts import SHAPES, random_split

LEAKS = 10
FOUND_A_LEAK = 1


def seconds_to_check(arguments, rows):
    """Time one check, and stop unless it read every row and found a leak."""
    command = [*GROUPAUDIT, "check", *arguments, "--format", "json"]
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if finished.returncode != FOUND_A_LEAK or json.loads(finished.stdout)["splits"][0]["rows"] != rows:
        sys.exit(f"{arguments} was misread: {finished.stderr.decode()}")
    return seconds


def best_seconds(shape, split, repeats):
    """Save a split in one shape, and give the shortest time that checking it takes."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        arguments = SHAPES[shape](split)
        return min(seconds_to_check(arguments, rows=len(split)) for _ in range(repeats))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rows", nargs=2, type=int, default=[100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    few_rows, many_rows = options.rows
    small_split = random_split(seed=0, size=few_rows, leaks=LEAKS)
    large_split = random_split(seed=0, size=many_rows, leaks=LEAKS)

    headings = ["shape", f"{few_rows:,} rows (s)", f"{many_rows:,} rows (s)", "growth"]
    print_row(headings)
    print_row(["---"] * len(headings))
    for shape in options.shapes or SHAPES:
        small_seconds = best_seconds(shape, small_split, options.repeats)
        large_seconds = best_seconds(shape, large_split, options.repeats)
        growth = (large_seconds / small_seconds) / (many_rows / few_rows)
        print_row([shape, f"{small_seconds:.2f}", f"{large_seconds:.2f}", f"{growth:.2f}"])


if __name__ == "__main__":
    main()
