"""What a finding carries, how a rule is declared, and how a report travels."""

import pickle
import pkgutil
import re
from pathlib import Path

import pytest

import groupaudit
from groupaudit.model.findings import Status
from groupaudit.rules import catalog, running, statuses
from groupaudit.rules.rule import AuditRule, Fault, KeyRule, SplitRule
from groupaudit.wording import LONGEST_VALUE, shortened

WAIVER = 'key = ["user"] / [[waive]] / key = "user" / identity = "A" / sides = ["train", "test"] / reason = "known"'
PEOPLE = "id,user / r1,A / r1,B / r2,C"
NESTED = "id,user,outer,inner,split / 1,A,0,,train / 2,B,0,,train / 3,C,0,,test / 1,A,0,0,train / 4,C,0,0,test"


@pytest.mark.parametrize(
    ("rule", "files", "options", "expected"),
    [
        ("row-overlap", {"m.csv": "id,user,split / x,A,train / y,A,train / x,B,test"}, {}, "0:train 2:test"),
        ("duplicate-row", {"m.csv": "id,user,split / x,A,train / y,B,test / x,A,train"}, {}, "0:train 2:train"),
        ("lookalike-identity", {"m.csv": "user,split / S07,train / B,train / s7,test"}, {}, "0:train 2:test"),
        ("unenrolled-identity", {"m.csv": "user,split / A,train / B,val / A,test"}, {"seen": "user"}, "1:val"),
        ("damaged-identity", {"m.csv": "user,split / A,train / 1e+16,test"}, {}, "1:test"),
        ("time-order", {"m.csv": "t,split / 1,train / 5,train / 4,test / 6,test"}, {"time": "t"}, "2:test"),
        ("time-order", {"m.csv": "t,split / ,train / 3,train / 4,test / 6,test"}, {"time": "t"}, "0:train"),
        ("scoped-overlap", {"m.csv": "a,b,split / N,1,train / N,2,train / S,1,test"}, {"key": "a/b"}, "0:train 2:test"),
        ("vacuous-key", {"m.csv": "user,split / A,train / B,test"}, {}, "0:train 1:test"),
        ("unassigned-row", {"m.csv": "user,split / A,train / B, / C,test"}, {}, "1:"),
        ("excluded-rows", {"m.csv": "user,split / A,train / B,unused / C,test"}, {}, "1:"),
        ("unknown-row", {"m.csv": "id,split / r2,train / r9,test", "p.csv": PEOPLE}, {"members": "p.csv"}, "1:test"),
        (
            "ambiguous-row",
            {"m.csv": "id,split / r1,train / r2,test", "p.csv": PEOPLE},
            {"members": "p.csv"},
            "0:train 0:train",
        ),
        ("nested-leak", {"m.csv": NESTED}, {"per": "outer", "inner": "inner"}, "2:outer test 4:inner"),
        (
            "identity-overlap",
            {"m.csv": "user,split / A,train / B,train / A,test", "groupaudit.toml": WAIVER},
            {},
            "0:train 2:test",
        ),
    ],
)
def test_a_finding_lists_its_rows(project, rule, files, options, expected):
    project.write(files)
    report = groupaudit.check("m.csv", **options)
    (offenders,) = (finding.offenders() for finding in report.findings if finding.rule == rule)
    sides = [offenders.side_names[side] if side >= 0 else "" for side in offenders.side]
    assert " ".join(f"{row}:{side}" for row, side in zip(offenders.row, sides, strict=True)) == expected


def test_early_rows_and_rows_with_no_time_each_have_their_own_fix():
    table = {"t": [None, 5, 4, 6], "split": ["train", "train", "test", "test"]}
    early, untimed = groupaudit.check(table, time="t").errors
    assert (early.rule, early.offenders().row.tolist()) == ("time-order", [2])
    assert (untimed.rule, untimed.offenders().row.tolist()) == ("time-order", [0])
    assert "cut the split" in early.fix
    assert "fill in their times" in untimed.fix


def test_look_alikes_are_listed_with_their_own_spellings():
    report = groupaudit.check({"user": ["S07", "S07", "s7"], "split": ["train", "train", "test"]}, config=False)
    first, second, third = report.errors[0].offenders().identity
    assert first == second != third


def test_the_json_report_has_neither_the_rows_nor_the_parts_of_the_fix(project):
    finding = project("check m.csv", "user,split / A,train / A,test").finding("identity-overlap")
    fields = ["rule", "severity", "message", "fix", "split", "key", "identities", "rows", "pairs", "examples"]
    assert list(finding) == [*fields, "in_baseline"]


def one_leak_among(rows):
    users = [f"user{number // 2}" for number in range(rows)]
    sides = ["train"] * (rows - 3) + ["test"] * 3
    return groupaudit.check({"user": users, "split": sides}, config=False)


def test_a_report_survives_pickle():
    copy = pickle.loads(pickle.dumps(one_leak_among(10)))
    report = one_leak_among(10)
    assert copy.findings == report.findings
    assert copy.fingerprint == report.fingerprint
    assert copy.find_leaking_block() == report.find_leaking_block()
    assert copy.find_leaking_block().nodes[0].identity == "user3"
    assert copy.errors[0].offenders().row.tolist() == [6, 7]
    assert copy.render("html") == report.render("html")


def test_a_pickled_report_leaves_the_data_behind():
    pickled = pickle.dumps(one_leak_among(100_000))
    assert len(pickled) < 5_000
    assert b"user123" not in pickled


def test_shortened_keeps_both_ends():
    assert shortened("short") == "short"
    assert shortened("abcdefghijklmnop", most=9) == "abc...nop"
    assert len(shortened("x" * 1_000)) == LONGEST_VALUE


def test_long_values_are_cut_in_messages_and_whole_in_examples():
    long_value = "word" * 1_000
    table = {"user": [long_value] * 2, "label": [long_value, "short"], "split": ["train", f"test_{long_value}"]}
    report = groupaudit.check(table, config=False)
    assert {"identity-overlap", "label-support"} <= {finding.rule for finding in report.findings}
    assert max(len(finding.message) for finding in report.findings) < 500
    assert report.to_dict()["findings"][0]["examples"][0]["identity"] == long_value


def test_every_file_of_the_catalog_is_listed():
    files = {f"{catalog.__name__}.{module.name}" for module in pkgutil.iter_modules(catalog.__path__)}
    assert {rule.find.__module__ for rule in catalog.RULES} == files
    assert len(set(map(id, catalog.RULES))) == len(catalog.RULES)


def test_every_rule_has_a_row_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "rules.md").read_text()
    assert set(re.findall(r"(?m)^\| `([\w-]+)` \|", manual)) == {rule.name for rule in catalog.RULES}


def check_with_rule(monkeypatch, rule, find):
    rule(find)
    for module in (running, statuses):
        monkeypatch.setattr(module, "RULES", (*catalog.RULES, rule))
    return groupaudit.check({"user": list("AAB"), "split": ["train", "train", "test"]}, config=False)


def test_a_new_rule_for_keys_needs_only_its_declaration(monkeypatch):
    rule = KeyRule("toy")
    report = check_with_rule(monkeypatch, rule, lambda view, key: [Fault(f"{key.name} is a toy")])
    assert report.statuses == [Status(passed=False, subject="user", detail="toy")]
    assert "error[toy]  user is a toy" in str(report)


def test_a_new_rule_for_splits_needs_only_its_declaration(monkeypatch):
    rule = SplitRule("toy", subject="size", holds="large enough", broken="too small")
    report = check_with_rule(monkeypatch, rule, lambda view: [])
    assert report.passed
    assert Status(passed=True, subject="size", detail="large enough") in report.statuses
    assert ("toy", "split", None) in report.checks


def test_a_new_rule_over_all_splits_needs_only_its_declaration(monkeypatch):
    rule = AuditRule("toy", severity="warning")
    (warning,) = check_with_rule(monkeypatch, rule, lambda results: [Fault("a toy", advice="put it away")]).warnings
    assert (warning.rule, warning.message, warning.fix) == ("toy", "a toy", "put it away")
