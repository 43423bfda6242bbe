"""Findings as the reports for people show them: in plain text, with long values cut short and commands whole."""

from collections import Counter, defaultdict
from typing import NamedTuple

from groupaudit.model.findings import Example, Finding, Fix, Severity, rows_left_out
from groupaudit.output import summary
from groupaudit.output.abridging import abridged
from groupaudit.output.report import Report
from groupaudit.wording import counted, shortened

COMMAND_NAME = r"(groupaudit \w+)"
"""Advice may mention a command by name between backticks, which Markdown and HTML show as code."""
_MOST_PAIRS = 4
_MOST_OTHER_SPLITS = 3


class ShownFinding(NamedTuple):
    finding: Finding
    where: str
    """The splits that the finding is in. It is empty if the audit has only one."""
    left_out: str = ""
    """How many of its rows the examples do not show, and how to get them."""

    @property
    def key(self) -> str:
        return shortened(self.finding.key or "")

    @property
    def message(self) -> str:
        return abridged(self.finding.message)

    @property
    def fix(self) -> Fix | None:
        remedy = self.finding.remedy
        if remedy is None:
            return None
        return remedy._replace(advice=abridged(remedy.advice))

    @property
    def worst_pairs(self) -> str:
        """The pairs of sides that share the most. A lone pair is left to the message."""
        pairs = self.finding.pairs
        if len(pairs) <= 1:
            return ""
        phrases = [
            f"{' and '.join(map(shortened, pair.sides))} share {pair.identities:,}" for pair in pairs[:_MOST_PAIRS]
        ]
        if len(pairs) > _MOST_PAIRS:
            phrases.append("...")
        return "; ".join(phrases)

    @property
    def examples(self) -> list[list[str]]:
        """A header and a row for each example, less the columns that none of them fills. It may be empty."""
        rows = [_example_cells(example) for example in self.finding.examples]
        if not rows:
            return []
        header = ["where", "row id", "side", self.key or "value", "note"]
        filled = [position for position in range(len(header)) if any(row[position] for row in rows)]
        return [[row[position] for position in filled] for row in [header, *rows]]


class _Kind(NamedTuple):
    """What the findings that are shown as one have in common."""

    rule: str
    key: str | None
    severity: Severity
    waiver: str
    number: int = 0
    """Its position among such findings of its own split, which are each shown."""


def grouped(report: Report) -> list[ShownFinding]:
    """Return each kind of finding once, with a note of the splits that it is in. The baseline's have a status line."""
    earlier: Counter[tuple[_Kind, str | None]] = Counter()
    by_kind: dict[_Kind, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        if finding.in_baseline:
            continue
        waiver = finding.message if finding.severity == "waived" else ""
        kind = _Kind(finding.rule, finding.key, finding.severity, waiver)
        by_kind[kind._replace(number=earlier[kind, finding.split])].append(finding)
        earlier[kind, finding.split] += 1

    shown = []
    for first, *others in by_kind.values():
        where = summary.in_split(report, first.split).lstrip()
        if others:
            other_splits = summary.names((str(other.split) for other in others), _MOST_OTHER_SPLITS)
            where += f", and likewise in {other_splits}"
        shown.append(ShownFinding(first, where, _left_out(report, first, others)))
    return shown


def _left_out(report: Report, first: Finding, others: list[Finding]) -> str:
    rows = rows_left_out(first) + sum(other.rows for other in others)
    if not rows or first.severity == "waived":
        return ""
    amount = counted(rows, "more row" if first.examples else "row")
    if others:
        amount += " over these splits"
    return f"{amount}: {report.how_to_list_rows}"


def _example_cells(example: Example) -> list[str]:
    return [
        abridged(str(example.place)),
        shortened(example.id or ""),
        shortened(example.side or ""),
        shortened(example.identity or ""),
        abridged(example.note or ""),
    ]
