"""What must never be printed: values that only an alias table has, and under --redact any id at all."""

import pytest

from groupaudit.spec.options import FORMATS

ACCOUNTS = "account,split / old,train / old,train / new,test"


@pytest.mark.parametrize("format", FORMATS)
def test_aliases_find_the_person_and_keep_the_name(project, format):
    files = {"m.csv": ACCOUNTS, "same.csv": ",account,person / 0,old,Secret / 1,new,Hidden / 2,Hidden,Secret"}
    ran = project.text(f"check m.csv --aliases same.csv -f {format}", files)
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
    assert "secret" not in (ran.out + ran.err).lower()


def test_missing_aliases_join_nobody(project):
    ran = project("check m.csv --aliases same.csv", {"m.csv": ACCOUNTS, "same.csv": "a,b / old,unknown / new,unknown"})
    assert (ran.code, ran.named("warning")) == (0, {"unused-setting"})


def test_aliases_stay_within_their_key(project):
    files = {"m.csv": "user,device,split / u1,u1,train / u2,u2,test", "same.csv": "a,b / u1,u2"}
    assert project("check m.csv --aliases user=same.csv", files).named("error") == {"identity-overlap:user"}
    assert "KEY=" in project("check m.csv --aliases same.csv").err


WAIVER = """[[waive]]
key = "patient"
identity = "MRN-4711"
sides = ["MRN-4711", "MRN-4712"]
reason = "MRN-4711 is known"
"""


@pytest.mark.parametrize("command", [*(f"check -f {format}" for format in FORMATS), "inspect", "inspect -f json"])
def test_redact_prints_no_id_anywhere(project, command):
    files = {
        "groupaudit.toml": WAIVER,
        "MRN-4711.csv": "id,patient,y,fold / scan-47a,MRN-4711,MRN-4711,MRN-4711 / scan-47b,MRN-4711,no,MRN-4712",
        "b.csv": "id,patient,y,fold / scan-47a,mrn_4712,no,MRN-4712 / scan-47c,MRN-4712,no,MRN-4711"
        " / scan-47d,4.7E+17,no,",
    }
    ran = project.text(f"{command} MRN-4711.csv b.csv --redact", files)
    assert ran.code == int(command.startswith("check"))
    assert "patient" in ran.out
    assert not [secret for secret in ("4711", "4712", "scan-47", "4.7E") if secret in ran.out + ran.err]


def test_redact_covers_errors(project):
    files = {"m.csv": "id,split / scan-a,train / scan-b,test", "p.csv": "id,user / scan-a.png,A"}
    ran = project("check m.csv -m p.csv --redact", files)
    assert ran.code == 2
    assert "scan-" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("m.csv --time t --time-within p", "p,t,split / Alice,9,train / Alice,1,test"),
        ("m.csv -k device --label speaker", "speaker,device,split / Alice,x,train / Bo,y,test"),
        ("d", {"d/spkAlice.csv": "user,split / Alice,train / Alice,test"}),
        ("d", {"d/Alice.csv": "user,split", "d/b.csv": "user,split / A,train"}),
    ],
)
def test_redact_in_other_corners(project, command, files):
    ran = project(f"check {command} --redact", files)
    assert "Alice" in project(f"check {command}").out
    assert "Alice" not in ran.out + ran.err
