"""Under `--seen`, a val or test identity is not in train."""

from groupaudit.model.dataset import Key
from groupaudit.rules.faults import rows_on_sides, values_fault
from groupaudit.rules.overlap import placements_in
from groupaudit.rules.rule import Faults, KeyRule
from groupaudit.rules.view import SplitView


@KeyRule(
    "unenrolled-identity",
    claim="seen",
    holds="all {total:,} are in train",
    broken="{identities:,} of {total:,} not in train",
)
def find(view: SplitView, key: Key) -> Faults:
    spread = view.spreads[key]
    is_stranger = spread.present & ~spread.has(view.split.with_role("train"))
    if is_stranger.any():
        strangers = spread.where(spread.edges_to(is_stranger))
        problem = f"tested but never in train: {rows_on_sides(view, placements_in(strangers.edges))}"
        advice = "enrol them with training rows, or put their rows on the side `excluded`"
        yield values_fault(view, strangers, problem, advice)
