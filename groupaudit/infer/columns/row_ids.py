"""Which of the columns that are named like row ids can tell one row from another."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take
from groupaudit.arrays.counting import crosstab, distinct, has_repeats, tally
from groupaudit.arrays.text import matching
from groupaudit.build.bare_lists import lines_of_tables
from groupaudit.build.layout import Columns, IdScope, RowId
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import SPLIT
from groupaudit.columns import spelling
from groupaudit.columns.coding import Codes, number_pairs
from groupaudit.columns.numbering import whole_numbers
from groupaudit.infer.columns.counters import find_counter
from groupaudit.infer.columns.draft import Draft
from groupaudit.infer.columns.further_ids import POOLED_ID, is_named_like_a_path
from groupaudit.model.names import is_unnamed

_ONLY_IN_EQUAL_ROWS = "recurs with all the rest of some rows, so those are taken for one row"
_ONLY_WITHIN_A_FOLDER = "names files beside each table, so it tells rows apart only within a folder"
_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{0,4}$"
_SAMPLED_NAMES = 100
_LEAST_UNIQUE_SHARE = 0.9
_LEAST_UNIQUE_SHARE_UNSPLIT = 0.5
"""Values that each occur twice could become unique within the sides that are yet to be drawn."""


class RankedIds(NamedTuple):
    ids: tuple[RowId, ...]
    counters: list[Columns]
    """The columns that only number the lines of each file or side."""


class _Candidate(NamedTuple):
    """A possible row id, with its code on each line of the manifest."""

    row_id: RowId
    coded: Codes

    @property
    def codes(self) -> Ints:
        return self.coded.columns[0].target

    @property
    def has_repeats(self) -> bool:
        return has_repeats(self.codes, len(self.coded.values))

    @property
    def first_texts(self) -> pa.Array:
        return self.texts(np.flatnonzero(self.codes >= 0)[:_SAMPLED_NAMES])

    def texts(self, lines: Ints) -> pa.Array:
        """Give the value on each of these lines, none of which may be blank."""
        return take(self.coded.whole().values, self.codes[lines]).cast(TEXT)


def rank_ids(draft: Draft, store: ColumnStore) -> RankedIds:
    """Every row id is checked, unless there is evidence that equal values in it are different rows."""
    if draft.spec.inputs.id:
        return RankedIds(draft.memberships.row_ids(draft.ids), counters=[])
    usual = _candidates(draft, store, draft.ids)
    ranked = _rank(draft, store, usual, among=usual)
    true_ids = [row_id.columns for row_id in ranked.ids if row_id.columns not in ranked.counters]
    if any(draft.manifest.has_throughout(*columns) for columns in true_ids):
        return ranked

    # A stand-in counts only if it has a value on two sides, or twice in a table with no sides yet.
    stand_ins = _candidates(draft, store, [(column,) for column in draft.further_ids])
    stand_ins = [candidate for candidate in stand_ins if not _is_index_of_numbers(candidate)]
    recurring = [
        candidate for candidate in stand_ins if candidate.has_repeats and _recurs_as_a_row(draft, store, candidate)
    ]
    return ranked._replace(ids=ranked.ids + _rank(draft, store, recurring, among=stand_ins).ids)


def _candidates(draft: Draft, store: ColumnStore, ids: Sequence[Columns]) -> list[_Candidate]:
    return [_Candidate(row_id, store.id_codes(row_id.namespaces)) for row_id in draft.memberships.row_ids(ids)]


def _rank(draft: Draft, store: ColumnStore, candidates: list[_Candidate], *, among: list[_Candidate]) -> RankedIds:
    ids = []
    counters = []
    for candidate in candidates:
        row_id = candidate.row_id
        if not candidate.has_repeats:
            ids.append(row_id)
            continue
        others = [other for other in among if other is not candidate and other.codes.min() >= 0]
        counter = None if draft.ids_are_locked else find_counter(draft, store, row_id.name, candidate.coded)
        is_the_only_join = not others and len(row_id.namespaces[0].columns) > 1
        if counter is None or (counter.key and is_the_only_join):
            ids.append(_ranked(draft, candidate, others))
        elif counter.key:
            ids.append(row_id._replace(outranked_by=counter.key))
        else:
            counters.append(row_id.columns)
            if counter.contents is not None:
                ids.append(row_id._replace(scope=IdScope(counter.contents, _ONLY_IN_EQUAL_ROWS)))
    return RankedIds(tuple(ids), counters)


def _is_index_of_numbers(candidate: _Candidate) -> bool:
    """An unnamed index of numbers may have been counted anew in each table. One of text holds ids."""
    if not all(map(is_unnamed, candidate.row_id.columns)):
        return False
    return not matching(candidate.first_texts, r"^\pL").any()


def _recurs_as_a_row(draft: Draft, store: ColumnStore, candidate: _Candidate) -> bool:
    """A path is one example however often it occurs. A name or a number must be nearly unique within each side."""
    sides = np.zeros(len(candidate.codes), np.int32)
    for column in draft.sides.columns:
        codes = store.codes(Namespace.of(MANIFEST, column)).columns[0].target
        sides, _ = number_pairs(sides, codes.astype(np.int32) + 1)
    _, first_lines = number_pairs(sides, candidate.codes)
    repeated = candidate.codes[first_lines] if draft.sides.columns else candidate.codes[candidate.codes >= 0]
    values = candidate.coded.whole().values
    is_repeated = tally(repeated, len(values)) > 1
    is_repeated[spelling.missing(values, draft.spec.policy.na)] = False
    if not is_repeated.any():
        return False
    if is_named_like_a_path(candidate.row_id.name):
        return True
    least_share = _LEAST_UNIQUE_SHARE if draft.sides.columns else _LEAST_UNIQUE_SHARE_UNSPLIT
    is_nearly_unique = len(first_lines) >= least_share * int(np.count_nonzero(candidate.codes >= 0))
    return is_nearly_unique or candidate.row_id.name == POOLED_ID


def _ranked(draft: Draft, candidate: _Candidate, others: list[_Candidate]) -> RowId:
    row_id = candidate.row_id
    for other in others:
        if _is_end_of_path(candidate, other):
            return row_id._replace(outranked_by=other.row_id.name)
        if _numbers_files_anew(draft, candidate, other):
            return row_id._replace(outranked_by=other.row_id.name, is_local=True)
    folders = _folders_of_file_names(draft, candidate)
    if folders is None:
        return row_id
    return row_id._replace(scope=IdScope(folders, _ONLY_WITHIN_A_FOLDER), is_local=True)


def _numbers_files_anew(draft: Draft, candidate: _Candidate, names: _Candidate) -> bool:
    """Tell whether each table numbers its files from the start, with a number for each name, as COCO's do."""
    numbers = whole_numbers(candidate.coded)
    if numbers is None or not matching(names.first_texts, _FILE_NAME).all():
        return False
    tables_starting_at: Counter[tuple[str | None, int]] = Counter()
    for source, lines in zip(draft.manifest.inputs, lines_of_tables(draft.manifest), strict=True):
        _, distinct_pairs = number_pairs(candidate.codes[lines], names.codes[lines])
        if len(distinct_pairs) != len(distinct(candidate.codes[lines])):
            return False
        if source.table.rows:
            tables_starting_at[source.constant(SPLIT), int(numbers[lines].min())] += 1
    return any(start in (0, 1) and tables > 1 for (_, start), tables in tables_starting_at.items())


def _is_end_of_path(names: _Candidate, paths: _Candidate) -> bool:
    """Tell whether on every line the one is the other's file name, and whether any of those has a folder."""
    if names.codes.min() < 0:
        return False
    lines = np.arange(len(names.codes))
    for some in (lines[:_SAMPLED_NAMES], lines):
        whole = paths.texts(some)
        ends = pc.replace_substring_regex(whole, r"^.*[/\\]", "", max_replacements=1)
        if not ends.equals(names.texts(some)):
            return False
    return not ends.equals(whole)


def _folders_of_file_names(draft: Draft, candidate: _Candidate) -> Ints | None:
    """Number each line's folder, if every name that recurs in several folders is a file of its own in each."""
    tables = draft.manifest.tables
    folder_of_table = [os.path.realpath(os.path.dirname(table.path)) for table in tables]
    number_of = {folder: number for number, folder in enumerate(dict.fromkeys(folder_of_table))}
    if len(number_of) < 2:
        return None
    numbers = np.repeat([number_of[folder] for folder in folder_of_table], [table.rows for table in tables])
    name_count = len(candidate.coded.values)
    cells = crosstab(candidate.codes, name_count, numbers, len(number_of))
    recurring = cells.where(tally(cells.a, name_count)[cells.a] > 1)
    if not len(recurring.a):
        return None

    folders = list(number_of)
    names = take(candidate.coded.whole().values, recurring.a).cast(TEXT)
    files = set()
    for name, folder in zip(names, recurring.b.tolist(), strict=True):
        path = os.path.join(folders[folder], name.as_py())
        if not os.path.isfile(path):
            return None
        status = os.stat(path)
        files.add((status.st_dev, status.st_ino))
    is_one_file_twice = len(files) < len(names)  # through `..`, a link or an absolute path
    return None if is_one_file_twice else numbers
