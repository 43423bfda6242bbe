"""What the splits leave out, and whom they test more than once."""

from collections.abc import Iterator

from groupaudit.rules.faults import offending_sideless_rows
from groupaudit.rules.rule import AuditRule, Fault, Results, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, have, listed, percent, shortened


def find_excluded_rows(view: SplitView) -> Fault | None:
    """Find the rows on the side `excluded` or `unused`."""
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
    """Find the sides that are named but have no rows."""
    names = [shortened(name) for name in view.split.empty_sides]
    if not names:
        return None
    return Fault(
        message=f"{listed(names)} {are(len(names))} named as a side but {have(len(names))} no rows",
        advice="check that the file was written whole",
    )


EXCLUDED_ROWS = SplitRule(name="excluded-rows", severities=("warning",), find=find_excluded_rows)
EMPTY_SIDE = SplitRule(name="empty-side", severities=("warning",), find=find_empty_sides)


def find_repeated_tests(results: Results) -> Iterator[Fault]:
    """Find the identities that are held out in several splits, whose scores are then not independent."""
    repeated = [counts for counts in results.held_out if counts.more_often]
    phrases = []
    for key, never, once, more_often in repeated:
        subject = counted(more_often, f"{key} value")
        phrases.append(f"{subject} {are(more_often)} held out in several splits, {once:,} once and {never:,} never")
    if repeated:
        advice = "do not treat the splits' scores as independent; k folds hold each identity out exactly once"
        yield Fault("; ".join(phrases), advice, identities=repeated[0].more_often)


REPEATED_TEST = AuditRule(name="repeated-test", severities=("warning",), find=find_repeated_tests)
