"""`--baseline`: known overlaps pass while they do not grow, and nothing else does."""

import csv
import os
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import groupaudit

STORED = Path(__file__).parents[1] / "stored"
KNOWN = "id,speaker,split / r1,A,train / r2,A,train / r3,A,test / r4,B,train / r5,C,test"
STORED_DATA = (
    "id,speaker,text,split / r1,=A,x,train / r2,=A,y,test / r3,007,z,train / r4,007,u,test / r5,Zoë,v,train"
    f" / r6,zoë,w,test / r7,B,p,train / r7,C,q,test / r8,D,{'long ' * 20},train / r9,E,{'long ' * 20},test"
)


def adopt(project, table=KNOWN, options=""):
    assert project(f"check m.csv {options} --report csv=known.csv", table).code == 1


def gate(project, table=None, options=""):
    return project(f"check m.csv {options} --baseline known.csv", table)


@pytest.mark.parametrize(
    ("table", "errors"),
    [
        (KNOWN, set()),
        (KNOWN.replace("r1,A,train / ", "r9,D,val / "), set()),
        (KNOWN + " / r6,A,train", {"identity-overlap:speaker"}),
        (KNOWN + " / r6,A,val", {"identity-overlap:speaker"}),
        (KNOWN.replace("r1,A,train", "r1,A,test"), {"identity-overlap:speaker"}),
        (KNOWN + " / r6,B,test", {"identity-overlap:speaker"}),
        (KNOWN + " / r6,a,test", {"lookalike-identity:speaker"}),
        (KNOWN + " / r4,C,test", {"row-overlap"}),
    ],
)
def test_an_overlap_is_waived_only_while_it_does_not_grow(project, table, errors):
    adopt(project)
    ran = gate(project, table)
    assert ran.named("error") == errors
    assert ran.code == bool(errors)
    assert "unused-setting" not in ran.named("warning")


def test_the_failures_are_those_that_a_count_by_hand_finds(project):
    generator = random.Random(0)
    for _ in range(15):
        old = [(f"P{generator.randrange(8)}", generator.choice(["train", "val", "test"])) for _ in range(25)]
        new = [*old[3:], (f"P{generator.randrange(9)}", generator.choice(["train", "val", "test"]))]
        groupaudit.check(pd.DataFrame(old, columns=["user", "split"]), report="csv=known.csv")
        rows = groupaudit.check(pd.DataFrame(new, columns=["user", "split"]), baseline="known.csv").offenders()

        grown = {user for user, _ in Counter(new) - Counter(old)}
        on_two_sides = {user for user, sides in Counter(user for user, _ in set(new)).items() if sides > 1}
        overlaps = rows[rows.rule == "identity-overlap"]
        assert set(overlaps[overlaps.severity == "error"].identity) == on_two_sides & grown
        assert set(overlaps[overlaps.severity == "waived"].identity) == on_two_sides - grown


@pytest.mark.parametrize(
    ("options", "table", "growth", "rule"),
    [
        ("", "id,user,split / r1,A,train / r1,B,test", "r1,C,val", "row-overlap"),
        ("", "id,image,user,split / 1,a,A,train / 1,a,B,test", "2,a,C,test", "row-overlap"),
        ("", "user,split / S7,train / s007,test", "s7,test", "lookalike-identity:user"),
        ("--content text", "text,split / hi,train / Hi,test", "HI,test", "content-overlap:text"),
        ("--count n", "user,split,n / A,train,5 / A,test,2", None, "identity-overlap:user"),
    ],
)
def test_each_kind_of_overlap_can_be_known_and_can_grow(project, options, table, growth, rule):
    adopt(project, table, options)
    ran = gate(project, table, options)
    assert ran.code == 0
    assert rule in ran.named("waived")
    assert "unused-setting" not in ran.named("warning")
    grown = f"{table} / {growth}" if growth else table.replace("test,2", "test,3")
    assert gate(project, grown, options).named("error") == {rule}


def test_no_other_error_is_waived(project):
    adopt(project, KNOWN + " / r6,,test")
    assert gate(project).named("error") == {"missing-identity:speaker"}


def test_an_overlap_is_known_in_its_own_split_and_key_alone(project):
    options = "--split one --split two -k user -k site"
    adopt(project, "user,site,one,two / A,X,train,train / A,Y,test,train / B,Z,test,test", options)
    assert gate(project, None, options).code == 0
    ran = gate(project, "user,site,one,two / A,A,train,train / A,A,test,test / B,Z,test,test", options)
    errors = {(error["split"], error["key"]) for error in ran.json["findings"] if error["severity"] == "error"}
    assert errors == {("one", "site"), ("two", "user"), ("two", "site")}


def test_an_entry_that_no_longer_occurs_is_unused(project):
    adopt(project)
    ran = gate(project, KNOWN.replace("r3,A", "r3,C"), "--strict")
    assert ran.code == 1
    assert "known.csv" in ran.finding("unused-setting")["message"]
    assert "row 2" in ran.finding("unused-setting")["message"]


def test_a_list_written_under_waivers_takes_their_place_and_leaves_no_room(project):
    waiver = '[[waive]] / key = "speaker" / identity = "A" / sides = ["train", "test"] / reason = "as published"'
    project.write({"groupaudit.toml": waiver})
    adopt(project, KNOWN + " / r6,A,val")
    assert gate(project, None, "--strict").code == 0
    assert gate(project, None, "--strict --no-config").code == 0
    grown = gate(project, KNOWN + " / r6,A,val / r7,A,train", "--no-config")
    assert (grown.code, grown.named("error")) == (1, {"identity-overlap:speaker"})


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit", "github"])
def test_it_is_summed_up(project, format):
    adopt(project, "user,split / " + " / ".join(f"U{user},{side}" for user in range(50) for side in ("train", "test")))
    text = project.text(f"check m.csv --baseline known.csv -f {format}").out
    assert "50 known overlaps waived by known.csv" in text
    assert "U1" not in text


def test_it_can_be_read_under_redact(project):
    adopt(project, "user,split / ZQX1,left / ZQX1,right / ZQX2,left / ZQX2,right")
    ran = gate(project, "user,split / ZQX1,left / ZQX1,right", "--redact")
    assert ran.code == 0
    assert "unused-setting" in ran.named("warning")
    assert "ZQX" not in ran.out


@pytest.mark.parametrize(("known", "other"), [("=A", "'=A"), ("'=A", "=A"), ("'A", "A"), ("a;'=B", "a;=B")])
def test_escaping_keeps_identities_apart(project, known, other):
    adopt(project, f"user,split / {known},train / {known},test", "--exact")
    assert gate(project, None, "--exact").code == 0
    ran = gate(project, f"user,split / {other},train / {other},test", "--exact")
    assert (ran.code, ran.named("error")) == (1, {"identity-overlap:user"})


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_it_survives_being_sorted_annotated_and_saved(project, delimiter, encoding):
    adopt(project, STORED_DATA)
    table = pd.read_csv("known.csv", dtype=str).iloc[::-1, ::-1].assign(reason="as published")
    table.to_csv("known.csv", index=False, sep=delimiter, encoding=encoding, lineterminator="\r\n")
    assert gate(project, None, "--strict").code == 0


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text.replace(",007,", ",7,").encode(), "has changed"),
        (lambda text: text.lstrip("\ufeff").encode("cp1252"), "UTF-8"),
        (lambda text: text.replace(",1,", ",2,").encode(), "Upgrade"),
        (lambda text: text.replace("checksum", "sum").encode(), "lacks the columns checksum"),
        (lambda text: text[:-30].encode(), "not well-formed"),
        (lambda text: b"", "not a list"),
    ],
)
def test_a_damaged_file_is_refused(project, damage, says):
    adopt(project, STORED_DATA)
    Path("known.csv").write_bytes(damage(Path("known.csv").read_text(encoding="utf-8")))
    ran = gate(project)
    assert ran.code == 2
    assert says in ran.err


def test_the_file_of_a_failed_run_and_a_missing_file_are_refused(project):
    assert "could not be read" in gate(project, KNOWN).err
    assert project("check m.csv -k nobody --report csv=known.csv").code == 2
    assert "could not audit" in gate(project).err


def test_the_stored_version_1_still_opens(project):
    ran = project(f"check m.csv --content text --strict --baseline '{STORED}/version_1_baseline.csv'", STORED_DATA)
    assert ran.code == 0
    assert len(ran.named("waived")) == 4


@pytest.mark.parametrize(
    ("command", "config"),
    [
        ("check m.csv --baseline known.csv", ""),
        ("check m.csv --baseline known.csv --bogus", ""),
        ("check m.csv", 'baseline = "./known.csv"'),
        ("check m.csv", 'baseline = "known.csv" / not TOML'),
        ("check m.csv --baseline other.csv", 'baseline = "known.csv"'),
        ("blocks m.csv", 'baseline = "known.csv"'),
    ],
)
def test_no_report_replaces_the_baseline(project, command, config):
    adopt(project)
    before = Path("known.csv").read_bytes()
    assert project(f"{command} --report csv=known.csv", {"groupaudit.toml": config}).code == 2
    assert Path("known.csv").read_bytes() == before


def test_no_written_table_replaces_the_baseline(project):
    adopt(project)
    assert "never overwritten" in project("blocks m.csv --baseline known.csv -o known.csv --force").err
    with open("known.csv", newline="") as file:
        assert "checksum" in next(csv.reader(file))


def test_a_baseline_in_the_input_folder_is_not_data(project):
    project("check d --report csv=d/known.csv", {"d/m.csv": KNOWN})
    assert project("check d --baseline d/known.csv").code == 0


def test_a_configured_baseline_is_relative_to_the_config(project):
    adopt(project)
    project.write({"groupaudit.toml": 'manifest = "m.csv" / baseline = "known.csv"', "src/a.py": ""})
    os.chdir("src")
    assert project("check").code == 0


def test_the_fix_for_a_new_leak_keeps_the_known_ones(project):
    adopt(project)
    known = gate(project, KNOWN).json["baseline"]["waived"]
    grown = KNOWN + " / n1,N,train / n2,N,test" + "".join(f" / m{row},M,train" for row in range(5))
    fix = gate(project, grown).finding("identity-overlap")["fix"]
    assert project.follow(fix[fix.index("groupaudit repair") :]).code == 0
    assert project("check fixed.csv --baseline known.csv").json["baseline"]["waived"] == known > 0


def test_positions_from_a_cross_validator_can_be_known(project):
    table = {"user": ["A", "A", "B", "C"]}
    splits = [([0, 2], [1, 2, 3])]
    assert not groupaudit.check(table, splits=splits, report="csv=known.csv")
    assert groupaudit.check(table, splits=splits, baseline="known.csv").baseline.waived == 3


@pytest.mark.parametrize(
    ("new_row", "strategy", "changed"),
    [
        ("e,P3,train", "drop-train", {"e": "excluded"}),
        ("e,P2,test", "drop-test", {"e": "excluded"}),
        ("e,P2,test", "move", {"e": "train"}),
        ("e,P1,val / f,P4,val", "drop-train", {"e": "excluded"}),
        ("e,P1,train", "drop-train", {"a": "excluded", "e": "excluded"}),
    ],
)
@pytest.mark.parametrize("column", ["split", "subset"])
def test_repair_mends_only_what_the_baseline_does_not_waive(project, column, new_row, strategy, changed):
    table = f"id,patient,{column} / a,P1,train / b,P1,test / c,P2,train / d,P3,test"
    project("check m.csv --report csv=known.csv", table)
    ran = project.text(f"repair m.csv --baseline known.csv --strategy {strategy} -o out.csv", f"{table} / {new_row}")
    rows = [line.split(",") for line in Path("out.csv").read_text().splitlines()[1:]]
    assert {row_id: new for row_id, _, old, new in rows if old != new} == changed
    (check,) = [line.strip() for line in ran.out.splitlines() if "groupaudit check" in line]
    assert project.follow(check[check.index("groupaudit check") :]).code == 0
