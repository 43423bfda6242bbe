"""The terminal report."""

from shutil import get_terminal_size

from groupaudit.model.findings import NOT_PROVED, Finding, SplitCounts
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.terminal import bold, dim, page, table, tint, visible, width
from groupaudit.wording import counted


def render(report: Report) -> str:
    word, tally = summary.verdict(report)
    statuses = [
        [tint("pass", "pass") if each.passed else tint("FAIL", "error"), visible(each.subject), visible(each.detail)]
        for each in report.statuses
    ]
    lookups = list(map(visible, summary.lookups(report)))
    findings = summary.grouped(report)
    # Several findings often share one remedy, which is then given after the last of them.
    fixes = [each.fix for each, _ in findings]
    return page(
        table([[dim(visible(name)), visible(text)] for name, text in summary.facts(report)], left=2, header=False),
        *render_counts(report),
        [*table(statuses, left=3, header=False), *(dim(visible(line)) for line in summary.held_out(report))],
        *(render_finding(each, where, fixes[n + 1 : n + 2] != [each.fix]) for n, (each, where) in enumerate(findings)),
        [*lookups[:1], *(f"  {line}" for line in lookups[1:])],
        map(visible, summary.supported(report)),
        [f"{tint(word, 'pass' if report.passed else 'error')}  {tally}", *[dim(NOT_PROVED)] * report.passed],
    )


def render_error(message: str) -> str:
    return page([f"COULD NOT AUDIT  {visible(message)}"])


def render_counts(report: Report) -> list[list[str]]:
    if len(report.splits) > summary.MOST_SPLITS:
        return [_captioned(bold(counted(len(report.splits), "split")), *summary.splits_table(report))]
    return list(map(_counts_that_fit, report.splits))


def _counts_that_fit(split: SplitCounts) -> list[str]:
    """Labels make way when the terminal is narrow, since a wrapped table cannot be read."""
    title, room = f"{bold(visible(split.name))}: {summary.headline(split)}", get_terminal_size((120, 0)).columns
    for labels in range(summary.MOST_LABELS, -1, -1):
        lines = _captioned(title, *summary.counts_table(split, most_labels=labels))
        if width(lines[1]) <= room:
            break
    return lines


def _captioned(title: str, rows: list[list[str]], caption: str) -> list[str]:
    return [
        title,
        *table([list(map(visible, row)) for row in rows], indent="  "),
        *[dim(f"  {visible(caption)}")] * bool(caption),
    ]


def describe(finding: Finding, where: str) -> tuple[str, ...]:
    """A finding as lines of plain text, its message first."""
    rows = [list(map(visible, row)) for row in summary.examples_table(finding)[1:]]
    return (
        *map(visible, filter(None, [finding.message, where, summary.worst_pairs(finding)])),
        *table(rows, left=5, header=False),
        *[f"fix: {visible(finding.fix)}"] * bool(finding.fix),
    )


def render_finding(finding: Finding, where: str, with_fix: bool) -> list[str]:
    message, *details = describe(finding if with_fix else finding._replace(fix=""), where)
    return [
        f"{tint(f'{finding.severity}[{finding.rule}]', finding.severity)}  {message}",
        *(f"  {line}" for line in details),
    ]
