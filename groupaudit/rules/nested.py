"""The rules of an outer split, applied to the rows of each inner one."""

from collections.abc import Iterator

import numpy as np

from groupaudit.model.findings import Finding
from groupaudit.model.split import Side, Split
from groupaudit.rules.leaks import lookalike_identity, overlap_finding, waived
from groupaudit.rules.overlap import Overlap
from groupaudit.rules.row_ids import repeated_ids
from groupaudit.rules.time_order import time_order
from groupaudit.rules.view import SplitView


def nested_leak(view: SplitView) -> Iterator[Finding]:
    if (parent := view.split.parent) is None:
        return
    both = SplitView(view.data, parent, _against_outer(view.split, view.data.splits[parent]))
    both.used_waivers = view.used_waivers
    fix = "draw the inner splits from the outer training rows alone"
    for key in view.data.apart_keys:
        if (overlap := both.overlap(key.name)).codes:
            yield overlap_finding(both, overlap, key.identities, key.name, "nested-leak", fix, key.name)
    for column, spread in repeated_ids(both):
        if (overlap := Overlap(spread, both.split.allowances(None))).codes:
            yield overlap_finding(both, overlap, column, "row", "nested-leak", fix, identity=lambda _: None)
            break
    yield from (finding for rule in (lookalike_identity, time_order, waived) for finding in rule(both))


def _against_outer(inner: Split, outer: Split) -> Split:
    """As far as the outer split goes, the whole inner one is training, so it stands in for the outer train side."""
    held = np.flatnonzero(outer.is_on(lambda side: side.held_out))
    train = next((number for number, side in enumerate(outer.sides) if not side.held_out), len(outer.sides))
    rows = np.concatenate([inner.rows_of(np.arange(len(inner.side))), outer.rows_of(held)])
    side = np.concatenate([np.full(len(inner.side), train), outer.side[held]])
    sides = [each._replace(name=f"outer {each.name}") for each in outer.sides]
    sides[train : train + 1] = [Side("inner", "train")]
    others = [number for number in range(len(sides)) if number != train]
    order = np.argsort(rows, kind="stable")
    allowed = (*outer.allowed, *((None, a, b) for a in others for b in others if a < b))
    return outer._replace(sides=tuple(sides), rows=rows[order], side=side[order], allowed=allowed)
