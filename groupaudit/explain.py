"""Which splits the blocks of a table allow, and what holds the blocks together: bridges, hubs and chains.

Rows with exactly the same identities tie the same things, so they are taken together as a bundle. The graph has a node
for each bundle and each identity, and a link from every bundle to each of its identities. The identities of all the
keys are numbered in one range, a key after another.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import offsets_of
from groupaudit.arrays.counting import crosstab, gather, how_many, mark, recurs, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import cut_off
from groupaudit.columns.coding import number_pairs
from groupaudit.columns.value_shapes import combined_codes
from groupaudit.model.blocks import all_edges, blocks_by_keys, find_blocks, nests
from groupaudit.model.column import CodedColumn, all_texts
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


def narrower_claims(data: Dataset) -> Iterator[Narrowing]:
    for key in data.apart_keys:
        others = [other for other in data.apart_keys if other is not key]
        if others:
            _, sizes = blocks_by_size(data, others)
            yield Narrowing(key.name, blocks=len(sizes), largest_rows=int(sizes.max(initial=0)))


def class_names(data: Dataset, classes: CodedColumn) -> list[str]:
    """Name the classes of a label. If the data has several labels, each name starts with that of its own."""
    prefix = f"{classes.name}: " if len(data.labels) > 1 else ""
    return [prefix + name for name in all_texts(classes).to_pylist()]


def label_support(data: Dataset, block: Ints) -> list[Support]:
    """Count each label's rows and blocks, the label with the fewest blocks first."""
    supports: list[Support] = []
    for classes in data.label_classes:
        rows = classes.rows_of_values(data.weight)
        blocks = tally(crosstab(classes.edges.target, classes.edges.carry(block)).a, classes.size)
        supports += map(Support, class_names(data, classes), rows.tolist(), blocks.tolist())
    return sorted(supports, key=lambda support: support.blocks)


def hidden_links(data: Dataset) -> Iterator[str]:
    """List what `check` would object to, and what may therefore hide a link between two blocks."""
    if len(data.unknown):
        yield f"{counted(data.count(data.unknown), 'row')} not in the membership table"
    for key in data.apart_keys:
        if len(key.missing):
            yield f"{counted(data.count(key.missing), 'row')} with no {key.name}"
        if key.lookalikes is not None:
            is_used = mark(key.edges.target, key.size)
            lookalikes = how_many(is_used & recurs(key.lookalikes))
            if lookalikes > 1:
                yield f"{lookalikes:,} look-alike {key.name} values, counted as different"
        if len(key.damaged):
            yield counted(len(key.damaged), f"damaged {key.name} value")


_MAX_BRIDGES = 10
_MAX_NAMES_IN_BRIDGE = 20
_MAX_HUBS = 4


class Bridge(NamedTuple):
    """Rows with the same identities, without which their block would fall apart."""

    rows: list[str]
    """The ids of the first few of these rows, or their places if they have none."""
    row_count: int
    identities: list[str]
    """The first few of the identities that they tie together."""
    frees_rows: int
    """The number of rows that would come away from the largest remaining piece of the block."""
    block_rows: int


class Hub(NamedTuple):
    """An identity of the largest block that meets many others."""

    key: str
    identity: str | None
    """None if it is redacted."""
    rows: int
    frees_rows: int
    """The number of rows that would come away from the largest block once the hub's own rows were gone."""


class ChainLink(NamedTuple):
    """One row in a chain of rows."""

    row: str
    shares: str | None
    """The identity that it shares with the next row. None at the end of the chain."""


class Structure:
    """The graph of a data set's bundles and identities. `block` is each row's block, and `sizes` each block's rows."""

    def __init__(self, data: Dataset, block: Ints, sizes: Ints) -> None:
        self._data = data
        self._keys = _keys_that_tie(data)
        self._bundle_of_row, self._first_row = _bundles(self._keys)

        # These are indexed by bundle, as `_first_row` is.
        self._row_count = tally(self._bundle_of_row, len(self._first_row), data.weight)
        block_of_bundle = block[self._first_row]
        self._block_rows = gather(sizes, block_of_bundle, none=0)
        self._in_largest_block = block_of_bundle == sizes.argmax()

        # These lead from bundles to identities: key by key, and for all the keys at once.
        self._ties = [(key.edges.pick(self._first_row), key.size) for key in self._keys]
        self._edges, self._identity_count = all_edges(self._ties)

    def bridges(self) -> Iterator[Bridge]:
        """List the bundles whose removal would free the most rows. Of two that free as many, the smaller is first."""
        links = self._edges.where(recurs(self._edges.target))  # only shared identities tie anything
        if not links.fans_out():
            return
        # The identities are the first nodes, and weigh nothing. The bundles follow them.
        weight = np.pad(self._row_count, (self._identity_count, 0))
        bundle_nodes = (links.sources() + self._identity_count).astype(np.int32)
        freed = cut_off(links.target, bundle_nodes, weight)[self._identity_count :]
        cutting = np.flatnonzero(freed)
        best_first = cutting[np.lexsort((self._row_count[cutting], -freed[cutting]))]

        for bundle in best_first[:_MAX_BRIDGES]:
            rows = np.flatnonzero(self._bundle_of_row == bundle)[:_MAX_NAMES_IN_BRIDGE]
            identities = links.target[links.sources() == bundle][:_MAX_NAMES_IN_BRIDGE]
            yield Bridge(
                rows=list(map(self._name_row, rows.tolist())),
                row_count=int(self._row_count[bundle]),
                identities=list(map(self._name_identity, identities.tolist())),
                frees_rows=int(freed[bundle]),
                block_rows=int(self._block_rows[bundle]),
            )

    def hubs(self) -> Iterator[Hub]:
        """List the identities that are in the most bundles of the largest block."""
        links = self._edges.where(self._edges.carry(self._in_largest_block))
        bundle_counts = tally(links.target, self._identity_count)
        busiest = np.argsort(-bundle_counts, kind="stable")[:_MAX_HUBS]
        for identity in busiest[bundle_counts[busiest] > 1]:
            has_identity = links.touching(links.target == identity)
            # These are the blocks that the largest would fall into without the identity's rows.
            remaining = np.flatnonzero(self._in_largest_block & ~has_identity)
            piece, piece_count = find_blocks(self._ties, links.size, among=remaining)
            piece_rows = tally(piece, piece_count, self._row_count[remaining])
            key, code = self._locate(identity)
            yield Hub(
                key=key.name,
                identity=key.show(code),
                rows=int(self._row_count[has_identity].sum()),
                frees_rows=int(piece_rows.sum() - piece_rows.max(initial=0)),
            )

    def chain(self, start: int, end: int) -> list[ChainLink]:
        """Give a shortest chain from one row to another. It is empty if they are in different blocks."""
        bundle, end_bundle = self._bundle_of_row[[start, end]].tolist()
        onward = self._search(bundle, end_bundle)
        steps = []
        row = start
        while bundle in onward:
            identity, bundle = onward[bundle]
            steps.append(ChainLink(self._name_row(row), shares=self._name_identity(identity)))
            if bundle == end_bundle:
                return [*steps, ChainLink(self._name_row(end), shares=None)]
            row = int(self._first_row[bundle])
        return []

    def _search(self, start: int, end: int) -> dict[int, tuple[int, int]]:
        """Search breadth first from the bundle `end` until the bundle `start` is reached.

        Map each bundle that was reached to the identity that leads from it towards `end`, and to the next bundle.
        """
        identities_of = _adjacency(self._edges)
        bundles_of = _adjacency(self._edges.reversed(self._identity_count).known())
        onward: dict[int, tuple[int, int]] = {}
        followed = set()
        queue = deque([end])
        while queue and start not in onward:
            bundle = queue.popleft()
            for identity in identities_of(bundle):
                if identity not in followed:
                    followed.add(identity)
                    reached = [other for other in bundles_of(identity) if other not in onward]
                    onward |= dict.fromkeys(reached, (identity, bundle))
                    queue += reached
        return onward

    def _name_row(self, row: int) -> str:
        return self._data.row_id(row) or str(self._data.place(row))

    def _name_identity(self, identity: int) -> str:
        key, code = self._locate(identity)
        return f"{key.name} {key.show(code) or '(redacted)'}"

    def _locate(self, identity: int) -> tuple[CodedColumn, int]:
        """Give the key that an identity belongs to, and its code within that key."""
        code = identity
        for key in self._keys:
            if code < key.size:
                break
            code -= key.size
        return key, code


def _keys_that_tie(data: Dataset) -> list[CodedColumn]:
    """List the keys, fewest identities first. One that nests in another, like sessions in speakers, ties no more."""
    kept: list[CodedColumn] = []
    for key in sorted(data.apart_keys, key=lambda key: key.size):
        if not any(nests(key, wider_key) for wider_key in kept):
            kept.append(key)
    return kept


def _bundles(keys: list[CodedColumn]) -> tuple[Ints, Ints]:
    """Give the bundle of each row, and the first row of each bundle."""
    # Adding 1 turns "no identity" into a code like any other, so that every row gets a bundle.
    columns = [column + 1 for key in keys for column in key.edges.columns()]
    return number_pairs(combined_codes(columns[:-1] or columns), columns[-1])  # a lone column is paired with itself


def _adjacency(edges: Edges) -> Callable[[int], list[int]]:
    """Give a function from a source to its targets. It uses lists, which are faster than arrays to read piecemeal."""
    first_edge = offsets_of(edges.degree()).tolist()
    targets = edges.target.tolist()
    return lambda source: targets[first_edge[source] : first_edge[source + 1]]
