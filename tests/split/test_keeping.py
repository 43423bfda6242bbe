"""A hold-out with folds, `split --keep`, and what `split` says about an old hold-out and for a paper."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import groupaudit

HALVES = "--sizes train=0.5,test=0.5"
OLD = "id,speaker,device,split / r1,A,X,train / r2,B,Y,test"
NEW = "id,speaker,device / r1,A,X / r2,B,Y / r8,C,Z / r9,D,W"


def people(count, *, start=0):
    """Two rows for each patient."""
    rows = np.arange(2 * start, 2 * (start + count))
    return pd.DataFrame(
        {"id": [f"r{row}" for row in rows], "patient": [f"p{row // 2}" for row in rows], "label": rows // 2 % 2}
    )


def written(path="o.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False).set_index("id")


def keep(project, old, new=NEW, flags=HALVES):
    return project(f"split new.csv --keep old.csv {flags} -o o.csv", {"old.csv": old, "new.csv": new})


def test_folds_lie_within_train_and_leave_the_hold_out_as_it_would_be(project):
    people(50).to_csv("t.csv", index=False)
    project("split t.csv --sizes train=0.8,test=0.2 -o plain.csv")
    for path in ("o.csv", "o.parquet"):
        made = project(f"split t.csv --sizes train=0.8,test=0.2 --folds 4 -o {path}").json
        checked = project(f"check {path}")
        assert checked.code == 0
        assert checked.json["splits"] == made["splits"]
    table = written()
    assert table.split.equals(written("plain.csv").split)
    assert table.groupby(["split", "fold"]).size().to_dict() == {("test", ""): 20} | {
        ("train", fold): 20 for fold in "0123"
    }


def test_folds_need_a_train_side(project):
    ran = project.text("split m.csv --sizes a=0.5,b=0.5 --folds 2 -o o.csv", NEW)
    assert ran.code == 2
    assert "within train" in ran.err


@pytest.mark.parametrize("flags", ["--sizes train=0.8,test=0.2 --folds 4", "--sizes train=0.8,test=0.2"])
def test_a_new_version_keeps_sides_and_folds(project, flags):
    people(40).to_csv("v1.csv", index=False)
    project("split v1.csv --sizes train=0.8,test=0.2 --folds 4 -o old.csv")
    people(80).sample(frac=1, random_state=0).to_csv("v2.csv", index=False)
    ran = project(f"split v2.csv --keep old.csv {flags} --seed 3 -o o.csv")
    old = written("old.csv")
    assert written().loc[old.index].equals(old)
    assert written().fold.value_counts().tolist() == [32] * 5
    assert (ran.json["kept"]["listed_rows"], ran.json["kept"]["drawn_rows"]) == (80, 80)
    assert project("check o.csv").code == 0


@pytest.mark.parametrize(("spelling", "flags"), [("B", ""), ("b", ""), ("Bee", "--aliases same.csv")])
def test_an_identity_keeps_its_side_when_all_its_old_rows_are_gone(project, spelling, flags):
    project.write({"same.csv": "one,other / B,Bee"})
    new = f"id,speaker / r1,A / n1,{spelling} / n2,{spelling} / n3,{spelling} / n4,C"
    ran = keep(project, "id,speaker,split / r1,A,train / r2,B,test", new, f"--sizes train=0.8,test=0.2 {flags}")
    assert written().split.tolist() == ["train", "test", "test", "test", "train"]
    assert (ran.json["kept"]["absent_lines"], ran.json["kept"]["first_absent"]) == (1, "old.csv:3")


def test_a_bridge_is_excluded_only_on_request_and_the_fewest_rows_go(project):
    new = NEW + " / n1,E,X / n2,E,Y / n3,E,Y"
    refused = keep(project, OLD, new)
    assert refused.code == 1
    assert "n1 (new.csv:6)" in refused.out
    assert keep(project, OLD, new, f"{HALVES} --max-exclude 0.1").code == 1
    assert "n1" not in keep(project, OLD, new, f"{HALVES} --redact").out
    assert not Path("o.csv").exists()
    assert keep(project, OLD, new, f"{HALVES} --max-exclude 0.2").code == 0
    assert written().split[["n1", "n2", "n3"]].tolist() == ["excluded", "test", "test"]


def test_an_excluded_row_stays_excluded_and_joins_nothing(project):
    assert keep(project, OLD + " / r3,A,Y,excluded", NEW + " / r3,A,Y").code == 0
    assert written().split[["r1", "r2", "r3"]].tolist() == ["train", "test", "excluded"]


def test_a_manifest_may_only_exclude(project):
    keep(project, "id,split / r1,excluded / r9,excluded")
    assert sorted(written().split) == ["excluded", "excluded", "test", "train"]


def test_new_rows_are_not_picked_to_make_up_for_the_labels_of_a_kept_hold_out():
    table = people(400)
    old = table[:400].assign(split=np.where((table.label == 1) & (table.index < 160), "test", "train")[:400])
    outcome = groupaudit.split(table, sizes="train=0.8,test=0.2", keep=old, config=False)
    assert table.label[400:][outcome.assignment[400:] == "test"].mean() == pytest.approx(0.5, abs=0.05)


def test_an_overlap_that_the_claim_allows_is_kept(project):
    old = OLD + " / r3,A,X,val"
    ran = keep(project, old, NEW + " / r3,A,X / r4,A,X", f"{HALVES} --allow-overlap train,val")
    assert "Overlap was allowed for train,val" in ran.json["methods"]
    assert written().split[["r1", "r2", "r3", "r4"]].tolist() == ["train", "test", "val", "train"]


def test_ids_are_found_under_another_spelling_but_an_exact_one_comes_first(project):
    keep(
        project, "id,split / 007,test / 8,train / 08,test", "id,speaker / 7,A / 8,B / 9,C", "--sizes train=0.9,test=0.1"
    )
    assert written().split.tolist() == ["test", "train", "train"]


def test_a_site_is_set_aside_under_any_spelling_and_its_patients_follow(project):
    table = people(30).assign(center=["A"] * 40 + ["C"] * 10 + ["c"] * 9 + ["A"])
    outcome = groupaudit.split(
        table, key="patient", keep={"center": ["C"], "split": ["test_external"]}, sizes="train=0.8,test=0.2"
    )
    assert set(outcome.assignment[40:]) == {"test_external"}
    assert np.bincount(outcome.side).tolist() == [32, 8, 20]
    assert "sizes are within 0.1 points" in str(outcome)


def test_a_plain_list_is_one_side(project):
    people(10).to_csv("t.csv", index=False)
    project("split t.csv --keep test=ids.txt --folds 3 -o o.csv", {"ids.txt": "r0 / r2"})
    assert written().split.tolist() == ["test"] * 4 + ["train"] * 16
    assert set(written().fold[4:]) == set("012")


def test_folds_keep_their_own_numbers(project):
    keep(project, "speaker,fold / A,1 / B,2", flags="--folds 2")
    assert written().fold.tolist()[:2] == ["1", "2"]
    assert sorted(written().fold) == list("1122")


def test_the_rows_of_a_listed_group_move_together(project):
    files = {
        "groups.csv": "patient / A / B / C / D",
        "rows.csv": "id,patient / r1,A / r2,A / r3,B / r4,C / r5,D",
        "old.csv": "patient,split / A,test",
    }
    ran = project("split groups.csv -m rows.csv --keep old.csv --sizes train=0.6,test=0.4 -o o.csv", files)
    assert ran.sides["test"]["rows"] == 2
    assert project.follow(ran.json["check_command"]).json["splits"] == ran.json["splits"]


@pytest.mark.parametrize(
    ("old", "flags", "code", "says"),
    [
        ("id,split / r1,train / r2,test / r1,test", HALVES, 1, "on two sides"),
        ("id,split / r1,train / r2,test / r3,test", HALVES, 1, "with the rows that --keep lists, would not pass"),
        ("id,speaker,split / r1,B,train / r2,A,test", HALVES, 1, "If the ids have changed"),
        ("id,split / r1,train / r2,train / r8,train / r9,train", HALVES, 1, "too few free blocks"),
        ("id,split / x1,train / x2,test", HALVES, 2, "no id of old.csv is in the table"),
        ("id,split / r1,train / x2,test", HALVES, 2, "nothing on one of its sides"),
        ("town,split / Oslo,test / Olso,test", HALVES, 2, "old.csv:3: no row has this town"),
        ("speaker,split / A,train / A,excluded", HALVES, 2, "some of its lines exclude"),
        ("id,split / r1, / r2,", HALVES, 2, "no line of old.csv has a side"),
        ("ward,split / 1,test", HALVES, 2, "no column in common"),
        ("id,speaker / r1,A", HALVES, 2, "--keep test=PATH"),
        ("id,split / r1,training / r2,test", HALVES, 2, "Write training in --sizes"),
        ("id,fold / r1,0 / r2,1", HALVES, 2, "no hold-out"),
        ("id,fold / r1,0 / r2,1 / r8,2", "--folds 2", 2, "Ask for --folds 3"),
        ("id,fold / r1,0 / r2,1", "--leave-one-out", 2, "Ask for --folds 2"),
    ],
)
def test_a_manifest_that_cannot_be_kept_writes_nothing(project, old, flags, code, says):
    new = "id,speaker,town / r1,A,Oslo / r2,B,Rome / r3,A,Oslo / r8,C,Rome / r9,D,Rome"
    ran = keep(project, old, new, flags)
    assert ran.code == code
    assert says in ran.out
    assert not Path("o.csv").exists()


def test_the_kept_manifest_is_never_replaced(project):
    ran = project(f"split new.csv --keep old.csv {HALVES} -o old.csv --force", {"old.csv": OLD, "new.csv": NEW})
    assert ran.code == 2
    assert written("old.csv").index.tolist() == ["r1", "r2"]


def test_a_recorded_key_is_not_dropped_unnoticed(project):
    project(f"split m.csv -k town {HALVES} -o old.parquet", "id,speaker,town / r1,A,Oslo / r2,B,Rome")
    ran = project(f"split m.csv --keep old.parquet {HALVES} -o o.csv")
    assert ran.code == 2
    assert "was split by town" in ran.out


@pytest.mark.parametrize("flags", ["--folds 3", "--leave-one-out", "--sizes train=0.5,test=0.5 --folds 2 --seed 4"])
def test_an_old_hold_out_is_named_with_the_command_that_keeps_it(project, flags):
    table = people(12).assign(split=["test"] * 6 + ["train"] * 17 + ["excluded"])
    table.drop(columns="id").to_csv("t.csv", index=False)
    assert "old hold-out in the column split was set aside" in project.text(f"split t.csv {flags} -o text.csv").out
    ran = project.follow(project(f"split t.csv {flags} -o o.csv").json["set_aside"]["keep_command"])
    assert ran.json["set_aside"] is None
    assert pd.read_csv("o.csv").split.equals(table.split)
    assert project("check o.csv").code == 0


def test_a_table_that_keeps_its_own_hold_out_may_get_another_number_of_folds(project):
    people(30).to_csv("t.csv", index=False)
    project("split t.csv --sizes train=0.8,test=0.2 --folds 3 -o old.csv")
    assert "its folds were drawn anew" in project.text("split old.csv --keep old.csv --folds 4 -o o.csv").out
    assert written().split.equals(written("old.csv").split)
    assert set(written().fold) == {"", *"0123"}


def test_a_hold_out_in_files_is_noticed_and_kept(project):
    files = {"data/train.csv": "speaker / A / B / C / D", "data/test.csv": "speaker / E"}
    project.follow(project("split data --folds 2 -o o.csv", files).json["set_aside"]["keep_command"])
    assert pd.read_csv("o.csv").query("split == 'test'").speaker.tolist() == ["E"]
    assert project("split data/train.csv --folds 2 -o alone.csv").json["set_aside"] is None


def test_the_methods_paragraph_has_what_a_journal_asks():
    table = people(50).assign(age=np.arange(100) / 2 + 0.25)
    outcome = groupaudit.split(table, sizes="train=0.8,test=0.2", folds=4, label=["label", "age"], seed=7, config=False)
    for phrase in (
        f"100 rows with groupaudit {groupaudit.__version__}",
        "(seed 7), balancing size, label and age (by deciles)",
        "train (40 patients, 80 rows) and test (10 patients, 20 rows)",
        "4 folds (each with 10 patients, 20 rows)",
    ):
        assert phrase in outcome.methods


def test_repair_gives_its_cost_for_every_label():
    table = {
        "speaker": list("AAB"),
        "split": ["train", "test", "train"],
        "sex": list("FFM"),
        "tags": [["x", "y"], [], ["x"]],
    }
    outcome = groupaudit.repair(table, strategy="drop-train", label=["sex", "tags"], config=False)
    assert outcome.cost[0].label_change == {"sex: F": -1, "sex: M": 0, "tags: x": -1, "tags: y": -1}


@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_kept_stays_and_nothing_leaks(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"id": range(60), "speaker": rng.integers(50, size=60), "device": rng.integers(70, size=60)})
    options = {"sizes": "train=0.7,test=0.3", "key": ["speaker", "device"], "config": False, "max_exclude": 0.5}
    old = table[:30].assign(split=groupaudit.split(table[:30], **options).assignment)
    new = table[5:].assign(split=groupaudit.split(table[5:], keep=old, seed=seed, **options).assignment)
    assert new.split[:25].equals(old.split[5:])
    both = pd.concat([old, new]).query("split != 'excluded'")
    for key in options["key"]:
        assert both.groupby(key).split.nunique().max() == 1


def test_a_key_that_the_kept_manifest_names_otherwise_is_refused(project):
    files = {
        "old.csv": "id,person,split / a,U,train / b,V,train / c,W,test / d,X,test",
        "new.csv": "id,user / a,U / b,V / d,X / e,W / f,Y",
    }
    ran = project("split new.csv -k user --keep old.csv --sizes train=0.6,test=0.4 -o out.csv", files)
    assert ran.code == 2
    assert "person of old.csv seems to be user" in ran.err


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_follows_a_kept_row_that_has_left_the_table(project, seed):
    files = {
        "old.csv": "id,text,split / a,one,train / b,two,train / c,three,test / d,four,test",
        "new.csv": "id,text / a,one / b,two / d,four / e,Three / f,five / g,six",
    }
    command = f"split new.csv --content text --keep old.csv --sizes train=0.85,test=0.15 --seed {seed} -o out.csv"
    assert project(command, files).code == 0
    assert "e,Three,test" in Path("out.csv").read_text()
