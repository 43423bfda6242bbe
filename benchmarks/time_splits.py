"""What `split --time --key` loses beside an exhaustive search, and what it does to things that it is not told about."""

import numpy as np
import pandas as pd

import groupaudit

TEST_SHARE = 0.2
SEEDS = range(10)


def study(rng, people, *, enrolment, stay):
    """People enrol over so many days, and each stays for about so many. Their labels have nothing to do with time."""
    person = np.repeat(np.arange(people), np.ceil(rng.lognormal(3, 0.7, people)).astype(int))
    day = enrolment * rng.random(people)[person] + stay * rng.random(len(person))
    return pd.DataFrame({"user": person, "day": day.astype(int), "label": rng.integers(2, size=people)[person]})


def most_kept(table):
    """Try every cut, with the people in the order of how much of them lies after it. Sizes may be a point off."""
    best = 0
    for cut in np.unique(table.day):
        late = (table.day >= cut).groupby(table.user).agg(["sum", "size", "mean"]).sort_values("mean", ascending=False)
        early = late["size"] - late["sum"]
        test = late["sum"].cumsum()
        kept = test + early.sum() - early.cumsum()
        best = max(best, kept[abs(test / kept - TEST_SHARE) <= 0.01].to_numpy().max(initial=0))
    return best / len(table)


def main():
    print("| people | enrolment, stay | kept | most possible | test share | size of a tested person | label 1 |")
    for people in (30, 300, 3000):
        for enrolment, stay in ((0, 100), (100, 100), (100, 10)):
            figures = []
            for seed in SEEDS:
                table = study(np.random.default_rng(seed), people, enrolment=enrolment, stay=stay)
                sizes = {"train": 1 - TEST_SHARE, "test": TEST_SHARE}
                side = groupaudit.split(table, time="day", sizes=sizes, max_exclude=0.9, seed=seed).assignment
                rows = table.groupby("user").size()
                test = table[side == "test"]
                kept = (side != "excluded").mean()
                size = rows[test.user.unique()].mean() / rows.mean()
                figures.append((kept, most_kept(table), len(test) / len(table) / kept, size, test.label.mean()))
            print(
                f"| {people} | {enrolment}, {stay} |", " | ".join(f"{own:.3f}" for own in np.mean(figures, axis=0)), "|"
            )


if __name__ == "__main__":
    main()
