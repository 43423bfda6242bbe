"""Draw a new column out of another with a regular expression."""

import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Piece
from groupaudit.arrays.bridge import TEXT, literal, one_array, texts, to_arrow, to_numpy
from groupaudit.columns.coding import compact

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?P<\w+>|(?!\?))", re.DOTALL)


def derive(piece: Piece, pattern: re.Pattern[str]) -> pa.Array:
    """The groups of the first match that caught anything, joined by `_`. No match is an empty cell."""
    (cells,) = compact(one_array(piece()))
    return cells._replace(values=reduce(_join, _groups(cells.values.cast(TEXT), pattern))).column()


def _groups(values: pa.Array, pattern: re.Pattern[str]) -> list[pa.Array]:
    """The pattern means what it does in Python. Arrow runs it where the two agree: on ASCII, with no look-around."""
    named = _TOKEN.sub(lambda m: f"(?P<g{m.start()}>" if m[0][0] == "(" else m[0], pattern.pattern)
    if "{," not in named and to_numpy(pc.string_is_ascii(values)).all():
        try:
            found = pc.extract_regex(values, named if pattern.groups else f"(?P<all>{named})")
            return [pc.coalesce(group, literal("")) for group in found.flatten()]
        except pa.ArrowInvalid:
            pass
    matches = list(map(pattern.search, values.to_pylist()))
    numbers = range(1, pattern.groups + 1) or [0]
    return [texts([(match and match[number]) or "" for match in matches]) for number in numbers]


def _join(left: pa.Array, right: pa.Array) -> pa.Array:
    both = (to_numpy(pc.binary_length(left)) > 0) & (to_numpy(pc.binary_length(right)) > 0)
    return pc.binary_join_element_wise(left, right, pc.if_else(to_arrow(both), literal("_"), literal("")))
