"""Put first the family that says most about the split."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from groupaudit.formats.readers import TABLE_EXTENSIONS, stem_of
from groupaudit.infer.files.families import Family, role_or_name
from groupaudit.infer.files.side_columns import SideColumn, find_side_column
from groupaudit.infer.words import ANNOTATION_WORDS, FOLDS, NOTE_WORDS, PEOPLE, SIDES, convention, is_key
from groupaudit.spec.audit import StatedSides

_LARGEST_NEIGHBOUR = 32 << 20
"""A larger file that can only be read whole is not opened just to see what it is."""


class _Drawbacks(NamedTuple):
    """A sort key, in which an earlier field outweighs all later ones."""

    is_unreadable: bool
    has_no_sides: bool
    is_named_like_a_note: bool
    minus_stated_columns: int
    has_no_person: bool
    minus_keys: int
    has_no_ids: bool
    is_a_part: bool
    has_sides_in_a_column: bool
    is_masks: bool
    is_a_bare_list: bool
    is_media: bool
    minus_roles: int
    has_no_train: bool
    path_length: int


def ranked(families: Sequence[Family], stated: StatedSides) -> list[Family]:
    """Find the columns of sides, and sort. A lone family whose paths are all alike is not even opened."""
    if len(families) > 1 or len({source.name.template for source in families[0].sources}) > 1:
        _find_side_columns(families, stated)
    return sorted(families, key=_drawbacks) if len(families) > 1 else list(families)


def _find_side_columns(families: Sequence[Family], stated: StatedSides) -> None:
    """Look at cells where names give no sides, or where a header hints. A likely column yields to any sure sides."""
    by_names = {role_or_name(side) for family in families for side in family.sides.values() if side}
    is_named = len(by_names) > 1 and not stated.columns
    for family in families:
        if is_named and not family.has_named_sides and _is_costly(family):
            family.parts = []
        if (is_named and family.has_named_sides) or family.has_own_sides:
            continue
        columns = family.sample.columns
        named = [column for column in (*stated.columns, stated.fold) if column and column in columns]
        usual = [column for column in columns if convention(column, SIDES + FOLDS)]
        if (named and not family.fields) or (usual and (family.is_typed or len(families) == 1)):
            family.column = SideColumn(named or usual[:1], guesses=(), is_sure=True)
        elif usual or not is_named:
            family.column = find_side_column(family.sample, family.first.path)

    has_sure_sides = is_named or any(one.has_own_sides or (one.column and one.column.is_sure) for one in families)
    for family in families:
        if family.column and has_sure_sides and not family.column.is_sure:
            family.column = None
        elif family.column:
            family.sides = {source: source.stated_side for source in family.sources}


def _is_costly(family: Family) -> bool:
    is_read_whole = family.format not in TABLE_EXTENSIONS - {"json", "xlsx", "npy"} and not family.is_typed
    path = family.first.path
    return is_read_whole and os.path.isfile(path) and os.path.getsize(path) > _LARGEST_NEIGHBOUR


def _drawbacks(family: Family) -> _Drawbacks:
    columns = family.sample.columns
    keys = [] if family.is_media else list(filter(is_key, columns))
    is_private = os.path.basename(family.first.path).startswith("_")
    return _Drawbacks(
        is_unreadable=not family.parts,
        has_no_sides=not family.roles,
        is_named_like_a_note=not family.is_typed and (is_private or not NOTE_WORDS.isdisjoint(family.words)),
        minus_stated_columns=-sum(map(family.first.options.mentions, columns)),
        has_no_person=not any(is_key(column, PEOPLE) for column in keys),
        minus_keys=-len(keys),
        has_no_ids=not (keys or family.ids),
        is_a_part=not family.is_whole,
        has_sides_in_a_column=family.column is not None,
        is_masks=family.is_media and not ANNOTATION_WORDS.isdisjoint(family.words),
        is_a_bare_list=family.is_list and not family.is_media,
        is_media=family.is_media,
        minus_roles=-len(family.roles),
        has_no_train="train" not in family.roles,
        path_length=len(stem_of(family.first.name.series)),
    )
