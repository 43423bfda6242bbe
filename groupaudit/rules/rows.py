"""Point at the rows of a fault: a few as examples, and all of them as offenders."""

from collections.abc import Callable

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.threads import STRIDE, strides
from groupaudit.model.findings import Example, Offenders
from groupaudit.rules.spread import Spread
from groupaudit.rules.view import SplitView

FEW = 3
"""Examples show this many identities, each on this many sides."""
MOST_LONE_EXAMPLES = 2 * FEW
"""Examples show this many rows, where each is at fault on its own."""


def example(view: SplitView, placement: int, identity: str | None = None, note: str | None = None) -> Example:
    row = int(view.split.rows_of(np.array([placement]))[0])
    side = view.split.sides[view.split.side[placement]]
    return Example(*view.data.place(row), id=view.data.row_id(row), side=side.name, identity=identity, note=note)


def first_examples(view: SplitView, placements: Ints) -> tuple[Example, ...]:
    return tuple(example(view, placement) for placement in placements[:MOST_LONE_EXAMPLES])


def examples_by_code(
    view: SplitView, spread: Spread, flagged: Bools, identity_of: Callable[[int], str | None]
) -> tuple[Example, ...]:
    """For the first few flagged codes in file order, show a row on each of their first few sides.

    `identity_of` gives the text to show for an edge of the spread.
    """
    codes = _first_codes(spread.edges.target, flagged)
    chosen_edges = np.flatnonzero(spread.edges_to(mark(np.array(codes), spread.size)) & flagged)
    examples = []
    for code in codes:
        own_edges = chosen_edges[spread.edges.target[chosen_edges] == code]
        for edge in _first_edge_per_side(spread, own_edges):
            examples.append(example(view, spread.placement_of(edge), identity_of(edge)))
    return tuple(examples)


def _first_codes(codes: Ints, flagged: Bools) -> list[int]:
    """Find the first few distinct codes that are flagged, and read no further than they lie."""
    found: list[int] = []
    for part in strides(len(codes), STRIDE):
        candidates = codes[part][flagged[part]]
        candidates = candidates[~np.isin(candidates, found)]
        while len(candidates):
            found.append(int(candidates[0]))
            if len(found) == FEW:
                return found
            candidates = candidates[candidates != candidates[0]]
    return found


def _first_edge_per_side(spread: Spread, edges: Ints) -> list[int]:
    """Find the first edge on each of the first few sides that these edges are on. They come in the order of sides."""
    edge_by_side: dict[int, int] = {}
    while len(edges) and len(edge_by_side) < FEW:
        side = int(spread.side[edges[0]])
        edge_by_side[side] = int(edges[0])
        edges = edges[spread.side[edges] != side]
    return [edge_by_side[side] for side in sorted(edge_by_side)]


def offending_edges(view: SplitView, edges: Edges, column: str | None) -> Offenders:
    """List some edges from placements to the codes of a column."""
    placements = edges.sources()
    return Offenders(
        row=view.split.rows_of(placements).astype(np.int32),
        side=view.split.side[placements],
        identity=edges.target.astype(np.int32),
        side_names=tuple(side.name for side in view.split.sides),
        column=column,
    )


def offending_placements(view: SplitView, placements: Ints) -> Offenders:
    """List some placements whose fault lies in no identity."""
    to_nothing = Edges(len(view.split.side), target=np.full(len(placements), -1), source=np.sort(placements))
    return offending_edges(view, to_nothing, column=None)


def offending_sideless_rows(rows: Ints) -> Offenders:
    """List some rows of the data that a split puts on no side."""
    nothing = np.full(len(rows), -1, np.int32)
    return Offenders(row=rows.astype(np.int32), side=nothing, identity=nothing, side_names=(), column=None)
