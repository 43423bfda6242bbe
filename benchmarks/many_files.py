"""Time `groupaudit check` on a folder of many small CSV files, beside DuckDB doing the same audit."""

import argparse
import json
import sys
from pathlib import Path

from audit import answer
from pyarrow import csv, parquet
from timing import DATA, GROUPAUDIT, medians, print_row
from workloads import make

PEER_SCRIPT = Path(__file__).with_name("peers.py")
ROWS_IN_A_FILE = 20


def make_folder(files):
    folder = DATA / f"files-{files}"
    if not folder.exists():
        (path,) = make("single", files * ROWS_IN_A_FILE, "parquet", DATA)
        table = parquet.read_table(path)
        folder.mkdir()
        for number in range(files):
            rows = table.slice(number * ROWS_IN_A_FILE, ROWS_IN_A_FILE)
            csv.write_csv(rows, folder / f"part-{number:05}.csv", csv.WriteOptions(quoting_style="none"))
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[2000])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print_row(["files", "groupaudit", "duckdb", "speed"])
    for files in options.files:
        folder = make_folder(files)
        check = [*GROUPAUDIT, "check", folder, "--format=json"]
        ours, theirs = medians([check, [sys.executable, PEER_SCRIPT, "duckdb", folder / "*.csv"]], options.runs)
        if answer(json.loads(ours.output)) != json.loads(theirs.output):
            raise SystemExit(f"The answers differ on {folder}")
        speed = theirs.seconds / ours.seconds
        print_row([f"{files:,}", f"{ours.seconds:.2f} s", f"{theirs.seconds:.2f} s", f"{speed:.2f}x"])


if __name__ == "__main__":
    main()
