"""One example is on two sides, under whatever ids: the same text, the same bytes or the same file."""

from functools import partial

from groupaudit.model.dataset import Key
from groupaudit.rules.describing import overlap_fault, values_of
from groupaudit.rules.known import beyond_baseline, overlap_faults
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.remedy import fix_for_overlap
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted


def find(view: SplitView, key: Key) -> list[Fault]:
    overlap = view.overlap(key.name)
    if not overlap.codes:
        return []
    is_new = beyond_baseline(view, RULE.name, key.identities, overlap.cells)
    return overlap_faults(view, overlap, is_new, partial(_describe, view, key))


def _describe(view: SplitView, key: Key, overlap: Overlap) -> Fault:
    subject = counted(overlap.codes, f"{key.name} value")
    if key.kind == "files":
        subject = f"{counted(overlap.codes, 'file')} named by {key.name}"
    excerpt_of = values_of(overlap.spread, key.identities)
    return overlap_fault(view, overlap, key.identities, subject=subject, advice="", identity_of=excerpt_of)


RULE = KeyRule(
    name="content-overlap",
    severities=("error",),
    kinds=("content", "files"),
    phrases=Phrases(
        broken="{identities:,} of {total:,} have a copy on another side",
        holds="none of {total:,} has a copy on another side",
        excused="none of {total:,} has a copy on another side, apart from what is allowed or waived",
    ),
    find=find,
    choose_fix=fix_for_overlap,
)
