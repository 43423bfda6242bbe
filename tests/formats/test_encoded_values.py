"""A value is what the library that wrote it would show, and what cannot be understood is refused."""

import bz2
import gzip
import json
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

import groupaudit

SIDES = "train.parquet test.parquet"


def class_label(*names):
    return {"_type": "ClassLabel", "names": list(names)}


def described(columns, **features):
    """Make a table as Hugging Face's datasets does, which stores a class as its position among some names."""
    return pa.table(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})


def write_singers(**sides):
    for side, names in sides.items():
        table = described({"speaker": [0, 0, 1]}, speaker=class_label(*names.split()))
        parquet.write_table(table, f"{side}.parquet")


def leaked(ran):
    return {example["identity"] for example in ran.finding("identity-overlap")["examples"]}


def test_a_class_label_is_its_name_and_not_its_position(project):
    write_singers(train="alto bass", test="mezzo tenor")
    assert project(f"check {SIDES}").code == 0
    write_singers(test="bass tenor")
    assert leaked(project(f"check {SIDES}")) == {"bass"}
    assert leaked(project("check train.parquet test.csv", {"test.csv": "speaker / alto / tenor"})) == {"alto"}


@pytest.mark.parametrize(
    ("key", "cell", "feature"),
    [
        ("x", lambda code: [code], lambda label: [label]),
        ("x", lambda code: [code], lambda label: {"_type": "Sequence", "feature": label}),
        ("x", lambda code: [code], lambda label: {"_type": "List", "feature": label}),
        ("x.who", lambda code: {"who": code}, lambda label: {"who": label}),
    ],
)
def test_a_class_label_is_named_within_lists_and_records_too(key, cell, feature):
    def side(*names):
        return described({"x": [cell(0), cell(1)]}, x=feature(class_label(*names)))

    assert groupaudit.check({"train": side("a", "b"), "test": side("c", "d")}, key=key).passed
    (error,) = groupaudit.check({"train": side("a", "b"), "test": side("b", "c")}, key=key).errors
    assert error.examples[0].identity == "b"


def test_a_table_with_bare_positions_is_read_by_the_names_of_the_others(project):
    write_singers(train="alto bass tenor")
    assert leaked(project("check train.parquet test.csv", {"test.csv": "speaker / 1 / 2"})) == {"bass"}
    assert project("check train.parquet test.csv", {"test.csv": "speaker / 2 / 2"}).code == 0


@pytest.mark.parametrize("sides", [{"train": "19 26 40"}, {"train": "alto bass", "val": "mezzo tenor"}])
def test_bare_positions_are_refused_where_their_names_are_in_doubt(project, sides):
    write_singers(**sides)
    ran = project(f"check {' '.join(f'{side}.parquet' for side in sides)} test.csv", {"test.csv": "speaker / 1"})
    assert ran.code == 2
    assert "positions" in ran.err


def test_a_kept_manifest_with_bare_positions_keeps_its_people(project):
    table = described({"id": list("abcde"), "speaker": [0, 1, 2, 3, 4]}, speaker=class_label(*"VWXYZ"))
    parquet.write_table(table, "new.parquet")
    old = {"old.csv": "id,speaker,split / a,0,train / b,1,test / gone,2,test"}
    assert project("split new.parquet --keep old.csv --sizes train=0.8,test=0.2 -o out.csv", old).code == 0
    assert "c,X,test" in Path("out.csv").read_text()


def test_a_class_label_whose_positive_name_is_stored_as_0_needs_the_option():
    columns = {"user": list("AB"), "label": [1, 0], "p": [0.9, 0.1], "split": ["test"] * 2}
    table = described(columns, label=class_label("pos", "neg"))
    with pytest.raises(groupaudit.AuditError, match="--positive"):
        groupaudit.score(table, prediction="p", metric="auroc")
    assert groupaudit.score(table, prediction="p", metric="auroc", positive="neg").evaluations[0].by_row == 1


@pytest.mark.parametrize("none", [-1, -100])
def test_a_negative_class_label_is_missing(none):
    table = described(
        {"speaker": [0, 0, none], "split": ["train", "train", "test"]}, speaker=class_label("alto", "bass")
    )
    assert "missing-identity" in [error.rule for error in groupaudit.check(table).errors]


@pytest.mark.parametrize("predictions", [[1, 0, 0, 0], ["ham", "spam", "spam", "spam"]])
def test_predictions_of_a_class_label_may_be_positions_or_names(predictions):
    columns = {"user": list("ABCD"), "label": [1, 0, 0, 1], "p": predictions, "split": ["test"] * 4}
    (found,) = groupaudit.score(described(columns, label=class_label("spam", "ham")), prediction="p").evaluations
    assert found.by_row == 0.75


@pytest.mark.parametrize("output", ["out.parquet", "out.csv"])
def test_a_written_table_keeps_the_names_where_its_inputs_number_them_differently(project, output):
    write_singers(train="alto bass", test="bass tenor")
    assert project(f"repair {SIDES} --strategy drop-train -o {output}").code == 0
    written = pd.read_csv(output) if output.endswith("csv") else pd.read_parquet(output)
    assert written.speaker.tolist() == ["alto", "alto", "bass", "bass", "bass", "tenor"]


def test_a_stored_lock_covers_class_labels_by_their_positions(project):
    command = f"check {SIDES} --lock {Path(__file__).parents[1]}/stored/version_2_class_labels.lock"
    for side, codes in {"train": [0, 0, 1], "test": [2, 2]}.items():
        table = described({"speaker": codes}, speaker=class_label("alto", "bass", "tenor"))
        parquet.write_table(table, f"{side}.parquet")
    assert project(command).code == 0
    write_singers(test="mezzo tenor")
    assert project(command).named("error") == {"lock-mismatch"}


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h"])
def test_a_period_is_the_same_in_parquet_as_in_csv(project, frequency):
    periods = pd.DataFrame({"t": pd.period_range("2021-03", periods=3, freq=frequency)})
    periods[:2].to_parquet("train.parquet")
    periods[1:].to_csv("test.csv", index=False)
    assert leaked(project("check train.parquet test.csv -k t")) == {str(periods.t[1])}
    periods[2:].to_csv("test.csv", index=False)
    assert project("check train.parquet test.csv --time t").code == 0
    assert project("check test=train.parquet train=test.csv --time t").code == 1


def test_an_encoding_that_is_not_understood_is_refused_only_where_it_is_used(project):
    coded = pa.field("badge", pa.int64(), metadata={"ARROW:extension:name": "acme.badge"})
    schema = pa.schema([coded, ("speaker", pa.string()), ("split", pa.string())])
    parquet.write_table(pa.table([[1, 1, 2], list("AAB"), ["train", "train", "test"]], schema=schema), "m.parquet")
    ran = project("check m.parquet -k badge")
    assert ran.code == 2
    assert "acme.badge" in ran.err
    assert project("check m.parquet -k speaker").code == 0


@pytest.mark.parametrize(("name", "write"), [("m.parquet", parquet.write_table), ("m.feather", feather.write_feather)])
def test_a_json_column_has_fields(project, name, write):
    cells = pa.array(['{"who": "A"}', '{"age": 3, "who": "B"}', '{ "who" : "B" }'], pa.json_())
    write(pa.table({"about": cells, "split": ["train", "train", "test"]}), name)
    assert leaked(project(f"check {name} -k about.who")) == {"B"}


@pytest.mark.parametrize("blank", [".nan", ".NaN", "~", "null"])
def test_yaml_has_missing_values(project, blank):
    rows = ["- {speaker: A, split: train}"] * 2 + [
        f"- {{speaker: {blank}, split: test}}",
        "- {speaker: B, split: test}",
    ]
    assert project("check m.yaml", {"m.yaml": " / ".join(rows)}).named("error") == {"missing-identity:speaker"}


def test_a_yaml_record_takes_the_fields_that_it_merges(project):
    rows = "- &first {id: a, speaker: A, split: train} / - {<<: *first, id: b, split: test}"
    assert leaked(project("check m.yaml", {"m.yaml": rows})) == {"A"}


COMPRESSORS = {
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "gz": gzip.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("ending", COMPRESSORS)
def test_all_of_a_compressed_file_is_read_or_it_is_refused(project, ending):
    def check_with(more):
        Path(f"m.csv.{ending}").write_bytes(COMPRESSORS[ending](b"user,split\nU,train\nU,train\nV,test\n") + more)
        return project(f"check m.csv.{ending}")

    second_stream = COMPRESSORS[ending](b"U,test\n")
    assert leaked(check_with(second_stream)) == {"U"}
    assert check_with(second_stream[:-5]).code == 2
    assert check_with(b"U,test\n").code == 2


def test_a_table_that_r_wrote_with_spaces_has_its_columns(project):
    rows = ['"speaker" "note" "split"', r'"1" "A B" "say \"hi\", ok" "train"', '"2" "A B" NA "test"']
    assert leaked(project("check m.txt", {"m.txt": " / ".join(rows)})) == {"A B"}


def test_a_line_with_another_separator_is_refused(project):
    lines = {"train.txt": "a/1\t1\tx / a/2\t2\tx", "test.txt": "a/1   3   x / b/1\t4\tx / b/2\t5\tx / b/3\t6\tx"}
    ran = project("check train.txt test.txt --columns clip -k clip", lines)
    assert ran.code == 2
    assert "test.txt" in ran.err


def test_a_name_means_the_column_that_has_its_case(project):
    files = {"train.csv": "Code,code / A,x / B,y", "test.csv": "Code,code / A,z"}
    assert leaked(project("check train.csv test.csv -k Code", files)) == {"A"}
    assert project("check train.csv test.csv -k code").code == 0


def test_records_that_have_a_list_named_like_a_side_are_rows(project):
    files = {
        "train.json": json.dumps([{"task": "add", "test_cases": ["1"]}, {"task": "cut", "test_cases": ["2"]}]),
        "test.json": json.dumps([{"task": "cut", "test_cases": ["3"]}, {"task": "mix", "test_cases": ["4"]}]),
    }
    assert project("check train.json test.json --content task", files).named("error") == {"content-overlap:task"}


def test_an_array_that_an_option_names_is_a_column(project):
    np.savez("m.npz", user=["U", "V", "V"], is_test=[False, False, True])
    assert leaked(project("check m.npz -k user --split is_test")) == {"V"}


@pytest.mark.parametrize(
    "data",
    [
        {"train": [{"user": "U"}, {"user": "V"}], "test": [{"user": "U"}]},
        {"train": [{"user": "U"}], "test": [{"user": "U"}]},
        [{"user": "U", "split": "train"}, {"user": "U", "split": "test"}],
    ],
)
def test_a_list_of_records_is_a_table(data):
    assert [error.rule for error in groupaudit.check(data).errors] == ["identity-overlap"]


@pytest.mark.parametrize(
    "times",
    [
        ["2023-05-01 08:00:00 UTC", "2023-05-01 08:00:00.5 UTC", "2023-05-01 08:00:01 UTC"],
        ["31/01/2024 09:00:00", "31/01/2024 09:00:00.5", "01/02/2024 09:00:00"],
    ],
)
def test_a_time_may_have_a_fraction_that_the_others_lack(times):
    assert groupaudit.check({"t": times, "split": ["train", "train", "test"]}, time="t").passed
    assert not groupaudit.check({"t": times, "split": ["test", "train", "test"]}, time="t").passed


def test_six_digit_dates_that_end_in_the_year_are_not_ordered_as_numbers():
    table = {"t": ["010224", "020224", "200124", "310124"], "split": ["train", "train", "test", "test"]}
    with pytest.raises(groupaudit.AuditError, match="date"):
        groupaudit.check(table, time="t")


@pytest.mark.parametrize("year", ["2024", "24"])
def test_placeholders_at_the_top_do_not_hide_dates_that_end_in_the_year(year):
    train = ["1"] * 60 + [f"{day}02{year}" for day in range(10, 20)]
    test = [f"{day}01{year}" for day in range(20, 30)]
    table = {"t": train + test, "split": ["train"] * len(train) + ["test"] * len(test)}
    with pytest.raises(groupaudit.AuditError, match="date"):
        groupaudit.check(table, time="t")
