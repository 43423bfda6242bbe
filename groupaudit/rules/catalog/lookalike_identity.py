"""Two spellings that look alike, such as S007 and s7, are on different sides."""

from functools import partial

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, mark
from groupaudit.columns.spelling import shared_only
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Offenders
from groupaudit.rules.describing import overlap_fault
from groupaudit.rules.known import beyond_baseline, overlap_faults
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rows import offending_edges
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.spread import CellFinder
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted


def find(view: SplitView, key: Key) -> list[Fault]:
    if key.lookalikes is None:
        return []
    spread = view.spreads[key.name]
    # A family is a set of identities that look alike. It counts only if this split has two of its members.
    family = shared_only(np.where(spread.present, key.lookalikes, -1))
    if family is None:
        return []
    overlap = Overlap(spread.recoded(family), view.split.allowances(key.name))
    if not overlap.codes:
        return []
    # A baseline lists spellings, and a family is new if any of its spellings is.
    cells = spread.cells.where(_at_fault(overlap, gather(family, spread.cells.a), spread.cells.b))
    is_new_spelling = beyond_baseline(view, RULE.name, key.identities, cells)
    is_new = mark(family[is_new_spelling], overlap.spread.size)
    return overlap_faults(view, overlap, is_new, partial(_describe, view, key, family))


def _at_fault(overlap: Overlap, families: Ints, sides: Ints) -> Bools:
    finder = CellFinder(overlap.cells, len(overlap.spread.split.sides))
    return (families >= 0) & (finder.find(families, sides) >= 0)


def _describe(view: SplitView, key: Key, family: Ints, overlap: Overlap) -> Fault:
    spread = view.spreads[key.name]

    def spelling(edge: int) -> str | None:
        """Give the spelling that an edge's row has for the edge's family."""
        own = spread.edges.target[spread.edges.sources() == overlap.spread.placement_of(edge)]
        in_family = own[family[own] == overlap.spread.edges.target[edge]]
        return key.identities.show(in_family[0])

    def offenders() -> Offenders:
        """List the rows with their own spellings, and not with their families."""
        at_fault = _at_fault(overlap, gather(family, spread.edges.target), spread.side)
        return offending_edges(view, spread.edges.where(at_fault), key.name)

    fault = overlap_fault(
        view,
        overlap,
        key.identities,
        subject=counted(overlap.codes, f"look-alike {key.name} value"),
        advice="give each identity one spelling, or add --exact if these really are different",
        identity_of=spelling,
    )
    return fault._replace(offenders=offenders)


RULE = KeyRule(
    name="lookalike-identity",
    severities=("error",),
    also_against_outer=True,
    phrases=Phrases(broken="look-alikes on two sides"),
    find=find,
)
