"""An inner split uses a row that its outer split holds out."""

from groupaudit.rules.catalog.nested_identity import ADVICE
from groupaudit.rules.describing import row_ids_fault
from groupaudit.rules.rule import Fault, SplitRule
from groupaudit.rules.view import SplitView


def find(view: SplitView) -> Fault | None:
    for repeated in view.against_outer.repeated_ids:
        if repeated.overlap.codes:
            return row_ids_fault(view.against_outer, repeated, advice=ADVICE)
    return None


def is_inner_with_row_ids(view: SplitView) -> bool:
    return view.is_inner and bool(view.data.instances)


RULE = SplitRule(name="nested-leak", severities=("error",), applies=is_inner_with_row_ids, find=find)
