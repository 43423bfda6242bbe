"""Turn a key's columns into each row's identities, and note what is wrong with them."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.bridge import TEXT, texts
from groupaudit.arrays.counting import crosstab, distinct, mark, run_starts, tally
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import spelt_as
from groupaudit.build.identities import RowIdentities, read_part
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.rows import Rows
from groupaudit.columns import several_ids, spelling
from groupaudit.columns.coding import Codes, combine, number_pairs
from groupaudit.formats.table import Table
from groupaudit.model.column import CodedColumn
from groupaudit.model.dataset import Key
from groupaudit.model.split import Split
from groupaudit.spec.audit import Policy


class BuiltKey(NamedTuple):
    key: Key
    spellings: pa.Array
    """Every spelling in the data, before aliases merged any."""
    identity_of_spelling: Ints | None = None
    """None if there are no aliases, and each spelling is its own identity."""
    idle_aliases: tuple[str, ...] = ()
    parts: Sequence[Sequence[CodedColumn]] = ()
    """The columns that it was made from: those that are pooled, for each part of a scoped key."""

    def find(self, text: str) -> int:
        """Give the identity that a text spells, or -1."""
        found = np.flatnonzero(spelt_as(self.spellings, text))
        if len(found) != 1:
            return -1
        if self.identity_of_spelling is None:
            return int(found[0])
        return int(self.identity_of_spelling[found[0]])


def build_key(
    key_layout: KeyLayout, *, layout: Layout, rows: Rows, unknown: Ints, splits: Sequence[Split] = ()
) -> BuiltKey:
    """`unknown` lists the rows that a membership table lacks. They are reported as that, and not as missing too."""
    policy = layout.spec.policy
    built, likely_lists = _read_key(key_layout, layout, rows, unknown, splits)
    key = built.key
    if key.name in layout.aliases:
        built = _merge_aliases(key, layout.aliases[key.name], policy)
        key = built.key
    likely_lists = _without_merged(likely_lists, built.identity_of_spelling)
    if len(likely_lists):
        key = key._replace(damaged=np.union1d(key.damaged, likely_lists))
    if key.lookalikes is not None:
        key = key._replace(lookalikes=spelling.shared_only(key.lookalikes))
    if policy.missing == "block" and len(key.missing):
        key = _with_placeholder(key)
    return built._replace(key=key)


def _read_key(
    key_layout: KeyLayout, layout: Layout, rows: Rows, unknown: Ints, splits: Sequence[Split]
) -> tuple[BuiltKey, Ints]:
    """Give the key, and those of its identities that are likely to be lists of several."""
    policy = layout.spec.policy
    parts: list[Codes] = []
    damaged_of_parts: list[Ints] = []
    lists_of_parts: list[Ints] = []
    columns: list[RowIdentities] = []
    for namespace, names in zip(key_layout.namespaces(rows.store), key_layout.parts, strict=True):
        part, pooled = read_part(rows, namespace, names, policy.na)
        parts.append(part)
        columns += pooled
        has_fields = not key_layout.is_plural and several_ids.are_numeric_fields(part.values, policy.na)
        is_plain = part.is_raw or has_fields
        damaged_of_parts.append(NO_ROWS if is_plain else spelling.damaged(part.values))
        if is_plain or policy.exact or _joins_a_table(names, layout):
            lists_of_parts.append(NO_ROWS)
        else:
            lists_of_parts.append(several_ids.likely_lists(part.values, policy.na))

    whole, part_codes = combine(parts)

    missing = distinct(np.concatenate([column.missing for column in columns]))
    last_part = None
    if len(parts) > 1:
        last_part = _pooled(key_layout.pool[0][-1], parts[-1])
    key = Key(
        identities=_pooled(key_layout.name, whole),
        claim=key_layout.claim,
        missing=missing[~mark(unknown, rows.size)[missing]],
        ambiguous=distinct(np.concatenate([column.ambiguous for column in columns])),
        damaged=_with_any_part(damaged_of_parts, parts, part_codes),
        lookalikes=None if policy.exact else _appearances(parts, part_codes, splits),
        last_part=last_part,
    )
    sources = [
        [CodedColumn(key.name, edges, len(part.values), part.values) for edges in part.columns] for part in parts
    ]
    built = BuiltKey(key, spellings=key.identities.values, parts=sources)
    return built, _with_any_part(lists_of_parts, parts, part_codes)


def _joins_a_table(names: Sequence[str], layout: Layout) -> bool:
    """Say whether a membership table is joined on these columns. Each of its lines then vouches for one value."""
    joined = {column.name for join in layout.joins for namespace in join.namespaces for column in namespace.columns}
    return joined.issuperset(names)


def _without_merged(spellings: Ints, identity_of_spelling: Ints | None) -> Ints:
    """Drop the spellings that an alias table merged with another, and so declared to be one identity."""
    if identity_of_spelling is None:
        return spellings
    spelling_counts = tally(identity_of_spelling, len(identity_of_spelling))
    return np.compress(spelling_counts[identity_of_spelling[spellings]] == 1, spellings)


def _pooled(name: str, codes: Codes) -> CodedColumn:
    edges = codes.columns[0] if len(codes.columns) == 1 else Edges.union(codes.columns)
    return CodedColumn(name, edges, len(codes.values), codes.values)


def _with_any_part(listed: Sequence[Ints], parts: Sequence[Codes], part_codes: Sequence[Ints]) -> Ints:
    """Given a list of values for each part of a key, find the identities that have any of them."""
    if len(parts) == 1:
        return listed[0]
    if not any(map(len, listed)):
        return NO_ROWS
    has_listed_value = [
        mark(values, len(part.values))[codes] for values, part, codes in zip(listed, parts, part_codes, strict=True)
    ]
    return np.flatnonzero(np.logical_or.reduce(has_listed_value))


def _appearances(parts: Sequence[Codes], part_codes: Sequence[Ints], splits: Sequence[Split]) -> Ints | None:
    """Give look-alike identities one code. Those of a scoped key look alike if all their parts do."""
    appearances = [
        None if part.is_raw else spelling.appearances(part.values, _values_by_side(part, splits)) for part in parts
    ]
    if len(parts) == 1 or all(appearance is None for appearance in appearances):
        return appearances[0]
    by_part = [
        codes if appearance is None else appearance[codes]
        for appearance, codes in zip(appearances, part_codes, strict=True)
    ]
    return reduce(lambda left, right: number_pairs(left, right)[0], by_part)


def _values_by_side(part: Codes, splits: Sequence[Split]) -> Iterator[Ints]:
    """Yield the codes of the values on each side of each split."""
    edges = _pooled("", part).edges
    for split in splits:
        placed = edges.pick(split.rows)
        cells = crosstab(placed.carry(split.side), len(split.sides), placed.target, len(part.values))
        yield from np.split(cells.b, np.flatnonzero(run_starts(cells.a))[1:])


def _merge_aliases(key: Key, tables: Sequence[Table], policy: Policy) -> BuiltKey:
    from groupaudit.columns import aliases

    column = key.identities
    in_use = mark(column.edges.target, column.size)
    identity_of, idle = aliases.merge(column.values, in_use, tables, policy.na, policy.exact)
    stands_for_itself = identity_of == np.arange(column.size)

    edges = column.edges.recoded(identity_of)
    if edges.source is not None:
        edges = Edges.union([edges])
    ambiguous = key.ambiguous
    if len(ambiguous):  # a row with two spellings of one identity is no longer in doubt
        ambiguous = ambiguous[edges.degree()[ambiguous] > 1]
    lookalikes = key.lookalikes
    if lookalikes is not None:  # an identity looks like whatever any of its spellings does
        linked = components(2 * column.size, [(identity_of, lookalikes + column.size)])
        lookalikes = np.where(stands_for_itself, linked[: column.size], -1)

    merged = key._replace(
        identities=column._replace(edges=edges),
        ambiguous=ambiguous,
        damaged=identity_of[key.damaged],
        lookalikes=lookalikes,
        merged=int(np.count_nonzero(~stands_for_itself)),
    )
    return BuiltKey(
        merged,
        spellings=column.values,
        identity_of_spelling=identity_of,
        idle_aliases=tuple(idle),
        parts=[[merged.identities]],
    )


def _with_placeholder(key: Key) -> Key:
    """Give all the rows that lack an identity one new identity, as `--missing block` asks."""
    column = key.identities
    assert column.values is not None
    placeholder = column.size
    to_placeholder = Edges(column.edges.size, target=np.full(len(key.missing), placeholder), source=key.missing)
    identities = column._replace(
        edges=Edges.union([column.edges, to_placeholder]),
        size=column.size + 1,
        values=pa.concat_arrays([column.values.cast(TEXT), texts(["(missing)"])]),
    )
    lookalikes = None if key.lookalikes is None else np.append(key.lookalikes, -1)
    return key._replace(identities=identities, placeholder=placeholder, lookalikes=lookalikes)
