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
from groupaudit.build.store import ColumnStore
from groupaudit.build.tables import SPLIT
from groupaudit.columns.coding import Codes, number_pairs
from groupaudit.infer.draft import Draft
from groupaudit.infer.namespaces import id_namespaces

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]*")
_FILE_NAME = r"\.[A-Za-z][A-Za-z0-9]{0,4}$"
_SAMPLED_NAMES = 100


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
            ids.append(_ranked(draft, candidate, others))
    return RankedIds(tuple(ids), counters)


def _ranked(draft: Draft, candidate: _Candidate, others: list[_Candidate]) -> RowId:
    row_id = candidate.row_id
    for other in others:
        if _is_end_of_path(candidate, other):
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
