"""A leaking block, cut down to what a drawing can hold."""

from collections import Counter
from typing import NamedTuple

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.findings import KEY_OVERLAPS, Finding, LeakingBlock, Node
from groupaudit.model.names import without_repeats
from groupaudit.rules.view import SplitView

MOST_NODES = 18
_MOST_NEIGHBOURS = MOST_NODES // 3
_MOST_ROWS = 2_000
"""At most this many of an identity's rows are searched for its neighbours."""


class _Identity(NamedTuple):
    key: Key
    code: int

    def placements(self, view: SplitView) -> Ints:
        edges = view.spreads[self.key].edges
        return edges.where(edges.target == self.code).sources()


def first_leaking_block(data: Dataset, errors: list[Finding]) -> LeakingBlock | None:
    """Give the surroundings of the first identity overlap among the errors, or None if there is none.

    It starts from the identity that leaks the most rows, and spreads out through the rows that it shares with others.
    """
    error = next((error for error in errors if error.rule in KEY_OVERLAPS), None)
    key = error and data.key_named(error.key)
    if not (error and key):
        return None
    view = SplitView(data, [split.name for split in data.splits].index(error.split or ""))
    overlap = view.overlap(key)
    cells = overlap.only(view.beyond_baseline(error.rule, key, overlap.cells)).cells
    worst = _Identity(key, cells.a[cells.weight.argmax()])
    leaks = {key: mark(view.overlap(key).cells.a, key.size) for key in data.apart_keys}

    found = [worst]
    nodes = []
    links = set()
    for position, identity in enumerate(found):  # the list grows as it is walked
        key, code = identity
        cells = view.spreads[key].cells
        _, sides, rows = cells.where(cells.a == code)
        rows_by_side = {view.side_names[side]: int(count) for side, count in zip(sides, rows, strict=True)}
        nodes.append(Node(key.name, key.show(code), rows_by_side, bool(leaks[key][code])))
        neighbours = _neighbours(view, identity, leaks)
        found[:] = without_repeats(found + neighbours[:_MOST_NEIGHBOURS])[:MOST_NODES]
        for other_position, other in enumerate(found):
            if other != identity and other in neighbours:
                links.add((min(position, other_position), max(position, other_position)))
    block = view.blocks.codes[worst.placements(view)[0]]
    return LeakingBlock(view.split.name, int(view.blocks.rows[block]), nodes, sorted(links))


def _neighbours(view: SplitView, identity: _Identity, leaks: dict[Key, Bools]) -> list[_Identity]:
    """List the identities on this one's rows, itself too: first those that leak, then those on the most rows."""
    placements = identity.placements(view)
    rows = view.split.rows_of(placements[:: len(placements) // _MOST_ROWS + 1])
    shared_rows = Counter(
        _Identity(key, code) for key in view.data.apart_keys for code in key.edges.pick(rows).known().target.tolist()
    )
    return sorted(shared_rows, key=lambda other: (not leaks[other.key][other.code], -shared_rows[other]))
