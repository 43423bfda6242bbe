"""How often the interval of `groupaudit score` holds the true score, on simulated people whose true score is known."""

import argparse
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from groupaudit.arrays.edges import Edges
from groupaudit.metrics.answers import Mentions
from groupaudit.metrics.catalog import METRIC_NAMED
from groupaudit.metrics.intervals import judge_gap, judge_score
from groupaudit.metrics.outcomes import Grouping


class SimulatedAnswers:
    """Labels and predictions as a metric reads them, which spares each trial the reading of a table."""

    def __init__(self, label, guess, models):
        self.sheet = self
        self.label = label
        self.prediction = guess
        self.classes = [Mentions(Edges.one_each(column), matched=label == guess) for column in (label, guess)]
        self.is_positive = label == 1
        self.models = models

    def numbers(self, column):
        return column

    def refuse_lists(self, wanted, remedy):
        """There are no lists here."""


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


def draw_classes(rng, person, shares, *, one_class_a_person):
    if one_class_a_person:
        return rng.choice(len(shares), person.max() + 1, p=shares)[person]
    return rng.choice(len(shares), len(person), p=shares)


def draw_flags(rng, person, *, share, likeness):
    """Flag a share of the rows. Each person's own share comes from a beta distribution.

    The larger `likeness` is, the more alike people are. Near 0, all of a person's rows are flagged, or none.
    """
    own_share = rng.beta(likeness * share, likeness * (1 - share), person.max() + 1)
    return rng.random(len(person)) < own_share[person]


class Classifier(NamedTuple):
    """It knows the class of a share of each person's rows, and for the rest picks one at random."""

    classes: int = 2
    known: float = 0.6
    likeness: float = 8
    imbalance: float = 0
    """Class k is common in proportion to 1 / k to this power."""
    one_class_a_person: bool = False

    def class_shares(self):
        shares = 1 / np.arange(1, self.classes + 1) ** float(self.imbalance)
        return shares / shares.sum()

    def truth(self, metric, other, share):
        known = self.known + share * (other.known - self.known)
        recall = known + (1 - known) / self.classes
        if metric != "macro-f1":
            return recall
        labelled = self.class_shares()
        predicted = known * labelled + (1 - known) / self.classes
        return np.mean(2 * recall * labelled / (labelled + predicted))

    def labels(self, rng, person):
        return draw_classes(rng, person, self.class_shares(), one_class_a_person=self.one_class_a_person)

    def predict(self, rng, person, label):
        is_known = draw_flags(rng, person, share=self.known, likeness=self.likeness)
        return np.where(is_known, label, rng.integers(self.classes, size=len(person)))


class Regressor(NamedTuple):
    """Each person's absolute errors are scaled by a lognormal factor."""

    error: float = 1
    spread: float = 0.3
    """The standard deviation of the logarithm of that factor."""
    tail: float = 20
    """The shape of the errors' Pareto (Lomax) distribution. At 3 they have a variance, but no skewness to measure."""

    def truth(self, metric, other, share):
        return self.error + share * (other.error - self.error)

    def labels(self, rng, person):
        return np.zeros(len(person))

    def predict(self, rng, person, label):
        scale = self.error * rng.lognormal(-(self.spread**2) / 2, self.spread, person.max() + 1)
        return scale[person] * rng.pareto(self.tail, len(person)) * (self.tail - 1)


class Rater(NamedTuple):
    """Its ratings of each class are normal, and a share of their variance is a person's own for that class."""

    auroc: float = 0.8
    prevalence: float = 0.5
    personal: float = 0.3
    one_class_a_person: bool = False

    def distance(self):
        return np.sqrt(2) * NormalDist().inv_cdf(self.auroc)

    def truth(self, metric, other, share):
        mixture = [(self.distance(), 1 - share), (other.distance(), share)]
        if metric == "auprc":
            return self.average_precision(mixture)
        return sum(
            positive_share * negative_share * NormalDist(sigma=np.sqrt(2)).cdf((above + below) / 2)
            for above, positive_share in mixture
            for below, negative_share in mixture
        )

    def average_precision(self, mixture):
        ratings = np.linspace(7, -7, 2801)
        rated_below = np.vectorize(NormalDist().cdf)
        recall, false_alarms = (
            sum(share * rated_below(sign * distance / 2 - ratings) for distance, share in mixture) for sign in (1, -1)
        )
        precision = (
            self.prevalence * recall / (self.prevalence * recall + (1 - self.prevalence) * false_alarms + 1e-300)
        )
        return np.trapezoid(precision, recall)

    def labels(self, rng, person):
        shares = [1 - self.prevalence, self.prevalence]
        return draw_classes(rng, person, shares, one_class_a_person=self.one_class_a_person)

    def predict(self, rng, person, label):
        offset = rng.normal(0, np.sqrt(self.personal), (person.max() + 1, 2))
        noise = rng.normal(0, np.sqrt(1 - self.personal), len(person))
        return (label - 0.5) * self.distance() + offset[person, label] + noise


class Change(NamedTuple):
    """A second model, which gives the first one's predictions but for a share of the rows, where it gives `other`'s."""

    other: Classifier | Regressor | Rater
    share: float = 0.5
    likeness: float = 8


class Case(NamedTuple):
    metric: str
    title: str
    sizes: object
    model: Classifier | Regressor | Rater
    change: Change | None = None
    """If there is one, the interval is that of the gap between the two models."""
    folds: int = 1
    """The people are dealt to this many folds in turn, and each fold is ranked on its own."""

    def truth(self):
        score = self.model.truth(self.metric, self.model, share=0)
        if self.change is None:
            return score
        return self.model.truth(self.metric, self.change.other, self.change.share) - score

    def jackknives(self, rng, people):
        """Draw a test set, and give the jackknife of each model. There are none if it has no score."""
        person = np.repeat(np.arange(people), self.sizes(rng, people))
        label = self.model.labels(rng, person)
        fold = person % min(self.folds, people)
        positive_share = np.bincount(fold, label) / np.bincount(fold)
        if METRIC_NAMED[self.metric].has_positive and np.isin(positive_share[fold], [0, 1]).mean() > 0.5:
            return []
        guesses = [self.model.predict(rng, person, label)]
        if self.change is not None:
            is_changed = draw_flags(rng, person, share=self.change.share, likeness=self.change.likeness)
            guesses.append(np.where(is_changed, self.change.other.predict(rng, person, label), guesses[0]))
        outcomes = [METRIC_NAMED[self.metric].outcomes(SimulatedAnswers(label, guess, fold)) for guess in guesses]
        return [outcome.jackknife(Grouping(person, people, np.ones(len(person)))) for outcome in outcomes]

    def bounds(self, jackknives):
        if not jackknives:
            return None
        if self.change is None:
            return judge_score(METRIC_NAMED[self.metric].bounds, *jackknives).bounds
        return judge_gap(METRIC_NAMED[self.metric].bounds, *jackknives).bounds


DOMINANT = "one person has a third of the rows"
FEW_ILL = Classifier(imbalance=2, one_class_a_person=True)
SEVEN_KINDS = Classifier(classes=7, one_class_a_person=True)
TWENTY_CLASSES = Classifier(classes=20, imbalance=1)
DIAGNOSIS = Rater(prevalence=0.3, personal=0.6, one_class_a_person=True)
RARE = Rater(auroc=0.85, prevalence=0.05)
RARE_DIAGNOSIS = DIAGNOSIS._replace(auroc=0.85, prevalence=0.05)
SELDOM_POSITIVE = Classifier(imbalance=4.25)
SELDOM_ILL = SELDOM_POSITIVE._replace(one_class_a_person=True, likeness=2)
BETTER = Change(Classifier(known=0.8))
BETTER_RATINGS = Change(Rater(auroc=0.9))
SMALLER_ERRORS = Change(Regressor(error=0.7))

CASES = [
    Case("accuracy", "0.8", even_sizes, Classifier()),
    Case("accuracy", "0.55", few_rows_each, Classifier(known=0.1, likeness=2)),
    Case("accuracy", "0.8, one row a person", one_row_each, Classifier()),
    Case("accuracy", "0.8, uneven sizes", uneven_sizes, Classifier()),
    Case("accuracy", f"0.8, {DOMINANT}", one_dominant_person, Classifier()),
    Case("accuracy", f"0.9, errors in few people, {DOMINANT}", one_dominant_person, Classifier(known=0.8, likeness=1)),
    Case("accuracy", "0.995", even_sizes, Classifier(known=0.99)),
    Case("accuracy", "0.97, errors in few people, uneven sizes", uneven_sizes, Classifier(known=0.94, likeness=0.3)),
    Case("balanced-accuracy", "2 classes, 1 to 8", even_sizes, Classifier(imbalance=3)),
    Case("balanced-accuracy", "2 classes, one row a person", one_row_each, Classifier()),
    Case("balanced-accuracy", "2 classes, 1 to 4, one a person", even_sizes, FEW_ILL),
    Case("balanced-accuracy", "0.95, 1 to 4, one a person", few_rows_each, FEW_ILL._replace(known=0.9, likeness=2)),
    Case("balanced-accuracy", "7 classes, one a person", even_sizes, SEVEN_KINDS),
    Case("balanced-accuracy", "20 classes, 1 to 20, uneven sizes", uneven_sizes, TWENTY_CLASSES),
    Case("macro-f1", "2 classes", even_sizes, Classifier()),
    Case("macro-f1", "2 classes, 1 to 8, one a person", even_sizes, Classifier(imbalance=3, one_class_a_person=True)),
    Case("macro-f1", "7 classes, one a person", even_sizes, SEVEN_KINDS),
    Case("macro-f1", "20 classes, 1 to 20", even_sizes, TWENTY_CLASSES),
    Case("macro-f1", "200 classes", even_sizes, Classifier(classes=200)),
    Case("macro-f1", "200 classes, one a person", few_rows_each, Classifier(classes=200, one_class_a_person=True)),
    Case("auroc", "0.8", few_rows_each, Rater()),
    Case("auroc", "0.6, uneven sizes", uneven_sizes, Rater(auroc=0.6)),
    Case("auroc", "0.8, one row a person", one_row_each, Rater()),
    Case("auroc", "0.95, one row a person, 1 in 5 positive", one_row_each, Rater(auroc=0.95, prevalence=0.2)),
    Case("auroc", "0.9, 1 row in 20 positive", few_rows_each, Rater(auroc=0.9, prevalence=0.05)),
    Case("auroc", "0.8, one class a person", few_rows_each, DIAGNOSIS),
    Case("auroc", "0.97, one class a person, uneven sizes", uneven_sizes, DIAGNOSIS._replace(auroc=0.97)),
    Case("auroc", "0.99", few_rows_each, Rater(auroc=0.99)),
    Case("auroc", f"0.8, {DOMINANT}", one_dominant_person, Rater()),
    Case("auroc", "0.8, 5 folds, uneven sizes", uneven_sizes, Rater(), folds=5),
    Case("auroc", "0.8, 5 folds, one row a person", one_row_each, Rater(), folds=5),
    Case("auroc", "0.8, 5 folds, one class a person", few_rows_each, DIAGNOSIS, folds=5),
    Case("auroc", "0.8, 10 folds, one class a person", few_rows_each, DIAGNOSIS, folds=10),
    Case("auroc", "0.95, 5 folds, one class a person", uneven_sizes, DIAGNOSIS._replace(auroc=0.95), folds=5),
    Case("auroc", "0.9, 5 folds, 1 row in 20 positive", few_rows_each, Rater(auroc=0.9, prevalence=0.05), folds=5),
    Case("auroc", "0.8, a fold for each person", few_rows_each, Rater(), folds=300),
    Case("auprc", "half positive", few_rows_each, Rater()),
    Case("auprc", "one row a person", one_row_each, Rater()),
    Case("auprc", "one class a person", few_rows_each, DIAGNOSIS),
    Case("auprc", "near 1, one class a person, uneven sizes", uneven_sizes, DIAGNOSIS._replace(auroc=0.97)),
    Case("auprc", DOMINANT, one_dominant_person, Rater(prevalence=0.2)),
    Case("auprc", "5% positive", few_rows_each, RARE),
    Case("auprc", "5% positive, many rows", even_sizes, RARE._replace(personal=0.7)),
    Case("auprc", "5% positive, a weak model, uneven sizes", uneven_sizes, RARE._replace(auroc=0.62)),
    Case("auprc", "5% positive, a strong model", few_rows_each, RARE._replace(auroc=0.98)),
    Case("auprc", "5% positive, one row a person", one_row_each, RARE),
    Case("auprc", "5% positive, one class a person", even_sizes, RARE_DIAGNOSIS),
    Case("auprc", "5% positive, one class a person, a weak model", uneven_sizes, RARE_DIAGNOSIS._replace(auroc=0.62)),
    Case("auprc", "5% positive, one class a person, a strong model", even_sizes, RARE_DIAGNOSIS._replace(auroc=0.98)),
    Case("auprc", "5 folds, one class a person", few_rows_each, DIAGNOSIS, folds=5),
    Case("auprc", "5 folds, 5% positive", few_rows_each, RARE, folds=5),
    Case("auprc", "5 folds, 5% positive, a weak model", even_sizes, RARE._replace(auroc=0.62), folds=5),
    Case("auprc", "5 folds, 5% positive, one class a person", even_sizes, RARE_DIAGNOSIS, folds=5),
    Case("auprc", "a fold for each person", even_sizes, Rater(prevalence=0.2), folds=300),
    *(
        Case(metric, title, sizes, model)
        for metric in ("sensitivity", "specificity")
        for title, sizes, model in [
            ("0.8", even_sizes, Classifier()),
            ("0.8, one row a person", one_row_each, Classifier()),
            ("0.95, one class a person, uneven sizes", uneven_sizes, FEW_ILL._replace(known=0.9, likeness=1)),
            ("5% positive", few_rows_each, SELDOM_POSITIVE),
            ("5% positive, uneven sizes", uneven_sizes, SELDOM_POSITIVE._replace(likeness=1)),
            ("5% positive, one row a person", one_row_each, SELDOM_POSITIVE),
            ("5% positive, one class a person", even_sizes, SELDOM_ILL),
        ]
    ),
    Case("mae", "skewed errors", even_sizes, Regressor()),
    Case("mae", "uneven sizes", uneven_sizes, Regressor()),
    Case("mae", DOMINANT, one_dominant_person, Regressor()),
    Case("mae", "heavy tails, one row a person", one_row_each, Regressor(tail=3)),
    Case("mae", "people differ widely", even_sizes, Regressor(spread=1)),
    Case("accuracy", "gap", even_sizes, Classifier(), BETTER),
    Case("accuracy", "gap of 0, uneven sizes", uneven_sizes, Classifier(), Change(Classifier())),
    Case("accuracy", "gap, one row a person", one_row_each, Classifier(), BETTER),
    Case("accuracy", "gap, 1 row in 20 changes", few_rows_each, Classifier(), BETTER._replace(share=0.05)),
    Case("accuracy", "gap, few people change", few_rows_each, Classifier(), Change(Classifier(known=0.95), 0.2, 0.5)),
    Case("accuracy", f"gap, {DOMINANT}", one_dominant_person, Classifier(), BETTER),
    Case("balanced-accuracy", "gap, 1 to 4, one class a person", few_rows_each, FEW_ILL, BETTER),
    Case("macro-f1", "gap, 1 to 4, one class a person", even_sizes, FEW_ILL, BETTER),
    Case("macro-f1", "gap, 20 classes", even_sizes, TWENTY_CLASSES, Change(Classifier(classes=20, known=0.8))),
    Case("auroc", "gap, uneven sizes", uneven_sizes, Rater(), BETTER_RATINGS),
    Case("auroc", "gap, one row a person", one_row_each, Rater(), BETTER_RATINGS),
    Case("auroc", "gap, one class a person", few_rows_each, DIAGNOSIS, BETTER_RATINGS),
    Case("auroc", "gap near 1", few_rows_each, DIAGNOSIS._replace(auroc=0.95), Change(Rater(auroc=0.99))),
    Case("auroc", "gap, 5 folds, one class a person", few_rows_each, DIAGNOSIS, BETTER_RATINGS, folds=5),
    Case("auprc", "gap, one class a person", few_rows_each, DIAGNOSIS, Change(DIAGNOSIS._replace(auroc=0.9))),
    Case("auprc", "gap, 5% positive", even_sizes, RARE, Change(RARE._replace(auroc=0.95), share=0.95)),
    Case("auprc", "gap, 5 folds, 5% positive", few_rows_each, RARE, Change(RARE._replace(auroc=0.62), 0.95), folds=5),
    Case("sensitivity", "gap, 5% positive", few_rows_each, SELDOM_POSITIVE, BETTER),
    Case("specificity", "gap, one class a person", even_sizes, FEW_ILL, BETTER),
    Case("mae", "gap, uneven sizes", uneven_sizes, Regressor(), SMALLER_ERRORS),
    Case("mae", "gap, heavy tails, one row a person", one_row_each, Regressor(tail=3), SMALLER_ERRORS),
    Case("mae", "gap, people differ widely", even_sizes, Regressor(spread=1), SMALLER_ERRORS),
]
PEOPLE = (5, 10, 30, 100, 300)


def coverage(case, *, people, trials, seed):
    """Describe how many of the intervals hold the truth, and how many were given if some were not."""
    rng = np.random.default_rng([seed, people])
    truth = case.truth()
    intervals = [case.bounds(case.jackknives(rng, people)) for _ in range(trials)]
    held = [low <= truth <= high for low, high in filter(None, intervals)]
    if not held:
        return "none"
    if len(held) >= 0.99 * trials:
        return f"{np.mean(held):.0%}"
    return f"{np.mean(held):.0%} of {len(held):,}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--metric", action="append", help="only these")
    arguments = parser.parse_args()
    print("| metric | case |", " | ".join(f"{people:,}" for people in PEOPLE), "|")
    for case in CASES:
        if case.metric not in (arguments.metric or [case.metric]):
            continue
        cells = [coverage(case, people=people, trials=arguments.trials, seed=arguments.seed) for people in PEOPLE]
        print(f"| {case.metric} | {case.title} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
