"""A row id is listed twice on one side. Of several candidate ids, the one that finds the most speaks for all."""

from typing import NamedTuple

from groupaudit.arrays.counting import Cells
from groupaudit.model.column import CodedColumn
from groupaudit.rules.rows import FEW, first_examples, offending_edges
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.spread import Spread, count_codes
from groupaudit.rules.view import RepeatedId, SplitView
from groupaudit.wording import are, counted


class _Duplicates(NamedTuple):
    column: CodedColumn
    spread: Spread
    cells: Cells
    """The lines for each value and side that has more than one."""


def find(view: SplitView) -> Fault | None:
    candidates = [_duplicates(repeated) for repeated in view.repeated_ids]
    worst = max(candidates, key=lambda candidate: len(candidate.cells.a), default=None)
    if worst is None or not len(worst.cells.a):
        return None
    column, spread, cells = worst
    in_first_cell = (spread.edges.target == cells.a[0]) & (spread.side == cells.b[0])
    values = count_codes(cells)
    return Fault(
        message=f"{counted(values, f'{column.name} value')} {are(values)} listed more than once on one side",
        advice="remove the repeats, or add --ignore duplicate-row if they are meant (oversampling, boxes)",
        identities=values,
        rows=int(cells.weight.sum()),
        examples=first_examples(view, spread.edges.sources()[in_first_cell][:FEW]),
        offenders=lambda: offending_edges(view, spread.edges.where(spread.edges_in(cells)), column.name),
    )


def _duplicates(repeated: RepeatedId) -> _Duplicates:
    """Find the values that repeat on a side. A line that stands for many rows, under `--count`, is listed once."""
    spread = repeated.overlap.spread
    if spread.weight is not None:
        spread = Spread(spread.split, spread.edges, spread.size, weight=None)
    return _Duplicates(repeated.column, spread, spread.cells.where(spread.cells.weight > 1))


RULE = SplitRule(name="duplicate-row", severities=("warning",), find=find)
