"""Times as numbers. Nothing depends on the machine's time zone, and no spelling is read two ways."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import one_array, to_arrow, to_numpy
from groupaudit.arrays.text import as_text
from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap, parse_gap

Kind = Literal["number", "local", "zoned"]
_DESCRIPTIONS = {"number": "plain numbers", "local": "times with no offset", "zoned": "times with an offset"}
_TYPES: tuple[tuple[Kind, pa.DataType], ...] = (
    ("number", pa.int64()),
    ("number", pa.float64()),
    ("local", pa.timestamp("ns")),
    ("zoned", pa.timestamp("ns", "UTC")),
)
_REMEDY = "Save the times as numbers or in ISO 8601, such as 2024-01-31T09:00:00Z."


class Times(NamedTuple):
    values: NDArray[Any]
    """Nanoseconds since 1970, unless they are plain numbers."""
    known: Bools
    kind: Kind | None
    """None if no cell holds a time."""


def read_times(pieces: Sequence[Column], column: str) -> Times:
    parts = [_typed(one_array(piece), column) for piece in pieces]
    if any(part is None for part in parts):
        return _spelt_out(pa.concat_arrays([as_text(piece) for piece in pieces]), column)
    found = [part for part in parts if part is not None]
    values, known = (np.concatenate([part[i] for part in found]) for i in (0, 1))
    return Times(values, known, common_kind(found, column))


def common_kind(parts: Sequence[Times], column: str) -> Kind | None:
    kinds = sorted({part.kind for part in parts if part.kind})
    if len(kinds) > 1:
        raise AuditError(f"{column} mixes {' with '.join(_DESCRIPTIONS[kind] for kind in kinds)}", _REMEDY)
    return kinds[0] if kinds else None


def _typed(array: pa.Array, column: str) -> Times | None:
    """Numbers, timestamps and ISO 8601 text. None for any other spelling."""
    kind = array.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        choices = _TYPES[3:] if getattr(kind, "tz", None) else _TYPES[2:3]
    elif pa.types.is_floating(kind):
        choices = _TYPES[1:2]
    elif pa.types.is_integer(kind):
        choices = _TYPES[:1]
    else:
        array, choices = as_text(array), _TYPES
        array = pc.if_else(to_arrow(_holds_time(array)), array, pa.nulls(1, array.type)[0])
    for meaning, target in choices:
        try:
            array[:100].cast(target)
            cast = array.cast(target)
        except pa.ArrowInvalid:
            continue
        values = to_numpy(cast)
        known = to_numpy(cast.is_valid()) & np.isfinite(values)
        return Times(values if known.all() else np.where(known, values, 0), known, meaning if known.any() else None)
    if choices is not _TYPES:
        raise AuditError(f"{column} holds a time outside the years 1678 to 2261, or a number past 2^63", _REMEDY)
    return None


def _holds_time(text: pa.Array) -> Bools:
    lengths = to_numpy(pc.binary_length(text))
    holds: Bools = lengths > 0
    short = np.flatnonzero(holds & (lengths <= 4))
    holds[short] = ~to_numpy(
        pc.match_substring_regex(text.take(to_arrow(short)), r"(?i)^(na[nt]?|#?n/a|<na>|null|none)$")
    )
    return holds


def _spelt_out(text: pa.Array, column: str) -> Times:
    """Dates such as 31/01/2024 or Jan 31, 2024: one format must fit every value, and give only one reading."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    known = _holds_time(text)
    coded = text.filter(to_arrow(known)).dictionary_encode()
    values = pd.Series(coded.dictionary.to_pylist(), dtype=object)
    zoned = values.str.contains(r"[0-9]:[0-9.]+ ?(?:[AP]M ?)?(?:Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)$").to_numpy(bool)
    if zoned.any() and not zoned.all():
        quoted = f"{values[zoned].iloc[0]!r} and {values[~zoned].iloc[0]!r}"
        raise AuditError(f"{column} mixes times with and without an offset", _REMEDY, quoted=quoted)
    with warnings.catch_warnings(action="ignore"):
        guesses = {
            guess_datetime_format(value, dayfirst=first)
            for value in values[:: len(values) // 20 + 1]
            for first in (False, True)
        }
        # A year in front is followed by the month, and a format with no full year or no month is a guess too far.
        formats = [f for f in sorted(filter(None, guesses)) if re.search("%[mbB]", f) and "%Y" in f]
        formats = [f for f in formats if not re.match(r"%Y.?%d", f)]
        readings = [pd.to_datetime(values, format=f, errors="coerce", utc=True) for f in formats]
    whole = [reading for reading in readings if reading.notna().all()]
    if not whole:
        closest = min(readings, key=lambda reading: reading.isna().sum(), default=None)
        odd = values[(pd.to_numeric(values, errors="coerce") if closest is None else closest).isna().argmax()]
        raise AuditError(f"{column} does not hold times in one known spelling", _REMEDY, quoted=repr(odd))
    for other in whole[1:]:
        if (differs := other != whole[0]).any():
            raise AuditError(
                f"{column} could have the day or the month first", _REMEDY, quoted=repr(values[differs].iloc[0])
            )
    parsed = _typed(pa.array(whole[0]), column)
    assert parsed is not None
    times = np.zeros(len(text), np.int64)
    times[known] = parsed.values[to_numpy(coded.indices)]
    return Times(times, known, "zoned" if zoned.any() else "local")


def gap_in_units(gap: Gap, kind: Kind | None) -> int | float:
    """Give the gap in the unit of a column's `Times.values`. Real times need a unit, and plain numbers take none."""
    if gap.amount == 0 or kind is None:
        return gap.amount
    cause = f"--embargo {gap.text} does not suit a column of {_DESCRIPTIONS[kind]}"
    if kind == "number" and gap.has_unit:
        raise AuditError(cause, "Give a plain number, in the column's own unit.")
    if kind != "number" and not gap.has_unit:
        raise AuditError(cause, f"Add a unit, as in {gap.text}d or {gap.text}min.")
    return gap.amount


def read_gap(text: str | None, kind: Kind | None) -> int | float:
    """Parse a gap, and give it in the unit of a column of this kind."""
    return gap_in_units(parse_gap(text), kind)


def show_time(kind: Kind | None, value: int | float) -> str:
    if kind == "number":
        return str(value).removesuffix(".0")
    text = str(np.datetime_as_string(np.datetime64(int(value), "ns"))).rstrip("0").removesuffix(".")
    return f"{text}Z" if kind == "zoned" else text.removesuffix("T00:00:00")
