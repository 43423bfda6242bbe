"""An inner split uses an identity or a row that its outer split holds out."""

from groupaudit.model.dataset import Key
from groupaudit.rules.faults import overlap_fault, row_ids_fault
from groupaudit.rules.rule import Fault, KeyRule, SplitRule
from groupaudit.rules.view import SplitView

_ADVICE = "draw the inner splits from the outer training rows alone"


def find_identities(view: SplitView, key: Key) -> Fault | None:
    overlap = view.against_outer.overlap(key.name)
    if not overlap.codes:
        return None
    return overlap_fault(view.against_outer, overlap, _ADVICE)


def find_rows(view: SplitView) -> Fault | None:
    for overlap in view.against_outer.repeated_ids:
        if overlap.codes:
            return row_ids_fault(view.against_outer, overlap, _ADVICE)
    return None


OF_IDENTITIES = KeyRule(
    name="nested-leak",
    claims=("apart",),
    kinds=("identity", "content", "files"),
    applies=lambda view: view.is_inner,
    broken="held out, yet in an inner split",
    find=find_identities,
)
OF_ROWS = SplitRule(
    name="nested-leak", applies=lambda view: view.is_inner and bool(view.data.instances), find=find_rows
)
