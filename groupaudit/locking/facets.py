"""Give each row a hash for each facet. Stored locks hold sums of these, so a change here needs a new lock version."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from groupaudit.arrays import Bools, Hashes, Ints
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.threads import parallel
from groupaudit.locking.lockfile import COMBINATIONS, FIRST_VERSION, ROWS, digest
from groupaudit.locking.portable import first_label_hashes, label_hashes, portable_paths
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key


def hash_facets(data: Dataset, version: int) -> dict[str, Hashes]:
    """Hash every facet of every row, as that version of the lock does."""
    if version == FIRST_VERSION:
        hash_labels = first_label_hashes
    else:
        hash_labels = label_hashes
        data = _without_accidents(data)

    id_columns = _id_columns(data)
    ids = _combined((column.hashes() for column in id_columns), data.rows)
    facets = {ROWS: ids}

    keys = sorted(data.keys, key=lambda key: key.name.lower())
    for key, identities in zip(keys, parallel(_identity_hashes, keys), strict=True):
        name = key.name.lower()
        what = "identities" if key.kind == "identity" else key.kind
        facets[f"{what} of {name}"] = mix(ids + _salt(name) * identities)

    # Without ids, only this ties a row's identities to each other, and to its label and its times.
    ids_and_identities = _combined(facets.values(), data.rows)
    if len(keys) > 1:
        facets[COMBINATIONS] = ids_and_identities

    anchor = ids if id_columns else ids_and_identities
    for label in sorted(data.labels, key=lambda label: label.name):
        facet = "labels" if len(data.labels) == 1 else f"labels in {label.name}"
        facets[facet] = mix(anchor + _salt(facet) * hash_labels(label.cells))
    if data.timing:
        start, end = (_time_hashes(times, data.timing.known, version) for times in (data.timing.start, data.timing.end))
        facets["times"] = mix(mix(anchor + start) + end)
    return facets


def _time_hashes(times: Ints, known: Bools, version: int) -> Hashes:
    """Give the bits of times as floats. An unknown one is NaN, since what stands for it varies with the embargo."""
    floats = times.astype(np.float64)
    if version != FIRST_VERSION:
        floats[~known] = np.nan
    return floats.view(np.uint64)


def _without_accidents(data: Dataset) -> Dataset:
    """Take out what tells only of the order of the rows, or of the way in which the command was typed."""

    def portable(column: CodedColumn) -> CodedColumn:
        first_part = column.name.lower().partition("/")[0]
        return column if data.path_columns.isdisjoint([column.name, first_part]) else portable_paths(column)

    def portable_key(key: Key) -> Key:
        return key._replace(identities=portable(key.identities)) if key.kind == "identity" else key

    return replace(
        data,
        ids=tuple(portable(column) for column in _id_columns(data) if column.name not in data.positional_ids),
        instances=(),
        keys=tuple(map(portable_key, data.keys)),
    )


def _id_columns(data: Dataset) -> list[CodedColumn]:
    """List each column once whose values tell rows apart."""
    by_name = {column.name: column for column in (*data.ids, *data.instances) if column.values is not None}
    return list(by_name.values())


def _identity_hashes(key: Key) -> Hashes:
    identities = key.identities if key.for_lock is None else key.for_lock()
    return identities.hashes(blank=key.placeholder)


def _combined(hashes: Iterable[Hashes], rows: int) -> Hashes:
    """Make one hash for each row out of several, whose order does not matter."""
    return mix(sum(hashes, np.zeros(rows, np.uint64)))


def _salt(name: str) -> np.uint64:
    """Give an odd multiplier, so that one value hashes differently under different names."""
    return np.uint64(int(digest(name), 16) | 1)
