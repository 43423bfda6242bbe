"""The claim that train comes before val and test."""

import random
from datetime import UTC, date, datetime
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pytest

import groupaudit

NEEDS_PANDAS_3 = pytest.mark.skipif(pd.__version__ < "3", reason="pandas 2 cannot read this date, so it is exit 2")


@pytest.mark.parametrize(
    ("options", "train", "test", "in_order"),
    [
        ("", "5", "6", True),
        ("", "5", "5", False),
        ("", "9", "10.5", True),
        ("", "1700000000000000001", "1700000000000000002", True),
        ("", "5", "", False),
        ("--embargo 2", "5", "7", False),
        ("--embargo 1.5", "5", "7", True),
        ("--embargo 7d", "2024-01-10", "2024-01-17", False),
        ("--embargo 30min", "2024-01-10 09:00", "2024-01-10T09:30:01", True),
        ("", "2024-01-10T09:00:00-05:00", "2024-01-10T12:00:00Z", False),
        ("", "2024-01-10T12:00:00+05:00", "2024-01-10T09:00:00Z", True),
        ("", "31/01/2024", "01/02/2024", True),
        ("", "12/31/2023", "01/02/2024", True),
        ("", "3 Feb 2024", "20 Jan 2024", False),
        ("", "01/31/2024 01:00 pm", "01/31/2024 12:30 pm", False),
        ("", "01/31/2024 12:30 AM", "01/31/2024 01:00 AM", True),
        ("", "1/31/2024 11:00am", "1/31/2024 1:00p.m.", True),
        ("", "31 Jan 2024 1:00:00\u202fPM", "31 Jan 2024 11:00:00\u202fAM", False),
        ("", "11 Nov 2011 11:11 pm", "11 Nov 2011 12:11 pm", False),
        ("", "2024-01-31 01:00 am -0500", "2024-01-31 05:00 am +0000", False),
        ("", "20240131", "20240201", True),
        ("--embargo 7d", "20240131", "20240201", False),
        ("--embargo 7d", "20240131", "20240208", True),
        ("--embargo 2min", "202401310959", "202401311000", False),
        ("--embargo 31d", "202312", "202401", False),
        ("", "2023.12", "2024.01", True),
        ("--embargo 0.2", "2024.25", "2024.5", True),
        ("--embargo 1", "2022", "2024", True),
        ("--embargo 7", "45322", "45330", True),
        ("--embargo 60", "1706659200", "1706659261", True),
        ("", "2024-01-10", ".", False),
        ("", "2024-01-10", "9999-12-31", True),
        ("", "9999-12-31", "2024-01-10", False),
        pytest.param("", "12/31/9999", "01/10/2024", False, marks=NEEDS_PANDAS_3),
        ("", "0001-01-01", "1500-01-01", True),
        ("--embargo 1d", "2500-01-01", "2500-01-02", False),
        ("--embargo 1d", "2500-01-01", "2500-01-03", True),
        ("--embargo 1d", "2024-01-10T09:00:00.1234567Z", "9999-12-31T23:59:59.9999999Z", True),
        ("", "2024-01-10 09:00:00.000000001", "2024-01-10 09:00:00.000000002", True),
        ("--embargo 1d", "2024-01-10", "2262-04-11 23:47:16.854775807", True),
        ("--embargo 1d", "2262-04-11 23:47:16.854775807", "2024-01-10", False),
        ("", "2024-01-10", "infinity", True),
        ("--embargo 1d", "infinity", "2024-01-10", False),
        ("", "-infinity", "2024-01-10", True),
    ],
)
def test_order(project, monkeypatch, options, train, test, in_order):
    monkeypatch.setenv("TZ", "Pacific/Kiritimati")
    ran = project(f"check m.csv --time at {options}", f"at,split / {train},train / {test},test")
    assert ran.code == (0 if in_order else 1)
    assert ran.named("error") == (set() if in_order else {"time-order"})


@pytest.mark.parametrize(
    ("options", "train", "test", "says"),
    [
        ("", "01/02/2024", "02/01/2024", "day or the month first"),
        ("", "2024-01-10T09:00:00", "2024-01-11T09:00:00Z", "offset"),
        ("", "2024-01-10", "soon", "soon"),
        ("", "2024-01-10", "7", "spelling"),
        ("--embargo 7", "2024-01-10", "2024-02-10", "unit"),
        ("--embargo 7d", "1", "20", "plain number"),
        ("--embargo 7m", "2024-01-10", "2024-02-10", "not a gap"),
        ("--embargo 7", "20240131", "20240201", "Add a unit, as in 7d"),
        ("--embargo 1", "202312", "202401", "Add a unit"),
        ("--embargo 7", "240131", "240201", "like 240131"),
        ("--embargo 1", "202352", "202401", "like 202452"),
        ("--embargo 0.02", "2023.12", "2024.01", "like 2024.01"),
        ("--embargo 7d", "20240131", "20240231", "spelling"),
        ("", "2024.10", "2024.9", "2024.9 beside 2024.10"),
        ("", "01.2024", "12.2023", "like 01.2024"),
        ("", "01022024", "31012024", "like 31012024"),
        ("", "1312024", "12312023", "like 01312024"),
        ("", "20240201", "202401310930", "beside"),
        ("", "31/01/2024 13:00 pm", "31/01/2024 01:00 pm", "spelling"),
    ],
)
def test_what_could_be_read_two_ways_is_refused(project, options, train, test, says):
    ran = project(f"check m.csv --time at {options}", f"at,split / {train},train / {test},test")
    assert ran.code == 2
    assert says in ran.err


def check_typed_times(train, test):
    sides = {"train": pa.table({"at": [train]}), "test": pa.table({"at": [test]})}
    return groupaudit.check(sides, time="at", config=False)


def test_typed_times():
    assert check_typed_times(date(2024, 1, 1), datetime(2024, 1, 1, 0, 1)).passed
    assert not check_typed_times(datetime(2024, 1, 2), "2024-01-01").passed
    with pytest.raises(groupaudit.AuditError, match="offset"):
        check_typed_times(datetime(2024, 1, 1), datetime(2024, 2, 1, tzinfo=UTC))


@pytest.mark.parametrize(
    "far",
    [
        pa.scalar(date(9999, 12, 31), pa.date32()),
        pa.scalar(date(9999, 12, 31), pa.date64()),
        pa.scalar(datetime(2300, 1, 1), pa.timestamp("s")),
        pa.scalar(2**31 - 1, pa.date32()),
        pa.scalar(2**63 - 1, pa.timestamp("ms")),
    ],
    ids=lambda far: str(far.type),
)
def test_a_far_date_of_any_type_is_late(far):
    assert check_typed_times(datetime(2024, 1, 1), far).passed
    assert [error.rule for error in check_typed_times(far, datetime(2024, 1, 1)).errors] == ["time-order"]


def test_an_open_end_is_late(project):
    command = "check m.csv --time start --time-end end --embargo 7d"
    open_test = "start,end,split / 2020-01-01,2020-02-01,train / 2021-01-01,9999-12-31,test"
    assert project(command, open_test).code == 0
    open_train = "start,end,split / 2020-01-01,9999-12-01,train / 2021-01-01,2021-02-01,test"
    assert "starts 2021-01-01, not after 9999-12-08" in project(command, open_train).out


ROLES = ["train", "val", "test"]
FOLDS = ["a", "b", "c", "d", "e"]


class Claim(NamedTuple):
    purged: bool
    within_each_person: bool
    embargo: int


def random_rows(rng, sides):
    rows = []
    for number in range(rng.randint(5, 14)):
        start = rng.randrange(40)
        side = sides[number] if number < 2 else rng.choice(sides)
        rows.append({"start": start, "end": start + rng.choice([0, 0, 3]), "split": side, "who": rng.choice("AB")})
    return rows


def must_follow(row, other, claim):
    if row["split"] == other["split"]:
        return False
    if claim.within_each_person and row["who"] != other["who"]:
        return False
    if claim.purged:
        return other["start"] <= row["start"]
    return ROLES.index(other["split"]) < ROLES.index(row["split"])


def is_too_soon(row, rows, claim):
    return any(must_follow(row, other, claim) and row["start"] <= other["end"] + claim.embargo for other in rows)


@pytest.mark.parametrize("seed", range(120))
def test_against_every_pair_of_rows(seed):
    rng = random.Random(seed)
    claim = Claim(purged=rng.random() < 0.6, within_each_person=rng.random() < 0.5, embargo=rng.choice([0, 2]))
    rows = random_rows(rng, FOLDS if claim.purged else ROLES)

    report = groupaudit.check(
        pa.Table.from_pylist(rows),
        time="start",
        time_end="end",
        embargo=claim.embargo,
        purged=claim.purged,
        time_within="who" if claim.within_each_person else None,
        config=False,
    )

    too_soon = [number for number, row in enumerate(rows) if is_too_soon(row, rows, claim)]
    assert sum(error.rows for error in report.errors) == len(too_soon)
    assert [row for error in report.errors for row in error.offenders().row] == too_soon
