"""Generated inputs: a membership table and a shuffled manifest, in shapes that stress different parts."""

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
    "single": "no membership table",
    "leaky": "almost every identity leaks",
    "folds": "2,000 folds",
    "chain": "one chain through every row",
    "wide": "40 unused columns",
    "long": "row ids of 220 characters",
}
BATCH = 2_000_000
HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


def scramble(numbers, salt):
    """A fixed pseudo-random number for each input, so that batches can be made independently."""
    x = numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(salt * 0x632BE5AB)
    for odd in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        x = (x ^ (x >> np.uint64(30))) * np.uint64(odd)
    return x ^ (x >> np.uint64(31))


def draw(numbers, salt, below):
    return (scramble(numbers, salt) % np.uint64(below)).astype(np.int64)


def spell(prefix, numbers, suffix=""):
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), suffix, "")


def hexadecimal(numbers, width, dashes=()):
    raw = np.column_stack([scramble(numbers, 100 + n) for n in range(width // 16)]).view(np.uint8)
    digits = np.insert(HEX[np.stack([raw >> 4, raw & 15], axis=2).reshape(len(raw), -1)], dashes, ord("-"), axis=1)
    return pa.array(np.ascontiguousarray(digits).view(f"S{digits.shape[1]}").ravel()).cast(pa.string())


def describe(shape, row, rows):
    """The id, side and other columns of these row numbers."""
    speaker = ((draw(row, 1, 2**30) / 2**30) ** 2 * max(rows // 50, 30)).astype(np.int64)
    keys = {"speaker": speaker, "device": speaker // 3 * 2 + draw(row, 2, 2), "session": speaker * 8 + draw(row, 3, 8)}
    group = row if shape == "leaky" else np.where(row < 5, row, speaker // 3)
    if shape == "chain":
        keys, group = {"speaker": row // 2, "device": (row + 1) // 2, "session": row // 2}, row * 10 // rows
    names = pa.array(["train"] * 8 + ["val", "test"])
    side = (
        spell("", draw(group, 4, 2000))
        if shape == "folds"
        else names.take(group if shape == "chain" else draw(group, 4, 10))
    )
    number = row * 2**23 % (10 * rows + 1)  # all different, since the modulus is odd
    if shape == "integer":
        return pa.array(number), side, {**keys, "label": draw(row, 5, 10)}
    ids = spell("archive/" * 25 * (shape == "long") + "clips/rec_", number, ".wav")
    columns = {
        name: hexadecimal(codes, 64) if shape == "hashed" else spell(f"{name[:3]}_", codes)
        for name, codes in keys.items()
    }
    columns["label"] = spell("c", draw(row, 5, 10))
    columns |= {f"feature{n}": draw(row, 10 + n, 10_000) / 100 for n in range(40 * (shape == "wide"))}
    return hexadecimal(row, 32, [8, 12, 16, 20]) if shape == "uuid" else ids, side, columns


def make(shape, rows, kind, root):
    """The manifest's path and, unless it stands alone, the membership table's. Files are reused."""
    folder = Path(root) / f"{shape}-{rows}"
    paths = [folder / f"{name}.{kind}" for name in ("manifest", "members")[: 2 - (shape == "single")]]
    folder.mkdir(parents=True, exist_ok=True)
    for path in (path for path in paths if not path.exists()):
        is_manifest, writer = path == paths[0], None
        order = np.random.default_rng(0).permutation(rows) if is_manifest else np.arange(rows)
        order = order[: rows // 3] if is_manifest and shape == "partial" else order
        for start in range(0, len(order), BATCH):
            ids, side, columns = describe(shape, order[start : start + BATCH], rows)
            own = {"split": side} | (columns if shape == "single" else {}) if is_manifest else columns
            table = pa.table({"id": ids, **own})
            if writer is None and kind == "csv":
                writer = csv.CSVWriter(f"{path}~", table.schema, write_options=csv.WriteOptions(quoting_style="none"))
            writer = writer or parquet.ParquetWriter(f"{path}~", table.schema)
            writer.write_table(table)
        writer.close()
        Path(f"{path}~").rename(path)
    return [str(path) for path in paths]
