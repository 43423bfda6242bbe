"""Time `groupaudit check` beside scripts that do the same audit, and make sure that all agree."""

import argparse
import json
import sys
from pathlib import Path

from timing import DATA, GROUPAUDIT, medians
from workloads import SHAPES, make


def answer(report):
    shared = {each["key"]: each["identities"] for each in report["findings"] if each["rule"] == "identity-overlap"}
    return [*(shared.get(key, 0) for key in ("speaker", "device", "session")), report["splits"][0]["blocks"]["count"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, nargs="+", default=[1e4, 1e6])
    parser.add_argument("--shapes", nargs="+", default=["plain"], choices=[*SHAPES, "all"])
    parser.add_argument("--kinds", nargs="+", default=["parquet", "csv"], choices=["parquet", "csv"])
    parser.add_argument("--peers", nargs="*", default=["pandas", "polars", "duckdb"])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| shape | rows | file |", " | ".join(["groupaudit", *options.peers]), "| speed | memory |")
    for shape in SHAPES if options.shapes == ["all"] else options.shapes:
        for rows in map(int, options.rows):
            for kind in options.kinds:
                paths = make(shape, rows, kind, DATA)
                check = [*GROUPAUDIT, "check", paths[0], *(f"-m{path}" for path in paths[1:]), "-f", "json"]
                scripts = [
                    [sys.executable, Path(__file__).with_name("peers.py"), peer, *paths] for peer in options.peers
                ]
                ours, *peers = medians([check, *scripts], options.runs)
                if any(json.loads(each.output) != answer(json.loads(ours.output)) for each in peers):
                    raise SystemExit(f"The answers differ on {paths}")
                cells = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, *peers)]
                if peers:
                    cells.append(f"{min(each.seconds for each in peers) / ours.seconds:.1f}x")
                    cells.append(f"{ours.megabytes / min(each.megabytes for each in peers):.2f}")
                print("|", " | ".join([shape, f"{rows:,}", kind, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
