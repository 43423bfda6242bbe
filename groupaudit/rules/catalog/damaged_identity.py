"""An id went through a float, or is a list or another value saved as text, so it no longer equals its intact self."""

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Key
from groupaudit.rules.describing import values_of
from groupaudit.rules.rows import examples_by_code, offending_edges
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted

_PROBLEM = "a rounded float, a printed value or several ids in one cell"
_ADVICE = (
    "export the ids again as plain text, and lists as lists (Parquet or JSON); "
    "if a value that holds , ; or | really is one id, add --exact"
)


def find(view: SplitView, key: Key) -> Fault | None:
    if not len(key.damaged):
        return None
    spread = view.spreads[key.name]
    damaged = mark(key.damaged, spread.size) & spread.present
    count = int(np.count_nonzero(damaged))
    if not count:
        return None
    flagged = spread.edges_to(damaged)
    return Fault(
        message=f"{counted(count, f'{key.name} value')} {are(count)} {_PROBLEM}",
        advice=_ADVICE,
        identities=count,
        rows=spread.rows(flagged),
        examples=examples_by_code(view, spread, flagged, values_of(spread, key.identities)),
        offenders=lambda: offending_edges(view, spread.edges.where(flagged), key.name),
    )


RULE = KeyRule(
    name="damaged-identity",
    severities=("error",),
    stops_scoring=True,
    phrases=Phrases(broken="damaged in {rows}"),
    find=find,
)
