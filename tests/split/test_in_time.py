"""`split` under `--time` and `--seen`, and with `--repeats`."""

import numpy as np
import pandas as pd
import pytest

import groupaudit

SIZES = {"train": 0.8, "test": 0.2}


def study(seed=0, users=60, *, stagger=1.0):
    """Each user wears a device for up to 60 days, in sessions of two days."""
    rng = np.random.default_rng(seed)
    user = np.repeat(np.arange(users), rng.integers(10, 60, users))
    day = pd.Series(user).groupby(user).cumcount().to_numpy()
    start = (stagger * rng.integers(60, size=users)).astype(int)
    table = pd.DataFrame({"user": user, "visit": user * 100 + day // 2, "day": start[user] + day})
    return table.assign(end=table.day + rng.integers(2, size=len(user)), id=[f"r{row}" for row in range(len(user))])


def drawn(table, **options):
    return table.assign(split=groupaudit.split(table, **options).assignment)


def share(table, side):
    return (table.split == side).sum() / (table.split != "excluded").sum()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("gap", [{}, {"embargo": 2}, {"embargo": 0.5, "time_end": "end"}])
@pytest.mark.parametrize(
    "claim",
    [
        {"key": "id"},
        {"key": "user"},
        {"seen": "user", "time_within": "user"},
        {"seen": "user", "time_within": "user", "key": "visit"},
        {"seen": "user"},
    ],
)
def test_a_split_in_time_keeps_its_claim_and_its_sizes_in_any_order_of_rows(seed, claim, gap):
    table = study(seed)
    options = {"time": "day", "sizes": {"test": 0.2, "val": 0.1, "train": 0.7}, "max_exclude": 0.6, **claim, **gap}
    made = drawn(table, **options)
    end = made.end if "time_end" in gap else made.day
    group = made.user if "time_within" in claim else made.user * 0
    for earlier, later in [("train", "val"), ("train", "test"), ("val", "test")]:
        last = end[made.split == earlier].groupby(group).max()
        first = made.day[made.split == later].groupby(group).min()
        assert ((first - last).dropna() > gap.get("embargo", 0)).all()
    assert share(made, "test") == pytest.approx(0.2, abs=0.025)
    assert share(made, "val") == pytest.approx(0.1, abs=0.025)
    assert drawn(table.sample(frac=1, random_state=0), **options).sort_index().equals(made)


def test_equal_times_stay_together_and_nothing_is_excluded_without_a_gap():
    made = drawn(pd.DataFrame({"year": np.repeat([2020, 2021, 2022], [50, 45, 5])}), time="year", sizes=SIZES)
    assert made.groupby("year").split.unique().map(list).tolist() == [["train"], ["train"], ["test"]]


def test_people_with_few_rows_add_up_to_the_sizes_and_are_all_in_train():
    table = pd.DataFrame({"user": np.repeat(np.arange(2000), 2), "day": np.tile([1, 2], 2000)})
    made = drawn(table, time="day", seen="user", time_within="user", sizes=SIZES)
    assert share(made, "test") == pytest.approx(0.2, abs=0.02)
    assert (made.split[made.day == 1] == "train").all()


def test_new_people_in_the_future_lose_about_the_least_that_is_possible():
    """If all span one period, the best cut for a fifth in test is at two thirds of it, and keeps five ninths."""
    table = pd.DataFrame({"user": np.repeat(np.arange(90), 60), "day": np.tile(np.arange(60), 90)})
    options = {"time": "day", "sizes": SIZES}
    tested = []
    for seed in range(3):
        made = drawn(table, max_exclude=0.5, seed=seed, **options)
        assert (made.split != "excluded").mean() == pytest.approx(5 / 9, abs=0.01)
        tested.append(frozenset(made.user[made.split == "test"]))
    assert len(set(tested)) == 3
    with pytest.raises(groupaudit.ViolationError, match=r"excludes 4\d% .* --max-exclude 0.4\d"):
        groupaudit.split(table, **options)


@pytest.mark.parametrize("output", ["s.csv", "s.parquet", "s.jsonl"])
@pytest.mark.parametrize(
    ("options", "column"),
    [
        ("--time day --time-within user --seen user --embargo 1 --folds 3", "step"),
        ("-k user --folds 3 --repeats 3", "repeat"),
        ("-k user --sizes train=0.8,test=0.2 --folds 2 --repeats 3", "repeat"),
    ],
)
def test_several_splits_are_written_with_a_command_that_passes(project, options, column, output):
    table = study()
    table.to_csv("m.csv", index=False)
    made = project(f"split m.csv {options} -o {output}")
    assert made.json["per"] == column
    checked = project.follow(made.json["check_command"])
    assert checked.code == 0
    assert [split["rows"] for split in checked.json["splits"]] == [split["rows"] for split in made.json["splits"]]
    assert len(checked.json["splits"]) % 3 == 0


def test_each_step_tests_on_the_next_part():
    outcome = groupaudit.split({"hour": np.arange(8)[::-1]}, time="hour", folds=3)
    steps = pd.DataFrame({"step": outcome.repeats.number, "hour": 7 - outcome.repeats.row, "side": outcome.assignment})
    assert steps[steps.side == "test"].groupby("step").hour.apply(set).tolist() == [{2, 3}, {4, 5}, {6, 7}]
    assert steps[steps.side == "train"].groupby("step").hour.max().tolist() == [1, 3, 5]


def test_the_first_repeat_is_the_plain_draw_and_the_others_differ():
    table = study()
    first, *others = groupaudit.split(table, key="user", folds=4, repeats=3).side.reshape(3, -1).tolist()
    assert first == groupaudit.split(table, key="user", folds=4).side.tolist()
    assert first != others[0] != others[1] != groupaudit.split(table, key="user", folds=4, seed=1).side.tolist()


def test_purged_folds_are_stretches_of_time_with_gaps():
    outcome = groupaudit.split({"hour": np.arange(11)}, time="hour", purged=True, embargo=1, folds=3)
    assert outcome.side.tolist() == [0, 0, 0, -1, 1, 1, 1, -1, 2, 2, 2]


@pytest.mark.parametrize("key", ["visit", None])
def test_new_sessions_of_known_people(key):
    table = study().query("day < 40 or user % 2")
    made = drawn(table, seen="user", key=key, sizes=SIZES)
    assert set(made.user[made.split == "train"]) == set(table.user)
    assert share(made, "test") == pytest.approx(0.2, abs=0.02)


@pytest.mark.parametrize(
    ("table", "options", "code", "says"),
    [
        ("day / 1 / 1", "--sizes train=0.5,test=0.5", 1, "No cut in time"),
        ("day / 1 / 2", "--sizes train=0.5,test=0.5 --embargo 5", 1, "No cut in time"),
        ("day,x / 1,a / ,b / 2,c", "--sizes train=0.5,test=0.5", 2, "no time, first m.csv:3"),
        ("day / 1 / 2", "--sizes a=0.5,b=0.5", 2, "train, val and test"),
        ("day / 1 / 2", "--leave-one-out", 2, "have no use"),
    ],
)
def test_what_cannot_be_cut_in_time_is_refused(project, table, options, code, says):
    ran = project.text(f"split m.csv --time day {options} -o s.csv", table)
    assert ran.code == code
    assert says in ran.err
