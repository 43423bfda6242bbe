"""`split` and `repair` as commands. The searches behind them have tests of their own."""

import csv
import os
import random
from itertools import product
from pathlib import Path

import pyarrow as pa
import pytest
from pyarrow import parquet

import groupaudit

BRIDGED = "id,speaker,device / r1,A,X / r2,A,Y / r3,B,Y / r4,C,Z / r5,D,Z / r6,D,W / r7,B,Z"


def random_table(rng, sides=()):
    """Make rows whose speakers share devices, with a few look-alikes, stray devices and, if given sides, leaks."""
    rows = []
    for number in range(rng.randint(20, 60)):
        speaker = rng.randrange(14)
        household = speaker // 2
        spelling = rng.choice([f"s{speaker}"] * 9 + [f"S{speaker:02}"])
        device = household if rng.random() < 0.95 else rng.randrange(7)
        row = {
            "id": f"{number:03}",
            "speaker": spelling,
            "device": f"d{device}",
            "label": rng.choice("ab"),
            "note": rng.choice(["007", "1.10", 'say "a,b"', "", " padded ", "two\nlines"]),
        }
        if sides:
            row["subset"] = sides[household % len(sides)] if rng.random() < 0.9 else rng.choice(sides)
        rows.append(row)
    return rows


def save(rows):
    with open("in.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def load(path):
    if path.endswith(".parquet"):
        return parquet.read_table(path).to_pylist()
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "command",
    [
        "split --folds 3",
        "split --sizes train=0.7,test=0.3",
        "split --sizes train=0.5,test=0.5 --max-exclude 0.5",
        "split --leave-one-out",
        "repair --strategy move",
        "repair --strategy drop-train",
        "repair --strategy drop-test",
    ],
)
def test_what_is_written_passes_and_keeps_every_cell(project, command):
    written = 0
    for seed in range(8):
        has_sides = command.startswith("repair") or seed % 3 == 0
        rows = random_table(random.Random(seed), ["train", "val", "test"] if has_sides else [])
        save(rows)
        output = f"out{seed}.parquet" if seed % 2 else f"out{seed}.csv"
        ran = project(f"{command} in.csv -k speaker -k device -o {output}")
        assert (ran.code, Path(output).exists()) in [(0, True), (1, False)]
        if ran.code == 0:
            written += 1
            assert project(f"check {output}").json["verdict"] == "pass"
            assert [list(row.values())[:-1] for row in load(output)] == [list(row.values()) for row in rows]
    assert written >= 4


@pytest.mark.parametrize("options", [{"folds": 3}, {"sizes": {"train": 0.5, "test": 0.5}, "max_exclude": 0.5}])
@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_rows_has_no_effect(project, options, seed):
    rng = random.Random(seed)
    rows = random_table(rng)

    def sides(some):
        outcome = groupaudit.split(pa.Table.from_pylist(some), key="speaker,device", seed=5, **options)
        return dict(zip([row["id"] for row in some], outcome.assignment, strict=True))

    assert sides(rows) == sides(rng.sample(rows, len(rows)))


def test_labels_are_balanced_where_a_greedy_pass_fails(project):
    blocks = {"a": "100", "b": "100", "c": "110", "d": "110", "e": "000", "f": "000"}
    rows = [f"{group},{label}" for group, labels in blocks.items() for label in labels]
    project("split m.csv --folds 3 -o out.csv", " / ".join(["group,y", *rows]))
    assert [side["labels"] for side in project("check out.csv").sides.values()] == [{"0": 4, "1": 2}] * 3


def test_only_the_bridge_is_excluded(project):
    command = "split m.csv --sizes train=0.5,test=0.5 -o out.csv"
    assert "excludes 14.3%" in project(f"{command} --max-exclude 0.1", BRIDGED).err
    assert project(f"{command} --max-exclude 0.2").code == 0
    assert [row["id"] for row in load("out.csv") if row["split"] == "excluded"] == ["r7"]


def test_exclusion_is_blind_to_labels(project):
    rows = random_table(random.Random(1))
    for row in rows[::4]:
        row["device"] = "shared"

    def excluded(seed):
        labels = random.Random(seed).choices("abc", k=len(rows))
        table = pa.Table.from_pylist([row | {"label": label} for row, label in zip(rows, labels, strict=True)])
        return list(groupaudit.split(table, key="speaker,device", folds=2, max_exclude=0.6).assignment == "excluded")

    assert any(excluded(0))
    assert excluded(0) == excluded(1) == excluded(2)


def test_a_giant_block_is_refused(project):
    ran = project("split m.csv --sizes train=0.8,test=0.2 -o out.csv", " / ".join(["user", *["A"] * 97, "B", "C", "D"]))
    assert ran.code == 1
    assert "One block holds 97%" in ran.err


def test_missing_identities_are_not_split_silently(project):
    ran = project("split m.csv --folds 2 -o out.csv", "id,user / 1,A / 2,B / 3,unknown")
    assert ran.code == 1
    assert "missing-identity" in ran.err
    assert project("split m.csv --folds 2 --missing exclude -o out.csv").code == 0


def test_parquet_carries_derived_and_joined_keys(project):
    files = {"m.csv": "file / p1_a / p1_b / p2_a / p3_a", "w.csv": "file,ward / p1_a,N / p1_b,N / p2_a,N / p3_a,S"}
    project("split m.csv -m w.csv --derive 'who=file:^(..)' -k who -k ward --folds 2 -o out.parquet", files)
    ran = project("check out.parquet")
    assert sorted(tuple(side["groups"].items()) for side in ran.sides.values()) == [
        (("who", 1), ("ward", 1)),
        (("who", 2), ("ward", 1)),
    ]


@pytest.mark.parametrize("seed", range(15))
def test_move_changes_as_few_rows_as_brute_force(project, seed):
    rng = random.Random(seed)
    rows = [("a", "x", "train"), ("b", "y", "test")]
    rows += [(rng.choice("cdef"), rng.choice("pqrst"), rng.choice(["train", "test"])) for _ in range(6)]
    speakers, devices, old_sides = zip(*rows, strict=True)

    def keeps_apart(identities, sides):
        return len(set(zip(identities, sides, strict=True))) == len(set(identities))

    fewest = min(
        sum(new != old for new, old in zip(sides, old_sides, strict=True))
        for sides in product(["train", "test"], repeat=len(rows))
        if keeps_apart(speakers, sides) and keeps_apart(devices, sides)
    )
    outcome = groupaudit.repair({"speaker": speakers, "device": devices, "split": old_sides}, strategy="move")
    assert sum(cost.moved_out for cost in outcome.cost) == fewest


@pytest.mark.parametrize(
    ("strategy", "sides"),
    [
        ("drop-train", "train excluded test test"),
        ("drop-test", "train train excluded test"),
        ("move", "train train train test"),
    ],
)
def test_repair_touches_only_what_it_must(project, strategy, sides):
    files = {"train.csv": "id,speaker,device / 0,A,X / 1,A,Y", "test.csv": "id,speaker,device / 0,B,Y / 1,C,Z"}
    project(f"repair train.csv test.csv --strategy {strategy} -o out.csv", files)
    assert [row["split"] for row in load("out.csv")] == sides.split()
    assert project("check out.csv").code == 0


def test_repair_of_a_list_of_groups_and_of_the_rest(project):
    files = {"m.csv": "patient,split / A,test / D,test", "s.csv": "patient,site / A,N / A,S / B,S / C,E / D,W"}
    ran = project("repair m.csv -m s.csv --id patient --rest train --strategy drop-test -o out.csv", files)
    assert [tuple(row.values())[::2] for row in load("out.csv")] == [
        ("A", "excluded"),
        ("D", "test"),
        ("B", "train"),
        ("C", "train"),
    ]
    assert project.follow(ran.json["check_command"]).code == 0


@pytest.mark.parametrize(("error", "code"), [(OSError(28, "No space left on device"), 2), (KeyboardInterrupt(), 130)])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(project, monkeypatch, error, code):
    def fail(*arguments):
        raise error

    monkeypatch.setattr("groupaudit.formats.writing.tables._TextWriter._lines", fail)
    assert project("split m.csv --folds 2 -o out.csv --force", {"m.csv": "user / A / B", "out.csv": "old"}).code == code
    assert sorted(os.listdir()) == [".git", "m.csv", "out.csv"]
    assert Path("out.csv").read_text() == "old\n"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("split m.csv --folds 2 --missing exclude", "speaker / B / NA / NA / B / A / NA / C"),
        ("split m.csv --folds 2 --missing block", "speaker / A / B / NA / NA"),
        ("split m.csv --leave-one-out --missing block", "speaker / A / B / NA / NA"),
        ("split m.csv --folds 2 --derive 'speaker=file:^(..)'", "speaker,file / A,p1_1 / B,p1_2 / A,p2_1 / B,p2_2"),
        ("split m.csv --folds 2", {"groupaudit.toml": 'split = ["part"]', "m.csv": "speaker / A / B"}),
        ("repair m.csv --strategy move", "speaker,split / A,train / A,test / B,train / B,test"),
        (
            "repair test.txt -m m.csv --id patient --rest train --strategy drop-train",
            {"test.txt": "P2", "m.csv": "slide,patient,site / 1,P1,X / 2,P1,X / 3,P2,Y / 4,P3,Y / 5,P3,Z / 6,P4,W"},
        ),
    ],
)
def test_the_printed_check_passes_with_the_same_counts(project, command, files):
    made = project(f"{command} -o out.csv", files)
    checked = project.follow(made.json["check_command"])
    assert checked.json["verdict"] == "pass"
    assert checked.sides == made.sides


def test_redact_covers_the_cost_of_a_repair(project):
    ran = project(
        "repair m.csv --strategy move --redact -o out.csv", "user,fold / Zoe,Zoe / Zoe,Zoe / Zoe,Max / Max,Max"
    )
    assert ran.json["cost"][0]["moved_out"] == 1
    assert "zoe" not in ran.out.lower()


@pytest.mark.parametrize(
    ("manifests", "column"), [("a/m.csv", "clip"), ("a/m.csv b/m.csv", "path_of_clip")], ids=["one folder", "two"]
)
def test_check_finds_the_files_of_a_table_that_was_written_elsewhere(project, manifests, column):
    files = {f"{folder}/m.csv": f"id,clip / {folder}1,x.wav / {folder}2,y.wav / {folder}3,z.wav" for folder in "ab"}
    clips = {"a/x.wav": "same", "a/y.wav": "same", "a/z.wav": "1", "b/x.wav": "2", "b/y.wav": "3", "b/z.wav": "4"}
    ran = project(f"split {manifests} --files clip --folds 2 -o out/split.parquet", files | clips)
    written = parquet.read_table("out/split.parquet").to_pydict()
    assert column in written
    assert written["fold"][0] == written["fold"][1]
    assert project.follow(ran.json["check_command"]).code == 0

    project.write(dict.fromkeys(clips, "same"))
    assert project.follow(ran.json["check_command"]).code == 1
    assert project("check out/split.parquet").code == 1
