"""Fingerprints of a split: counts and digests per side, the same whatever the row order, column order or format."""

import hashlib
import json
from typing import Any

import numpy as np

from groupaudit.arrays import Hashes
from groupaudit.arrays.counting import tally
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.threads import parallel
from groupaudit.infer.vocabulary import SIDE_WORDS
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.split import Split

LOCK_VERSION = 1
Lock = dict[str, Any]
ROWS = "rows"


def make_lock(data: Dataset) -> Lock:
    """Each row gets a hash for each of its facets, and a side's digest is their sum, which no order can change."""
    named = {each.name: each for each in (*data.ids, *data.instances) if each.values is not None}
    label = data.label and data.label.booleans_as_digits()
    ids = mix(sum(map(CodedColumn.hashes, named.values()), np.zeros(data.rows, np.uint64)))
    hashed = parallel(lambda key: key.identities.hashes(key.placeholder), data.keys)
    facets = {ROWS: ids}
    for key, values in zip(data.keys, hashed, strict=True):
        facets[f"identities of {key.name.lower()}"] = mix(ids + _salt(key.name.lower()) * values)
    # Without ids, only this ties a row's identities to each other.
    row = mix(sum(facets.values(), np.zeros(data.rows, np.uint64)))
    if len(data.keys) > 1:
        facets["combinations of identities"] = row
    anchor = ids if named else row
    if label is not None:
        facets["labels"] = mix(anchor + _salt("labels") * label.hashes())
    if data.timing is not None:
        start, end = (each.astype(np.float64).view(np.uint64) for each in (data.timing.start, data.timing.end))
        facets["times"] = mix(mix(anchor + start) + end)
    return {"lock_version": LOCK_VERSION, "splits": [_lock_split(data, split, facets) for split in data.splits]}


def fingerprint(lock: Lock) -> str:
    return _digest(json.dumps(lock["splits"], sort_keys=True))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _salt(name: str) -> np.uint64:
    return np.uint64(int(_digest(name), 16) | 1)


def side_key(name: str) -> str:
    """A fold may be named for the person it holds out, so only side words are stored as they are."""
    return name if name in SIDE_WORDS else _digest(name)


def _lock_split(data: Dataset, split: Split, facets: dict[str, Hashes]) -> Lock:
    names = [*(side_key(side.name) for side in split.sides), "excluded", "unassigned"]
    rows, side = split.rows, split.side
    if split.rows is not None:
        rows = np.concatenate([split.rows, split.excluded, split.unassigned])
        side = np.concatenate(
            [side, np.repeat([len(names) - 2, len(names) - 1], [len(split.excluded), len(split.unassigned)])]
        )
    weight = data.weight if rows is None or data.weight is None else data.weight[rows]
    counts = tally(side, len(names), weight).tolist()
    sums = {}
    for facet, hashes in facets.items():
        signed = (hashes if rows is None else hashes[rows]).view(np.int64)
        sums[facet] = tally(side, len(names), signed if weight is None else signed * weight).tolist()

    def entry(count: int, totals: dict[str, int]) -> Lock:
        return {
            "rows": count,
            "digests": {facet: _digest(f"{count} {total % 2**64}") for facet, total in totals.items()},
        }

    sides = {
        name: entry(counts[n], {facet: each[n] for facet, each in sums.items()})
        for n, name in enumerate(names)
        if counts[n]
    }
    return {**entry(sum(counts), {facet: sum(each) for facet, each in sums.items()}), "sides": sides}
