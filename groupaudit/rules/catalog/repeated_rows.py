"""A row id is on two sides, or twice on one."""

from functools import partial

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import ROW_OVERLAP
from groupaudit.rules.faults import FEW, cells_fault, example, new_and_known, row_ids_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.spread import Spread, count_codes
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted


def find_overlaps(view: SplitView) -> list[Fault]:
    """Find the ids on two sides. The column that finds the most speaks first, and others for what it missed."""
    shared = []
    is_reported = np.zeros(len(view.split.side), bool)
    for column, overlap in sorted(view.repeated_ids, key=lambda repeated: -repeated.overlap.codes):
        if overlap.codes:
            is_new = view.beyond_baseline(ROW_OVERLAP, column, overlap.cells)
            shared.append((overlap, is_new))
            is_reported |= overlap.only(~is_new).placements

    faults = []
    for overlap, is_new in shared:
        if is_reported.any():
            edges = overlap.spread.edges
            on_further_rows = mark(edges.target[overlap.flagged & ~edges.carry(is_reported)], len(is_new))
            overlap = overlap.only(on_further_rows | ~is_new)
        faults += new_and_known(view, overlap, is_new, partial(_describe, view))
        is_reported |= overlap.placements
    return faults


def _describe(view: SplitView, overlap: Overlap) -> Fault:
    name = overlap.spread.column.name
    advice = "keep each row on one side"
    if any(column.name == name for column in view.data.ids):
        advice += f". If {name or 'the index'} is not unique to a row, name the real id with --id"
    most_are_shared = overlap.codes > overlap.spread.codes / 2
    if most_are_shared and len(view.data.splits) == 1:
        advice += "; if the file holds several splits, add --per COLUMN"
    return row_ids_fault(view, overlap, advice)


def find_duplicates(view: SplitView) -> Fault | None:
    """Find the ids that repeat on a side. Of several columns, the one that finds the most speaks for all."""
    spreads = [repeated.overlap.spread for repeated in view.repeated_ids]
    if view.weight is not None:  # a line that stands for many rows is listed once
        spreads = [Spread(view.split, spread.column, weight=None) for spread in spreads]
    spread = max(spreads, key=lambda spread: np.count_nonzero(spread.cells.weight > 1), default=None)
    if spread is None:
        return None
    cells = spread.cells.where(spread.cells.weight > 1)
    values = count_codes(cells)
    if not values:
        return None
    message = f"{counted(values, f'{spread.column.name} value')} {are(values)} listed more than once on one side"
    advice = "remove the repeats, or add --ignore duplicate-row if they are meant (oversampling, boxes)"
    in_first_cell = spread.edges.sources()[(spread.edges.target == cells.a[0]) & (spread.side == cells.b[0])]
    examples = tuple(example(view, placement) for placement in in_first_cell[:FEW])
    return cells_fault(view, spread, cells, message, advice)._replace(examples=examples)


OVERLAP = SplitRule(
    name=ROW_OVERLAP,
    applies=lambda view: bool(view.data.instances),
    subject="row ids",
    holds="none shared",
    excused="none shared, apart from what is waived",
    broken="on two sides",
    find=find_overlaps,
)
DUPLICATE = SplitRule(name="duplicate-row", severities=("warning",), find=find_duplicates)
