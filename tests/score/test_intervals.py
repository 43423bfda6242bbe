"""The interval of a score holds the true score about 95% of the time, or is withheld with a reason."""

from statistics import NormalDist

import numpy as np
import pyarrow as pa
import pytest

import groupaudit
from groupaudit.metrics import METRICS

TRIALS = 150
PEOPLE = 40


def evaluate(metric, person, label, guess):
    table = pa.table({"person": person, "fold": person % 2, "label": label, "guess": guess})
    return groupaudit.score(table, prediction="guess", metric=metric, config=False).evaluations[0]


def classify(rng, person, *, classes):
    """Each person is of one class. The model knows 70% of rows on average, and guesses the rest."""
    people = person.max() + 1
    label = rng.integers(classes, size=people)[person]
    is_known = rng.random(len(person)) < rng.beta(7, 3, people)[person]
    return label, np.where(is_known, label, rng.integers(classes, size=len(person)))


def two_classes(rng, person):
    return classify(rng, person, classes=2)


def skewed_errors(rng, person):
    scale = rng.gamma(shape=2, scale=0.5, size=PEOPLE)
    return np.zeros(len(person)), rng.exponential(scale[person])


def ratings(rng, person):
    """The classes are normal and one standard deviation apart. Half of the variance is the person's own."""
    label = rng.integers(2, size=PEOPLE)[person]
    return label, label + (rng.normal(size=PEOPLE)[person] + rng.normal(size=len(person))) / np.sqrt(2)


SIMULATIONS = {
    "accuracy": (two_classes, 0.7 + 0.3 / 2),
    "macro-f1": (two_classes, 0.7 + 0.3 / 2),
    "balanced-accuracy": (two_classes, 0.7 + 0.3 / 2),
    "auroc": (ratings, NormalDist().cdf(1 / np.sqrt(2))),
    "sensitivity": (two_classes, 0.7 + 0.3 / 2),
    "specificity": (two_classes, 0.7 + 0.3 / 2),
    "auprc": (ratings, 0.753),  # by numerical integration
    "mae": (skewed_errors, 1),
}


@pytest.mark.parametrize("metric", METRICS)
def test_the_interval_holds_the_true_score_about_95_times_in_100(metric):
    simulate, truth = SIMULATIONS[metric]
    rng = np.random.default_rng(0)
    held = 0
    for _ in range(TRIALS):
        person = np.repeat(np.arange(PEOPLE), rng.integers(5, 60, PEOPLE))
        found = evaluate(metric, person, *simulate(rng, person))
        low, high = found.interval
        assert low < found.by_row < high
        held += low <= truth <= high
    assert 0.91 <= held / TRIALS <= 0.99


def test_the_interval_of_a_gap_holds_the_true_gap_about_95_times_in_100():
    rng = np.random.default_rng(0)
    held = 0
    for _ in range(TRIALS):
        person = np.repeat(np.arange(PEOPLE), rng.integers(5, 60, PEOPLE))
        label, old = two_classes(rng, person)
        is_mended = rng.random(len(person)) < rng.beta(2, 2, PEOPLE)[person]
        new = np.where(is_mended, label, old)
        table = pa.table({"person": person, "fold": person % 2, "label": label, "old": old, "new": new})
        _, found = groupaudit.score(table, prediction=["old", "new"], config=False).evaluations
        low, high = found.gap_interval
        held += low <= 0.15 / 2 <= high
    assert 0.91 <= held / TRIALS <= 0.99


def test_json_gives_an_interval_as_a_list():
    person = np.arange(30)
    table = pa.table({"person": person, "fold": person % 2, "label": person % 2, "guess": person % 3})
    scores = groupaudit.score(table, prediction="guess", config=False)
    assert scores.to_dict()["evaluations"][0]["interval"] == list(scores.evaluations[0].interval)


def test_the_interval_counts_people_not_rows():
    person = np.repeat(np.arange(30), 200)
    found = evaluate("accuracy", person, np.ones_like(person), person % 2)
    assert found.interval == pytest.approx((0.31, 0.69), abs=0.04)


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_a_perfect_score_leaves_room_for_people_who_were_not_met(metric):
    person = np.repeat(np.arange(30), 20)
    assert evaluate(metric, person, person % 2, person % 2).interval == pytest.approx((0.886, 1), abs=0.001)


@pytest.mark.parametrize("error", [0, 0.1])
def test_an_error_that_never_varies_has_no_interval(error):
    found = evaluate("mae", np.arange(30), np.zeros(30), np.full(30, error))
    assert found.interval is None
    assert "same score" in found.interval_note


@pytest.mark.parametrize(
    ("metric", "rows_of_people", "classes", "reason"),
    [
        ("accuracy", [50, 50, 50, 50], 2, "only 4 blocks"),
        ("accuracy", [900, *range(1, 30)], 2, "one block decides 67%"),
        ("macro-f1", np.full(200, 5), 200, "classes rare"),
    ],
)
def test_an_interval_that_cannot_be_trusted_is_withheld_with_the_reason(metric, rows_of_people, classes, reason):
    person = np.repeat(np.arange(len(rows_of_people)), rows_of_people)
    found = evaluate(metric, person, *classify(np.random.default_rng(0), person, classes=classes))
    assert found.interval is None
    assert reason in found.interval_note
    assert found.interval_note in found.warnings


def test_many_classes_of_five_people_each_have_no_interval():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(1000), 20)
    label = person % 200
    guess = np.where(rng.random(len(label)) < 0.7, label, rng.integers(200, size=len(label)))
    found = evaluate("macro-f1", person, label, guess)
    assert found.interval is None
    assert "may be biased" in found.interval_note


def test_a_class_that_no_one_in_a_small_sample_has_withholds_the_interval():
    person = np.repeat(np.arange(10), 40)
    guess = np.arange(len(person)) % 9 == 0
    found = evaluate("macro-f1", person, np.zeros_like(person), guess)
    assert found.interval is None
    assert "1 of its 2 classes rare" in found.interval_note
