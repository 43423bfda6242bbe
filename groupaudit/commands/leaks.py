"""Which rows of a split leak, for `repair` to mend and for `score` to score apart."""

import numpy as np

from groupaudit.arrays import NO_ROWS, Bools
from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import OVERLAP_RULES, Dataset
from groupaudit.model.split import Split
from groupaudit.rules.catalog import RULES
from groupaudit.rules.catalog.neighbours import close_placements
from groupaudit.rules.running import checks_of, find_faults
from groupaudit.rules.view import SplitView


def find_leaks(data: Dataset, position: int, split: Split) -> Bools:
    """Mark the placements that have a neighbour, or an overlap that no waiver or baseline accepts.

    The `split` stands in for the one at this position in the data.
    """
    view = SplitView(data, position, split._replace(parent=None))
    view.baseline = data.baseline
    rows = [NO_ROWS]
    for rule, key in checks_of(view, RULES):
        if rule.name in OVERLAP_RULES and rule.severity == "error" and (key is None or key.claim == "apart"):
            faults = [fault for fault in find_faults(rule, key, view) if fault.severity != "waived"]
            rows += [fault.offenders().row for fault in faults if fault.offenders]
    return split.per_placement(mark(np.concatenate(rows), data.rows)) | close_placements(data.neighbours, split)
