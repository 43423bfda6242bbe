"""An identity is on two sides."""

from functools import partial

from groupaudit.model.dataset import Key
from groupaudit.rules.describing import identities_fault
from groupaudit.rules.known import beyond_baseline, overlap_faults
from groupaudit.rules.remedy import fix_for_overlap
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView


def find(view: SplitView, key: Key) -> list[Fault]:
    overlap = view.overlap(key.name)
    if not overlap.codes:
        return []
    is_new = beyond_baseline(view, RULE.name, key.identities, overlap.cells)
    return overlap_faults(view, overlap, is_new, partial(identities_fault, view, column=key.identities))


RULE = KeyRule(
    name="identity-overlap",
    severities=("error",),
    claims=("apart",),
    phrases=Phrases(
        broken="{identities:,} of {total:,} shared",
        holds="none of {total:,} shared",
        excused="none of {total:,} shared, apart from what is allowed or waived",
    ),
    find=find,
    choose_fix=fix_for_overlap,
)
