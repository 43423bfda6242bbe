"""Split rows that identities tie into one block, by excluding as few as possible. Labels are never seen.

Identities are given sides, and a row is kept if all of its identities agree. METIS proposes the sides, but it balances
identities where the sizes asked are shares of the rows kept, so annealing then works on the rows kept themselves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from groupaudit.solve.exact import EPSILON, MAX_CELLS, Floats, Ints, all_cuts

WORK = 30_000_000  # memberships visited by all sweeps of the annealing together
HEAT = 0.5  # the setback accepted at first, in typical links
STARTS = 16  # partitions to anneal, if the work allows


@dataclass(frozen=True)
class _Graph:
    """A hypergraph of identities. Each link stands for rows that hold the same ones, and holds at least one."""

    links: Ints  # the link of each membership, ascending
    nodes: Ints  # the identity of each membership
    starts: Ints  # each link's first membership
    weights: Floats  # each link's rows
    size: int  # identities

    def successors(self) -> Ints:
        """For each membership, the next identity round its link."""
        following = np.roll(self.nodes, -1)
        following[np.roll(self.starts, -1) - 1] = self.nodes[self.starts]
        return following

    def link_sides(self, sides: Ints) -> Ints:
        """The side of each link, or -1 where its identities disagree."""
        held = sides[self.nodes]
        first = held[self.starts]
        first[self.links[held != first[self.links]]] = -1
        return first

    def loads(self, sides: Ints, k: int) -> Floats:
        """The rows that each side keeps."""
        return _sums(self.link_sides(sides) + 1, self.weights, k + 1)[1:]


def cut_blocks(
    rows: Ints, identities: Ints, weights: Ints, shares: Floats, seed: int, tolerance: float = 0.02
) -> Ints | None:
    """A side for each row, or -1 to exclude it; None if no split was found.

    Row `rows[i]` holds `identities[i]`, and a row counts `weights[row]` times. No identity is kept on two sides, no
    side is empty, and each side's share of the weight kept is within `tolerance` of its entry in `shares`.
    """
    k, rng = len(shares), np.random.default_rng(seed)
    if len(weights) < k:
        return None
    low, high = shares - tolerance - EPSILON, shares + tolerance + EPSILON
    cuts = all_cuts(rows, identities, len(weights), k)
    if cuts is not None:
        loads = np.column_stack([(cuts == side) @ weights for side in range(k)])
        kept = loads.sum(axis=1) * _fits(loads, low, high)
        return cuts[rng.choice(np.flatnonzero(kept == kept.max()))].astype(np.int64) if kept.any() else None

    graph, link_of_row = _build(rows, identities, weights)
    # A side that is too large gives up rows of its most crowded links first.
    order = np.lexsort((rng.random(len(weights)) * graph.weights[link_of_row], -weights))
    best, most = None, 0
    for ceiling, sides in islice(_candidates(graph, low, high, shares, rng), 5 + MAX_CELLS // (len(weights) + 3000)):
        if ceiling < most + 1:
            break
        cut = _trim(graph.link_sides(sides)[link_of_row], weights, order, low, high)
        if cut is not None and weights[cut >= 0].sum() > most:
            best, most = cut, weights[cut >= 0].sum()
    return best


def _sums(index: Ints, weights: Floats, length: int) -> Floats:
    return np.bincount(index, weights, length).astype(np.float64, copy=False)


def _fits(loads: Ints, low: Floats, high: Floats) -> NDArray[np.bool_]:
    """Whether loads, shaped (..., sides), are acceptable sizes."""
    total = loads.sum(axis=-1, keepdims=True)
    return np.asarray(((loads > 0) & (loads >= low * total) & (loads <= high * total)).all(axis=-1))


def _build(rows: Ints, identities: Ints, weights: Ints) -> tuple[_Graph, Ints]:
    """The graph and each row's link. An identity of one row ties nothing; a row with no tie gets its own node."""
    count, span = len(weights), int(identities.max(initial=0)) + 1
    pairs = np.sort(rows.astype(np.int64) * span + identities)
    rows, identities = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], span)
    shared = np.bincount(identities)[identities] > 1
    free = np.flatnonzero(np.bincount(rows[shared], minlength=count) == 0)
    rows, identities = np.append(rows[shared], free), np.append(identities[shared], span + free)
    order = np.argsort(rows, kind="stable")
    rows, nodes = rows[order], (np.cumsum(np.bincount(identities) > 0) - 1)[identities[order]]
    size, degrees = int(nodes.max()) + 1, np.bincount(rows)
    ends = np.cumsum(degrees)
    keys = np.where(degrees <= 2, nodes[ends - degrees] * size + nodes[ends - 1], -ends)
    _, first, link_of_row = np.unique(keys, return_index=True, return_inverse=True)
    links = np.repeat(np.arange(len(first)), degrees[first])
    starts = np.cumsum(degrees[first]) - degrees[first]
    nodes = nodes[((ends - degrees)[first] - starts)[links] + np.arange(len(links))]
    return _Graph(links, nodes, starts, _sums(link_of_row, weights.astype(np.float64), 0), size), link_of_row


def _ceilings(loads: Floats, low: Floats, high: Floats) -> Floats:
    """Limits on the rows left once loads, shaped (..., sides), are trimmed to size. The least of them can be met.

    Each side must fill its lowest share; and if the j fullest take their highest, the others must fill what remains.
    """
    order = np.argsort(loads / high, axis=-1, kind="stable")
    others = np.cumsum(np.take_along_axis(loads, order, axis=-1), axis=-1)
    remains = 1 - high.sum() + np.cumsum(high[order], axis=-1)
    return np.concatenate([loads / np.maximum(low, EPSILON), others / np.maximum(remains, EPSILON)], axis=-1)


def _candidates(
    graph: _Graph, low: Floats, high: Floats, shares: Floats, rng: np.random.Generator
) -> Iterator[tuple[float, Ints]]:
    """Sides for the identities, each with a limit on the rows it can keep, the highest first."""
    k = len(shares)
    if graph.size < 20 and k**graph.size * (len(graph.nodes) + k) <= 4 * MAX_CELLS:
        found = rng.permutation(k**graph.size)[:, None] // k ** np.arange(graph.size) % k
        held = found.astype(np.int16)[:, graph.nodes]
        least, most = (extreme.reduceat(held, graph.starts, axis=1) for extreme in (np.minimum, np.maximum))
        loads = np.column_stack([((least == side) & (most == side)) @ graph.weights for side in range(k)])
        loads, distinct = np.unique(loads, axis=0, return_index=True)
        found = found[distinct]
    else:
        sweeps = max(30, WORK // (len(graph.nodes) + 4000 + 4 * k * k))
        starts = min(STARTS, 1 + sweeps // 150)
        # A tolerance wider than a share would let the search starve that side.
        aim = np.maximum(low, shares / 2), high
        tries = []
        for start in range(starts):
            # The cut takes more from small sides, by an amount unknown beforehand: vary their head start.
            targets = shares ** (rng.uniform(0.5, 1.1) if start else 0.9)
            sides = _partition(*_edges(graph), targets, rng)
            tries.append(_anneal(graph, sides, *aim, sweeps // (2 * starts), rng))
        tries.sort(key=lambda sides: -_ceilings(graph.loads(sides, k), *aim).min())
        found = np.array([_anneal(graph, tries[0], *aim, sweeps // 2, rng), *tries])
        loads = np.array([graph.loads(sides, k) for sides in found])
    ceilings = _ceilings(loads, low, high).min(axis=1) + 1e-6
    return ((ceilings[i], found[i]) for i in np.lexsort((rng.random(len(found)), -ceilings)))


def _edges(graph: _Graph) -> tuple[Ints, Ints, Ints, Floats]:
    """Tails (ascending), heads, edge weights and node weights of a plain graph in which each link is a ring."""
    degrees = np.bincount(graph.links)
    a, b, weights = graph.nodes, graph.successors(), graph.weights[graph.links]
    masses = _sums(a, weights / degrees[graph.links], graph.size)
    a, b, weights = a[a != b], b[a != b], weights[a != b]
    pairs, edge = np.unique(np.append(a * graph.size + b, b * graph.size + a), return_inverse=True)
    return pairs // graph.size, pairs % graph.size, _whole(_sums(edge, np.tile(weights, 2), 0)), masses


def _whole(weights: Floats) -> Ints:
    """Positive whole numbers in nearly the same proportions, whose sum suits a METIS built with 32-bit indices."""
    return np.ceil(weights * min(12, 1e8 / max(weights.sum(), 1))).astype(np.int64).clip(1)


def _partition(
    tails: Ints, heads: Ints, weights: Ints, masses: Floats, targets: Floats, rng: np.random.Generator
) -> Ints:
    """Bisect recursively. Asked for more than two parts, METIS writes to standard output whenever one is empty."""
    import pymetis

    sides, half = np.zeros(len(masses), dtype=np.int64), len(targets) // 2
    if not half or len(masses) < 2:
        return sides
    share = float(targets[:half].sum() / targets.sum())
    adjacency = pymetis.CSRAdjacency(np.searchsorted(tails, np.arange(len(masses) + 1)), heads)
    options = pymetis.Options(seed=int(rng.integers(2**31)), ufactor=30)
    result = pymetis.part_graph(
        2, adjacency, vweights=_whole(masses), eweights=weights, tpwgts=[share, 1 - share], options=options
    )
    second = np.asarray(result.vertex_part, dtype=bool)
    for inside, offset, wanted in ((~second, 0, targets[:half]), (second, half, targets[half:])):
        kept, number = inside[tails] & inside[heads], np.cumsum(inside) - 1
        part = number[tails[kept]], number[heads[kept]], weights[kept], masses[inside]
        sides[inside] = offset + _partition(*part, wanted, rng)
    return sides


def _soft_ceiling(loads: Floats, low: Floats, high: Floats, sharpness: float) -> Floats:
    """The least ceiling with its corners rounded, so that the search can slide along a limit on size."""
    ceilings = _ceilings(np.maximum(loads, 0) + 0.1, low, high)
    least = ceilings.min(axis=-1, keepdims=True)
    return np.asarray(least[..., 0] * ((least / ceilings) ** sharpness).sum(axis=-1) ** (-1 / sharpness))


def _anneal(graph: _Graph, sides: Ints, low: Floats, high: Floats, sweeps: int, rng: np.random.Generator) -> Ints:
    """Move many identities at once, no two from one link, so that their effects add up. Returns the best seen."""
    k, links, nodes, size = len(low), graph.links, graph.nodes, graph.size
    degrees, weights = np.bincount(links)[links], graph.weights[links]
    neighbours = graph.successors()[np.argsort(nodes, kind="stable")]
    counts = np.bincount(nodes)
    offsets, typical = np.cumsum(counts) - counts, np.median(graph.weights)
    sides, loads = sides.copy(), graph.loads(sides, k)
    best, most = sides.copy(), _ceilings(loads, low, high).min()
    for progress in np.linspace(0, 1, sweeps):
        wishes = sides[neighbours[offsets + (rng.random(size) * counts).astype(np.int64)]]
        wishes = np.where(wishes == sides, (sides + rng.integers(1, k, size)) % k, wishes)
        # The other members of a link agree when the variance of their sides is zero.
        held = sides[nodes]
        total = np.add.reduceat(held, graph.starts)[links] - held
        squares = np.add.reduceat(held * held, graph.starts)[links] - held * held
        at_stake = weights * (total * total == (degrees - 1) * squares)
        lost = _sums(nodes, at_stake * (total == (degrees - 1) * held), size)
        won = _sums(nodes, at_stake * (total == (degrees - 1) * wishes[nodes]), size)

        sharpness = 20 * 50**progress
        values = _soft_ceiling(loads + np.eye(k + 1, k), low, high, sharpness)
        prices = values[:-1] - values[-1]
        # A short run has no time to recover from much heat.
        heat = HEAT * typical * max(0, 0.9 - progress) * min(1, sweeps / 200)
        luck = heat * rng.exponential(size=size)
        gains = won * prices[wishes] - lost * prices[sides] + luck
        ranks = np.where((gains > 0) & (rng.random(size) < 0.7), rng.random(size), 0)
        outranked = np.maximum.reduceat(ranks[nodes], graph.starts)[links] > ranks[nodes]
        ranks[nodes[outranked]] = 0
        movers = np.flatnonzero(ranks)
        if not len(movers):
            continue
        # Prices hold only near the present loads, so take the best moves first and stop where the total peaks.
        movers = movers[np.argsort(-gains[movers] / (won + lost + typical)[movers], kind="stable")]
        batch = (np.log1p(np.arange(len(movers))) * 6).astype(np.int64)
        cells = (batch[-1] + 1) * k
        flows = _sums(batch * k + wishes[movers], won[movers], cells)
        flows -= _sums(batch * k + sides[movers], lost[movers], cells)
        reached = loads + np.cumsum(flows.reshape(-1, k), axis=0)
        merits = _soft_ceiling(reached, low, high, sharpness) + np.cumsum(_sums(batch, luck[movers], 0))
        stop = merits.argmax()
        if merits[stop] < values[-1]:
            continue
        movers = movers[batch <= stop]
        sides[movers], loads = wishes[movers], reached[stop]
        if (ceiling := _ceilings(loads, low, high).min()) > most:
            best, most = sides.copy(), ceiling
        if most >= graph.weights.sum():
            break
    return best


def _trim(cut: Ints, weights: Ints, order: Ints, low: Floats, high: Floats) -> Ints | None:
    """Exclude rows until the sizes fit, keeping those early in `order`. Exact when all weights are 1."""
    ordered = cut[order]
    members = [order[ordered == side] for side in range(len(low))]
    loads = np.array([weights[rows].sum() for rows in members])
    for _ in range(50):
        if _fits(loads, low, high):
            return cut
        top = int(min(_ceilings(loads.astype(np.float64), low, high).min() + 1e-6, loads.sum()))
        totals = np.arange(top, max(0, top - 2000), -1)
        least = np.maximum(np.ceil(totals[:, None] * low), 1).astype(np.int64)
        most = np.minimum(np.floor(totals[:, None] * high), loads).astype(np.int64)
        possible = (least <= most).all(axis=1) & (least.sum(axis=1) <= totals) & (totals <= most.sum(axis=1))
        if not possible.any():
            return None
        i = possible.argmax()
        quotas = least[i] + np.diff(np.minimum(np.cumsum(most[i] - least[i]), totals[i] - least[i].sum()), prepend=0)
        cut = np.full_like(cut, -1)
        for side, rows in enumerate(members):
            room = quotas[side]
            while len(rows := rows[weights[rows] <= room]):
                taken = np.searchsorted(np.cumsum(weights[rows]), room, side="right")
                cut[rows[:taken]] = side
                room, rows = room - weights[rows[:taken]].sum(), rows[taken:]
            loads[side] = quotas[side] - room
    return None
