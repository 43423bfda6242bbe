"""The report as GitHub Actions annotations."""

import os

from click import unstyle

from groupaudit.model.findings import NOT_PROVED
from groupaudit.output.document import visible
from groupaudit.output.reports.remarks import Remark, remarks
from groupaudit.output.reports.text import draw
from groupaudit.output.result import BADGES, Failure
from groupaudit.output.results.facts import facts_table
from groupaudit.output.results.report import Audits, Report, each_audit

_MOST_ANNOTATIONS = 10
"""GitHub shows this many annotations of each level from one step."""


def render(result: Report | Audits | Failure) -> str:
    """Annotate, and then log what was read. All audits share the few annotations that GitHub shows."""
    log = []
    annotations = []
    for audit in each_audit(result):
        prefix = ""
        if isinstance(result, Audits):
            prefix = f"{audit.name}: "
            log.append(visible(f"audit {prefix}{BADGES[audit.verdict].text}  {audit.in_brief}".rstrip()))
        if isinstance(audit, Report) and not (prefix and audit.passed):
            log.append(unstyle(draw([audit.status_section(), audit.narrower_claim, facts_table(audit.facts())])))
        annotations += [own._replace(title=prefix + own.title) for own in remarks(audit)]
    lines: list[str] = []
    for level in ("error", "warning", "notice"):
        lines += map(_workflow_command, _within_limit([own for own in annotations if own.level == level]))
    lines += log
    if result:
        lines.append(NOT_PROVED)
    verdict = "COULD NOT AUDIT" if isinstance(result, Failure) else f"{result.badge.text}  {result.tally}"
    return "\n".join([*lines, f"groupaudit: {verdict}\n"])


def _within_limit(annotations: list[Remark]) -> list[Remark]:
    """Let the last annotation that GitHub shows carry the messages of those that it would not."""
    if len(annotations) <= _MOST_ANNOTATIONS:
        return annotations
    rest = annotations[_MOST_ANNOTATIONS - 1 :]
    messages = [f"{annotation.title}: {annotation.lines[0]}" for annotation in rest]
    return [*annotations[: -len(rest)], Remark(rest[0].level, f"{len(rest):,} more", "", messages)]


def _workflow_command(annotation: Remark) -> str:
    """Write an annotation. GitHub wants a file's path from the top of the checkout, wherever a step runs."""
    properties = []
    example = annotation.example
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
