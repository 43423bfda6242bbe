"""[[audit]] tables: each has its own claim, none stops another, and every format tells them apart."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest

import groupaudit
from groupaudit.commands import check as command
from groupaudit.spec.options import REPORT_FORMATS

VOICE = '[[audit]] / name = "voice" / manifest = "a.csv"'
VIDEO = '[[audit]] / name = "video" / manifest = "b.csv" / key = "film"'
GONE = '[[audit]] / name = "gone" / manifest = "none.csv"'
FILES = {
    "a.csv": "speaker,split / A,train / A,train / B,test / C,test",
    "b.csv": "film,split / ZQX17,train / ZQX17,test",
}


def configure(project, *parts):
    project.write({**FILES, "groupaudit.toml": " / ".join(parts)})


def verdicts(ran):
    return {audit["name"]: audit["verdict"] for audit in ran.json["audits"]}


@pytest.mark.parametrize(
    ("tables", "code", "verdict"), [([VOICE], 0, "pass"), ([VIDEO, VOICE], 1, "fail"), ([GONE, VIDEO], 2, "error")]
)
def test_the_exit_code_is_the_highest(project, tables, code, verdict):
    configure(project, *tables)
    ran = project("check")
    assert ran.code == code
    assert ran.json["verdict"] == verdict
    assert len(verdicts(ran)) == len(tables)


def test_a_table_inherits_and_replaces_and_a_flag_wins(project):
    configure(project, 'strict = true / key = "speaker"', VOICE, VIDEO, "strict = false")
    voice, video = project("check").json["audits"]
    assert voice["strict"]
    assert not video["strict"]
    assert video["claim"] == ["no film is on two sides"]
    assert all(audit["strict"] for audit in project("check --strict").json["audits"])


@pytest.mark.parametrize("fault", ["kye = 1", 'format = "json"', 'embargo = "1d"', 'baseline = "none.csv"'])
def test_a_faulty_table_stops_no_other(project, fault):
    configure(project, VIDEO, fault, VOICE)
    ran = project("check")
    assert verdicts(ran) == {"video": "error", "voice": "pass"}
    assert "audit video: " in ran.err
    assert project("check --audit voice").code == 0


def test_an_internal_error_stops_no_other_and_keeps_that_audits_secrets(project, monkeypatch):
    real_load = command.load

    def load(draft):
        if draft.spec.audit == "video":
            raise KeyError("ZQX17")
        return real_load(draft)

    monkeypatch.delenv("GROUPAUDIT_DEBUG")
    monkeypatch.setattr(command, "load", load)
    configure(project, VIDEO, "redact = true", VOICE)
    ran = project("check")
    assert verdicts(ran) == {"video": "error", "voice": "pass"}
    assert "Internal error" in ran.err
    assert "ZQX17" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("command", "tables", "says"),
    [
        ("check b.csv", [VOICE, VIDEO], "--audit NAME"),
        ("blocks a.csv", [VOICE, VIDEO], "--audit NAME"),
        ("check --audit vioce", [VOICE, VIDEO], "Did you mean 'voice'"),
        ("check --audit voice", [], "needs a config"),
        ("check", [VOICE, VOICE], "audit 2 has no name of its own"),
        ("check", ['[[audit]] / manifest = "a.csv"'], "no name"),
        ("check", ['[audit] / name = "voice"'], "double brackets"),
    ],
)
def test_no_audit_is_guessed(project, command, tables, says):
    configure(project, *tables)
    ran = project(command)
    assert ran.code == 2
    assert says in ran.err


def test_any_command_takes_one_audit_and_printed_commands_keep_it(project):
    configure(project, VOICE, VIDEO)
    project.write({"b.csv": "film,split / X,train / X,test / Y,train / Y,train / Z,test"})
    assert project("check b.csv --audit video").json["name"] == "video"
    _, video = project("check").json["audits"]
    _, _, repair = video["findings"][0]["fix"].partition(": groupaudit ")
    assert "--audit video" in repair
    assert project(repair).code == 0
    assert project("check fixed.csv --audit video").code == 0


@pytest.mark.parametrize("format", REPORT_FORMATS)
def test_every_format_tells_the_audits_apart_and_can_be_written_again(project, format):
    configure(project, GONE, VIDEO, VOICE.replace("a.csv", "d"))
    project.write({"d/a.csv": "speaker,split / A,train / A,test"})
    for _ in range(2):
        ran = project(f"check --report {format}=d/report.out")
        assert verdicts(ran) == {"gone": "error", "video": "fail", "voice": "fail"}
    text = Path("d/report.out").read_text()
    assert all(name in text for name in ("gone", "video", "voice", "ZQX17"))


def test_junit_has_a_suite_for_each_and_github_names_each_annotation(project):
    configure(project, GONE, VIDEO, VOICE)
    root = ElementTree.fromstring(project.text("check -f junit").out)
    assert [suite.get("name") for suite in root] == ["groupaudit.gone", "groupaudit.video", "groupaudit.voice"]
    assert (root.get("failures"), root.get("errors")) == ("1", "1")
    assert "title=groupaudit video%3A identity-overlap::" in project.text("check -f github").out


@pytest.mark.parametrize("options", ["", "--audit voice", "--audit voice --bogus"])
@pytest.mark.parametrize("fault", ["", "kye = 1"])
def test_no_report_replaces_the_input_of_any_audit(project, options, fault):
    configure(project, VOICE, VIDEO, fault)
    before = Path("b.csv").read_text()
    assert project(f"check {options} --report csv=b.csv").code == 2
    configure(project, VOICE, 'report = "csv=b.csv"', VIDEO, fault)
    assert project(f"check {options}").code == 2
    assert Path("b.csv").read_text() == before


@pytest.mark.parametrize(("top", "own"), [("", "kye = 1"), ("kye = 1", ""), ("", 'key = "nobody"')])
def test_an_audits_own_report_does_not_go_stale(project, top, own):
    configure(project, VIDEO, VOICE, 'report = "json=voice.json"')
    project("check")
    assert json.loads(Path("voice.json").read_text())["verdict"] == "pass"
    configure(project, top, VIDEO, VOICE, 'report = "json=voice.json"', own)
    project("check")
    assert json.loads(Path("voice.json").read_text())["verdict"] == "error"


def test_a_baseline_waives_each_audits_own_overlaps(project):
    twin = VIDEO.replace('"video"', '"twin"')
    configure(project, VIDEO, twin)
    project("check --audit video --report csv=known.csv")
    assert verdicts(project("check --baseline known.csv")) == {"video": "pass", "twin": "fail"}

    configure(project, twin)
    (renamed,) = project("check --baseline known.csv").json["audits"]
    assert "unused-setting" in [finding["rule"] for finding in renamed["findings"]]


def test_a_baseline_that_names_no_audit_must_stand_in_one_table(project):
    configure(project, VOICE, VIDEO)
    project("check b.csv -k film --no-config --report csv=known.csv")
    assert "which audit" in project("check --baseline known.csv").err
    configure(project, VOICE, VIDEO, 'baseline = "known.csv"')
    assert project("check").code == 0


def test_the_list_shows_an_audit_that_could_not_run(project):
    configure(project, VIDEO, GONE)
    project("check --report csv=known.csv")
    assert pd.read_csv("known.csv").query("audit == 'gone'").rule.tolist() == ["could-not-audit"]
    assert "could not run" in project("check --audit gone --baseline known.csv", {"none.csv": FILES["a.csv"]}).err


def test_python_gets_a_result_that_is_true_only_if_all_passed(project):
    configure(project, VOICE)
    assert groupaudit.check()

    configure(project, VOICE, VIDEO)
    audits = groupaudit.check()
    assert isinstance(audits, groupaudit.Audits)
    assert not audits
    assert audits["voice"]
    assert groupaudit.check(audit="voice").name == "voice"
    assert audits.offenders().query("severity == 'error'").audit.tolist() == ["video", "video"]
    with pytest.raises(groupaudit.ViolationError, match="ZQX17"):
        audits.raise_for_violations()

    configure(project, VOICE, GONE)
    audits = groupaudit.check()
    assert not audits
    assert not all(audits.results.values())
    for use in (audits.raise_for_violations, lambda: audits["gone"], lambda: audits.errors):
        with pytest.raises(groupaudit.AuditError, match=r"none\.csv"):
            use()


def test_the_top_may_hold_part_of_a_claim_that_each_table_completes(project):
    configure(project, "embargo = 1", VOICE, 'time = "day"')
    project.write({"a.csv": "day,split / 1,train / 5,test"})
    assert verdicts(project("check")) == {"voice": "pass"}


def test_one_redacted_audit_withholds_the_flags_that_all_share(project):
    configure(project, VOICE, VIDEO, "redact = true")
    text = project.text("check --na ZQX18 -f markdown").out
    assert "groupaudit check --na ..." in text
    assert "ZQX" not in text
