"""What holds blocks together: bridges, hubs and chains."""

from collections import deque
from functools import reduce
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import gather, mark, tally
from groupaudit.arrays.cuts import cut_off
from groupaudit.columns.coding import number_pairs
from groupaudit.model.blocks import find_blocks, nests
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.ties import all_edges

_MOST_BRIDGES, _MOST_IDS, _MOST_HUBS = 10, 20, 4


class Bridge(NamedTuple):
    rows: list[str]
    """The ids of the first few rows that tie these identities, or their places if they have none."""
    row_count: int
    identities: list[str]
    frees_rows: int
    block_rows: int


class Hub(NamedTuple):
    key: str
    identity: str | None
    rows: int
    frees_rows: int
    """From the largest block, once its own rows are gone."""


class Step(NamedTuple):
    row: str
    shares: str | None
    """With the next row."""


class Structure:
    """Rows with the same identities act as one bundle, so the graph is of bundles and identities."""

    def __init__(self, data: Dataset, block: Ints, sizes: Ints) -> None:
        self._data, self._keys = data, list[CodedColumn]()
        for key in sorted((key.identities for key in data.apart_keys), key=lambda key: key.size):
            if not any(nests(key, wider) for wider in self._keys):  # a session within a speaker ties nothing more
                self._keys.append(key)
        codes = [column + 1 for key in self._keys for column in key.edges.columns()]
        self._bundle, self._first = reduce(
            lambda pair, more: number_pairs(pair[0], more), codes[2:], number_pairs(codes[0], codes[:2][-1])
        )
        self._weight = tally(self._bundle, len(self._first), data.weight)
        self._block_rows = gather(sizes, block[self._first], 0)
        self._in_largest = block[self._first] == sizes.argmax()
        self._ties = [(key.edges.pick(self._first), key.size) for key in self._keys]
        self._edges, self._identities = all_edges(self._ties)

    def bridges(self) -> list[Bridge]:
        linking = self._edges.where(tally(self._edges.target, self._identities)[self._edges.target] > 1)
        if not linking.fans_out():
            return []
        weight = np.r_[np.zeros(self._identities, np.int64), self._weight]
        freed = cut_off(linking.target, (linking.sources() + self._identities).astype(np.int32), weight)[
            self._identities :
        ]
        cutting, found = np.flatnonzero(freed), []
        for bundle in cutting[np.lexsort((self._weight[cutting], -freed[cutting]))[:_MOST_BRIDGES]]:
            rows = np.flatnonzero(self._bundle == bundle)[:_MOST_IDS].tolist()
            tied = list(map(self._identity, linking.target[linking.sources() == bundle][:_MOST_IDS]))
            counts = self._weight[bundle], freed[bundle], self._block_rows[bundle]
            found.append(Bridge(list(map(self._row, rows)), int(counts[0]), tied, int(counts[1]), int(counts[2])))
        return found

    def hubs(self) -> list[Hub]:
        """The identities of the largest block that meet the most others."""
        inside = self._edges.where(self._edges.carry(self._in_largest))
        degree, found = tally(inside.target, self._identities), []
        for node in np.argsort(-degree, kind="stable")[:_MOST_HUBS]:
            if degree[node] > 1:
                own = mark(inside.sources()[inside.target == node], inside.size)
                left = np.flatnonzero(self._in_largest & ~own)
                sizes = tally(
                    *find_blocks([(edges.pick(left), size) for edges, size in self._ties], len(left)),
                    self._weight[left],
                )
                key, code = self._locate(int(node))
                found.append(
                    Hub(key.name, key.show(code), int(self._weight[own].sum()), int(sizes.sum() - sizes.max(initial=0)))
                )
        return found

    def chain(self, start: int, end: int) -> list[Step]:
        """A shortest chain from one row to another. Empty if they are in different blocks."""
        forward, backward = self._edges, self._edges.reversed(self._identities).known()
        (ends, identities), (other_ends, bundles) = (
            (np.searchsorted(edges.sources(), np.arange(edges.size + 1)).tolist(), edges.target.tolist())
            for edges in (forward, backward)
        )
        first, last = int(self._bundle[start]), int(self._bundle[end])
        toward: dict[int, tuple[int, int]] = {}
        queue, used = deque([last]), set[int]()
        while queue and first not in toward:
            bundle = queue.popleft()
            for identity in identities[ends[bundle] : ends[bundle + 1]]:
                if identity not in used:
                    used.add(identity)
                    fresh = [
                        each for each in bundles[other_ends[identity] : other_ends[identity + 1]] if each not in toward
                    ]
                    toward.update(dict.fromkeys(fresh, (identity, bundle)))
                    queue += fresh
        steps, row, bundle = list[Step](), start, first
        while bundle in toward and not (steps and bundle == last):
            identity, bundle = toward[bundle]
            steps.append(Step(self._row(row), self._identity(identity)))
            row = int(self._first[bundle])
        return [*steps, Step(self._row(end), None)] if steps else []

    def _row(self, row: int) -> str:
        return self._data.row_id(row) or str(self._data.place(row))

    def _locate(self, node: int) -> tuple[CodedColumn, int]:
        for key in self._keys:
            if node < key.size:
                break
            node -= key.size
        return key, node

    def _identity(self, node: int) -> str:
        key, code = self._locate(int(node))
        return f"{key.name} {key.show(code) or '(redacted)'}"
