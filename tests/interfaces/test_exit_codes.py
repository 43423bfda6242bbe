"""Exit 0 is a pass, 1 means that the data says no, and whatever else goes wrong is 2, with its cause."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SAMPLES

from groupaudit.spec.options import FORMATS

CLEAN = "user,split / A,train / A,train / B,test"
LEAKY = "user,split / A,train / A,test"
ONE_SIDED = "user,split / A,train"
PEOPLE = "id,file,user / 0,a,A / 1,b,A / 2,c,B"
VERDICTS = {0: "pass", 1: "fail", 2: "error"}

# Each case is the exit code, the command, the text of m.csv or several files by name, and a part of the output.
CASES = [
    (0, "check m.csv", CLEAN, "pass"),
    (0, "check m.csv --strict --ignore vacuous-key", "user,split / A,train / B,test", "pass"),
    (1, "check m.csv --strict", "user,split / A,train / B,test", "vacuous-key"),
    (1, "check m.csv", LEAKY, "identity-overlap"),
    (1, "check m.csv --ignore missing-identity", CLEAN + " / ,test", "missing-identity"),
    (1, "split m.csv --folds 2 -o out.csv", "user / A / A", "--max-exclude"),
    (1, "repair m.csv --strategy drop-test -o out.csv", LEAKY, "no rows"),
    (0, "inspect m.csv", LEAKY, "candidates"),
    (2, "check", CLEAN, "No manifest"),
    (2, "check other.csv", CLEAN, "other.csv does not exist"),
    (2, "check m.csv --frobnicate", CLEAN, "--frobnicate"),
    (2, "check m.csv --fold a --fold b", CLEAN, "one value"),
    (2, "check m.csv --ignore identity-overlap", LEAKY, "cannot be ignored"),
    (2, "check m.csv -k usr", CLEAN, "Did you mean 'user'"),
    (2, "check m.csv", "wearer,split / A,train / A,test", "--key"),
    (2, "check m.csv", "user,when / A,early / A,late", "--split"),
    (2, "check m.csv", "user,split,set / A,train,a / B,test,b", "split or set"),
    (2, "check m.csv", "user,split / A,train / B,train", "one side"),
    (2, "check m.csv", "user,split / A,train / B,excluded", "one side"),
    (2, "check m.csv", "user,User,split / A,X,train / B,X,test", "2 columns are named"),
    (2, "check m.csv", "id,user,fold,split / 1,A,0,train / 2,B,0,test / 1,A,1,test / 2,B,1,train", "--per fold"),
    (2, "check m.csv --side train=1 --side test=1", CLEAN, "both"),
    (2, "check m.csv --derive 'p=user:('", CLEAN, "regular expression"),
    (2, "check m.csv --allow-overlap train,vla", CLEAN, "vla"),
    (2, "check m.csv --lock ''", CLEAN, "lock is empty"),
    (
        2,
        "check m.csv -m y.csv -m p.csv --rest train",
        {"p.csv": PEOPLE, "y.csv": "id,y / 1,a / 2,a", "m.csv": "id,split / 1,test"},
        "p.csv:2",
    ),
    (2, "check m.csv --rest train", CLEAN, "-m PATH"),
    (2, "check m.csv --seen user -k user", CLEAN, "cannot both"),
    (2, "check m.csv --seen user", "user,fold / A,0 / A,1", "--side"),
    (2, "check m.csv --embargo 3", CLEAN, "--time"),
    (2, "check m.csv --count n", "user,split,n / A,train,1.5 / B,test,1", "m.csv:2"),
    (2, "check m.csv -m p.csv", {"p.csv": PEOPLE, "m.csv": "id,file,split / 0,a,train / 1,c,test"}, "--id"),
    (2, "check m.csv -m p.csv", {"p.csv": PEOPLE, "m.csv": "file,split / xa.wav,train / xc.wav,test"}, "xa.wav"),
    (2, "check m.csv -m p.csv", {"p.csv": PEOPLE, "m.csv": "id,split / 0,val / 2,test"}, "--rest"),
    (2, "check train.csv test.csv", {"train.csv": "user / A", "test.csv": "user"}, "test.csv has no rows"),
    (2, "check train.csv test.csv", {"train.csv": "user,site / A,N", "test.csv": "user / B"}, "'site'"),
    (2, "check train.csv test.csv", {"train.csv": "user,split / A,test", "test.csv": "user,split / B,test"}, "--split"),
    (2, "check train.csv test.csv x.csv", dict.fromkeys(["train.csv", "test.csv", "x.csv"], "user / A"), "x.csv"),
    (2, "check m.csv --report json=m.csv", CLEAN, "never overwritten"),
    (2, "split m.csv --folds 2 -o m.csv --force", CLEAN, "never overwritten"),
    (2, "split m.csv --folds 2 --leave-one-out -o out.csv", CLEAN, "Choose one"),
    (2, "split m.csv --sizes train=0.8,test=0.8 -o out.csv", CLEAN, "add up"),
    (2, "split m.csv --folds 2 --per user -o out.csv", CLEAN, "--per"),
]


@pytest.mark.parametrize(("code", "command", "files", "says"), CASES)
def test_exit_code(project, code, command, files, says):
    ran = project(command, files)
    assert ran.code == code
    assert says in ran.out
    assert ran.json.get("verdict", "pass") == VERDICTS[code]
    assert not Path("out.csv").exists()
    if code == 2:
        assert says in ran.err


@pytest.mark.parametrize("format", FORMATS)
def test_the_format_changes_no_exit_code_and_leaves_no_stale_report(project, format):
    command = f"check m.csv --format {format} --report {format}=report"
    reports = {}
    for table, code in {CLEAN: 0, LEAKY: 1, ONE_SIDED: 2}.items():
        assert project.text(command, table).code == code
        reports[table] = Path("report").read_text()
    assert len(set(reports.values())) == 3
    assert "nothing to compare" in reports[ONE_SIDED]


@pytest.mark.parametrize(("command", "setting"), [("check m.csv --bogus", ""), ("check m.csv", "kye = 1")])
def test_a_configured_report_does_not_go_stale(project, command, setting):
    config = f'format = "json" / report = ["json=r.json"] / {setting}'
    ran = project.text(command, {"groupaudit.toml": config, "m.csv": CLEAN, "r.json": "stale"})
    assert ran.json["verdict"] == "error"
    assert json.loads(Path("r.json").read_text())["verdict"] == "error"


def test_an_error_report_never_replaces_data(project):
    assert project("check m.csv -k nobody --report json=m.csv", CLEAN).code == 2
    assert Path("m.csv").read_text().startswith("user,split")


@pytest.mark.parametrize(
    ("error", "code", "says"), [(KeyError("x"), 2, "Internal error"), (KeyboardInterrupt(), 130, "Interrupted")]
)
def test_a_crash_is_not_a_leak(project, monkeypatch, error, code, says):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.delenv("GROUPAUDIT_DEBUG")
    monkeypatch.setattr("groupaudit.output.results.report.Report.__init__", fail)
    ran = project("check m.csv", CLEAN)
    assert ran.code == code
    assert ran.json["verdict"] == "error"
    assert says in ran.err


def run_process(arguments, *, python_options=(), stdout=subprocess.PIPE):
    """Run groupaudit in a process of its own, among the sample data."""
    command = [sys.executable, *python_options, "-m", "groupaudit", *arguments.split()]
    return subprocess.run(command, cwd=SAMPLES, stdout=stdout, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(("manifest", "code"), [("by_speaker.csv", 0), ("by_recording.csv", 1)])
def test_a_closed_pipe_keeps_the_verdict(manifest, code):
    reading, writing = os.pipe()
    os.close(reading)
    done = run_process(f"check four_speakers/{manifest}", stdout=writing)
    os.close(writing)
    assert done.returncode == code
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("--help", {"numpy", "pyarrow", "pandas", "jinja2"}),
        ("check --help", {"numpy", "pyarrow", "pandas", "jinja2"}),
        ("check study/manifest.parquet", {"pandas", "jinja2"}),
        ("check study/by_recording.csv -m study/recordings.csv --time date", {"pandas", "jinja2"}),
    ],
)
def test_start_up_imports_only_what_it_needs(arguments, unwanted):
    done = run_process(arguments, python_options=["-X", "importtime"])
    imported = set(re.findall(r"(?m)\| +(\S+)$", done.stderr))
    assert done.returncode in (0, 1)
    assert done.stdout
    assert "click" in imported
    assert not imported & unwanted


def test_the_real_process_reports_a_leak():
    done = run_process("check four_speakers/by_recording.csv -f json")
    first_finding, *_ = json.loads(done.stdout)["findings"]
    assert done.returncode == 1
    assert first_finding["identities"] == 4


def test_rows_nested_beside_a_json_list_are_not_skipped(project):
    rows = [{"user": "A", "split": "train"}, {"user": "B", "split": "test"}]
    with_notes = {"data": rows, "about": {"authors": [{"name": "x"}], "tags": ["y"]}}
    assert project("check m.json", {"m.json": json.dumps(with_notes)}).json["verdict"] == "pass"

    with_more_rows = {"data": rows, "late": {"rows": [{"user": "A", "split": "test"}]}}
    ran = project("check m.json", {"m.json": json.dumps(with_more_rows)})
    assert ran.code == 2
    assert "cannot be read as rows" in ran.err
