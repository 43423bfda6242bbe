"""What `split` and `repair` return."""

import textwrap
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.model.findings import SplitCounts, plain
from groupaudit.model.names import EXCLUDED_SIDE
from groupaudit.output import summary
from groupaudit.output.report import Report
from groupaudit.output.result import Result
from groupaudit.output.terminal import bold, definitions, dim, page, table, tint, visible
from groupaudit.output.text import render_counts, render_finding
from groupaudit.wording import counted, listed, percent

_PARAGRAPH_WIDTH = 100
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


class InnerFolds(NamedTuple):
    """The folds that `split` drew within a hold-out."""

    column: str
    names: list[str]
    fold: Ints
    """For each row, a position in `names`, or -1 if the row is in no fold."""
    reached: Reached | None


class KeptRows(NamedTuple):
    """What `--keep` settled."""

    matched_on: list[str]
    """The columns by which the manifest's lines were found. There are none if it is the table itself."""
    listed_rows: int
    following_rows: int
    """The rows that are not listed, and took the side of a kept identity."""
    drawn_rows: int
    absent_lines: int
    """The lines of the manifest that name nothing in the table."""
    first_absent: str | None
    folds_drawn_anew: bool


class OldHoldout(NamedTuple):
    """A hold-out that the table had, and that `split` paid no heed to."""

    column: str | None
    """None if the names of the files gave it."""
    keep_command: str | None
    """The command that would have kept it, if there is one."""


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
        self.folds: InnerFolds | None = None
        """The folds that `split` drew within train."""
        self.kept: KeptRows | None = None
        """What `keep` settled."""
        self.set_aside: OldHoldout | None = None
        """The table's old hold-out, if it was not kept."""
        self.methods: str | None = None
        """A paragraph for a paper on how the split was drawn. None for `repair`."""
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
        return np.array([*self.names, EXCLUDED_SIDE])[self.side]

    def to_dict(self) -> dict[str, Any]:
        interpretation = self.report.interpretation
        return {
            "verdict": "pass",
            "output": self.output,
            "column": self.column,
            "renamed_columns": self.renamed,
            "check_command": self.check_command,
            "balance": plain(self.reached),
            "fold_column": self.folds and self.folds.column,
            "fold_balance": self.folds and plain(self.folds.reached),
            "kept": plain(self.kept),
            "set_aside": plain(self.set_aside),
            "methods": self.methods,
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
            _kept_lines(self.kept),
            *render_counts(self.report),
            self._balance_lines(),
            *self._finding_paragraphs(),
            _methods_lines(self.methods),
            _set_aside_lines(self.set_aside),
            self._closing_lines(),
        )

    def _balance_lines(self) -> list[str]:
        lines = _balance_lines(self.reached, self.report.splits[0])
        if self.folds:
            lines += [f"in the folds, {line}" for line in _balance_lines(self.folds.reached, self.report.splits[1])]
        return lines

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
            if self.folds:
                written = f"wrote {self.output} with the columns {self.column} and {self.folds.column}"
            if self.renamed:
                written += f", keeping the old as {listed(self.renamed)}"
            lines.append(visible(written))
            lines.append(visible(f"audit it with: {self.check_command}"))
        return lines


def _kept_lines(kept: KeptRows | None) -> list[str]:
    if kept is None:
        return []
    listed_rows = f"{kept.listed_rows:,} kept"
    if kept.matched_on:
        listed_rows += f" by {listed(kept.matched_on)}"
    lines = [f"rows: {visible(listed_rows)}, {kept.following_rows:,} tied to those, {kept.drawn_rows:,} drawn"]
    if kept.absent_lines:
        absent = f"{counted(kept.absent_lines, 'line')} of the kept manifest matched no row"
        if kept.first_absent:
            absent += f", first at {kept.first_absent}"
        lines.append(f"{tint('note', 'warning')}  {visible(absent)}")
    if kept.folds_drawn_anew:
        lines.append(f"{tint('note', 'warning')}  the hold-out was kept, but its folds were drawn anew")
    return lines


def _methods_lines(methods: str | None) -> list[str]:
    if methods is None:
        return []
    return [
        bold("methods"),
        *textwrap.wrap(visible(methods), _PARAGRAPH_WIDTH, initial_indent="  ", subsequent_indent="  "),
    ]


def _set_aside_lines(old: OldHoldout | None) -> list[str]:
    if old is None:
        return []
    where = f"in the column {old.column}" if old.column else "that the files' names give"
    note = (
        f"{tint('note', 'warning')}  the old hold-out {visible(where)} was set aside, so its rows may now be in train"
    )
    if old.keep_command is None:
        return [note, "  to keep it, give --keep the same table, or one folder that holds its files"]
    return [note, f"  to keep it: {visible(old.keep_command)}"]


def _balance_lines(reached: Reached | None, split: SplitCounts) -> list[str]:
    if reached is None:
        return []
    asked_rows = {side.name: side.rows for side in split.sides if side.name in reached.asked}
    furthest = max(abs(rows / sum(asked_rows.values()) - reached.asked[name]) for name, rows in asked_rows.items())
    lines = [f"sizes are within {_points(furthest)} of those asked"]
    if split.labels:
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
