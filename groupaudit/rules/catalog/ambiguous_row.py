"""The tables give one row different identities for a key."""

from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Offenders
from groupaudit.rules.describing import rows_on_sides
from groupaudit.rules.rows import FEW, example, offending_edges
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, listed

_MOST_LOOKED_UP = 20
_MOST_NAMED = 4


def find(view: SplitView, key: Key) -> Fault | None:
    placements = view.among(key.ambiguous)
    if not len(placements):
        return None
    edges = view.spreads[key.name].edges
    rows = view.count(placements)

    def offenders() -> Offenders:
        is_ambiguous = mark(placements, edges.size)
        return offending_edges(view, edges.where(edges.carry(is_ambiguous)), key.name)

    return Fault(
        message=f"{rows_on_sides(view, placements)} {are(rows)} given more than one {key.name}",
        advice="make the tables agree. If a row really has several, give them as a list or with --key NAME=a,b",
        rows=rows,
        examples=tuple(example(view, placement, _identities(key, edges, placement)) for placement in placements[:FEW]),
        offenders=offenders,
    )


def _identities(key: Key, edges: Edges, placement: int) -> str | None:
    """List the identities that a placement is given, or give None if they are redacted."""
    codes = edges.target[edges.sources() == placement][:_MOST_LOOKED_UP]
    names = [key.identities.show(code) for code in codes]
    return listed(sorted(name for name in names if name), _MOST_NAMED) or None


RULE = KeyRule(name="ambiguous-row", severities=("error",), phrases=Phrases(broken="ambiguous in {rows}"), find=find)
