"""Every part of a file is read, set aside as harmless, or refused, and no position can shift."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from saving import audit, read_table, rows_of, save, scratch_folder, table_of_text  # noqa: F401

import groupaudit
from groupaudit.errors import AuditError

SIDES = {"train": ["r1", "r2"], "test": ["r3"]}
MEMBERS = {"id": ["r1", "r2", "r3", "r4"], "speaker": ["a", "a", "b", "a"]}
CLEAN = ({"train": 2, "test": 1}, 0)


@pytest.mark.parametrize(
    "entry",
    [
        {"classes": ["cat", "dog"]},
        {"class_names": ["cat"], "labels": {"cat": [1, 2]}},
        {"train_labels": [0, 1]},
        {"shares": [0.8, 0.2]},
        {"all": ["r3", "r2", "r1"]},
        {"metadata": {"sites": ["x"]}},
        {"n_test": 1, "numTraining": 2, "test_size": 1, "val": 0.2, "shuffle_train": True, "seed": 3},
    ],
    ids=str,
)
def test_a_harmless_entry_is_no_side(entry):
    assert audit(save("s.json", SIDES | entry), members=MEMBERS) == CLEAN


def test_the_report_names_a_list_that_was_set_aside():
    report = groupaudit.check(save("s.json", SIDES | {"classes": ["cat"]}), members=MEMBERS)
    assert "not rows: classes" in str(report.to_dict()["inputs"])


@pytest.mark.parametrize("name", ["ood", "val_names"])
def test_any_other_list_of_rows_is_a_side(name):
    assert audit(save("s.json", SIDES | {name: ["r4"]}), members=MEMBERS) == ({"train": 2, "test": 1, name: 1}, 1)


@pytest.mark.parametrize(
    "entry",
    [
        {"external": {"site_b": ["r1"]}},
        {"external": {"r1": {"speaker": "a"}}},
        {"test_subject": "r1"},
        {"val": 3},
        {"colours": ["red"]},
        {"everyone": ["r1", "r2", "r3", "r4"]},
    ],
    ids=str,
)
def test_an_entry_that_cannot_be_told_is_refused_and_only_quoted(entry):
    (name,) = entry
    with pytest.raises(AuditError) as raised:
        audit(save("s.json", SIDES | entry), members=MEMBERS)
    assert raised.value.quoted == repr(name)
    assert repr(name) not in raised.value.cause


def test_a_list_from_which_no_identity_derives_is_refused():
    with pytest.raises(AuditError, match="has no side word"):
        audit(save("s.json", SIDES | {"colours": ["blue"]}), derive=r"speaker=id:r(\d)")


def test_a_side_that_repeats_two_others_is_a_leak():
    _, leaks = audit(save("s.json", {"train": ["a"], "val": ["b"], "test": ["a", "b"]}), key="id")
    assert leaks == 2


@pytest.mark.parametrize(
    "document",
    [
        {"images": [{"id": 1}], "unlabeled": [{"id": 2}]},
        {"data": [{"id": 1}], "more": {"ids": ["b"]}},
        {"folds": [SIDES], "external": ["r4"]},
    ],
)
def test_a_second_list_of_rows_never_goes_unread(document):
    with pytest.raises(AuditError, match=r"more rows|cannot be read as rows"):
        read_table(save("m.json", document))


@pytest.mark.parametrize(
    "swallowed", ['r2,A,test,yes, please\nr3,B,test,gone"', 'r2,A,test,yes, please"', 'r2,A,test\nr3,B,test,gone"']
)
def test_a_quote_that_swallows_a_ragged_row(swallowed):
    with pytest.raises(AuditError, match=r"m\.csv:2: a quote opens"):
        rows_of(table_of_text(f'id,speaker,split,text\nr1,A,train,"so\n{swallowed}\nr4,C,test,ok\n'))


def test_prose_with_commas_may_wrap():
    text = "One\nwell, then, so, it goes\nend"
    assert rows_of(table_of_text(f'id,speaker,split,text\nr1,A,train,"{text}"\n')) == [["r1", "A", "train", text]]


@pytest.mark.parametrize(
    ("cell", "meaning"),
    [
        (r'"Al \"Doc\" Lee"', 'Al "Doc" Lee'),
        (r'"5\", or \\6"', r'5", or \6'),
        (r'"\"a\""', '"a"'),
        ('"C:\\data\\"', "C:\\data\\"),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_nothing_else_makes_sense(cell, meaning):
    text = f"id,speaker\nr1,{cell}\nr2,\\\\bob\n"
    assert rows_of(table_of_text(text)) == [["r1", meaning], ["r2", "\\\\bob"]]
    assert dict(table_of_text(text).whole())["speaker"].to_pylist() == [meaning, "\\\\bob"]


def test_a_merged_cell_fills_its_rows_and_a_merged_title_stays_a_title():
    book = openpyxl.Workbook()
    for row in (["My\nsplit"], ["speaker", "split"], ["ann", "train"], [None, "test"], ["bob", "test"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("A3:A4")
    book.save("m.xlsx")
    assert audit("m.xlsx", missing="exclude") == ({"train": 1, "test": 2}, 1)


def test_the_advice_on_encoding_names_the_file():
    with pytest.raises(AuditError, match=r"--encoding 'my data\.csv=cp1252'"):
        audit(save("my data.csv", "speaker\nJosé\n".encode("cp1252")))


def lists(train, test):
    return [save("train.txt", train), save("test.txt", test)]


@pytest.mark.parametrize(
    ("train", "test"),
    [("a 1\nb 0\n", "a 0\n"), ("1 2 3\n4\n", "2 5\n6\n"), ("a,1\nb,0\n", "c,0\n"), ("a cat\nb dog\n", "a dog\n")],
)
def test_a_line_of_several_fields_is_no_identity(train, test):
    with pytest.raises(AuditError, match=r"train\.txt:1: this line has several fields"):
        audit(lists(train, test), key="id")


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("Ann and Bob\nAnn Lee\n", "Lee, Ann\n"),
        ("Patient 1\nPatient 2\n", "Patient 3\n"),
        ("ann lee\nbo\n", "cy lee\n"),
    ],
)
def test_a_name_with_spaces_is_one_identity(train, test):
    assert audit(lists(train, test), key="id") == CLEAN


def test_lines_with_spaces_may_join_a_table_or_be_derived_from():
    files = lists("a 1\nb 2\n", "c 3\n")
    assert audit(files, key="id", members={"id": ["a 1", "b 2", "c 3"], "site": ["x", "y", "z"]}) == CLEAN
    assert audit(files, derive="name=@line:(.+)", key="name") == CLEAN


SPEAKERS = "speaker,x\na,1\na,1\nb,1\nb,1\n"


def audit_positions(test, members=SPEAKERS):
    return audit({"test": test}, members=save("m.csv", members), id="@row", rest="train")


@pytest.mark.parametrize("saved_as", ["test.npy", "test.json"])
def test_a_mask_must_be_as_long_as_the_table(saved_as):
    def saved(mask):
        return save(saved_as, np.array(mask) if saved_as.endswith("npy") else mask)

    assert audit_positions(saved([False, False, True, True])) == ({"train": 2, "test": 2}, 0)
    with pytest.raises(AuditError, match=r"a mask of 3 rows, but m\.csv has 4"):
        audit_positions(saved([False, False, True]))


def test_zeros_and_ones_are_positions_only_without_repeats():
    assert audit_positions(save("test.json", [0, 1])) == ({"train": 2, "test": 2}, 0)
    with pytest.raises(AuditError, match="may be a mask"):
        audit_positions(save("test.npy", np.array([0, 1, 0, 1])))
    with pytest.raises(AuditError, match="may be a mask"):
        groupaudit.check(save("m.csv", SPEAKERS), splits=[([2, 3], [1, 1, 0, 0])])


def test_savetxt_numbers_are_written_again_as_they_are_read():
    np.savetxt("ids.txt", [3, 12], header="some ids")
    table = read_table("ids.txt")
    assert rows_of(table) == [["3"], ["12"]]
    assert [table.line(0), table.line(1)] == [2, 3]


@pytest.mark.parametrize("line", [",", "", "speaker,x"])
def test_a_skipped_line_could_shift_positions(line):
    members = SPEAKERS.replace("a,1\n", f"a,1\n{line}\n", 1)
    with pytest.raises(AuditError, match=r"m\.csv:3: this line is no row"):
        audit_positions(save("test.json", [2, 3]), members)
    with pytest.raises(AuditError, match=r"m\.csv:3: this line is no row"):
        groupaudit.check("m.csv", splits=[([0, 1], [2, 3])])


def test_wrapped_cells_and_lines_after_the_rows_shift_nothing():
    members = SPEAKERS.replace("a,1", 'a,"one\ntwo"') + ",\n\n"
    assert audit_positions(save("test.json", [2, 3]), members) == ({"train": 2, "test": 2}, 0)


def test_an_index_holds_positions_only_if_the_data_has_no_labels():
    frame = pd.DataFrame({"speaker": list("abab")}).sort_values("speaker")
    splits = [(pd.Index([0, 1]), pd.Index([2, 3]))]
    assert groupaudit.check(frame.reset_index(drop=True), splits=splits).passed
    frame.to_parquet("m.parquet")
    for data in (frame, "m.parquet"):
        with pytest.raises(AuditError, match="a pandas index"):
            groupaudit.check(data, splits=splits)
