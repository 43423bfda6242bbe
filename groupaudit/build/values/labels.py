"""Read what describes each row: the classes that it counts under, its weight, and values such as its prediction."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, Floats, Ints, TextArray
from groupaudit.arrays.bridge import (
    TEXT,
    is_list,
    is_valid,
    lists_from,
    literal,
    one_array,
    take,
    texts,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.counting import distinct, gather, indexes_of, occurring, owners, run_starts, scatter
from groupaudit.arrays.edges import Edges
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import booleans_as_digits, end_bytes, matching, parse_numbers, whole_text
from groupaudit.build.layout import LabelLayout
from groupaudit.build.rows import Rows
from groupaudit.columns.coding import Codes, cut, encode_arrays
from groupaudit.errors import AuditError
from groupaudit.model.column import Attribute, CodedColumn, Label, all_texts, texts_of

MAX_CLASSES = 50_000
NUMBER = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_DECILES = np.arange(1, 10) / 10
_FEWEST_DIGITS = 4
_MOST_DIGITS = 17
_MAX_TOTAL = 2**53
_WHOLE_NUMBER = r"^0*[1-9][0-9]{0,15}$"


def read_label(layout: LabelLayout, rows: Rows, weight: Ints | None) -> Label:
    """Read a label. A row whose lines disagree counts under each of their labels, as it would with a list of them."""
    cells = rows.cells(layout.name)
    if layout.kind == "measurement":
        numbers = parse_numbers(pc.replace_substring(all_texts(cells), ",", "."))
        return Label(layout.kind, cells, _deciles(cells, numbers, weight), layout.may_identify, numbers)
    classes = in_text_order(rows.cells(layout.name, lists=True) if layout.kind == "lists" else cells)
    return Label(layout.kind, cells, classes, layout.may_identify)


def in_text_order(column: CodedColumn) -> CodedColumn | None:
    """Make classes of the values that occur, unless there are none or too many."""
    used = occurring(column.edges.target, column.size)
    if not 0 < len(used) <= MAX_CLASSES:
        return None
    text = texts_of(column, used)
    order = to_numpy(pc.sort_indices(text))
    return _as_classes(column, used[order], indexes_of(used), take(text, order))


def _as_classes(column: CodedColumn, codes: Ints, classes: Ints, names: TextArray) -> CodedColumn:
    """Turn each of some codes into its class, in the narrowest type that holds them. A row has each class once."""
    new_codes = np.full(column.size, -1, np.min_scalar_type(-len(names) - 1))
    new_codes[codes] = classes
    return CodedColumn(column.name, Edges.union([column.edges.recoded(new_codes)]), len(names), names)


def _deciles(cells: CodedColumn, numbers: Floats, weight: Ints | None) -> CodedColumn | None:
    """Cut the rows into ten even ranges, or fewer where many have one value. Each is named for its least and most."""
    rows_of_value = cells.rows_of_values(weight)
    used = np.flatnonzero((rows_of_value > 0) & np.isfinite(numbers))
    if not len(used):
        return None
    used = used[np.argsort(numbers[used])]
    ascending = numbers[used]
    rows_so_far = np.cumsum(rows_of_value[used])
    highs = np.unique([*ascending[np.searchsorted(rows_so_far, _DECILES * rows_so_far[-1])], ascending[-1]])
    decile = np.searchsorted(highs, ascending)
    lows = ascending[run_starts(decile)]

    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):  # The names get as few digits as tell them apart.
        spell = partial(np.format_float_positional, precision=digits, fractional=False, trim="-")
        names = [" to ".join(dict.fromkeys(map(spell, ends))) for ends in zip(lows, highs, strict=True)]
        if len(set(names)) == len(names):
            break
    return _as_classes(cells, used, decile, texts(names))


def read_weights(column: str, rows: Rows) -> Ints:
    """Read `--count`. The unknown rows may lack a count, since they are reported anyway."""
    remedy = "--count needs the number of rows that each line stands for."
    cells = rows.cells(column)
    valid = np.flatnonzero(matching(all_texts(cells), _WHOLE_NUMBER))
    counts = np.zeros(cells.size, np.int64)
    counts[valid] = to_numpy(texts_of(cells, valid).cast(pa.int64()))
    first_cell = cells.edges.first()
    weights = gather(counts, first_cell, 0)

    given = cells.edges.known()
    disagreeing = given.touching(counts[given.target] != given.carry(weights))
    if disagreeing.any():
        raise AuditError(f"{rows.place(int(disagreeing.argmax()))}: the lines of this row disagree on {column}", remedy)
    weights[rows.unknown[first_cell[rows.unknown] < 0]] = 1
    if not weights.all():
        raise AuditError(
            f"{rows.place(int(weights.argmin()))}: {column} is not a whole number from 1 up",
            remedy,
            quoted=repr(cells.show(first_cell[weights.argmin()]) or ""),
        )
    if weights.sum(dtype=np.float64) >= _MAX_TOTAL:
        raise AuditError(f"{column} adds up to more than the limit of 2^53 rows")
    return weights


def read_attribute(name: str, rows: Rows) -> Attribute:
    """Read a column from the tables that have it. A blank line says nothing, and the other lines must agree."""
    store = rows.store
    namespace = store.everywhere(name)
    pieces = [fetch() for column in namespace.columns for fetch in store.pieces(column)]
    holds_lists = any(is_list(piece.type) for piece in pieces)
    coded, spellings = _with_booleans_as_digits(store.codes(namespace._replace(lists=holds_lists)))
    cells = coded.columns
    contents = Edges.to_themselves(coded.size)
    common_length = None
    if holds_lists:
        cells, contents = _number_sets(coded.columns, pieces)
        lengths = np.concatenate([column.degree() for column in coded.columns])
        lengths = distinct(lengths[lengths > 0])
        common_length = int(lengths[0]) if len(lengths) == 1 else None

    given = Edges.union(list(map(rows.through, namespace.stacks, cells)))
    is_disputed = given.degree() > 1
    cell = np.where(is_disputed, -1, given.first())
    disputed = np.flatnonzero(is_disputed)
    return Attribute(name, cell, contents, coded.values, spellings, holds_lists, common_length, disputed)


def _with_booleans_as_digits(coded: Codes) -> tuple[Codes, TextArray]:
    """Make true and 1 one value, and false and 0, so that two tables do not disagree over a spelling.

    Also give one of the spellings of each value.
    """
    values = whole_text(coded.values)
    _, last_bytes = end_bytes(values)
    if not np.isin(last_bytes, list(b"eE")).any():  # so none is true or false
        return Codes(coded.columns, values), values
    merged = encode_arrays(booleans_as_digits(values))
    new_codes = merged.columns[0].target
    spelling = scatter(new_codes, merged.size, indexes_of(values)).clip(0)  # No row has the empty text.
    return Codes([column.recoded(new_codes) for column in coded.columns], merged.values), take(values, spelling)


def _number_sets(columns: list[Edges], pieces: list[Column]) -> tuple[list[Edges], Edges]:
    """Number the distinct sets of values. An empty list is a set, and a null or a blank cell is not.

    Give the relation from each table's lines to their sets, and the one from the sets to their values.
    """
    tables = [Edges.union([column]).known() for column in columns]
    lengths = np.concatenate([table.degree() for table in tables])
    members = np.concatenate([table.target for table in tables])
    codes, is_first = factorize([pc.binary_join(lists_from(lengths, to_arrow(members).cast(TEXT)), literal(","))])

    is_a_list = np.concatenate([is_valid(one_array(piece)) & is_list(piece.type) for piece in pieces])
    codes = np.where(is_a_list | (lengths > 0), codes, -1)
    of_tables = cut(codes, [table.size for table in tables])
    lines_to_members = Edges(len(lengths), members, owners(lengths))
    return list(map(Edges.one_each, of_tables)), lines_to_members.pick(np.flatnonzero(is_first))
