"""Draw a new column out of another with a regular expression, which means what it does in Python."""

import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Piece
from groupaudit.arrays.bridge import TEXT, literal, one_array, texts, to_arrow
from groupaudit.arrays.text import is_filled
from groupaudit.columns.arrow_regex import groups_by_arrow
from groupaudit.columns.compacting import compact
from groupaudit.errors import AuditError

_WHOLE_MATCH = 0


def derive(piece: Piece, pattern: re.Pattern[str]) -> pa.Array:
    r"""Give for each cell the groups of its first match that caught anything, joined by `_`.

    A pattern with no groups gives its whole match. A cell with no match gives an empty one.

    >>> derive(lambda: pa.array(["s1-p7.wav", "noise.wav"]), re.compile(r"s(\d)-p(\d)")).to_pylist()
    ['1_7', '']
    """
    (cells,) = compact(one_array(piece()))
    values = cells.values.cast(TEXT)
    groups = groups_by_arrow(values, pattern)
    if groups is None:
        groups = _groups_by_python(values, pattern)
    return cells._replace(values=reduce(_join, groups)).column()


def _groups_by_python(values: pa.Array, pattern: re.Pattern[str]) -> list[pa.Array]:
    """Give an array for each group of the pattern, with the text that it caught in each value."""
    try:
        matches = list(map(pattern.search, values.to_pylist()))
    except (RuntimeError, SystemError) as error:  # Python's matcher fails on some patterns that its compiler accepts
        raise AuditError(
            f"Python cannot run the --derive pattern {pattern.pattern}", "Write the pattern in a simpler way."
        ) from error
    group_numbers = range(1, pattern.groups + 1) or [_WHOLE_MATCH]
    return [_caught_by(group, matches) for group in group_numbers]


def _caught_by(group: int, matches: list[re.Match[str] | None]) -> pa.Array:
    """Give the text of one group in each match. It is empty if there was no match, or the group took no part in it."""
    return texts([(match and match[group]) or "" for match in matches])


def _join(left: pa.Array, right: pa.Array) -> pa.Array:
    """Join texts in pairs, with a `_` between them unless one is empty."""
    has_both = is_filled(left) & is_filled(right)
    separators = pc.if_else(to_arrow(has_both), literal("_"), literal(""))
    return pc.binary_join_element_wise(left, right, separators)


def spelt(cells: pa.Array, pattern: str) -> pa.Array:
    """Give what a pattern finds in each cell. An empty pattern leaves the cells as they are."""
    return derive(lambda: cells, re.compile(pattern)).cast(TEXT) if pattern and len(cells) else cells
