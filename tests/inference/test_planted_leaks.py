"""One leak in a generated folder never passes, whatever its layout, formats and neighbours. Its clean twin does."""

import bz2
import gzip
import random
from typing import NamedTuple

import pyarrow as pa
import pytest
from saving import delimited, json_lines, save

LAYOUTS = [
    "{side}_{shard}",
    "{side}/rows{shard}",
    "{side}/{side}-{shard}",
    "data/{side}-0000{shard}-of-00002",
    "split={side}/part-{shard}",
    "site{shard}/{side}",
    "{side}Set{shard}",
]
SIDE_NAMES = [
    ("train", "test"),
    ("train", "val", "test"),
    ("training", "dev", "holdout"),
    ("train", "test_seen", "test_unseen"),
]
WRITERS = {
    "csv": lambda speakers: delimited([["speaker"], *zip(speakers)]),
    "csv.gz": lambda speakers: gzip.compress(WRITERS["csv"](speakers).encode()),
    "tsv.bz2": lambda speakers: bz2.compress(WRITERS["csv"](speakers).encode()),
    "json": lambda speakers: [{"speaker": speaker} for speaker in speakers],
    "jsonl": lambda speakers: json_lines(WRITERS["json"](speakers)),
    "parquet": lambda speakers: pa.table({"speaker": speakers}),
    "txt": lambda speakers: "".join(f"{speaker}\n" for speaker in speakers),
}
UNREAD_ENDINGS = [".h5", ".pkl", ".orc", ".dat", ".pt", ".tar", ".npz", ""]
NEIGHBOURS = {
    "README.md": "How this was made.",
    "LICENSE.txt": "Use it freely.",
    "photo.jpg": "x",
    "train_loss.png": "x",
    "train.py": "print(1)",
    "logs/train.txt": "epoch 1 loss 0.5",
    "checkpoints/best.pt": "x",
    "config.json": {"rate": 0.1},
    "data.yaml": "names: [cell]",
    "weights.npz": "x",
    "eval_results.json": {"accuracy": 0.9},
    "train_images/1.png": "x",
    "_SUCCESS": "",
}
SHARDS = 2
SPEAKERS_IN_A_SHARD = 3


class Shard(NamedTuple):
    stem: str
    format: str
    side: str
    speakers: list[str]


def make_folder(rng):
    """Save a clean split among some neighbours, and return its shards."""
    layout = rng.choice(LAYOUTS)
    shards = []
    for side in rng.choice(SIDE_NAMES):
        for number in range(SHARDS):
            speakers = [f"{side}{number}_{index}" for index in range(SPEAKERS_IN_A_SHARD)]
            shard = Shard(f"d/{layout.format(side=side, shard=number)}", rng.choice(list(WRITERS)), side, speakers)
            save(f"{shard.stem}.{shard.format}", WRITERS[shard.format](speakers))
            shards.append(shard)
    for name in rng.sample(list(NEIGHBOURS), rng.randrange(len(NEIGHBOURS))):
        save(f"d/{name}", NEIGHBOURS[name])
    return shards


def plant_leak(rng, shards):
    """Put one speaker on a second side: in a shard, in a twin of another format, or in a further file."""
    target = rng.choice(shards)
    leaked = rng.choice([shard for shard in shards if shard.side != target.side]).speakers[0]
    speakers = [*target.speakers, leaked]
    format = rng.choice(list(WRITERS))
    further_stem = f"{target.stem}7"
    match rng.choice(["in the shard", "in a twin", "in a further file", "in an unread file"]):
        case "in the shard":
            save(f"{target.stem}.{target.format}", WRITERS[target.format](speakers))
        case "in a twin":
            save(f"{target.stem}.{format}", WRITERS[format](speakers))
        case "in a further file":
            save(f"{further_stem}.{format}", WRITERS[format]([leaked]))
        case "in an unread file":
            save(further_stem + rng.choice(UNREAD_ENDINGS), WRITERS["csv"]([leaked]))


@pytest.mark.parametrize("seed", range(50))
def test_a_clean_folder_passes_and_one_leak_in_it_never_does(project, seed):
    rng = random.Random(seed)
    shards = make_folder(rng)
    clean = project("check d --id speaker -k speaker")
    assert clean.code == 0, clean.err
    assert sum(side["rows"] for side in clean.sides.values()) == len(shards) * SPEAKERS_IN_A_SHARD

    plant_leak(rng, shards)
    leaking = project("check d --id speaker -k speaker")
    assert "--set-aside" in leaking.err or "identity-overlap:speaker" in leaking.named("error"), leaking.err
