"""Time the search for copies: texts beside a Polars script, files beside md5sum, and images inside Parquet."""

import argparse
import json
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from timing import DATA, GROUPAUDIT, medians, print_row

TEXTS = 500_000
WORDS_IN_A_TEXT = 31
FILES = 20_000
IMAGES = 20_000
IMAGE_BYTES = 100_000
IMAGES_IN_A_ROW_GROUP = 1_000
COPIES = 100

POLARS_SCRIPT = """
import sys
import polars as pl
text = pl.col("text").str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\\s+", " ").str.strip_chars()
train, test = (pl.scan_parquet(path).select(text) for path in sys.argv[1:])
print(test.unique().join(train, on="text", how="semi").select(pl.len()).collect().item())
"""
MD5SUM_SCRIPT = 'find "$0" -type f -print0 | xargs -0 md5sum | sort | uniq -d -w32 | wc -l'


def make_texts(folder, random):
    """Write texts of about 200 characters. A few of the test texts are training texts in capitals."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(random.choice(letters, random.integers(2, 10))) for _ in range(30_000)], dtype=object)
    texts = [" ".join(row).capitalize() for row in random.choice(words, (TEXTS, WORDS_IN_A_TEXT))]
    texts[-COPIES:] = [text.upper() for text in texts[:COPIES]]
    table = pa.table({"id": np.arange(TEXTS), "text": texts})
    pq.write_table(table[: TEXTS * 4 // 5], folder / "train.parquet")
    pq.write_table(table[TEXTS * 4 // 5 :], folder / "test.parquet")


def make_files(folder, sizes, random):
    """Write a media folder, in which a few of the test files are training files."""
    for side in ("train", "test"):
        (folder / side).mkdir()
    for number, size in enumerate(sizes):
        data = random.bytes(size)
        side = "test" if number >= len(sizes) * 4 // 5 else "train"
        (folder / side / f"{number}.jpg").write_bytes(data)
        if number < COPIES:
            (folder / "test" / f"again_{number}.jpg").write_bytes(data)


def make_varied_files(folder, random):
    make_files(folder, random.integers(10_000, 90_000, FILES), random)


def make_equal_files(folder, random):
    make_files(folder, [50_000] * FILES, random)


def make_images(folder, random):
    """Write records of bytes and a path, as hub data sets have them. The last few images repeat the first."""
    kind = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    schema = pa.schema({"id": pa.int64(), "patient": pa.int64(), "split": pa.string(), "photo": kind})
    first_images = [random.bytes(IMAGE_BYTES) for _ in range(COPIES)]
    with pq.ParquetWriter(folder / "images.parquet", schema) as writer:
        for start in range(0, IMAGES, IMAGES_IN_A_ROW_GROUP):
            numbers = np.arange(start, start + IMAGES_IN_A_ROW_GROUP)
            images = [random.bytes(IMAGE_BYTES) for _ in numbers]
            if start in (0, IMAGES - IMAGES_IN_A_ROW_GROUP):
                images[:COPIES] = first_images
            columns = {
                "id": numbers,
                "patient": numbers // 10,
                "split": np.where(numbers < IMAGES * 4 // 5, "train", "test"),
                "photo": [{"bytes": image, "path": None} for image in images],
            }
            writer.write_table(pa.table(columns, schema))


def made(make):
    """Give the folder that `make` fills, filling it if no earlier run did."""
    folder = DATA / make.__name__.removeprefix("make_")
    finished = folder.with_suffix(".done")
    if not finished.exists():
        folder.mkdir(parents=True)
        make(folder, np.random.default_rng(0))
        finished.touch()
    return folder


def copies_in(report):
    findings = json.loads(report)["findings"]
    return sum(finding["identities"] for finding in findings if finding["rule"] == "content-overlap")


def compare(name, arguments, script, runs, copies=COPIES):
    commands = [[*GROUPAUDIT, "check", *arguments, "--format=json"]]
    if script:
        commands.append(script)
    ours, *theirs = timings = medians(commands, runs)
    if copies_in(ours.output) != copies or any(int(timing.output) != copies for timing in theirs):
        raise SystemExit(f"The answers differ on {name}")
    cells = [f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB" for timing in timings]
    print_row([name, *cells, *(f"{timing.seconds / ours.seconds:.1f}x" for timing in theirs)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    print_row(["work", "groupaudit", "script", "speed"])

    tables = [made(make_texts) / name for name in ("train.parquet", "test.parquet")]
    compare("texts", [*tables, "--content=text"], [sys.executable, "-c", POLARS_SCRIPT, *tables], runs)
    for name, make in (("files of many sizes", make_varied_files), ("files of one size", make_equal_files)):
        folder = made(make)
        compare(name, [folder, "--files=id"], ["sh", "-c", MD5SUM_SCRIPT, folder], runs)
    images = made(make_images) / "images.parquet"
    compare("images in Parquet", [images, "--content=photo"], None, runs)
    compare("the same, without --content", [images], None, runs, copies=0)


if __name__ == "__main__":
    main()
