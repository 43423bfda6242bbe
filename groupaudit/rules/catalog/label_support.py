"""A label is absent from a side. A side with no labels at all is taken to have them withheld."""

import numpy as np

from groupaudit.arrays.counting import crosstab, mark, tally
from groupaudit.rules.faults import FEW, named_sides
from groupaudit.rules.remedy import can_split_again
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, shortened


def find(view: SplitView) -> Fault | None:
    side_count = len(view.split.sides)
    phrases = []
    absent = scarce = most_sides = 0
    for label, spread, blocks in zip(view.data.counted_labels, view.labels, view.label_blocks, strict=True):
        if label.kind == "measurement":
            continue
        classes, sides, _ = spread.cells
        is_labelled = mark(sides, side_count)
        labelled_sides = int(is_labelled.sum())
        most_sides = max(most_sides, labelled_sides)
        gaps = np.flatnonzero(spread.present & (tally(classes, spread.size) < labelled_sides))
        absent += len(gaps)
        if len(gaps) and view.data.keys:
            classes_and_blocks = crosstab(blocks.a // side_count, spread.size, blocks.b, len(view.blocks.rows))
            scarce += int(np.count_nonzero(tally(classes_and_blocks.a, spread.size)[gaps] < labelled_sides))
        for code in gaps[:FEW]:
            name = shortened(str(spread.column.show(code)))
            if len(view.labels) > 1:
                name = f"{shortened(spread.column.name)} {name}"
            lacks_it = is_labelled & ~mark(sides[classes == code], side_count)
            phrases.append(f"{name} from {named_sides(view, lacks_it, FEW)}")
    if not absent:
        return None

    if absent > FEW:
        phrases[FEW:] = ["and more"]
    cause = _cause(absent, scarce, most_sides)
    message = f"{counted(absent, 'label')} {are(absent)} absent from a side: {'; '.join(phrases)}. {cause}"
    if scarce == absent:
        return Fault(message, "use fewer sides, merge rare labels or collect more")
    if can_split_again(view.data):
        return Fault(message, "balance the labels with `groupaudit split`, which replaces the test side")
    return Fault(message, "choose sides that each have every label, or state the gap beside the results")


def _cause(absent: int, scarce: int, sides: int) -> str:
    """Say how many of the absent labels are scarce: in too few blocks to reach every side."""
    if not scarce:
        return "There are enough blocks to avoid that"
    subject = f"{scarce:,} of them {are(scarce)}"
    if scarce == absent:
        subject = "It is" if absent == 1 else "All are"
    return f"{subject} in too few blocks to reach all {sides:,} sides"


RULE = SplitRule(name="label-support", severities=("warning",), find=find)
