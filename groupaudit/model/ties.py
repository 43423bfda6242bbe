"""Ties are whatever would make `check` object if it were on two sides, as plain relations from rows to codes."""

from collections.abc import Sequence

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.arrays.counting import gather, has_repeats, mark
from groupaudit.arrays.edges import Edges
from groupaudit.model.blocks import Tie
from groupaudit.model.dataset import Dataset, Key


def key_tie(key: Key) -> Tie:
    """Tie the rows that share an identity of a key. Identities that look alike count as one."""
    identities = key.identities
    if key.lookalikes is None:
        return identities.edges, identities.size
    # Each set of look-alikes gets a code in a second range, above the codes of the identities themselves.
    codes = np.where(key.lookalikes >= 0, key.lookalikes + identities.size, np.arange(identities.size))
    return identities.edges.recoded(codes), 2 * identities.size


def output_lines(data: Dataset) -> Ints:
    """For each row, give a number for the line that stands for it in a written manifest.

    A row from the manifest has its own line. A row that `--rest` added gets a new number after those, which it shares
    with any other added row that has the same id.
    """
    lines = data.lines(0).target
    if lines.min() >= 0:
        return lines
    new_lines: Ints = np.arange(data.rows)
    if data.ids:
        row_ids = data.ids[0].edges.target.astype(np.int64)
        new_lines = np.where(row_ids >= 0, row_ids + data.rows, new_lines)
    return np.where(lines >= 0, lines, new_lines + int(lines.max()) + 1)


def row_ties(data: Dataset) -> list[Tie]:
    """Tie the rows that share a row id, and those that share a line of the manifest. Ties of nothing are left out."""
    ties = [(row_id.edges, row_id.size) for row_id in data.instances]
    lines = output_lines(data)
    ties.append((Edges.one_each(lines), int(lines.max()) + 1))
    return [(edges, size) for edges, size in ties if has_repeats(edges.target, size)]


def claim_ties(data: Dataset) -> list[Tie]:
    """Tie together whatever must not be on two sides."""
    return [*map(key_tie, data.apart_keys), *row_ties(data)]


def whole_lines(lines: Ints, flagged: Bools) -> Bools:
    """Flag also the rows that share one of `output_lines` with a flagged row, since a line stays or goes whole."""
    return gather(mark(lines[flagged], int(lines.max()) + 1), lines)


def identified(keys: Sequence[Key], group: Ints, group_count: int, among: Ints | None = None) -> Bools:
    """Tell for each group of rows, such as a block or a side, whether it has a known identity for every key.

    `group` has the group of each row, or of each of those `among`, and -1 for none.
    """
    has_all = np.ones(group_count, bool)
    for key in keys:
        edges = key.identities.edges.pick(among)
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
    code_count = 0
    for edges, size in ties:
        shifted.append(edges.recoded(np.arange(size, dtype=np.int32) + code_count))
        code_count += int(size)
    return Edges.union(shifted).known(), code_count
