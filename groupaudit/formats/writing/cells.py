"""Spell typed cells as text, and put tables end to end, with nothing lost."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from itertools import filterfalse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column, TextArray
from groupaudit.arrays.bridge import (
    TEXT,
    choose,
    chunks_of,
    is_dictionary,
    is_list,
    is_valid,
    literal,
    one_array,
    take,
    texts,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.text import as_text, joined, matching, replace_at
from groupaudit.errors import AuditError
from groupaudit.formats.encodings import is_json
from groupaudit.formats.table import NamedColumns
from groupaudit.formats.typed.arrow_tables import UNNAMED_INDEX
from groupaudit.model.names import column_name, without_repeats

_POINT_ZERO_BELOW = 1e15
"""From about here, an id that ends in `.0` is read as damaged."""
_UUID_BYTES = pa.binary(16)
_TIME_UNITS = ["s", "ms", "us", "ns"]


class NoText(Exception):
    """Some cells have no faithful spelling. The message says what they hold."""


def spell(column: Column) -> TextArray:
    """Return each cell's text, and a null for a null."""
    cells = one_array(column)
    kind = cells.type
    if is_dictionary(cells):
        return spell(cells.dictionary).take(cells.indices)
    if is_json(kind):
        from groupaudit.formats.documents.json_tables import text_column
        from groupaudit.formats.documents.json_values import values_in

        values = values_in(cells)
        if list in map(type, values):
            raise NoText("lists or records")
        return text_column(values)
    if kind == pa.uuid():
        return _spell_as_id(cells)
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name.startswith("pandas."):  # A period is stored as a count from 1970.
            raise NoText(f"{kind.extension_name} values")
        return spell(cells.storage)
    if pa.types.is_nested(kind):
        raise NoText("lists or records")
    if pa.types.is_floating(kind):
        return _spell_floats(cells)

    try:
        text = cells.cast(TEXT)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        if kind == _UUID_BYTES:
            return _spell_as_id(cells)
        raise NoText(f"{kind} values that are not text") from None
    if pa.types.is_duration(kind):
        return joined(text, literal(kind.unit))
    if pa.types.is_decimal(kind):  # Arrow alone would spell a small decimal, or zero, with an exponent.
        with_exponent = np.flatnonzero(matching(text, "E"))
        positional = [f"{number:f}" for number in take(cells, with_exponent).to_pylist()]
        return replace_at(text, with_exponent, texts(positional))
    return text


def without_idle_digits(column: Column) -> Column:
    """Give timestamps the coarsest unit that holds them all, so that they are not spelt with a tail of zeros."""
    if pa.types.is_timestamp(column.type):
        for unit in _TIME_UNITS:
            with suppress(pa.ArrowInvalid):
                return column.cast(pa.timestamp(unit, column.type.tz))
    return column


def _spell_as_id(cells: pa.Array) -> TextArray:
    return pc.if_else(cells.is_valid(), as_text(cells), pa.NA)


def _spell_floats(cells: pa.Array) -> TextArray:
    """Spell floats in full. Arrow alone would spell 123456789012.0 with an exponent, which reads as a damaged id."""
    numbers = to_numpy(cells).astype(float)
    lost_in_an_id = np.flatnonzero(is_valid(cells) & (~np.isfinite(numbers) | (numbers == 0)))
    text = replace_at(_spell_as_id(cells), lost_in_an_id, to_arrow(numbers[lost_in_an_id]).cast(TEXT))
    is_whole = matching(text, r"^-?[0-9]+$") & (abs(numbers) < _POINT_ZERO_BELOW)
    return choose(is_whole, joined(text, literal(".0")), text)


def stack(parts: Sequence[tuple[int, NamedColumns]]) -> NamedColumns:
    """Join tables, each given after its number of rows. A table that lacks a column has nulls there."""
    ambiguous = set()  # The names that two columns of one table share, as `X` and `x` do, are matched as spelt.
    for _, columns in parts:
        counts = Counter(column_name(heading) for heading, _ in columns)
        ambiguous |= {name for name in counts if counts[name] > 1}

    stacked: dict[tuple[str, int], tuple[str, list[Column]]] = {}
    for part, (_, columns) in enumerate(parts):
        occurrences: Counter[str] = Counter()
        for heading, cells in columns:
            name = heading if column_name(heading) in ambiguous else column_name(heading)
            occurrences[name] += 1
            slot = name, occurrences[name]
            if slot not in stacked:
                stacked[slot] = heading, [_absent(heading, rows) for rows, _ in parts]
            _, runs = stacked[slot]
            runs[part] = cells
    return [(heading, concatenate(runs)) for heading, runs in stacked.values()]


def concatenate(columns: list[Column]) -> Column:
    """Join columns in a type that holds them all exactly, or else as text. Categories stay if all have the same."""
    if len(columns) == 1:
        return columns[0]
    chunks = [chunk for column in columns for chunk in chunks_of(column)]
    first = chunks[0]
    are_alike = (chunk.type == first.type and chunk.dictionary == first.dictionary for chunk in chunks)
    if is_dictionary(first) and all(are_alike):
        return pa.chunked_array(chunks)

    columns = list(map(without_categories, columns))
    try:
        kind = reduce(_common_type, [column.type for column in columns])
        columns = [column.cast(kind) for column in columns]  # Arrow raises rather than round or overflow.
    except (TypeError, pa.ArrowInvalid, pa.ArrowNotImplementedError):
        columns = _as_text_or_json(columns)
    return pa.chunked_array(chunk for column in columns for chunk in chunks_of(column))


def without_categories(column: Column) -> Column:
    """Spell out a column of categories."""
    return column.cast(column.type.value_type) if is_dictionary(column) else column


def _absent(heading: str, rows: int) -> pa.Array:
    """Stand in for a column that a table lacks. To pandas, a table with no saved index has its row numbers for one."""
    return to_arrow(np.arange(rows)) if heading == UNNAMED_INDEX else pa.nulls(rows)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    """Give a type that can hold the values of both, or raise TypeError."""
    if first == second or pa.types.is_null(second):
        return first
    if pa.types.is_null(first):
        return second
    kinds = {first, second}
    if all(map(is_list, kinds)):
        return pa.large_list(_common_type(first.value_type, second.value_type))
    if all(map(pa.types.is_struct, kinds)) and first.names == second.names:
        return pa.struct((field.name, _common_type(field.type, second[at].type)) for at, field in enumerate(first))
    if all(map(pa.types.is_timestamp, kinds)) and first.tz == second.tz:
        return max(kinds, key=lambda kind: _TIME_UNITS.index(kind.unit))
    if kinds == {pa.string(), TEXT}:
        return TEXT
    others = set(filterfalse(pa.types.is_integer, kinds))
    if others <= {pa.float64()}:
        return pa.float64() if others else pa.int64()
    raise TypeError


def _as_text_or_json(columns: list[Column]) -> list[Column]:
    """Spell columns that no one type fits: as JSON if any holds lists or records, and otherwise as text."""
    try:
        if not any(pa.types.is_nested(column.type) or is_json(column.type) for column in columns):
            return [spell(without_idle_digits(column)) for column in columns]
        from groupaudit.formats.documents.json_tables import json_column
        from groupaudit.formats.documents.json_values import values_in
        from groupaudit.formats.typed.python_values import as_json

        return [
            json_column(values_in(column) if is_json(column.type) else list(map(as_json, column.to_pylist())))
            for column in columns
        ]
    except (NoText, TypeError):
        kinds = " and ".join(without_repeats(str(column.type) for column in columns))
        raise AuditError(
            f"A column is {kinds} in different files, and no one type holds it all", "Give it one type in every file."
        ) from None
