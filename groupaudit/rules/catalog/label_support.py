"""A label is absent from a side. A side with no labels at all is taken to have them withheld."""

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab, mark, tally
from groupaudit.model.column import CodedColumn
from groupaudit.rules.describing import (
    side_label,
)
from groupaudit.rules.remedy import can_split_again
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, listed, shortened

_MOST_NAMED = 3


def find(view: SplitView) -> Fault | None:
    label = view.data.label
    if label is None:
        return None
    cells = view.label_rows
    labelled_sides = np.flatnonzero(mark(cells.a, len(view.split.sides)))
    sides_per_label = tally(cells.b, label.size)
    absent = np.flatnonzero((sides_per_label > 0) & (sides_per_label < len(labelled_sides)))
    if not len(absent):
        return None

    scarce = 0
    if view.data.linking_keys:
        scarce = int(np.count_nonzero(_blocks_per_label(view, label)[absent] < len(labelled_sides)))
    places = _where_absent(view, label, absent, labelled_sides)
    cause = _cause(len(absent), scarce, len(labelled_sides))
    return Fault(
        message=f"{counted(len(absent), 'label')} {are(len(absent))} absent from a side: {places}. {cause}",
        advice=_advice(view, all_are_scarce=scarce == len(absent)),
    )


def _blocks_per_label(view: SplitView, label: CodedColumn) -> Ints:
    cells = view.label_blocks
    labels_and_blocks = crosstab(cells.a % label.size, label.size, cells.b, view.blocks.size)
    return tally(labels_and_blocks.a, label.size)


def _where_absent(view: SplitView, label: CodedColumn, absent: Ints, labelled_sides: Ints) -> str:
    cells = view.label_rows
    phrases = []
    for code in absent[:_MOST_NAMED]:
        lacking = np.setdiff1d(labelled_sides, cells.a[cells.b == code])
        names = [side_label(view.split.sides[side].name) for side in lacking]
        phrases.append(f"{shortened(str(label.show(code)))} from {listed(names, _MOST_NAMED)}")
    if len(absent) > _MOST_NAMED:
        phrases.append("and more")
    return "; ".join(phrases)


def _cause(absent: int, scarce: int, sides: int) -> str:
    """Say how many of the absent labels are too scarce to reach every side."""
    if not scarce:
        return "There are enough blocks to avoid that"
    if absent == 1:
        subject = "It is"
    elif scarce == absent:
        subject = "All are"
    else:
        subject = f"{scarce:,} of them {are(scarce)}"
    return f"{subject} in too few blocks to reach all {sides:,} sides"


def _advice(view: SplitView, *, all_are_scarce: bool) -> str:
    if all_are_scarce:
        return "use fewer sides, merge rare labels or collect more"
    if can_split_again(view.data):
        return "balance the labels with `groupaudit split`, which replaces the test side"
    return "choose sides that each have every label, or state the gap beside the results"


RULE = SplitRule(name="label-support", severities=("warning",), find=find)
