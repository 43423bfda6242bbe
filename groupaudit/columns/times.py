"""Read times as numbers. Nothing depends on the machine's time zone, and no spelling is read in two ways."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from groupaudit.arrays import Bools, Column
from groupaudit.arrays.bridge import one_array, take, to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching
from groupaudit.columns import numeric_dates
from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap

Kind = Literal["number", "local", "zoned"]
"""What a column of times holds. Times of different kinds cannot be compared."""

_DESCRIPTIONS = {"number": "plain numbers", "local": "dates or times with no offset", "zoned": "times with an offset"}
_REMEDY = "Save the times in ISO 8601, such as 2024-01-31T09:00:00Z, or as a count of days or seconds."

_NO_TIME = r"(?i)^(na[nt]?|#?n/a|<na>|null|none|\.)$"
_LONGEST_NO_TIME = len("null")
_TRIAL_CELLS = 100

_NANOSECOND = 1
_MICROSECOND = 10**3
_NANOSECONDS_IN = {"ns": _NANOSECOND, "us": _MICROSECOND, "ms": 10**6, "s": 10**9, "day": 86_400 * 10**9}
_LARGEST_COUNT = 2**63 - 1
_FOREVER = 2**62
"""In microseconds, a time some 146,000 years from now. Any later time is cut back to it."""
_INFINITIES = {"infinity": _FOREVER, "-infinity": -_FOREVER}
"""How Postgres and DuckDB write an open end and an open start."""
_RECENT_DATES = {
    "a spreadsheet's days": (29_000, 59_000),
    "dates like 20240131": (1980e4, 2060e4),
    "seconds": (0.3e9, 2.9e9),
    "milliseconds": (0.3e12, 2.9e12),
    "microseconds": (0.3e15, 2.9e15),
    "nanoseconds": (0.3e18, 2.9e18),
}
"""The numbers that stand for the years from about 1980 to 2060, in each unit."""

_DIGITS_PAST_MICROSECONDS = r"(\.[0-9]{6})[0-9]+"


class Times(NamedTuple):
    """A column of times."""

    values: NDArray[Any]
    """Ticks since 1970, unless they are plain numbers. An unknown time is 0."""
    known: Bools
    """Whether each cell holds a time."""
    kind: Kind | None
    """None if no cell holds a time."""
    tick: int = _NANOSECOND
    """The nanoseconds in a tick. It is a microsecond if nanoseconds, which span only 1678 to 2261, would wrap round."""


def read_times(pieces: Sequence[Column], column: str, *, embargo: Gap | None = None) -> Times:
    """Read the pieces of a column of times as one. `column` is its name, for errors.

    Dates such as 20240131 stay numbers, which is how locks hash them, unless there is an `embargo` to add to them.
    """
    times = _read_pieces(pieces, column)
    if times.kind != "number":
        return times
    has_embargo = embargo is not None and embargo.amount != 0
    dates = numeric_dates.in_iso(pieces, column=column, has_embargo=has_embargo, remedy=_REMEDY)
    if dates is None:
        return times
    return _read_pieces([dates], column)


def _read_pieces(pieces: Sequence[Column], column: str) -> Times:
    attempts = [_read_standard(one_array(piece), column) for piece in pieces]
    parts = with_one_tick([times for times in attempts if times is not None])
    if len(parts) < len(pieces):
        return _read_written_dates(pa.concat_arrays([as_text(piece) for piece in pieces]), column)
    return Times(
        values=np.concatenate([part.values for part in parts]),
        known=np.concatenate([part.known for part in parts]),
        kind=common_kind(parts, column),
        tick=parts[0].tick,
    )


def with_one_tick(parts: Sequence[Times]) -> list[Times]:
    """Count all the parts in the longest tick of any. Rounding down may make two times tie, but never swaps them."""
    if all(part.tick == _NANOSECOND for part in parts):
        return list(parts)
    return [part._replace(values=part.values // (_MICROSECOND // part.tick), tick=_MICROSECOND) for part in parts]


def common_kind(parts: Sequence[Times], column: str) -> Kind | None:
    """Give the kind of time that all the parts hold, or None if they hold no time. A mixture is an error."""
    kinds = sorted({part.kind for part in parts if part.kind})
    if not kinds:
        return None
    if len(kinds) > 1:
        mixture = " with ".join(_DESCRIPTIONS[kind] for kind in kinds)
        raise AuditError(f"{column} mixes {mixture}", _REMEDY)
    return kinds[0]


def refuse_mixed_units(parts: Sequence[Times], column: str) -> None:
    """Refuse numbers that are recent dates in two units, with nothing between them, as a count would have."""
    numbers = np.concatenate([part.values for part in parts])
    latest = numbers.max(initial=0)
    earliest = numbers[numbers > 0].min(initial=latest)
    units = [unit for unit, (low, high) in _RECENT_DATES.items() if earliest <= high and latest >= low]
    if len(units) < 2:
        return
    found = [unit for unit in units if _any_between(numbers, *_RECENT_DATES[unit])]
    for smaller, larger in pairwise(found):
        if not _any_between(numbers, _RECENT_DATES[smaller][1], _RECENT_DATES[larger][0]):
            raise AuditError(f"{column} seems to mix {smaller} with {larger}", _REMEDY)


def _any_between(numbers: NDArray[Any], low: float, high: float) -> bool:
    return bool(((numbers > low) & (numbers < high)).any())


def _read_standard(array: pa.Array, column: str) -> Times | None:
    """Read numbers, timestamps and ISO 8601 text. None means that the text is spelt in some other way."""
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
        return _read_timestamps(array)
    if pa.types.is_floating(array.type):
        return _read_numbers(array.cast(pa.float64()))
    if pa.types.is_integer(array.type):
        integers = _try_cast(array, pa.int64())
        if integers is None:
            raise AuditError(f"{column} holds a number past 2^63", _REMEDY)
        return _read_numbers(integers)

    text = as_text(array)
    text = _with_nulls(text, keep=_holds_time(text))
    numbers = _try_cast(text, pa.int64(), pa.float64())
    if numbers is not None:
        return _read_numbers(numbers)
    return _read_iso(text) or _read_iso_with_infinities(text)


def _with_nulls(text: pa.Array, *, keep: Bools) -> pa.Array:
    null = pa.nulls(1, text.type)[0]
    return pc.if_else(to_arrow(keep), text, null)


def _try_cast(array: pa.Array, *arrow_types: pa.DataType) -> pa.Array | None:
    """Cast to the first type that every cell fits, or give None if there is none."""
    for arrow_type in arrow_types:
        with suppress(pa.ArrowInvalid):
            array[:_TRIAL_CELLS].cast(arrow_type)  # a cast that fails is slow, so fail on a few cells if possible
            return array.cast(arrow_type)
    return None


def _read_numbers(numbers: pa.Array, kind: Kind = "number") -> Times:
    """Read the numbers that an array stores, as times of this kind."""
    values = to_numpy(numbers)
    known = to_numpy(numbers.is_valid()) & np.isfinite(values)
    if not known.all():
        values = np.where(known, values, 0)
    return Times(values=values, known=known, kind=kind if known.any() else None)


def _read_timestamps(array: pa.Array) -> Times:
    """Read timestamps or dates of any unit: in nanoseconds if they all fit, and otherwise in microseconds."""
    is_zoned = pa.types.is_timestamp(array.type) and array.type.tz
    times = _read_numbers(array, kind="zoned" if is_zoned else "local")
    counts = times.values.astype(np.int64, copy=False)
    unit = _NANOSECONDS_IN[_unit_of(array.type)]
    if unit == _NANOSECOND or _are_within(counts, _LARGEST_COUNT // unit):
        return times._replace(values=counts * unit)
    ticks_in_unit = unit // _MICROSECOND
    farthest = _FOREVER // ticks_in_unit
    return times._replace(values=counts.clip(-farthest, farthest) * ticks_in_unit, tick=_MICROSECOND)


def _unit_of(arrow_type: pa.DataType) -> str:
    if pa.types.is_date32(arrow_type):
        return "day"
    if pa.types.is_date64(arrow_type):
        return "ms"
    return str(arrow_type.unit)


def _are_within(counts: NDArray[Any], limit: int) -> bool:
    return bool(-limit <= counts.min(initial=0) and counts.max(initial=0) <= limit)


def _read_iso(text: pa.Array) -> Times | None:
    """Read ISO 8601. Microseconds come first, since they hold any year, and so show whether nanoseconds are safe."""
    stamps = _try_timestamps(text, "us")
    if stamps is not None:
        return _read_timestamps(stamps)
    stamps = _try_timestamps(pc.replace_substring_regex(text, _DIGITS_PAST_MICROSECONDS, r"\1"), "us")
    if stamps is None:
        return None
    rounded = _read_timestamps(stamps)
    if rounded.tick != _NANOSECOND:
        return rounded
    stamps = _try_timestamps(text, "ns")
    return None if stamps is None else _read_timestamps(stamps)


def _try_timestamps(text: pa.Array, unit: str) -> pa.Array | None:
    return _try_cast(text, pa.timestamp(unit), pa.timestamp(unit, "UTC"))


def _read_iso_with_infinities(text: pa.Array) -> Times | None:
    """Read ISO 8601 among which some cells say `infinity` or `-infinity`."""
    infinities = np.zeros(len(text), np.int64)
    for word, microseconds in _INFINITIES.items():
        infinities[matching(text, f"(?i)^{word}$")] = microseconds
    is_infinite = infinities != 0
    if not is_infinite.any():
        return None
    finite = _read_iso(_with_nulls(text, keep=~is_infinite))
    if finite is None:
        return None
    finite, infinite = with_one_tick([finite, Times(infinities, known=is_infinite, kind=None, tick=_MICROSECOND)])
    return finite._replace(values=finite.values + infinite.values, known=finite.known | infinite.known)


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
    distinct_times = _read_timestamps(parsed.in_utc)
    values = np.zeros(len(text), np.int64)
    values[known] = distinct_times.values[to_numpy(coded.indices)]
    return Times(values=values, known=known, kind="zoned" if parsed.has_offsets else "local", tick=distinct_times.tick)


def gap_in_units(gap: Gap, kind: Kind | None, tick: int = _NANOSECOND) -> int | float:
    """Give the gap in the unit of a column's `Times.values`. Real times need a unit, and plain numbers take none."""
    if gap.amount == 0 or kind is None:
        return gap.amount
    cause = f"--embargo {gap.text} does not suit a column of {_DESCRIPTIONS[kind]}"
    if kind == "number" and gap.has_unit:
        raise AuditError(cause, "Give a plain number, in the column's own unit.")
    if kind != "number" and not gap.has_unit:
        raise AuditError(cause, f"Add a unit, as in {gap.text}d or {gap.text}min.")
    if tick == _NANOSECOND:
        return gap.amount
    return math.ceil(Fraction(gap.amount) / tick)


def show_time(kind: Kind | None, value: int | float, *, tick: int = _NANOSECOND) -> str:
    """Write a time for a report, with no needless zeros.

    >>> show_time("local", 0), show_time("zoned", 1_500_000_000), show_time("number", 3.0)
    ('1970-01-01', '1970-01-01T00:00:01.5Z', '3')
    """
    if kind == "number":
        return str(value).removesuffix(".0")
    if tick == _MICROSECOND and abs(value) > _FOREVER // 2:
        return "infinity" if value > 0 else "-infinity"
    moment = np.array(int(value), "datetime64[ns]" if tick == _NANOSECOND else "datetime64[us]")
    text = str(np.datetime_as_string(moment)).rstrip("0").removesuffix(".")
    if kind == "zoned":
        return f"{text}Z"
    return text.removesuffix("T00:00:00")
