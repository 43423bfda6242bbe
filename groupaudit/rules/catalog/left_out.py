"""What a split leaves out: rows on the side `excluded` or `unused`, and sides that are named but have no rows."""

from groupaudit.rules.faults import offending_sideless_rows
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, have, listed, percent, shortened


def find_excluded_rows(view: SplitView) -> Fault | None:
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


def find_empty_sides(view: SplitView) -> Fault | None:
    names = [shortened(name) for name in view.split.empty_sides]
    if not names:
        return None
    return Fault(
        message=f"{listed(names)} {are(len(names))} named as a side but {have(len(names))} no rows",
        advice="check that the file was written whole",
    )


EXCLUDED_ROWS = SplitRule(name="excluded-rows", severities=("warning",), find=find_excluded_rows)
EMPTY_SIDE = SplitRule(name="empty-side", severities=("warning",), find=find_empty_sides)
