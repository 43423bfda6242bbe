"""What `split` and `repair` return."""

import textwrap
from collections.abc import Iterator
from dataclasses import field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from groupaudit.arrays import Ints
from groupaudit.model.findings import SplitCounts
from groupaudit.model.names import EXCLUDED_SIDE, ByName
from groupaudit.output.document import Document, Grid, Section, more_in_json, paragraph, visible, warning
from groupaudit.output.result import Result, plain_fields
from groupaudit.output.results.counts import MOST_LABELS, counts
from groupaudit.output.results.facts import MOST_SIDES, assumptions, assumptions_as_json, facts_table
from groupaudit.output.results.report import Report
from groupaudit.wording import counted, in_words, listed, percent

_PARAGRAPH_WIDTH = 98
_NOTICEABLE = 0.01
"""The imbalance that whole blocks must force, beyond that of single rows, for the report to blame them."""


class Reached(NamedTuple):
    """How near `split` came to the sizes asked and to balanced labels. The figures are not about fairness."""

    asked: dict[str, float]
    """The share asked for each side."""
    imbalance: float | None = None
    """The mean, over labels, of how far the sides' shares of the label lie from those asked (root mean square).

    It is None for a cut in time, which balances nothing.
    """
    lower_bound: float = 0
    """No split of whole blocks has less imbalance than this."""
    floor: float = 0
    """The least imbalance if rows could be placed one by one."""
    optimal: bool = False
    """Whether the imbalance is at its lower bound."""


class InnerFolds(NamedTuple):
    """The folds that `split` drew within a hold-out."""

    column: str
    names: list[str]
    fold: Ints
    """For each row, a position in `names`, or -1 if the row is in no fold."""
    reached: Reached | None


class Repeats(NamedTuple):
    """Several splits of one table. Each in turn has an entry for every row that it uses."""

    column: str
    """`repeat`, or `step` for a walk forward in time."""
    number: Ints
    row: Ints
    """For each entry, the number of its split and the position of its row in the table."""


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

    column: str
    """The name of the column that holds the split."""
    names: list[str]
    """The names of the sides or folds."""
    side: Ints
    """For each row, a position in `names`, or -1 if the row is excluded."""
    report: Report
    """The audit that the result has passed."""
    reached: Reached | None = None
    """How balanced a draw is. None for `repair` and for leave-one-out."""
    folds: InnerFolds | None = None
    """The folds that `split` drew within train."""
    repeats: Repeats | None = None
    """If there are several splits, `side`, `assignment` and `folds.fold` go by these entries, and not by rows."""
    kept: KeptRows | None = None
    """What `keep` settled."""
    set_aside: OldHoldout | None = None
    """The table's old hold-out, if it was not kept."""
    methods: str | None = None
    """A paragraph for a paper on how the split was drawn. None for `repair`."""
    cost: list[Cost] = field(default_factory=list)
    """What `repair` changed on each side."""
    output: str | None = None
    """The file that was written."""
    check_command: str | None = None
    """The command that audits that file."""
    renamed: list[str] = field(default_factory=list)
    """The new names of old columns that had to make way."""

    @cached_property
    def assignment(self) -> NDArray[np.str_]:
        """The name of each row's side or fold, or `excluded`."""
        return np.array([*self.names, EXCLUDED_SIDE])[self.side]

    def to_dict(self) -> ByName:
        interpretation = self.report.interpretation
        fields = {
            "verdict": "pass",
            "output": self.output,
            "column": self.column,
            "renamed_columns": self.renamed,
            "check_command": self.check_command,
            "balance": self.reached,
            "fold_column": self.folds and self.folds.column,
            "fold_balance": self.folds and self.folds.reached,
            "per": self.repeats and self.repeats.column,
            "kept": self.kept,
            "set_aside": self.set_aside,
            "methods": self.methods,
            "cost": self.cost,
            "splits": self.report.splits,
            "findings": self.report.findings,
            "claim": interpretation.claim,
            **assumptions_as_json(interpretation),
        }
        return plain_fields(fields)

    def document(self) -> Document:
        report = self.report
        yield facts_table(assumptions(report.interpretation))
        if self.cost:
            yield _cost(self.cost)
        if self.kept:
            yield paragraph(*_kept(self.kept))
        yield from counts(report.splits, report.errors)
        balance = list(_balance(self.reached, report.splits[0]))
        if self.folds:
            balance += [f"in the folds, {line}" for line in _balance(self.folds.reached, report.splits[1])]
        yield paragraph(*balance)
        for shown in report.shown_findings():
            yield shown._replace(left_out="").section(with_fix=False)
        yield Section("methods", *textwrap.wrap(visible(self.methods or ""), _PARAGRAPH_WIDTH))
        if self.set_aside:
            yield _set_aside(self.set_aside)
        yield paragraph(*self._closing())

    def _closing(self) -> Document:
        yield [self.report.badge, "  ", "; ".join(self.report.interpretation.claim)]
        if self.output:
            new = [own.column for own in (self.repeats, self, self.folds) if own]
            columns = f"columns {in_words(new)}" if len(new) > 1 else f"column {self.column}"
            if self.renamed:
                columns += f", keeping the old as {listed(self.renamed)}"
            yield f"wrote {self.output} with the {columns}"
            yield f"audit it with: {self.check_command}"


def _kept(kept: KeptRows) -> Document:
    by = f" by {listed(kept.matched_on)}" if kept.matched_on else ""
    yield f"rows: {kept.listed_rows:,} kept{by}, {kept.following_rows:,} tied to those, {kept.drawn_rows:,} drawn"
    if kept.absent_lines:
        first = f", first at {kept.first_absent}" if kept.first_absent else ""
        yield warning("note", f"{counted(kept.absent_lines, 'line')} of the kept manifest matched no row{first}")
    if kept.folds_drawn_anew:
        yield warning("note", "the hold-out was kept, but its folds were drawn anew")


def _set_aside(old: OldHoldout) -> Section:
    where = f"in the column {old.column}" if old.column else "that the files' names give"
    note = warning("note", f"the old hold-out {where} was set aside, so its rows may now be in train")
    how = old.keep_command or "give --keep the same table, or one folder that holds its files"
    return paragraph(note, f"  to keep it: {how}")


def _balance(reached: Reached | None, split: SplitCounts) -> Iterator[str]:
    if reached is None:
        return
    asked_rows = {side.name: side.rows for side in split.sides if side.name in reached.asked}
    furthest = max(abs(rows / sum(asked_rows.values()) - reached.asked[name]) for name, rows in asked_rows.items())
    yield f"sizes are within {_points(furthest)} of those asked"
    if split.labels and reached.imbalance is not None:
        yield f"a side's share of a label is typically within {_points(reached.imbalance)} of the share asked"
    if reached.lower_bound - reached.floor > _NOTICEABLE:
        largest = percent(split.blocks.largest_rows, split.rows)
        yield f"whole blocks limit the balance: the largest holds {largest} of the rows"


def _points(share: float) -> str:
    """A difference between shares in percentage points, rounded up to a tenth so that "within" is true."""
    tenths = max(1, np.ceil(round(1000 * share, 6)))
    return f"{tenths / 10:.1f} points"


def _cost(costs: list[Cost]) -> Section:
    labels = list(costs[0].label_change)[:MOST_LABELS]
    header = ["", "before", "excluded", "moved out", "moved in", *(f"label {label}" for label in labels)]
    rows = [
        [side, *(f"{count:,}" for count in amounts), *(f"{label_change[label]:+,}" for label in labels)]
        for side, *amounts, label_change in costs[:MOST_SIDES]
    ]
    changed = sum(cost.excluded + cost.moved_out for cost in costs)
    before = sum(cost.before for cost in costs)
    more = [more_in_json("sides", costs, MOST_SIDES), more_in_json("labels", costs[0].label_change, MOST_LABELS)]
    title = f"cost: {counted(changed, 'row')} changed ({percent(changed, before)})"
    return Section(title, Grid(header, rows), *more)
