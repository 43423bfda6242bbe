"""Turn cells of any type into text, so that one value has one spelling in every file.

The integer 7, the float 7.0 and the texts "7.0" and " 7" all become "7". The text "007" stays as it is.
"""

import unicodedata
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column, Floats, Ints, TextArray
from groupaudit.arrays.bridge import (
    TEXT,
    Bytes,
    choose,
    is_among,
    is_dictionary,
    is_list,
    is_valid,
    list_lengths,
    lists_from,
    literal,
    one_array,
    take,
    text_parts,
    texts,
    to_arrow,
    to_numpy,
)
from groupaudit.arrays.counting import distinct, mark
from groupaudit.arrays.threads import strides
from groupaudit.errors import AuditError

INVISIBLE = "\xad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
"""Characters that take no room: the soft hyphen, zero-width spaces and joiners, direction marks and the BOM."""

LAST_ASCII = 127

Rewrite = Callable[[TextArray], TextArray]

_ASCII_SPACES = " \t\n\v\f\r\x1c\x1d\x1e\x1f"
_OTHER_SPACES = (
    "\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
)
_BYTE_VALUES = 256
_UUID_BYTES = 16
_BINARY_TYPES = (pa.binary(), pa.large_binary(), pa.binary_view())

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_JOINED_AT_A_TIME = 32
_LONGEST_FLOAT = 32
_WHOLE_FLOAT = r"^(-?(?:[0-9]{1,15}|[0-8][0-9]{15}))\.0+$"
"""A whole number below 9e15 with `.0`. On a larger one it stays, to show that a float may have rounded the id."""
_ZEROS_AFTER_SECONDS = r"\.0+$|(\.[0-9]*[1-9])0+$"
_ZEROS_OF_WHOLE_DECIMAL = r"^(0)E-\d+$|\.0+$"


def as_text(column: Column) -> TextArray:
    """Give the cells as clean `TEXT` with no nulls. A missing value is empty."""
    return clean_text(one_array(column)).cast(TEXT)


def clean_text(array: pa.Array) -> TextArray:
    """Give the cells as `as_text` does, but in whichever of Arrow's two text types needs no copy."""
    if array.type != pa.string():
        array = _spell(array)
    return _clean(nulls_as_empty(array))


def spelt_as(values: Column, text: str) -> Bools:
    """Flag the clean values that equal `text`, once that is cleaned too."""
    return is_among(whole_text(values), as_text(texts([text])))


def is_filled(values: TextArray) -> Bools:
    """Flag the texts that are not empty."""
    return byte_lengths(values) > 0


def matching(lines: TextArray, pattern: str) -> Bools:
    """Flag the texts in which a regular expression, in Arrow's syntax, finds a match."""
    return to_numpy(pc.match_substring_regex(lines, pattern))


def occurrences(values: TextArray, part: str) -> Ints:
    """Count how often each text holds a part."""
    return to_numpy(pc.count_substring(values, part))


def joined(*parts: TextArray | pa.Scalar, by: str = "") -> TextArray:
    """Join texts row by row, with `by` between them. A null in any gives a null."""
    if len(parts) > _JOINED_AT_A_TIME:  # Reading from many arrays in turn would overflow the cache.
        parts = tuple(joined(*parts[some], by=by) for some in strides(len(parts), _JOINED_AT_A_TIME))
    return pc.binary_join_element_wise(*parts, literal(by))


def in_quotes(values: TextArray) -> TextArray:
    """Put a double quote before and after each text."""
    return joined(literal('"'), values, literal('"'))


def search(values: TextArray, pattern: str, *, candidates: Ints) -> Ints:
    """Keep the candidate positions whose values match. One byte rules most values out, much faster than a pattern."""
    return np.compress(matching(take(values, candidates), pattern), candidates)


def positions_of(wanted: bytes, *, among: Bytes) -> Ints:
    """List the positions at which any of the wanted bytes stands."""
    is_wanted = mark(np.frombuffer(wanted, np.uint8), _BYTE_VALUES)
    return np.flatnonzero(is_wanted.take(among))


def containing(values: TextArray, characters: str) -> Ints:
    """List the positions of the texts that hold any of some ASCII characters."""
    offsets, data = text_parts(values)
    places = np.concatenate([np.flatnonzero(data == byte) for byte in characters.encode()])
    return distinct(np.searchsorted(offsets, places, side="right") - 1)


def booleans_as_digits(values: TextArray) -> TextArray:
    """Spell true as 1 and false as 0, since one file says True where another says true, or 1."""
    values = pc.replace_substring_regex(values.cast(TEXT), "(?i)^true$", "1")
    return pc.replace_substring_regex(values, "(?i)^false$", "0")


def respell_as_floats(values: TextArray, pattern: str) -> TextArray:
    """Give the numbers that match a pattern the spelling that they would have in a column of floats."""
    short = np.flatnonzero(byte_lengths(values) <= _LONGEST_FLOAT)
    positions = search(values, pattern, candidates=short)
    floats = take(values, positions).cast(pa.float64())
    return replace_at(values, positions, as_text(floats).cast(values.type))


def replace_at(array: pa.Array, positions: Ints, values: pa.Array) -> pa.Array:
    """Put `values` in the place of the cells at these ascending positions."""
    if not len(positions):
        return array
    if len(positions) == len(array):
        return values
    return pc.replace_with_mask(array, to_arrow(mark(positions, len(array))), values)


def rewritten(values: TextArray, flags: Bools, rewrite: Rewrite) -> TextArray:
    """Rewrite only the flagged values."""
    positions = np.flatnonzero(flags)
    if not len(positions):
        return values
    return replace_at(values, positions, rewrite(take(values, positions)))


def bytes_of(array: TextArray) -> Bytes:
    """Give the bytes of all the texts, end to end. One look at them can rule out work on every value."""
    _, data = text_parts(array)
    return data


def is_ascii(array: TextArray) -> bool:
    """Say whether every text is ASCII."""
    return bool(bytes_of(array).max(initial=0) <= LAST_ASCII)


def is_binary(kind: pa.DataType) -> bool:
    """Say whether a type is any of Arrow's kinds of bytes."""
    return kind in _BINARY_TYPES or pa.types.is_fixed_size_binary(kind)


def has_raw_bytes(array: pa.Array) -> bool:
    """Say whether a binary array holds anything but text. Some writers store text as bytes."""
    try:
        return bool(matching(array.cast(TEXT), r"[\x00-\x08\x0e-\x1f]").any())
    except pa.ArrowInvalid:
        return True


def end_bytes(array: TextArray) -> tuple[Bytes, Bytes]:
    """Give each text's first byte and its last byte. An empty text gets arbitrary ones."""
    offsets, data = text_parts(array)
    if not len(data):
        data = np.frombuffer(b"_", np.uint8)
    return data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")


def _spell(array: pa.Array) -> TextArray:
    """Write cells of any type as text, which may have nulls and is not yet clean."""
    kind = array.type
    if is_dictionary(array):
        return _spell(array.dictionary).take(array.indices)
    if pa.types.is_floating(kind):
        return _spell_floats(array)
    if pa.types.is_timestamp(kind):
        return _spell_timestamps(array)
    if pa.types.is_decimal(kind):
        return pc.replace_substring_regex(array.cast(TEXT), _ZEROS_OF_WHOLE_DECIMAL, r"\1")
    if is_list(kind):
        lists_of_text = lists_from(list_lengths(array), as_text(array.flatten()))
        return pc.binary_join(lists_of_text, literal("|"))
    if isinstance(kind, pa.UuidType):
        return _spell_objects(array)
    if isinstance(kind, pa.BaseExtensionType):
        return _spell(array.storage)
    if is_binary(kind):
        return _spell_binary(array)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return array.cast(TEXT)
    return _spell_objects(array)


def _spell_binary(array: pa.Array) -> TextArray:
    """Write bytes so that no two become one. Those that cleaning would change, by a trim say, are put in quotes."""
    try:  # A cast writes most values as `_spell_object` does, and much faster.
        text = nulls_as_empty(array.cast(TEXT))
        may_be_uuid = byte_lengths(text) == _UUID_BYTES
        text = rewritten(text, may_be_uuid, lambda uuids: _spell_objects(uuids.cast(pa.large_binary())))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        text = _spell_objects(array)
    would_change = to_numpy(pc.not_equal(_clean(text), text))
    return rewritten(text, would_change, in_quotes)


def _spell_objects(array: pa.Array) -> TextArray:
    return texts([_spell_object(value) for value in array.to_pylist()])


def _spell_floats(array: pa.Array) -> TextArray:
    """Write whole numbers as digits, and NaN as nothing.

    A number that is too large to be exact gets an exponent, as in 1.2E+17, which is later recognised as a damaged id.
    """
    numbers = np.where(is_valid(array), to_numpy(array), np.nan)
    is_nan = np.isnan(numbers)
    significant_bits = np.finfo(numbers.dtype).nmant + 1
    is_exact = np.abs(numbers) < 2.0**significant_bits
    is_whole = is_exact & (numbers == np.floor(numbers))
    text = to_arrow(np.where(is_whole, numbers, 0).astype(np.int64)).cast(TEXT)

    fractions = np.flatnonzero(is_exact & ~is_whole)
    text = replace_at(text, fractions, to_arrow(numbers[fractions]).cast(TEXT))

    too_large = np.flatnonzero(~is_exact & ~is_nan)
    text = replace_at(text, too_large, texts([f"{number:.16E}" for number in numbers[too_large].tolist()]))

    return choose(is_nan, literal(""), text) if is_nan.any() else text


def _spell_timestamps(array: pa.Array) -> TextArray:
    """Write times alike whatever their unit. One with a zone is in UTC with a Z, and a plain midnight is a date."""
    without_zone = array.view(pa.timestamp(array.type.unit))
    text = pc.replace_substring_regex(without_zone.cast(TEXT), _ZEROS_AFTER_SECONDS, r"\1")
    if array.type.tz:
        return joined(text, literal("Z"))
    return pc.replace_substring_regex(text, " 00:00:00$", "")


def _spell_object(value: object) -> str:
    """Write a value that Arrow has no text for, such as a UUID, a digest or a record.

    Bytes are written as the text that they hold, as a cast would have done, and failing that in hexadecimal.
    """
    if value is None:
        return ""
    if not isinstance(value, bytes):
        return str(value)
    may_be_uuid = len(value) == _UUID_BYTES
    with suppress(UnicodeDecodeError):
        text = value.decode()
        if text.isprintable() or not may_be_uuid:
            return text
    digits = value.hex()
    if may_be_uuid:
        return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
    return digits


def _clean(array: TextArray) -> TextArray:
    """Compose accents, trim, and drop the `.0` of a whole number. Each step is skipped if the bytes rule it out."""
    if not len(bytes_of(array)):
        return array
    if not is_ascii(array):
        array = _compose_accents(array)
        array = pc.utf8_trim(array, _ASCII_SPACES + _OTHER_SPACES + INVISIBLE)
    first_byte, last_byte = end_bytes(array)
    if min(first_byte.min(), last_byte.min()) <= ord(" "):
        array = pc.ascii_trim(array, _ASCII_SPACES)
        first_byte, last_byte = end_bytes(array)
    # The digits and the minus sign all come no later than "9".
    ending_in_zero = np.flatnonzero((first_byte <= ord("9")) & (last_byte == ord("0")))
    numbers = take(array, ending_in_zero)
    if ord(".") not in bytes_of(numbers):
        return array
    return replace_at(array, ending_in_zero, pc.replace_substring_regex(numbers, _WHOLE_FLOAT, r"\1"))


def _compose_accents(array: TextArray) -> TextArray:
    """Put the text in Unicode's form NFC. Python does it, since some versions of Arrow leave text decomposed."""
    try:
        if unicodedata.is_normalized("NFC", bytes_of(array).tobytes().decode()):
            return array
        return texts([unicodedata.normalize("NFC", text) for text in array.to_pylist()])
    except UnicodeDecodeError:
        raise AuditError("A text column holds bytes that are not UTF-8", "Write its table again.") from None


def parse_numbers(text: TextArray) -> Floats:
    """Read text as numbers, with NaN for what is not one."""
    with suppress(pa.ArrowInvalid):
        return to_numpy(text.cast(pa.float64()))
    numbers = np.full(len(text), np.nan)
    numeric = np.flatnonzero(matching(text, _NUMBER))
    numbers[numeric] = to_numpy(take(text, numeric).cast(pa.float64()))
    return numbers


def whole_text(column: Column) -> TextArray:
    """Join the chunks of a column that is already clean, as `TEXT`."""
    return one_array(column).cast(TEXT)


def byte_lengths(values: TextArray) -> Ints:
    """Count the bytes of each text."""
    return to_numpy(pc.binary_length(values))


def nulls_as_empty(values: Column) -> Column:
    """Put an empty text in the place of each null."""
    return pc.coalesce(values, literal("").cast(values.type)) if values.null_count else values
