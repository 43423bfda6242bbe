"""Which of the columns that are named like row ids can tell one row from another."""

import os
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, take, to_numpy
from groupaudit.arrays.counting import crosstab, distinct, has_repeats, tally
from groupaudit.arrays.text import matching
from groupaudit.build.layout import Columns, RowId
from groupaudit.build.store import MANIFEST, ColumnStore, Namespace
from groupaudit.build.tables import SPLIT
from groupaudit.columns import spelling
from groupaudit.columns.coding import Codes, number_pairs
from groupaudit.infer.draft import Draft
from groupaudit.infer.further_ids import POOLED_ID, is_named_like_a_path, is_throughout
from groupaudit.infer.namespaces import id_namespaces
from groupaudit.model.names import is_unnamed

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]*")
_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{0,4}$"
_SAMPLED_NAMES = 100
_LEAST_UNIQUE_SHARE = 0.9
_LEAST_UNIQUE_SHARE_UNSPLIT = 0.5
"""Values that each occur twice could become unique within the sides that are yet to be drawn."""


class RankedIds(NamedTuple):
    ids: tuple[RowId, ...]
    counters: list[Columns]
    """The columns that only number the lines of each file. They are no ids at all."""


class _Candidate(NamedTuple):
    """A possible row id, with its code on each line of the manifest."""

    row_id: RowId
    coded: Codes

    @property
    def codes(self) -> Ints:
        return self.coded.columns[0].target

    def texts(self, lines: Ints) -> pa.Array:
        """Give the value on each of these lines, none of which may be blank."""
        return take(self.coded.whole().values, self.codes[lines]).cast(TEXT)


def rank_ids(draft: Draft, store: ColumnStore) -> RankedIds:
    """Every row id is checked, unless there is evidence that equal values in it are different rows."""
    ids, counters = _rank_usual_ids(draft, store)
    if not any(is_throughout(row_id.columns, draft.manifest) for row_id in ids):
        ids += _recurring_further_ids(draft, store)
    return RankedIds(ids, counters)


def _rank_usual_ids(draft: Draft, store: ColumnStore) -> RankedIds:
    row_ids = [RowId(columns, id_namespaces(draft, columns)) for columns in draft.ids]
    if draft.spec.inputs.id or (len(row_ids) == 1 and len(draft.manifest.inputs) == 1):
        return RankedIds(tuple(row_ids), counters=[])
    candidates = [_Candidate(row_id, store.id_codes(row_id.namespaces)) for row_id in row_ids]
    ids = []
    counters = []
    for candidate in candidates:
        if not has_repeats(candidate.codes, len(candidate.coded.values)):
            ids.append(candidate.row_id)
        elif _is_counter(draft, candidate):
            counters.append(candidate.row_id.columns)
        else:
            others = [other for other in candidates if other is not candidate and other.codes.min() >= 0]
            ids.append(_ranked(draft, store, candidate, others))
    return RankedIds(tuple(ids), counters)


def _recurring_further_ids(draft: Draft, store: ColumnStore) -> tuple[RowId, ...]:
    """Take the stand-ins for a row id that have a value on two sides, or twice in a table with no sides yet."""
    row_ids = [RowId((column,), id_namespaces(draft, (column,))) for column in draft.further_ids]
    candidates = [_Candidate(row_id, store.id_codes(row_id.namespaces)) for row_id in row_ids]
    candidates = [candidate for candidate in candidates if not _is_index_of_numbers(candidate)]
    ids = []
    for candidate in candidates:
        if has_repeats(candidate.codes, len(candidate.coded.values)) and _recurs_as_a_row(draft, store, candidate):
            others = [other for other in candidates if other is not candidate and other.codes.min() >= 0]
            ids.append(_ranked(draft, store, candidate, others))
    return tuple(ids)


def _is_index_of_numbers(candidate: _Candidate) -> bool:
    """An unnamed index of numbers may have been counted anew in each table. One of text holds ids."""
    if not all(map(is_unnamed, candidate.row_id.columns)):
        return False
    lines = np.flatnonzero(candidate.codes >= 0)[:_SAMPLED_NAMES]
    return not matching(candidate.texts(lines), r"^\pL").any()


def _recurs_as_a_row(draft: Draft, store: ColumnStore, candidate: _Candidate) -> bool:
    """A path is one example however often it occurs. A name or a number must be nearly unique within each side."""
    sides = np.zeros(len(candidate.codes), np.int32)
    for column in draft.sides.columns:
        sides, _ = number_pairs(
            sides, store.codes(Namespace.of(MANIFEST, column)).columns[0].target.astype(np.int32) + 1
        )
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
    return (is_nearly_unique or candidate.row_id.name == POOLED_ID) and not _counts_within(candidate, sides)


def _counts_within(candidate: _Candidate, groups: Ints) -> bool:
    """Tell whether the lines of each of several groups are numbered from 0 or 1, with no gap and no repeat."""
    if min(candidate.codes.min(), groups.min()) < 0 or groups.min() == groups.max():
        return False
    if not _PLAIN_NUMBER.fullmatch(str(candidate.coded.values[int(candidate.codes[0])].as_py())):
        return False
    try:
        numbers = to_numpy(take(candidate.coded.whole().values, candidate.codes).cast(pa.int64()))
    except pa.ArrowInvalid:
        return False
    first = numbers.min()
    if first not in (0, 1) or (numbers - first >= tally(groups, int(groups.max()) + 1)[groups]).any():
        return False
    _, distinct_pairs = number_pairs(groups, candidate.codes)
    return len(distinct_pairs) == len(groups)


def _counts_within_a_key(draft: Draft, store: ColumnStore, candidate: _Candidate) -> bool:
    """Tell whether it only numbers the rows of each identity, as `sample` 1, 2 does for every speaker."""
    for key in draft.keys:
        if key.kind == "identity" and len(key.columns) == 1 and draft.manifest.has(key.columns[0]):
            (namespace,) = key.namespaces(store)
            if _counts_within(candidate, store.codes(namespace).columns[0].first()):
                return True
    return False


def _ranked(draft: Draft, store: ColumnStore, candidate: _Candidate, others: list[_Candidate]) -> RowId:
    row_id = candidate.row_id
    for other in others:
        is_unique = not has_repeats(other.codes, len(other.coded.values))
        if _is_end_of_path(candidate, other) or (is_unique and _counts_within_a_key(draft, store, candidate)):
            return row_id._replace(outranked_by=other.row_id.name)
        if _numbers_files_anew(draft, candidate, other):
            return row_id._replace(outranked_by=other.row_id.name, is_local=True)
    folders = _folders_of_file_names(draft, candidate)
    return row_id._replace(folder_of_table=folders, is_local=bool(folders))


def _lines_of_files(draft: Draft) -> list[tuple[str | None, Ints]]:
    """Give the split and the lines of each table with rows. A bare list has no column that could count its lines."""
    sources = [source for source in draft.manifest.inputs if source.table.rows]
    if any(source.table.bare for source in sources):
        return []
    ends = np.cumsum([source.table.rows for source in sources])
    lines = np.split(np.arange(ends[-1]), ends[:-1])
    return [(source.constant(SPLIT), own) for source, own in zip(sources, lines, strict=True)]


def _numbers_by_file(draft: Draft, candidate: _Candidate) -> list[Ints]:
    """Give each file's numbers, if all are whole and several files of one split start at 0 or 1. Else give none."""
    numbers = []
    files_starting_at: Counter[tuple[str | None, int]] = Counter()
    for split, lines in _lines_of_files(draft):
        if candidate.codes[lines].min() < 0:
            continue
        if not _PLAIN_NUMBER.fullmatch(str(candidate.coded.values[int(candidate.codes[lines[0]])].as_py())):
            return []
        try:
            numbers.append(to_numpy(take(candidate.coded.whole().values, candidate.codes[lines]).cast(pa.int64())))
        except pa.ArrowInvalid:
            return []
        files_starting_at[split, int(numbers[-1].min())] += 1
    starts_again = any(start <= 1 and files > 1 for (_, start), files in files_starting_at.items())
    return numbers if starts_again else []


def _is_counter(draft: Draft, candidate: _Candidate) -> bool:
    """A counter gives each line of a file its own number, with no gap. Subject numbers have several lines each."""
    by_file = _numbers_by_file(draft, candidate)
    return bool(by_file) and all(np.ptp(numbers) + 1 == len(numbers) == len(distinct(numbers)) for numbers in by_file)


def _numbers_files_anew(draft: Draft, numbers: _Candidate, names: _Candidate) -> bool:
    """Tell whether each table numbers its files from the start, with a number for each name, as COCO's do."""
    if not _holds_file_names(names) or not _numbers_by_file(draft, numbers):
        return False
    for _, lines in _lines_of_files(draft):
        _, distinct_pairs = number_pairs(numbers.codes[lines], names.codes[lines])
        if len(distinct_pairs) != len(distinct(numbers.codes[lines])):
            return False
    return True


def _holds_file_names(candidate: _Candidate) -> bool:
    lines = np.flatnonzero(candidate.codes >= 0)[:_SAMPLED_NAMES]
    return bool(matching(candidate.texts(lines), _FILE_NAME).all())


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


def _folders_of_file_names(draft: Draft, candidate: _Candidate) -> tuple[int, ...]:
    """Number each table's folder, if every name that recurs in several folders is a file of its own in each."""
    tables = draft.manifest.tables
    folder_of_table = [os.path.realpath(os.path.dirname(table.path)) for table in tables]
    number_of = {folder: number for number, folder in enumerate(dict.fromkeys(folder_of_table))}
    if len(number_of) < 2:
        return ()
    numbers = [number_of[folder] for folder in folder_of_table]
    name_count = len(candidate.coded.values)
    cells = crosstab(candidate.codes, name_count, np.repeat(numbers, [table.rows for table in tables]), len(number_of))
    recurring = cells.where(tally(cells.a, name_count)[cells.a] > 1)
    if not len(recurring.a):
        return ()

    folders = list(number_of)
    names = take(candidate.coded.whole().values, recurring.a).cast(TEXT)
    files = set()
    for name, folder in zip(names, recurring.b.tolist(), strict=True):
        path = os.path.join(folders[folder], name.as_py())
        if not os.path.isfile(path):
            return ()
        status = os.stat(path)
        files.add((status.st_dev, status.st_ino))
    is_one_file_twice = len(files) < len(names)  # through `..`, a link or an absolute path
    return () if is_one_file_twice else tuple(numbers)
