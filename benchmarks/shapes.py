"""Time `groupaudit check` on one split saved in every shape, at two sizes.

    python benchmarks/shapes.py [SHAPE...] [--rows 100000 1000000] [--repeats 3]

The shapes are those of tests/test_shapes.py, so the test dependencies are needed. Times are of the whole process, and
the best of the repeats. Growth is the ratio of the two times over the ratio of the two sizes: linear is 1 or less.
"""

import argparse
import contextlib
import json
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "test_shapes.py"))


def seconds(arguments: list[str], rows: int) -> float:
    command = [sys.executable, "-m", "groupaudit", "check", *arguments, "--format", "json"]
    start = time.perf_counter()
    finished = subprocess.run(command, capture_output=True, check=False)
    elapsed = time.perf_counter() - start
    if finished.returncode != 1 or json.loads(finished.stdout)["splits"][0]["rows"] != rows:
        sys.exit(f"{arguments} was misread: {finished.stderr.decode()}")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(TESTS["SHAPES"]))
    parser.add_argument("--rows", nargs=2, type=int, default=[100_000, 1_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    small, large = options.rows
    splits = [TESTS["random_split"](0, size, leaks=10) for size in options.rows]
    print(f"| shape | {small:,} rows (s) | {large:,} rows (s) | growth |\n| --- | --- | --- | --- |")
    for shape in options.shapes or TESTS["SHAPES"]:
        times = []
        for rows in splits:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                arguments = TESTS["SHAPES"][shape](rows)
                times.append(min(seconds(arguments, len(rows)) for _ in range(options.repeats)))
        growth = times[1] / times[0] / (large / small)
        print(f"| {shape} | {times[0]:.2f} | {times[1]:.2f} | {growth:.2f} |", flush=True)


if __name__ == "__main__":
    main()
