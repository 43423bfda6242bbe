"""An inner split uses an identity that its outer split holds out."""

from groupaudit.model.dataset import Key
from groupaudit.rules.describing import identities_fault
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView

ADVICE = "draw the inner splits from the outer training rows alone"


def find(view: SplitView, key: Key) -> Fault | None:
    overlap = view.against_outer.overlap(key.name)
    if not overlap.codes:
        return None
    return identities_fault(view.against_outer, overlap, key.identities, advice=ADVICE)


def is_inner(view: SplitView) -> bool:
    return view.is_inner


RULE = KeyRule(
    name="nested-leak",
    severities=("error",),
    claims=("apart",),
    kinds=("identity", "content", "files"),
    applies=is_inner,
    phrases=Phrases(broken="held out, yet in an inner split"),
    find=find,
)
