"""Time every option, format and command beside a plain `check`, and the Python API on a DataFrame."""

import argparse
import shlex
import statistics
import time

import numpy as np
import pandas as pd
from timing import DATA, GROUPAUDIT, medians, once
from workloads import make

import groupaudit

REPEATS = 5
INNER_FOLDS = 3
SECONDS_SPANNED = 10**8

PLAIN_CHECK = "check {manifest} -m {members}"
WRITE_LOCK = "lock {manifest} -m {members} -o {folder}/split.lock --force"
WRITE_BASELINE = "check {manifest} -m {members} --report csv={folder}/known.csv"
COMMANDS = [
    "check {manifest} -m {members} --aliases speaker={folder}/aliases.csv",
    "check {manifest} -m {members} --missing block",
    "check {manifest} -m {members} --allow-overlap train,val",
    "check {manifest} -m {members} --seen speaker",
    "check {manifest} -m {members} -k speaker/session",
    "check {manifest} -m {members} -k any=speaker,device --exact",
    "check {manifest} -m {members} --derive 'batch=id:rec_(...)' -k batch",
    "check {manifest} -m {members} --time at --embargo 1h",
    "check {manifest} -m {members} --time at --time-within speaker",
    "check {manifest} -m {members} --time at --purged",
    "check {manifest} -m {members} --time day",
    "check {manifest} -m {members} --split split --split s1 --split s2 --split s3 --split s4",
    "check {manifest} -m {members} --per repeat",
    "check {manifest} -m {members} --inner inner",
    "check {manifest} -m {members} --rest train",
    "check {manifest} -m {members} --count n",
    "check {manifest} -m {members} --redact",
    "check {manifest} -m {members} --lock {folder}/split.lock",
    "check {manifest} -m {members} -f json",
    "check {manifest} -m {members} -f markdown",
    "check {manifest} -m {members} -f junit",
    "check {manifest} -m {members} -f github",
    "check {manifest} -m {members} -f html",
    "check {manifest} -m {members} --report csv={folder}/leaks.csv",
    "check {manifest} -m {members} --baseline {folder}/known.csv",
    "check {manifest} -m {members} --label label --label n --label seconds",
    "check {manifest} -m {members} --content id",
    "check {manifest} -m {members} -k pair=speaker+device --exact",
    WRITE_LOCK,
    "inspect {manifest} -m {members}",
    "blocks {members}",
    "blocks {members} -o {folder}/out.parquet --force",
    "split {members} --folds 5 -o {folder}/out.parquet --force",
    "split {members} --folds 5 -o {folder}/out.csv --force",
    "split {members} --sizes train=0.8,test=0.2 --folds 5 -o {folder}/out.parquet --force",
    "split {members} --folds 5 --label label --label n --label seconds -o {folder}/out.parquet --force",
    "repair {manifest} -m {members} --strategy move -o {folder}/out.parquet --force",
    "score {manifest} -m {members} --prediction guess",
    "score {manifest} -m {members} --prediction guess --metric macro-f1",
    "score {manifest} -m {members} --prediction estimate --label n --metric mae",
    "score {manifest} -m {members} --prediction estimate --label ill --metric auroc",
    "score {manifest} -m {members} --prediction guess --by n",
]


def add_member_columns(members, rng):
    """Add a time, the same time as text, a count, a measurement and a yes or no."""
    rows = len(members)
    members["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(SECONDS_SPANNED, size=rows), "s")
    members["day"] = members["at"].dt.strftime("%Y-%m-%d %H:%M:%S")
    members["n"] = rng.integers(1, 9, size=rows)
    members["seconds"] = rng.random(rows).round(3)
    members["ill"] = rng.integers(2, size=rows)


def add_manifest_columns(manifest, labels, rng):
    """Add predictions, repeats, inner folds for half of the rows, and four more split columns."""
    rows = len(manifest)
    manifest["guess"] = rng.choice(labels, size=rows)
    manifest["estimate"] = rng.random(rows)
    manifest["repeat"] = rng.integers(REPEATS, size=rows)
    inner_folds = pd.Series(rng.integers(INNER_FOLDS, size=rows), dtype="Int64")
    manifest["inner"] = inner_folds.where(rng.random(rows) < 0.5)
    swapped = manifest["split"].replace({"val": "test", "test": "val"})
    manifest["s1"] = swapped
    manifest["s2"] = manifest["split"]
    manifest["s3"] = swapped
    manifest["s4"] = manifest["split"]


def alias_table(speakers):
    """Say that every two speakers are one person."""
    people = [f"person{number // 2}" for number in range(len(speakers))]
    return pd.DataFrame({"from": speakers, "to": people})


def prepare(rows):
    """Write the plain workload with the columns that the options need. Give the paths, and the joined table."""
    manifest, members = map(pd.read_parquet, make("plain", rows, "parquet", DATA))
    rng = np.random.default_rng(0)
    add_member_columns(members, rng)
    add_manifest_columns(manifest, members["label"].unique(), rng)

    folder = DATA / f"commands-{rows}"
    folder.mkdir(exist_ok=True)
    paths = {"manifest": folder / "manifest.parquet", "members": folder / "members.parquet", "folder": folder}
    manifest.to_parquet(paths["manifest"])
    members.to_parquet(paths["members"])
    alias_table(members["speaker"].unique()).to_csv(folder / "aliases.csv")
    return paths, manifest.merge(members)


def command_line(template, paths):
    return [*GROUPAUDIT, *(word.format(**paths) for word in shlex.split(template))]


def time_commands(paths, *, only, runs):
    once(command_line(WRITE_LOCK, paths))
    once(command_line(WRITE_BASELINE, paths))
    for template in COMMANDS:
        if only in template:
            plain, timing = medians([command_line(PLAIN_CHECK, paths), command_line(template, paths)], runs)
            print(f"{timing.seconds:6.2f} s {timing.seconds / plain.seconds:4.1f}x  {template}", flush=True)


def time_api(frame, *, only, runs):
    splits = []
    for repeat in range(REPEATS):
        is_test = frame["repeat"] == repeat
        splits.append((np.flatnonzero(~is_test), np.flatnonzero(is_test)))
    calls = {
        "check(frame)": lambda: groupaudit.check(frame),
        "check(frame, splits=five)": lambda: groupaudit.check(frame, splits=splits),
        "inspect(frame)": lambda: groupaudit.inspect(frame),
        "blocks(frame)": lambda: groupaudit.blocks(frame),
        "split(frame, folds=5)": lambda: groupaudit.split(frame, folds=5),
        "score(frame, ...)": lambda: groupaudit.score(frame, prediction="guess"),
    }
    for name, call in calls.items():
        if only in name:
            seconds = statistics.median(seconds_taken(call) for _ in range(runs))
            print(f"{seconds:6.2f} s        {name}")


def seconds_taken(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e6)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="time only the commands that contain this text")
    options = parser.parse_args()
    paths, frame = prepare(int(options.rows))
    time_commands(paths, only=options.only, runs=options.runs)
    time_api(frame, only=options.only, runs=options.runs)


if __name__ == "__main__":
    main()
