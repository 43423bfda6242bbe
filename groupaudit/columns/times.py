"""Read times as numbers. Nothing depends on the machine's time zone, and no spelling is read in two ways."""

import math
import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from groupaudit.arrays import MAX_INT64, Array, Bools, Column, TextArray
from groupaudit.arrays.bridge import choose, filtered, is_valid, one_array, to_numpy
from groupaudit.arrays.text import as_text, byte_lengths, matching, rewritten
from groupaudit.errors import AuditError
from groupaudit.model.gap import NANOSECONDS_IN, Gap

Kind = Literal["number", "local", "zoned"]
"""What a column of times holds. Times of different kinds cannot be compared."""

_REMEDY = "Save the times in ISO 8601, such as 2024-01-31T09:00:00Z, or as a count of days or seconds."
_DESCRIPTIONS = {"number": "plain numbers", "local": "dates or times with no offset", "zoned": "times with an offset"}

_NO_TIME = r"(?i)^(na[nt]?|#?n/a|<na>|null|none|\.|)$"
_LONGEST_NO_TIME = 4
_TRIAL_CELLS = 100

_NANOSECOND = 1
_MICROSECOND = 10**3
_UNITS_OF_DATES = {pa.date32(): "day", pa.date64(): "ms"}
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

    values: Array
    """Ticks since 1970, unless they are plain numbers. An unknown time is 0."""
    known: Bools
    """Whether each cell holds a time."""
    kind: Kind | None
    """None if no cell holds a time."""
    tick: int = _NANOSECOND
    """The nanoseconds in a tick. It is a microsecond if nanoseconds, which span only 1678 to 2261, would wrap round."""


def read_times(pieces: Sequence[Column], column: str, embargo: Gap) -> Times:
    """Read the pieces of a column of times as one. `column` is its name, for errors.

    Dates such as 20240131 stay numbers, which is how locks hash them, unless there is an `embargo` to add to them.
    Counting with such numbers goes wrong: 20240201 is 70 more than 20240131, and 01022024 is less than 31012024.
    Dates that can be neither compared nor read are an error.
    """
    times = _read_pieces(pieces, column)
    # A few cells rule most columns of plain numbers out, and spelling every number takes long.
    trials = (_without_blanks(as_text(piece.drop_null()[:_TRIAL_CELLS])) for piece in pieces)
    if times.kind != "number" or all(len(trial) and not _written_as(_ANY_LAYOUT, trial).any() for trial in trials):
        return times
    text = pa.concat_arrays(map(as_text, pieces))
    layout = _layout_of(_without_blanks(text.unique()))
    if layout is None or (layout in _IN_ORDER and not embargo.amount):
        return times
    if layout not in _READABLE:
        raise AuditError(
            f"{column} seems to hold dates written like {layout}, which cannot be counted as numbers", _REMEDY
        )
    in_iso = pc.replace_substring_regex(text, f"^{_READABLE[layout]}$", _AS_ISO[layout])
    return _read_pieces([in_iso], column)


def _read_pieces(pieces: Sequence[Column], column: str) -> Times:
    """Read each piece by its own type. If any is text in another spelling than ISO 8601, one format must fit all."""
    parts = []
    for piece in pieces:
        part = _read_standard(one_array(piece), column)
        if part is None:
            coded = _as_text_or_null(pa.concat_arrays(map(as_text, pieces))).dictionary_encode()
            return _read_timestamps(_parse_written(coded.dictionary, column).take(coded.indices))
        parts.append(part)
    return end_to_end(parts, column)


def end_to_end(parts: Sequence[Times], column: str) -> Times:
    """Join times of one kind, in the longest tick of any. Rounding down may make two tie, but never swaps them."""
    kinds = sorted({part.kind for part in parts if part.kind})
    if len(kinds) > 1:
        raise AuditError(f"{column} mixes {' with '.join(_DESCRIPTIONS[kind] for kind in kinds)}", _REMEDY)
    tick = max(part.tick for part in parts)
    values = np.concatenate([part.values if part.tick == tick else part.values // tick for part in parts])
    return Times(values, np.concatenate([part.known for part in parts]), kinds[0] if kinds else None, tick)


def refuse_mixed_units(numbers: Array, column: str) -> None:
    """Refuse numbers that are recent dates in two units, with nothing between them, as a count would have."""

    def any_between(low: float, high: float) -> bool:
        return bool(((numbers > low) & (numbers < high)).any())

    found = [unit for unit, span in _RECENT_DATES.items() if any_between(*span)]
    for smaller, larger in pairwise(found):
        if not any_between(_RECENT_DATES[smaller][1], _RECENT_DATES[larger][0]):
            raise AuditError(f"{column} seems to mix {smaller} with {larger}", _REMEDY)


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

    text = _as_text_or_null(array)
    numbers = _try_cast(text, pa.int64(), pa.float64())
    if numbers is not None:
        return _read_numbers(numbers)
    return _read_iso(text) or _read_iso_with_infinities(text)


def _as_text_or_null(array: pa.Array) -> TextArray:
    """Give cells as text, with a null for each that is empty or is a word such as NaT."""
    text = as_text(array)
    is_short = byte_lengths(text) <= _LONGEST_NO_TIME
    return rewritten(text, is_short, lambda words: choose(matching(words, _NO_TIME), pa.NA, words))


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
    known = is_valid(numbers) & np.isfinite(values)
    return Times(np.where(known, values, 0), known, kind if known.any() else None)


def _read_timestamps(array: pa.Array) -> Times:
    """Read timestamps or dates of any unit: in nanoseconds if they all fit, and otherwise in microseconds."""
    times = _read_numbers(array, kind="zoned" if getattr(array.type, "tz", None) else "local")
    counts = times.values.astype(np.int64, copy=False)
    unit = NANOSECONDS_IN[_UNITS_OF_DATES.get(array.type) or array.type.unit]
    limit = MAX_INT64 // unit
    if unit == _NANOSECOND or -limit <= counts.min(initial=0) <= counts.max(initial=0) <= limit:
        return times._replace(values=counts * unit)
    ticks_in_unit = unit // _MICROSECOND
    farthest = _FOREVER // ticks_in_unit
    return times._replace(values=counts.clip(-farthest, farthest) * ticks_in_unit, tick=_MICROSECOND)


def _read_iso(text: TextArray) -> Times | None:
    """Read ISO 8601. Microseconds come first, since they hold any year, and so show whether nanoseconds are safe."""

    def read(spellings: TextArray, unit: str) -> Times | None:
        stamps = _try_cast(spellings, pa.timestamp(unit), pa.timestamp(unit, "UTC"))
        return None if stamps is None else _read_timestamps(stamps)

    times = read(text, "us")
    if times:
        return times
    rounded = read(pc.replace_substring_regex(text, _DIGITS_PAST_MICROSECONDS, r"\1"), "us")
    return read(text, "ns") if rounded and rounded.tick == _NANOSECOND else rounded


def _read_iso_with_infinities(text: TextArray) -> Times | None:
    """Read ISO 8601 among which some cells say `infinity` or `-infinity`, as Postgres and DuckDB write an open end."""
    is_late = matching(text, "(?i)^infinity$")
    is_early = matching(text, "(?i)^-infinity$")
    is_infinite = is_late | is_early
    finite = _read_iso(choose(is_infinite, pa.NA, text)) if is_infinite.any() else None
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
    moment = np.datetime64(int(value), "ns" if tick == _NANOSECOND else "us")
    text = str(moment).rstrip("0").removesuffix(".")
    return f"{text}Z" if kind == "zoned" else text.removesuffix("T00:00:00")


# Dates that are written as numbers, such as 20240131

_YEAR = "((?:19|20)[0-9]{2}|9999)"
_SHORT_YEAR = "[0-9]{2}"
_MONTH = "(0[1-9]|1[0-2])"
_DAY = "(0[1-9]|[12][0-9]|3[01])"
_HOUR = "([01][0-9]|2[0-3])"
_SIXTIETHS = "([0-5][0-9])"
_WEEK = "(?:0[1-9]|[1-4][0-9]|5[0-3])"
_DAY_OF_YEAR = "(?:00[1-9]|0[1-9][0-9]|[12][0-9]{2}|3[0-5][0-9]|36[0-6])"
# A number loses the zero at its front, and a fraction the zero at its end.
_LEADING_DAY = "(?:0?[1-9]|[12][0-9]|3[01])"
_LEADING_MONTH = "(?:0?[1-9]|1[0-2])"
_MONTH_AS_FRACTION = "(?:0[1-9]|1[0-2]?)"

# A layout is named by an example of it.
_READABLE = {
    "20240131": f"{_YEAR}{_MONTH}{_DAY}",
    "2024013109": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}",
    "202401310930": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTIETHS}",
    "20240131093000": f"{_YEAR}{_MONTH}{_DAY}{_HOUR}{_SIXTIETHS}{_SIXTIETHS}",
    "202401": f"{_YEAR}{_MONTH}",
}
_AS_ISO = {
    "20240131": r"\1-\2-\3",
    "2024013109": r"\1-\2-\3T\4",
    "202401310930": r"\1-\2-\3T\4:\5",
    "20240131093000": r"\1-\2-\3T\4:\5:\6",
    "202401": r"\1-\2-01",
}
_LAYOUTS = {
    **_READABLE,
    "20240131 beside 202401310930": "|".join(_READABLE.values()),
    "240131": f"{_SHORT_YEAR}{_MONTH}{_DAY}",
    "202452": f"{_YEAR}{_WEEK}",
    "2024366": f"{_YEAR}{_DAY_OF_YEAR}",
    "2024.01": rf"{_YEAR}\.{_MONTH_AS_FRACTION}",
    "01.2024": rf"{_LEADING_MONTH}\.{_YEAR}",
    "31012024": f"{_LEADING_DAY}{_MONTH}{_YEAR}",
    "01312024": f"{_LEADING_MONTH}{_DAY}{_YEAR}",
}
"""The pattern of each layout. The first that fits is taken."""
_IN_ORDER = {*_READABLE, "240131", "202452", "2024366", "2024.01"}
"""The layouts in which a later date is always a larger number."""
_YEAR_LAST = {"310124": f"{_LEADING_DAY}{_MONTH}{_SHORT_YEAR}", "013124": f"{_LEADING_MONTH}{_DAY}{_SHORT_YEAR}"}
_UNPADDED_MONTHS = rf"{_YEAR}\.(?:[1-9]|1[0-2])"
_ANY_LAYOUT = "|".join([*_LAYOUTS.values(), *_YEAR_LAST.values(), _UNPADDED_MONTHS])

_NO_DATE = "|0|-1|9+|[^0-9]+"
_LEAST_FITTING_SHARE = 0.9
"""A few mistyped dates do not make a column one of plain numbers."""


def _layout_of(spellings: TextArray) -> str | None:
    """Name the layout that distinct numbers have, if any.

    One of six digits that ends in the year counts only if the numbers are out of order by it. Where the year could be
    at either end, it is at the one that varies less.
    """

    def fits(pattern: str) -> bool:
        return len(spellings) > 0 and _written_as(pattern, spellings).mean() >= _LEAST_FITTING_SHARE

    for layout, pattern in _YEAR_LAST.items():
        if not fits(pattern):
            continue
        dates = filtered(spellings, _written_as(pattern, spellings))
        numbers = np.sort(to_numpy(dates.cast(pa.int64())))
        first, middle, year = numbers // 10_000, numbers // 100 % 100, numbers % 100
        could_start_with_year = fits(_LAYOUTS["240131"]) or fits(_LAYOUTS["202452"])
        if could_start_with_year and np.ptp(first) < np.ptp(year):
            continue
        month, day = (middle, first) if layout == "310124" else (first, middle)
        if (np.diff(year * 10_000 + month * 100 + day) < 0).any():
            return layout
    for layout, pattern in _LAYOUTS.items():
        if fits(pattern):
            return layout
    # Without October, November or December, 2024.5 is more likely the middle of a year.
    if fits(_UNPADDED_MONTHS) and matching(spellings, r"\.1[0-2]$").any():
        return "2024.9 beside 2024.10"
    return None


def _without_blanks(spellings: TextArray) -> TextArray:
    """Drop what stands for no date, such as 0 or 99999999."""
    return filtered(spellings, ~_written_as(_NO_DATE, spellings))


def _written_as(pattern: str, spellings: TextArray) -> Bools:
    return matching(spellings, f"^(?:{pattern})$")


# Dates that are written as other text than ISO 8601, such as 31/01/2024 or Jan 31, 2024

_ENDS_IN_OFFSET = r"[0-9]:[0-9.]+ ?(?:[AP]M ?)?(?:Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)$"
_VALUES_TO_GUESS_FROM = 20
_WHOLE_SECONDS = r"[0-9]:[0-9]{2}:[0-9]{2}"
_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TWELVE_HOUR_CLOCK = r"[0-9]{1,2}((?::[0-9.]+)*) [AP]M"
_PLAINER_SPELLINGS = {
    # A quarter or a week, as pandas shows it, becomes its first day.
    r"^([0-9]{4})-?Q1$": r"\1-01-01",
    r"^([0-9]{4})-?Q2$": r"\1-04-01",
    r"^([0-9]{4})-?Q3$": r"\1-07-01",
    r"^([0-9]{4})-?Q4$": r"\1-10-01",
    rf"^({_ISO_DAY})/{_ISO_DAY}$": r"\1",
    # 1:00pm and 1:00 p.m. become 1:00 PM. pandas would take them for mere text, and read one in the morning.
    r"(?i)(?<=[0-9])\s*a\.?\s?m\b\.?": " AM",
    r"(?i)(?<=[0-9])\s*p\.?\s?m\b\.?": " PM",
}


def _parse_written(spellings: TextArray, column: str) -> pa.Array:
    """Parse texts that all should be dates, to timestamps. These have a zone, UTC, only if the texts have offsets.

    One format must fit every value, and all the formats that do must give the same times. So 01/02/2024 alone is
    refused, but beside 31/01/2024 it is the first of February.
    """
    import pandas as pd

    values = pd.Series(spellings.to_pylist(), dtype=object)
    tidied = values
    for pattern, plainer in _PLAINER_SPELLINGS.items():
        tidied = tidied.str.replace(pattern, plainer, regex=True)
    if tidied.str.contains(rf"{_WHOLE_SECONDS}\.[0-9]").any():  # Most writers leave out a fraction that is 0.
        tidied = tidied.str.replace(rf"({_WHOLE_SECONDS})(?![.:0-9])", r"\1.0", n=1, regex=True)
    has_offset = tidied.str.contains(_ENDS_IN_OFFSET)
    if has_offset.any() and not has_offset.all():
        examples = f"{values[has_offset.argmax()]!r} and {values[has_offset.argmin()]!r}"
        raise AuditError(f"{column} mixes times with and without an offset", _REMEDY, quoted=examples)

    with warnings.catch_warnings(action="ignore"):
        formats = _guess_formats(tidied[:: len(tidied) // _VALUES_TO_GUESS_FROM + 1])
        readings = [pd.to_datetime(tidied, format=guess, errors="coerce", utc=True) for guess in formats]
    # With no format at all, the value to quote is the first that is no number.
    best = max(readings or [pd.to_numeric(values, errors="coerce")], key=pd.Series.count)
    if not readings or best.hasnans:
        odd_one_out = values[best.isna().argmax()]
        raise AuditError(f"{column} does not hold times in one known spelling", _REMEDY, quoted=repr(odd_one_out))
    for reading in readings:
        ambiguous = values[reading != best]
        if len(ambiguous) and not reading.hasnans:
            raise AuditError(f"{column} could have the day or the month first", _REMEDY, quoted=repr(ambiguous.iloc[0]))
    return pa.array(best if has_offset.any() else best.dt.tz_localize(None))


def _guess_formats(sample: Sequence[str]) -> list[str]:
    """Guess formats from a few values, both with the day first and with the month first."""
    from pandas.tseries.api import guess_datetime_format

    guesses = set()
    for value in sample:
        # pandas knows a twelve-hour clock only where it agrees with the 24-hour one.
        in_the_morning = re.sub(_TWELVE_HOUR_CLOCK, r"11\1 AM", value)
        for dayfirst in (False, True):
            guesses.add(guess_datetime_format(in_the_morning, dayfirst))
    return sorted(guess for guess in guesses if guess and _is_plausible(guess))


def _is_plausible(date_format: str) -> bool:
    """Say whether a format has a month and a year in full, in a usual order, and heeds any AM or PM."""
    has_month = re.search("%[mbB]", date_format)
    is_year_then_day = re.match("%Y.?%d", date_format)
    ignores_half_of_day = re.search("%p|[AP]M", date_format) and not re.search("%I.*%p", date_format)
    return bool(has_month) and "%Y" in date_format and not is_year_then_day and not ignores_half_of_day
