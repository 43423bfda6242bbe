"""Move identities between sides to keep more rows.

A sweep moves many nodes at once. No two of them are in one link, so their effects add up.
"""

import numpy as np
from numpy.random import Generator

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.counting import indexes_of, mark, totals
from groupaudit.solve.exclusion.graph import Graph
from groupaudit.solve.exclusion.sizes import SizeRange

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


def anneal(graph: Graph, sides: Ints, sizes: SizeRange, sweeps: int, rng: Generator) -> Ints:
    """Give the best sides for the nodes that were seen in so many sweeps from these."""
    side_count = len(sizes.low)
    typical_weight = np.median(graph.weights)
    best = sides
    loads = graph.loads(sides, side_count)
    most_kept = sizes.ceiling(loads)
    for progress in np.linspace(0, 1, sweeps):
        heat = HEAT * max(0, _COLD_FROM - progress) * min(1, sweeps / _SWEEPS_FOR_FULL_HEAT)
        sharpness = _FIRST_SHARPNESS * _SHARPENING**progress
        wishes = _wishes(graph, sides, side_count, rng)
        won, lost = _rows_at_stake(graph, sides, wishes)

        # A side's price is what one more row there would add to the rows kept.
        values = sizes.soft_ceiling(loads + np.eye(side_count + 1, side_count), sharpness)
        present_value = values[-1]
        prices = values[:-1] - present_value
        luck = heat * typical_weight * rng.exponential(size=len(sides))
        gains = won * prices[wishes] - lost * prices[sides] + luck
        movers = _unlinked(graph, gains > 0, rng)
        if not len(movers):
            continue

        # Prices hold only near the present loads, so the best moves go first, in growing batches, up to the peak.
        gains_per_row = gains[movers] / (won + lost + typical_weight)[movers]
        movers = movers[np.argsort(-gains_per_row, kind="stable")]
        batches = (np.log1p(indexes_of(movers)) * _BATCHES_PER_LOG).astype(np.int64)
        flows = np.zeros((batches[-1] + 1, side_count))
        np.add.at(flows, (batches, wishes[movers]), won[movers])
        np.subtract.at(flows, (batches, sides[movers]), lost[movers])
        loads_after_batch = loads + np.cumsum(flows, axis=0)
        merits = sizes.soft_ceiling(loads_after_batch, sharpness) + np.cumsum(totals(batches, luck[movers]))
        peak = merits.argmax()
        if merits[peak] < present_value:
            continue

        sides = np.where(mark(movers[batches <= peak], len(sides)), wishes, sides)
        loads = loads_after_batch[peak]
        kept = sizes.ceiling(loads)
        if kept > most_kept:
            best = sides
            most_kept = kept
        if most_kept >= graph.weights.sum():
            break
    return best


def _wishes(graph: Graph, sides: Ints, side_count: int, rng: Generator) -> Ints:
    """Give each node the side that it would move to: that of a random neighbour, or any other if that is its own."""
    picks = (rng.random(len(sides)) * graph.neighbour_counts).astype(np.int64)
    neighbour_sides = sides[graph.neighbours[np.cumsum(graph.neighbour_counts) - graph.neighbour_counts + picks]]
    other_sides = (sides + rng.integers(1, side_count, len(sides))) % side_count
    return np.where(neighbour_sides == sides, other_sides, neighbour_sides)


def _rows_at_stake(graph: Graph, sides: Ints, wishes: Ints) -> tuple[Floats, Floats]:
    """For each node, count the rows that its new side would win, and those that its old side would lose."""
    held = sides[graph.nodes]
    # The other nodes of a link agree when the variance of their sides is zero.
    others_sum = np.add.reduceat(held, graph.starts)[graph.links] - held
    others_squares = np.add.reduceat(held * held, graph.starts)[graph.links] - held * held
    at_stake = graph.member_rows * (others_sum * others_sum == graph.others * others_squares)
    kept_after = others_sum == graph.others * wishes[graph.nodes]
    kept_now = others_sum == graph.others * held
    return totals(graph.nodes, at_stake * kept_after), totals(graph.nodes, at_stake * kept_now)


def _unlinked(graph: Graph, willing: Bools, rng: Generator) -> Ints:
    """Choose some willing nodes, no two in one link: each draws a rank, and must be highest in all its links."""
    taking_part = willing & (rng.random(len(willing)) < _CHANCE_TO_MOVE)
    ranks = np.where(taking_part, rng.random(len(willing)), 0)
    held = ranks[graph.nodes]
    outranked = np.maximum.reduceat(held, graph.starts)[graph.links] > held
    ranks[graph.nodes[outranked]] = 0
    return np.flatnonzero(ranks)
