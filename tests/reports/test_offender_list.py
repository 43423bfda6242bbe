"""`--report csv` and `report.offenders()`: every offending row, safe to open in a spreadsheet."""

import csv
import pickle
import re
from pathlib import Path

import pandas as pd
import pytest

import groupaudit

LEAKY = "id,speaker,split / r1,A,train / r2,B,train / r3,A,test / r4,C,test"
FORMULAS = ["=1+1", "+A", "-A", "@A", "'=A", "''A", "a;=B", "a;'=B", "a\n=B", "＝A", 'a,"b"']


def lines_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def listed(project, command, files, *columns, rule=None):
    project(f"{command} --report csv=list.csv", files)
    lines = [line for line in lines_of("list.csv") if rule in (None, line["rule"])]
    return [tuple(line[column] for column in columns) for line in lines]


def test_each_row_is_listed_with_its_place(project):
    assert project("check m.csv --report csv=list.csv", LEAKY).code == 1
    first, second = lines_of("list.csv")
    assert list(first)[:10] == ["rule", "severity", "split", "key", "identity", "side", "id", "file", "line", "row"]
    assert ",".join(list(first.values())[:10]) == "identity-overlap,error,split,speaker,A,train,r1,m.csv,2,1"
    assert ",".join(list(second.values())[:10]) == "identity-overlap,error,split,speaker,A,test,r3,m.csv,4,3"


def test_places_follow_files_long_cells_and_rest(project):
    files = {"test.csv": 'id,note / r2,"a / b" / r3,c', "val.json": '["r4"]'}
    files["all.csv"] = "id,speaker / r1,A / r2,B / r3,A / r4,A"
    command = "check test.csv val.json -m all.csv --rest train"
    rows = listed(project, command, files, "id", "side", "file", "line", "row", rule="identity-overlap")
    assert sorted(rows) == [
        ("r1", "train", "all.csv", "2", "1"),
        ("r3", "test", "test.csv", "4", "2"),
        ("r4", "val", "val.json", "", "1"),
    ]


def test_every_finding_lists_as_many_rows_as_it_counts(project):
    table = LEAKY + " / r5,,test / r6,D, / r1,E,test / r7,b,test / r4,C,test"
    findings = project("check m.csv --report csv=list.csv", table).json["findings"]
    counted = {finding["rule"]: finding["rows"] for finding in findings if finding["rows"]}
    assert len(counted) >= 6
    assert pd.read_csv("list.csv").rule.value_counts().to_dict() == counted


def test_an_inner_split_lists_its_own_faults_and_those_against_its_outer_split(project):
    table = "user,outer,inner,split / S1,0,0,train / s1,0,0,val / S2,0,0,train / s2,0,,test / B,0,,train"
    rows = listed(
        project, "check m.csv --per outer --inner inner", table, "identity", "side", rule="lookalike-identity"
    )
    assert {("S1", "train"), ("s1", "val"), ("S2", "inner"), ("s2", "outer test")} <= set(rows)


def test_a_second_row_id_lists_the_rows_that_the_first_does_not(project):
    table = "id,image,user,split / 1,a,A,train / 1,a,B,test / 2,b,C,train / 2,c,D,test / 3,d,E,train / 4,d,F,test"
    rows = listed(project, "check m.csv", table, "row", rule="row-overlap")
    assert sorted(rows) == [(str(row),) for row in range(1, 7)]


def test_no_cell_runs_as_a_formula_and_python_has_the_values_themselves(project):
    twice = FORMULAS * 2
    table = {"id": twice, "=key": twice, "split": ["=train"] * len(FORMULAS) + ["-test"] * len(FORMULAS)}
    report = groupaudit.check(table, key="=key", exact=True, report="csv=list.csv")
    cells = [cell for line in lines_of("list.csv") for cell in line.values()]
    assert not [cell for cell in cells if re.search(r"(^|[;\n\t])\s*[-=+@＝]", cell)]
    assert set(report.offenders().identity.dropna()) == set(FORMULAS)


def test_python_gives_the_same_table_also_from_a_pickle(project):
    project.write({"m.csv": LEAKY})
    report = groupaudit.check("m.csv", report="csv=list.csv")
    written = pd.read_csv("list.csv").to_dict("records")
    assert report.offenders().to_dict("records") == written
    assert pickle.loads(pickle.dumps(report)).offenders().to_dict("records") == written


def test_a_pass_gives_an_empty_list_with_the_same_columns(project):
    project.write({"m.csv": LEAKY.replace("r3,A", "r3,C")})
    report = groupaudit.check("m.csv", report="csv=list.csv")
    assert report.offenders().empty
    assert list(report.offenders()) == list(pd.read_csv("list.csv"))


def test_a_failure_that_lies_in_no_row_still_has_a_line(project):
    project("lock m.csv -o m.lock", "user,split / A,train / A,train / B,test")
    rows = listed(project, "check m.csv --lock m.lock", "user,split / A,train / A,train / C,test", "rule", "row")
    assert rows == [("lock-mismatch", "")]


@pytest.mark.parametrize("mistake", ["--key nobody", "--bogus", "--redact"])
def test_a_run_that_could_not_audit_leaves_no_list(project, mistake):
    project("check m.csv --report csv=list.csv", LEAKY)
    assert project(f"check m.csv --report csv=list.csv {mistake}").code == 2
    assert list(pd.read_csv("list.csv")) == ["could-not-audit"]
    assert "r1" not in Path("list.csv").read_text()


def test_a_redacted_report_lists_nothing(project):
    project.write({"m.csv": LEAKY})
    with pytest.raises(groupaudit.AuditError, match="redact"):
        groupaudit.check("m.csv", redact=True).offenders()


@pytest.mark.parametrize("format", ["text", "markdown", "html", "junit", "github"])
def test_other_reports_say_how_many_rows_they_leave_out(project, format):
    table = "user,split / " + " / ".join(f"U{user},{side}" for user in range(10) for side in ("train", "test"))
    assert "14 more rows" in project.text(f"check m.csv -f {format}", table).out
    assert "--report csv=PATH" in project.text(f"check m.csv -f {format}").out.replace("\\", "")
