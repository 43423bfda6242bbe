"""Ties are whatever would make `check` object if it were on two sides, as plain relations from rows to codes."""

import numpy as np

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.counting import has_repeats, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import mix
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


def row_hashes(data: Dataset, *, ids: bool) -> Hashes:
    """Hash each row's identities, and with `ids` its id too.

    The hash stands in for the row's position wherever a result must not depend on the order of the rows.
    """
    keys_by_name = sorted(data.keys, key=lambda key: key.name)
    columns = [key.identities for key in keys_by_name]
    if ids and data.ids:
        columns.append(data.ids[0])
    hashes = np.zeros(data.rows, np.uint64)
    for column in columns:
        hashes = mix(hashes + column.hashes())
    return hashes


def in_canonical_order(codes: Ints, size: int, hashes: Hashes) -> Ints:
    """Rank the codes by the sums of their rows' hashes, to give them numbers that do not depend on row order."""
    order = np.argsort(tally(codes, size, weights=hashes.view(np.int64)), kind="stable")
    rank = np.empty(size, np.int32)
    rank[order] = np.arange(size)
    return rank


def all_edges(ties: list[Tie]) -> tuple[Edges, int]:
    """Merge ties into one, in which the codes of each follow those of the ties before it.

    >>> narrow = Edges.one_each(np.array([99], np.int8))
    >>> all_edges([(narrow, 100), (narrow, 100)])[0].target.tolist()
    [99, 199]
    """
    shifted = []
    code_count = 0
    for edges, size in ties:
        known = edges.known()
        shifted.append(known._replace(target=known.target.astype(np.int32) + code_count))
        code_count += int(size)
    return Edges.union(shifted).known(), code_count
