r"""Run a Python regular expression in Arrow, but only where that is known to give Python's answer.

Arrow's engine, RE2, is many times faster than a Python loop. But it refuses some of Python's syntax, and silently gives
other syntax another meaning: `[[:alpha:]]`, `a{,3}`, `\12`, or `\w` on text that is not ASCII. So a pattern goes to
Arrow only if all of it is made of the parts that are listed here.
"""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays.bridge import literal, texts
from groupaudit.arrays.text import bytes_of, is_ascii, matching

_ESCAPE = r"\\[dDsSwWtnr\W]|\\x[0-7][0-9a-fA-F]"
_CLASS = rf"\[\^?+(?:{_ESCAPE}|[^\\\[\]])+\]"
_COUNT = r"(?:0|[1-9][0-9]*)"
_SHARED_SYNTAX = {
    "ignore_case": r"\(\?i\)",
    "capturing_group": r"\(\?P<\w+>|\((?!\?)",
    "plain_group": r"\(\?:",
    "end_of_group": r"\)",
    "repeat": rf"(?:[*+?]|\{{{_COUNT}(?:,{_COUNT}?)?\}})\??(?!\+)",
    "anchor": r"[$^]|\\[Ab]",
    "character": rf"{_ESCAPE}|{_CLASS}|[^\\\[(){{*+?|]",
    "alternative": r"\|",
}
_PART = "|".join(f"(?P<{kind}>{syntax})" for kind, syntax in _SHARED_SYNTAX.items())

_SPACES_ONLY_TO_PYTHON = list(b"\v\x1c\x1d\x1e\x1f")


def groups_by_arrow(values: pa.Array, pattern: re.Pattern[str]) -> list[pa.Array] | None:
    """Give an array for each group, or for the whole match if there is none. None means that Python must do it.

    The values must be clean text, so that none ends in a line break, before which only Python's `$` would match.
    """
    try:
        translation = _translate(pattern)
        if translation is None or not _reads_text_alike(values, pattern):
            return None
        matches = pc.extract_regex(values, translation)
    except pa.ArrowInvalid:  # RE2 has limits of its own, such as 1,000 repeats
        return None
    return [pc.coalesce(group, literal("")) for group in matches.flatten()]


def _translate(pattern: re.Pattern[str]) -> str | None:
    """Write a pattern for Arrow, which wants at least one group and a name for each. None means that it is not safe."""
    if not pattern.pattern.isascii():
        return None
    parts = list(re.finditer(_PART, pattern.pattern))
    is_all_shared = "".join(part.group() for part in parts) == pattern.pattern
    if not is_all_shared or _loops_on_nothing(parts):
        return None
    translation = "".join(map(_with_group_name, parts))
    if pattern.groups:
        return translation
    return f"(?P<whole>{translation})"


def _with_group_name(part: re.Match[str]) -> str:
    if part.lastgroup == "capturing_group":
        return f"(?P<at{part.start()}>"
    return part.group()


def _loops_on_nothing(parts: list[re.Match[str]]) -> bool:
    """Say whether a group that can match no text is repeated, as in `(a*)*`. The engines end that loop differently."""
    group_starts = []
    for position, (part, next_part) in enumerate(pairwise(parts)):
        if part.lastgroup in ("capturing_group", "plain_group"):
            group_starts.append(position)
        elif part.lastgroup == "end_of_group":
            start = group_starts.pop()
            is_loop = next_part.lastgroup == "repeat" and not next_part.group().startswith("?")
            if is_loop and _can_match_nothing(parts[start : position + 1]):
                return True
    return False


def _can_match_nothing(parts: list[re.Match[str]]) -> bool:
    """Try the parts on empty text. Anchors are left out, since somewhere in a real text they might hold."""
    without_anchors = "".join(part.group() for part in parts if part.lastgroup != "anchor")
    return bool(matching(texts([""]), without_anchors).all())


def _reads_text_alike(values: pa.Array, pattern: re.Pattern[str]) -> bool:
    """Say whether the engines agree on which characters of these values are letters, digits and spaces."""
    if not is_ascii(values):
        return False
    if r"\s" not in pattern.pattern.lower():
        return True
    data = bytes_of(values)
    control_characters = data[data < ord(" ")]
    return not np.isin(control_characters, _SPACES_ONLY_TO_PYTHON).any()
