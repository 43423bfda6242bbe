"""Time every option, format and command beside a plain `check`, and the Python API on a DataFrame."""

import argparse
import shlex
import time

import numpy as np
import pandas as pd
from timing import DATA, GROUPAUDIT, medians, once
from workloads import make

import groupaudit

COMMANDS = [
    "check {m} -m {t} --aliases speaker={d}/aliases.csv",
    "check {m} -m {t} --missing block",
    "check {m} -m {t} --allow-overlap train,val",
    "check {m} -m {t} --seen speaker",
    "check {m} -m {t} -k speaker/session",
    "check {m} -m {t} -k any=speaker,device",
    "check {m} -m {t} --derive 'batch=id:rec_(...)' -k batch",
    "check {m} -m {t} --time at --embargo 1h",
    "check {m} -m {t} --time at --time-within speaker",
    "check {m} -m {t} --time at --purged",
    "check {m} -m {t} --time day",
    "check {m} -m {t} --split split --split s1 --split s2 --split s3 --split s4",
    "check {m} -m {t} --per repeat",
    "check {m} -m {t} --inner inner",
    "check {m} -m {t} --rest train",
    "check {m} -m {t} --count n",
    "check {m} -m {t} --redact",
    "check {m} -m {t} --lock {d}/split.lock",
    *(f"check {{m}} -m {{t}} -f {format}" for format in ("json", "markdown", "junit", "github", "html")),
    "lock {m} -m {t} -o {d}/split.lock --force",
    "inspect {m} -m {t}",
    "blocks {t}",
    "blocks {t} -o {d}/out.parquet --force",
    "split {t} --folds 5 -o {d}/out.parquet --force",
    "split {t} --folds 5 -o {d}/out.csv --force",
    "repair {m} -m {t} --strategy move -o {d}/out.parquet --force",
    "score {m} -m {t} --prediction guess",
    "score {m} -m {t} --prediction guess --metric macro-f1",
    "score {m} -m {t} --prediction estimate --label n --metric mae",
]


def prepare(rows):
    """The plain workload, with the further columns that the options need."""
    manifest, members = map(pd.read_parquet, make("plain", rows, "parquet", DATA))
    rng, folder = np.random.default_rng(0), DATA / f"commands-{rows}"
    folder.mkdir(exist_ok=True)
    members["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(10**8, size=rows), "s")
    members["day"], members["n"] = members["at"].dt.strftime("%Y-%m-%d %H:%M:%S"), rng.integers(1, 9, rows)
    manifest["guess"], manifest["estimate"] = rng.choice(members["label"].unique(), rows), rng.random(rows)
    manifest["repeat"] = rng.integers(5, size=rows)
    manifest["inner"] = pd.Series(rng.integers(3, size=rows), dtype="Int64").where(rng.random(rows) < 0.5)
    for number in range(1, 5):
        manifest[f"s{number}"] = manifest["split"].replace({"val": "test", "test": "val"} if number % 2 else {})
    manifest.to_parquet(folder / "manifest.parquet")
    members.to_parquet(folder / "members.parquet")
    speakers = members["speaker"].unique()
    pd.DataFrame({"from": speakers, "to": [f"person{n // 2}" for n in range(len(speakers))]}).to_csv(
        folder / "aliases.csv"
    )
    return {"m": folder / "manifest.parquet", "t": folder / "members.parquet", "d": folder}, manifest.merge(members)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=float, default=1e6)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="commands that contain this")
    options = parser.parse_args()
    names, frame = prepare(int(options.rows))

    def command(text):
        return [*GROUPAUDIT, *(word.format(**names) for word in shlex.split(text))]

    once(command("lock {m} -m {t} -o {d}/split.lock --force"))
    for text in (text for text in COMMANDS if options.only in text):
        plain, timing = medians([command("check {m} -m {t}"), command(text)], options.runs)
        print(f"{timing.seconds:6.2f} s {timing.seconds / plain.seconds:4.1f}x  {text}", flush=True)
    splits = [(np.flatnonzero(frame["repeat"] != n), np.flatnonzero(frame["repeat"] == n)) for n in range(5)]
    calls = {
        "check(frame)": lambda: groupaudit.check(frame),
        "check(frame, splits=five)": lambda: groupaudit.check(frame, splits=splits),
        "inspect(frame)": lambda: groupaudit.inspect(frame),
        "blocks(frame)": lambda: groupaudit.blocks(frame),
        "split(frame, folds=5)": lambda: groupaudit.split(frame, folds=5),
        "score(frame, ...)": lambda: groupaudit.score(frame, prediction="guess"),
    }
    for name, call in (each for each in calls.items() if options.only in each[0]):
        seconds = []
        for _ in range(options.runs):
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
        print(f"{np.median(seconds):6.2f} s        {name}")


if __name__ == "__main__":
    main()
