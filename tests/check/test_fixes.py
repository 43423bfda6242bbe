"""The fix for an overlap keeps the whole claim, and a printed command works."""

import csv
import random
import shlex
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

import groupaudit

SMALL_LEAK = "user,t,split / A,1,train / B,2,train / B,3,train / A,4,test / C,5,test"
FULL_LEAK = "user,t,split / A,1,train / B,2,train / A,3,test / B,4,test"
WITH_FOLDS = "user,split,fold / A,train,0 / B,train,0 / {},train,1 / A,test, / D,test,"


def fix_for(project, table, **options):
    project.write({"m.csv": table})
    report = groupaudit.check("m.csv", **options)
    return next(error.remedy for error in report.errors if error.rule == "identity-overlap")


def test_a_small_leak_is_dropped_from_train(project):
    fix = fix_for(project, SMALL_LEAK, key="user")
    assert fix.command[:3] == ("groupaudit", "repair", "m.csv")
    assert fix.command_line.endswith("--strategy drop-train -o fixed.csv")
    assert fix.advice.startswith("keep the test side")


def test_a_new_split_says_that_it_replaces_the_test_side(project):
    fix = fix_for(project, FULL_LEAK)
    assert fix.command_line == "groupaudit split m.csv --sizes train=0.5,test=0.5 -o fixed.csv"
    assert "replaces the test side" in fix.advice


def test_folds_with_a_small_leak_are_mended_by_moving(project):
    fix = fix_for(project, "user,fold / A,0 / A,0 / B,0 / B,0 / A,1 / C,1 / C,1")
    assert "--strategy move" in fix.command_line


def test_a_hold_out_with_sound_folds_is_repaired(project):
    assert "--strategy drop-train" in fix_for(project, WITH_FOLDS.format("C")).command_line


def test_one_giant_block_is_explained(project):
    assert fix_for(project, "user,split / A,train / A,test").command_line == "groupaudit blocks m.csv"


NO_SAFE_COMMAND = {
    "train would be emptied, under a time order": (FULL_LEAK, {"time": "t"}),
    "a seen key would lose its enrolment": (
        "user,site,split / A,N,train / B,S,train / B,S,train / A,N,test",
        {"key": "site", "seen": "user"},
    ),
    "another error stands in the way": (SMALL_LEAK + " / ,6,test", {}),
    "lines stand for many rows": (SMALL_LEAK, {"count": "t"}),
    "there are several splits": ("user,a,b / A,train,test / B,train,train / A,test,test", {"split": ["a", "b"]}),
    "the folds leak too": (WITH_FOLDS.format("B"), {}),
    "a fold would be emptied": ("user,split,fold / A,train,0 / B,train,1 / B,train,1 / A,test,", {}),
    "a new split would bring excluded rows back": (FULL_LEAK + " / C,5,excluded", {}),
    "names are withheld": (SMALL_LEAK, {"redact": True}),
}


@pytest.mark.parametrize(("table", "options"), NO_SAFE_COMMAND.values(), ids=NO_SAFE_COMMAND)
def test_where_no_command_is_safe_there_is_advice(project, table, options):
    fix = fix_for(project, table, **options)
    assert fix.advice
    assert not fix.command


def test_no_new_split_is_advised_under_a_time_order(project):
    table = "user,label,t,split / A,x,1,train / B,y,2,train / A,x,3,test / B,x,4,test"
    ran = project.text("check m.csv --time t", table)
    assert "label-support" in ran.out
    assert "groupaudit split" not in ran.out
    assert "strategy move" not in ran.out


def test_a_recognised_key_points_to_the_other_claims(project):
    advice = fix_for(project, SMALL_LEAK).advice
    assert "--seen user" in advice
    assert "--key" in advice
    assert "--seen" not in fix_for(project, SMALL_LEAK, key="user").advice


def test_the_output_is_never_an_input(project):
    fix = project("check fixed.csv", {"fixed.csv": SMALL_LEAK}).finding("identity-overlap")["fix"]
    assert fix.endswith("-o fixed-2.csv")


ROLES = [["train", "test"], ["train", "val", "test"], ["train", "test", "test_b"]]
FOLDS = ["0", "1", "2"]


def random_rows(rng, sides, *, has_folds):
    """Make a table in time order whose users and sites mostly, but not always, keep to one side."""
    stray_share = rng.choice([0.1, 0.3, 1])
    rows = []
    for side in sides:
        for number in range(rng.randint(3, 10)):
            home = rng.choice(sides) if rng.random() < stray_share else side
            person = number if number < 2 else rng.randrange(4)
            row = {"id": f"r{len(rows)}", "user": f"u{home}x{person}", "site": f"s{home}x{rng.randrange(9)}"}
            row |= {"item": rng.choice("ab"), "t": len(rows), "split": side}
            if has_folds:
                row["fold"] = person % 2 if side == "train" else ""
            rows.append(row)
    if rng.random() < 0.2:
        rows[-1]["id"] = rows[0]["id"]
    if rng.random() < 0.3:
        rng.choice(rows)["user"] = ""
    return rows


def write_rows(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def assert_only_earlier_sides_shrank(rows, path):
    with open(path, newline="") as file:
        after = Counter(row["split"] for row in csv.DictReader(file))
    for side, before in Counter(row["split"] for row in rows).items():
        assert after[side] >= before / 2
        assert after[side] == before or not side.startswith("test")


class Scenario(NamedTuple):
    layouts: list[list[str]]
    claim: dict[str, str]
    commands: set[str]
    """The words that tell apart the commands which must come up. No other may."""
    has_folds: bool = False


SCENARIOS = [
    pytest.param(Scenario(ROLES, {}, {"drop-train", "--sizes"}), id="a hold-out"),
    pytest.param(Scenario([FOLDS], {}, {"move", "--folds"}), id="folds"),
    pytest.param(Scenario(ROLES, {}, {"drop-train"}, has_folds=True), id="a hold-out with folds"),
    pytest.param(Scenario(ROLES, {"time": "t"}, {"drop-train"}), id="a time order"),
    pytest.param(Scenario(ROLES, {"seen": "item"}, {"drop-train"}), id="a seen key"),
    pytest.param(
        Scenario(ROLES, {"allow_overlap": "train,test"}, {"drop-train"}),
        id="an allowance",
    ),
]


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_printed_command_works_and_keeps_the_claim(project, scenario):
    commands_run = set()
    for seed in range(40):
        rng = random.Random(seed)
        rows = random_rows(rng, rng.choice(scenario.layouts), has_folds=scenario.has_folds)
        claim = {"key": rng.choice([["user"], ["user", "site"]]), "missing": rng.choice(["fail", "exclude", "block"])}
        claim |= scenario.claim
        write_rows("m.csv", rows)
        Path("fixed.csv").unlink(missing_ok=True)
        report = groupaudit.check("m.csv", **claim)
        for command in {finding.remedy.command for finding in report.findings if finding.remedy.command}:
            ran = project.text(shlex.join(command[1:]))
            assert ran.code == 0, (seed, command, ran.err)
            commands_run.update(word for word in command if word in ("drop-train", "move", "--sizes", "--folds"))
            if "-o" in command:
                assert groupaudit.check("fixed.csv", **claim).passed, (seed, command)
            if "drop-train" in command:
                assert_only_earlier_sides_shrank(rows, "fixed.csv")
    assert commands_run == scenario.commands
