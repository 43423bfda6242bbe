"""The config file: where it is found, what wins over it, and its waivers."""

import os
import tomllib

import pytest

import groupaudit

LEAKY = "wearer,site,split / A,N,train / A,S,test / B,N,train / B,S,test"
WAIVER = '[[waive]] / key = "wearer" / identity = "{}" / sides = ["train", "test"] / reason = "as published"'


def test_paths_are_relative_to_the_nearest_file(project):
    project.write(
        {"pyproject.toml": '[tool.groupaudit] / manifest = ["data/m.csv"] / key = "wearer"', "data/m.csv": LEAKY}
    )
    project.write({"src/pyproject.toml": "[project] / name = 'other'"})
    os.chdir("src")
    ran = project("check")
    assert ran.named("error") == {"identity-overlap:wearer"}
    assert ran.json["config"] == os.path.join("..", "pyproject.toml")


def test_a_pattern_with_an_equals_sign_starts_at_the_config(project):
    files = {"c/groupaudit.toml": 'manifest = "d/year=1/*.csv" / key = "wearer"', "c/d/year=1/m.csv": LEAKY}
    assert project("check --config c/groupaudit.toml", files).named("error") == {"identity-overlap:wearer"}


def test_a_gate_in_another_folder_names_the_same_files(project):
    files = {
        "a.csv": "id / 1 / 2",
        "b.csv": "id / 3",
        "people.csv": "id,wearer / 1,A / 2,A / 3,B",
        "same.csv": "old,new / A,B",
    }
    options = "train=a.csv test=b.csv -m people.csv:id -k wearer --aliases wearer=same.csv --encoding a.csv=latin-1"
    assert project(f"inspect {options} --set-aside ./gate/x.csv -o gate/groupaudit.toml", files).code == 0
    os.chdir("gate")
    with open("groupaudit.toml", "rb") as file:
        assert tomllib.load(file) == {
            "manifest": ["train=../a.csv", "test=../b.csv"],
            "members": ["../people.csv:id"],
            "key": ["wearer"],
            "encoding": ["../a.csv=latin-1"],
            "set-aside": ["./x.csv"],
            "aliases": ["wearer=../same.csv"],
        }
    assert project("check").named("error") == {"identity-overlap:wearer"}


def test_the_search_stops_at_the_repository(project):
    project.write({"groupaudit.toml": 'key = ["wearer"]', "inner/.git/HEAD": "", "inner/m.csv": LEAKY})
    os.chdir("inner")
    assert project("check m.csv").json["config"] is None


def test_flags_win_and_dropped_keys_are_named(project):
    ran = project("check m.csv -k site", {"groupaudit.toml": 'key = ["wearer", "site"]', "m.csv": LEAKY})
    assert ran.code == 0
    assert ran.json["dropped_keys"] == ["wearer"]


def test_the_config_chooses_the_format(project):
    ran = project.text("check m.csv", {"groupaudit.toml": 'version = 1 / format = "json"', "m.csv": LEAKY})
    assert ran.json["verdict"] == "pass"


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ('kye = ["a"]', "Did you mean 'key'"),
        ('strict = "yes"', "true or false"),
        ('missing = "skip"', "one of"),
        ("key = [", "TOML"),
        ("version = 2", "Upgrade"),
        (WAIVER.format("A").replace("as published", " "), "reason"),
    ],
)
def test_a_bad_setting_is_refused(project, config, says):
    ran = project("check m.csv", {"groupaudit.toml": config, "m.csv": LEAKY})
    assert ran.code == 2
    assert says in ran.err


def test_a_waiver_covers_one_identity_and_stays_visible(project):
    ran = project("check m.csv -k wearer", {"groupaudit.toml": WAIVER.format("A"), "m.csv": LEAKY})
    error, waived = (finding for finding in ran.json["findings"] if finding["rule"] == "identity-overlap")
    assert error["identities"] == 1
    assert error["rows"] == 2
    assert error["pairs"][0]["identities"] == 1
    assert waived["severity"] == "waived"
    assert waived["message"] == "wearer A in train and test: as published"


def test_a_waiver_covers_only_its_sides(project):
    files = {"groupaudit.toml": WAIVER.format("A") + " / " + WAIVER.format("B"), "m.csv": LEAKY}
    assert project("check m.csv -k wearer --strict", files).code == 0
    assert project("check m.csv -k wearer", LEAKY + " / A,N,val").named("error") == {"identity-overlap:wearer"}


def test_a_stale_waiver_warns(project):
    ran = project("check m.csv -k wearer", {"groupaudit.toml": WAIVER.format("Z"), "m.csv": LEAKY})
    assert "unused-setting" in ran.named("warning")


def test_many_waivers_are_summed_up(project):
    table = "wearer,split / " + " / ".join(f"W{number},{side}" for number in range(9) for side in ("train", "test"))
    config = " / ".join(WAIVER.format(f"W{number}") for number in range(14))
    ran = project("check m.csv -k wearer", {"groupaudit.toml": config, "m.csv": table})
    assert ran.finding("identity-overlap")["message"] == "9 wearer values on two sides: as published (9 waivers)"
    assert ran.finding("unused-setting")["message"] == "5 waivers match no overlap: numbers 10, 11, 12, 13, 14"


def test_data_in_memory_takes_only_a_config_that_is_named(project):
    project.write({"groupaudit.toml": "allow-overlap = ['train,val']"})
    sides = {"train": {"user": ["U", "V"]}, "val": {"user": ["U"]}, "test": {"user": ["W"]}}
    assert [error.rule for error in groupaudit.check(sides).errors] == ["identity-overlap"]
    assert groupaudit.check(sides, config="groupaudit.toml").passed


def test_data_at_the_top_that_no_audit_reads_is_refused(project):
    files = {
        "groupaudit.toml": "manifest = 'old.csv' / [[audit]] / name = 'new' / manifest = 'new.csv'",
        "old.csv": "user,split / U,train / U,test",
        "new.csv": "user,split / U,train / U,train / V,test",
    }
    ran = project("check", files)
    assert ran.code == 2
    assert "would go unchecked" in ran.err


def test_the_config_is_parsed_once_and_again_when_it_changes(project, monkeypatch):
    parsed = []
    loads = tomllib.loads
    monkeypatch.setattr(tomllib, "loads", lambda text: parsed.append(text) or loads(text))
    config = "[[audit]] / name = 'parsed once' / manifest = 'm.csv' / key = '{}'"
    assert project("check", {"groupaudit.toml": config.format("site"), "m.csv": LEAKY}).code == 0
    assert len(parsed) == 1
    assert project("check", {"groupaudit.toml": config.format("wearer")}).code == 1
    assert len(parsed) == 2


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_config_in_a_pipe_is_refused(project):
    os.mkfifo("claim.toml")
    ran = project("check m.csv --config claim.toml", LEAKY)
    assert ran.code == 2
    assert "is a pipe" in ran.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"A"', "true"),
        ('["train", "test"]', '"train"'),
        ('"test"', '"train"'),
        ("reason", "why"),
        ("key", "a = 1 / key"),
    ],
)
def test_a_malformed_waiver_is_refused(project, old, new):
    ran = project("check m.csv -k wearer", {"groupaudit.toml": WAIVER.format("A").replace(old, new), "m.csv": LEAKY})
    assert ran.code == 2
    assert "Waiver 1 needs" in ran.err
