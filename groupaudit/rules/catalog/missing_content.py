"""Every cell or file of a side is empty, so nothing of that side could be compared."""

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Key
from groupaudit.rules.describing import MOST_NAMED_SIDES, placements_fault, side_label
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import listed


def find(view: SplitView, key: Key) -> Fault | None:
    sides = view.split.sides
    is_empty = ~mark(view.known_cells(key).b, len(sides))
    if not is_empty.any():
        return None
    names = [side_label(sides[position].name) for position in np.flatnonzero(is_empty)]
    return placements_fault(
        view,
        np.flatnonzero(is_empty[view.split.side]),
        message=f"{key.name} is empty throughout {listed(names, MOST_NAMED_SIDES)}, so no copy could be found there",
        advice="name the column that holds the examples, or give that side's full table",
    )


RULE = KeyRule(
    name="missing-content",
    severities=("error",),
    kinds=("content", "files"),
    phrases=Phrases(broken="empty throughout a side"),
    find=find,
)
