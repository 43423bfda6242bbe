"""Rules about all of a manifest's splits together."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.hashing import mix
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import Finding, HeldOut
from groupaudit.rules.view import SplitView
from groupaudit.rules.wording import are
from groupaudit.wording import counted


class HeldOutCounter:
    """Counts how often each identity is held out, taking one split at a time."""

    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._splits = [
            n for n, split in enumerate(data.splits) if split.parent is None and any(s.held_out for s in split.sides)
        ]
        self._present = {key.name: np.zeros(key.identities.size, bool) for key in data.apart_keys}
        self._held: dict[str, list[dict[str, Ints]]] = {key.name: [] for key in data.apart_keys}
        self._signatures = defaultdict[str, list[int]](list)

    def add(self, view: SplitView) -> None:
        if len(self._splits) < 2 or view.position not in self._splits:
            return
        sides = [(number, side.name) for number, side in enumerate(view.split.sides) if side.held_out]
        signature = np.zeros(len(view.split.sides), np.uint64)
        for key in self._data.apart_keys:
            cells = view.spreads[key.name].cells
            cells = cells.where(cells.a != key.placeholder)
            self._present[key.name][cells.a] = True
            self._held[key.name].append({name: cells.a[cells.b == number] for number, name in sides})
            np.add.at(
                signature, cells.b, mix(mix(cells.a.astype(np.uint64) + np.uint64(1)) + cells.weight.astype(np.uint64))
            )
        split, ids = view.split, self._data.ids
        # With no id, rows can be told apart only where every split is over the same ones.
        if ids or len(split.side) + len(split.excluded) + len(split.unassigned) == self._data.rows:
            rows = split.rows_of(held := np.flatnonzero(split.is_on(lambda side: side.held_out)))
            np.add.at(
                signature,
                split.side[held],
                mix((ids[0].edges.target[rows] if ids else rows).astype(np.uint64) + np.uint64(1)),
            )
        for number, name in sides:
            self._signatures[name].append(int(signature[number]))

    def counts(self) -> tuple[list[HeldOut], list[Finding]]:
        """A side with the same rows in every split is a fixed test set, and counts as held out once."""
        if len(self._splits) < 2:
            return [], []
        fixed = {name for name, each in self._signatures.items() if each == each[:1] * len(self._splits)}
        counts = []
        for key, splits in self._held.items():
            times = np.zeros(len(self._present[key]), np.int32)
            for number, sides in enumerate(splits):
                held = [codes for name, codes in sides.items() if name not in fixed or number == 0]
                times[distinct(np.concatenate([np.empty(0, np.int32), *held]))] += 1
            counts.append(HeldOut(key, *np.bincount(np.minimum(times[self._present[key]], 2), minlength=3).tolist()))
        repeated = [each for each in counts if each.more_often]
        if not repeated:
            return counts, []
        message = "; ".join(
            f"{counted(each.more_often, f'{each.key} value')} {are(each.more_often)} held out in several splits, "
            f"{each.once:,} once and {each.never:,} never"
            for each in repeated
        )
        fix = "do not treat the splits' scores as independent; k folds hold each identity out exactly once"
        return counts, [Finding("repeated-test", "warning", message, fix, identities=repeated[0].more_often)]


def unused_setting(data: Dataset, used_waivers: set[int]) -> Iterator[Finding]:
    idle = [
        f"waiver {each.number} ({each.key}) matches no overlap"
        for each in data.waivers
        if each.number not in used_waivers
    ]
    idle += [f"the alias table {path} merges nothing" for path in data.idle_aliases]
    if idle:
        yield Finding("unused-setting", "warning", "; ".join(idle), "check its spelling, or remove it")
