"""Quotes that Spark and R escape with a backslash, where other writers double them."""

import re

import numpy as np
import pyarrow as pa

from groupaudit.arrays.bridge import text_from
from groupaudit.arrays.text import matching
from groupaudit.formats.records import QUOTED

_ESCAPED_QUOTE = b'\\"'
_QUOTED_WITH_ESCAPES = r'"(?:[^"\\]|\\[\s\S])*"'
_ESCAPE = re.compile(rb'\\(["\\])')
_MEANINGS = {b'"': b'""', b"\\": b"\\"}


def with_quotes_doubled(rows: bytes, delimiter: str) -> bytes | None:
    """Rewrite rows as ordinary CSV, if they make sense only with a backslash as the escape. Otherwise return None."""
    if _ESCAPED_QUOTE not in rows:
        return None
    text = text_from(np.array([0, len(rows)]), rows)
    if is_well_quoted(text, delimiter) or not is_well_quoted(text, delimiter, quoted=_QUOTED_WITH_ESCAPES):
        return None
    return re.sub(_QUOTED_WITH_ESCAPES.encode(), _unescaped, rows)


def is_well_quoted(text: pa.Array, delimiter: str, *, quoted: str = QUOTED) -> bool:
    """Tell whether each cell is either quoted from end to end, or has no quote."""
    cell = f'(?:{quoted}|[^"{delimiter}\r\n]*)'
    return bool(matching(text, f"^{cell}(?:[{delimiter}\r\n]{cell})*$").all())


def _unescaped(cell: re.Match[bytes]) -> bytes:
    return _ESCAPE.sub(lambda escape: _MEANINGS[escape[1]], cell[0])
