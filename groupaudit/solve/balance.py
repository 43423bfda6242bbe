"""Give whole blocks to sides so that each side holds its share of every label.

Imbalance is StratifiedGroupKFold's measure, generalised: the mean over labels of the root mean square, over sides, of
the side's share of the label less the share asked. Alone it would send every rare label to the largest side, so it
is minimised among the splits whose size error (the same measure, on rows) is within `size_slack` of the least.
"""

from dataclasses import dataclass

import numpy as np

from groupaudit.solve.exact import EPSILON, Floats, Ints, best_balance, spread

Score = tuple[float, float]  # imbalance and size error

SMALL = 40  # blocks, up to which the exhaustive search is tried
FEW = 1000  # blocks, up to which the search tries several starts
HEAVY = 20_000  # blocks that are placed one at a time
POOL = 400  # blocks that one step of the search looks at
MOVES = 128  # moves from each half of that pool; a step weighs every pair of them
HEAT = 1.5  # the setbacks accepted at first, as a multiple of one side's part in the excess over the bound
PATIENCE = 300  # steps spent in vain on sizes once the labels can get no better


@dataclass(frozen=True)
class Balance:
    """A side for each block, and how its imbalance compares with what the data allows."""

    sides: Ints
    imbalance: float
    floor: float  # the least imbalance if rows could be placed one by one
    bound: float  # no split of whole blocks is below this
    optimal: bool  # proved, among the splits whose sizes are close enough


@dataclass(frozen=True)
class _Problem:
    parts: Floats  # each block's share of every label and, last, of all rows; heavy blocks first
    totals: Ints  # the rows behind each of those columns
    shares: Floats

    def errors(self, sides: Ints) -> Floats:
        """Each side's share of each column, less the share asked. Rounding to rows undoes the drift of long sums."""
        k, width = len(self.shares), len(self.totals)
        sums = np.bincount((sides[:, None] * width + np.arange(width)).ravel(), self.parts.ravel(), k * width)
        return np.asarray(np.rint(sums.reshape(k, width) * self.totals) / self.totals - self.shares[:, None])

    def measure(self, sides: Ints) -> Score:
        spreads = spread(self.errors(sides))
        return float(spreads[:-1].mean()), float(spreads[-1])


def assign_blocks(counts: Ints, shares: Floats, seed: int) -> Balance:
    """Balance `counts` (blocks x labels) over sides, leaving none empty. Needs at least as many blocks as sides."""
    rng = np.random.default_rng(seed)
    present = counts.any(axis=0)
    if not present.all():
        counts = counts[:, present] if present.any() else np.ones((len(counts), 1), dtype=np.int64)
    sizes = np.einsum("bl->b", counts)[:, None]
    totals = np.append(np.einsum("bl->l", counts), sizes.sum())
    floor = float(np.mean([_rounding_error(total, shares) for total in totals[:-1]]))
    bound = float(np.mean([_lower_bound(column, shares) for column in counts.T]))
    size_bound = _lower_bound(sizes[:, 0], shares)

    parts = np.hstack([counts, sizes]) / totals
    order = rng.permutation(len(parts))
    order = order[np.argsort(-np.einsum("bl,bl->b", parts, parts)[order], kind="stable")]
    parts = parts.take(order, axis=0)
    problem = _Problem(parts, totals, shares)

    sides = _first_fit(parts, shares)
    size_limit = size_bound + size_slack(shares)
    if len(parts) <= SMALL or problem.measure(sides)[1] > size_limit:
        by_size = _fit_sizes(problem)
        size_limit = problem.measure(by_size)[1] + size_slack(shares)
        if problem.measure(sides)[1] > size_limit:
            sides = by_size
    sides = _search(problem, sides, size_limit, (bound, size_bound), rng)
    imbalance, size = problem.measure(sides)

    exact = None
    if len(parts) <= SMALL and imbalance + size > bound + size_bound + EPSILON:
        exact = best_balance(parts, shares, size_limit, imbalance)
    if exact is not None:
        sides, imbalance = exact, problem.measure(exact)[0]

    # Sides of one share are interchangeable: let the seed say which is which.
    renamed = np.empty(len(shares), dtype=np.int64)
    renamed[np.argsort(shares, kind="stable")] = np.lexsort((rng.random(len(shares)), shares))
    result = np.empty_like(sides)
    result[order] = renamed[sides]
    reached = imbalance <= bound + EPSILON
    return Balance(result, bound if reached else imbalance, floor, bound, reached or exact is not None)


def measure(counts: Ints, sides: Ints, shares: Floats) -> float:
    """The imbalance of a split that was made some other way."""
    counts = counts[:, counts.any(axis=0)]
    counts = np.column_stack([counts, counts.sum(axis=1)])
    return _Problem(counts / counts.sum(axis=0), counts.sum(axis=0), shares).measure(sides)[0]


def size_slack(shares: Floats) -> float:
    """The size error that may be traded for balance: less for named sizes, which the user chose, than for folds."""
    return float(shares[0] / 4 if np.ptp(shares) < EPSILON else min(0.02, shares.min() / 10))


def _rounding_error(total: int, shares: Floats) -> float:
    """The least error with which `total` equal units can be shared out: largest remainders round up."""
    errors = np.sort(-(shares * total % 1))
    errors[: round(-errors.sum())] += 1
    return float(np.sqrt(np.mean(errors**2)) / total)


def _lower_bound(column: Ints, shares: Floats) -> float:
    """An error that no split of one label can beat, as the j fullest sides hold at least its j largest blocks."""
    column = np.sort(column[column > 0])[::-1]
    total, k = int(column.sum()), len(shares)
    loads = np.bincount(np.minimum(np.arange(len(column)), k - 1), column, k)
    # The least squares under those constraints are the decreasing isotonic fit to the excesses.
    runs: list[tuple[float, int]] = []
    for excess in (loads / total - np.sort(shares)[::-1]).tolist():
        length = 1
        while runs and runs[-1][0] / runs[-1][1] < excess / length:
            earlier, earlier_length = runs.pop()
            excess, length = excess + earlier, length + earlier_length
        runs.append((excess, length))
    crowding = float(np.sqrt(sum(excess**2 / length for excess, length in runs) / k))
    return max(crowding, _rounding_error(total, shares), _rounding_error(total // np.gcd.reduce(column), shares))


def _first_fit(parts: Floats, shares: Floats) -> Ints:
    """Put each heavy block, in order, where its labels are most lacking; deal out the rest by their main label."""
    sides = np.zeros(len(parts), dtype=np.int64)
    room = np.repeat(shares[:, None], parts.shape[1], axis=1)
    for block, part in enumerate(parts[:HEAVY]):
        sides[block] = side = np.einsum("sc,c->s", room, part).argmax()
        room[side] -= part
    main = parts[HEAVY:, :-1].argmax(axis=1)
    for label in np.flatnonzero(np.bincount(main)):
        blocks = HEAVY + np.flatnonzero(main == label)
        ends = np.cumsum(np.maximum(room[:, label], EPSILON))
        # Multiples of the golden ratio spread every run of similar blocks evenly over the sides.
        sides[blocks] = np.searchsorted(ends[:-1] / ends[-1], np.arange(len(blocks)) * (5**0.5 - 1) / 2 % 1)
    for side in np.flatnonzero(np.bincount(sides, minlength=len(shares)) == 0):
        sides[np.flatnonzero(np.bincount(sides)[sides] > 1)[-1]] = side
    return sides


def _fit_sizes(problem: _Problem) -> Ints:
    """A split by size alone, which shows how close to the sizes asked the blocks can come."""
    order = np.argsort(-problem.parts[:, -1], kind="stable")
    parts, back = problem.parts[:, [-1, -1]][order], np.argsort(order)
    sides = _first_fit(parts, problem.shares)[back]
    exact = best_balance(parts, problem.shares, np.inf, problem.measure(sides)[1]) if len(parts) <= SMALL else None
    return sides if exact is None else exact[back]


def _search(problem: _Problem, best: Ints, size_limit: float, bounds: Score, rng: np.random.Generator) -> Ints:
    """Improve `best`, after short runs from other starts: trades seldom undo a poor placing of the heaviest blocks."""
    (count, width), k = problem.parts.shape, len(problem.shares)
    steps = min(count**2, 250 * min(k + 1, 20)) * 100 // (100 + width)
    if count <= FEW:
        for restart in range(steps // (5 * k)):
            order = np.argsort(np.arange(1, count + 1) * rng.lognormal(0, 2, count), kind="stable")
            start = _first_fit(problem.parts[order], problem.shares)[np.argsort(order)] if restart else best
            if problem.measure(start)[1] <= size_limit:
                found = _improve(problem, start, size_limit, bounds, 10 * k, rng)
                best = min(best, found, key=problem.measure)
            if problem.measure(best)[0] <= bounds[0] + EPSILON:
                break
    return _improve(problem, best, size_limit, bounds, steps, rng)


def _improve(
    problem: _Problem, start: Ints, size_limit: float, bounds: Score, steps: int, rng: np.random.Generator
) -> Ints:
    """Trade blocks between two sides at a time, accepting ever smaller setbacks. Returns the best split seen."""
    (count, width), k = problem.parts.shape, len(problem.shares)
    errors, score = problem.errors(start), problem.measure(start)
    active = np.r_[: min(count, HEAVY), HEAVY : count : max(1, count // HEAVY)]
    parts, sides = problem.parts[active], start[active]
    best, best_score, members = sides.copy(), score, np.bincount(start, minlength=k)
    size_weight, improved = 0.01, 0
    for step in range(steps):
        excess, size_excess = np.subtract(best_score, bounds)
        if excess <= EPSILON and (size_excess <= EPSILON or step > improved + PATIENCE):
            break
        # Squares weighted by 1 / spread touch the measure from above, so what lowers them lowers it.
        spreads = spread(errors)
        scale = 1 / np.sqrt(spreads + 0.5 / problem.totals)
        scale[-1] *= np.sqrt(size_weight)
        scaled = errors * scale
        a = _draw((scaled**2).sum(axis=1), rng)
        b = (a + 1 + _draw(np.roll(((scaled - scaled[a]) ** 2).sum(axis=1), -a)[1:], rng)) % k
        pool = np.flatnonzero((sides == a) | (sides == b))
        if len(pool) < 2:
            continue
        pool = rng.choice(pool, min(len(pool), POOL), replace=False)
        # What each block of the pool would carry from a to b; the last entry stands for no block.
        signs = np.append(np.where(sides[pool] == a, 1, -1), 0)
        carried = parts[np.append(pool, 0)] * signs[:, None]
        trades = _best_trades(carried * scale, (scaled[a] - scaled[b]) / 2, rng)

        shift, moved = carried[trades].sum(axis=1), signs[trades].sum(axis=1)
        rest = np.delete(errors, (a, b), axis=0)
        after = np.sqrt(((rest**2).sum(axis=0) + (errors[a] - shift) ** 2 + (errors[b] + shift) ** 2) / k)
        imbalance, size = after[:, :-1].mean(axis=1), after[:, -1]
        fits = size <= size_limit + EPSILON
        # While most trades would break the limit on size, the next ones are steered harder towards it.
        size_weight = max(0.01, size_weight / 1.1) if fits.mean() > 0.5 else min(size_weight * 1.5, 100.0 * width)
        cost = np.where(fits & (moved < members[a]) & (-moved < members[b]), imbalance + size * 1e-6, np.inf)
        pick = cost.argmin()
        setback = HEAT / k * excess * (1 - step / steps) * rng.exponential()
        if cost[pick] > score[0] + score[1] * 1e-6 + setback + EPSILON:
            continue
        blocks = pool[trades[pick][trades[pick] < len(pool)]]
        sides[blocks] = a + b - sides[blocks]
        errors[[a, b]] += [-shift[pick], shift[pick]]
        members[[a, b]] += [-moved[pick], moved[pick]]
        score = (imbalance[pick], size[pick])
        gain, size_gain = np.subtract(best_score, score)
        if gain > EPSILON or (gain > -EPSILON and size_gain > EPSILON):
            best, best_score, improved = sides.copy(), score, step
    result = start.copy()
    result[active] = best
    return result


def _draw(weights: Floats, rng: np.random.Generator) -> int:
    """A random index, likelier where the weight is greater."""
    return int(((weights + weights.mean() / 4) / rng.exponential(size=len(weights))).argmax())


def _best_trades(carried: Floats, goal: Floats, rng: np.random.Generator) -> Ints:
    """Sets of up to six blocks whose sum is near `goal`, found by pairing moves from the two halves of the pool."""
    none = len(carried) - 1
    # Whole numbers keep the matrix product exact, so it does not depend on how BLAS shares out the work.
    unit = max(np.abs(carried).max(), np.abs(goal).max(), EPSILON) * np.sqrt(len(goal)) / 2**23
    carried, goal = np.rint(carried / unit), np.rint(goal / 2 / unit)
    halves = []
    for low, high in ((0, none // 2), (none // 2, none)):
        singles = np.full((high - low + 1, 3), none)
        singles[1:, 0] = np.arange(low, high)
        groups = rng.integers(low, high, (min(3 * MOVES, (high - low) ** 2), 3))
        groups[groups[:, 1] == groups[:, 0], 1] = none
        groups[(groups[:, 2] <= groups[:, 0]) | (groups[:, 2] == groups[:, 1]), 2] = none
        moves = np.vstack([singles, groups])
        misses = carried.take(moves.T, axis=0).sum(axis=0) - goal
        norms = np.einsum("mc,mc->m", misses, misses)
        # Large blocks are of use only against each other, so some stay whatever their own miss.
        rank = np.where(np.arange(len(moves)) < min(len(singles), MOVES // 4), -1, norms)
        kept = np.argsort(rank, kind="stable")[:MOVES]
        halves.append((moves[kept], misses[kept], norms[kept]))
    (left, left_misses, left_norms), (right, right_misses, right_norms) = halves
    distances = 2 * left_misses @ right_misses.T + right_norms
    distances[0, 0] = np.inf
    partners = distances.argmin(axis=1)
    top = np.argsort(distances[np.arange(len(left)), partners] + left_norms, kind="stable")[:32]
    return np.hstack([left[top], right[partners[top]]])
