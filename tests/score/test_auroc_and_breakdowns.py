"""AUROC, guessing, scores by value, paired columns, and predictions in a file of their own."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from conftest import evaluation, evaluations
from sklearn.metrics import roc_auc_score

import groupaudit
from groupaudit.metrics.catalog import METRIC_NAMED
from groupaudit.metrics.outcomes import Grouping

SCORE = "score m.csv --prediction p"
AUROC = f"{SCORE} --metric auroc"


def assert_refused(ran, words):
    assert ran.code == 2
    assert words in ran.err


def people_table(people=40, rows_each=10):
    rng = np.random.default_rng(0)
    user = np.repeat(np.arange(people), rows_each)
    label = rng.integers(2, size=len(user))
    guess = np.where(rng.random(len(user)) < 0.8, label, 1 - label)
    return pd.DataFrame({"user": user, "fold": user % 2, "y": label, "p": guess})


def test_a_tie_counts_half_in_auroc(project):
    found = evaluation(
        project(AUROC, "user,y,p,split / A,1,3,test / B,1,2,test / C,0,2,test / D,0,2,test / E,0,,train")
    )
    assert (found["by_row"], found["guessing"], found["positive_class"]) == (0.75, 0.5, "1")


@pytest.mark.parametrize(
    ("positive", "negative"), [("1", "0"), ("1", "-1"), ("10", "2"), ("True", "False"), ("Y", "N"), ("pos", "neg")]
)
def test_the_positive_class_is_named_and_does_not_depend_on_the_order_of_the_rows(project, positive, negative):
    lines = [f"A,{positive},0.9,0", f"B,{negative},0.2,1"]
    for ordered in (lines, lines[::-1]):
        found = evaluation(project(AUROC, " / ".join(["user,y,p,fold", *ordered])))
        assert (found["by_row"], found["positive_class"]) == (1, positive)
    assert f"The positive class is {positive}" in project.text(AUROC).out


TUMOURS = "user,y,p,split / A,benign,0.2,test / B,malignant,0.9,test / C,benign,,train"


def test_the_user_says_which_of_two_words_is_positive(project):
    assert_refused(project(AUROC, TUMOURS), "--positive")
    found = evaluation(project(f"{AUROC} --positive malignant"))
    assert (found["by_row"], found["positive_class"]) == (1, "malignant")
    assert_refused(project(f"{AUROC} --positive cancer"), "names no class")
    assert_refused(project(f"{SCORE} --positive malignant"), "--positive")


def test_an_auroc_below_a_half_is_warned_of_and_never_flipped(project):
    found = evaluation(project(f"{AUROC} --positive benign", TUMOURS))
    assert (found["by_row"], found["positive_class"]) == (0, "benign")
    assert "below guessing" in str(found["warnings"])
    assert "other class" not in str(found["warnings"])


def without_features(fold_of_row, labels):
    """Each fold's model rates every row by the share of positives among the rows that it was trained on."""
    table = pd.DataFrame({"user": range(len(labels)), "fold": fold_of_row, "y": labels})
    table["p"] = [table.y[table.fold != fold].mean() for fold in table.fold]
    (found,) = groupaudit.score(table, prediction="p", metric="auroc").evaluations
    return found


def test_the_ratings_of_two_folds_are_not_ranked_against_each_other():
    found = without_features(np.repeat([0, 1, 2], 6), [1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1, 1, 1, 0])
    assert (found.by_row, found.ranking) == (0.5, "apart")


def test_folds_of_one_class_are_pooled_and_the_report_says_that_this_runs_low():
    found = without_features(range(12), [0, 1] * 6)
    assert (found.by_row, found.ranking) == (0, "pooled")
    assert "runs low" in str(found.warnings)


@pytest.mark.parametrize(
    ("rows", "says"),
    [
        ("A,0,0.1,test / B,1,0.2,test / C,2,0.3,test / D,0,,train", "y has 3 classes"),
        ("A,0,0.1,test / B,1,0.2,test / C,1,0.3,val / D,2,0.4,val", "y has 3 classes"),
        ("A,1,0.1,test / B,1,0.2,test / C,0,,train", "no auroc, which needs both classes"),
        ("A,0,low,test / B,1,high,test / C,0,,train", "no number in p"),
    ],
)
def test_auroc_needs_two_classes_and_numbers(project, rows, says):
    assert_refused(project(AUROC, f"user,y,p,split / {rows}"), says)


@pytest.mark.parametrize("metric", ["auroc", "balanced-accuracy"])
def test_lists_are_refused_where_a_row_needs_one_class(metric):
    table = {"user": ["A", "B"], "fold": [0, 1], "y": [["a"], ["a", "b"]], "p": [1, 0]}
    if metric == "balanced-accuracy":
        table["p"] = ["a", "b"]
    with pytest.raises(groupaudit.AuditError, match="y holds lists"):
        groupaudit.score(table, prediction="p", metric=metric, config=False)


def test_a_side_or_a_fold_of_one_class_is_named_and_has_no_auroc(project):
    found = evaluation(project(AUROC, "user,y,p,split / A,1,0.9,test / B,0,0.1,test / C,1,0.5,val"))
    assert [side["name"] for side in found["unscored_sides"]] == ["val"]
    found = evaluation(project(AUROC, "user,y,p,fold / A,1,0.9,0 / B,0,0.1,0 / C,0,0.95,1"))
    assert (found["by_row"], len(found["folds"])) == (1, 1)
    assert "1 of the 2 folds has no auroc" in project.text(AUROC).out


@pytest.mark.parametrize("model_count", [1, 3])
def test_auroc_without_each_block_equals_scikit_learns(model_count):
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=100)
    block = rng.integers(6, size=100)
    weight = rng.integers(1, 4, size=100).astype(float)

    rating = label + rng.integers(5, size=100)

    class Answers:
        sheet = SimpleNamespace(prediction=rating)
        numbers = staticmethod(np.asarray)
        is_positive = label == 1
        models = rng.integers(model_count, size=100)

    def score_of(rows):
        return roc_auc_score(label[rows], rating[rows], sample_weight=weight[rows])

    jackknife = METRIC_NAMED["auroc"].outcomes(Answers).jackknife(Grouping(block, 6, weight))
    for left_out, score in enumerate(jackknife.without_block):
        parts = [(block != left_out) & (Answers.models == model) for model in range(model_count)]
        expected = np.average(list(map(score_of, parts)), weights=[weight[rows].sum() for rows in parts])
        assert score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "guessing"), [("accuracy", 3 / 5), ("balanced-accuracy", 1 / 3), ("macro-f1", 1 / 3), ("mae", 1)]
)
def test_each_metric_is_shown_with_what_guessing_would_score(project, metric, guessing):
    command = f"{SCORE} --metric {metric}"
    table = "user,y,p,split / A,0,0,test / B,0,0,test / C,0,1,test / D,1,1,test / E,4,0,test / F,7,,train"
    assert evaluation(project(command, table))["guessing"] == pytest.approx(guessing)
    assert f"{guessing:.3f}" in next(line for line in project.text(command).out.splitlines() if "guessing" in line)


SITES = "user,ward,y,p,split / A,Oslo,1,,train / B,Oslo,1,1,test / C,Oslo,0,0,test / D,Lima,1,0,test / E,,1,1,test"


def test_each_value_has_its_score_and_rows_with_none_are_counted(project):
    by_ward = evaluation(project(f"{SCORE} --by ward", SITES))["by"]["ward"]
    assert {ward: (score["rows"], score["by_row"]) for ward, score in by_ward.items()} == {
        "Oslo": (2, 1),
        "Lima": (1, 0),
        "": (1, 1),
    }
    assert by_ward["Oslo"]["interval"] is None
    assert "only 2 blocks" in by_ward["Oslo"]["interval_note"]
    for format in ("text", "markdown"):
        assert "no value" in project.text(f"{SCORE} --by ward -f {format}").out


def test_a_value_with_one_class_has_no_auroc_and_says_why(project):
    lima = evaluation(project(f"{AUROC} --by ward", SITES))["by"]["ward"]["Lima"]
    assert (lima["by_row"], lima["interval"]) == (None, None)
    assert "needs both classes" in lima["interval_note"]


@pytest.mark.parametrize("metric", ["accuracy", "macro-f1", "auroc"])
def test_the_interval_of_a_value_is_that_of_its_rows_alone(metric):
    table = people_table().assign(smoker=lambda table: table.user < 25)
    options = {"prediction": "p", "metric": metric, "config": False}
    (whole,) = groupaudit.score(table, by=["smoker", "fold"], **options).evaluations
    (alone,) = groupaudit.score(table[table.smoker], **options).evaluations
    assert list(whole.by) == ["smoker", "fold"]
    assert whole.by["smoker"]["true"].interval == pytest.approx(alone.interval)


def test_a_key_stays_a_key_under_by_and_the_text_stays_short():
    scores = groupaudit.score(people_table(people=300), prediction="p", by="user", config=False)
    (found,) = scores.evaluations
    assert (found.keys, len(found.by["user"])) == (["user"], 300)
    assert "values: 288 more in --format json" in str(scores)


def test_a_row_counts_under_each_value_of_its_list():
    table = {"user": list("ABC"), "fold": [0, 1, 1], "y": [1, 1, 1], "p": [1, 0, 1], "tag": [["x", "z"], ["x"], []]}
    (found,) = groupaudit.score(table, prediction="p", by="tag", config=False).evaluations
    assert {tag: score.by_row for tag, score in found.by["tag"].items()} == {"x": 0.5, "z": 1, "": 1}


def test_by_needs_a_column_on_which_the_lines_agree(project):
    assert_refused(project(f"{SCORE} --by wart", SITES), "--by: there is no column")
    files = {"m.csv": "id,user,y,p,fold / a,A,1,1,0 / b,B,1,1,1", "t.csv": "id,ward / a,X / a,Y / b,X"}
    assert_refused(project(f"{SCORE} -m t.csv --by ward", files), "the lines disagree on ward")


@pytest.mark.parametrize("format", ["text", "json", "markdown"])
def test_redaction_names_no_value_and_no_class(project, format):
    table = "user,ward,y,p,fold / Ada,Oslo,Zoe,0.9,0 / Bea,Lima,Yan,0.1,1"
    ran = project.text(f"{AUROC} --by ward --by user --positive Zoe --redact -f {format}", table)
    assert ran.code == 0
    assert "ward" in ran.out
    assert not any(name in ran.out for name in ["Ada", "Bea", "Oslo", "Lima", "Zoe", "Yan"])


def test_two_columns_are_compared_on_the_same_people():
    table = people_table()
    table["p"] = np.where(table.user % 4 == 0, 1 - table.y, table.p)
    table["q"] = np.where(table.index % 5 == 0, table.y, table.p)
    scores = groupaudit.score(table, prediction=["p", "q"], config=False)
    old, new = scores.evaluations
    assert (old.prediction, old.gap, old.gap_interval, new.prediction) == ("p", None, None, "q")
    assert new.gap == pytest.approx(new.by_row - old.by_row)
    low, high = new.gap_interval
    assert 0 < low < new.gap < high
    _, best_of_old = old.interval
    assert new.by_row < best_of_old  # so the two intervals alone could not tell the models apart
    assert f"{low:+.3f} to {high:+.3f}" in str(scores)


def test_columns_that_never_differ_have_a_gap_of_0_and_no_interval():
    table = people_table()
    _, same = groupaudit.score(table.assign(q=table.p), prediction=["p", "q"], config=False).evaluations
    assert (same.gap, same.gap_interval) == (0, None)
    assert "same in every block" in same.gap_interval_note


def test_every_column_needs_the_same_rows(project):
    command = f"{SCORE} --prediction q"
    assert_refused(project(command, "user,y,p,q,fold / A,1,1,1,0 / B,1,1,,1"), "no q for 1 of 2")
    for found in evaluations(project(command, "user,y,p,q,split / A,1,1,1,test / B,1,1,,val")):
        assert [side["name"] for side in found["unscored_sides"]] == ["val"]


def test_the_first_column_of_a_manifest_is_compared_with_that_of_the_one_before(project):
    files = {"a.csv": "user,y,p,q,fold / A,1,1,0,0 / B,1,1,0,1", "b.csv": "user,y,p,q,fold / A,1,1,1,0 / B,1,0,1,1"}
    found = evaluations(project("score a.csv b.csv --prediction p --prediction q", files))
    assert [step["gap"] for step in found] == [None, -1, -0.5, 0.5]


MANIFEST = "id,user,y,split / a,A,1,train / b,B,1,test / c,A,0,test"
JOINED = f"{SCORE} -m p.csv"


@pytest.mark.parametrize("predictions", ["id,p / c,0 / b,0", "id,user,p / c,A,0 / b,B,0"])
def test_a_table_of_predictions_need_list_only_the_scored_rows(project, predictions):
    found = evaluation(project(JOINED, {"m.csv": MANIFEST, "p.csv": predictions}))
    assert (found["by_row"], found["leaked_rows"]) == (0.5, 1)


def test_each_model_may_have_a_table_of_its_own(project):
    files = {"m.csv": MANIFEST, "p.csv": "id,p / c,0 / b,0", "q.csv": "id,q / b,1 / c,0"}
    assert [found["by_row"] for found in evaluations(project(f"{JOINED} -m q.csv --prediction q", files))] == [0.5, 1]


def test_a_scored_row_must_be_in_the_table_of_predictions(project):
    assert_refused(project(JOINED, {"m.csv": MANIFEST, "p.csv": "id,p / c,0"}), "m.csv:3: no p for 1 of 2")


@pytest.mark.parametrize("key", ["user", "person=user,partner"])
def test_a_row_with_no_prediction_still_needs_its_identity(project, key):
    files = {"m.csv": "id,user,partner,y,split / a,,X,1,train / b,B,Y,1,test / c,C,Z,1,train", "p.csv": "id,p / b,1"}
    assert_refused(project(f"{JOINED} -k {key}", files), "m.csv:2: 1 row (1 in train) has no")
    assert evaluation(project(f"{JOINED} -k {key} --missing block"))["by_row"] == 1


@pytest.mark.parametrize(
    ("tables", "options"),
    [
        ({"p.csv": "id,p / b,1", "who.csv": "id,user / b,B"}, "-m who.csv"),
        ({"p.csv": "id,user,p / b,B,1"}, ""),
    ],
)
def test_a_row_that_the_table_of_identities_lacks_stops_the_score(project, tables, options):
    ran = project(f"{JOINED} {options}", {"m.csv": "id,y,split / a,1,train / b,1,test", **tables})
    assert_refused(ran, "not in the membership table")


def test_predictions_for_rows_that_no_manifest_has_are_counted(project):
    found = evaluation(project(JOINED, {"m.csv": MANIFEST, "p.csv": "id,p / c,0 / x,1 / b,0 / z,1"}))
    (warning,) = [warning for warning in found["warnings"] if "matched no row" in warning]
    assert "2 lines" in warning
    assert "p.csv:3" in warning


def test_one_of_several_labels_must_be_chosen(project):
    files = {"m.csv": "user,a,b,p,fold / A,1,0,1,0 / B,0,1,0,1", "groupaudit.toml": 'label = ["a", "b"]'}
    assert_refused(project(SCORE, files), "--label a")
    assert_refused(project(f"{SCORE} --label a --label b"), "one column of true labels")
    assert evaluation(project(f"{SCORE} --label b"))["by_row"] == 0


def test_a_block_of_one_row_is_among_the_worst_only_in_json(project):
    found = evaluation(project(SCORE, "user,y,p,fold / Ada,1,0,0 / Bea,1,0,1 / Bea,1,0,1 / Cy,1,1,1"))
    assert [block["name"] for block in found["worst_groups"]] == ["user Bea", "user Ada", "user Cy"]
    text = project.text(SCORE).out
    assert "Bea" in text
    assert "Ada" not in text


def test_only_folds_have_a_mean_of_folds(project):
    assert "mean of" not in project.text(SCORE, "user,y,p,split / A,1,,train / B,1,1,val / C,1,0,test").out
    runs = "user,y,p,run,split / A,1,,1,train / B,1,1,1,test / B,1,,2,train / A,1,0,2,test"
    assert "mean of 2 splits" in project.text(f"{SCORE} --per run", runs).out


def test_a_file_of_test_rows_alone_is_scored_and_still_cannot_be_audited(project):
    ran = project("score test=m.csv --prediction guess", "patient,label,guess / a,x,x / a,x,x / b,y,x / c,y,y")
    (evaluation,) = ran.json["evaluations"]
    assert evaluation["by_row"] == 0.75
    assert evaluation["leaked"] is None
    assert "nothing to compare" in project.text("check test=m.csv").err


def test_a_block_that_beats_the_whole_is_not_called_one_of_the_worst(project):
    table = "patient,label,guess / a,x,x / a,x,x / b,y,x / c,y,x / c,y,y"
    shown = project.text("score test=m.csv --prediction guess", table).out
    assert "patient c, 2 rows" in shown
    assert "patient a, 2 rows" not in shown


LABELS_ALONE = "patient_id,label,split / A,0,train / B,0,test / B,1,test / C,0,test / C,1,test"


def test_predictions_are_not_paired_with_every_label_of_their_patient(project):
    tables = {"m.csv": LABELS_ALONE, "p.csv": "patient_id,guess / B,0 / B,1 / C,0 / C,1"}
    assert_refused(project("score m.csv -m p.csv --prediction guess", tables), "several lines for one group")


def test_a_list_of_patients_takes_each_of_their_predictions(project):
    tables = {"m.csv": "patient_id,label,split / A,0,train / B,1,test", "p.csv": "patient_id,guess / B,0 / B,1 / A,0"}
    assert evaluation(project("score m.csv -m p.csv --prediction guess", tables))["by_row"] == 0.5


@pytest.mark.parametrize("naming", ["", "--members-columns row,guess"])
def test_the_header_over_a_pandas_index_is_no_prediction(project, naming):
    tables = {"m.csv": LABELS_ALONE, "p.csv": ",guess / 0,0 / 1,0 / 2,1 / 3,0 / 4,1"}
    assert evaluation(project(f"score m.csv -m p.csv --prediction guess --id @row {naming}", tables))["by_row"] == 1


def test_minus_zero_is_the_class_zero(project):
    table = "patient,label,guess / a,0,-0.0 / b,1,1.0 / c,1,-0.0 / d,1,1"
    assert evaluation(project("score test=m.csv --prediction guess", table))["by_row"] == 0.75
