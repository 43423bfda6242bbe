"""How often the interval of `groupaudit score` holds the true score, on simulated people whose true score is known."""

import argparse
from typing import NamedTuple

import numpy as np

from groupaudit.arrays.edges import Edges
from groupaudit.metrics import load_metric
from groupaudit.metrics.answers import Mentions
from groupaudit.metrics.intervals import find_interval
from groupaudit.metrics.metric import Grouping


class SimulatedAnswers:
    """Labels and predictions as a metric reads them, which spares each trial the reading of a table."""

    def __init__(self, label, guess):
        self.numbers = (label, guess)
        self.classes = [Mentions(Edges.one_each(column), matched=label == guess) for column in (label, guess)]


def even_sizes(rng, people):
    return rng.integers(10, 71, people)


def one_row_each(rng, people):
    return np.ones(people, int)


def few_rows_each(rng, people):
    return rng.integers(5, 16, people)


def uneven_sizes(rng, people):
    return np.ceil(rng.lognormal(2, 1, people)).astype(int)


def one_dominant_person(rng, people):
    """The first person has a third of the rows."""
    sizes = np.full(people, 20)
    sizes[0] = sizes[1:].sum() // 2
    return sizes


class Classifier(NamedTuple):
    """It knows the class of a share of each person's rows, and for the rest picks one at random."""

    classes: int = 2
    known: float = 0.6
    """That share, on average. Each person's own comes from a beta distribution."""
    likeness: float = 8
    """The larger this is, the more alike people are. Near 0, a person's rows are all known or all guessed."""
    imbalance: float = 0
    """Class k is common in proportion to 1 / k to this power."""
    one_class_a_person: bool = False

    def class_shares(self):
        shares = 1 / np.arange(1, self.classes + 1) ** float(self.imbalance)
        return shares / shares.sum()

    def truth(self, metric):
        recall = self.known + (1 - self.known) / self.classes
        if metric == "accuracy":
            return recall
        labelled = self.class_shares()
        predicted = self.known * labelled + (1 - self.known) / self.classes
        return np.mean(2 * recall * labelled / (labelled + predicted))

    def draw(self, rng, person):
        people = person.max() + 1
        if self.one_class_a_person:
            label = rng.choice(self.classes, people, p=self.class_shares())[person]
        else:
            label = rng.choice(self.classes, len(person), p=self.class_shares())
        known = rng.beta(self.likeness * self.known, self.likeness * (1 - self.known), people)
        is_known = rng.random(len(person)) < known[person]
        return label, np.where(is_known, label, rng.integers(self.classes, size=len(person)))


class Regressor(NamedTuple):
    """Its absolute errors have a mean of 1. Each person's are scaled by a lognormal factor."""

    spread: float = 0.3
    """The standard deviation of the logarithm of that factor."""
    tail: float = 20
    """The shape of the errors' Pareto (Lomax) distribution. At 3 they have a variance, but no skewness to measure."""

    def truth(self, metric):
        return 1

    def draw(self, rng, person):
        scale = rng.lognormal(-(self.spread**2) / 2, self.spread, person.max() + 1)
        error = scale[person] * rng.pareto(self.tail, len(person)) * (self.tail - 1)
        return np.zeros(len(person)), error


CASES = [
    ("accuracy", "0.8", even_sizes, Classifier()),
    ("accuracy", "0.8, one row a person", one_row_each, Classifier()),
    ("accuracy", "0.8, uneven sizes", uneven_sizes, Classifier()),
    ("accuracy", "0.8, one person has a third of the rows", one_dominant_person, Classifier()),
    ("accuracy", "0.995", even_sizes, Classifier(known=0.99)),
    ("accuracy", "0.97, errors in few people, uneven sizes", uneven_sizes, Classifier(known=0.94, likeness=0.3)),
    ("macro-f1", "2 classes", even_sizes, Classifier()),
    ("macro-f1", "2 classes, 1 to 8, one a person", even_sizes, Classifier(imbalance=3, one_class_a_person=True)),
    ("macro-f1", "7 classes, one a person", even_sizes, Classifier(classes=7, one_class_a_person=True)),
    ("macro-f1", "20 classes, 1 to 20", even_sizes, Classifier(classes=20, imbalance=1)),
    ("macro-f1", "200 classes", even_sizes, Classifier(classes=200)),
    ("macro-f1", "200 classes, one a person", few_rows_each, Classifier(classes=200, one_class_a_person=True)),
    ("mae", "skewed errors", even_sizes, Regressor()),
    ("mae", "uneven sizes", uneven_sizes, Regressor()),
    ("mae", "one person has a third of the rows", one_dominant_person, Regressor()),
    ("mae", "heavy tails, one row a person", one_row_each, Regressor(tail=3)),
    ("mae", "people differ widely", even_sizes, Regressor(spread=1)),
]
PEOPLE = (5, 10, 30, 100, 1000)


def coverage(metric, sizes, model, *, people, trials):
    """Describe how many of the intervals hold the truth, and how many were given if some were not."""
    rng = np.random.default_rng(people)
    given = 0
    held = 0
    for _ in range(trials):
        person = np.repeat(np.arange(people), sizes(rng, people))
        outcomes = metric.outcomes(SimulatedAnswers(*model.draw(rng, person)))
        interval = find_interval(metric, outcomes, Grouping(person, people)).bounds
        if interval is not None:
            low, high = interval
            given += 1
            held += low <= model.truth(metric.name) <= high
    if given == 0:
        return "none"
    if given >= 0.99 * trials:
        return f"{held / given:.0%}"
    return f"{held / given:.0%} of {given}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials = parser.parse_args().trials
    print("| metric | case |", " | ".join(f"{people:,}" for people in PEOPLE), "|")
    for metric, title, sizes, model in CASES:
        cells = [coverage(load_metric(metric), sizes, model, people=people, trials=trials) for people in PEOPLE]
        print(f"| {metric} | {title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
