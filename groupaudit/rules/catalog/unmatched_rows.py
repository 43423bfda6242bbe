"""A row is not in the membership table, or has no side, or has no fold while others on its side have one."""

from groupaudit.model.findings import Example
from groupaudit.rules.faults import MOST_LONE_EXAMPLES, offending_sideless_rows, rows_fault
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, have


def find_unknown(view: SplitView) -> Fault | None:
    advice = "add them to it, or align the spelling of the ids with --derive"
    return rows_fault(view, view.data.unknown, are, "not in the membership table", advice)


def is_joined(view: SplitView) -> bool:
    return len(view.data.unknown) > 0 or any(file.kind == "members" for file in view.data.interpretation.inputs)


def find_unassigned(view: SplitView) -> Fault | None:
    data = view.data
    unassigned = view.split.unassigned
    rows = data.count(unassigned)
    if not rows:
        return None
    first_rows = unassigned[:MOST_LONE_EXAMPLES].tolist()
    return Fault(
        message=f"{counted(rows, 'row')} {have(rows)} no side or fold",
        advice="give them one, or put them on the side `excluded` (--side excluded= does that for blanks)",
        rows=rows,
        examples=tuple(Example(*data.place(row), data.row_id(row), side=None) for row in first_rows),
        offenders=lambda: offending_sideless_rows(unassigned),
    )


UNKNOWN = SplitRule(name="unknown-row", applies=is_joined, stops_scoring=True, find=find_unknown)
UNASSIGNED = SplitRule(name="unassigned-row", stops_scoring=True, find=find_unassigned)
