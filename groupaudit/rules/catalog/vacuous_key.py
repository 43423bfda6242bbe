"""Every row has its own identity, so the key could not show a leak."""

from groupaudit.model.dataset import Key
from groupaudit.rules.rows import offending_edges
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.view import SplitView


def find(view: SplitView, key: Key) -> Fault | None:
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
        offenders=lambda: offending_edges(view, spread.edges, key.name),
    )


RULE = KeyRule(name="vacuous-key", severities=("warning",), find=find)
