"""The report for a CI server's test tab: a case for each rule and key, over all splits."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.terminal import page, visible
from groupaudit.output.text import describe


class _Case(NamedTuple):
    name: str
    outcome: Literal["failure", "error", "skipped"] | None = None
    lines: tuple[str, ...] = ()
    file: str | None = None


def render(report: Report) -> str:
    return _document(list(_cases(report)), str(report))


def render_error(message: str) -> str:
    return _document([_Case("audit", "error", (visible(message),))], "groupaudit: COULD NOT AUDIT")


def _cases(report: Report) -> Iterator[_Case]:
    """What does not fail the audit, yet should be seen, is a skipped case: servers fold the passing ones away."""
    found = summary.grouped(report)
    for each, where in found:
        fails = each.severity == "error" or (each.severity == "warning" and report.strict)
        yield _Case(
            _name(each.rule, each.key) + f" ({each.severity})" * (each.severity != "error"),
            "failure" if fails else "skipped",
            describe(each, where),
            each.examples[0].file if each.examples else None,
        )
    for allowance in report.interpretation.allowances:
        yield _Case(f"may overlap: {allowance}", "skipped", (visible(f"--allow-overlap {allowance}"),))
    failed = {_name(each.rule, each.key) for each in report.errors}
    checked = dict.fromkeys(_name(check.rule, check.key) for check in report.checks)
    yield from (_Case(name) for name in checked if name not in failed)


def _name(rule: str, key: str | None) -> str:
    return f"{rule}: {key}" if key else rule


def _document(cases: list[_Case], output: str) -> str:
    outcomes, names = Counter(case.outcome for case in cases), Counter[str]()
    totals = {"name": "groupaudit", "tests": str(len(cases))}
    totals |= {"failures": str(outcomes["failure"]), "errors": str(outcomes["error"])}
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, skipped=str(outcomes["skipped"]))
    for case in cases:
        name = visible(case.name)
        names[name] += 1  # GitLab keeps only the first of two cases with one name
        element = SubElement(
            suite, "testcase", classname="groupaudit", name=name + f" #{names[name]}" * (names[name] > 1)
        )
        if case.file:
            element.set("file", visible(case.file))
        if case.outcome:
            SubElement(element, case.outcome, message=case.lines[0]).text = page(case.lines)
    SubElement(suite, "system-out").text = output
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
