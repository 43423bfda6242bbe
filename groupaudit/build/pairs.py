"""Turn a key whose two columns are pooled into a key of their pairs, either way round."""

import numpy as np
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, one_array, take
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.columns.coding import number_pairs
from groupaudit.columns.spelling import shared_only
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key


def as_unordered_pairs(key: Key) -> Key:
    """Give each row one identity, `a+b`, for its two. A row that lacks either has none, or the placeholder."""
    members = key.identities
    first, second = _two_members(key)
    codes, first_rows = number_pairs(first, second)
    first = first[first_rows]
    second = second[first_rows]

    text = one_array(members.values).cast(TEXT)
    halves = take(text, first), take(text, second)
    in_text_order = pc.min_element_wise(*halves), pc.max_element_wise(*halves)
    names = pc.binary_join_element_wise(*in_text_order, literal("+"))
    is_damaged = mark(key.damaged, members.size)
    placeholders = np.flatnonzero(first == key.placeholder)
    return key._replace(
        identities=CodedColumn(key.name, Edges.one_each(codes), len(first_rows), names),
        placeholder=int(placeholders[0]) if len(placeholders) else -1,
        damaged=np.flatnonzero(is_damaged[first] | is_damaged[second]),
        lookalikes=_lookalike_pairs(key, first, second),
        last_part=None,
    )


def _two_members(key: Key) -> tuple[Ints, Ints]:
    """Give each row's lower and higher code. They are equal for an edge from a node to itself."""
    edges = key.identities.edges.known()
    has_too_many = edges.degree() > 2
    has_too_many[key.ambiguous] = False  # these are reported as they are
    if has_too_many.any():
        raise AuditError(f"A pair has two members, and the columns of {key.name} hold lists", "Give each its own row.")
    higher = np.full(edges.size, -1, np.int32)
    np.maximum.at(higher, edges.sources(), edges.target)
    lower = higher.copy()
    np.minimum.at(lower, edges.sources(), edges.target)
    lower[key.missing] = key.placeholder
    higher[key.missing] = key.placeholder
    return lower, higher


def _lookalike_pairs(key: Key, first: Ints, second: Ints) -> Ints | None:
    if key.lookalikes is None:
        return None
    size = key.identities.size
    look = np.where(key.lookalikes >= 0, key.lookalikes + size, np.arange(size))
    codes, _ = number_pairs(np.minimum(look[first], look[second]), np.maximum(look[first], look[second]))
    return shared_only(codes)
