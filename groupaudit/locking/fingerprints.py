"""Sum the rows' hashes into a count and digests for each side. No order of rows, columns or files changes a sum."""

import json
import os

import numpy as np

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.counting import tally
from groupaudit.locking.facets import hash_facets
from groupaudit.locking.lockfile import FIRST_VERSION, LOCK_VERSION, UNPLACED, LockedRows, LockedSplit, digest
from groupaudit.locking.portable import below_shared_folder
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import USUAL_SIDES
from groupaudit.model.split import Split


def make_lock(data: Dataset, version: int = LOCK_VERSION) -> list[LockedSplit]:
    """Take the fingerprints of every split."""
    facets = hash_facets(data, version)
    stored_names = stored_side_names(data, version)
    return [_lock_split(split, stored_names, facets, data.weight) for split in data.splits]


def fingerprint(splits: list[LockedSplit]) -> str:
    """Give one digest that stands for the whole lock, whatever the order of its splits."""
    texts = sorted(json.dumps(split, sort_keys=True) for split in splits)
    return digest(f"[{', '.join(texts)}]")


def stored_side_names(data: Dataset, version: int) -> dict[str, str]:
    """Give the name under which a lock stores each side: a usual word as it is, and any other name as a digest."""
    unusual = list({side.name for split in data.splits for side in split.sides} - USUAL_SIDES)
    spellings = unusual
    if data.sides_are_paths and version != FIRST_VERSION:
        spellings = below_shared_folder([os.path.abspath(name).lower() for name in unusual])
    return {name: name for name in USUAL_SIDES} | dict(zip(unusual, map(digest, spellings), strict=True))


def _lock_split(
    split: Split, stored_names: dict[str, str], facets: dict[str, Hashes], weight: Ints | None
) -> LockedSplit:
    names = [stored_names[side.name] for side in split.sides]
    if split.rows is not None:
        further_sides = np.repeat(np.array([0, 1], np.int32), [len(split.excluded), len(split.unassigned)]) + len(names)
        rows = np.concatenate([split.rows, split.excluded, split.unassigned])
        split = split._replace(rows=rows, side=np.concatenate([split.side, further_sides]))
        names += UNPLACED

    weights = None if weight is None else split.per_placement(weight)
    counts = tally(split.side, len(names), weights)
    totals = {}
    for facet, hashes in facets.items():
        summands = split.per_placement(hashes).view(np.int64)
        if weights is not None:
            summands = summands * weights
        totals[facet] = tally(split.side, len(names), summands).view(np.uint64)

    def locked_rows(sides: int | slice) -> LockedRows:
        """Sum up one side or all of them. The sums of hashes wrap round at 2^64."""
        rows = int(counts[sides].sum())
        digests = {facet: digest(f"{rows} {by_side[sides].sum()}") for facet, by_side in totals.items()}
        return {"rows": rows, "digests": digests}

    sides = {name: locked_rows(position) for position, name in enumerate(names) if counts[position]}
    return {**locked_rows(slice(None)), "sides": sides}
