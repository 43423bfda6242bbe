"""The report for a CI server's test tab: a case for each rule and key, over all splits."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from groupaudit.output.abridging import abridged
from groupaudit.output.audits import Audits
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.findings import ShownFinding, grouped
from groupaudit.output.report import Report
from groupaudit.output.terminal import page, visible
from groupaudit.output.text import describe
from groupaudit.wording import shortened

MARK = rb'\A<\?xml [^>]*>\s+<testsuites name="groupaudit"'


class _Case(NamedTuple):
    name: str
    outcome: Literal["failure", "error", "skipped"] | None = None
    """None for a case that passed. What does not fail the audit is skipped, since servers fold passes away."""
    lines: Sequence[str] = ()
    """The lines of the outcome, its message first, which have been through `visible`."""
    file: str | None = None


class _Suite(NamedTuple):
    name: str
    cases: list[_Case]
    output: str


def render(report: Report) -> str:
    return _document([_suite(report.name, report)])


def render_audits(audits: Audits) -> str:
    return _document([_suite(name, result) for name, result in audits.results.items()])


def render_error(failure: Failure) -> str:
    return _document([_suite(None, failure)])


def _suite(audit: str | None, result: Report | Failure) -> _Suite:
    name = f"groupaudit.{visible(audit)}" if audit else "groupaudit"
    if isinstance(result, Failure):
        case = _Case("audit", outcome="error", lines=[visible(result.message)])
        return _Suite(name, [case], output=f"groupaudit: {COULD_NOT_AUDIT}")
    cases = [_finding_case(shown, strict=result.strict) for shown in grouped(result)]
    cases += map(_allowance_case, result.interpretation.allowances)
    if result.baseline is not None:
        cases.append(_Case("baseline", outcome="skipped", lines=[visible(result.baseline.sentence)]))
    cases += _passing_cases(result)
    return _Suite(name, cases, output=str(result))


def _finding_case(shown: ShownFinding, *, strict: bool) -> _Case:
    finding = shown.finding
    name = _case_name(finding.rule, finding.key)
    if finding.severity != "error":
        name += f" ({finding.severity})"
    return _Case(
        name,
        outcome="failure" if finding.fails_audit(strict=strict) else "skipped",
        lines=describe(shown),
        file=next((example.file for example in finding.examples), None),
    )


def _allowance_case(allowance: str) -> _Case:
    sides = abridged(allowance)
    return _Case(f"may overlap: {sides}", outcome="skipped", lines=[visible(f"--allow-overlap {sides}")])


def _passing_cases(report: Report) -> list[_Case]:
    failed = {(finding.rule, finding.key) for finding in report.errors}
    checked = dict.fromkeys((check.rule, check.key) for check in report.checks)
    return [_Case(_case_name(rule, key)) for rule, key in checked if (rule, key) not in failed]


def _case_name(rule: str, key: str | None) -> str:
    return f"{rule}: {shortened(key)}" if key else rule


def _document(suites: list[_Suite]) -> str:
    root = Element("testsuites", {"name": "groupaudit", **_totals([case for suite in suites for case in suite.cases])})
    for suite in suites:
        skipped = sum(case.outcome == "skipped" for case in suite.cases)
        element = SubElement(root, "testsuite", {"name": suite.name, **_totals(suite.cases)}, skipped=str(skipped))
        for case, name in zip(suite.cases, _distinct_names(suite.cases), strict=True):
            element.append(_case_element(case, name, suite.name))
        SubElement(element, "system-out").text = suite.output
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _totals(cases: list[_Case]) -> dict[str, str]:
    outcomes = Counter(case.outcome for case in cases)
    return {"tests": str(len(cases)), "failures": str(outcomes["failure"]), "errors": str(outcomes["error"])}


def _distinct_names(cases: list[_Case]) -> list[str]:
    """Number the names that print alike, since GitLab keeps only the first of two cases with one name."""
    uses: Counter[str] = Counter()
    names = []
    for case in cases:
        name = visible(case.name)
        uses[name] += 1
        if uses[name] > 1:
            name += f" #{uses[name]}"
        names.append(name)
    return names


def _case_element(case: _Case, name: str, suite: str) -> Element:
    element = Element("testcase", classname=suite, name=name)
    if case.file:
        element.set("file", visible(case.file))
    if case.outcome:
        outcome = SubElement(element, case.outcome, message=case.lines[0])
        outcome.text = page(case.lines)
    return element
