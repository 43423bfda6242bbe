"""One split gives one result, however it was saved."""

import csv
import gzip
import io
import json
import random
import uuid
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import groupaudit
from groupaudit.cli.running import run
from groupaudit.errors import AuditError

SIDES = ("train", "val", "test")


class Row(NamedTuple):
    id: str
    speaker: str
    split: str


Rows = Sequence[Row]


def random_split(seed: int, size: int, leaks: int) -> list[Row]:
    rng = random.Random(seed)
    speakers = [row if row < 3 else rng.randrange(3 + size // 5) for row in range(size)]
    moved = set(rng.sample(range(3, size), leaks))
    return [
        Row(f"r{row}", f"é{speaker}", SIDES[(speaker + (row in moved)) % 3]) for row, speaker in enumerate(speakers)
    ]


def save(path: str, content: Any) -> str:
    """Bytes, text, an Arrow table, an array, or else JSON."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, pa.Table):
        pq.write_table(content, path, row_group_size=max(2, len(content) // 4))
    elif isinstance(content, np.ndarray):
        np.save(path, content)
    else:
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def delimited(rows: Iterable[Iterable[Any]], **dialect: Any) -> str:
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def spreadsheet(*sheets: Iterable[Sequence[Any]]) -> bytes:
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def _csv(rows: Rows, **dialect: Any) -> str:
    return delimited([Row._fields, *rows], **dialect)


def _arrow(rows: Rows) -> pa.Table:
    return pa.table(list(map(list, zip(*rows, strict=True))), names=Row._fields)


def _sides(rows: Rows, cell: Callable[[Row], Any] = lambda row: row.id) -> dict[str, list[Any]]:
    return {side: [cell(row) for row in rows if row.split == side] for side in SIDES}


def _each_side(rows: Rows, path: str, content: Callable[[Rows], Any]) -> list[str]:
    return [save(path.format(side), content(own)) for side, own in _sides(rows, lambda row: row).items()]


def _members(rows: Rows) -> list[str]:
    return ["-m", save("members.parquet", _arrow(rows).drop_columns("split"))]


def _folder(rows: Rows, path: str, content: Callable[[Rows], Any]) -> list[str]:
    _each_side(rows, f"data/{path}", content)
    return ["data"]


def _media(rows: Rows) -> list[str]:
    for side in SIDES:
        Path("data", side).mkdir(parents=True)
    for row in rows:
        Path(f"data/{row.split}/{row.speaker}_{row.id}.wav").touch()
    return ["data", "--derive", "speaker=id:([^/]+)_r"]


def _positions(rows: Rows) -> list[int]:
    return [int(row.id[1:]) for row in rows]


SHAPES: dict[str, Callable[[Rows], list[str]]] = {
    "csv": lambda rows: [save("m.csv", _csv(rows))],
    "tsv": lambda rows: [save("m.tsv", _csv(rows, delimiter="\t"))],
    "gzip": lambda rows: [save("m.csv.gz", gzip.compress(_csv(rows).encode(), 1))],
    "utf-16": lambda rows: [save("m.csv", _csv(rows).encode("utf-16")), "--encoding", "utf-16"],
    "export": lambda rows: [
        save("m.csv", "\ufeffSpeakers;;\r\n;;\r\n" + _csv(rows, delimiter=";", lineterminator="\r\n") + ";;\r\n")
    ],
    "multi-line cells": lambda rows: [
        save("m.csv", delimited([(*Row._fields, "text"), *((*row, 'a "b"\nc') for row in rows)]))
    ],
    "xlsx": lambda rows: [save("m.xlsx", spreadsheet([["Speakers"], [], Row._fields, *map(tuple, rows)]))],
    "parquet": lambda rows: [save("m.parquet", _arrow(rows))],
    "json lines": lambda rows: [save("m.jsonl", "".join(json.dumps(row._asdict()) + "\n" for row in rows))],
    "json records": lambda rows: [save("m.json", [row._asdict() for row in rows])],
    "json nested": lambda rows: [
        save("m.json", [{"id": row.id, "audio": {"by": [row.speaker]}, "split": row.split} for row in rows]),
        *("--key", "speaker=audio.by"),
    ],
    "coco": lambda rows: [save("m.json", {"images": [row._asdict() for row in rows], "annotations": []})],
    "json sides": lambda rows: [save("m.json", _sides(rows, lambda row: {"id": row.id, "speaker": row.speaker}))],
    "json folds": lambda rows: [save("m.json", [_sides(rows)]), *_members(rows)],
    "json indices": lambda rows: [*_each_side(rows, "{}.json", _positions), *_members(rows), "--id", "@row"],
    "npy indices": lambda rows: [
        *_each_side(rows, "{}.npy", lambda own: np.array(_positions(own))),
        *(*_members(rows), "--id", "@row"),
    ],
    "id lists": lambda rows: [
        *_each_side(rows, "{}.txt", lambda own: delimited(row[:1] for row in own)),
        *_members(rows),
    ],
    "kaldi": lambda rows: [
        *_each_side(rows, "{}/utt2spk", lambda own: delimited((row[:2] for row in own), delimiter=" ")),
        *("--columns", "id,speaker"),
    ],
    "wide": lambda rows: [save("m.csv", delimited([SIDES, *zip_longest(*_sides(rows).values())])), *_members(rows)],
    "wide booleans": lambda rows: [
        save("m.csv", delimited([("", *SIDES), *((row.id, *(row.split == side for side in SIDES)) for row in rows)])),
        *_members(rows),
    ],
    "hive": lambda rows: _folder(rows, "split={}/part-0.parquet", lambda own: _arrow(own).drop_columns("split")),
    "hub": lambda rows: _folder(rows, "{}-00000-of-00001.parquet", lambda own: _arrow(own).drop_columns("split")),
    "media": _media,
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def counts(report: dict[str, Any]) -> tuple[dict[str, int], int]:
    """The rows of each side, and how many identities leak."""
    (split,) = report["splits"]
    leaks = sum(finding["identities"] for finding in report["findings"] if finding["rule"] == "identity-overlap")
    return {side["name"]: side["rows"] for side in split["sides"]}, leaks


def audit(data: Any, **options: Any) -> tuple[dict[str, int], int]:
    return counts(groupaudit.check(data, **options).to_dict())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_counts(shape: str, seed: int, capsys: pytest.CaptureFixture[str]) -> None:
    rows = random_split(seed, 20 + 40 * seed, leaks=2 * seed)
    speakers = _sides(rows, lambda row: row.speaker)
    leaked = {row.speaker for row in rows if sum(row.speaker in own for own in speakers.values()) > 1}

    code = run(["check", *SHAPES[shape](rows), "-f", "json"])

    report = json.loads(capsys.readouterr().out)
    assert (code, report["verdict"]) == ((1, "fail") if seed else (0, "pass"))
    assert counts(report) == ({side: len(own) for side, own in speakers.items()}, len(leaked))
    assert [side["groups"] for side in report["splits"][0]["sides"]] == [
        {"speaker": len(set(own))} for own in speakers.values()
    ]
    assert [(finding["rule"], finding["rows"]) for finding in report["findings"] if finding["severity"] == "error"] == (
        [("identity-overlap", sum(row.speaker in leaked for row in rows))] if seed else []
    )


def test_stdin_is_a_table(monkeypatch: pytest.MonkeyPatch) -> None:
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
def test_a_typed_value_is_its_text(kind: str) -> None:
    column, text = SAME_VALUE[kind]
    table, test = pa.table({"speaker": column}), save("test.csv", f"speaker\n{text}\n")
    for train in (
        [table] if kind.endswith("view") else [table, save("train.parquet", table)]
    ):  # old Arrow saves no views
        assert audit({"train": train, "test": test}) == ({"train": 2, "test": 1}, 1)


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
def test_mixed_objects_keep_their_values(speakers: list[Any]) -> None:
    frame = pd.DataFrame({"speaker": pd.Series(speakers, dtype=object), "split": ["train", "train", "test"]})
    report = groupaudit.check(frame).to_dict()
    assert [(finding["rule"], finding["rows"]) for finding in report["findings"]] == [("identity-overlap", 2)]


def test_frames_and_sequences() -> None:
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


A, B = {"speaker": "a"}, {"speaker": "b"}
ONE_LEAK: dict[str, dict[str, Any]] = {
    "empty Spark parts": {
        "d/split=train/part-0.csv": "speaker\na\nb\n",
        "d/split=test/part-0.json": A,
        "d/split=test/part-1.json": "",
        "d/_SUCCESS": "",
        "d/_temporary/part-0.csv": "speaker\nz\n",
    },
    "hub card and lock file": {
        "d/data/train-0.json": [A, B],
        "d/data/test-0.json": [A],
        "d/dataset_infos.json": {"default": {"splits": {}}},
        "d/~$notes.xlsx": "",
    },
    "one record with a list": {"d/train.json": [A, B], "d/test.json": {**A, "tags": ["x", "y"]}},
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
    "sheet of one column": {"d/train.xlsx": spreadsheet([["speaker"], ["a"], ["b;c"]]), "d/test.json": [A]},
}


@pytest.mark.parametrize("case", ONE_LEAK)
def test_no_row_is_lost(case: str) -> None:
    for path, content in ONE_LEAK[case].items():
        save(path, content)
    assert audit("d", id="speaker") == ({"train": 2, "test": 1}, 1)


def test_media_names_may_start_with_an_underscore() -> None:
    for path in ("train/a/1.jpg", "test/a/_DSC2.JPG", "test/b/_clip/3.jpg", "test/b/._4.jpg", "test/b/5.cr2"):
        save(f"d/{path}", "")
    report = groupaudit.check("d", derive=[r"speaker=id:[/\\]([ab])[/\\]"]).to_dict()
    assert counts(report) == ({"train": 1, "test": 2}, 1)
    assert [Path(path).name for path in report["skipped_files"]] == ["5.cr2"]


def test_fields_of_records_after_a_null() -> None:
    rows = [{"by": [None, {"name": "a"}], "split": side} for side in ("train", "test")]
    assert audit(save("m.json", rows), key=["by.name"]) == ({"train": 1, "test": 1}, 1)


TWO_SIDES = {"d/train.json": [A], "d/test.json": [B]}
REFUSED: dict[str, dict[str, Any]] = {
    "one line of several values": {"d/train.txt": "1,2,3\n", "d/test.txt": "3\n4\n"},
    "train.txt:2: this line has several fields": {"d/train.txt": "a\nb\t1\n", "d/test.txt": "b\n"},
    "nor is it a list of ids": {"d/train.txt": "['a', 'b']\n", "d/test.txt": "b\n"},
    "is one value, not a list": {"d/m.json": {"train": ["a"], "val": ["b"], "test": "a"}},
    "one key twice": {"d/m.json": '{"train": ["a"], "test": ["a"], "test": ["b"]}'},
    "m.jsonl:2: this is not valid JSON": {"d/m.jsonl": '{"speaker": "a"}\n{"speaker": "b"},{"speaker": "c"}\n'},
    "one with no name": {"d/m.csv": "train,test,\na,b,a\nc,d,\n"},
    "several values in a cell": {"d/m.parquet": pa.table({"train": [["a", "b"]], "test": [["a"]]})},
    "bz2 files are not read": {**TWO_SIDES, "d/val.csv.bz2": "BZh"},
    "contradicts its folder": {"d/split=test/0.csv": "speaker,split\nb,test\na,train\n"},
    "part-0.csv is empty": {**TWO_SIDES, "d/val/part-0.csv": ""},
    "2 sheets with data": {"d/m.xlsx": spreadsheet([["speaker"], ["a"]], [["speaker"], ["a"]])},
    "2 columns are named": {"d/m.parquet": pa.table([["a"], ["b"], ["train"]], names=["speaker", "speaker", "split"])},
    "bytes that are not UTF-8": {
        **TWO_SIDES,
        "d/val.parquet": pa.table({"speaker": pa.array([b"\xff"]).view(pa.string())}),
    },
    "pickled objects": {**TWO_SIDES, "d/val.npy": np.array([A])},
    "Git LFS pointer": {**TWO_SIDES, "d/val.parquet": "version https://git-lfs.github.com/spec/v1\n"},
    "has no side in its name": {**TWO_SIDES, "d/extra.json": [A]},
    "is named for two sides": {**TWO_SIDES, "d/train_val.json": [A]},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_could_hide_a_leak_is_refused(cause: str) -> None:
    for path, content in REFUSED[cause].items():
        save(path, content)
    with pytest.raises(AuditError, match=cause):
        groupaudit.check("d", id="speaker")
