"""What `split` and `repair` return."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.model.findings import plain
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.result import Result
from groupaudit.output.terminal import dim, page, table, tint, visible
from groupaudit.output.text import render_counts, render_finding
from groupaudit.wording import counted, listed, percent


class Reached(NamedTuple):
    """How well `split` did."""

    asked: dict[str, float]
    imbalance: float
    lower_bound: float
    floor: float
    optimal: bool


class Cost(NamedTuple):
    """What `repair` did to one side, in rows."""

    side: str
    before: int
    excluded: int
    moved_out: int
    moved_in: int
    label_change: dict[str, int]


class Outcome(Result):
    def __init__(self, column: str, names: list[str], side: Ints, report: Report) -> None:
        self.column, self.names, self.side = column, names, side
        """`side` has a position in `names` for each row, or -1 if it is excluded."""
        self.report = report
        """The audit that the result has passed."""
        self.reached: Reached | None = None
        self.cost: list[Cost] = []
        self.output: str | None = None
        self.check_command: str | None = None
        self.renamed: list[str] = []

    @cached_property
    def assignment(self) -> NDArray[np.str_]:
        """The name of each row's side or fold, or `excluded`."""
        return np.array([*self.names, "excluded"])[self.side]

    def to_dict(self) -> dict[str, Any]:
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
        }

    def to_text(self) -> str:
        closing = [f"{tint('PASSED', 'pass')}  {visible('; '.join(self.report.interpretation.claim))}"]
        if self.output:
            renamed = f", keeping the old as {listed(self.renamed)}" * bool(self.renamed)
            closing += [visible(f"wrote {self.output} with the column {self.column}{renamed}")]
            closing += [visible(f"audit it with: {self.check_command}")]
        findings = [render_finding(each, "", with_fix=False) for each in self.report.findings]
        return page(self._cost(), *render_counts(self.report), self._balance(), *findings, closing)

    def _balance(self) -> list[str]:
        if (reached := self.reached) is None:
            return []
        split = self.report.splits[0]
        off = max(abs(side.row_share - reached.asked[side.name]) for side in split.sides)
        what = "labels" if split.sides[0].labels else "sizes"
        lines = [
            f"sizes are within {100 * off:.1f} points of those asked",
            f"imbalance of {what}: {reached.imbalance:.5f} (lower bound for whole blocks: {reached.lower_bound:.5f})",
        ]
        if reached.optimal and reached.imbalance > reached.floor + 1e-9:
            lines.append(f"The data is the limit: none is better, and single rows reach {reached.floor:.5f}")
        elif reached.optimal:
            lines.append("This is the best there is")
        elif reached.lower_bound - reached.floor > (reached.imbalance - reached.floor) / 2:
            largest = percent(split.blocks.largest_rows, split.rows)
            lines.append(f"The data is the limit, more than the search: its largest block holds {largest} of the rows")
        return lines

    def _cost(self) -> list[str]:
        if not self.cost:
            return []
        labels = list(self.cost[0].label_change)[: summary.MOST_LABELS]
        rows = [["", "before", "excluded", "moved out", "moved in", *(visible(f"label {each}") for each in labels)]]
        for each in self.cost[: summary.MOST_SIDES]:
            changes = [f"{each.label_change[label]:+,}" for label in labels]
            rows.append([visible(each.side), *(f"{number:,}" for number in each[1:5]), *changes])
        changed = sum(each.excluded + each.moved_out for each in self.cost)
        title = f"cost: {counted(changed, 'row')} changed ({percent(changed, sum(each.before for each in self.cost))})"
        cut = len(self.cost) > summary.MOST_SIDES or len(labels) < len(self.cost[0].label_change)
        return [title, *table(rows, indent="  "), *[dim("  more in --format json")] * cut]
