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
from groupaudit.arrays.bridge import TEXT, one_array, to_arrow, to_numpy
from groupaudit.arrays.text import as_text, matching
from groupaudit.columns.dates import REMEDY, numbers_in_iso, parse_written
from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap

Kind = Literal["number", "local", "zoned"]
"""What a column of times holds. Times of different kinds cannot be compared."""

_DESCRIPTIONS = {"number": "plain numbers", "local": "dates or times with no offset", "zoned": "times with an offset"}

_NO_TIME = r"(?i)^(na[nt]?|#?n/a|<na>|null|none|\.|)$"
_TRIAL_CELLS = 100

_NANOSECOND = 1
_MICROSECOND = 10**3
_NANOSECONDS_IN = {
    "ns": _NANOSECOND,
    "us": _MICROSECOND,
    "ms": 10**6,
    "s": 10**9,
    "date64[ms]": 10**6,
    "date32[day]": 86_400 * 10**9,
}
_LARGEST_COUNT = 2**63 - 1
_FOREVER = 2**62
"""In microseconds, a time some 146,000 years from now. Any later time is cut back to it."""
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


def read_times(pieces: Sequence[Column], column: str, embargo: Gap | None) -> Times:
    """Read the pieces of a column of times as one. `column` is its name, for errors.

    Dates such as 20240131 stay numbers, which is how locks hash them, unless there is an `embargo` to add to them.
    """
    times = _read_pieces(pieces, column)
    if times.kind != "number":
        return times
    dates = numbers_in_iso(pieces, column, has_embargo=bool(embargo and embargo.amount))
    return times if dates is None else _read_pieces([dates], column)


def _read_pieces(pieces: Sequence[Column], column: str) -> Times:
    """Read each piece by its own type. If any is text in another spelling than ISO 8601, one format must fit all."""
    parts = []
    for piece in pieces:
        part = _read_standard(one_array(piece), column)
        if part is None:
            coded = _as_text_or_null(pa.concat_arrays(list(map(as_text, pieces)))).dictionary_encode()
            return _read_timestamps(parse_written(coded.dictionary, column).take(coded.indices))
        parts.append(part)
    return end_to_end(parts, column)


def end_to_end(parts: Sequence[Times], column: str) -> Times:
    """Join times of one kind, in the longest tick of any. Rounding down may make two tie, but never swaps them."""
    kinds = sorted({part.kind for part in parts if part.kind})
    if len(kinds) > 1:
        raise AuditError(f"{column} mixes {' with '.join(_DESCRIPTIONS[kind] for kind in kinds)}", REMEDY)
    tick = max(part.tick for part in parts)
    values = np.concatenate([part.values if part.tick == tick else part.values // tick for part in parts])
    return Times(values, np.concatenate([part.known for part in parts]), kinds[0] if kinds else None, tick)


def refuse_mixed_units(numbers: NDArray[Any], column: str) -> None:
    """Refuse numbers that are recent dates in two units, with nothing between them, as a count would have."""

    def any_between(low: float, high: float) -> bool:
        return bool(((numbers > low) & (numbers < high)).any())

    found = [unit for unit, span in _RECENT_DATES.items() if any_between(*span)]
    for smaller, larger in pairwise(found):
        if not any_between(_RECENT_DATES[smaller][1], _RECENT_DATES[larger][0]):
            raise AuditError(f"{column} seems to mix {smaller} with {larger}", REMEDY)


def _read_standard(array: pa.Array, column: str) -> Times | None:
    """Read numbers, timestamps and ISO 8601 text. None means that the text is spelt in some other way."""
    if pa.types.is_timestamp(array.type) or pa.types.is_date(array.type):
        return _read_timestamps(array)
    if pa.types.is_floating(array.type):
        return _read_numbers(array.cast(pa.float64()))
    if pa.types.is_integer(array.type):
        integers = _try_cast(array, pa.int64())
        if integers is None:
            raise AuditError(f"{column} holds a number past 2^63", REMEDY)
        return _read_numbers(integers)

    text = _as_text_or_null(array)
    numbers = _try_cast(text, pa.int64(), pa.float64())
    if numbers is not None:
        return _read_numbers(numbers)
    return _read_iso(text) or _read_iso_with_infinities(text)


def _as_text_or_null(array: pa.Array) -> pa.Array:
    """Give cells as text, with a null for each that is empty or is a word such as NaT."""
    text = as_text(array)
    return _with_nulls(text, matching(text, _NO_TIME))


def _with_nulls(text: pa.Array, is_null: Bools) -> pa.Array:
    return pc.if_else(to_arrow(is_null), pa.nulls(1, TEXT)[0], text)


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
    return Times(np.where(known, values, 0), known, kind if known.any() else None)


def _read_timestamps(array: pa.Array) -> Times:
    """Read timestamps or dates of any unit: in nanoseconds if they all fit, and otherwise in microseconds."""
    times = _read_numbers(array, kind="zoned" if getattr(array.type, "tz", None) else "local")
    counts = times.values.astype(np.int64, copy=False)
    unit = _NANOSECONDS_IN[array.type.unit if pa.types.is_timestamp(array.type) else str(array.type)]
    limit = _LARGEST_COUNT // unit
    if unit == _NANOSECOND or -limit <= counts.min(initial=0) <= counts.max(initial=0) <= limit:
        return times._replace(values=counts * unit)
    ticks_in_unit = unit // _MICROSECOND
    farthest = _FOREVER // ticks_in_unit
    return times._replace(values=counts.clip(-farthest, farthest) * ticks_in_unit, tick=_MICROSECOND)


def _read_iso(text: pa.Array) -> Times | None:
    """Read ISO 8601. Microseconds come first, since they hold any year, and so show whether nanoseconds are safe."""

    def read(spellings: pa.Array, unit: str) -> Times | None:
        stamps = _try_cast(spellings, pa.timestamp(unit), pa.timestamp(unit, "UTC"))
        return None if stamps is None else _read_timestamps(stamps)

    times = read(text, "us")
    if times:
        return times
    rounded = read(pc.replace_substring_regex(text, _DIGITS_PAST_MICROSECONDS, r"\1"), "us")
    return read(text, "ns") if rounded and rounded.tick == _NANOSECOND else rounded


def _read_iso_with_infinities(text: pa.Array) -> Times | None:
    """Read ISO 8601 among which some cells say `infinity` or `-infinity`, as Postgres and DuckDB write an open end."""
    is_late = matching(text, "(?i)^infinity$")
    is_early = matching(text, "(?i)^-infinity$")
    is_infinite = is_late | is_early
    finite = _read_iso(_with_nulls(text, is_infinite)) if is_infinite.any() else None
    if finite is None:
        return None
    microseconds = finite.values // (_MICROSECOND // finite.tick)
    values = np.select([is_late, is_early], [_FOREVER, -_FOREVER], microseconds)
    return Times(values, finite.known | is_infinite, finite.kind, _MICROSECOND)


def gap_in_units(gap: Gap, kind: Kind | None, tick: int = _NANOSECOND) -> int | float:
    """Give the gap in the unit of a column's `Times.values`. Real times need a unit, and plain numbers take none."""
    if gap.amount == 0 or kind is None:
        return gap.amount
    cause = f"--embargo {gap.text} does not suit a column of {_DESCRIPTIONS[kind]}"
    if kind == "number" and gap.has_unit:
        raise AuditError(cause, "Give a plain number, in the column's own unit.")
    if kind != "number" and not gap.has_unit:
        raise AuditError(cause, f"Add a unit, as in {gap.text}d or {gap.text}min.")
    return gap.amount if tick == _NANOSECOND else math.ceil(Fraction(gap.amount) / tick)


def show_time(kind: Kind | None, value: int | float, tick: int = _NANOSECOND) -> str:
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
    return f"{text}Z" if kind == "zoned" else text.removesuffix("T00:00:00")
