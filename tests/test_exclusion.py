"""The exclusion search against brute force, and on tables whose best cut is known."""

from itertools import combinations, product

import numpy as np
import pytest

from groupaudit.solve import exclusion
from groupaudit.solve.exact import Ints

HALVES = [0.5, 0.5]


def cut(
    table: list[list[int]], shares: list[float], weights: Ints | None = None, seed: int = 0, tolerance: float = 0.02
) -> Ints | None:
    """Cut a table given as each row's identities, and check every promise made about the result."""
    rows = np.repeat(np.arange(len(table)), [len(row) for row in table])
    identities = np.array([identity for row in table for identity in row], dtype=np.int64)
    weights = np.ones(len(table), dtype=np.int64) if weights is None else weights
    sides = exclusion.cut_blocks(rows, identities, weights, np.array(shares), seed, tolerance)
    if sides is not None:
        kept = sides[rows] >= 0
        assert len(set(zip(identities[kept], sides[rows][kept], strict=True))) == len(set(identities[kept]))
        loads = np.array([weights[sides == side].sum() for side in range(len(shares))])
        assert loads.min() > 0
        assert np.abs(loads / loads.sum() - shares).max() <= tolerance + 1e-9
    return sides


def excluded(sides: Ints | None) -> list[int]:
    assert sides is not None
    return [int(row) for row in np.flatnonzero(sides < 0)]


def most_kept(table: list[list[int]], shares: list[float], weights: Ints, tolerance: float) -> int:
    cuts = np.array(list(product(range(-1, len(shares)), repeat=len(table))))
    for a, b in combinations(range(len(table)), 2):
        if set(table[a]) & set(table[b]):
            cuts = cuts[(cuts[:, a] == cuts[:, b]) | (cuts[:, a] < 0) | (cuts[:, b] < 0)]
    loads = np.column_stack([(cuts == side) @ weights for side in range(len(shares))])
    loads = loads[loads.all(axis=1)]
    fits = np.abs(loads / loads.sum(axis=1, keepdims=True) - shares).max(axis=1) <= tolerance + 1e-9
    return int(loads[fits].sum(axis=1).max(initial=0))


@pytest.fixture
def quick(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(exclusion, "WORK", exclusion.WORK // 10)


def test_the_bridge_alone_is_excluded() -> None:
    table = [[0, 4], [0, 5], [1, 5], [2, 6], [3, 6], [3, 7], [1, 6]]
    assert all(excluded(cut(table, HALVES, seed=seed)) == [6] for seed in range(5))


@pytest.mark.parametrize("by_rows", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_tiny_tables_match_brute_force(seed: int, by_rows: bool, monkeypatch: pytest.MonkeyPatch) -> None:
    rng = np.random.default_rng(seed)
    shares = [HALVES, [0.75, 0.25], [1 / 3] * 3][seed % 3]
    table = [rng.integers(7, size=rng.integers(4)).tolist() for _ in range(rng.integers(2, 8))]
    weights, tolerance = rng.integers(1, 6 if by_rows else 2, len(table)), [0.02, 0.1][seed % 2]
    if not by_rows:  # enumerating identities, as larger tables do, is exact too if rows weigh the same
        monkeypatch.setattr(exclusion, "all_cuts", lambda *_: None)
    sides = cut(table, shares, weights, seed, tolerance)
    assert (0 if sides is None else weights[sides >= 0].sum()) == most_kept(table, shares, weights, tolerance)


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize(("k", "width"), [(2, 2), (5, 2), (3, 4)])
def test_only_the_rows_between_communities_are_excluded(k: int, width: int) -> None:
    rng = np.random.default_rng(k)
    inside = rng.integers(40, size=(400 * k, width)) + 40 * (np.arange(400 * k) % k)[:, None]
    bridges = [[i, i + 40] for i in range(0, 40 * (k - 1), 8)]
    assert excluded(cut(bridges + inside.tolist(), [1 / k] * k)) == list(range(len(bridges)))


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize(("shares", "largest"), [([0.8, 0.2], 0.82), ([0.2] * 5, 0.22)])
def test_a_huge_identity_gives_up_only_its_own_rows(shares: list[float], largest: float) -> None:
    lost = excluded(cut([[0]] * 3000 + [[1 + row // 2] for row in range(200)] + [[]] * 100, shares))
    assert len(lost) == 3300 - int(300 / (1 - largest))
    assert max(lost) < 3000


@pytest.mark.usefixtures("quick")
def test_sizes_are_shares_of_weight() -> None:
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 50, 600)
    sides = cut([[0]] * 500 + [[row] for row in range(1, 101)], HALVES, weights)
    assert sides is not None
    assert weights[sides >= 0].sum() == pytest.approx(weights[500:].sum() / 0.48, rel=0.002)


@pytest.mark.usefixtures("quick")
@pytest.mark.parametrize("count", [0, 1, 5, 200])
def test_none_when_every_row_holds_one_identity(count: int, capfd: pytest.CaptureFixture[str]) -> None:
    assert cut([[0, 1 + row // 2] for row in range(count)], [0.2] * 5) is None
    assert capfd.readouterr() == ("", "")


@pytest.mark.usefixtures("quick")
def test_the_seed_alone_decides() -> None:
    table = np.random.default_rng(0).integers(200, size=(600, 2)).tolist()
    first, again, other = (excluded(cut(table, [0.8, 0.2], seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
