"""What is sure gets a verdict. What is not gets a question, with whole commands that settle it."""

import json
import os
import random
import string
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from published_layouts import LAYOUTS

import groupaudit

CLEAN = {"d/train.csv": "id,patient / a,P1 / b,P1", "d/val.csv": "id,patient / c,P2 / d,P2"}


def table(header, lines):
    return " / ".join([header, *lines])


def rows_of(ran):
    return {side: facts["rows"] for side, facts in ran.sides.items()}


def exit_codes(project, ran):
    """Run every command that a question offers."""
    assert ran.code == 2
    return [project.follow(command).code for command in ran.json["error"]["commands"]]


@pytest.mark.parametrize(
    "beside",
    [
        {"d/everything.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2"},
        {"d/trainval.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2"},
        {"d/again_train.csv": CLEAN["d/train.csv"], "d/again_val.csv": CLEAN["d/val.csv"]},
        {"d/y_train.csv": "label / 0 / 1", "d/y_val.csv": "label / 1 / 1"},
        {"d/train_labels.csv": "id,label / b,0 / a,1"},
        {"d/train.csv.dvc": "outs: []", "d/val_features.npy": "x"},
        {"d/split_summary.csv": "split,rows / train,2 / val,2"},
    ],
)
def test_what_adds_no_row_is_set_aside(project, beside):
    ran = project("check d", CLEAN | beside)
    assert (ran.code, rows_of(ran), set(ran.json["skipped_files"])) == (0, {"train": 2, "val": 2}, set(beside))


@pytest.mark.parametrize(
    "beside",
    [
        {"d/test.csv": CLEAN["d/val.csv"]},
        {"d/train.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2"},
        {"d/devel.csv": "id,patient / e,P1"},
        {"d/test_seen.csv": "id,patient / e,P3 / f,P4", "d/test_unseen.csv": "id,patient / e,P3"},
        {"d/val.json": '[{"id": "c", "patient": "P2"}, {"id": "d", "patient": "P1"}]'},
    ],
)
def test_rows_on_two_sides_are_no_copy(project, beside):
    assert "identity-overlap:patient" in project("check d", CLEAN | beside).named("error")


@pytest.mark.parametrize(
    "beside",
    [
        {"d/train_final.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2 / z,P3"},
        {"d/train_final.csv": "id,patient / a,P1 / b,P1 / e,P3 / f,P4"},
        {"d/trainval.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2 / e,P3"},
        {"d/extra.csv": "id,patient / a,P1 / b,P1 / c,P2 / d,P2 / z,P3"},
        {"d/calibration.csv": "id,patient,weight / y,P1,0.5 / z,P8,0.5"},
        {"d/train_folds.csv": "id,patient,fold / a,P1,0 / b,P1,1"},
    ],
)
def test_a_file_with_more_than_the_sides_have_is_asked_about(project, beside):
    ran = project("check d", CLEAN | {"d/test.csv": "id,patient / e,P3 / f,P4"} | beside)
    assert 1 in exit_codes(project, ran)


@pytest.mark.parametrize(
    ("beside", "key"),
    [
        ({"d/test_results.csv": "id,patient,score / y,P1,0.5"}, "patient"),
        (
            {
                "d/train.tsv": "id\tpatient\tuser / a\tP1\tU / b\tP1\tU",
                "d/val.tsv": "id\tpatient\tuser / c\tP2\tU / d\tP2\tU",
            },
            "user",
        ),
    ],
)
def test_further_rows_and_further_keys_are_read_whatever_the_name(project, beside, key):
    assert project("check d", CLEAN | beside).named("error") == {f"identity-overlap:{key}"}


def test_as_many_rows_make_no_copy_of_a_file_that_names_people(project):
    files = {"train.csv": "patient,x / P1,1 / P1,2", "test.csv": "patient,x / P2,3 / P2,4"}
    ran = project("check .", files | {"test_external.csv": "pid,z / P1,5 / P1,6"})
    assert "test_external.csv may give other sides" in ran.json["error"]["message"]


def test_a_shard_on_two_sides_does_not_make_two_splits(project):
    shard = table("id,patient", [f"a{row},P{row}" for row in range(9)])
    files = {"train/0.csv": shard, "test/0.csv": "id,patient / b1,Q1", "test/1.csv": shard}
    assert 1 in exit_codes(project, project("check .", files | {"train/1.csv": "id,patient / c1,R1 / c2,R2"}))


def test_a_class_that_is_named_like_masks_is_never_left_out_unasked(project):
    files = {"train/face/patient1_a.png": "1", "test/face/patient2_b.png": "2"}
    masked = {"train/{}/patient3_c.png": "3", "test/{}/patient3_d.png": "4"}
    project.write({f"one/{path.format('with_mask')}": text for path, text in (files | masked).items()})
    project.write({f"two/{path.format('mask')}": text for path, text in (files | masked).items()})
    assert project("check one").named("error") == {"identity-overlap:patient"}
    assert project("inspect two").json["sure"] is False


def test_the_folder_around_a_project_gives_no_side(project):
    files = {"test_run/test.txt": "a1", "test_run/people.csv": "id,patient / a1,P1 / a2,P1 / a3,P2"}
    assert project("check test_run --rest train", files).named("error") == {"identity-overlap:patient"}


def test_split_takes_a_twin_once_and_a_table_of_any_name(project):
    rows = [f"r{row},P{row}" for row in range(8)]
    files = {"d/a.csv": table("id,patient", rows), "d/a.tsv": table("id,patient", rows).replace(",", "\t")}
    project("split d --folds 2 -o out.csv", files | {"d/model.csv": "id,patient,dose / s1,Q1,3 / s2,Q2,4"})
    assert len(Path("out.csv").read_text().splitlines()) == 1 + 8 + 2


@pytest.mark.parametrize("name", ["test.csv.dvc", "tst.h5", "val_external.h5"])
def test_set_aside_settles_a_file_that_went_unread(project, name):
    ran = project("check d", CLEAN | {f"d/{name}": "outs:"})
    assert exit_codes(project, ran) == [0]
    assert project(f"check d --set-aside '*.{name.rpartition('.')[2]}'").json["skipped_files"] == [f"d/{name}"]


def test_a_pattern_with_a_slash_starts_at_its_config(project):
    files = CLEAN | {"d/old/test.h5": "x", "conf/a.toml": 'manifest = ["../d"] / set-aside = ["../d/old"]'}
    assert project("check --config conf/a.toml", files).json["verdict"] == "pass"
    assert "d/test.h5" in project.text("check --config conf/a.toml", {"d/test.h5": "x"}).err


@pytest.mark.parametrize("name", ["train-0000{}-of-00003.csv", "train/part-{}.csv"])
def test_a_gap_among_shards_is_a_question(project, name):
    files = {f"d/{name.format(number)}": f"id,patient / r{number},P{number}" for number in (0, 2)}
    ran = project("check d", files | {"d/test.csv": "id,patient / x,P9"})
    assert "shards" in ran.json["error"]["message"]
    assert exit_codes(project, ran) == [0]


def test_a_further_side_is_offered_both_ways(project):
    ran = project("check d", CLEAN | {"d/oslo.csv": "id,patient / e,P1 / f,P7"})
    assert exit_codes(project, ran) == [1, 0]


def test_the_one_table_with_the_listed_ids_is_joined(project):
    files = {
        "train.txt": " / ".join(f"scans/s{row:02}.png" for row in range(21)),
        "test.txt": " / ".join(f"scans/s{row:02}.png" for row in range(21, 30)),
        "people.csv": table("scan,patient", [f"s{row:02},P{row // 2}" for row in range(30)]),
    }
    for command in ("check .", "check train.txt test.txt -m people.csv"):
        assert project(command, files).named("error") == {"identity-overlap:patient"}
    assert exit_codes(project, project("check .", {"others.csv": files["people.csv"]}))[0] == 1


def test_plain_numbers_make_a_join_only_likely(project):
    files = {
        "train.txt": " / ".join(map(str, range(100, 121))),
        "test.txt": " / ".join(map(str, range(121, 130))),
        "people.csv": table("scan,patient", [f"{row},P{row // 2}" for row in range(100, 130)]),
    }
    assert exit_codes(project, project("check .", files))[0] == 1


@pytest.mark.parametrize("name", ["sub-{:02}_run{}.edf", "x/pat_{:02}/{}.png", "Patient{}-{}"])
def test_a_person_in_a_name_is_a_key_beside_a_device(project, name):
    lines = [f"{name.format(row // 4, row % 4)},D{row // 2},{'test' if row >= 18 else 'train'}" for row in range(24)]
    (error,) = project("check m.csv", table("file,device,split", lines)).named("error")
    assert error in ("identity-overlap:subject", "identity-overlap:patient")


def test_a_nested_field_and_the_names_of_lists_give_keys(project):
    lines = [json.dumps({"meta": {"speaker_id": "A"}, "split": side}) for side in ("train", "test")]
    files = {"m.jsonl": " / ".join(lines), "k/train/utt2spk": "u1 A / u2 A", "k/test/utt2spk": "u3 A"}
    files |= {"s/train_subjects.txt": "# drawn by hand / S1 / S2", "s/test_subjects.txt": "S2"}
    for inputs, key in {"m.jsonl": "meta.speaker_id", "k": "spk", "s": "subject"}.items():
        assert f"identity-overlap:{key}" in project(f"check {inputs}", files).named("error")


def test_a_key_that_is_the_row_while_a_piece_recurs_is_a_question(project):
    lines = [f"{101 + row // 5}_{row % 5},{'test' if row >= 42 else 'train'}" for row in range(50)]
    assert exit_codes(project, project("check m.csv", table("speaker,split", lines))) == [1, 0]


def test_a_class_beside_a_person_is_a_question_and_the_only_person_is_not(project):
    lines = [f"U{row // 4},{['phone', 'laptop'][row % 2]},{'test' if row >= 64 else 'train'}" for row in range(80)]
    assert exit_codes(project, project("check m.csv", table("user,device,split", lines))) == [0, 1]
    assert project("check m.csv", table("visit,speaker,split", lines)).named("error") == {"identity-overlap:speaker"}


def test_a_likely_identity_that_leaks_beside_a_clean_device_is_a_question(project):
    lines = [f"M{row % 14},D{row // 2},{'test' if row >= 40 else 'train'}" for row in range(56)]
    assert exit_codes(project, project("check m.csv", table("member_id,device,split", lines))) == [1, 0]


@pytest.mark.parametrize(("no", "yes"), [("N", "Y"), ("", "x")])
def test_a_mark_of_held_out_rows_is_a_question(project, no, yes):
    rows = f"speaker,split,is_valid / A,train,{no} / A,train,{yes} / B,train,{no} / C,test,{no}"
    assert "is_valid may hold sides" in project.text("check m.csv", rows).err


def test_rows_that_each_seed_places_again_are_a_question(project):
    lines = [f"r{row},P{row},{seed},{'test' if row % 2 == seed else 'train'}" for seed in (0, 1) for row in range(6)]
    assert exit_codes(project, project("check m.csv", table("id,patient,seed,split", lines))) == [0]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_check_and_inspect_read_a_folder_alike(project, layout):
    found = project("inspect .", layout()).json
    checked = project("check .")
    assert found["sure"] == (checked.code != 2)
    if checked.code == 2:
        assert 2 not in exit_codes(project, checked)
        checked = project.follow(checked.json["error"]["commands"][0])
    assert rows_of(checked) == found["sides"]


def test_a_guess_is_shown_with_its_values_and_without_a_verdict(project):
    files = {
        f"{side}.txt": " / ".join(f"GOPR{video}_{frame:04}.jpg" for video in videos for frame in range(0, 90, 15))
        for side, videos in {"train": range(10, 20), "test": range(20, 23)}.items()
    }
    text = project.text("inspect .", files).out
    assert text.startswith("not sure")
    assert "GOPR" in text
    assert "holds" not in text
    assert "GOPR" not in project.text("inspect . --redact").out + project.text("check . --redact").err


def test_random_ids_are_not_cut_at_their_dashes(project):
    rng = random.Random(0)
    ids = ["".join(rng.choices(string.ascii_letters + "-_", k=11)) + f"_{row % 90:04}" for row in range(3000)]
    found = project("inspect .", {"train.txt": "\n".join(ids[:2000]), "test.txt": "\n".join(ids[2000:])}).json
    assert found["keys"] == ["id"]


def test_times_are_offered_where_there_is_no_identity(project):
    lines = [f"2021-03-{day:02},{day / 7:.3f},{'train' if day % 4 else 'test'}" for day in range(1, 29)]
    found = project("inspect m.csv", table("day,price,split", lines)).json
    assert project.follow(found["command"]).named("error") == {"time-order"}


@pytest.mark.parametrize("config", ["groupaudit.toml", "conf/groupaudit.toml"])
def test_the_gate_sees_files_come_and_go(project, config):
    project(f"inspect d -o {config}", CLEAN | {"d/test.csv": "id,patient / e,P3"})
    gate = f"check --config {config}"
    assert project(gate, {"d/NOTES.md": "Drawn in May.", "d/loss.png": "x"}).json["verdict"] == "pass"
    assert project(gate, {"d/train_2.csv": "id,patient / f,P3"}).named("error") == {"identity-overlap:patient"}
    os.remove("d/train_2.csv")
    os.remove("d/test.csv")
    assert "test.csv does not exist" in project.text(gate).err


def unsure_folder(project):
    project.write({"train.txt": "a1_x / a1_y / a2_x / a2_y", "test.txt": "a2_z / a3_x / a3_y"})


def test_no_gate_is_written_on_a_guess(project):
    unsure_folder(project)
    ran = project("inspect . -o groupaudit.toml")
    assert (ran.code, Path("groupaudit.toml").exists()) == (2, False)
    with pytest.raises(groupaudit.AuditError) as raised:
        groupaudit.inspect(".", output="groupaudit.toml")
    assert list(raised.value.commands) == ran.json["error"]["commands"] != []


@pytest.mark.parametrize(("typed", "key"), [("1", "id_prefix1"), ("7\n2", "id")])
def test_in_a_terminal_the_user_chooses_the_gate(project, monkeypatch, typed, key):
    unsure_folder(project)
    sys.stdin.buffer.write(f"{typed}\n".encode())
    sys.stdin.seek(0)
    monkeypatch.setattr("groupaudit.cli.commands._is_in_a_terminal", lambda: True)
    assert "wrote groupaudit.toml" in project.text("inspect . -o groupaudit.toml").out
    assert f'key = ["{key}"]' in Path("groupaudit.toml").read_text()


@pytest.mark.parametrize(
    "lines",
    [
        "0.5 / 1.25 / 0.75 / 2.5",
        "we went to the market / it was closed on that day / so we all walked back home again",
        "the O / cat B / the O / dog B / the O",
    ],
)
def test_lines_that_may_be_no_ids_give_no_verdict_until_they_are_called_ids(project, lines):
    files = {"d/train.txt": lines, "d/test.txt": lines}
    assert project("check d", files).code == 2
    assert project("check d --id id").named("error") == {"row-overlap"}


def test_many_arrays_are_examples_on_every_side(project):
    """The test folder alone has too few to be a crowd."""
    for side, people in [("train", range(20)), ("test", range(19, 22))]:
        os.makedirs(f"d/{side}")
        for person, take in product(people, range(2)):
            np.save(f"d/{side}/patient{person}_{side[:2]}{take}.npy", [0.5, person])
    ran = project("check d")
    assert (rows_of(ran), ran.named("error")) == ({"train": 40, "test": 6}, {"identity-overlap:patient"})


@pytest.mark.parametrize("further_sides", [["external2021"], ["site1", "site2"]])
def test_a_numbered_array_beside_the_sides_is_no_example(project, further_sides):
    os.makedirs("d/features")
    for number in range(40):
        np.save(f"d/features/p{number}.npy", [0.5, number])
    np.save("d/train.npy", [f"p{number}" for number in range(30)])
    np.save("d/test.npy", [f"p{number}" for number in range(30, 35)])
    for name in further_sides:
        np.save(f"d/{name}.npy", ["p3", "p36"])
    ran = project("check d -k id")
    assert (ran.code, f"{further_sides[0]}.npy" in ran.err) == (2, True)
    assert "may be a further side" in ran.err


def test_many_arrays_that_are_shards_or_folds_are_read(project):
    for side, start in [("train", 0), ("test", 39)]:
        os.makedirs(f"d/{side}")
        for shard in range(40):
            np.save(f"d/{side}/part-{shard}.npy", [f"r{start + shard}"])
    assert project("check d").named("error") == {"row-overlap"}


def test_a_name_is_not_cut_at_dashes_that_only_some_have(project):
    events = ["flood", "east-fire", "far-north-storm"]
    names = [f"{event}_{scene:04d}_{when}" for event in events for scene in range(10) for when in ("pre", "post")]
    files = {"train.txt": " / ".join(names[:41]), "test.txt": " / ".join(names[41:])}
    candidates = project("inspect .", files).json["candidates"]
    assert (30, 1) in [(own["identities"], own["shared"]) for own in candidates.values()]


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("test", ["p3 / p5", "p5{0}p3{0}p6"])
def test_a_list_on_one_line_is_never_cut_down_to_its_first_id(project, separator, test):
    files = {"d/train.txt": separator.join(["p1", "p2", "p3", "p4"]), "d/test.txt": test.format(separator)}
    error = project("check d", files).json["error"]
    assert "one line of several values" in error["message"]
    assert not error.get("commands")


def test_the_source_of_augmented_copies_comes_before_their_file_names(project):
    """Each file has two boxes, so the split keeps its name apart, which says nothing of what it was made from."""
    files = {}
    for side, sources in [("train", range(20)), ("test", range(15, 25))]:
        names = [f"cow{source}_jpg.rf.{side[:2]}{source}x{copy}.jpg" for source in sources for copy in range(2)]
        files[f"{side}.csv"] = table("filename,class", [f"{name},{label}" for name in names for label in "ab"])
    assert project("inspect .", files).json["keys"] == ["filename_source"]


def test_the_number_of_a_part_is_no_person(project):
    lines = [f"e{eeg},{part},{'test' if eeg > 14 else 'train'}" for eeg in range(20) for part in range(4)]
    assert project("inspect m.csv", {"m.csv": table("eeg_id,eeg_sub_id,split", lines)}).json["keys"] == ["eeg_id"]


def test_a_kaldi_side_with_one_speaker_gets_a_verdict(project):
    files = {"train/utt2spk": "a-1 a / b-1 b", "train/spk2utt": "a a-1 / b b-1"}
    files |= {"test/utt2spk": "c-1 c / c-2 c / c-3 c", "test/spk2utt": "c c-1 c-2 c-3"}
    assert project("check .", files).json["verdict"] == "pass"
    os.remove("test/utt2spk")
    assert project("check .", {"dev/utt2spk": "d-1 d / d-2 d"}).code == 2


def test_a_numbered_set_that_deals_out_a_part_of_another_is_not_pooled_unasked(project):
    files = {}
    for number, train, test in [(0, range(15), range(15, 20)), (1, range(14, 18), range(2))]:
        files[f"d/train-type-{number}.csv"] = table("id,patient", [f"r{row},P{row}" for row in train])
        files[f"d/test-type-{number}.csv"] = table("id,patient", [f"r{row},P{row}" for row in test])
    assert set(exit_codes(project, project("check d", files))) == {0, 1}


def test_the_person_of_a_time_order_is_a_recognised_person(project):
    """So a column of codes beside it is no more of a question than it is beside a person who is a key."""
    lines = [f"u{n % 4},s{n // 2}x,c{n % 9},{n},{'test' if n >= 28 else 'train'}" for n in range(40)]
    files = {"m.csv": table("user,session,code,t,split", lines)}
    assert project("check m.csv --time t --time-within user", files).json["verdict"] == "pass"


def test_a_few_arrays_beside_many_may_be_a_further_side(project):
    for side, people in [("train", range(40)), ("val", range(40, 45)), ("external", [3, 50])]:
        project.write({f"d/{side}/patient{person}.{'pt' if side == 'train' else 'h5'}": "x" for person in people})
    assert exit_codes(project, project("check d")) == [1, 0]
    assert project("check test=d/external train=d/train").named("error") == {"identity-overlap:patient"}


def test_people_who_are_two_joins_away_are_asked_about(project):
    files = {"d/train.txt": "a1 / a2", "d/test.txt": "a3", "d/images.csv": "id,lesion_id / a1,L1 / a2,L1 / a3,L2"}
    ran = project("check d", files | {"d/lesions.csv": "lesion_id,patient_id / L1,P1 / L2,P1"})
    assert project.follow(ran.json["error"]["commands"][0]).named("error") == {"identity-overlap:patient_id"}
    assert project("check d --key lesion_id").json["verdict"] == "pass"


def test_the_paths_of_media_are_not_offered_as_a_key(project):
    """They have their side's folder in them, so that claim could never fail."""
    files = {f"d/{side}/{number:03d}.png": f"{side} {number}" for side in ("train", "test") for number in range(9)}
    candidates = project("inspect d", files).json["candidates"]
    assert "--key id" not in [candidate["options"] for candidate in candidates.values()] != []


def test_a_text_that_is_named_like_a_person_stands_for_no_person(project):
    lines = [f"d{n // 2}x,V{n % 15:03d},question number {n} here,{'test' if n >= 40 else 'train'}" for n in range(60)]
    ran = project("check m.csv --content user", {"m.csv": table("device,video,user,split", lines)})
    assert ran.code == 2
    assert "video may be an identity" in ran.json["error"]["message"]


def test_keeping_a_split_of_a_table_with_no_key_asks_for_one(project):
    files = {"t.csv": "a,b / 1,x / 2,y / 3,z", "old.csv": "a,split / 1,train / 2,test"}
    ran = project("split t.csv --keep old.csv --sizes train=0.5,test=0.5 -o new.csv", files)
    assert "There is nothing to check" in ran.json["error"]["message"]


def test_a_side_column_that_says_query_in_a_validation_file_contradicts_nothing(project):
    files = {"train.csv": "user,split / a,train / a,train", "val.csv": "user,split / b,query / b,query"}
    assert project("check train.csv val.csv", files).json["verdict"] == "pass"


def test_a_plain_list_beside_lists_of_people_may_be_a_further_side(project):
    files = {"d/train_subjects.txt": "S1 / S2 / S3", "d/test_subjects.txt": "S4 / S5", "d/external.txt": "S3 / S6"}
    assert exit_codes(project, project("check d", files)) == [1, 0]
