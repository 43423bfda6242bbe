"""Find the values of a key that are likely to be several ids in one cell, such as `[ann, bob]` or `ann;bob`.

Brackets say so by themselves. A mere separator does not, since `Lee, Ann` is one person and `site1|p7` one patient. A
cell with one is taken for a list only where that would link it to another value of the key: one of its parts is an
identity by itself, or is a part of another cell, and the cells are not made of fields.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, filtered, list_lengths, take
from groupaudit.arrays.counting import crosstab, distinct, mark, spans, tally
from groupaudit.arrays.factorize import factorize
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


def likely_lists(values: pa.Array, na: Sequence[str]) -> Ints:
    """List the positions of the distinct values that are likely to hold several ids. `na` is as for `missing`.

    >>> likely_lists(pa.array(["ann;bob", "bob;cy", "Lee, Ann", "Lee, Bob"], TEXT), na=()).tolist()
    [0, 1]
    """
    if values.type != TEXT:
        return NO_ROWS
    _, last_bytes = end_bytes(values)
    printed = search(values, _PRINTED_LIST, candidates=positions_of(b"])}", among=last_bytes))
    is_list = mark(printed, len(values))
    is_judged = is_list.copy()
    for separator in _SEPARATORS:
        cells = _separated_by(values, separator)
        cells = cells[~is_judged[cells]]
        if len(cells):
            is_judged[cells] = True
            is_list[_linked_cells(values, cells, separator, na)] = True
    return np.flatnonzero(is_list)


def are_numeric_fields(values: pa.Array, na: Sequence[str]) -> bool:
    """Say whether all values have one number of numeric fields, as the cells of a grid do. Each is then one id.

    >>> are_numeric_fields(pa.array(["3,4", "(4, -1.5)"], TEXT), na=())
    True
    """
    if values.type != TEXT or not len(containing(values[:_TRIAL_VALUES], _SEPARATORS)):
        return False
    present = filtered(values, _are_ids(values, na))
    if not matching(present, f"^{NUMERIC_FIELDS}").all():
        return False
    return len(pc.count_substring_regex(present, f"[{_SEPARATORS}]").unique()) == 1


def _are_ids(values: TextArray, na: Sequence[str]) -> Bools:
    """Flag the values that are neither empty nor say that they are missing."""
    return is_filled(values) & ~mark(spelling.missing(values, na), len(values))


def _separated_by(values: TextArray, separator: str) -> Ints:
    """List the values in which a separator could stand between ids."""
    cells = containing(values, separator)
    text = pc.replace_substring_regex(take(values, cells), _ASIDES, "")
    could_be_list = matching(text, f"[{separator}]")
    if separator == ",":
        could_be_list &= ~matching(text, _PROSE)
    return cells[could_be_list]


def _linked_cells(values: TextArray, cells: Ints, separator: str, na: Sequence[str]) -> Ints:
    """Cut some cells at a separator, and list those that have a part in common with another value."""
    lists = pc.split_pattern(take(values, cells), separator)
    lengths = list_lengths(lists)
    parts = as_text(lists.flatten())
    uncut = filtered(values, ~mark(cells, len(values)))
    all_codes, _ = factorize([spelling.plain_forms(pa.concat_arrays([parts, uncut]))])

    # These have an element for each part. Parts and values that look alike have the same code.
    code, codes_of_uncut = np.split(all_codes, [len(parts)])
    cell = cells.repeat(lengths)
    place = spans(np.zeros_like(lengths), lengths)
    is_id = _are_ids(parts, na)

    def are_lists() -> bool:
        """Say whether the cells are lists. The other reading is fields, such as a surname and a given name."""
        if separator == ";":
            return True
        if separator == "|":
            part_counts = np.maximum(tally(cell, len(values)), 1)
            seem_lists = np.bincount(part_counts).max() <= _MOST * len(values)  # Fields are as many in most values.
        elif len(distinct(cell[matching(parts, _PATH_FORMULA_OR_TIME)])) > _MOST * len(cells):
            return False
        else:
            seem_lists = matching(parts, f"{_TOKEN}|{_FULL_NAME}").mean() > _MOST
        return seem_lists or _parts_change_places(code[is_id], cell[is_id], place[is_id])

    is_link = mark(codes_of_uncut, len(all_codes))
    if are_lists():
        is_link[_beside_several(code, cell)] = True
    return cell[is_link[code] & is_id]


def _parts_change_places(code: Ints, cell: Ints, place: Ints) -> bool:
    """Say whether many parts stand first in one cell and second in another, as the members of lists do."""
    if len(crosstab(code, cell).a) < len(code):
        return False  # No list names a member twice, but site 1 may well have a patient 1.
    return len(_beside_several(code, place)) >= _MANY * len(distinct(code))


def _beside_several(codes: Ints, numbers: Ints) -> Ints:
    """List the codes that stand beside two different numbers or more."""
    return np.flatnonzero(np.bincount(crosstab(codes, numbers).a) > 1)
