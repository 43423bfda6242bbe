"""Whole terminal reports. After a change that is meant, run with UPDATE_SNAPSHOTS=1 and read the diff."""

import os
import random
from pathlib import Path

import pytest
from conftest import SAMPLES

import groupaudit

SNAPSHOT_FOLDER = Path(__file__).parents[1] / "snapshots"
SNAPSHOTS = {
    "leak": "check four_speakers/by_recording.csv",
    "pass": "check study/manifest.parquet",
    "joined": "check two_blocks/split.csv -m two_blocks/recordings.csv",
    "no_feasible_split": "check two_blocks/split.csv -m two_blocks/with_bridge.csv --rest test --redact",
    "time": "check study/by_recording.csv -m study/recordings.csv --seen speaker --time date --embargo 7d",
    "inspect": "inspect two_blocks/split.csv -m two_blocks/recordings.csv",
    "blocks": "blocks two_blocks/with_bridge.csv --between r1 r6",
}


@pytest.mark.parametrize("name", SNAPSHOTS)
def test_snapshot(project, name):
    os.chdir(SAMPLES)
    text = project.text(SNAPSHOTS[name]).out
    snapshot = SNAPSHOT_FOLDER / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text)
    assert text == snapshot.read_text()


def assert_short_report(side_columns, sides, **options):
    """Audit random rows with 500 labels, whose side columns draw from `sides`."""
    choices = {"speaker": range(2000), "y": range(500), **dict.fromkeys(side_columns, sides)}
    generator = random.Random(0)
    table = {column: generator.choices(values, k=5000) for column, values in choices.items()}
    text = str(groupaudit.check(table, **options))
    assert "identity-overlap" in text
    assert len(text.splitlines()) < 55


def test_a_thousand_folds_make_a_short_report(project):
    assert_short_report(["fold"], sides=range(1000), fold="fold")


def test_fifty_splits_make_a_short_report(project):
    columns = [f"s{number}" for number in range(50)]
    assert_short_report(columns, sides=["train", "test"], split=columns)


def test_cells_stay_text(project):
    ran = project.text("check m.csv", "user,split / [/x]\x1b[2J##[a],::error::x / [/x]\x1b[2J##[a],test")
    assert "[/x]\\x1b[2J" in ran.out
    assert "\x1b" not in ran.out
    assert "##[" not in ran.out
    assert not [line for line in ran.out.splitlines() if line.strip().startswith("::")]


@pytest.mark.parametrize(
    "rows",
    ["A,train / A,train / A,test / B,test / B,test / C,train / C,train", "A,train / A,test / B,train / B,test"],
)
def test_the_suggested_command_mends_the_split(project, rows):
    fix = project("check m.csv", f"user,split / {rows}").finding("identity-overlap")["fix"]
    _, _, arguments = fix.partition(": groupaudit ")
    assert project(arguments).code == 0
    assert project("check fixed.csv").code == 0
