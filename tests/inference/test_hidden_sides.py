"""No name, column or second file hides a side, and the ordinary neighbours of a split stop nothing."""

import json
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest

from groupaudit.formats.readers import read_file
from groupaudit.formats.table import ReadOptions
from groupaudit.infer.rivals import sides as rival_sides

MEMBERS = {"m.csv": "id,speaker / r1,a / r2,a / r3,b / r4,b / r5,a / r6,c"}
ID_TABLES = {**MEMBERS, "d/train.csv": "id / r1 / r2", "d/val.csv": "id / r3 / r4"}
ID_LISTS = {**MEMBERS, "d/train.txt": "r1 / r2", "d/val.txt": "r3 / r4"}
TWO_SIDES = {"d/train.csv": "id,speaker / r1,ann / r2,ann", "d/test.csv": "id,speaker / r3,bob"}


@pytest.mark.parametrize(
    ("sides", "name", "text"),
    [
        (ID_TABLES, "test_unseen_classes.csv", "id / r5 / r6"),
        (ID_TABLES, "test/best.csv", "id / r5 / r6"),
        (ID_TABLES, "unseen_classes.csv", "id / r5 / r6"),
        (ID_TABLES, "test_results.csv", "id,score / r5,0.1 / r6,0.2"),
        (ID_LISTS, "test_std.txt", "r5 / r6"),
        (ID_LISTS, "test_std.txt", "r1"),
        (ID_LISTS, "test_best.json", '["r5", "r6"]'),
    ],
)
def test_a_run_word_does_not_hide_ids_that_the_membership_table_knows(project, sides, name, text):
    ran = project.text("check d -m m.csv", {**sides, f"d/{name}": text})
    assert "error[identity-overlap]" in ran.out or f"{Path(name).name} " in ran.err


def test_a_run_word_does_not_hide_a_list_of_ids_like_those_of_the_sides(project):
    files = {"d/train.txt": "p1_a / p1_b", "d/val.txt": "p2_a", "d/train_classes.txt": "cat / dog"}
    command = r"check d --derive 'patient=id:(p\d+)_'"
    assert project(command, files).code == 0
    assert project(command, {"d/test_std.txt": "p1_c"}).named("error") == {"identity-overlap:patient"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("val_predictions.csv", "id / r3 / r4"),
        ("val_predictions.csv", "id,score / r1,0.5"),
        ("val_loss.txt", "0.5 / 0.4"),
        ("train_log.csv", "epoch,loss / 1,0.5,ragged"),
        ("classes.txt", "cat / dog"),
    ],
)
def test_a_run_file_with_no_further_rows_stops_nothing(project, name, text):
    assert project("check d -m m.csv", {**ID_TABLES, f"d/{name}": text}).code == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [("val_results.csv", "id,speaker\nr7,ann\nr8,José\n".encode("cp1252")), ("val_results.parquet", b"PAR1 cut short")],
)
def test_a_run_file_of_a_side_that_cannot_be_read_is_refused(project, name, content):
    project.write(TWO_SIDES)
    Path("d", name).write_bytes(content)
    ran = project.text("check d")
    assert ran.code == 2
    assert name in ran.err


@pytest.mark.parametrize("name", ["valset.pkl", "heldout.h5", "held_out.npz", "trainval.mat", "devset/1.wav"])
def test_a_name_that_only_suggests_a_side_is_not_passed_over(project, name):
    ran = project.text("check d", {**TWO_SIDES, f"d/{name}": "x"})
    assert ran.code == 2
    assert Path(name).parts[0] in ran.err


def test_the_test_images_of_nnunet_need_a_table(project):
    folds = json.dumps([{"train": ["p1"], "val": ["p2"]}, {"train": ["p2"], "val": ["p1"]}])
    assert project("check d -k id", {"d/splits_final.json": folds, "d/imagesTr/p1_0000.nii.gz": "x"}).code == 0
    assert "imagesTs" in project.text("check d -k id", {"d/imagesTs/p1_0000.nii.gz": "x"}).err


@pytest.mark.parametrize(
    "name",
    [
        *("val/.gitkeep", "runs/val/exp/a.jpg", "dev.env", "requirements-dev.txt", "test-requirements.txt"),
        *("Dockerfile.dev", "docker-compose.test.yml", "tests/fixture.bin", "testset/1.wav"),
    ],
)
def test_the_furniture_of_a_project_stops_nothing(project, name):
    assert project("check d", {**TWO_SIDES, f"d/{name}": "numpy"}).code == 0


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("fold_0", "train", "val"), ("phase", "train", "val"), ("is_valid", "True", "False"), ("fold_5", "0", "1")],
)
def test_a_further_side_column_is_asked_about_if_it_divides_an_identity(project, column, first, second):
    head = f"speaker,split,{column} / bob,test, / ann,train,{first}"
    assert project("check m.csv", f"{head} / cy,train,{second}").code == 0
    assert f"--split split --split {column}" in project.text("check m.csv", f"{head} / ann,train,{second}").err
    assert project("check m.csv --split split").code == 0
    assert "identity-overlap:speaker" in project(f"check m.csv --split split --split {column}").named("error")


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [("old_split", "train", "val"), ("test_result", "0", "1"), ("fold_change", "1", "2"), ("stage", "I", "II")],
)
def test_a_column_that_holds_no_sides_of_this_split_is_left_alone(project, column, first, second):
    table = f"speaker,split,{column} / ann,train,{first} / ann,train,{second} / bob,test,{first}"
    assert project("check m.csv", table).code == 0


def test_a_validation_flag_in_the_training_file_is_asked_about(project):
    files = {**TWO_SIDES, "d/train.csv": "id,speaker,is_valid / r1,ann,True / r2,ann,False"}
    assert "--split is_valid" in project.text("check d", files).err
    assert project("check d/train.csv --split is_valid").named("error") == {"identity-overlap:speaker"}
    assert project("check train=d/train.csv test=d/test.csv").code == 0


def two_files(first, second):
    return {"d/outer.json": json.dumps(first), "d/inner.json": json.dumps(second)}


@pytest.mark.parametrize("held_out", ["val", "test"])
def test_a_second_stage_may_not_use_what_the_first_held_out(project, held_out):
    outer = {"train": ["a", "b"], "test": ["c", "d", "e"]}
    assert project("check d -k id", two_files(outer, {"train": ["a"], held_out: ["b"]})).code == 0
    leaking = two_files(outer, {"train": ["a"], held_out: ["b", "c"]})
    assert "inner.json seems to divide the training rows" in project.text("check d -k id", leaking).err
    assert project("check d -k id --per @path").code == 0


def test_two_stages_in_wide_tables(project):
    files = {"d/outer.csv": "train,test / a,c / b,", "d/inner.csv": "train,val / a,b / c,"}
    assert "inner.csv seems to divide" in project.text("check d -k id", files).err


def test_a_numbered_series_of_draws_is_no_stages(project):
    draws = [
        {"train": ["a", "b"], "test": ["c", "d", "e"]},
        {"train": ["a"], "test": ["b", "c"]},
        {"train": ["d"], "test": ["e"]},
    ]
    files = {f"d/draw_{number}.json": json.dumps(draw) for number, draw in enumerate(draws)}
    assert len(project("check d -k id", files).json["splits"]) == 3


def test_folds_in_a_file_each_are_no_stages(project):
    files = two_files({"train": ["a", "b"], "test": ["c"]}, {"train": ["a", "c"], "test": ["b"]})
    assert project("check d -k id", files).code == 0


def test_each_inner_split_of_nested_folds_keeps_clear_of_its_own_test_side(project):
    outer = [{"train": ["a", "b"], "test": ["c", "d"]}, {"train": ["c", "d"], "test": ["a", "b"]}]
    inner = [{"train": ["a"], "val": ["b"]}, {"train": ["c"], "val": ["d"]}]
    assert project("check d -k id", two_files(outer, inner)).code == 0


@pytest.mark.parametrize("line", ['"Hi," she said', '"Hi"', '"a ""b"" c"', 'she said "hi"'])
def test_a_stray_quote_elsewhere_does_not_change_how_a_line_is_read(project, line):
    files = {
        "train.tsv": f'text\tlabel / {line}\t1 / "open\t0 / foo\t0',
        "test.tsv": f"text\tlabel / {line}\t1 / bar\t0",
    }
    assert project("check . --content text", files).named("error") == {"content-overlap:text"}


@pytest.mark.parametrize(
    "train", ['speaker,text / ann,"Hello there / thanks, Ann" / ann,e', 'text,speaker / "Hello, you / bye",ann / e,ann']
)
def test_prose_may_wrap_in_a_table_of_two_columns(project, train):
    ran = project("check d", {"d/train.csv": train, "d/test.csv": "speaker,text / bob,f"})
    assert (ran.code, ran.sides["train"]["rows"]) == (0, 2)


def test_a_cell_whose_lines_could_be_rows_gets_advice_for_both_readings(project):
    files = {"d/train.csv": 'speaker,text / ann,"so / bob,there" / ann,e', "d/test.csv": "speaker,text / bob,f"}
    assert "If those lines really are one cell" in project.text("check d", files).err


def test_the_number_of_a_test_fold_is_no_side(project):
    files = {**MEMBERS, "s.json": '{"train": ["r1", "r2"], "test": ["r3"], "test_fold": 3}'}
    assert project("check s.json -m m.csv", files).code == 0


def test_a_manifest_of_fairseq_is_read_below_its_folder(project):
    files = {"d/train.tsv": "/data / a/1.flac\t100 / a/2.flac\t200", "d/valid.tsv": "/data / a/3.flac\t100"}
    assert project("check d", files).json["error"]["commands"]
    ran = project("check d --columns path,frames --derive 'speaker=path:^(.*)/'")
    assert (ran.named("error"), ran.sides["train"]["rows"]) == ({"identity-overlap:speaker"}, 2)
    assert {example["line"] for example in ran.finding("identity-overlap")["examples"]} <= {2, 3}


def test_positions_that_may_count_from_one_are_asked_about(project):
    files = {"m.csv": "speaker / a / b / b / c / c", "train.txt": "1 / 2", "test.txt": "3 / 4", "rest.txt": "0"}
    command = "check train.txt test.txt -m m.csv --id @row"
    assert "from 1, as R does" in project.text(command, files).err
    assert project("check train.txt test.txt unused=rest.txt -m m.csv --id @row").code == 0


@pytest.mark.parametrize("other_line", ["r3\tplain", 'r3\t"open'])
def test_between_tabs_only_a_cell_that_is_quoted_from_end_to_end_loses_its_quotes(tmp_path, other_line):
    path = tmp_path / "m.tsv"
    path.write_text(f'id\ttext\nr1\t"Hi," she said\nr2\t"a ""b"""\n{other_line}\n')
    (table,) = read_file(str(path), ReadOptions())
    assert dict(table.as_read())["text"].to_pylist()[:2] == ['"Hi," she said', 'a "b"']


@pytest.mark.parametrize(("name", "no", "yes"), [("holdout", "False", "True"), ("cohort", "train", "test")])
def test_a_held_out_column_beside_folds_is_asked_about(project, name, no, yes):
    table = f"patient,fold,{name} / ann,0,{no} / bob,1,{no} / ann,0,{yes}"
    assert f"{name} may hold sides too" in project.text("check m.csv", table).err
    assert project("check m.csv", table.replace(f"ann,0,{yes}", f"cy,0,{yes}")).code == 0


def test_the_person_beside_a_list_of_rows_is_in_each_of_them(project):
    def scans(patient, session):
        return json.dumps({"patient_id": patient, "author": "lab", "scans": [{"session": session}] * 2})

    files = {"d/train/a.json": scans("P1", "s1"), "d/test/b.json": scans("P1", "s2")}
    assert project("check d", files).named("error") == {"identity-overlap:patient_id"}
    assert project("check d", {"d/test/b.json": scans("P2", "s2")}).code == 0


@pytest.mark.parametrize("name", ["m.csv", "m.parquet"])
def test_results_of_tests_are_not_read_and_hide_no_column_of_sides(project, monkeypatch, name):
    table = pd.DataFrame({"speaker": list("aabbcc"), "split": ["train"] * 4 + ["test"] * 2, "test_7": range(2, 8)})
    table = table.assign(is_test=[0, 1, 0, 0, 0, 0], fold_1=[2, 3, 4, 4, 5, 5])
    table.to_csv("m.csv", index=False)
    table.to_parquet("m.parquet")
    read = Mock(wraps=rival_sides.read_column)
    monkeypatch.setattr(rival_sides, "read_column", read)
    assert "is_test, fold_1 may hold sides" in project.text(f"check {name}").err
    assert "test_7" not in [call.args[0] for call in read.call_args_list]
