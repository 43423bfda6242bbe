"""A row has no identity for a key. A `--missing` policy makes that a warning, unless a whole side has none."""

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Key
from groupaudit.rules.describing import MOST_NAMED_SIDES, placements_fault, rows_on_sides, side_label
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import have, listed

_WHAT_POLICIES_DO = {
    "exclude": "--missing exclude leaves them out of its check",
    "block": "--missing block makes them one identity",
}


def find(view: SplitView, key: Key) -> Fault | None:
    placements = view.among(key.missing)
    if not len(placements):
        return None
    message = f"{rows_on_sides(view, placements)} {have(view.count(placements))} no {key.name}"
    policy = view.data.interpretation.missing_policy
    if policy == "fail":
        advice = "fill them in, or choose --missing exclude or --missing block. If NA or -1 is a real id, add --na ''"
        return placements_fault(view, placements, message=message, advice=advice)

    message += f", and {_WHAT_POLICIES_DO[policy]}"
    advice = "fill them in: until then they could hide a leak"
    blind_sides = _sides_with_no_known_identity(view, key)
    if blind_sides:
        message += f"; that leaves {listed(blind_sides, MOST_NAMED_SIDES)} with no known {key.name}"
        return placements_fault(view, placements, message=message, advice=advice)
    return placements_fault(view, placements, message=message, advice=advice)._replace(severity="warning")


def _sides_with_no_known_identity(view: SplitView, key: Key) -> list[str]:
    sides = view.split.sides
    has_known = mark(view.known_cells(key).b, len(sides))
    return [side_label(sides[position].name) for position in np.flatnonzero(~has_known)]


RULE = KeyRule(
    name="missing-identity",
    severities=("error", "warning"),
    stops_scoring=True,
    phrases=Phrases(broken="missing in {rows}"),
    find=find,
)
