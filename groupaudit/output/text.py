"""The report for a terminal."""

from collections.abc import Iterable
from itertools import zip_longest
from shutil import get_terminal_size

from groupaudit.model.findings import NOT_PROVED, Finding, Fix, SplitCounts
from groupaudit.output import counts, summary
from groupaudit.output.audits import VERDICT_WORDS, Audits, Verdict
from groupaudit.output.failure import COULD_NOT_AUDIT, Failure
from groupaudit.output.findings import ShownFinding, grouped
from groupaudit.output.label_table import label_table
from groupaudit.output.report import Report
from groupaudit.output.terminal import bold, definitions, dim, page, table, tint, visible, visible_cells, width
from groupaudit.wording import shortened

MARK = rb"\n\n(PASSED|FAILED|COULD NOT AUDIT)  [\d,]+ (errors?,|audits?:) |\ACOULD NOT AUDIT  "
_USUAL_TERMINAL = (120, 0)
"""The columns and lines to assume when the output is not a terminal."""


def render(report: Report) -> str:
    return page(*_paragraphs(report), _last_lines(_verdict(report), passed=report.passed))


def render_audits(audits: Audits) -> str:
    """Give each audit's report under a heading, and then a line for each."""
    paragraphs: list[Iterable[str]] = []
    overview = []
    for name, result in audits.results.items():
        paragraphs.append([bold(f"===== {visible(name)} =====")])
        if isinstance(result, Failure):
            paragraphs.append([f"{_word('error')}  {visible(result.message)}"])
        else:
            paragraphs += [*_paragraphs(result), [_verdict(result)]]
        overview.append([visible(name), _word(audits.verdict_of(name))])
    return page(
        *paragraphs,
        [bold("===== all audits =====")],
        table(overview, left=2, header=False),
        _last_lines(f"{_word(audits.verdict)}  {audits.tally}", passed=audits.passed),
    )


def _paragraphs(report: Report) -> list[Iterable[str]]:
    return [
        definitions(summary.facts(report)),
        *render_counts(report),
        _statuses(report),
        *_findings(report),
        _memorising(report),
        map(visible, summary.supported(report)),
    ]


def render_error(failure: Failure) -> str:
    return page([f"{COULD_NOT_AUDIT}  {visible(failure.message)}"])


def render_counts(report: Report) -> list[list[str]]:
    """Return a paragraph of counts for each split, or one for all if there are many."""
    if len(report.splits) <= summary.MOST_SPLITS:
        return [lines for split in report.splits for lines in (_counts_that_fit(split), _labels(split))]
    overview = counts.splits_table(report)
    return [[bold(overview.title), *_table_lines(overview), *_caption(overview)]]


def render_finding(finding: Finding, where: str, with_fix: bool) -> list[str]:
    """Return the paragraph of one finding."""
    return _paragraph(ShownFinding(finding, where), with_fix=with_fix)


def _paragraph(shown: ShownFinding, *, with_fix: bool) -> list[str]:
    finding = shown.finding
    message, *details = describe(shown, with_fix=with_fix)
    heading = tint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return [f"{heading}  {message}", *(f"  {line}" for line in details)]


def describe(shown: ShownFinding, *, with_fix: bool = True) -> list[str]:
    """Return a finding as lines with no colour, its message first."""
    lines = [visible(line) for line in (shown.message, shown.where, shown.worst_pairs) if line]
    if shown.examples:
        header, *rows = visible_cells(shown.examples)
        lines += table(rows, left=len(header), header=False)
    if shown.left_out:
        lines.append(shown.left_out)
    if with_fix and shown.fix:
        lines += _fix_lines(shown.fix)
    return lines


def _fix_lines(fix: Fix) -> list[str]:
    """Put a command on a line of its own, where it is easy to copy."""
    if not (fix.advice and fix.command):
        return [f"fix: {visible(str(fix))}"]
    return [f"fix: {visible(fix.advice)}:", f"  {visible(fix.command_line)}"]


def _counts_that_fit(split: SplitCounts) -> list[str]:
    """Show as many labels as the terminal has room for, since a wrapped table cannot be read."""
    room = get_terminal_size(_USUAL_TERMINAL).columns
    for most_labels in range(summary.MOST_LABELS, -1, -1):
        sides = counts.sides_table(split, most_labels=most_labels)
        header, *rows = _table_lines(sides)
        if width(header) <= room:
            break
    title = f"{bold(visible(shortened(split.name)))}: {counts.headline(split)}"
    return [title, header, *rows, *_caption(sides)]


def _labels(split: SplitCounts) -> list[str]:
    labels = label_table(split)
    if labels is None:
        return []
    return [*_table_lines(labels), *_caption(labels)]


def _table_lines(shown: counts.CountsTable) -> list[str]:
    return table(visible_cells([shown.header, *shown.rows]), indent="  ")


def _caption(shown: counts.CountsTable) -> list[str]:
    return [dim(f"  {visible(line)}") for line in (shown.legend, shown.caption) if line]


def _statuses(report: Report) -> list[str]:
    rows = []
    for status in summary.statuses(report):
        badge = tint("pass", "pass") if status.passed else tint("FAIL", "error")
        rows.append([badge, visible(status.subject), visible(status.detail)])
    held_out = [dim(visible(line)) for line in summary.held_out(report)]
    return [*table(rows, left=3, header=False), *held_out]


def _findings(report: Report) -> list[list[str]]:
    """Return a paragraph for each finding. Where several in a row have one fix, it is given after the last of them."""
    findings = grouped(report)
    next_fixes = [shown.fix for shown in findings[1:]]
    return [_paragraph(shown, with_fix=shown.fix != next_fix) for shown, next_fix in zip_longest(findings, next_fixes)]


def _memorising(report: Report) -> list[str]:
    illustration = summary.memorising(report)
    if illustration is None:
        return []
    return [visible(illustration.introduction), *(f"  {visible(line)}" for line in illustration.lines)]


def _verdict(report: Report) -> str:
    return f"{_word('pass' if report.passed else 'fail')}  {summary.verdict(report).tally}"


def _word(verdict: Verdict) -> str:
    return tint(VERDICT_WORDS[verdict], "pass" if verdict == "pass" else "error")


def _last_lines(verdict: str, *, passed: bool) -> list[str]:
    if passed:
        return [verdict, dim(NOT_PROVED)]
    return [verdict]
