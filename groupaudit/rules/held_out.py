"""Count how often each identity is held out, over all the splits of a manifest."""

from collections import defaultdict

import numpy as np

from groupaudit.arrays import NO_ROWS, Hashes, Ints
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.hashing import mix
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import HeldOut
from groupaudit.rules.spread import held_out_sides
from groupaudit.rules.view import SplitView


class HeldOutCounter:
    """Takes the splits one at a time. A side with the same rows in all is a fixed test set, and is held out once."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._positions = {
            position
            for position, split in enumerate(data.splits)
            if split.parent is None and held_out_sides(split).any()
        }
        self._present = {key.name: np.zeros(key.identities.size, bool) for key in data.apart_keys}
        """For each key, which of its identities are in any split."""
        self._held_out: dict[str, list[dict[str, Ints]]] = {key.name: [] for key in data.apart_keys}
        """For each key and split, the identities on each held-out side."""
        self._signatures: dict[str, list[int]] = defaultdict(list)
        """For the name of each held-out side, a hash of its content in each split."""

    def add(self, view: SplitView) -> None:
        if len(self._positions) < 2 or view.position not in self._positions:
            return
        sides = {side.name: position for position, side in enumerate(view.split.sides) if side.held_out}
        signatures = self._row_signatures(view)
        for key in self._data.apart_keys:
            cells = view.known_cells(key)
            self._present[key.name][cells.a] = True
            self._held_out[key.name].append({name: cells.a[cells.b == position] for name, position in sides.items()})
            np.add.at(signatures, cells.b, mix(_hash_codes(cells.a) + cells.weight.astype(np.uint64)))
        for name, position in sides.items():
            self._signatures[name].append(int(signatures[position]))

    def counts(self) -> list[HeldOut]:
        """Give the counts for each key, or none unless several splits hold rows out."""
        if len(self._positions) < 2:
            return []
        fixed_sides = {
            name
            for name, signatures in self._signatures.items()
            if len(signatures) == len(self._positions) and len(set(signatures)) == 1
        }
        return [self._count_key(key.name, fixed_sides) for key in self._data.apart_keys]

    def _count_key(self, key: str, fixed_sides: set[str]) -> HeldOut:
        present = self._present[key]
        times = np.zeros(len(present), np.int32)
        for number, sides in enumerate(self._held_out[key]):
            counted_sides = [codes for name, codes in sides.items() if number == 0 or name not in fixed_sides]
            times[distinct(np.concatenate([NO_ROWS, *counted_sides]))] += 1
        never, once, more_often = np.bincount(np.minimum(times[present], 2), minlength=3).tolist()
        return HeldOut(key, never=never, once=once, more_often=more_often)

    def _row_signatures(self, view: SplitView) -> Hashes:
        """Hash the rows of each held-out side. With no id, rows can be told apart only in a split over all of them."""
        split = view.split
        ids = self._data.ids
        signatures = np.zeros(len(split.sides), np.uint64)
        is_over_all_rows = len(split.side) + len(split.excluded) + len(split.unassigned) == self._data.rows
        if ids or is_over_all_rows:
            placements = np.flatnonzero(split.is_on(lambda side: side.held_out))
            rows = split.rows_of(placements)
            codes = ids[0].edges.target[rows] if ids else rows
            np.add.at(signatures, split.side[placements], _hash_codes(codes))
        return signatures


def _hash_codes(codes: Ints) -> Hashes:
    """Hash each code. One is added first, since the hash of 0 is 0 and would leave no trace in a sum."""
    return mix(codes.astype(np.uint64) + np.uint64(1))
