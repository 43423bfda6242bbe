"""Move identities between sides to keep more rows.

A sweep moves many nodes at once. No two of them are in one link, so their effects add up.
"""

from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Bools, Ints
from groupaudit.solve.exclusion.graph import Graph, sums
from groupaudit.solve.exclusion.sizes import SizeRange
from groupaudit.solve.problem import Floats

HEAT = 0.5
"""The setback accepted at first, in links of typical weight."""

_COLD_FROM = 0.9
"""The progress from which no setback is accepted."""
_SWEEPS_FOR_FULL_HEAT = 200
"""A shorter run has no time to recover from much heat."""
_FIRST_SHARPNESS = 20
_SHARPENING = 50
_CHANCE_TO_MOVE = 0.7
_BATCHES_PER_LOG = 6


class _Moves(NamedTuple):
    """One possible move for each node."""

    wishes: Ints
    """The side that the node would move to."""
    won: Floats
    """The rows that the new side would gain."""
    lost: Floats
    """The rows that the old side would lose."""


def anneal(graph: Graph, start: Ints, sizes: SizeRange, sweeps: int, rng: np.random.Generator) -> Ints:
    """The best sides for the nodes that were seen in so many sweeps from `start`."""
    annealing = _Annealing(graph, start, sizes, rng)
    best = start
    most_kept = sizes.ceiling(annealing.loads)
    for progress in np.linspace(0, 1, sweeps):
        heat = HEAT * max(0, _COLD_FROM - progress) * min(1, sweeps / _SWEEPS_FOR_FULL_HEAT)
        if not annealing.sweep(heat, sharpness=_FIRST_SHARPNESS * _SHARPENING**progress):
            continue
        kept = sizes.ceiling(annealing.loads)
        if kept > most_kept:
            best = annealing.sides.copy()
            most_kept = kept
        if most_kept >= graph.weights.sum():
            break
    return best


class _Annealing:
    def __init__(self, graph: Graph, start: Ints, sizes: SizeRange, rng: np.random.Generator) -> None:
        self.sides = start.copy()
        self.loads = graph.loads(start, sizes.side_count)
        self._graph = graph
        self._sizes = sizes
        self._rng = rng
        self._typical_weight = np.median(graph.weights)
        # For each membership: the other nodes in its link, and the link's rows.
        self._other_counts = np.bincount(graph.links)[graph.links] - 1
        self._link_weights = graph.weights[graph.links]
        # For each node: a run of neighbours, one from each of its links.
        self._neighbours = graph.successors()[np.argsort(graph.nodes, kind="stable")]
        self._neighbour_counts = np.bincount(graph.nodes)
        self._first_neighbours = np.cumsum(self._neighbour_counts) - self._neighbour_counts

    def sweep(self, heat: float, *, sharpness: float) -> bool:
        """Try a move for every node. Returns whether any was made."""
        side_count = self._sizes.side_count
        moves = self._propose()
        # A side's price is what one more row there would add to the rows kept.
        values = self._sizes.soft_ceiling(self.loads + np.eye(side_count + 1, side_count), sharpness)
        present_value = values[-1]
        prices = values[:-1] - present_value
        luck = heat * self._typical_weight * self._rng.exponential(size=len(self.sides))
        gains = moves.won * prices[moves.wishes] - moves.lost * prices[self.sides] + luck
        movers = self._unlinked(gains > 0)
        if not len(movers):
            return False

        # Prices hold only near the present loads, so the best moves go first, in growing batches, up to the peak.
        gains_per_row = gains[movers] / (moves.won + moves.lost + self._typical_weight)[movers]
        movers = movers[np.argsort(-gains_per_row, kind="stable")]
        batches = (np.log1p(np.arange(len(movers))) * _BATCHES_PER_LOG).astype(np.int64)
        loads = self._loads_after_each_batch(moves, movers, batches)
        merits = self._sizes.soft_ceiling(loads, sharpness) + np.cumsum(sums(batches, luck[movers]))
        peak = merits.argmax()
        if merits[peak] < present_value:
            return False
        movers = movers[batches <= peak]
        self.sides[movers] = moves.wishes[movers]
        self.loads = loads[peak]
        return True

    def _propose(self) -> _Moves:
        graph = self._graph
        wishes = self._wishes()
        held = self.sides[graph.nodes]
        # The other nodes of a link agree when the variance of their sides is zero.
        others_sum = np.add.reduceat(held, graph.starts)[graph.links] - held
        others_squares = np.add.reduceat(held * held, graph.starts)[graph.links] - held * held
        others_agree = others_sum * others_sum == self._other_counts * others_squares
        at_stake = self._link_weights * others_agree
        kept_now = others_sum == self._other_counts * held
        kept_after = others_sum == self._other_counts * wishes[graph.nodes]
        return _Moves(
            wishes=wishes,
            won=sums(graph.nodes, at_stake * kept_after, graph.node_count),
            lost=sums(graph.nodes, at_stake * kept_now, graph.node_count),
        )

    def _wishes(self) -> Ints:
        """For each node, the side of a random neighbour, or any other side if that is its own."""
        node_count = len(self.sides)
        side_count = self._sizes.side_count
        picks = (self._rng.random(node_count) * self._neighbour_counts).astype(np.int64)
        neighbour_sides = self.sides[self._neighbours[self._first_neighbours + picks]]
        other_sides = (self.sides + self._rng.integers(1, side_count, node_count)) % side_count
        return np.where(neighbour_sides == self.sides, other_sides, neighbour_sides)

    def _unlinked(self, willing: Bools) -> Ints:
        """Some of the willing nodes, no two in one link: each draws a rank, and must be highest in all its links."""
        graph = self._graph
        taking_part = willing & (self._rng.random(graph.node_count) < _CHANCE_TO_MOVE)
        ranks = np.where(taking_part, self._rng.random(graph.node_count), 0)
        outranked = np.maximum.reduceat(ranks[graph.nodes], graph.starts)[graph.links] > ranks[graph.nodes]
        ranks[graph.nodes[outranked]] = 0
        return np.flatnonzero(ranks)

    def _loads_after_each_batch(self, moves: _Moves, movers: Ints, batches: Ints) -> Floats:
        side_count = self._sizes.side_count
        cell_count = (batches[-1] + 1) * side_count
        flows = sums(batches * side_count + moves.wishes[movers], moves.won[movers], cell_count)
        flows -= sums(batches * side_count + self.sides[movers], moves.lost[movers], cell_count)
        return self.loads + np.cumsum(flows.reshape(-1, side_count), axis=0)
