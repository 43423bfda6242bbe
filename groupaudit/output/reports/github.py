"""The report as GitHub Actions annotations."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from groupaudit.model.findings import NOT_PROVED, Example
from groupaudit.output.document import Section, visible
from groupaudit.output.reports.text import describe, draw
from groupaudit.output.result import BADGES, Failure
from groupaudit.output.results.facts import joined
from groupaudit.output.results.report import Audits, Report, each_audit

_MOST_ANNOTATIONS = 10
"""GitHub shows this many annotations of each level from one step."""


class _Annotation(NamedTuple):
    level: str
    title: str
    lines: list[str]
    examples: tuple[Example, ...] = ()
    """The annotation points to the first of these rows."""


def render(result: Report | Audits | Failure) -> str:
    """Log what each audit read, and then annotate. All audits share the few annotations that GitHub shows."""
    lines = []
    annotations = []
    for audit in each_audit(result):
        prefix = ""
        if isinstance(result, Audits):
            prefix = f"{audit.name}: "
            lines.append(visible(f"audit {prefix}{BADGES[audit.verdict].text}"))
        if isinstance(audit, Report):
            lines.append(_log(audit))
        elif prefix:
            lines.append("")
        annotations += [own._replace(title=prefix + own.title) for own in _annotations(audit)]

    for level in ("error", "warning", "notice"):
        lines += map(_workflow_command, _within_limit([own for own in annotations if own.level == level]))
    if result:
        lines.append(NOT_PROVED)
    verdict = "COULD NOT AUDIT" if isinstance(result, Failure) else f"{result.badge.text}  {result.tally}"
    return "\n".join([*lines, f"groupaudit: {verdict}\n"])


def _log(report: Report) -> str:
    """Return the plain lines that come before the annotations."""
    facts = [f"{name}: {text}" for name, text in report.facts() if text]
    statuses = [f"{badge.text}  {subject}: {detail}" for badge, subject, detail in report.status_rows()]
    return draw([Section("", *facts), Section("", *statuses), report.narrower_claim])


def _annotations(audit: Report | Failure) -> Iterator[_Annotation]:
    if isinstance(audit, Failure):
        yield _Annotation("error", "could not audit", [audit.message])
        return
    if audit.interpretation.allowances:
        yield _Annotation("notice", "allowed", [f"may overlap: {joined(audit.interpretation.allowances)}"])
    if audit.baseline:
        yield _Annotation("notice", "baseline", [audit.baseline.sentence])
    for shown in audit.shown_findings():
        finding = shown.finding
        level = "error" if finding.fails_audit(strict=audit.strict) else "warning"
        title = finding.rule
        if finding.severity == "waived":
            level = "notice"
            title += " (waived)"
        yield _Annotation(level, title, describe(shown.section()), finding.examples)


def _within_limit(annotations: list[_Annotation]) -> list[_Annotation]:
    """Let the last annotation that GitHub shows carry the messages of those that it would not."""
    if len(annotations) <= _MOST_ANNOTATIONS:
        return annotations
    rest = annotations[_MOST_ANNOTATIONS - 1 :]
    messages = [f"{annotation.title}: {annotation.lines[0]}" for annotation in rest]
    return [*annotations[: -len(rest)], _Annotation(rest[0].level, f"{len(rest):,} more", messages)]


def _workflow_command(annotation: _Annotation) -> str:
    """Write an annotation. GitHub wants a file's path from the top of the checkout, wherever a step runs."""
    properties = []
    example = next(iter(annotation.examples), None)
    if example and os.path.isfile(example.file):
        checkout = os.path.realpath(os.environ.get("GITHUB_WORKSPACE", ""))
        path = os.path.realpath(example.file).removeprefix(os.path.join(checkout, ""))
        properties.append(f"file={path.replace(os.sep, '/')}")
        if example.line:
            properties.append(f"line={example.line}")
    properties.append(f"title=groupaudit {annotation.title}")
    settings = ",".join(_escape(text).replace(":", "%3A").replace(",", "%2C") for text in properties)
    message = "%0A".join(map(_escape, annotation.lines))
    return f"::{annotation.level} {settings}::{message}"


def _escape(text: str) -> str:
    """Escape a line of a message. Line breaks need no escape, since `visible` spells them out."""
    return visible(text).replace("%", "%25")
