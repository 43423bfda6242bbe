"""A row id is on two sides. Of several ids, the one that finds the most speaks first, and others for what it missed."""

from functools import partial

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.arrays.counting import mark
from groupaudit.model.column import CodedColumn
from groupaudit.rules.describing import row_ids_fault
from groupaudit.rules.known import beyond_baseline, known_faults, new_faults
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, Phrases, SplitRule
from groupaudit.rules.view import RepeatedId, SplitView


def find(view: SplitView) -> list[Fault]:
    shared = [repeated for repeated in view.repeated_ids if repeated.overlap.codes]
    shared.sort(key=lambda repeated: -repeated.overlap.codes)
    is_reported = np.zeros(len(view.split.side), bool)
    faults = []
    not_known = []
    for column, overlap in shared:
        is_new = beyond_baseline(view, RULE.name, column, overlap.cells)
        known = overlap.only(~is_new)
        if known.codes:
            faults += known_faults(known, partial(_describe, view, column))
            is_reported |= _placements(known)
        not_known.append(RepeatedId(column, overlap.only(is_new)))
    for column, overlap in not_known:
        if is_reported.any():
            overlap = overlap.only(_on_further_rows(overlap, is_reported))
        faults += new_faults(view, overlap, partial(_describe, view, column))
        is_reported |= _placements(overlap)
    return faults


def _placements(overlap: Overlap) -> Bools:
    return overlap.spread.edges.touching(overlap.flagged)


def _on_further_rows(overlap: Overlap, is_reported: Bools) -> Bools:
    """Tell for each code whether it is at fault in a row that has not been reported."""
    edges = overlap.spread.edges
    return mark(edges.target[overlap.flagged & ~edges.carry(is_reported)], overlap.spread.size)


def _describe(view: SplitView, column: CodedColumn, overlap: Overlap) -> Fault:
    repeated = RepeatedId(column, overlap)
    return row_ids_fault(view, repeated, advice=_advice(view, repeated))


def _advice(view: SplitView, repeated: RepeatedId) -> str:
    name = repeated.column.name
    advice = "keep each row on one side"
    if any(column.name == name for column in view.data.ids):
        advice += f". If {name or 'the index'} is not unique to a row, name the real id with --id"
    most_are_shared = repeated.overlap.codes > repeated.overlap.spread.codes / 2
    if most_are_shared and len(view.data.splits) == 1:
        advice += "; if the file holds several splits, add --per COLUMN"
    return advice


def has_row_ids(view: SplitView) -> bool:
    return bool(view.data.instances)


RULE = SplitRule(
    name="row-overlap",
    severities=("error",),
    applies=has_row_ids,
    phrases=Phrases(
        subject="row ids", holds="none shared", broken="on two sides", excused="none shared, apart from what is waived"
    ),
    find=find,
)
