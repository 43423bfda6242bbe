"""Two spellings that look alike, such as S007 and s7, are on different sides."""

from itertools import starmap

import numpy as np

from groupaudit.arrays.counting import Cells, mark
from groupaudit.columns.spelling import shared_only
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Example
from groupaudit.rules.faults import example, first_edges, new_and_known, offending_edges, overlap_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.spread import find_cells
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

    def spellings_in(part: Overlap) -> Cells:
        """Give the cells of the spellings whose families are at fault on the same sides."""
        return spread.cells.where(find_cells(part.cells, family[spread.cells.a], spread.cells.b) >= 0)

    def with_own_spelling(placement: int, family_code: int) -> Example:
        own = spread.edges.target[spread.edges.sources() == placement]
        return example(view, placement, key.identities.show(own[family[own] == family_code][0]))

    def describe(part: Overlap) -> Fault:
        """Count the families, but show and list the rows with their own spellings."""
        advice = "give each identity one spelling, or add --exact if these really are different"
        fault = overlap_fault(view, part, advice, subject=counted(part.codes, f"look-alike {key.name} value"))
        return fault._replace(
            examples=tuple(starmap(with_own_spelling, first_edges(view, part.spread.edges.where(part.flagged)))),
            offenders=lambda: offending_edges(view, spread.where(spread.edges_in(spellings_in(part)))),
        )

    # A baseline lists spellings, and a family is new if any of its spellings is.
    is_new_spelling = view.beyond_baseline(RULE.name, key.identities, spellings_in(overlap))
    return new_and_known(view, overlap, mark(family[is_new_spelling], overlap.spread.size), describe)


RULE = KeyRule(name="lookalike-identity", also_against_outer=True, broken="look-alikes on two sides", find=find)
