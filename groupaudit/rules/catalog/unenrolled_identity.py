"""Under `--seen`, a val or test identity is not in train."""

import numpy as np

from groupaudit.model.dataset import Key
from groupaudit.rules.describing import rows_on_sides, values_of
from groupaudit.rules.rows import examples_by_code, offending_edges
from groupaudit.rules.rule import Fault, KeyRule, Phrases
from groupaudit.rules.spread import train_sides
from groupaudit.rules.view import SplitView
from groupaudit.wording import are, counted


def find(view: SplitView, key: Key) -> Fault | None:
    spread = view.spreads[key.name]
    is_train = train_sides(view.split)
    strangers = spread.has(~is_train) & ~spread.has(is_train)
    count = int(np.count_nonzero(strangers))
    if not count:
        return None
    flagged = spread.edges_to(strangers)
    placements = np.flatnonzero(spread.edges.touching(flagged))
    subject = counted(count, f"{key.name} value")
    return Fault(
        message=f"{subject} {are(count)} tested but never in train: {rows_on_sides(view, placements)}",
        advice="enrol them with training rows, or put their rows on the side `excluded`",
        identities=count,
        rows=view.count(placements),
        examples=examples_by_code(view, spread, flagged, values_of(spread, key.identities)),
        offenders=lambda: offending_edges(view, spread.edges.where(flagged), key.name),
    )


RULE = KeyRule(
    name="unenrolled-identity",
    severities=("error",),
    claims=("seen",),
    phrases=Phrases(broken="{identities:,} of {total:,} not in train", holds="all {total:,} are in train"),
    find=find,
)
