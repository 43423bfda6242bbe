"""Ways of stating joins, keys and sides: those that work, and those that are refused with their cause."""

import pytest

import groupaudit

SPLIT = {"m.csv": "id,split / a,train / b,test"}
KEYED = {"m.csv": "id,user,item,t,split / a,u1,i1,1,train / b,u2,i2,2,test"}
LISTS = {"train.txt": "a", "test.txt": "b"}


@pytest.mark.parametrize(
    ("command", "files", "cause"),
    [
        ("check m.csv -m p.csv", SPLIT | {"p.csv": "x,user / 1,u1"}, "which column joins"),
        ("check m.csv -m p.csv:x", SPLIT | {"p.csv": "x,user / 1,u1"}, "there is no column 'x' in m.csv"),
        ("check m.csv -m p.csv --id id=x/y", SPLIT | {"p.csv": "x,y,user / 1,2,u1"}, "more columns on one side"),
        (
            "check train.csv test.csv -m p.csv",
            {"train.csv": "id,a / 0,x / 1,y", "test.csv": "id,a / 0,z / 1,w", "p.csv": "id,user / 0,u1 / 1,u2"},
            "starts again in each file",
        ),
        ("check m.csv --seen user", {"m.csv": "user,split / u1,train / u1,later"}, "which sides are train"),
        ("check m.csv --time t", {"m.csv": "t,fold / 1,0 / 2,1"}, "add --purged"),
        ("check m.csv -k user --aliases a.csv", KEYED | {"a.csv": "one,two,three / u1,u2,u3"}, "3 columns"),
        ("check m.csv -k e=user+user", KEYED, "is not a pair"),
        ("check m.csv -k e=user,item/t", KEYED, "is not a key"),
        ("check m.csv -k e=user -k e=item", KEYED, "Two different keys"),
        ("check m.csv --time t --time-within user,item", KEYED, "takes one key"),
        ("check m.csv -k x --derive 'x=id:(.)' --derive 'x=id:(.+)'", KEYED, "makes x twice"),
        ("check train=m.csv test=n.csv --split split", KEYED | {"n.csv": KEYED["m.csv"]}, "--split has no use"),
        ("check test=m.csv n.csv", {"m.csv": "id,user / a,u1", "n.csv": "id,user / b,u1"}, "n.csv"),
        (
            "check fold0.csv fold1.csv",
            {"fold0.csv": "user,fold / u1,0 / u2,1", "fold1.csv": "user,fold / u1,0 / u2,1"},
            "their column fold says otherwise",
        ),
    ],
)
def test_a_refusal_names_its_cause(project, command, files, cause):
    ran = project(command, files)
    assert ran.code == 2
    assert cause in ran.json["error"]["message"]


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("check train.txt test.txt -m p.csv:clip", LISTS | {"p.csv": "clip,user / a,u1 / b,u1"}),
        (
            "check m.csv -m users.csv:take -m takes.csv:id",
            SPLIT | {"users.csv": "take,user / t1,u1 / t2,u1", "takes.csv": "id,take / a,t1 / b,t2"},
        ),
        (
            "check m.csv -m x.csv -m p.csv --id id=name",
            SPLIT | {"x.csv": "name,label / a,0 / b,1", "p.csv": "id,user / a,u1 / b,u1"},
        ),
    ],
)
def test_a_stated_join_leads_to_the_leak(project, command, files):
    assert project(command, files).named("error") == {"identity-overlap:user"}


def test_the_training_rows_of_each_fold_are_not_taken_for_folds(project):
    """Each file lists all but one fold, so every row is in most of them."""
    files = {"test.csv": "id,user / z,u9"}
    for fold in range(3):
        files[f"train/fold{fold}.csv"] = " / ".join(["id,user", *(f"r{n},u{n}" for n in range(3) if n != fold)])
    ran = project("check .", files)
    assert ran.code == 2
    assert project.follow(ran.json["error"]["commands"][0]).json["verdict"] == "pass"


def test_the_heading_that_pandas_gives_a_list_is_no_shared_id(project):
    files = {"d/train.csv": "0 / p1_a / p1_b", "d/test.csv": "0 / p2_a / p2_b"}
    assert project("inspect d", files).json["sides"] == {"train": 2, "test": 2}


def test_a_training_file_that_was_divided_keeps_clear_of_the_test_file(project):
    files = {"train.csv": "id,user / a,u1 / b,u2", "new_train.csv": "id,user / a,u1", "new_val.csv": "id,user / b,u2"}
    ran = project("check .", files | {"test.csv": "id,user / c,u3"})
    assert ran.json["verdict"] == "pass"
    ran = project("check .", {"new_val.csv": "id,user / b,u2 / d,u3"})
    assert ran.code == 2
    assert "has some user that is held out there" in ran.json["error"]["message"]


@pytest.mark.parametrize("rows", [100, 120, 127])
def test_the_rest_of_a_table_whose_codes_fit_a_byte(project, rows):
    members = " / ".join(["id,patient", *(f"r{row},P{row // 4}" for row in range(rows))])
    files = {"meta.csv": members, "test.txt": " / ".join(f"r{row}" for row in range(rows - 9, rows))}
    assert project("check test.txt -m meta.csv --rest train", files).named("error") == {"identity-overlap:patient"}


def test_the_labels_beside_a_column_of_ids_are_no_side(project):
    files = {"s.csv": ",train,train_label,test,test_label / 0,a,0,c,0 / 1,b,1,,"}
    ran = project("check s.csv -k id", files)
    assert (ran.json["verdict"], list(ran.sides)) == ("pass", ["train", "test"])


def test_a_column_of_labelled_ids_is_a_side(project):
    files = {"s.csv": "train_label,train_unlabel,test / a,b,a / d,e,c"}
    assert "identity-overlap:id" in project("check s.csv -k id", files).named("error")


def test_pairs_look_alike_either_way_round(project):
    ran = project("check m.csv -k edge=a+b", "a,b,split / P07,q,train / x,y,train / q,p7,test")
    assert ran.code == 1
    assert ran.named("error") == {"lookalike-identity:edge"}


def test_a_pair_cannot_be_made_of_lists(project):
    lines = '{"a": ["p", "q"], "b": ["r"], "split": "train"} / {"a": ["s"], "b": ["t"], "split": "test"}'
    ran = project("check m.jsonl -k edge=a+b", {"m.jsonl": lines})
    assert ran.code == 2
    assert "A pair has two members" in ran.err


def test_blanks_in_different_columns_of_per_are_refused(project):
    ran = project("check m.csv --per a --per b", "user,a,b,split / ann,1,,train / bob,,1,test")
    assert ran.code == 2
    assert "blanks under --per leave this row's split unclear" in ran.err


def test_a_row_may_not_end_before_it_starts(project):
    ran = project("check m.csv --time start --time-end end", "start,end,split / 1,2,train / 5,4,test")
    assert ran.code == 2
    assert "m.csv:3: this row ends before it starts" in ran.err


def test_one_side_whose_folds_are_all_excluded_has_nothing_to_compare(project):
    ran = project("check m.csv --fold fold", "user,split,fold / ann,test,excluded / bob,test,")
    assert ran.code == 2
    assert "nothing to compare" in ran.err


@pytest.mark.parametrize("test", [[], [2], [-1], [1.0], [[1]], 1, [True], [False, False], [False, True, True]], ids=str)
def test_a_side_must_pick_rows_that_the_data_has(test):
    with pytest.raises(groupaudit.AuditError, match="does not fit the data's 2 rows"):
        groupaudit.check({"user": ["u1", "u2"]}, key="user", splits=[([0], test)])
