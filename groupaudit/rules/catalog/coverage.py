"""What the splits leave out, and whom they test more than once."""

from groupaudit.rules.faults import offending_sideless_rows
from groupaudit.rules.rule import AuditRule, Fault, Faults, Results, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted, have, listed, percent, shortened


@SplitRule("excluded-rows", severity="warning")
def find_excluded_rows(view: SplitView) -> Faults:
    """Find the rows on the side `excluded` or `unused`."""
    excluded = view.split.excluded
    rows = view.data.count(excluded)
    if rows:
        all_rows = rows + view.rows + view.data.count(view.split.unassigned)
        yield Fault(
            f"{counted(rows, 'row')} ({percent(rows, all_rows)}) {are(rows)} excluded, and so not judged",
            "state the exclusion beside the results",
            rows=rows,
            offenders=lambda: offending_sideless_rows(excluded),
        )


@SplitRule("empty-side", severity="warning")
def find_empty_sides(view: SplitView) -> Faults:
    """Find the sides that are named but have no rows."""
    names = [shortened(name) for name in view.split.empty_sides]
    if names:
        yield Fault(
            f"{listed(names)} {are(len(names))} named as a side but {have(len(names))} no rows",
            "check that the file was written whole",
        )


@AuditRule("repeated-test", severity="warning")
def find_repeated_tests(results: Results) -> Faults:
    """Find the identities that are held out in several splits, whose scores are then not independent."""
    repeated = [counts for counts in results.held_out if counts.more_often]
    phrases = []
    for key, never, once, more_often in repeated:
        subject = counted(more_often, f"{key} value")
        phrases.append(f"{subject} {are(more_often)} held out in several splits, {once:,} once and {never:,} never")
    if repeated:
        advice = "do not treat the splits' scores as independent; k folds hold each identity out exactly once"
        yield Fault("; ".join(phrases), advice, identities=repeated[0].more_often)
