"""There is not enough to go round the sides: too few blocks, or none with some label."""

from itertools import chain

import numpy as np

from groupaudit.arrays.counting import crosstab, how_many, mark, tally
from groupaudit.rules.faults import FEW, named_sides
from groupaudit.rules.remedy import can_split_again
from groupaudit.rules.rule import Fault, Faults, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, shortened


@SplitRule("no-feasible-split", severity="warning")
def find_too_few_blocks(view: SplitView) -> Faults:
    """Warn if identities overlap, and there are fewer blocks than sides that must stay apart."""
    keys = view.data.apart_keys
    if not any(view.overlap(key).codes for key in keys):
        return
    allowed = {pair for key in keys for pair in view.split.allowances(key.name)}
    # Each allowance spares one side at most, and the sides that allowances name need one block at least.
    named = set(chain(*allowed))
    needed = view.split.side_count - min(len(allowed), max(len(named) - 1, 0))
    blocks = len(view.blocks.rows)
    if blocks < needed:
        yield Fault(
            f"the rows form {counted(blocks, 'block')} for {needed} sides that must stay apart, "
            "so no reassignment can pass",
            "narrow the claim, collect more data, or disclose an exclusion. `groupaudit blocks` shows what joins them",
        )


@SplitRule("label-support", severity="warning")
def find_absent_labels(view: SplitView) -> Faults:
    """Find the labels that a side lacks. A side with no labels at all is taken to have them withheld."""
    side_count = view.split.side_count
    phrases = []
    absent = scarce = most_sides = 0
    for label, spread, blocks in zip(view.data.counted_labels, view.labels, view.label_blocks, strict=True):
        if label.kind == "measurement":
            continue
        classes, sides, _ = spread.cells
        is_labelled = mark(sides, side_count)
        labelled_sides = how_many(is_labelled)
        most_sides = max(most_sides, labelled_sides)
        gaps = np.flatnonzero(spread.present & (tally(classes, spread.size) < labelled_sides))
        absent += len(gaps)
        if len(gaps) and view.data.keys:
            classes_and_blocks = crosstab(blocks.a // side_count, blocks.b)
            scarce += how_many(tally(classes_and_blocks.a, spread.size)[gaps] < labelled_sides)
        for code in gaps[:FEW]:
            name = shortened(str(spread.column.show(code)))
            if len(view.labels) > 1:
                name = f"{shortened(spread.column.name)} {name}"
            lacks_it = is_labelled & ~mark(sides[classes == code], side_count)
            phrases.append(f"{name} from {named_sides(view, lacks_it, FEW)}")
    if not absent:
        return

    if absent > FEW:
        phrases[FEW:] = ["and more"]
    cause = "There are enough blocks to avoid that"
    if scarce:
        subject = "It is" if absent == 1 else f"{scarce:,} of them {are(scarce)}"
        cause = f"{subject} in too few blocks to reach all {most_sides:,} sides"
    message = f"{counted(absent, 'label')} {are(absent)} absent from a side: {'; '.join(phrases)}. {cause}"
    if scarce == absent:
        advice = "use fewer sides, merge rare labels or collect more"
    elif can_split_again(view.data):
        advice = "balance the labels with `groupaudit split`, which replaces the test side"
    else:
        advice = "choose sides that each have every label, or state the gap beside the results"
    yield Fault(message, advice)
