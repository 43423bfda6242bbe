"""One example under two ids: --content, --files and unordered pairs."""

import json
import os
import random
import unicodedata
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import groupaudit
from groupaudit.content import files

COPIED = "id,text,split / 1,The cat sat.,train / 2,A dog ran.,train / 3,the  CAT sat.,test / 4,Birds fly.,test"


def copies(report):
    """Return how many values of each key have a copy on another side."""
    found = [finding for finding in report.to_dict()["findings"] if finding["rule"] == "content-overlap"]
    return {finding["key"]: finding["identities"] for finding in found}


def two_sides(train, test, **options):
    tables = {"train": pa.table({"x": train}), "test": pa.table({"x": test})}
    return groupaudit.check(tables, content=["x"], config=False, **options)


def write_bytes(contents):
    for name, data in contents.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def test_a_copy_fails_and_the_finding_shows_both_places(project):
    ran = project.text("check m.csv --content text", COPIED)
    assert ran.code == 1
    assert "content-overlap" in ran.out
    assert "m.csv:2" in ran.out
    assert "m.csv:4" in ran.out


def test_exact_compares_the_spelling(project):
    assert project("check m.csv --content text --exact", COPIED).code == 0


def test_content_adds_to_the_recognised_keys(project):
    ran = project("check m.csv --content text", "speaker,text,split / ann,one,train / ann,two,test")
    assert ran.named("error") == {"identity-overlap:speaker"}


def test_words_that_mean_no_identity_are_content_like_any_other():
    assert copies(two_sides(["None", "N/A", "7.3E+17"], ["none", "n/a", "other"])) == {"x": 2}


def test_an_empty_cell_matches_nothing():
    assert two_sides([*"abc", "", None, "  "], [*"def", "", None, " "]).passed


def test_a_side_with_only_empty_cells_never_passes():
    report = two_sides(["a", "b"], ["", " "])
    assert [finding.rule for finding in report.findings if finding.severity == "error"] == ["missing-content"]


@pytest.mark.parametrize(
    ("train", "test", "expected"),
    [
        ([["a", "b"]], [["A", "b"]], {"x": 1}),
        ([["a", "b"]], [["b", "a"]], {}),
        ([["a", "b"]], [["a"]], {}),
        ([["ab", "c"]], [["a", "bc"]], {}),
        ([{"q": "Why", "a": "so"}], [{"a": "So", "q": "why"}], {"x": 1}),
        ([{"q": "why", "a": "so"}], [{"q": "so", "a": "why"}], {}),
        ([b"\xff\x00a"], [b"\xff\x00a"], {"x": 1}),
        ([b"\xff\x00a"], [b"\xff\x00A"], {}),
        ([[1, 2, 3]], [[1, 2, 3]], {"x": 1}),
    ],
)
def test_lists_records_and_bytes_are_compared_whole(train, test, expected):
    assert copies(two_sides(train, test)) == expected


def test_a_record_in_json_is_the_same_record_in_parquet(project):
    record = {"turns": [{"role": "user", "text": "Hello there"}]}
    Path("train.jsonl").write_text(json.dumps(record) + "\n")
    pq.write_table(pa.Table.from_pylist([record]), "test.parquet")
    assert project("check train.jsonl test.parquet --content turns").named("error") == {"content-overlap:turns"}


def test_several_columns_are_a_copy_only_together(project):
    table = "q,a,split / why,so,train / why,no,test / how,so,test"
    assert project("check m.csv --content q/a", table).code == 0
    assert project("check m.csv --content q/a", f"{table} / Why,SO,test").named("error") == {"content-overlap:q/a"}


def test_a_finding_never_quotes_a_whole_document(project):
    document = "word " * 2000 + "ending"
    ran = project("check m.csv --content text", f"text,split / {document},train / {document},test")
    assert ran.named("error") == {"content-overlap:text"}
    assert "ending" not in ran.out
    assert len(ran.out) < 8000


def test_documents_that_differ_only_at_their_end_are_no_copies():
    start = "word " * 2000
    assert two_sides([start + "one"], [start + "two"]).passed


def test_redact_quotes_no_content(project):
    ran = project("check m.csv --content text --redact", COPIED)
    assert ran.named("error") == {"content-overlap:text"}
    assert "cat" not in ran.out.lower().replace("duplicate", "").replace("locat", "")


def plain_spelling(text):
    return " ".join(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).split())


@pytest.mark.parametrize("seed", range(25))
def test_plain_python_finds_the_same_copies(seed):
    draw = random.Random(seed)
    pieces = ["a", "A", " ", "\t", "\n", "\u00a0", "\u00e9", "e\u0301", "\u00c9", "\u00df", "ss", "\u65e5", "b"]
    rows = [
        ("".join(draw.choices(pieces, k=draw.randint(0, 4))), draw.choice(["train", "val", "test"])) for _ in range(80)
    ]
    for exact, spelling_of in ((False, plain_spelling), (True, str)):
        sides_of = defaultdict(set)
        for text, side in rows:
            sides_of[spelling_of(text)].add(side)
        expected = sum(len(sides) > 1 for spelling, sides in sides_of.items() if spelling)

        table = pa.table({"x": [text for text, _ in rows], "split": [side for _, side in rows]})
        assert copies(groupaudit.check(table, content=["x"], exact=exact, config=False)).get("x", 0) == expected


def test_split_keeps_copies_together_and_records_the_claim(project):
    lines = [f"{row},sentence number {row // 3}" for row in range(60)]
    project.write({"all.csv": " / ".join(["id,text", *lines])})
    assert project("split all.csv --content text --folds 4 -o folds.parquet").code == 0

    table = pq.read_table("folds.parquet")
    assert table.group_by(["text", "fold"]).aggregate([]).num_rows == 20
    ran = project.text("check folds.parquet")
    assert ran.code == 0
    assert "none of 20 has a copy" in ran.out


def test_the_printed_fix_removes_the_copies(project):
    ran = project("check m.csv --content text", f"{COPIED} / 5,More.,train")
    _, command = ran.finding("content-overlap")["fix"].split(": ")
    assert project.follow(command).code == 0
    assert project("check fixed.csv --content text").code == 0


def test_the_lock_notices_an_edited_example(project):
    table = "id,text,split / 1,one,train / 2,two,test"
    assert project.text("lock m.csv --content text -o m.lock", table).code == 0
    command = "check m.csv --content text --lock m.lock"
    assert project(command).code == 0
    assert project(command, table.replace("two", "three")).named("error") == {"lock-mismatch"}


def test_files_are_compared_by_their_bytes(project):
    write_bytes({"data/a.png": b"same", "data/b.png": b"same", "data/c.png": b"else"})
    project.write({"data/m.csv": "path,split / a.png,train / c.png,test"})
    assert project("check data/m.csv --files path").code == 0
    project.write({"data/m.csv": "path,split / a.png,train / b.png,test"})
    assert project("check data/m.csv --files path").named("error") == {"content-overlap:path"}


def test_relative_paths_start_at_the_folder_that_is_given(project):
    write_bytes({"images/a.png": b"same", "images/b.png": b"same"})
    table = "path,split / a.png,train / b.png,test"
    assert project("check m.csv --files path:images", table).named("error") == {"content-overlap:path"}

    ran = project.text("check m.csv --files path")
    assert ran.code == 2
    assert "2 files of 2 could not be found" in ran.err


def test_a_media_folder_is_compared_by_its_ids(project):
    write_bytes({"set/train/cat/1.jpg": b"same", "set/train/dog/2.jpg": b"else", "set/test/dog/3.jpg": b"same"})
    assert project("check set --files id").named("error") == {"content-overlap:id"}


def test_files_that_differ_in_one_byte_anywhere_are_no_copies(tmp_path):
    size = 20_000
    paths = []
    for position in (0, size // 2, size - 1, None, None):
        data = bytearray(size)
        if position is not None:
            data[position] = 1
        paths.append(tmp_path / f"{len(paths)}.bin")
        paths[-1].write_bytes(data)
    for digest_all in (False, True):
        spellings = files.spell_files(list(map(str, paths)), digest_all=digest_all)
        assert len(set(spellings)) == 4
        assert spellings[3] == spellings[4]


def test_only_files_whose_size_recurs_are_opened(tmp_path, monkeypatch):
    write_bytes({tmp_path / "a": b"12", tmp_path / "b": b"34", tmp_path / "c": b"567"})
    opened = set()
    real_open = os.open
    monkeypatch.setattr(os, "open", lambda path, *rest: opened.add(Path(path).name) or real_open(path, *rest))
    files.spell_files([str(tmp_path / name) for name in "abc"], digest_all=False)
    assert opened == {"a", "b"}


def test_a_pair_is_the_same_either_way_round(project):
    table = "a,b,split / p,q,train / q,r,train / p,r,test"
    assert project("check m.csv -k pair=a+b", table).code == 0
    ran = project("check m.csv -k pair=a+b", f"{table} / q,p,test")
    assert ran.named("error") == {"identity-overlap:pair"}
    assert "p+q" in ran.out


def test_a_pair_that_lacks_a_member_is_missing(project):
    ran = project("check m.csv -k pair=a+b", "a,b,split / p,q,train / ,r,test / s,t,test")
    assert ran.named("error") == {"missing-identity:pair"}


def test_another_tools_near_duplicates_go_in_as_aliases(project):
    tables = {"m.csv": "id,split / a,train / b,test / c,test", "near.csv": "id,same_as / a,b"}
    assert project("check m.csv -k id --aliases id=near.csv", tables).named("error") == {"identity-overlap:id"}


def copies_seen(ran):
    return {found["option"]: found["shared"] for found in ran.json["copies"]}


def test_inspect_finds_copied_sentences_unasked(project):
    lines = [f"p{row},this is sentence number {row % 9},{'train' if row < 9 else 'test'}" for row in range(11)]
    table = " / ".join(["patient,note,split", *lines])
    assert copies_seen(project("inspect m.csv", table)) == {"--content note": 2}
    assert "some examples are on two sides" in project.text("inspect m.csv").out

    stated = project("inspect m.csv --content note")
    assert not stated.json["passes"]
    assert project.follow(stated.json["command"]).named("error") == {"content-overlap:note"}


def test_inspect_finds_copied_bytes_and_files(project):
    write_bytes({"a.png": b"same", "b.png": b"same"})
    photos = [{"bytes": b"\xff" * 100}] * 2
    pq.write_table(pa.table({"path": ["a.png", "b.png"], "photo": photos, "split": ["train", "test"]}), "m.parquet")
    assert copies_seen(project("inspect m.parquet")) == {"--content photo.bytes": 1, "--files path": 1}


def test_inspect_says_when_a_missing_file_stops_the_search(project):
    write_bytes({"train/a.png": b"one"})
    tables = {"train.csv": "path / train/a.png", "test.csv": "path / test/absent.png"}
    notes = project("inspect train.csv test.csv", tables).json["notes"]
    assert any("copies were not sought with --files path" in note for note in notes)


def test_inspect_offers_copies_first_if_no_identity_is_recorded(project):
    found = project("inspect m.csv", COPIED.replace(".,", " and then left.,")).json
    Path("groupaudit.toml").write_text(found["config"])
    assert project("check").named("error") == {"content-overlap:text"}


def test_the_gate_that_inspect_writes_fails_on_the_copies_that_it_found(project):
    write_bytes({"a.png": b"same", "b.png": b"same", "c.png": b"else"})
    table = "patient,path,split / ann,a.png,train / ann,c.png,train / bob,b.png,test"
    assert "fails on the copies too" in project.text("inspect m.csv -o groupaudit.toml", table).out
    assert project("check").named("error") == {"content-overlap:path"}


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string()])
def test_slices_of_one_table_are_compared_by_their_own_cells(kind):
    table = pa.table({"x": pa.array(["a Cat", "a dog", "a cow", "a cat", "a hen"], kind)})
    assert copies(groupaudit.check({"train": table[:2], "test": table[2:]}, content=["x"], config=False)) == {"x": 1}
    assert groupaudit.check({"train": table[1:3], "test": table[3:]}, content=["x"], config=False).passed


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("text", "number"), [("1.0", 1.0), ("1e-07", 1e-7), ("1e+16", 1e16), ("1.50", 1.5)])
def test_a_number_is_one_value_however_it_was_saved(text, number, exact):
    assert copies(two_sides([text], [number], exact=exact)) == {"x": 1}
    assert two_sides([text], [number * 2], exact=exact).passed


def test_one_line_of_json_is_a_copy_whatever_lines_stand_beside_it(project):
    line = json.dumps({"m": {"text": "hi", "score": 1.0}})
    tables = {"train.jsonl": line, "test.jsonl": line + " / " + json.dumps({"m": {"text": "c", "note": "x"}})}
    assert project("check train.jsonl test.jsonl --content m", tables).named("error") == {"content-overlap:m"}


def test_each_part_of_a_long_file_may_repeat_texts_of_its_own(project, monkeypatch):
    monkeypatch.setattr("groupaudit.formats.storage.content._LARGEST_SEGMENT", 40_000)
    rows = [f"text number {row // 40},{'train' if row < 10_020 else 'test'}" for row in range(12_000)]
    ran = project("check m.csv --content text", " / ".join(["text,split", *rows]))
    assert ran.finding("content-overlap")["identities"] == 1
