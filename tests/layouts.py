"""One random split, saved in every shape that is read. Each function returns the arguments that audit its files."""

import bz2
import gzip
import lzma
import random
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import feather
from saving import delimited, json_lines, save, spreadsheet

SIDES = ("train", "val", "test")
ROWS_PER_SPEAKER = 5
SHAPES = {}


class Row(NamedTuple):
    id: str
    speaker: str
    split: str


def random_split(seed, size, leaks):
    """Every side has a speaker of its own, and `leaks` rows are moved off their speaker's side."""
    rng = random.Random(seed)
    speaker_count = len(SIDES) + size // ROWS_PER_SPEAKER
    speakers = list(range(len(SIDES)))
    speakers += [rng.randrange(speaker_count) for _ in range(size - len(SIDES))]
    moved = set(rng.sample(range(len(SIDES), size), leaks))
    rows = []
    for number, speaker in enumerate(speakers):
        side = speaker + 1 if number in moved else speaker
        rows.append(Row(f"r{number}", f"é{speaker}", SIDES[side % len(SIDES)]))
    return rows


def by_side(rows):
    return {side: [row for row in rows if row.split == side] for side in SIDES}


def ids_by_side(rows):
    return {side: [row.id for row in own] for side, own in by_side(rows).items()}


def as_csv(rows, **dialect):
    return delimited([Row._fields, *rows], **dialect)


def as_records(rows):
    return [row._asdict() for row in rows]


def as_arrow(rows):
    return pa.Table.from_pylist(as_records(rows))


def positions(rows):
    return [int(row.id.removeprefix("r")) for row in rows]


def members(rows):
    return ["-m", save("members.parquet", as_arrow(rows).drop_columns("split"))]


def parquet_folder(rows, name):
    for side, own in by_side(rows).items():
        save(f"data/{name.format(side=side)}", as_arrow(own).drop_columns("split"))
    return ["data"]


def shape(function):
    SHAPES[function.__name__] = function
    return function


@shape
def comma_separated(rows):
    return [save("m.csv", as_csv(rows))]


@shape
def tab_separated(rows):
    return [save("m.tsv", as_csv(rows, delimiter="\t"))]


@shape
def gzipped(rows):
    return [save("m.csv.gz", gzip.compress(as_csv(rows).encode(), compresslevel=1, mtime=0))]


@shape
def zstd_packed(rows):
    return [save("m.csv.zst", pa.compress(as_csv(rows).encode(), "zstd", asbytes=True))]


@shape
def bz2_packed(rows):
    return [save("m.csv.bz2", bz2.compress(as_csv(rows).encode()))]


@shape
def xz_packed(rows):
    return [save("m.csv.xz", lzma.compress(as_csv(rows).encode(), preset=1))]


@shape
def arrow(rows):
    feather.write_feather(as_arrow(rows), "m.arrow")
    return ["m.arrow"]


@shape
def yaml_lists(rows):
    lists = [f"{side}:\n" + "".join(f"- {row.id}\n" for row in own) for side, own in by_side(rows).items()]
    return [save("splits.yaml", "".join(lists)), *members(rows)]


@shape
def npz_indices(rows):
    np.savez("splits.npz", **{side: positions(own) for side, own in by_side(rows).items()})
    return ["splits.npz", *members(rows), "--id", "@row"]


@shape
def utf_16(rows):
    return [save("m.csv", as_csv(rows).encode("utf-16")), "--encoding", "utf-16"]


@shape
def spreadsheet_export(rows):
    table = as_csv(rows, delimiter=";", lineterminator="\r\n")
    return [save("m.csv", f"\ufeffSpeakers;;\r\n;;\r\n{table};;\r\n")]


@shape
def multi_line_cells(rows):
    with_text = [(*row, 'a "b"\nc') for row in rows]
    return [save("m.csv", delimited([(*Row._fields, "text"), *with_text]))]


@shape
def xlsx(rows):
    return [save("m.xlsx", spreadsheet([["Speakers"], [], Row._fields, *map(tuple, rows)]))]


@shape
def parquet(rows):
    return [save("m.parquet", as_arrow(rows))]


@shape
def json_one_a_line(rows):
    return [save("m.jsonl", json_lines(as_records(rows)))]


@shape
def json_records(rows):
    return [save("m.json", as_records(rows))]


@shape
def json_nested(rows):
    records = [{"id": row.id, "audio": {"by": [row.speaker]}, "split": row.split} for row in rows]
    return [save("m.json", records), "--key", "speaker=audio.by"]


@shape
def coco(rows):
    return [save("m.json", {"images": as_records(rows), "annotations": []})]


@shape
def json_sides(rows):
    sides = {side: [{"id": row.id, "speaker": row.speaker} for row in own] for side, own in by_side(rows).items()}
    return [save("m.json", sides)]


@shape
def json_folds(rows):
    return [save("m.json", [ids_by_side(rows)]), *members(rows)]


@shape
def json_indices(rows):
    files = [save(f"{side}.json", positions(own)) for side, own in by_side(rows).items()]
    return [*files, *members(rows), "--id", "@row"]


@shape
def npy_indices(rows):
    files = [save(f"{side}.npy", np.array(positions(own))) for side, own in by_side(rows).items()]
    return [*files, *members(rows), "--id", "@row"]


@shape
def id_lists(rows):
    files = [save(f"{side}.txt", "\n".join(ids) + "\n") for side, ids in ids_by_side(rows).items()]
    return [*files, *members(rows)]


@shape
def kaldi(rows):
    files = []
    for side, own in by_side(rows).items():
        files.append(save(f"{side}/utt2spk", "".join(f"{row.id} {row.speaker}\n" for row in own)))
    return [*files, "--columns", "id,speaker"]


@shape
def wide(rows):
    lines = zip_longest(*ids_by_side(rows).values())
    return [save("m.csv", delimited([SIDES, *lines])), *members(rows)]


@shape
def wide_booleans(rows):
    lines = [["", *SIDES]]
    for row in rows:
        marks = [row.split == side for side in SIDES]
        lines.append([row.id, *marks])
    return [save("m.csv", delimited(lines)), *members(rows)]


@shape
def hive(rows):
    return parquet_folder(rows, "split={side}/part-0.parquet")


@shape
def hub(rows):
    return parquet_folder(rows, "{side}-00000-of-00001.parquet")


@shape
def media(rows):
    for row in rows:
        save(f"data/{row.split}/{row.speaker}_{row.id}.wav", b"")
    return ["data", "--derive", "speaker=id:([^/]+)_r"]
