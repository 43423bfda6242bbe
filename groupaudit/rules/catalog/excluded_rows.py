"""Rows are on the side `excluded` or `unused`."""

from groupaudit.rules.rows import offending_sideless_rows
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, percent


def find(view: SplitView) -> Fault | None:
    excluded = view.split.excluded
    rows = view.data.count(excluded)
    if not rows:
        return None
    all_rows = rows + view.rows + view.data.count(view.split.unassigned)
    return Fault(
        message=f"{counted(rows, 'row')} ({percent(rows, all_rows)}) {are(rows)} excluded, and so not judged",
        advice="state the exclusion beside the results",
        rows=rows,
        offenders=lambda: offending_sideless_rows(excluded),
    )


RULE = SplitRule(name="excluded-rows", severities=("warning",), find=find)
