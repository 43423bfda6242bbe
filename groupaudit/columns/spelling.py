"""What a spelling gives away: that a value is missing, was damaged, or is another value in disguise."""

import string
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_CODE, NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import TEXT, Bytes, literal, take, text_from, text_parts, texts, to_numpy
from groupaudit.arrays.counting import has_repeats, recurs
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import (
    INVISIBLE,
    LAST_ASCII,
    as_text,
    bytes_of,
    end_bytes,
    is_ascii,
    matching,
    positions_of,
    replace_at,
    search,
)
from groupaudit.arrays.threads import STRIDE, parallel, strides
from groupaudit.columns.respelling import may_hold_dashed_uuids, respell

_MISSING_SPELLINGS = (
    r"na|n/a|<na>|nan|null|none|\?|-|-1",
    r"\.[a-z_]?",  # the . and .a of SAS and Stata
    r"(?-i:NaT)",  # a missing time in pandas, but not the name Nat
    r"\\n",  # the \N of a database dump
    r"(?:unknown|missing)(?:[-_ #.]*[0-9]+)?",  # unknown, missing_12
    r"#(?:n/a|ref!|value!|div/0!|name\?|null!|num!|spill!|calc!|field!|error!)",  # the errors of a spreadsheet
)
_MISSING = f"(?i)^(?:{'|'.join(_MISSING_SPELLINGS)})$"
_FIRST_BYTES_OF_MISSING = b"nN<?-\\uUmM#."

_DAMAGED_SPELLINGS = (
    r"-?[0-9]+(?:[.,][0-9]+)?[eE]\+[0-9]+",  # 1.23E+17, an id that went through a float
    r"-?(?:[1-9]\.[0-9]+[eE](?:1[6-9]|[23][0-9])|9\.[0-9]+[eE]15)",  # 1.23E17, as Java writes it
    r"-?[0-9]{16,}\.0+",  # 12345678901234568.0, likewise
    r"""\[\s*(?:b?['"].*|[\[({].*|np\..*)?\]""",  # a printed list
    r"\[\s*-?[0-9](?:[-+0-9.eE,;\s]|nan|None|NULL|null)*\]",  # likewise, of numbers, but not the isotope [2H]
    r"""\(\s*['"0-9-].*,.*\)""",  # a printed tuple
    r"""\{\s*(?:['"].*|[0-9]+(?:[,:].*)?)\}""",  # a printed set or dict
    r"""b'.*'|b".*["]""",  # printed bytes
    r"(?:tensor|array|tf\.Tensor|(?:np|numpy)\.\w+)\(.*\)",  # tensor(7), np.int64(7)
    r"<.* at 0x[0-9a-fA-F]+>",  # a printed object
)
_DAMAGED = f"(?s)^(?:{'|'.join(_DAMAGED_SPELLINGS)})$"
_ROUND_NUMBER = r"^-?[1-9](?:\.[1-9])?e\+(?:0[5-9]|1[0-4])$"
"""R writes 100000 as 1e+05 because that is shorter. No digit is lost."""
_LAST_BYTES_OF_PRINTED_VALUES = b"])}'\">"

_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2212"
_APOSTROPHES = "\u2018\u2019\u02bc"
_PLAIN_CHARACTERS = str.maketrans(_DASHES + _APOSTROPHES, "-" * len(_DASHES) + "'" * len(_APOSTROPHES), INVISIBLE)
_ACCENTED_LATIN = r"([a-z])[\x{300}-\x{36f}]+"
"""In other scripts a mark often makes another letter."""
_MISREAD_UTF8 = r"[\x{c2}-\x{ef}][\x{80}-\x{bf}\x{152}-\x{2122}]"
"""Two bytes of UTF-8, as they look when read as Latin-1 or Windows-1252."""
_SEPARATORS = b"- \t\r\n"
_PLAIN_BYTES = bytes.maketrans(
    string.ascii_uppercase.encode() + _SEPARATORS + b"\\",
    string.ascii_lowercase.encode() + b"_" * len(_SEPARATORS) + b"/",
)
_MACHINE_CODE = r"^[A-Za-z0-9_+/=-]+$"
_LEAST_SHARE_OF_CODES = 0.9
_LEAST_MIXED_SHARE = 0.25
_HEXADECIMAL_LETTERS = 6

_FOLD_BATCH = STRIDE // 2


def missing(values: pa.Array, na: Sequence[str]) -> Ints:
    """List the positions of the values that only say that there is none, such as NA or unknown.

    `na` adds spellings, in any case. An empty text among them turns the built-in spellings off.
    """
    values = values.cast(TEXT)
    found = NO_ROWS
    if "" not in na:
        first_bytes, _ = end_bytes(values)
        found = search(values, _MISSING, candidates=positions_of(_FIRST_BYTES_OF_MISSING, among=first_bytes))
    if any(na):
        is_listed = pc.is_in(pc.utf8_lower(values), pc.utf8_lower(as_text(texts(na))))
        found = np.concatenate([found, np.flatnonzero(to_numpy(is_listed))])
    return found


def damaged(values: pa.Array) -> Ints:
    """List the positions of the values that a float has rounded, or that are a Python value saved as text."""
    if values.type != TEXT:
        return NO_ROWS
    endings = _LAST_BYTES_OF_PRINTED_VALUES
    data = bytes_of(values)
    may_hold_floats = (data == ord("+")).any() or (data == ord(".")).any()
    if may_hold_floats:
        endings += string.digits.encode()
    _, last_bytes = end_bytes(values)
    found = search(values, _DAMAGED, candidates=positions_of(endings, among=last_bytes))
    return np.compress(~matching(take(values, found), _ROUND_NUMBER), found)


def appearances(values: pa.Array, sides: Iterable[Ints] = ()) -> Ints | None:
    """Give look-alike values a code that they share. None means that no two look alike.

    `sides` lists the positions of the values on each side, if there are sides.

    >>> appearances(texts(["P-007", "p8", "p7"])).tolist()
    [0, 1, 0]
    """
    if values.type != TEXT or not len(values):
        return None
    forms = plain_forms(values)
    codes, is_first = factorize([forms])
    if not is_first.all() and _case_counts(values, codes, sides):
        letters = pc.replace_substring_regex(values, "[^A-Za-z]+", "")
        codes, is_first = factorize([pc.binary_join_element_wise(forms, letters, literal(" "))])
    return None if is_first.all() else codes


def _case_counts(values: pa.Array, look_alikes: Ints, sides: Iterable[Ints]) -> bool:
    """Tell whether the values are machine codes that mix case freely on every side, as Salesforce's and YouTube's do.

    Such codes have one length, and a place at which many capitals and many small letters occur. But something has
    lost the case if a side's codes have only one, or if no two codes that look alike both have two.
    """
    offsets, data = text_parts(values)
    lengths = np.diff(offsets)
    length = np.bincount(lengths).argmax()
    is_code = (lengths == length) & matching(values, _MACHINE_CODE)
    if is_code.mean() < _LEAST_SHARE_OF_CODES:
        return False
    starts = offsets[:-1][is_code]
    if not any(_has_both_alphabets(data[starts + place]) for place in range(1, length)):
        return False
    has_both_cases = matching(values, "[A-Z]") & matching(values, "[a-z]")
    if not has_repeats(look_alikes[has_both_cases], len(values)):
        return False
    flags_of_sides = chain([has_both_cases], (has_both_cases[side] for side in sides))
    return all(flags.sum() >= _LEAST_MIXED_SHARE * len(flags) for flags in flags_of_sides)


def _has_both_alphabets(characters: Bytes) -> bool:
    found = np.flatnonzero(np.bincount(characters)).astype(np.uint8)
    return all(np.count_nonzero(_is_between(found, *letters)) > _HEXADECIMAL_LETTERS for letters in ("AZ", "az"))


def plain_forms(values: pa.Array) -> pa.Array:
    """Reduce each value to a plain form that its look-alikes have too: P-007, p_7 and "p7" all become p7."""
    dash_uuids = may_hold_dashed_uuids(values)

    def fold_part(part: slice) -> pa.Array:
        return _fold(respell(values[part], dash_uuids=dash_uuids))

    return pa.concat_arrays(parallel(fold_part, strides(len(values), _FOLD_BATCH)))


def shared_only(codes: Ints) -> Ints | None:
    """Replace the codes that occur only once with -1. None means that they all do."""
    is_shared = recurs(codes, size=int(codes.max(initial=0)) + 1)
    if not is_shared.any():
        return None
    return np.where(is_shared, codes, NO_CODE)


def _fold(values: pa.Array) -> pa.Array:
    """Fold case and separators, and drop the bytes that make no difference to how a value looks."""
    if not is_ascii(values):
        values = _fold_unicode(values)
    offsets, data = text_parts(_with_single_spaces(values))
    data = np.frombuffer(data.tobytes().translate(_PLAIN_BYTES), np.uint8)
    data = _with_inner_dots_as_separators(data, offsets)
    is_ignorable = _ignorable(data, offsets)
    dropped = np.flatnonzero(is_ignorable)
    if not len(dropped):
        return text_from(offsets, data)
    dropped_before = np.searchsorted(dropped, offsets)
    return text_from(offsets - dropped_before, data[~is_ignorable])


def _fold_unicode(values: pa.Array) -> pa.Array:
    """In the values that are not ASCII, fold case, width, dashes and accents, and remove what is invisible."""
    positions = np.flatnonzero(~to_numpy(pc.string_is_ascii(values)))
    folded = [
        unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_CHARACTERS)
        for text in _with_misreadings_undone(take(values, positions)).to_pylist()
    ]
    return replace_at(values, positions, pc.replace_substring_regex(texts(folded), _ACCENTED_LATIN, r"\1"))


def _with_misreadings_undone(values: pa.Array) -> pa.Array:
    positions = np.flatnonzero(matching(values, _MISREAD_UTF8))
    return replace_at(values, positions, texts(list(map(_read_again, take(values, positions).to_pylist()))))


def _read_again(text: str) -> str:
    """Give the UTF-8 text that would look like this one if it were read in a one-byte encoding, or else this one."""
    for encoding in ("cp1252", "latin-1"):
        with suppress(UnicodeError):
            return text.encode(encoding).decode()
    return text


def _with_single_spaces(values: pa.Array) -> pa.Array:
    is_space = bytes_of(values) <= ord(" ")
    if not (is_space[1:] & is_space[:-1]).any():
        return values
    return pc.replace_substring_regex(values, r"\s{2,}", " ")


class _Neighbours:
    """Looks at the byte before or after each byte of some texts, without crossing from one text into the next."""

    def __init__(self, offsets: Ints) -> None:
        is_boundary = np.zeros(offsets[-1] + 1, bool)
        is_boundary[offsets] = True
        self.is_first = is_boundary[:-1]
        self.is_last = is_boundary[1:]

    def follows(self, flags: Bools) -> Bools:
        """Flag the bytes that come just after a flagged one."""
        return np.roll(flags, 1) & ~self.is_first

    def precedes(self, flags: Bools) -> Bools:
        """Flag the bytes that come just before a flagged one."""
        return np.roll(flags, -1) & ~self.is_last


def _with_inner_dots_as_separators(data: Bytes, offsets: Ints) -> Bytes:
    """R writes TCGA-A1-0001 as TCGA.A1.0001. A dot at an end stays, since .5 is not -5."""
    is_dot = data == ord(".")
    if not is_dot.any():
        return data
    neighbours = _Neighbours(offsets)
    is_word = _is_word(data)
    separated = data.copy()
    separated[is_dot & neighbours.follows(is_word) & neighbours.precedes(is_word)] = ord("_")
    return separated


def _is_word(data: Bytes) -> Bools:
    return _is_between(data, "0", "9") | _is_between(data, "a", "z") | (data > LAST_ASCII)


def _ignorable(data: Bytes, offsets: Ints) -> Bools:
    """Flag the bytes that make no difference to how a value looks. Letters are small and separators are `_` by now."""
    neighbours = _Neighbours(offsets)
    is_digit = _is_between(data, "0", "9")
    follows_digit = neighbours.follows(is_digit)
    precedes_digit = neighbours.precedes(is_digit)

    # A separator inside a word is ignored. It counts between digits (1_12 is not 11_2), and at an end, as a sign.
    is_word = _is_word(data)
    is_inner_separator = (data == ord("_")) & neighbours.follows(is_word) & neighbours.precedes(is_word)
    ignorable: Bools = is_inner_separator & ~(follows_digit & precedes_digit)

    # So are a space after a comma, a leading ./ and quotes at the ends.
    is_comma = data == ord(",")
    if is_comma.any():
        ignorable |= (data == ord("_")) & neighbours.follows(is_comma) & ~precedes_digit
    is_leading_dot = neighbours.is_first & (data == ord(".")) & neighbours.precedes(data == ord("/"))
    ignorable |= is_leading_dot | neighbours.follows(is_leading_dot)
    is_quote = (data == ord('"')) | (data == ord("'"))
    ignorable |= is_quote & (neighbours.is_first | neighbours.is_last)

    _flag_leading_zeros(
        ignorable, offsets, starts_number=is_digit & ~follows_digit, may_be_padding=(data == ord("0")) & precedes_digit
    )
    return ignorable


def _is_between(data: Bytes, lowest: str, highest: str) -> Bools:
    """Flag the bytes in a range with one comparison: subtracting makes the bytes below it wrap round to high ones."""
    return data - np.uint8(ord(lowest)) <= ord(highest) - ord(lowest)


def _flag_leading_zeros(ignorable: Bools, offsets: Ints, *, starts_number: Bools, may_be_padding: Bools) -> None:
    """Flag the zeros that pad a value's only number. In a value with several, they may count: 1.05 is not 1.5."""
    if not (starts_number & may_be_padding).any():
        return
    number_starts = np.flatnonzero(starts_number)
    numbers_before = np.searchsorted(number_starts, offsets)
    has_one_number = np.diff(numbers_before) == 1
    positions = number_starts[numbers_before[:-1][has_one_number]]
    while len(positions):
        zeros = positions[may_be_padding[positions]]
        ignorable[zeros] = True
        positions = zeros + 1
