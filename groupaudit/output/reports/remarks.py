"""What a CI server is told of an audit. JUnit makes a test case of each remark, and GitHub an annotation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from click import unstyle

from groupaudit.model.findings import Example
from groupaudit.model.names import without_repeats
from groupaudit.output.document import abridged, paragraph
from groupaudit.output.reports.text import lines_of
from groupaudit.output.result import Failure
from groupaudit.output.results.report import Report
from groupaudit.wording import shortened


class Remark(NamedTuple):
    level: str
    """`error` if it fails the audit, or else `warning`, `notice` or `pass`."""
    title: str
    """The title of its annotation."""
    case: str
    """The name of its test case, which stays the same from run to run."""
    lines: Sequence[str] = ()
    """Its message, and then any details."""
    example: Example | None = None
    """The row that it points to."""


def remarks(audit: Report | Failure) -> Iterator[Remark]:
    """Give whatever loosened the audit, each kind of finding, and then the checks that hold."""
    if isinstance(audit, Failure):
        yield Remark("error", "could not audit", "audit", [audit.message])
        return
    for sides in map(abridged, audit.interpretation.allowances):
        yield Remark("notice", "allowed", f"may overlap: {sides}", [f"--allow-overlap {sides}"])
    if audit.baseline:
        yield Remark("notice", "baseline", "baseline", [audit.baseline.sentence])

    for shown in audit.shown_findings():
        finding = shown.finding
        level = "error" if finding.fails_audit(strict=audit.strict) else "warning"
        title = finding.rule
        case = _case_name(finding.rule, finding.key)
        if finding.severity != "error":
            case += f" ({finding.severity})"
        if finding.severity == "waived":
            level = "notice"
            title += " (waived)"
        lines = map(unstyle, lines_of(paragraph(*shown.section().blocks)))
        yield Remark(level, title, case, list(lines), *finding.examples[:1])

    failed = {(finding.rule, finding.key) for finding in audit.errors}
    for checked in without_repeats((check.rule, check.key) for check in audit.checks):
        if checked not in failed:
            yield Remark("pass", "", _case_name(*checked))


def _case_name(rule: str, key: str | None) -> str:
    return f"{rule}: {shortened(key)}" if key else rule
