"""The report for a CI server's test tab: a suite for each audit, and a case for each rule and key, over all splits."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from groupaudit.output.document import paragraph, visible
from groupaudit.output.reports.remarks import remarks
from groupaudit.output.reports.text import draw
from groupaudit.output.result import Failure
from groupaudit.output.results.report import Audits, Report, each_audit


def render(result: Report | Audits | Failure) -> str:
    root = Element("testsuites", name="groupaudit")
    root.extend(map(_suite, each_audit(result)))
    _count(root, tests="testcase", failures="failure", errors="error")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(audit: Report | Failure) -> Element:
    """Make a case of each remark. One that neither passes nor fails is `skipped`, since servers fold passes away."""
    suite_name = f"groupaudit.{visible(audit.name)}" if audit.name else "groupaudit"
    suite = Element("testsuite", name=suite_name)
    fault, log = ("error", "groupaudit: COULD NOT AUDIT") if isinstance(audit, Failure) else ("failure", str(audit))
    uses: Counter[str] = Counter()
    for level, _, case, lines, example in remarks(audit):
        name = visible(case)
        uses[name] += 1
        if uses[name] > 1:  # GitLab keeps only the first of two cases with one name
            name += f" #{uses[name]}"
        element = SubElement(suite, "testcase", classname=suite_name, name=name)
        if example:
            element.set("file", visible(example.file))
        if level != "pass":
            outcome = fault if level == "error" else "skipped"
            SubElement(element, outcome, message=visible(lines[0])).text = draw([paragraph(*lines)])
    SubElement(suite, "system-out").text = log
    _count(suite, tests="testcase", failures="failure", errors="error", skipped="skipped")
    return suite


def _count(element: Element, **tags: str) -> None:
    """Set each of these attributes to the number of elements within that have its tag."""
    for attribute, tag in tags.items():
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
