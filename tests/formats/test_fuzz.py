"""Random input against the readers. For a longer run: GROUPAUDIT_FUZZ=50 pytest tests/formats/test_fuzz.py"""

import csv
import io
import json
import os
import random
from pathlib import Path

import pyarrow as pa
import pytest
from layouts import SHAPES, random_split
from saving import delimited, rows_of, save, scratch_folder, table_of_text  # noqa: F401
from test_arrow_yaml_and_archives import SAVED

from groupaudit.cli.running import run
from groupaudit.errors import AuditError

SEEDS = range(int(os.environ.get("GROUPAUDIT_FUZZ", "1")))
VERDICTS = {0: "pass", 1: "fail", 2: "error"}
TELLING_BYTES = [bytes([byte]) for byte in b'"\n\r\t,;| #[]{}:\\\0\xff']
SCRAPS = [*TELLING_BYTES, b'""', b"\r\n", b"\xef\xbb\xbf", b"null", b"train"]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        spot = rng.randrange(len(data) + 1)
        before = data[:spot]
        inserted = before + rng.choice(SCRAPS) + data[spot:]
        replaced = before + rng.choice(SCRAPS) + data[spot + 1 :]
        garbled = before + rng.randbytes(1) + data[spot + 1 :]
        shortened = before + data[spot + rng.randrange(20) :]
        spliced = before + data[rng.randrange(len(data) + 1) :]
        data = rng.choice([inserted, replaced, garbled, shortened, spliced])
    return data


def assert_check_ends_properly(arguments, capsys):
    code = run(["check", *arguments, "-f", "json"])
    output = capsys.readouterr()
    assert json.loads(output.out)["verdict"] == VERDICTS[code]
    assert "Internal error" not in output.err


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "media"])
def test_a_damaged_file_never_crashes(shape, seed, capsys):
    rng = random.Random(f"{shape} {seed}")
    arguments = SHAPES[shape](random_split(seed, size=8, leaks=1))
    files = sorted(path for path in Path().rglob("*") if path.is_file())
    for _ in range(15):
        path = rng.choice(files)
        original = path.read_bytes()
        path.write_bytes(damaged(original, rng))
        assert_check_ends_properly(arguments, capsys)
        path.write_bytes(original)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("path", SAVED)
def test_a_damaged_table_of_another_program_never_crashes(path, seed, capsys):
    rng = random.Random(f"{path} {seed}")
    original = Path(save(path, SAVED[path])).read_bytes()
    for _ in range(10):
        assert_check_ends_properly([save(path, damaged(original, rng))], capsys)


def test_parquet_with_a_wrong_number_in_its_footer(capsys):
    """A wrong row count misaligns the columns, and Arrow aborts the process on a look at some other faults."""
    path = save("m.parquet", pa.table({"speaker": ["a", "a"], "split": ["train", "test"]}))
    original = Path(path).read_bytes()
    footer_length = int.from_bytes(original[-8:-4], "little")
    footer_start = len(original) - 8 - footer_length
    off_by_one = {0: [2], 2: [0, 4], 4: [2, 6]}  # The footer stores a small number as its double.
    for spot in range(footer_start, original.index(b"ARROW:schema")):
        for wrong in off_by_one.get(original[spot], []):
            save(path, original[:spot] + bytes([wrong]) + original[spot + 1 :])
            assert_check_ends_properly([path], capsys)


def test_side_words_inside_an_unnamed_record(capsys):
    record = {"": {"test": 1}}
    assert_check_ends_properly([save("m.json", [record, record])], capsys)


def random_json(rng, depth):
    kind = rng.choice(["single", "list", "object"]) if depth else "single"
    size = rng.randrange(4)
    if kind == "single":
        return rng.choice(["a", "b", "train", "test", "", 1, 1.5, None, True])
    if kind == "list":
        return [random_json(rng, depth - 1) for _ in range(size)]
    keys = rng.sample(["train", "test", "speaker", "images", ""], size)
    return {key: random_json(rng, depth - 1) for key in keys}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_json_never_crashes(seed, capsys):
    rng = random.Random(seed)
    for _ in range(150):
        path = save(rng.choice(["m.json", "m.jsonl", "m.txt", "m.yaml"]), json.dumps(random_json(rng, depth=4)))
        files = rng.choice([[path], [f"train={path}", f"test={path}"]])
        options = rng.choice([["--id", "speaker"], ["--columns", "speaker,x"], ["--key", "speaker.test"]])
        assert_check_ends_properly([*files, *options], capsys)


def random_rows(rng, width):
    weights = {"a": 40, "é": 5, " ": 2, ",": 1, ";": 1, "\t": 1, "|": 1}
    weights['"'] = rng.choice([0, 3])
    weights["\n"] = rng.choice([0, 0.1, 2])

    def random_cell():
        return "".join(rng.choices(list(weights), list(weights.values()), k=rng.randrange(6)))

    rows = []
    for number in range(rng.choice([1, 5, 60])):
        cells = [random_cell() for _ in range(width - 1)]
        rows.append([f"r{number}", *cells])
    return rows


def without_quotes(rows):
    return [[cell.replace('"', "") for cell in row] for row in rows]


def with_stray_quotes(text, rng):
    for spot in rng.choices(range(len(text)), k=rng.randint(1, 2)):
        text = f'{text[:spot]}"{text[spot:]}'
    return text


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("block_size", [64, 1 << 20])
def test_delimited_text_reads_as_the_csv_module_does(monkeypatch, block_size, seed):
    """Small blocks put quotes and line ends on the cuts that otherwise only files of megabytes have."""
    monkeypatch.setattr("groupaudit.formats.delimited.table.BLOCK_SIZE", block_size)
    monkeypatch.setattr("groupaudit.formats.storage.content._BLOCK_BYTES", block_size)
    monkeypatch.setattr("groupaudit.formats.storage.content._SMALLEST_SEGMENT", 4 * block_size)
    rng = random.Random(seed)
    agreed = 0
    for _ in range(150):
        delimiter = rng.choice(",;\t|")
        names = ["id", "speaker", "split", "text"][: rng.randint(2, 4)]
        rows = random_rows(rng, len(names))
        body = delimited(rows, delimiter=delimiter, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        has_stray_quotes = rng.random() < 0.4
        if has_stray_quotes:
            body = with_stray_quotes(body, rng)
        line_end = rng.choice(["\n", "\r\n", "\r"])
        try:
            table = table_of_text(f"{delimiter.join(names)}\n{body}".replace("\n", line_end))
            found = rows_of(table)
        except AuditError as error:
            assert has_stray_quotes or any("\n" in cell for row in rows for cell in row), error
            continue
        quoting = csv.QUOTE_NONE if "quotes read as text" in table.shape else csv.QUOTE_MINIMAL
        expected = csv.reader(io.StringIO(body), delimiter=delimiter, quoting=quoting)
        filled = [row for row in expected if "".join(row).strip(' \t,;|"')]
        if delimiter == "\t" and (has_stray_quotes or quoting == csv.QUOTE_NONE):
            # Between tabs each cell decides whether its quotes are text, where the csv module decides for all.
            assert without_quotes(found) == without_quotes(filled)
        else:
            assert found == filled
        assert {len(cells) for _, cells in table.whole()} == {len(found)}
        agreed += 1
    assert agreed > 50
