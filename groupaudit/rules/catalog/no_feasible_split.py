"""Identities overlap, and there are fewer blocks than sides that must stay apart."""

from itertools import combinations

from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted

_MOST_SEARCHED_SIDES = 12


def find(view: SplitView) -> Fault | None:
    keys = view.data.apart_keys
    if not any(view.overlap(key.name).codes for key in keys):
        return None
    allowed = {pair for key in keys for pair in view.split.allowances(key.name)}
    needed = _most_sides_apart(len(view.split.sides), allowed)
    blocks = len(view.blocks.rows)
    if blocks >= needed:
        return None
    return Fault(
        message=f"the rows form {counted(blocks, 'block')} for {needed} sides that must stay apart, "
        "so no reassignment can pass",
        advice=(
            "narrow the claim, collect more data, or disclose an exclusion. `groupaudit blocks` shows what joins them"
        ),
    )


def _most_sides_apart(side_count: int, allowed: set[tuple[int, int]]) -> int:
    """Count the sides that must all be apart from each other. If allowances name many, this is a lower bound."""
    named = sorted({side for pair in allowed for side in pair})
    searched = named[:_MOST_SEARCHED_SIDES]
    for size in range(len(searched), 0, -1):
        for chosen in combinations(searched, size):
            if allowed.isdisjoint(combinations(chosen, 2)):
                return side_count - len(named) + size
    return side_count


RULE = SplitRule(name="no-feasible-split", severities=("warning",), find=find)
