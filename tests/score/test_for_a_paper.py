"""Several metrics, `--unit`, `--threshold`, the paired ladder, and the page for a supplement."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import groupaudit


def cohort(seed=0, patients=60):
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), rng.integers(1, 8, patients))
    label = (patient % 3 == 0).astype(int)
    risk = (label + rng.normal(size=patients)[patient] + rng.normal(size=len(patient))).round(2)
    table = pd.DataFrame({"patient_id": patient, "label": label, "risk": risk, "pred": (risk > 0.5).astype(int)})
    return table.assign(id=[f"r{row}" for row in range(len(table))], split="test", sex=patient % 2)


def test_a_clinical_table_of_patients_from_one_column_of_ratings():
    table = cohort()
    names = ["auroc", "auprc", "sensitivity", "specificity"]
    scores = groupaudit.score(table, prediction="risk", metric=names, threshold=0.503, unit="patient_id", by="sex")
    people = table.groupby("patient_id")[["label", "risk"]].mean()
    people["risk"] = people.risk.round(9)
    expected = [
        metrics.roc_auc_score(people.label, people.risk),
        metrics.average_precision_score(people.label, people.risk),
        metrics.recall_score(people.label, people.risk >= 0.503),
        metrics.recall_score(people.label, people.risk >= 0.503, pos_label=0),
    ]
    assert [(own.metric, own.rows, own.gap) for own in scores.evaluations] == [(name, 60, None) for name in names]
    assert [own.by_row for own in scores.evaluations] == pytest.approx(expected)
    assert scores.evaluations[0].by["sex"]["0"].rows == 30
    assert "We scored 60 patients, in test." in scores.methods


def test_the_commonest_class_of_a_unit_does_not_depend_on_the_order_of_rows():
    table = cohort()
    votes = table.groupby("patient_id").agg({"label": "first", "pred": lambda own: own.mode().min()})
    for rows in (table, table[::-1]):
        (found,) = groupaudit.score(rows, prediction="pred", unit="patient_id").evaluations
        assert found.by_row == pytest.approx((votes.label == votes.pred).mean())
        assert any("tie" in warning for warning in found.warnings)


def test_a_unit_may_be_finer_than_the_key_and_is_leaked_if_any_row_is():
    table = cohort().assign(visit=lambda own: own.patient_id * 10 + own.index % 2)
    table.loc[table.index[-1] + 1] = {**table.iloc[0], "id": "new", "split": "train"}
    (found,) = groupaudit.score(table, prediction="risk", metric="mae", unit="visit").evaluations
    visits = table[:-1].groupby("visit")[["patient_id", "label", "risk"]].mean()
    assert (found.rows, found.blocks, found.leaked_rows) == (len(visits), 60, (visits.patient_id == 0).sum())
    assert found.by_row == pytest.approx((visits.label - visits.risk).abs().mean())


@pytest.mark.parametrize(
    ("rows", "options", "says"),
    [
        ("P1,1,1 / P1,0,1 / P2,0,0", "--unit patient", "more than one label, so it has no one score (P1)"),
        ("P1,1,1 / P2,0,0", "--unit ward", "no column 'ward'"),
        ("P1,0,0 / P2,0,1", "--metric sensitivity", "one class"),
        ("P1,1,0.7 / P2,0,0.2", "--metric sensitivity", "--threshold"),
        ("P1,1,0.7 / P2,0,0.2", "--metric auroc --threshold 0.5", "a metric of classes"),
        ("P1,ill,ill / P2,well,ill", "--metric specificity", "--positive"),
    ],
)
def test_what_has_no_one_score_is_refused(project, rows, options, says):
    ran = project.text(f"score test=m.csv --prediction p {options}", f"patient,label,p / {rows}")
    assert ran.code == 2
    assert says in ran.err


def test_leaving_a_block_out_of_average_precision_is_nearly_exact():
    table = cohort(patients=150)
    (found,) = groupaudit.score(table, prediction="risk", metric="auprc").evaluations
    without = [
        metrics.average_precision_score(*table[table.patient_id != out][["label", "risk"]].T.values)
        for out in range(150)
    ]
    low, high = found.interval
    assert (high - low) / 4 == pytest.approx(np.std(without) * np.sqrt(149), rel=0.2)


def test_average_precision_of_a_fold_for_each_person_has_no_interval():
    table = cohort().assign(label=lambda own: own.index % 2, fold=lambda own: own.patient_id).drop(columns="split")
    (found,) = groupaudit.score(table, prediction="risk", metric="auprc").evaluations
    assert found.interval is None
    assert "runs high" in found.interval_note


def test_two_files_of_the_same_rows_get_the_gap_that_two_columns_would():
    table = cohort().assign(other=cohort().label ^ (np.random.default_rng(1).random(len(cohort())) < 0.1))
    _, columns = groupaudit.score(table, prediction=["pred", "other"]).evaluations
    shuffled = table.assign(pred=table.other).sample(frac=1, random_state=0)
    scores = groupaudit.score([table, shuffled], prediction="pred")
    assert scores.evaluations[1].gap_interval == pytest.approx(columns.gap_interval)
    assert str(scores).startswith("The ladder")


@pytest.mark.parametrize("change", [lambda own: own[1:], lambda own: own.assign(label=own.label[::-1].to_numpy())])
def test_files_of_other_rows_are_not_paired(change):
    _, second = groupaudit.score([cohort(), change(cohort())], prediction="pred").evaluations
    assert second.gap_interval is None
    assert "same rows" in second.gap_interval_note


def test_rungs_with_different_keys_are_paired_over_the_broader(project):
    table = cohort().assign(other=lambda own: own.label)
    _, columns = groupaudit.score(table, prediction=["pred", "other"]).evaluations
    sessions = table.drop(columns="patient_id").assign(session=table.index)
    _, rung = groupaudit.score([table, sessions.assign(pred=table.other)], prediction="pred").evaluations
    assert rung.gap_interval == pytest.approx(columns.gap_interval)


def test_the_page_stands_alone_and_names_no_folder_or_person(project):
    table = cohort().drop(columns="split").assign(patient_id=lambda own: "Pat" + own.patient_id.astype(str))
    paths = []
    for name, fold in {"<b>rows": table.index % 3, "people": table.patient_id.factorize()[0] % 4}.items():
        paths.append(Path(name, "p.csv").resolve())
        paths[-1].parent.mkdir()
        table.assign(fold=fold).to_csv(paths[-1], index=False)
    page = groupaudit.score(paths, prediction="pred", metric=["accuracy", "sensitivity"]).render("html")
    assert page.count('<svg class="chart"') == 2
    assert "&lt;b&gt;rows/p.csv" in page
    assert not re.search(rf"<script|<b>|{Path.cwd()}|Pat\d", page)
    assert "break the claim that no patient is on two sides" in page
    assert "leaves out one patient at a time" in page


def test_a_fold_of_one_person_goes_by_that_name(project):
    table = "user,fold,label,p / Ann,0,1,1 / Ann,0,0,0 / Bob,1,1,0 / Bob,1,0,0"
    for command in ("check m.csv", "score m.csv --prediction p"):
        assert "Bob (fold 1)" in project.text(command, table).out
        assert "Bob" not in project.text(f"{command} --redact").out + project(f"{command} --redact").out


@pytest.mark.parametrize("column", ["age", "weight"])
def test_tables_of_labels_count_people_and_give_quartiles(column):
    table = cohort().assign(split=lambda own: np.where(own.patient_id % 4, "train", "test"), site=0)
    table = table.assign(age=20.5 + table.patient_id**1.1, weight=table.risk)
    report = groupaudit.check(table, key=["id", "patient_id"], label=["label", column])
    classes, measurement = report.splits[0].labels
    for side, rows in table.groupby("split"):
        assert classes.people[side]["1"] == rows[rows.label == 1].patient_id.nunique()
        counted = rows.drop_duplicates("patient_id") if column == "age" else rows
        assert measurement.quartiles[side] == pytest.approx(counted[column].quantile([0.25, 0.5, 0.75]).tolist())
    assert f"{column}: median (quartiles) of {'patients' if column == 'age' else 'rows'}" in str(report)
    assert not groupaudit.check(table, key="patient_id", label=column, redact=True).splits[0].labels[0].quartiles
