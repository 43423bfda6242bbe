"""Which columns that are named like row ids tell rows apart, and which only number each file, side or identity anew."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.counting import crosstab, distinct, has_repeats, how_many, indexes_of, recurs, tally
from groupaudit.arrays.text import matching, whole_text
from groupaudit.build.layout import Columns, RowId, columns_of
from groupaudit.build.store import ColumnStore, Namespace
from groupaudit.build.tables import SIDE, SPLIT, TableStack
from groupaudit.columns import spelling
from groupaudit.columns.coding import number_pairs
from groupaudit.columns.value_shapes import (
    AlikeLines,
    combined_codes,
    is_blank_throughout_a_group,
    numbers_each_group,
    whole_numbers,
)
from groupaudit.errors import AuditError
from groupaudit.infer.columns.draft import EXAMPLE_PATH, POOLED_ID, Draft
from groupaudit.infer.words import joined_name
from groupaudit.model.column import CodedColumn, texts_of
from groupaudit.model.names import is_unnamed

_ONLY_IN_EQUAL_ROWS = "recurs with all the rest of some rows, so those are taken for one row"
_ONLY_WITHIN_A_FOLDER = "names files beside each table, so it tells rows apart only within a folder"
_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{0,4}$"
_SAMPLED_NAMES = 100
_LEAST_UNIQUE_SHARE = 0.9
_LEAST_UNIQUE_SHARE_UNSPLIT = 0.5
"""Values that each occur twice could become unique within the sides that are yet to be drawn."""


class _Counting(NamedTuple):
    """What is known of a column that counts anew."""

    key: str | None
    """The key within whose identities it counts. None if it counts within files or sides."""
    contents: Ints | None = None
    """If some rows were copied with their numbers, a code for all else on each line of the manifest."""


class _ManifestLines:
    """The lines of the manifest, coded by their columns. A blank has a code like any value: 0."""

    def __init__(self, draft: Draft, store: ColumnStore) -> None:
        self.draft = draft
        self.store = store
        self._keys = [key for key in draft.keys if key.kind == "identity"]
        self._split_columns = list(filter(None, [*draft.sides.per, draft.sides.inner]))

    def together(self, *columns: str) -> Ints:
        """Give lines one code if they agree in all of these columns."""
        return combined_codes([np.zeros(self.draft.manifest.rows, np.int32), *map(self._codes, columns)])

    def find_counting(self, column: CodedColumn) -> _Counting | None:
        """Give what a column counts, unless it is a row id: one whose equal values mostly lie in equal rows."""
        numbers = whole_numbers(column)
        if numbers is None:
            return None
        splits = self.together(*self._split_columns)
        recurring = AlikeLines.among(indexes_of(numbers), column.edges.target).alike_in(splits)
        if not len(recurring.lines):
            return None
        grouping = next((found for found in self._groupings() if numbers_each_group(numbers, found[0])), None)
        if grouping is None:
            return None

        groups, key = grouping
        telling = [splits]
        copies = recurring
        for values in self._other_columns(column.name):
            if is_blank_throughout_a_group(values, groups):
                continue  # It would make every row differ from its copy.
            telling.append(values)
            copies = copies.alike_in(values)
            if not len(copies.lines):
                return _Counting(key)
        if 2 * len(copies.lines) > len(recurring.lines):
            return None
        # Where the other columns say little, as a lone label does, some rows agree in them and their number by chance.
        contents = combined_codes(telling)
        lines_alike = tally(contents, len(contents))[contents]
        are_beyond_chance = np.mean(lines_alike == 1) > 0.5 and (lines_alike[copies.lines] == 2).any()
        return _Counting(key, contents if are_beyond_chance else None)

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
        keys = columns_of(self._keys)
        silent = {column, *draft.sides.columns, *draft.echoes, *draft.predictions}
        silent.update(source.origin(SIDE) for source in draft.manifest.inputs)
        names = [name for name in draft.manifest.columns if name not in silent and not is_unnamed(name)]
        yield from (self._codes(name) for name in names if name in keys)
        others = [name for name in names if name not in keys]
        with suppress(AuditError):  # Each is then tried on its own.
            self.store.load(map(Namespace.of, others))
        for name in others:
            with suppress(AuditError):  # A column that cannot be read tells no rows apart.
                yield self._codes(name)

    def _codes(self, column: str) -> Ints:
        is_key = any(key.columns == [column] for key in self._keys)
        namespace = self.store.everywhere(column, lists=True) if is_key else Namespace.of(column)
        return self.store.codes(namespace).columns[0].first().astype(np.int32) + 1


class _PossibleId:
    """A possible row id, with its code on each line of the manifest."""

    def __init__(self, row_id: RowId, store: ColumnStore) -> None:
        self.row_id = row_id
        self.name = row_id.name
        coded = store.id_codes(row_id.namespaces)
        self.column = coded.named(row_id.name, coded.columns[0])
        self.codes = self.column.edges.target
        self.has_repeats = has_repeats(self.codes)

    def first_texts(self) -> TextArray:
        return texts_of(self.column, self.codes[self.codes >= 0][:_SAMPLED_NAMES])


def rank_ids(draft: Draft, store: ColumnStore) -> tuple[list[RowId], list[Columns]]:
    """Give the row ids, and the counters: the columns that only number the lines of each file or side.

    Every row id is checked, unless there is evidence that equal values in it are different rows.
    """
    row_ids = list(map(draft.row_id, draft.ids))
    if draft.spec.id:
        return row_ids, []
    lines = _ManifestLines(draft, store)
    usual = [_PossibleId(row_id, store) for row_id in row_ids]
    ids, counters = _rank(usual, lines, among=usual)
    if any(draft.manifest.has_throughout(*columns) for columns in draft.ids if columns not in counters):
        return ids, counters

    # Further ids join nothing, and count only where their values recur. A clean split is read as if it had none.
    further = [_PossibleId(draft.row_id((column,)), store) for column in draft.further_ids]
    # An unnamed index of numbers may have been counted anew in each table. One of text holds ids.
    further = [one for one in further if not is_unnamed(one.name) or matching(one.first_texts(), r"^\pL").any()]
    recurring = [one for one in further if one.has_repeats and _recurs_as_a_row(one, lines)]
    stand_ins, _ = _rank(recurring, lines, among=further)
    return ids + stand_ins, counters


def _rank(
    candidates: list[_PossibleId], lines: _ManifestLines, among: list[_PossibleId]
) -> tuple[list[RowId], list[Columns]]:
    """Sort the candidates into row ids and counters. Any of `among` may outrank them."""
    ids = []
    counters = []
    for candidate in candidates:
        row_id = candidate.row_id
        if not candidate.has_repeats:
            ids.append(row_id)
            continue
        others = [other for other in among if other is not candidate and other.codes.min() >= 0]
        counting = None if lines.draft.ids_are_locked else lines.find_counting(candidate.column)
        is_the_only_join = not others and len(row_id.namespaces[0].columns) > 1
        if counting is None or (counting.key and is_the_only_join):
            ids.append(_beside_file_names(candidate, others, lines.draft.manifest))
        elif counting.key:
            ids.append(_outranked(row_id, counting.key))
        else:
            counters.append(row_id.columns)
            if counting.contents is not None:
                ids.append(row_id._replace(scope=counting.contents, note=_ONLY_IN_EQUAL_ROWS))
    return ids, counters


def _outranked(row_id: RowId, better: str) -> RowId:
    return row_id._replace(is_judged=False, note=f"recurs where {better or 'the index'} differs, so it is not a row id")


def _recurs_as_a_row(candidate: _PossibleId, lines: _ManifestLines) -> bool:
    """Tell whether a further id has a value on two sides, or twice in a table with no sides yet, that is one row's.

    A path is one example however often it occurs. A name or a number must be nearly unique within each side.
    """
    side_columns = lines.draft.sides.columns
    _, first_lines = number_pairs(lines.together(*side_columns), candidate.codes)
    is_repeated = tally(candidate.codes[first_lines] if side_columns else candidate.codes, candidate.column.size) > 1
    is_repeated[spelling.missing(whole_text(candidate.column.values), lines.draft.spec.na)] = False
    least_share = _LEAST_UNIQUE_SHARE if side_columns else _LEAST_UNIQUE_SHARE_UNSPLIT
    is_nearly_unique = len(first_lines) >= least_share * how_many(candidate.codes >= 0)
    is_path = re.fullmatch(EXAMPLE_PATH, joined_name(candidate.name))
    return bool(is_repeated.any() and (is_path or is_nearly_unique or candidate.name == POOLED_ID))


def _beside_file_names(candidate: _PossibleId, others: list[_PossibleId], manifest: TableStack) -> RowId:
    """Let a path outrank its file's name, and a name the file's number. Or else let folders tell equal names apart."""
    row_id = candidate.row_id
    for other in others:
        if _is_end_of_path(candidate, other):
            return _outranked(row_id, other.name)
        if _numbers_files_anew(candidate, other, manifest):
            return _outranked(row_id, other.name)._replace(is_local=True)
    folders = _folders_of_file_names(candidate, manifest)
    return row_id if folders is None else row_id._replace(scope=folders, note=_ONLY_WITHIN_A_FOLDER, is_local=True)


def _numbers_files_anew(candidate: _PossibleId, names: _PossibleId, manifest: TableStack) -> bool:
    """Tell whether each table numbers its files from the start, with a number for each name, as COCO's do."""
    numbers = whole_numbers(candidate.column)
    if numbers is None or not matching(names.first_texts(), _FILE_NAME).all():
        return False
    splits_and_starts = []
    for source, lines in manifest.lines_of_inputs():
        _, distinct_pairs = number_pairs(candidate.codes[lines], names.codes[lines])
        if len(distinct_pairs) != len(distinct(candidate.codes[lines])):
            return False
        if source.rows and numbers[lines].min() in (0, 1):
            splits_and_starts.append((source.constant(SPLIT), numbers[lines].min()))
    return len(set(splits_and_starts)) < len(splits_and_starts)


def _is_end_of_path(names: _PossibleId, paths: _PossibleId) -> bool:
    """Tell whether on every line the one is the other's file name, and whether any of those has a folder."""
    if names.codes.min() < 0:
        return False
    for lines in (slice(_SAMPLED_NAMES), slice(None)):
        whole = texts_of(paths.column, paths.codes[lines])
        ends = pc.replace_substring_regex(whole, r"^.*[/\\]", "", max_replacements=1)
        if not ends.equals(texts_of(names.column, names.codes[lines])):
            return False
    return not ends.equals(whole)


def _folders_of_file_names(names: _PossibleId, manifest: TableStack) -> Ints | None:
    """Number each line's folder, if every name that recurs in several folders is a file of its own in each."""
    folder_of_table = [os.path.realpath(os.path.dirname(table.path)) for table in manifest.tables]
    if len(set(folder_of_table)) < 2:
        return None
    folders, number_of_table = np.unique(folder_of_table, return_inverse=True)
    numbers = number_of_table[manifest.table_of_line()]
    cells = crosstab(names.codes, numbers)
    recurring = cells.where(recurs(cells.a))
    files = set()
    for name, folder in zip(texts_of(names.column, recurring.a), recurring.b, strict=True):
        path = os.path.join(folders[folder], name.as_py())
        if not os.path.isfile(path):
            return None
        status = os.stat(path)
        files.add((status.st_dev, status.st_ino))
    # Two names may lead to one file, through `..`, a link or an absolute path.
    return numbers if 0 < len(files) == len(recurring.a) else None
