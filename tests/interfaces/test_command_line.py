"""What surrounds a run: help, completion, progress, quoting, and the note of how a report was made."""

import sys
import threading
from pathlib import Path

import pytest

import groupaudit
from groupaudit.cli import output
from groupaudit.commands import check as command
from groupaudit.model.shell import shell_line
from groupaudit.spec.options import ACCEPTED, OPTIONS, dashed

CLEAN = "user,split / A,train / A,train / B,test"


@pytest.mark.parametrize("name", ACCEPTED)
def test_help_lists_each_option_once_with_the_everyday_ones_first(project, name):
    _, _, listing = project.text(f"{name} --help").out.partition("Everyday options:\n")
    everyday, _, _ = listing.partition("\n\n")
    flags = [word for line in listing.splitlines() if line.startswith("  -") for word in line.split()[:2]]
    assert "--key" in everyday
    assert "--embargo" not in everyday
    refused = {"split": ["count"], "repair": ["count", "per", "inner"]}.get(name, [])
    for option in filter(lambda option: OPTIONS[option].help, ACCEPTED[name]):
        assert flags.count(f"--{dashed(option)}") == (option not in refused)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("groupaudit che", "plain,check"),
        ("groupaudit check --base", "plain,--baseline"),
        ("groupaudit check --audit v", "plain,voice"),
        ("groupaudit check --ignore vac", "plain,vacuous-key"),
        ("groupaudit check -f ht", "plain,html"),
        ("groupaudit check da", "file,da"),
        ("groupaudit check m.csv -m da", "file,da"),
    ],
)
def test_completion(project, monkeypatch, line, answer):
    monkeypatch.setenv("_GROUPAUDIT_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", line)
    monkeypatch.setenv("COMP_CWORD", str(line.count(" ")))
    assert project.text("", {"groupaudit.toml": '[[audit]] / name = "voice"'}).out.split() == [answer]


def test_a_long_run_says_in_a_log_what_it_is_doing_and_a_short_one_does_not(project, monkeypatch):
    assert project("check m.csv", CLEAN).err == ""
    real_load = command.load
    lines = []
    has_said = threading.Event()

    def write(text):
        lines.append(text)
        if "reading the inputs" in text:
            has_said.set()

    def slow_load(draft):
        has_said.wait(timeout=30)
        return real_load(draft)

    monkeypatch.setattr(output, "_SECONDS_BEFORE_FIRST_LINE", 0.01)
    monkeypatch.setattr(command, "load", slow_load)
    monkeypatch.setattr(sys.stderr, "write", write)
    assert project("check m.csv").json["verdict"] == "pass"
    assert any(line.startswith("groupaudit: reading the inputs (") for line in lines)


@pytest.mark.parametrize(
    ("variable", "line"),
    [
        ("MSYSTEM", r"""'d\a.csv' 'my data\' a,b '^(.)_$' 'it'"'"'s $x'"""),
        ("PROMPT", r'''d\a.csv "my data\\" "a,b" "^(.)_$" "it's $x"'''),
        ("PSModulePath", r"""d\a.csv "my data\\" "a,b" "^(.)_$" 'it''s $x'"""),
    ],
)
def test_commands_are_quoted_for_the_shells_of_windows(monkeypatch, variable, line):
    for name in ("MSYSTEM", "SHELL", "PROMPT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, "set")
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell_line([r"d\a.csv", "my data\\", "a,b", "^(.)_$", "it's $x"]) == line


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_report_says_how_it_was_made(project, monkeypatch, format):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    text = project.text(f"check m.csv -k user -f {format}", CLEAN).out
    assert f"Made on 1970-01-02 at 00:00 UTC by groupaudit {groupaudit.__version__}" in text
    assert f"groupaudit check m.csv -k user -f {format}" in text

    monkeypatch.setenv("SOURCE_DATE_EPOCH", "yesterday")
    assert "SOURCE_DATE_EPOCH" in project.text(f"check m.csv -f {format}").err


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_under_redact_the_command_names_no_one(project, format):
    files = {"ZQX1.csv": "user,split / ZQX1,ZQX1 / ZQX2,test"}
    project(f"check ZQX1.csv -k user --side train=ZQX1 --na ZQX3 --redact --report {format}=ZQX2.out", files)
    text = Path("ZQX2.out").read_text()
    assert "groupaudit check MANIFEST... -k user --side ... --na ... --redact" in text
    assert "ZQX" not in text
