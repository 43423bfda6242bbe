"""`split` is a fair draw. These tests look at what the search is not told to optimise, over many seeds."""

from functools import cache

import numpy as np
import pyarrow as pa
import pytest

import groupaudit
from groupaudit.solve.balance import assign_blocks
from groupaudit.solve.problem import NO_SIDE, Problem

DRAWS = 50
HOLD_OUTS = [(0.8, 0.2), (0.7, 0.1, 0.2), (0.9, 0.1), (0.67, 0.33), (0.55, 0.45)]
RARE_BLOCKS = np.arange(4)


def uneven_counts(block_count):
    """Blocks x labels. Sizes are log-normal, each block has its own mix, and the first four have a rare label each.

    No block nearly fills a side, since only a few sets of blocks could complete that side.
    """
    rng = np.random.default_rng(block_count)
    sizes = np.ceil(rng.lognormal(1.5, 0.8, block_count)).astype(np.int64).clip(max=25)
    common = rng.multinomial(sizes, rng.dirichlet([1.5, 0.5], block_count))
    return np.hstack([common, np.eye(block_count, len(RARE_BLOCKS), dtype=np.int64)])


def on_last_side(sizes, shares, draws=DRAWS, **settings):
    """Draws x blocks: whether the block is on the last side."""
    problems = [Problem(sizes=sizes, shares=np.array(shares), seed=seed, **settings) for seed in range(draws)]
    return np.array([assign_blocks(problem).sides == len(shares) - 1 for problem in problems])


@cache
def labelled_draws(shares):
    counts = uneven_counts(80)
    return counts, on_last_side(counts.sum(axis=1), shares, labels=(counts,))


def assert_chance(chosen, share):
    """The blocks were chosen at this rate, to within three standard errors of independent draws."""
    assert chosen.mean() == pytest.approx(share, abs=3 * np.sqrt(share * (1 - share) / chosen.size))


@pytest.mark.parametrize("shares", HOLD_OUTS)
def test_a_blocks_chance_does_not_depend_on_its_size(shares):
    counts, chosen = labelled_draws(shares)
    by_size = np.argsort(counts.sum(axis=1))
    for blocks in [*np.array_split(by_size, 4), by_size[-4:]]:
        assert_chance(chosen[:, blocks], shares[-1])


@pytest.mark.parametrize("shares", HOLD_OUTS)
def test_a_blocks_chance_does_not_depend_on_its_labels(shares):
    counts, chosen = labelled_draws(shares)
    by_purity = np.argsort(counts.max(axis=1) / counts.sum(axis=1))
    for blocks in [*np.array_split(by_purity, 3), RARE_BLOCKS]:
        assert_chance(chosen[:, blocks], shares[-1])


@pytest.mark.parametrize("shares", HOLD_OUTS)
def test_every_draw_is_different_and_has_the_sizes_asked(shares):
    counts, chosen = labelled_draws(shares)
    sizes = counts.sum(axis=1)
    assert len(np.unique(chosen, axis=0)) == DRAWS
    assert np.abs(chosen @ sizes / sizes.sum() - shares[-1]).max() <= 0.021


@pytest.mark.parametrize("shares", HOLD_OUTS)
def test_the_mix_of_block_sizes_is_closer_than_in_a_plain_draw(shares):
    counts, chosen = labelled_draws(shares)
    sizes = counts.sum(axis=1)
    large_rows = sizes * (sizes > np.median(np.repeat(sizes, sizes)))

    def error(draws):
        return np.sqrt(np.mean((draws @ large_rows / (draws @ sizes) - large_rows.sum() / sizes.sum()) ** 2))

    plain = np.random.default_rng(0).permuted(chosen, axis=1)
    assert error(chosen) < 0.75 * error(plain)


@pytest.mark.parametrize("shares", HOLD_OUTS)
def test_no_two_blocks_are_always_together(shares):
    _, chosen = labelled_draws(shares)
    both = chosen.T.astype(int) @ chosen
    either = chosen.sum(axis=0)[:, None] + chosen.sum(axis=0) - both
    np.fill_diagonal(both, 0)
    often_enough_to_tell = either >= 10
    assert (both < 0.8 * either)[often_enough_to_tell].all()


def test_a_very_small_side_of_many_blocks_is_fair():
    sizes = uneven_counts(3000).sum(axis=1)
    chosen = on_last_side(sizes, (0.98, 0.01, 0.01), draws=12)
    for blocks in np.array_split(np.argsort(sizes), 3):
        assert_chance(chosen[:, blocks], 0.01)
    assert np.abs(chosen @ sizes / sizes.sum() - 0.01).max() < 0.001


def test_a_block_too_large_to_fit_stays_out_and_the_others_have_equal_chances():
    sizes = np.repeat([100, 1, 4], [1, 20, 20])
    chosen = on_last_side(sizes, (0.8, 0.2))
    assert not chosen[:, 0].any()
    assert_chance(chosen[:, sizes == 1], 0.4)
    assert_chance(chosen[:, sizes == 4], 0.4)


def test_blocks_that_are_not_pinned_share_the_room_that_is_left_fairly():
    sizes = np.repeat([10, 1, 5], [1, 40, 30])
    chosen = on_last_side(sizes, (0.75, 0.25), pinned=np.repeat([1, NO_SIDE], [1, 70]))
    assert_chance(chosen[:, sizes == 1], 40 / 190)
    assert_chance(chosen[:, sizes == 5], 40 / 190)


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2), (0.2,) * 5])
def test_the_seed_changes_the_split_of_a_tiny_table(shares):
    chosen = on_last_side(np.arange(11, 21), shares, draws=30)
    assert len(np.unique(chosen, axis=0)) > 5
    assert chosen.any(axis=0).all()


def patients(visits):
    """A table with so many rows for each patient."""
    return pa.table({"patient": [f"p{number}" for number, count in enumerate(visits) for _ in range(count)]})


@pytest.mark.parametrize("max_exclude", [None, 0.1])
def test_a_hold_out_has_the_datas_share_of_repeat_patients(max_exclude):
    visits = np.tile([1, 3], 100)
    is_repeat = np.repeat(visits > 1, visits)
    tests = set()
    for seed in range(4):
        outcome = groupaudit.split(patients(visits), sizes="train=0.8,test=0.2", max_exclude=max_exclude, seed=seed)
        in_test = outcome.assignment == "test"
        assert is_repeat[in_test].mean() == pytest.approx(0.75, abs=0.06)
        tests.add(in_test.tobytes())
    assert len(tests) == 4


def test_the_seed_chooses_which_half_of_a_cut_block_is_tested():
    table = pa.table({"speaker": list("AABCDDB"), "device": list("XYYZZWZ")})
    outcomes = [groupaudit.split(table, sizes="train=0.5,test=0.5", max_exclude=0.2, seed=seed) for seed in range(8)]
    assert {outcome.assignment[0] for outcome in outcomes} == {"train", "test"}


def test_the_report_says_what_it_read_and_claims_no_optimum(project):
    files = {"m.csv": "patient,label / A,x / B,y / C,x / D,y", "groupaudit.toml": 'label = "label"'}
    report = project("split m.csv --folds 2 -o out.csv", files).json
    assert report["config"] == "groupaudit.toml"
    assert "patient" in " ".join(report["recognised"])

    lines = str(groupaudit.split("m.csv", folds=2)).splitlines()
    assert lines[0].split() == ["config", "groupaudit.toml"]
    assert lines[1].startswith("recognised") and "patient" in lines[1]
    assert "sizes are within 0.1 points of those asked" in lines
    assert not any("best" in line or "0.000" in line for line in lines)
