"""The report for a CI server's test tab: a suite for each audit, and a case for each rule and key, over all splits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from groupaudit.output.document import Section, abridged, visible
from groupaudit.output.reports.text import describe, draw
from groupaudit.output.result import Failure
from groupaudit.output.results.report import Audits, Report, each_audit
from groupaudit.wording import shortened


class _Case(NamedTuple):
    name: str
    outcome: str = ""
    """`failure`, `error`, or none if it passed. What does not fail is `skipped`, since servers fold passes away."""
    lines: Sequence[str] = ()
    """The lines of the outcome, its message first."""
    file: str = ""


def render(result: Report | Audits | Failure) -> str:
    root = Element("testsuites", name="groupaudit")
    root.extend(map(_suite, each_audit(result)))
    _count(root, tests="testcase", failures="failure", errors="error")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(audit: Report | Failure) -> Element:
    suite_name = f"groupaudit.{visible(audit.name)}" if audit.name else "groupaudit"
    suite = Element("testsuite", name=suite_name)
    uses: Counter[str] = Counter()
    for case in _cases(audit):
        name = visible(case.name)
        uses[name] += 1
        if uses[name] > 1:  # GitLab keeps only the first of two cases with one name
            name += f" #{uses[name]}"
        element = SubElement(suite, "testcase", classname=suite_name, name=name)
        if case.file:
            element.set("file", visible(case.file))
        if case.outcome:
            SubElement(element, case.outcome, message=visible(case.lines[0])).text = draw([Section("", *case.lines)])
    SubElement(suite, "system-out").text = "groupaudit: COULD NOT AUDIT" if isinstance(audit, Failure) else str(audit)
    _count(suite, tests="testcase", failures="failure", errors="error", skipped="skipped")
    return suite


def _count(element: Element, **tags: str) -> None:
    """Set each of these attributes to the number of elements within that have its tag."""
    for attribute, tag in tags.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))


def _cases(audit: Report | Failure) -> Iterator[_Case]:
    if isinstance(audit, Failure):
        yield _Case("audit", "error", [audit.message])
        return
    for shown in audit.shown_findings():
        finding = shown.finding
        name = _case_name(finding.rule, finding.key)
        if finding.severity != "error":
            name += f" ({finding.severity})"
        outcome = "failure" if finding.fails_audit(strict=audit.strict) else "skipped"
        yield _Case(name, outcome, describe(shown.section()), finding.examples[0].file if finding.examples else "")
    for sides in map(abridged, audit.interpretation.allowances):
        yield _Case(f"may overlap: {sides}", "skipped", [f"--allow-overlap {sides}"])
    if audit.baseline:
        yield _Case("baseline", "skipped", [audit.baseline.sentence])
    failed = {(finding.rule, finding.key) for finding in audit.errors}
    for checked in dict.fromkeys((check.rule, check.key) for check in audit.checks):
        if checked not in failed:
            yield _Case(_case_name(*checked))


def _case_name(rule: str, key: str | None) -> str:
    return f"{rule}: {shortened(key)}" if key else rule
