"""The block search against brute force, and at sizes where only its promises can be checked."""

from itertools import product

import numpy as np
import pytest

from groupaudit.solve import balance
from groupaudit.solve.balance import assign_blocks, size_slack
from groupaudit.solve.exact import Floats, Ints

SHARES = [[0.5, 0.5], [0.8, 0.2], [1 / 3] * 3, [0.25, 0.5, 0.25], [0.1, 0.7, 0.2]]


def folds(k: int) -> Floats:
    return np.full(k, 1 / k)


def measure(counts: Ints, sides: Ints, shares: Floats) -> Floats:
    """The imbalance of one split, or of each of a stack of them."""
    counts = counts[:, counts.any(axis=0)]
    squares = [((sides == side) @ counts / counts.sum(axis=0) - share) ** 2 for side, share in enumerate(shares)]
    return np.asarray(np.sqrt(np.mean(squares, axis=0)).mean(axis=-1))


def uneven(blocks: int, labels: int, seed: int = 0) -> Ints:
    rng = np.random.default_rng(seed)
    return rng.multinomial(rng.geometric(0.05, blocks), rng.dirichlet(np.ones(labels), blocks))


@pytest.mark.parametrize("seed", range(100))
def test_small_inputs_match_brute_force(seed: int) -> None:
    rng = np.random.default_rng(seed)
    shares = np.array(SHARES[seed % len(SHARES)])
    k = len(shares)
    counts = rng.geometric(rng.choice([0.1, 0.6]), (rng.integers(k, 9), rng.integers(1, 4))) - 1
    counts[0, 0] += 1
    rows = counts.sum(axis=1, keepdims=True)
    splits = np.array([sides for sides in product(range(k), repeat=len(counts)) if len(set(sides)) == k])
    imbalances, sizes = measure(counts, splits, shares), measure(rows, splits, shares)
    close = sizes <= sizes.min() + size_slack(shares) + 1e-12
    best = imbalances[close].min()

    result = assign_blocks(counts, shares, seed)

    assert result.optimal
    assert set(result.sides) == set(range(k))
    assert result.imbalance == pytest.approx(best) == measure(counts, result.sides, shares)
    assert measure(rows, result.sides, shares) == pytest.approx(sizes[close & (imbalances < best + 1e-12)].min())
    assert result.floor <= result.bound <= imbalances.min() + 1e-12


def test_finds_the_perfect_folds_that_a_greedy_pass_misses() -> None:
    counts = np.array([[2, 1], [2, 1], [1, 2], [1, 2], [3, 0], [3, 0]])
    sides = assign_blocks(counts, folds(3), 0).sides
    assert [counts[sides == side].sum(axis=0).tolist() for side in range(3)] == [[4, 2]] * 3


def test_bound_knows_that_a_giant_block_is_indivisible() -> None:
    result = assign_blocks(np.array([[600]] + [[1]] * 400), folds(5), 0)
    assert result.floor == pytest.approx(0)
    assert result.imbalance == result.bound == pytest.approx(0.2)
    assert result.optimal


@pytest.mark.parametrize(("blocks", "labels", "k"), [(300, 4, 5), (2000, 2, 100), (60_000, 3, 5)])
def test_many_blocks_reach_the_floor(blocks: int, labels: int, k: int) -> None:
    counts = uneven(blocks, labels)
    result = assign_blocks(counts, folds(k), 0)
    assert result.optimal
    assert measure(counts, result.sides, folds(k)) == pytest.approx(result.floor)


def test_does_not_claim_an_optimum_it_has_not_proved() -> None:
    counts = uneven(45, 10)
    result = assign_blocks(counts, folds(3), 0)
    assert not result.optimal
    assert result.bound < result.imbalance == pytest.approx(measure(counts, result.sides, folds(3)))


@pytest.mark.parametrize("shares", [np.array([0.8, 0.2]), folds(5)])
def test_rare_labels_do_not_wreck_sizes(shares: Floats) -> None:
    sides = assign_blocks(np.eye(100, dtype=np.int64), shares, 0).sides
    assert np.abs(np.bincount(sides) / 100 - shares).max() <= 0.02 + 1e-9


def test_no_side_is_empty_however_small_its_share() -> None:
    assert set(assign_blocks(uneven(50, 2), np.array([0.9998, 0.0001, 0.0001]), 0).sides) == {0, 1, 2}


@pytest.mark.parametrize("heavy", [2, balance.HEAVY])
def test_blocks_and_labels_without_rows(heavy: int, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(balance, "HEAVY", heavy)
    assert set(assign_blocks(np.array([[0, 4], [0, 0], [0, 0], [0, 0]]), folds(3), 0).sides) == {0, 1, 2}
    assert set(assign_blocks(np.zeros((4, 2), dtype=np.int64), folds(3), 0).sides) == {0, 1, 2}


@pytest.mark.parametrize("counts", [np.ones((10, 1), dtype=np.int64), uneven(200, 3)])
def test_the_seed_alone_chooses_among_equal_splits(counts: Ints) -> None:
    first, again, other = (assign_blocks(counts, folds(5), seed) for seed in (1, 1, 2))
    assert np.array_equal(first.sides, again.sides)
    assert first.imbalance == other.imbalance
    assert len(set(zip(first.sides, other.sides, strict=True))) > 5  # more than a renaming of the sides


@pytest.mark.parametrize("seed", range(4))
def test_search_alone_places_heavy_blocks_as_well_as_brute_force(seed: int, monkeypatch: pytest.MonkeyPatch) -> None:
    counts = uneven(16, 4, seed) * np.array([20] * 6 + [1] * 10)[:, None]
    best = assign_blocks(counts, folds(2), 0)
    monkeypatch.setattr(balance, "SMALL", 0)
    assert best.optimal
    assert assign_blocks(counts, folds(2), 0).imbalance == pytest.approx(best.imbalance)
