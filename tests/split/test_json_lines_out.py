import datetime
import decimal
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

RECORDS = [
    {"user": {"id": "A"}, "n": 1, "mixed": 7, "turns": [{"text": 'a "b"\n\\ é \ud83d'}], "gone": None},
    {"user": {"id": "B"}, "n": 1.5, "mixed": "7", "turns": []},
    {"user": {"id": "C", "age": 3}, "n": 12345678901234567890123, "mixed": [1, {"a": None}], "turns": None},
]


def written(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("copies", [1, 20_000])
def test_json_comes_out_as_it_went_in(project, copies):
    lines = [json.dumps(record) for record in RECORDS] * copies
    Path("m.jsonl").write_text("\n".join(lines))
    assert project("split m.jsonl -k user.id --folds 3 -o out.jsonl").code == 0
    rows = written("out.jsonl")
    assert {row.pop("fold") for row in rows} == {0, 1, 2}
    assert list(map(json.dumps, rows)) == lines
    assert project("check out.jsonl -k user.id").code == 0


def test_typed_columns_keep_their_types(project):
    columns = {
        "user": pa.array(["A", 'B\t"']).dictionary_encode(),
        "number": [1.0, float("-inf")],
        "flag": [True, None],
        "price": [decimal.Decimal("1.50"), None],
        "day": [datetime.date(2024, 1, 2), None],
        "boxes": [[[1, None], []], None],
        "record": [{"a": [1.5], "b": None}, None],
        "counts": pa.array([[("w", 1)], None], pa.map_(pa.string(), pa.int8())),
    }
    pq.write_table(pa.table(columns), "m.parquet")
    assert project("blocks m.parquet -o out.jsonl.gz").code == 0
    assert gzip.decompress(Path("out.jsonl.gz").read_bytes()).decode().splitlines() == [
        '{"user": "A", "number": 1.0, "flag": true, "price": 1.50, "day": "2024-01-02", "boxes": [[1, null], []], '
        '"record": {"a": [1.5], "b": null}, "counts": [{"key": "w", "value": 1}], "block": 0}',
        '{"user": "B\\t\\"", "number": -Infinity, "flag": null, "price": null, "day": null, "boxes": null, '
        '"record": null, "counts": null, "block": 1}',
    ]


def test_files_of_two_formats_become_one(project):
    files = {"train.jsonl": '{"user": 1, "a": [1]} / {"user": 2}', "test.csv": "user,b / 2,x / 3,y"}
    assert project("repair train.jsonl test.csv --strategy drop-train -o out.jsonl", files).code == 0
    assert written("out.jsonl") == [
        {"user": 1, "a": [1], "b": None, "split": "train"},
        {"user": 2, "b": None, "split": "excluded"},
        {"user": "2", "b": "x", "split": "test"},
        {"user": "3", "b": "y", "split": "test"},
    ]


def test_what_json_cannot_hold_is_refused(project):
    pq.write_table(pa.table({"user": ["A", "B"], "audio": [b"\xff", b"\x00"]}), "m.parquet")
    assert "JSON cannot hold the binary values" in project.text("split m.parquet --folds 2 -o out.jsonl").err
    assert "Two columns have one name" in project.text("blocks m.csv -o out.jsonl", "user,x,x / A,1,2").err
    assert not Path("out.jsonl").exists()
