"""Put tables end to end, with every cell as it was."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np
import pyarrow as pa

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import TEXT, chunks_of, to_arrow
from groupaudit.arrays.lists import is_list
from groupaudit.errors import AuditError
from groupaudit.formats.nested import is_json
from groupaudit.formats.pandas_index import UNNAMED_INDEX
from groupaudit.formats.table import Columns
from groupaudit.model.names import column_name
from groupaudit.output.cell_text import NoText, spell, without_idle_digits


class _NoCommonType(Exception):
    """No type is sure to hold the values of both columns."""


def stack(parts: Sequence[tuple[int, Columns]]) -> Columns:
    """Join tables, each given after its number of rows. A table that lacks a column has nulls there."""
    ambiguous = _ambiguous_names([columns for _, columns in parts])
    headings: dict[tuple[str, int], str] = {}
    cells_by_part: dict[tuple[str, int], dict[int, Column]] = {}
    for part, (_, columns) in enumerate(parts):
        occurrences: Counter[str] = Counter()
        for heading, cells in columns:
            name = heading if column_name(heading) in ambiguous else column_name(heading)
            occurrences[name] += 1
            slot = (name, occurrences[name])
            headings.setdefault(slot, heading)
            cells_by_part.setdefault(slot, {})[part] = cells

    stacked: Columns = []
    for slot, heading in headings.items():
        found = cells_by_part[slot]
        runs = [found[part] if part in found else _absent(heading, rows) for part, (rows, _) in enumerate(parts)]
        stacked.append((heading, concatenate(runs)))
    return stacked


def concatenate(columns: Sequence[Column], *, plain: bool = False) -> Column:
    """Join columns in a type that holds them all exactly, or else as text. `plain` spells categories out."""
    if len(columns) == 1 and not plain:
        return columns[0]
    if plain or not _share_categories(columns):
        columns = list(map(_without_categories, columns))
    try:
        kind = reduce(_common_type, [column.type for column in columns], pa.null())
        columns = [_cast(column, kind) for column in columns]
    except (_NoCommonType, pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        columns = _as_text_or_json(columns)
        kind = columns[0].type
    return pa.chunked_array([chunk for column in columns for chunk in chunks_of(column)], kind)


def _ambiguous_names(tables: Sequence[Columns]) -> set[str]:
    """Return the names that two columns of one table share, as `X` and `x` do. Those are matched as spelt."""
    ambiguous = set()
    for columns in tables:
        counts = Counter(column_name(heading) for heading, _ in columns)
        ambiguous |= {name for name, count in counts.items() if count > 1}
    return ambiguous


def _absent(heading: str, rows: int) -> pa.Array:
    """Stand in for a column that a table lacks. To pandas, a table with no saved index has its row numbers for one."""
    return to_arrow(np.arange(rows)) if heading == UNNAMED_INDEX else pa.nulls(rows)


def _share_categories(columns: Sequence[Column]) -> bool:
    chunks = [chunk for column in columns for chunk in chunks_of(column)]
    if not all(pa.types.is_dictionary(chunk.type) for chunk in chunks):
        return False
    return all(chunk.type == chunks[0].type and chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks)


def _without_categories(column: Column) -> Column:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _cast(column: Column, kind: pa.DataType) -> Column:
    """Arrow raises rather than round a value or let it overflow."""
    if column.type == kind:
        return column
    if pa.types.is_null(column.type):
        return pa.nulls(len(column), kind)
    return column.cast(kind)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second or pa.types.is_null(second):
        return first
    if pa.types.is_null(first):
        return second
    if is_list(first) and is_list(second):
        return pa.large_list(_common_type(first.value_type, second.value_type))
    if pa.types.is_struct(first) and pa.types.is_struct(second) and first.names == second.names:
        pairs = zip(first, second, strict=True)
        return pa.struct([(field.name, _common_type(field.type, other.type)) for field, other in pairs])
    if pa.types.is_timestamp(first) and pa.types.is_timestamp(second) and first.tz == second.tz:
        return pa.timestamp(max(first.unit, second.unit, key=["s", "ms", "us", "ns"].index), first.tz)
    kinds = {first, second}
    if kinds == {pa.string(), TEXT}:
        return TEXT
    others = {kind for kind in kinds if not pa.types.is_integer(kind)}
    if not others:
        return pa.int64()
    if others == {pa.float64()}:
        return pa.float64()
    raise _NoCommonType


def _as_text_or_json(columns: Sequence[Column]) -> list[Column]:
    try:
        if any(pa.types.is_nested(column.type) or is_json(column.type) for column in columns):
            return list(map(_as_json, columns))
        return [spell(without_idle_digits(column)) for column in columns]
    except (NoText, TypeError):
        kinds = " and ".join(dict.fromkeys(str(column.type) for column in columns))
        raise AuditError(
            f"A column is {kinds} in different files, and no one type holds it all", "Give it one type in every file."
        ) from None


def _as_json(column: Column) -> pa.Array:
    from groupaudit.formats.json_cells import values_in
    from groupaudit.formats.json_types import json_column
    from groupaudit.formats.python_values import as_json

    if is_json(column.type):
        return json_column(values_in(column))
    return json_column(list(map(as_json, column.to_pylist())))
