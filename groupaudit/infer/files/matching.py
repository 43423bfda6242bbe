"""One measure for all that two groups of files can be to each other: the share of one's rows that the other has."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import product
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools
from groupaudit.arrays.bridge import TEXT, literal, one_array, texts, to_numpy
from groupaudit.build.tables import InputTable
from groupaudit.columns.derive import derive
from groupaudit.errors import AuditError
from groupaudit.infer.files.families import Family, Part, role_or_name
from groupaudit.infer.files.samples import Sample, whole_column
from groupaudit.infer.files.value_shapes import are_digits, has_folder_or_extension, have_like_shapes
from groupaudit.infer.words import FOLDS, LABELS, SIDES, convention, is_key
from groupaudit.model.names import is_unnamed

AS_WRITTEN = ""
STEM = r"([^/\\]+?)(?:\.[A-Za-z]\w*)?(?:\.gz)?$"
"""Finds a name without its folders and its extension."""
_FOLDER = r"^(.*/)"
_MOST_COLUMNS = 12


class Match(NamedTuple):
    share: float
    """The share of the distinct rows that were found."""
    tells_rows_apart: bool
    """False if only identities were compared, or cells that many rows have."""

    @property
    def is_most_rows(self) -> bool:
        return self.share > 1 / 2 and self.tells_rows_apart


class _Spelling(NamedTuple):
    """What stands for a row: some columns, or what a pattern finds in one."""

    columns: Sequence[str]
    pattern: str = AS_WRITTEN


def match(ours: Sequence[Part], theirs: Sequence[Family], *, family: Family, on_same_side: bool = False) -> Match:
    """Seek some parts of a family in others: by the columns that name things, or else as whole rows."""
    best = Match(share=0, tells_rows_apart=False)
    found: dict[tuple[Sequence[str], str], Bools] = {}
    try:
        for other in theirs:
            for own, foreign in _spellings(family, other.sample):
                rows = _rows(ours, family, own, on_same_side=on_same_side)
                distinct_rows = pc.unique(rows)
                is_in = pc.is_in(distinct_rows, _rows(other.parts, other, foreign, on_same_side=on_same_side))
                found[own] = to_numpy(is_in) | found.get(own, False)
                are_keys = all(map(is_key, own.columns))
                are_many = 2 * len(distinct_rows) > len(rows) / len({part.number for part in ours})
                best = max(best, Match(found[own].sum() / max(len(distinct_rows), 1), are_many and not are_keys))
                if best.share == 1:
                    return best
    except AuditError:  # What cannot be read matches nothing.
        pass
    return best


def match_parts(first: Sequence[Part], second: Sequence[Part], family: Family, *, on_same_side: bool = False) -> Match:
    """Seek some parts of a family in others of the same."""
    other = copy(family)
    other.parts = list(second)
    return match(first, [other], family=family, on_same_side=on_same_side)


def _spellings(family: Family, theirs: Sample) -> Iterator[tuple[_Spelling, _Spelling]]:
    """Yield the ways in which the same row could be written in two tables, the plainest first."""
    ours = family.sample
    common = [
        column
        for column, values in ours.values.items()
        if column in theirs.values and not is_unnamed(column) and not convention(column, SIDES + FOLDS + LABELS)
        if not family.fields or have_like_shapes(values, theirs.values[column])
    ]
    finest = ours.id_columns[:1]
    if common and set(finest) <= set(common):
        audited = [column for column in common if is_key(column) or family.first.options.mentions(column)]
        has_row_id = finest and ours.is_unique(finest[0]) and not are_digits(ours.values[finest[0]])
        naming = [column for column in ours.id_columns if column in common]
        further = [] if has_row_id else naming if len(naming) > 2 else common
        columns = tuple(dict.fromkeys([*finest, *audited, *further[:_MOST_COLUMNS]]))
        yield _Spelling(columns), _Spelling(columns)
        if len(columns) > 1:
            return
    for column, foreign in product(finest, theirs.id_columns[:_MOST_COLUMNS]):
        is_tried = column == foreign and not has_folder_or_extension(
            [ours.values[column][0], theirs.values[foreign][0]]
        )
        if not is_tried and have_like_shapes(ours.values[column], theirs.values[foreign]):
            yield _Spelling((column,), STEM), _Spelling((foreign,), STEM)
        if ours.values[column][0].endswith("/"):
            yield _Spelling((column,)), _Spelling((foreign,), _FOLDER)


def _rows(parts: Sequence[Part], family: Family, spelling: _Spelling, *, on_same_side: bool) -> pa.Array:
    """Give a text for each row. With its side, it also has the position of its split among the family's."""
    splits = list(dict.fromkeys(part.number for part in parts))
    is_divided = family.has_own_sides or bool(family.first.name.draw)
    rows = []
    for part in parts:
        source = InputTable(part.table)
        part.table.load(spelling.columns)
        cells = [spelt(whole_column(source, column), spelling.pattern) for column in spelling.columns]
        if on_same_side:
            position = splits.index(part.number) if is_divided and not family.is_folds else 0
            cells += [_roles(part, family), literal(str(position))]
        rows.append(pc.binary_join_element_wise(*cells, literal("\t")))
    return one_array(pa.chunked_array(rows, TEXT))


def spelt(cells: pa.Array, pattern: str) -> pa.Array:
    """Give what a pattern finds in each cell."""
    if not pattern or (not has_folder_or_extension(cells[:1].to_pylist()) and pattern == STEM) or not len(cells):
        return cells
    return derive(lambda: cells, re.compile(pattern)).cast(TEXT)


def _roles(part: Part, family: Family) -> pa.Array | pa.Scalar:
    if part.side or family.column is None:
        return literal(role_or_name(part.side or part.source.name.fold))
    sides = whole_column(InputTable(part.table), family.column.name).dictionary_encode()
    return texts(list(map(role_or_name, sides.dictionary.to_pylist()))).take(sides.indices)
