"""A file names a side, and gives it no rows."""

from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, have, listed, shortened


def find(view: SplitView) -> Fault | None:
    names = [shortened(name) for name in view.split.empty_sides]
    if not names:
        return None
    return Fault(
        message=f"{listed(names)} {are(len(names))} named as a side but {have(len(names))} no rows",
        advice="check that the file was written whole",
    )


RULE = SplitRule(name="empty-side", severities=("warning",), find=find)
