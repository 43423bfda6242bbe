"""Two spellings that look alike, such as S007 and s7, are on different sides."""

import numpy as np

from groupaudit.arrays.counting import gather
from groupaudit.columns.spelling import shared_only
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Offenders
from groupaudit.rules.describing import overlap_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rows import offending_edges
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.spread import CellFinder
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted


def find(view: SplitView, key: Key) -> Fault | None:
    if key.lookalikes is None:
        return None
    spread = view.spreads[key.name]
    # A family is a set of identities that look alike. It counts only if this split has two of its members.
    family = shared_only(np.where(spread.present, key.lookalikes, -1))
    if family is None:
        return None
    overlap = Overlap(spread.recoded(family), view.split.allowances(key.name))
    if not overlap.codes:
        return None

    def spelling(edge: int) -> str | None:
        """Give the spelling that an edge's row has for the edge's family."""
        own = spread.edges.target[spread.edges.sources() == overlap.spread.placement_of(edge)]
        in_family = own[family[own] == overlap.spread.edges.target[edge]]
        return key.identities.show(in_family[0])

    def offenders() -> Offenders:
        """List the rows with their own spellings, and not with their families."""
        finder = CellFinder(overlap.cells, len(view.split.sides))
        families = gather(family, spread.edges.target)
        at_fault = (families >= 0) & (finder.find(families, spread.side) >= 0)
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
