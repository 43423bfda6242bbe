"""Parse dates that are not in ISO 8601, such as 31/01/2024 or Jan 31, 2024.

One format must fit every value, and all the formats that do must give the same times. So 01/02/2024 alone is refused,
but beside 31/01/2024 it is the first of February. This module imports pandas, so import it only when it is needed.
"""

import re
import warnings
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from groupaudit.errors import AuditError

_ENDS_IN_OFFSET = r"[0-9]:[0-9.]+ ?(?:[AP]M ?)?(?:Z|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)$"
_VALUES_TO_GUESS_FROM = 20
_HALF_OF_DAY = r"(?i)(?<=[0-9])\s*{letter}\.?\s?m\b\.?"
"""The am or pm after a time, in any case, with or without dots and spaces."""
_WHOLE_SECONDS = r"[0-9]:[0-9]{2}:[0-9]{2}"
_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TWELVE_HOUR_CLOCK = r"[0-9]{1,2}((?::[0-9.]+)*) [AP]M"


class ParsedDates(NamedTuple):
    in_utc: pa.Array
    """A timestamp for each value. One with no offset is taken to be in UTC."""
    has_offsets: bool


def parse(spellings: pa.Array, *, column: str, remedy: str) -> ParsedDates:
    """Parse texts that all should be dates. An error names the `column`, and ends with the `remedy`."""
    values = pd.Series(spellings.to_pylist(), dtype=object)
    tidied = _with_fractions_throughout(_with_plain_am_and_pm(_starts_of_periods(values)))
    has_offset = tidied.str.contains(_ENDS_IN_OFFSET).to_numpy(bool)
    if has_offset.any() and not has_offset.all():
        examples = f"{values[has_offset].iloc[0]!r} and {values[~has_offset].iloc[0]!r}"
        raise AuditError(f"{column} mixes times with and without an offset", remedy, quoted=examples)

    with warnings.catch_warnings(action="ignore"):
        readings = [pd.to_datetime(tidied, format=guess, errors="coerce", utc=True) for guess in _guess_formats(tidied)]
    complete_readings = [reading for reading in readings if reading.notna().all()]
    if not complete_readings:
        odd_value = _odd_one_out(values, readings)
        raise AuditError(f"{column} does not hold times in one known spelling", remedy, quoted=repr(odd_value))

    reading, *other_readings = complete_readings
    for other_reading in other_readings:
        ambiguous = values[other_reading != reading]
        if len(ambiguous):
            raise AuditError(f"{column} could have the day or the month first", remedy, quoted=repr(ambiguous.iloc[0]))
    return ParsedDates(in_utc=pa.array(reading), has_offsets=bool(has_offset.any()))


def _with_plain_am_and_pm(values: pd.Series) -> pd.Series:
    """Spell 1:00pm and 1:00 p.m. as 1:00 PM. pandas would take them for mere text, and read one in the morning."""
    for letter in "AP":
        values = values.str.replace(_HALF_OF_DAY.format(letter=letter), f" {letter}M", regex=True)
    return values


def _with_fractions_throughout(values: pd.Series) -> pd.Series:
    """Most writers leave out a fraction of a second that is 0, and one format must fit all values."""
    if not values.str.contains(rf"{_WHOLE_SECONDS}\.[0-9]").any():
        return values
    return values.str.replace(rf"({_WHOLE_SECONDS})(?![.:0-9])", r"\1.0", n=1, regex=True)


def _starts_of_periods(values: pd.Series) -> pd.Series:
    """Spell a quarter or a week, as pandas shows it, as its first day."""
    for quarter, month in enumerate(["01", "04", "07", "10"], start=1):
        values = values.str.replace(rf"^([0-9]{{4}})-?Q{quarter}$", rf"\1-{month}-01", regex=True)
    return values.str.replace(rf"^({_ISO_DAY})/{_ISO_DAY}$", r"\1", regex=True)


def _guess_formats(values: pd.Series) -> list[str]:
    """Guess formats from a few evenly spaced values, both with the day first and with the month first."""
    step = len(values) // _VALUES_TO_GUESS_FROM + 1
    guesses = set()
    for value in values[::step]:
        # pandas knows a twelve-hour clock only where it agrees with the 24-hour one.
        in_the_morning = re.sub(_TWELVE_HOUR_CLOCK, r"11\1 AM", value)
        guesses.add(guess_datetime_format(in_the_morning, dayfirst=False))
        guesses.add(guess_datetime_format(in_the_morning, dayfirst=True))
    return sorted(guess for guess in guesses if guess and _is_plausible(guess))


def _is_plausible(date_format: str) -> bool:
    """Say whether a format has a month and a year in full, in a usual order, and heeds any AM or PM."""
    has_month = re.search("%[mbB]", date_format) is not None
    has_full_year = "%Y" in date_format
    is_year_then_day = re.match("%Y.?%d", date_format) is not None
    ignores_half_of_day = re.search("%p|[AP]M", date_format) is not None and not re.search("%I.*%p", date_format)
    return has_month and has_full_year and not is_year_then_day and not ignores_half_of_day


def _odd_one_out(values: pd.Series, readings: list[pd.Series]) -> str:
    """Find the first value that the best reading could not parse. With no reading, find the first that is no number."""
    attempts = readings or [pd.to_numeric(values, errors="coerce")]
    best_reading = min(attempts, key=_count_failures)
    return str(values[best_reading.isna().argmax()])


def _count_failures(reading: pd.Series) -> int:
    return int(reading.isna().sum())
