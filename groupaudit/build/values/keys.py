"""Turn a key's columns into each row's identities, and note what is wrong with them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints, TextArray
from groupaudit.arrays.bridge import texts
from groupaudit.arrays.counting import codes_up_to, crosstab, gather, how_many, mark, recurs, run_starts
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.graph import components
from groupaudit.arrays.text import joined, spelt_as
from groupaudit.build.layout import KeyLayout, Layout
from groupaudit.build.rows import Rows
from groupaudit.build.store import ColumnStore
from groupaudit.columns import several_ids, spelling
from groupaudit.columns.coding import Codes, combine, number_pairs
from groupaudit.columns.value_shapes import combined_codes
from groupaudit.errors import AuditError
from groupaudit.model.column import CodedColumn, all_texts, texts_of
from groupaudit.model.dataset import Dataset, Key
from groupaudit.model.neighbours import Neighbours
from groupaudit.model.split import Split


class BuiltKey(NamedTuple):
    """A key, with what the later steps of the build need to know of it."""

    key: Key
    parts: Sequence[Sequence[CodedColumn]] = ()
    """The columns that it was made from: those that are pooled, for each part of a scoped key."""
    spellings: TextArray = texts([])
    """Every spelling in the data, before aliases merged any."""
    identity_of_spelling: Ints | None = None
    """None if there are no aliases, and each spelling is its own identity."""
    idle_aliases: Sequence[str] = ()
    neighbours: Neighbours | None = None

    def find(self, text: str) -> int:
        """Give the identity that a text spells, or -1."""
        found = np.flatnonzero(spelt_as(self.spellings, text))
        if self.identity_of_spelling is not None:
            found = self.identity_of_spelling[found]
        return int(found[0]) if len(found) == 1 else -1


def build_key(key_layout: KeyLayout, layout: Layout, rows: Rows, splits: Sequence[Split]) -> BuiltKey:
    """Build a key of ids."""
    spec = layout.spec
    name = key_layout.name
    parts, is_missing, is_ambiguous = _read_parts(key_layout, rows, spec.na)
    whole, part_codes = combine(parts)
    size = whole.size

    # An identity is damaged, or a list of several, if any of its parts is.
    is_damaged = np.zeros(size, bool)
    is_a_list = np.zeros(size, bool)
    joined = {column for join in layout.joins for column in join.left + join.right}
    for part, codes, columns in zip(parts, part_codes, key_layout.parts, strict=True):
        if part.is_raw or (not key_layout.is_plural and several_ids.are_numeric_fields(part.values, spec.na)):
            continue
        is_damaged |= np.isin(codes, spelling.damaged(part.values))
        # Each line of a membership table vouches that the value on which it is joined is one id.
        if not spec.exact and not joined.issuperset(columns):
            is_a_list |= np.isin(codes, several_ids.likely_lists(part.values, spec.na))

    identities = whole.pooled(name)
    sources = [[part.named(name, edges) for edges in part.columns] for part in parts]
    lookalikes = None if spec.exact else _appearances(parts, part_codes, splits)
    identity_of = None
    idle: Sequence[str] = ()
    merged = 0
    if name in layout.aliases:
        from groupaudit.columns import aliases

        identity_of, idle = aliases.merge(whole.values, identities.edges.target, layout.aliases[name], spec)
        merged = how_many(identity_of != np.arange(size))
        identities = replace(identities, edges=Edges.union([identities.edges.recoded(identity_of)]))
        sources = [[identities]]
        is_damaged = mark(identity_of[is_damaged], size)
        is_ambiguous &= identities.edges.degree() > 1  # Two spellings of one identity leave no doubt.
        is_a_list &= ~recurs(identity_of)  # What is merged with another spelling is declared to be one id.
        if lookalikes is not None:  # An identity looks like whatever any of its spellings does.
            lookalikes = components(2 * size, [(identity_of, lookalikes + size)])[:size]

    is_missing[rows.unknown] = False
    key = Key(
        **vars(identities),
        claim=key_layout.claim,
        pathless=NO_ROWS,
        missing=np.flatnonzero(is_missing),
        ambiguous=np.flatnonzero(is_ambiguous),
        damaged=np.flatnonzero(is_damaged | is_a_list),
        lookalikes=lookalikes,
        last_part=parts[-1].pooled(key_layout.pool[0][-1]) if len(parts) > 1 else None,
        merged=merged,
    )
    if spec.missing == "block" and len(key.missing):
        key = _with_placeholder(key)
    if key_layout.is_unordered_pair:
        key = _as_unordered_pairs(key)
        return BuiltKey(key, sources, key.values, idle_aliases=idle)
    return BuiltKey(key, sources, whole.values, identity_of, idle)


def read_column(name: str, store: ColumnStore, layout: Layout, data: Dataset) -> CodedColumn:
    """Lead each row to its values in a column that the audit does not use."""
    namespace = store.everywhere(name, lists=True)
    coded = _without_missing(store.codes(namespace), layout.spec.na)
    relations = [data.lines(stack).then(edges) for stack, edges in zip(namespace.stacks, coded.columns, strict=True)]
    return coded.named(name, Edges.union(relations))


def _without_missing(coded: Codes, na: Sequence[str]) -> Codes:
    """Make blanks of the spellings of missing, such as NA. Raw bytes have only those that `na` lists."""
    coded = coded.whole()
    missing = spelling.missing(coded.values, [*na, ""] if coded.is_raw else na)
    if not len(missing):
        return coded
    known = codes_up_to(coded.size)
    known[missing] = -1
    return coded._replace(columns=[edges.recoded(known) for edges in coded.columns])


def _read_parts(key: KeyLayout, rows: Rows, na: Sequence[str]) -> tuple[list[Codes], Bools, Bools]:
    """For each part of a key, lead the rows to their values in each pooled column, on all lines of all tables.

    Also mark the rows that lack a value or have a list with a hole in it, and those whose lines disagree.
    """
    parts = []
    is_missing = np.zeros(rows.size, bool)
    is_ambiguous = np.zeros(rows.size, bool)
    for namespace, names in zip(key.namespaces(rows.store), key.parts, strict=True):
        coded = _without_missing(rows.store.codes(namespace), na)
        found = dict(zip(namespace.columns, coded.columns, strict=True))
        pooled = []
        for name in names:
            of_lines = {column.stack: edges for column, edges in found.items() if column.name == name}
            merged = Edges.union([rows.through(stack, edges) for stack, edges in of_lines.items()])
            pooled.append(merged)
            is_missing |= merged.first() < 0
            for stack, edges in of_lines.items():
                if edges.source is not None:
                    elements = rows.through(stack, edges)
                    is_missing |= elements.touching(elements.target < 0)
                if merged.fans_out():  # A row is ambiguous if its lines give it more values than some one of them does.
                    lines = rows.lines(stack)
                    on_line = gather(Edges.union([edges]).degree(), lines.target, 0)
                    is_ambiguous |= lines.touching((on_line > 0) & (on_line < lines.carry(merged.degree())))
        parts.append(coded._replace(columns=pooled))
    return parts, is_missing, is_ambiguous


def _appearances(parts: Sequence[Codes], part_codes: Sequence[Ints], splits: Sequence[Split]) -> Ints | None:
    """Give look-alike identities one code, or None if there are none. They look alike if all their parts do."""
    looks = [
        None if part.is_raw else spelling.appearances(part.values, _values_by_side(part, splits)) for part in parts
    ]
    if all(look is None for look in looks):
        return None
    of_parts = zip(looks, part_codes, strict=True)
    return combined_codes([codes if look is None else look[codes] for look, codes in of_parts])


def _values_by_side(part: Codes, splits: Sequence[Split]) -> Iterator[Ints]:
    """Yield the codes of the values on each side of each split."""
    edges = part.pooled("").edges
    for split in splits:
        placed = edges.pick(split.rows)
        cells = crosstab(placed.carry(split.side), placed.target)
        yield from np.split(cells.b, np.flatnonzero(run_starts(cells.a))[1:])


def _with_placeholder(key: Key) -> Key:
    """Give all the rows that lack an identity one new identity, as `--missing block` asks."""
    to_placeholder = Edges(key.edges.size, np.full(len(key.missing), key.size), key.missing)
    values = pa.concat_arrays([all_texts(key), texts(["(missing)"])])
    return replace(
        key,
        edges=Edges.union([key.edges, to_placeholder]),
        size=len(values),
        values=values,
        placeholder=key.size,
        lookalikes=None if key.lookalikes is None else np.append(key.lookalikes, key.size),
    )


def _as_unordered_pairs(key: Key) -> Key:
    """Give each row one identity, `a+b`, for its two. A row that lacks either has none, or the placeholder."""
    edges = key.edges.known()
    has_too_many = edges.degree() > 2
    has_too_many[key.ambiguous] = False  # These are reported as they are.
    if has_too_many.any():
        raise AuditError(f"A pair has two members, and the columns of {key.name} hold lists", "Give each its own row.")
    lower = edges.first().copy()  # A row's codes ascend. It has just one if it links a node to itself.
    higher = lower.copy()
    np.maximum.at(higher, edges.sources(), edges.target)
    lower[key.missing] = higher[key.missing] = key.placeholder
    codes, first_rows = number_pairs(lower, higher)
    pairs = np.stack([lower[first_rows], higher[first_rows]])

    halves = [texts_of(key, half) for half in pairs]
    names = joined(pc.min_element_wise(*halves), pc.max_element_wise(*halves), by="+")
    lookalikes = None
    if key.lookalikes is not None:
        lookalikes, _ = number_pairs(*np.sort(key.lookalikes[pairs], axis=0))
    return replace(
        key,
        edges=Edges.one_each(codes),
        size=len(names),
        values=names,
        placeholder=int(codes[key.missing].max(initial=-1)),
        damaged=np.flatnonzero(np.isin(pairs, key.damaged).any(axis=0)),
        lookalikes=lookalikes,
        last_part=None,
    )
