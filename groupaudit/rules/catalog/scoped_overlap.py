"""The last part of a scoped key is on two sides: patient 1 at two sites, under `-k site/patient`."""

from groupaudit.model.dataset import Key
from groupaudit.model.shell import quoted
from groupaudit.rules.describing import identities_fault
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.rule import Fault, KeyRule
from groupaudit.rules.view import SplitView


def find(view: SplitView, key: Key) -> Fault | None:
    part = key.last_part
    if part is None:
        return None
    overlap = Overlap(view.spread(part), view.split.allowances(key.name))
    if not overlap.codes:
        return None
    advice = f"if {part.name} ids are global, this is a leak: check with --key {quoted(part.name)}"
    fault = identities_fault(view, overlap, part, advice=advice)
    return fault._replace(message=f"if its scope is ignored, {fault.message}")


RULE = KeyRule(name="scoped-overlap", severities=("warning",), claims=("apart",), find=find)
