"""Every pair of sides that names give is compared, and sets that place the same rows again are never pooled."""

import json

import pytest


def files_of(speakers_by_path):
    return {f"d/{path}.csv": " / ".join(["speaker", *speakers]) for path, speakers in speakers_by_path.items()}


@pytest.mark.parametrize(
    ("paths", "sides"),
    [
        (["train", "test_seen", "test_unseen"], ["train", "test_seen", "test_unseen"]),
        (["list_train", "list_test", "list_test_hard"], ["train", "test", "test_hard"]),
        (["train/a", "val_in/a", "val_out/a"], ["train", "val_in", "val_out"]),
        (["train/train", "test/test", "holdout/test"], ["train", "test", "test_holdout"]),
        (["train_pos", "train_neg", "test_pos", "test_neg"], ["train", "test"]),
        (["train", "test_1", "test_2", "test-part3"], ["train", "test"]),
        (["train-0-of-1-9f3a11bc", "test-0-of-2-ab12cd34", "test-1-of-2-ffe0d1c2"], ["train", "test"]),
        (["train/a", "test/ann", "test/bob"], ["train", "test"]),
        (["train", "query", "gallery"], ["train", "test"]),
        (["train", "test_query", "test_gallery"], ["train", "test"]),
        (["train/art_gallery", "val/art_gallery"], ["train", "val"]),
        (["eval/train", "eval/test"], ["train", "test"]),
        (["train_val/train", "train_val/val", "test/test"], ["train", "val", "test"]),
    ],
)
def test_the_sides_that_names_give(project, paths, sides):
    ran = project("check d", files_of({path: [f"s{number}"] for number, path in enumerate(paths)}))
    assert (ran.code, list(ran.sides)) == (0, sides)


@pytest.mark.parametrize("path", ["val/Training_2", "train/test/a"])
def test_a_name_may_not_contradict_its_folder(project, path):
    ran = project.text("check d", files_of({"train/a/train": "A", "test/test": "B", path: "A"}))
    assert (ran.code, "lies in the folder of another" in ran.err) == (2, True)


def test_query_and_gallery_in_a_column_are_parts_of_test(project):
    ran = project("check m.csv", "person,split / A,train / B,query / B,gallery")
    assert (ran.code, ran.sides["test"]["rows"]) == (0, 2)
    assert list(project("check m.csv --allow-overlap query,gallery").sides) == ["train", "gallery", "query"]
    assert project("check m.csv", "person,split / A,train / A,query / B,gallery").code == 1


def test_folds_of_the_training_side_meet_each_other(project):
    ran = project("check d", files_of({"train/fold0": "AB", "train/fold1": "AC", "test/test": "D"}))
    assert ran.named("error") == {"identity-overlap:speaker"}


@pytest.mark.parametrize("final", [{"test_a": ["a"], "test_b": ["d"]}, {"test": ["a"], "external": ["d"]}])
def test_held_out_sides_must_meet_the_training_rows(project, final):
    files = {"dev.json": json.dumps({"train": ["a", "b"], "val": ["c"]}), "final.json": json.dumps(final)}
    assert "never be compared with the training rows" in project.text("check dev.json final.json -k id", files).err


@pytest.mark.parametrize("cell", ['"[train, test]"', "train;test", "\"['train']\""])
def test_a_list_is_no_side(project, cell):
    assert "holds a list" in project.text("check m.csv", f"user,split / A,train / B,test / C,{cell}").err


def two_draws(pattern):
    draws = [{"train": "AB", "test": "C"}, {"train": "BC", "test": "A"}]
    return files_of(
        {pattern.format(n=number, side=side): draw[side] for number, draw in enumerate(draws) for side in draw}
    )


@pytest.mark.parametrize("pattern", ["seed{n}/{side}", "x_k={n}/{side}", "split-{n}/{side}/a", "{side}_seed{n}"])
def test_numbered_draws_are_separate_splits(project, pattern):
    ran = project("check d", two_draws(pattern))
    assert (ran.code, len(ran.json["splits"])) == (0, 2)


@pytest.mark.parametrize(
    "pattern", ["v{n}_{side}", "{side}_subset{n}", "{n}/{side}", "{side}/v{n}", "r{n}/split={side}/a"]
)
def test_other_draws_are_not_pooled_and_can_be_stated(project, pattern):
    assert "--per @set" in project.text("check d", two_draws(pattern)).err
    ran = project("check d --per @set")
    assert (ran.code, len(ran.json["splits"])) == (0, 2)


def test_tables_with_a_side_column_are_not_pooled_either(project):
    files = {"a.csv": "id,user,split / 1,A,train / 2,B,test", "b.csv": "id,user,split / 1,A,test / 2,B,train"}
    for command in ("check a.csv b.csv", "check a.csv b.csv --per @set"):
        ran = project(command, files)
        assert (ran.code, len(ran.json["splits"])) == (0, 2)


def test_a_side_that_only_one_set_has_is_in_every_split(project):
    files = {"d/train.txt": "a / b", "d/train_subset3.txt": "a", "d/test.txt": "c"}
    splits = project("check d -k id --per @set", files).json["splits"]
    assert [[side["rows"] for side in split["sides"]] for split in splits] == [[2, 1], [1, 1]]


def test_a_subset_of_test_is_no_side_of_its_own(project):
    files = {"d/train.txt": "a", "d/test.txt": "b / c", "d/test_small.txt": "b"}
    files = {name: text.replace("b", "b1").replace("c", "c1") for name, text in files.items()}
    ran = project(r"check d --derive 'user=id:^(.)'", files)
    assert (ran.code, ran.json["skipped_files"]) == (0, ["d/test_small.txt"])


def test_parts_are_pooled_so_that_a_leak_between_them_shows(project):
    files = files_of({"calc_train": "ABC", "calc_test": "DE", "mass_train": "FGD", "mass_test": "HI"})
    assert project("check d", files).named("error") == {"identity-overlap:speaker"}


def test_numbered_parts_are_not_kept_apart(project):
    files = files_of({"seed0/train": "ABC", "seed0/test": "DEK", "seed1/train": "FGD", "seed1/test": "HI"})
    assert "may be several splits, or parts of one" in project.text("check d", files).err


def test_folds_are_the_split_if_only_one_side_has_rows(project):
    training = [{"fold": number % 2, "patient": patient} for number, patient in enumerate("ABAB")]
    files = {"m.json": json.dumps({"training": training, "testing": []})}
    ran = project("check m.json", files)
    assert (ran.code, list(ran.sides)) == (0, ["0", "1"])
    assert project("check m.csv", "user,split,fold / A,train,0 / B,train,1").code == 2


def test_a_derived_column_must_agree_with_a_files_own(project):
    command = r"check train.csv test.csv --derive 'patient=file:^(p\d+)_'"
    files = {"train.csv": "file,patient / p1_a,1", "test.csv": "file / p1_c"}
    assert "cannot be compared" in project.text(command, files).err
    assert project(command, {"train.csv": "file,patient / p1_a,p1"}).named("error") == {"identity-overlap:patient"}
