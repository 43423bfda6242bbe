"""Spell typed cells as text with nothing lost. This is not the spelling of ids, which trims and rounds off."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Column
from groupaudit.arrays.bridge import TEXT, literal, one_array, take, texts, to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching, replace_at
from groupaudit.formats.nested import is_json

_POINT_ZERO_BELOW = 1e15
"""From about here, an id that ends in `.0` is read as damaged."""
_UUID_BYTES = pa.binary(16)


class NoText(Exception):
    """Some cells have no faithful spelling. The message says what they hold."""


def spell(column: Column) -> pa.Array:
    """Return each cell's text, and a null for a null."""
    cells = one_array(column)
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return spell(cells.dictionary).take(cells.indices)
    if is_json(kind):
        from groupaudit.formats.json_cells import values_in
        from groupaudit.formats.json_types import text_column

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
        for unit in ("s", "ms", "us"):
            with suppress(pa.ArrowInvalid):
                return column.cast(pa.timestamp(unit, column.type.tz))
    return column


def joined(*parts: pa.Array | pa.Scalar) -> pa.Array:
    """Put texts end to end, cell by cell."""
    return pc.binary_join_element_wise(*parts, literal(""))


def _spell_as_id(cells: pa.Array) -> pa.Array:
    return pc.if_else(cells.is_valid(), as_text(cells), pa.nulls(len(cells), TEXT))


def _spell_floats(cells: pa.Array) -> pa.Array:
    """Spell floats in full. Arrow alone would spell 123456789012.0 with an exponent, which reads as a damaged id."""
    numbers = to_numpy(cells).astype(float)
    lost_in_an_id = np.flatnonzero(to_numpy(cells.is_valid()) & (~np.isfinite(numbers) | (numbers == 0)))
    text = replace_at(_spell_as_id(cells), lost_in_an_id, to_arrow(numbers[lost_in_an_id]).cast(TEXT))
    is_whole = matching(text, r"^-?[0-9]+$") & (abs(numbers) < _POINT_ZERO_BELOW)
    return pc.if_else(to_arrow(is_whole), joined(text, literal(".0")), text)
