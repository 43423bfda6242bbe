"""Write columns as JSON Lines, with their types and their nesting."""

import json
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import TextArray
from groupaudit.arrays.bridge import TEXT, is_list, list_lengths, lists_from, literal, one_array, texts
from groupaudit.arrays.text import bytes_of, in_quotes, joined, matching, nulls_as_empty, rewritten
from groupaudit.errors import AuditError
from groupaudit.formats.encodings import is_json
from groupaudit.formats.table import NamedColumns
from groupaudit.formats.writing.cells import NoText, spell, without_categories

_NUMBERS_AND_FLAGS = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_boolean)


def json_lines(columns: NamedColumns, rows: slice) -> pa.Buffer:
    """Spell some rows, each as a record on a line."""
    if len(dict(columns)) < len(columns):
        raise AuditError("Two columns have one name, which JSON cannot hold", "Rename one, or write a .csv file.")
    records = _records([(heading, one_array(cells[rows])) for heading, cells in columns])
    return pa.py_buffer(bytes_of(joined(records, literal("\n"))))


def _records(fields: NamedColumns) -> TextArray:
    members = pc.utf8_slice_codeunits(joined(*_members(fields), literal("")), len(", "))
    return joined(literal("{"), members, literal("}"))


def _members(fields: NamedColumns) -> Iterator[TextArray]:
    """Spell each field as `, "name": value`. A null in a column of JSON is a key that its record never had."""
    for name, cells in fields:
        try:
            values = _values(cells)
        except NoText as what:
            raise AuditError(f"JSON cannot hold the {what} in {name}", "Write a .parquet file.") from None
        member = joined(literal(f", {json.dumps(name, ensure_ascii=False)}: "), values)
        yield nulls_as_empty(pc.if_else(cells.is_null(), pa.NA, member) if is_json(cells.type) else member)


def _values(cells: pa.Array) -> TextArray:
    """Spell each cell as JSON. What JSON has no type for, such as a date, is a string."""
    cells = without_categories(cells)
    kind = cells.type
    if is_json(kind):
        text = pc.replace_substring_regex(cells.storage.cast(TEXT), "[\r\n]", " ")
    elif pa.types.is_map(kind):
        text = _values(cells.cast(pa.list_(kind.field(0))))
    elif is_list(kind):
        elements = lists_from(list_lengths(cells), _values(cells.flatten()))
        text = joined(literal("["), pc.binary_join(elements, literal(", ")), literal("]"))
    elif pa.types.is_struct(kind):
        text = _records(list(zip(kind.names, cells.flatten(), strict=True)))
    elif any(is_kind(kind) for is_kind in _NUMBERS_AND_FLAGS):
        text = pc.replace_substring(pc.replace_substring(spell(cells), "nan", "NaN"), "inf", "Infinity")
    else:
        text = in_quotes(_escaped(spell(cells)))
    return pc.if_else(cells.is_null(), literal("null"), text)


def _escaped(text: TextArray) -> TextArray:
    def escape(values: TextArray) -> TextArray:
        return texts([json.dumps(value, ensure_ascii=False)[1:-1] for value in values.to_pylist()])

    return rewritten(text, matching(text, r'["\\\x00-\x1f]'), escape)
