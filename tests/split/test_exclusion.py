"""The exclusion search against brute force, and on tables whose best cut is known."""

import sys
from itertools import combinations, product

import numpy as np
import pytest

from groupaudit.solve import exclusion

HALVES = [0.5, 0.5]


def cut(table, shares, *, weights=None, seed=0, tolerance=0.02):
    """Cut a table given as each row's identities, and check every promise made about the result."""
    rows = np.repeat(np.arange(len(table)), [len(row) for row in table])
    identities = np.array([identity for row in table for identity in row], dtype=np.int64)
    if weights is None:
        weights = np.ones(len(table), dtype=np.int64)
    sides = exclusion.cut_blocks(rows, identities, weights, np.array(shares), seed, tolerance)
    if sides is None:
        return None
    kept = sides[rows] >= 0
    placements = set(zip(identities[kept], sides[rows][kept], strict=True))
    assert len(placements) == len(set(identities[kept]))
    loads = np.array([weights[sides == side].sum() for side in range(len(shares))])
    assert loads.min() > 0
    assert np.abs(loads / loads.sum() - shares).max() <= tolerance + 1e-9
    return sides


def excluded(sides):
    assert sides is not None
    return np.flatnonzero(sides < 0).tolist()


def most_kept_by_brute_force(table, shares, weights, tolerance):
    cuts = np.array(list(product(range(-1, len(shares)), repeat=len(table))))
    for first, second in combinations(range(len(table)), 2):
        if set(table[first]) & set(table[second]):
            one_is_excluded = (cuts[:, first] < 0) | (cuts[:, second] < 0)
            cuts = cuts[(cuts[:, first] == cuts[:, second]) | one_is_excluded]
    loads = np.column_stack([(cuts == side) @ weights for side in range(len(shares))])
    loads = loads[loads.all(axis=1)]
    fits = np.abs(loads / loads.sum(axis=1, keepdims=True) - shares).max(axis=1) <= tolerance + 1e-9
    return loads[fits].sum(axis=1).max(initial=0)


@pytest.fixture(params=["as installed", "without METIS"])
def with_and_without_metis(request, monkeypatch):
    if request.param == "without METIS":
        monkeypatch.setitem(sys.modules, "pymetis", None)


@pytest.fixture
def quick(monkeypatch):
    monkeypatch.setattr(exclusion, "WORK", exclusion.WORK // 10)


def test_the_bridge_alone_is_excluded():
    table = [[0, 4], [0, 5], [1, 5], [2, 6], [3, 6], [3, 7], [1, 6]]
    for seed in range(5):
        assert excluded(cut(table, HALVES, seed=seed)) == [6]


@pytest.mark.parametrize("listing", ["rows", "identities"])
@pytest.mark.parametrize("seed", range(40))
def test_tiny_tables_match_brute_force(seed, listing, monkeypatch):
    rng = np.random.default_rng(seed)
    shares = [HALVES, [0.75, 0.25], [1 / 3] * 3][seed % 3]
    tolerance = [0.02, 0.1][seed % 2]
    table = [rng.integers(7, size=rng.integers(4)).tolist() for _ in range(rng.integers(2, 8))]
    weights = rng.integers(1, 6, len(table))
    if listing == "identities":  # as larger tables do, which is exact too if rows weigh the same
        weights = np.ones_like(weights)
        monkeypatch.setattr(exclusion, "_all_cuts", lambda *arguments, **keywords: None)

    sides = cut(table, shares, weights=weights, seed=seed, tolerance=tolerance)

    kept = 0 if sides is None else weights[sides >= 0].sum()
    assert kept == most_kept_by_brute_force(table, shares, weights, tolerance)


@pytest.mark.usefixtures("quick", "with_and_without_metis")
@pytest.mark.parametrize(("communities", "identities_per_row"), [(2, 2), (5, 2), (3, 4)])
def test_only_the_rows_between_communities_are_excluded(communities, identities_per_row):
    rng = np.random.default_rng(communities)
    community_of_row = np.arange(400 * communities) % communities
    inside = rng.integers(40, size=(len(community_of_row), identities_per_row)) + 40 * community_of_row[:, None]
    bridges = [[identity, identity + 40] for identity in range(0, 40 * (communities - 1), 8)]
    sides = cut(bridges + inside.tolist(), [1 / communities] * communities)
    assert excluded(sides) == list(range(len(bridges)))


@pytest.mark.usefixtures("quick", "with_and_without_metis")
@pytest.mark.parametrize(("shares", "largest"), [([0.8, 0.2], 0.82), ([0.2] * 5, 0.22)])
def test_a_huge_identity_gives_up_only_its_own_rows(shares, largest):
    huge = [[0]] * 3000
    pairs = [[1 + row // 2] for row in range(200)]
    untied = [[]] * 100
    lost = excluded(cut(huge + pairs + untied, shares))
    assert len(lost) == 3300 - int(300 / (1 - largest))
    assert max(lost) < len(huge)


@pytest.mark.usefixtures("quick")
def test_sizes_are_shares_of_weight():
    weights = np.random.default_rng(0).integers(1, 50, 600)
    sides = cut([[0]] * 500 + [[row] for row in range(1, 101)], HALVES, weights=weights)
    assert sides is not None
    assert weights[sides >= 0].sum() == pytest.approx(weights[500:].sum() / 0.48, rel=0.002)


@pytest.mark.usefixtures("quick", "with_and_without_metis")
@pytest.mark.parametrize("row_count", [0, 1, 5, 200])
def test_there_is_no_cut_when_every_row_holds_one_identity(row_count, capfd):
    assert cut([[0, 1 + row // 2] for row in range(row_count)], [0.2] * 5) is None
    assert capfd.readouterr() == ("", "")


@pytest.mark.usefixtures("quick", "with_and_without_metis")
def test_the_seed_alone_decides():
    table = np.random.default_rng(0).integers(200, size=(600, 2)).tolist()
    first, again, other = (excluded(cut(table, [0.8, 0.2], seed=seed)) for seed in (1, 1, 2))
    assert first == again != other
