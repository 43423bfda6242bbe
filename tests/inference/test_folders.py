"""All that a folder holds is read, set aside for a harmless reason, or named in a refusal."""

import gzip
import io
import json
import os
import sqlite3
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from saving import save

TWO_SIDES = {"d/train.csv": "speaker / A / A", "d/test.csv": "speaker / B / B"}
PARTITIONS = {"d/split=train/part-0.csv": "speaker / A / A", "d/split=test/part-0.csv": "speaker / B"}
SIDE_FOLDERS = {"d/train/rows.csv": "speaker / A / A", "d/test/rows.csv": "speaker / B"}
PICTURES = {"d/train/p1_a.jpg": "x", "d/train/p1_b.jpg": "x", "d/test/p2_a.jpg": "x"}
BY_NAME = r"--derive 'patient=id:(p\d+)_'"


def names(paths):
    return {path.replace(os.sep, "/") for path in paths}


HARMLESS = {
    "README.md": "How this was made.",
    "README.txt": "Speakers",
    "LICENSE": "Use it freely.",
    "LICENSE.txt": "Use it freely.",
    "requirements.txt": "numpy / pandas",
    "train_loss.png": "x",
    "val.png": "x",
    "plots/val/a.png": "x",
    "train.py": "print(1)",
    "eval/run.sh": "python train.py",
    "test/test_loading.py": "assert True",
    "eval.log": "done",
    "val_log.txt": "0.5 / 0.4",
    "logs/val.txt": "epoch 1 loss 0.5",
    "logs/validation/events.out.tfevents.1.host": "x",
    "training_history.csv": "epoch,loss / 1,0.5",
    "val_loss.json": "[0.5, 0.4]",
    "eval_results.json": '{"accuracy": 0.9}',
    "test_predictions.csv": "id,guess / 1,cat",
    "sample_submission.csv": "id,label / 1,cat",
    "checkpoints/val_0.93.pt": "x",
    "best_val.pth": "x",
    "training_args.bin": "x",
    "weights.npz": "x",
    "config.json": '{"user": "me", "split": "train"}',
    "label_map.json": '{"0": "cat", "1": "dog"}',
    "classes.txt": "cat / dog",
    "data.yaml": "train: [a, b] / val: [c] / names: [cell]",
    "train_config.yaml": "train_transforms: [flip, crop]",
    "environment.yml": "dependencies: [numpy, pandas]",
    "train.h5": "x",
    "test.csv.bak": "x",
    "test.json": '[{"speaker": "B"}, {"speaker": "B"}]',
    "train_images/1.png": "x",
    "test_images.zip": "x",
    "embeddings.h5": "x",
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_neighbour_is_listed_and_stops_nothing(project, name):
    ran = project("check d --strict", {**TWO_SIDES, f"d/{name}": HARMLESS[name]})
    assert (ran.code, names(ran.json["skipped_files"])) == (0, {f"d/{name}"})
    assert {side: facts["rows"] for side, facts in ran.sides.items()} == {"train": 2, "test": 2}


@pytest.mark.parametrize(
    ("files", "culprit"),
    [
        (TWO_SIDES, "val.h5"),
        (TWO_SIDES, "val.pt"),
        (TWO_SIDES, "val"),
        (TWO_SIDES, "data.val"),
        (TWO_SIDES, "val.tar.gz"),
        (TWO_SIDES, "val.yaml"),
        (TWO_SIDES, "val_info.pkl"),
        (TWO_SIDES, "_val.csv"),
        (TWO_SIDES, "test.csv.1"),
        (TWO_SIDES, "val_001.png"),
        (TWO_SIDES, "val/a.png"),
        (TWO_SIDES, "val/README.md"),
        (TWO_SIDES, "val/_SUCCESS"),
        ({**TWO_SIDES, "d/val/make.py": "print(1)"}, "val/rows.h5"),
        (TWO_SIDES, "test_unseen/a.wav"),
        (TWO_SIDES, "gallery.mat"),
        (PARTITIONS, "split=test/000001_0"),
        (PARTITIONS, "split=test/part-1.orc"),
        (PARTITIONS, "split=val/rows.bin"),
        (SIDE_FOLDERS, "test/more.h5"),
        (SIDE_FOLDERS, "test/_more.csv"),
        (SIDE_FOLDERS, "test/later/rows.avro"),
        ({"d/m_1.csv": "speaker,split / A,train / B,test"}, "m_2.h5"),
        ({"d/fold0/m.csv": "speaker / A", "d/fold1/m.csv": "speaker / B"}, "fold2/a.png"),
    ],
)
def test_what_could_hold_a_sides_rows_is_refused_by_name(project, files, culprit):
    ran = project.text("check d", {**files, f"d/{culprit}": "x"})
    assert ran.code == 2
    assert f"d/{Path(culprit).parts[0]}" in ran.err.replace(os.sep, "/")
    assert "--set-aside" in ran.err


def test_an_empty_folder_and_a_broken_link_of_a_side_are_refused(project):
    project.write(TWO_SIDES)
    Path("d/val").mkdir()
    assert "val/ could hold rows" in project.text("check d").err
    Path("d/val").rmdir()
    Path("d/val").symlink_to("unmounted")
    assert "val could hold rows" in project.text("check d").err


def test_every_obstacle_is_named_at_once(project):
    files = {**TWO_SIDES, "d/val.h5": "x", "d/dev.pkl": "x", "d/holdout.json": "{"}
    message = project.text("check d", files).err
    assert all(name in message for name in ("val.h5", "dev.pkl", "holdout.json"))
    hidden = project.text("check d --redact").err
    assert not any(name in hidden for name in ("val.h5", "dev.pkl", "holdout.json"))


@pytest.mark.parametrize(
    "files",
    [
        {"d/train.csv": "speaker / A", "d/val.csv": "speaker / B", "d/test.txt": "A", "d/photo.png": "x"},
        {"d/train.txt": "A", "d/val.txt": "B", "d/test.txt": "A", "d/test.png": "x"},
        {"d/train.txt": "A", "d/val.txt": "B", "d/test_names.txt": "A"},
        {"d/train/a.txt": "A", "d/test/a.txt": "B", "d/test/model_b.txt": "A"},
        {"d/train_log.txt": "A", "d/test_log.txt": "A"},
        {"d/train.csv": "speaker / A", "d/val.csv": "speaker / B", "d/test_results.csv": "speaker / A"},
        {**TWO_SIDES, "d/test.json": '[{"speaker": "B"}, {"speaker": "A"}]'},
        {"d/splits.yaml": "train: [A, B] / test: [A]", "d/config.yaml": "rate: 0.1", "d/splits.png": "x"},
        {"d/config.yaml": "train: [A, B] / test: [A]", "d/a.png": "x"},
        {"d/train/_annotations.csv": "speaker / A", "d/test/_annotations.csv": "speaker / A"},
    ],
)
def test_a_neighbour_or_a_name_hides_no_rows(project, files):
    assert "identity-overlap:speaker" in project("check d --id speaker -k speaker", files).named("error")


@pytest.mark.parametrize(
    "beside",
    [
        {"d/train/p1_a.txt": "0 0.5 0.5 0.1 0.1", "d/train/classes.txt": "cell", "d/train/labels.cache": "x"},
        {"d/train/p1_a.xml": "<a/>", "d/test/p2_a.json": '{"shapes": [{"points": [1, 2]}]}'},
        {"d/train/_annotations.coco.json": "{}", "d/README.roboflow.txt": "Exported"},
        {"d/train.txt": "train/p1_a.jpg 0 / train/p1_b.jpg 1", "d/test.txt": "p2_a"},
        {"d/class_distribution.png": "x", "d/words.txt": "cat", "d/train.zip": "x"},
    ],
)
def test_media_are_the_rows_beside_their_annotations(project, beside):
    ran = project(f"check d {BY_NAME}", {**PICTURES, **beside})
    assert (ran.code, names(ran.json["skipped_files"])) == (0, set(beside))
    assert ran.sides["train"]["rows"] == 2


@pytest.mark.parametrize("name", ["test/p1_c.cr2", "test/p1_c.pdf", "test.txt", "test/ids.txt", "val/labels/p1_a.txt"])
def test_media_do_not_hide_what_else_names_rows(project, name):
    ran = project.text(f"check d {BY_NAME}", {**PICTURES, f"d/{name}": "p1_a.jpg"})
    assert ran.code == 2
    assert f"d/{name.removesuffix('/labels/p1_a.txt')}" in ran.err


def test_a_table_supplies_the_sides_of_its_media(project):
    many = {f"d/train/{number}.png": "x" for number in range(9)}
    ran = project("check d", {**many, "d/testing/1.png": "x", "d/m.csv": "speaker,split / A,train / B,test"})
    assert (ran.code, names(ran.json["skipped_files"])) == (0, {"d/train/*.png", "d/testing/1.png"})
    assert project("check d", {"d/val/1.png": "x"}).code == 2


def test_a_file_that_another_argument_names_is_read_there(project):
    files = {
        "d/train.txt": "r1",
        "d/test.txt": "r2",
        "d/meta.csv": "id,speaker / r1,A / r2,B / r3,A",
        "d/val.ids": "r3",
    }
    assert project("check d d/val.ids -m d/meta.csv", files).named("error") == {"identity-overlap:speaker"}


def test_a_folder_that_is_a_side_has_no_unread_shards(project):
    files = {"a/rows.csv": "speaker / A", "b/rows.csv": "speaker / B", "b/more.h5": "x"}
    assert "more.h5 could hold rows" in project.text("check train=a test=b", files).err


def test_a_saved_dataset_dict_is_its_arrow_files(project):
    for side, speakers in {"train": ["A", "B"], "test": ["B"]}.items():
        table = pa.table({"speaker": speakers})
        stream = io.BytesIO()
        with pa.ipc.new_stream(stream, table.schema) as writer:
            writer.write_table(table)
        save(f"d/{side}/data-00000-of-00001.arrow", stream.getvalue())
        save(f"d/{side}/cache-0a1b2c.arrow", stream.getvalue())
        save(f"d/{side}/state.json", {"_data_files": [{"filename": "data-00000-of-00001.arrow"}]})
        save(f"d/{side}/dataset_info.json", {"features": {}})
    save("d/dataset_dict.json", {"splits": ["train", "test"]})
    ran = project("check d")
    assert (ran.named("error"), ran.sides["train"]["rows"]) == ({"identity-overlap:speaker"}, 2)


def test_an_archive_of_arrays_is_read_only_if_it_holds_sides(project):
    Path("d").mkdir()
    np.savez("d/ids.npz", train=np.array(["A", "B"]), test=np.array(["A"]))
    np.savez("d/features.npz", x=np.zeros((2, 2)))
    ran = project("check d -k id")
    assert (ran.code, names(ran.json["skipped_files"])) == (1, {"d/features.npz"})


def test_an_empty_packed_part_is_set_aside(project):
    rows = [{"speaker": "A", "split": "train"}, {"speaker": "B", "split": "test"}]
    save("d/part-00000.json.gz", gzip.compress(b""))
    save("d/part-00001.json.gz", gzip.compress(json.dumps(rows).encode()))
    assert project("check d").code == 0


@pytest.mark.parametrize("argument", ["d", "d/split=train d/split=test", "'d/*/*.csv'", "."])
@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "a Delta table"), ("metadata/v1.metadata.json", "an Iceberg table")]
)
def test_a_table_with_a_log_is_not_its_files(project, argument, log, kind):
    assert kind in project.text(f"check {argument}", {**PARTITIONS, f"d/{log}": "{}"}).err


@pytest.mark.parametrize(
    ("arguments", "what"),
    [
        ("https://example.org/m.csv?token=secret", "is a URL"),
        ("train=s3://me:secret@bucket/train.csv test=d/test.csv", "is a URL"),
        ("d -m postgresql://me:secret@host:5432/db", "address of a database"),
        ("m.db", "is a SQLite database"),
    ],
)
def test_what_is_no_file_of_rows_is_called_by_its_name(project, arguments, what):
    connection = sqlite3.connect("m.db")
    connection.execute("create table rows (speaker)")
    connection.close()
    message = project.text(f"check {arguments}", TWO_SIDES).err
    assert what in message
    assert "secret" not in message


def test_a_partition_above_all_the_inputs_is_no_key(project):
    project.write({f"user=ann/{path}": text for path, text in TWO_SIDES.items()})
    assert project("check user=ann/d").code == 0
    assert project("check user=ann/d/train.csv user=ann/d/test.csv").code == 0
    assert project("check user=ann/d -k user").named("error") == {"identity-overlap:user"}
    assert project("check .").named("error") == {"identity-overlap:user"}


@pytest.mark.parametrize("manifest", ["data/splits/m.csv", "data", "'data/*/m.csv'", "."])
def test_a_config_with_the_data_must_be_chosen_or_declined(project, manifest):
    files = {"data/groupaudit.toml": 'key = ["video"]', "data/splits/m.csv": "user,video,split / A,v,train / B,v,test"}
    assert "--config data" in project.text(f"check {manifest}", files).err
    assert project(f"check {manifest} --config data/groupaudit.toml").named("error") == {"identity-overlap:video"}
    assert project(f"check {manifest} --no-config").code == 0


@pytest.mark.parametrize("manifests", ["d", "d/train.csv d/test.csv"])
def test_an_encoding_goes_to_its_own_file(project, manifests):
    save("d/train.csv", "speaker\nJosé\n".encode("cp1252"))
    save("d/test.csv", "speaker\nJosé\n")
    ran = project(f"check {manifests} --encoding ./d/train.csv=cp1252")
    assert ran.named("error") == {"identity-overlap:speaker"}
    assert (
        "other.csv is not among the inputs"
        in project.text(f"check {manifests} --encoding cp1252 --encoding other.csv=cp1252").err
    )
