"""A row has no side, or has no fold while others on its side have one."""

from groupaudit.model.findings import Example
from groupaudit.rules.rows import MOST_LONE_EXAMPLES, offending_sideless_rows
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import counted, have


def find(view: SplitView) -> Fault | None:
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
        examples=tuple(Example(*data.place(row), id=data.row_id(row), side=None) for row in first_rows),
        offenders=lambda: offending_sideless_rows(unassigned),
    )


RULE = SplitRule(name="unassigned-row", severities=("error",), stops_scoring=True, find=find)
