"""Look into the tables and lists that were set aside for a name such as `test_std.txt`, once the sides are known."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import TEXT, one_array, to_arrow, to_numpy
from groupaudit.arrays.counting import mark
from groupaudit.arrays.text import as_text
from groupaudit.build.layout import Layout
from groupaudit.build.tables import Unread
from groupaudit.errors import AuditError
from groupaudit.formats import read_file
from groupaudit.formats.table import Table
from groupaudit.infer.neighbours import is_prose, opening_of
from groupaudit.infer.obstacles import obstacle
from groupaudit.infer.opening import read_options
from groupaudit.infer.vocabulary import role_of, words_in
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Dataset
from groupaudit.model.names import column_name, is_unnamed

_TEXT_TABLES = (".csv", ".tsv", ".tab", ".psv", ".json", ".jsonl", ".ndjson")
_TEXT_LISTS = (".txt", ".list")
_IDS_SAMPLED = 1000


def run_files_like_sides(layout: Layout, data: Dataset) -> list[AuditError]:
    """Name the files that may hold rows after all: they are like the sides, or could not be looked into."""
    entries = [entry for source in layout.manifest.inputs for entry in source.unread if entry.rests_on_name]
    if not entries:
        return []
    sides = _Sides(layout, data)
    alike = []
    faults = []
    for entry in entries:
        try:
            tables = read_file(entry.path, read_options(layout.spec))
            if any(sides.are_like(table, entry) for table in tables):
                alike.append(entry.path)
        except AuditError as error:
            if entry.side_word and sides.could_be_like_unreadable(entry.path):
                remedy = f"{error.remedy} If it holds no side's rows, name the files that do.".strip()
                faults.append(AuditError(error.cause, remedy, quoted=error.quoted))
    return faults + obstacle(
        alike,
        one="is named like a log, a setting or a result, but lists rows as the sides do",
        several="are named like logs, settings or results, but list rows as the sides do",
        remedy="Name the files that count, as in train=PATH test=PATH.",
    )


class _Sides:
    """What the tables that were read are like."""

    def __init__(self, layout: Layout, data: Dataset) -> None:
        self._data = data
        tables = layout.manifest.tables
        self._has_members = bool(layout.joins)
        self._has_lists = any(table.bare for table in tables)
        self._column_sets = {_columns_of(table) for table in tables if not table.bare}
        idle = {*layout.unused_columns, *(label.name for label in layout.labels)}
        self._columns_in_use = set(layout.manifest.columns) - idle

    def are_like(self, table: Table, entry: Unread) -> bool:
        has_their_form = table.bare or _columns_of(table) in self._column_sets
        if not (entry.side_word or (has_their_form and self._has_members)):
            return False
        row_ids = [ids for ids in self._data.ids if ids.values is not None and (table.bare or table.has(ids.name))]
        if not row_ids:
            return bool(entry.side_word) and has_their_form and not table.bare
        return any(self._lists_further_rows(table, entry, ids, has_their_form=has_their_form) for ids in row_ids)

    def could_be_like_unreadable(self, path: str) -> bool:
        """Text that no reader takes may still show that it is something else. An array failed for its shape."""
        name = path.lower()
        if not os.path.isfile(path):
            return True
        if name.endswith(".npy") or not os.path.getsize(path):
            return False
        if name.endswith(_TEXT_LISTS):
            return self._has_lists and not is_prose(path)
        if name.endswith(_TEXT_TABLES):
            words = set(words_in(opening_of(path).replace("\0", "").lower()))  # UTF-16 has NULs between its letters
            return any(words.issuperset(words_in(column)) for column in self._columns_in_use)
        return True

    def _lists_further_rows(self, table: Table, entry: Unread, row_ids: CodedColumn, *, has_their_form: bool) -> bool:
        """Predictions for the rows of a side that was read are harmless. Any other rows could leak."""
        cells = _cells(table, column_name(table.names[0]) if table.bare else row_ids.name)
        own = pc.unique(cells)
        if table.bare and 2 * len(own) <= len(cells):  # labels or scores, since ids seldom repeat
            return False
        known = one_array(row_ids.values).cast(TEXT)
        # A table with columns of its own, such as scores, may describe the rows of any side.
        placed = self._placed(row_ids, side_word=entry.side_word if has_their_form else "")
        if _is_in(own, known.filter(to_arrow(placed))).all():
            return False
        if has_their_form and entry.side_word and not table.bare:
            return True
        if 2 * np.count_nonzero(_is_in(own, known)) > len(own):
            return True
        if not table.bare or not entry.side_word or self._has_members or not self._has_lists:
            return False
        return 2 * int(_is_in(_shapes(own), _shapes(known)).sum()) > min(len(own), _IDS_SAMPLED)

    def _placed(self, row_ids: CodedColumn, *, side_word: str) -> Bools:
        """Mark the ids that are on a side with this word's role, or with no word on any side."""
        if not side_word:
            return mark(row_ids.edges.target, row_ids.size)
        placed = np.zeros(row_ids.size, bool)
        for split in self._data.splits:
            placements = np.flatnonzero(split.is_on(lambda side: side.role == role_of(side_word)))
            placed |= mark(row_ids.edges.pick(split.rows_of(placements)).target, row_ids.size)
        return placed


def _columns_of(table: Table) -> frozenset[str]:
    return frozenset(column_name(name) for name in table.names if not is_unnamed(name))


def _cells(table: Table, column: str) -> pa.Array:
    table.load([column])
    pieces = [as_text(fetch()).cast(TEXT) for fetch in table.pieces(column)] if table.rows else []
    return one_array(pa.chunked_array(pieces, TEXT))


def _is_in(values: pa.Array, others: pa.Array) -> Bools:
    return to_numpy(pc.is_in(values, others))


def _shapes(ids: pa.Array) -> pa.Array:
    """Reduce each run of letters to `a` and each number to `0`, so that ids of one kind look the same."""
    lettered = pc.replace_substring_regex(ids[:_IDS_SAMPLED], r"\pL+", "a")
    return pc.replace_substring_regex(lettered, "[0-9]+", "0")
