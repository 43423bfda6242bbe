"""Several labels, measurements and lists of labels, as `check` counts them."""

import numpy as np
import pandas as pd
import pytest

import groupaudit


def study():
    rng = np.random.default_rng(0)
    patient = np.arange(400) // 2
    return pd.DataFrame(
        {
            "patient": patient,
            "split": np.where(patient < 160, "train", "test"),
            "dx": rng.choice(["a", "b"], 400),
            "age": rng.integers(18, 90, 200)[patient],
            "level": rng.normal(size=400),
            "tags": [list(rng.choice(list("xyz"), rng.integers(3), replace=False)) for _ in patient],
        }
    )


def counts_of(frame, **options):
    report = groupaudit.check(frame, config=False, **options)
    return {label.name: label for label in report.splits[0].labels}


def test_each_label_is_counted_as_pandas_counts_it():
    frame = study()
    found = counts_of(frame, label=["dx", "tags"])
    for side, rows in frame.groupby("split"):
        assert found["dx"].rows[side] == rows.dx.value_counts().to_dict()
        assert found["tags"].rows[side] == rows.tags.explode().value_counts().to_dict()
        assert found["tags"].blocks[side] == rows.explode("tags").groupby("tags").patient.nunique().to_dict()
        assert found["tags"].labelled_rows[side] == rows.tags.map(bool).sum()


@pytest.mark.parametrize("column", ["age", "level"])
def test_a_measurement_goes_by_its_deciles(column):
    frame = study()
    label = counts_of(frame, label=column)[column]
    highs = np.quantile(frame[column], np.arange(1, 10) / 10, method="inverted_cdf")
    decile = np.searchsorted(highs, frame[column])
    assert label.kind == "measurement"
    assert list(label.rows["test"].values()) == np.bincount(decile[frame.split == "test"], minlength=10).tolist()


def test_many_numbered_classes_are_no_measurement():
    assert counts_of(study().rename(columns={"age": "species"}), label="species")["species"].kind == "classes"


def test_a_measurement_may_have_gaps_and_decimal_commas(project):
    rows = [f'p{row},{"test" if row % 2 else "train"},"{row},5"' for row in range(40)]
    ran = project("check m.csv --label dose", " / ".join(["patient,split,dose", *rows, "q,test,NA"]))
    (label,) = ran.json["splits"][0]["labels"]
    assert label["classes"][0] == "0.5 to 3.5"
    assert label["labelled_rows"] == {"train": 20, "test": 20}


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_reports_have_a_line_for_each_class(format):
    report = groupaudit.check(study(), label=["dx", "age"], config=False)
    assert "dx: a" in report.render(format)
    assert "age: 18 to" in report.render(format)


def test_an_absent_class_is_named_with_its_column():
    frame = study().assign(sex=["F"] + ["M"] * 399)
    report = groupaudit.check(frame, label=["dx", "sex", "level"], config=False)
    assert "1 label is absent from a side: sex F from test" in report.warnings[0].message


def test_a_lock_covers_every_label(project):
    frame = study()
    groupaudit.lock(frame, label=["dx", "age"], output="split.lock")
    assert groupaudit.check(frame, lock="split.lock").passed
    (error,) = groupaudit.check(frame.assign(age=frame.age + 1), lock="split.lock").errors
    assert "labels in age changed" in error.message


def test_parquet_records_every_label(project):
    groupaudit.split(study().drop(columns="split"), folds=2, label=["dx", "age"], output="out.parquet")
    assert [label["name"] for label in project("check out.parquet").json["splits"][0]["labels"]] == ["dx", "age"]
