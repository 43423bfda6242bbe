"""Everything that would make `check` object if it were on two sides, as plain relations from rows."""

import numpy as np

from groupaudit.arrays import Hashes, Ints
from groupaudit.arrays.counting import has_repeats, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import mix
from groupaudit.model.blocks import Tie
from groupaudit.model.dataset import Dataset, Key


def key_tie(key: Key) -> Tie:
    """A key's identities, with look-alikes as one."""
    edges, size = key.identities.edges, key.identities.size
    if key.lookalikes is None:
        return edges, size
    return edges.recoded(np.where(key.lookalikes >= 0, key.lookalikes + size, np.arange(size))), 2 * size


def output_lines(data: Dataset) -> Ints:
    """For each row, the line that stands for it in a manifest: its own, or if `--rest` added it, one for its id."""
    lines = data.lines(0).target
    if lines.min() >= 0:
        return lines
    own = np.arange(data.rows)
    ids = np.where(data.ids[0].edges.target >= 0, data.ids[0].edges.target + data.rows, own) if data.ids else own
    return np.where(lines >= 0, lines, ids + lines.max() + 1)


def row_ties(data: Dataset) -> list[Tie]:
    """The row ids that repeat, and the manifest lines that stand for several rows."""
    lines = output_lines(data)
    candidates = [*((each.edges, each.size) for each in data.instances), (Edges.one_each(lines), int(lines.max()) + 1)]
    return [(edges, size) for edges, size in candidates if has_repeats(edges.target, size)]


def row_hashes(data: Dataset, *, ids: bool) -> Hashes:
    """Stands in for a row's position wherever a result must not depend on the order of the rows."""
    hashes = np.zeros(data.rows, np.uint64)
    for column in [*(key.identities for key in sorted(data.keys, key=lambda key: key.name)), *data.ids[:ids]]:
        hashes = mix(hashes + column.hashes())
    return hashes


def in_canonical_order(codes: Ints, size: int, hashes: Hashes) -> Ints:
    """A new number for each code, given by the hashes of its rows."""
    numbers = np.empty(size, np.int32)
    numbers[np.argsort(tally(codes, size, hashes.view(np.int64)), kind="stable")] = np.arange(size)
    return numbers


def all_edges(ties: list[Tie]) -> tuple[Edges, int]:
    """The ties as one relation, each in a range of its own."""
    starts = [0, *np.cumsum([size for _, size in ties]).tolist()]
    known = [edges.known() for edges, _ in ties]
    merged = Edges.union(
        [each._replace(target=each.target + start) for each, start in zip(known, starts, strict=False)]
    )
    return merged.known(), starts[-1]
