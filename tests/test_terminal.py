"""Whole terminal reports. After a change that is meant, run with UPDATE_SNAPSHOTS=1 and read the diff."""

import os
import random
from pathlib import Path

import pytest
from conftest import SAMPLES

import groupaudit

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
    text, snapshot = project.text(SNAPSHOTS[name]).out, Path(__file__).parent / "snapshots" / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text)
    assert text == snapshot.read_text()


@pytest.mark.parametrize("layout", [{"fold": "fold"}, {"split": [f"s{n}" for n in range(50)]}])
def test_it_stays_short(project, layout):
    rng, rows = random.Random(0), 5000
    table = {"speaker": rng.choices(range(2000), k=rows), "y": rng.choices(range(500), k=rows)}
    table |= {name: rng.choices(["train", "test"], k=rows) for name in layout.get("split", [])}
    table |= {"fold": rng.choices(range(1000), k=rows)} if "fold" in layout else {}
    text = str(groupaudit.check(table, **layout))
    assert "identity-overlap" in text
    assert len(text.splitlines()) < 55


def test_cells_stay_text(project):
    ran = project.text("check m.csv", "user,split / [/x]\x1b[2J##[a],::error::x / [/x]\x1b[2J##[a],test")
    assert "[/x]\\x1b[2J" in ran.out
    assert "\x1b" not in ran.out
    assert "##[" not in ran.out
    assert not [line for line in ran.out.splitlines() if line.strip().startswith("::")]


def test_the_suggested_command_mends_the_split(project):
    for rows in (
        "A,train / A,train / A,test / B,test / B,test / C,train / C,train",
        "A,train / A,test / B,train / B,test",
    ):
        fix = project("check m.csv", f"user,split / {rows}").finding("identity-overlap")["fix"]
        assert project(fix.removeprefix("groupaudit ") + " --force").code == 0
        assert project("check fixed.csv").code == 0


def test_the_readme_shows_real_output(project):
    os.chdir(SAMPLES.parent)
    command, _, shown = Path("README.md").read_text().partition("```console\n$ groupaudit ")[2].partition("\n")
    assert project.text(command).out == shown.partition("```")[0]
