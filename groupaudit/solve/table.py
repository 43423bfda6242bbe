"""Turn a data set into what the solvers take. Everything is numbered by content, so row order has no effect."""

from collections.abc import Iterator, Sequence

import numpy as np

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.counting import gather, mark, pack_pairs, scatter, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import mix
from groupaudit.model.blocks import all_edges, claim_ties, find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset

MOST_LABEL_VALUES = 500
MOST_LABEL_CELLS = 20_000_000


def block_of_rows(data: Dataset, among: Bools) -> Ints:
    """Give the block of each of the rows `among`, and -1 for the others.

    A row with no identity is free to go anywhere, so it is a block of its own.
    """
    rows = np.flatnonzero(among)
    found, count = find_blocks(claim_ties(data), data.rows, None if among.all() else rows)
    loose = np.flatnonzero(found < 0)
    found[loose] = count + np.arange(len(loose))

    # Rows with no identity can be told apart only by their ids and labels.
    hashes = _row_hashes(data, [*data.ids[:1], *data.label_classes] if len(loose) else [])
    return _numbered_by_content(scatter(rows, data.rows, found), hashes)


def divided_by_pins(block: Ints, pinned: Ints) -> Ints:
    """Give each row its block, where one that the claim lets lie on two sides becomes two."""
    rows = np.flatnonzero(block >= 0)
    _, pair_of_row = np.unique(pack_pairs(high=block[rows], low=pinned[rows] + 1), return_inverse=True)
    return scatter(rows, len(block), pair_of_row)


def count_labels(data: Dataset, block: Ints, block_count: int) -> Iterator[Ints]:
    """Give a blocks x values matrix of row counts for each label column.

    Only as many of the commonest classes as there is room for get a column each. The last column is for the others,
    and for no class.
    """
    for classes in data.label_classes:
        room = np.clip(MOST_LABEL_CELLS // (block_count * len(data.label_classes)), 1, MOST_LABEL_VALUES)
        edges = classes.edges
        commonest = np.sort(np.argsort(-tally(edges.target, classes.size), kind="stable")[:room])
        other = len(commonest)
        column_of_class = np.full(classes.size, other)
        column_of_class[commonest] = np.arange(other)

        width = other + 1
        cells = edges.carry(block).astype(np.int64) * width + gather(column_of_class, edges.target, none=other)
        counts = tally(np.maximum(cells, -1), block_count * width).reshape(block_count, width)
        if edges.source is not None:
            counts[:, other] += tally(block[~mark(edges.source, edges.size)], block_count)
        yield counts


def lines_and_identities(data: Dataset, among: Bools) -> tuple[Ints, Edges]:
    """Give the line of each of the rows `among`, and lead those rows to whatever must not be on two sides.

    A line of the table may stand for several rows, and is kept or excluded whole.
    """
    hashes = _row_hashes(data, data.ids[:1])
    edges, _ = all_edges(claim_ties(data))
    edges = edges.where(edges.carry(among))
    return (
        _numbered_by_content(np.where(among, data.lines(0).target, -1), hashes),
        edges._replace(target=_numbered_by_content(edges.target, edges.carry(hashes))),
    )


def _row_hashes(data: Dataset, further: Sequence[CodedColumn]) -> Hashes:
    """Hash each row's identities, and its values in some further columns. The hash stands in for its position."""
    identities = [key.identities for key in sorted(data.keys, key=lambda key: key.name)]
    hashes = np.zeros(data.rows, np.uint64)
    for column in [*identities, *further]:
        hashes = mix(hashes + column.hashes())
    return hashes


def _numbered_by_content(codes: Ints, hashes: Hashes) -> Ints:
    """Number anew, from 0, the codes that occur: in the order of the sums of the hashes that stand beside each."""
    size = int(codes.max(initial=0)) + 1
    used = np.flatnonzero(mark(codes, size))
    order = used[np.argsort(tally(codes, size, hashes.view(np.int64))[used], kind="stable")]
    return gather(scatter(order, size, np.arange(len(order))), codes)
