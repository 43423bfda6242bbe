"""A gate with frozen val and test sides, over the pull requests that a team would open."""

import json
import os
from pathlib import Path

import pytest

import groupaudit

REPOSITORY = {
    "groupaudit.toml": 'manifest = ["data"] / key = ["patient"] / lock = "data.lock"',
    "data/train/a.csv": "id,patient,label / a,P1,0 / b,P1,1",
    "data/val/a.csv": "id,patient,label / c,P2,0 / d,P2,1",
    "data/test/a.csv": "id,patient,label / e,P3,0 / f,P3,1 / g,P4,1",
}
TABLE = "id,patient,split / a,P1,train / b,P1,train / c,P2,val / d,P3,test / e,P4,test"


@pytest.fixture
def gate(project):
    assert project("lock --freeze val,test", REPOSITORY).json["frozen"] == ["val", "test"]
    return project


def test_train_grows(gate):
    before = Path("data.lock").read_text()
    assert gate("check", {"data/train/b.csv": "id,patient,label / h,P5,0 / i,P1,1"}).code == 0
    assert gate("lock --force").code == 0
    assert Path("data.lock").read_text() == before


def test_train_grows_by_a_test_patient(gate):
    ran = gate("check", {"data/train/b.csv": "id,patient,label / h,P3,0"})
    assert ran.named("error") == {"identity-overlap:patient"}


def forget_val(gate):
    os.remove("data/val/a.csv")
    os.rmdir("data/val")


def delete_test_rows(gate):
    gate.write({"data/test/a.csv": "id,patient,label / e,P3,0 / f,P3,1"})


def correct_a_test_label(gate):
    gate.write({"data/test/a.csv": "id,patient,label / e,P3,0 / f,P3,1 / g,P4,0"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (forget_val, "rows changed in val (lost 2 rows: 2 then, 0 now)"),
        (delete_test_rows, "rows changed in test (lost 1 row: 3 then, 2 now)"),
        (correct_a_test_label, "labels changed in test"),
    ],
)
def test_a_frozen_side_changes_and_the_printed_fix_accepts_that(gate, change, message):
    change(gate)
    ran = gate("check")
    assert ran.named("error") == {"lock-mismatch"}
    assert ran.finding("lock-mismatch")["message"] == message
    assert ran.finding("lock-mismatch")["fix"].endswith(": groupaudit lock --force")
    assert gate("lock --force").code == 0
    assert gate("check", {"data/train/b.csv": "id,patient,label / h,P5,0"}).code == 0


def test_the_fix_repeats_the_flags_that_read_the_data(project):
    options = "m.csv --split part --side test=b --side train=a -k who"
    project(f"lock {options} --freeze test -o m.lock", "who,part / A,a / A,a / B,b")
    ran = project(f"check {options} --lock m.lock --strict", "who,part / A,a / A,a / B,b / C,b")
    assert "gained 1 row" in ran.finding("lock-mismatch")["message"]
    assert project.follow(ran.finding("lock-mismatch")["fix"].partition(": ")[2]).json["frozen"] == ["test"]
    assert project(f"check {options} --lock m.lock").code == 0


@pytest.mark.parametrize("edit", [("P4,test", "P4,train"), ("P4,test", "P4,excluded"), ("P4", "P9"), ("e,", "z,")])
def test_any_change_to_a_frozen_row_is_seen(project, edit):
    project("lock m.csv --freeze test -o m.lock", TABLE)
    assert project("check m.csv --lock m.lock", TABLE.replace(*edit)).named("error") == {"lock-mismatch"}


def test_folds_within_train_may_be_drawn_again(project):
    table = "patient,split,fold / P1,train,{} / P2,train,{} / P3,test,"
    project("lock m.csv --freeze test -o m.lock", table.format(0, 1))
    assert project("check m.csv --lock m.lock", table.format(1, 0)).code == 0


def test_a_frozen_side_must_exist(project):
    assert "tset is not one of train, val, test" in project.text("lock m.csv --freeze tset -o m.lock", TABLE).err
    assert not Path("m.lock").exists()
    project("lock m.csv --freeze val -o m.lock")
    assert "is gone" in project.text("lock m.csv -o m.lock --force", TABLE.replace("val", "dev")).err


def test_a_lock_does_not_name_an_unusual_frozen_side(project):
    project("lock m.csv --freeze Mayo -o m.lock", TABLE.replace("val", "mayo"))
    assert "mayo" not in Path("m.lock").read_text()
    assert project("check m.csv --lock m.lock").code == 0


@pytest.mark.parametrize("frozen", [["train"], "test", [""], [1]])
def test_a_lock_whose_frozen_sides_were_edited_does_not_pass(project, frozen):
    project("lock m.csv --freeze test -o m.lock", TABLE)
    Path("m.lock").write_text(json.dumps(json.loads(Path("m.lock").read_text()) | {"frozen": frozen}))
    ran = project.text("check m.csv --lock m.lock")
    assert "lock-mismatch" in ran.out or "is not a lock file" in ran.err


AUDITS = {
    "groupaudit.toml": " / ".join(
        f'[[audit]] / name = "{name}" / manifest = ["{name}.csv"] / {lock}'
        for name, lock in {"a": 'lock = "a.lock"', "b": "", "c": 'lock = "c.lock"'}.items()
    ),
    **dict.fromkeys(["a.csv", "b.csv", "c.csv"], TABLE),
}


def test_lock_writes_each_lock_of_the_config_or_none(project):
    assert project("lock", {**AUDITS, "c.csv": "nothing"}).code == 2
    assert not Path("a.lock").exists()
    assert [lock["output"] for lock in project("lock", AUDITS).json["locks"]] == ["a.lock", "c.lock"]
    assert groupaudit.check().passed
    assert "No lock file is named" in project.text("lock --audit b").err


def test_a_report_for_ci_leads_with_what_failed(project, monkeypatch):
    project("lock --freeze test", AUDITS)
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    log = project.text("check -f github", {"c.csv": TABLE + " / f,P5,test"}).out
    assert log.startswith("::error title=groupaudit c%3A lock-mismatch::rows changed in test (gained 1 row")
    assert "groupaudit lock --audit c --force" in log
    assert "audit a: PASSED  0 errors, 0 warnings\naudit b: PASSED" in log
    summary = Path("summary.md").read_text()
    assert "lock-mismatch" in "".join(summary.splitlines()[:5])
    assert "Methods" not in summary
    assert "a.csv" not in summary + project.text("check").out
