"""What a spelling gives away: that a value is missing, was damaged, or is another value or path in disguise."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import NO_CODE, NO_ROWS, Column, Ints, TextArray
from groupaudit.arrays.bridge import TEXT, Bytes, chunks_of, is_among, take, text_parts, texts
from groupaudit.arrays.counting import has_repeats, how_many, recurs
from groupaudit.arrays.factorize import factorize
from groupaudit.arrays.text import (
    as_text,
    byte_lengths,
    bytes_of,
    end_bytes,
    joined,
    matching,
    positions_of,
    search,
    whole_text,
)
from groupaudit.arrays.threads import SHORT_STRIDE, parallel, strides
from groupaudit.columns.respelling import fold, respell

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

_MACHINE_CODE = r"^[A-Za-z0-9_+/=-]+$"
_LEAST_SHARE_OF_CODES = 0.9
_LEAST_MIXED_SHARE = 0.25
_HEXADECIMAL_LETTERS = 6

_DASHED_UUID_LENGTH = 36


def missing(values: TextArray, na: Sequence[str]) -> Ints:
    """List the positions of the values that only say that there is none, such as NA or unknown.

    `na` adds spellings, in any case. An empty text among them turns the built-in spellings off.
    """
    values = values.cast(TEXT)
    found = NO_ROWS
    if "" not in na:
        first_bytes, _ = end_bytes(values)
        found = search(values, _MISSING, candidates=positions_of(_FIRST_BYTES_OF_MISSING, among=first_bytes))
    if any(na):
        is_listed = is_among(pc.utf8_lower(values), pc.utf8_lower(as_text(texts(na))))
        found = np.concatenate([found, np.flatnonzero(is_listed)])
    return found


def damaged(values: pa.Array) -> Ints:
    """List the positions of the values that a float has rounded, or that are a Python value saved as text."""
    if values.type != TEXT:
        return NO_ROWS
    endings = _LAST_BYTES_OF_PRINTED_VALUES
    data = bytes_of(values)
    if ord("+") in data or ord(".") in data:  # Without either there is no float.
        endings += b"0123456789"
    _, last_bytes = end_bytes(values)
    found = search(values, _DAMAGED, candidates=positions_of(endings, among=last_bytes))
    return found[~matching(take(values, found), _ROUND_NUMBER)]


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
        codes, is_first = factorize([joined(forms, letters, by=" ")])
    return None if is_first.all() else codes


def _case_counts(values: TextArray, look_alikes: Ints, sides: Iterable[Ints]) -> bool:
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
    if not has_repeats(look_alikes[has_both_cases]):
        return False
    flags_of_sides = [has_both_cases, *(has_both_cases[side] for side in sides)]
    return all(flags.sum() >= _LEAST_MIXED_SHARE * len(flags) for flags in flags_of_sides)


def _has_both_alphabets(characters: Bytes) -> bool:
    """Tell whether more capitals and more small letters occur than hexadecimal has."""
    counts = np.bincount(characters)
    return all(how_many(counts[first : last + 1]) > _HEXADECIMAL_LETTERS for first, last in (b"AZ", b"az"))


def plain_forms(values: TextArray) -> TextArray:
    """Reduce each value to a plain form that its look-alikes have too: P-007, p_7 and "p7" all become p7."""
    dash_uuids = byte_lengths(values).max(initial=0) >= _DASHED_UUID_LENGTH
    batches = [values[part] for part in strides(len(values), SHORT_STRIDE)]
    return pa.concat_arrays(parallel(lambda batch: fold(respell(batch, dash_uuids=dash_uuids)), batches))


def shared_only(codes: Ints) -> Ints:
    """Replace the codes that occur only once with -1."""
    return np.where(recurs(codes), codes, NO_CODE)


def first_spellings_of_paths(values: Column) -> Ints | None:
    """For each distinct value, give the position of the first that is the same path. None means that all differ."""
    if not any(map(_may_have_other_spellings, chunks_of(values))):
        return None
    with_slashes = pc.replace_substring(whole_text(values), "\\", "/")
    codes, is_first = factorize([pc.replace_substring_regex(with_slashes, r"^\./", "", max_replacements=1)])
    if is_first.all():
        return None
    return np.flatnonzero(is_first).astype(np.int32)[codes]


def _may_have_other_spellings(values: pa.Array) -> bool:
    if values.type == pa.int64():
        return False
    first_bytes, _ = end_bytes(values)
    return ord(".") in first_bytes or ord("\\") in bytes_of(values)
