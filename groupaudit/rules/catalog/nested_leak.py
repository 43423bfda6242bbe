"""An inner split uses an identity or a row that its outer split holds out."""

from groupaudit.model.dataset import Key
from groupaudit.rules.faults import overlap_fault, row_ids_fault
from groupaudit.rules.rule import Faults, KeyRule, SplitRule
from groupaudit.rules.view import SplitView

_ADVICE = "draw the inner splits from the outer training rows alone"


@KeyRule(
    "nested-leak",
    claim="apart",
    kinds=("identity", "content", "files"),
    applies=lambda view: view.is_inner,
    broken="held out, yet in an inner split",
)
def find_identities(view: SplitView, key: Key) -> Faults:
    overlap = view.against_outer.overlap(key)
    if overlap.codes:
        yield overlap_fault(view.against_outer, overlap, _ADVICE)


@SplitRule("nested-leak", applies=lambda view: view.is_inner and view.data.instances)
def find_rows(view: SplitView) -> Faults:
    for overlap in view.against_outer.repeated_ids:
        if overlap.codes:
            yield row_ids_fault(view.against_outer, overlap, _ADVICE)
            break
