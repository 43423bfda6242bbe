"""A key passes, but may be the wrong one: it is unique to each row, or holds only within its scope."""

from groupaudit.model.dataset import Key
from groupaudit.model.shell import quoted
from groupaudit.rules.faults import offending_edges, overlap_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, Faults, KeyRule
from groupaudit.rules.view import SplitView


@KeyRule("vacuous-key", severity="warning")
def find_vacuous(view: SplitView, key: Key) -> Faults:
    """Warn if every row has its own identity, so that the key could not show a leak."""
    spread = view.spreads[key]
    is_unique = spread.codes == spread.cells.weight.sum()
    if is_unique and spread.edges.first().min() >= 0:  # and no row is without one
        yield Fault(
            f"every row has its own {key.name}, so it cannot show a leak: is this the right column?",
            "if it is, add --ignore vacuous-key",
            identities=spread.codes,
            rows=view.rows,
            offenders=lambda: offending_edges(view, spread.column),
        )


@KeyRule("scoped-overlap", severity="warning", claim="apart")
def find_scoped_overlap(view: SplitView, key: Key) -> Faults:
    """Warn if the last part of a scoped key is on two sides: patient 1 at two sites, under `-k site/patient`."""
    part = key.last_part
    if part:
        overlap = Overlap(view.spread(part), key.name)
        if overlap.codes:
            advice = f"if {part.name} ids are global, this is a leak: check with --key {quoted(part.name)}"
            fault = overlap_fault(view, overlap, advice)
            yield fault._replace(message=f"if its scope is ignored, {fault.message}")
