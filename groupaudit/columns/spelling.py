"""What a spelling gives away: that a value is missing, was damaged, or is another value in disguise."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_ROWS, Bools, Ints
from groupaudit.arrays.bridge import TEXT, Bytes, take, text_from, text_parts, texts, to_numpy
from groupaudit.arrays.counting import tally
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import INVISIBLE, as_text, end_bytes, replace_at
from groupaudit.arrays.threads import STRIDE, parallel, strides

_MISSING = (
    r"(?i)^(?:na|n/a|<na>|nan|null|none|\?|-|-1|\\n|(?:unknown|missing)(?:[-_ #.]*[0-9]+)?"
    r"|#(?:n/a|ref!|value!|div/0!|name\?|null!|num!|spill!|calc!|field!|error!))$"
)
_DAMAGED = (
    r"""^(?:-?[0-9]+(?:[.,][0-9]+)?[eE]\+[0-9]+|-?[0-9]{16,}\.0+"""  # through a float
    r"""|\[\s*(?:['"0-9\[(-].*|np\..*)?\]|\(\s*['"0-9-].*,.*\)|\{\s*(?:['"].*|[0-9]+(?:[,:].*)?)\}|b'.*'|b".*\""""
    r"""|(?:tensor|array|tf\.Tensor|(?:np|numpy)\.\w+)\(.*\)|<.* at 0x[0-9a-fA-F]+>)$"""
)
_FOLD = bytes.maketrans(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ- \t\r\n\\", b"abcdefghijklmnopqrstuvwxyz_____/")
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-") | dict.fromkeys(map(ord, INVISIBLE))


def _search(values: pa.Array, pattern: str, at: int, telltale: bytes) -> Ints:
    """Match only the values whose first (`at` 0) or last (-1) byte is a telltale."""
    wanted = np.zeros(256, bool)
    wanted[list(telltale)] = True
    some = np.flatnonzero(wanted.take(end_bytes(values)[at]))
    return np.compress(to_numpy(pc.match_substring_regex(take(values, some), pattern)), some)


def missing(values: pa.Array, na: Sequence[str]) -> Ints:
    """The values that only say that there is none. An empty text in `na` drops the built-in spellings."""
    values = values.cast(TEXT)
    found = NO_ROWS if "" in na else _search(values, _MISSING, 0, b"nN<?-\\uUmM#")
    if any(na):
        listed = pc.is_in(pc.utf8_lower(values), pc.utf8_lower(as_text(texts(na))))
        found = np.concatenate([found, np.flatnonzero(to_numpy(listed))])
    return found


def damaged(values: pa.Array) -> Ints:
    if values.type != TEXT:
        return NO_ROWS
    data = text_parts(values)[1]
    numeric = b"0123456789" if (data == ord("+")).any() or (data == ord(".")).any() else b""
    return _search(values, "(?s)" + _DAMAGED, -1, b"])}'\">" + numeric)


def appearances(values: pa.Array) -> Ints | None:
    """A code that look-alike values share. None if no two look alike."""
    if values.type != TEXT or not len(values):
        return None
    folded = parallel(lambda part: _fold(values[part]), strides(len(values), STRIDE // 2))
    codes, is_first = factorize([pa.concat_arrays(folded)])
    return None if is_first.all() else codes


def shared_only(codes: Ints) -> Ints | None:
    """The codes, with -1 for those that occur once. None if all do."""
    shared = (codes >= 0) & (tally(codes, int(codes.max(initial=0)) + 1)[codes] > 1)
    return np.where(shared, codes, -1) if shared.any() else None


def _fold(values: pa.Array) -> pa.Array:
    if text_parts(values)[1].max(initial=0) > 127:
        foreign = np.flatnonzero(~to_numpy(pc.string_is_ascii(values)))
        compatible = [unicodedata.normalize("NFKC", text) for text in take(values, foreign).to_pylist()]
        values = replace_at(values, foreign, texts([text.casefold().translate(_DASHES) for text in compatible]))
    offsets, original = text_parts(values)
    data = np.frombuffer(original.tobytes().translate(_FOLD), np.uint8)
    drop = _ignorable(data, offsets)
    dropped = np.flatnonzero(drop)
    if not len(dropped):
        return text_from(offsets, data)
    return text_from(offsets - np.searchsorted(dropped, offsets), data[~drop])


def _ignorable(data: Bytes, offsets: Ints) -> Bools:
    """The bytes that do not change how a value looks."""
    boundary = np.zeros(len(data) + 1, bool)
    boundary[offsets] = True
    first, last = boundary[:-1], boundary[1:]

    def before(flags: Bools) -> Bools:
        return np.roll(flags, 1) & ~first

    def after(flags: Bools) -> Bools:
        return np.roll(flags, -1) & ~last

    digit = data - np.uint8(ord("0")) < 10
    word = digit | (data - np.uint8(ord("a")) < 26) | (data > 127)
    follows_digit, precedes_digit = before(digit), after(digit)
    # A separator counts between digits (1_12 is not 11_2) and as a sign.
    drop: Bools = (data == ord("_")) & before(word) & after(word) & ~(follows_digit & precedes_digit)
    here = first & (data == ord(".")) & after(data == ord("/"))
    drop |= here | before(here) | ((first | last) & ((data == ord('"')) | (data == ord("'"))))

    padding, opens_run = (data == ord("0")) & precedes_digit, digit & ~follows_digit
    if (padding & opens_run).any():
        runs = np.flatnonzero(opens_run)
        first_run = np.searchsorted(runs, offsets)
        zeros = runs[first_run[:-1][np.diff(first_run) == 1]]
        while len(zeros := zeros[padding[zeros]]):
            drop[zeros] = True
            zeros = zeros + 1
    return drop
