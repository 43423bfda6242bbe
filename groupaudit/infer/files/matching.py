"""One measure for all that two groups of files can be to each other: the share of one's rows that the other has."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import pyarrow as pa

from groupaudit.arrays import Bools, TextArray
from groupaudit.arrays.bridge import TEXT, is_among, literal, one_array, texts
from groupaudit.arrays.text import joined
from groupaudit.build.layout import Columns
from groupaudit.build.sampling import whole_column
from groupaudit.build.tables import InputTable
from groupaudit.columns.derive import spelt
from groupaudit.columns.value_shapes import affixes_of, are_digits, have_like_shapes
from groupaudit.errors import AuditError
from groupaudit.formats.table import Table
from groupaudit.infer.files.families import Families, Family, Part, by_number, role_or_name
from groupaudit.infer.words import FOLDS, LABELS, NOTE_WORDS, SIDES, convention, is_key
from groupaudit.model.names import is_unnamed, without_repeats

AS_WRITTEN = ""
STEM = r"([^/\\]+?)(?:\.[A-Za-z]\w*)?(?:\.gz)?$"
"""Finds a name without its folders and its extension."""
_FOLDER = r"^(.*/)"
_MOST_COLUMNS = 12
_ROWS_TRIED = 2000
"""If none of so many rows from all over a table is found, it counts as having none in common."""


class Match(NamedTuple):
    share: float = 0
    """The share of the distinct rows that were found."""
    tells_rows_apart: bool = False
    """False if only identities were compared, or cells that many rows have."""

    @property
    def is_most_rows(self) -> bool:
        return self.share > 1 / 2 and self.tells_rows_apart


ALL_ROWS = Match(share=1, tells_rows_apart=True)


def _row_texts(family: Family, columns: Columns, pattern: str, *, with_sides: bool) -> TextArray:
    """Give a text for each row. With its side, it also has the position of its split among the family's."""
    rows = []
    for position, parts in enumerate(family.splits):
        for part in parts:
            cells = [spelt(column, pattern) for column in whole_columns(part.table, columns)]
            for places in _places(family, part, position) if with_sides else [literal("")]:
                rows.append(joined(*cells, places, by="\t"))
    return one_array(pa.chunked_array(rows, TEXT))


def _places(family: Family, part: Part, position: int) -> Iterator[TextArray | pa.Scalar]:
    """Yield the role and the split of a part's rows, once for each column of sides."""
    if not family.side_columns:
        yield literal(f"{role_or_name(part.side or part.source.name.fold)}\t{position}")
    for split, column in enumerate(family.side_columns, start=position):
        sides = whole_column(InputTable(part.table), column).dictionary_encode()
        yield texts([f"{role_or_name(side)}\t{split}" for side in sides.dictionary.to_pylist()]).take(sides.indices)


@lru_cache
def whole_columns(table: Table, columns: Columns) -> list[TextArray]:
    """Give some columns as text. One table is compared with many, so they are kept until a reading is settled."""
    table.load(columns)
    return [whole_column(InputTable(table), column) for column in columns]


def match(ours: Family, others: Iterable[Family], *, on_same_side: bool = False) -> Match:
    """Seek some rows among others: by the columns that name things, or else as whole rows."""
    best = Match()
    found: dict[object, Bools] = {}
    with suppress(AuditError):  # What cannot be read matches nothing.
        for theirs in others:
            for columns, pattern, their_columns, their_pattern in _spellings(ours, theirs):
                rows = _row_texts(ours, columns, pattern, with_sides=on_same_side)
                their_rows = _row_texts(theirs, their_columns, their_pattern, with_sides=on_same_side)
                if not is_among(their_rows, rows[:: len(rows) // _ROWS_TRIED + 1]).any():
                    continue
                distinct_rows = rows.unique()
                is_found = is_among(distinct_rows, their_rows) | found.get((columns, pattern), False)
                found[columns, pattern] = is_found
                are_many = 2 * len(distinct_rows) * len(by_number(ours.parts)) > len(rows)
                share = float(is_found.mean())
                best = max(best, Match(share, tells_rows_apart=are_many and not all(map(is_key, columns))))
                if best.share == 1:
                    return best
    return best


def overlap(ours: Family, others: Families, *, on_same_side: bool = False) -> Match:
    """Measure from whichever end gives more, since one may be a small part of the other."""
    backwards = [match(other, [ours], on_same_side=on_same_side) for other in others[:1]]
    return max([*backwards, match(ours, others, on_same_side=on_same_side)])


def _spellings(family: Family, other_family: Family) -> Iterator[tuple[Columns, str, Columns, str]]:
    """Yield the columns that could stand for a row in each of two tables, each with a pattern, plainest first."""
    ours = family.sample
    theirs = other_family.sample
    sides = family.side_columns + other_family.side_columns
    common = [
        column
        for column, values in ours.values.items()
        if column in theirs.values
        and column not in sides
        and not is_unnamed(column)
        and not convention(column, SIDES + FOLDS + LABELS)
        if not family.fields or have_like_shapes(values, theirs.values[column])
    ]
    finest = ours.id_columns[:1]
    if common and set(finest) <= set(common):
        audited = [column for column in common if is_key(column) or family.first.options.mentions(column)]
        naming = [column for column in ours.id_columns if column in common]
        if finest and ours.is_unique(finest[0]) and not are_digits(family.ids):
            naming = finest
        elif len(naming) < 3:
            naming = common
        columns = tuple(without_repeats(audited + naming[:_MOST_COLUMNS]))
        yield columns, AS_WRITTEN, columns, AS_WRITTEN
        if len(columns) > 1:
            return
    for column, other in product(finest, theirs.id_columns[:_MOST_COLUMNS]):
        differs = affixes_of(family.ids[0]) != affixes_of(theirs.values[other][0])
        pattern = STEM if differs else AS_WRITTEN
        if (differs or column != other) and have_like_shapes(family.ids, theirs.values[other]):
            yield (column,), pattern, (other,), pattern
        if family.ids[0].endswith("/"):
            yield (column,), AS_WRITTEN, (other,), _FOLDER


def are_alike(family: Family, lead: Family) -> bool:
    """Tell whether a family could be read as more of the lead's rows."""
    ours = set(family.sample.columns)
    theirs = set(lead.sample.columns)
    needed = {column for column in theirs if lead.first.options.mentions(column) or is_key(column)}
    if (family.is_media, len(family.fields)) != (lead.is_media, len(lead.fields)) or not needed <= ours:
        return False
    if family.is_media and "/" in family.name.template:
        return not is_note(family, lead)
    if family.is_list or lead.is_list:
        return have_like_shapes(family.ids, lead.ids)
    if is_note(family, lead):
        return ours == theirs or (bool(needed) and ours > theirs)
    has_ids = bool(needed) or ours.issuperset(lead.sample.id_columns[:1])
    return has_ids and 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def has_the_form_of(family: Family, lead: Family) -> bool:
    """Tell whether a family could be a side though no name says so: it has most of the lead's columns, or like ids."""
    if family.is_list != lead.is_list:
        return False
    ours = family.sample.columns
    theirs = lead.sample.columns
    if lead.is_list and not lead.is_media:  # Its columns are named after its file, as with train_subjects.txt.
        return len(ours) == len(theirs) and have_like_shapes(family.ids, lead.ids)
    has_most = 2 * len(set(ours).intersection(theirs)) > len(theirs)
    return are_alike(family, lead) and (has_most or have_like_shapes(family.ids, lead.ids))


def is_note(family: Family, lead: Family) -> bool:
    """Tell whether a family is named like what a run reads or writes, other than its data."""
    is_settings = family.format in ("yaml", "yml") and not (family.has_named_sides or family.format == lead.format)
    return is_settings or not NOTE_WORDS.isdisjoint(family.words - lead.words)
