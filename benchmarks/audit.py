"""Time `groupaudit check` beside scripts that do the same audit, and make sure that all agree.

The speed is the fastest script's time over groupaudit's. The memory is groupaudit's over the leanest script's.
"""

import argparse
import json
import sys
from itertools import product
from pathlib import Path

from timing import DATA, GROUPAUDIT, medians, print_row
from workloads import KEYS, SHAPES, make

PEER_SCRIPT = Path(__file__).with_name("peers.py")


def answer(report):
    """Take from a JSON report what the scripts print: the leaked identities of each key, and the number of blocks."""
    leaked = dict.fromkeys(KEYS, 0)
    for finding in report["findings"]:
        if finding["rule"] == "identity-overlap":
            leaked[finding["key"]] = finding["identities"]
    return [*leaked.values(), report["splits"][0]["blocks"]["count"]]


def compare(paths, peers, runs):
    """Time groupaudit and each peer on one workload, and give the cells of a table row."""
    manifest, *members = paths
    check = [*GROUPAUDIT, "check", manifest, *(f"--members={path}" for path in members), "--format=json"]
    scripts = [[sys.executable, PEER_SCRIPT, peer, *paths] for peer in peers]
    ours, *theirs = medians([check, *scripts], runs)

    our_answer = answer(json.loads(ours.output))
    if any(json.loads(timing.output) != our_answer for timing in theirs):
        raise SystemExit(f"The answers differ on {paths}")

    cells = [f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB" for timing in (ours, *theirs)]
    if theirs:
        speed = min(timing.seconds for timing in theirs) / ours.seconds
        memory = ours.megabytes / min(timing.megabytes for timing in theirs)
        cells += [f"{speed:.1f}x", f"{memory:.2f}"]
    return cells


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, nargs="+", default=[1e4, 1e6])
    parser.add_argument("--shapes", nargs="+", default=["plain"], choices=[*SHAPES, "all"])
    parser.add_argument("--kinds", nargs="+", default=["parquet", "csv"], choices=["parquet", "csv", "jsonl"])
    parser.add_argument("--peers", nargs="*", default=["pandas", "polars", "duckdb"])
    parser.add_argument("--runs", type=int, default=5)
    return parser.parse_args()


def main():
    options = parse_options()
    shapes = SHAPES if "all" in options.shapes else options.shapes
    row_counts = [int(rows) for rows in options.rows]
    print_row(["shape", "rows", "file", "groupaudit", *options.peers, "speed", "memory"])
    for shape, rows, kind in product(shapes, row_counts, options.kinds):
        paths = make(shape, rows, kind, DATA)
        print_row([shape, f"{rows:,}", kind, *compare(paths, options.peers, options.runs)])


if __name__ == "__main__":
    main()
