"""Give whole blocks to sides: a fair draw with the sizes asked, the data's mix of block sizes, and balanced labels.

A search that aims straight at unequal shares is unfair: it keeps every large or unusual block off the small side. So
the sides are dealt by lot. The blocks are cut into equal parts, each about the size of the side to be dealt. The parts
are laid along a line in random order, and each side takes a stretch as long as its share. Every block is as likely to
lie at one point as at another, so its chance of a side is that side's share.

After that, a block moves only if the sizes require it, or if it is too light for the search to have a preference.
"""

import numpy as np
from numpy.random import Generator, default_rng

from groupaudit.arrays import Bools, Floats, Ints
from groupaudit.arrays.counting import mark, occurring, order_by, recurs, tally
from groupaudit.solve.goal import LABELS, MIX, SIZE, Goal, Slack, make_goal, rounding_error, slack_for, squared_lengths
from groupaudit.solve.problem import EPSILON, NO_SIDE, Balance, Problem
from groupaudit.solve.search import TradeSearch

MOST_PARTS = 100
"""A side smaller than one of this many parts takes a piece of one. Folds have a part each, however many they are."""
LIGHT = 0.15
"""A light block holds no more than this fraction of what the smallest side should get of any label value."""

# The steps of search for each side.
FOLD_STEPS = 500
DEAL_STEPS = 80
SIZE_STEPS = 12
LABEL_STEPS = 30

# How blocks are cut into equal parts.
PLACED_SINGLY = 20_000
"""The heaviest blocks are placed one at a time, up to this many."""
FEW_BLOCKS = 1000
"""Up to this many blocks, several starts are tried."""
STEPS_PER_START = 10
"""For each part."""
# The noise in the order of blocks for a greedy start, as a standard deviation of their log weights.
FIRST_DISORDER = 0.7
LATER_DISORDER = 2
_TIE_BREAK = 0.001

TINY_TABLE = 10
CHOICE_MARGIN = 0.01
"""The imbalance given up on a table of up to so many blocks, so that the seed has splits to choose from."""
MARGIN_HALF_LIFE = 4
"""That margin halves with every so many more blocks, as good splits become plentiful."""
WANDER_STEPS = 8
"""For each part."""

_NEARLY_EQUAL = 0.04
"""A size error, as a fraction of one part, that is not worth a search."""
_NEGLIGIBLE_MARGIN = 1e-4
_GOLDEN_RATIO = (5**0.5 - 1) / 2


def assign_blocks(problem: Problem) -> Balance:
    """Draw a side for each block. No side is left empty, unless pins leave no block for it."""
    rng = default_rng(problem.seed)
    slack = slack_for(problem)
    goal = make_goal(problem, slack)
    has_pins = not problem.free.all()
    # Where the sides are interchangeable, as folds are, no search can favour one of them.
    is_symmetric = problem.has_equal_shares and not has_pins
    sides = _deal(problem, slack, goal.step_count(FOLD_STEPS if is_symmetric else DEAL_STEPS), rng)
    _fill_empty_sides(problem, sides, rng)
    if not is_symmetric:
        sides = _meet_sizes(problem, goal.for_sizes_alone(slack.size), sides, rng)
    if problem.are_folds and has_pins:
        sides = _even_out_labels(problem, goal, sides, rng)
    _share_out_identified(problem, sides)
    return measure(problem, sides, goal)


def measure(problem: Problem, sides: Ints, goal: Goal | None = None) -> Balance:
    """Compare the imbalance of a split with what the data allows. The problem's `goal` may be given to save time."""
    goal = goal or make_goal(problem, slack_for(problem))
    imbalance = float(goal.imbalance(goal.errors(sides)))
    if imbalance <= goal.bound + EPSILON:
        imbalance = goal.bound
    floor = np.average([rounding_error(rows, goal.shares) for rows in goal.label_rows], weights=goal.label_weights)
    return Balance(sides, imbalance, float(floor), goal.bound)


def _deal(problem: Problem, slack: Slack, steps: int, rng: Generator) -> Ints:
    """Give a side to each block by lot.

    Sides of one size are dealt together, from the blocks that are left and that fit them. The largest sides take the
    rest. The others go from large to small, so that each is cut from the coarsest parts that will serve.
    """
    sizes = problem.sizes
    sides = np.full(len(sizes), problem.pinned, np.int64)
    total_rows = max(sizes.sum(), 1)
    rooms = problem.shares * total_rows - tally(sides, len(problem.shares), sizes)
    largest_room, *smaller_rooms = sorted(set(rooms.tolist()), reverse=True)
    smaller_rooms = [room for room in smaller_rooms if room > 0]
    steps //= max(len(smaller_rooms), 1)

    def deal_among(blocks: Ints, destinations: Ints, weights: Floats) -> None:
        if len(blocks) == 0 or len(destinations) == 1:
            sides[blocks] = destinations[0]
            return
        share_of_rows = max(sizes[blocks].sum(), 1) / total_rows
        slack_among = slack._replace(size=slack.size / share_of_rows)
        labels = problem.labels
        if len(blocks) < len(sizes):
            labels = tuple(counts.take(blocks, axis=0) for counts in labels)
        among = Problem(sizes=sizes[blocks], shares=weights / weights.sum(), labels=labels)
        dealt = _deal_once(among, slack_among, steps, rng)
        if among.shares.all() and not among.has_equal_shares:
            dealt = _even_out_labels(among, make_goal(among, slack_among), dealt, rng)
        sides[blocks] = destinations[dealt]

    for room in smaller_rooms:
        alike = np.flatnonzero(rooms == room)
        fitting = np.flatnonzero((sides == NO_SIDE) & (sizes <= room + slack.size * total_rows))
        spare_rows = max(sizes[fitting].sum() - rooms[alike].sum(), 0)
        deal_among(fitting, np.append(alike, NO_SIDE), np.append(rooms[alike], spare_rows))
    largest = np.flatnonzero(rooms == largest_room)
    deal_among(np.flatnonzero(sides == NO_SIDE), largest, np.ones(len(largest)))
    return sides


def _deal_once(problem: Problem, slack: Slack, steps: int, rng: Generator) -> Ints:
    """Give a side to each block, with chances that are exactly the shares."""
    shares = problem.shares
    part_count = min(round(1 / shares[shares > 0].min()), max(MOST_PARTS, len(shares)), len(problem.sizes))
    goal = make_goal(problem._replace(shares=np.full(part_count, 1 / part_count)), slack)
    parts = _equal_parts(goal, steps, rng)

    # The smallest sides come first on the line, where they best line up with the parts.
    line = np.lexsort((rng.random(len(shares)), shares))
    ends = np.cumsum(shares[line])[:-1] * part_count
    slots = rng.permutation(part_count)
    sides: Ints = line[np.searchsorted(ends, slots + 0.5)][parts]

    # Where a side ends inside a part, the blocks of that part are spread along it. They go in order of main label
    # value and size, and ties in random order.
    cuts = ends[~np.isclose(ends, np.rint(ends), rtol=0)]
    blocks = rng.permutation(np.flatnonzero(np.isin(slots, np.floor(cuts))[parts]))
    blocks = blocks[order_by(problem.sizes[blocks])]
    main_values = goal.portions[LABELS].take(blocks, axis=1).argmax(axis=0)
    blocks = blocks[order_by(parts[blocks] * len(goal.label_rows) + main_values)]
    sides[blocks] = line[np.searchsorted(ends, slots[parts[blocks]] + _evenly_spread(len(blocks), rng))]
    return sides


def _fill_empty_sides(problem: Problem, sides: Ints, rng: Generator) -> None:
    """Move to each empty side one of the smallest blocks that can be spared."""
    for side in rng.permutation(np.flatnonzero(~mark(sides, len(problem.shares)))):
        spare = np.flatnonzero(problem.free & recurs(sides))
        if len(spare):
            sizes = problem.sizes[spare]
            sides[rng.choice(spare[sizes == sizes.min()])] = side


def _share_out_identified(problem: Problem, sides: Ints) -> None:
    """Let a side that got no identified block trade for the smallest that another side can spare."""
    rng = default_rng(problem.seed)
    sizes = problem.sizes
    identified = np.full(len(sides), problem.identified)
    for side in np.flatnonzero(~mark(sides[identified], len(problem.shares))):
        can_be_spared = recurs(np.where(identified, sides, NO_SIDE))
        spare = rng.permutation(np.flatnonzero(problem.free & can_be_spared))
        own = np.flatnonzero(problem.free & (sides == side))
        if len(spare) and len(own):
            taken = spare[sizes[spare].argmin()]
            given = own[np.abs(sizes[own] - sizes[taken]).argmin()]
            sides[given] = sides[taken]
            sides[taken] = side


def _meet_sizes(problem: Problem, by_size: Goal, sides: Ints, rng: Generator) -> Ints:
    """Bring the sizes within their slack by moving the smallest blocks that can do it, whatever their labels."""
    steps = by_size.step_count(SIZE_STEPS)
    portions = by_size.portions[SIZE]
    largest_moved = max(LIGHT * problem.shares.min(), portions.min())
    while not by_size.is_reached(by_size.errors(sides)):
        if largest_moved > 2 * portions.max():
            return TradeSearch(by_size, sides, rng, np.flatnonzero(problem.free)).anneal(steps, heat=0)
        movable = _equally_from_each_side(problem, sides, portions <= largest_moved, rng)
        sides = TradeSearch(by_size, sides, rng, movable).anneal(steps // 2, heat=0)
        largest_moved *= 2
    return sides


def _even_out_labels(problem: Problem, goal: Goal, sides: Ints, rng: Generator) -> Ints:
    """Trade light blocks to improve the labels, keeping the sizes within their slack and the mix near what was dealt.

    The data's own mix is not the aim. A side too small for the largest blocks would near it by shedding small ones.
    """
    largest_portions = np.maximum(goal.portions[LABELS].max(axis=0), goal.portions[SIZE])
    movable = _equally_from_each_side(problem, sides, largest_portions <= LIGHT * problem.shares.min(), rng)
    goal = goal._replace(mix_aims=goal.surpluses(sides)[:, MIX]).widened_to(sides)
    return TradeSearch(goal, sides, rng, movable).anneal(goal.step_count(LABEL_STEPS), heat=0)


def _equally_from_each_side(problem: Problem, sides: Ints, eligible: Bools, rng: Generator) -> Ints:
    """Sample the eligible free blocks at random, so that a large side gives no more than the smallest.

    If all could move, any kind of block that is handy in trades would drift towards an even division among the sides.
    """
    chances = problem.shares.min() / problem.shares
    return np.flatnonzero(eligible & problem.free & (rng.random(len(sides)) < chances[sides]))


def _equal_parts(goal: Goal, steps: int, rng: Generator) -> Ints:
    """Cut blocks into equal parts that are as alike as possible, in at most about `steps` steps of search.

    The search may favour whatever it likes here. The parts are interchangeable, and a lot decides what becomes of each.
    """
    parts = _greedy_start(goal, rng, disorder=FIRST_DISORDER)
    part_count = len(goal.shares)
    if part_count == 1:
        return parts
    half = steps // 2
    if len(parts) > FEW_BLOCKS and goal.is_within_limits(goal.errors(parts)):
        return TradeSearch(goal, parts, rng).anneal(half)

    # A split that heeds sizes alone shows how equal the parts can be, and what that does to their mix. The limits are
    # widened where even that cannot meet them.
    steps_per_start = min(STEPS_PER_START * part_count, half)
    size_goal = goal.for_sizes_alone(_NEARLY_EQUAL * goal.shares[0])
    by_size = TradeSearch(size_goal, _greedy_start(size_goal, rng, disorder=_TIE_BREAK), rng).anneal(steps_per_start)
    attainable = goal.widened_to(by_size)
    attainable.limits[SIZE] = goal.limits[SIZE] + max(goal.errors(by_size)[SIZE] - goal.size_bound, 0)

    if len(parts) <= FEW_BLOCKS and half:
        parts = _best_of_starts(attainable, parts, rng, starts=half // steps_per_start, steps=steps_per_start)
    parts = TradeSearch(attainable, parts, rng).anneal(half)
    if not attainable.is_within_limits(attainable.errors(parts)):
        # This start is the last resort, because it puts the same large blocks together whatever the seed.
        parts = TradeSearch(attainable, by_size, rng).anneal(half)

    # Any split that is nearly as good will do. On a small table the best is often unique, and every seed would find it.
    margin = CHOICE_MARGIN * 0.5 ** (max(len(parts) - TINY_TABLE, 0) / MARGIN_HALF_LIFE)
    if margin < _NEGLIGIBLE_MARGIN:
        return parts
    return TradeSearch(goal.widened_to(parts), parts, rng).wander(min(steps, WANDER_STEPS * part_count), margin)


def _evenly_spread(count: int, rng: Generator) -> Floats:
    """Numbers in [0, 1). Each is uniformly random, yet any run of them covers the range evenly."""
    points = rng.random() + np.arange(count) * _GOLDEN_RATIO
    return points - np.floor(points)


def _best_of_starts(goal: Goal, best: Ints, rng: Generator, *, starts: int, steps: int) -> Ints:
    """Make short searches from several starts, since trades seldom undo a poor placing of the heaviest blocks."""
    start = best
    for _ in range(starts):
        found = TradeSearch(goal, start, rng).anneal(steps)
        best = min(best, found, key=lambda parts: float(goal.cost(goal.errors(parts))))
        if goal.is_reached(goal.errors(best)):
            break
        start = _greedy_start(goal, rng, disorder=LATER_DISORDER)
    return best


def _greedy_start(goal: Goal, rng: Generator, *, disorder: float) -> Ints:
    """Put each block, roughly from the heaviest down, in the part that most lacks what it holds.

    In a large table, the light blocks are then spread evenly over the parts, by their main label value.
    """
    part_count = len(goal.shares)
    portions = np.delete(goal.portions, MIX, axis=0).T
    block_count, column_count = portions.shape
    weights = squared_lengths(portions) * np.exp(disorder * rng.standard_normal(block_count))
    heavy, light = np.split(np.argsort(-weights), [PLACED_SINGLY])
    first, later = np.split(heavy, [part_count])

    parts = np.zeros(block_count, np.int64)
    parts[first] = np.arange(part_count)
    room = 1 / part_count - portions[first]
    for block, held in zip(later, portions[later], strict=True):
        part = np.einsum("pc,c->p", room, held).argmax()
        parts[block] = part
        room[part] -= held

    main_columns = 1 + goal.portions[LABELS].argmax(axis=0)[light]
    for column in occurring(main_columns, column_count):
        blocks = light[main_columns == column]
        ends = np.cumsum(np.maximum(room[:, column], EPSILON))
        parts[blocks] = np.searchsorted(ends[:-1] / ends[-1], _evenly_spread(len(blocks), rng))
    return parts
