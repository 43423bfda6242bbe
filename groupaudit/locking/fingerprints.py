"""Sum the rows' hashes into a count and digests for each side, and say how those differ from a lock's.

No order of rows, columns or files changes a sum.
"""

import json
import os
from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.counting import codes_up_to, tally
from groupaudit.locking.facets import below_shared_folder, hash_facets
from groupaudit.locking.lockfile import (
    COMBINATIONS,
    FIRST_VERSION,
    LOCK_VERSION,
    PLAIN_SIDES,
    ROWS,
    UNPLACED,
    Lock,
    LockedRows,
    LockedSplit,
    digest,
)
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.model.names import USUAL_SIDES
from groupaudit.model.split import Split
from groupaudit.wording import counted, listed

_MOST_SIDES_NAMED = 5
_NO_ROWS: LockedRows = {"rows": 0, "digests": {}}


def make_lock(data: Dataset, frozen: Sequence[str] = (), version: int = LOCK_VERSION) -> list[LockedSplit]:
    """Take the fingerprints of every split: of all its sides, or only of those with the stored names `frozen`."""
    facets = hash_facets(data, version)
    stored_names = stored_side_names(data, version)
    return [_lock_split(split, stored_names, facets, data.weight, frozen) for split in data.splits]


def fingerprint(splits: list[LockedSplit]) -> str:
    """Give one digest that stands for the whole lock, whatever the order of its splits."""
    texts = sorted(json.dumps(split, sort_keys=True) for split in splits)
    return digest(f"[{', '.join(texts)}]")


def stored_side_names(data: Dataset, version: int = LOCK_VERSION) -> dict[str, str]:
    """Give the name under which a lock stores each side: a usual word as it is, and any other name as a digest."""
    unusual = list({name for split in data.splits for name in split.side_names} - USUAL_SIDES)
    spellings = unusual
    if data.sides_are_paths and version != FIRST_VERSION:
        spellings = below_shared_folder([os.path.abspath(name).lower() for name in unusual])
    return {name: name for name in USUAL_SIDES} | dict(zip(unusual, map(digest, spellings), strict=True))


def _lock_split(
    split: Split, stored_names: dict[str, str], facets: dict[str, Hashes], weight: Ints | None, frozen: Sequence[str]
) -> LockedSplit:
    names = [stored_names[name] for name in split.side_names]
    if split.rows is not None:
        further_sides = np.repeat(codes_up_to(2), [len(split.excluded), len(split.unassigned)]) + len(names)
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

    def locked_rows(sides: int | list[int]) -> LockedRows:
        """Sum up one side or several. The sums of hashes wrap round at 2^64."""
        rows = int(counts[sides].sum())
        digests = {facet: digest(f"{rows} {by_side[sides].sum()}") for facet, by_side in totals.items()}
        return {"rows": rows, "digests": digests}

    locked = [side for side, name in enumerate(names) if counts[side] and (name in frozen or not frozen)]
    return {**locked_rows(locked), "sides": {names[side]: locked_rows(side) for side in locked}}


def find_changes(locked: Lock, data: Dataset, shown_splits: Sequence[Split]) -> list[LockChange]:
    """Compare data, built from the lock's columns, with the lock. Splits and sides are named as in `shown_splits`."""
    current = make_lock(data, locked.frozen, locked.version)
    if len(locked.splits) != len(current):
        return [LockChange(f"the lock has {counted(len(locked.splits), 'split')} and the inputs have {len(current)}")]

    # Splits may be named in any order, so those that are unchanged are set aside before the rest are paired.
    unmatched = list(locked.splits)
    changed = []
    for position, split in enumerate(current):
        if split in unmatched:
            unmatched.remove(split)
        else:
            changed.append(position)

    stored_names = stored_side_names(data, locked.version)
    changes = []
    for was, position in zip(unmatched, changed, strict=True):
        shown = shown_splits[position]
        names = [stored_names[name] for name in data.splits[position].side_names]
        shown_names = dict(zip(names, shown.side_names, strict=True))
        changes.append(LockChange("; ".join(_differences(was, current[position], shown_names)), split=shown.name))
    return changes


def _differences(was: LockedSplit, now: LockedSplit, shown_names: dict[str, str]) -> list[str]:
    """Describe in one phrase or more how a split has changed."""
    locked = was["digests"]
    current = now["digests"]

    def sides_that_differ_in(*facets: str) -> str:
        """Name those sides, with their sizes if these differ."""
        names = []
        for side in now["sides"] | was["sides"]:
            before = was["sides"].get(side, _NO_ROWS)
            after = now["sides"].get(side, _NO_ROWS)
            if any(before["digests"].get(facet) != after["digests"].get(facet) for facet in facets):
                name = shown_names.get(side, side if side in PLAIN_SIDES else "a side that is gone")
                gained = after["rows"] - before["rows"]
                if gained:
                    verb = "gained" if gained > 0 else "lost"
                    name += f" ({verb} {counted(abs(gained), 'row')}: {before['rows']:,} then, {after['rows']:,} now)"
                names.append(name)
        return listed(names, _MOST_SIDES_NAMED) or "the split as a whole"

    edited = [facet for facet in current | locked if current.get(facet) != locked.get(facet)]
    if not edited:
        return [f"the same rows are on different sides: {sides_that_differ_in(*current)}"]
    # A change that only follows from another is not named.
    if ROWS in edited:
        edited = [ROWS]
    elif len(edited) > 1:
        edited = [facet for facet in edited if facet != COMBINATIONS]
    return [f"{facet} changed in {sides_that_differ_in(facet)}" for facet in edited]
