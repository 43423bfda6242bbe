"""Random input against the readers. For a longer run: GROUPAUDIT_FUZZ=50 pytest tests/test_fuzz.py"""

import csv
import io
import json
import os
import random
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
from test_delimited import rows_of, table_in
from test_shapes import SHAPES, delimited, random_split, save, scratch_folder  # noqa: F401

from groupaudit.cli.running import run
from groupaudit.errors import AuditError

SEEDS = range(int(os.environ.get("GROUPAUDIT_FUZZ", "1")))
SCRAPS = [*(bytes([byte]) for byte in b'"\n\r\t,;| #[]{}:\\\0\xff'), b'""', b"\r\n", b"\xef\xbb\xbf", b"null", b"train"]


def damaged(data: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, other = (rng.randrange(len(data) + 1) for _ in range(2))
        data = rng.choice(
            [
                data[:at] + rng.choice(SCRAPS) + data[at:],
                data[:at] + rng.choice(SCRAPS) + data[at + 1 :],
                data[:at] + rng.randbytes(1) + data[at + 1 :],
                data[:at] + data[at + rng.randrange(20) :],
                data[:at] + data[other:],
            ]
        )
    return data


def ends_properly(arguments: list[str], capsys: pytest.CaptureFixture[str]) -> None:
    code = run(["check", *arguments, "-f", "json"])
    output = capsys.readouterr()
    assert json.loads(output.out)["verdict"] == ["pass", "fail", "error"][code]
    assert "Internal error" not in output.err


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "media"])
def test_a_damaged_file_never_crashes(shape: str, seed: int, capsys: pytest.CaptureFixture[str]) -> None:
    rng, arguments = random.Random(f"{shape} {seed}"), SHAPES[shape](random_split(seed, 8, leaks=1))
    files = sorted(path for path in Path().rglob("*") if path.is_file())
    for _ in range(15):
        original = (path := rng.choice(files)).read_bytes()
        path.write_bytes(damaged(original, rng))
        ends_properly(arguments, capsys)
        path.write_bytes(original)


def test_parquet_with_a_wrong_number_in_its_footer(capsys: pytest.CaptureFixture[str]) -> None:
    """A wrong row count misaligns the columns, and Arrow aborts the process on a look at some other faults."""
    original = Path(save("m.parquet", pa.table({"speaker": ["a", "a"], "split": ["train", "test"]}))).read_bytes()
    footer = len(original) - 8 - int.from_bytes(original[-8:-4], "little")
    for at in range(footer, original.index(b"ARROW:schema")):
        for wrong in {0: [2], 2: [0, 4], 4: [2, 6]}.get(original[at], []):
            save("m.parquet", original[:at] + bytes([wrong]) + original[at + 1 :])
            ends_properly(["m.parquet"], capsys)


def test_side_words_inside_an_unnamed_record(capsys: pytest.CaptureFixture[str]) -> None:
    ends_properly([save("m.json", [{"": {"test": 1}}] * 2)], capsys)


def random_json(rng: random.Random, depth: int) -> Any:
    kind, size = rng.randrange(3) if depth else 0, rng.randrange(4)
    if kind == 0:
        return rng.choice(["a", "b", "train", "test", "", 1, 1.5, None, True])
    if kind == 1:
        return [random_json(rng, depth - 1) for _ in range(size)]
    return {key: random_json(rng, depth - 1) for key in rng.sample(["train", "test", "speaker", "images", ""], size)}


@pytest.mark.parametrize("seed", SEEDS)
def test_any_json_never_crashes(seed: int, capsys: pytest.CaptureFixture[str]) -> None:
    rng = random.Random(seed)
    for _ in range(150):
        path = save(f"m.{rng.choice(['json', 'jsonl', 'txt'])}", json.dumps(random_json(rng, 4)))
        options = rng.choice([["--id", "speaker"], ["--columns", "speaker,x"], ["--key", "speaker.test"]])
        ends_properly([*rng.choice([[path], [f"train={path}", f"test={path}"]]), *options], capsys)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("block", [64, 1 << 20])
def test_delimited_text_reads_as_the_csv_module_does(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, block: int, seed: int
) -> None:
    """Small blocks put quotes and line ends on the cuts that otherwise only files of megabytes have."""
    monkeypatch.setattr("groupaudit.formats.delimited._BLOCK", block)
    monkeypatch.setattr("groupaudit.formats.content._BLOCK", block)
    rng, agreed = random.Random(seed), 0
    for _ in range(150):
        delimiter, width, end = rng.choice(",;\t|"), rng.randint(2, 4), rng.choice(["\n", "\r\n", "\r"])
        letters, weights = 'aé ,;\t|"\n', [40, 5, 2, 1, 1, 1, 1, rng.choice([0, 3]), rng.choice([0, 0.1, 2])]
        rows = [
            [f"r{row}", *("".join(rng.choices(letters, weights, k=rng.randrange(6))) for _ in range(width - 1))]
            for row in range(rng.choice([1, 5, 60]))
        ]
        body = delimited(rows, delimiter=delimiter, quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
        if stray := rng.random() < 0.4:
            for at in rng.choices(range(len(body)), k=rng.randint(1, 2)):
                body = f'{body[:at]}"{body[at:]}'
        header = delimiter.join(["id", "speaker", "split", "text"][:width])
        try:
            table = table_in(tmp_path, f"{header}\n{body}".replace("\n", end))
            found = rows_of(table)
        except AuditError as error:
            assert stray or any("\n" in cell for row in rows for cell in row), error
            continue
        quoting = csv.QUOTE_NONE if "quotes read as text" in table.shape else csv.QUOTE_MINIMAL
        expected = csv.reader(io.StringIO(body), delimiter=delimiter, quoting=quoting)
        assert found == [row for row in expected if "".join(row).strip(' \t,;|"')]
        agreed += 1
    assert agreed > 50
