"""Undo the ways in which programs and people write one id differently, so that the spellings look alike.

`respell` settles how a number, a UUID or a time is written, and `fold` drops case, accents, separators and padding.
The result is only compared. It is never shown or stored, and it merges no identities.
"""

import unicodedata
from contextlib import suppress
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Bools, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, Bytes, text_from, text_parts, texts, to_arrow, to_numpy
from groupaudit.arrays.counting import mark
from groupaudit.arrays.text import (
    INVISIBLE,
    LAST_ASCII,
    Rewrite,
    as_text,
    byte_lengths,
    bytes_of,
    end_bytes,
    is_ascii,
    joined,
    matching,
    positions_of,
    rewritten,
    search,
)

_WRAPPERS = "=[]{}\"'"
_WRAPPED = r"""["']|="|[\[{][^"']"""
"""Quotes, also as in Excel's ="007", a UUID's braces, and a list of one. ['ann'] is left, to be reported as damaged."""
_PREFIX = r"\\x|urn:uuid:"
"""What Postgres writes before bytes, and what a URN has before a UUID."""
_EXPONENT_FORM = r"-?[0-9](?:\.[0-9]+[eE][+-]?|[eE][+-])[0-9]{1,2}$"
"""A number such as 1.2345678E7 or 1e+05. Without a point or a sign, 12e45 is more likely hexadecimal."""
_WITH_THOUSANDS = r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+$"
_FIELD = r"-?[0-9]+(?:\.[0-9]+)?"
NUMERIC_FIELDS = rf"\(?{_FIELD}(?: ?[,;|] ?{_FIELD})+\)?$"
"""Numbers that make one id together, such as `3,4` or `(3, 4)`."""
_TIME_OF_DAY = r"[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]+$"
_TIMESTAMP = (
    r"(?i)^(?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2})[T ](?P<minute>[0-9]{2}:[0-9]{2})"
    r"(?::(?P<second>[0-9]{2}))?(?P<fraction>\.[0-9]+)?"
    r" ?(?:Z|UTC|(?P<sign>[+-])(?P<hours>[0-9]{2}):?(?P<minutes>[0-9]{2})?)?$"
)
_BARE_UUID = r"(?i)^([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})$"
_BARE_UUID_LENGTH = 32

_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
_APOSTROPHES = "\u2018\u2019\u02bc"
_PLAIN_CHARACTERS = str.maketrans(_DASHES + _APOSTROPHES, "-" * len(_DASHES) + "'" * len(_APOSTROPHES), INVISIBLE)
_ACCENTED_LATIN = r"([a-z])[\x{300}-\x{36f}]+"
"""In other scripts a mark often makes another letter."""
_MISREAD_UTF8 = r"[\x{c2}-\x{ef}][\x{80}-\x{bf}\x{152}-\x{2122}]"
"""Two bytes of UTF-8, as they look when read as Latin-1 or Windows-1252."""
_SEPARATORS = b"- \t\r\n"
_PLAIN_BYTES = bytes.maketrans(_SEPARATORS + b"\\", b"_" * len(_SEPARATORS) + b"/").lower()
"""A table that turns separators into `_`, backslashes into slashes, and capitals into small letters."""


def _replacing(pattern: str, replacement: str = "") -> Rewrite:
    return partial(pc.replace_substring_regex, pattern=pattern, replacement=replacement)


_drop_idle_zeros = _replacing(r"\.0+$|(\.[0-9]*[1-9])0+$", r"\1")


def _with_plain_fields(values: TextArray) -> TextArray:
    """Write `(3.0, 4.0)` and `3;4` as `3,4`."""
    return pc.replace_substring_regex(pc.replace_substring_regex(values, r"[() ]|\.0+\b", ""), "[;|]", ",")


def _in_utc(timestamps: TextArray) -> TextArray:
    """Write timestamps in UTC, with no zone and no idle zeros. A midnight becomes a date."""
    field = pc.extract_regex(timestamps, _TIMESTAMP).field

    def number_in(name: str) -> Ints:
        return to_numpy(pc.ascii_lpad(field(name), 1, "0").cast(pa.int64()))  # An absent field is 0.

    to_the_minute = joined(field("date"), field("minute"), by=" ")
    on_the_clock = pc.strptime(to_the_minute, "%Y-%m-%d %H:%M", unit="s", error_is_null=True)
    offset = number_in("hours") * 3600 + number_in("minutes") * 60
    is_behind = to_numpy(pc.starts_with(field("sign"), "-"))
    seconds = number_in("second") + np.where(is_behind, offset, -offset)
    in_utc = pc.add(on_the_clock, to_arrow(seconds).view(pa.duration("s")))

    text = _drop_idle_zeros(joined(in_utc.cast(TEXT), field("fraction")))
    return pc.coalesce(pc.replace_substring_regex(text, " 00:00:00$", "", max_replacements=1), timestamps)


_RESPELLINGS: list[tuple[str, Rewrite]] = [
    (_WRAPPED, lambda wrapped: as_text(pc.ascii_trim(wrapped, _WRAPPERS))),
    (_PREFIX, _replacing(f"^(?:{_PREFIX})")),
    (_EXPONENT_FORM, lambda numbers: as_text(numbers.cast(pa.float64()))),
    (_WITH_THOUSANDS, _replacing(",")),
    (NUMERIC_FIELDS, _with_plain_fields),
    (_TIME_OF_DAY, _drop_idle_zeros),
]
"""In order, what to do to each value that starts with a match of a pattern."""
_ANY_RESPELLING = "|".join(pattern for pattern, _ in _RESPELLINGS)
_FIRST_BYTES = b"\"'=[{\\u(-0123456789"
"""A match of any of those patterns starts with one of these."""


def respell(values: TextArray, *, dash_uuids: bool = True) -> TextArray:
    """Give each text the spelling that its twins from other programs get too.

    Without `dash_uuids`, a bare UUID stays bare, which saves rewriting a whole column of digests.

    >>> respell(pa.array(["1e+05", "[ann]", "2024-01-02T04:00:00.50+01:00", "bob"], TEXT)).to_pylist()
    ['100000', 'ann', '2024-01-02 03:00:00.5', 'bob']
    """
    # One pattern spares most values all the steps. Timestamps come whole columns at a time, so they go by themselves.
    first_bytes, _ = end_bytes(values)
    found = search(values, f"^(?:{_ANY_RESPELLING})", candidates=positions_of(_FIRST_BYTES, among=first_bytes))
    values = rewritten(values, mark(found, len(values)), _respell_in_steps)
    if ord(":") in bytes_of(values):
        values = rewritten(values, matching(values, _TIMESTAMP), _in_utc)
    if not dash_uuids:
        return values
    may_be_bare = byte_lengths(values) == _BARE_UUID_LENGTH
    return rewritten(values, may_be_bare, _replacing(_BARE_UUID, r"\1-\2-\3-\4-\5"))


def _respell_in_steps(values: TextArray) -> TextArray:
    for pattern, rewrite in _RESPELLINGS:
        values = rewritten(values, matching(values, f"^(?:{pattern})"), rewrite)
    return values


def fold(values: TextArray) -> TextArray:
    """Fold case and separators, and drop the bytes that make no difference to how a value looks."""
    if not is_ascii(values):
        values = rewritten(values, ~to_numpy(pc.string_is_ascii(values)), _fold_unicode)
    is_space = bytes_of(values) <= ord(" ")
    if (is_space[1:] & is_space[:-1]).any():
        values = pc.replace_substring_regex(values, r"\s{2,}", " ")
    offsets, data = text_parts(values)
    data = np.frombuffer(bytearray(data).translate(_PLAIN_BYTES), np.uint8)
    is_ignorable = _ignorable(data, offsets)
    return text_from(offsets - np.searchsorted(np.flatnonzero(is_ignorable), offsets), data[~is_ignorable])


def _fold_unicode(values: TextArray) -> TextArray:
    """Undo a wrong encoding, fold case, width, dashes and accents, and remove what is invisible."""
    values = rewritten(
        values, matching(values, _MISREAD_UTF8), lambda misread: texts(list(map(_read_again, misread.to_pylist())))
    )
    folded = [
        unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_CHARACTERS) for text in values.to_pylist()
    ]
    return pc.replace_substring_regex(texts(folded), _ACCENTED_LATIN, r"\1")


def _read_again(text: str) -> str:
    """Give the UTF-8 text that would look like this one if it were read in a one-byte encoding, or else this one."""
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            return text.encode(encoding).decode()
    return text


def _ignorable(data: Bytes, offsets: Ints) -> Bools:
    """Flag the bytes that make no difference to how a value looks, and overwrite each dot inside a word with `_`.

    `data` has the bytes of all the values, end to end. Letters are small and other separators are `_` already.
    """
    is_boundary = mark(offsets, len(data) + 1)
    is_first = is_boundary[:-1]
    is_last = is_boundary[1:]

    def follows(flags: Bools) -> Bools:
        """Flag the bytes that come just after a flagged one of the same value."""
        return np.roll(flags, 1) & ~is_first

    def precedes(flags: Bools) -> Bools:
        return np.roll(flags, -1) & ~is_last

    is_digit = _is_between(data, *b"09")
    follows_digit = follows(is_digit)
    precedes_digit = precedes(is_digit)
    is_word = is_digit | _is_between(data, *b"az") | (data > LAST_ASCII)
    is_inner = follows(is_word) & precedes(is_word)

    # R writes TCGA-A1-0001 as TCGA.A1.0001. A dot at an end stays, since .5 is not -5.
    is_dot = data == ord(".")
    data[is_dot & is_inner] = ord("_")

    # A separator inside a word is ignored. It counts between digits (1_12 is not 11_2), and at an end, as a sign.
    is_separator = data == ord("_")
    ignorable: Bools = is_separator & is_inner & ~(follows_digit & precedes_digit)

    # So are a space after a comma, a leading ./ and quotes at the ends.
    ignorable |= is_separator & follows(data == ord(",")) & ~precedes_digit
    is_leading_dot = is_first & is_dot & precedes(data == ord("/"))
    ignorable |= is_leading_dot | follows(is_leading_dot)
    is_quote = (data == ord('"')) | (data == ord("'"))
    ignorable |= is_quote & (is_first | is_last)

    # So are the zeros that pad a value's only number. In a value with several, they may count: 1.05 is not 1.5.
    starts_number = is_digit & ~follows_digit
    may_be_padding = (data == ord("0")) & precedes_digit
    if (starts_number & may_be_padding).any():
        number_starts = np.flatnonzero(starts_number)
        numbers_before = np.searchsorted(number_starts, offsets)
        has_one_number = np.diff(numbers_before) == 1
        positions = number_starts[numbers_before[:-1][has_one_number]]
        while len(positions):
            zeros = positions[may_be_padding[positions]]
            ignorable[zeros] = True
            positions = zeros + 1
    return ignorable


def _is_between(data: Bytes, lowest: int, highest: int) -> Bools:
    """Flag the bytes in a range with one comparison: subtracting makes the bytes below it wrap round to high ones."""
    return data - lowest <= highest - lowest
