"""A row has no membership or no side, or its value for a key is missing, damaged or disputed.

A leak could hide there.
"""

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Example, Severity
from groupaudit.rules.faults import (
    FEW,
    MOST_LONE_EXAMPLES,
    example,
    named_sides,
    offending_edges,
    offending_sideless_rows,
    rows_fault,
    values_fault,
)
from groupaudit.rules.rule import Fault, Faults, KeyRule, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, have, listed

_WHAT_POLICIES_DO = {
    "exclude": "--missing exclude leaves them out of its check",
    "block": "--missing block makes them one identity",
}
_MOST_LOOKED_UP = 20
_MOST_NAMED = 4


def _is_joined(view: SplitView) -> bool:
    return len(view.data.unknown) > 0 or any(file.kind == "members" for file in view.data.interpretation.inputs)


@SplitRule("unknown-row", applies=_is_joined, stops_scoring=True)
def find_unknown(view: SplitView) -> Faults:
    advice = "add them to it, or align the spelling of the ids with --derive"
    return rows_fault(view, view.data.unknown, are, "not in the membership table", advice)


@SplitRule("unassigned-row", stops_scoring=True)
def find_unassigned(view: SplitView) -> Faults:
    """Find the rows that have no side, or no fold while others on their side have one."""
    data = view.data
    unassigned = view.split.unassigned
    rows = data.count(unassigned)
    if rows:
        first_rows = unassigned[:MOST_LONE_EXAMPLES].tolist()
        yield Fault(
            f"{counted(rows, 'row')} {have(rows)} no side or fold",
            "give them one, or put them on the side `excluded` (--side excluded= does that for blanks)",
            rows=rows,
            examples=tuple(Example(*data.place(row), data.row_id(row), side=None) for row in first_rows),
            offenders=lambda: offending_sideless_rows(unassigned),
        )


@KeyRule("missing-identity", may_warn=True, stops_scoring=True, broken="missing in {rows}")
def find_missing_identities(view: SplitView, key: Key) -> Faults:
    """Find the rows with no identity. A `--missing` policy makes that a warning, unless a whole side has none."""
    problem = f"no {key.name}"
    policy = view.data.interpretation.missing_policy
    severity: Severity = "error"
    if policy == "fail":
        advice = "fill them in, or choose --missing exclude or --missing block. If NA or -1 is a real id, add --na ''"
    else:
        problem += f", and {_WHAT_POLICIES_DO[policy]}"
        advice = "fill them in: until then they could hide a leak"
        is_blind = ~mark(view.known_cells(key).b, view.split.side_count)
        if is_blind.any():
            problem += f"; that leaves {named_sides(view, is_blind)} with no known {key.name}"
        else:
            severity = "warning"
    return rows_fault(view, key.missing, have, problem, advice, severity)


@KeyRule("missing-content", may_warn=True, kinds=("content", "files"), broken="nothing to compare in {rows}")
def find_missing_content(view: SplitView, key: Key) -> Faults:
    """Find the rows of which no copy could be found. That is an error if it leaves much unknown."""
    pathless = np.intersect1d(key.missing, key.pathless)
    if len(view.among(pathless)):
        advice = "fill in the paths, or exclude those rows"
        return rows_fault(view, pathless, have, f"no {key.name}, and so no file to compare", advice)

    problem = f"nothing to compare under {key.name}"
    is_mostly_empty = 2 * view.per_side(view.among(key.missing)) > view.side_rows
    if is_mostly_empty.any():
        problem += f", which is over half of {named_sides(view, is_mostly_empty)}"
        advice = "name the column that holds the examples, or give that side's full table"
        return rows_fault(view, key.missing, have, problem, advice)
    advice = "if their examples are in another column, give that column one name throughout"
    return rows_fault(view, key.missing, have, problem, advice, "warning")


@KeyRule("damaged-identity", stops_scoring=True, broken="damaged in {rows}")
def find_damaged(view: SplitView, key: Key) -> Faults:
    """Find the ids that went through a float, or are a list or another value saved as text."""
    spread = view.spreads[key]
    is_damaged = mark(key.damaged, spread.size) & spread.present
    if is_damaged.any():
        problem = "a rounded float, a printed value or several ids in one cell"
        advice = (
            "export the ids again as plain text, and lists as lists (Parquet or JSON); "
            "if a value that holds , ; or | really is one id, add --exact"
        )
        yield values_fault(view, spread.where(spread.edges_to(is_damaged)), problem, advice)


@KeyRule("ambiguous-row", broken="ambiguous in {rows}")
def find_ambiguous(view: SplitView, key: Key) -> Faults:
    """Find the rows to which the tables give different identities."""
    placements = view.among(key.ambiguous)
    spread = view.spreads[key]
    edges = spread.edges
    examples = []
    for placement in placements[:FEW]:
        codes = edges.target[edges.sources() == placement][:_MOST_LOOKED_UP]
        names = sorted(filter(None, map(key.show, codes)))  # there are none once they are redacted
        examples.append(example(view, placement, listed(names, _MOST_NAMED) or None))

    advice = "make the tables agree. If a row really has several, give them as a list or with --key NAME=a,b"
    for fault in rows_fault(view, key.ambiguous, are, f"given more than one {key.name}", advice):
        yield fault._replace(
            examples=tuple(examples),
            offenders=lambda: offending_edges(view, spread.where(np.isin(edges.sources(), placements))),
        )
