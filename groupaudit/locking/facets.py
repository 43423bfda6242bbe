"""Give each row a hash for each facet, wherever the data lies and whichever program wrote it.

Stored locks hold sums of these, so a change here needs a new lock version.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Hashes, TextArray
from groupaudit.arrays.bridge import TEXT, elements_at, filtered, literal, take, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import gather, mark, occurring, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.hashing import hash_values, mix
from groupaudit.arrays.text import booleans_as_digits, joined, matching, replace_at, search, whole_text
from groupaudit.arrays.threads import parallel
from groupaudit.locking.lockfile import COMBINATIONS, FIRST_VERSION, ROWS, digest
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset, Key

_INTEGER_PART = r"(?:0|[1-9][0-9]*)"
_FLOAT = (
    rf"(?i)^(?:-?{_INTEGER_PART}?\.[0-9]+(?:e[-+]?[0-9]{{1,3}})?"
    rf"|-?{_INTEGER_PART}e[-+][0-9]{{1,3}}"
    r"|-0|-?inf(?:inity)?)$"
)
"""How programs write a float. Codes such as 007, 01.5 and 1E5 are left out, and stay text."""
_PADDED = r"\.[0-9]*0$"
_NOT_A_NUMBER = r"(?i)^(?:nan|na|null)$"
_LARGEST_EXACT_INTEGER = 2**53


def hash_facets(data: Dataset, version: int) -> dict[str, Hashes]:
    """Hash every facet of every row, as that version of the lock does."""
    is_first_version = version == FIRST_VERSION

    def portable(column: CodedColumn) -> CodedColumn:
        """Take out of a column of paths what only tells of how the command was typed."""
        first_part = column.name.lower().partition("/")[0]
        if is_first_version or data.path_columns.isdisjoint([column.name, first_part]):
            return column
        return _portable_paths(column)

    def identity_hashes(key: Key) -> Hashes:
        column = key.for_lock() if key.for_lock else key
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
    hash_labels = _first_label_hashes if is_first_version else _label_hashes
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


def _first_label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the text of each row's first label, which is all that version 1 covers."""
    first_cells = Edges.one_each(cells.edges.first())
    return replace(cells, edges=first_cells, values=booleans_as_digits(cells.values)).hashes()


def _label_hashes(cells: CodedColumn) -> Hashes:
    """Hash the labels on all the lines of each row, in any order. A blank label adds nothing."""
    text = whole_text(cells.values)
    edges = cells.edges
    is_float = mark(edges.target, cells.size) & matching(text, _FLOAT)
    others = np.flatnonzero(~is_float)

    value_hashes = np.empty(cells.size, np.uint64)
    value_hashes[is_float] = _float_hashes(filtered(text, is_float))
    words = booleans_as_digits(take(text, others))
    value_hashes[others] = hash_values(words)
    if is_float.any():
        # Among floats, NaN is how a program writes a blank. Among words, NA may be a class.
        value_hashes[others[matching(words, _NOT_A_NUMBER)]] = 0

    line_hashes = gather(value_hashes, edges.target, 0)
    return tally(edges.sources(), edges.size, line_hashes.view(np.int64)).view(np.uint64)


def _float_hashes(spellings: TextArray) -> Hashes:
    """Hash floats by value, so that 1e-05 is 0.00001. In a column that also has 1.1, 1.10 is a code and stays text."""
    numbers = to_numpy(spellings.cast(pa.float64()))
    hashes = mix(numbers.view(np.uint64))
    # A whole number is hashed as its digits, so that 1e+05 is 100000.
    whole = (np.abs(numbers) < _LARGEST_EXACT_INTEGER) & (numbers == np.floor(numbers))
    hashes[whole] = hash_values(to_arrow(numbers[whole].astype(np.int64)).cast(TEXT))

    padded = search(spellings, _PADDED, candidates=np.flatnonzero(to_numpy(pc.ends_with(spellings, "0"))))
    codes = padded[np.isin(numbers[padded], np.delete(numbers, padded))]
    hashes[codes] = hash_values(take(spellings, codes))
    return hashes


def below_shared_folder(absolute_paths: Sequence[str]) -> list[str]:
    """Take off the leading folders that all the paths share. Every separator becomes a slash."""
    paths = [path.replace(os.sep, "/") for path in absolute_paths]
    shared_text = os.path.commonprefix(paths)  # noqa: RUF071  # it is cut back to a whole folder below
    start = shared_text.rfind("/") + 1
    return [path[start:] for path in paths]


def _portable_paths(column: CodedColumn) -> CodedColumn:
    """Respell a column of paths, so that `d/train/a.png` and `/data/d/test/b.png` start at `train` and `test`."""
    used = occurring(column.edges.target, column.size)
    values = whole_text(column.values)
    paths = pc.replace_substring(take(values, used), os.sep, "/")
    # A leading slash makes even a bare file name split in two. It is taken off the folders again below.
    prefixed = joined(literal("/"), paths)
    halves = pc.split_pattern(prefixed, "/", max_splits=1, reverse=True)
    folders, names = elements_at(halves, [0, 1])
    folders = folders.dictionary_encode()

    typed_folders = [f"{folder}/".removeprefix("/") for folder in folders.dictionary.to_pylist()]
    absolute_folders = [os.path.join(os.path.abspath(folder), "") for folder in typed_folders]
    portable_folders = texts(below_shared_folder(absolute_folders)).take(folders.indices)
    respelt = joined(portable_folders, names)
    return replace(column, values=replace_at(values, used, respelt))
