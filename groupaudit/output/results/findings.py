"""Findings as people are shown them, with long values cut short and commands whole."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from groupaudit.model.findings import Finding, Fix
from groupaudit.output.document import Grid, Section, Span, Text, abridged, command
from groupaudit.wording import shortened

_MOST_PAIRS = 4


class ShownFinding(NamedTuple):
    finding: Finding
    where: str
    """The splits that the finding is in. It is empty if the audit has only one."""
    left_out: str = ""
    """How many of its rows the examples do not show, and how to get them."""

    def section(self, *, with_fix: bool = True) -> Section:
        finding = self.finding
        title = Span(f"{finding.severity}[{finding.rule}]", finding.severity)
        fix = _fix(finding.remedy) if finding.remedy and with_fix else []
        details = (self.where, _worst_pairs(finding), _examples(finding), self.left_out)
        return Section(title, *details, *fix, summary=abridged(finding.message))


def recurring(findings: Iterable[Finding]) -> Iterable[list[Finding]]:
    """Gather each finding with its like in other splits. Two of one split are never gathered."""
    earlier: Counter[object] = Counter()
    by_kind = defaultdict(list)
    for finding in findings:
        waiver = finding.message if finding.severity == "waived" else ""
        kind = (finding.rule, finding.key, finding.severity, waiver)
        by_kind[kind, earlier[kind, finding.split]].append(finding)
        earlier[kind, finding.split] += 1
    return by_kind.values()


def _worst_pairs(finding: Finding) -> str:
    """Name the pairs of sides that share the most. A lone pair is left to the message."""
    phrases = [f"{' and '.join(map(shortened, pair.sides))} share {pair.identities:,}" for pair in finding.pairs]
    if len(phrases) > _MOST_PAIRS:
        phrases[_MOST_PAIRS:] = ["..."]
    return "; ".join(phrases) if len(phrases) > 1 else ""


def _examples(finding: Finding) -> Grid:
    """Give a row for each example, less the columns that none of them fills."""
    header = ["where", "row id", "side", shortened(finding.key or "value"), "note"]
    rows = []
    for example in finding.examples:
        values = [shortened(value or "") for value in (example.id, example.side, example.identity)]
        rows.append([abridged(str(example.place)), *values, abridged(example.note or "")])
    is_filled = list(map(any, zip(*rows, strict=True)))
    header, *rows = [list(compress(row, is_filled)) for row in [header, *rows]]
    return Grid(header, rows, left=len(header), kind="examples")


def _fix(fix: Fix) -> list[Text]:
    lead = Span("fix:", "strong")
    if not fix.command:
        return [[lead, f" {abridged(fix.advice)}"]]
    if not fix.advice:
        return [[lead, " ", Span(fix.command_line, "code")]]
    return [[lead, f" {abridged(fix.advice)}:"], command(fix.command_line)]
