"""Tell the overlaps that a baseline lists from those that are new, or have grown."""

from collections.abc import Callable

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.counting import Cells, gather, mark
from groupaudit.model.baseline import OVERLAP_RULES, Scope
from groupaudit.model.column import CodedColumn
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault
from groupaudit.rules.spread import CellFinder
from groupaudit.rules.view import SplitView

Describe = Callable[[Overlap], Fault]


def beyond_baseline(view: SplitView, rule: str, column: CodedColumn, cells: Cells) -> Bools:
    """Tell for each code whether one of its cells has more rows than are listed. With no baseline, every cell has."""
    listed = view.listed_cells(rule, column)
    if listed is None:
        return mark(cells.a, column.size)
    positions = CellFinder(listed, len(view.split.sides)).find(cells.a, cells.b)
    listed_rows = gather(listed.weight, positions, none=0)
    return mark(cells.a[(positions < 0) | (cells.weight > listed_rows)], column.size)


def overlap_faults(view: SplitView, overlap: Overlap, is_new: Bools, describe: Describe) -> list[Fault]:
    """Describe the codes that are new, and then the others, if there are any of each."""
    return [*new_faults(view, overlap.only(is_new), describe), *known_faults(overlap.only(~is_new), describe)]


def new_faults(view: SplitView, overlap: Overlap, describe: Describe) -> list[Fault]:
    if not overlap.codes:
        return []
    fault = describe(overlap)
    if view.baseline is None:
        return [fault]
    return [fault._replace(message=f"{fault.message}, beyond the baseline")]


def known_faults(overlap: Overlap, describe: Describe) -> list[Fault]:
    if not overlap.codes:
        return []
    fault = describe(overlap)
    return [fault._replace(message=f"{fault.message}, as in the baseline", advice="", examples=(), in_baseline=True)]


def matched_entries(view: SplitView, rule: str, fault: Fault) -> Ints:
    """Find the baseline's entries that a fault shows to occur still, whether or not they have grown."""
    if view.baseline is None or rule not in OVERLAP_RULES or fault.offenders is None:
        return NO_ROWS
    offenders = fault.offenders()
    listed = view.baseline.listed.get(Scope(rule, view.position, offenders.column or ""))
    if listed is None:
        return NO_ROWS
    return listed.entry[np.isin(listed.code, offenders.identity)]
