"""The solver against brute force, and at sizes where only its promises can be checked."""

from itertools import product

import numpy as np
import pytest

from groupaudit.solve.balance import CHOICE_MARGIN, assign_blocks, measure
from groupaudit.solve.goal import make_goal, slack_for
from groupaudit.solve.problem import NO_SIDE, Problem

SHARES = [[0.5, 0.5], [0.8, 0.2], [1 / 3] * 3, [0.25, 0.5, 0.25], [0.1, 0.7, 0.2]]


def folds(count):
    return np.full(count, 1 / count)


def labelled(counts, shares, **settings):
    """A problem with one label column, given as blocks x values."""
    counts = np.array(counts)
    return Problem(sizes=counts.sum(axis=1), labels=(counts,), shares=np.array(shares), **settings)


def imbalance(counts, sides, shares):
    """The imbalance of one split, or of each of a stack of them, worked out without the solver."""
    counts = counts[:, counts.any(axis=0)]
    squares = [((sides == side) @ counts / counts.sum(axis=0) - share) ** 2 for side, share in enumerate(shares)]
    return np.sqrt(np.mean(squares, axis=0)).mean(axis=-1)


def uneven(blocks, values, seed=0):
    rng = np.random.default_rng(seed)
    return rng.multinomial(rng.geometric(0.05, blocks), rng.dirichlet(np.ones(values), blocks))


def every_split(block_count, side_count):
    splits = product(range(side_count), repeat=block_count)
    return np.array([sides for sides in splits if len(set(sides)) == side_count])


@pytest.mark.parametrize("seed", range(100))
def test_sizes_and_reported_figures_hold_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    shares = np.array(SHARES[seed % len(SHARES)])
    shape = (rng.integers(len(shares), 9), rng.integers(1, 4))
    counts = rng.geometric(rng.choice([0.1, 0.6]), shape) - 1
    counts[:, 0] += 1
    problem = labelled(counts, shares, seed=seed)
    sizes = problem.sizes[:, None]
    splits = every_split(len(counts), len(shares))
    least_imbalance = imbalance(counts, splits, shares).min()
    least_size_error = imbalance(sizes, splits, shares).min()

    result = assign_blocks(problem)

    assert set(result.sides) == set(range(len(shares)))
    assert imbalance(sizes, result.sides, shares) <= least_size_error + 2 * slack_for(problem).size
    assert result.imbalance == pytest.approx(imbalance(counts, result.sides, shares))
    assert result.floor <= result.bound + 1e-12
    assert result.bound <= least_imbalance + 1e-12
    assert not result.optimal or result.imbalance == pytest.approx(least_imbalance)


@pytest.mark.parametrize("seed", range(4))
def test_heavy_blocks_are_placed_nearly_as_well_as_by_brute_force(seed):
    counts = uneven(14, 4, seed) * np.repeat([3, 1], [6, 8])[:, None]
    problem = labelled(counts, folds(2))
    result = assign_blocks(problem)
    goal = make_goal(problem, slack_for(problem)).widened_to(result.sides)
    splits = every_split(len(counts), 2)
    by_imbalance = splits[np.argsort(imbalance(counts, splits, folds(2)))]
    best = next(sides for sides in by_imbalance if goal.is_within_limits(goal.errors(sides)))

    assert result.imbalance <= measure(problem, best).imbalance + CHOICE_MARGIN


@pytest.mark.parametrize("seed", range(10))
def test_the_perfect_folds_that_a_greedy_pass_misses_are_found(seed):
    counts = np.array([[2, 1], [2, 1], [1, 2], [1, 2], [3, 0], [3, 0]])
    sides = assign_blocks(labelled(counts, folds(3), seed=seed)).sides
    assert [counts[sides == side].sum(axis=0).tolist() for side in range(3)] == [[4, 2]] * 3


@pytest.mark.parametrize("seed", range(5))
def test_sizes_come_before_the_mix_of_block_sizes(seed):
    sizes = np.array([3, 3, 2, 2, 2])
    sides = assign_blocks(Problem(sizes=sizes, shares=folds(2), seed=seed)).sides
    assert np.bincount(sides, sizes).tolist() == [6, 6]


def test_the_bound_knows_that_a_giant_block_is_indivisible():
    result = assign_blocks(Problem(sizes=np.repeat([600, 1], [1, 400]), shares=folds(5)))
    assert result.floor == pytest.approx(0)
    assert result.imbalance == result.bound == pytest.approx(0.2)
    assert result.optimal


@pytest.mark.parametrize(
    ("blocks", "values", "shares"),
    [(300, 4, folds(5)), (2000, 2, folds(100)), (60_000, 3, folds(5)), (5000, 3, [0.67, 0.33])],
)
def test_many_blocks_reach_the_floor(blocks, values, shares):
    counts = uneven(blocks, values)
    result = assign_blocks(labelled(counts, shares))
    assert result.optimal
    assert imbalance(counts, result.sides, shares) == pytest.approx(result.floor)


def test_no_optimum_is_claimed_that_is_not_proved():
    counts = uneven(25, 10)
    result = assign_blocks(labelled(counts, folds(3)))
    assert not result.optimal
    assert result.bound < result.imbalance == pytest.approx(imbalance(counts, result.sides, folds(3)))


@pytest.mark.parametrize("shares", [[0.8, 0.2], folds(5)])
def test_rare_labels_do_not_wreck_sizes(shares):
    sides = assign_blocks(labelled(np.eye(100, dtype=np.int64), shares)).sides
    assert np.abs(np.bincount(sides) / 100 - shares).max() <= 0.02 + 1e-9


def test_no_side_is_empty_however_small_its_share():
    assert set(assign_blocks(labelled(uneven(50, 2), [0.9998, 0.0001, 0.0001])).sides) == {0, 1, 2}


@pytest.mark.parametrize("shares", [folds(3), [0.6, 0.3, 0.1]])
@pytest.mark.parametrize("counts", [[[0, 4], [0, 0], [0, 0], [0, 0]], [[0, 0]] * 4])
def test_blocks_and_labels_without_rows(counts, shares):
    assert set(assign_blocks(labelled(counts, shares)).sides) == {0, 1, 2}


@pytest.mark.parametrize("counts", [np.ones((10, 1), dtype=np.int64), uneven(200, 3)])
def test_the_seed_alone_chooses_among_equal_splits(counts):
    first, again, other = (assign_blocks(labelled(counts, folds(5), seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.sides, again.sides)
    assert first.imbalance == other.imbalance
    assert len(set(zip(first.sides, other.sides, strict=True))) > 5  # more than a renaming of the sides


@pytest.mark.parametrize("shares", [folds(4), np.array([0.75, 0.25])])
def test_several_label_columns_are_balanced_together(shares):
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 6, 400)
    diagnosis = np.eye(3, dtype=np.int64)[rng.integers(3, size=400)] * sizes[:, None]
    sex = np.eye(2, dtype=np.int64)[rng.integers(2, size=400)] * sizes[:, None]
    tags = rng.binomial(sizes[:, None], [0.9, 0.6, 0.3, 0.05])  # a row has any number of these

    result = assign_blocks(Problem(sizes=sizes, labels=(diagnosis, sex, tags), shares=shares))

    by_column = [imbalance(counts, result.sides, shares) for counts in (diagnosis, sex, tags)]
    assert max(by_column) < 0.005
    assert result.imbalance == pytest.approx(np.mean(by_column))
    assert imbalance(sizes[:, None], result.sides, shares) < 0.005


@pytest.mark.parametrize("shares", [folds(3), np.array([0.6, 0.1, 0.3])])
def test_pinned_blocks_stay_and_the_rest_make_up_the_sizes(shares):
    counts = uneven(300, 3)
    pinned = np.repeat([0, 2, NO_SIDE], [20, 60, 220])
    sides = assign_blocks(labelled(counts, shares, pinned=pinned)).sides
    assert np.array_equal(sides[:80], pinned[:80])
    assert imbalance(counts.sum(axis=1, keepdims=True), sides, shares) < 0.005


def test_folds_make_up_for_the_labels_of_pinned_blocks():
    counts = uneven(300, 3)
    pinned = np.repeat([0, 2, NO_SIDE], [20, 60, 220])
    sides = assign_blocks(labelled(counts, folds(3), pinned=pinned, are_folds=True)).sides
    assert np.array_equal(sides[:80], pinned[:80])
    assert imbalance(counts, sides, folds(3)) < 0.005


def test_a_side_that_pins_overfill_gets_nothing_more():
    pinned = np.repeat([1, NO_SIDE], [40, 60])
    sides = assign_blocks(Problem(sizes=np.ones(100, np.int64), shares=np.array([0.8, 0.2]), pinned=pinned)).sides
    assert np.bincount(sides).tolist() == [60, 40]


def test_nothing_moves_when_every_block_is_pinned():
    pinned = np.array([0, 0, 0, 1])
    assert np.array_equal(assign_blocks(labelled(uneven(4, 2), folds(3), pinned=pinned)).sides, pinned)


@pytest.mark.parametrize("seed", range(5))
def test_every_side_gets_a_block_with_a_known_identity(seed):
    identified = np.arange(30) < 3
    sides = assign_blocks(Problem(sizes=np.ones(30, np.int64), shares=folds(3), identified=identified, seed=seed)).sides
    assert set(sides[identified]) == {0, 1, 2}
    assert np.bincount(sides).tolist() == [10, 10, 10]
