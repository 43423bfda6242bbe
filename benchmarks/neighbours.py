"""Time `--near` and `--place` against the scripts that a user would write, and count what each finds.

    python benchmarks/neighbours.py texts PROSE.parquet...    # real prose, in a column `text`
    python benchmarks/neighbours.py pictures FOLDER           # real photographs, at any depth
    python benchmarks/neighbours.py places

The name of each planted copy starts with `copy`. Any other held-out row that is reported counts as a false alarm.
"""

import csv
import random
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image
from timing import DATA, GROUPAUDIT, medians, once, print_row

TEMPLATE = (
    "You are a careful assistant. Read the passage that follows, think about it step by step, and then say in one "
    "word whether its author is hopeful, gloomy or neither. Do not explain your answer. Passage:"
)

RUNS_OF_13_WORDS = """
import re, sys, pyarrow.parquet as pq
def runs(text):
    words = re.findall(r"\\w+", text.lower())
    return zip(*(words[start:] for start in range(13)))
test = pq.read_table(f"{sys.argv[1]}/test.parquet").to_pydict()
owner = {run: name for name, text in zip(test["id"], test["text"]) for run in runs(text)}
found = set()
for batch in pq.ParquetFile(f"{sys.argv[1]}/train.parquet").iter_batches(10_000, columns=["text"]):
    for text in batch[0].to_pylist():
        found.update(owner[run] for run in owner.keys() & runs(text))
print(*found)
"""

PERCEPTUAL_HASHES = """
import sys, pathlib, imagehash, numpy as np
from PIL import Image
def hashes(side):
    paths = sorted(pathlib.Path(sys.argv[1], side).iterdir())
    return paths, np.array([int(str(imagehash.phash(Image.open(path))), 16) for path in paths], np.uint64)
(_, train), (paths, test) = hashes("train"), hashes("test")
print(*(path.name for path, own in zip(paths, test) if np.bitwise_count(train ^ own).min() <= 6))
"""

K_D_TREE = """
import sys, numpy as np, pandas as pd
from scipy.spatial import cKDTree
table = pd.read_parquet(sys.argv[1])
lat, lon = np.radians(table.lat), np.radians(table.lon)
points = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
is_test = (table.split == "test").to_numpy()
reach = 2 * np.sin(200 / 6371008.8 / 2)
distance, _ = cKDTree(points[~is_test]).query(points[is_test], distance_upper_bound=reach, workers=-1)
print(*table.id[is_test][np.isfinite(distance)])
"""


def make_texts(folder, sources, chance):
    """Hold out 10,000 passages. Training has 1,000,000 texts of 200 words, put together from the other passages."""
    passages = [text.split() for path in sources for text in pq.read_table(path)["text"].to_pylist()]
    passages = [words for words in passages if len(words) >= 20]
    chance.shuffle(passages)
    held_out = [words[: chance.randint(20, 120)] for words in passages[:10_000]]
    others = [word for words in passages[10_000:] for word in words]

    def filler(count):
        start = chance.randrange(len(others) - count)
        return others[start : start + count]

    def prompt(number, words):
        return " ".join([TEMPLATE, *words] if number % 4 < 2 else words)

    train = [prompt(number, filler(100) + filler(100)) for number in range(1_000_000)]
    for number, words in enumerate(held_out[:1000]):
        if number % 2:  # One word in 20 is replaced.
            words = [chance.choice(others) if chance.random() < 0.05 else word for word in words]
        train[number * 1000] = " ".join(filler(60) + words + filler(60))
    test = [prompt(number, words) for number, words in enumerate(held_out)]
    names = [f"copy{number}" if number < 1000 else f"test{number}" for number in range(len(test))]
    pq.write_table(pa.table({"id": names, "text": test}), folder / "test.parquet")
    names = [f"train{number}" for number in range(len(train))]
    pq.write_table(pa.table({"id": names, "text": train}), folder / "train.parquet", row_group_size=50_000)


def make_pictures(folder, sources, chance):
    """Hold out a fifth of the photographs, and add 1,000 changed copies of the others.

    If there are fewer than 50,000, quarter turns of the training pictures make up the number.
    """
    paths = sorted(path for source in sources for path in Path(source).rglob("*.*") if path.is_file())
    chance.shuffle(paths)
    held_out = len(paths) // 5
    for side, own in ("test", paths[:held_out]), ("train", paths[held_out:]):
        (folder / side).mkdir()
        for number, path in enumerate(own):
            (folder / side / f"{path.parent.name}-{side}{number}{path.suffix}").write_bytes(path.read_bytes())
    for number, path in enumerate(paths[held_out:][: max(49_000 - len(paths), 0)]):
        Image.open(path).convert("RGB").rotate(90, expand=True).save(folder / "train" / f"turned{number}.jpg")
    for number, path in enumerate(paths[-1000:]):
        picture = Image.open(path).convert("RGB")
        if number % 3 == 0:
            scale = chance.uniform(0.4, 0.9)
            picture = picture.resize([round(scale * length) for length in picture.size])
        if number % 3 == 1:
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        quality = chance.randint(30, 70) if number % 3 == 2 else 85
        picture.save(folder / "test" / f"copy-{path.parent.name}-{number}.jpg", quality=quality)


def make_places(folder, sources, chance):
    """Scatter 1,000,000 places around 2,000 towns of very different sizes."""
    rng = np.random.default_rng(chance.randrange(100))
    town = (2000 * rng.random(1_000_000) ** 3).astype(int)
    table = {
        "id": [f"place{number}" for number in range(len(town))],
        "lat": rng.uniform(-60, 70, 2000)[town] + rng.normal(0, 0.1, len(town)),
        "lon": rng.uniform(-179, 179, 2000)[town] + rng.normal(0, 0.1, len(town)),
        "split": np.where(rng.random(len(town)) < 0.2, "test", "train"),
    }
    pq.write_table(pa.table(table), folder / "places.parquet")


WORK = {
    "texts": (make_texts, "", ["--content", "text", "--near"], RUNS_OF_13_WORDS),
    "pictures": (make_pictures, "", ["--files", "id", "--near"], PERCEPTUAL_HASHES),
    "places": (make_places, "places.parquet", ["--place", "lat,lon", "--buffer", "200m"], K_D_TREE),
}


def main(work, *sources):
    make, file, options, script = WORK[work]
    folder = DATA / f"near-{work}"
    if not folder.exists():
        folder.mkdir(parents=True)
        make(folder, sources, random.Random(0))
    check = [*GROUPAUDIT, "check", folder / file, *options]
    ours, theirs = medians([check, [sys.executable, "-c", script, folder / file]], runs=7 if work == "places" else 1)
    once([*check, "--report", f"csv={DATA / 'near.csv'}"])
    with open(DATA / "near.csv", newline="") as report:
        reported = {Path(row["id"]).name for row in csv.DictReader(report) if row["side"] == "test"}

    print_row(["", "seconds", "MB", "of 1,000 copies", "other rows reported"])
    for name, timing, found in ("groupaudit", ours, reported), ("script", theirs, set(theirs.output.split())):
        copies = sum(row.startswith("copy") for row in found)
        print_row([name, f"{timing.seconds:.2f}", f"{timing.megabytes:.0f}", str(copies), str(len(found) - copies)])
    if work == "places" and reported != set(theirs.output.split()):
        raise SystemExit("The two found different rows.")


if __name__ == "__main__":
    main(*sys.argv[1:])
