"""Tell a row id from a counter, which only numbers the rows of each file, side or identity anew."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import tally
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import SIDE
from groupaudit.columns.coding import Codes, number_pairs
from groupaudit.columns.numbering import (
    AlikeLines,
    combined_codes,
    is_blank_throughout_a_group,
    numbers_each_group,
    whole_numbers,
)
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.model.names import is_unnamed


class Counter(NamedTuple):
    """What is known of a column that counts anew."""

    key: str | None
    """The key within whose identities it counts. None if it counts within files or sides."""
    contents: Ints | None = None
    """If some rows were copied with their numbers, a code for all else on each line of the manifest."""


class _Grouping(NamedTuple):
    groups: Ints
    key: str | None = None


def find_counter(draft: Draft, store: ColumnStore, column: str, coded: Codes) -> Counter | None:
    """Give what a column counts, unless it is a row id: one whose equal values mostly lie in equal rows."""
    numbers = whole_numbers(coded)
    if numbers is None:
        return None
    lines = _Lines(draft, store)
    ids = coded.columns[0].target
    recurring = AlikeLines.among(np.arange(len(ids)), ids).alike_in(lines.splits)
    if not len(recurring.lines):
        return None
    grouping = next((found for found in lines.groupings() if numbers_each_group(numbers, found.groups)), None)
    if grouping is None:
        return None

    telling = [lines.splits]
    copies = recurring
    for values in lines.other_columns(column):
        if is_blank_throughout_a_group(values, grouping.groups):
            continue  # It would make every row differ from its copy.
        telling.append(values)
        copies = copies.alike_in(values)
        if not len(copies.lines):
            return Counter(grouping.key)
    if 2 * len(copies.lines) > len(recurring.lines):
        return None
    contents = combined_codes(telling)
    return Counter(grouping.key, contents if _are_beyond_chance(copies.lines, contents) else None)


def _are_beyond_chance(copies: Ints, contents: Ints) -> bool:
    """Where the other columns say little, as a lone label does, some rows agree in them and their number by chance."""
    lines_alike = tally(contents, len(contents))[contents]
    return bool(np.mean(lines_alike == 1) > 0.5 and (lines_alike[copies] == 2).any())


class _Lines:
    """The lines of the manifest, coded by their columns. A blank has a code like any value: 0."""

    def __init__(self, draft: Draft, store: ColumnStore) -> None:
        self._draft = draft
        self._store = store
        self.splits = self._together(list(filter(None, [*draft.sides.per, draft.sides.inner])))

    def groupings(self) -> Iterator[_Grouping]:
        """Yield the ways in which rows may have been grouped when they were numbered."""
        draft = self._draft
        places = [draft.manifest.table_of_line()]
        for column in filter(None, [*draft.sides.sides, draft.sides.fold]):
            places.append(number_pairs(self.splits, self._codes(column))[0])
        yield from map(_Grouping, places)
        for key in draft.keys:
            if key.kind == "identity" and all(map(draft.manifest.has, key.columns)):
                identities, _ = number_pairs(self.splits, self._together(key.columns))
                yield _Grouping(identities, key.name)
                yield from (_Grouping(number_pairs(identities, place)[0]) for place in places)

    def other_columns(self, column: str) -> Iterator[Ints]:
        """Yield the columns that describe a row. The keys come first, since they nearly always suffice."""
        draft = self._draft
        keys = [name for key in draft.keys if key.kind == "identity" for name in key.columns]
        placing = {*draft.sides.columns, *draft.echoes, *(source.origin(SIDE) for source in draft.manifest.inputs)}
        silent = {column, *placing, *draft.predictions}
        names = [name for name in draft.manifest.columns if name not in silent and not is_unnamed(name)]
        yield from map(self._codes, filter(keys.__contains__, names))
        others = [name for name in names if name not in keys]
        with suppress(AuditError):  # Each is then tried on its own.
            self._store.prepare([], uncoded=[Namespace.of(MANIFEST, name) for name in others])
        for name in others:
            with suppress(AuditError):  # A column that cannot be read tells no rows apart.
                yield self._codes(name)

    def _codes(self, column: str) -> Ints:
        is_key = any(key.kind == "identity" and key.columns == [column] for key in self._draft.keys)
        namespace = self._store.everywhere(column, lists=True) if is_key else Namespace.of(MANIFEST, column)
        return self._store.codes(namespace).columns[0].first().astype(np.int32) + 1

    def _together(self, columns: Sequence[str]) -> Ints:
        return combined_codes([np.zeros(self._draft.manifest.rows, np.int32), *map(self._codes, columns)])
