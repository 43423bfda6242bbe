"""An identity is on two sides, or one example is under whatever ids: the same text, bytes or file."""

from functools import partial

from groupaudit.model.dataset import Key
from groupaudit.rules.faults import (
    new_and_known,
    overlap_fault,
)
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted


def find(rule: str, view: SplitView, key: Key) -> list[Fault]:
    def describe(part: Overlap) -> Fault:
        subjects = {
            "identity": "",
            "content": counted(part.codes, f"{key.name} value"),
            "files": f"{counted(part.codes, 'file')} named by {key.name}",
        }
        return overlap_fault(view, part, subject=subjects[key.kind])

    overlap = view.overlap(key.name)
    return new_and_known(view, overlap, view.beyond_baseline(rule, key.identities, overlap.cells), describe)


IDENTITY_OVERLAP = KeyRule(
    name="identity-overlap",
    claims=("apart",),
    holds="none of {total:,} shared",
    excused="none of {total:,} shared, apart from what is allowed or waived",
    broken="{identities:,} of {total:,} shared",
    find=partial(find, "identity-overlap"),
)
CONTENT_OVERLAP = KeyRule(
    name="content-overlap",
    kinds=("content", "files"),
    holds="none of {total:,} has a copy on another side",
    excused="none of {total:,} has a copy on another side, apart from what is allowed or waived",
    broken="{identities:,} of {total:,} have a copy on another side",
    find=partial(find, "content-overlap"),
)
