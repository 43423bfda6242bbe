"""Sum the rows' hashes into a count and digests for each side. No order of rows, columns or files changes a sum."""

import json
import os

import numpy as np

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.counting import tally
from groupaudit.locking.facets import hash_facets
from groupaudit.locking.lock import (
    EXCLUDED,
    FIRST_VERSION,
    LOCK_VERSION,
    UNASSIGNED,
    Lock,
    LockedRows,
    LockedSplit,
    digest,
)
from groupaudit.locking.lockfile import split_as_json
from groupaudit.locking.paths import below_shared_folder
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split
from groupaudit.model.usual_sides import USUAL_SIDES

_HASH_RANGE = 2**64


def make_lock(data: Dataset, version: int = LOCK_VERSION) -> Lock:
    """Take the fingerprints of every split. The caller adds the columns that they are of."""
    facets = hash_facets(data, version)
    stored_names = stored_side_names(data, version)
    splits = tuple(_lock_split(split, stored_names, facets, data.weight) for split in data.splits)
    return Lock(version, splits)


def fingerprint(lock: Lock) -> str:
    """Give one digest that stands for the whole lock, whatever the order of its splits."""
    splits = sorted(json.dumps(split_as_json(split), sort_keys=True) for split in lock.splits)
    return digest(f"[{', '.join(splits)}]")


def stored_side_names(data: Dataset, version: int) -> dict[str, str]:
    """Give the name under which a lock stores each side: a usual word as it is, and any other name as a digest."""
    names = {side.name for split in data.splits for side in split.sides}
    unusual = list(names - USUAL_SIDES)
    spellings = unusual
    if data.sides_are_paths and version != FIRST_VERSION:
        spellings = below_shared_folder([os.path.abspath(name).lower() for name in unusual])
    digests = dict(zip(unusual, map(digest, spellings), strict=True))
    return {name: digests.get(name, name) for name in names}


def _lock_split(
    split: Split, stored_names: dict[str, str], facets: dict[str, Hashes], weight: Ints | None
) -> LockedSplit:
    names = [*(stored_names[side.name] for side in split.sides), EXCLUDED, UNASSIGNED]
    split = _with_every_row_placed(split)
    weights = None if weight is None else split.per_placement(weight)

    counts = tally(split.side, len(names), weights).tolist()
    totals: dict[str, list[int]] = {}
    for facet, hashes in facets.items():
        summands = split.per_placement(hashes).view(np.int64)
        if weights is not None:
            summands = summands * weights
        totals[facet] = tally(split.side, len(names), summands).tolist()

    sides = {
        name: _locked_rows(counts[position], {facet: by_side[position] for facet, by_side in totals.items()})
        for position, name in enumerate(names)
        if counts[position]
    }
    whole = _locked_rows(sum(counts), {facet: sum(by_side) for facet, by_side in totals.items()})
    return LockedSplit(whole, sides)


def _with_every_row_placed(split: Split) -> Split:
    """Place the excluded rows, and then the unassigned ones, on two more sides after the real ones."""
    if split.rows is None:
        return split
    excluded_side = np.full(len(split.excluded), len(split.sides), np.int32)
    unassigned_side = np.full(len(split.unassigned), len(split.sides) + 1, np.int32)
    return split._replace(
        rows=np.concatenate([split.rows, split.excluded, split.unassigned]),
        side=np.concatenate([split.side, excluded_side, unassigned_side]),
    )


def _locked_rows(rows: int, totals: dict[str, int]) -> LockedRows:
    return LockedRows(rows, {facet: digest(f"{rows} {total % _HASH_RANGE}") for facet, total in totals.items()})
