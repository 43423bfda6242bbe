r"""Draw a new column out of another with a regular expression, which means what it does in Python.

Arrow's engine, RE2, is many times faster than a Python loop. But it refuses some of Python's syntax, and silently gives
other syntax another meaning: `[[:alpha:]]`, `a{,3}`, `\12`, or `\w` on text that is not ASCII. So a pattern goes to
Arrow only if all of it is made of the parts that are listed here.
"""

import re
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import Piece, TextArray
from groupaudit.arrays.bridge import TEXT, choose, lists_from, literal, nullable, one_array, texts
from groupaudit.arrays.text import containing, is_ascii, is_filled, nulls_as_empty
from groupaudit.columns.coding import compact
from groupaudit.errors import AuditError

_ESCAPE = r"\\[dDsSwWtnr\W]|\\x[0-7][0-9a-fA-F]"
_CLASS = rf"\[\^?+(?:{_ESCAPE}|[^\\\[\]])+\]"
_COUNT = r"(?:0|[1-9][0-9]*)"
_SHARED_SYNTAX = (
    r"(?P<capturing_group>\(\?P<\w+>|\((?!\?))",
    r"\(\?i\)|\(\?:|[)|]",  # the flag to ignore case, a plain group, the end of a group, an alternative
    rf"(?:[*+?]|\{{{_COUNT}(?:,{_COUNT}?)?\}})\??(?!\+)",  # a repeat
    r"[$^]|\\[Ab]",  # an anchor
    rf"{_ESCAPE}|{_CLASS}|[^\\\[(){{*+?|]",  # a character
)
_PART = "|".join(_SHARED_SYNTAX)

_REPEATED_GROUP = r"\)[*+{]"
_MAY_MATCH_NOTHING = r"[*?}()$^:>]|\\[Ab]"
_MAY_LOOP_ON_NOTHING = rf"(?s)(?:{_MAY_MATCH_NOTHING}|\|.*){_REPEATED_GROUP}|{_REPEATED_GROUP}.*\|"
"""The engines differ on when a loop such as `(a*)*` ends, whose group might match no text.

A group surely matches some if it ends in a character or a `+`, and the pattern has no alternatives.
"""
_SPACES_ONLY_TO_PYTHON = "\v\x1c\x1d\x1e\x1f"
_WHOLE_MATCH = 0


def derive(piece: Piece, pattern: re.Pattern[str]) -> pa.Array:
    r"""Give for each cell the groups of its first match that caught anything, joined by `_`.

    A pattern with no groups gives its whole match. A cell with no match gives an empty one.

    >>> derive(lambda: pa.array(["s1-p7.wav", "noise.wav"]), re.compile(r"s(\d)-p(\d)")).to_pylist()
    ['1_7', '']
    """
    (run,) = compact(one_array(piece()))
    values = run.values.cast(TEXT)
    derived = reduce(_join, groups_by_arrow(values, pattern) or _groups_by_python(values, pattern))
    if run.indices is not None:
        derived = pa.DictionaryArray.from_arrays(nullable(run.indices.astype(np.int32)), derived)
    return derived if run.lengths is None else lists_from(run.lengths, derived)


def spelt(cells: TextArray, pattern: str) -> TextArray:
    """Give what a pattern finds in each cell. An empty pattern leaves the cells as they are."""
    return derive(lambda: cells, re.compile(pattern)).cast(TEXT) if pattern and len(cells) else cells


def _join(left: TextArray, right: TextArray) -> TextArray:
    """Join texts in pairs, with a `_` between them unless one is empty."""
    separators = choose(is_filled(left) & is_filled(right), literal("_"), literal(""))
    return pc.binary_join_element_wise(left, right, separators)


def _groups_by_python(values: TextArray, pattern: re.Pattern[str]) -> list[TextArray]:
    """Give an array for each group of the pattern, with the text that it caught in each value, if any."""
    try:
        matches = list(map(pattern.search, values.to_pylist()))
    except (RuntimeError, SystemError) as error:  # Python's matcher fails on some patterns that its compiler accepts
        raise AuditError(
            f"Python cannot run the --derive pattern {pattern.pattern}", "Write the pattern in a simpler way."
        ) from error
    numbers = range(1, pattern.groups + 1) or [_WHOLE_MATCH]
    return [texts([(match and match[number]) or "" for match in matches]) for number in numbers]


def groups_by_arrow(values: TextArray, pattern: re.Pattern[str]) -> list[TextArray] | None:
    """Do the same in Arrow, if that is known to give Python's answer. None means that Python must do it.

    The values must be clean text, so that none ends in a line break, before which only Python's `$` would match.
    """
    written = pattern.pattern
    parts = list(re.finditer(_PART, written))
    is_all_shared = written.isascii() and "".join(part[0] for part in parts) == written
    if not is_all_shared or re.search(_MAY_LOOP_ON_NOTHING, written) or not _reads_text_alike(values, written):
        return None
    # Arrow wants at least one group, and a name for each.
    named = "".join(f"(?P<at{part.start()}>" if part["capturing_group"] else part[0] for part in parts)
    try:
        matches = pc.extract_regex(values, named if pattern.groups else f"(?P<whole>{named})")
    except pa.ArrowInvalid:  # RE2 has limits of its own, such as 1,000 repeats
        return None
    return [nulls_as_empty(group) for group in matches.flatten()]


def _reads_text_alike(values: TextArray, pattern: str) -> bool:
    """Say whether the engines agree on which characters of these values are letters, digits and spaces."""
    differ_on_spaces = r"\s" in pattern.lower() and len(containing(values, _SPACES_ONLY_TO_PYTHON))
    return is_ascii(values) and not differ_on_spaces
