"""The report as GitHub Actions annotations."""

import os
from typing import NamedTuple

from groupaudit.model.findings import NOT_PROVED, Example, Status
from groupaudit.output import summary
from groupaudit.output.audits import VERDICT_WORDS, Audits
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.findings import ShownFinding, grouped
from groupaudit.output.report import Report
from groupaudit.output.terminal import page, visible
from groupaudit.output.text import describe

MARK = rb"\ngroupaudit: ((PASSED|FAILED|COULD NOT AUDIT)  [\d,]+ (errors?,|audits?:) |COULD NOT AUDIT\r?\n)"
_LEVELS = ("error", "warning", "notice")
_MOST_ANNOTATIONS = 10
"""GitHub shows this many annotations of each level from one step."""
_LINE_BREAK = "%0A"


class _Annotation(NamedTuple):
    level: str
    title: str
    lines: list[str]
    """The lines of the message, which have been through `visible`."""
    example: Example | None = None
    """The row that the annotation points to."""


def render(report: Report) -> str:
    verdict = summary.verdict(report)
    return _page([_log(report)], _annotations(report), passed=report.passed, last=f"{verdict.word}  {verdict.tally}")


def render_audits(audits: Audits) -> str:
    """All audits share the few annotations that GitHub shows from one step."""
    logs = []
    annotations = []
    for name, result in audits.results.items():
        logs.append(visible(f"audit {name}: {VERDICT_WORDS[audits.verdict_of(name)]}"))
        if isinstance(result, Failure):
            logs.append("")
            own = [_failure_annotation(result)]
        else:
            logs.append(_log(result))
            own = _annotations(result)
        annotations += [annotation._replace(title=f"{visible(name)}: {annotation.title}") for annotation in own]
    return _page(logs, annotations, passed=audits.passed, last=f"{VERDICT_WORDS[audits.verdict]}  {audits.tally}")


def render_error(failure: Failure) -> str:
    return _page([], [_failure_annotation(failure)], passed=False, last=COULD_NOT_AUDIT)


def _page(logs: list[str], annotations: list[_Annotation], *, passed: bool, last: str) -> str:
    lines = list(logs)
    for level in _LEVELS:
        of_level = [annotation for annotation in annotations if annotation.level == level]
        lines += map(_workflow_command, _within_limit(of_level))
    if passed:
        lines.append(NOT_PROVED)
    lines.append(f"groupaudit: {last}")
    return "\n".join(lines) + "\n"


def _failure_annotation(failure: Failure) -> _Annotation:
    return _Annotation("error", "could not audit", [visible(failure.message)])


def _log(report: Report) -> str:
    """Return the plain lines that come before the annotations."""
    facts = [f"{fact.name}: {fact.text}" for fact in summary.facts(report)]
    statuses = [_status(status) for status in summary.statuses(report)]
    return page(map(visible, facts), map(visible, statuses), map(visible, summary.supported(report)))


def _status(status: Status) -> str:
    badge = "pass" if status.passed else "FAIL"
    return f"{badge}  {status.subject}: {status.detail}"


def _annotations(report: Report) -> list[_Annotation]:
    annotations = []
    allowances = summary.joined(report.interpretation.allowances)
    if allowances:
        annotations.append(_Annotation("notice", "allowed", [visible(f"may overlap: {allowances}")]))
    if report.baseline is not None:
        annotations.append(_Annotation("notice", "baseline", [visible(report.baseline.sentence)]))
    annotations += [_annotation(shown, strict=report.strict) for shown in grouped(report)]
    return annotations


def _annotation(shown: ShownFinding, *, strict: bool) -> _Annotation:
    finding = shown.finding
    first_example = next(iter(finding.examples), None)
    if finding.severity == "waived":
        return _Annotation("notice", f"{finding.rule} (waived)", describe(shown), first_example)
    level = "error" if finding.fails_audit(strict=strict) else "warning"
    return _Annotation(level, finding.rule, describe(shown), first_example)


def _within_limit(annotations: list[_Annotation]) -> list[_Annotation]:
    """Let the last annotation that GitHub shows carry the messages of those that it would not."""
    if len(annotations) <= _MOST_ANNOTATIONS:
        return annotations
    shown = annotations[: _MOST_ANNOTATIONS - 1]
    rest = annotations[_MOST_ANNOTATIONS - 1 :]
    messages = [f"{annotation.title}: {annotation.lines[0]}" for annotation in rest]
    return [*shown, _Annotation(rest[0].level, f"{len(rest):,} more", messages)]


def _workflow_command(annotation: _Annotation) -> str:
    properties = _location(annotation.example)
    properties["title"] = f"groupaudit {annotation.title}"
    settings = ",".join(f"{name}={_escape_property(value)}" for name, value in properties.items())
    message = _LINE_BREAK.join(map(_escape, annotation.lines))
    return f"::{annotation.level} {settings}::{message}"


def _location(example: Example | None) -> dict[str, str]:
    """Return an example's file and line. GitHub wants the path from the top of the checkout, wherever a step runs."""
    if example is None or not os.path.isfile(example.file):
        return {}
    checkout = os.path.realpath(os.environ.get("GITHUB_WORKSPACE", ""))
    path = os.path.realpath(example.file).removeprefix(os.path.join(checkout, ""))
    location = {"file": path.replace(os.sep, "/")}
    if example.line:
        location["line"] = str(example.line)
    return location


def _escape_property(text: str) -> str:
    return _escape(visible(text)).replace(":", "%3A").replace(",", "%2C")


def _escape(text: str) -> str:
    """Escape a line of a message. Line breaks need no escape, since `visible` has spelt them out."""
    return text.replace("%", "%25")
