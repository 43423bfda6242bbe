"""Which rows of a split leak, for `repair` to mend and for `score` to score apart."""

import numpy as np

from groupaudit.arrays import Bools
from groupaudit.columns.spelling import shared_only
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.view import SplitView


def find_leaks(data: Dataset, position: int, split: Split) -> Bools:
    """Mark the placements that share an identity, a look-alike or a row id against the claim.

    The `split` stands in for the one at this position in the data.
    """
    view = SplitView(data, position, split)
    overlaps = list(view.repeated_ids)
    for key in data.apart_keys:
        overlaps.append(view.overlap(key))
        if key.lookalikes is not None:
            overlaps.append(Overlap(view.spreads[key].recoded(shared_only(key.lookalikes)), key.name))
    leaks = np.zeros(len(split.side), bool)
    for overlap in overlaps:
        if overlap.codes:
            leaks |= overlap.placements
    return leaks
