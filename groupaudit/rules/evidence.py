"""A leaking block, cut down to what a drawing can hold."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Dataset
from groupaudit.model.findings import KEY_OVERLAPS, Finding, LeakingBlock, Node
from groupaudit.rules.known import beyond_baseline
from groupaudit.rules.view import SplitView

MOST_NODES = 18
_MOST_NEIGHBOURS = MOST_NODES // 3
_MOST_ROWS = 2_000
"""At most this many of an identity's rows are searched for its neighbours."""


class _Identity(NamedTuple):
    key: str
    code: int


def first_leaking_block(data: Dataset, errors: list[Finding]) -> LeakingBlock | None:
    """Give the surroundings of the first identity overlap among the errors, or None if there is none."""
    split_names = [split.name for split in data.splits]
    for error in errors:
        if error.rule in KEY_OVERLAPS and error.key is not None and error.split is not None:
            return _leaking_block(SplitView(data, split_names.index(error.split)), error.key, rule=error.rule)
    return None


def _leaking_block(view: SplitView, key_name: str, *, rule: str) -> LeakingBlock:
    """Start from the identity that leaks the most rows, and spread out through the rows that it shares with others."""
    leaks = {key.name: mark(view.overlap(key.name).cells.a, key.identities.size) for key in view.data.apart_keys}
    column = next(key.identities for key in view.data.keys if key.name == key_name)
    overlap = view.overlap(key_name)
    leaking_cells = overlap.only(beyond_baseline(view, rule, column, overlap.cells)).cells
    worst = _Identity(key_name, int(leaking_cells.a[leaking_cells.weight.argmax()]))

    found = [worst]
    links: list[tuple[int, int]] = []
    for position, identity in enumerate(found):  # the list grows as it is walked
        neighbours = _neighbours(view, identity, leaks)
        newcomers = [neighbour for neighbour in neighbours[:_MOST_NEIGHBOURS] if neighbour not in found]
        found += newcomers[: MOST_NODES - len(found)]
        for other_position, other in enumerate(found):
            link = (min(position, other_position), max(position, other_position))
            if other != identity and other in neighbours and link not in links:
                links.append(link)

    block = view.blocks.codes[_placements(view, worst)[0]]
    return LeakingBlock(
        split=view.split.name,
        rows=int(view.block_rows[block]),
        nodes=[_node(view, identity, leaks) for identity in found],
        links=links,
    )


def _placements(view: SplitView, identity: _Identity) -> Ints:
    edges = view.spreads[identity.key].edges
    return edges.where(edges.target == identity.code).sources()


def _neighbours(view: SplitView, identity: _Identity, leaks: dict[str, Bools]) -> list[_Identity]:
    """List the identities on this one's rows, itself too: first those that leak, then those on the most rows."""
    placements = _placements(view, identity)
    step = len(placements) // _MOST_ROWS + 1
    rows = view.split.rows_of(placements[::step])
    shared_rows: Counter[_Identity] = Counter()
    for key in view.data.apart_keys:
        codes = key.identities.edges.pick(rows).known().target
        shared_rows.update(_Identity(key.name, code) for code in codes.tolist())

    def order(neighbour: _Identity) -> tuple[bool, int]:
        return not leaks[neighbour.key][neighbour.code], -shared_rows[neighbour]

    return sorted(shared_rows, key=order)


def _node(view: SplitView, identity: _Identity, leaks: dict[str, Bools]) -> Node:
    column = next(key.identities for key in view.data.keys if key.name == identity.key)
    cells = view.spreads[identity.key].cells
    own_cells = np.flatnonzero(cells.a == identity.code)
    return Node(
        key=identity.key,
        identity=column.show(identity.code),
        sides={view.split.sides[cells.b[cell]].name: int(cells.weight[cell]) for cell in own_cells},
        leaks=bool(leaks[identity.key][identity.code]),
    )
