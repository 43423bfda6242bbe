"""Measure how each possible key fares in a split."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from groupaudit.arrays.counting import gather
from groupaudit.model.blocks import nests
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.findings import Lookup
from groupaudit.model.ladder import Relation, Rung, Verdict
from groupaudit.rules.counts import lookup
from groupaudit.rules.overlap import tested_sides
from groupaudit.rules.view import SplitView

_SHARE_OF_MISTAKES = 0.05
"""A key nearly holds if no more than this share of its identities with several rows is on two sides."""


def measure_rung(view: SplitView, key: Key, *, objection: str | None, named: bool, derive: str | None) -> Rung:
    baseline = _lookup_baseline(view, key)
    return Rung(
        key=key.name,
        verdict=_verdict(view, key, objection),
        identities=view.spreads[key.name].codes,
        shared=view.overlap(key.name).codes,
        leaked_share=leaked_share(view, key),
        missing_rows=view.count(view.among(key.missing)),
        lookup_error=baseline.error if baseline else None,
        majority_error=baseline.majority_error if baseline else None,
        objection=objection,
        named=named,
        derive=derive,
    )


def relate(keys: Sequence[Key]) -> list[Relation]:
    """Say how every two keys lie in each other. The keys come from the narrowest to the broadest."""
    pairs = combinations([key.identities for key in keys], 2)
    return [Relation(narrow.name, _relation(narrow, wide), wide.name) for narrow, wide in pairs]


def _relation(narrow: CodedColumn, wide: CodedColumn) -> str:
    if not nests(narrow, wide):
        return "crosses"
    return "equals" if nests(wide, narrow) else "nests in"


def _verdict(view: SplitView, key: Key, objection: str | None) -> Verdict:
    shared = view.overlap(key.name).codes
    if not shared:
        return "unproven" if objection else "holds"
    cells = view.spreads[key.name].cells
    with_several_rows = np.count_nonzero(np.bincount(cells.a, cells.weight) > 1)
    return "leaks" if shared > _SHARE_OF_MISTAKES * with_several_rows else "nearly"


def leaked_share(view: SplitView, key: Key) -> float:
    """Give the share of the held-out rows whose value of the key is on another side too."""
    if not view.overlap(key.name).codes:
        return 0.0
    is_tested = tested_sides(view.split)
    leaked = np.flatnonzero(view.spreads[key.name].leaked() & gather(is_tested, view.split.side))
    return view.count(leaked) / max(int(view.side_rows[is_tested].sum()), 1)


def _lookup_baseline(view: SplitView, key: Key) -> Lookup | None:
    """Test on the last held-out side. Where the sides are folds, test on the first and train on the others."""
    is_train = np.array([side.role == "train" for side in view.split.sides])
    is_asked = np.zeros(len(is_train), bool)
    if is_train.any():
        is_asked[np.flatnonzero(tested_sides(view.split))[-1:]] = True
    else:
        is_asked[0] = True
        is_train = ~is_asked
    return next(iter(lookup(view, key.name, view.spreads[key.name], is_train, is_asked)), None)
