"""A row whose lines disagree on a label or a count is never settled by the first line."""

import pytest

SIDES = "id,split / r1,train / r2,test"


@pytest.mark.parametrize("lines", ["r1,A,cat / r1,A,dog", "r1,A,dog / r1,A, / r1,A,cat / r1,A,dog"])
def test_a_row_counts_under_each_of_its_labels(project, lines):
    ran = project("check m.csv -m boxes.csv", {"m.csv": SIDES, "boxes.csv": f"id,user,label / {lines} / r2,B,cat"})
    assert ran.sides["train"]["labels"] == {"cat": 1, "dog": 1}


def test_the_manifest_does_not_overrule_the_membership_table(project):
    files = {"m.csv": "id,label,split / r1,cat,train / r2,cat,test", "p.csv": "id,user,label / r1,A,dog / r2,B,cat"}
    assert project("check m.csv -m p.csv", files).sides["train"]["labels"] == {"cat": 1, "dog": 1}


def test_two_counts_for_a_row_stop_the_audit(project):
    ran = project("check m.csv -m p.csv --count n", {"m.csv": SIDES, "p.csv": "id,user,n / r1,A,5 / r1,A,7 / r2,B,3"})
    assert ran.code == 2
    assert "m.csv:2: the lines of this row disagree on n" in ran.err


def test_a_repeated_count_is_taken_once(project):
    ran = project("check m.csv -m p.csv --count n", {"m.csv": SIDES, "p.csv": "id,user,n / r1,A,5 / r1,A,05 / r2,B,3"})
    assert ran.sides["train"]["rows"] == 5


def test_aliases_settle_two_spellings_on_the_lines_of_one_row(project):
    files = {"m.csv": SIDES, "p.csv": "id,user / r1,ann / r1,a.lee / r2,bob", "same.csv": "old,new / a.lee,ann"}
    assert project("check m.csv -m p.csv", files).code == 1
    assert project("check m.csv -m p.csv --aliases same.csv").code == 0
