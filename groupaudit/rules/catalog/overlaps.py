"""An identity, an example, a row id or a look-alike is on two sides, or a row id is twice on one."""

from functools import partial
from itertools import starmap

import numpy as np

from groupaudit.arrays.counting import Cells, how_many, mark
from groupaudit.columns.spelling import shared_only
from groupaudit.model.dataset import ROW_OVERLAP, Key
from groupaudit.model.findings import Example
from groupaudit.rules.faults import (
    FEW,
    cells_fault,
    example,
    first_edges,
    new_and_known,
    offending_edges,
    overlap_fault,
    row_ids_fault,
)
from groupaudit.rules.overlap import Overlap, Spread, count_codes, find_cells
from groupaudit.rules.rule import Fault, Faults, KeyRule, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted


# The lower of two decorators runs first, so identities are listed before examples.
@KeyRule(
    "content-overlap",
    kinds=("content", "files"),
    holds="none of {total:,} has a copy on another side",
    broken="{identities:,} of {total:,} have a copy on another side",
)
@KeyRule(
    "identity-overlap",
    claim="apart",
    holds="none of {total:,} shared",
    broken="{identities:,} of {total:,} shared",
)
def find_shared_values(view: SplitView, key: Key) -> Faults:
    """Find the identities on two sides, or the examples that are, under whatever ids: the same text, bytes or file."""

    def describe(part: Overlap) -> Fault:
        subjects = {
            "identity": "",
            "content": counted(part.codes, f"{key.name} value"),
            "files": f"{counted(part.codes, 'file')} named by {key.name}",
        }
        return overlap_fault(view, part, subject=subjects[key.kind])

    rule = "identity-overlap" if key.kind == "identity" else "content-overlap"
    overlap = view.overlap(key)
    return new_and_known(view, overlap, view.beyond_baseline(rule, key, overlap.cells), describe)


@SplitRule(
    ROW_OVERLAP,
    applies=lambda view: view.data.instances,
    subject="row ids",
    holds="none shared",
    broken="on two sides",
)
def find_shared_rows(view: SplitView) -> Faults:
    """Find the ids on two sides. The column that finds the most speaks first, and others for what it missed."""
    shared = []
    is_reported = np.zeros(len(view.split.side), bool)
    for overlap in sorted(view.repeated_ids, key=lambda overlap: -overlap.codes):
        if overlap.codes:
            is_new = view.beyond_baseline(ROW_OVERLAP, overlap.spread.column, overlap.cells)
            shared.append((overlap, is_new))
            is_reported |= overlap.only(~is_new).placements

    for overlap, is_new in shared:
        if is_reported.any():
            edges = overlap.spread.edges
            on_further_rows = mark(edges.target[overlap.flagged & ~edges.carry(is_reported)], len(is_new))
            overlap = overlap.only(on_further_rows | ~is_new)
        yield from new_and_known(view, overlap, is_new, partial(_describe_rows, view))
        is_reported |= overlap.placements


def _describe_rows(view: SplitView, overlap: Overlap) -> Fault:
    name = overlap.spread.column.name
    advice = "keep each row on one side"
    if any(column.name == name for column in view.data.ids):
        advice += f". If {name or 'the index'} is not unique to a row, name the real id with --id"
    most_are_shared = overlap.codes > overlap.spread.codes / 2
    if most_are_shared and len(view.data.splits) == 1:
        advice += "; if the file holds several splits, add --per COLUMN"
    return row_ids_fault(view, overlap, advice)


@SplitRule("duplicate-row", severity="warning", applies=lambda view: view.repeated_ids)
def find_duplicates(view: SplitView) -> Faults:
    """Find the ids that repeat on a side. Of several columns, the one that finds the most speaks for all."""
    spreads = [overlap.spread for overlap in view.repeated_ids]
    if view.weight is not None:  # a line that stands for many rows is listed once
        spreads = [Spread(view.split, spread.column, weight=None) for spread in spreads]
    spread = max(spreads, key=lambda spread: how_many(spread.cells.weight > 1))
    cells = spread.cells.where(spread.cells.weight > 1)
    values = count_codes(cells)
    if not values:
        return
    message = f"{counted(values, f'{spread.column.name} value')} {are(values)} listed more than once on one side"
    advice = "remove the repeats, or add --ignore duplicate-row if they are meant (oversampling, boxes)"
    in_first_cell = spread.edges.sources()[(spread.edges.target == cells.a[0]) & (spread.side == cells.b[0])]
    examples = tuple(example(view, placement) for placement in in_first_cell[:FEW])
    yield cells_fault(view, spread, cells, message, advice)._replace(examples=examples)


@KeyRule("lookalike-identity", also_against_outer=True, broken="look-alikes on two sides")
def find_lookalikes(view: SplitView, key: Key) -> Faults:
    """Find the spellings that look alike, such as S007 and s7, and are on different sides."""
    if key.lookalikes is None:
        return
    spread = view.spreads[key]
    # A family is a set of identities that look alike. It counts only if this split has two of its members.
    family = shared_only(np.where(spread.present, key.lookalikes, -1))
    if family.max() < 0:
        return
    overlap = Overlap(spread.recoded(family), key.name)

    def spellings_in(part: Overlap) -> Cells:
        """Give the cells of the spellings whose families are at fault on the same sides."""
        return spread.cells.where(find_cells(part.cells, family[spread.cells.a], spread.cells.b) >= 0)

    def with_own_spelling(placement: int, family_code: int) -> Example:
        own = spread.edges.target[spread.edges.sources() == placement]
        return example(view, placement, key.show(own[family[own] == family_code][0]))

    def describe(part: Overlap) -> Fault:
        """Count the families, but show and list the rows with their own spellings."""
        advice = "give each identity one spelling, or add --exact if these really are different"
        fault = overlap_fault(view, part, advice, subject=counted(part.codes, f"look-alike {key.name} value"))
        return fault._replace(
            examples=tuple(starmap(with_own_spelling, first_edges(view, part.spread.edges.where(part.flagged)))),
            offenders=lambda: offending_edges(view, spread.where(spread.edges_in(spellings_in(part)))),
        )

    # A baseline lists spellings, and a family is new if any of its spellings is.
    is_new_spelling = view.beyond_baseline("lookalike-identity", key, spellings_in(overlap))
    yield from new_and_known(view, overlap, mark(family[is_new_spelling], overlap.spread.size), describe)
