import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import groupaudit

PEERS = {
    "accuracy": metrics.accuracy_score,
    "macro-f1": lambda *arguments, **more: metrics.f1_score(*arguments, average="macro", **more),
    "mae": metrics.mean_absolute_error,
}


@pytest.mark.parametrize("metric", PEERS)
@pytest.mark.parametrize("seed", range(12))
def test_metrics_equal_scikit_learns(metric, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers([40, 4, 5, 3], size=(70, 4)), columns=["subject", "y", "guess", "fold"])
    if metric == "mae":
        frame["guess"] = rng.normal(size=70)
    (found,) = groupaudit.score(frame, prediction="guess", metric=metric, config=False).evaluations

    def peer(rows, **more):
        return PEERS[metric](rows.y, rows.guess, **more)

    by_subject, folds = frame.groupby("subject").fold, [peer(rows) for _, rows in frame.groupby("fold")]
    leaks = by_subject.transform("nunique") > 1
    assert (found.by_row, found.by_group, found.fold_mean, found.fold_std, found.leaked, found.clean) == pytest.approx(
        (
            peer(frame),
            peer(frame, sample_weight=1 / by_subject.transform("size")),
            np.mean(folds),
            np.std(folds),
            peer(frame[leaks]),
            peer(frame[~leaks]),
        )
    )
    assert found.interval[0] < found.by_row < found.interval[1]
    shuffled = groupaudit.score(frame.sample(frac=1, random_state=0), prediction="guess", metric=metric, config=False)
    assert shuffled.evaluations[0].interval == pytest.approx(found.interval)


def test_the_interval_resamples_people_not_rows():
    subject = np.repeat(np.arange(30), 200)
    frame = pd.DataFrame({"subject": subject, "y": 1, "guess": subject % 2, "fold": subject % 3})
    low, high = groupaudit.score(frame, prediction="guess", config=False).evaluations[0].interval
    assert (low, high) == pytest.approx((0.31, 0.69), abs=0.04)


def test_the_ladder(project):
    files = {
        "rows.csv": "user,y,p,split / A,0,,train / A,0,0,test / B,1,1,test",
        "users.csv": "user,y,p,split / A,0,,train / B,1,0,test / C,True,true,test",
    }
    first, second = project("score rows.csv users.csv --prediction p", files).json["evaluations"]
    assert (first["by_row"], first["leaked_rows"], first["gap"], first["interval"]) == (1, 1, None, None)
    assert (second["leaked"], second["gap"], second["worst_groups"][0]["name"]) == (None, -0.5, "user B")
    for format in ("text", "markdown"):
        text = project.text(f"score rows.csv users.csv --prediction p -f {format}").out
        assert all(words in text for words in ["The ladder", "0.500", "too few for an interval", "not a cause"])


@pytest.mark.parametrize(
    ("row", "options", "says"),
    [
        ("C,0,,test", "", "no p for 1 of 2"),
        ("C,0,nan,test", "", "no p for 1 of 2"),
        ("C,,1,test", "", "no y for"),
        ("C,0,high,test", "--metric mae", "no number in p"),
        (",0,1,test", "", "no user"),
        ("C,0,1,", "", "no side"),
    ],
)
def test_no_held_out_row_is_dropped(project, row, options, says):
    ran = project(f"score m.csv --prediction p {options}", f"user,y,p,split / A,1,,train / B,1,1,test / {row}")
    assert ran.code == 2
    assert "m.csv:4" in ran.err
    assert says in ran.err


def test_predictions_must_be_spelt_as_the_labels_are(project):
    command = "score m.csv --prediction p"
    assert project(command, "user,y,p,fold / A,1,True,0 / B,0,False,1").json["evaluations"][0]["by_row"] == 1
    assert "is ever a value of y" in project(command, "user,y,p,fold / A,1,0.9,0 / B,0,0.1,1").err
