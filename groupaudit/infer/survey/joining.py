"""Find the table that says whose each listed row is, and how the two are joined."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from groupaudit.formats import extension
from groupaudit.infer.identity_names import describes_a_row, is_named_like_an_identity, names_a_person
from groupaudit.infer.name_parts import recurring_parts
from groupaudit.infer.survey.sheets import STEM, WHOLE, Sheet
from groupaudit.infer.value_shapes import are_digits, are_plain_numbers, is_counter
from groupaudit.infer.vocabulary import ROW_IDS, convention
from groupaudit.model.names import is_unnamed

_SPELLINGS = (WHOLE, r"^(.+)\.\w+$", r"([^/\\]+)$", STEM)
"""An id as it is, less its extension, less its folders, and less both."""
_COLUMNS_TRIED = 4
_PARTS_TRIED = 6
_LEAST_COVERAGE = 0.5
_FEWEST_VALUES = 5
_FEWEST_GROUPS = 20
_GAIN_OF_PERSON = 3
_GAIN_OF_NAMED = 2
_GAIN_OF_RECURRING = 1
_GAIN_OF_NAME_WITH_PARTS = 0.5
_CLEARLY_BETTER = 0.05
_POSITIONS_IN_NAME = re.compile(r"(?i)idx|ind(ex|ices|s)|rows")


class End(NamedTuple):
    """One end of a join: a column, or the part of it that a pattern finds."""

    column: str
    pattern: str = WHOLE


class FoundJoin(NamedTuple):
    table: Sheet
    left: End
    right: End | None
    """None if the manifest holds positions in the table."""
    coverage: float
    """The share of the manifest's sampled ids that the table's sample has."""
    lists_groups: bool = False
    """True if the manifest lists groups, each of which has several rows in the table."""


def find_join(manifest: Sheet, tables: Sequence[Sheet]) -> FoundJoin | None:
    """Choose the table that adds the likeliest identity. One that adds none is not worth a join."""
    joins = []
    for table in tables:
        join = _join_by_values(manifest, table) or _join_by_position(manifest, table)
        if join is not None and _gain(manifest, join):
            joins.append(join)
    return max(joins, key=lambda join: (_gain(manifest, join), round(join.coverage, 1)), default=None)


def _gain(manifest: Sheet, join: FoundJoin) -> float:
    """Rate what the table adds: a person above another named identity, above any column whose values recur."""
    table = join.table
    gains = [0.0]
    for column in table.cells:
        is_join_column = join.right is not None and column == join.right.column and not join.lists_groups
        is_known = table.kind == "table" and all(manifest.cells.get(column, [""]))
        if is_join_column or is_known or is_unnamed(column):
            continue
        count = len(table.values(column))
        if names_a_person(column):
            gains.append(_GAIN_OF_PERSON)
        elif is_named_like_an_identity(column) and not table.is_unique(column):
            gains.append(_GAIN_OF_NAMED)
        elif column in table.id_columns and not describes_a_row(column) and count >= _FEWEST_VALUES:
            if not table.is_unique(column):
                gains.append(_GAIN_OF_RECURRING + count / (count + manifest.sampled_rows))
            elif are_digits(manifest.values(*join.left)) and recurring_parts(table.cells[column]):
                gains.append(_GAIN_OF_NAME_WITH_PARTS)
    is_about_classes = len(manifest.values(*join.left)) < _FEWEST_GROUPS < manifest.sampled_rows
    needs_a_name = is_about_classes or any(map(names_a_person, manifest.cells))
    return 0 if needs_a_name and max(gains) < _GAIN_OF_NAMED else max(gains)


def _join_by_values(manifest: Sheet, table: Sheet) -> FoundJoin | None:
    if len(table.cells) < 2:
        return None
    best = None
    for left, right in _possible_ends(manifest, table):
        ours = manifest.values(*left)
        theirs = table.values(*right)
        coverage = len(ours & theirs) / max(len(ours), 1)
        if coverage < _LEAST_COVERAGE * table.share or len(ours) < 2:
            continue
        if are_plain_numbers(ours) and not _names_agree(manifest, left, table, right):
            continue
        # Where the table repeats an id that the manifest does not, the id is a group's.
        is_repeated = not table.is_unique(*right)
        if is_repeated and not (len(manifest.cells) == 1 and right.pattern == WHOLE and left.pattern == WHOLE):
            continue
        if len(ours) < min(_FEWEST_VALUES, manifest.sampled_rows):
            continue
        if best is None or coverage > best.coverage + _CLEARLY_BETTER * table.share:
            best = FoundJoin(table, left, right, coverage, lists_groups=is_repeated)
    return best


def _possible_ends(manifest: Sheet, table: Sheet) -> Iterator[tuple[End, End]]:
    """Yield the plainest joins first."""
    ours = [column for column in manifest.id_columns if not is_unnamed(column)][:_COLUMNS_TRIED]
    theirs = [column for column in table.id_columns if not is_unnamed(column)]
    for right_pattern in _SPELLINGS:
        for left_pattern in _SPELLINGS:
            for left in _ends(manifest, ours, left_pattern):
                for right in _ends(table, theirs, right_pattern):
                    yield left, right
    for column in ours[:1]:
        for part in recurring_parts(manifest.cells[column])[:_PARTS_TRIED]:
            for right in _ends(table, theirs, WHOLE):
                yield End(column, part.pattern), right


def _ends(sheet: Sheet, columns: Sequence[str], pattern: str) -> list[End]:
    """A spelling is tried only on values that have a folder or an extension to lose."""
    if pattern != WHOLE:
        columns = [column for column in columns if re.search(r"[./\\]", sheet.cells[column][0])]
    return [End(column, pattern) for column in columns]


def _names_agree(manifest: Sheet, left: End, table: Sheet, right: End) -> bool:
    """Small numbers match by chance, so the columns must also be meant as ids."""
    if manifest.kind == "table":
        if left.column == right.column:
            return True
        return left.column == manifest.key and convention(right.column, ROW_IDS) is not None
    if _holds_positions(manifest) and is_counter(table.cells[right.column]):
        return False
    if left.column != next(iter(manifest.cells)):
        return False
    if table.kind == "table":
        return is_named_like_an_identity(right.column) or convention(right.column, ROW_IDS) is not None
    return right.column == next(iter(table.cells))


def _holds_positions(manifest: Sheet) -> bool:
    return extension(manifest.path) in ("npy", "npz") or _POSITIONS_IN_NAME.search(manifest.path) is not None


def _join_by_position(manifest: Sheet, table: Sheet) -> FoundJoin | None:
    """Bare numbers from 0 that fill most of a table's length are positions in it."""
    if manifest.kind != "list" or table.kind != "table":
        return None
    (column,) = manifest.cells
    values = manifest.values(column)
    if not values or not all(value.isdecimal() for value in values):
        return None
    highest = max(map(int, values))
    is_exact = table.share == 1 and manifest.share == 1
    if is_exact and (highest >= table.rows or 2 * highest < table.rows):
        return None
    if not _holds_positions(manifest) and not (is_exact and "0" in values):
        return None
    return FoundJoin(table, End(column), None, coverage=1)
