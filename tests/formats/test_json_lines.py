"""Arrow's reading of JSON lines is the same as that of Python's parser."""

import random

import pyarrow as pa
import pytest
from saving import read_table, save

from groupaudit.errors import AuditError
from groupaudit.formats.documents import json_files, json_lines
from groupaudit.formats.documents.json_lines import RecordsTable
from groupaudit.formats.storage import content

SPELLINGS = {
    "text": ['"a"', '"7"', '""', '"2020-01-02"', '"2020-01-02 00:00:00"', r'"\u00e9\/"', '"\u65e5"', "null"],
    "whole": ["7", "-3", "0", "-0", "9007199254740993", "null"],
    "mixed": ["7", '"7"', '"07"', "1.10", "1.1", "1e3", str(2**63), str(2**64 + 1), "NaN", "-Infinity", "null"],
    "fraction": ["1.10", "1.1", "0.1234567890123456789", "7"],
    "truth": ["true", "false", "null"],
    "list": ['["a", "b"]', "[]", "null", '["c", null]'],
    "numbers": ["[1.10, 2]", "[]"],
    "record": ['{"x": 1.10, "y": "a"}', '{"x": 2}', "{}", "null"],
    "records": ['[{"x": 1}, {"x": "a"}]', "[]"],
    "document": ['"' + "word " * 200 + '"', '"short"', r'"answer as {\"score\": 5}"'],
}


@pytest.fixture(autouse=True)
def small_segments(tmp_path, monkeypatch):
    """Make a short file be read as a long one is: in several segments, each with lines beyond its sample."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(content, "_LARGEST_SEGMENT", 3000)
    monkeypatch.setattr(json_lines, "_SAMPLED_LINES", 3)


def read_both_ways(text, monkeypatch, name="rows.jsonl"):
    path = save(name, text)
    monkeypatch.setattr(json_files, "LEAST_BYTES_FOR_ARROW", 1 << 30)
    in_python = read_table(path)
    monkeypatch.setattr(json_files, "LEAST_BYTES_FOR_ARROW", 0)
    return read_table(path), in_python


def cells_of(table):
    def fetch_all(name):
        return [cell for fetch in table.pieces(name) for cell in fetch().to_pylist()]

    return {name: fetch_all(name) for name in table.names}


def assert_alike(table, in_python):
    assert cells_of(table) == cells_of(in_python)
    assert [table.line(row) for row in range(table.rows)] == [in_python.line(row) for row in range(in_python.rows)]
    assert pa.table(dict(table.whole())).schema == pa.table(dict(in_python.whole())).schema


@pytest.mark.parametrize("seed", range(40))
def test_every_cell_keeps_its_spelling(seed, monkeypatch):
    draw = random.Random(seed)
    chance_of = {name: draw.choice([0.02, 0.9, 1]) for name in draw.sample(sorted(SPELLINGS), 4)}
    lines = []
    for row in range(150):
        fields = [f'"{name}": {draw.choice(SPELLINGS[name])}' for name in chance_of if draw.random() < chance_of[name]]
        lines.append("{" + ", ".join([f'"id": {row}', *fields]) + "}")
    text = draw.choice(["", "\ufeff"]) + draw.choice(["\n", "\r\n"]).join(lines) + draw.choice(["", "\n", "\n\n"])

    table, in_python = read_both_ways(text, monkeypatch, draw.choice(["rows.jsonl", "rows.json"]))
    assert isinstance(table, RecordsTable)
    assert_alike(table, in_python)


@pytest.mark.parametrize("blank", ["", " \t", "\r"])
@pytest.mark.parametrize("places", [[0], [10, 11], [3, 290]])
def test_blank_lines_are_counted_and_need_no_other_parser(blank, places, monkeypatch):
    lines = [f'{{"id": "r{row}"}}' for row in range(300)]
    for place in places:
        lines.insert(place, blank)
    table, in_python = read_both_ways("\n".join(lines), monkeypatch)
    assert isinstance(table, RecordsTable)
    assert_alike(table, in_python)
    assert table.skipped_line == in_python.skipped_line == places[0] + 1


@pytest.mark.parametrize(
    "odd_line",
    [
        "",
        '{"id": ["a", "b"]}',
        '{"id": true}',
        '"bare"',
        "null",
        r'{"id": "\udc00"}',
        r'{"id": "\ud83d"}',
        r'{"id": "quoted\": 12", "score": 1.10}',
        '{"id": ": 12", "score": 1.10}',
    ],
)
def test_an_odd_line_changes_nothing_else(odd_line, monkeypatch):
    lines = [f'{{"id": "r{row}"}}' for row in range(20)]
    lines.insert(10, odd_line)
    table, in_python = read_both_ways("\n".join(lines), monkeypatch)
    assert cells_of(table) == cells_of(in_python)
    assert table.line(15) == in_python.line(15)


@pytest.mark.parametrize(
    ("bad_line", "cause"),
    [
        (b'{"id": "a", "id": "b"}', "one key twice"),
        (b'{"id": null, "id": "b"}', "one key twice"),
        (b'{"id": "a"} {"id": "b"}', "rows.jsonl:11: this is not valid JSON"),
        (b'{"id": "a"', "rows.jsonl:11: this is not valid JSON"),
        (b'{"id": 007}', "rows.jsonl:11: this is not valid JSON"),
        (b'{"id": "caf\xe9"}', "rows.jsonl:11: this is not UTF-8"),
        (b'{"id": ' + b"[" * 5000 + b"]" * 5000 + b"}", "nested deeper"),
    ],
)
def test_a_bad_line_is_named(bad_line, cause, monkeypatch):
    monkeypatch.setattr(json_files, "LEAST_BYTES_FOR_ARROW", 0)
    good_lines = [b'{"id": "r"}'] * 10
    with pytest.raises(AuditError, match=cause):
        read_table(save("rows.jsonl", b"\n".join([*good_lines, bad_line, *good_lines])))


def test_lines_whose_inner_records_have_the_side_are_left_to_python(monkeypatch):
    line = '{"word": "tea", "clips": [{"split": "train"}, {"split": "test"}]}\n'
    table, in_python = read_both_ways(line * 2, monkeypatch)
    assert table.rows == 4
    assert_alike(table, in_python)


def test_a_column_can_be_fetched_more_often_than_was_announced(monkeypatch):
    table, in_python = read_both_ways('{"id": 1, "x": "a"}\n{"id": 2, "x": "b"}', monkeypatch)
    table.load(["id"])
    assert cells_of(table) == cells_of(table) == cells_of(in_python)
