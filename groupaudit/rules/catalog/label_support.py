"""A label is absent from a side. A side with no labels at all is taken to have them withheld."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab, mark, tally
from groupaudit.rules.describing import side_label
from groupaudit.rules.labels import LabelSpread
from groupaudit.rules.remedy import can_split_again
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, listed, shortened

_MOST_NAMED = 3


class _Gaps(NamedTuple):
    """The classes of one label that some side lacks."""

    phrases: list[str]
    """Where the first few are absent."""
    absent: int
    scarce: int
    """How many of them are in too few blocks to reach every side."""
    sides: int


def find(view: SplitView) -> Fault | None:
    found = [_gaps(view, label) for label in view.labels if label.label.kind != "measurement"]
    absent = sum(gaps.absent for gaps in found)
    if not absent:
        return None
    scarce = sum(gaps.scarce for gaps in found)
    phrases = [phrase for gaps in found for phrase in gaps.phrases][:_MOST_NAMED]
    if absent > _MOST_NAMED:
        phrases.append("and more")
    cause = _cause(absent, scarce, sides=max(gaps.sides for gaps in found))
    return Fault(
        message=f"{counted(absent, 'label')} {are(absent)} absent from a side: {'; '.join(phrases)}. {cause}",
        advice=_advice(view, all_are_scarce=scarce == absent),
    )


def _gaps(view: SplitView, label: LabelSpread) -> _Gaps:
    labelled_sides = np.flatnonzero(mark(label.rows.a, len(view.split.sides)))
    sides_per_class = tally(label.rows.b, label.classes.size)
    absent = np.flatnonzero((sides_per_class > 0) & (sides_per_class < len(labelled_sides)))
    scarce = 0
    if len(absent) and view.data.linking_keys:
        scarce = int(np.count_nonzero(_blocks_per_class(view, label)[absent] < len(labelled_sides)))
    phrases = [_where_absent(view, label, code, labelled_sides) for code in absent[:_MOST_NAMED]]
    return _Gaps(phrases, absent=len(absent), scarce=scarce, sides=len(labelled_sides))


def _blocks_per_class(view: SplitView, label: LabelSpread) -> Ints:
    cells = view.label_blocks(label)
    class_count = label.classes.size
    classes_and_blocks = crosstab(cells.a % class_count, class_count, cells.b, view.blocks.size)
    return tally(classes_and_blocks.a, class_count)


def _where_absent(view: SplitView, label: LabelSpread, code: int, labelled_sides: Ints) -> str:
    lacking = np.setdiff1d(labelled_sides, label.rows.a[label.rows.b == code])
    sides = [side_label(view.split.sides[side].name) for side in lacking]
    name = shortened(str(label.classes.show(code)))
    if len(view.labels) > 1:
        name = f"{shortened(label.classes.name)} {name}"
    return f"{name} from {listed(sides, _MOST_NAMED)}"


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
