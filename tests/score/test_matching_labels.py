"""A score compares labels and predictions that mean the same, and counts each row once."""

import pandas as pd
import pytest
from conftest import evaluation

import groupaudit

SCORE = "score m.csv --prediction p"


def answers(labels, predictions):
    pairs = zip(labels.split(), predictions.split(), strict=True)
    lines = [f"u{row},{label},{prediction},test" for row, (label, prediction) in enumerate(pairs)]
    return " / ".join(["user,y,p,split", *lines])


@pytest.mark.parametrize(
    ("labels", "predictions", "accuracy"),
    [
        ("07 08 10 07", "7 8 10 8", 0.75),
        ("0 1 2 2", "0.0 1.0 2.0 2.0", 1),
        ("0.50 1.50 1.50", "0.5 1.5 0.5", 2 / 3),
        ("1.1 1.10 1.2 1.2", "1.10 1.1 1.2 1.2", 0.5),
    ],
)
def test_numbers_compare_by_value_unless_that_merges_two_labels(project, labels, predictions, accuracy):
    assert evaluation(project(SCORE, answers(labels, predictions)))["by_row"] == pytest.approx(accuracy)


@pytest.mark.parametrize(
    ("labels", "predictions", "cause"),
    [
        ("oak Elm oak Elm", "oak elm oak elm", "look"),
        ("oak_tree elm oak_tree elm", "oak-tree elm oak-tree elm", "look"),
        ("1 2 3 1 2 3", "0 1 2 0 1 2", "number"),
        ("0 1 0 1", "1 2 1 2", "number"),
    ],
)
def test_predictions_that_write_the_classes_otherwise_are_refused(project, labels, predictions, cause):
    ran = project(SCORE, answers(labels, predictions))
    assert ran.code == 2
    assert cause in ran.err
    assert evaluation(project(f"{SCORE} --exact"))["by_row"] <= 0.5


def test_a_model_that_never_predicts_the_last_class_is_scored(project):
    assert evaluation(project(SCORE, answers("0 1 2 2", "0 1 1 0")))["by_row"] == 0.5


@pytest.mark.parametrize("metric", ["accuracy", "balanced-accuracy", "macro-f1", "mae"])
def test_a_score_that_is_worse_than_guessing_is_warned_of(project, metric):
    def is_warned(predictions):
        found = evaluation(project(f"{SCORE} --metric {metric}", answers("0 0 1 1", predictions)))
        return "guessing" in str(found["warnings"])

    assert is_warned("1 1 0 0")
    assert not is_warned("0 0 1 1")


def test_a_row_is_not_scored_twice(project):
    ran = project(
        SCORE, "id,user,y,p,run,split / r1,A,1,1,a,test / r2,B,0,0,a,test / r1,A,1,0,b,test / r2,B,0,0,b,test"
    )
    assert ran.code == 2
    assert "--per" in ran.err
    assert [run["rows"] for run in evaluation(project(f"{SCORE} --per run"))["folds"]] == [2, 2]


def test_two_runs_over_rows_that_count_from_0_are_the_same_rows(project):
    files = {"a.csv": "id,user,y,p / 0,A,1,0.9 / 1,B,0,0.2", "b.csv": "id,user,y,p / 0,A,1,0.7 / 1,B,0,0.4"}
    ran = project("score test=a.csv test=b.csv --prediction p --metric auroc", files)
    assert ran.code == 2
    assert "scored twice" in ran.err


def test_the_questions_about_one_picture_are_rows_of_their_own(project):
    rows = "image_id,user,y,p,split / i7,A,red,red,test / i7,A,two,one,test / i9,B,one,one,test / i9,B,red,red,test"
    assert evaluation(project(SCORE, rows))["by_row"] == 0.75
    assert project(f"{SCORE} --id image_id").code == 2


def test_the_folds_within_a_scored_side_are_ranked_apart(project):
    test_rows = "A,0,test,0,0.1 / B,0,test,1,0.2 / C,1,test,0,0.8 / D,1,test,1,0.9"
    rows = f"user,fold,split,y,p / {test_rows} / E,0,val,0,0.1 / F,1,val,1,0.5"
    found = evaluation(project(f"{SCORE} --metric auroc", rows))
    assert (found["by_row"], found["ranking"]) == (1, "apart")


def test_tables_that_each_have_folds_are_not_taken_for_sides():
    table = pd.DataFrame({"user": list("ABCD"), "fold": [0, 0, 1, 1], "y": [0, 1, 0, 1], "p": [0, 1, 1, 1]})
    scores = groupaudit.score({"by user": table, "by day": table}, prediction="p")
    assert [(rung.name, rung.rows) for rung in scores.evaluations] == [("by user", 4), ("by day", 4)]
    folds = groupaudit.score({"first": table[:2], "second": table[2:]}, prediction="p")
    assert [(rung.headline, rung.rows) for rung in folds.evaluations] == [("folds", 4)]


def test_the_visits_of_a_known_patient_are_one_block_of_the_interval(project):
    lines = [
        f"P{patient},V{patient}_{visit},{patient % 2},1,{'test' if visit else 'train'}"
        for patient in range(12)
        for visit in range(4)
    ]
    ran = project(f"{SCORE} -k visit --seen patient", " / ".join(["patient,visit,y,p,split", *lines]))
    assert evaluation(ran)["blocks"] == 12
