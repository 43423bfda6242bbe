"""Cells of any type to text, so that one value has one spelling in every file."""

import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Column, Ints
from groupaudit.arrays.bridge import TEXT, Bytes, literal, one_array, take, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import mark
from groupaudit.arrays.lists import is_list, with_elements
from groupaudit.errors import AuditError

INVISIBLE = "\xad\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
_SPACE = " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_WHOLE_FLOAT = r"^(-?(?:[0-9]{1,15}|[0-8][0-9]{15}))\.0+$"
"""From 9e15 up, the `.0` stays: it shows that the id has been through a float too narrow for it."""


def as_text(column: Column) -> pa.Array:
    """Clean text with no nulls. A missing value is empty."""
    return clean_text(one_array(column)).cast(TEXT)


def clean_text(array: pa.Array) -> pa.Array:
    """The same, in whichever of Arrow's two text types needs no copy."""
    array = array if array.type == pa.string() else _spell(array)
    return _clean(pc.coalesce(array, literal("").cast(array.type)) if array.null_count else array)


def spelt_as(values: Column, text: str) -> Bools:
    """Which of these clean values are `text`, once that is cleaned too."""
    return to_numpy(pc.equal(one_array(values).cast(TEXT), as_text(texts([text]))[0]))


def replace_at(array: pa.Array, positions: Ints, values: pa.Array) -> pa.Array:
    if len(positions) in (0, len(array)):
        return values if len(positions) else array
    return pc.replace_with_mask(array, to_arrow(mark(positions, len(array))), values)


def _spell(array: pa.Array) -> pa.Array:
    kind = array.type
    if pa.types.is_dictionary(kind):
        return _spell(array.dictionary).take(array.indices)
    if pa.types.is_floating(kind):
        return _spell_floats(array)
    if pa.types.is_timestamp(kind):
        clock = pc.replace_substring_regex(
            array.view(pa.timestamp(kind.unit)).cast(TEXT), r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1"
        )
        return pc.replace_substring_regex(clock, *(("$", "Z") if kind.tz else (" 00:00:00$", "")), max_replacements=1)
    if pa.types.is_decimal(kind):
        return pc.replace_substring_regex(array.cast(TEXT), r"^(0)E-\d+$|\.0+$", r"\1")
    if is_list(kind):
        return pc.binary_join(with_elements(array, as_text(array.flatten())), literal("|"))
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        return _spell(array.storage)
    if kind != pa.binary(16) and not isinstance(kind, pa.BaseExtensionType):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return array.cast(TEXT)
    return texts([_spell_object(value) for value in array.to_pylist()])


def _spell_object(value: object) -> str:
    """UUIDs, digests and records, which Arrow has no text for."""
    if not isinstance(value, bytes):
        return "" if value is None else str(value)
    with suppress(UnicodeDecodeError):  # text is spelt as a cast would spell it, whatever else its chunk holds
        if (text := value.decode()).isprintable() or len(value) != 16:
            return text
    digits = value.hex()
    return (
        "-".join([digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]]) if len(value) == 16 else digits
    )


def _spell_floats(array: pa.Array) -> pa.Array:
    """Whole numbers as digits. Those too large to be exact come out as 1.2E+17, which reads as damage."""
    numbers = np.where(to_numpy(array.is_valid()), to_numpy(array), np.nan)
    exact = np.abs(numbers) < 2.0 ** (np.finfo(numbers.dtype).nmant + 1)
    whole = exact & (numbers == np.floor(numbers))
    text = to_arrow(np.where(whole, numbers, 0).astype(np.int64)).cast(TEXT)
    fractions, missing = np.flatnonzero(exact & ~whole), np.flatnonzero(np.isnan(numbers))
    large = np.flatnonzero(~exact & ~np.isnan(numbers))
    text = replace_at(text, fractions, to_arrow(numbers[fractions]).cast(TEXT))
    text = replace_at(text, large, texts(list(map("{:.16E}".format, numbers[large].tolist()))))
    return replace_at(text, missing, texts([""] * len(missing)))


def _clean(array: pa.Array) -> pa.Array:
    """Trim, compose, and drop the `.0` of a whole number. A look at the bytes tells which of them are needed."""
    data = text_parts(array)[1]
    if not len(data):
        return array
    if data.max() > 127:
        try:
            # Arrow's own NFC leaves text decomposed in some versions.
            if not unicodedata.is_normalized("NFC", data.tobytes().decode()):
                array = texts([unicodedata.normalize("NFC", text) for text in array.to_pylist()])
        except UnicodeDecodeError:
            raise AuditError("A text column holds bytes that are not UTF-8", "Write its table again.") from None
        array = pc.utf8_trim(array, _SPACE + INVISIBLE)
    first, last = end_bytes(array)
    if min(first.min(), last.min()) <= ord(" "):
        first, last = end_bytes(array := pc.ascii_trim(array, "".join(filter(str.isascii, _SPACE))))
    rows = np.flatnonzero((last == ord("0")) & (first <= ord("9")))
    if not len(rows) or not (text_parts(some := take(array, rows))[1] == ord(".")).any():
        return array
    return replace_at(array, rows, pc.replace_substring_regex(some, _WHOLE_FLOAT, r"\1", max_replacements=1))


def end_bytes(array: pa.Array) -> tuple[Bytes, Bytes]:
    """Each value's first and last byte. Those of an empty value are a neighbour's."""
    offsets, data = text_parts(array)
    data = data if len(data) else np.full(1, ord("_"), np.uint8)
    return data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")


def matching(lines: pa.Array, pattern: str) -> Bools:
    return to_numpy(pc.match_substring_regex(lines, pattern))
