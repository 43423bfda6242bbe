"""How often the interval of `groupaudit score` holds the true accuracy, beside a bootstrap over rows.

Each person has an accuracy of their own, from a beta distribution with mean 0.8, and about 40 rows.
"""

import numpy as np

import groupaudit

TRIALS, TRUTH = 1000, 0.8

if __name__ == "__main__":
    rng = np.random.default_rng(0)
    print("| people | resampling blocks | resampling rows |")
    for people in (10, 30, 100, 1000):
        covered = np.zeros(2)
        for trial in range(TRIALS):
            person = np.repeat(np.arange(people), rng.integers(10, 71, people))
            right = rng.random(len(person)) < rng.beta(8 * TRUTH, 8 * (1 - TRUTH), people)[person]
            table = {
                "person": person,
                "fold": person % 2,
                "label": np.ones(len(person), int),
                "guess": right.astype(int),
            }
            by_block = groupaudit.score(table, prediction="guess", seed=trial, config=False).evaluations[0].interval
            by_row = np.quantile(rng.binomial(len(right), right.mean(), 2000) / len(right), [0.025, 0.975])
            covered += [low <= TRUTH <= high for low, high in (by_block, by_row)]
        print(f"| {people:,} | {covered[0] / TRIALS:.1%} | {covered[1] / TRIALS:.1%} |")
