"""Give each row its prediction or another single value, from all of its lines in all of the tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import TEXT, literal, one_array, take, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.lists import is_list, lists_from
from groupaudit.arrays.text import booleans_as_digits, end_bytes
from groupaudit.build.rows import Rows
from groupaudit.columns.coding import Codes, encode_arrays
from groupaudit.model.attribute import Attribute


def read_attribute(name: str, rows: Rows) -> Attribute:
    """Read a column from the tables that have it. A blank line says nothing, and the other lines must agree."""
    store = rows.store
    namespace = store.everywhere(name)
    pieces = [fetch() for column in namespace.columns for fetch in store.pieces(column)]
    holds_lists = any(is_list(piece.type) for piece in pieces)
    coded, spellings = _with_booleans_as_digits(store.codes(namespace._replace(lists=holds_lists)))
    cells = coded.columns
    contents = Edges.one_each(np.arange(len(coded.values), dtype=np.int32))
    common_length = None
    if holds_lists:
        cells, contents = _number_sets(coded.columns, pieces)
        lengths = np.concatenate([column.degree() for column in coded.columns])
        lengths = distinct(lengths[lengths > 0])
        common_length = int(lengths[0]) if len(lengths) == 1 else None

    given = Edges.merged(list(map(rows.through, namespace.stacks, cells)))
    is_disputed = given.degree() > 1
    cell = np.where(is_disputed, -1, given.first())
    disputed = np.flatnonzero(is_disputed)
    return Attribute(name, cell, contents, coded.values, spellings, holds_lists, common_length, disputed)


def _with_booleans_as_digits(coded: Codes) -> tuple[Codes, pa.Array]:
    """Make true and 1 one value, and false and 0, so that two tables do not disagree over a spelling.

    Also give one of the spellings of each value.
    """
    values = coded.whole().values.cast(TEXT)
    _, last_bytes = end_bytes(values)
    if not np.isin(last_bytes, list(b"eE")).any():  # so none is true or false
        return Codes(coded.columns, values), values
    merged = encode_arrays(booleans_as_digits(values))
    new_codes = merged.columns[0].target
    spelling = scatter(new_codes, len(merged.values), np.arange(len(values))).clip(0)  # No row has the empty text.
    return Codes([column.recoded(new_codes) for column in coded.columns], merged.values), take(values, spelling)


def _number_sets(columns: list[Edges], pieces: list[Column]) -> tuple[list[Edges], Edges]:
    """Number the distinct sets of values. An empty list is a set, and a null or a blank cell is not.

    Give the relation from each table's lines to their sets, and the one from the sets to their values.
    """
    tables = [Edges.union([column]).known() for column in columns]
    lengths = np.concatenate([table.degree() for table in tables])
    members = np.concatenate([table.target for table in tables])
    codes, is_first = factorize([pc.binary_join(lists_from(lengths, to_arrow(members).cast(TEXT)), literal(","))])

    is_a_list = np.concatenate([to_numpy(one_array(piece).is_valid()) & is_list(piece.type) for piece in pieces])
    codes = np.where(is_a_list | (lengths > 0), codes, -1)
    of_tables = np.split(codes, np.cumsum([table.size for table in tables])[:-1])
    lines_to_members = Edges(len(lengths), members, np.repeat(np.arange(len(lengths)), lengths))
    return list(map(Edges.one_each, of_tables)), lines_to_members.pick(np.flatnonzero(is_first))
