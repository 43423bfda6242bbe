"""A row has no content, so no copy of it could be found. It is an error if that leaves much unknown."""

import numpy as np

from groupaudit.model.dataset import Key
from groupaudit.rules.describing import MOST_NAMED_SIDES, placements_fault, rows_on_sides, side_label
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import have, listed


def find(view: SplitView, key: Key) -> Fault | None:
    placements = view.among(key.missing)
    if not len(placements):
        return None

    pathless = view.among(np.intersect1d(key.missing, key.pathless))
    if len(pathless):
        message = (
            f"{rows_on_sides(view, pathless)} {have(view.count(pathless))} no {key.name}, and so no file to compare"
        )
        return placements_fault(view, pathless, message=message, advice="fill in the paths, or exclude those rows")

    message = f"{rows_on_sides(view, placements)} {have(view.count(placements))} nothing to compare under {key.name}"
    is_mostly_empty = 2 * view.per_side(placements) > view.side_rows
    if not is_mostly_empty.any():
        advice = "if their examples are in another column, give that column one name throughout"
        return placements_fault(view, placements, message=message, advice=advice)._replace(severity="warning")
    names = [side_label(view.split.sides[position].name) for position in np.flatnonzero(is_mostly_empty)]
    return placements_fault(
        view,
        placements,
        message=f"{message}, which is over half of {listed(names, MOST_NAMED_SIDES)}",
        advice="name the column that holds the examples, or give that side's full table",
    )


RULE = KeyRule(
    name="missing-content",
    severities=("error", "warning"),
    kinds=("content", "files"),
    phrases=Phrases(broken="nothing to compare in {rows}"),
    find=find,
)
