"""Turn a data set into what the solvers take. Everything is numbered by content, so row order has no effect."""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, mark, pack_pairs, scatter, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import mix
from groupaudit.model.blocks import Tie, find_blocks
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.ties import all_edges, in_canonical_order, key_tie, row_hashes, row_ties

MOST_LABEL_VALUES = 500
MOST_LABEL_CELLS = 20_000_000


class Blocks(NamedTuple):
    """The blocks of a table. A row with no identity is free to go anywhere, so it is a block of its own."""

    of_row: Ints
    """The block of each row, or -1 if the row is excluded."""
    sizes: Ints
    identified: Bools
    """The blocks with a known identity for every key. Each side needs one, or nothing about it could be checked."""


class Lines(NamedTuple):
    """The lines of a table, which are kept or excluded whole. A line may stand for several rows."""

    of_row: Ints
    sizes: Ints
    identities: Edges
    """From each line to whatever must not be on two sides."""


def find_table_blocks(data: Dataset, kept: Ints | None = None) -> Blocks:
    """The blocks of all the rows, or of those that are `kept`."""
    rows = np.arange(data.rows) if kept is None else kept
    found, count = find_blocks([(edges.pick(kept), size) for edges, size in table_ties(data)], len(rows))
    loose = np.flatnonzero(found < 0)
    found[loose] = np.arange(count, count + len(loose))
    count += len(loose)

    # Rows with no identity can be told apart only by their ids and labels.
    hashes = row_hashes(data, ids=len(loose) > 0)
    if len(loose):
        for classes in _label_classes(data):
            hashes = mix(hashes + classes.hashes())
    of_row = np.full(data.rows, -1, np.int32)
    of_row[rows] = gather(in_canonical_order(found, count, hashes[rows]), found)
    return Blocks(of_row, sizes=tally(of_row, count), identified=_identified(data, of_row, count))


def divided_by_pins(data: Dataset, blocks: Blocks, pinned: Ints) -> tuple[Blocks, Ints]:
    """The blocks, and the side that each is pinned to. Where the claim lets one lie on two sides, it becomes two."""
    rows = np.flatnonzero(blocks.of_row >= 0)
    pairs, pair_of_row = np.unique(pack_pairs(high=blocks.of_row[rows], low=pinned[rows] + 1), return_inverse=True)
    of_row = np.full(data.rows, -1, np.int32)
    of_row[rows] = pair_of_row
    divided = Blocks(of_row, sizes=tally(of_row, len(pairs)), identified=_identified(data, of_row, len(pairs)))
    return divided, scatter(of_row, len(pairs), pinned)


def count_labels(data: Dataset, blocks: Blocks) -> tuple[Ints, ...]:
    """A blocks x values matrix of row counts for each label column."""
    columns = _label_classes(data)
    room = MOST_LABEL_CELLS // max(len(blocks.sizes) * len(columns), 1)
    return tuple(_count_classes(classes, blocks, room=max(1, min(MOST_LABEL_VALUES, room))) for classes in columns)


def _label_classes(data: Dataset) -> list[CodedColumn]:
    return [label.classes for label in data.labels if label.classes is not None]


def _count_classes(classes: CodedColumn, blocks: Blocks, *, room: int) -> Ints:
    """Only the `room` commonest classes get a column each. The last column is for the others, and for no class."""
    edges = classes.edges
    commonest = np.sort(np.argsort(-tally(edges.target, classes.size), kind="stable")[:room])
    other = len(commonest)
    column_of_class = np.full(classes.size, other)
    column_of_class[commonest] = np.arange(len(commonest))

    block_count = len(blocks.sizes)
    width = len(commonest) + 1
    cells = edges.carry(blocks.of_row).astype(np.int64) * width + gather(column_of_class, edges.target, none=other)
    counts = tally(np.maximum(cells, -1), block_count * width).reshape(block_count, width)
    if edges.source is not None:
        counts[:, other] += tally(blocks.of_row[~mark(edges.source, edges.size)], block_count)
    return counts


def find_table_lines(data: Dataset, among: Bools) -> Lines:
    """The lines of these rows, and the identities that each holds."""
    hashes = row_hashes(data, ids=True)
    lines = data.lines(0).target
    is_used = mark(lines[among], int(lines.max()) + 1)
    lines = np.where(among, (np.cumsum(is_used) - 1)[lines], -1)
    line_count = int(np.count_nonzero(is_used))
    of_row = gather(in_canonical_order(lines, line_count, hashes), lines)

    edges, identity_count = all_edges(table_ties(data))
    edges = edges.where(edges.carry(among))
    used = np.flatnonzero(mark(edges.target, identity_count))
    ranks = in_canonical_order(edges.target, identity_count, edges.carry(hashes))[used]
    numbers = np.zeros(identity_count, np.int32)
    numbers[used[np.argsort(ranks)]] = np.arange(len(used))
    identities = Edges.union([Edges(line_count, numbers[edges.target], edges.carry(of_row))]).known()
    return Lines(of_row, sizes=tally(of_row, line_count), identities=identities)


def table_ties(data: Dataset) -> list[Tie]:
    """Whatever must not be on two sides."""
    return [*map(key_tie, data.apart_keys), *row_ties(data)]


def _identified(data: Dataset, block_of_row: Ints, block_count: int) -> Bools:
    identified = np.ones(block_count, bool)
    for key in data.apart_keys:
        edges = key.identities.edges
        known_rows = edges.touching((edges.target >= 0) & (edges.target != key.placeholder))
        identified &= mark(block_of_row[known_rows], block_count)
    return identified
