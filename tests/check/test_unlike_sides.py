"""Sides whose values could never match do not pass, and sides that only have different values do."""

import pyarrow as pa
import pytest

import groupaudit


def check(train, test, **options):
    return groupaudit.check({"train": pa.table({"x": train}), "test": pa.table({"x": test})}, **options)


def check_rows(split="train train test", *, key, **columns):
    table = {name: values.split() for name, values in columns.items()}
    return groupaudit.check({**table, "split": split.split()}, key=key)


@pytest.mark.parametrize(
    ("train", "test", "affix"),
    [
        ("k1.tif k2.tif", "k1.jpeg", "an extension"),
        ("k1.nii.gz k2.nii.gz", "k1 k3", "an extension"),
        ("a/1 b/2", "1", "a folder"),
        ("1 2", "p1", "a prefix"),
        ("PAT001 PAT002", "P001 P003", "a prefix"),
        ("ann@a.org bo@a.org", "ann cy", "a suffix"),
        ("ann@a.org bo@a.org", "ann@b.net cy@b.net", "a suffix"),
        ("NM7.2 NM8.11", "NM7 NM9", "a suffix"),
        ("TX-A1-07-01A TX-A1-08-11B", "TX-A1-08 TX-B2-01", "a suffix"),
        ("ann@a.org bo@b.net", "ann cy", "a suffix"),
        ("v1:ann v2:bo", "ann cy", "a prefix"),
        ("k1_image k2_image", "k1_mask", "a suffix"),
    ],
)
def test_an_affix_that_hides_a_match_is_refused_on_either_side(train, test, affix):
    for sides in ([train.split(), test.split()], [test.split(), train.split()]):
        with pytest.raises(groupaudit.AuditError, match=affix):
            check(*sides, key="x")
        assert check(*sides, key="x", exact=True).passed


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("k1.tif k2.tif", "k3.jpeg"),
        ("train_1 train_2", "test_1 test_2"),
        ("train/1.png train/2.png", "test/1.png"),
        ("tr1 tr2", "te1"),
        ("P1", "Q1"),
        ("cat/1 dog/2", "owl/1"),
        ("2024-01-05 2024-01-06", "2024-02-05 2024-02-06"),
        ("10.0.0.1 10.0.0.2", "10.0.1.1"),
        ("ann bob", "anna"),
    ],
)
def test_values_that_are_only_different_pass(train, test):
    assert check(train.split(), test.split(), key="x").passed


def test_look_alikes_are_a_violation_and_no_doubt():
    assert [error.rule for error in check(["Sub-01", "Sub-02"], ["sub_01"], key="x").errors] == ["lookalike-identity"]


def test_a_match_far_down_a_long_side_is_found():
    with pytest.raises(groupaudit.AuditError, match="extension"):
        check([f"k{number}.png" for number in range(5000)], ["new", "k4998"], key="x")


def test_the_name_of_a_held_out_site_is_no_affix():
    assert check_rows(key=["site", "patient"], site="oslo oslo lima", patient="oslo_1 oslo_2 lima_1").passed


@pytest.mark.parametrize("key", ["pair=a+b", "either=a,b", "a/b"])
def test_every_kind_of_key_is_tested(key):
    with pytest.raises(groupaudit.AuditError, match="extension"):
        check_rows(key=key, a="x.cif y.cif x", b="v.cif w.cif v")


def test_a_scoped_key_whose_scopes_differ_could_not_match_anyway():
    assert check_rows(key="site/scan", site="a a b", scan="1.png 2.png 1").passed


@pytest.mark.parametrize(
    ("train", "test", "cause"),
    [
        ([["to", "be"], ["or"]], ["['to', 'be']"], "lists or records on one side and text"),
        ([b"to be", b"or"], ["to be"], "bytes on one side and text"),
        (["Question: why is it dark", "Question: who is there"], ["why is it dark", "how so"], "a prefix"),
    ],
)
def test_content_is_tested_too(train, test, cause):
    with pytest.raises(groupaudit.AuditError, match=cause):
        check(train, test, content="x")


def test_a_part_of_the_content_that_one_side_withholds_is_refused():
    table = {"q": ["why", "how", "why"], "a": ["so", "thus", None], "split": ["train", "train", "test"]}
    with pytest.raises(groupaudit.AuditError, match="a holds text on one side and nothing on another"):
        groupaudit.check(table, content="q/a")
    assert groupaudit.check(table | {"q": ["why", "how", "who"]}, content="q/a").passed


def test_content_that_only_starts_alike_passes():
    assert check(["Question: why is it dark", "Question: who is there"], ["where to", "how so"], content="x").passed


@pytest.mark.parametrize(("test", "severity"), [(["c", "d", None], "warning"), (["c", "", None], "error")])
def test_rows_with_no_content_fail_once_they_are_most_of_a_side(test, severity):
    (finding,) = check(["a", "b"], test, content="x").findings
    assert (finding.rule, finding.severity) == ("missing-content", severity)


def test_a_row_with_no_path_has_no_file_to_compare(project):
    rows = "id,scan,split / 1,a.bin,train / 2,b.bin,test / 3,c.bin,test / 4,,test"
    ran = project("check m.csv --files scan", {"m.csv": rows, "a.bin": "1", "b.bin": "2", "c.bin": "3"})
    assert ran.named("error") == {"missing-content:scan"}


@pytest.mark.parametrize("late", ["1612137600000", "1612137600000000"])
def test_times_in_two_units_are_refused(late):
    table = {"at": ["1700000000", "1700000500", late], "split": ["train", "train", "test"]}
    with pytest.raises(groupaudit.AuditError, match="seconds"):
        groupaudit.check(table, time="at")


def test_no_command_is_offered_that_would_pass_the_hidden_leak(project):
    files = {"m.csv": "patient,split\np1.png,train\np2.png,train\np3.png,train\np1,test\np5,test\n"}
    checked = project("check m.csv", files)
    assert checked.code == 2
    assert "has an extension" in checked.json["error"]["message"]
    assert checked.json["error"]["commands"] == []

    inspected = project("inspect m.csv").json
    assert inspected["command"] is None
    assert "has an extension" in inspected["notes"][0]
