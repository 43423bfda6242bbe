"""What `score` reports, and what it refuses to score."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import groupaudit
from groupaudit.metrics import METRICS
from groupaudit.metrics.catalog import METRIC_NAMED

SCORE = "score m.csv --prediction p"


def macro_f1(labels, predictions, **options):
    return metrics.f1_score(labels, predictions, average="macro", **options)


PEERS = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "macro-f1": macro_f1,
    "sensitivity": metrics.recall_score,
    "specificity": partial(metrics.recall_score, pos_label=0),
    "auroc": metrics.roc_auc_score,
    "auprc": metrics.average_precision_score,
    "mae": metrics.mean_absolute_error,
}

pytestmark = pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")


def evaluate(table, **options):
    (evaluation,) = groupaudit.score(table, prediction="p", config=False, **options).evaluations
    return evaluation


def first_evaluation(ran):
    assert ran.code == 0, ran.err
    return ran.json["evaluations"][0]


def random_table(seed, metric):
    """Some subjects are in several folds, and one class is predicted but is never a label."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers([90, 4, 5, 3], size=(200, 4)), columns=["subject", "y", "p", "fold"])
    if metric == "mae":
        table["p"] = rng.normal(size=len(table))
    if metric in ("sensitivity", "specificity"):
        table[["y", "p"]] //= 3
    if metric in ("auroc", "auprc"):
        table["y"] = table.y // 3
        table["p"] = (table.p + table.y) / 10  # with many ties
    return table


def peer_score(metric, rows, weights=None):
    """Score rows with scikit-learn. Ratings are ranked within each fold, since each has a model of its own."""
    rows = rows.assign(weight=1 if weights is None else weights)
    parts = [rows]
    if metric in ("auroc", "auprc"):
        parts = [part for _, part in rows.groupby("fold") if part.y.nunique() == 2]
    scores = [PEERS[metric](part.y, part.p, sample_weight=part.weight) for part in parts]
    return np.average(scores, weights=[part.weight.sum() for part in parts])


def table_of_lists(labels, predictions):
    rows = np.arange(len(labels))
    return pa.table({"subject": rows, "fold": rows % 2, "y": labels, "p": predictions})


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("seed", range(6))
def test_metrics_equal_scikit_learns(metric, seed):
    table = random_table(seed, metric)
    table["site"] = table.index % 3
    found = evaluate(table, metric=metric, key="subject", by="site")

    peer = partial(peer_score, metric)
    folds_of_subject = table.groupby("subject").fold
    fold_scores = [peer(rows) for _, rows in table.groupby("fold")]
    leaks = folds_of_subject.transform("nunique") > 1
    assert found.by_row == pytest.approx(peer(table))
    assert found.by_group == pytest.approx(peer(table, weights=1 / folds_of_subject.transform("size")))
    assert found.fold_mean == pytest.approx(np.mean(fold_scores))
    assert found.fold_std == pytest.approx(np.std(fold_scores))
    assert found.leaked == pytest.approx(peer(table[leaks]))
    assert found.clean == pytest.approx(peer(table[~leaks]))
    for site, rows in table.groupby("site"):
        assert found.by["site"][str(site)].by_row == pytest.approx(peer(rows))
    low, high = found.interval
    assert low < found.by_row < high


@pytest.mark.parametrize("metric", METRICS)
def test_row_order_changes_no_figure(metric):
    table = random_table(0, metric)
    found = evaluate(table, metric=metric)
    shuffled = evaluate(table.sample(frac=1, random_state=0), metric=metric)
    assert shuffled.interval == pytest.approx(found.interval)
    assert [block.name for block in shuffled.worst_groups] == [block.name for block in found.worst_groups]


@pytest.mark.parametrize("metric", METRICS)
def test_a_counted_line_scores_as_its_rows_would(metric):
    table = random_table(0, metric)
    table["n"] = table.index % 3 + 1
    counted = evaluate(table, metric=metric, count="n")
    repeated = evaluate(table.loc[table.index.repeat(table.n)].reset_index(drop=True), metric=metric)
    assert counted.rows == repeated.rows
    assert counted.by_row == pytest.approx(peer_score(metric, table, table.n))
    assert counted.guessing == pytest.approx(repeated.guessing)
    assert counted.by_group == pytest.approx(repeated.by_group)
    assert counted.interval == pytest.approx(repeated.interval)


def test_the_list_of_metrics_is_light_and_names_them():
    assert list(METRIC_NAMED) == list(METRICS)
    subprocess.run(
        [sys.executable, "-c", "import sys, groupaudit.metrics; sys.exit('numpy' in sys.modules)"], check=True
    )


def test_the_ladder(project):
    files = {
        "rows.csv": "user,y,p,split / A,0,,train / A,0,0,test / B,1,1,test",
        "users.csv": "user,y,p,split / A,0,,train / B,1,0,test / C,True,true,test",
    }
    command = "score rows.csv users.csv --prediction p"
    first, second = project(command, files).json["evaluations"]
    assert (first["by_row"], first["leaked_rows"], first["gap"], first["interval"]) == (1, 1, None, None)
    assert (second["leaked"], second["gap"], second["worst_groups"][0]["name"]) == (None, -0.5, "user B")
    for format in ("text", "markdown"):
        text = project.text(f"{command} -f {format}").out
        for words in ["The ladder", "0.500", "too few for an interval", "not a cause"]:
            assert words in text


def test_val_is_scored_apart_from_test(project):
    found = first_evaluation(project(SCORE, "user,y,p,split / A,1,,train / B,1,1,val / C,0,0,val / D,1,0,test"))
    assert (found["headline"], found["by_row"], found["rows"], found["fold_mean"]) == ("test", 0, 1, 0)
    assert {side["name"]: side["by_row"] for side in found["sides"]} == {"val": 1, "test": 0}
    assert "val, on its own" in project.text(SCORE).out


def test_val_is_the_headline_if_there_is_no_test_side(project):
    assert first_evaluation(project(SCORE, "user,y,p,split / A,1,,train / B,1,1,val"))["headline"] == "val"


def test_the_test_sides_of_several_splits_are_its_folds(project):
    table = "user,y,p,run,split / A,1,,1,train / B,1,1,1,test / C,1,0,1,val / B,1,,2,train / A,1,0,2,test"
    found = first_evaluation(project(f"{SCORE} --per run", table))
    assert [fold["score"] for fold in found["folds"]] == [1, 0]
    assert (found["by_row"], found["leaked_rows"]) == (0.5, 0)


def test_the_folds_of_a_hold_out_are_scored_only_when_named(project):
    table = "user,y,p,split,fold / A,1,1,train,0 / B,1,1,train,1 / C,1,0,test,"
    assert first_evaluation(project(SCORE, table))["by_row"] == 0
    assert first_evaluation(project(f"{SCORE} --split split --fold fold", table))["by_row"] == 1


@pytest.mark.parametrize("blank", ["", "NA"])
def test_a_side_with_no_predictions_is_left_out_and_named(project, blank):
    found = first_evaluation(project(SCORE, f"user,y,p,split / A,1,,train / B,1,{blank},val / C,1,1,test"))
    assert [side["name"] for side in found["sides"]] == ["test"]
    assert [side["name"] for side in found["unscored_sides"]] == ["val"]
    assert "val went unscored" in project.text(SCORE).out


@pytest.mark.parametrize(
    ("row", "options", "says"),
    [
        ("C,0,,test", "", "no p for 1 of 2"),
        ("C,0,nan,test", "", "no p for 1 of 2"),
        ("C,0,,val / D,0,0,val", "", "no p for 1 of 2"),
        ("C,,1,test", "", "no y for"),
        ("C,0,high,test", "--metric mae", "no number in p"),
        (",0,1,test", "", "no user"),
        ("C,0,1,", "", "no side"),
    ],
)
def test_no_held_out_row_is_dropped(project, row, options, says):
    ran = project(f"{SCORE} {options}", f"user,y,p,split / A,1,,train / B,1,1,test / {row}")
    assert ran.code == 2
    assert "m.csv:4" in ran.err
    assert says in ran.err


@pytest.mark.parametrize("members", ["id,y / a,1 / b,1 / b,0", "id,y / a,1 / b,0 / b,1", "id,y,p / a,1, / b,1,0"])
def test_lines_that_disagree_are_not_settled_by_the_first(project, members):
    ran = project(f"{SCORE} -m t.csv", {"m.csv": "id,user,p,split / a,A,,train / b,B,1,test", "t.csv": members})
    assert ran.code == 2
    assert "m.csv:3: the lines disagree" in ran.err


def test_a_blank_line_or_another_spelling_is_no_disagreement(project):
    files = {"m.csv": "id,user,y,p,split / a,A,0,,train / b,B,True,1,test", "t.csv": "id,y / a,1 / b, / b,1"}
    assert first_evaluation(project(f"{SCORE} -m t.csv", files))["by_row"] == 1


def test_predictions_must_be_spelt_as_the_labels_are(project):
    assert first_evaluation(project(SCORE, "user,y,p,fold / A,1,True,0 / B,0,False,1"))["by_row"] == 1
    assert "is ever a value of y" in project(SCORE, "user,y,p,fold / A,1,0.9,0 / B,0,0.1,1").err


@pytest.mark.parametrize("probability", ["0.5", ".8", "1e-05", '"0,8"', "80%", "80"])
def test_one_probability_among_zeros_and_ones_is_refused(project, probability):
    ran = project(SCORE, f"user,y,p,fold / A,1,1.0,0 / B,0,0.0,1 / C,1,{probability},1")
    assert ran.code == 2
    assert "p holds probabilities" in ran.err


def test_classes_may_have_fractions(project):
    assert first_evaluation(project(SCORE, "user,y,p,fold / A,0.5,0.5,0 / B,2.5,3.5,1"))["by_row"] == 0.5


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1"])
def test_lists_of_labels_are_compared_as_sets(metric):
    rng = np.random.default_rng(0)
    labels = [rng.choice(list("abc"), rng.integers(4)).tolist() for _ in range(80)]
    predictions = [rng.choice(list("abc"), rng.integers(4)).tolist() for _ in range(80)]
    as_flags = MultiLabelBinarizer(classes=list("abc")).fit_transform
    found = evaluate(table_of_lists(labels, predictions), metric=metric)
    assert found.by_row == pytest.approx(PEERS[metric](as_flags(labels), as_flags(predictions)))


def test_an_empty_list_is_an_answer_and_a_null_is_not():
    assert evaluate(table_of_lists([["a"], []], [[], []])).by_row == 0.5
    with pytest.raises(groupaudit.AuditError, match="no p for 1 of 2"):
        evaluate(table_of_lists([["a"], []], [["a"], None]))


def test_one_class_equals_a_list_of_it():
    assert evaluate(table_of_lists(["a", "b"], [["a"], ["b", "a"]])).by_row == 0.5


@pytest.mark.parametrize(
    ("labels", "predictions", "says"),
    [
        ([[0, 1], [1, 0]], [[1, 0], [0, 1]], "a 0 or 1 for each class"),
        ([0, 1], [[0.0, 1.0], [0.5, 0.5]], "probabilities"),
        (["['a', 'b']", "[]"], ["['a', 'b']", "['a']"], "written as text"),
        (["a;b", "c"], ["b;a", "c"], "written as text"),
    ],
)
def test_lists_that_would_be_misread_are_refused(labels, predictions, says):
    with pytest.raises(groupaudit.AuditError, match=says):
        evaluate(table_of_lists(labels, predictions))


def test_nothing_is_said_of_training_rows_that_were_not_given(project):
    found = first_evaluation(project(SCORE, "user,y,p,split / A,1,1,val / A,1,0,test"))
    assert [found[field] for field in ("leaked", "leaked_rows", "clean", "clean_rows")] == [None] * 4
    assert "No scored row shares" not in project.text(SCORE).out


def test_a_row_that_shares_only_with_val_has_not_leaked(project):
    table = "user,y,p,split / A,1,,train / B,1,1,val / B,1,1,test / A,1,0,test"
    found = first_evaluation(project(SCORE, table))
    assert (found["leaked"], found["clean"]) == (0, 1)


KNOWN_USERS = pd.DataFrame(
    {"user": list("ABAB"), "y": 1, "p": 1, "at": [1, 3, 2, 4], "split": ["train", "train", "test", "test"]}
)


@pytest.mark.parametrize(
    ("claim", "leaked_rows"),
    [
        ({}, 2),
        ({"seen": "user"}, 0),
        ({"allow_overlap": "user:train,test"}, 0),
        ({"waive": [{"key": "user", "identity": "A", "sides": ["train", "test"], "reason": "known"}]}, 1),
    ],
)
def test_what_the_claim_allows_has_not_leaked(claim, leaked_rows):
    assert evaluate(KNOWN_USERS, **claim).leaked_rows == leaked_rows


def test_a_broken_claim_is_warned_of():
    assert "breaks the claim" not in str(evaluate(KNOWN_USERS, seen="user").warnings)
    assert "breaks the claim" in str(evaluate(KNOWN_USERS.assign(user=list("ABAC")), seen="user").warnings)
    assert "breaks the claim" in str(evaluate(KNOWN_USERS, seen="user", time="at").warnings)


def test_a_claim_of_time_alone_has_a_score_and_no_interval():
    scores = groupaudit.score(KNOWN_USERS.drop(columns="user"), prediction="p", time="at", config=False)
    assert scores.evaluations[0].by_row == 1
    assert "no key says which rows belong together" in str(scores)


def test_the_report_says_what_was_recognised_and_which_config_was_read(project):
    files = {"m.csv": "user,y,p,fold / A,1,1,0 / B,1,1,1", "groupaudit.toml": 'label = "y"'}
    found = first_evaluation(project(SCORE, files))
    assert "--key user" in found["recognised"]
    assert found["config"].endswith("groupaudit.toml")
    text = project.text(SCORE).out
    assert "--key user" in text
    assert "groupaudit.toml" in text


def test_redaction_names_no_block(project):
    text = project.text(f"{SCORE} --redact", "user,y,p,fold / Ada,1,1,0 / Ada,1,0,1 / Bea,1,1,1").out
    assert "leaked rows" in text
    assert "Ada" not in text
