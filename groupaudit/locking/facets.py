"""Give each row a hash for each facet. Stored locks hold sums of these, so a change here needs a new lock version."""

from collections.abc import Iterable

import numpy as np

from groupaudit.arrays import Hashes
from groupaudit.arrays.hashing import mix
from groupaudit.arrays.threads import parallel
from groupaudit.locking.lockfile import COMBINATIONS, FIRST_VERSION, ROWS, digest
from groupaudit.locking.portable import first_label_hashes, label_hashes, portable_paths
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key


def hash_facets(data: Dataset, version: int) -> dict[str, Hashes]:
    """Hash every facet of every row, as that version of the lock does."""
    is_first_version = version == FIRST_VERSION

    def portable(column: CodedColumn) -> CodedColumn:
        """Take out of a column of paths what only tells of how the command was typed."""
        first_part = column.name.lower().partition("/")[0]
        if is_first_version or data.path_columns.isdisjoint([column.name, first_part]):
            return column
        return portable_paths(column)

    def identity_hashes(key: Key) -> Hashes:
        column = key.for_lock() if key.for_lock else key.identities
        if key.kind == "identity":
            column = portable(column)
        return column.hashes(blank=key.placeholder)

    # Ids that are counted off only tell of the order of the rows.
    left_out = () if is_first_version else data.positional_ids
    by_name = {column.name: column for column in (*data.ids, *data.instances) if column.values is not None}
    id_columns = [portable(column) for column in by_name.values() if column.name not in left_out]
    ids = _combined((column.hashes() for column in id_columns), data.rows)
    facets = {ROWS: ids}

    keys = sorted(data.keys, key=lambda key: key.name.lower())
    for key, identities in zip(keys, parallel(identity_hashes, keys), strict=True):
        name = key.name.lower()
        what = "identities" if key.kind == "identity" else key.kind
        facets[f"{what} of {name}"] = mix(ids + _salt(name) * identities)

    # Without ids, only this ties a row's identities to each other, and to its label and its times.
    ids_and_identities = _combined(facets.values(), data.rows)
    if len(keys) > 1:
        facets[COMBINATIONS] = ids_and_identities

    anchor = ids if id_columns else ids_and_identities
    hash_labels = first_label_hashes if is_first_version else label_hashes
    for label in sorted(data.labels, key=lambda label: label.name):
        facet = "labels" if len(data.labels) == 1 else f"labels in {label.name}"
        facets[facet] = mix(anchor + _salt(facet) * hash_labels(label.cells))
    if data.timing:
        times = np.array([data.timing.start, data.timing.end], np.float64)
        if not is_first_version:  # What stands for an unknown time varies with the embargo.
            times[:, ~data.timing.known] = np.nan
        start, end = times.view(np.uint64)
        facets["times"] = mix(mix(anchor + start) + end)
    return facets


def _combined(hashes: Iterable[Hashes], rows: int) -> Hashes:
    """Make one hash for each row out of several, whose order does not matter."""
    return mix(sum(hashes, np.zeros(rows, np.uint64)))


def _salt(name: str) -> np.uint64:
    """Give an odd multiplier, so that one value hashes differently under different names."""
    return np.uint64(int(digest(name), 16) | 1)
