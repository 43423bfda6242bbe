"""Give each row a hash for each facet. Stored locks hold sums of these, so a change here needs a new lock version."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from groupaudit.arrays import Hashes
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.threads import parallel
from groupaudit.locking.labels import first_label_hashes, label_hashes
from groupaudit.locking.lock import COMBINATIONS, FIRST_VERSION, LABELS, ROWS, TIMES, digest
from groupaudit.locking.paths import portable_paths
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key, Timing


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

    keys = sorted(data.keys, key=_lower_name)
    for key, identities in zip(keys, parallel(_identity_hashes, keys), strict=True):
        name = _lower_name(key)
        what = "identities" if key.kind == "identity" else key.kind
        facets[f"{what} of {name}"] = mix(ids + _salt(name) * identities)

    # Without ids, only this ties a row's identities to each other, and to its label and its times.
    ids_and_identities = _combined(facets.values(), data.rows)
    if len(keys) > 1:
        facets[COMBINATIONS] = ids_and_identities

    anchor = ids if id_columns else ids_and_identities
    for label in sorted(data.labels, key=lambda label: label.name):
        facet = LABELS if len(data.labels) == 1 else f"{LABELS} in {label.name}"
        facets[facet] = mix(anchor + _salt(facet) * hash_labels(label.cells))
    if data.timing is not None:
        start = data.timing.start.astype(np.float64).view(np.uint64)
        end = data.timing.end.astype(np.float64).view(np.uint64)
        facets[TIMES] = mix(mix(anchor + start) + end)
    return facets


def _without_accidents(data: Dataset) -> Dataset:
    """Take out what tells only of the order of the rows, or of the way in which the command was typed."""

    def portable(column: CodedColumn) -> CodedColumn:
        first_part = column.name.lower().partition("/")[0]
        if data.path_columns.isdisjoint([column.name, first_part]):
            return column
        return portable_paths(column)

    def portable_key(key: Key) -> Key:
        if key.kind != "identity":
            return key
        return key._replace(identities=portable(key.identities))

    return replace(
        data,
        ids=tuple(portable(column) for column in _id_columns(data) if column.name not in data.positional_ids),
        instances=(),
        keys=tuple(map(portable_key, data.keys)),
        timing=data.timing and _with_unknown_times_alike(data.timing),
    )


def _with_unknown_times_alike(timing: Timing) -> Timing:
    """Make every unknown time NaN, since what stands for one otherwise varies with the embargo."""
    if timing.known.all():
        return timing
    return timing._replace(
        start=np.where(timing.known, timing.start, np.nan),
        end=np.where(timing.known, timing.end, np.nan),
    )


def _id_columns(data: Dataset) -> list[CodedColumn]:
    """List each column once whose values tell rows apart."""
    by_name = {column.name: column for column in (*data.ids, *data.instances) if column.values is not None}
    return list(by_name.values())


def _lower_name(key: Key) -> str:
    return key.name.lower()


def _identity_hashes(key: Key) -> Hashes:
    identities = key.identities if key.for_lock is None else key.for_lock()
    return identities.hashes(blank=key.placeholder)


def _combined(hashes: Iterable[Hashes], rows: int) -> Hashes:
    """Make one hash for each row out of several, whose order does not matter."""
    return mix(sum(hashes, np.zeros(rows, np.uint64)))


def _salt(name: str) -> np.uint64:
    """Give an odd multiplier, so that one value hashes differently under different names."""
    return np.uint64(int(digest(name), 16) | 1)
