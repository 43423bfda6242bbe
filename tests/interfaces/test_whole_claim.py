"""Every command takes the whole claim, from flags or from the config, and honours it or refuses."""

import csv
from pathlib import Path

import pytest

PEOPLE = "id,user,day / 1,A,1 / 2,A,2 / 3,B,3 / 4,B,4 / 5,C,5 / 6,C,6 / 7,D,7 / 8,D,8"
WAIVER = '[[waive]] / key = "user" / identity = "A" / sides = ["train", "test"] / reason = "as published"'


def column(name, path="out.csv"):
    with open(path, newline="") as file:
        return [row[name] for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("config", "flags", "says"),
    [
        ('seen = ["user"]', "", "--seen"),
        ('time = "day"', "--repeats 2", "--repeats"),
        ("", "--seen user", "--seen"),
        ("", "--time day --sizes train=0.5,test=0.5", "--time"),
        ('count = "day"', "", "--count"),
        ('allow-overlap = ["train,val"]', "", "no split has"),
    ],
)
def test_split_refuses_a_claim_that_it_cannot_keep(project, config, flags, says):
    ran = project(f"split m.csv --folds 2 -o out.csv {flags}", {"m.csv": PEOPLE, "groupaudit.toml": config})
    assert ran.code == 2
    assert says in ran.err
    assert not Path("out.csv").exists()


def test_no_config_sets_the_configured_claim_aside(project):
    files = {"m.csv": PEOPLE, "groupaudit.toml": 'seen = ["user"]'}
    made = project("split m.csv --folds 2 -o out.csv --no-config", files)
    assert project.follow(made.json["check_command"]).json["verdict"] == "pass"


@pytest.mark.parametrize(
    "config",
    [
        'split = ["part"]',
        'fold = "cv"',
        'key = ["user"] / strict = true',
        r"derive = ['who=user:(\w)'] / key = ['who']",
        WAIVER,
    ],
)
@pytest.mark.parametrize("request_flags", ["--folds 2", "--sizes train=0.5,test=0.5"])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_what_split_writes_passes_under_the_same_config(project, config, request_flags, output):
    made = project(f"split m.csv {request_flags} -o {output}", {"m.csv": PEOPLE, "groupaudit.toml": config})
    checked = project(f"check {output}")
    assert checked.json["verdict"] == "pass"
    assert checked.sides == made.sides


def test_a_config_that_fits_only_the_old_files_stops_the_write(project):
    files = {"m.txt": "A 1 / A 2 / B 3 / B 4", "groupaudit.toml": r"derive = ['user=@line:^(\w)']"}
    ran = project("split m.txt --folds 2 -o out.csv", files)
    assert ran.code == 2
    assert "out.csv would not pass `check` under groupaudit.toml" in ran.err
    assert "partial" not in ran.err
    assert sorted(path.name for path in Path().iterdir()) == [".git", "groupaudit.toml", "m.txt"]


def test_under_strict_a_warning_stops_the_write(project):
    files = {"m.csv": "user / A / B", "groupaudit.toml": "strict = true"}
    ran = project("split m.csv --folds 2 -o out.csv", files)
    assert ran.code == 1
    assert "--ignore vacuous-key" in ran.err
    assert project("split m.csv --folds 2 -o out.csv --ignore vacuous-key").code == 0


@pytest.mark.parametrize("coarse", ["center", "group"])
def test_split_asks_before_a_recognised_key_ties_everyone_together(project, coarse):
    rows = [f"p{patient},{'ABC'[patient % 3]}" for patient in range(60)]
    ran = project("split m.csv --folds 3 -o out.csv", " / ".join([f"patient_id,{coarse}", *rows, *rows]))
    assert ran.code == 2
    assert f"--key patient_id --key {coarse}" in ran.err
    assert project(f"split m.csv --folds 3 -o out.csv -k patient_id -k {coarse}").code == 0


def test_split_does_not_ask_about_a_key_within_a_person(project):
    rows = [f"p{lesion // 20},l{lesion}" for lesion in range(80)]
    ran = project("split m.csv --folds 2 -o out.csv", " / ".join(["patient,lesion", *rows]))
    assert ran.json["splits"][0]["blocks"]["count"] == 4


@pytest.mark.parametrize(
    ("claim", "rule"),
    [("--seen user -k device", "unenrolled-identity"), ("-k device --time day", "time-order")],
)
def test_repair_writes_nothing_that_breaks_the_rest_of_the_claim(project, claim, rule):
    table = "user,device,day,split / A,X,1,train / B,Y,9,train / A,X,3,test / B,Z,4,test"
    ran = project(f"repair m.csv --strategy drop-train -o out.csv {claim}", table)
    assert ran.code == 1
    assert rule in ran.err
    assert not Path("out.csv").exists()


@pytest.mark.parametrize("strategy", ["drop-train", "drop-test", "move"])
@pytest.mark.parametrize("config", [WAIVER, 'allow-overlap = ["user:train,test"]'])
def test_repair_leaves_what_the_claim_allows(project, strategy, config):
    table = "user,device,split / A,W,train / A,X,test / B,Y,train / B,Y,train / C,Y,test / D,Z,test"
    project(f"repair m.csv --strategy {strategy} -o out.csv", {"m.csv": table, "groupaudit.toml": config})
    assert column("split")[:2] == ["train", "test"]
    assert project("check out.csv").json["verdict"] == "pass"


FOLDED = "user,split,{} / A,train,0 / A,train,0 / B,train,1 / C,train,1 / C,train,1 / C,test, / D,test,"


@pytest.mark.parametrize(("name", "flags"), [("fold", ""), ("cv", "--fold cv")])
@pytest.mark.parametrize(("strategy", "last_fold"), [("drop-train", ""), ("move", "1")])
def test_repair_keeps_folds_that_hold(project, name, flags, strategy, last_fold):
    made = project(f"repair m.csv --strategy {strategy} -o out.csv {flags}", FOLDED.format(name))
    checked = project.follow(made.json["check_command"])
    assert checked.json["verdict"] == "pass"
    assert len(checked.json["splits"]) == 2
    assert column(name) == ["0", "0", "1", "1", "1", last_fold, ""]


def test_repair_sets_aside_folds_that_leak(project):
    made = project("repair m.csv --strategy drop-train -o out.csv", FOLDED.format("fold") + " / A,train,1")
    assert "original_fold" in made.json["renamed_columns"]
    assert len(project("check out.csv").json["splits"]) == 1


def test_inspect_offers_no_key_that_is_claimed_to_be_seen(project):
    table = "user,visit,split / A,v1,train / A,v1,train / A,v2,test / A,v2,test"
    found = project("inspect m.csv --seen user", table).json
    assert (found["command"], list(found["candidates"])) == ("groupaudit check m.csv --seen user", ["visit"])
    assert project.follow(found["command"]).json["verdict"] == "pass"


def test_blocks_needs_a_key_that_stays_on_one_side(project):
    ran = project("blocks m.csv", {"m.csv": PEOPLE, "groupaudit.toml": 'seen = ["user"]'})
    assert ran.code == 2
    assert "--key" in ran.err


@pytest.mark.parametrize(
    "command",
    ["inspect", "blocks", "lock -o out.lock", "split --folds 2 -o out.csv", "repair --strategy move -o out.csv"],
)
def test_every_command_says_what_it_recognised_and_which_config_it_read(project, command):
    files = {"m.csv": "user,y,split / A,0,train / A,1,train / B,0,test / B,1,test", "groupaudit.toml": "exact = true"}
    printed = project.text(f"{command} m.csv", files).out
    assert "groupaudit.toml" in printed.split("\n\n")[command == "inspect"]
    assert "--label y" in printed


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--allow-overlap train", "two sides"),
        ("--time day --embargo soon", "not a gap"),
        ("--side train", "NAME=VALUES"),
        ("--derive 'p=user:a{99999999999999999999}'", "regular expression"),
        (f"--derive 'p=user:{'(' * 5000}{')' * 5000}'", "regular expression"),
        ("--config a.toml --no-config", "contradict"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_in_the_options_shows_before_any_file_is_read(project, flags, says):
    ran = project(f"check absent.csv {flags}")
    assert ran.code == 2
    assert says in ran.err
