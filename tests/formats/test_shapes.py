"""One split gives one result, however it was saved."""

import io
import json
import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from layouts import SHAPES, by_side, random_split
from saving import audit, counts, json_lines, read_table, save, scratch_folder, spreadsheet  # noqa: F401

import groupaudit
from groupaudit.cli.running import run
from groupaudit.errors import AuditError


@pytest.mark.parametrize(("size", "leaks"), [(20, 0), (60, 2), (100, 4)])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_counts(shape, size, leaks, capsys):
    rows = random_split(seed=leaks, size=size, leaks=leaks)
    sides = by_side(rows)
    speakers_by_side = [{row.speaker for row in own} for own in sides.values()]
    leaked = {row.speaker for row in rows if sum(row.speaker in speakers for speakers in speakers_by_side) > 1}

    code = run(["check", *SHAPES[shape](rows), "-f", "json"])

    report = json.loads(capsys.readouterr().out)
    (split,) = report["splits"]
    errors = [(finding["rule"], finding["rows"]) for finding in report["findings"] if finding["severity"] == "error"]
    assert counts(report) == ({side: len(own) for side, own in sides.items()}, len(leaked))
    assert [side["groups"] for side in split["sides"]] == [{"speaker": len(speakers)} for speakers in speakers_by_side]
    if leaks:
        leaked_rows = sum(row.speaker in leaked for row in rows)
        assert (code, report["verdict"], errors) == (1, "fail", [("identity-overlap", leaked_rows)])
    else:
        assert (code, report["verdict"], errors) == (0, "pass", [])


def test_stdin_is_a_table(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"speaker;split\na;train\na;test\n")))
    assert audit("-") == ({"train": 1, "test": 1}, 1)


IDENTIFIER = uuid.UUID(int=7919**9)
SAME_VALUE = {
    "dictionary": (pa.array(["a", "b"]).dictionary_encode(), "a"),
    "string view": (pa.array(["a", "b"], pa.string_view()), "a"),
    "text beside other bytes": (pa.array(["é".encode(), b"\xff"]), "é"),
    "uuid": (pa.array([IDENTIFIER.bytes, bytes(16)], pa.uuid()), str(IDENTIFIER)),
    "decimal zero": (pa.array([Decimal(0), Decimal(1)], pa.decimal128(38, 10)), "0"),
    "long decimal": (pa.array([Decimal(10**17 + 1), Decimal(1)], pa.decimal128(38, 10)), str(10**17 + 1)),
    "boolean": (pa.array([True, False]), "true"),
    "float16": (pa.array(np.array([12, 2.5], np.float16)), "12"),
    "float32": (pa.array([1.1, 2], pa.float32()), "1.1"),
    "uint64": (pa.array([2**63 + 1, 2**63 + 2], pa.uint64()), str(2**63 + 1)),
    "timestamp": (pa.array([datetime(2020, 1, 2), datetime(2020, 1, 2, 3)]), "2020-01-02"),
    "lists of lists": (pa.array([[["x"], ["a"]], [["b"]]]), "a"),
    "list view": (pa.array([["x", "a"], ["b"]], pa.list_view(pa.string())), "a"),
}


@pytest.mark.parametrize("kind", SAME_VALUE)
def test_a_typed_value_is_its_text(kind):
    column, text = SAME_VALUE[kind]
    table = pa.table({"speaker": column})
    test = save("test.csv", f"speaker\n{text}\n")
    forms = [table]
    if not kind.endswith("view"):  # Old versions of Arrow cannot save a view.
        forms.append(save("train.parquet", table))
    for train in forms:
        assert audit({"train": train, "test": test}, key=["speaker"]) == ({"train": 2, "test": 1}, 1)


@pytest.mark.parametrize(
    "speakers",
    [
        [7, "b", "7"],
        [7.0, "b", 7],
        [2**70, 1, 2**70],
        ["a", "b", ["z", "a"]],
        [["a", 1], ["b"], ["1"]],
        ["a\udcff", "b", "a\udcff"],
        [date(2020, 1, 1), datetime(2020, 1, 1, 5), date(2020, 1, 1)],
    ],
)
def test_mixed_objects_keep_their_values(speakers):
    frame = pd.DataFrame({"speaker": pd.Series(speakers, dtype=object), "split": ["train", "train", "test"]})
    report = groupaudit.check(frame).to_dict()
    assert [(finding["rule"], finding["rows"]) for finding in report["findings"]] == [("identity-overlap", 2)]


def test_frames_and_sequences():
    frame = pd.DataFrame({"speaker": pd.array([2**60 + 1, 2**60 + 2, 2**60 + 1]), "split": ["train", "train", "test"]})
    frame.set_index("speaker").to_parquet("indexed.parquet")
    for data in (
        frame.astype("category"),
        frame.set_index(["speaker", "split"]),
        frame.set_axis(pd.MultiIndex.from_product([frame.columns, [""]]), axis=1),
        "indexed.parquet",
        {"train": frame.speaker[:2], "test": frame.speaker[2:]},
        {"train": {1, 2}, "test": {2}},
    ):
        assert audit(data, id="speaker") == ({"train": 2, "test": 1}, 1)


ANN = {"speaker": "a"}
BOB = {"speaker": "b"}
ONE_LEAK = {
    "empty Spark parts": {
        "d/split=train/part-0.csv": "speaker\na\nb\n",
        "d/split=test/part-0.json": ANN,
        "d/split=test/part-1.json": "",
        "d/_SUCCESS": "",
        "d/_temporary/part-0.csv": "speaker\nz\n",
    },
    "hub card and lock file": {
        "d/data/train-0.json": [ANN, BOB],
        "d/data/test-0.json": [ANN],
        "d/dataset_infos.json": {"default": {"splits": {}}},
        "d/~$notes.xlsx": "",
    },
    "one record with a list": {"d/train.json": [ANN, BOB], "d/test.json": {**ANN, "tags": ["x", "y"]}},
    "sides on a JSON line": {"d/m.jsonl": {"train": ["a", "b"], "test": ["a"]}},
    "one id with spaces": {"d/train.txt": "Ann Mary Lee\nb\n", "d/test.txt": "Ann Mary Lee\n"},
    "table in a text file": {"d/m.txt": "Speakers\nspeaker,split\na,train\nb,train\na,test\n"},
    "booleans before their index": {
        "d/m.parquet": pa.table({"train": [1, 1], "test": [1, 0], "__index_level_0__": ["a", "b"]})
    },
    "sheet with wrapped cells": {
        "d/m.xlsx": spreadsheet(
            [["speaker", "split", "a,\nb"], ["a", "train", "x\ny,z,w"], ["b", "train"], ["a", "test"]]
        )
    },
    "sheet of one column": {"d/train.xlsx": spreadsheet([["speaker"], ["a"], ["b;c"]]), "d/test.json": [ANN]},
}


@pytest.mark.parametrize("case", ONE_LEAK)
def test_no_row_is_lost(case):
    for path, content in ONE_LEAK[case].items():
        save(path, content)
    assert audit("d", id="speaker") == ({"train": 2, "test": 1}, 1)


def test_media_names_may_start_with_an_underscore():
    for path in ("train/a/1.jpg", "test/a/_DSC2.JPG", "test/b/_clip/3.jpg", "test/b/._4.jpg", "test/a/_DSC2.xmp"):
        save(f"d/{path}", "")
    report = groupaudit.check("d", derive=[r"speaker=id:[/\\]([ab])[/\\]"]).to_dict()
    assert counts(report) == ({"train": 1, "test": 2}, 1)
    assert [Path(path).name for path in report["skipped_files"]] == ["_DSC2.xmp"]


def test_fields_of_records_after_a_null():
    rows = [{"by": [None, {"name": "a"}], "split": side} for side in ("train", "test")]
    assert audit(save("m.json", rows), key=["by.name"]) == ({"train": 1, "test": 1}, 1)


@pytest.mark.parametrize("field", ["tags", "by.name"])
def test_a_json_null_among_lists_is_a_null_list(field):
    records = [{"tags": ["a"], "by": [{"name": "a"}]}, {"tags": None, "by": None}, {"tags": [], "by": []}]
    for path in (save("m.jsonl", json_lines(records)), save("m.parquet", pa.Table.from_pylist(records))):
        (piece,) = read_table(path).pieces(field)
        assert piece().to_pylist() == [["a"], None, []]


def test_parquet_is_known_by_its_first_bytes_and_read_on_demand():
    table = read_table(save("m.csv", pa.table({"speaker": ["a"]})))
    assert (table.shape, table.reads_on_demand) == ("Parquet", True)
    assert not read_table(save("m.csv", "speaker\na\n")).reads_on_demand


TWO_SIDES = {"d/train.json": [ANN], "d/test.json": [BOB]}
REFUSED = {
    "one line of several values": {"d/train.txt": "1,2,3\n", "d/test.txt": "3\n4\n"},
    "train.txt:2: this line has several fields": {"d/train.txt": "a\nb\t1\n", "d/test.txt": "b\n"},
    "nor is it a list of ids": {"d/train.txt": "['a', 'b']\n", "d/test.txt": "b\n"},
    "is one value, not a list": {"d/m.json": {"train": ["a"], "val": ["b"], "test": "a"}},
    "one key twice": {"d/m.json": '{"train": ["a"], "test": ["a"], "test": ["b"]}'},
    "m.jsonl:2: this is not valid JSON": {"d/m.jsonl": '{"speaker": "a"}\n{"speaker": "b"},{"speaker": "c"}\n'},
    "one with no name": {"d/m.csv": "train,test,\na,b,a\nc,d,\n"},
    "several values in a cell": {"d/m.parquet": pa.table({"train": [["a", "b"]], "test": [["a"]]})},
    "val.h5 could hold rows of a side": {**TWO_SIDES, "d/val.h5": "x"},
    "contradicts its folder": {"d/split=test/0.csv": "speaker,split\nb,test\na,train\n"},
    "part-0.csv is empty": {**TWO_SIDES, "d/val/part-0.csv": ""},
    "2 sheets with data": {"d/m.xlsx": spreadsheet([["speaker"], ["a"]], [["speaker"], ["a"]])},
    "2 columns are named": {"d/m.parquet": pa.table([["a"], ["b"], ["train"]], names=["speaker", "speaker", "split"])},
    "bytes that are not UTF-8": {
        **TWO_SIDES,
        "d/val.parquet": pa.table({"speaker": pa.array([b"\xff"]).view(pa.string())}),
    },
    "pickled objects": {**TWO_SIDES, "d/val.npy": np.array([ANN])},
    "Git LFS pointer": {**TWO_SIDES, "d/val.parquet": "version https://git-lfs.github.com/spec/v1\n"},
    "though no side word says so": {**TWO_SIDES, "d/extra.json": [ANN]},
    "may be a further side": {**TWO_SIDES, "d/train_val.json": [ANN]},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_could_hide_a_leak_is_refused(cause):
    for path, content in REFUSED[cause].items():
        save(path, content)
    with pytest.raises(AuditError, match=cause):
        groupaudit.check("d", id="speaker")
