"""Blocks, which are rows that shared identities connect and that cannot be split, and the ties that make them."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import code_count, codes_up_to, gather, has_repeats, how_many, mark, no_codes, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.threads import STRIDE
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key

Tie = tuple[Edges, int]
"""A relation from rows to codes, and the number of codes. Rows that share a code are tied together."""


def find_blocks(keys: Sequence[Tie], rows: int, among: Ints | None = None) -> tuple[Ints, int]:
    """Give the block of each row, or -1 if it has no identity, and the number of blocks.

    With `among`, only those rows count, and only their blocks are given.

    A graph of all the rows would be large. Instead each row is anchored at one of its identities, from the key with
    the fewest if it can be, and the graph has only the anchors. An identity links the anchors of all its rows.

    >>> speaker = Edges.one_each(np.array([0, 0, 1, 2, -1]))
    >>> device = Edges.one_each(np.array([0, 1, 1, 2, -1]))
    >>> block, count = find_blocks([(speaker, 3), (device, 3)], rows=5)
    >>> block.tolist(), count
    ([0, 0, 0, 1, -1], 2)
    """
    if not keys:
        return no_codes(rows if among is None else len(among)), 0
    keys = [(edges.pick(among), count) for edges, count in sorted(keys, key=itemgetter(1))]
    anchor, anchor_count = _anchors(keys)
    root = components(anchor_count, _links(keys, anchor))

    # Some identities are no row's anchor. Only the components that hold a row are numbered.
    is_anchor = mark(anchor, anchor_count)
    is_block_root = mark(root[is_anchor], anchor_count)
    block_of_anchor = (np.cumsum(is_block_root, dtype=np.int32) - 1)[root]
    return gather(block_of_anchor, anchor), how_many(is_block_root)


def blocks_by_keys(data: Dataset, keys: Sequence[Key], among: Ints | None = None) -> tuple[Ints, int]:
    """Find the blocks that some keys make of all the rows, or of those `among`."""
    return find_blocks([(key.edges, key.size) for key in keys], data.rows, among)


def _anchors(keys: Sequence[Tie]) -> tuple[Ints, int]:
    """Anchor each row at its first identity in the first key that gives it one. Also count the possible anchors.

    The anchors of each further key that is needed are numbered after those of the keys before it.
    """
    first_edges, anchor_count = keys[0]
    anchor = first_edges.first()
    for edges, identity_count in keys[1:]:
        if anchor.min(initial=0) >= 0:
            break
        identity = edges.first().astype(np.int32, copy=False)
        anchor = np.where((anchor < 0) & (identity >= 0), identity + anchor_count, anchor)
        anchor_count += identity_count
    return anchor, anchor_count


def _links(keys: Sequence[Tie], anchor: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Let each identity choose the anchor of one of its rows, and link that to the anchor of each of its rows.

    The links come one key at a time, so that they are not all in memory at once.
    """
    first_edges, _ = keys[0]
    if first_edges.source is None:
        keys = keys[1:]  # the first key's identities are the anchors themselves, so they link nothing
    for edges, identity_count in keys:
        own_anchor = edges.carry(anchor)
        yield own_anchor, _one_value_each(edges.target, identity_count, own_anchor)


def nests(narrow: CodedColumn, wide: CodedColumn) -> bool:
    """Say whether all rows with one value of `narrow` have the same values of `wide`, and at least one.

    Sessions nest in speakers if every session has a speaker, and no session has rows of different speakers.
    """
    edges = narrow.edges.known()
    wide_columns = [edges.carry(column) for column in wide.edges.columns()]
    if wide_columns[0].min(initial=0) < 0:
        return False
    for wide_codes in wide_columns:
        # Columns that cross mostly do so in their first rows, which are quick to try.
        for part in (slice(STRIDE), slice(None)):
            if (_one_value_each(edges.target[part], narrow.size, wide_codes[part]) != wide_codes[part]).any():
                return False
    return True


def _one_value_each(codes: Ints, size: int, values: Ints) -> Ints:
    """Let each code choose one of the values beside it, and give that wherever the code occurs."""
    return gather(scatter(codes, size, values), codes)


def _key_tie(key: Key) -> Tie:
    """Tie the rows that share an identity of a key. Identities that look alike count as one."""
    return key.edges if key.lookalikes is None else key.edges.recoded(key.lookalikes), key.size


def output_lines(data: Dataset) -> Ints:
    """For each row, give a number for the line that stands for it in a written manifest.

    A row from the manifest has its own line. A row that `--rest` added gets a new number after those, which it shares
    with any other added row that has the same id.
    """
    lines = data.lines(0).target
    if lines.min() >= 0:
        return lines
    new_lines = np.arange(data.rows)
    if data.ids:
        row_ids = data.ids[0].edges.target.astype(np.int64)
        new_lines = np.where(row_ids >= 0, row_ids + data.rows, new_lines)
    return np.where(lines >= 0, lines, new_lines + lines.max() + 1)


def lists_groups(data: Dataset) -> bool:
    """Tell whether a line of the manifest stands for several rows."""
    return has_repeats(output_lines(data))


def claim_ties(data: Dataset) -> list[Tie]:
    """Tie together whatever must not be on two sides: the rows of an identity, a row id, or a line of the manifest."""
    lines = output_lines(data)
    row_ties = [(row_id.edges, row_id.size) for row_id in data.instances]
    row_ties.append((Edges.one_each(lines), code_count(lines)))
    repeating = [(edges, size) for edges, size in row_ties if has_repeats(edges.target)]
    return [*map(_key_tie, data.apart_keys), *repeating]


def whole_lines(lines: Ints, flagged: Bools) -> Bools:
    """Flag also the rows that share one of `output_lines` with a flagged row, since a line stays or goes whole."""
    return gather(mark(lines[flagged], code_count(lines)), lines)


def identified(keys: Sequence[Key], group: Ints, group_count: int, among: Ints | None = None) -> Bools:
    """Tell for each group of rows, such as a block or a side, whether it has a known identity for every key.

    `group` has the group of each row, or of each of those `among`, and -1 for none.
    """
    has_all = np.ones(group_count, bool)
    for key in keys:
        edges = key.edges.pick(among)
        is_known = (edges.target >= 0) & (edges.target != key.placeholder)
        has_all &= mark(edges.carry(group)[is_known], group_count)
    return has_all


def all_edges(ties: list[Tie]) -> tuple[Edges, int]:
    """Merge ties into one, in which the codes of each follow those of the ties before it.

    >>> narrow = Edges.one_each(np.array([99], np.int8))
    >>> all_edges([(narrow, 100), (narrow, 100)])[0].target.tolist()
    [99, 199]
    """
    shifted = []
    total_size = 0
    for edges, size in ties:
        shifted.append(edges.recoded(codes_up_to(size) + total_size))
        total_size += int(size)
    return Edges.union(shifted).known(), total_size
