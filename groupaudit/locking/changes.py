"""Say how the inputs differ from a lock."""

from collections.abc import Sequence

from groupaudit.locking.fingerprints import make_lock, stored_side_names
from groupaudit.locking.lockfile import COMBINATIONS, PLAIN_SIDES, ROWS, Lock, LockedRows, LockedSplit
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.model.split import Split
from groupaudit.wording import counted, listed

_MOST_SIDES_NAMED = 5
_NO_ROWS: LockedRows = {"rows": 0, "digests": {}}


def find_changes(locked: Lock, data: Dataset, shown_splits: Sequence[Split]) -> list[LockChange]:
    """Compare data, built from the lock's columns, with the lock. Splits and sides are named as in `shown_splits`."""
    current = make_lock(data, locked.version)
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
        sides = zip(data.splits[position].sides, shown.sides, strict=True)
        shown_names = {stored_names[side.name]: shown_side.name for side, shown_side in sides}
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
                if before["rows"] != after["rows"]:
                    name += f" ({counted(before['rows'], 'row')}, now {after['rows']:,})"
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
