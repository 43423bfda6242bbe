"""Read times as numbers. Nothing depends on the machine's time zone, and no spelling is read in two ways."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import one_array, take, to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching
from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap, parse_gap

Kind = Literal["number", "local", "zoned"]
"""What a column of times holds. Times of different kinds cannot be compared."""

_DESCRIPTIONS = {"number": "plain numbers", "local": "times with no offset", "zoned": "times with an offset"}
_REMEDY = "Save the times as numbers or in ISO 8601, such as 2024-01-31T09:00:00Z."

_NO_TIME = r"(?i)^(na[nt]?|#?n/a|<na>|null|none)$"
_LONGEST_NO_TIME = len("null")
_TRIAL_CELLS = 100


class Times(NamedTuple):
    """A column of times."""

    values: NDArray[Any]
    """Nanoseconds since 1970, unless they are plain numbers. An unknown time is 0."""
    known: Bools
    """Whether each cell holds a time."""
    kind: Kind | None
    """None if no cell holds a time."""


class _TimeType(NamedTuple):
    """An Arrow type that cells can be cast to, and the kind of time that they then are."""

    arrow_type: pa.DataType
    kind: Kind


_INTEGER = _TimeType(pa.int64(), "number")
_FLOAT = _TimeType(pa.float64(), "number")
_LOCAL = _TimeType(pa.timestamp("ns"), "local")
_ZONED = _TimeType(pa.timestamp("ns", "UTC"), "zoned")


def read_times(pieces: Sequence[Column], column: str) -> Times:
    """Read the pieces of a column of times as one. `column` is its name, for errors."""
    attempts = [_read_standard(one_array(piece), column) for piece in pieces]
    parts = [times for times in attempts if times is not None]
    if len(parts) < len(pieces):
        return _read_written_dates(pa.concat_arrays([as_text(piece) for piece in pieces]), column)
    return Times(
        values=np.concatenate([part.values for part in parts]),
        known=np.concatenate([part.known for part in parts]),
        kind=common_kind(parts, column),
    )


def common_kind(parts: Sequence[Times], column: str) -> Kind | None:
    """Give the kind of time that all the parts hold, or None if they hold no time. A mixture is an error."""
    kinds = sorted({part.kind for part in parts if part.kind})
    if not kinds:
        return None
    if len(kinds) > 1:
        mixture = " with ".join(_DESCRIPTIONS[kind] for kind in kinds)
        raise AuditError(f"{column} mixes {mixture}", _REMEDY)
    return kinds[0]


def _read_standard(array: pa.Array, column: str) -> Times | None:
    """Read numbers, timestamps and ISO 8601 text. None means that the text is spelt in some other way."""
    time_type = _declared_type(array.type)
    if time_type is not None:
        return _read_declared(array, time_type, column)
    text = as_text(array)
    null = pa.nulls(1, text.type)[0]
    text = pc.if_else(to_arrow(_holds_time(text)), text, null)
    for time_type in (_INTEGER, _FLOAT, _LOCAL, _ZONED):
        times = _try_cast(text, time_type)
        if times is not None:
            return times
    return None


def _declared_type(arrow_type: pa.DataType) -> _TimeType | None:
    """Say how to read a column whose type tells. None means that it must be read as text."""
    if pa.types.is_timestamp(arrow_type) and arrow_type.tz:
        return _ZONED
    if pa.types.is_timestamp(arrow_type) or pa.types.is_date(arrow_type):
        return _LOCAL
    if pa.types.is_floating(arrow_type):
        return _FLOAT
    if pa.types.is_integer(arrow_type):
        return _INTEGER
    return None


def _read_declared(array: pa.Array, time_type: _TimeType, column: str) -> Times:
    """Read cells that are times or numbers already, and so can fail only by being out of range."""
    times = _try_cast(array, time_type)
    if times is None:
        raise AuditError(f"{column} holds a time outside the years 1678 to 2261, or a number past 2^63", _REMEDY)
    return times


def _try_cast(array: pa.Array, time_type: _TimeType) -> Times | None:
    """Read every cell as one type, or give None if any does not fit it."""
    try:
        array[:_TRIAL_CELLS].cast(time_type.arrow_type)  # a cast that fails is slow, so fail on a few cells if possible
        cast = array.cast(time_type.arrow_type)
    except pa.ArrowInvalid:
        return None
    values = to_numpy(cast)
    known = to_numpy(cast.is_valid()) & np.isfinite(values)
    if not known.all():
        values = np.where(known, values, 0)
    return Times(values=values, known=known, kind=time_type.kind if known.any() else None)


def _holds_time(text: pa.Array) -> Bools:
    """Flag the cells that are neither empty nor a word such as NaT or null."""
    lengths = to_numpy(pc.binary_length(text))
    holds_time: Bools = lengths > 0
    short = np.flatnonzero(holds_time & (lengths <= _LONGEST_NO_TIME))
    holds_time[short] = ~matching(take(text, short), _NO_TIME)
    return holds_time


def _read_written_dates(text: pa.Array, column: str) -> Times:
    """Read dates such as 31/01/2024 or Jan 31, 2024. Each distinct spelling is parsed once."""
    from groupaudit.columns import written_dates  # it imports pandas

    known = _holds_time(text)
    coded = text.filter(to_arrow(known)).dictionary_encode()
    parsed = written_dates.parse(coded.dictionary, column=column, remedy=_REMEDY)
    distinct_times = _read_declared(parsed.in_utc, _ZONED, column)
    values = np.zeros(len(text), np.int64)
    values[known] = distinct_times.values[to_numpy(coded.indices)]
    return Times(values=values, known=known, kind="zoned" if parsed.has_offsets else "local")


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
    """Write a time for a report, with no needless zeros.

    >>> show_time("local", 0), show_time("zoned", 1_500_000_000), show_time("number", 3.0)
    ('1970-01-01', '1970-01-01T00:00:01.5Z', '3')
    """
    if kind == "number":
        return str(value).removesuffix(".0")
    to_the_nanosecond = str(np.datetime_as_string(np.datetime64(int(value), "ns")))
    text = to_the_nanosecond.rstrip("0").removesuffix(".")
    if kind == "zoned":
        return f"{text}Z"
    return text.removesuffix("T00:00:00")
