"""Spell whole cells as text, so that two cells have the same spelling only if one is a copy of the other.

An empty cell, an empty list and a record with nothing in it are all spelt as no text.
"""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints
from groupaudit.arrays.bridge import TEXT, literal, offsets_of, one_array, texts, to_arrow, to_numpy
from groupaudit.arrays.lists import is_list, list_lengths
from groupaudit.arrays.text import as_text, is_filled, matching, replace_at, respell_as_floats
from groupaudit.content.normalising import normalised
from groupaudit.errors import AuditError
from groupaudit.formats.json_cells import cell_text, values_in

BETWEEN_PARTS = "\x1f"
"""This stands between the parts of a list or a record. The lengths of the parts follow the last."""
_FLOAT = r"(?i)^-?[0-9]+(\.[0-9]+(e[-+]?[0-9]{1,3})?|e[-+][0-9]{1,3})$"
_DIGEST_BYTES = 16
_SPELLINGS_OF_KINDS = {
    "nothing": "^$",
    "lists or records": rf"{BETWEEN_PARTS}[0-9]+$",
    "bytes": r"^[0-9,]+ bytes [0-9a-f]{32}$",
}
_MEDIA_FIELDS = frozenset(["bytes", "path"])
"""Hugging Face saves an image or a sound as a record with these fields."""


def describe_bytes(size: int, digest: bytes) -> str:
    """Spell bytes by their number and the first 128 bits of their SHA-256 digest."""
    return f"{size:,} bytes {digest[:_DIGEST_BYTES].hex()}"


def spell(cells: pa.Array, *, exact: bool) -> pa.Array:
    """Text is normalised, also inside lists and records, unless `exact`. A number is its value: 1.0 is 1."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return pc.coalesce(spell(cells.dictionary, exact=exact).take(cells.indices), literal(""))
    if isinstance(kind, pa.JsonType):
        return spell_json(values_in(cells), exact=exact)
    if isinstance(kind, pa.BaseExtensionType):
        return spell(cells.storage, exact=exact)
    if pa.types.is_map(kind):
        return spell(cells.cast(pa.list_(kind.field(0))), exact=exact)
    if is_list(kind):
        return _join_elements(list_lengths(cells), spell(cells.flatten(), exact=exact))
    if _is_media_record(kind):
        return _spell_media(dict(zip(kind.names, cells.flatten(), strict=True)))
    if pa.types.is_struct(kind):
        fields = {field.name: spell(values, exact=exact) for field, values in zip(kind, cells.flatten(), strict=True)}
        return _join_fields(fields, len(cells))
    if holds_bytes(kind):
        return _spell_bytes(cells)
    if kind in (pa.string(), TEXT, pa.string_view()):
        text = pc.coalesce(cells.cast(TEXT), literal("")) if cells.null_count else cells.cast(TEXT)
        return respell_as_floats(text if exact else normalised(text), _FLOAT)
    return as_text(cells)


def kinds_of(spellings: pa.Array) -> frozenset[str]:
    """Name the kinds of cell that some spellings are of. Cells of different kinds are never spelt alike."""
    flags = {kind: matching(spellings, pattern) for kind, pattern in _SPELLINGS_OF_KINDS.items()}
    flags["text"] = ~np.logical_or.reduce(list(flags.values()))
    return frozenset(kind for kind, is_of_kind in flags.items() if is_of_kind.any())


def holds_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind)


def _is_media_record(kind: pa.DataType) -> bool:
    if not pa.types.is_struct(kind) or set(kind.names) != _MEDIA_FIELDS:
        return False
    data = kind.field("bytes").type
    return holds_bytes(data) or data in (pa.null(), pa.string(), TEXT)


def _spell_media(fields: Mapping[str, pa.Array]) -> pa.Array:
    """An image or a sound is its bytes, whatever its file was called."""
    spelt = spell(fields["bytes"], exact=True)
    has_path = is_filled(spell(fields["path"], exact=True))
    if (has_path & ~is_filled(spelt)).any():
        raise AuditError(
            "--content: some records have a path and no bytes, so there is nothing in them to compare",
            "Compare the files that they name with --files COLUMN.path, or save the table with its bytes.",
        )
    return spelt


def _is_media_json(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == _MEDIA_FIELDS and isinstance(value["bytes"], str | None)


def join_parts(parts: Sequence[pa.Array]) -> pa.Array:
    """Spell several cells of each row together. Their lengths tell `ab` and `c` from `a` and `bc`."""
    if len(parts) == 1:
        return parts[0]
    lengths = [pc.binary_length(part) for part in parts]
    joined = pc.binary_join_element_wise(*parts, *(length.cast(TEXT) for length in lengths), literal(BETWEEN_PARTS))
    is_filled = np.logical_or.reduce([to_numpy(length) > 0 for length in lengths])
    return pc.if_else(to_arrow(is_filled), joined, literal(""))


def _spell_bytes(cells: pa.Array) -> pa.Array:
    return texts(
        [describe_bytes(len(data), hashlib.sha256(data).digest()) if data else "" for data in cells.to_pylist()]
    )


def _join_elements(lengths: Ints, elements: pa.Array) -> pa.Array:
    offsets = to_arrow(offsets_of(lengths))
    separator = literal(BETWEEN_PARTS)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, elements), separator)
    sizes = pc.binary_join(pa.LargeListArray.from_arrays(offsets, pc.binary_length(elements).cast(TEXT)), separator)
    return pc.if_else(to_arrow(lengths > 0), pc.binary_join_element_wise(joined, sizes, separator), literal(""))


def _join_fields(fields: Mapping[str, pa.Array], rows: int) -> pa.Array:
    """A field that is empty is the same as one that is absent, and the order of the fields does not matter."""
    spelt = texts([""] * rows)
    for name in sorted(fields):
        lengths = pc.binary_length(fields[name])
        longer = pc.binary_join_element_wise(
            fields[name], spelt, literal(name), lengths.cast(TEXT), literal(BETWEEN_PARTS)
        )
        spelt = pc.if_else(to_arrow(to_numpy(lengths) > 0), longer, spelt)
    return spelt


def spell_json(values: Sequence[Any], *, exact: bool) -> pa.Array:
    """Spell parsed JSON, whose values may each have a shape of their own, as Arrow's lists and records are spelt."""
    plain = ["" if type(value) in (list, dict) else cell_text(value) for value in values]
    spelt = spell(texts(plain), exact=exact)

    list_rows = [row for row, value in enumerate(values) if type(value) is list]
    if list_rows:
        lists = [values[row] for row in list_rows]
        elements = spell_json(list(chain.from_iterable(lists)), exact=exact)
        spelt = replace_at(spelt, np.array(list_rows), _join_elements(np.array(list(map(len, lists))), elements))

    media_rows = [row for row, value in enumerate(values) if _is_media_json(value)]
    if media_rows:
        media = {name: texts([cell_text(values[row][name]) for row in media_rows]) for name in _MEDIA_FIELDS}
        spelt = replace_at(spelt, np.array(media_rows), _spell_media(media))

    record_rows = [row for row, value in enumerate(values) if type(value) is dict and not _is_media_json(value)]
    if record_rows:
        records = [values[row] for row in record_rows]
        names = set(chain.from_iterable(records))
        fields = {name: spell_json([record.get(name) for record in records], exact=exact) for name in names}
        spelt = replace_at(spelt, np.array(record_rows), _join_fields(fields, len(records)))
    return one_array(spelt)
