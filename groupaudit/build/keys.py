"""From a key's columns to each row's identities, and what is wrong with them."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_ROWS
from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT
from groupaudit.arrays.bridge import texts
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.counting import mark
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.build.coder import Coder
from groupaudit.build.coder import Namespace
from groupaudit.build.rows import Joined
from groupaudit.build.rows import Rows
from groupaudit.columns import spelling
from groupaudit.columns.coding import Codes
from groupaudit.columns.coding import combine
from groupaudit.columns.coding import number_pairs
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.infer.keys import KeySpec
from groupaudit.infer.plan import Plan
from groupaudit.arrays.text import spelt_as


class BuiltKey(NamedTuple):
    key: Key
    find: Callable[[str], int]
    """The identity that a text spells, or -1."""
    idle_aliases: list[str]


def key_namespaces(spec: KeySpec, coder: Coder) -> list[Namespace]:
    """One for each part of the key."""
    return [coder.everywhere(*columns, lists=True) for columns in zip(*spec.pool, strict=True)]


def build_key(spec: KeySpec, plan: Plan, rows: Rows, unknown: Ints) -> BuiltKey:
    options, parts, cells = plan.options, list[Codes](), list[Joined]()
    for namespace, columns in zip(key_namespaces(spec, rows.coder), zip(*spec.pool, strict=True), strict=True):
        values, joined = _join_part(namespace, columns, rows, options.na)
        parts.append(Codes([each.edges for each in joined], values))
        cells += joined
    whole, members = combine(parts)
    edges, values, size = _pooled(whole.columns), whole.values, len(whole.values)
    missing = distinct(np.concatenate([each.missing for each in cells]))
    missing = missing[~mark(unknown, rows.size)[missing]]
    ambiguous = distinct(np.concatenate([each.ambiguous for each in cells]))
    damaged, looks = _spellings(parts, members, options.exact)

    standing, idle, merged = None, list[str](), 0
    if tables := plan.aliases.get(spec.name):
        from groupaudit.columns import aliases

        standing, idle = aliases.merge(values, mark(edges.target, size), tables, options.na, options.exact)
        edges = edges.recoded(standing) if edges.source is None else Edges.union([edges.recoded(standing)])
        ambiguous = ambiguous[edges.degree()[ambiguous] > 1] if len(ambiguous) else ambiguous
        damaged, stands = standing[damaged], standing == np.arange(size)
        merged = size - int(np.count_nonzero(stands))
        if looks is not None:
            looks = np.where(stands, components(2 * size, [(standing, looks + size)])[:size], -1)
    looks = None if looks is None else spelling.shared_only(looks)

    placeholder = -1
    if options.missing == "block" and len(missing):
        placeholder, size = size, size + 1
        edges = Edges.union([edges, Edges(rows.size, np.full(len(missing), placeholder), missing)])
        values = pa.concat_arrays([values.cast(TEXT), texts(["(missing)"])])
        looks = None if looks is None else np.append(looks, -1)
    last_part = None
    if len(parts) > 1:
        last_part = CodedColumn(spec.pool[0][-1], _pooled(parts[-1].columns), len(parts[-1].values), parts[-1].values)

    def find(text: str) -> int:
        found = np.flatnonzero(spelt_as(whole.values, text))
        return -1 if len(found) != 1 else int(found[0] if standing is None else standing[found[0]])

    identities = CodedColumn(spec.name, edges, size, values)
    return BuiltKey(
        Key(identities, spec.claim, missing, ambiguous, placeholder, damaged, looks, last_part, merged), find, idle
    )


def _join_part(
    namespace: Namespace, columns: tuple[str, ...], rows: Rows, na: tuple[str, ...]
) -> tuple[pa.Array, list[Joined]]:
    lines, values = rows.coder.codes(namespace).whole()
    if len(absent := spelling.missing(values, na)):
        known = np.arange(len(values), dtype=np.int32)
        known[absent] = -1
        lines = [edges.recoded(known) for edges in lines]
    origins = list(zip(namespace.columns, lines, strict=True))
    return values, [
        rows.all_values([(frame, edges) for (frame, name), edges in origins if name == column]) for column in columns
    ]


def _pooled(columns: list[Edges]) -> Edges:
    return columns[0] if len(columns) == 1 else Edges.union(columns)


def _spellings(parts: list[Codes], members: list[Ints], exact: bool) -> tuple[Ints, Ints | None]:
    """The damaged identities, and the codes that look-alike ones share. A scoped key is judged part by part."""
    damaged = [spelling.damaged(part.values) for part in parts]
    looks = [None if exact else spelling.appearances(part.values) for part in parts]
    if len(parts) == 1:
        return damaged[0], looks[0]
    flags = [mark(codes, len(part.values))[member] for codes, part, member in zip(damaged, parts, members, strict=True)]
    in_tuples = np.flatnonzero(np.logical_or.reduce(flags)) if len(members[0]) else NO_ROWS
    if all(each is None for each in looks):
        return in_tuples, None
    per_part = [member if each is None else each[member] for each, member in zip(looks, members, strict=True)]
    return in_tuples, reduce(lambda a, b: number_pairs(a, b)[0], per_part)
