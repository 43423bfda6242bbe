"""Spell whole cells, in Arrow or as parsed JSON, as text that is equal only for copies, and number the spellings."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import chain
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Ints, TextArray
from groupaudit.arrays.bridge import (
    TEXT,
    choose,
    filtered,
    is_dictionary,
    is_list,
    list_lengths,
    lists_from,
    literal,
    one_array,
    starts_of,
    take,
    text_from,
    text_parts,
    texts,
    to_numpy,
)
from groupaudit.arrays.counting import tally
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.hashing import hash_values
from groupaudit.arrays.text import (
    as_text,
    byte_lengths,
    bytes_of,
    is_ascii,
    is_binary,
    is_filled,
    joined,
    matching,
    nulls_as_empty,
    replace_at,
    respell_as_floats,
)
from groupaudit.arrays.threads import parallel
from groupaudit.errors import AuditError
from groupaudit.formats.documents.json_values import Json, cell_text, lengths_of, values_in
from groupaudit.formats.encodings import is_json

_SPACE = ord(" ")
_OTHER_SPACES = r"[\x{85}\x{1680}\x{2028}\x{2029}]"
"""The white space that normalising does not turn into a plain space."""


def normalised(text: TextArray) -> TextArray:
    """Fold the case, decompose every character, and leave single spaces between words and none at the ends."""
    if not is_ascii(text):
        foreign = np.flatnonzero(~to_numpy(pc.string_is_ascii(text)))
        decomposed = pc.utf8_normalize(take(text, foreign), "NFKD")
        # Going by way of capitals joins letters that have two small forms, as sigma has.
        lowered = pc.replace_substring(pc.utf8_lower(pc.utf8_upper(decomposed)), "ß", "ss")
        text = replace_at(text, foreign, pc.replace_substring_regex(lowered, _OTHER_SPACES, " "))
    # Line breaks, tabs and other control characters count as spaces.
    offsets, data = text_parts(text)
    if data.min(initial=_SPACE) < _SPACE:
        data = np.maximum(data, _SPACE)
    is_space = data == _SPACE
    # A space that follows another goes. If the other ends the cell before, this one would be trimmed anyway.
    repeats = np.flatnonzero(is_space[:-1] & is_space[1:]) + 1
    if len(repeats):
        data = np.delete(data, repeats)
        offsets = offsets - np.searchsorted(repeats, offsets)
    # Arrow's ascii_lower garbles an array whose offsets do not start at 0, as those of a cast slice do not.
    return pc.ascii_trim(pc.ascii_lower(text_from(offsets, data)), " ")


Values: TypeAlias = "pa.Array | list[Json]"

BETWEEN_PARTS = "\x1f"
"""This stands between the parts of a list or a record. The lengths of the parts follow the last."""
_FLOAT = r"(?i)^-?[0-9]+(\.[0-9]+(e[-+]?[0-9]{1,3})?|e[-+][0-9]{1,3})$"
_DIGEST_BYTES = 16
SPELLINGS_OF_KINDS = {
    "nothing": "^$",
    "lists or records": rf"{BETWEEN_PARTS}[0-9]+$",
    "bytes": r"^[0-9,]+ bytes [0-9a-f]{32}$",
}
_MEDIA_FIELDS = frozenset(["bytes", "path"])
"""Hugging Face saves an image or a sound as a record with these fields."""
TEXT_TYPES = (pa.string(), TEXT, pa.string_view())


def describe_bytes(size: int, digest: bytes) -> str:
    """Spell bytes by their number and the first 128 bits of their SHA-256 digest."""
    return f"{size:,} bytes {digest[:_DIGEST_BYTES].hex()}"


def kinds_of(spellings: TextArray) -> frozenset[str]:
    """Name the kinds of cell that some spellings are of. Cells of different kinds are never spelt alike."""
    flags = {kind: matching(spellings, pattern) for kind, pattern in SPELLINGS_OF_KINDS.items()}
    flags["text"] = ~np.any(list(flags.values()), axis=0)
    return frozenset(kind for kind in flags if flags[kind].any())


def elements_of(values: Values) -> tuple[Ints, Values]:
    """Count the elements of each value, and give them all. A value that is no list has none."""
    if isinstance(values, list):
        lists = [value if type(value) is list else [] for value in values]
        return lengths_of(lists), list(chain.from_iterable(lists))
    if is_list(values.type):
        return list_lengths(values), values.flatten()
    return np.zeros(len(values), int), []


def field_of(records: Values, name: str) -> Values:
    """Give one field of each value. It is null where that is no record, or has no such field."""
    if isinstance(records, list):
        return [record.get(name) if type(record) is dict else None for record in records]
    if not pa.types.is_struct(records.type) or name not in records.type.names:
        return pa.nulls(len(records), TEXT)
    field = pc.struct_field(records, records.type.get_all_field_indices(name)[-1])
    return values_in(field) if is_json(field.type) else field


def pick(values: Values, positions: Ints) -> Values:
    if isinstance(values, list):
        return [values[position] for position in positions.tolist()]
    return take(values, positions)


def spell(cells: Values, *, exact: bool) -> TextArray:
    """Spell cells. Text at any depth is normalised, unless `exact`. A number is its value: 1.0 is 1."""
    if isinstance(cells, list):
        return _spell_json(cells, exact)
    kind = cells.type
    if is_dictionary(cells):
        return nulls_as_empty(spell(cells.dictionary, exact=exact).take(cells.indices))
    if is_json(kind):
        return _spell_json(values_in(cells), exact)
    if isinstance(kind, pa.BaseExtensionType):
        return spell(cells.storage, exact=exact)
    if pa.types.is_map(kind):
        return _spell_lists(cells.cast(pa.list_(kind.field(0))), exact)
    if is_list(kind):
        return _spell_lists(cells, exact)
    if pa.types.is_struct(kind):
        return _spell_media(cells) if _is_media_record(kind) else _spell_records(cells, exact)
    if is_binary(kind):
        return texts([describe_bytes(len(data), sha256(data).digest()) if data else "" for data in cells.to_pylist()])
    if kind in TEXT_TYPES:
        text = nulls_as_empty(cells.cast(TEXT))
        return respell_as_floats(text if exact else normalised(text), _FLOAT)
    return as_text(cells)


def _spell_json(values: list[Json], exact: bool) -> TextArray:
    """Spell the plain values, and then in their places the lists, the records and the media among them."""
    spelt = spell(texts(["" if type(value) in (list, dict) else cell_text(value) for value in values]), exact=exact)
    lists = np.flatnonzero([type(value) is list for value in values])
    if len(lists):
        spelt = replace_at(spelt, lists, _spell_lists(pick(values, lists), exact))
    media = np.flatnonzero(list(map(_is_media_json, values)))
    if len(media):
        spelt = replace_at(spelt, media, _spell_media(pick(values, media)))
    records = np.flatnonzero([type(value) is dict and not _is_media_json(value) for value in values])
    if len(records):
        spelt = replace_at(spelt, records, _spell_records(pick(values, records), exact))
    return spelt


def _is_media_record(kind: pa.StructType) -> bool:
    if set(kind.names) != _MEDIA_FIELDS:
        return False
    data = kind.field("bytes").type
    return is_binary(data) or data in (pa.null(), pa.string(), TEXT)


def _is_media_json(value: Json) -> bool:
    return isinstance(value, dict) and value.keys() == _MEDIA_FIELDS and isinstance(value["bytes"], str | None)


def _spell_media(records: Values) -> TextArray:
    """Spell an image or a sound by its bytes, whatever its file was called."""
    spelt = spell(field_of(records, "bytes"), exact=True)
    has_path = is_filled(spell(field_of(records, "path"), exact=True))
    if (has_path & ~is_filled(spelt)).any():
        raise AuditError(
            "--content: some records have a path and no bytes, so there is nothing in them to compare",
            "Compare the files that they name with --files COLUMN.path, or save the table with its bytes.",
        )
    return spelt


def join_parts(parts: Sequence[TextArray]) -> TextArray:
    """Spell several cells of each row together. Their lengths tell `ab` and `c` from `a` and `bc`."""
    has_any = np.any(list(map(is_filled, parts)), axis=0)
    return choose(has_any, joined(*parts, *map(_lengths, parts), by=BETWEEN_PARTS), literal(""))


def _spell_lists(lists: Values, exact: bool) -> TextArray:
    """Spell each list as its elements, and then their lengths."""
    counts, elements = elements_of(lists)
    spelt = spell(elements, exact=exact)
    halves = [pc.binary_join(lists_from(counts, half), literal(BETWEEN_PARTS)) for half in (spelt, _lengths(spelt))]
    return choose(counts > 0, joined(*halves, by=BETWEEN_PARTS), literal(""))


def _spell_records(records: Values, exact: bool) -> TextArray:
    """Spell records by their fields. One that is empty is the same as one that is absent, and order does not matter."""
    row, names, fields = _fields_of(records, exact)
    filled = np.flatnonzero(is_filled(fields))
    order = filled[np.argsort(row[filled], kind="stable")]
    counts = tally(row[filled], len(records))
    between = literal(BETWEEN_PARTS)
    # The fields go from last to first, and then their names and lengths from first to last.
    backwards = pc.binary_join(lists_from(counts[::-1], take(fields, order[::-1])), between)[::-1]
    marks = take(joined(names, _lengths(fields), by=BETWEEN_PARTS), order)
    spelt = joined(backwards, literal(""), pc.binary_join(lists_from(counts, marks), between), by=BETWEEN_PARTS)
    return choose(counts > 0, spelt, literal(""))


def _fields_of(records: Values, exact: bool) -> tuple[Ints, TextArray, TextArray]:
    """Give the record, the name and the spelling of every field. Those of a record are in order of name."""
    each_row = np.arange(len(records))
    if isinstance(records, list):
        fields = [field for record in records for field in sorted(record.items())]
        row = each_row.repeat(list(map(len, records)))
        return row, texts([name for name, _ in fields]), spell([value for _, value in fields], exact=exact)
    names = sorted(set(records.type.names))
    spelt = [spell(field_of(records, name), exact=exact).cast(TEXT) for name in names]
    name_of_field = take(texts(names), np.arange(len(names)).repeat(len(records)))
    return np.tile(each_row, len(names)), name_of_field, one_array(pa.chunked_array(spelt, TEXT))


def _lengths(spellings: TextArray) -> TextArray:
    return pc.binary_length(spellings).cast(TEXT)


_EXCERPT_CHARACTERS = 56
_HEX_DIGITS = 16


def number_copies(chunks: Sequence[TextArray]) -> tuple[Ints, TextArray]:
    """Give a code for each spelling, or -1 for an empty one, and the name of each code.

    Whole spellings are compared. A name is only for showing, for locks and for baselines.
    """
    codes, is_first = factorize(chunks)
    codes[~np.concatenate(list(map(is_filled, chunks)))] = -1
    firsts = np.split(is_first, starts_of(chunks)[1:-1])
    names = parallel(lambda chunk: filtered(_names(chunks[chunk]), firsts[chunk]), range(len(chunks)))
    return codes, one_array(pa.chunked_array(names, TEXT))


def _names(spellings: TextArray) -> TextArray:
    """Name a short spelling by itself, and a long one by its start and a hash of all of it."""
    is_short = byte_lengths(spellings) <= _EXCERPT_CHARACTERS
    names = spellings
    if not is_short.all():
        digits = hash_values(spellings).astype(">u8").tobytes().hex().encode()
        hashes = text_from(np.arange(len(spellings) + 1) * _HEX_DIGITS, digits)
        starts = pc.utf8_slice_codeunits(spellings, 0, _EXCERPT_CHARACTERS)
        names = choose(is_short, spellings, joined(starts, hashes, by="... #"))
    if ord(BETWEEN_PARTS) in bytes_of(names):
        names = pc.replace_substring(names, BETWEEN_PARTS, " / ")
    return names
