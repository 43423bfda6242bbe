"""An identity is on two sides, and a waiver accepts that."""

from collections import Counter

import numpy as np

from groupaudit.arrays.counting import Cells, mark
from groupaudit.model.dataset import Key
from groupaudit.rules.rows import offending_edges
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.spread import CellFinder, Spread, count_codes
from groupaudit.rules.view import SplitView, WaivedOverlap
from groupaudit.wording import counted, listed, shortened

_MOST_NAMED = 3


def find(view: SplitView, key: Key) -> Fault | None:
    waived = [overlap for overlap in view.waived_overlaps if overlap.waiver.key == key.name]
    if not waived:
        return None
    spread = view.spreads[key.name]
    cells = _waived_cells(spread, waived)
    return Fault(
        message=_message(view, key, waived, identities=count_codes(cells)),
        identities=count_codes(cells),
        rows=int(cells.weight.sum()),
        offenders=lambda: offending_edges(view, spread.edges.where(spread.edges_in(cells)), key.name),
    )


def _waived_cells(spread: Spread, waived: list[WaivedOverlap]) -> Cells:
    """Give each cell once, though two waivers may cover it."""
    codes = np.concatenate([overlap.cells.a for overlap in waived])
    sides = np.concatenate([overlap.cells.b for overlap in waived])
    positions = CellFinder(spread.cells, len(spread.split.sides)).find(codes, sides)
    return spread.cells.where(mark(positions, len(spread.cells.a)))


def _message(view: SplitView, key: Key, waived: list[WaivedOverlap], *, identities: int) -> str:
    """Give a few waivers in full, and sum up more by their commonest reasons."""
    if len(waived) <= _MOST_NAMED:
        return "; ".join(_describe(view, key, overlap) for overlap in waived)
    reasons = Counter(overlap.waiver.reason for overlap in waived).most_common()
    phrases = [f"{shortened(reason)} ({counted(count, 'waiver')})" for reason, count in reasons]
    return f"{counted(identities, f'{key.name} value')} on two sides: {listed(phrases, _MOST_NAMED)}"


def _describe(view: SplitView, key: Key, overlap: WaivedOverlap) -> str:
    waiver = overlap.waiver
    identity = key.identities.show(waiver.identity) or f"(waiver {waiver.number})"
    sides = " and ".join(shortened(view.split.sides[side].name) for side in overlap.cells.b)
    return f"{key.name} {shortened(identity)} in {sides}: {waiver.reason}"


RULE = KeyRule(
    name="identity-overlap",
    severities=("waived",),
    claims=("apart",),
    also_against_outer=True,
    find=find,
)
