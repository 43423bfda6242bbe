"""Tell a row id from a counter, which only numbers the rows of each file, side or identity anew."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, to_numpy
from groupaudit.arrays.counting import has_repeats, mark, recurs, tally
from groupaudit.arrays.text import matching
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import SIDE
from groupaudit.columns.coding import Codes, number_pairs
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import Draft
from groupaudit.model.names import is_unnamed

_PLAIN_NUMBER = r"^(0|[1-9][0-9]*)$"
_TRIAL_LINES = 100


class Counter(NamedTuple):
    """What is known of a column that counts anew."""

    key: str | None
    """The key within whose identities it counts. None if it counts within files or sides."""
    contents: Ints | None = None
    """If some rows were copied with their numbers, a code for all else on each line of the manifest."""


class _Grouping(NamedTuple):
    groups: Ints
    key: str | None = None


class _Alike(NamedTuple):
    """The lines that are like some other line so far, with a code that those which are alike share."""

    lines: Ints
    codes: Ints

    @classmethod
    def among(cls, lines: Ints, codes: Ints) -> "_Alike":
        is_shared = recurs(codes, int(codes.max(initial=0)) + 1)
        return cls(lines[is_shared], codes[is_shared])

    def alike_in(self, values: Ints) -> "_Alike":
        return self.among(self.lines, number_pairs(self.codes, values[self.lines])[0])


def whole_numbers(coded: Codes) -> Ints | None:
    """Give the number on each line of the manifest, or -1 for a blank. None means that some are no plain numbers."""
    codes = coded.columns[0].target
    filled = np.flatnonzero(codes >= 0)
    values = coded.whole().values
    if not matching(take(values, codes[filled[:_TRIAL_LINES]]).cast(TEXT), _PLAIN_NUMBER).all():
        return None
    numbers = np.full(len(codes), -1, np.int64)
    try:
        numbers[filled] = to_numpy(take(values, codes[filled]).cast(pa.int64()))
    except pa.ArrowInvalid:
        return None
    return numbers


def find_counter(draft: Draft, store: ColumnStore, column: str, coded: Codes) -> Counter | None:
    """Give what a column counts, unless it is a row id: one whose equal values mostly lie in equal rows."""
    numbers = whole_numbers(coded)
    if numbers is None:
        return None
    lines = _Lines(draft, store)
    ids = coded.columns[0].target
    recurring = _Alike.among(np.arange(len(ids)), ids).alike_in(lines.splits)
    if not len(recurring.lines):
        return None
    grouping = next((found for found in lines.groupings() if _counts_anew(numbers, found.groups)), None)
    if grouping is None:
        return None

    telling = [lines.splits]
    copies = recurring
    for values in lines.other_columns(column):
        if _is_blank_throughout_a_group(values, grouping.groups):
            continue
        telling.append(values)
        copies = copies.alike_in(values)
        if not len(copies.lines):
            return Counter(grouping.key)
    if 2 * len(copies.lines) > len(recurring.lines):
        return None
    contents = _combined(telling)
    return Counter(grouping.key, contents if _are_beyond_chance(copies.lines, contents) else None)


def _is_blank_throughout_a_group(values: Ints, groups: Ints) -> bool:
    """Such a column, as one of withheld test labels is, would make every row differ from its copy."""
    group_count = int(groups.max()) + 1
    return bool((mark(groups, group_count) & ~mark(groups[values > 0], group_count)).any())


def _combined(columns: Sequence[Ints]) -> Ints:
    return reduce(lambda codes, more: number_pairs(codes, more)[0], columns)


def _counts_anew(numbers: Ints, groups: Ints) -> bool:
    """Tell whether each group has a run of numbers, each once, and whether most of them start at 0 or 1."""
    group_count = int(groups.max()) + 1
    is_numbered = numbers >= 0
    numbers = numbers[is_numbered]
    groups = groups[is_numbered]
    sizes = tally(groups, group_count)
    lowest = np.full(group_count, numbers.max())
    np.minimum.at(lowest, groups, numbers)
    starting = np.count_nonzero(lowest[sizes > 0] <= 1)
    if starting < max(2, np.count_nonzero(sizes) / 2):
        return False
    places = numbers - lowest[groups]
    if (places >= sizes[groups]).any():
        return False
    group_starts = np.cumsum(sizes) - sizes
    return not has_repeats(group_starts[groups] + places, len(places))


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
        return _combined([np.zeros(self._draft.manifest.rows, np.int32), *map(self._codes, columns)])
