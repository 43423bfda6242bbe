"""What `split` and `repair` return."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.model.findings import SplitCounts, plain
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.result import Result
from groupaudit.output.terminal import definitions, dim, page, table, tint, visible
from groupaudit.output.text import render_counts, render_finding
from groupaudit.wording import counted, listed, percent

_NOTICEABLE = 0.01
"""The imbalance that whole blocks must force, beyond that of single rows, for the report to blame them."""


class Reached(NamedTuple):
    """How near `split` came to the sizes asked and to balanced labels. The figures are not about fairness."""

    asked: dict[str, float]
    """The share asked for each side."""
    imbalance: float
    """The mean, over labels, of how far the sides' shares of the label lie from those asked (root mean square)."""
    lower_bound: float
    """No split of whole blocks has less imbalance than this."""
    floor: float
    """The least imbalance if rows could be placed one by one."""
    optimal: bool
    """Whether the imbalance is at its lower bound."""


class Cost(NamedTuple):
    """What `repair` did to one side, in rows."""

    side: str
    before: int
    excluded: int
    moved_out: int
    moved_in: int
    label_change: dict[str, int]


class Outcome(Result):
    """A split that `split` made or `repair` mended, and the audit that it has passed."""

    def __init__(self, column: str, names: list[str], side: Ints, report: Report) -> None:
        self.column = column
        """The name of the column that holds the split."""
        self.names = names
        """The names of the sides or folds."""
        self.side = side
        """For each row, a position in `names`, or -1 if the row is excluded."""
        self.report = report
        """The audit that the result has passed."""
        self.reached: Reached | None = None
        """How balanced a draw is. None for `repair` and for leave-one-out."""
        self.cost: list[Cost] = []
        """What `repair` changed on each side."""
        self.output: str | None = None
        """The file that was written."""
        self.check_command: str | None = None
        """The command that audits that file."""
        self.renamed: list[str] = []
        """The new names of old columns that had to make way."""

    @cached_property
    def assignment(self) -> NDArray[np.str_]:
        """The name of each row's side or fold, or `excluded`."""
        return np.array([*self.names, "excluded"])[self.side]

    def to_dict(self) -> dict[str, Any]:
        interpretation = self.report.interpretation
        return {
            "verdict": "pass",
            "output": self.output,
            "column": self.column,
            "renamed_columns": self.renamed,
            "check_command": self.check_command,
            "balance": plain(self.reached),
            "cost": plain(self.cost),
            "splits": plain(self.report.splits),
            "findings": plain(self.report.findings),
            "claim": list(interpretation.claim),
            **summary.assumptions_as_json(interpretation),
        }

    def to_text(self) -> str:
        return page(
            definitions(summary.assumptions(self.report.interpretation)),
            _cost_lines(self.cost),
            *render_counts(self.report),
            self._balance_lines(),
            *self._finding_paragraphs(),
            self._closing_lines(),
        )

    def _balance_lines(self) -> list[str]:
        if self.reached is None:
            return []
        splits = {split.name: split for split in self.report.splits}
        return _balance_lines(self.reached, splits.get(self.column, self.report.splits[0]))

    def _finding_paragraphs(self) -> list[list[str]]:
        paragraphs = []
        for finding in self.report.findings:
            where = ""
            if finding.split and len(self.report.splits) > 1:
                where = f"in {finding.split}"
            paragraphs.append(render_finding(finding, where, with_fix=False))
        return paragraphs

    def _closing_lines(self) -> list[str]:
        claim = "; ".join(self.report.interpretation.claim)
        lines = [f"{tint('PASSED', 'pass')}  {visible(claim)}"]
        if self.output:
            written = f"wrote {self.output} with the column {self.column}"
            if self.renamed:
                written += f", keeping the old as {listed(self.renamed)}"
            lines.append(visible(written))
            lines.append(visible(f"audit it with: {self.check_command}"))
        return lines


def _balance_lines(reached: Reached, split: SplitCounts) -> list[str]:
    furthest = max(abs(side.row_share - reached.asked[side.name]) for side in split.sides)
    lines = [f"sizes are within {_points(furthest)} of those asked"]
    if any(side.labels for side in split.sides):
        lines.append(f"a side's share of a label is typically within {_points(reached.imbalance)} of the share asked")
    if reached.lower_bound - reached.floor > _NOTICEABLE:
        largest = percent(split.blocks.largest_rows, split.rows)
        lines.append(f"whole blocks limit the balance: the largest holds {largest} of the rows")
    return lines


def _points(share: float) -> str:
    """A difference between shares in percentage points, rounded up to a tenth so that "within" is true."""
    tenths = max(1, np.ceil(round(1000 * share, 6)))
    return f"{tenths / 10:.1f} points"


def _cost_lines(costs: list[Cost]) -> list[str]:
    if not costs:
        return []
    all_labels = list(costs[0].label_change)
    labels = all_labels[: summary.MOST_LABELS]
    rows = [["", "before", "excluded", "moved out", "moved in", *(visible(f"label {label}") for label in labels)]]
    for cost in costs[: summary.MOST_SIDES]:
        counts = [f"{count:,}" for count in (cost.before, cost.excluded, cost.moved_out, cost.moved_in)]
        changes = [f"{cost.label_change[label]:+,}" for label in labels]
        rows.append([visible(cost.side), *counts, *changes])

    changed = sum(cost.excluded + cost.moved_out for cost in costs)
    before = sum(cost.before for cost in costs)
    lines = [f"cost: {counted(changed, 'row')} changed ({percent(changed, before)})", *table(rows, indent="  ")]
    if len(costs) > summary.MOST_SIDES or len(labels) < len(all_labels):
        lines.append(dim("  more in --format json"))
    return lines
