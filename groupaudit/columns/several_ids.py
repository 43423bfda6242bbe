"""Find the values of a key that are likely to be several ids in one cell, such as `[ann, bob]` or `ann;bob`.

Brackets say so by themselves. A mere separator does not, since `Lee, Ann` is one person and `site1|p7` one patient. A
cell with one is taken for a list only where that would link it to another value of the key: one of its parts is an
identity by itself, or is a part of another cell, and the cells are not made of fields.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import TEXT, offsets_of, take, to_numpy
from groupaudit.arrays.counting import HALF_BITS, distinct, mark, pack_pairs, tally
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.lists import list_lengths
from groupaudit.arrays.text import as_text, containing, end_bytes, is_filled, matching, positions_of, search
from groupaudit.columns import spelling
from groupaudit.columns.respelling import NUMERIC_FIELDS

_ELEMENTS = r"(?:[^\[\]]|\[[^\[\]]*\])*"
"""Text in which every bracket is closed again, as in `bot[ci], ann`. The inside of `[Na+].[Cl-]` is not."""
_PRINTED_LISTS = (
    rf"\[{_ELEMENTS}[,;|]{_ELEMENTS}\]",  # DuckDB and Spark
    r"\{(?:.*,.*)?\}",  # Postgres
    r"\([^()]*,[^()]*\)",  # a tuple or a record
    r"""(?:c|list)\((?:["'].*|[^()]*,.*)\)|(?:character|integer|numeric)\(0\)""",  # R
    r"(?:WrappedArray|ArraySeq|ArrayBuffer|Array|List|Vector|Set|set|frozenset)\(.*\)",  # Scala and Python
)
_PRINTED_LIST = f"(?s)^(?:{'|'.join(_PRINTED_LISTS)})$"

_SEPARATORS = ";|,"
"""A cell is cut at the first of these that it has, so `Lee, Ann; Ray, Bob` has two parts."""
_ASIDES = r"\([^()]*\)|&#?\w+;"
"""A separator means nothing in parentheses, as in `Mozilla/5.0 (X11; Linux)`, or in an HTML entity."""
_PROSE = r"[?!]|\p{Ll}{3}\.$|(?:[^\s,]+\s+){5}[^\s,]"
"""A comma means nothing in a sentence, which shows by its punctuation or by six words in a row."""
_PATH_FORMULA_OR_TIME = r"[/\\=]|[0-9]:[0-9]{2}"
"""Pieces of these recur by chance, so only a piece that is an identity by itself makes one a list."""
_TOKEN = r"^(?:\p{Ll}\S*|[^\s.]*[0-9][^\s.]*|\S+@\S+)$"
"""An id such as ann or P17. It is neither a surname, which has a capital, nor a coordinate, which has a point."""
_FULL_NAME = r"^[^0-9]+ [^0-9]+$"

_TRIAL_VALUES = 100
_MOST = 0.75
_MANY = 0.25


class _Parts(NamedTuple):
    """The parts of some cells. Every array has an element for each part of each cell."""

    text: pa.Array
    code: Ints
    """Parts that look alike have the same code."""
    cell: Ints
    """The position of the part's cell among the values of the key."""
    place: Ints
    """0 for the first part of a cell, 1 for the second, and so on."""
    is_id: Bools
    """False if the part is empty, or says that it is missing."""
    is_identity: Bools
    """Whether the part looks like a whole value of the key."""


def likely_lists(values: pa.Array, na: Sequence[str]) -> Ints:
    """List the positions of the distinct values that are likely to hold several ids. `na` is as for `missing`.

    >>> likely_lists(pa.array(["ann;bob", "bob;cy", "Lee, Ann", "Lee, Bob"], TEXT), na=()).tolist()
    [0, 1]
    """
    if values.type != TEXT:
        return NO_ROWS
    _, last_bytes = end_bytes(values)
    found = [search(values, _PRINTED_LIST, candidates=positions_of(b"])}", among=last_bytes))]
    taken = found[0]
    for separator in _SEPARATORS:
        cells = np.setdiff1d(_separated_by(values, separator), taken, assume_unique=True)
        if len(cells):
            taken = np.concatenate([taken, cells])
            found.append(_linked_cells(_cut(values, cells, separator, na), separator, value_count=len(values)))
    return distinct(np.concatenate(found))


def are_numeric_fields(values: pa.Array, na: Sequence[str]) -> bool:
    """Say whether all values have one number of numeric fields, as the cells of a grid do. Each is then one id.

    >>> are_numeric_fields(pa.array(["3,4", "(4, -1.5)"], TEXT), na=())
    True
    """
    if values.type != TEXT or not any(len(containing(values[:_TRIAL_VALUES], separator)) for separator in _SEPARATORS):
        return False
    is_blank = ~is_filled(values) | mark(spelling.missing(values, na), len(values))
    present = take(values, np.flatnonzero(~is_blank))
    if not matching(present, NUMERIC_FIELDS).all():
        return False
    return len(pc.count_substring_regex(present, f"[{_SEPARATORS}]").unique()) == 1


def _separated_by(values: pa.Array, separator: str) -> Ints:
    """List the values in which a separator could stand between ids."""
    cells = containing(values, separator)
    text = pc.replace_substring_regex(take(values, cells), _ASIDES, "")
    could_be_list = to_numpy(pc.match_substring(text, separator))
    if separator == ",":
        could_be_list = could_be_list & ~matching(text, _PROSE)
    return np.compress(could_be_list, cells)


def _cut(values: pa.Array, cells: Ints, separator: str, na: Sequence[str]) -> _Parts:
    lists = pc.split_pattern(take(values, cells), separator)
    lengths = list_lengths(lists)
    text = as_text(lists.flatten())
    is_id = is_filled(text) & ~mark(spelling.missing(text, na), len(text))

    uncut = take(values, np.flatnonzero(~mark(cells, len(values))))
    codes, _ = factorize([spelling.plain_forms(pa.concat_arrays([text, uncut]))])
    part_codes, whole_codes = np.split(codes, [len(text)])
    return _Parts(
        text=text,
        code=part_codes,
        cell=np.repeat(cells, lengths),
        place=np.arange(len(text)) - np.repeat(offsets_of(lengths)[:-1], lengths),
        is_id=is_id,
        is_identity=mark(whole_codes, len(codes))[part_codes],
    )


def _linked_cells(parts: _Parts, separator: str, *, value_count: int) -> Ints:
    """List the cells that have a part in common with another value."""
    is_link = parts.is_identity
    if _are_lists(parts, separator, value_count=value_count):
        is_link = is_link | (_count_distinct(parts.cell, of=parts.code)[parts.code] > 1)
    return parts.cell[is_link & parts.is_id]


def _are_lists(parts: _Parts, separator: str, *, value_count: int) -> bool:
    """Say whether the cells are lists. The other reading is fields, such as a surname and a given name."""
    if separator == ";":
        return True
    if separator == ",":
        cells_with_signs = distinct(parts.cell[matching(parts.text, _PATH_FORMULA_OR_TIME)])
        if len(cells_with_signs) > _MOST * len(distinct(parts.cell)):
            return False
        could_stand_alone = matching(parts.text, _TOKEN) | matching(parts.text, _FULL_NAME)
        return bool(could_stand_alone.mean() > _MOST) or _parts_change_places(parts)
    return _lengths_vary(parts, value_count=value_count) or _parts_change_places(parts)


def _lengths_vary(parts: _Parts, *, value_count: int) -> bool:
    """Say whether many values have another number of parts than most do. A value with no separator has one."""
    lengths = np.maximum(tally(parts.cell, value_count), 1)
    return bool(1 - np.bincount(lengths).max() / value_count >= _MANY)


def _parts_change_places(parts: _Parts) -> bool:
    """Say whether many parts stand first in one cell and second in another, as the members of lists do."""
    code = parts.code[parts.is_id]
    if not len(code):
        return False
    if len(distinct(pack_pairs(high=code, low=parts.cell[parts.is_id]))) < len(code):
        return False  # No list names a member twice, but site 1 may well have a patient 1.
    place_counts = _count_distinct(parts.place[parts.is_id], of=code)
    return bool(np.count_nonzero(place_counts > 1) >= _MANY * np.count_nonzero(place_counts))


def _count_distinct(numbers: Ints, *, of: Ints) -> Ints:
    """For each code in `of`, count the different numbers that stand beside it."""
    pairs = distinct(pack_pairs(high=of, low=numbers))
    return tally(pairs >> HALF_BITS, int(of.max()) + 1)
