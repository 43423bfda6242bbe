"""Say how the inputs differ from a lock."""

from collections.abc import Iterable, Sequence

from groupaudit.locking.fingerprints import make_lock, stored_side_names
from groupaudit.locking.lock import COMBINATIONS, PLAIN_SIDES, ROWS, Lock, LockedRows, LockedSplit
from groupaudit.model.dataset import Dataset
from groupaudit.model.interpretation import LockChange
from groupaudit.model.split import Split
from groupaudit.wording import counted, listed

_MOST_SIDES_NAMED = 5
_NO_ROWS = LockedRows(rows=0, digests={})


def find_changes(locked: Lock, data: Dataset, shown_splits: Sequence[Split]) -> list[LockChange]:
    """Compare data, built from the lock's columns, with the lock. Splits and sides are named as in `shown_splits`."""
    current = make_lock(data, locked.version)
    if len(locked.splits) != len(current.splits):
        return [
            LockChange(f"the lock has {counted(len(locked.splits), 'split')} and the inputs have {len(current.splits)}")
        ]

    # Splits may be named in any order, so those that are unchanged are set aside before the rest are paired.
    unmatched = list(locked.splits)
    changed = []
    for position, split in enumerate(current.splits):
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
        comparison = _Comparison(was=was, now=current.splits[position], shown_names=shown_names)
        changes.append(LockChange("; ".join(comparison.differences()), split=shown.name))
    return changes


class _Comparison:
    """One split that has changed, as it was locked and as it is now."""

    def __init__(self, *, was: LockedSplit, now: LockedSplit, shown_names: dict[str, str]) -> None:
        self._was = was
        self._now = now
        self._shown_names = shown_names
        self._sides = list(now.sides | was.sides)

    def differences(self) -> list[str]:
        """Describe the change in one phrase or more."""
        return self._coverage() or self._edits() or [self._moves()]

    def _coverage(self) -> list[str]:
        locked = self._was.whole.digests
        current = self._now.whole.digests
        return [
            *(f"only the lock covers {facet}" for facet in locked if facet not in current),
            *(f"the lock does not cover {facet}" for facet in current if facet not in locked),
        ]

    def _edits(self) -> list[str]:
        """Name the facets that changed in the split as a whole, less those that only follow from another."""
        locked = self._was.whole.digests
        edited = [facet for facet, digest in self._now.whole.digests.items() if digest != locked[facet]]
        if ROWS in edited:
            edited = [ROWS]
        elif len(edited) > 1:
            edited = [facet for facet in edited if facet != COMBINATIONS]
        return [f"{facet} changed in {self._describe_all(self._sides_that_differ_in(facet))}" for facet in edited]

    def _moves(self) -> str:
        moved = [side for side in self._sides if self._was.sides.get(side) != self._now.sides.get(side)]
        return f"the same rows are on different sides: {self._describe_all(moved)}"

    def _sides_that_differ_in(self, facet: str) -> list[str]:
        def digest_in(split: LockedSplit, side: str) -> str | None:
            return split.sides.get(side, _NO_ROWS).digests.get(facet)

        return [side for side in self._sides if digest_in(self._was, side) != digest_in(self._now, side)]

    def _describe_all(self, sides: Iterable[str]) -> str:
        return listed([self._describe(side) for side in sides], _MOST_SIDES_NAMED) or "the split as a whole"

    def _describe(self, side: str) -> str:
        """Name a side, with its sizes if they differ."""
        fallback = side if side in PLAIN_SIDES else "a side that is gone"
        name = self._shown_names.get(side, fallback)
        rows_before = self._was.sides.get(side, _NO_ROWS).rows
        rows_now = self._now.sides.get(side, _NO_ROWS).rows
        if rows_before == rows_now:
            return name
        return f"{name} ({counted(rows_before, 'row')}, now {rows_now:,})"
