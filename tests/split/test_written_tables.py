"""A written table has every field and cell as it was, or is refused."""

import csv
import gzip
import json
import os
import random
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from saving import audit, delimited, json_lines, read_table, save, scratch_folder, spreadsheet  # noqa: F401

import groupaudit
from groupaudit.errors import AuditError
from groupaudit.formats.table import ReadOptions
from groupaudit.formats.typed.objects import read_object
from groupaudit.formats.writing.cells import stack
from groupaudit.formats.writing.tables import has_column, write_table

SEEDS = range(4 * int(os.environ.get("GROUPAUDIT_FUZZ", "1")))
OUTPUTS = ["o.parquet", "o.csv", "o.tsv", "o.csv.gz"]
SCRAPS = ["a", "é", "e\u0301", "007", "1.0", "1.10", "NA", "null", " ", '"', '""', ",", ";", "|", "\t", "#", "\\", "'"]
LINE_ENDS = ["\n", "\r\n", "\r"]


def rewrite(tables, output):
    """Write tables as `split` does, with a side for every row."""
    columns = stack([(table.rows, table.whole()) for table in loaded(tables)])
    sides = pa.repeat("train", sum(table.rows for table in tables))
    write_table(output, [*columns, ("split", sides)], sources=tables)
    return output


def loaded(tables):
    for table in tables:
        table.load([])
    return tables


def load(path):
    """Read a written file with other programs than ours, as a list of cells for each heading."""
    if path.endswith(".parquet"):
        table = parquet.read_table(path)
        return {name: python_values(table[name]) for name in table.column_names}
    opener = gzip.open if path.endswith(".gz") else open
    with opener(path, "rt", newline="", encoding="utf-8") as file:
        headings, *rows = csv.reader(file, delimiter="\t" if ".tsv" in path else ",")
    return {heading: list(cells) for heading, *cells in zip(headings, *rows, strict=True)}


def python_values(column):
    if isinstance(column.type, pa.JsonType):
        return [None if text is None else json.loads(text) for text in column.to_pylist()]
    return column.to_pylist()


def rewritten(path, content, output, **options):
    return load(rewrite([read_table(save(path, content), **options)], output))


def random_text(rng, scraps):
    return "".join(rng.choices(scraps, k=rng.randrange(5)))


def as_rows(columns):
    return [list(row) for row in zip(*columns.values(), strict=True)]


def as_records(columns):
    return [dict(zip(columns, row, strict=True)) for row in as_rows(columns)]


def text_table(form, columns):
    """Save columns of text in one form, and read them."""
    rows = as_rows(columns)
    with_header = [list(columns), *rows]
    leading = ("speaker",)
    if form == "frame":
        table = read_object(pd.DataFrame(columns), ReadOptions(), "frame")
        return table
    if form == "arrays":
        return read_table(save("i.json", rows), columns=leading)
    if form == "npy":
        return read_table(save("i.npy", np.array(rows)), columns=leading)
    if form == "plain":
        return read_table(save("i.txt", "".join("\t".join(row) + "\n" for row in rows)), columns=leading)
    contents = {
        "csv": delimited(with_header, lineterminator="\r\n"),
        "tsv": delimited(with_header, lineterminator="\r\n", delimiter="\t", quoting=csv.QUOTE_ALL),
        "jsonl": json_lines(as_records(columns)),
        "json": columns,
        "parquet": pa.table(columns),
        "xlsx": spreadsheet(with_header),
    }
    return read_table(save(f"i.{form}", contents[form]))


def scraps_for(form):
    """Return the scraps of text that a form can hold."""
    if form == "plain":
        return [scrap for scrap in SCRAPS if scrap != "\t"]
    if form == "xlsx":
        return [f"{scrap}." for scrap in [*SCRAPS, "\n"]]  # openpyxl does not save a cell of only white space.
    return SCRAPS + LINE_ENDS


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", ["csv", "tsv", "jsonl", "json", "arrays", "parquet", "xlsx", "npy", "plain", "frame"])
def test_random_text_comes_back_as_it_was(form, seed):
    rng = random.Random(f"{form} {seed}")
    columns = {"speaker": [f"s{rng.randrange(5)}" for _ in range(12)]}
    for heading in ("column_2", "column_3", "column_4", "column_5"):
        columns[heading] = [random_text(rng, scraps_for(form)) for _ in range(12)]
    table = text_table(form, columns)
    expected = {**columns, "split": ["train"] * 12}

    for output in OUTPUTS:
        rewrite([table], output)
        assert {name: cells.to_pylist() for name, cells in read_table(output).whole()} == expected
        if not (table.quotes_are_text and output == "o.tsv"):
            assert load(output) == expected


def random_maker(rng, depth):
    """Return a function that makes the JSON values of one column, which now and then has mixed types."""
    singles = [
        lambda: random_text(rng, SCRAPS + LINE_ENDS),
        lambda: rng.randrange(-(2**63), 2**63),
        lambda: rng.random() * 10 ** rng.randrange(-9, 20),
        lambda: rng.random() < 0.5,
    ]
    if not depth:
        return rng.choice(singles)
    first = random_maker(rng, depth - 1)
    second = random_maker(rng, depth - 1)
    return rng.choice(
        [
            first,
            lambda: [first() for _ in range(rng.randrange(3))],
            lambda: {"a": first(), "b": rng.choice([second(), None])},
            lambda: dict.fromkeys(rng.sample("abc", rng.randrange(3)), first()),
            lambda: [first(), None, second()],
        ]
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_json_keeps_its_types_and_nesting(seed):
    rng = random.Random(seed)
    columns = {"speaker": list("aabbcc")}
    for number in range(30):
        make = random_maker(rng, depth=3)
        columns[f"c{number}"] = [None if rng.random() < 0.3 else make() for _ in range(6)]
    records = as_records(columns)
    files = [save("1.jsonl", json_lines(records[:2])), save("2.json", records[2:])]

    found = load(rewrite(list(map(read_table, files)), "o.parquet"))

    for name, values in columns.items():
        assert json.dumps(found[name], sort_keys=True) == json.dumps(values, sort_keys=True)


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["1", "null", "-2"], [1, None, -2]),
        (["1", "2.5", "1e-07", "0.00001"], [1.0, 2.5, 1e-07, 1e-05]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["9223372036854775808", "1"], ["9223372036854775808", "1"]),
        (["9007199254740993", "0.5"], ["9007199254740993", "0.5"]),
        (["7", '"7"', "true", '""', "null"], ["7", "7", "true", "", None]),
    ],
)
def test_a_json_number_is_a_number_unless_that_would_change_it(spellings, expected):
    text = "".join(f'{{"x": {spelling}}}\n' for spelling in spellings)
    assert repr(rewritten("i.jsonl", text, "o.parquet")["x"]) == repr(expected)


@pytest.mark.parametrize("output", ["o.parquet", "o.csv"])
def test_a_dotted_name_is_a_column_of_its_own(output):
    found = rewritten("i.json", [{"x": "a", "x.1": "b"}], output)
    assert (found["x"], found["x.1"]) == (["a"], ["b"])


def test_in_csv_each_field_of_a_record_is_a_column():
    records = [{"audio": {"path": "a.wav", "by": {"name": "ann"}}}, {"audio": None}]
    found = rewritten("i.json", records, "o.csv")
    assert (found["audio.path"], found["audio.by.name"]) == (["a.wav", ""], ["ann", ""])


def test_a_field_in_a_list_of_records_needs_no_column_of_its_own():
    columns = read_table(save("i.json", [{"By": [{"name": "a"}]}])).whole()
    assert has_column(columns, "by.name")
    assert not has_column(columns, "by.age")


IDENTIFIER = uuid.UUID(int=7919**9)
SPELLINGS = {
    "categories": (pa.array(["007.0", " a "]).dictionary_encode(), ["007.0", " a "]),
    "whole floats": (pa.array([12.0, 123456789012.0, -0.0]), ["12.0", "123456789012.0", "-0.0"]),
    "other floats": (pa.array([0.1, float("nan"), float("-inf"), None]), ["0.1", "nan", "-inf", ""]),
    "float32": (pa.array([1.1, 0], pa.float32()), ["1.1", "0.0"]),
    "decimals": (pa.array([Decimal(0), Decimal(2)], pa.decimal128(20, 8)), ["0.00000000", "2.00000000"]),
    "midnight": (pa.array([datetime(2020, 1, 2), None]), ["2020-01-02 00:00:00", ""]),
    "milliseconds": (pa.array([datetime(2020, 1, 2, microsecond=5000)]), ["2020-01-02 00:00:00.005"]),
    "time zone": (
        pa.array([datetime(2020, 1, 2, tzinfo=UTC)], pa.timestamp("us", "+01:00")),
        ["2020-01-02 01:00:00+0100"],
    ),
    "dates": (pa.array([date(2020, 1, 2)]), ["2020-01-02"]),
    "durations": (pa.array([timedelta(seconds=90)], pa.duration("s")), ["90s"]),
    "bytes of text": (pa.array([b" 1.0", None]), [" 1.0", ""]),
    "uuid": (pa.array([IDENTIFIER.bytes, None], pa.uuid()), [str(IDENTIFIER), ""]),
}


@pytest.mark.parametrize("kind", SPELLINGS)
def test_a_typed_cell_is_not_cleaned_as_an_id_is(kind):
    cells, spellings = SPELLINGS[kind]
    assert rewritten("i.parquet", pa.table({"x": cells}), "o.csv")["x"] == spellings
    rewrite([read_table("i.parquet")], "o.parquet")
    assert repr(load("o.parquet")["x"]) == repr(cells.to_pylist())
    assert parquet.read_schema("o.parquet").field("x").type == cells.type


def test_null_and_empty_text_stay_apart():
    rewritten("i.parquet", pa.table({"id": ["a", "b"], "x": ["", None], "y": ["", "z"]}), "o.csv")
    assert Path("o.csv").read_text() == 'id,x,y,split\na,"",,train\nb,,z,train\n'
    columns = dict(read_table("o.csv").whole())
    assert columns["x"].to_pylist() == ["", None]
    assert columns["y"].to_pylist() == ["", "z"]


@pytest.mark.parametrize(
    "cells",
    [['"Yes," she said', '"Quoted"', "plain"], ['"so', "it", 'goes"'], ['say "hi"', '"Quoted"'], ['5" disk', "x"]],
)
def test_a_tsv_that_never_quotes_keeps_its_quotes(cells):
    lines = [f"r{number}\t{cell}" for number, cell in enumerate(cells)]
    text = "\n".join(["id\ttext", *lines])
    assert rewritten("i.tsv", text, "o.parquet")["text"] == cells
    assert rewritten("i.tsv", text, "o.csv")["text"] == cells
    rewrite([read_table("i.tsv")], "o.tsv")
    assert Path("o.tsv").read_text().splitlines()[1:] == [f"{line}\ttrain" for line in lines]


def test_a_tsv_that_quotes_is_still_quoted():
    lines = ['r1\t"""Yes,"" she said"', 'r2\t5" disk']
    rewritten("i.tsv", "\n".join(["id\ttext", *lines]), "o.tsv")
    assert Path("o.tsv").read_text().splitlines()[1:] == [f"{line}\ttrain" for line in lines]


def test_free_text_after_the_named_fields_is_one_cell():
    found = rewritten("text", "u1 ann hello,  there you\nu2 bob bye\nu3 cy\n", "o.parquet", columns=("id", "speaker"))
    assert found["column_3"] == ["hello,  there you", "bye", None]


def test_a_header_line_names_the_fields_that_the_option_does_not():
    found = rewritten("i.txt", "id|speaker|text\nu1|ann|hello\n", "o.csv", columns=("id", "speaker"))
    assert found == {"id": ["u1"], "speaker": ["ann"], "text": ["hello"], "split": ["train"]}


def test_numpy_records_keep_their_arrays_and_bytes():
    records = np.array([("a", (1, 2), b"\xff")], [("id", "U1"), ("box", "i4", 2), ("raw", "S1")])
    found = rewritten("i.npy", records, "o.parquet")
    assert (found["box"], found["raw"]) == ([[1, 2]], [b"\xff"])


def test_a_spreadsheet_keeps_its_errors_and_digits():
    sheet = spreadsheet([["speaker", "x"], ["a", "#DIV/0!"], ["b", 1234567890123456.0]])
    error, number = rewritten("i.xlsx", sheet, "o.csv")["x"]
    assert (error, float(number)) == ("#DIV/0!", 1234567890123456.0)


def test_mixed_objects_keep_their_nesting():
    values = [[[1, 2], [3, "a"]], {"b": 1.5}, None, "c"]
    tables = [read_object(pd.DataFrame({"x": values}), ReadOptions(), "frame")]
    assert load(rewrite(tables, "o.parquet"))["x"] == values


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(4),
        pd.RangeIndex(10, 18, 2),
        pd.RangeIndex(4, name="sample"),
        pd.Index([9, 3, 4, 1]),
        pd.Index(list("wxyz"), name="clip"),
        pd.MultiIndex.from_product([["p", "q"], [1, 2]], names=["site", None]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("given_as", ["frame", "file", "two files"])
def test_pandas_gets_its_frame_back(index, given_as):
    grades = pd.Categorical(["low", "high", "low", "low"], ["low", "high"], ordered=True)
    frame = pd.DataFrame({"age": pd.array([2**60 + 1, None, 3, 4], "Int64"), "grade": grades}, index)
    if given_as == "frame":
        tables = [read_object(frame, ReadOptions(), "frame")]
    else:
        parts = [frame] if given_as == "file" else [frame.iloc[:2], frame.iloc[2:]]
        tables = [read_table(save(f"{number}.parquet", part.to_parquet())) for number, part in enumerate(parts)]
    found = pd.read_parquet(rewrite(tables, "o.parquet"))
    pd.testing.assert_frame_equal(found.drop(columns="split"), frame)


def test_parquet_metadata_is_kept_where_it_still_holds():
    def with_metadata(path, part):
        field = pa.field("x", pa.int64(), metadata={"unit": "kg"})
        metadata = {"licence": "CC0", "part": part, "org.apache.spark.sql.parquet.row.metadata": "{}"}
        return read_table(save(path, pa.table([[1]], schema=pa.schema([field], metadata))))

    tables = [with_metadata("1.parquet", part="1"), with_metadata("2.parquet", part="2")]
    schema = parquet.read_schema(rewrite(tables, "o.parquet"))
    assert schema.metadata == {b"licence": b"CC0"}
    assert schema.field("x").metadata == {b"unit": b"kg"}


def test_a_far_date_from_spark_does_not_wrap():
    last_day = datetime(9999, 12, 31)
    parquet.write_table(pa.table({"end": [last_day]}), "i.parquet", use_deprecated_int96_timestamps=True)
    assert load(rewrite([read_table("i.parquet")], "o.parquet"))["end"] == [last_day]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ([1], [2.5], [1.0, 2.5]),
        ([2**60 + 1], [2.5], [str(2**60 + 1), "2.5"]),
        ([1.0], [" 007.0"], ["1.0", " 007.0"]),
        ([[]], [["a"]], [[], ["a"]]),
        ([["a"]], ["b"], [["a"], "b"]),
        ([{"a": 1}], [{"b": 2}], [{"a": 1}, {"b": 2}]),
    ],
)
def test_columns_of_different_types_meet_with_nothing_lost(first, second, expected):
    files = [save("1.parquet", pa.table({"x": first})), save("2.parquet", pa.table({"x": second}))]
    assert load(rewrite(list(map(read_table, files)), "o.parquet"))["x"] == expected


def test_names_that_differ_only_in_case_are_not_swapped():
    files = [save("1.json", [{"x": "small", "X": "large"}]), save("2.json", [{"X": "large", "x": "small"}])]
    assert load(rewrite(list(map(read_table, files)), "o.csv"))["x"] == ["small", "small"]


@pytest.mark.parametrize(
    ("cells", "output", "cause"),
    [
        ([["a"], ["b"]], "o.csv", "cannot hold the lists or records in x"),
        ([b"\xff", b"a"], "o.csv", "cannot hold the binary values that are not text in x"),
        (["a\0b", "c"], "o.csv", "cannot hold the NUL bytes in x"),
        (["a,b\nc,d", "e"], "o.csv", "would not read back"),
        (["a\tb\nc\td", "e"], "o.tsv", "would not read back"),
    ],
)
def test_what_text_cannot_hold_is_refused(cells, output, cause):
    with pytest.raises(AuditError, match=f"{cause}.*Write a .parquet file"):
        rewritten("i.parquet", pa.table({"id": ["r1", "r2"], "x": cells}), output)
    assert os.listdir() == ["i.parquet"]


def test_half_a_character_is_refused():
    with pytest.raises(AuditError, match="half of a surrogate pair"):
        rewritten("i.jsonl", '{"text": "cut \\ud83d"}\n', "o.parquet")


@pytest.mark.parametrize(
    ("speakers", "key", "outputs"),
    [
        (["7", '"7"', "1.1", "1.10"], "by", OUTPUTS),
        (["1.0", "1", "2.5", "123456789012.0"], "by", OUTPUTS),
        (['{"name": "a"}', '{"name": "a"}', '{"name": "b"}', '{"name": "c"}'], "by.name", OUTPUTS),
        (['{"name": "a"}', '{"name": "a", "age": 1}', '{"name": "b"}', '{"name": "c"}'], "by.name", OUTPUTS),
        (['"a"', '[["a"]]', '["b"]', '"c"'], "by", ["o.parquet"]),
    ],
)
def test_check_finds_the_same_identities_in_what_split_wrote(speakers, key, outputs):
    save("i.jsonl", "".join(f'{{"by": {speaker}}}\n' for speaker in speakers))
    for output in outputs:
        groupaudit.split("i.jsonl", key=[key], folds=3, output=output)
        rows, leaks = audit(output, key=[key])
        (split,) = groupaudit.check(output, key=[key]).to_dict()["splits"]
        assert (sorted(rows.values()), leaks) == ([1, 1, 2], 0)
        assert [side["groups"] for side in split["sides"]] == [{key: 1}] * 3


def test_check_finds_the_same_times_in_a_written_csv():
    times = pa.array([datetime(2020, 1, day, tzinfo=UTC) for day in (1, 2)], pa.timestamp("us", "+01:00"))
    table = read_table(save("i.parquet", pa.table({"speaker": ["a", "b"], "when": times, "split": ["test", "train"]})))
    write_table("o.csv", table.whole())
    findings = groupaudit.check("o.csv", time="when").to_dict()["findings"]
    assert "time-order" in [finding["rule"] for finding in findings]


def test_a_column_of_mixed_types_costs_the_others_nothing(project):
    big = pd.array([2**60 + 1, None] * 10, "Int64")
    frame = pd.DataFrame({"id": range(100, 120), "patient": range(20), "big": big, "mixed": [1, "a"] * 10})
    groupaudit.split(frame.set_index("id"), key="patient", folds=2, output="o.parquet")
    written = pd.read_parquet("o.parquet")
    assert written.index.name == "id"
    assert written["big"].array.equals(big)
