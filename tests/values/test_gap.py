"""The gap of --embargo is parsed without data, and is then fitted to the column of times."""

import pytest

from groupaudit.columns.times import gap_in_units
from groupaudit.errors import AuditError
from groupaudit.model.gap import Gap, parse_gap

SECOND = 10**9


@pytest.mark.parametrize(
    ("text", "amount", "has_unit"),
    [
        ("3", 3, False),
        (".5", 0.5, False),
        ("1e3", 1000, False),
        ("30s", 30 * SECOND, True),
        ("1.5 ms", 1_500_000, True),
        (" 2 Hours ", 7200 * SECOND, True),
        ("365.000000001d", 365 * 86_400 * SECOND + 86_400, True),
    ],
)
def test_a_gap_is_a_number_with_or_without_a_unit(text, amount, has_unit):
    assert parse_gap(text) == Gap(text=text, amount=amount, has_unit=has_unit)


@pytest.mark.parametrize("text", ["soon", "-1d", "3m", "1d2h", "1e999"])
def test_anything_else_is_not_a_gap(text):
    with pytest.raises(AuditError, match="is not a gap"):
        parse_gap(text)


@pytest.mark.parametrize("text", [None, "0", "0d"])
@pytest.mark.parametrize("kind", ["number", "local", "zoned"])
def test_a_gap_of_nothing_suits_any_column(text, kind):
    assert gap_in_units(parse_gap(text), kind) == 0


@pytest.mark.parametrize(
    ("text", "kind", "remedy"),
    [("7", "local", "Add a unit, as in 7d"), ("7d", "number", "Give a plain number")],
)
def test_only_real_times_take_a_unit(text, kind, remedy):
    with pytest.raises(AuditError, match=remedy):
        gap_in_units(parse_gap(text), kind)
