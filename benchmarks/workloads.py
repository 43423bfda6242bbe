"""Generate inputs: a membership table and a shuffled manifest, in shapes that stress different parts of an audit.

Every cell is a fixed function of its row's number. So the two tables agree though their rows are in different orders,
and a large table can be written a batch at a time.
"""

import io
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

SHAPES = {
    "plain": "path-like ids, three nested keys, a few leaks",
    "uuid": "UUID row ids",
    "integer": "integer ids and identities",
    "hashed": "64-character identities",
    "partial": "the manifest lists a third of the table",
    "mixed": "UUID row ids, 40-character devices, and a manifest of nine tenths of the table",
    "single": "no membership table",
    "leaky": "almost every identity leaks",
    "folds": "2,000 folds",
    "chain": "one chain through every row",
    "wide": "40 unused columns",
    "long": "row ids of 220 characters",
}
KEYS = ("speaker", "device", "session")

BATCH_ROWS = 2_000_000
ROWS_PER_SPEAKER = 50
MIN_SPEAKERS = 30
SPEAKERS_PER_HOUSEHOLD = 3
DEVICES_PER_HOUSEHOLD = 2
SESSIONS_PER_SPEAKER = 8
STRAY_ROWS = 5
LABELS = 10
FOLDS = 2000
UNUSED_COLUMNS = 40
SIDE_OF_EACH_TENTH = pa.array(["train"] * 8 + ["val", "test"])

# Each random choice has a salt of its own, which makes it independent of the others.
SPEAKER_SALT = 1
DEVICE_SALT = 2
SESSION_SALT = 3
SIDE_SALT = 4
LABEL_SALT = 5
FIRST_UNUSED_SALT = 10
FIRST_HEX_SALT = 100

HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)
HEX_DIGITS_PER_WORD = 16
UUID_DASHES = (8, 12, 16, 20)


def scramble(numbers, salt):
    """Give a fixed pseudo-random 64-bit number for each number."""
    words = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt * 0x632BE5AB)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        words = (words ^ (words >> np.uint64(30))) * np.uint64(multiplier)
    return words ^ (words >> np.uint64(31))


def draw(numbers, salt, *, below):
    """Give a fixed pseudo-random integer, from 0 up to `below`, for each number."""
    return (scramble(numbers, salt) % np.uint64(below)).astype(np.int64)


def spell(prefix, numbers, suffix=""):
    """Write each number between a prefix and a suffix."""
    no_separator = ""
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), suffix, no_separator)


def hexadecimal(numbers, *, digits, dashes=()):
    """Give each number a text of random hexadecimal digits, with a dash before the digits at `dashes`."""
    words = [scramble(numbers, FIRST_HEX_SALT + word) for word in range(digits // HEX_DIGITS_PER_WORD)]
    random_bytes = np.column_stack(words).view(np.uint8)
    half_bytes = np.stack([random_bytes >> 4, random_bytes & 0xF], axis=2).reshape(len(numbers), digits)
    characters = np.insert(HEX_DIGITS[half_bytes], dashes, ord("-"), axis=1)
    fixed_width_texts = np.ascontiguousarray(characters).view(f"S{digits + len(dashes)}").ravel()
    return pa.array(fixed_width_texts).cast(pa.string())


def speakers(row_numbers, rows):
    """Draw a speaker for each row. Squaring a uniform draw gives a few speakers many rows."""
    uniform = draw(row_numbers, SPEAKER_SALT, below=2**30) / 2**30
    speaker_count = max(rows // ROWS_PER_SPEAKER, MIN_SPEAKERS)
    return (uniform**2 * speaker_count).astype(np.int64)


def identities(shape, row_numbers, rows):
    """Give the identities of each key as numbers. The speakers of a household share its devices."""
    if shape == "chain":  # each row shares its speaker with one neighbour, and its device with the other
        return {"speaker": row_numbers // 2, "device": (row_numbers + 1) // 2, "session": row_numbers // 2}
    speaker = speakers(row_numbers, rows)
    household = speaker // SPEAKERS_PER_HOUSEHOLD
    return {
        "speaker": speaker,
        "device": household * DEVICES_PER_HOUSEHOLD + draw(row_numbers, DEVICE_SALT, below=DEVICES_PER_HOUSEHOLD),
        "session": speaker * SESSIONS_PER_SPEAKER + draw(row_numbers, SESSION_SALT, below=SESSIONS_PER_SPEAKER),
    }


def sides(shape, row_numbers, rows):
    """Draw a side for each household. A few stray rows draw their own, and so leak."""
    tenths = len(SIDE_OF_EACH_TENTH)
    if shape == "chain":
        return SIDE_OF_EACH_TENTH.take(row_numbers * tenths // rows)
    household = speakers(row_numbers, rows) // SPEAKERS_PER_HOUSEHOLD
    stray_rows = rows if shape == "leaky" else STRAY_ROWS
    drawn_for = np.where(row_numbers < stray_rows, row_numbers, household)
    if shape == "folds":
        return spell("", draw(drawn_for, SIDE_SALT, below=FOLDS))
    return SIDE_OF_EACH_TENTH.take(draw(drawn_for, SIDE_SALT, below=tenths))


def row_ids(shape, row_numbers, rows):
    """Give each row an id of its own, in no particular order."""
    if shape in ("uuid", "mixed"):
        return hexadecimal(row_numbers, digits=32, dashes=UUID_DASHES)
    numbers = row_numbers * 2**23 % (10 * rows + 1)  # these are all different, since the modulus is odd
    if shape == "integer":
        return pa.array(numbers)
    prefix = "clips/rec_"
    if shape == "long":
        prefix = "archive/" * 25 + prefix
    return spell(prefix, numbers, ".wav")


def member_columns(shape, row_numbers, rows):
    """Give the keys, the label, and any columns that the audit does not use."""
    keys = identities(shape, row_numbers, rows)
    labels = draw(row_numbers, LABEL_SALT, below=LABELS)
    if shape == "integer":
        return {**keys, "label": labels}
    columns = {}
    for key, numbers in keys.items():
        if shape == "hashed":
            columns[key] = hexadecimal(numbers, digits=64)
        elif (shape, key) == ("mixed", "device"):
            columns[key] = pc.utf8_slice_codeunits(hexadecimal(numbers, digits=48), 0, 40)
        else:
            columns[key] = spell(f"{key[:3]}_", numbers)
    columns["label"] = spell("c", labels)
    if shape == "wide":
        for number in range(UNUSED_COLUMNS):
            columns[f"feature{number}"] = draw(row_numbers, FIRST_UNUSED_SALT + number, below=10_000) / 100
    return columns


def in_batches(row_numbers):
    for start in range(0, len(row_numbers), BATCH_ROWS):
        yield row_numbers[start : start + BATCH_ROWS]


def manifest_batches(shape, rows):
    listed_rows = np.random.default_rng(0).permutation(rows)
    if shape == "partial":
        listed_rows = listed_rows[: rows // 3]
    if shape == "mixed":
        listed_rows = listed_rows[: rows * 9 // 10]
    for row_numbers in in_batches(listed_rows):
        columns = {"id": row_ids(shape, row_numbers, rows), "split": sides(shape, row_numbers, rows)}
        if shape == "single":
            columns |= member_columns(shape, row_numbers, rows)
        yield pa.table(columns)


def member_batches(shape, rows):
    for row_numbers in in_batches(np.arange(rows)):
        yield pa.table({"id": row_ids(shape, row_numbers, rows), **member_columns(shape, row_numbers, rows)})


class JsonLinesWriter(io.FileIO):
    def __init__(self, path):
        super().__init__(path, "w")

    def write_table(self, table):
        self.write(table.to_pandas().to_json(orient="records", lines=True).encode())


def write_if_absent(path, batches):
    """Write a table under another name until it is whole, so that an interrupted run leaves nothing to be reused."""
    if path.exists():
        return
    unfinished = f"{path}~"
    first_batch = next(batches)
    if path.suffix == ".jsonl":
        writer = JsonLinesWriter(unfinished)
    elif path.suffix == ".csv":
        writer = csv.CSVWriter(unfinished, first_batch.schema, write_options=csv.WriteOptions(quoting_style="none"))
    else:
        writer = parquet.ParquetWriter(unfinished, first_batch.schema)
    with writer:
        for batch in chain([first_batch], batches):
            writer.write_table(batch)
    Path(unfinished).rename(path)


def make(shape, rows, kind, root):
    """Give the path of a manifest and, unless it stands alone, of its membership table. `kind` is their extension."""
    folder = Path(root) / f"{shape}-{rows}"
    folder.mkdir(parents=True, exist_ok=True)
    manifest = folder / f"manifest.{kind}"
    write_if_absent(manifest, manifest_batches(shape, rows))
    if shape == "single":
        return [str(manifest)]
    members = folder / f"members.{kind}"
    write_if_absent(members, member_batches(shape, rows))
    return [str(manifest), str(members)]
