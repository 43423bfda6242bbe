"""What must never be printed: values that only an alias table has, and under --redact any id or any file found."""

import os
from pathlib import Path

import pytest

import groupaudit
from groupaudit.errors import AuditError
from groupaudit.redaction import redact_error
from groupaudit.spec.options import FORMATS

ACCOUNTS = "account,split / old,train / old,train / new,test"


def printed(ran):
    return (ran.out + ran.err).lower()


# Alias tables


@pytest.mark.parametrize("report_format", FORMATS)
def test_aliases_find_the_person_and_keep_the_name(project, report_format):
    files = {"m.csv": ACCOUNTS, "same.csv": ",account,person / 0,old,Secret / 1,new,Hidden / 2,Hidden,Secret"}
    ran = project.text(f"check m.csv --aliases same.csv -f {report_format}", files)
    assert ran.code == 1
    assert "identity-overlap" in ran.out
    assert "Secret" not in ran.out
    assert "Hidden" not in ran.out


@pytest.mark.parametrize(
    ("table", "says"),
    [
        ("old,Secret / new,Secret", "header"),
        ("a,b,c / old,Secret,x", "3 columns"),
        ("a,b / OLD,Secret / new,Secret", "looks like"),
        ("a,b / old,Secret / new,SECRET", "looks like"),
        ("a,b / old,Secret / new,Secret,x", "fields"),
    ],
)
def test_a_doubtful_alias_table_is_refused_unquoted(project, table, says):
    ran = project("check m.csv --aliases same.csv", {"m.csv": ACCOUNTS, "same.csv": table})
    assert ran.code == 2
    assert says in ran.err
    assert "secret" not in printed(ran)


def test_missing_aliases_join_nobody(project):
    ran = project("check m.csv --aliases same.csv", {"m.csv": ACCOUNTS, "same.csv": "a,b / old,unknown / new,unknown"})
    assert ran.code == 0
    assert ran.named("warning") == {"unused-setting"}


def test_aliases_stay_within_their_key(project):
    files = {"m.csv": "user,device,split / u1,u1,train / u2,u2,test", "same.csv": "a,b / u1,u2"}
    assert project("check m.csv --aliases user=same.csv", files).named("error") == {"identity-overlap:user"}
    assert "KEY=" in project("check m.csv --aliases same.csv").err


# Ids under --redact

WAIVER = """[[waive]]
key = "patient"
identity = "MRN-4711"
sides = ["MRN-4711", "MRN-4712"]
reason = "MRN-4711 is known"
"""
CHECKS = [f"check -f {report_format}" for report_format in FORMATS]


@pytest.mark.parametrize("command", [*CHECKS, "inspect", "inspect -f json"])
def test_redact_prints_no_id_anywhere(project, command):
    files = {
        "groupaudit.toml": WAIVER,
        "MRN-4711.csv": "id,patient,y,fold / scan-47a,MRN-4711,MRN-4711,MRN-4711 / scan-47b,MRN-4711,no,MRN-4712",
        "b.csv": "id,patient,y,fold / scan-47a,mrn_4712,no,MRN-4712 / scan-47c,MRN-4712,no,MRN-4711"
        " / scan-47d,4.7E+17,no,",
    }
    ran = project.text(f"{command} MRN-4711.csv b.csv --redact", files)
    assert ran.code == (1 if command in CHECKS else 0)
    assert "patient" in ran.out
    for secret in ("4711", "4712", "scan-47", "4.7e"):
        assert secret not in printed(ran)


def test_redact_covers_errors(project):
    files = {"m.csv": "id,split / scan-a,train / scan-b,test", "p.csv": "id,user / scan-a.png,A"}
    ran = project("check m.csv -m p.csv --redact", files)
    assert ran.code == 2
    assert "scan-" not in printed(ran)


@pytest.mark.parametrize(
    ("arguments", "files"),
    [
        ("m.csv --time t --time-within p", "p,t,split / Alice,9,train / Alice,1,test"),
        ("m.csv -k device --label speaker", "speaker,device,split / Alice,x,train / Bo,y,test"),
        ("d", {"d/spkAlice.csv": "user,split / Alice,train / Alice,test"}),
        ("d", {"d/Alice.csv": "user,split", "d/b.csv": "user,split / A,train"}),
    ],
)
def test_redact_in_other_corners(project, arguments, files):
    ran = project(f"check {arguments} --redact", files)
    assert "Alice" in project(f"check {arguments}").out
    assert "alice" not in printed(ran)


@pytest.mark.parametrize(
    ("identity", "name"),
    [
        ("Ann Lee", "ann_lee"),
        ("ann-lee", "myAnnLee2"),
        ("Ann Lee", "Ann%20Lee"),
        ("S007", "s7"),
        ("7", "part_007"),
        ("Zoë", "ZOË"),
        ("Strauß", "strauss"),
        ("Ｐ１２", "p12"),
    ],
)
def test_a_typed_name_with_a_look_alike_of_an_id_is_withheld(project, identity, name):
    files = {f"{name}.csv": f"user,split / {identity},train", "rest.csv": "user,split / other,test"}
    ran = project(f"check {name}.csv rest.csv --redact", files)
    assert [read["path"] for read in ran.json["inputs"]] == ["<file 1>", "rest.csv"]


# File names under --redact. No id is like these names, so no search for ids could find them.

FOUND = {
    "d/zq one/zqa.csv": "id,user,y,guess,split / r1,U1,0,0,train / r2,U1,1,1,test / r3,U2,0,1,train",
    "d/zqb.csv": "id,user,y,guess,split / r4,U3,1,1,test / r5,U4,0,0,train",
    "d/zq-notes.md": "notes",
}
RAGGED = {"d/zq one/zq'a.csv": "id,user,split / r1,U1,train / r2,U1,train,x"}
SPELLINGS = ["d", "./d/", "d//", "d/../d", "{here}/d", ".", "'d/**/*.csv'", "'*/*/'", "'./*'", "train=d"]


@pytest.mark.parametrize(
    "command",
    [
        *CHECKS,
        "check --fold @path",
        "check --label @path",
        "check --derive 'name=@path:([^/]+)[.]csv' --label name",
        "inspect",
        "inspect -f json",
        "blocks -f json",
        "split --folds 2 -o out.csv -f json",
        "repair --strategy drop-train -o out.csv -f json",
        "score --prediction guess",
        "score --prediction guess -f json",
    ],
)
def test_no_report_names_a_file_that_was_found(project, command):
    ran = project.text(f"{command} d --redact", FOUND)
    assert ran.code in (0, 1)
    assert ran.out
    assert "zq" not in printed(ran)


def test_found_files_are_numbered_and_typed_ones_are_named(project):
    files = FOUND | {"groupaudit.toml": 'manifest = ["d/zq*/*.csv", "./d/zqb.csv"]'}
    assert [read["path"] for read in project("check --redact", files).json["inputs"]] == ["<file 1>", "./d/zqb.csv"]


def test_a_typed_membership_table_is_named(project):
    files = {"m.csv": "user,split / U1,train / U2,test", "homes.csv": "user,site / U1,S1 / U2,S2"}
    ran = project("check m.csv -m homes.csv:user --redact", files)
    assert [read["path"] for read in ran.json["inputs"]] == ["m.csv", "homes.csv"]


@pytest.mark.parametrize("typed", SPELLINGS)
def test_no_error_names_a_file_that_was_found(project, typed):
    command = f"check {typed.format(here=Path.cwd())}"
    assert "zq" in project(command, RAGGED).err
    ran = project(f"{command} --redact")
    assert "<file 1>:3: this line has 4 fields" in ran.err
    assert "zq" not in printed(ran)


@pytest.mark.parametrize("option", ["-m d", "-m ./d:user", "-m 'd/*/*.csv:user'", "--aliases d", "--aliases site=d"])
def test_no_error_names_a_file_that_an_option_found(project, option):
    files = RAGGED | {"m.csv": "id,user,site,split / r1,U1,S1,train / r2,U2,S2,test"}
    assert "zq" in project(f"check m.csv {option}", files).err
    ran = project(f"check m.csv {option} --redact")
    assert ran.code == 2
    assert "zq" not in printed(ran)


def test_no_error_names_a_file_found_from_python(project):
    project.write(RAGGED | {"m.csv": "user,split / U1,train / U2,test"})
    with pytest.raises(AuditError, match="<file 2>") as raised:
        groupaudit.check(Path("m.csv"), members=[(Path("d"), "user")], redact=True)
    assert "zq" not in str(raised.value)


def test_no_error_names_a_file_behind_a_link(project):
    project.write(RAGGED)
    Path("top").mkdir()
    os.symlink("../d", "top/zq-link")
    assert "<file 1>:3" in project("check top --redact").err
    os.symlink("../top", "d/zq-loop")
    ran = project("check top --redact")
    assert "links back" in ran.err
    assert "zq" not in printed(ran)


def test_an_error_keeps_what_was_typed_and_its_advice(project):
    files = {"train/a.csv": "user / U1", "test/b.csv": "user / U2", "zq.csv": "user / U3"}
    assert "test=PATH" in project("check . --redact", files).err
    assert "zq.csv may be a further side" in project("check . zq.csv --redact").err


@pytest.mark.parametrize("spelling", ["zqb.csv", "{here}/d/zqb.csv", "d/zq one/", "d/zq-unlisted.csv"])
def test_a_found_file_is_hidden_however_an_error_spells_it(project, spelling):
    project.write(FOUND)
    path = spelling.format(here=Path.cwd())
    redacted = redact_error(AuditError(f"{path} is odd", f"Mend {path!r} in d."), ["d"])
    assert "zq" not in str(redacted)
    assert redacted.cause.endswith(" is odd")
    assert redacted.remedy.endswith(" in d.")


def test_no_lock_mismatch_names_a_file_that_was_found(project):
    project("lock d -o split.lock", FOUND)
    without_the_label = {name: text.replace(",y,", ",z,") for name, text in FOUND.items()}
    ran = project("check d --lock split.lock --redact", without_the_label)
    assert "no column 'y' in <file " in ran.finding("lock-mismatch")["message"]
    assert "zq" not in printed(ran)


def test_no_lock_mismatch_names_a_side_that_is_a_file(project):
    project("lock d --fold @path -o split.lock", FOUND)
    edited = {"d/zqb.csv": FOUND["d/zqb.csv"].replace("U4", "U5")}
    ran = project("check d --fold @path --lock split.lock --redact", edited)
    assert "identities of user changed in #2" in [finding["message"] for finding in ran.json["findings"]]
    assert "zq" not in printed(ran)
