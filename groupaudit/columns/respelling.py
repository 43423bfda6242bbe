"""Undo the ways in which programs write one number, UUID or time differently, so that the spellings look alike.

The result is only compared. It is never shown or stored, and it merges no identities.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Ints
from groupaudit.arrays.bridge import TEXT, literal, take, text_parts, to_arrow, to_numpy
from groupaudit.arrays.counting import distinct
from groupaudit.arrays.text import as_text, bytes_of, end_bytes, positions_of, replace_at, search, through_floats_at

_WRAPPERS = "=[]{}\"'"
_WRAPPED = r"""^(?:["']|="|[\[{][^"'])"""
"""A list such as ['ann'] is left alone, since it is reported as damaged."""
_PREFIX = r"^(?:\\x|urn:uuid:)"
_FIRST_BYTES_OF_WRAPPED = b"=[{\"'"

_EXPONENT_FORM = r"^-?[0-9](?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2}$"
"""A number such as 1.2345678E7 or 1e+05. Without a point or a sign, 12e45 is more likely hexadecimal."""
_LONGEST_NUMBER = len("-1.000000000000000000e+00")
_WITH_THOUSANDS = r"^-?[1-9][0-9]{0,2}(?:,[0-9]{3})+$"

_FIELD = r"-?[0-9]+(?:\.[0-9]+)?"
NUMERIC_FIELDS = rf"^\(?{_FIELD}(?: ?[,;|] ?{_FIELD})+\)?$"
"""Numbers that make one id together, such as `3,4` or `(3, 4)`."""

_BARE_UUID = r"(?i)^([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})$"
_BARE_UUID_LENGTH = 32
_DASHED_UUID_LENGTH = 36

_TIMESTAMP = (
    r"(?i)^(?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2})[T ](?P<minute>[0-9]{2}:[0-9]{2})"
    r"(?P<second>:[0-9]{2})?(?P<fraction>\.[0-9]+)?"
    r" ?(?:Z|UTC|(?P<sign>[+-])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?$"
)
_FIRST_COLON_OF_TIMESTAMP = len("2024-01-31 09")
_TIME_OF_DAY = r"^[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]+$"
_FIRST_COLON_OF_TIME = len("09")
_IDLE_ZEROS = r"\.0+$|(\.[0-9]*[1-9])0+$"


def respell(values: pa.Array, *, dash_uuids: bool = True) -> pa.Array:
    """Give each text the spelling that its twins from other programs get too.

    Without `dash_uuids`, a bare UUID stays bare, which saves rewriting a whole column of digests.

    >>> respell(pa.array(["1e+05", "[ann]", "2024-01-02T04:00:00.50+01:00", "bob"], TEXT)).to_pylist()
    ['100000', 'ann', '2024-01-02 03:00:00.5', 'bob']
    """
    values = _drop_prefixes(_unwrap(values))
    values = _tidy_fields(_write_numbers_in_full(values))
    if dash_uuids:
        values = _dash_uuids(values)
    if _has_any(values, ":"):
        values = _tidy_timestamps(_tidy_times(values))
    return values


def may_hold_dashed_uuids(values: pa.Array) -> bool:
    """Say whether any text is long enough to be a UUID with its dashes."""
    return bool(_lengths(values).max(initial=0) >= _DASHED_UUID_LENGTH)


def _unwrap(values: pa.Array) -> pa.Array:
    """Drop quotes, also as in Excel's ="007", the braces of a UUID, and the brackets of a list with one element."""
    first_bytes, _ = end_bytes(values)
    wrapped = search(values, _WRAPPED, candidates=positions_of(_FIRST_BYTES_OF_WRAPPED, among=first_bytes))
    return replace_at(values, wrapped, as_text(pc.ascii_trim(take(values, wrapped), _WRAPPERS)))


def _drop_prefixes(values: pa.Array) -> pa.Array:
    """Drop what Postgres writes before bytes, and what a URN has before a UUID."""
    if not _has_any(values, "\\:"):
        return values
    candidates = np.concatenate([_with_byte(values, "\\", place=0), _with_byte(values, ":", place=len("urn"))])
    return _rewrite(values, distinct(candidates), _PREFIX, "")


def _write_numbers_in_full(values: pa.Array) -> pa.Array:
    if _lengths(values).min(initial=_LONGEST_NUMBER + 1) > _LONGEST_NUMBER or not _has_any(values, ".+-,"):
        return values
    # An exponent's letter is among the last few bytes.
    candidates = [_with_byte(values, letter, place=place) for letter in "eE" for place in (-2, -3, -4)]
    with_exponent = search(values, _EXPONENT_FORM, candidates=distinct(np.concatenate(candidates)))
    values = through_floats_at(values, with_exponent)
    with_thousands = search(values, _WITH_THOUSANDS, candidates=_with_byte(values, ",", place=-len(",000")))
    return _rewrite(values, with_thousands, ",", "")


def _tidy_fields(values: pa.Array) -> pa.Array:
    """Write `(3.0, 4.0)` and `3;4` as `3,4`."""
    if not _has_any(values, ",;|"):
        return values
    first_bytes, _ = end_bytes(values)
    positions = search(values, NUMERIC_FIELDS, candidates=positions_of(b"(-0123456789", among=first_bytes))
    return _rewrite(_rewrite(values, positions, r"[() ]|\.0+\b", ""), positions, "[;|]", ",")


def _dash_uuids(values: pa.Array) -> pa.Array:
    candidates = np.flatnonzero(_lengths(values) == _BARE_UUID_LENGTH)
    return _rewrite(values, candidates, _BARE_UUID, r"\1-\2-\3-\4-\5")


def _tidy_times(values: pa.Array) -> pa.Array:
    times = search(values, _TIME_OF_DAY, candidates=_with_byte(values, ":", place=_FIRST_COLON_OF_TIME))
    return _rewrite(values, times, _IDLE_ZEROS, r"\1")


def _tidy_timestamps(values: pa.Array) -> pa.Array:
    """Write timestamps in UTC, with no zone and no idle zeros. A midnight becomes a date."""
    positions = search(values, _TIMESTAMP, candidates=_with_byte(values, ":", place=_FIRST_COLON_OF_TIMESTAMP))
    if not len(positions):
        return values
    written = take(values, positions)
    fields = pc.extract_regex(written, _TIMESTAMP)
    to_the_minute = pc.binary_join_element_wise(fields.field("date"), fields.field("minute"), literal(" "))
    on_the_clock = pc.strptime(to_the_minute, "%Y-%m-%d %H:%M", unit="s", error_is_null=True)
    seconds = _numbers_in(pc.ascii_ltrim(fields.field("second"), ":"))
    in_utc = pc.add(on_the_clock, to_arrow(seconds - _offset_seconds(fields)).view(pa.duration("s")))

    text = pc.binary_join_element_wise(in_utc.cast(TEXT), fields.field("fraction"), literal(""))
    text = pc.replace_substring_regex(text, _IDLE_ZEROS, r"\1")
    text = pc.replace_substring_regex(text, " 00:00:00$", "", max_replacements=1)
    return replace_at(values, positions, pc.coalesce(text, written))


def _offset_seconds(fields: pa.StructArray) -> Ints:
    """Give how far ahead of UTC each timestamp's clock is."""
    minutes = _numbers_in(fields.field("hours")) * 60 + _numbers_in(fields.field("minutes"))
    is_behind = to_numpy(pc.equal(fields.field("sign"), literal("-")))
    return np.where(is_behind, -minutes, minutes) * 60


def _numbers_in(digits: pa.Array) -> Ints:
    """Read whole numbers. An empty text is 0."""
    return to_numpy(pc.ascii_lpad(digits, 1, "0").cast(pa.int64()))


def _lengths(values: pa.Array) -> Ints:
    return to_numpy(pc.binary_length(values))


def _has_any(values: pa.Array, characters: str) -> bool:
    """Say whether any text holds any of these characters. One look at the bytes spares most columns a step."""
    data = bytes_of(values)
    return any((data == ord(character)).any() for character in characters)


def _with_byte(values: pa.Array, character: str, *, place: int) -> Ints:
    """List the texts that may have a character at one place, which counts from the end if it is negative.

    A text that is too short may be listed too, so a pattern must decide.
    """
    offsets, data = text_parts(values)
    if not len(data):
        return NO_ROWS
    anchors = offsets[1:] if place < 0 else offsets[:-1]
    return np.flatnonzero(data.take(anchors + place, mode="clip") == ord(character))


def _rewrite(values: pa.Array, positions: Ints, pattern: str, replacement: str) -> pa.Array:
    if not len(positions):
        return values
    return replace_at(values, positions, pc.replace_substring_regex(take(values, positions), pattern, replacement))
