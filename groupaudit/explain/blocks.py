"""What the blocks of a table mean for the splits that it allows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import crosstab, gather, mark, tally
from groupaudit.model.blocks import blocks_by_keys
from groupaudit.model.dataset import Dataset, Key
from groupaudit.wording import counted


class Support(NamedTuple):
    """A label can reach as many sides as it has blocks."""

    label: str
    rows: int
    blocks: int


class Narrowing(NamedTuple):
    """The blocks that there would be without one key."""

    without_key: str
    blocks: int
    largest_rows: int


def blocks_by_size(data: Dataset, keys: Sequence[Key]) -> tuple[Ints, Ints]:
    """Give the block of each row, numbered from the largest, and the rows in each block."""
    block, count = blocks_by_keys(data, keys)
    sizes = tally(block, count, data.weight)
    largest_first = np.argsort(-sizes, kind="stable")
    rank = np.argsort(largest_first).astype(np.int32)
    return gather(rank, block), sizes[largest_first]


def narrower_claims(data: Dataset) -> list[Narrowing]:
    if len(data.apart_keys) < 2:
        return []
    narrowings = []
    for key in data.apart_keys:
        _, sizes = blocks_by_size(data, [other for other in data.apart_keys if other is not key])
        narrowings.append(Narrowing(key.name, blocks=len(sizes), largest_rows=int(sizes.max(initial=0))))
    return narrowings


def label_support(data: Dataset, block: Ints, block_count: int) -> list[Support]:
    """Count each label's rows and blocks, the label with the fewest blocks first."""
    supports: list[Support] = []
    for label in data.counted_labels:
        assert label.classes is not None
        name, edges, class_count, values = label.classes
        assert values is not None
        rows = tally(edges.target, class_count, None if data.weight is None else edges.carry(data.weight))
        blocks = tally(crosstab(edges.target, class_count, edges.carry(block), block_count).a, class_count)
        prefix = f"{name}: " if len(data.labels) > 1 else ""
        supports += map(Support, [prefix + value for value in values.to_pylist()], rows.tolist(), blocks.tolist())
    return sorted(supports, key=lambda support: support.blocks)


def hidden_links(data: Dataset) -> Iterator[str]:
    """List what `check` would object to, and what may therefore hide a link between two blocks."""
    if len(data.unknown):
        yield f"{counted(data.count(data.unknown), 'row')} not in the membership table"
    for key in data.apart_keys:
        if len(key.missing):
            yield f"{counted(data.count(key.missing), 'row')} with no {key.name}"
        if key.lookalikes is not None:
            is_used = mark(key.identities.edges.target, key.identities.size)
            lookalikes = np.count_nonzero(is_used & (key.lookalikes >= 0))
            if lookalikes > 1:
                yield f"{lookalikes:,} look-alike {key.name} values, counted as different"
        if len(key.damaged):
            yield counted(len(key.damaged), f"damaged {key.name} value")
