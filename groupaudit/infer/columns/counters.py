"""Tell a row id from a counter, which only numbers the rows of each file, side or identity anew."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from groupaudit.arrays import Ints
from groupaudit.arrays.counting import tally
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import SIDE
from groupaudit.columns.coding import Codes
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


class Counting(NamedTuple):
    """What is known of a column that counts anew."""

    key: str | None
    """The key within whose identities it counts. None if it counts within files or sides."""
    contents: Ints | None = None
    """If some rows were copied with their numbers, a code for all else on each line of the manifest."""


class ManifestLines:
    """The lines of the manifest, coded by their columns. A blank has a code like any value: 0."""

    def __init__(self, draft: Draft, store: ColumnStore) -> None:
        self.draft = draft
        self.store = store
        self._keys = [key for key in draft.keys if key.kind == "identity"]
        self._split_columns = list(filter(None, [*draft.sides.per, draft.sides.inner]))

    def together(self, *columns: str) -> Ints:
        """Give lines one code if they agree in all of these columns."""
        return combined_codes([np.zeros(self.draft.manifest.rows, np.int32), *map(self._codes, columns)])

    def find_counting(self, column: str, coded: Codes) -> Counting | None:
        """Give what a column counts, unless it is a row id: one whose equal values mostly lie in equal rows."""
        numbers = whole_numbers(coded)
        if numbers is None:
            return None
        splits = self.together(*self._split_columns)
        recurring = AlikeLines.among(np.arange(len(numbers)), coded.columns[0].target).alike_in(splits)
        if not len(recurring.lines):
            return None
        grouping = next((found for found in self._groupings() if numbers_each_group(numbers, found[0])), None)
        if grouping is None:
            return None

        groups, key = grouping
        telling = [splits]
        copies = recurring
        for values in self._other_columns(column):
            if is_blank_throughout_a_group(values, groups):
                continue  # It would make every row differ from its copy.
            telling.append(values)
            copies = copies.alike_in(values)
            if not len(copies.lines):
                return Counting(key)
        if 2 * len(copies.lines) > len(recurring.lines):
            return None
        # Where the other columns say little, as a lone label does, some rows agree in them and their number by chance.
        contents = combined_codes(telling)
        lines_alike = tally(contents, len(contents))[contents]
        are_beyond_chance = np.mean(lines_alike == 1) > 0.5 and (lines_alike[copies.lines] == 2).any()
        return Counting(key, contents if are_beyond_chance else None)

    def _groupings(self) -> Iterator[tuple[Ints, str | None]]:
        """Yield the groups in which rows may have been numbered, each with its key if they are that key's alone."""
        manifest = self.draft.manifest
        places = [manifest.table_of_line()]
        places += [self.together(*self._split_columns, column) for column in self.draft.sides.placing]
        yield from ((place, None) for place in places)
        for key in self._keys:
            if manifest.has_all(key.columns):
                identities = self.together(*self._split_columns, *key.columns)
                yield identities, key.name
                yield from ((combined_codes([identities, place]), None) for place in places)

    def _other_columns(self, column: str) -> Iterator[Ints]:
        """Yield the columns that describe a row. The keys come first, since they nearly always suffice."""
        draft = self.draft
        keys = {name for key in self._keys for name in key.columns}
        silent = {column, *draft.sides.columns, *draft.echoes, *draft.predictions}
        silent.update(source.origin(SIDE) for source in draft.manifest.inputs)
        names = [name for name in draft.manifest.columns if name not in silent and not is_unnamed(name)]
        yield from (self._codes(name) for name in names if name in keys)
        others = [name for name in names if name not in keys]
        with suppress(AuditError):  # Each is then tried on its own.
            self.store.prepare([], uncoded=[Namespace.of(MANIFEST, name) for name in others])
        for name in others:
            with suppress(AuditError):  # A column that cannot be read tells no rows apart.
                yield self._codes(name)

    def _codes(self, column: str) -> Ints:
        is_key = any(key.columns == [column] for key in self._keys)
        namespace = self.store.everywhere(column, lists=True) if is_key else Namespace.of(MANIFEST, column)
        return self.store.codes(namespace).columns[0].first().astype(np.int32) + 1
