"""A manifest's row is not in the membership table, so its identities are unknown."""

from groupaudit.rules.describing import placements_fault, rows_on_sides
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are


def find(view: SplitView) -> Fault | None:
    placements = view.among(view.data.unknown)
    if not len(placements):
        return None
    return placements_fault(
        view,
        placements,
        message=f"{rows_on_sides(view, placements)} {are(view.count(placements))} not in the membership table",
        advice="add them to it, or align the spelling of the ids with --derive",
    )


def is_joined(view: SplitView) -> bool:
    return len(view.data.unknown) > 0 or any(file.kind == "members" for file in view.data.interpretation.inputs)


RULE = SplitRule(name="unknown-row", severities=("error",), applies=is_joined, stops_scoring=True, find=find)
