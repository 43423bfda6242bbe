"""A leaking block, cut down to what a drawing can hold."""

from collections import Counter

import numpy as np

from groupaudit.arrays.counting import mark
from groupaudit.model.findings import LeakingBlock, Node
from groupaudit.rules.view import SplitView

MOST_NODES = 18
_MOST_ROWS = 2_000


def leaking_block(view: SplitView, key: str) -> LeakingBlock:
    """Spread out from the identity of `key` that leaks the most rows, through the rows that it shares with others."""
    keys, spreads = view.data.apart_keys, view.spreads
    worst = view.overlap(key).cells
    found = [(key, int(worst.a[worst.weight.argmax()]))]
    links = dict[tuple[int, int], None]()
    leaks = {each.name: mark(view.overlap(each.name).cells.a, each.identities.size) for each in keys}
    start = spreads[key].edges
    block = view.blocks[0][start.sources()[(start.target == found[0][1]).argmax()]]
    for name, code in found:  # grows as it goes
        edges = spreads[name].edges
        rows = edges.sources()[edges.target == code]
        rows = rows[:: len(rows) // _MOST_ROWS + 1]
        met = Counter[tuple[str, int]]()
        for other in keys:
            codes = other.identities.edges.pick(view.split.rows_of(rows)).known().target
            met.update((other.name, each) for each in codes.tolist())
        for node in sorted(met, key=lambda node: (not leaks[node[0]][node[1]], -met[node]))[: MOST_NODES // 3]:
            if node not in found and len(found) < MOST_NODES:
                found.append(node)
        here = found.index((name, code))
        links |= {(min(here, n), max(here, n)): None for n, node in enumerate(found) if n != here and node in met}

    nodes, shown = [], {each.name: each.identities.show for each in keys}
    for name, code in found:
        cells = spreads[name].cells.where(spreads[name].cells.a == code)
        sides = {view.split.sides[side].name: int(rows) for _, side, rows in zip(*cells, strict=True)}
        nodes.append(Node(name, shown[name](code), sides, bool(leaks[name][code])))
    return LeakingBlock(view.split.name, view.count(np.flatnonzero(view.blocks[0] == block)), nodes, list(links))
