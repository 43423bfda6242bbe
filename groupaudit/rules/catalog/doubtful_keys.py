"""A key passes, but may be the wrong one: it is unique to each row, or holds only within its scope."""

from groupaudit.model.dataset import Key
from groupaudit.model.shell import quoted
from groupaudit.rules.faults import offending_edges, overlap_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.view import SplitView


def find_vacuous(view: SplitView, key: Key) -> Fault | None:
    """Warn if every row has its own identity, so that the key could not show a leak."""
    spread = view.spreads[key.name]
    if spread.codes != spread.cells.weight.sum():
        return None
    some_row_has_none = spread.edges.first().min() < 0
    if some_row_has_none:
        return None
    return Fault(
        message=f"every row has its own {key.name}, so it cannot show a leak: is this the right column?",
        advice="if it is, add --ignore vacuous-key",
        identities=spread.codes,
        rows=view.rows,
        offenders=lambda: offending_edges(view, spread.column),
    )


def find_scoped_overlap(view: SplitView, key: Key) -> Fault | None:
    """Warn if the last part of a scoped key is on two sides: patient 1 at two sites, under `-k site/patient`."""
    part = key.last_part
    if part is None:
        return None
    overlap = Overlap(view.spread(part), view.split.allowances(key.name))
    if not overlap.codes:
        return None
    advice = f"if {part.name} ids are global, this is a leak: check with --key {quoted(part.name)}"
    fault = overlap_fault(view, overlap, advice)
    return fault._replace(message=f"if its scope is ignored, {fault.message}")


VACUOUS = KeyRule(name="vacuous-key", severities=("warning",), find=find_vacuous)
SCOPED = KeyRule(name="scoped-overlap", severities=("warning",), claims=("apart",), find=find_scoped_overlap)
